//! A copy of a graph of tables, and its restoring in place.
//!
//! The copy is Rust's own data, so it keeps nothing alive in Lua and takes none of the scripts'
//! memory. To restore it, the live graph is walked beside it from the root: the table that is found
//! in a copied table's place is reused, and only the entries that differ are written.

use mlua::ffi::{self, lua_State};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::super::item::StackIndex;
use super::Frame;
use super::layout::{self, RawKind, RawValue};

/// The addresses of frozen tables and of their contents, and whether each has a name.
pub(crate) type FrozenAddresses = FxHashMap<usize, bool>;

#[derive(Clone, Copy)]
enum CopiedValue {
    /// A scalar or a frozen table, as the fields of a `RawValue`: whole, it would take more room.
    Same {
        tag: u8,
        bits: u64,
    },
    /// Indices into the graph's lists.
    Text(u32),
    Table(u32),
}

impl CopiedValue {
    #[inline(always)]
    fn same(RawValue { tag, bits }: RawValue) -> Self {
        Self::Same { tag, bits }
    }
}

/// How large a graph is. Knowing that of the last copy saves growing the lists of the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct GraphSize {
    tables: usize,
    entries: usize,
    texts: usize,
}

struct CopiedTable {
    metatable: CopiedValue,
    entry_count: usize,
}

/// Tables in breadth-first order from the root.
pub(crate) struct TableGraph {
    tables: Vec<CopiedTable>,
    /// The keys and values of one table after another.
    entries: Vec<[CopiedValue; 2]>,
    /// The strings, one after another, and where each ends.
    text: Vec<u8>,
    text_ends: Vec<usize>,
}

impl TableGraph {
    /// Copies all that `root` reaches, up to frozen tables. `None` if there is a function, a key
    /// that is a table, a frozen table with no name, or a metatable with the field `forbidden`.
    pub fn copy(
        frame: &mut Frame,
        root: StackIndex,
        forbidden: StackIndex,
        frozen: &FrozenAddresses,
        expected: GraphSize,
    ) -> Option<Self> {
        assert!(frame.is_table(root));
        let [root, forbidden] = [root, forbidden].map(|slot| raw_value(frame, slot));
        let [tables, entries, texts] =
            [expected.tables, expected.entries, expected.texts].map(|count| count + count / 8);
        let mut copier = Copier {
            state: frame.own_stack(),
            frozen,
            graph: Self {
                tables: Vec::with_capacity(tables),
                entries: Vec::with_capacity(entries),
                text: Vec::new(),
                text_ends: Vec::with_capacity(texts),
            },
            queue: Vec::with_capacity(tables),
            known: FxHashMap::with_capacity_and_hasher(tables + texts, FxBuildHasher),
            refused: false,
        };
        // SAFETY: both are on the stack, and a frame has spare slots.
        unsafe { copier.copy_all(root, forbidden) };
        (!copier.refused).then_some(copier.graph)
    }

    pub fn size(&self) -> GraphSize {
        GraphSize {
            tables: self.tables.len(),
            entries: self.entries.len(),
            texts: self.text_ends.len(),
        }
    }

    /// Makes `root` hold the copy. `frozen` must list every frozen table that `root` reaches now.
    ///
    /// The frozen tables that the copy refers to must be alive and of this frame's state. A
    /// `Checkpoint`, the only holder of a copy, sees to that.
    pub fn restore(&self, frame: &mut Frame, root: StackIndex, frozen: &FrozenAddresses) {
        assert!(frame.is_table(root));
        let anchor = frame.table(self.text_ends.len(), 0);
        let root = raw_value(frame, root);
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

fn raw_value(frame: &Frame, slot: StackIndex) -> RawValue {
    let (index, state) = (frame.at(slot).expect("a live slot"), frame.own_stack());
    // SAFETY: the copy goes in a spare slot, and is popped.
    unsafe {
        ffi::lua_pushvalue(state, index);
        layout::pop(state)
    }
}

/// # Safety
/// `table` is a table, both are alive, and there are two free slots.
#[inline(always)]
unsafe fn get(state: *mut lua_State, table: RawValue, key: RawValue) -> RawValue {
    // SAFETY: the value takes the key's place, and both slots are popped.
    unsafe {
        layout::push(state, table);
        layout::push(state, key);
        ffi::lua_rawget(state, -2);
        let value = layout::pop(state);
        layout::pop(state);
        value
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

/// It allocates nothing in Lua, so no object is collected while it works.
struct Copier<'a> {
    state: *mut lua_State,
    frozen: &'a FrozenAddresses,
    graph: TableGraph,
    /// Every table met so far that is not frozen.
    queue: Vec<RawValue>,
    /// The copy of each string and table, by its address.
    known: FxHashMap<usize, CopiedValue>,
    refused: bool,
}

impl Copier<'_> {
    /// # Safety
    /// Both values are alive, `root` is a table, and there are two free slots.
    unsafe fn copy_all(&mut self, root: RawValue, forbidden: RawValue) {
        self.known.insert(root.address(), CopiedValue::Table(0));
        self.queue.push(root);
        while let Some(&table) = self.queue.get(self.graph.tables.len()) {
            let start = self.graph.entries.len();
            // SAFETY: all that the root reaches is alive, and nothing changes it.
            let metatable = unsafe {
                layout::visit_entries(
                    table,
                    #[inline(always)]
                    |key, value| {
                        self.refused |= matches!(key.kind(), RawKind::Table);
                        let entry = [self.copy_value(key), self.copy_value(value)];
                        self.graph.entries.push(entry);
                    },
                );
                let metatable = layout::metatable(table);
                self.refused |= metatable != RawValue::NIL
                    && get(self.state, metatable, forbidden) != RawValue::NIL;
                self.copy_value(metatable)
            };
            let entry_count = self.graph.entries.len() - start;
            self.graph.tables.push(CopiedTable { metatable, entry_count });
        }
    }

    /// # Safety
    /// The value is alive, and there is a free slot.
    #[inline(always)]
    unsafe fn copy_value(&mut self, value: RawValue) -> CopiedValue {
        if matches!(value.kind(), RawKind::Scalar) {
            return CopiedValue::same(value);
        }
        match self.known.get(&value.address()) {
            Some(&known) => known,
            // SAFETY: the caller's promise.
            None => unsafe { self.copy_new_object(value) },
        }
    }

    /// # Safety
    /// As for [`Self::copy_value`].
    unsafe fn copy_new_object(&mut self, value: RawValue) -> CopiedValue {
        let copied = match value.kind() {
            RawKind::Text => {
                // SAFETY: the string is on the stack while its bytes are read.
                unsafe {
                    layout::push(self.state, value);
                    self.graph.text.extend(super::scalars::read_text(self.state, -1));
                    layout::pop(self.state);
                }
                self.graph.text_ends.push(self.graph.text.len());
                CopiedValue::Text(self.graph.text_ends.len() as u32 - 1)
            }
            RawKind::Table => match self.frozen.get(&value.address()) {
                Some(is_named) => {
                    self.refused |= !is_named;
                    CopiedValue::same(value)
                }
                None => {
                    self.queue.push(value);
                    CopiedValue::Table(self.queue.len() as u32 - 1)
                }
            },
            RawKind::Scalar | RawKind::Other => {
                self.refused = true;
                CopiedValue::same(RawValue::NIL)
            }
        };
        self.known.insert(value.address(), copied);
        copied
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
                self.resolve(copied, get(self.state, table, self.live_value(key)));
            }
            layout::truncate(table, matched);
            for &[key, copied] in &entries[matched..] {
                set(self.state, table, self.live_value(key), self.live_value(copied));
            }
        }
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
        // Tables are met in the order in which they were copied.
        if matches!(copied, CopiedValue::Table(index) if index as usize == self.tables.len()) {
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
