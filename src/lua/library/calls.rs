//! Refuses a circle of values that are each other's `__call`. Lua would follow it for minutes,
//! where nothing can count its work.

use mlua::{Function, Lua, Value};

use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::raw::{Frame, Operator, native};

pub(super) const CALL: &str = "__call";

/// Follows `__call` from `start`, and fails if it comes to a value that `closes` the circle.
#[inline]
pub(super) fn refuse_circle(
    frame: &mut Frame,
    start: StackIndex,
    closes: impl Fn(&Frame, StackIndex) -> bool,
) -> Result<(), String> {
    if matches!(frame.item(start), Item::Nil | Item::Function(_)) {
        return Ok(());
    }
    let (base, link) = (frame.last(), frame.copy(start));
    while !closes(frame, link) {
        let Some(next) = frame.metamethod(link, CALL) else {
            frame.truncate(base);
            return Ok(());
        };
        frame.replace(link, next);
        frame.truncate(link);
        frame.charge(1)?;
    }
    Err("a table cannot be its own `__call`, directly or through others".into())
}

/// Checks `table.__call = value`.
pub(super) fn check_store(
    frame: &mut Frame,
    table: StackIndex,
    value: StackIndex,
) -> Result<(), String> {
    refuse_circle(frame, value, |frame, link| {
        frame.metatable(link).is_some_and(|metatable| frame.item(metatable) == frame.item(table))
    })
}

/// A function that gives, for a table, a stand-in which checks an assignment and passes it on.
pub(super) fn checker(lua: &Lua) -> mlua::Result<Function> {
    let store = native(lua, &[], |frame| {
        let (table, key, value) = (frame.raw_field(frame.arg(1), 1), frame.arg(2), frame.arg(3));
        check_store(frame, table, value)?;
        frame.operate(Operator::Set, &[table, key, value]).map(|_| Returned::NOTHING)
    })?;
    let metatable = Value::Table(lua.create_table_from([("__newindex", store)])?);
    native(lua, &[metatable], |frame| {
        if !frame.is_table(frame.arg(1)) {
            return Ok(frame.arg(1).into());
        }
        let stand_in = frame.table(1, 0);
        frame.raw_set(stand_in, frame.push(1), frame.arg(1))?;
        frame.set_metatable(stand_in, frame.upvalue(0));
        Ok(stand_in.into())
    })
}
