//! Reading and pushing numbers, text and handles.

use std::ffi::c_int;
use std::ptr;

use mlua::ffi::{self, lua_State};

use super::super::item::{Item, StackIndex};
use super::{Frame, vm_data};

impl Frame {
    #[inline(always)]
    pub fn item(&self, slot: StackIndex) -> Item<'_> {
        // SAFETY: `at` gave the index, and the slot keeps its value while `self` is borrowed.
        self.at(slot).map_or(Item::Nil, |index| unsafe { read(self.state(), index) })
    }

    #[inline]
    pub fn is_nil(&self, slot: StackIndex) -> bool {
        // SAFETY: `at` gave the index.
        let kind = self.at(slot).map(|index| unsafe { ffi::lua_type(self.state(), index) });
        kind.is_none_or(|kind| kind <= ffi::LUA_TNIL)
    }

    /// A number, whole or not, which may be NaN or infinite.
    #[inline]
    pub fn number(&self, slot: StackIndex) -> Option<f64> {
        let index = self.typed(slot, ffi::LUA_TNUMBER)?;
        // SAFETY: the index holds a number.
        Some(unsafe { ffi::lua_tonumber(self.state(), index) })
    }

    /// A whole number, even if it is a float.
    #[inline]
    pub fn integer(&self, slot: StackIndex) -> Option<i64> {
        let (index, mut is_whole) = (self.typed(slot, ffi::LUA_TNUMBER)?, 0);
        // SAFETY: the index holds a number.
        let number = unsafe { ffi::lua_tointegerx(self.state(), index, &mut is_whole) };
        (is_whole != 0).then_some(number)
    }

    /// The number that Lua's arithmetic would take, which may be written as text.
    #[inline]
    pub fn coerce(&self, slot: StackIndex) -> Option<f64> {
        let (index, mut is_number) = (self.at(slot)?, 0);
        // SAFETY: `at` gave the index, and this leaves the slot as it is.
        let number = unsafe { ffi::lua_tonumberx(self.state(), index, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    #[inline]
    pub fn bytes(&self, slot: StackIndex) -> Option<&[u8]> {
        let index = self.typed(slot, ffi::LUA_TSTRING)?;
        // SAFETY: the index holds a string, and keeps it while `self` is borrowed.
        Some(unsafe { read_text(self.state(), index) })
    }

    #[inline]
    pub fn handle(&self, slot: StackIndex) -> Option<usize> {
        let index = self.typed(slot, ffi::LUA_TLIGHTUSERDATA)?;
        // SAFETY: the index holds a light userdata.
        Some(unsafe { ffi::lua_touserdata(self.state(), index) }.addr())
    }

    /// Pushes a scalar. Any other item pushes nil.
    #[inline]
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
/// `index` is acceptable to Lua, and keeps its value for `'a`.
#[inline(always)]
pub(super) unsafe fn read<'a>(state: *mut lua_State, index: c_int) -> Item<'a> {
    // SAFETY: each value is read as its own type, which converts nothing.
    unsafe {
        let address = || ffi::lua_topointer(state, index).addr();
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Item::Nil,
            ffi::LUA_TBOOLEAN => Item::Bool(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TNUMBER if ffi::lua_isinteger(state, index) != 0 => {
                Item::Int(ffi::lua_tointeger(state, index))
            }
            ffi::LUA_TNUMBER => Item::Float(ffi::lua_tonumber(state, index)),
            ffi::LUA_TSTRING => Item::Text(read_text(state, index)),
            ffi::LUA_TLIGHTUSERDATA => Item::Handle(address()),
            ffi::LUA_TTABLE => Item::Table(address()),
            ffi::LUA_TFUNCTION => Item::Function(address()),
            _ => Item::Other(address()),
        }
    }
}

/// # Safety
/// As for [`read`], and the value is a string.
#[inline(always)]
pub(super) unsafe fn read_text<'a>(state: *mut lua_State, index: c_int) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: Lua never moves or changes a string, and does not free one that is on the stack.
    unsafe {
        std::slice::from_raw_parts(ffi::lua_tolstring(state, index, &mut length).cast(), length)
    }
}

/// # Safety
/// `state` belongs to a `Vm`, and has room for one value.
#[inline(always)]
pub(super) unsafe fn write(state: *mut lua_State, item: Item<'_>) {
    // SAFETY: each pushes one value. Only text needs memory, which is granted.
    unsafe {
        match item {
            Item::Bool(flag) => ffi::lua_pushboolean(state, flag.into()),
            Item::Int(number) => ffi::lua_pushinteger(state, number),
            Item::Float(number) => ffi::lua_pushnumber(state, number),
            Item::Text(text) => vm_data(state).meter.granting(|| {
                ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
            }),
            Item::Handle(id) => ffi::lua_pushlightuserdata(state, ptr::without_provenance_mut(id)),
            _ => ffi::lua_pushnil(state),
        }
    }
}
