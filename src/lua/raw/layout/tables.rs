//! The entries of a table, as in Lua's `ltable.c`.

use std::ops::RangeInclusive;

use mlua::ffi::lua_State;

use super::{BLACK, HashNode, LIMIT_IS_A_HINT, RawValue, SHORT_TEXT, TaggedValue, Thread, tag};
use crate::lua::item::Item;

/// The sizes of array that [`extend_array`] makes. Lua's own way is as quick for a larger one, and
/// sees to it that half of the array is in use.
const SMALLEST_ARRAY: usize = 4;
const LARGEST_ARRAY: usize = 128;

/// A table's metatable, or nil.
///
/// # Safety
/// `table` is a live table of a locked state.
#[inline(always)]
pub(in super::super) unsafe fn metatable(table: RawValue) -> RawValue {
    // SAFETY: the caller's promise.
    let address = unsafe { (*table.header()).metatable };
    if address.is_null() { RawValue::NIL } else { RawValue::table(address) }
}

/// A slot of a table's array part.
#[repr(transparent)]
pub(in crate::lua) struct ArraySlot(TaggedValue);

impl ArraySlot {
    #[inline(always)]
    pub fn is_set(&self) -> bool {
        self.0.tag & tag::TYPE != tag::NIL
    }
}

/// The slots of a table that has neither a metatable nor a hash part.
///
/// # Safety
/// `value` is alive and of a locked state, and gains no key while the result is used.
#[inline(always)]
pub(in super::super) unsafe fn plain_list<'a>(value: RawValue) -> Option<&'a [ArraySlot]> {
    // SAFETY: the caller's promise. The second test is Lua's `isdummy`.
    unsafe {
        (value.is_table() && metatable(value).is_nil() && (*value.header()).last_free.is_null())
            .then(|| Lookup::of(value).array())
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

    /// The slots of the indices from 1 up to some size.
    ///
    /// # Safety
    /// It is still valid for as long as the result is used.
    #[inline(always)]
    pub unsafe fn array<'a>(self) -> &'a [ArraySlot] {
        if self.length == 0 {
            return &[];
        }
        // SAFETY: the slot has the layout of a value, and an array of any size but 0 is not null.
        unsafe { std::slice::from_raw_parts(self.array.cast(), self.length) }
    }

    /// Copies the values of some indices to those from `to` on. `None` unless all are in the array.
    ///
    /// # Safety
    /// It is still valid.
    #[inline]
    pub unsafe fn copy_within(self, from: RangeInclusive<i64>, to: i64) -> Option<()> {
        let more = from.end().checked_sub(*from.start()).filter(|more| *more >= 0)?;
        self.array_slot(*from.end()).and(self.array_slot(to.checked_add(more)?))?;
        let (from, to) = (self.array_slot(*from.start())?, self.array_slot(to)?);
        // SAFETY: both runs lie in the array. The table gains no object, so needs no barrier.
        unsafe { to.copy_from(from, more as usize + 1) };
        Some(())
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

/// `table[text]` with no metamethods, for text that need not be one of Lua's strings. Text that is
/// longer than [`SHORT_TEXT`] is compared with every key.
///
/// # Safety
/// `table` is a live table of a locked state, whose seed this is.
#[inline]
pub(in super::super) unsafe fn get_text(table: RawValue, text: &[u8], seed: u32) -> RawValue {
    let mut found = RawValue::NIL;
    // SAFETY: the key of an entry that is set is alive. The hash is `luaS_hash`, and each node
    // gives the distance to the next of its chain, or 0.
    unsafe {
        let mut check = |key: RawValue, value: RawValue| {
            if !value.is_nil() && matches!(key.item(), Item::Text(key) if key == text) {
                found = value;
            }
            found.is_nil()
        };
        if text.len() > SHORT_TEXT {
            visit_entries_while(table, check);
            return found;
        }
        let mix = |hash: u32, &byte: &u8| {
            hash ^ (hash << 5).wrapping_add(hash >> 2).wrapping_add(byte.into())
        };
        let (lookup, hash) = (Lookup::of(table), text.iter().rfold(seed ^ text.len() as u32, mix));
        let mut node = lookup.nodes.add((hash & lookup.mask) as usize);
        while check(
            RawValue::read((*node).key_tag, &raw const (*node).key),
            RawValue::read((*node).value_tag, &raw const (*node).value),
        ) && (*node).next != 0
        {
            node = node.offset((*node).next as isize);
        }
    }
    found
}

/// Doubles a short list's array if `index` comes just after it. Lua would count the keys first,
/// and would start from a size of 1. Nothing changes if memory is refused.
///
/// # Safety
/// `table` is a live table of `state`, which is locked. No [`Lookup`] of it is used again.
#[inline]
pub(in super::super) unsafe fn extend_array(state: *mut lua_State, table: RawValue, index: i64) {
    // SAFETY: with no hash part, no key has to move. The rest is what `luaH_resize` and
    // `luaM_realloc_` do, and the allocator neither raises nor collects.
    unsafe {
        let (header, Lookup { array, length, .. }) = (table.header(), Lookup::of(table));
        let longer = SMALLEST_ARRAY.max(2 * length);
        if index != length as i64 + 1 || longer > LARGEST_ARRAY || !(*header).last_free.is_null() {
            return;
        }
        let global = (*state.cast::<Thread>()).global;
        let [old, new] = [length, longer].map(|count| count * size_of::<TaggedValue>());
        let array = ((*global).allocate)((*global).allocator_data, array.cast(), old, new);
        let array = array.cast::<TaggedValue>();
        if !array.is_null() {
            (*global).debt += (new - old) as isize;
            (length..longer).for_each(|at| (&raw mut (*array.add(at)).tag).write(tag::EMPTY));
            ((*header).array, (*header).array_limit) = (array, longer as u32);
            (*header).flags &= !LIMIT_IS_A_HINT;
        }
    }
}

/// Sets `table[index]` if that needs neither memory nor the collector's notice, and tells whether
/// it did.
///
/// # Safety
/// `table` is a live table of a locked state, and so is `value` if it is an object.
#[inline(always)]
pub(in super::super) unsafe fn overwrite(table: RawValue, index: i64, value: RawValue) -> bool {
    // SAFETY: the slot lies in the array, and `luaC_barrierback` does nothing in either case.
    unsafe {
        match Lookup::of(table).array_slot(index) {
            Some(slot)
                if value.tag & tag::COLLECTABLE == 0 || (*table.header()).marks & BLACK == 0 =>
            {
                value.write(slot);
                true
            }
            _ => false,
        }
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
