//! What a game asks between ticks.

use npcsim::nav::{Agent, Search};
use npcsim::{BodySpec, Simulation, Value, Vec2};

use crate::{centre, input, play, rooms, start, with_state};

fn guarded_rooms() -> Simulation {
    let porter = BodySpec { opens_doors: true, ..BodySpec::npc(centre(4, 2)).id("porter") };
    let guard = BodySpec { tags: vec!["watch".into()], ..BodySpec::npc("b").id("guard") };
    start(rooms().npc(porter.param("face_distance", 0)).npc(guard.param("leash", 70)))
}

#[test]
fn tags_and_params_are_as_they_are_now() {
    let mut sim = guarded_rooms();
    assert_eq!(sim.tags("guard").unwrap(), ["watch"]);
    play(&mut sim, &[input(r#"{"do": "set", "who": "guard", "params": {"dwell": 4}}"#)], 1);
    let params = sim.params("guard").unwrap();
    let number = |name| params.get(name).and_then(Value::as_f64);
    assert_eq!(["leash", "dwell", "chase_speed"].map(number), [70.0, 4.0, 145.0].map(Some));
    assert!(sim.params("player").unwrap().is_empty());
    assert_eq!(sim.params("nobody"), None);
}

#[test]
fn memory_comes_as_plain_data() {
    let sim = start(with_state(
        "enter = function(npc) npc.memory.bag = { 'axe', 2 } world.memory.alarm = true end",
    ));
    let bag = Value::from(vec![Value::from("axe"), Value::Int(2)]);
    assert_eq!(sim.memory("n"), Some(Value::table([("bag", bag)])));
    assert_eq!(sim.world_memory().get("alarm"), Some(&Value::Bool(true)));
    assert_eq!(sim.memory("nobody"), None);
}

#[test]
fn a_path_is_what_is_left_to_walk() {
    let mut sim = guarded_rooms();
    assert_eq!(sim.path("player"), Some(Vec::new()));
    play(&mut sim, &[input(r#"{"do": "walk_to", "to": {"tile": [9, 1]}}"#)], 2);
    let path = sim.path("player").unwrap();
    assert_eq!(path.last(), Some(&centre(9, 1)));
    assert!(path.iter().any(|point| point.y > 128.0), "it goes by the gap: {path:?}");
}

#[test]
fn bodies_near_a_point_come_nearest_first() {
    let sim = guarded_rooms();
    let near = |at, range| sim.bodies_near(at, range).map(|it| it.id.as_str()).collect::<Vec<_>>();
    assert_eq!(near(centre(8, 2), 130.0), ["guard", "porter"]);
    assert_eq!(near(centre(8, 2), f32::INFINITY), ["guard", "porter", "player"]);
    assert!(near(Vec2::new(f32::NAN, 0.0), 100.0).is_empty());
}

#[test]
fn sight_keeps_to_walls_range_and_cone() {
    let sim = guarded_rooms();
    assert!(sim.line_of_sight(centre(1, 4), centre(10, 4)));
    assert!(!sim.line_of_sight(centre(1, 2), centre(10, 2)));
    assert!(sim.sees("porter", "player", 200.0, 360.0));
    assert!(!sim.sees("porter", "player", 90.0, 360.0));
    assert!(!sim.sees("porter", "player", 200.0, 90.0), "it faces down");
    assert!(!sim.sees("guard", "player", 1000.0, 360.0));
    assert!(!sim.sees("nobody", "player", 1000.0, 360.0));
}

#[test]
fn a_ray_stops_at_the_first_wall_or_body() {
    let sim = guarded_rooms();
    let cast = |from, to| sim.raycast(from, to).map(|hit| (hit.at, hit.body));
    let porter = sim.body("porter").map(|body| body.handle);
    assert_eq!(cast(centre(1, 2), centre(10, 2)), Some((Vec2::new(136.0, 80.0), porter)));
    assert_eq!(cast(centre(4, 2), centre(10, 2)), Some((Vec2::new(160.0, 80.0), None)));
    assert_eq!(cast(centre(1, 4), centre(10, 4)), None);
}

#[test]
fn a_path_suits_whoever_walks_it() {
    let mut sim = guarded_rooms();
    let (from, to) = (centre(4, 2), centre(7, 2));
    assert_eq!(sim.find_path_for("porter", to), Some(vec![from, to]));
    let round = sim.find_path(from, to, &Search::default()).unwrap();
    assert!(round.contains(&centre(4, 4)), "{round:?}");
    assert_eq!(sim.find_path(from, to, &Search::by(Agent::of(30.0, 32.0))), None);
}

#[test]
fn asking_changes_nothing() {
    let load = || Simulation::load("tests/determinism/scenes/bustle.toml").unwrap();
    let (mut asked, mut quiet) = (load(), load());
    for _ in 0..200 {
        let bodies: Vec<_> = asked.bodies().map(|body| (body.handle, body.position)).collect();
        for (body, at) in bodies {
            _ = (asked.params(body), asked.memory(body), asked.path(body), asked.world_memory());
            _ = (asked.sees(body, "player", 300.0, 360.0), asked.raycast(at, centre(1, 1)));
            _ = (asked.find_path_for(body, centre(14, 1)), asked.bodies_near(at, 99.0).count());
        }
        assert_eq!(play(&mut asked, &[], 1), play(&mut quiet, &[], 1));
    }
    assert_eq!(asked.full_checksum(), quiet.full_checksum());
}
