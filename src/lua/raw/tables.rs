//! Reading and writing tables, with no metamethods.

use std::ffi::c_int;
use std::ops::RangeInclusive;

use mlua::ffi;
use smallvec::SmallVec;

use super::super::item::{Item, StackIndex};
use super::layout::{self, ArraySlot, Lookup, RawValue};
use super::scalars::write;
use super::{Age, Frame};

/// Entries for which a new table is given room at once, so that Lua never finds it too large.
const LARGEST_RESERVATION: usize = 1 << 24;

/// It is lent only to code that cannot change the table, so the look-up stays valid.
pub(in super::super) struct Indices<'a> {
    lookup: Lookup,
    frame: &'a Frame,
}

impl Indices<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&self, index: i64) -> RawValue {
        // SAFETY: see the type.
        unsafe { self.lookup.at(index) }
    }

    /// The indices from 1 up to some size, which differs between runs. They are the quickest to read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn array(&self) -> &[ArraySlot] {
        // SAFETY: see the type.
        unsafe { self.lookup.array() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_set(&self, index: i64) -> bool {
        !self.at(index).is_nil()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn integer(&self, index: i64) -> Option<i64> {
        // SAFETY: no text is kept.
        if let Item::Int(number) = unsafe { self.at(index).item() } { Some(number) } else { None }
    }

    /// Whether an index has the very value that a slot does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_identical(&self, index: i64, slot: StackIndex) -> bool {
        self.at(index) == self.frame.raw_value(slot)
    }
}

impl Frame {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_table(&self, slot: StackIndex) -> bool {
        self.raw_value(slot).is_table()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn table_at(&self, slot: StackIndex) -> RawValue {
        Some(self.raw_value(slot)).filter(|it| it.is_table()).expect("a table")
    }

    /// Pushes an empty table with room for a sequence and for other keys.
    pub fn table(&self, sequence: usize, others: usize) -> StackIndex {
        let size = |count: usize| count.min(LARGEST_RESERVATION) as c_int;
        // SAFETY: there is a free slot, and memory is granted.
        let create = |state| unsafe { ffi::lua_createtable(state, size(sequence), size(others)) };
        self.meter().granting(|| self.grow(create))
    }

    /// Pushes a new list of scalars.
    pub fn list<'a>(&self, items: impl ExactSizeIterator<Item = Item<'a>>) -> StackIndex {
        let list = self.table(items.len(), 0);
        for (item, index) in items.zip(1..) {
            // SAFETY: the item goes in a spare slot, which is next to take it again.
            unsafe {
                write(self.own_stack(), item);
                self.store(list, index, layout::pop(self.state()));
            }
        }
        list
    }

    /// Sets an index of a table.
    ///
    /// # Safety
    /// An object is alive, and of this frame's state.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn store(&self, table: StackIndex, index: i64, value: RawValue) {
        // SAFETY: the slot holds a table.
        unsafe {
            if !layout::overwrite(self.table_at(table), index, value) {
                self.store_slowly(table, index, value);
            }
        }
    }

    /// # Safety
    /// As for [`Self::store`].
    #[inline(never)]
    unsafe fn store_slowly(&self, slot: StackIndex, index: i64, value: RawValue) {
        let (table, state) = (self.table_at(slot), self.own_stack());
        // SAFETY: the value goes in a spare slot and is popped again, and memory is granted.
        self.meter().granting(|| unsafe {
            if !value.is_nil() {
                layout::extend_array(state, table, index);
            }
            if !layout::overwrite(table, index, value) {
                layout::push(state, value);
                ffi::lua_rawseti(state, slot.0, index);
            }
        });
    }

    /// Pushes a new list with a table's keys from the index `first` on, and counts them. They are
    /// in the order of their `rank`, and then of their text. `None` if one has no rank.
    ///
    /// `rank` is also given the age of a key that is a table or a function. It is `Send` for the
    /// same reason as in [`Frame::walk`].
    #[inline]
    pub(in super::super) fn ranked_keys(
        &self,
        table: StackIndex,
        first: usize,
        rank: impl Fn(Item<'_>, Option<Age>) -> Option<u128> + Send,
    ) -> Option<(StackIndex, usize)> {
        let (mut keys, mut are_ranked) = (SmallVec::<[(u128, RawValue); 16]>::new(), true);
        // SAFETY: the table is in a slot and does not change here, so it keeps its keys alive.
        unsafe {
            layout::visit_entries_while(self.table_at(table), |key, _| {
                let item = key.item();
                let is_object = matches!(item, Item::Table(_) | Item::Function(_));
                match rank(item, is_object.then(|| self.age_of(key)).flatten()) {
                    Some(rank) => keys.push((rank, key)),
                    None => are_ranked = false,
                }
                are_ranked
            });
            are_ranked.then_some(())?;
            let text = |key: RawValue| if let Item::Text(text) = key.item() { text } else { &[] };
            keys.sort_unstable_by_key(|key| key.0);
            for tied in keys.chunk_by_mut(|a, b| a.0 == b.0) {
                tied.sort_unstable_by_key(|key| text(key.1));
            }
            let list = self.table(first - 1 + keys.len(), 0);
            keys.iter().zip(first as i64..).for_each(|(key, index)| self.store(list, index, key.1));
            Some((list, keys.len()))
        }
    }

    /// Pushes `table[key]`; nil if `table` is not one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_get(&self, table: StackIndex, key: StackIndex) -> StackIndex {
        // SAFETY: the slot keeps the key alive.
        unsafe { self.push_value(table, self.raw_value(key)) }
    }

    /// The same for a scalar key.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn raw_field<'a>(&self, table: StackIndex, key: impl Into<Item<'a>>) -> StackIndex {
        let key = key.into();
        if matches!(key, Item::Text(text) if text.len() <= layout::SHORT_TEXT) {
            let [value] = self.pick([table], |[table]| Some([table.get(key)])).expect("picked");
            return value;
        }
        // SAFETY: text goes in a spare slot, and cannot be collected until it has been looked up.
        unsafe {
            let key = RawValue::of(key).unwrap_or_else(|| {
                write(self.own_stack(), key);
                layout::pop(self.state())
            });
            self.push_value(table, key)
        }
    }

    /// # Safety
    /// A key that is an object is alive, and of this frame's state.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn push_value(&self, slot: StackIndex, key: RawValue) -> StackIndex {
        let (table, state) = (self.raw_value(slot), self.own_stack());
        // SAFETY: a spare slot takes the value, which Lua puts in the place of the key.
        unsafe {
            match if table.is_table() { layout::get(table, key) } else { Some(RawValue::NIL) } {
                Some(value) => layout::push(state, value),
                None => {
                    layout::push(state, key);
                    ffi::lua_rawget(state, slot.0);
                }
            }
        }
        self.claim()
    }

    /// Whether two slots hold the very same value. Long strings with the same text may not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn are_identical(&self, a: StackIndex, b: StackIndex) -> bool {
        self.raw_value(a) == self.raw_value(b)
    }

    /// Lends a table's integer keys to `read`, with nothing pushed. It is `Send` for the same reason
    /// as in [`Frame::walk`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn indices<R>(
        &self,
        table: StackIndex,
        read: impl FnOnce(&Indices<'_>) -> R + Send,
    ) -> R {
        // SAFETY: the slot holds a table.
        read(&Indices { lookup: unsafe { Lookup::of(self.table_at(table)) }, frame: self })
    }

    /// Refuses what Lua does not take as a key.
    #[inline]
    pub(in super::super) fn check_key(&self, key: StackIndex) -> Result<(), String> {
        match self.item(key) {
            Item::Nil => Err("table index is nil".into()),
            Item::Float(number) if number.is_nan() => Err("table index is NaN".into()),
            _ => Ok(()),
        }
    }

    /// Sets `table[key]`. `table` must be one, and not frozen.
    #[inline]
    pub fn raw_set(
        &mut self,
        table: StackIndex,
        key: StackIndex,
        value: StackIndex,
    ) -> Result<(), String> {
        self.table_at(table);
        self.check_key(key)?;
        let state = self.own_stack();
        // SAFETY: the key is one that Lua takes, two spare slots are used and popped, and memory is
        // granted.
        self.meter().granting(|| unsafe {
            layout::push(state, self.raw_value(key));
            layout::push(state, self.raw_value(value));
            ffi::lua_rawset(state, table.0);
        });
        Ok(())
    }

    /// The same for an integer key.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_index(&mut self, table: StackIndex, index: i64, value: StackIndex) {
        // SAFETY: the slot keeps the value alive.
        unsafe { self.store(table, index, self.raw_value(value)) }
    }

    /// Copies the values of some indices to those from `to` on, if that is quick, and tells whether
    /// it did.
    #[inline]
    pub(in super::super) fn move_in_array(
        &mut self,
        table: StackIndex,
        from: RangeInclusive<i64>,
        to: i64,
    ) -> bool {
        // SAFETY: the slot holds a table.
        unsafe { Lookup::of(self.table_at(table)).copy_within(from, to) }.is_some()
    }

    /// [`Frame::set_index`] for an integer value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn set_integer(&mut self, table: StackIndex, index: i64, value: i64) {
        // SAFETY: the value is no object.
        unsafe { self.store(table, index, RawValue::integer(value)) }
    }

    /// Visits keys and their values while `visit` says to go on, in an order that differs between
    /// runs. Text is lent for one visit only.
    ///
    /// `visit` is `Send` so that it can capture no frame, nor in the default build any of mlua's
    /// values, with which it could change the stack or the table.
    #[inline]
    pub fn walk(
        &self,
        table: StackIndex,
        mut visit: impl FnMut(Item<'_>, Item<'_>) -> bool + Send,
    ) {
        // SAFETY: the slot keeps the table alive, and it does not change.
        unsafe {
            layout::visit_entries_while(
                self.table_at(table),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |key, value| visit(key.item(), value.item()),
            );
        }
    }

    /// Whether a slot holds a table with no metatable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn is_plain(&self, slot: StackIndex) -> bool {
        let value = self.raw_value(slot);
        // SAFETY: the slot keeps the table alive.
        value.is_table() && unsafe { layout::metatable(value) }.is_nil()
    }

    /// Pushes the metatable that Lua itself uses, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn metatable(&self, slot: StackIndex) -> Option<StackIndex> {
        let value = self.raw_value(slot);
        // SAFETY: the slot is live and keeps its value alive, and a spare one takes the metatable.
        unsafe {
            if value.is_table() {
                let metatable = Some(layout::metatable(value)).filter(|it| !it.is_nil())?;
                return Some(self.grow(|state| layout::push(state, metatable)));
            }
            (ffi::lua_getmetatable(self.own_stack(), self.at(slot)?) != 0).then(|| self.claim())
        }
    }

    pub(in super::super) fn set_metatable(&self, table: StackIndex, metatable: StackIndex) {
        self.table_at(table);
        let metatable = Some(self.raw_value(metatable)).filter(|it| it.is_table());
        // SAFETY: the slot holds a table. A table or nil goes in a spare slot, and is popped.
        unsafe {
            layout::push(self.own_stack(), metatable.unwrap_or(RawValue::NIL));
            ffi::lua_setmetatable(self.state(), table.0);
        }
    }
}
