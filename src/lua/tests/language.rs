//! Ordinary Lua gives the same answers and the same errors here as in an untouched Lua 5.4.

use mlua::Lua;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Defines `show`, which writes any results or error as text, and `case`, which gathers them.
const HARNESS: &str = r#"
local out = {}
local function show(...)
  local all = table.pack(...)
  for i = 1, all.n do
    local kind = type(all[i])
    all[i] = (kind == "table" or kind == "function") and kind or tostring(all[i])
  end
  return table.concat(all, " ")
end
local function case(f) out[#out + 1] = show(pcall(f)) end
"#;

/// Runs the same module, and then the function that it returns, here and in plain Lua.
fn assert_same_as_stock(top: &str, body: &str) {
    let harness = HARNESS.replace('\n', " ");
    let body = format!("{harness}\n{body}\nreturn table.concat(out, '\\n')");
    let module = format!("{top}\nreturn function(memory)\n{body}\nend");
    let lua = Lua::new();
    let callback: Function = lua.load(module).set_name("=probe.lua").eval().unwrap();
    let (expected, found) = (text(Ok(callback.call(()).unwrap())), run(top, &body));
    for (number, (expected, found)) in expected.lines().zip(found.lines()).enumerate() {
        assert_eq!(
            found,
            expected,
            "case {} of {}",
            number + 1,
            body.lines().nth(number + 1).unwrap_or("")
        );
    }
    assert_eq!(found, expected);
}

/// Each line that is not blank or a comment is the body of one case.
fn assert_cases(top: &str, lines: &str) {
    let lines = lines.lines().filter(|line| !line.is_empty() && !line.starts_with("--"));
    let cases: Vec<String> = lines.map(|line| format!("case(function(...) {line} end)")).collect();
    assert_same_as_stock(top, &cases.join("\n"));
}

#[test]
fn syntax_and_operators_work_as_usual() {
    assert_cases("", include_str!("syntax.txt"));
}

#[test]
fn the_library_works_as_usual() {
    assert_cases("", include_str!("library.txt"));
}

#[test]
fn frozen_tables_and_classes_read_as_usual() {
    let top = r#"
        local LIST, MAP = { 10, 20, 30 }, { a = 1 }
        local Account = { balance = 0 }
        function Account:new(o) o = o or {} setmetatable(o, self) self.__index = self return o end
        function Account:deposit(v) self.balance = self.balance + v return self end
        local Vec = setmetatable({}, { __call = function(class, x) return setmetatable({ x = x }, class) end })
        Vec.__index, Vec.__name = Vec, "Vec"
        function Vec.__add(a, b) return Vec(a.x + b.x) end
        function Vec.__eq(a, b) return a.x == b.x end
        function Vec.__lt(a, b) return a.x < b.x end
        function Vec.__len(a) return a.x end
        function Vec.__concat() return "joined" end
        function Vec.__tostring(a) return "vec" .. a.x end
        local ONE = Vec(1)
        local Shy = setmetatable({}, { __metatable = "mine" })
        local Echo Echo = setmetatable({}, { __index = function(t, k) return rawequal(t, Echo) and k end })
        local Odd = setmetatable({}, { __pairs = function() return ipairs(LIST) end })
        local Sink = setmetatable({}, { __newindex = function(_, k, v) v[k] = true end })
        GLOBAL = 5 function helper() return GLOBAL end
        function string.twice(s) return s .. s end"#;
    let cases = r#"return #LIST, rawlen(LIST), rawget(LIST, 2), next(MAP), table.unpack(LIST)
        return table.concat(LIST, "-"), table.concat(table.move(LIST, 1, 3, 2, { 0 }), "-")
        local s = 0 for k, v in pairs(LIST) do s = s + k * v end for k, v in ipairs(LIST) do s = s + v end return s
        for _ = 1, 2 do for k, v in pairs(MAP) do assert(k == "a" and v == 1) end end return next(MAP) ~= nil
        return Account:new():deposit(5).balance, Account:new().balance, rawget(Account, "__index") == Account
        local Special = Account:new() local s = Special:new { limit = 1 } return s:deposit(2).balance
        return getmetatable(Account:new()) == Account, getmetatable(LIST), getmetatable(ONE) == Vec
        return tostring(ONE + Vec(2)), ONE == Vec(1), ONE < Vec(2), #ONE, ONE .. 1, ("%s"):format(ONE)
        return getmetatable(Shy), Echo.word, select(2, pcall(setmetatable, Shy, {})):match("protected")
        local n = 0 for _, v in pairs(Odd) do n = n + v end return n
        local t = {} Sink.key = t return t.key
        return helper(), _G.GLOBAL, _ENV == _G, ("a"):twice(), getmetatable("").__index == string
        local t = { ONE, Vec(0) } table.sort(t) return t[1].x, ({ [LIST] = 1 })[LIST]
        return ONE.x.y"#;
    assert_cases(top, cases);
}

#[test]
fn awkward_text_loads_with_its_line_numbers() {
    let top = "#!/usr/bin/env lua\n;;local a = [==[\n]] #x ^ ]==] --[[ ^\n# ]] local b = 'x\\z\n  y\\\n' -- ^";
    let error = refusal(top, "error(#a .. b:sub(1, 2))");
    assert_eq!((error.message.as_str(), error.location.unwrap().line), ("8xy", 8));
}

#[test]
fn deep_nesting_and_the_most_locals_load() {
    let nested =
        format!("return {}2 ^ 2{}", "(function() return ".repeat(60), " end)()".repeat(60));
    assert_eq!(run("", &nested), "4");
    let locals: String = (0..200).map(|index| format!("local v{index} = #'ab' ")).collect();
    assert_eq!(run(&locals, "return v199"), "2");
    assert!(
        refusal("", &format!("return {}1{}", "(".repeat(9000), ")".repeat(9000)))
            .message
            .contains("deep")
    );
}

#[test]
fn a_syntax_error_is_lua_s_own_and_has_its_line() {
    assert_refused("", "local x = = 1", "unexpected symbol near '='");
}

#[test]
fn an_error_has_a_traceback_and_follows_its_level() {
    let error = refusal("local function check() error('too far', 2) end", "check()");
    assert_eq!((error.message.as_str(), error.location.unwrap().line), ("too far", 3));
    assert_eq!(error.notes, ["traceback:\n  probe.lua:1: in `check`\n  probe.lua:3"]);
    assert_refused(
        "local E = { __tostring = function() return 'sad' end }",
        "error(setmetatable({}, E))",
        "sad",
    );
    assert_refused("", "error({ code = 7 })", "code = 7");
    assert_refused("", "table.sort({ 1, 2 }, function() error('inside') end)", "inside");
}

#[test]
fn a_callback_s_failure_reaches_pcall_as_text_and_the_user_with_a_line() {
    let body = "return function() assert(select(2, pcall(fail)) == 'no such body')\nfail() end";
    let sandbox = sandbox(&[("probe", body)]);
    let fail =
        sandbox.lua().create_function(|_, ()| Err::<(), _>(mlua::Error::runtime("no such body")));
    sandbox.provide("fail", Value::Function(fail.unwrap()), true).unwrap();
    let error = sandbox.call(&callback(&sandbox, "probe").unwrap(), ()).unwrap_err();
    let error = &error.diagnostics()[0];
    assert_eq!(
        (error.message.as_str(), error.location.as_ref().unwrap().line),
        ("no such body", 2)
    );
}

#[test]
fn an_expression_is_one_expression() {
    let sandbox = sandbox(&[]);
    assert_eq!(text(sandbox.call(&sandbox.expression("#'ab' * 2 ^ 1 -- four").unwrap(), ())), "4");
    for text in ["1) + (2", "x = 1", "1, 2", ""] {
        assert!(sandbox.expression(text).is_err(), "{text}");
    }
}

fn words(choices: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(choices), 0..most).prop_map(|words| words.concat())
}

fn expression() -> impl Strategy<Value = String> {
    let leaves =
        ["2", "3.0", "0xe", "1e+1", "'4'", "t", "t.n", "#t", "nil", "two()", "next(t)", "next({})"];
    let binary = ["^", "..", "+", "-", "*", "//", "<", "==", "~=", "and", "or", "&", "<<"];
    prop::sample::select(leaves.to_vec()).prop_map(String::from).prop_recursive(
        4,
        12,
        2,
        move |inner| {
            prop_oneof![
                4 => (inner.clone(), prop::sample::select(binary.to_vec()), inner.clone())
                    .prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
                1 => (prop::sample::select(vec!["- ", "not ", "#", "~"]), inner.clone())
                    .prop_map(|(operator, a)| format!("{operator}{a}")),
                1 => inner.prop_map(|a| format!("({a})")),
            ]
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn rewritten_expressions_keep_their_meaning(expressions in prop::collection::vec(expression(), 100)) {
        let case = |text| format!("local ok, value = pcall(function() return {text} end) return ok, ok and value\n");
        let top = "local t = { 7, n = 2 } t.n = nil local function two() return 2, 3 end";
        assert_cases(top, &expressions.iter().map(case).collect::<String>());
    }

    #[test]
    fn rewritten_programs_do_what_the_originals_do(
        seeds in prop::collection::vec(prop::collection::vec(any::<u8>(), 1000), 25)
    ) {
        for body in seeds.iter().map(|bytes| programs::program(bytes)) {
            let expected: String = Lua::new().load(&body).eval().unwrap();
            assert_eq!(run("", &body), expected, "{body}");
        }
    }

    /// The C library is the reference only where it is glibc.
    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn floats_are_formatted_as_glibc_does(
        cases in prop::collection::vec((
            words(&["-", "+", " ", "#", "0"], 3),
            prop::sample::select(vec!["", "1", "12", "30"]),
            prop::sample::select(vec!["", ".", ".0", ".1", ".3", ".13", ".20", ".99"]),
            prop::sample::select(vec!["a", "A", "e", "E", "f", "g", "G"]),
            prop_oneof![any::<i64>(), 0..99_i64, (-999..999).prop_map(|n| (f64::from(n) / 8.0).to_bits() as i64)],
        ), 200)
    ) {
        let case = |(flags, width, precision, letter, bits): &(String, &str, &str, &str, i64)| format!(
            "local f, x = '%{flags}{width}{precision}{letter}', string.unpack('d', string.pack('j', {bits})) \
             return x == x and f:format(x), f:format(-1 / 0), f:format(0), f:format(0.0001), f:format(9.5)\n"
        );
        assert_cases("", &cases.iter().map(case).collect::<String>());
    }

    #[test]
    fn patterns_match_as_lua_s_own_do(
        cases in prop::collection::vec((
            words(&["a", "b", "ab", " ", "1", "(", ")", "]", "-", "^"], 8),
            words(&["a", "b", ".", "%a", "%D", "%s", "*", "+", "-", "?", "(", ")", "()", "(.)", "(a*)", "[", "]",
                    "[^a]", "[a-b]", "[%d-]", "^", "$", "%1", "%b()", "%f[a]", "%"], 6),
            -3..5,
        ), 100)
    ) {
        let case = |(text, pattern, from): &(String, String, i32)| format!(
            "return ('{text}'):find('{pattern}', {from})
            return ('{text}'):match('{pattern}')
            return ('{text}'):gsub('{pattern}', '<%1%0>')
            local all = '' for a, b in ('{text}'):gmatch('{pattern}', {from}) do all = all .. show(a, b) end return all\n"
        );
        assert_cases("", &cases.iter().map(case).collect::<String>());
    }
}
