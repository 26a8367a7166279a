//! `npcsim check` finds every mistake that loading can, and runs nothing.

use crate::project::{CLERK, Project, assert_says};

#[test]
fn it_runs_no_tick() {
    let project = Project::new();
    project.scripted("update = function() error('boom') end", "[[expect]]\nthat = 'false'");
    assert_says(&project.run("check", 0).out, &["2 files"]);
}

#[test]
fn it_reports_the_mistakes_of_every_file() {
    let project = Project::new();
    let npc = |id, keys| format!("[[npc]]\nid = '{id}'\n{keys}\n");
    let npcs = [
        npc("a", "at = 'a'\nradus = 4"),
        npc("b", "at = 'b'\nparams = { hostil = true }"),
        npc("c", "at = [5, 5]"),
        npc("d", "at = 'c'\nbehaviour = 'standrd'"),
    ];
    project.scenario("one", &npcs.concat());
    project.scenario("two", &format!("{CLERK}[[expect]]\nthat = 'world.time = 1'"));
    project.write("scripts/unused.lua", "local x = = 1");
    assert_says(
        &project.run("check", 2).err,
        &[
            "`radius`",
            "`hostile`",
            "wall",
            "`standard`",
            "two.toml:16",
            "`=` is `==`",
            "unused.lua:1",
        ],
    );
}
