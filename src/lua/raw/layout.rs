//! The little that is used of Lua's private structures, as in `lstate.h` of the pinned version.

use std::ffi::{c_int, c_uint, c_void};

use mlua::ffi::{self, lua_State};

pub(super) type Pointer = *const c_void;

/// The start of `lua_State`.
#[repr(C)]
struct Thread {
    _next: Pointer,
    _flags: [u8; 4],
    _calls: u16,
    top: *const TaggedValue,
    global: *mut Global,
    call: *const CallInfo,
}

/// The start of `CallInfo`.
#[repr(C)]
struct CallInfo {
    function: *const TaggedValue,
}

/// The start of `global_State`.
#[repr(C)]
struct Global {
    _allocator: [Pointer; 2],
    _byte_counts: [usize; 4],
    _strings: Pointer,
    _string_counts: [c_int; 2],
    _registry_and_nil: [TaggedValue; 2],
    _seed: c_uint,
    _collector_settings: [u8; 11],
    _collector_lists: [Pointer; 18],
    _panic: Pointer,
    _main_thread: Pointer,
    _memory_message: Pointer,
    metamethod_names: [Pointer; 4],
}

#[repr(C)]
struct TaggedValue {
    _value: i64,
    _tag: u8,
}

/// `lua_gettop`, inlined: a frame checks it at every push, and a call would cost a callback 3%.
///
/// # Safety
/// `state` is open and locked.
#[inline(always)]
pub(super) unsafe fn top(state: *mut lua_State) -> c_int {
    // SAFETY: both pointers lie in the stack, with the running function below the top.
    unsafe {
        let thread = state.cast::<Thread>();
        let top = (*thread).top.offset_from_unsigned((*(*thread).call).function) as c_int - 1;
        debug_assert_eq!(top, ffi::lua_gettop(state));
        top
    }
}

/// The start of the array `tmname`.
///
/// # Safety
/// `state` is open and locked.
pub(super) unsafe fn metamethod_names(state: *mut lua_State) -> *mut [Pointer; 4] {
    // SAFETY: every thread points to its global state.
    unsafe { &raw mut (*(*state.cast::<Thread>()).global).metamethod_names }
}
