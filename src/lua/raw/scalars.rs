//! Reading and pushing numbers, text and handles.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use super::super::item::{Item, StackIndex, whole};
use super::layout::{self, RawValue};
use super::{Frame, vm_data};

impl Frame {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn item(&self, slot: StackIndex) -> Item<'_> {
        // SAFETY: the slot keeps its value while `self` is borrowed.
        unsafe { self.raw_value(slot).item() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_nil(&self, slot: StackIndex) -> bool {
        self.raw_value(slot).is_nil()
    }

    /// A number, whole or not, which may be NaN or infinite.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn number(&self, slot: StackIndex) -> Option<f64> {
        match self.item(slot) {
            Item::Int(number) => Some(number as f64),
            Item::Float(number) => Some(number),
            _ => None,
        }
    }

    /// A whole number, even if it is a float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn integer(&self, slot: StackIndex) -> Option<i64> {
        match self.item(slot) {
            Item::Int(number) => Some(number),
            Item::Float(number) => whole(number),
            _ => None,
        }
    }

    /// The number that Lua's arithmetic would take, which may be written as text.
    #[inline]
    pub fn coerce(&self, slot: StackIndex) -> Option<f64> {
        self.number(slot).or_else(|| {
            let (index, mut is_number) = (self.typed(slot, ffi::LUA_TSTRING)?, 0);
            // SAFETY: the index holds a string, which this leaves as it is.
            let number = unsafe { ffi::lua_tonumberx(self.state(), index, &mut is_number) };
            (is_number != 0).then_some(number)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bytes(&self, slot: StackIndex) -> Option<&[u8]> {
        if let Item::Text(text) = self.item(slot) { Some(text) } else { None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn handle(&self, slot: StackIndex) -> Option<usize> {
        if let Item::Handle(id) = self.item(slot) { Some(id) } else { None }
    }

    /// Pushes a scalar. Any other item pushes nil.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push<'a>(&self, item: impl Into<Item<'a>>) -> StackIndex {
        let item = item.into();
        // SAFETY: there is a free slot.
        self.grow(|state| unsafe { write(state, item) })
    }

    /// Joins the last `count` slots, all text or numbers, into one text.
    pub fn concat(&mut self, count: usize) -> StackIndex {
        let (count, last) = (c_int::try_from(count).expect("live slots"), self.last().0);
        let first = StackIndex(last - count + 1);
        assert!(
            count > 1 && (first.0..=last).all(|at| self.item(StackIndex(at)).is_text_or_number())
        );
        let state = self.own_stack();
        // SAFETY: such values need no metamethod, memory is granted, and no text is borrowed.
        self.meter().granting(|| unsafe { ffi::lua_concat(state, count) });
        self.collapse(first)
    }
}

/// # Safety
/// `state` belongs to a `Vm`, and has room for one value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn write(state: *mut lua_State, item: Item<'_>) {
    // SAFETY: each pushes one value. Only text needs memory, which is granted.
    unsafe {
        match item {
            Item::Text(text) => vm_data(state).meter.granting(|| {
                ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
            }),
            _ => layout::push(state, RawValue::of(item).unwrap_or(RawValue::NIL)),
        }
    }
}
