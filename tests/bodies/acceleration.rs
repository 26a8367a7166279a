//! A body with an `acceleration` keeps within it, lands on its goal, and gets through a crowd.

use super::*;

/// The largest change of velocity along a track, in px/s².
fn peak(track: &[Vec2], rate: f32) -> f32 {
    let change = |three: &[Vec2]| (three[2] - three[1]).distance(three[1] - three[0]) * rate * rate;
    track.windows(3).map(change).fold(0.0, f32::max)
}

#[test]
fn it_speeds_up_brakes_and_lands_without_overshoot() {
    for (rate, acceleration, speed) in
        [(60, 100., 100.), (10, 300., 100.), (144, 900., 400.), (60, 15., 100.)]
    {
        let keys = format!("acceleration = {acceleration}; speed = {speed}");
        let mut run = Run::new(&format!(
            "tick_rate = {rate}\n{}{}",
            open(20, 3),
            npc("n", [48., 48.], &keys)
        ));
        let track = run.play("n", &[call("n", "go_to", "[560, 48]")], 14.0);
        assert_eq!((run.at("n"), run.count("arrived")), (Vec2::new(560., 48.), 1), "at {rate}");
        assert!(track.is_sorted_by(|a, b| a.x <= b.x), "at {rate}");
        assert!(
            peak(&track[..track.iter().position(|it| it.x == 560.).unwrap()], run.rate())
                <= 1.05 * acceleration + 2.0
        );
        let ticks = track.iter().position(|it| it.x == 560.).unwrap() as f32;
        let top = f32::min(speed, (512.0_f32 * acceleration).sqrt());
        assert!(
            ticks / run.rate() <= 1.12 * (512.0 / top + top / acceleration),
            "{ticks} at {rate}"
        );
    }
}

#[test]
fn it_takes_corners_within_its_acceleration() {
    let maze = room(17, 11, |x, y| (x == 4 || x == 12) && y < 8 || x == 8 && y > 2);
    for (acceleration, speed) in [(100., 100.), (400., 250.), (60., 200.)] {
        let keys = format!("acceleration = {acceleration}; speed = {speed}");
        let mut run = Run::new(&format!("{maze}{}", npc("n", [48., 48.], &keys)));
        let track = run.play("n", &[call("n", "go_to", "[490, 50]")], 30.0);
        assert_eq!(run.at("n"), Vec2::new(490., 50.));
        // Brushing a corner takes a little of its velocity.
        assert!(
            peak(&track, 60.0) / 60.0 <= 2.0 * acceleration / 60.0 + 0.1 * speed,
            "{}",
            peak(&track, 60.0)
        );
    }
}

#[test]
fn a_new_goal_in_mid_run_is_reached_without_circling() {
    let mut luck = Luck(1);
    for _ in 0..12 {
        let mut run = Run::new(&(open(30, 30) + &npc("n", [330., 480.], "acceleration = 100")));
        run.play("n", &[call("n", "go_to", "[900, 480]")], 2.0);
        let goal = run.at("n")
            + Vec2::from_degrees(luck.below(360) as f32) * (70 + luck.below(200)) as f32;
        let track = run.play("n", &[call("n", "go_to", &format!("[{}, {}]", goal.x, goal.y))], 7.0);
        assert_eq!(run.at("n"), goal);
        let near = track.iter().position(|it| it.distance(goal) < 10.0).unwrap();
        assert!(
            track[near..].is_sorted_by(|a, b| b.distance(goal) <= a.distance(goal) + 0.01),
            "{goal:?}"
        );
        assert!(peak(&track, 60.0) <= 220.0);
    }
}

#[test]
fn it_coasts_to_a_stop_and_then_rests() {
    let mut run = Run::new(&(open(20, 3) + &npc("n", [48., 48.], "acceleration = 100")));
    run.play("n", &[call("n", "move", r#""right""#)], 2.0);
    let track = run.play("n", &[call("n", "stop", "")], 2.0);
    assert_near(track[120].x - track[0].x, 50.0, 1.0);
    assert!(track[62..].iter().all(|&at| at == track[120]));
}

#[test]
fn it_catches_a_quarry_that_runs() {
    let bodies =
        npc("n", [48., 48.], "acceleration = 150; speed = 140") + &npc("hare", [148., 48.], "");
    let mut run = Run::new(&(open(40, 3) + &bodies));
    run.play("n", &[call("n", "follow", r#""hare""#), call("hare", "move", r#""right""#)], 8.0);
    assert_near(run.at("n").distance(run.at("hare")), 16.0, 1.0);
}

#[test]
fn crowds_get_through_a_door_from_one_side_and_from_both() {
    for (acceleration, opposed) in [(100, 0), (40, 0), (200, 1)] {
        let (mut scene, mut orders) = (room(21, 11, |x, y| x == 10 && y != 5), Vec::new());
        for i in 0..24 {
            let (x, y) = (80.0 + 40.0 * (i / 6) as f32, 70.0 + 40.0 * (i % 6) as f32);
            let (from, to) = if i % 2 < opposed { (672.0 - x, x) } else { (x, 672.0 - x) };
            scene += &npc(&format!("n{i}x"), [from, y], &format!("acceleration = {acceleration}"));
            orders.push(call(&format!("n{i}x"), "go_to", &format!("[{to}, {y}]")));
        }
        let mut run = Run::new(&scene);
        run.step(&orders);
        while run.count("arrived") < 24 && run.sim.time() < 60.0 {
            run.step(&[]);
        }
        assert_eq!((run.count("arrived"), run.count("blocked")), (24, 0), "at {acceleration}");
    }
}

#[test]
fn a_flock_of_them_marches_through_a_door() {
    let march =
        "return { states = { a = { update = function(flock) flock:travel({ 560, 170 }) end } } }";
    let scene = room(21, 11, |x, y| x == 10 && y != 5)
        + "flock = [{ id = 'herd', behaviour = 'march' }]
           npc = [{ id = 'cow', count = 10, at = [100, 100], flock = 'herd', acceleration = 120 }]";
    let mut run = Run::with(&scene, &[("march.lua", march)]);
    run.play("cow_1", &[], 25.0);
    for cow in run.sim.bodies() {
        assert!(
            cow.position.distance(Vec2::new(560., 170.)) < 100.0 && cow.velocity.length() < 5.0,
            "{cow:?}"
        );
    }
}
