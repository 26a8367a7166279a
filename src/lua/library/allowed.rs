//! What is taken from Lua's own library. All else is removed before the replacements are added, so
//! a function that a new Lua brings cannot be reached until it is listed.

use mlua::{Lua, Table, Value};

use crate::lua::raw::with_frame;

/// The name in [`ALLOWED`] of the metatable of strings.
const STRINGS: &str = "getmetatable('')";

pub(crate) struct Allowed {
    pub table: &'static str,
    /// What gives the same result everywhere, and takes little time for each argument.
    pub unchanged: &'static [&'static str],
    /// What a replacement calls, and a script cannot reach.
    wrapped: &'static [&'static str],
}

pub(crate) const ALLOWED: [Allowed; 6] = [
    Allowed {
        table: "_G",
        unchanged: &[
            "_G", "_VERSION", "assert", "error", "ipairs", "math", "rawequal", "select", "string",
            "table", "tonumber", "type", "utf8",
        ],
        wrapped: &["pcall", "xpcall"],
    },
    // IEEE 754 defines the result of each exactly.
    Allowed {
        table: "math",
        unchanged: &[
            "abs",
            "ceil",
            "deg",
            "floor",
            "fmod",
            "huge",
            "max",
            "maxinteger",
            "min",
            "mininteger",
            "modf",
            "pi",
            "rad",
            "sqrt",
            "tointeger",
            "type",
            "ult",
        ],
        wrapped: &[],
    },
    Allowed {
        table: "string",
        unchanged: &["char"],
        wrapped: &["byte", "format", "len", "pack", "packsize", "rep", "reverse", "sub", "unpack"],
    },
    Allowed { table: "table", unchanged: &["pack"], wrapped: &["move", "unpack"] },
    Allowed {
        table: "utf8",
        unchanged: &["char", "charpattern"],
        wrapped: &["codepoint", "codes", "len", "offset"],
    },
    Allowed {
        table: STRINGS,
        unchanged: &["__add", "__div", "__idiv", "__index", "__mod", "__mul", "__sub", "__unm"],
        wrapped: &["__pow"],
    },
];

pub(super) fn remove_the_rest(lua: &Lua) -> mlua::Result<()> {
    for Allowed { table, unchanged, wrapped } in ALLOWED {
        let table: Table = match table {
            STRINGS => lua.type_metatable::<mlua::LuaString>().expect("the string library is open"),
            name => lua.globals().get(name)?,
        };
        // Lua's own functions are never made, so this list gives them their order as keys.
        for name in unchanged {
            if let function @ Value::Function(_) = table.raw_get(*name)? {
                with_frame(lua, |frame| frame.age_as_constant(frame.import(lua, &function)))?;
            }
        }
        for (name, _) in table.pairs().collect::<mlua::Result<Vec<(String, Value)>>>()? {
            if !unchanged.contains(&name.as_str()) && !wrapped.contains(&name.as_str()) {
                table.raw_set(name, Value::Nil)?;
            }
        }
    }
    Ok(())
}
