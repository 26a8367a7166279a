//! Many long walks that start together.

use npcsim::Status;

use super::*;

const COUNT: i32 = 300;

/// Twelve long floors that can be jumped through, with a jumper at the left of each of many goals.
fn crowd(goal: impl Fn(i32) -> Vec2) -> Run {
    let row = |y| if y % 3 == 2 { "=" } else { "." }.repeat(400) + "\n";
    let mut scenario = level(&String::from_iter((0..36).map(row)));
    for n in 0..COUNT {
        let at = standing(2 + n / 12, 1 + n % 12 * 3).into();
        scenario = scenario.npc(BodySpec { at, ..jumper() }.id(format!("n{n}x")));
    }
    let mut run = Run::new(scenario);
    run.step(&Vec::from_iter((0..COUNT).map(|n| walk_to(&format!("n{n}x"), goal(n)))));
    run
}

fn waiting(sim: &Simulation) -> usize {
    sim.bodies().filter(|body| body.status == Status::Planning).count()
}

#[test]
fn walks_to_one_goal_all_start_within_a_quarter_of_a_second() {
    let mut run = crowd(|_| standing(390, 4));
    (0..14).for_each(|_| run.step(&[]));
    assert_eq!(waiting(&run.sim), 0);
}

#[test]
fn walks_to_many_goals_start_within_two_seconds_and_the_same_after_a_save() {
    let mut run = crowd(|n| standing(300 + n / 12, 1 + n % 12 * 3));
    assert!(waiting(&run.sim) > 250);
    let mut resumed = Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap().0;
    for _ in 0..120 {
        run.step(&[]);
        resumed.step(&[]).unwrap();
    }
    assert_eq!(waiting(&run.sim), 0);
    assert_eq!(run.sim.full_checksum().unwrap(), resumed.full_checksum().unwrap());
    assert!(!run.events.iter().any(|event| matches!(&*event.name, "blocked" | "unreachable")));
}

/// Thirty-three floors of 600 tiles that can be jumped through, and a closed room at the top right.
fn large_level() -> ScenarioBuilder {
    let tile = |x: i32, y: i32| match (x, y) {
        (590..=596, 2 | 5) | (590 | 596, 3 | 4) => '#',
        _ if y % 3 == 2 => '=',
        _ => '.',
    };
    level(&String::from_iter((0..99).flat_map(|y| (0..600).map(move |x| tile(x, y)).chain(['\n']))))
}

fn runner(at: Vec2) -> BodySpec {
    BodySpec { at: at.into(), speed: 900.0, ..jumper() }
}

/// Steps a run beside one that is resumed from saves, and so has kept no search.
fn assert_saves_change_nothing(run: &mut Run, ticks: u32) {
    let resume =
        |sim: &Simulation| Simulation::resume(sim.scenario(), &sim.save().unwrap()).unwrap().0;
    let mut other = resume(&run.sim);
    for tick in 0..ticks {
        if tick == 1 {
            other = resume(&other);
        }
        run.step(&[]);
        other.step(&[]).unwrap();
    }
    assert_eq!(run.sim.full_checksum().unwrap(), other.full_checksum().unwrap());
}

#[test]
fn a_far_walk_starts_at_once_and_goes_on_the_same_after_a_save() {
    let mut run = Run::new(large_level().npc(runner(standing(2, 97))));
    run.step(&[walk_to("n", standing(580, 1))]);
    assert_eq!(waiting(&run.sim), 0);
    assert_saves_change_nothing(&mut run, 200);
    assert_eq!((run.finish("n").to_owned(), run.at("n")), ("arrived".into(), standing(580, 1)));
    assert_eq!(run.walk(standing(593, 4)), "unreachable");
    assert_eq!(run.ending("n").unwrap().data.get("why").unwrap().as_str(), Some("walled_off"));
}

#[test]
fn on_a_large_level_a_far_chaser_catches_a_moving_quarry_and_one_that_is_shut_in_stays() {
    let chaser = |at| runner(at).behaviour("chaser");
    let script = "return { states = { only = { enter = function(npc) npc:follow('q') end } } }";
    let quarry = BodySpec { at: standing(500, 1).into(), ..walker() }.id("q");
    let scenario = large_level().script("chaser", script).npc(quarry).npc(chaser(standing(2, 97)));
    let mut run = Run::new(scenario.npc(chaser(standing(594, 4)).id("shut_in")));
    run.step(&[walk_to("q", standing(2, 1))]);
    assert_saves_change_nothing(&mut run, 130);
    assert!(run.at("n").distance(standing(2, 97)) > 200.0, "it is at {:?}", run.at("n"));
    run.until(|run| run.at("n").distance(run.at("q")) < 40.0);
    assert!(run.at("shut_in").distance(standing(591, 4)) < 10.0);
}

#[test]
fn a_walker_whose_far_goal_moves_in_every_tick_is_not_held_up() {
    let mut run = Run::new(large_level().npc(runner(standing(2, 97))));
    for tick in 0..40 {
        run.step(&[walk_to("n", standing(580 - tick, 1))]);
        assert!(tick < 20 || waiting(&run.sim) == 0, "it stands at tick {tick}");
    }
    assert!(run.at("n").distance(standing(2, 97)) > 60.0, "it is at {:?}", run.at("n"));
    assert_eq!((run.finish("n").to_owned(), run.at("n")), ("arrived".into(), standing(541, 1)));
}

#[test]
fn a_heavy_walker_does_not_slow_down_between_stretches() {
    let row = |y| if y % 3 == 2 { "=" } else { "." }.repeat(600) + "\n";
    let body = BodySpec { acceleration: Some(900.0), ..runner(standing(2, 16)) };
    let mut run = Run::new(level(&String::from_iter((0..36).map(row))).npc(body));
    run.play(&[walk_to("n", standing(590, 16))], 1.5);
    while run.at("n").x < standing(560, 16).x {
        let before = run.at("n");
        run.step(&[]);
        assert!(run.at("n").x - before.x > 14.9, "it slows at {before:?}");
    }
    assert_eq!(run.finish("n"), "arrived");
}

#[test]
fn a_far_walk_with_no_way_ends_within_reach_or_as_near_as_it_can() {
    let inside = standing(591, 4);
    let walk = |options: &str| {
        let order = format!("npc:go_to({{ {}, {} }}, {{ {options} }})", inside.x, inside.y - 70.0);
        let script =
            format!("return {{ states = {{ only = {{ enter = function(npc) {order} end }} }} }}");
        let body = runner(standing(400, 97)).behaviour("probe");
        let mut run = Run::new(large_level().script("probe", script).npc(body));
        (run.finish("n").to_owned(), run.at("n").distance(inside))
    };
    let (ending, distance) = walk("nearest = true");
    assert!(ending == "unreachable" && distance < 100.0, "{ending}, {distance} px away");
    let (ending, distance) = walk("");
    assert!(ending == "unreachable" && distance > 5000.0, "{ending}, {distance} px away");
}

#[test]
fn a_far_walker_learns_that_its_goal_has_been_walled_in() {
    let mut run = Run::new(large_level().npc(runner(standing(2, 97))));
    let set = |tile: &str| {
        input(&format!(r#"{{"do": "set_tile", "at": {{"tile": [590, 4]}}, "tile": "{tile}"}}"#))
    };
    run.play(&[set("."), walk_to("n", standing(593, 4))], 3.0);
    assert!(run.ending("n").is_none());
    run.step(&[set("#")]);
    assert_eq!(run.finish("n"), "unreachable");
    assert!(run.at("n").x < standing(300, 0).x, "it went on to {:?}", run.at("n"));
}
