//! A table's keys in the order of [`TableKey`], as a Lua list, which keeps them alive.

use mlua::{Table, Value};

use super::advice::UNORDERED;
use super::item::{Item, StackIndex};
use super::key_order::TableKey;
use super::raw::{Frame, View, with_frame};

/// The index at which the list holds the position that was reached last. It only saves a search.
const CURSOR: i64 = 1;
/// The index at which it holds the position from which a traversal starts.
const START: i64 = 2;
/// The index that is set once the table has been given a key that the list may lack.
const ADDED: i64 = 3;
/// The position of the first key.
const FIRST: i64 = 4;

/// The slot of such a list.
#[derive(Clone, Copy)]
pub(super) struct KeyList(pub StackIndex);

impl KeyList {
    /// Pushes the list of a table's own keys, and counts them.
    #[inline]
    pub fn of(frame: &Frame, table: StackIndex) -> Result<(Self, usize), &'static str> {
        let ranked = frame.ranked_keys(table, FIRST as usize, |key, age| {
            TableKey::of(key).or(age.map(TableKey::Object)).map(TableKey::rank)
        });
        ranked.map(|(list, count)| (Self(list), count)).ok_or(UNORDERED)
    }

    /// Pushes a key, counting from 0.
    #[inline]
    pub fn get(self, frame: &Frame, number: usize) -> StackIndex {
        frame.raw_field(self.0, FIRST + number as i64)
    }

    /// The usual [step](Self::step) of a loop: `previous` is the key at the cursor, no key has been
    /// added, and the next one is still set. `None` in any other case.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn usual_step<'a>(
        list: View<'a>,
        table: View<'a>,
        previous: View<'a>,
    ) -> Option<[View<'a>; 2]> {
        let Item::Int(cursor) = list.get(CURSOR).item() else { return None };
        if previous.is_nil()
            || !list.get(cursor).is_identical(previous)
            || !list.get(ADDED).is_nil()
        {
            return None;
        }
        let key = list.get(cursor + 1);
        let value = table.contents().try_get(key)?;
        if !value.is_nil() && list.overwrite(CURSOR, cursor + 1) {
            Some([key, value])
        } else {
            None
        }
    }

    /// Pushes the first key after `previous` that is set in `table`, and its value. Each key that
    /// is passed over is charged for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn step(
        self,
        frame: &mut Frame,
        table: StackIndex,
        previous: StackIndex,
    ) -> Result<Option<[StackIndex; 2]>, String> {
        let (base, mut position) = (frame.last(), self.position_after(frame, previous));
        loop {
            frame.set_integer(self.0, CURSOR, position);
            let key = frame.raw_field(self.0, position);
            if frame.is_nil(key) {
                return Ok(None);
            }
            let value = frame.raw_get(table, key);
            if !frame.is_nil(value) {
                return Ok(Some([key, value]));
            }
            frame.truncate(base);
            frame.charge(1)?;
            position += 1;
        }
    }

    pub fn note_added(self, frame: &mut Frame) {
        frame.set_integer(self.0, ADDED, 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_added(self, frame: &Frame) -> bool {
        frame.indices(self.0, |list| list.is_set(ADDED))
    }

    /// Makes every later traversal start at the key of the last step.
    pub fn start_at_cursor(self, frame: &mut Frame) {
        let cursor = frame.indices(self.0, |list| list.integer(CURSOR)).unwrap_or(FIRST);
        frame.set_integer(self.0, START, cursor);
    }

    /// The position of the first key that comes after `previous`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position_after(self, frame: &mut Frame, previous: StackIndex) -> i64 {
        if frame.is_nil(previous) {
            return frame.indices(self.0, |list| list.integer(START)).unwrap_or(FIRST);
        }
        let cursor = frame.indices(
            self.0,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |list| list.integer(CURSOR).filter(|&cursor| list.is_identical(cursor, previous)),
        );
        cursor.map_or_else(|| self.search(frame, previous), |cursor| cursor + 1)
    }

    #[inline(never)]
    fn search(self, frame: &mut Frame, previous: StackIndex) -> i64 {
        let base = frame.last();
        let mut is_after = |position| {
            frame.truncate(base);
            let key = TableKey::at(frame, frame.raw_field(self.0, position));
            key.is_none_or(|key| TableKey::at(frame, previous).is_some_and(|it| key > it))
        };
        let (mut low, mut high) = (FIRST, FIRST);
        while !is_after(high) {
            (low, high) = (high + 1, 2 * high);
        }
        while low < high {
            let middle = low + (high - low) / 2;
            if is_after(middle) { high = middle } else { low = middle + 1 }
        }
        frame.truncate(base);
        low
    }
}

/// A table's keys and values in the order of `pairs`, whether or not it is frozen.
pub(crate) fn entries(table: &Table) -> mlua::Result<Vec<(Value, Value)>> {
    let lua = table.weak_lua().upgrade();
    with_frame(&lua, |frame| {
        let table = frame.contents(frame.import(&lua, &Value::Table(table.clone())));
        let (keys, count) = KeyList::of(frame, table).map_err(mlua::Error::runtime)?;
        let entry = |number| {
            frame.truncate(keys.0);
            let key = keys.get(frame, number);
            (frame.export(&lua, key), frame.export(&lua, frame.raw_get(table, key)))
        };
        Ok((0..count).map(entry).collect())
    })?
}
