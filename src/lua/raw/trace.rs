//! Which functions of scripts are running.

use std::ffi::{CStr, c_char, c_int};

use mlua::ffi::{self, lua_State};

use super::super::call_site::CallSite;
use super::super::limits::TRACED_CALLS;
use super::{VmData, vm_data};

/// A message handler. It notes where an error was raised, or where a limit was first passed.
///
/// # Safety
/// As for [`vm_data`].
pub(super) unsafe extern "C-unwind" fn record_trace(state: *mut lua_State) -> c_int {
    // SAFETY: the caller's promise covers both calls.
    unsafe {
        let VmData { meter, trace, .. } = vm_data(state);
        if !meter.is_halted() || trace.borrow().is_empty() {
            trace.replace(calls(state, TRACED_CALLS));
        }
    }
    1
}

/// Innermost first.
///
/// # Safety
/// `state` is open and locked.
pub(super) unsafe fn calls(state: *mut lua_State, most: usize) -> Vec<CallSite> {
    // SAFETY: zero is valid for every field. `lua_getinfo` fills these ones with null or with text,
    // and pushes nothing.
    unsafe {
        let text = |text: *const c_char| {
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        };
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        let levels = (0..).map_while(|level| {
            (ffi::lua_getstack(state, level, &mut info) != 0).then(|| {
                ffi::lua_getinfo(state, c"Sln".as_ptr(), &mut info);
                CallSite::new(&text(info.source)?, info.currentline, text(info.name))
            })
        });
        levels.flatten().take(most).collect()
    }
}
