//! `next`, in the order of [`TableKey`].

use std::ops::Bound;

use mlua::{Function, Value};

use super::{LibraryTable, NativeResult};
use crate::lua::advice::UNORDERED;
use crate::lua::call_cache::{CallCache, SortedKeyCache};
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_order::{OwnedKey, TableKey, all_keys};
use crate::lua::limits::SORTING_COST;
use crate::lua::raw::{Frame, native};
use crate::lua::sharing::lock;

/// Keys that `next` will search through on every step, rather than remember in order.
const SMALL_TABLE: usize = 16;

/// Returns the function that swaps `next` for a quicker one where only its truth matters.
pub(super) fn install(
    globals: &LibraryTable<'_>,
    call_cache: &CallCache,
) -> mlua::Result<Function> {
    let lua = globals.lua;
    let key_cache = call_cache.key_cache.clone();
    let upvalues = [&call_cache.visited, &call_cache.key_watcher, &call_cache.objects]
        .map(|table| Value::Table(table.clone()));
    globals.put("next", &upvalues, move |frame| next(frame, &key_cache))?;
    let any = native(lua, &[globals.get("next")?], any)?;
    native(lua, &[globals.get("next")?, Value::Function(any)], |frame| {
        let is_next = frame.item(frame.arg(1)) == frame.item(frame.upvalue(0));
        Ok(if is_next { frame.upvalue(1) } else { frame.arg(1) }.into())
    })
}

/// `next(table)` for a caller that asks only whether the result is nil or false.
fn any(frame: &mut Frame) -> NativeResult {
    if frame.count() == 1 && frame.is_table(frame.arg(1)) {
        let mut found = Item::Nil;
        // `false` is a key only if it is the first, and it comes after all but `true`.
        frame.walk::<false>(frame.contents(frame.arg(1)), |key, _| {
            let is_flag = matches!(key, Item::Bool(_));
            found = if !is_flag || found == Item::Nil {
                Item::Bool(key.is_truthy())
            } else {
                Item::Bool(false)
            };
            is_flag
        });
        return frame.give(found);
    }
    let next = frame.copy(frame.upvalue(0));
    (1..=frame.count().min(2)).for_each(|number| _ = frame.copy(frame.arg(number)));
    Ok(Returned::Call(next))
}

/// The least key after the given one. A small table is searched, and so is a large one at first.
/// After that its keys are kept in order for the rest of the call, so a loop is not quadratic.
/// So are those of any table that has a table or a function as a key.
fn next(frame: &mut Frame, key_cache: &SortedKeyCache) -> NativeResult {
    let (table, visited) = (frame.table_arg(1, "next")?, frame.upvalue(0));
    let contents = frame.contents(table);
    let after = (!frame.is_nil(frame.arg(2))).then(|| TableKey::at(frame, frame.arg(2)));
    let after = after.map(|key| key.ok_or(UNORDERED)).transpose()?;
    if !frame.is_nil(frame.raw_get(visited, table)) {
        let after = after.map(TableKey::to_owned_key);
        return next_in_order(frame, contents, after, key_cache);
    }
    let (mut least, mut count, mut scalar) = (None::<OwnedKey>, 0, true);
    frame.walk::<false>(contents, |key, _| {
        let key = TableKey::of(key);
        if key > after && least.as_ref().is_none_or(|least| key < Some(least.borrowed())) {
            least = key.map(TableKey::to_owned_key);
        }
        count += 1;
        scalar = key.is_some();
        scalar
    });
    if !scalar {
        let after = after.map(TableKey::to_owned_key);
        frame.meter().note_cache_used();
        frame.raw_set(visited, table, table)?;
        return next_in_order(frame, contents, after, key_cache);
    }
    let key = frame.push(least.as_ref().map(TableKey::item));
    frame.charge(count)?;
    if count > SMALL_TABLE {
        frame.meter().note_cache_used();
        frame.raw_set(visited, table, table)?;
    }
    if frame.is_nil(key) {
        return Ok(key.into());
    }
    Ok(Returned::Two([key, frame.raw_get(contents, key)]))
}

fn next_in_order(
    frame: &mut Frame,
    contents: StackIndex,
    after: Option<OwnedKey>,
    key_cache: &SortedKeyCache,
) -> NativeResult {
    let (table, key_watcher, objects) = (frame.arg(1), frame.upvalue(1), frame.upvalue(2));
    let Item::Table(address) = frame.item(table) else { return Ok(StackIndex::NIL.into()) };
    let metatable = frame.metatable(table);
    let is_current =
        contents != table || metatable.is_some_and(|it| frame.item(it) == frame.item(key_watcher));
    let mut key_cache = lock(key_cache);
    // Lua forbids adding keys in the middle of a traversal, so only its start needs a fresh look.
    if !key_cache.contains_key(&address) || (after.is_none() && !is_current) {
        let keys = all_keys(frame, contents, objects).ok_or(UNORDERED)?;
        frame.charge(keys.len() * SORTING_COST)?;
        key_cache.insert(address, keys.into_iter().collect());
        if metatable.is_none() {
            frame.set_metatable(table, key_watcher);
        }
    }
    let (order, base) = (key_cache.entry(address).or_default(), frame.last());
    let range = (after.as_ref().map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
    while let Some(key) = order.range::<OwnedKey, _>(range).next() {
        let slot = key.push(frame, objects);
        let value = frame.raw_get(contents, slot);
        if !frame.is_nil(value) {
            return Ok(Returned::Two([slot, value]));
        }
        frame.truncate(base);
        order.remove(&key.clone());
    }
    Ok(StackIndex::NIL.into())
}
