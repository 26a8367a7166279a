//! A runaway script is stopped, whatever it does to carry on, and honest loops stay well inside.

use super::*;

const INSTRUCTIONS: &str = "10 million instructions";

#[test]
fn no_handler_can_swallow_the_instruction_limit() {
    for body in [
        "while true do end",
        "repeat local x = 1 until not x",
        "for _ = 1, math.huge do end",
        "for _ in type, 1 do end",
        "::again:: goto again",
        "::again:: do local function f() goto again ::again:: end if f then goto again end end",
        "local function f() return f() end f()",
        "local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(99)",
        "local t = setmetatable({}, { __index = function(t, k) return k < 60 and t[k + 1] == t[k + 1] end }) return t[1]",
        "while true do pcall(function() while true do end end) end",
        "return pcall(function() while true do end end)",
        "xpcall(function() while true do end end, function() while true do end end)",
        "xpcall(error, function() while true do end end)",
        "local x <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
        "while true do pcall(table.move, {}, 1, 1 << 50, 2) end",
        "table.sort({ 1, 2 }, function() while true do end end)",
    ] {
        assert_refused("", body, INSTRUCTIONS);
    }
    let sandbox = sandbox(&[("probe", "pcall(require, 'spin')"), ("spin", "while true do end")]);
    assert!(sandbox.require("probe").unwrap_err().to_string().contains(INSTRUCTIONS));
}

#[test]
fn nothing_runs_after_a_limit_is_caught() {
    for catch in [
        "pcall(spin)",
        "xpcall(spin, mark)",
        "pcall(pcall, spin)",
        "pcall(string.rep, '', 1 << 50)",
    ] {
        let body = format!("local function mark() memory.ran = true end {catch} memory.ran = true");
        let (sandbox, callback) =
            load("local function spin() while true do end end", &body).unwrap();
        let memory = sandbox.lua().create_table().unwrap();
        assert!(sandbox.call(&callback, &memory).is_err() && memory.is_empty(), "{catch}");
    }
}

#[test]
fn the_count_is_near_that_of_lua_s_instructions() {
    let skipped = format!("if i < 0 then {} end", "sum = sum + 1 ".repeat(100));
    // Eight instructions a round.
    let body = format!(
        "local t, sum = {{ n = 1 }}, 0 for i = 1, memory do {skipped} sum = sum + t.n * i % 3 - 1 end"
    );
    let (sandbox, callback) = load("", &body).unwrap();
    assert!(
        sandbox.call(&callback, 1_000_000).is_ok() && sandbox.call(&callback, 2_000_000).is_err()
    );
}

#[test]
fn work_inside_the_library_is_counted() {
    let endless = "setmetatable({}, { __len = function() return 1 << 40 end })";
    for body in [
        "(''):rep(1 << 50)",
        "table.move({}, 1, 1 << 50, 2)",
        &format!("table.insert({endless}, 1, 0)"),
        &format!("table.sort({endless})"),
        "table.move({}, 1, 79e6 // 1, 1 << 62, 5)",
        "local s = ('x'):rep(1 << 20) while true do local _ = s .. s end",
    ] {
        assert!(refusal("", body).location.is_some(), "{body}");
    }
    // Most of the budget is spent first, since an unoptimised matcher is slow.
    let spend = "(''):rep(79e6 // 1)";
    assert_refused(
        "",
        &format!("{spend}; ('a'):rep(60):find(('a*'):rep(30) .. 'b')"),
        INSTRUCTIONS,
    );
    assert_refused(
        "",
        &format!("{spend}; ('a'):rep(1 << 18):find(('a'):rep(1 << 16) .. 'b')"),
        INSTRUCTIONS,
    );
    assert_refused("", "local s = ('x'):rep(1 << 40)", "64 MiB");
    assert_refused("", "local s = 'x' while true do s = s .. s end", "64 MiB");
    assert_refused("", "string.pack('c2000000000', '')", "64 MiB");
}

#[test]
fn endless_recursion_is_an_error() {
    assert_refused("", "local function f() return 1 + f() end f()", "stack overflow");
    assert_refused("", "local function f() ('a'):gsub('a', f) end f()", "stack overflow");
    assert_refused("", "local function f() table.sort({ 1, 2 }, f) end f()", "stack overflow");
    let chain: Vec<_> =
        (0..40).map(|at| (format!("m{at}"), format!("require('m{}')", at + 1))).collect();
    let chain: Vec<_> = chain.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert!(sandbox(&chain).require("m0").unwrap_err().to_string().contains("32 deep"));
}

#[test]
fn a_circle_of_calls_is_refused_where_it_is_closed() {
    let start = "local a, b, m = {}, {}, {} setmetatable(a, m) setmetatable(b, { __call = a })";
    for close in [
        "setmetatable(a, { __call = a })",
        "setmetatable(a, { __call = b })",
        "m.__call = a",
        "a.x, m['__call'] = 1, b",
        "getmetatable(a).__call = b",
        "rawset(m, '__' .. 'call', b)",
    ] {
        assert_refused("", &format!("{start} {close} a()"), "its own `__call`");
    }
    let error = refusal("", &format!("{start} m['__' .. 'call'] = b pcall(a)"));
    assert!(error.message.contains("stalled") && error.location.is_some(), "{error:?}");
}

#[test]
fn running_out_of_memory_is_final() {
    let body = "local t, s = {}, ('x'):rep(1 << 20) for i = 1, 1e6 do pcall(function() t[i] = s .. i end) end";
    let (sandbox, callback) = load("", body).unwrap();
    let error = sandbox.call(&callback, ()).unwrap_err().to_string();
    assert!(error.contains("512 MiB") && error.contains("probe.lua:3"), "{error}");
    assert!(sandbox.is_exhausted() && sandbox.call(&callback, ()).is_err());
}

/// The largest count for which `body` stays within the limit, to within a few instructions.
fn capacity(top: &str, earlier: &str, body: &str) -> i64 {
    let text = format!(
        "{top} return function(n) if not n then {earlier} return end {body} \
                        pcall(table.move, {{}}, 0, 8 * 9990000, math.maxinteger) for _ = 1, n do end end"
    );
    let fits = |count: i64| {
        let sandbox = sandbox(&[("probe", &text), ("late", "for _ = 1, 777 do end")]);
        let callback = callback(&sandbox, "probe").unwrap();
        sandbox.call(&callback, ()).unwrap();
        sandbox.call(&callback, count).is_ok()
    };
    (0..14)
        .rev()
        .fold(0, |count, bit| if fits(count + (1 << bit)) { count + (1 << bit) } else { count })
}

#[test]
fn the_limit_falls_on_the_same_instruction_whatever_ran_before() {
    let top = "local MAP = {} for i = 1, 50 do MAP['k' .. i] = i end";
    let work =
        "for _ = 1, 33 do end require('late') for _ in pairs(MAP) do end for _ in next, MAP do end";
    let fresh = capacity(top, "", work);
    assert!((1000..10_000).contains(&fresh), "{fresh}");
    assert_eq!(capacity(top, work, work), fresh);
}

#[test]
fn a_call_after_a_runaway_starts_afresh() {
    let (sandbox, callback) = load("", "while memory do end return 1").unwrap();
    assert!(sandbox.call(&callback, true).is_err());
    assert_eq!(text(sandbox.call(&callback, false)), "1");
}

/// A quadratic loop over this many keys would be charged far more than the limit.
#[test]
fn loops_on_next_take_time_in_line_with_the_table() {
    let body = "local t, n = {}, 0
        for i = 1, 10000 do t['k' .. i] = i end
        for _ in next, t do n = n + 1 end
        while next(t) do
          local key, value = next(t)
          t[key], n = nil, n + 1
          if value > 5000 then t['again' .. value] = 0 end
        end
        return n";
    assert_eq!(run("", body), "25000");
}
