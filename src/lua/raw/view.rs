//! Reading Lua data where it lies, with no use of the stack and no allocation.

use std::marker::PhantomData;

use mlua::Table;

use super::super::item::{Item, StackIndex};
use super::Frame;
use super::layout::{self, RawValue};

/// A value, and all that it reaches. It is lent only to a closure that is `Send`, as in
/// [`Frame::walk`], so nothing resizes a table or runs the collector meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    value: RawValue,
    /// With which the state hashes text.
    seed: u32,
    lent: PhantomData<&'a *const ()>,
}

impl<'a> View<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with(self, value: RawValue) -> Self {
        Self { value, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn item(self) -> Item<'a> {
        // SAFETY: see the type.
        unsafe { self.value.item() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_table(self) -> bool {
        self.value.is_table()
    }

    /// The value of an integer, a handle or text. Nil for any other key, or if this is no table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<'k>(self, key: impl Into<Item<'k>>) -> Self {
        // SAFETY: the table is alive, and the key is no object.
        let found = unsafe {
            match key.into() {
                _ if !self.is_table() => None,
                Item::Text(text) => Some(layout::get_text(self.value, text, self.seed)),
                key => layout::get(self.value, RawValue::of(key).unwrap_or(RawValue::NIL)),
            }
        };
        self.with(found.unwrap_or(RawValue::NIL))
    }

    /// The value of a key. `None` for the rarer sorts of key, or if this is no table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn try_get(self, key: Self) -> Option<Self> {
        if !self.is_table() {
            return None;
        }
        // SAFETY: the table and the key are alive.
        Some(self.with(unsafe { layout::get(self.value, key.value) }?))
    }

    /// Whether they are the very same value. Long strings with the same text may not be.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn is_identical(self, other: Self) -> bool {
        self.value == other.value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_nil(self) -> bool {
        self.value.is_nil()
    }

    /// Sets an index of a table's array part, and tells whether there was one. This is the one
    /// change that a view can make: it moves nothing and frees nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn overwrite(self, index: i64, number: i64) -> bool {
        // SAFETY: the table is alive, and the value is no object.
        self.is_table()
            && unsafe { layout::overwrite(self.value, index, RawValue::integer(number)) }
    }

    /// A table's metatable, or nil.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn metatable(self) -> Self {
        if !self.is_table() {
            return self.with(RawValue::NIL);
        }
        // SAFETY: the table is alive.
        self.with(unsafe { layout::metatable(self.value) })
    }

    /// Visits a table's keys and values while `visit` says to go on, in an order that differs
    /// between runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn walk(self, mut visit: impl FnMut(Self, Self) -> bool) {
        if self.is_table() {
            // SAFETY: the table is alive, and gains no key.
            unsafe {
                layout::visit_entries_while(
                    self.value,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |key, value| visit(self.with(key), self.with(value)),
                );
            }
        }
    }
}

impl Frame {
    /// Lends the value of a slot to `read`.
    #[inline]
    pub fn view<R>(&self, slot: StackIndex, read: impl FnOnce(View<'_>) -> R + Send) -> R {
        read(self.view_of(slot))
    }

    /// Lends the values of some slots to `pick`, and pushes those that it returns.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in super::super) fn pick<const LENT: usize, const PICKED: usize>(
        &self,
        slots: [StackIndex; LENT],
        pick: impl for<'a> FnOnce([View<'a>; LENT]) -> Option<[View<'a>; PICKED]> + Send,
    ) -> Option<[StackIndex; PICKED]> {
        // `map` would not always be inlined.
        let (mut lent, mut pushed) =
            ([self.view_of(StackIndex::NIL); LENT], [StackIndex::NIL; PICKED]);
        for index in 0..LENT {
            lent[index] = self.view_of(slots[index]);
        }
        let picked = pick(lent)?;
        for index in 0..PICKED {
            // SAFETY: the collector has not run since the value was read, and there is a free slot.
            unsafe { layout::push(self.own_stack(), picked[index].value) };
            pushed[index] = self.claim();
        }
        Some(pushed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn view_of(&self, slot: StackIndex) -> View<'_> {
        // SAFETY: a frame's state is open and locked.
        let seed = unsafe { layout::seed(self.state()) };
        View { value: self.raw_value(slot), seed, lent: PhantomData }
    }
}

/// Lends a table to `read`.
#[inline]
pub(crate) fn view<R>(table: &Table, read: impl FnOnce(View<'_>) -> R + Send) -> R {
    table.weak_lua().upgrade().exec_raw_lua(|raw| {
        // SAFETY: the lock is held.
        let seed = unsafe { layout::seed(raw.state()) };
        read(View { value: RawValue::table(table.to_pointer()), seed, lent: PhantomData })
    })
}
