//! `require`, `package`, and as much of `os` as lets a library that mentions it load.

use mlua::{Function, Lua, Table, Value};

use super::LibraryTable;
use crate::lua::frozen::refusal;
use crate::lua::raw::callback;
use crate::lua::{Sandbox, advice};

/// Each is an error when it is called.
const OS_FUNCTIONS: [&str; 5] = ["clock", "date", "difftime", "getenv", "time"];

/// Call it once `next` has been replaced.
pub(super) fn install(globals: &LibraryTable<'_>, preload: &Table) -> mlua::Result<()> {
    let lua = globals.lua;
    let require = |lua: &Lua, name: String| {
        Sandbox::of(lua).require_for_script(&name).map_err(mlua::Error::external)
    };
    globals.table.raw_set("require", callback(lua, require)?)?;

    let package = lua.create_table()?;
    package.raw_set("loaded", loaded(lua, globals.table.raw_get("next")?)?)?;
    package.raw_set("preload", preload)?;
    package.raw_set("path", "?.lua;?/init.lua")?;
    globals.table.raw_set("package", package)?;

    let os = LibraryTable { lua, table: lua.create_table()? };
    for name in OS_FUNCTIONS {
        os.put(name, &[], |_| Err(advice::NO_OS.into()))?;
    }
    globals.table.raw_set("os", os.table)
}

/// An empty table that stands for the sandbox's own list of modules, which a rollback restores.
fn loaded(lua: &Lua, next: Function) -> mlua::Result<Table> {
    let index = callback(lua, |lua, (_, name): (Value, String)| Ok(module(lua, &name)))?;
    let new_index = callback(lua, |lua, (_, name, value): (Value, String, Value)| {
        let sandbox = Sandbox::of(lua);
        if !sandbox.is_loading() {
            return Err(mlua::Error::runtime(refusal("`package.loaded`")));
        }
        sandbox.set_module(&name, Ok(value)).map_err(mlua::Error::external)
    })?;
    let pairs = callback(lua, move |lua, ()| {
        let names = Sandbox::of(lua).module_names();
        let modules = names.iter().map(|name| (name.as_str(), module(lua, name)));
        Ok((next.clone(), lua.create_table_from(modules)?))
    })?;
    let methods = [("__index", index), ("__newindex", new_index), ("__pairs", pairs)];
    let loaded = lua.create_table()?;
    loaded.set_metatable(Some(lua.create_table_from(methods)?)).map(|()| loaded)
}

fn module(lua: &Lua, name: &str) -> Option<Value> {
    let sandbox = Sandbox::of(lua);
    sandbox.loaded_module(name).or_else(|| sandbox.standard_module(name))
}
