//! Handles, and what a game draws.

use npcsim::{BodySpec, Input, Status, Vec2};

use crate::{centre, input, play, rooms, start, with_state};

#[test]
fn a_handle_serves_wherever_an_id_does() {
    let mut sim = start(rooms().npc(BodySpec::npc("a").id("guard")));
    let guard = sim.body("guard").unwrap().handle;
    assert_eq!(sim.body(guard), sim.body("guard"));
    assert_eq!(sim.params(guard), sim.params("guard"));
    play(&mut sim, &[Input::WalkTo { who: guard.into(), to: "b".into() }], 300);
    assert_eq!(sim.body(guard).unwrap().position, centre(10, 1));
}

#[test]
fn a_handle_is_not_reused_when_its_id_is() {
    let mut sim = start(rooms().npc(BodySpec::npc("a").id("guard")));
    let old = sim.body("guard").unwrap().handle;
    play(&mut sim, &[Input::Despawn { who: old.into() }], 2);
    play(&mut sim, &[input(r#"{"do": "spawn", "npc": {"id": "guard", "at": "a"}}"#)], 1);
    assert_ne!(sim.body("guard").unwrap().handle, old);
    assert_eq!((sim.body(old), sim.tags(old), sim.path(old)), (None, None, None));

    play(&mut sim, &[Input::Damage { who: old.into(), amount: 30.0, data: npcsim::Value::Nil }], 1);
    assert_eq!(sim.body("guard").unwrap().health, 100.0);
}

#[test]
fn velocity_is_in_pixels_a_second() {
    let mut sim = start(rooms());
    play(&mut sim, &[input(r#"{"do": "move", "direction": "right"}"#)], 10);
    assert!(sim.body("player").unwrap().velocity.distance(Vec2::new(150.0, 0.0)) < 0.01);
}

#[test]
fn sleepers_and_frozen_npcs_say_so() {
    let far = BodySpec::npc("b").id("far");
    let broken = with_state("update = function() error('no') end").freeze_on_error();
    let mut sim = start(broken.sleep_distance(150.0).npc(far));
    play(&mut sim, &[], 10);
    let status = |id| sim.body(id).unwrap().status;
    assert_eq!((status("far"), status("n")), (Status::Asleep, Status::Frozen));
}
