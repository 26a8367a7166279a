//! Lua's standard library, less what reaches outside, and with a replacement for each function
//! whose result or running time could not be trusted.

pub(super) mod allowed;
mod base;
mod calls;
mod floats;
mod math;
mod next;
mod operators;
mod package;
mod packing;
mod pairs;
mod pattern;
mod search;
mod strings;
mod tables;
mod text;

use mlua::{Function, Lua, MaybeSend, Table, Value};

use super::call_cache::CallCache;
use super::freeze::Freezer;
use super::item::Returned;
use super::raw::{Frame, callback, native, with_frame};
use super::report::message;
use super::rewrite;
pub(super) use math::set_random;
pub(super) use text::set_print;

/// The one NaN that is ever shown, packed or saved. Its sign and payload vary between CPUs.
pub(super) const NAN: f64 = f64::from_bits(0x7ff8 << 48);

type NativeResult = Result<Returned, String>;

/// One of the library's tables, while it is being changed.
struct LibraryTable<'a> {
    lua: &'a Lua,
    table: Table,
}

impl<'a> LibraryTable<'a> {
    fn open(lua: &'a Lua, name: &str) -> mlua::Result<Self> {
        Ok(Self { lua, table: super::contents(&lua.globals().get(name)?) })
    }

    fn get(&self, name: &str) -> mlua::Result<Value> {
        self.table.raw_get(name)
    }

    fn put(
        &self,
        name: &str,
        upvalues: &[Value],
        body: impl Fn(&mut Frame) -> NativeResult + MaybeSend + 'static,
    ) -> mlua::Result<()> {
        self.table.raw_set(name, native(self.lua, upvalues, body)?)
    }

    /// Keeps Lua's own function, behind a `check` that may change its arguments. The check must
    /// leave nothing else in the frame, and its upvalues start at 1.
    fn guard(
        &self,
        name: &str,
        upvalues: &[Value],
        check: impl Fn(&mut Frame) -> Result<(), String> + MaybeSend + 'static,
    ) -> mlua::Result<()> {
        self.put(name, &[&[self.get(name)?], upvalues].concat(), move |frame| {
            check(frame).map(|()| Returned::Stock(frame.upvalue(0)))
        })
    }
}

/// Sets the library up, and returns the functions that rewritten code calls.
pub(super) fn install(
    lua: &Lua,
    freezer: &Freezer,
    call_cache: &CallCache,
) -> mlua::Result<Vec<Function>> {
    allowed::remove_the_rest(lua)?;
    let globals = LibraryTable::open(lua, "_G")?;
    // Lua searches this table, in no fixed order, for what to call a function in an error.
    lua.unset_named_registry_value("_LOADED")?;
    lua.set_named_registry_value("_LOADED", lua.create_table()?)?;

    base::install(&globals, freezer, call_cache)?;
    pairs::install(&globals)?;
    let peek = next::install(&globals, call_cache)?;
    package::install(&globals, &freezer.preload)?;
    text::install(lua, call_cache)?;
    math::install(lua)?;
    strings::install(lua)?;
    tables::install(lua)?;
    let [start, scan] = search::install(lua)?;
    let operators = operators::create(lua, peek)?;

    let halted = native(lua, &[], |frame| frame.give(frame.meter().is_halted()))?;
    let plain = plain_errors(lua)?;
    let prelude = rewrite::compile(lua, "=sandbox", include_str!("prelude.lua"), &operators, false);
    let prelude = prelude.map_err(|(_, problem)| mlua::Error::runtime(problem))?;
    prelude.function.call::<()>((halted, plain, start, scan))?;
    Ok(operators)
}

/// A native callback throws userdata, whose text holds a traceback and the paths of files. This
/// makes it the bare message, and returns a function that turns such an error into that.
fn plain_errors(lua: &Lua) -> mlua::Result<Function> {
    let plain = callback(lua, |lua, thrown: Value| match thrown {
        Value::Error(error) => lua.create_string(message(&error)).map(Value::String),
        other => Ok(other),
    })?;
    let sample = Value::Error(Box::new(mlua::Error::StackError));
    let metatable = with_frame(lua, |frame| {
        frame.metatable(frame.import(lua, &sample)).map(|metatable| frame.export(lua, metatable))
    })?;
    if let Some(Value::Table(metatable)) = metatable {
        metatable.raw_set("__tostring", &plain)?;
    }
    Ok(plain)
}
