//! What `npcsim view` writes and whom `npcsim play` answers. tests/browser has the pages at work.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use npcsim::map::Cell;
use npcsim::replay::{Recorder, Recording};
use npcsim::{Scenario, Simulation, Sources};
use serde_json::{Value as Json, json};

use crate::support::*;

fn history(project: &Project, name: &str) -> Json {
    let page = project.read(name);
    let (_, rest) = page.split_once(r#"id="run-history">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn ticks(history: &Json) -> Vec<u64> {
    history["frames"].as_array().unwrap().iter().map(|frame| frame[0].as_u64().unwrap()).collect()
}

#[test]
fn a_scenario_and_its_recording_give_the_same_page() {
    let project = Project::new();
    project.run("run scenarios/yard.toml --record yard.replay", 0);
    project.run("view scenarios/yard.toml --from 15.5 --to 16.5", 0);
    project.run("view yard.replay --from 15.5 --to 16.5 -o out/again.html", 0);
    let (direct, replayed) = (history(&project, "yard.html"), history(&project, "out/again.html"));
    assert_eq!(ticks(&direct), (930..=990).collect::<Vec<_>>());
    assert_eq!(direct, replayed);
    assert_eq!(direct["notices"], json!([]));
}

#[test]
fn a_run_that_says_too_much_is_thinned_and_keeps_its_rare_events() {
    let project = Project::new();
    let noisy = "
        for _ = 1, 10 do npc:emit('noise', ('y'):rep(1500)) end
        if world.tick // 3 == 100 then npc:emit('rare') end";
    project.write("scripts/clerk.lua", clerk_with(noisy));
    let (_, err) = project.run("view scenarios/yard.toml", 0);
    assert!(err.contains("1 in 2 `noise` events"), "{err}");
    let history = history(&project, "yard.html");
    assert!(history["notices"][0].as_str().unwrap().contains("Thinned"));
    assert_eq!(history["events"].as_array().unwrap().iter().filter(|e| e[2] == "rare").count(), 1);
    assert!(project.read("yard.html").len() < 5 << 20);
}

#[test]
fn a_scripts_error_still_gives_the_page_up_to_it() {
    let project = Project::new();
    project.write("scripts/clerk.lua", clerk_with("assert(world.tick < 90, 'overworked')"));
    let (_, err) = project.run("view scenarios/yard.toml", 2);
    let history = history(&project, "yard.html");
    assert!(err.contains("overworked") && history["remarks"].to_string().contains("overworked"));
    assert!(ticks(&history).len() >= 90);
    assert_eq!(history["remarks"][0]["tick"], *ticks(&history).last().unwrap());
}

#[test]
fn under_other_rules_the_page_has_the_track_and_says_so() {
    let project = Project::new();
    project.write("old.replay", under_other_rules(&record(&mut yard(CLERK), 200)));
    project.run("view old.replay --from 1", 0);
    let history = history(&project, "old.html");
    assert_eq!(ticks(&history), [60, 90, 120, 150, 180, 200]);
    assert_eq!(history["tiles"], json!([[60, 30, "3"]]));
    assert_eq!(history["palette"][3]["symbol"], "/");
    assert!(history["events"].as_array().unwrap().iter().any(|event| event[4] == "input"));
    assert!(history["notices"].to_string().contains("cannot be verified"));
}

#[test]
fn a_track_has_each_key_of_a_tile_and_each_change_of_radius() {
    let toml = r#"
        map = { rows = "P.~.", legend = { "~" = { kind = "water", pace = 0.5 } } }
        player = { at = "P", radius = 8 }
        input = [
            { time = 0.6, do = "set", who = "player", body = { radius = 12 } },
            { time = 0.6, do = "set_tile", at = { tile = [3, 0] }, tile = { kind = "bush", opaque = true } },
        ]"#;
    let scenario = Scenario::from_sources(Sources::new().with("s.toml", toml), "s.toml").unwrap();
    let (mut sim, mut bytes) = (Simulation::new(&scenario).unwrap(), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    (0..90).for_each(|_| recorder.step(&mut sim, &[]).unwrap());
    recorder.finish(&sim).unwrap();

    let recording = Recording::from_bytes(under_other_rules(&bytes)).unwrap();
    let (water, bush) = (Cell::new(2, 0), Cell::new(3, 0));
    assert_eq!(recording.grid().unwrap().tile(water), sim.grid().tile(water));
    let track: Vec<_> = recording.track().map(Result::unwrap).collect();
    let edits: Vec<_> = track.iter().flat_map(|moment| moment.tiles.clone()).collect();
    assert_eq!(edits, [(bush, sim.grid().tile(bush))]);
    let radii = track.iter().flat_map(|moment| &moment.bodies).map(|bodies| bodies[0].radius);
    assert_eq!(radii.collect::<Vec<_>>(), [8.0, 8.0, 12.0, 12.0]);
}

#[test]
fn a_recording_that_is_a_test_has_ghosts_too_and_its_failure_still_verifies() {
    let project = Project::new();
    std::fs::remove_file(project.path("scenarios/yard.toml")).unwrap();
    project.write("scenarios/kept.replay", record(&mut yard(CLERK), 200));
    project.run("test --accept", 0);
    project.write(
        "scripts/clerk.lua",
        clerk_with("if npc.memory.thoughts == 9 then npc:emit('new') end"),
    );
    project.run("test", 1);
    project.run("replay snapshots/kept.failed.replay", 0);
    project.run("view snapshots/kept.failed.replay -o page.html", 0);
    let history = history(&project, "page.html");
    let emitted = history["events"].as_array().unwrap().iter().find(|it| it[2] == "new").unwrap();
    assert_eq!(history["remarks"][0]["tick"], emitted[0]);
    assert_eq!(ticks(&history["ghosts"]), ticks(&history));
}

#[test]
fn an_edited_script_that_fails_gives_both_runs_up_to_its_error() {
    let project = Project::new();
    project.write("old.replay", record(&mut yard(CLERK), 200));
    project.write("scripts/clerk.lua", clerk_with("assert(world.tick < 90, 'overworked')"));
    project.run("view old.replay --scripts scripts --from 1", 2);
    let history = history(&project, "old.html");
    assert!(history["remarks"][0]["text"].as_str().unwrap().contains("overworked"));
    assert_eq!((ticks(&history)[0], ticks(&history["ghosts"])), (60, ticks(&history)));
    let (_, err) = project.run("view scenarios/yard.toml --scripts scripts", 2);
    assert!(err.contains("--record"), "{err}");
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn the_server_answers_only_its_own_page_and_serves_no_files() {
    let project = Project::new();
    let mut play = project.command("play scenarios/yard.toml");
    let mut play = Running(play.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let address = BufReader::new(play.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (host, token) = address.trim_start_matches("http://").split_once('/').unwrap();
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    let bare_status = |path: &str, headers: &str| {
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.1\r\n{headers}\r\n").as_bytes()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    let status = |path: &str, headers: &str| bare_status(&format!("{path}{token}"), headers);
    let ours = format!("Host: {host}\r\n");
    assert_eq!(status("/", &ours), "200");
    assert_eq!(status("/", &format!("Host: localhost:{port}\r\n")), "200");
    assert_eq!(status("/", &format!("Host: other.invalid:{port}\r\n")), "403");
    assert_eq!(status("/scripts/clerk.lua", &ours), "404");

    let socket = ours
        + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
           Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    assert_eq!(status("/live", &format!("{socket}Origin: http://{host}\r\n")), "101");
    let mistyped = format!("{}.", &token[..token.len() - 1]);
    for query in ["", "?token=", &token[..token.len() - 1], &mistyped] {
        let socket = format!("{socket}Origin: http://{host}\r\n");
        assert_eq!(bare_status(&format!("/{query}"), &format!("Host: {host}\r\n")), "403");
        assert_eq!(bare_status(&format!("/live{query}"), &socket), "403");
    }
    assert_eq!(status("/live", &socket), "403");
    for origin in ["http://other.invalid", "http://127.0.0.1:1", "null"] {
        assert_eq!(status("/live", &format!("{socket}Origin: {origin}\r\n")), "403");
    }
}

#[test]
fn both_pages_work_in_a_browser() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser");
    let finder = Command::new("node").arg("find-browser.js").current_dir(&folder).output();
    if !folder.join("node_modules").is_dir() || !finder.is_ok_and(|found| found.status.success()) {
        // Unlike `eprintln!`, this is not captured.
        let skipped =
            "skipped: the browser tests need Node.js, Chromium and `npm ci` in tests/browser";
        return writeln!(std::io::stderr(), "{skipped}").unwrap();
    }
    let mut tests = Command::new("npm");
    tests.arg("test").current_dir(folder).env("NPCSIM", env!("CARGO_BIN_EXE_npcsim"));
    let done = tests.output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stdout));
}
