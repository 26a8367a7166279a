//! The tools tell a script's events from the runtime's, and only the page shows spawns, removals
//! and changed tiles.

use serde_json::{Value, json};

use crate::project::Project;

const HOST_ONLY: [&str; 3] = ["spawned", "removed", "tiles_changed"];

/// `n` emits `died` and `spawned` and lives. `m` spawns, really dies, and is removed.
fn project() -> Project {
    let tables = "
        [[input]]\ntime = 0.5\ndo = 'spawn'\nnpc = { id = 'm', at = 'c' }
        [[input]]\ntime = 1\ndo = 'damage'\nwho = 'm'\namount = 1000
        [[input]]\ntime = 1\ndo = 'set_tile'\nat = 'b'\ntile = '#'
        [[expect]]\nevent = 'died'\ncount = 2";
    let project = Project::new();
    project.scripted("enter = function(npc) npc:emit('died') npc:emit('spawned') end", tables);
    project
}

fn is_of_interest(name: &Value) -> bool {
    name == "died" || HOST_ONLY.iter().any(|host_only| name == host_only)
}

#[test]
fn a_trace_marks_a_scripts_events() {
    let project = project();
    project.run("run scenarios/s.toml --trace t.jsonl", 0);
    let trace = project.read("t.jsonl");
    let ticks: Vec<Value> =
        trace.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    let events = ticks.iter().flat_map(|tick| tick["events"].as_array().unwrap());
    let events = events.filter(|event| is_of_interest(&event["event"]));
    let found: Value =
        events.map(|event| json!([event["who"], event["event"], event["from_script"]])).collect();
    assert_eq!(found, json!([["n", "died", true], ["n", "spawned", true], ["m", "died", null]]));
}

#[test]
fn a_page_marks_a_scripts_events() {
    let project = project();
    project.run("run scenarios/s.toml --record r.replay", 0);
    for file in ["scenarios/s.toml", "r.replay"] {
        project.run(&format!("view {file} -o page.html"), 0);
        let page = project.read("page.html");
        let (_, rest) = page.split_once(r#"id="run-history">"#).unwrap();
        let history: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        let events = history["events"].as_array().unwrap().iter();
        let events = events.filter(|event| is_of_interest(&event[2]));
        let found: Value = events.map(|event| json!([event[1], event[2], event[4]])).collect();
        let expected = json!([
            ["n", "died", "script"],
            ["n", "spawned", "script"],
            ["m", "spawned", "runtime"],
            ["m", "died", "runtime"],
            ["world", "tiles_changed", "runtime"],
        ]);
        assert_eq!(found, expected, "{file}");
    }
}
