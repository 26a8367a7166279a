//! Reading and writing tables, with no metamethods.

use std::cell::Cell;
use std::ffi::c_int;

use mlua::ffi;

use super::super::item::{Item, StackIndex};
use super::Frame;
use super::scalars::{read, write};
use super::stack::SPARE;

/// Entries for which a new table is given room at once, so that Lua never finds it too large.
const LARGEST_RESERVATION: usize = 1 << 24;

impl Frame {
    #[inline]
    pub fn is_table(&self, slot: StackIndex) -> bool {
        self.typed(slot, ffi::LUA_TTABLE).is_some()
    }

    #[inline]
    fn table_at(&self, slot: StackIndex) -> c_int {
        self.typed(slot, ffi::LUA_TTABLE).expect("a table")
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
            // SAFETY: the list is still in its slot, since `self` is borrowed. The item goes in a
            // spare slot and is popped again, and memory is granted.
            unsafe {
                write(self.own_stack(), item);
                self.meter().granting(|| ffi::lua_rawseti(self.state(), list.0, index));
            }
        }
        list
    }

    /// Pushes a new list of a table's keys, in an order that differs between runs, and counts them.
    pub(in super::super) fn keys(&self, table: StackIndex) -> (StackIndex, i64) {
        let (table, list, mut count) = (self.table_at(table), self.table(0, 0), 0);
        let state = self.own_stack();
        // SAFETY: the key and its copy are in spare slots, and the last step pops the key. The
        // table does not change, so `lua_next` does not raise, and memory is granted.
        self.meter().granting(|| unsafe {
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, table) != 0 {
                count += 1;
                ffi::lua_copy(state, -2, -1);
                ffi::lua_rawseti(state, list.0, count);
            }
        });
        (list, count)
    }

    /// Pushes `table[key]`; nil if `table` is not one.
    #[inline(always)]
    pub fn raw_get(&self, table: StackIndex, key: StackIndex) -> StackIndex {
        let Some((table, key)) = self.typed(table, ffi::LUA_TTABLE).zip(self.at(key)) else {
            return self.push(Item::Nil);
        };
        // SAFETY: the index holds a table, and the value takes the place of the key's copy.
        self.grow(|state| unsafe {
            ffi::lua_pushvalue(state, key);
            ffi::lua_rawget(state, table)
        })
    }

    /// The same for a scalar key.
    #[inline(always)]
    pub fn raw_field<'a>(&self, table: StackIndex, key: impl Into<Item<'a>>) -> StackIndex {
        let key = key.into();
        let Some(table) = self.typed(table, ffi::LUA_TTABLE) else { return self.push(Item::Nil) };
        // SAFETY: the index holds a table, and either way one value is left.
        self.grow(|state| unsafe {
            if let Item::Int(index) = key {
                return ffi::lua_rawgeti(state, table, index);
            }
            write(state, key);
            ffi::lua_rawget(state, table)
        })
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
        let table = self.table_at(table);
        self.check_key(key)?;
        let (state, value) = (self.own_stack(), self.at(value));
        // SAFETY: the key is live and is one that Lua takes, two spare slots are used and popped,
        // and memory is granted.
        self.meter().granting(|| unsafe {
            ffi::lua_pushvalue(state, key.0);
            value.map_or_else(|| ffi::lua_pushnil(state), |at| ffi::lua_pushvalue(state, at));
            ffi::lua_rawset(state, table);
        });
        Ok(())
    }

    /// Gives `search` a test of whether `table[index]` is set. It is `Send` for the same reason as
    /// in [`Frame::walk`].
    #[inline]
    pub fn probe<R>(
        &self,
        table: StackIndex,
        search: impl FnOnce(&dyn Fn(i64) -> bool) -> R + Send,
    ) -> R {
        let (table, state, pushed) = (self.table_at(table), self.own_stack(), Cell::new(0));
        let room = self.free_slots() + SPARE;
        // SAFETY: this pops only what the test has pushed.
        let pop = || unsafe { ffi::lua_settop(state, self.last().0) };
        let result = search(&|index| {
            // Popping costs as much as a look-up, so it waits until the room is used up.
            if pushed.get() == room {
                pop();
                pushed.set(0);
            }
            pushed.set(pushed.get() + 1);
            // SAFETY: the index holds a table, and there is a free slot.
            unsafe { ffi::lua_rawgeti(state, table, index) != ffi::LUA_TNIL }
        });
        pop();
        result
    }

    /// Visits keys, and their values if asked, while `visit` says to go on, in an order that
    /// differs between runs. Text is lent for one visit only.
    ///
    /// `visit` is `Send` so that it can capture no frame, nor in the default build any of mlua's
    /// values, with which it could change the stack or the table.
    #[inline]
    pub fn walk<const VALUES: bool>(
        &self,
        table: StackIndex,
        mut visit: impl FnMut(Item<'_>, Item<'_>) -> bool + Send,
    ) {
        let (table, state, top) = (self.table_at(table), self.own_stack(), self.last().0);
        // SAFETY: the key and the value are in spare slots during their visit. The table does not
        // change, so `lua_next` finds each key again and does not raise.
        unsafe {
            ffi::lua_pushnil(state);
            while ffi::lua_next(state, table) != 0
                && visit(
                    read(state, top + 1),
                    if VALUES { read(state, top + 2) } else { Item::Nil },
                )
            {
                ffi::lua_settop(state, top + 1);
            }
            ffi::lua_settop(state, top);
        }
    }

    /// Pushes the metatable that Lua itself uses, if there is one.
    #[inline]
    pub(in super::super) fn metatable(&self, slot: StackIndex) -> Option<StackIndex> {
        let index = self.at(slot)?;
        // SAFETY: `at` gave the index, and a spare slot takes the metatable.
        let found = unsafe { ffi::lua_getmetatable(self.own_stack(), index) } != 0;
        found.then(|| self.claim())
    }

    pub(in super::super) fn set_metatable(&self, table: StackIndex, metatable: StackIndex) {
        let (table, state) = (self.table_at(table), self.own_stack());
        // SAFETY: the index holds a table. A table or nil goes in a spare slot, and is popped.
        unsafe {
            match self.typed(metatable, ffi::LUA_TTABLE) {
                Some(index) => ffi::lua_pushvalue(state, index),
                None => ffi::lua_pushnil(state),
            }
            ffi::lua_setmetatable(state, table);
        }
    }
}
