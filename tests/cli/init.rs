//! `npcsim init` makes a project that works at once, and replaces no file.

use crate::project::{Project, assert_says};

#[test]
fn a_new_project_passes_its_test_and_reaches_every_state() {
    let project = Project::new();
    project.run("init game", 0);
    let report = project.run("test game --coverage", 0).out;
    assert!(report.contains("1 passed") && !report.contains("No test reached"), "{report}");
    project.run("check game", 0);
    assert_says(&project.read("game/scenarios/guard.toml"), &["../types/scenario.schema.json"]);
    assert_says(&project.read("game/types/built-in/npcsim/when.lua"), &["function when.sees"]);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/types")).unwrap() {
        let name = file.unwrap().file_name();
        assert!(project.path("game/types").join(&name).exists(), "init does not write {name:?}");
    }
}

#[test]
fn a_users_files_are_kept() {
    let project = Project::new();
    project.write(".gitignore", "mine").run("init .", 0);
    let old = "---@meta\n-- The types of npcsim's Lua API, as they were.";
    project.write("scripts/guard.lua", "mine").write("types/npcsim.lua", old);
    assert_says(&project.run("init .", 2).err, &["guard.lua"]);
    project.run("init . --types", 0);
    assert_eq!([".gitignore", "scripts/guard.lua"].map(|name| project.read(name)), ["mine"; 2]);
    assert_ne!(project.read("types/npcsim.lua"), old);
    project.write("types/npcsim.lua", old).write("types/flock.lua", "---@meta\n-- mine");
    assert_says(&project.run("init . --types", 2).err, &["flock.lua", "a Lua script"]);
    assert_eq!(project.read("types/npcsim.lua"), old);
}
