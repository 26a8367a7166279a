//! `npcsim replay`, as a user meets it.

use std::time::Duration;

use npcsim::replay::Recording;
use serde_json::{Value as Json, json};

use crate::support::*;

fn parsed((out, _): (String, String)) -> Json {
    serde_json::from_str(&out).unwrap()
}

#[test]
fn a_replay_has_the_outcome_and_the_trace_of_its_run_with_the_project_gone() {
    let project = Project::new();
    let words = "run scenarios/yard.toml --seed 9 --duration 3 --record a.replay --trace a --json";
    let live = parsed(project.run(words, 0));
    for folder in ["scenarios", "scripts"] {
        std::fs::remove_dir_all(project.path(folder)).unwrap();
    }
    let again = parsed(project.run("replay a.replay --trace b --json", 0));
    for key in ["ticks", "checksum", "bodies", "stats"] {
        assert_eq!(again[key], live[key]);
    }
    assert_eq!(project.read("a"), project.read("b"));
}

#[test]
fn edited_scripts_give_status_1_and_both_values() {
    let project = Project::new();
    project.run("run scenarios/yard.toml --duration 2 --record a.replay", 0);
    project.run("replay a.replay --scripts scripts", 0);
    project.write("scripts/clerk.lua", CLERK.replace("or 0", "or 10"));
    let (out, err) = project.run("replay a.replay --scripts scripts", 1);
    assert!(out.contains("memory.thoughts of `clerk`") && err.contains("clerk.lua"), "{out}{err}");
    let found =
        &parsed(project.run("replay a.replay --scripts scripts --json", 1))["mismatches"][0];
    assert_eq!((&found["recorded"], &found["replayed"]), (&json!(1), &json!(11)));
}

#[test]
fn a_killed_process_leaves_all_but_its_last_second() {
    let project = Project::new();
    let words = "run scenarios/yard.toml --duration 100000 --record a.replay --trace a";
    let mut child = project.command(words).spawn().unwrap();
    while !Recording::open(project.path("a.replay")).is_ok_and(|so_far| so_far.last_tick() > 200) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let (out, err) = project.run("replay a.replay --json", 0);
    assert!(err.contains("cut short"), "{err}");
    // The trace is buffered, so the run got at least as far as its lines go.
    let reached = project.read("a").lines().count().saturating_sub(2) as u64;
    assert!(parsed((out, err))["ticks"].as_u64().unwrap() + 60 >= reached);
}

#[test]
fn damage_and_a_scripts_error_give_status_2_after_what_could_be_played() {
    let project = Project::new();
    let mut bytes = record(&mut yard(CLERK), 200);
    let near_the_end = bytes.len() - 150;
    bytes[near_the_end] ^= 1;
    project.write("damaged.replay", bytes);
    let (out, err) = project.run("replay damaged.replay", 2);
    assert!(out.contains("180 ticks") && err.contains("`damaged.replay` is damaged"), "{out}{err}");

    project.write("a.replay", record_failure(&clerk_with("assert(world.tick < 90, 'overworked')")));
    let (_, err) = project.run("replay a.replay", 2);
    assert!(err.contains("matches") && err.contains("overworked"), "{err}");
}

#[test]
fn under_other_rules_the_events_and_the_track_are_shown_with_the_reason() {
    let project = Project::new();
    project.write("a.replay", under_other_rules(&record(&mut yard(CLERK), 200)));
    let (out, err) = project.run("replay a.replay", 1);
    assert!(out.contains("hello") && out.contains("Last seen"), "{out}");
    assert!(err.contains("cannot be verified"), "{err}");
    let outcome = parsed(project.run("replay a.replay --json", 1));
    assert_eq!((&outcome["verified"], &outcome["ticks"]), (&json!(false), &json!(200)));
}

#[test]
fn no_command_writes_over_the_file_that_it_reads() {
    let project = Project::new();
    project.write("a.replay", record(&mut yard(CLERK), 5));
    project.run("replay a.replay --trace ./a.replay", 2);
    project.run("view a.replay -o a.replay", 2);
    project.run("play scenarios/yard.toml --record scenarios/yard.toml", 2);
    project.run("replay a.replay", 0);
    assert_eq!(project.read("scenarios/yard.toml"), YARD);
}
