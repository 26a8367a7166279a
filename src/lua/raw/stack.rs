//! [`Frame`], and the checks on which all its methods rest.

use std::cell::Cell;
use std::ffi::c_int;

use mlua::ffi::{self, lua_State};
use mlua::{Lua, Value};

use super::super::item::StackIndex;
use super::super::limits::UsageMeter;
use super::layout::{self, RawValue};
use super::{CLocale, VmData, vm_data};

/// Slots beyond a frame's room, for a method's own use.
pub(super) const SPARE: c_int = 4;

/// A native function's part of the Lua stack: its arguments, then what it has pushed.
///
/// There is room for 16 pushes; [`Frame::reserve`] makes more. Whatever drops or overwrites a slot
/// takes `&mut self`, so text borrowed from one stays valid. Misuse panics: too many pushes, or a
/// change while something else, such as an inner frame, has values on the stack.
pub(crate) struct Frame {
    state: *mut lua_State,
    base: c_int,
    arguments: c_int,
    top: Cell<c_int>,
    /// The highest index that may be pushed.
    room: Cell<c_int>,
    /// How many indices of upvalues may be read.
    upvalues: c_int,
    /// What the last failed call threw.
    pub(super) thrown: Option<StackIndex>,
}

/// Runs `body` with an empty frame, for work that is too fine-grained for mlua.
pub(crate) fn with_frame<R>(lua: &Lua, body: impl FnOnce(&mut Frame) -> R) -> mlua::Result<R> {
    assert!(lua.app_data_ref::<Box<VmData>>().is_some(), "a sandbox's state");
    let _locale = CLocale::enter();
    // SAFETY: the lock is held, the frame gets the room it expects, and the stack is put back.
    lua.exec_raw_lua(|raw| unsafe {
        let state = raw.state();
        if ffi::lua_checkstack(state, 1 + ffi::LUA_MINSTACK) == 0 {
            return Err(mlua::Error::StackError);
        }
        // With one value always on the stack, an outer frame can tell that this one is open.
        ffi::lua_pushnil(state);
        let base = layout::top(state);
        let result = body(&mut Frame::new(state, base, false));
        ffi::lua_settop(state, base - 1);
        Ok(result)
    })
}

impl Frame {
    /// # Safety
    /// `state` belongs to a `Vm`, stays locked while the frame exists, and has `LUA_MINSTACK` free
    /// slots. `is_native` only within a function made by `native`.
    #[inline]
    pub(super) unsafe fn new(state: *mut lua_State, base: c_int, is_native: bool) -> Self {
        // SAFETY: the state is open.
        let top = unsafe { layout::top(state) };
        let (room, arguments) = (Cell::new(top + ffi::LUA_MINSTACK - SPARE), top - base);
        let upvalues = if is_native { c_int::from(u8::MAX) - 1 } else { 0 };
        Self { state, base, arguments, top: Cell::new(top), room, upvalues, thrown: None }
    }

    /// The state, for reading.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn state(&self) -> *mut lua_State {
        self.state
    }

    /// The state, for pushing and popping: its top is this frame's, with [`SPARE`] free slots.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn own_stack(&self) -> *mut lua_State {
        // SAFETY: the state is open.
        assert!(unsafe { layout::top(self.state) } == self.top.get(), "the stack is in use");
        self.state
    }

    /// The index of a slot of this frame or of an upvalue, which Lua accepts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn at(&self, slot @ StackIndex(index): StackIndex) -> Option<c_int> {
        let is_upvalue = || (0..self.upvalues).contains(&self.upvalue(0).0.wrapping_sub(index));
        (self.holds(slot) || is_upvalue()).then_some(index)
    }

    /// Whether a slot is on this frame's part of the stack.
    #[inline]
    pub(super) fn holds(&self, StackIndex(index): StackIndex) -> bool {
        index > self.base && index <= self.top.get()
    }

    /// Nil unless the slot is live. An object stays alive while `self` is borrowed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn raw_value(&self, slot: StackIndex) -> RawValue {
        // SAFETY: `at` gave the index, and gives that of an upvalue only in a native closure.
        self.at(slot).map_or(RawValue::NIL, |index| unsafe { layout::read(self.state, index) })
    }

    /// The index of a slot that holds a value of this type, which is not nil.
    #[inline]
    pub(super) fn typed(&self, slot: StackIndex, kind: c_int) -> Option<c_int> {
        (self.raw_value(slot).lua_type() == kind).then_some(slot.0)
    }

    /// Runs `push`, which leaves exactly one more value on the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn grow<R>(&self, push: impl FnOnce(*mut lua_State) -> R) -> StackIndex {
        push(self.own_stack());
        self.claim()
    }

    /// Takes the value that has just been pushed, in a spare slot at worst, as a slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn claim(&self) -> StackIndex {
        assert!(self.top.get() < self.room.get(), "no room was reserved");
        self.top.set(self.top.get() + 1);
        self.last()
    }

    /// Notes that Lua has replaced this slot and all after it by one value.
    #[inline]
    pub(super) fn collapse(&mut self, slot: StackIndex) -> StackIndex {
        self.top.set(slot.0);
        slot
    }

    /// Makes room for a function's results. Only `copy` may follow.
    #[inline]
    pub(super) fn use_spare(&mut self) {
        self.room.set(self.room.get() + SPARE - 1);
    }

    #[inline]
    pub(in super::super) fn meter(&self) -> &UsageMeter {
        // SAFETY: `new`'s promise.
        unsafe { &vm_data(self.state).meter }
    }

    pub(in super::super) fn collect_garbage(&self) {
        // SAFETY: collecting cannot raise, and frees nothing that is on the stack.
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT) };
    }

    /// How many arguments were given.
    #[inline]
    pub fn count(&self) -> usize {
        self.arguments as usize
    }

    /// An argument, from 1. One that was not given is nil.
    #[inline]
    pub fn arg(&self, number: usize) -> StackIndex {
        if number <= self.count() { StackIndex(number as c_int) } else { StackIndex::NIL }
    }

    /// One of the values given to `native`, from 0.
    #[inline]
    pub fn upvalue(&self, index: u8) -> StackIndex {
        StackIndex(ffi::lua_upvalueindex(c_int::from(index) + 2))
    }

    /// The slot pushed last.
    #[inline]
    pub fn last(&self) -> StackIndex {
        StackIndex(self.top.get())
    }

    /// Makes room for `count` more pushes.
    #[inline]
    pub fn reserve(&self, count: usize) -> Result<(), String> {
        let count = count.min(ffi::LUAI_MAXSTACK as usize) as c_int;
        if self.top.get() + count > self.room.get() {
            // SAFETY: this cannot raise. It may move the stack, but not the text of a string.
            if unsafe { ffi::lua_checkstack(self.state, count + SPARE) } == 0 {
                return Err("stack overflow".into());
            }
            self.room.set(self.top.get() + count);
        }
        Ok(())
    }

    /// Drops every slot after `last`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn truncate(&mut self, last: StackIndex) {
        if last.0 < self.top.get() {
            let (state, top) = (self.own_stack(), last.0.max(self.base));
            // SAFETY: this only pops slots of this frame, none of which is to be closed.
            unsafe { layout::set_top(state, top) };
            self.top.set(top);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy(&self, slot: StackIndex) -> StackIndex {
        // SAFETY: the slot keeps its value alive, and there is a free one.
        self.grow(|state| unsafe { layout::push(state, self.raw_value(slot)) })
    }

    /// Overwrites a slot of the stack.
    #[inline]
    pub fn replace(&mut self, slot: StackIndex, value: StackIndex) {
        assert!(self.holds(slot), "a live slot");
        // SAFETY: both are live, and no text is borrowed.
        unsafe { layout::replace(self.own_stack(), slot.0, self.raw_value(value)) };
    }

    /// Pushes one of mlua's values.
    pub fn import(&self, lua: &Lua, value: &Value) -> StackIndex {
        assert_eq!(lua.state(), self.state);
        // SAFETY: it needs no more than the spare slots, and cannot raise while memory is granted.
        let push = || lua.exec_raw_lua(|raw| unsafe { raw.push_value(value) });
        self.grow(|_| self.meter().granting(push).expect("memory is granted"))
    }

    /// A slot as one of mlua's values.
    pub fn export(&self, lua: &Lua, slot: StackIndex) -> Value {
        assert_eq!(lua.state(), self.state);
        let Some(index) = self.at(slot) else { return Value::Nil };
        let state = self.own_stack();
        // SAFETY: the copy goes in a spare slot, from which mlua pops it.
        let pop = || unsafe {
            ffi::lua_pushvalue(state, index);
            lua.exec_raw_lua(|raw| raw.pop_value())
        };
        self.meter().granting(pop)
    }
}
