//! Lua's C API behind a safe face. This folder holds the crate's only `unsafe`. Speed is the main
//! reason: a small callback costs several times as much through mlua's userdata.
//!
//! Three rules make the face safe:
//!
//! - **Nothing raises past Rust.** Lua raises errors with `longjmp`, which must not pass a value
//!   that has a destructor. So no method of [`Frame`] can raise: each checks its operands, calls
//!   are protected, and the allocator grants whatever a method asks for. Only `extern` functions
//!   raise, holding nothing.
//! - **Text is lent only while it is on the stack,** where the collector cannot free it. A slot
//!   goes away only through `&mut Frame`, and a table's entry is lent for one visit.
//! - **No panic unwinds through Lua.** See [`panics`].
//!
//! A frame's methods are always inlined only when optimised. Otherwise their variables would swell
//! each native function, and a script's deep recursion would overflow the thread's stack.

#![allow(unsafe_code)]

mod ages;
mod allocator;
mod functions;
mod graph;
mod layout;
mod locale;
mod native;
mod panics;
mod pool;
mod scalars;
mod sort;
mod stack;
mod tables;
mod trace;
mod view;
mod vm;
mod weak_tables;

use std::any::Any;
use std::cell::{Cell, RefCell};

use mlua::ffi::{self, lua_State};

use super::call_site::CallSite;
use super::limits::UsageMeter;
pub(super) use ages::Age;
use allocator::Allocator;
pub(super) use functions::Operator;
pub(super) use graph::{FrozenAddresses, GraphSize, TableGraph};
pub(super) use layout::{ArraySlot, SHORT_TEXT};
pub(crate) use locale::CLocale;
pub(crate) use native::native;
pub(super) use native::{ListShortcut, with_shortcut};
pub(crate) use panics::callback;
pub(super) use sort::Order;
pub(crate) use stack::Frame;
pub(super) use stack::with_frame;
pub(super) use tables::Indices;
pub(crate) use view::{View, view};
pub(super) use vm::{Thrown, Vm};

/// What the C callbacks of a state need. It is owned by the Lua state's app data, so it
/// outlives `lua_close`, and is used under the state's lock.
struct VmData {
    meter: UsageMeter,
    allocator: Allocator,
    ages: RefCell<ages::Ages>,
    /// The stack at the last error.
    trace: RefCell<Vec<CallSite>>,
    natives: RefCell<Vec<Box<dyn native::NativeClosure>>>,
    /// A panic that is on its way out of Lua.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

/// # Safety
/// `state` belongs to a [`Vm`], and is locked and open for as long as the result is used.
#[inline]
unsafe fn vm_data<'a>(state: *mut lua_State) -> &'a VmData {
    // SAFETY: `Vm::new` put the `VmData`'s address in the extra space.
    unsafe { &**ffi::lua_getextraspace(state).cast::<*const VmData>() }
}
