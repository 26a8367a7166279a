//! `pairs`, in the order of [`TableKey`](crate::lua::key_order::TableKey).
//!
//! Its step function holds a [`KeyList`], and no state that a script could notice. So one step
//! serves every table with the same keys, and those for recent sets of keys are kept. What a call
//! is charged never depends on whether one was.

use std::cell::RefCell;

use mlua::Value;

use super::{LibraryTable, NativeResult};
use crate::lua::frozen::STEP;
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_list::KeyList;
use crate::lua::raw::{Frame, SHORT_TEXT, native};
use crate::math::Digest;

/// How many sets of keys are remembered, and the most keys in one. Together they bound the memory.
const REMEMBERED: usize = 128;
const MOST_KEYS: usize = 4096;

/// A key, with a string as its address. The step for a set of keys keeps those strings alive.
type KeyBits = (u8, u64);

#[derive(Default)]
struct Recent {
    /// The keys of the table at hand, in Lua's own order.
    keys: Vec<KeyBits>,
    /// By their hash. The step for each is at the same index of a Lua table.
    sets: Vec<Vec<KeyBits>>,
}

pub(super) fn install(globals: &LibraryTable<'_>) -> mlua::Result<()> {
    let lua = globals.lua;
    let upvalues = [
        Value::Function(native(lua, &[], step_sequence)?),
        Value::Function(native(lua, &[], step_keys)?),
        Value::Table(lua.create_table()?),
        Value::String(lua.create_string("__pairs")?),
    ];
    let recent = RefCell::new(Recent { sets: vec![Vec::new(); REMEMBERED], ..Recent::default() });
    globals.put("pairs", &upvalues, move |frame| pairs(frame, &mut recent.borrow_mut()))
}

fn pairs(frame: &mut Frame, recent: &mut Recent) -> NativeResult {
    let (table, metatable) = (frame.arg(1), frame.metatable(frame.arg(1)));
    let method = metatable.map_or(StackIndex::NIL, |it| frame.raw_get(it, frame.upvalue(3)));
    if !frame.is_nil(method) {
        frame.copy(table);
        return Ok(Returned::Call(method));
    }
    let contents = frame.contents(frame.table_arg(1, "pairs")?);
    let step = match metatable.filter(|_| contents != table) {
        None => recall_step(frame, table, recent)?,
        Some(guard) => {
            let mut step = frame.raw_field(guard, STEP);
            if frame.is_nil(step) {
                step = make_step(frame, contents)?;
                frame.raw_set(guard, frame.push(STEP), step)?;
            }
            step
        }
    };
    Ok(Returned::Three([step, table, StackIndex::NIL]))
}

fn recall_step(
    frame: &mut Frame,
    table: StackIndex,
    Recent { keys, sets }: &mut Recent,
) -> Result<StackIndex, String> {
    let (mut count, mut hash, mut is_memorable, mut highest) = (0, Digest::default(), true, 0);
    keys.clear();
    frame.walk(table, |key, _| {
        let bits = match key {
            Item::Int(number) => (0, number as u64),
            Item::Text(text) if text.len() <= SHORT_TEXT => (1, text.as_ptr().addr() as u64),
            Item::Handle(handle) => (2, handle as u64),
            _ => (3, 0),
        };
        count += 1;
        highest = highest.max(if bits.0 == 0 { bits.1.wrapping_sub(1) } else { u64::MAX });
        is_memorable &= bits.0 < 3 && count <= MOST_KEYS;
        if is_memorable {
            hash = hash.word(bits.1);
            keys.push(bits);
        }
        true
    });
    frame.charge(count)?;
    if count == 0 || highest == count as u64 - 1 {
        return Ok(sequence_step(frame, count));
    }
    if !is_memorable {
        return make_step(frame, table);
    }
    let (steps, index) = (frame.upvalue(2), hash.0 as usize % REMEMBERED);
    if sets[index] == *keys {
        return Ok(frame.raw_field(steps, index as i64));
    }
    let step = make_step(frame, table)?;
    frame.raw_set(steps, frame.push(index as i64), step)?;
    sets[index].clone_from(keys);
    Ok(step)
}

fn sequence_step(frame: &mut Frame, count: usize) -> StackIndex {
    frame.push(count as i64);
    frame.bind(frame.upvalue(0), 1)
}

fn make_step(frame: &mut Frame, table: StackIndex) -> Result<StackIndex, String> {
    KeyList::of(frame, table)?;
    Ok(frame.bind(frame.upvalue(1), 1))
}

/// One step through the keys 1 to n, where n is the upvalue.
#[cfg_attr(not(debug_assertions), inline(always))]
fn step_sequence(frame: &mut Frame) -> NativeResult {
    let (contents, base) = (frame.contents(frame.arg(1)), frame.last());
    let last = frame.integer(frame.upvalue(0)).unwrap_or(0);
    for index in frame.integer(frame.arg(2)).unwrap_or(0)..last {
        let (key, value) = (frame.push(index + 1), frame.raw_field(contents, index + 1));
        if !frame.is_nil(value) {
            return Ok(Returned::Two([key, value]));
        }
        frame.truncate(base);
        frame.charge(1)?;
    }
    Ok(StackIndex::NIL.into())
}

/// One step through other keys, whose list is the upvalue.
#[cfg_attr(not(debug_assertions), inline(always))]
fn step_keys(frame: &mut Frame) -> NativeResult {
    let usual = frame.pick(
        [frame.upvalue(0), frame.arg(1), frame.arg(2)],
        #[cfg_attr(not(debug_assertions), inline(always))]
        |[list, table, previous]| KeyList::usual_step(list, table, previous),
    );
    if let Some(entry) = usual { Ok(Returned::Two(entry)) } else { any_step(frame) }
}

#[inline(never)]
fn any_step(frame: &mut Frame) -> NativeResult {
    let (keys, contents) = (KeyList(frame.upvalue(0)), frame.contents(frame.arg(1)));
    Ok(keys.step(frame, contents, frame.arg(2))?.map_or(StackIndex::NIL.into(), Returned::Two))
}
