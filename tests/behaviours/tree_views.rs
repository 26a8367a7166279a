//! Snapshots, coverage, diagrams and the viewer's data show a tree's branches, and why they ran.

use std::path::Path;
use std::process::Command;

use crate::PRELUDE;

const VILLAGER: &str = "return { meters = { hunger = { start = 0.6 } }, states = { live = { tree = tree.loop(tree.selector({
    tree.named('greet', tree.guard(when.sees('player', 64), step.wait(2))),
    tree.utility({ { meter.hunger, tree.named('eat', step.wait(9)) }, { 0.3, function() end } }) })) } } }";

fn npcsim(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
    let output =
        command.args(arguments.split(' ')).current_dir(folder).env_remove("CI").output().unwrap();
    assert!(output.status.success(), "{arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_snapshot_counts_a_branch_that_keeps_coming_back_and_ends_with_the_directors_state() {
    let script = format!(
        "{PRELUDE} return {{ states = {{ run = {{
           tree = tree.loop({{ tree.named('day', step.wait(0.1)), tree.named('night', step.wait(0.1)) }}) }} }} }}"
    );
    let files = npcsim::Sources::new()
        .with("scene.toml", "duration = 1.05\nmap.rows = '..'\ndirector.behaviour = 'clock'")
        .with("clock.lua", script);
    let scenario = npcsim::Scenario::from_sources(files, "scene.toml").unwrap();
    let snapshot = npcsim::testing::run(&scenario).unwrap().snapshot;
    assert_eq!(snapshot.lines().filter(|line| line.ends_with("branch day")).count(), 2);
    assert!(
        snapshot.contains("branch day  6 in all") && snapshot.ends_with("world  run\n"),
        "{snapshot}"
    );
}

#[test]
fn every_view_shows_the_branches() {
    let project = tempfile::tempdir().unwrap();
    let folder = project.path();
    let scene =
        "duration = 1\nmap.rows = 'n..'\nnpc = [{ id = 'm', at = 'n', behaviour = 'villager' }]";
    for (name, text) in
        [("scenarios/scene.toml", scene), ("scripts/villager.lua", &format!("{PRELUDE}{VILLAGER}"))]
    {
        std::fs::create_dir(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let has = |text: String, words: &str| assert!(text.contains(words), "no {words} in:\n{text}");

    has(npcsim(folder, "test --accept"), "branch greet in live");
    has(read("snapshots/scene.snap"), "branch eat (best score, hunger 0.6)");
    let note = "  note right of live
    loop
    . selector
    . . greet
    . . . while sees player within 64
    . . . . wait 2 s
    . . utility
    . . . (hunger) eat
    . . . . wait 9 s
    . . . (0.3) villager.lua#58;3
  end note";
    has(npcsim(folder, "graph scripts/villager.lua"), note);
    npcsim(folder, "view scenarios/scene.toml -o page.html");
    let page = read("page.html").replace('\\', "");
    has(page.clone(), r#"{"node":5,"why":"no earlier branch applies"}"#);
    has(page, r#"{"node":6,"why":"best score, hunger 0.6"}"#);
}
