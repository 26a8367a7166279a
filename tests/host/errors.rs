//! An error's kind tells a game whether it can go on.

use npcsim::{BodySpec, ErrorKind, Input, Scenario, Simulation};

use crate::{input, play, rooms, start, with_state};

#[test]
fn loading_tells_a_mistake_from_a_missing_file() {
    let nowhere = rooms().npc(BodySpec::npc("nowhere"));
    assert_eq!(nowhere.build().unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Scenario::load("scenarios/absent.toml").unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_refused_step_changes_nothing() {
    let mut sim = start(rooms());
    let before = sim.full_checksum();
    let good = input(r#"{"do": "teleport", "to": "b"}"#);
    let bad = Input::Noise { at: "nowhere".into(), range: 10.0, data: npcsim::Value::Nil };
    assert_eq!(sim.step(&[good, bad]).unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!((sim.full_checksum(), sim.is_stopped()), (before, false));
    sim.step(&[]).unwrap();
}

#[test]
fn a_scripts_error_stops_the_run() {
    let mut sim = start(with_state("on = { poke = function() error('ouch') end }"));
    let poke = input(r#"{"do": "send", "who": "n", "event": "poke"}"#);
    let error = sim.step(&[poke]).unwrap_err();
    assert_eq!((error.kind(), sim.is_stopped()), (ErrorKind::Stopped, true));
    assert_eq!(sim.step(&[]), Err(error));
}

#[test]
fn memory_that_cannot_be_kept_fails_only_the_keeping() {
    let mut sim = start(with_state("enter = function(npc) npc.memory.f = function() end end"));
    assert_eq!(sim.save().unwrap_err().kind(), ErrorKind::Unsavable);
    let error = sim.checkpoint().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert!(error.to_string().contains("memory.f"), "{error}");
    play(&mut sim, &[], 1);
}

#[test]
fn a_save_that_is_cut_short_is_damaged() {
    let sim = start(rooms());
    let save = sim.save().unwrap();
    let error = Simulation::resume(sim.scenario(), &save[..save.len() - 3]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
}
