//! Each way in which plain Lua differs between runs, processes or CPUs is closed.

use super::*;
use crate::lua::{describe, handle, to_value};

const KEYS: &str = "local function keys(...) local all = {} \
    for k in ... do all[#all + 1] = tostring(k) end return table.concat(all, ' ') end";

#[test]
fn keys_come_in_one_order_however_the_table_was_built() {
    let body = "local t = { [true] = 1, b = 1, [2] = 1, [0.5] = 1, B = 1, [-1] = 1, [false] = 1, [-2.5] = 1, ab = 1 }
        for i = 1, 40 do t['k' .. i] = i end
        for i = 1, 40 do t['k' .. i] = nil end
        assert(keys(pairs(t)) == keys(next, t))
        return keys(pairs(t))";
    assert_eq!(run(KEYS, body), "-1 2 -2.5 0.5 B ab b false true");
}

#[test]
fn pairs_is_right_for_more_sets_of_keys_than_it_remembers() {
    let body = "for round = 1, 3 do
          for set = 1, 511 do
            local t, expected = {}, {}
            for bit, key in ipairs({ 1, 2, 4, 0.5, 'a', 'b', ('long'):rep(20), false, true }) do
              if set >> (bit - 1) & 1 == 1 then t[key], expected[#expected + 1] = round, tostring(key) end
            end
            assert(keys(pairs(t)) == table.concat(expected, ' '), set)
          end
        end";
    assert_eq!(run(KEYS, body), "nil");
}

#[test]
fn handles_are_ordered_by_their_number_and_tables_not_at_all() {
    let (sandbox, callback) =
        load("", "local all = '' for _, v in pairs(memory) do all = all .. v end return all")
            .unwrap();
    let memory =
        sandbox.lua().create_table_from([9, 0, 300, 4].map(|id| (handle(id), id))).unwrap();
    assert_eq!(text(sandbox.call(&callback, memory)), "049300");
    assert_refused("", "for _ in pairs({ [pairs({ 1 })] = 1 }) do end", "no order");
    assert_refused("", "local k = next({ [pairs({ 1 })] = 1 })", "no order");
}

#[test]
fn next_on_a_large_table_follows_every_change() {
    let body = "for _, t in ipairs({ {}, setmetatable({}, {}) }) do
          local had = getmetatable(t)
          for i = 100, 140 do t[i] = true end
          assert(keys(next, t) == keys(pairs(t)) and getmetatable(t) == had)
          t[100], t[50] = nil, true
          assert(next(t) == 50 and next(t, 50) == 101)
          rawset(t, 7.0, true) table.insert(t, 'x')
          assert(keys(next, t) == keys(pairs(t)))
          setmetatable(t, nil) t[-1] = true
          assert(next(t) == -1)
          memory[#memory + 1] = t
        end";
    let (sandbox, callback) = load(KEYS, body).unwrap();
    let memory = sandbox.lua().create_table().unwrap();
    sandbox.call(&callback, &memory).unwrap();
    assert!(
        memory.sequence_values::<mlua::Table>().all(|table| table.unwrap().metatable().is_none())
    );
}

#[test]
fn the_length_of_a_table_with_holes_depends_on_its_contents_alone() {
    let body = "for holes = 0, 255 do
          local grown, sparse = {}, {}
          for i = 1, 40 do grown[i] = i end
          for i = 40, 1, -1 do
            if holes >> (i % 8) & 1 == 1 then grown[i] = nil else sparse[i] = i end
          end
          local n = #grown
          assert(n == #sparse and n == rawlen(sparse) and n == select('#', table.unpack(grown)))
          assert((n == 0 or grown[n]) and not grown[n + 1])
          table.insert(sparse, 'x')
          assert(sparse[n + 1] == 'x')
        end
        local doubling = { [math.maxinteger] = 1 }
        for power = 0, 62 do doubling[1 << power] = 1 end
        return #doubling";
    assert_eq!(run("", body), i64::MAX.to_string());
}

#[test]
fn sorting_is_stable_and_survives_a_senseless_order() {
    let body = "local list = {}
        for i = 1, 300 do list[i] = { key = i * 7919 % 5, index = i } end
        table.sort(list, function(a, b) return a.key < b.key end)
        for i = 2, #list do
          local a, b = list[i - 1], list[i]
          assert(a.key < b.key or (a.key == b.key and a.index < b.index))
        end
        table.sort(list, function() return true end)
        local zeros = { 0.0, -0.0, 0.0, -1.0 }
        table.sort(zeros)
        return #list .. ' ' .. table.concat(zeros, ' ')";
    assert_eq!(run("", body), "300 -1.0 0.0 -0.0 0.0");
}

#[test]
fn float_functions_give_the_bits_of_the_portable_library() {
    let cases = [
        ("math.sin(memory)", libm::sin as fn(f64) -> f64),
        ("math.cos(memory)", libm::cos),
        ("math.tan(memory)", libm::tan),
        ("math.asin(memory / 8)", |x| libm::asin(x / 8.0)),
        ("math.acos(memory / 8)", |x| libm::acos(x / 8.0)),
        ("math.atan(memory)", |x| libm::atan2(x, 1.0)),
        ("math.atan2(memory, 69)", |x| libm::atan2(x, 69.0)),
        ("math.sinh(memory)", libm::sinh),
        ("math.cosh(memory)", libm::cosh),
        ("math.tanh(memory)", libm::tanh),
        ("math.log10(memory)", libm::log10),
        ("math.pow(memory, 1.7)", |x| libm::pow(x, 1.7)),
        ("math.exp(memory)", libm::exp),
        ("math.log(memory)", libm::log),
        ("getmetatable('').__pow(memory, 1.7)", |x| libm::pow(x, 1.7)),
        ("memory ^ 2", |x| x * x),
        ("memory ^ 1.7", |x| libm::pow(x, 1.7)),
        ("'1.7' ^ memory", |x| libm::pow(1.7, x)),
    ];
    for (expression, expected) in cases {
        let (sandbox, callback) = load("", &format!("return {expression}")).unwrap();
        for x in (1..2000).map(|step| f64::from(step) * 0.003_7) {
            assert_eq!(
                sandbox.call(&callback, x).unwrap().as_f64(),
                Some(expected(x)),
                "{expression}"
            );
        }
    }
}

#[test]
fn positions_sizes_and_hexadecimal_floats_do_not_follow_the_platform() {
    for (expression, expected) in [
        ("('hello'):sub((1 << 32) + 2)", ""),
        ("('hello'):sub(-(1 << 32) - 2, (1 << 32) + 1)", "hello"),
        ("select('#', ('hello'):byte((1 << 32) + 2, -1))", "0"),
        ("(pcall(string.unpack, 'b', 'hello', (1 << 32) + 2))", "false"),
        ("string.packsize('lLT') .. ' ' .. string.packsize('!bi16')", "24 24"),
        ("#string.pack('s', 'ab') .. ' ' .. #string.pack('s1', 'ab')", "10 3"),
        ("(pcall(string.unpack, 's8', string.pack('I8', (1 << 32) + 1) .. 'a'))", "false"),
        ("string.unpack('l', string.pack('T', 1 << 40))", "1099511627776"),
        ("('%a %q'):format(5e-324, 5e-324)", "0x0.0000000000001p-1022 0x0.0000000000001p-1022"),
        ("('%.3a|%+f|%05g'):format(1 / 3, 0 / 0, 1 / 0)", "0x1.555p-2|+nan|  inf"),
    ] {
        assert_eq!(run("", &format!("return {expression}")), expected, "{expression}");
    }
}

#[test]
fn nan_has_one_spelling_and_one_bit_pattern() {
    let body = "for _, x in ipairs({ 0 / 0, -(0 / 0) }) do
          local all = table.concat({ tostring(x), '' .. x, ('%s %f %g'):format(x, x, x), table.concat({ x }),
            string.rep(x, 1), string.sub(x, 1), string.lower(x), string.match(x, '.*'), (('a'):gsub('a', x)),
            string.len(x), ('%x'):format(string.unpack('i8', string.pack('d', x))) }, ' ')
          assert(all == ('nan '):rep(11) .. '3 7ff8000000000000', all)
        end";
    assert_eq!(run("", body), "nil");
}

#[test]
fn text_shows_no_address_and_no_trace_of_earlier_calls() {
    let body = "local a, b = {}, {} return ('%s %s '):format(a, print) .. tostring(b) .. ' ' .. tostring(a)";
    let (sandbox, callback) = load("tostring({})", body).unwrap();
    for _ in 0..2 {
        assert_eq!(text(sandbox.call(&callback, ())), "table: #1 function: #2 table: #3 table: #1");
    }
    assert_refused("", "return ('%p'):format({})", "address");
}

#[test]
fn an_error_s_text_does_not_depend_on_where_the_file_is() {
    let script = "return function()
        local seen
        local _, caught = pcall(function()
          local _ <close> = setmetatable({}, { __close = function(_, thrown) seen = tostring(thrown) end })
          require('bad')
        end)
        assert(seen == caught, seen)
        return select(2, pcall(function() error('x') end)) .. caught
      end";
    for folder in ["", "scripts/"] {
        let sources = Sources::new()
            .with(&format!("{folder}a.lua"), script)
            .with(&format!("{folder}bad.lua"), "?");
        let sandbox = Sandbox::new(sources).unwrap();
        let said = text(sandbox.call(&callback(&sandbox, "a").unwrap(), ()));
        assert_eq!(said, "a.lua:8: xunexpected symbol near '?'");
    }
}

#[test]
fn the_collector_cannot_be_watched() {
    assert_refused("", "setmetatable({}, { __gc = print })", "`__gc`");
    assert_refused("", "local m = {} setmetatable({}, m) m['__gc'] = print", "`__gc`");
    assert_refused("", "rawset({}, '__' .. 'gc', print)", "`__gc`");
    assert_refused("", "collectgarbage('count')", "timing");
}

#[test]
fn a_weak_table_keeps_everything() {
    for weaken in [
        "setmetatable(memory, Weak)",
        "setmetatable(memory, { __mode = 'v' })",
        "local m = {} setmetatable(memory, m) m['__' .. 'mode'] = 'kv'",
    ] {
        let body = format!("{weaken} memory[1] = {{}} return getmetatable(memory).__mode:sub(-1)");
        let (sandbox, callback) = load("local Weak = { __mode = 'v' }", &body).unwrap();
        let memory = sandbox.lua().create_table().unwrap();
        assert_eq!(text(sandbox.call(&callback, &memory)), "v");
        sandbox.lua().gc_collect().unwrap();
        sandbox.lua().gc_collect().unwrap();
        assert_eq!(memory.raw_len(), 1, "{weaken}");
    }
}

#[test]
fn random_numbers_cover_their_range_from_one_word_each() {
    for (word, expected) in
        [(0, "0.0 1 -3 -9223372036854775808"), (u64::MAX, "1.0 6 3 9223372036854775807")]
    {
        let body = "return function() assert(math.random() < 1) \
            return table.concat({ math.random(), math.random(6), math.random(-3, 3), math.random(0) }, ' ') end";
        let sandbox = sandbox(&[("probe", body)]);
        sandbox.on_random(move || Ok(word));
        assert_eq!(text(sandbox.call(&callback(&sandbox, "probe").unwrap(), ())), expected);
    }
    assert_refused("", "math.random(2, 1)", "interval is empty");
}

#[test]
fn print_hands_over_one_line() {
    let sandbox = sandbox(&[("probe", "print(1, nil, 'a', {})")]);
    sandbox.on_print(|lua, line| lua.set_named_registry_value("line", line));
    sandbox.require("probe").unwrap();
    assert_eq!(
        sandbox.lua().named_registry_value::<String>("line").unwrap(),
        "1\tnil\ta\ttable: #1"
    );
}

fn evaluate(expression: &str) -> (Sandbox, Value) {
    let (sandbox, callback) = load("local LIST = { 1, 2 }", expression).unwrap();
    let value = sandbox.call(&callback, handle(3)).unwrap();
    (sandbox, value)
}

#[test]
fn data_that_leaves_lua_is_finite_plain_and_bounded() {
    let read = |body| to_value(&evaluate(body).1, &|_| Some("guard".into()));
    let data = read("return { zero = -0.0, list = LIST, who = memory, none = {} }").unwrap();
    assert_eq!(data.to_string(), r#"{ list = [1, 2], none = {}, who = "guard", zero = 0.0 }"#);
    let problem = read("return { at = { 1, 0 / 0 } }").unwrap_err();
    assert_eq!(
        (problem.path, problem.message.contains("nan")),
        (vec!["at".into(), 1.into()], true)
    );
    for (body, words) in [
        ("return 1 / 0", "finite"),
        ("return { print }", "function"),
        ("return { 1, x = 2 }", "neither a list"),
        ("return '\\255'", "UTF-8"),
        ("local t = {} t.t = t return t", "deep"),
        ("local t = ('x'):rep(1000) for _ = 1, 60 do t = { t, t } end return t", "limit"),
    ] {
        assert!(read(body).unwrap_err().message.contains(words), "{body}");
    }
}

#[test]
fn a_table_holds_the_data_that_it_gives_and_no_other() {
    let tables = [
        "{}",
        "LIST",
        "{ 1, 2.0 }",
        "{ 1, 2, 3 }",
        "{ tag = 'a' }",
        "{ tag = 'b' }",
        "{ gat = 'a' }",
        "{ tag = 'a', at = LIST }",
        "{ tag = 'a', at = { 1, false } }",
    ]
    .map(|table| evaluate(&format!("return {table}")));
    for (index, (_, table)) in tables.iter().enumerate() {
        for (other, (_, data)) in tables.iter().enumerate() {
            let data = to_value(data, &|_| None).unwrap();
            let holds = crate::lua::view(table.as_table().unwrap(), |it| it.holds(&data));
            assert_eq!(holds, index == other, "{data}");
        }
    }
}

#[test]
fn a_view_finds_a_name_of_any_length() {
    let (_sandbox, table) =
        evaluate("local t = {} for i = 0, 60 do t[('é'):rep(i)] = i end t['é'] = nil return t");
    for count in 0..=61 {
        let name = "é".repeat(count);
        let found = crate::lua::view(table.as_table().unwrap(), |table| {
            table.get(name.as_str()).to_value(&|_| None).unwrap().as_i64()
        });
        assert_eq!(found, Some(count as i64).filter(|count| ![1, 61].contains(count)));
    }
}

#[test]
fn anything_can_be_described_briefly() {
    let show = |body| describe(&evaluate(body).1, &|_| Some("guard".into())).to_string();
    assert_eq!(
        show("return { [0] = print, [memory] = 0 / 0 }"),
        r#"{ "[0]" = "<function>", "[guard]" = "nan" }"#
    );
    assert!(show("local t = {} for i = 1, 500 do t[i] = t end return t").len() < 50_000);
}
