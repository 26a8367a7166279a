//! `npcsim path` under gravity.

use std::process::Command;

/// The exit status, and all that is printed.
fn path(args: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
    command.args(["path", "scenarios/cavern.toml", "--from", "2,11"]).args(args.split(' '));
    let done = command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE").output().unwrap();
    (done.status.code().unwrap(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
}

#[test]
fn it_draws_what_the_manual_shows() {
    let (status, out) = path("--to 22,3 --speed 130 --jump-height 60 --climbs");
    assert_eq!(status, 0);
    let manual = include_str!("../../docs/side-view.md").replace('\r', "");
    assert!(out.contains("jump") && manual.contains(&out), "{out}");
}

#[test]
fn json_has_the_arcs_or_the_gap() {
    let json = |args| serde_json::from_str::<serde_json::Value>(&path(args).1).unwrap();
    let jump = &json("--to 9,11 --jump-height 40 --json")["segments"][1];
    assert_eq!(jump["kind"], "jump");
    assert!(jump["points"].as_array().unwrap().iter().any(|point| point[1].as_f64() < Some(340.0)));
    let refusal = json("--to 9,11 --jump-height 2 --json");
    assert_eq!(refusal["why"], "too_wide");
    assert_eq!(refusal["gap"], serde_json::json!([[184.0, 376.0], [256.0, 376.0]]));
    assert_eq!(json("--to 9,11 --flies --json")["cost"], 7.0);
}

#[test]
fn a_bad_option_is_refused() {
    for (args, word) in [
        ("--jump-height=-1", "--jump-height:"),
        ("--tick-rate 0", "--tick-rate:"),
        ("--straighten", "--flies"),
        ("--flies --climbs", "gravity"),
    ] {
        let (status, out) = path(&format!("--to 9,11 {args}"));
        assert!(status == 2 && out.contains(word), "{status} {out}");
    }
}
