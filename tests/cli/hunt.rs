//! `npcsim hunt`: its files, its budget, its shards and its errors.

use serde_json::{Value, json};

use crate::project::{CLERK, Project, assert_says};

/// `n` fails once the player has been at `b`.
const TRAP: &str = "local when = require('npcsim').when
return { initial = 'calm', states = { calm = {}, lost = {}, cross = { enter = function() error('bang') end } },
  transitions = { { to = 'cross', when = function() return world:get('player'):distance_to('b') < 20 end } } }";
const BODIES: &str = "[player]\nat = 'P'\n[[npc]]\nid = 'n'\nat = 'a'\nbehaviour = 'trap'\n";

fn trap(tables: &str) -> Project {
    let project = Project::new();
    project.write("scenarios/trap.lua", TRAP).scenario("s", &format!("{BODIES}{tables}"));
    project
}

fn found(project: &Project, args: &str) -> Value {
    serde_json::from_str(&project.run(&format!("hunt {args} --json"), 1).out).unwrap()
}

#[test]
fn the_same_files_come_on_any_number_of_threads() {
    let project =
        trap("[[expect]]\nthat = 'world:get(\"player\"):distance_to(\"c\") < 9'\nwhen = 'never'");
    let [one, three] = [1, 3].map(|threads| {
        let report = found(&project, &format!("--ticks 6000 --seed 4 --threads {threads}"));
        let files = report["findings"].as_array().unwrap().iter();
        let texts: Vec<_> = files.map(|it| project.read(it["file"].as_str().unwrap())).collect();
        (report, texts)
    });
    assert_eq!(one, three);
    assert_eq!((&one.0["ticks"], one.1.len()), (&6000.into(), 2));
    assert_says(&project.run("run findings/s-error-trap-2.toml", 2).err, &["bang"]);
    assert_says(&project.run("run findings/s-expect-1.toml", 1).err, &["should never hold"]);
}

#[test]
fn a_finding_finds_its_map_and_scripts_from_any_folder_and_passes_once_mended() {
    let project = Project::new();
    let npc = "[[npc]]\nat = [16, 16]\nbehaviour = 'trap'";
    let scenario =
        format!("duration = 3\n[map]\nfile = 'yard.map'\n[player]\nat = [48, 16]\n{npc}");
    project
        .write("game/scenarios/yard.map", "type octile\nheight 2\nwidth 6\nmap\n......\n......\n");
    project.write("game/scenarios/s.toml", &scenario);
    project.write("game/scripts/trap.lua", &TRAP.replace("'b'", "{ 170, 40 }"));
    let report = found(&project, "game --findings 1 --out far/away");
    let file = report["findings"][0]["file"].as_str().unwrap();
    assert_says(&project.run(&format!("run {file}"), 2).err, &["bang"]);
    project.write("game/scripts/trap.lua", "return { states = { calm = {} } }");
    project.run(&format!("run {file}"), 0);
}

#[test]
fn it_tells_the_inputs_the_failure_and_what_it_never_reached() {
    let told = trap("").run("hunt --ticks 4000", 1).out;
    assert_says(&told, &["script_error", "input walk_to b", "trap.lua:2", "npcsim run findings/"]);
    assert_says(&told, &["never reached", "state lost"]);
}

#[test]
fn what_only_a_teleport_reaches_is_neither_found_nor_counted_as_reached() {
    let project = Project::new();
    let map = "[map]\nrows = '''\n#########\n#P.a.#.b#\n#########\n'''\n";
    let never = "[[expect]]\nthat = 'world:get(\"player\").x > 190'\nwhen = 'never'";
    let lost = TRAP.replace(
        "{ { to =",
        "{ { to = 'lost', when = function() return world:get('player').x > 190 end }, { to =",
    );
    for (lua, tables) in [(TRAP, never), (&lost, "")] {
        project.write("scenarios/trap.lua", lua);
        project.write("scenarios/s.toml", &format!("duration = 4\n{map}{BODIES}{tables}"));
        let report = project.json("hunt --ticks 3000");
        assert_eq!(report["findings"], json!([]));
        assert_eq!(report["unreached"][0]["states"], json!(["cross", "lost"]));
    }
}

#[test]
fn a_sound_scene_gives_nothing_and_lower_bounds_are_not_hunted() {
    let project = Project::new();
    let tables = "[player]\nat = 'P'\n[[expect]]\nevent = 'died'\n[[expect]]\nthat = 'false'";
    let report = project.scenario("s", &format!("{CLERK}{tables}")).json("hunt --ticks 3000");
    assert_eq!(report["findings"], Value::Array(Vec::new()));
    assert!(!project.path("findings").exists());
    project.run("hunt --seconds 0.1", 0);
}

#[test]
fn a_failing_recording_is_shrunk() {
    let walk = |(time, to)| format!("[[input]]\ntime = {time}\ndo = 'walk_to'\nto = '{to}'\n");
    let project =
        trap(&[(0.0, "c"), (0.2, "a"), (0.4, "P"), (0.6, "c"), (0.8, "b")].map(walk).concat());
    project.run("test", 2);
    let report = found(&project, "snapshots/s.failed.replay");
    assert_eq!(report["findings"][0]["inputs"], 1);
    let file = report["findings"][0]["file"].as_str().unwrap();
    assert_eq!(project.read(file).matches("[[input]]").count(), 1);
    project.run(&format!("run {file}"), 2);
}

#[test]
fn shards_divide_the_scenarios_and_spare_ones_search_otherwise() {
    let project = trap("");
    project.scenario("t", CLERK);
    project.run("hunt --ticks 4000 --shard 2/2", 0);
    project.run("hunt --findings 1 --shard 1/2", 1);
    let spare = found(&project, "--findings 1 --shard 3/3");
    assert_says(spare["findings"][0]["file"].as_str().unwrap(), &["s-shard3-error"]);
}

#[test]
fn mistakes_are_refused_with_their_lines_and_no_file_is_lost() {
    for (tables, says) in [
        ("[hunt]\nmoves = [{ do = 'noise', at = 'z', range = 9 }]", "unknown place `z`"),
        ("[hunt]\nmoves = [{ do = 'stop', time = 1 }]", "unknown key `time`"),
        ("[hunt]\nmoves = [{ do = 'stop', who = 'plyer' }]", "did you mean `player`"),
        ("[hunt]\nmoves = 3", "a list of inputs"),
        ("[[expect]]\nevent = 'flickerd'\ncount = 0", "did you mean `flickered`"),
    ] {
        assert_says(&trap(tables).run("hunt", 2).err, &[says, "s.toml:"]);
    }
    let project = trap("");
    project.write("findings/s-error-trap-2.toml", "mine = 1").run("hunt --findings 1", 2);
    assert_eq!(project.read("findings/s-error-trap-2.toml"), "mine = 1");
}

#[cfg(unix)]
#[test]
fn an_interrupted_hunt_keeps_what_it_found() {
    use std::process::{Command, Stdio};
    let project = trap("");
    let mut child =
        project.command("hunt --seconds 100 --json").stdout(Stdio::piped()).spawn().unwrap();
    while !project.path("findings/s-error-trap-2.toml").exists()
        && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&done.stdout), &["script_error"]);
}
