//! No script can corrupt memory, outlive a panic, or reach a function that is not allowed.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;
use crate::lua::library::allowed::ALLOWED;
use crate::lua::raw::with_frame;
use crate::lua::{callback as rust_callback, contents, entries, native, to_value};

#[test]
fn keys_outlive_the_collector_while_rust_reads_them() {
    let body = "local meta = {}
        local cache = setmetatable({}, meta)
        meta['__' .. 'mode'] = 'kv'
        for i = 1, 100 do cache[('x'):rep(1000) .. i] = {} end
        local count = 0
        for _ in pairs(cache) do count = count + 1 end
        for _ in next, cache do count = count + 1 end
        assert(count == 200, count)
        return cache";
    let (sandbox, callback) = load("", body).unwrap();
    for _ in 0..20 {
        let cache = sandbox.call(&callback, ()).unwrap();
        sandbox.lua().gc_collect().unwrap();
        assert_eq!(entries(cache.as_table().unwrap()).unwrap().len(), 100);
        assert!(to_value(&cache, &|_| None).is_ok());
    }
}

#[test]
#[should_panic(expected = "the stack is in use")]
fn an_outer_frame_cannot_drop_the_slots_of_an_inner_one() {
    let sandbox = sandbox(&[]);
    _ = with_frame(sandbox.lua(), |outer| {
        let base = outer.last();
        outer.push(1);
        with_frame(sandbox.lua(), |_| outer.truncate(base))
    });
}

#[test]
fn nothing_runs_after_a_panic_and_it_reaches_the_host() {
    let catchers = [
        "fail()",
        "pcall(fail)",
        "pcall(pcall, fail)",
        "xpcall(fail, mark)",
        "xpcall(error, fail)",
        "local _ <close> = setmetatable({}, { __close = mark }) fail()",
        "local _ <close> = setmetatable(memory, { __close = table.insert }) pcall(fail)",
        "pcall(function() local _ <close> = setmetatable({}, { __close = fail }) error('x') end)",
        "pcall(table.sort, { 1, 2 }, fail)",
        "pcall(require, 'late')",
    ];
    for (catcher, is_native) in catchers.iter().flat_map(|it| [(it, true), (it, false)]) {
        let probe = format!(
            "return function(memory) local function mark() memory.ran = true end \
             do {catcher} end memory.ran = true end"
        );
        let sandbox = sandbox(&[("probe", &probe), ("late", "pcall(fail)")]);
        let fail = if is_native {
            native(sandbox.lua(), &[], |_| panic!("a bug"))
        } else {
            rust_callback::<(), ()>(sandbox.lua(), |_, ()| panic!("a bug"))
        };
        sandbox.provide("fail", Value::Function(fail.unwrap()), true).unwrap();
        let (callback, memory) =
            (callback(&sandbox, "probe").unwrap(), sandbox.lua().create_table().unwrap());
        let panic = catch_unwind(AssertUnwindSafe(|| sandbox.call(&callback, &memory)));
        assert_eq!(panic.expect_err(catcher).downcast_ref(), Some(&"a bug"), "{catcher}");
        let again = sandbox.call(&callback, &memory).unwrap_err().to_string();
        assert!(again.contains("panicked") && sandbox.is_exhausted(), "{catcher}: {again}");
        assert!(memory.is_empty(), "{catcher}");
    }
}

#[test]
fn of_lua_s_own_functions_only_the_allowed_can_be_reached() {
    let (plain, (sandbox, _)) = (mlua::Lua::new(), load("", "").unwrap());
    let strings = sandbox.lua().type_metatable::<mlua::LuaString>().unwrap();
    let mut queue = vec![("_G".to_owned(), sandbox.lua().globals())];
    queue.push(("getmetatable('')".into(), strings));
    let (mut seen, mut names, mut unchanged) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
    while !queue.is_empty() {
        let (path, table) = queue.remove(0);
        if !seen.insert(table.to_pointer()) {
            continue;
        }
        for (key, value) in entries(&contents(&table)).unwrap() {
            let key = key.to_string().unwrap();
            names.push(format!("{path}.{key}"));
            // A replacement is a closure. All of Lua's own but `math.random` are bare functions.
            match &value {
                Value::Table(inner) => queue.push((key, inner.clone())),
                Value::Function(function) if function.info().num_upvalues > 0 => continue,
                _ => {}
            }
            unchanged.extend(names.last().cloned());
        }
    }
    let allowed = ALLOWED.iter().flat_map(|allowed| {
        allowed.unchanged.iter().map(|name| format!("{}.{name}", allowed.table))
    });
    let own = ["_G.os", "_G.package", "package.loaded", "package.path", "package.preload"];
    assert_eq!(unchanged, allowed.chain(own.map(String::from)).collect());
    for library in ["math", "string", "table", "utf8"] {
        let table: mlua::Table = plain.globals().get(library).unwrap();
        for name in table.pairs::<String, Value>().map(|pair| pair.unwrap().0) {
            assert_eq!(names.contains(&format!("{library}.{name}")), name != "dump", "{name}");
        }
    }
}

#[test]
fn new_objects_in_an_old_list_outlive_the_collector() {
    let body = "for round = 1, 200 do
          table.insert(memory, round % 2 + #memory, { 'kept' .. round })
          if #memory > 60 then table.remove(memory, 1) end
          for i = 1, 50 do local _ = { 'lost' .. i } end
        end
        table.sort(memory, function(a, b) return a[1] .. 'x' < b[1] .. 'x' end)
        for _, item in ipairs(memory) do assert(item[1]:find('^kept')) end
        return #memory";
    let (sandbox, callback) = load("", body).unwrap();
    let memory = sandbox.lua().create_sequence_from([["kept"]]).unwrap();
    for _ in 0..5 {
        sandbox.lua().gc_collect().unwrap();
        assert_eq!(text(sandbox.call(&callback, &memory)), "60");
    }
}
