//! `npcsim test`: the review flow, recordings as tests, sweeps, shards and reports.

use crate::project::{CLERK, Project, assert_says};

#[test]
fn only_accept_changes_a_snapshot() {
    let project = Project::new();
    assert_says(
        &project.scenario("errand", CLERK).run("test", 1).out,
        &["no snapshot", "--accept"],
    );
    assert!(!project.path("snapshots/errand.snap").exists());
    project.run("test --accept", 0);
    let accepted = project.read("snapshots/errand.snap");
    project.write("snapshots/errand.snap", &accepted.replace('\n', "\r\n")).run("test", 0);
    project.write("snapshots/errand.snap", &format!("\u{feff}{accepted}"));
    assert_says(&project.run("test", 1).out, &["byte-order mark"]);
    project.write("snapshots/errand.snap", &accepted);

    let failure = project.scenario("errand", &CLERK.replace("'b'", "'c'")).run("test", 1).out;
    assert_says(&failure, &["-  clerk  patrol  at (336, 48)", "+  clerk  patrol  at (336, 112)"]);
    assert_eq!(project.read("snapshots/errand.snap"), accepted);
}

#[test]
fn accepting_does_not_excuse_a_failed_expectation() {
    let project = Project::new();
    project.scenario("s", &format!("{CLERK}[[expect]]\nevent = 'died'")).run("test --accept", 1);
    assert!(!project.path("snapshots/s.snap").exists());
}

#[test]
fn a_failure_leaves_a_recording_until_it_is_mended() {
    let project = Project::new();
    let failure = project.scenario("s", CLERK).run("test", 1).out;
    assert_says(&failure, &["npcsim view snapshots/s.failed.replay"]);
    assert_eq!(project.json("replay snapshots/s.failed.replay")["ticks"], 240);
    project.run("test --accept", 0);
    assert!(!project.path("snapshots/s.failed.replay").exists());
}

#[test]
fn a_script_error_is_bad_input_and_the_other_tests_still_run() {
    let project = Project::new();
    project.scripted("update = function() assert(world.time < 1) end", "").scenario("t", CLERK);
    let done = project.run("test --accept", 2);
    assert_says(&done.out, &["ERROR    s", "accepted t", "s.failed.replay"]);
    assert_says(&done.err, &["probe.lua:2"]);
}

#[test]
fn memory_that_cannot_be_saved_is_found() {
    let project = Project::new();
    project.scripted("enter = function(npc) npc.memory.plan = { next = function() end } end", "");
    assert_says(&project.run("test --accept", 2).err, &["plan.next"]);
}

#[test]
fn a_recording_is_a_test_of_todays_scripts() {
    let project = Project::new();
    let script = |goal| format!("enter = function(npc) npc:go_to('{goal}') end");
    project.scripted(&script("b"), "").run("run scenarios/s.toml --record scenarios/bug.replay", 0);
    project.run("run scenarios/s.toml --record scenarios/s.replay", 0);
    project.run("test --accept", 0);
    let body = |name| project.read(name).split("---\n").last().map(str::to_owned);
    assert_eq!(body("snapshots/bug.snap"), body("snapshots/s.snap"));
    assert_eq!(body("snapshots/s.replay.snap"), body("snapshots/s.snap"));
    project.scripted(&script("c"), "");
    assert_says(&project.run("test scenarios/bug.replay", 1).out, &["(336, 112)"]);
}

#[test]
fn a_sweep_names_the_first_seed_that_fails() {
    let project = Project::new();
    let script = "enter = function(npc) if math.random(4) == 1 then npc:emit('slip') end end";
    project.scripted(script, "[[expect]]\nevent = 'slip'\ncount = 0");
    let report = project.run("test --seeds 1..20", 1).out;
    let command = report.lines().find_map(|line| line.strip_prefix("To reproduce it: npcsim "));
    let (run, first) = command.unwrap().rsplit_once(' ').unwrap();
    let first: u64 = first.parse().unwrap();
    (1..=first)
        .for_each(|seed| _ = project.run(&format!("{run} {seed}"), i32::from(seed == first)));
    assert_says(&project.scenario("s", CLERK).run("test --seeds 1..3", 0).out, &["3 seeds"]);
}

#[test]
fn shards_and_filters_divide_the_tests() {
    let project = Project::new();
    let names = ["ant", "bee", "cat", "dog", "more/eel"];
    names.iter().for_each(|name| _ = project.scenario(name, ""));
    let accepted = |args| project.run(args, 0).out.matches("accepted ").count() - 1;
    assert_eq!(
        [accepted("test --accept --shard 1/2"), accepted("test --accept --shard 2/2")],
        [3, 2]
    );
    assert!(project.path("snapshots/more__eel.snap").exists());
    assert_says(&project.run("test", 0).out, &["5 passed"]);
    assert_says(&project.run("test --filter EE", 0).out, &["2 passed"]);
    assert_says(&project.run("test ant dog", 0).out, &["2 passed"]);
    assert_says(&project.run("test --filter dgo", 2).err, &["no test"]);
    project.run("test --shard 3/2", 2);
    Project::new().run("test", 2);
}

#[test]
fn junit_keeps_a_users_text_as_text() {
    let project = Project::new();
    project.scenario("a&b", "[[expect]]\nthat = '2 < 1'").run("test --junit out/junit.xml", 1);
    let xml = project.read("out/junit.xml");
    assert_says(&xml, &["name=\"a&amp;b\"", "failures=\"1\"", "2 &lt; 1"]);
    assert!(!xml.contains('\u{1b}'));
}

#[test]
fn junit_has_no_character_that_xml_forbids() {
    let project = Project::new();
    project.scripted(r"enter = function() error('x\u{FFFF}\u{FFFE}\0\8\u{D800}\u{1F600}') end", "");
    project.scenario("a\u{fffe}\u{1}", "").run("test --junit junit.xml", 2);
    let xml = project.read("junit.xml");
    let is_forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    assert!(!xml.contains(is_forbidden), "{xml:?}");
    assert_says(&xml, &[r#"name="a\u{fffe}"#, r"x\u{ffff}\u{fffe}", "\u{1f600}"]);
}

#[test]
fn what_no_test_reached_and_stray_snapshots_are_reported() {
    let project = Project::new();
    project.write("snapshots/gone.snap", "").write(
        "scripts/moods.lua",
        "return { initial = 'calm', states = { calm = {}, cross = {}, sad = {} }, transitions = {
           { to = 'cross', on = 'poke' }, { from = 'cross', to = 'calm', on = 'pat' } } }",
    );
    let npc = "[[npc]]\nid = 'n'\nat = 'a'\nbehaviour = 'moods'\n";
    let poke = "[[input]]\ntime = 1\ndo = 'send'\nwho = 'n'\nevent = 'poke'";
    project.scenario("quiet", npc).scenario("poked", &format!("{npc}{poke}"));
    let report = project.run("test --accept", 0).out;
    assert_says(&report, &["state sad", "cross -> calm on pat", "snapshots/gone.snap"]);
    assert!(!report.contains("state cross") && !report.contains("on poke"), "{report}");
}
