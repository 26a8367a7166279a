//! `npc:move`, `npc:push` and `npc:teleport`.

use super::*;

#[test]
fn sliding_along_a_wall_is_one_hit_and_the_corner_another() {
    for keys in ["", "speed = 900", "acceleration = 300"] {
        let mut run = Run::new(&(open(12, 5) + &npc("n", [80., 80.], keys)));
        run.play("n", &[call("n", "move", "[1, 1]")], 6.0);
        let hits = run.events.iter().filter(|event| event.name == "hit_wall");
        let at: Vec<Vec2> = hits.filter_map(|event| event.data.get("at")?.as_vec2()).collect();
        assert_eq!(at.len(), 2, "{keys}");
        assert_near(at[0].y, 128.0, 0.05);
        assert_near(at[1].x, 352.0, 0.05);
        run.play("n", &[call("n", "move", r#""left""#)], 0.3);
        run.play("n", &[call("n", "move", r#""right""#)], 2.0);
        assert_eq!(run.count("hit_wall"), 3, "{keys}");
    }
}

#[test]
fn a_push_carries_a_body_its_distance_and_its_order_goes_on() {
    for (rate, keys) in [(60, ""), (10, ""), (120, "acceleration = 200")] {
        let mut run = Run::new(&format!(
            "tick_rate = {rate}\n{}{}",
            open(20, 12),
            npc("n", [80., 80.], keys)
        ));
        run.play("n", &[call("n", "go_to", "[500, 80]")], 1.0);
        let track = run.play("n", &[call("n", "push", "[0, 400], 0.5")], 0.5);
        assert!(run.at("n").distance(track[0] + Vec2::new(0., 200.)) < 0.01);
        run.play("n", &[], 7.0);
        assert_eq!((run.at("n"), run.count("arrived")), (Vec2::new(500., 80.), 1));
    }
}

#[test]
fn a_push_is_stopped_by_a_wall_or_a_body() {
    let scene = open(12, 7)
        + &npc("a", [200., 60.], "")
        + &npc("b", [200., 140.], "")
        + &npc("post", [100., 140.], "");
    let mut run = Run::new(&scene);
    run.play("a", &[call("a", "push", "[-2000, 0], 1"), call("b", "push", "[-2000, 0], 1")], 2.0);
    assert_near(run.at("a").x, 40.0, 0.05);
    assert_near(run.at("b").x, 116.0, 0.2);
    assert_eq!((run.count("hit_wall"), run.bumped("b")), (1, vec!["post"]));
    assert_eq!(run.at("post"), Vec2::new(100., 140.));
}

#[test]
fn in_a_side_view_a_push_goes_over_a_ledge_and_stops_at_a_wall() {
    let map = room(12, 8, |x, y| y == 3 && x > 4);
    let mut run = Run::new(&format!("gravity = 700\n{map}{}", npc("n", [200., 88.], "")));
    run.play("n", &[], 0.2);
    run.play("n", &[call("n", "push", "[-300, -100], 1")], 2.0);
    assert_eq!((run.at("n"), run.count("hit_wall")), (Vec2::new(40., 216.), 1));
    run.play("n", &[call("n", "move", r#""right""#)], 4.0);
    assert_eq!(run.count("hit_wall"), 2);
}

#[test]
fn a_teleport_ends_a_push_and_the_walk_goes_on() {
    let mut run = Run::new(&(open(20, 7) + &npc("n", [80., 80.], "acceleration = 200")));
    run.play("n", &[call("n", "go_to", "[500, 80]"), call("n", "push", "[0, 50], 9")], 0.5);
    run.step(&[call("n", "teleport", "[400, 160]")]);
    assert!(run.at("n").distance(Vec2::new(400., 160.)) < 0.1);
    run.play("n", &[], 3.0);
    assert_eq!(run.at("n"), Vec2::new(500., 80.));
}

#[test]
fn a_crowd_that_leaves_fast_ground_is_back_at_its_speed_at_once() {
    let mut scene = open(20, 9);
    let mut orders = vec![input(
        r#"{"do": "set_tile", "at": {"area": [256, 32, 96, 224]}, "tile": {"pace": 3}}"#,
    )];
    for index in 0..16 {
        let (id, y) = (format!("n{index}"), 80 + 18 * (index / 2));
        let [from, to] = if index % 2 == 0 { [200, 500] } else { [420, 100] };
        scene += &npc(&id, [from as f32, y as f32], "");
        orders.push(call(&id, "go_to", &format!("[{to}, {}]", 288 - y)));
    }
    let mut run = Run::new(&scene);
    for _ in 0..360 {
        run.step(&std::mem::take(&mut orders));
        for body in run.sim.bodies().filter(|it| !(256.0..=352.0).contains(&it.previous.x)) {
            assert!(body.position.distance(body.previous) * run.rate() < 100.1, "{body:?}");
        }
    }
    assert_eq!(run.count("arrived"), 16);
}
