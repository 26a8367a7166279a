//! A changed snapshot is told as timing or story, and a failure leads to its cause.

use npcsim::testing::Change;
use serde_json::{Value, json};

use crate::project::{CLERK, Project, assert_says};

fn outcome(project: &Project, flags: &str, status: i32) -> Value {
    let report: Value =
        serde_json::from_str(&project.run(&format!("test --json{flags}"), status).out).unwrap();
    json!([report["tests"][0]["passed"], report["tests"][0]["change"]])
}

#[test]
fn accept_timing_takes_a_shift_and_nothing_else() {
    let project = Project::new();
    assert_eq!(outcome(project.scenario("s", CLERK), " --accept-timing", 1), json!([false, "new"]));
    project.run("test --accept", 0);
    let slower = project.scenario("s", &format!("{CLERK}speed = 90")).run("test", 1).out;
    assert_says(&slower, &["only timing", "0.32 s later", "waypoint 1", "--accept-timing"]);
    assert_eq!(outcome(&project, " --accept-timing", 0), json!([true, "timing"]));
    assert_eq!(outcome(&project, "", 0), json!([true, null]));
    project.scenario("s", &format!("{CLERK}speed = 9"));
    assert_eq!(outcome(&project, " --accept-timing", 1), json!([false, "story"]));
    let failed = project.scenario("s", &format!("{CLERK}speed = 9\n[[expect]]\nthat = 'false'"));
    assert_says(
        &failed.run("test", 1).out,
        &["1 check failed", "clerk no longer has `waypoint 1`"],
    );
}

#[test]
fn only_times_places_and_distances_are_timing() {
    let old = "9 s with seed 0\n\nWhat happened
    1.00  ann    patrol -> chase (sees player at 128 px < 200)
    1.50  bo     heard: at (1, 2), distance = 18.5
    2.00  bo     damaged: amount = 5, health = 95
    2.50  bo     landed: at (4, 4), speed = 120
    3.00  rat_1  bit [and more of rat_*]\n\nToo often to list
  rat_*  bit  20 in all, the last at 8.00\n\nAt the end
  ann  chase  at (5, 5)  facing left  health 100
  rat_*, a crowd of 9
    9 in roam, around (9, 9), 84 px from there on average\n";
    let is_story = |from, to| match Change::between(old, &old.replace(from, to)).unwrap() {
        Change::Timing(_) => false,
        Change::Story(_) => true,
    };
    let shifts = [("1.00", "1.70"), ("128", "127"), ("(1, 2)", "(1, 3)"), ("18.5", "19")];
    let more =
        [("rat_1", "rat_7"), ("8.00", "8.10"), ("left", "up_left"), ("84", "80"), ("120", "135")];
    shifts.into_iter().chain(more).for_each(|(from, to)| assert!(!is_story(from, to), "{from}"));
    let events =
        [("amount = 5", "amount = 6"), ("20 in", "21 in"), ("sees", "hears"), ("bo ", "cy ")];
    let endings =
        [("ann  chase", "ann  idle"), ("health 100", "health 9"), ("9 in roam", "9 in nest")];
    events.into_iter().chain(endings).for_each(|(from, to)| assert!(is_story(from, to), "{from}"));
    let [input, event] = ["    2.00  bo  input stop\n", "    1.98  bo  waved\n"];
    let [before, after] =
        [[event, input].concat(), [input, &event.replace("1.98", "2.02")].concat()]
            .map(|lines| format!("9 s with seed 0\n\nWhat happened\n{lines}"));
    assert!(matches!(Change::between(&before, &after), Some(Change::Timing(_))));
    assert_eq!(Change::between(old, &old.replace("bo     ", "bo  ")), None);
}

#[test]
fn a_bystander_only_adds_lines_and_a_filter_takes_them_away() {
    let project = Project::new();
    let accept = |tables: &str| {
        project.scenario("s", &format!("{CLERK}{tables}")).run("test --accept", 0);
        project.read("snapshots/s.snap")
    };
    let plant = "[[npc]]\nid = 'a_potted_plant'\nat = 'c'\n";
    let (alone, beside) = (accept(""), accept(plant));
    assert!(alone.lines().all(|line| beside.lines().any(|other| other == line)), "{beside}");
    assert_eq!(accept(&format!("{plant}[snapshot]\nwho = ['clerk']")), alone);
    let quiet = accept("[snapshot]\nignore = ['waypoint']");
    assert!(!quiet.contains("waypoint 1") && quiet.contains("starts in"), "{quiet}");
    let typo = project.scenario("s", &format!("{CLERK}[snapshot]\nwho = ['clerck']"));
    assert_says(&typo.run("test --accept", 1).out, &["did you mean `clerk`"]);
}

#[test]
fn a_failed_expectation_shows_its_parts_its_window_and_its_events() {
    let tables = r#"
        [[expect]]
        that = 'world.time < 1 or not (world:get("clerk").state ~= "a or b" and world.tick > 5)'
        when = "always"
        [[expect]]
        that = 'world:get("clerk").health == 1'
        when = "eventually"
        between = [0, 2]
        [[expect]]
        event = "waypoint"
        count = 0"#;
    let told = Project::new()
        .scenario("s", &format!("{CLERK}{tables}"))
        .run("run scenarios/s.toml", 1)
        .err;
    assert_says(&told, &["`world.time` is 1", r#"`world:get("clerk").state` is "patrol""#]);
    assert_says(&told, &["`world.tick` is 60", r#"at 2.00 s, `world:get("clerk").health` is 100"#]);
    assert_says(&told, &["s, clerk at (336, 48): waypoint 1"]);
}

#[test]
fn a_sweep_gives_one_command_for_each_cause() {
    let project = Project::new();
    let script = "enter = function(npc) npc:emit(({ 'slip', 'trip', 'ok' })[math.random(3)]) end";
    let never = |event| format!("[[expect]]\nevent = '{event}'\ncount = 0\n");
    let report = project
        .scripted(script, &["slip", "trip"].map(never).concat())
        .run("test --seeds 1..20", 1)
        .out;
    let commands = report.lines().filter_map(|line| line.strip_prefix("To reproduce it: npcsim "));
    let mut slips: Vec<_> = commands.map(|it| project.run(it, 1).err.contains("`slip`")).collect();
    slips.sort();
    assert_eq!(slips, [false, true]);
}

#[test]
fn a_message_that_nobody_takes_is_named() {
    let project = Project::new();
    let script = "on = { radio = function() end },
        enter = function(npc) npc:send(npc, 'radio') npc:send(npc, 'radoi') end";
    let send = "[[input]]\ntime = 1\ndo = 'send'\nwho = 'n'\nevent = 'wave'";
    let told = project.scripted(script, send).run("test --accept", 0).out;
    assert_says(&told, &["`radoi`, first sent", "did you mean `radio`", "`wave`"]);
    assert!(!told.contains("`radio`, first"), "{told}");
}

#[test]
fn a_handler_for_a_misspelt_event_is_named() {
    let project = Project::new();
    let script = "on = { arived = print, blocked = print, damage = function() end },
        enter = function(npc) npc:send(npc, 'damage') end";
    let told = project.scripted(script, "").run("test --accept", 0).out;
    assert_says(&told, &["`arived`; did you mean `arrived`?"]);
    assert!(!told.contains("`damage`") && !told.contains("`blocked`"), "{told}");
}

#[test]
fn a_trace_can_hold_memory_meters_timers_and_orders() {
    let project = Project::new();
    let script = "enter = function(npc)
        npc.memory.mood, world.memory.day = 'glum', 3 npc:after(9, 'lunch') npc:go_to('b') end";
    project
        .scripted(script, "")
        .run("run scenarios/s.toml --trace t --trace-with memory,timers,orders", 0);
    let tick: Value = serde_json::from_str(project.read("t").lines().nth(1).unwrap()).unwrap();
    let body = &tick["bodies"][0];
    let found = json!([body["id"], body["memory"], body["timers"][0]["event"], tick["others"]]);
    assert_eq!(
        found,
        json!(["n", { "mood": "glum" }, "lunch", { "world": { "memory": { "day": 3 } } }])
    );
    assert_says(body["order"].as_str().unwrap(), &["go_to [336, 48]"]);

    let hungry =
        "return { meters = { hunger = { start = 0.25, rate = 0.125 } }, states = { a = {} } }";
    project.write("scripts/probe.lua", hungry);
    project.run("run scenarios/s.toml --trace t --trace-with meters", 0);
    let tick: Value = serde_json::from_str(project.read("t").lines().last().unwrap()).unwrap();
    let hunger = tick["bodies"][0]["meters"]["hunger"].as_f64().unwrap();
    assert!((hunger - 0.75).abs() < 1e-6, "{tick}");
}

#[test]
fn a_group_keeps_its_layout_when_it_gains_or_loses_a_body() {
    let project = Project::new();
    let accept = |count: usize| {
        let rat = |n| format!("[[npc]]\nid = 'rat_{n}'\nat = [{}, 80]\n", 30 + 18 * n);
        project.scenario("s", &(1..=count).map(rat).collect::<String>()).run("test --accept", 0);
        project.run("test", 0);
        project.read("snapshots/s.snap")
    };
    let (eight, nine) = (accept(8), accept(9));
    let others: Vec<_> = nine.lines().filter(|line| !line.contains("rat_9")).collect();
    assert_eq!(others, eight.lines().collect::<Vec<_>>());
    assert_says(&nine, &["rat_9  idle"]);
    accept(4);
    assert_says(&accept(9), &["rat_*, a crowd of 9"]);
    assert_says(&accept(8), &["rat_*, a crowd of 8"]);
}
