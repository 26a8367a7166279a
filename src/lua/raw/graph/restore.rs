//! Makes the live tables match a copy, reusing those that are already in the right place.

use mlua::ffi::{self, lua_State};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{CopiedValue, FrozenAddresses, TableGraph, get};
use crate::lua::item::StackIndex;
use crate::lua::raw::Frame;
use crate::lua::raw::ages::Ages;
use crate::lua::raw::layout::{self, RawKind, RawValue};

impl TableGraph {
    /// Makes `root` hold the copy. `frozen` must list every frozen table that `root` reaches now.
    ///
    /// The constants that the copy refers to must be alive and of this frame's state. A
    /// `Checkpoint`, the only holder of a copy, sees to that.
    pub fn restore(&self, frame: &mut Frame, root: StackIndex, frozen: &FrozenAddresses) {
        assert!(frame.is_table(root));
        let anchor = frame.table(self.text_ends.len(), 0);
        let root = frame.raw_value(root);
        let mut restorer = Restorer {
            state: frame.own_stack(),
            frozen,
            anchor,
            anchored: 0,
            texts: Vec::with_capacity(self.text_ends.len()),
            tables: Vec::with_capacity(self.tables.len()),
            reused: FxHashSet::with_capacity_and_hasher(self.tables.len(), FxBuildHasher),
        };
        // SAFETY: the root and the anchor are on the stack, a frame has spare slots, and with
        // memory granted nothing raises.
        frame.meter().granting(|| unsafe { restorer.restore_all(self, root) });
    }
}

/// # Safety
/// As for [`get`], with three free slots, a key that Lua takes, and memory granted.
unsafe fn set(state: *mut lua_State, table: RawValue, key: RawValue, value: RawValue) {
    // SAFETY: Lua pops the key and the value, and does not run its collector here.
    unsafe {
        layout::push(state, table);
        layout::push(state, key);
        layout::push(state, value);
        ffi::lua_rawset(state, -3);
        layout::pop(state);
    }
}

/// Every object in its lists stays alive: a new one is in the anchor, and a reused one stays where
/// it was found, in a table that is in the list before it.
struct Restorer<'a> {
    state: *mut lua_State,
    frozen: &'a FrozenAddresses,
    /// A list of the objects that have been made.
    anchor: StackIndex,
    anchored: i64,
    /// The live object for each of the graph's, as far as they have been met.
    texts: Vec<RawValue>,
    tables: Vec<RawValue>,
    /// The addresses of the reused tables, so that none stands for two copied ones.
    reused: FxHashSet<usize>,
}

impl Restorer<'_> {
    /// # Safety
    /// `root` is a live table, there are three free slots, and memory is granted.
    unsafe fn restore_all(&mut self, graph: &TableGraph, root: RawValue) {
        let mut start = 0;
        for &end in &graph.text_ends {
            let text = &graph.text[start..end];
            // SAFETY: the string goes in a free slot, from which it is anchored.
            let text = unsafe {
                ffi::lua_pushlstring(self.state, text.as_ptr().cast(), text.len());
                self.anchor_top()
            };
            self.texts.push(text);
            start = end;
        }
        self.reused.insert(root.address());
        self.tables.push(root);
        let (mut rest, mut metatables) = (graph.entries.as_slice(), Vec::new());
        for (index, copied) in graph.tables.iter().enumerate() {
            let table = self.tables[index];
            let entries = rest.split_off(..copied.entry_count).expect("each table's entries");
            // SAFETY: the table is in the list, so it and its metatable are alive.
            unsafe {
                self.restore_entries(table, entries);
                let found = layout::metatable(table);
                let wanted = self.resolve(copied.metatable, found);
                if wanted != found {
                    metatables.push([table, wanted]);
                }
            }
        }
        // SAFETY: the state is a frame's, and the tables in the list are alive.
        unsafe {
            let mut ages = Ages::of(self.state).borrow_mut();
            for (table, copied) in self.tables.iter().zip(&graph.tables) {
                ages.set(self.state, table.object().expect("a table"), copied.age);
            }
        }
        // Last, since Lua looks for `__gc` in a metatable as it is set.
        for [table, metatable] in metatables {
            // SAFETY: both are alive, and Lua pops the metatable without running its collector.
            unsafe {
                layout::push(self.state, table);
                layout::push(self.state, metatable);
                ffi::lua_setmetatable(self.state, -2);
                layout::pop(self.state);
            }
        }
    }

    /// # Safety
    /// As for [`Self::restore_all`].
    #[inline(always)]
    unsafe fn restore_entries(&mut self, table: RawValue, entries: &[[CopiedValue; 2]]) {
        // SAFETY: the keys were a table's, and what `resolve` gives is alive. The visit adds no
        // key. From the truncation on, nothing is made, so the collector does not run.
        unsafe {
            // A table mostly has its keys in the order in which they were copied.
            let (mut matched, mut count) = (0, 0);
            layout::visit_entries(
                table,
                #[inline(always)]
                |key, found| {
                    if matched == count
                        && let Some(&[copied_key, copied]) = entries.get(matched)
                        && !self.is_unmet(copied_key)
                        && self.live_value(copied_key) == key
                    {
                        matched += 1;
                        let wanted = self.resolve(copied, found);
                        if wanted != found {
                            set(self.state, table, key, wanted);
                        }
                    }
                    count += 1;
                },
            );
            if matched == count && matched == entries.len() {
                return;
            }
            for &[key, copied] in &entries[matched..] {
                let key = self.resolve(key, RawValue::NIL);
                self.resolve(copied, get(self.state, table, key));
            }
            layout::truncate(table, matched);
            for &[key, copied] in &entries[matched..] {
                set(self.state, table, self.live_value(key), self.live_value(copied));
            }
        }
    }

    /// Whether it is a table that has no live one yet. Tables are met in the order in which they
    /// were copied.
    #[inline(always)]
    fn is_unmet(&self, copied: CopiedValue) -> bool {
        matches!(copied, CopiedValue::Table(index) if index as usize == self.tables.len())
    }

    /// The live value for a copied one that has been met already.
    #[inline(always)]
    fn live_value(&self, copied: CopiedValue) -> RawValue {
        match copied {
            CopiedValue::Same { tag, bits } => RawValue { tag, bits },
            CopiedValue::Text(index) => self.texts[index as usize],
            CopiedValue::Table(index) => self.tables[index as usize],
        }
    }

    /// The live value for a copied one, in whose place `found` is now.
    ///
    /// # Safety
    /// As for [`Self::restore_all`], and `found` is alive.
    #[inline(always)]
    unsafe fn resolve(&mut self, copied: CopiedValue, found: RawValue) -> RawValue {
        if self.is_unmet(copied) {
            // SAFETY: the caller's promise.
            unsafe { self.reuse_or_make(found) };
        }
        self.live_value(copied)
    }

    /// # Safety
    /// As for [`Self::resolve`].
    unsafe fn reuse_or_make(&mut self, found: RawValue) {
        let is_free = matches!(found.kind(), RawKind::Table)
            && !self.frozen.contains_key(&found.address())
            && self.reused.insert(found.address());
        // SAFETY: a new table goes in a free slot, from which it is anchored.
        let mut make = || unsafe {
            ffi::lua_createtable(self.state, 0, 0);
            self.anchor_top()
        };
        let table = if is_free { found } else { make() };
        self.tables.push(table);
    }

    /// Moves the object on top of the stack into the anchor.
    ///
    /// # Safety
    /// There is such an object, and memory is granted.
    unsafe fn anchor_top(&mut self) -> RawValue {
        self.anchored += 1;
        // SAFETY: the value is put back in its slot, from which Lua pops it.
        unsafe {
            let object = layout::pop(self.state);
            layout::push(self.state, object);
            ffi::lua_rawseti(self.state, self.anchor.0, self.anchored);
            object
        }
    }
}
