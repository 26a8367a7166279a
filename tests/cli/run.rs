//! `npcsim run`: its outputs, its expectations, and how it ends when it is cut short.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::project::{CLERK, Project, assert_says};

const RUN: &str = "run scenarios/s.toml";
const ROAMERS: &str = "[[npc]]\nid = 'n'\ncount = 3\nat = 'c'\nparams = { roam = true }\n";

#[test]
fn the_trace_runs_from_tick_zero_to_the_outcome() {
    let project = Project::new();
    let outcome = project.scenario("s", CLERK).json(&format!("{RUN} --trace t.jsonl"));
    let lines: Vec<Value> =
        project.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&lines[0]["tick_rate"], &lines[0]["rows"][1]),
        (&60.into(), &"#..........#".into())
    );
    assert!(lines[1..].iter().enumerate().all(|(tick, line)| line["tick"] == tick));
    assert_eq!(lines[1]["events"][0]["data"]["to"], "patrol");
    assert_eq!((&outcome["ticks"], &outcome["bodies"]), (&240.into(), &lines[241]["bodies"]));
}

#[test]
fn the_seed_decides_the_run_and_watching_does_not() {
    let project = Project::new();
    let plain = project.scenario("s", ROAMERS).json(RUN);
    assert_ne!(project.json(&format!("{RUN} --seed 1"))["bodies"], plain["bodies"]);
    let expect = "[[expect]]\nthat = 'world:get(\"n_1\"):distance_to(\"a\") >= 0'\nwhen = 'always'";
    project.scenario("s", &format!("{ROAMERS}{expect}"));
    let watched = project.json(&format!("{RUN} -v --trace t.jsonl --record a.replay"));
    assert_eq!(watched["checksum"], plain["checksum"]);
}

#[test]
fn a_resumed_run_ends_like_a_straight_one_and_judges_only_what_it_saw() {
    let project = Project::new();
    project.scenario("s", &format!("{CLERK}[[expect]]\nevent = 'waypoint'"));
    let early = project.json(&format!("{RUN} --duration 1.5 --save a.save"));
    assert_eq!(early["expectations"]["undecided"], 1);
    let resumed = project.json(&format!("{RUN} --resume a.save"));
    assert_eq!(resumed["checksum"], project.json(RUN)["checksum"]);
    assert_eq!(resumed["expectations"]["met"], 1);
    let late = project.run(&format!("{RUN} --resume a.save --duration 1"), 2);
    assert_says(&late.err, &["1.50 s", "--duration"]);
}

#[test]
fn verbose_tells_inputs_and_events_and_print_is_always_shown() {
    let project = Project::new();
    let input = "[[input]]\ntime = 1\ndo = 'send'\nwho = 'n'\nevent = 'hello'";
    project.scripted("on = { hello = function() print('hi\\27[0m') end }", input);
    let told = project.run(&format!("{RUN} -v"), 0).out;
    assert_says(&told, &["starts in only", "1.00", "input send hello", "log: hi\\u{1b}"]);
    assert_says(&project.run(RUN, 0).err, &["log: hi"]);
}

#[test]
fn expectations_hold_or_fail_as_written() {
    let near_b = "that = 'world:get(\"clerk\"):distance_to(\"b\") < 2'";
    for (keys, failure) in [
        (near_b.to_owned(), ""),
        (format!("{near_b}\nbetween = [0, 1]"), "should hold at the end, but does not at 1.00 s"),
        (format!("{near_b}\nwhen = 'eventually'"), ""),
        (format!("{near_b}\nwhen = 'eventually'\nbetween = [0, 2]"), "clerk is in patrol"),
        (format!("{near_b}\nwhen = 'always'"), "does not at 0.00 s (tick 0)"),
        (format!("{near_b}\nwhen = 'always'\nbetween = [3.5, 9]"), ""),
        (format!("{near_b}\nwhen = 'never'"), "should never hold"),
        (format!("{near_b}\nwhen = 'never'\nbetween = [0, 2]"), ""),
        ("event = 'waypoint'\nwho = 'clerk'\ndata = { index = 1.0 }\ncount = 1".into(), ""),
        (
            "event = 'waypoint'\ndata = { index = 2 }".into(),
            "with index = 2 should happen at least once, but never does",
        ),
        ("event = 'waypoint'\ncount = 0".into(), "happens once"),
        ("event = 'waypoint'\nat_most = 1".into(), ""),
        ("event = 'waypoint'\nat_least = 2".into(), "at least 2 times"),
        ("event = 'died'\ncount = 0".into(), ""),
        // A typo must not pass for the absence of an event or a state.
        ("event = 'unreachble'\ncount = 0".into(), "did you mean `unreachable`"),
        ("event = 'died'\nwho = 'clark'\ncount = 0".into(), "did you mean `clerk`"),
        ("that = 'world:get(\"clerk\").state == \"chace\"'\nwhen = 'never'".into(), "`chase`"),
    ] {
        let project = Project::new();
        project.scenario("s", &format!("{CLERK}[[expect]]\n{keys}"));
        assert_says(&project.run(RUN, i32::from(!failure.is_empty())).err, &[failure]);
    }
}

#[test]
fn eventually_waits_for_a_body_to_be_spawned() {
    let project = Project::new();
    let scenario = |id| {
        let spawn = "[[input]]\ntime = 1\ndo = 'spawn'\nnpc = { id = 'late', at = 'b' }";
        let expect = format!("[[expect]]\nthat = 'world:get(\"{id}\").x > 0'\nwhen = 'eventually'");
        project.scenario("s", &format!("{spawn}\n{expect}"))
    };
    scenario("late").run(RUN, 0);
    assert_says(&scenario("lade").run(RUN, 2).err, &["s.toml", "did you mean `late`"]);
}

#[test]
fn a_bad_path_is_refused_before_anything_is_lost() {
    let project = Project::new();
    let text = project.scenario("s", CLERK).read("scenarios/s.toml");
    project.write("endless.toml", &text.replace("duration = 4", ""));
    project.run(&format!("{RUN} --save early.save"), 0);
    for (args, cause) in [
        (format!("{RUN} --trace scenarios/s.toml"), "it is a scenario"),
        (format!("{RUN} --save nowhere/a.save"), "folder does not exist"),
        (format!("{RUN} --resume endless.toml"), "endless.toml"),
        (format!("{RUN} --duration -1"), "from 0"),
        ("run absent.toml".into(), "absent.toml"),
        ("run s".into(), "did you mean `scenarios/s.toml`"),
        ("run a.replay".into(), "npcsim replay a.replay"),
        ("run early.save".into(), "--resume"),
        ("run endless.toml".into(), "no `duration`"),
    ] {
        assert_says(&project.run(&args, 2).err, &[cause]);
    }
    assert_eq!(project.read("scenarios/s.toml"), text);
}

#[test]
fn memory_that_cannot_be_saved_fails_only_what_saves() {
    let project = Project::new();
    let script = |value: &str, count: u32| {
        project.scripted(
            &format!("enter = function(npc) npc.memory.v, npc.memory.n = {value}, {count} end"),
            "",
        )
    };
    for value in ["function() end", "{ [function() end] = 1 }"] {
        let checksum = script(value, 1).json(RUN)["checksum"].clone();
        assert_eq!(project.json(RUN)["checksum"], checksum);
        assert_ne!(script(value, 2).json(RUN)["checksum"], checksum);
        assert_says(&project.run(&format!("{RUN} --save a.save"), 2).err, &["npc.memory.v"]);
        assert_says(&project.run("test", 2).err, &["npc.memory.v"]);
    }
    // Past the tick at which a keyframe is due.
    let long = project.json(&format!("{RUN} --duration 16 --record a.replay"));
    assert_eq!(project.json("replay a.replay --scripts scripts")["checksum"], long["checksum"]);
    assert_eq!(project.json("replay a.replay")["checksum"], long["checksum"]);
    for args in ["view a.replay --from 15.5", "view scenarios/s.toml", "bench scenarios/s.toml"] {
        assert_eq!(project.run(args, 0).err, "");
    }
}

/// Starts an endless, talkative run, and returns once it is under way.
fn under_way(project: &Project) -> (std::process::Child, BufReader<std::process::ChildStdout>) {
    project.scripted("update = function(npc) npc:emit('beat') end", "");
    let mut command = project.command(&format!("{RUN} -v --duration 1000000 --record a.replay"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    assert_eq!((&mut out).lines().take(50).count(), 50);
    (child, out)
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_keeps_the_recording() {
    let project = Project::new();
    let (child, out) = under_way(&project);
    drop(out);
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(0), vec![]));
    assert!(project.json("replay a.replay")["ticks"].as_u64() > Some(100));
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_outcome_and_keeps_the_recording() {
    let project = Project::new();
    let (child, out) = under_way(&project);
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let printed = std::io::read_to_string(out).unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert_says(&printed, &[project.json("replay a.replay")["checksum"].as_str().unwrap()]);
}

#[test]
fn the_summary_of_many_bodies_fits_on_a_screen() {
    let npc = |index| format!("[[npc]]\nid = 'n{index}x'\nat = 'a'\nsolid = false\n");
    let project = Project::new();
    project.scenario("s", &(0..70).map(npc).collect::<String>());
    let told = project.run("run scenarios/s.toml --duration 0", 0).out;
    assert_says(&told, &["n59x", "and 10 more lines"]);
}
