//! Rust functions that Lua calls with none of mlua's overhead.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::Arc;

use mlua::ffi::{self, lua_State};
use mlua::{Function, LightUserData, Lua, MaybeSend, MultiValue, Value};

use super::super::item::{Returned, StackIndex};
use super::layout::{ArraySlot, RawValue};
use super::trace::{calls, record_trace};
use super::{Frame, VmData, layout, panics};

/// A native function's body, which need only be dropped.
pub(super) trait NativeClosure: MaybeSend {}
impl<T: MaybeSend> NativeClosure for T {}

/// Holds a body at a fixed address.
struct Pinned<F>(F);

// SAFETY: a body is only ever run under the state's lock.
unsafe impl<F: Send> Sync for Pinned<F> {}

/// A Lua function that runs `body`. An `Err` is raised at the line of the calling script. `body`
/// lives as long as the state, so make each function once.
pub(crate) fn native<F>(lua: &Lua, upvalues: &[Value], body: F) -> mlua::Result<Function>
where
    F: Fn(&mut Frame) -> Result<Returned, String> + MaybeSend + 'static,
{
    closure(lua, upvalues, body, run::<F>)
}

/// What a function gives for a plain table that has only an array part. It must not panic.
pub(in super::super) trait ListShortcut {
    fn answer(array: &[ArraySlot]) -> i64;
}

/// [`native`], for a function that is so short that a frame would be a third of its cost. If its first
/// argument is such a list, `S` answers in place of `body`.
pub(in super::super) fn with_shortcut<S, F>(lua: &Lua, _: S, body: F) -> mlua::Result<Function>
where
    S: ListShortcut,
    F: Fn(&mut Frame) -> Result<Returned, String> + MaybeSend + 'static,
{
    closure(lua, &[], body, try_shortcut::<S, F>)
}

/// `entry` finds `body` as [`run`] does.
fn closure<F: MaybeSend + 'static>(
    lua: &Lua,
    upvalues: &[Value],
    body: F,
    entry: ffi::lua_CFunction,
) -> mlua::Result<Function> {
    let data = lua.app_data_ref::<Box<VmData>>().expect("a sandbox's state");
    let body = Arc::new(Pinned(body));
    let address = ptr::from_ref::<F>(&body.0).expose_provenance();
    let address = LightUserData(ptr::with_exposed_provenance_mut(address));
    data.natives.borrow_mut().push(Box::new(body));
    let count = u8::try_from(upvalues.len() + 1).expect("at most 254 upvalues");
    let upvalues: MultiValue = upvalues.iter().cloned().collect();
    // SAFETY: mlua protects this, with exactly the upvalues on the stack.
    unsafe {
        lua.exec_raw((address, upvalues), |state| {
            ffi::lua_pushcclosure(state, entry, count.into());
        })
    }
}

/// What is left to do once nothing can panic, and nothing has a destructor.
enum NativeExit {
    /// Return this many values from the top of the stack.
    Return(c_int),
    /// Raise the value on top.
    Raise,
    /// Call the function at this index on all that is above it.
    Call(c_int),
    Stock(ffi::lua_CFunction),
}

unsafe extern "C-unwind" fn try_shortcut<S: ListShortcut, F>(state: *mut lua_State) -> c_int
where
    F: Fn(&mut Frame) -> Result<Returned, String>,
{
    // SAFETY: the argument keeps its table alive, and Lua gives a C function free slots.
    unsafe {
        let list = (layout::top(state) > 0).then(|| layout::plain_list(layout::read(state, 1)));
        let Some(array) = list.flatten() else { return run::<F>(state) };
        layout::push(state, RawValue::integer(S::answer(array)));
        1
    }
}

#[inline(never)]
unsafe extern "C-unwind" fn run<F>(state: *mut lua_State) -> c_int
where
    F: Fn(&mut Frame) -> Result<Returned, String>,
{
    // SAFETY: upvalue 1 is the body, which `native` keeps alive.
    let body = unsafe {
        &*ptr::with_exposed_provenance::<F>(layout::read(state, ffi::lua_upvalueindex(1)).address())
    };
    // As the closure's result, it would be written in parts and read whole, which stalls the processor.
    let mut exit = NativeExit::Raise;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: Lua gives a C function `LUA_MINSTACK` free slots.
        let mut frame = unsafe { Frame::new(state, 0, true) };
        exit = match body(&mut frame) {
            Ok(returned) => frame.finish(returned),
            Err(message) => frame.fail(message),
        };
    }));
    if let Err(panic) = outcome {
        exit = NativeExit::Raise;
        // SAFETY: the frame is gone, and emptying its stack makes room for the error.
        unsafe {
            panics::keep(state, panic);
            ffi::lua_settop(state, 0);
            ffi::lua_pushnil(state);
        }
    }
    // SAFETY: the stack is as each `NativeExit` says, and nothing with a destructor is alive.
    unsafe {
        match exit {
            NativeExit::Return(count) => count,
            NativeExit::Raise => ffi::lua_error(state),
            NativeExit::Call(function) => {
                ffi::lua_call(state, ffi::lua_gettop(state) - function, ffi::LUA_MULTRET);
                ffi::lua_gettop(state) - function + 1
            }
            NativeExit::Stock(function) => function(state),
        }
    }
}

impl Frame {
    #[inline(always)]
    fn finish(&mut self, returned: Returned) -> NativeExit {
        match returned {
            Returned::StackIndex(slot) => self.results([slot]),
            Returned::Two(slots) => self.results(slots),
            Returned::Three(slots) => self.results(slots),
            Returned::Last(count) => {
                NativeExit::Return(c_int::from(count.get()).min(self.last().0))
            }
            Returned::Call(function) => {
                assert!((1..=self.last().0).contains(&function.0), "a slot of the stack");
                NativeExit::Call(function.0)
            }
            Returned::Stock(function) => self.stock(function),
        }
    }

    /// Puts the slots on top of the stack, unless they are there already.
    #[inline(always)]
    fn results<const N: usize>(&mut self, slots: [StackIndex; N]) -> NativeExit {
        let first = self.last().0 - N as c_int + 1;
        if first < 1 || slots.iter().zip(first..).any(|(slot, index)| slot.0 != index) {
            self.use_spare();
            slots.into_iter().for_each(|slot| _ = self.copy(slot));
        }
        NativeExit::Return(N as c_int)
    }

    #[inline]
    fn stock(&mut self, function: StackIndex) -> NativeExit {
        let index = self.typed(function, ffi::LUA_TFUNCTION).expect("a function");
        // SAFETY: the index holds a function, and a spare slot takes an upvalue if there is one.
        let (stock, upvalue) = unsafe {
            (ffi::lua_tocfunction(self.state(), index), ffi::lua_getupvalue(self.state(), index, 1))
        };
        let stock = stock.filter(|_| upvalue.is_null()).expect("a C function with no upvalues");
        match self.reserve(ffi::LUA_MINSTACK as usize) {
            Ok(()) => NativeExit::Stock(stock),
            Err(message) => self.fail(message),
        }
    }

    #[cold]
    fn fail(&mut self, message: String) -> NativeExit {
        if self.meter().is_halted() {
            // SAFETY: a frame's state is a `Vm`'s, and is locked.
            unsafe { record_trace(self.state()) };
        }
        if let Some(thrown) = self.thrown.filter(|_| message.is_empty()) {
            self.use_spare();
            self.copy(thrown);
        } else {
            self.truncate(StackIndex::NIL);
            // SAFETY: as above.
            let caller = unsafe { calls(self.state(), 1) }.pop();
            self.push((caller.map(|call| call.prefix()).unwrap_or_default() + &message).as_str());
        }
        NativeExit::Raise
    }
}
