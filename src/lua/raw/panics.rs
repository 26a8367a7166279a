//! Carries a panic from a function that Lua called to the Rust that called Lua.
//!
//! The panic is caught and kept, and Lua unwinds with an error. Meanwhile a hook makes every call
//! fail, so no `__close` runs, and `pcall` cannot return. Then the panic goes on.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use mlua::ffi::{self, lua_Debug, lua_State};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MaybeSend};

use super::{VmData, vm_data};

/// Use it in place of mlua's `create_function`, whose panics a script can catch.
pub(crate) fn callback<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    body: impl Fn(&Lua, A) -> mlua::Result<R> + MaybeSend + 'static,
) -> mlua::Result<Function> {
    assert!(lua.app_data_ref::<Box<VmData>>().is_some(), "a sandbox's state");
    lua.create_function(move |lua, args| {
        catch_unwind(AssertUnwindSafe(|| body(lua, args))).unwrap_or_else(|panic| {
            // SAFETY: the state is a `Vm`'s, and mlua holds its lock during a callback.
            unsafe { keep(lua.state(), panic) };
            Err(mlua::Error::runtime("a native function panicked"))
        })
    })
}

/// The caller must then raise an error.
///
/// # Safety
/// As for [`vm_data`].
#[cold]
pub(super) unsafe fn keep(state: *mut lua_State, panic: Box<dyn Any + Send>) {
    // SAFETY: the caller's promise.
    let data = unsafe { vm_data(state) };
    data.meter.note_panic();
    data.panic.set(data.panic.take().or(Some(panic)));
    // SAFETY: a hook may be set at any time.
    unsafe { ffi::lua_sethook(state, Some(refuse_call), ffi::LUA_MASKCALL, 0) };
}

/// Goes on with the panic that was kept, if there is one.
///
/// # Safety
/// As for [`vm_data`]. Any function of Lua's further out is behind a `catch_unwind`.
#[cold]
pub(super) unsafe fn resume(state: *mut lua_State) {
    // SAFETY: the caller's promise.
    if let Some(panic) = unsafe { vm_data(state) }.panic.take() {
        // SAFETY: a hook may be removed at any time.
        unsafe { ffi::lua_sethook(state, None, 0, 0) };
        resume_unwind(panic);
    }
}

unsafe extern "C-unwind" fn refuse_call(state: *mut lua_State, _: *mut lua_Debug) {
    // SAFETY: Lua gives a hook room on the stack and lets it raise. Nothing here has a destructor.
    unsafe {
        ffi::lua_pushnil(state);
        ffi::lua_error(state)
    }
}
