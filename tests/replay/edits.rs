//! Edited scripts are traced to the first tick, body and field that they change.

use npcsim::Value;
use npcsim::replay::Mismatch;

use crate::support::*;

/// Records with one edit to the clerk, and compares with another.
fn compare(recorded: &str, edited: &str) -> Vec<Mismatch> {
    let project = Project::new();
    project.write("scripts/clerk.lua", clerk_with(edited));
    let recording = open(&record(&mut yard(&clerk_with(recorded)), 300));
    recording.compare(project.path("scripts")).unwrap()
}

#[track_caller]
fn assert_at(mismatch: &Mismatch, from: u32, body: &str, field: &str) {
    // A script runs on every third tick.
    assert!((from..from + 4).contains(&mismatch.tick), "{mismatch}");
    assert_eq!((mismatch.body.as_deref(), &*mismatch.field), (Some(body), field), "{mismatch}");
}

#[test]
fn an_edit_that_changes_nothing_is_no_difference() {
    assert_eq!(compare("", "local unused = 1 -- and a comment"), []);
}

#[test]
fn each_kind_of_difference_is_named() {
    let cases = [
        ("npc:go_to('b')", "npc:go_to('c')", "clerk", "order"),
        ("npc:emit('rang', { times = 1 })", "npc:emit('rang', { times = 2 })", "clerk", "event"),
        ("", "math.random()", "clerk", "draws"),
        ("", "npc:hurt('guard', 0.5)", "guard", "health"),
        ("", "world:spawn({ at = 'b', id = 'extra' .. world.tick // 3 })", "extra83", "exists"),
        (
            "npc.memory.seen = { 'a', 'b' }",
            "npc.memory.seen = { 'a', 'c' }",
            "clerk",
            "memory.seen[2]",
        ),
        ("world.memory.alarm = 1", "world.memory.alarm = 2", "world", "memory.alarm"),
    ];
    for (recorded, edited, body, field) in cases {
        let late = |code| format!("if world.tick >= 249 then {code} end");
        let [mismatch] = &compare(&late(recorded), &late(edited))[..] else { panic!("{field}") };
        assert_at(mismatch, 249, body, field);
        assert_ne!(mismatch.recorded, mismatch.replayed);
    }
}

#[test]
fn a_difference_in_memory_comes_with_the_first_that_shows() {
    let script = |goal| {
        format!(
            "if world.tick >= 130 then npc.memory.goal = '{goal}' end
             if world.tick >= 270 then npc:go_to(npc.memory.goal) end"
        )
    };
    let [cause, effect] = &compare(&script("b"), &script("c"))[..] else { panic!() };
    assert_at(cause, 130, "clerk", "memory.goal");
    assert_eq!((&cause.recorded, &cause.replayed), (&"b".into(), &"c".into()));
    assert_at(effect, 270, "clerk", "order");
}

#[test]
fn a_mended_error_is_a_difference() {
    let recording = open(&record_failure(&clerk_with("assert(world.tick < 90, 'overworked')")));
    let [mismatch] = &recording.compare(Project::new().path("scripts")).unwrap()[..] else {
        panic!()
    };
    assert_eq!((&*mismatch.field, &mismatch.replayed), ("error", &Value::Nil));
}

#[test]
fn a_folder_that_does_not_exist_is_an_error_and_not_a_match() {
    let recording = open(&record(&mut yard(CLERK), 1));
    let error = recording.compare(Project::new().path("scirpts")).unwrap_err().to_string();
    assert!(error.contains("scirpts"), "{error}");
}

#[test]
fn the_inputs_play_on_todays_scripts() {
    let today = clerk_with("if world.tick > 150 then npc:go_to('b') end");
    let project = Project::new();
    project.write("scripts/clerk.lua", &today);
    let recording = open(&under_other_rules(&record(&mut yard(CLERK), 200)));
    let scenario = recording.scenario_in(project.path("scenarios")).unwrap();
    let (mut sim, mut direct) = (recording.begin(&scenario).unwrap(), yard(&today));
    recording.inputs().for_each(|inputs| sim.step(&inputs.unwrap()).unwrap());
    record(&mut direct, 200);
    assert_eq!(scenario.ticks(), Some(200));
    assert_eq!(sim.full_checksum().unwrap(), direct.full_checksum().unwrap());
}
