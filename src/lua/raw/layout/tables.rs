//! The entries of a table, as in Lua's `ltable.c`.

use super::{HashNode, LIMIT_IS_A_HINT, RawValue, TaggedValue, tag};

/// A table's metatable, or nil.
///
/// # Safety
/// `table` is a live table of a locked state.
#[inline(always)]
pub(in super::super) unsafe fn metatable(table: RawValue) -> RawValue {
    // SAFETY: the caller's promise.
    match unsafe { (*table.header()).metatable }.expose_provenance() {
        0 => RawValue::NIL,
        address => RawValue { tag: tag::TABLE, bits: address as u64 },
    }
}

/// The parts of a table, for several look-ups. Valid while no key is added to it.
#[derive(Clone, Copy)]
pub(in super::super) struct Lookup {
    array: *mut TaggedValue,
    length: usize,
    nodes: *mut HashNode,
    /// The number of nodes, less one.
    mask: u32,
}

impl Lookup {
    /// # Safety
    /// `table` is a live table of a locked state.
    #[inline(always)]
    pub unsafe fn of(table: RawValue) -> Self {
        // SAFETY: the caller's promise.
        let header = unsafe { &*table.header() };
        // The sizes are those of `luaH_realasize` and `sizenode`.
        let mut length = header.array_limit as usize;
        if header.flags & LIMIT_IS_A_HINT != 0 && length > 0 {
            length = length.next_power_of_two();
        }
        Self { array: header.array, length, nodes: header.nodes, mask: (1 << header.log_nodes) - 1 }
    }

    #[inline(always)]
    fn array_slot(self, index: i64) -> Option<*mut TaggedValue> {
        let offset = (index as u64).wrapping_sub(1);
        (offset < self.length as u64).then(|| self.array.wrapping_add(offset as usize))
    }

    /// The value of an integer key.
    ///
    /// # Safety
    /// It is still valid.
    #[inline(always)]
    pub unsafe fn at(self, index: i64) -> RawValue {
        // SAFETY: the slot lies in the array, or the hash is that of Lua's `hashint`.
        unsafe {
            if let Some(slot) = self.array_slot(index) {
                return RawValue::read((*slot).tag, &raw const (*slot).payload);
            }
            let bits = index as u64;
            let first = if self.mask <= 1 { 0 } else { bits % u64::from(self.mask) };
            self.find(first as u32, RawValue { tag: tag::INTEGER, bits })
        }
    }

    /// # Safety
    /// It is still valid, and `first` is at most the mask.
    #[inline(always)]
    unsafe fn find(self, first: u32, key: RawValue) -> RawValue {
        // SAFETY: each node gives the distance to the next of its chain, or 0.
        unsafe {
            let mut node = self.nodes.add(first as usize);
            while (*node).key_tag != key.tag
                || RawValue::read(key.tag, &raw const (*node).key).bits != key.bits
            {
                if (*node).next == 0 {
                    return RawValue::NIL;
                }
                node = node.offset((*node).next as isize);
            }
            RawValue::read((*node).value_tag, &raw const (*node).value)
        }
    }
}

/// `table[key]` with no metamethods. `None` for the rarer sorts of key, which are left to Lua.
///
/// # Safety
/// `table` is a live table of a locked state, and so is `key` if it is an object.
#[inline(always)]
pub(in super::super) unsafe fn get(table: RawValue, key: RawValue) -> Option<RawValue> {
    // SAFETY: the caller's promise. The hashes are those of Lua's `mainpositionTV`.
    let value = unsafe {
        let lookup = Lookup::of(table);
        match key.tag {
            tag::INTEGER => lookup.at(key.bits as i64),
            tag::SHORT_STRING => lookup.find((*key.text()).hash & lookup.mask, key),
            tag::HANDLE | tag::TABLE => lookup.find(key.bits as u32 % (lookup.mask | 1), key),
            _ => return None,
        }
    };
    // An absent value is a nil of another tag, which must not reach the stack.
    Some(if value.is_nil() { RawValue::NIL } else { value })
}

/// Sets `table[index]` if that needs neither memory nor the collector's notice, and tells whether
/// it did.
///
/// # Safety
/// `table` is a live table of a locked state.
#[inline(always)]
pub(in super::super) unsafe fn overwrite(table: RawValue, index: i64, value: RawValue) -> bool {
    // SAFETY: the slot lies in the array, and a value that is no object needs no barrier.
    unsafe {
        let slot = Lookup::of(table).array_slot(index);
        let slot = slot.filter(|_| value.tag & tag::COLLECTABLE == 0);
        slot.map(|slot| slot.write(value.tagged())).is_some()
    }
}

/// Visits the key, the value and the value's tag of each entry that is set, while told to go on.
///
/// # Safety
/// `table` is a live table of a locked state, and `visit` does not resize it.
#[inline(always)]
unsafe fn visit_slots(table: RawValue, mut visit: impl FnMut(RawValue, RawValue, *mut u8) -> bool) {
    // SAFETY: each slot lies in its part of the table. A set entry's key is alive.
    unsafe {
        let Lookup { array, length, nodes, mask } = Lookup::of(table);
        for index in 0..length {
            let slot = array.add(index);
            if (*slot).tag & tag::TYPE != tag::NIL {
                let key = RawValue { tag: tag::INTEGER, bits: index as u64 + 1 };
                let value = RawValue::read((*slot).tag, &raw const (*slot).payload);
                if !visit(key, value, &raw mut (*slot).tag) {
                    return;
                }
            }
        }
        for index in 0..=mask as usize {
            let node = nodes.add(index);
            if (*node).value_tag & tag::TYPE != tag::NIL {
                let key = RawValue::read((*node).key_tag, &raw const (*node).key);
                let value = RawValue::read((*node).value_tag, &raw const (*node).value);
                if !visit(key, value, &raw mut (*node).value_tag) {
                    return;
                }
            }
        }
    }
}

/// Visits each key and value, as `lua_next` would at several times the cost.
///
/// # Safety
/// `table` is a live table of a locked state, and `visit` adds no key to it.
#[inline(always)]
pub(in super::super) unsafe fn visit_entries(
    table: RawValue,
    mut visit: impl FnMut(RawValue, RawValue),
) {
    // SAFETY: the caller's promise.
    unsafe {
        visit_slots(
            table,
            #[inline(always)]
            |key, value, _| {
                visit(key, value);
                true
            },
        )
    }
}

/// The same, while `visit` says to go on.
///
/// # Safety
/// As for [`visit_entries`].
#[inline(always)]
pub(in super::super) unsafe fn visit_entries_while(
    table: RawValue,
    mut visit: impl FnMut(RawValue, RawValue) -> bool,
) {
    // SAFETY: the caller's promise.
    unsafe {
        visit_slots(
            table,
            #[inline(always)]
            |key, value, _| visit(key, value),
        )
    }
}

/// Removes all but the first `kept` entries, in the order of [`visit_entries`].
///
/// # Safety
/// `table` is a live table of a locked state.
pub(in super::super) unsafe fn truncate(table: RawValue, mut kept: usize) {
    // SAFETY: this is all that Lua does to remove an entry.
    unsafe {
        visit_slots(table, |_, _, tag| {
            match kept.checked_sub(1) {
                Some(fewer) => kept = fewer,
                None => *tag = tag::EMPTY,
            }
            true
        });
    }
}
