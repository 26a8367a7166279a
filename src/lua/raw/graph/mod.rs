//! A copy of a graph of tables, and its restoring in place.
//!
//! The copy is Rust's own data, so it keeps nothing alive in Lua and takes none of the scripts'
//! memory. To restore it, the live graph is walked beside it from the root: the table that is found
//! in a copied table's place is reused, and only the entries that differ are written.

mod restore;

use mlua::ffi::{self, lua_State};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Frame;
use super::ages::{Age, Ages};
use super::layout::{self, RawKind, RawValue};
use crate::lua::item::{Item, StackIndex};

/// The addresses of frozen tables, of their contents and of constant functions, and whether each
/// has a name.
pub(crate) type FrozenAddresses = FxHashMap<usize, bool>;

#[derive(Clone, Copy)]
enum CopiedValue {
    /// A scalar or a constant, as the fields of a `RawValue`: whole, it would take more room.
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
    age: Age,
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
    /// Copies all that `root` reaches, up to constants. `None` if there is a function that is not
    /// one, a constant with no name, or a metatable with the field `forbidden`.
    pub fn copy(
        frame: &mut Frame,
        root: StackIndex,
        forbidden: StackIndex,
        frozen: &FrozenAddresses,
        expected: GraphSize,
    ) -> Option<Self> {
        assert!(frame.is_table(root));
        let [root, forbidden] = [root, forbidden].map(|slot| frame.raw_value(slot));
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
        // SAFETY: the state is a frame's.
        let mut ages = unsafe { Ages::of(self.state) }.borrow_mut();
        while let Some(&table) = self.queue.get(self.graph.tables.len()) {
            let start = self.graph.entries.len();
            // SAFETY: all that the root reaches is alive, and nothing changes it.
            let metatable = unsafe {
                layout::visit_entries(
                    table,
                    #[inline(always)]
                    |key, value| {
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
            // SAFETY: as above.
            let age = unsafe { ages.get(self.state, table.object().expect("a table")) };
            self.graph.tables.push(CopiedTable { metatable, entry_count, age });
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
                // SAFETY: the string is alive, and nothing here runs the collector.
                if let Item::Text(text) = unsafe { value.item() } {
                    self.graph.text.extend(text);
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
                self.refused |= self.frozen.get(&value.address()) != Some(&true);
                CopiedValue::same(value)
            }
        };
        self.known.insert(value.address(), copied);
        copied
    }
}
