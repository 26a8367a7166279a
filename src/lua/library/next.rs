//! `next`, in the order of [`TableKey`].

use std::collections::BTreeSet;
use std::ops::Bound;

use mlua::{Function, Value};

use super::{LibraryTable, NativeResult};
use crate::lua::advice::UNORDERED;
use crate::lua::call_cache::{AddedKeys, CallCache};
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_list::KeyList;
use crate::lua::key_order::{OwnedKey, TableKey};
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
    let added = call_cache.added.clone();
    let upvalues =
        [&call_cache.visited, &call_cache.key_watcher].map(|table| Value::Table(table.clone()));
    globals.put("next", &upvalues, move |frame| next(frame, &added))?;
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
        frame.walk(frame.contents(frame.arg(1)), |key, _| {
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

#[cfg_attr(not(debug_assertions), inline(always))]
fn next(frame: &mut Frame, added: &AddedKeys) -> NativeResult {
    let usual = frame.pick(
        [frame.upvalue(0), frame.arg(1), frame.arg(2)],
        #[cfg_attr(not(debug_assertions), inline(always))]
        |[visited, table, previous]| KeyList::usual_step(visited.try_get(table)?, table, previous),
    );
    if let Some(entry) = usual { Ok(Returned::Two(entry)) } else { any_next(frame, added) }
}

/// The least key after the given one. A small table is searched, and so is a large one at first.
/// After that its keys are kept in order for the rest of the call, so a loop is not quadratic.
/// So are those of any table that has a table or a function as a key.
#[inline(never)]
fn any_next(frame: &mut Frame, added: &AddedKeys) -> NativeResult {
    let (table, visited) = (frame.table_arg(1, "next")?, frame.upvalue(0));
    let contents = frame.contents(table);
    let after = (!frame.is_nil(frame.arg(2))).then(|| TableKey::at(frame, frame.arg(2)));
    let after = after.map(|key| key.ok_or(UNORDERED)).transpose()?;
    let known = frame.raw_get(visited, table);
    if !frame.is_nil(known) {
        return next_in_order(frame, contents, known, added);
    }
    let (mut count, mut scalar) = (0, true);
    let entry = frame.pick([contents], |[contents]| {
        let mut least = None;
        contents.walk(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |key, value| {
                let Some(rank) = TableKey::of(key.item()) else {
                    scalar = false;
                    return false;
                };
                let is_passed = matches!(after, Some(after) if !after.precedes(rank));
                if !is_passed && !matches!(least, Some((least, _)) if !rank.precedes(least)) {
                    least = Some((rank, [key, value]));
                }
                count += 1;
                true
            },
        );
        least.map(|(_, entry)| entry)
    });
    if !scalar || count > SMALL_TABLE {
        frame.meter().note_cache_used();
        frame.raw_set(visited, table, frame.push(true))?;
    }
    if !scalar {
        return next_in_order(frame, contents, known, added);
    }
    frame.charge(count)?;
    Ok(entry.map_or(StackIndex::NIL.into(), Returned::Two))
}

/// `known` is the table's entry in `visited`.
#[inline]
fn next_in_order(
    frame: &mut Frame,
    contents: StackIndex,
    known: StackIndex,
    added: &AddedKeys,
) -> NativeResult {
    let (table, previous) = (frame.arg(1), frame.arg(2));
    let (visited, key_watcher) = (frame.upvalue(0), frame.upvalue(1));
    let Item::Table(address) = frame.item(table) else { return Ok(StackIndex::NIL.into()) };
    let is_watched =
        || frame.metatable(table).is_some_and(|it| frame.are_identical(it, key_watcher));
    let mut keys = KeyList(known);
    // Lua forbids adding keys in the middle of a traversal, so only its start needs a fresh look.
    if !frame.is_table(known) || (frame.is_nil(previous) && contents == table && !is_watched()) {
        let count;
        (keys, count) = KeyList::of(frame, contents)?;
        frame.charge(count * SORTING_COST)?;
        frame.raw_set(visited, table, keys.0)?;
        lock(added).remove(&address);
        if frame.metatable(table).is_none() {
            frame.set_metatable(table, key_watcher);
        }
    }
    let mut entry = keys.step(frame, contents, previous)?;
    if frame.is_nil(previous) {
        // Whichever of the earlier keys is set again counts as added.
        keys.start_at_cursor(frame);
    }
    if keys.has_added(frame)
        && let Some(added) = lock(added).get_mut(&address)
    {
        entry = earlier_entry(frame, contents, added, entry);
    }
    Ok(entry.map_or(StackIndex::NIL.into(), Returned::Two))
}

/// The entry of the first added key after the second argument, unless `listed` comes before it.
fn earlier_entry(
    frame: &mut Frame,
    contents: StackIndex,
    added: &mut BTreeSet<OwnedKey>,
    listed: Option<[StackIndex; 2]>,
) -> Option<[StackIndex; 2]> {
    let owned = |slot| TableKey::at(frame, slot).map(TableKey::to_owned_key);
    let (after, before) = (owned(frame.arg(2)), listed.and_then(|[key, _]| owned(key)));
    let bounds =
        [&after, &before].map(|key| key.as_ref().map_or(Bound::Unbounded, Bound::Excluded));
    let base = frame.last();
    while let Some(key) = added.range::<OwnedKey, _>((bounds[0], bounds[1])).next() {
        let slot = frame.push(key.item());
        let value = frame.raw_get(contents, slot);
        if !frame.is_nil(value) {
            return Some([slot, value]);
        }
        frame.truncate(base);
        added.remove(&key.clone());
    }
    listed
}
