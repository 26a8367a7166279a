//! State that a save would not hold is refused by name and line, and modules load in the same way
//! early, late and after a resume.

use super::*;
use crate::lua::{contents, entries, is_frozen};

#[test]
fn every_way_to_change_a_constant_is_refused_by_name() {
    let counter = "local function make() local n = 0 return function() n = n + 1 end end local count = make()";
    for (top, body, name) in [
        ("local tally = 0", "tally = tally + 1", "`tally`"),
        ("local a, b", "local c; c, b = 1, 2", "`b`"),
        ("local helper", "function helper() end", "`helper`"),
        ("local deep", "(function() deep = 1 end)()", "`deep`"),
        ("", "visits = (visits or 0) + 1", "the global `visits`"),
        ("visits = 0", "visits = 1", "the global `visits`"),
        ("", "_G['visits'] = 1", "the global `visits`"),
        ("", "rawset(_ENV, 'visits', 1)", "the global `visits`"),
        ("", "_ENV = {}", "`_ENV`"),
        ("", "math.pi = 3", "`math.pi`"),
        ("", "getmetatable('').__index = {}", "__index"),
        ("local seen = {}", "seen.guard = 1", "`seen.guard`"),
        ("local config = { a = { b = 1 } }", "config.a.b = 2", "`config.a.b`"),
        ("local config = { a = 1 }", "config.a = nil", "`config.a`"),
        ("local queue = {}", "table.insert(queue, 1)", "`queue[1]`"),
        ("local queue = { 1 }", "table.remove(queue)", "`queue[1]`"),
        ("local list = { 2, 1 }", "table.sort(list)", "`list[1]`"),
        ("local list = {}", "table.move({ 1 }, 1, 1, 1, list)", "`list[1]`"),
        ("local t = {}", "setmetatable(t, {})", "the metatable of `t`"),
        ("local t = setmetatable({}, {})", "getmetatable(t).n = 1", "getmetatable("),
        ("local Class = {} Class.__index = Class", "Class.__index = {}", "`Class.__index`"),
        ("local Class = {}", "getmetatable(setmetatable({}, Class)).n = 1", "`Class.n`"),
        ("local t = { [{}] = {} }; local k, v = {}, {} t[k] = v", "t[k].n = 1", "cannot change"),
        ("local t = { {} }", "for _, v in pairs(t) do v.n = 1 end", "`t[1].n`"),
        ("local words = ('a b'):gmatch('%a')", "words()", "gmatch"),
    ] {
        assert_refused(top, body, name);
        assert_refused(top, body, "`npc.memory`");
    }
    let memo = "local memo = setmetatable({}, { __index = function(t, k) t[k] = 1 end })";
    for (top, body, name) in [(counter, "count()", "`n`"), (memo, "return memo.x", "`memo.x`")] {
        let error = refusal(top, body);
        assert!(
            error.message.contains(name) && error.location.unwrap().line == 1,
            "{}",
            error.message
        );
    }
}

#[test]
fn a_closure_made_in_a_call_may_change_its_variables_even_if_a_twin_was_frozen() {
    let top = "local function make() local n = 0 return function() n = n + 1 return n end end \
               local frozen = make() frozen()";
    assert_eq!(
        run(top, "local count = make() count() return count() .. tostring(pcall(frozen))"),
        "2false"
    );
}

#[test]
fn an_iterator_kept_from_loading_holds_no_state() {
    let top = "local step, t = pairs({ a = 1, b = 2, c = 3 })";
    assert_eq!(run(top, "return step(t) .. step(t) .. step(t, 'b') .. step(t, 'a')"), "aacb");
}

#[test]
fn a_random_number_cannot_be_drawn_while_loading() {
    let sandbox = sandbox(&[
        ("early", "return math.random()"),
        ("late", "return function() return math.random(6) end"),
    ]);
    sandbox.on_random(|| Ok(u64::MAX));
    assert!(
        sandbox.require("early").unwrap_err().to_string().contains("while a script is loading")
    );
    assert_eq!(text(sandbox.call(&callback(&sandbox, "late").unwrap(), ())), "6");
}

#[test]
fn a_module_loaded_late_may_define_globals_and_is_then_frozen() {
    let sandbox = sandbox(&[
        ("probe", "return function() return require('lib.late').f() .. tostring(pcall(bump)) end"),
        (
            "lib/late",
            "LIST = { 1 } function bump() LIST[1] = 2 end return { f = function() return LIST[1] end }",
        ),
    ]);
    assert_eq!(text(sandbox.call(&callback(&sandbox, "probe").unwrap(), ())), "1false");
}

#[test]
fn a_history_brings_a_fresh_sandbox_to_the_same_constants_in_silence() {
    let modules = [
        ("shared", "return { names = {} }"),
        (
            "a",
            "table.insert(require('shared').names, 'a') return function() pcall(require, 'broken') require('b') end",
        ),
        ("broken", "ORDER = 'broken' error('no')"),
        ("b", "ORDER = ORDER .. ' b' print(ORDER)"),
    ];
    let (first, second) = (sandbox(&modules), sandbox(&modules));
    first.call(&callback(&first, "a").unwrap(), ()).unwrap();
    second.on_print(|_, line| panic!("printed {line} again"));
    second.replay(&first.history()).unwrap();
    let state = second.expression("ORDER .. ' ' .. require('shared').names[1]").unwrap();
    assert_eq!(text(second.call(&state, ())), "broken b a");
    assert_eq!(second.history(), first.history());
}

#[test]
fn require_names_the_fault_in_the_file_that_has_it() {
    let sandbox = sandbox(&[
        ("outer", "\nrequire('inner')"),
        ("inner", "\n\nlocal x = nil + 1"),
        ("typo", "require('iner')"),
        ("hen", "require('egg')"),
        ("egg", "require('hen')"),
    ]);
    let said = |name| sandbox.require(name).unwrap_err().to_string();
    assert!(said("outer").contains("scripts/inner.lua:3"), "{}", said("outer"));
    assert!(said("typo").contains("did you mean `inner`") && said("typo").contains("typo.lua:1"));
    assert!(said("hen").contains("`hen` requires `egg` requires `hen`"));
    assert!(
        sandbox.require("absent").unwrap().is_none()
            && sandbox.require("../outer").unwrap().is_none()
    );
}

#[test]
fn what_reaches_outside_is_gone_and_the_error_says_what_to_use() {
    assert_refused("", "io.open('x')", "`require` it");
    assert_refused("", "os.time()", "`world.time`");
    assert_refused("", "coroutine.wrap(print)", "`steps`");
    assert_refused("", "require('debug')", "no debug library");
    assert_refused("", "load('return 1')", "`require` alone");
    assert_refused("", "string.dump(print)", "'dump'");
    assert_refused("", "math.randomseed(1)", "`seed`");
    assert!(
        sandbox(&[("binary", "\x1bLuaT")])
            .require("binary")
            .unwrap_err()
            .to_string()
            .contains("binary chunk")
    );
}

#[test]
fn the_runtime_sees_through_freezing() {
    let sandbox = sandbox(&[("data", "return { 'x', b = 2, a = 1 }")]);
    let table = sandbox.require("data").unwrap().unwrap().as_table().unwrap().clone();
    assert!(!is_frozen(&table));
    sandbox.freeze().unwrap();
    let keys: Vec<String> =
        entries(&table).unwrap().iter().map(|(key, _)| key.to_string().unwrap()).collect();
    assert!(is_frozen(&table) && keys == ["1", "a", "b"] && contents(&table).raw_len() == 1);
}
