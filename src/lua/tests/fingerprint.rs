//! A fingerprint changes with a function's code and captured data, and with nothing else.

use super::*;

fn fingerprint(module: &str) -> u64 {
    let sandbox = sandbox(&[("probe", module)]);
    let function = callback(&sandbox, "probe").unwrap();
    let before = sandbox.fingerprint(&function);
    _ = sandbox.call(&function, ());
    assert_eq!(sandbox.fingerprint(&function), before, "running changed it");
    before
}

#[test]
fn edits_elsewhere_and_to_comments_leave_it() {
    let plain = "local step, M, T = require('npcsim.step'), { f = print }, { a = 1, { 2.5 } }
        local wait = step.wait(2) return function() return wait, M, #T, function() return T end end";
    let edited = "-- More.\nlocal extra = 1 Global = 2\n\nlocal T = { { 2.5 } } T.a = 1
        local M, step = { f = print, g = function() return extra end }, require('npcsim.step')
        local wait = step.wait(2)
        return function() -- A comment.
          return wait, M,
            #T, function ( ) return T end
        end";
    assert_eq!(fingerprint(plain), fingerprint(edited));
    let step = "return require('npcsim.step').wait(2).run";
    assert_eq!(fingerprint(step), fingerprint(&format!("\n\n{step}")));
}

#[test]
fn other_code_or_other_data_changes_it() {
    let steps = [
        "step.wait(2).run",
        "step.wait(3).run",
        "step.wait(2.0).run",
        "step.face(2).run",
        "step.emit('paid').run",
        "step.emit('left').run",
        "step.emit('paid', { coins = { 1 } }).run",
        "step.emit('paid', { coins = { 2 } }).run",
        "step.emit('paid', { notes = { 2 } }).run",
        "pair[1]",
        "pair[2]",
        "function(a, b) return a .. b end",
        "function(a, b) return a ^ b end",
        "function() return function() return 'a' end end",
        "function() return function() return 'b' end end",
        "calling(pair[1])",
        "calling(pair[2])",
        "print",
    ];
    let top = "local step = require('npcsim.step')
        local pair = { function() return 1.5 end, function() return 2.5 end }
        local function calling(f) return function() return f() end end";
    let all = steps.map(|step| fingerprint(&format!("{top} return {step}")));
    assert_eq!(std::collections::BTreeSet::from(all).len(), steps.len());
}

#[test]
fn large_deep_and_cyclic_data_is_read_in_part() {
    let with =
        |fill: &str| fingerprint(&format!("local t = {{}} {fill} return function() return t end"));
    assert_eq!(
        with("for i = 1, 2000 do t['k' .. i] = i end"),
        with("for i = 2000, 1, -1 do t['k' .. i] = i end")
    );
    assert_ne!(with("for i = 1, 2000 do t[i] = i end"), with("for i = 1, 2001 do t[i] = i end"));
    assert_ne!(with("for _ = 1, 99 do t = { t, t, t } end"), with("t.self = t"));
}

#[test]
fn it_is_the_same_on_every_platform() {
    let module = "local t = { 1, x = 0.5, y = 'z' } return function(n) return t[n] + 1e9, 'a' end";
    assert_eq!(fingerprint(module), 16_928_561_088_919_767_780);
}
