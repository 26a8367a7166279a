//! Metatables and raw access, which must keep freezing out of sight and in force.

use mlua::Value;

use super::calls::{self, CALL};
use super::{LibraryTable, NativeResult};
use crate::lua::call_cache::{self, CallCache};
use crate::lua::frame::bad_argument;
use crate::lua::freeze::Freezer;
use crate::lua::frozen::{self, CONTENTS, FINALIZER, NO_FINALIZERS, ORIGINAL};
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_order::border;
use crate::lua::raw::Frame;
use crate::lua::sharing::lock;

pub(super) fn install(
    globals: &LibraryTable<'_>,
    freezer: &Freezer,
    call_cache: &CallCache,
) -> mlua::Result<()> {
    let (owners, key_watcher) =
        (Value::Table(freezer.owners.clone()), Value::Table(call_cache.key_watcher.clone()));
    globals.put("getmetatable", &[owners, key_watcher], get_metatable)?;

    let names = freezer.names.clone();
    let keys = ["__metatable", FINALIZER, CALL];
    let keys = keys.map(|key| globals.lua.create_string(key).map(Value::String));
    globals.put(
        "setmetatable",
        &keys.into_iter().collect::<mlua::Result<Vec<_>>>()?,
        move |frame| {
            let (table, metatable) = (frame.table_arg(1, "setmetatable")?, frame.arg(2));
            if frame.count() < 2 || !matches!(frame.item(metatable), Item::Nil | Item::Table(_)) {
                return Err(frame.expected(2, "setmetatable", "nil or table"));
            }
            if let Some(old) = frame.metatable(table) {
                if !frame.is_nil(frame.raw_get(old, frame.upvalue(0))) {
                    return Err("cannot change a protected metatable".into());
                }
                if frame.is_table(frame.raw_field(old, CONTENTS)) {
                    if frame.item(frame.raw_field(old, ORIGINAL)) == frame.item(metatable) {
                        return Ok(table.into());
                    }
                    let table = frozen::describe_target(frame, &lock(&names), table, None);
                    return Err(frozen::refusal(&format!("the metatable of {table}")));
                }
            }
            let methods = frame.contents(metatable);
            if !frame.is_nil(frame.raw_get(methods, frame.upvalue(1))) {
                return Err(NO_FINALIZERS.into());
            }
            let callee = frame.raw_get(methods, frame.upvalue(2));
            calls::refuse_circle(frame, callee, |frame, link| {
                frame.item(link) == frame.item(table)
            })?;
            frame.set_metatable(table, methods);
            Ok(table.into())
        },
    )?;

    let (names, added) = (freezer.names.clone(), call_cache.added.clone());
    globals.put("rawset", &[Value::Table(call_cache.visited.clone())], move |frame| {
        let table = frame.table_arg(1, "rawset")?;
        require_arguments(frame, 3, "rawset")?;
        match frame.str(frame.arg(2)) {
            Some(FINALIZER) => return Err(NO_FINALIZERS.into()),
            Some(CALL) => calls::check_store(frame, table, frame.arg(3))?,
            _ => {}
        }
        let is_frozen = frame.contents(table) != table;
        frame.truncate(frame.arg(3));
        if is_frozen {
            frozen::raw_assign(frame, &names)
        } else {
            call_cache::insert(frame, &added)
        }?;
        Ok(table.into())
    })?;
    globals.put("rawget", &[], |frame| {
        let table = frame.table_arg(1, "rawget")?;
        require_arguments(frame, 2, "rawget")?;
        Ok(frame.raw_get(frame.contents(table), frame.arg(2)).into())
    })?;
    globals.put("rawlen", &[], |frame| match frame.item(frame.arg(1)) {
        Item::Text(text) => frame.give(text.len() as i64),
        Item::Table(_) => frame.give(border(frame, frame.contents(frame.arg(1)))),
        _ => Err(frame.expected(1, "rawlen", "table or string")),
    })
}

pub(super) fn require_arguments(frame: &Frame, count: usize, function: &str) -> Result<(), String> {
    if frame.count() < count {
        return Err(bad_argument(frame.count() + 1, function, "value expected"));
    }
    Ok(())
}

fn get_metatable(frame: &mut Frame) -> NativeResult {
    require_arguments(frame, 1, "getmetatable")?;
    let (value, owners, key_watcher) = (frame.arg(1), frame.upvalue(0), frame.upvalue(1));
    let Some(metatable) = frame.metatable(value) else { return Ok(StackIndex::NIL.into()) };
    let stand_in = frame.raw_field(metatable, "__metatable");
    let owner = frame.raw_get(owners, metatable);
    Ok(Returned::StackIndex(match frame.item(value) {
        _ if !frame.is_nil(stand_in) => stand_in,
        // The metatables of userdata are not frozen, so they could hold hidden state.
        Item::Handle(_) | Item::Other(_) => frame.push(false),
        _ if frame.is_table(frame.raw_field(metatable, CONTENTS)) => {
            frame.raw_field(metatable, ORIGINAL)
        }
        _ if frame.item(metatable) == frame.item(key_watcher) => StackIndex::NIL,
        _ if frame.is_nil(owner) => metatable,
        _ => owner,
    }))
}
