//! `npcsim path` finds, draws and reports routes on scenarios and Moving AI files, says why there
//! is none, and refuses bad arguments.

#![cfg(feature = "cli")]

mod dijkstra;
mod grids;
mod ground;
mod worlds;

use std::process::Command;

use serde_json::{Value, json};

const SCENARIO: &str = r#"
[map]
rows = '''
.........
.###+###.
.#.~~>.#.
.#######.
'''
legend = { "~" = { cost = 3 }, ">" = { end_only = true } }
"#;

const MAP: &str = "type octile\nheight 2\nwidth 5\nmap\n.@.@.\n...@.\n";

/// The exit status, and standard output followed by standard error.
fn path(arguments: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let stairs = format!("link = [{{ from = [48, 16], to = [80, 80], seconds = 1 }}]{SCENARIO}");
    let wide = format!("[map]\nrows = '''\n{}\n'''", ".".repeat(200));
    for (name, text) in [
        ("yard.toml", SCENARIO),
        ("stairs.toml", &stairs),
        ("wide.toml", &wide),
        ("a.map", MAP),
        ("good.scen", "version 1\n0 a.map 5 2 0 0 2 0 4\n0 a.map 5 2 0 0 0 1 7\n"),
        ("cut.scen", "version 1\n0 a.map 5 2 0 0 4 0 0\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
    command.current_dir(&folder).env("NO_COLOR", "1").arg("path").args(arguments.split(' '));
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn answer(arguments: &str, status: i32) -> Value {
    let (actual, text) = path(&format!("{arguments} --json"));
    assert_eq!(actual, status, "{text}");
    serde_json::from_str(&text).unwrap()
}

#[test]
fn the_route_is_drawn_on_the_map() {
    let drawing = "*****....\nS###*###.\n.#G**>.#.\n.#######.\n";
    let expected = format!("{drawing}\nfound: cost 15.000, steps 9, turns 3\n");
    assert_eq!(path("yard.toml --from 0,1 --to 2,2 --opens-doors --straighten"), (0, expected));
}

#[test]
fn a_large_map_is_drawn_only_around_the_route() {
    let (_, text) = path("wide.toml --from 50,0 --to 53,0");
    assert!(text.starts_with("....S**G....\n\nThis is the part of the map from tile 46,0."));
}

#[test]
fn json_gives_the_result_the_cost_and_every_tile() {
    let found = answer("yard.toml --from 0,1 --to 4,1 --reach 1.5", 0);
    assert_eq!((&found["result"], &found["cost"]), (&json!("found"), &json!(4.0)));
    assert_eq!(found["tiles"], json!([[0, 1], [0, 0], [1, 0], [2, 0], [3, 0]]));
    assert_eq!(answer("a.map --from 0,0 --to 4,0", 1)["result"], "unreachable");
    assert_eq!(answer("a.map --from 0,0 --to 2,0 --budget 0", 1)["result"], "gave_up");
}

#[test]
fn a_missing_path_comes_with_its_reason() {
    for (arguments, reason) in [
        ("yard.toml --from 0,0 --to 2,2", "a closed door is in the way"),
        ("yard.toml --from 0,0 --to 1,1", "the goal is solid"),
        ("yard.toml --from 0,0 --to 8,0 --radius 20", "too narrow"),
        ("yard.toml --from 0,0 --to 6,2 --opens-doors", "walled off"),
        ("yard.toml --from 0,3 --to 8,3 --budget 3", "a larger --budget"),
    ] {
        let (status, text) = path(arguments);
        assert!(status == 1 && text.contains(reason), "{arguments}: {text}");
    }
}

#[test]
fn terrain_and_links_change_the_route() {
    assert_eq!(answer("yard.toml --from 0,2 --to 2,2 --terrain wall=1", 0)["cost"], 3.0);
    let (_, text) = path("stairs.toml --from 0,0 --to 2,2 --speed 64");
    assert!(text.ends_with("found: cost 3.000, steps 1, turns 0, links 1\n"), "{text}");
    let (status, text) = path("yard.toml --from 0,2 --to 2,2 --terrain wal=1");
    assert!(status == 2 && text.contains("`wall`"), "{text}");
}

#[test]
fn a_scen_file_gives_a_cost_for_each_query() {
    let good = answer("a.map --scen good.scen", 0);
    assert_eq!((&good["costs"], &good["differing"]), (&json!([4.0, 1.0]), &json!(1)));
    assert!(good["microseconds_per_query"].is_number());
    assert_eq!(answer("a.map --scen cut.scen", 1)["costs"], json!([null]));
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    for (arguments, cause) in [
        ("a.map --from 0,0", "--to"),
        ("a.map --from 0 --to 1,1", "a column and a row"),
        ("a.map --from -1,0 --to 1,1", "its tiles run from 0,0 to 4,1"),
        ("a.map --from 0,0 --to 1,1 --reach -1", "not negative"),
        ("a.map --scen absent.scen", "absent.scen"),
        ("yard.toml --scen good.scen", "good.scen:2"),
    ] {
        let (status, text) = path(arguments);
        assert!(status == 2 && text.contains(cause), "{arguments}: {text}");
    }
}
