//! Every mistake is refused with its file, its line, its cause and the likely fix.

use npcsim::{Input, Who};

use crate::{PROBE, Run};

#[track_caller]
fn refused(toml: &str, script: &str, words: &[&str]) {
    let outcome = Run::try_new(toml, script).and_then(|mut run| run.try_for(1.0).map(drop));
    let report = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| report.contains(word)), "{words:?} are not all in:\n{report}");
}

#[test]
fn mistakes_in_a_behaviours_table_are_named() {
    for (table, words) in [
        ("initial = 'a', states = { a = {\nupdat = print } }", &["probe.lua:2", "`update`"][..]),
        ("states = { idle = {} },\ntransitions = { { to = 'idel' } }", &["probe.lua:2", "`idle`"]),
        ("states = { a = {}, b = {} }", &["initial"]),
        (
            "params = { sight = 1 }, states = { a = {} }, transitions = {\n{ to = 'a', when = when.sees('player', param.site) } }",
            &["probe.lua:2", "`sight`"],
        ),
        (
            "states = { a = {} }, transitions = { { to = 'a', when = when.near('plyer', 9) } }",
            &["`player`"],
        ),
        (
            "states = { a = {} }, transitions = { { to = 'a', when = when.is_in('kitchen') } }",
            &["unknown place"],
        ),
        (
            "states = { a = {} }, transitions = { { to = 'a', when = when.near('player') } }",
            &["when.near", "number"],
        ),
        ("states = { a = {} }, transitions = { { to = 'a', when = true } }", &["`when` must be"]),
        ("states = { a = {} }, transitions = { to = 'a' }", &["must be a list"]),
    ] {
        refused(PROBE, &format!("return {{ {table} }}"), words);
    }
    refused(
        PROBE,
        "return { states = { a = {} }, transitions = { { to = 'a', when = function()
           return when.staying() end } } }",
        &["returns a condition"],
    );
    refused(
        PROBE,
        "return { states = { a = { steps = { function() return step.wait end } } } }",
        &["returns a function"],
    );
    refused(
        PROBE,
        "return { states = { a = { steps = {\nstep.wait } } } }",
        &["probe.lua:2", "add the brackets"],
    );
    refused(PROBE, "", &["probe.lua", "must return"]);
    refused(PROBE, "local t = world.tick", &["probe.lua:1", "loading"]);
}

#[test]
fn mistakes_in_a_callback_name_the_npc_its_state_and_the_tick() {
    for (block, word) in [
        ("npc.memroy.x = 1", "`memory`"),
        ("npc.mood = 1", "npc.memory.mood"),
        ("npc.go_to('a')", "colon"),
        ("npc:go_to('z9z')", "unknown place"),
        ("npc:go_to({ 0 / 0, 5 })", "finite"),
        ("npc:go_to('a', { sped = 5 })", "`speed`"),
        ("npc:hurt('plyer', 1)", "`player`"),
        ("npc:emit('x', { all = npc.params })", "plain data"),
        ("local f = when.see", "`when.see`"),
        ("local t = {} setmetatable(t, { __call = t })()", "own `__call`"),
        ("npc:go_to(nil)", "not a place"),
        ("npc:after(-1, 'x')", "after"),
        ("npc:emit('x', { f = print })", "function"),
        ("local x = npc.params.sight", "unknown param"),
        ("world:spawn({ behaviour = 'standrd' })", "`standard`"),
        ("world:spawn({ id = 'n' })", "already"),
        ("for i = 1, 1e5 do npc:after(9, 'x') end", "timers"),
        ("world:find_path('a', function() return world.tick end)", "locals"),
        ("return 'b'", "unknown state `b`"),
    ] {
        let script =
            format!("return {{ states = {{ a = {{\nupdate = function(npc) {block} end }} }} }}");
        refused(PROBE, &script, &["probe.lua:2", "`n`", "`a`", "at tick", word]);
    }
}

#[test]
fn a_chain_of_switches_that_never_settles_names_its_states() {
    let script = "return { initial = 'ping', states = {
        ping = { enter = function() return 'pong' end }, pong = { enter = function() return 'ping' end } } }";
    refused(PROBE, script, &["probe.lua", "ping -> pong"]);
}

#[test]
fn mistakes_in_a_scenarios_bodies_are_all_reported_at_once() {
    let toml = "[[npc]]\nid = 'a1'\nat = [5, 5]\n[[npc]]\nid = 'b1'\nat = 'a'\nbehaviour = 'wandrer'\n\
        [[npc]]\nid = 'c1'\nat = 'b'\nparams = { hostil = true, timid = 'no', waypoint_mode = 'pingpong', dwell = -1, waypoints = ['a', [650, 40]] }\n\
        [[npc]]\nid = 'd1'\nat = 'k'\ncount = 500\n";
    let words = [
        "scene.toml:3",
        "tile = [5, 5]",
        "`wanderer`",
        "`hostile`",
        "true or false",
        "`ping_pong`",
        "wall at tile [20, 1]",
        "not 500",
    ];
    refused(toml, "", &words);
}

#[test]
fn a_timeline_input_for_nobody_is_blamed_on_its_line() {
    let toml =
        "[[npc]]\nid = 'guard'\nat = 'a'\n[[input]]\ntime = 0.5\ndo = 'stop'\nwho = 'gaurd'\n";
    refused(toml, "", &["scene.toml:7", "`guard`"]);
}

#[test]
fn a_hosts_bad_input_changes_nothing() {
    let mut run = Run::new("[player]\nat = 'a'\n", "");
    let good = Input::Teleport { who: Who::Player, to: "b".into() };
    let bad = Input::Move { who: Who::Player, direction: [f32::NAN, 0.0].into() };
    assert!(run.sim.step(&[good, bad]).is_err());
    assert_eq!((run.sim.tick(), run.play(0.1).at("player")), (0, crate::centre(2, 2)));
}

#[test]
fn a_bad_when_is_blamed_on_its_own_row() {
    for (bad, cause) in [
        ("not when.near('player', 96)", "when.none"),
        ("when.staying", "`when.staying()`"),
        ("'player'", "not a string"),
    ] {
        for other in ["", "{ to = 'a', when = when.after(1) },", "{ to = 'a', on = 'bumped' },"] {
            let script = format!(
                "local when = require('npcsim').when
                 return {{ initial = 'a', states = {{ a = {{}}, b = {{}} }}, transitions = {{
                   {other}
                   {{ to = 'b', when = {bad} }},
                 }} }}"
            );
            refused(PROBE, &script, &["probe.lua:4", cause]);
        }
    }
}

#[test]
fn meets_says_to_call_a_combination() {
    let script = "return { states = { a = { enter = function(npc)
        npc:meets(when.all(when.staying())) end } } }";
    refused(PROBE, script, &["probe.lua:2", "`when.all`", "`condition(npc)`"]);
}

#[test]
fn a_tile_in_a_wall_is_not_taken_for_pixels() {
    refused("[[npc]]\nat = { tile = [0, 0] }", "return {}", &["tile [0, 0]", "onto floor"]);
}
