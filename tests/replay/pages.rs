//! What `npcsim view` writes and whom `npcsim play` answers. tests/browser has the pages at work.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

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
    assert!(err.contains("overworked") && history["notices"].to_string().contains("overworked"));
    assert!(ticks(&history).len() >= 90);
}

#[test]
fn under_other_rules_the_page_has_the_track_and_says_so() {
    let project = Project::new();
    project.write("old.replay", under_other_rules(&record(&mut yard(CLERK), 200)));
    project.run("view old.replay --from 1", 0);
    let history = history(&project, "old.html");
    assert_eq!(ticks(&history), [60, 90, 120, 150, 180, 200]);
    assert_eq!(history["tiles"], json!([[60, 30, "/"]]));
    assert!(history["notices"].to_string().contains("cannot be verified"));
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
