//! Memory comes back whole in a fresh state, equal graphs give equal bytes, and what cannot be
//! saved or loaded is refused.

use super::*;
use crate::lua::{handle, load_heap, native, save_heap};
use crate::value::{Key, Problem};

const TOP: &str = "local CONFIG = { levels = { { speed = 2 } } } local Pet = {} \
    function Pet:new() self.__index = self return setmetatable({}, self) end function Pet:speak() return 'woof' end";

const FILL: &str = "local m = memory
    m.big, m.small, m.third, m.float, m.zero = math.maxinteger, math.mininteger, 1 / 3, 2.0, -0.0
    m.nan, m.huge, m.text, m[0], m[1.5], m[true] = 0 / 0, math.huge, 'é\\0\\255', false, 'half', 'yes'
    m.list = { 1, 2, nil, 4, 'yes' }
    m.shared, m.self, m.level, m.pet = m.list, m, CONFIG.levels[1], Pet:new()
    m.heir = setmetatable({}, { __index = m.list })
    m[m.body] = m.body";

/// The heap after `body` has run. `top` must be the same wherever it is loaded.
fn saved(top: &str, body: &str) -> Result<Vec<u8>, Problem> {
    let (sandbox, callback) = load(top, body).unwrap();
    let memory = sandbox.lua().create_table_from([("body", handle(7))]).unwrap();
    sandbox.call(&callback, &memory).unwrap();
    save_heap(&sandbox, &memory)
}

#[test]
fn memory_comes_back_whole() {
    let check = "local m = memory
        assert(m.big == math.maxinteger and m.small == math.mininteger and m.third == 1 / 3)
        assert(math.type(m.float) == 'float' and 1 / m.zero < 0 and m.nan ~= m.nan and m.huge == math.huge)
        assert(m.text == 'é\\0\\255' and m[0] == false and m[1.5] == 'half' and m[true] == 'yes')
        assert(m.shared == m.list and m.self == m and m.list[4] == 4 and m.heir[5] == 'yes')
        assert(m.level == CONFIG.levels[1] and getmetatable(m.pet) == Pet and m[m.body] == m.body)
        return m.pet:speak()";
    let bytes = saved(TOP, FILL).unwrap();
    let (sandbox, callback) = load(TOP, check).unwrap();
    let (memory, notes) = load_heap(&sandbox, &bytes).unwrap();
    assert_eq!((text(sandbox.call(&callback, &memory)), notes), ("woof".into(), vec![]));
    assert_eq!(memory.get::<mlua::LightUserData>("body").unwrap(), handle(7));
    assert_eq!(save_heap(&sandbox, &memory).unwrap(), bytes);
}

#[test]
fn a_native_list_keeps_a_provided_metatable_through_a_save() {
    let start = || {
        let body = "return function(m) m.p = m.p or point() assert(getmetatable(m.p) == require('Point')) return m.p.y end";
        let sandbox = sandbox(&[("probe", body)]);
        let class: Value =
            sandbox.lua().load("{ __index = function(p) return p[2] end }").eval().unwrap();
        let point = native(sandbox.lua(), std::slice::from_ref(&class), |frame| {
            Ok(frame.list_with([3.into(), 4.into()].into_iter(), frame.upvalue(0)).into())
        });
        sandbox.provide("Point", class, false).unwrap();
        sandbox.provide("point", Value::Function(point.unwrap()), true).unwrap();
        (callback(&sandbox, "probe").unwrap(), sandbox)
    };
    let ((first_callback, first), (second_callback, second)) = (start(), start());
    let memory = first.lua().create_table().unwrap();
    assert_eq!(text(first.call(&first_callback, &memory)), "4");
    let (memory, _) = load_heap(&second, &save_heap(&first, &memory).unwrap()).unwrap();
    assert_eq!(text(second.call(&second_callback, memory)), "4");
}

#[test]
fn equal_graphs_give_equal_bytes() {
    let plain = "local long = ('x'):rep(50) memory.a, memory.b, memory.nan, memory.t = long, long, 0 / 0, { 1, 2 }";
    let roundabout = "for i = 1, 99 do memory['k' .. i] = i end
        memory.t, memory.nan, memory.b, memory.a = { [2] = 2, [1] = 1 }, -(0 / 0), ('x'):rep(50), ('x'):rep(50)
        for i = 1, 99 do memory['k' .. i] = nil end";
    assert_eq!(saved("", plain), saved("", roundabout));
    assert_ne!(saved("", "memory.n = 1"), saved("", "memory.n = 1.0"));
}

#[test]
fn the_format_is_stable() {
    let bytes =
        saved("local K = {}", "memory[1], memory.k, memory.t = 0.5, K, { 'k', -2, true }").unwrap();
    let header: &[u8] = b"\x02\x01\x03\x03\x00\x01\x07probe:K\x00";
    let root: &[u8] =
        b"\x00\x04\0\0\0\0\0\0\xe0\x3f\x05\x04body\x07\x07\x05\x01k\x09\x00\x05\x01t\x08\x01";
    assert_eq!(bytes, [header, root, b"\x00\x06\x01\x03\x03\x02"].concat());
}

/// A constant that lies too deep to have a name.
pub(super) const NAMELESS: &str = "local HIDDEN = {} for _ = 1, 200 do HIDDEN = { HIDDEN } end
    local function deepest(t) return t[1] and deepest(t[1]) or t end";

#[test]
fn what_cannot_be_saved_is_named_by_its_path() {
    let path = |keys: &[Key]| keys.to_vec();
    for (body, expected, words) in [
        (
            "memory.plans = { {}, { act = function() end } }",
            path(&["plans".into(), 1.into(), "act".into()]),
            "function",
        ),
        (
            "memory.seen = { [function() end] = true }",
            path(&["seen".into(), "(key)".into()]),
            "function",
        ),
        (
            "memory.pet = setmetatable({}, { __call = function() end })",
            path(&["pet".into(), "(metatable)".into(), "__call".into()]),
            "function",
        ),
        ("memory.odd = deepest(HIDDEN)", path(&["odd".into(), "(metatable)".into()]), "no name"),
    ] {
        let problem = saved(NAMELESS, body).unwrap_err();
        assert!(problem.path == expected && problem.message.contains(words), "{problem:?}");
    }
}

#[test]
fn a_long_chain_is_saved_up_to_the_limit() {
    let chain = |length| {
        saved("", &format!("for _ = 1, {length} do memory.next = {{ next = memory.next }} end"))
    };
    assert!(load_heap(&sandbox(&[]), &chain(10_000).unwrap()).is_ok());
    assert!(chain(10_001).unwrap_err().message.contains("10000 deep"));
}

#[test]
fn a_constant_that_an_edit_removed_is_reported() {
    let (sandbox, callback) =
        load("local CONFIG = { levels = {} }", "return memory.level or CONFIG and memory.float")
            .unwrap();
    let (memory, notes) = load_heap(&sandbox, &saved(TOP, FILL).unwrap()).unwrap();
    assert!(notes.len() == 2 && notes[0].contains("`probe:CONFIG.levels[1]`"), "{notes:?}");
    assert_eq!(sandbox.call(&callback, memory).unwrap().as_f64(), Some(2.0));
}

#[test]
fn damaged_bytes_are_refused_or_load_as_something_that_can_be_saved() {
    let bytes = saved(TOP, FILL).unwrap();
    let (sandbox, _) = load(TOP, FILL).unwrap();
    for at in 0..bytes.len() {
        assert!(load_heap(&sandbox, &bytes[..at]).is_err());
        for byte in [0, 1, 4, 8, 9, 0x7f, 0xff] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            if let Ok((memory, _)) = load_heap(&sandbox, &damaged) {
                save_heap(&sandbox, &memory).unwrap();
            }
        }
    }
}
