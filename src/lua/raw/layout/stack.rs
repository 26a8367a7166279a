//! The slots of the running function.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use super::{CClosure, RawValue, TaggedValue, Thread};

/// # Safety
/// `state` is open and locked, and `index` lies within the running function's room.
#[inline(always)]
unsafe fn slot(state: *mut lua_State, index: c_int) -> *mut TaggedValue {
    // SAFETY: the caller's promise. The function itself is at index 0.
    unsafe { (*(*state.cast::<Thread>()).call).function.add(index as usize) }
}

/// The value of a slot or an upvalue. An upvalue that the function lacks is nil.
///
/// # Safety
/// `state` is open and locked. `index` is from 1 to the top, or that of an upvalue while a C
/// closure is running.
#[inline(always)]
pub(in super::super) unsafe fn read(state: *mut lua_State, index: c_int) -> RawValue {
    // SAFETY: this is Lua's `index2value`.
    unsafe {
        let value = if index > 0 {
            slot(state, index).cast_const()
        } else {
            let closure = (*slot(state, 0)).payload.pointer.cast::<CClosure>();
            let offset = (ffi::lua_upvalueindex(1) - index) as usize;
            if offset >= (*closure).upvalue_count.into() {
                return RawValue::NIL;
            }
            (&raw const (*closure).upvalues).cast::<TaggedValue>().add(offset)
        };
        RawValue::read((*value).tag, &raw const (*value).payload)
    }
}

/// # Safety
/// `state` is open and locked, and `index` is from 1 to the top. An object is alive, and of this
/// state.
#[inline(always)]
pub(in super::super) unsafe fn replace(state: *mut lua_State, index: c_int, value: RawValue) {
    // SAFETY: the caller's promise. A write to the stack needs no collector barrier.
    unsafe { value.write(slot(state, index)) }
}

/// # Safety
/// `state` is open and locked, and has a free slot. An object is alive, and of this state.
#[inline(always)]
pub(in super::super) unsafe fn push(state: *mut lua_State, value: RawValue) {
    // SAFETY: this is what `lua_pushvalue` does. A write to the stack needs no collector barrier.
    unsafe {
        let top = &mut (*state.cast::<Thread>()).top;
        value.write(*top);
        *top = top.add(1);
    }
}

/// # Safety
/// `state` is open and locked, and the running function has a value on top that is not to be
/// closed.
#[inline(always)]
pub(in super::super) unsafe fn pop(state: *mut lua_State) -> RawValue {
    // SAFETY: the slot below the top holds that value.
    unsafe {
        let top = &mut (*state.cast::<Thread>()).top;
        *top = top.sub(1);
        RawValue::read((**top).tag, &raw const (**top).payload)
    }
}

/// As `lua_gettop`.
///
/// # Safety
/// `state` is open and locked.
#[inline(always)]
pub(in super::super) unsafe fn top(state: *mut lua_State) -> c_int {
    // SAFETY: both pointers lie in the stack, with the running function below the top.
    unsafe {
        let thread = state.cast::<Thread>();
        let top = (*thread).top.offset_from_unsigned((*(*thread).call).function) as c_int - 1;
        debug_assert_eq!(top, ffi::lua_gettop(state));
        top
    }
}

/// Drops the slots after `index`.
///
/// # Safety
/// `state` is open and locked, `index` is from 0 to the top, and no later slot is to be closed.
#[inline(always)]
pub(in super::super) unsafe fn set_top(state: *mut lua_State, index: c_int) {
    // SAFETY: that is all that `lua_settop` then does.
    unsafe { (*state.cast::<Thread>()).top = slot(state, index + 1) }
}
