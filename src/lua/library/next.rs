//! `next`, in the order of [`Key`].

use std::ops::Bound;

use mlua::{Function, Value};

use super::{Outcome, Shelf};
use crate::lua::frame::{Item, Returned, StackIndex};
use crate::lua::limits::SORTING_COST;
use crate::lua::lock;
use crate::lua::order::{Key, OwnedKey, UNORDERED, sorted_keys};
use crate::lua::raw::{Frame, native};
use crate::lua::scratch::{Orders, Scratch};

/// Keys that `next` will search through on every step, rather than remember in order.
const SMALL_TABLE: usize = 16;

/// Returns the function that swaps `next` for a quicker one where only its truth matters.
pub(super) fn install(globals: &Shelf<'_>, scratch: &Scratch) -> mlua::Result<Function> {
    let lua = globals.lua;
    let orders = scratch.orders.clone();
    let upvalues = [&scratch.visited, &scratch.watcher].map(|table| Value::Table(table.clone()));
    globals.put("next", &upvalues, move |frame| next(frame, &orders))?;
    let any = native(lua, &[globals.get("next")?], any)?;
    native(lua, &[globals.get("next")?, Value::Function(any)], |frame| {
        let is_next = frame.item(frame.arg(1)) == frame.item(frame.upvalue(0));
        Ok(if is_next { frame.upvalue(1) } else { frame.arg(1) }.into())
    })
}

/// `next(table)` for a caller that asks only whether the result is nil or false.
fn any(frame: &mut Frame) -> Outcome {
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
fn next(frame: &mut Frame, orders: &Orders) -> Outcome {
    let (table, visited) = (frame.table_arg(1, "next")?, frame.upvalue(0));
    let contents = frame.contents(table);
    let after = frame.integer(frame.arg(2)).map_or(frame.item(frame.arg(2)), Item::Int);
    let after = if after == Item::Nil { None } else { Some(Key::of(after).ok_or(UNORDERED)?) };
    if !frame.is_nil(frame.raw_get(visited, table)) {
        let after = after.map(Key::to_owned_key);
        return next_in_order(frame, contents, after, orders);
    }
    let (mut least, mut count, mut ordered) = (None::<OwnedKey>, 0, true);
    frame.walk::<false>(contents, |key, _| {
        let key = Key::of(key);
        if key > after && least.as_ref().is_none_or(|least| key < Some(least.borrowed())) {
            least = key.map(Key::to_owned_key);
        }
        (count, ordered) = (count + 1, key.is_some());
        ordered
    });
    if !ordered {
        return Err(UNORDERED.into());
    }
    let key = frame.push(least.as_ref().map(Key::item));
    frame.charge(count)?;
    if count > SMALL_TABLE {
        frame.meter().leave_untidy();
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
    orders: &Orders,
) -> Outcome {
    let (table, watcher) = (frame.arg(1), frame.upvalue(1));
    let Item::Table(address) = frame.item(table) else { return Ok(StackIndex::NIL.into()) };
    let metatable = frame.metatable(table);
    let is_current =
        contents != table || metatable.is_some_and(|it| frame.item(it) == frame.item(watcher));
    let mut orders = lock(orders);
    // Lua forbids adding keys in the middle of a traversal, so only its start needs a fresh look.
    if !orders.contains_key(&address) || (after.is_none() && !is_current) {
        let keys = sorted_keys(frame, contents).ok_or(UNORDERED)?;
        frame.charge(keys.len() * SORTING_COST)?;
        orders.insert(address, keys.into_iter().collect());
        if metatable.is_none() {
            frame.set_metatable(table, watcher);
        }
    }
    let (order, base) = (orders.entry(address).or_default(), frame.last());
    let range = (after.as_ref().map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
    while let Some(key) = order.range::<OwnedKey, _>(range).next() {
        let slot = frame.push(key.item());
        let value = frame.raw_get(contents, slot);
        if !frame.is_nil(value) {
            return Ok(Returned::Two([slot, value]));
        }
        frame.truncate(base);
        order.remove(&key.clone());
    }
    Ok(StackIndex::NIL.into())
}
