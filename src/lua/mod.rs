//! A Lua whose results depend on its inputs alone.
//!
//! Source text passes through [`rewrite`], runs against the replaced [`library`] within
//! [`limits`], and what it leaves behind is made constant by [`freeze`]. All that can change is
//! then in tables that the runtime hands out, which [`heap`] saves and [`checkpoint`] rolls back.
//!
//! The handle of a body is a light userdata that holds a small integer.

mod checkpoint;
mod convert;
mod fingerprint;
mod frame;
mod freeze;
mod heap;
mod journal;
mod library;
mod limits;
mod modules;
mod order;
mod raw;
mod report;
mod rewrite;
mod scratch;
mod sharing;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use mlua::{Function, IntoLuaMulti, LightUserData, Lua, MaybeSend, StdLib, Value};

use crate::source::{Result, Sources};
pub(crate) use checkpoint::Checkpoint;
pub(crate) use convert::{describe, from_value, to_value};
pub(crate) use frame::{Item, Returned, StackIndex};
use freeze::Freezer;
pub(crate) use freeze::{contents, is_frozen};
pub(crate) use heap::{load_heap, save_heap};
pub(crate) use modules::LoadHistory;
use modules::Modules;
pub(crate) use order::entries;
pub(crate) use raw::{CLocale, Frame, callback, native};
use raw::{GraphSize, Vm};
pub(crate) use report::internal;
use scratch::Scratch;
pub(crate) use sharing::{Lock, Shared, try_lock};

/// One Lua state with its modules. Clones share it.
#[derive(Clone)]
pub(crate) struct Sandbox(Arc<Inner>);

struct Inner {
    sources: Sources,
    modules: Mutex<Modules>,
    freezer: Freezer,
    scratch: Scratch,
    /// What rewritten code calls in place of operators.
    operators: Vec<Function>,
    last_checkpoint_size: Mutex<GraphSize>,
    vm: Vm,
}

impl Sandbox {
    pub fn new(sources: Sources) -> Result<Self> {
        Self::build(sources).map_err(internal)
    }

    fn build(sources: Sources) -> mlua::Result<Self> {
        let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        let vm = Vm::new(libraries)?;
        let scratch = Scratch::new(vm.lua())?;
        let freezer = Freezer::new(vm.lua())?;
        let operators = library::install(vm.lua(), &freezer, &scratch)?;
        let inner = Inner {
            sources,
            modules: Mutex::default(),
            freezer,
            scratch,
            operators,
            last_checkpoint_size: Mutex::default(),
            vm,
        };
        #[allow(clippy::arc_with_non_send_sync, reason = "it is both with the `send` feature")]
        let sandbox = Self(Arc::new(inner));
        sandbox.lua().set_app_data(Arc::downgrade(&sandbox.0));
        Ok(sandbox)
    }

    /// The sandbox that is running a callback.
    pub fn of(lua: &Lua) -> Self {
        let inner = lua.app_data_ref::<Weak<Inner>>().and_then(|inner| inner.upgrade());
        Self(inner.expect("callbacks run only while their sandbox is alive"))
    }

    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub fn lua(&self) -> &Lua {
        self.0.vm.lua()
    }

    /// Sets where `math.random` gets its words. Call it before loading any script.
    pub fn on_random(&self, word: impl Fn(&Lua) -> mlua::Result<u64> + MaybeSend + 'static) {
        library::set_random(self.lua(), word).expect("a new state has memory to spare");
    }

    /// Sets what `print` does with its line. Call it before loading any script.
    pub fn on_print(&self, print: impl Fn(&Lua, String) -> mlua::Result<()> + MaybeSend + 'static) {
        library::set_print(self.lua(), &self.0.scratch, print)
            .expect("a new state has memory to spare");
    }

    /// A function's first result. It gets a fresh budget of instructions, unless it is called from
    /// within another call, whose budget it then shares.
    #[inline]
    pub fn call(&self, function: &Function, args: impl IntoLuaMulti) -> Result<Value> {
        self.call_with(function, [], args)
    }

    /// Calls `function(handle)` or `function(handle, number)`.
    #[inline]
    pub fn call_with_handle(
        &self,
        function: &Function,
        handle: usize,
        number: Option<f64>,
    ) -> Result<Value> {
        match number {
            Some(number) => self.call_with(function, [Item::Handle(handle), number.into()], ()),
            None => self.call_with(function, [Item::Handle(handle)], ()),
        }
    }

    #[inline]
    fn call_with<const N: usize>(
        &self,
        function: &Function,
        scalars: [Item<'_>; N],
        args: impl IntoLuaMulti,
    ) -> Result<Value> {
        match self.0.vm.call(function, scalars, args) {
            (Ok(value), false) => Ok(value),
            (result, untidy) => self.settle(function, result, untidy),
        }
    }

    #[cold]
    fn settle(
        &self,
        function: &Function,
        result: Result<Value, Box<raw::Thrown>>,
        untidy: bool,
    ) -> Result<Value> {
        let result = result.map_err(|thrown| self.report(function, &thrown));
        if untidy {
            // mlua may run a little Lua between calls, which must not meet a spent budget.
            self.0.vm.meter(|meter| meter.swap_spent(0));
            self.0.scratch.clear().map_err(internal)?;
        }
        result
    }

    /// Whether memory or time has run out, or a native function has panicked, after which every
    /// call fails. The tick at which that happens may differ between runs, so a run must not go on.
    pub fn is_exhausted(&self) -> bool {
        self.0.vm.meter(limits::Meter::is_exhausted)
    }

    /// Whether a module is loading. What it reads then must not depend on the run.
    pub fn is_loading(&self) -> bool {
        self.0.vm.meter(|meter| meter.loading.get() > 0)
    }
}

/// The Lua value of a handle.
#[inline]
pub(crate) fn handle(handle: usize) -> LightUserData {
    LightUserData(std::ptr::without_provenance_mut(handle))
}

/// Whether Lua counts a value as true.
pub(crate) fn is_true(value: &Value) -> bool {
    !matches!(value, Value::Nil | Value::Boolean(false))
}

/// Never hold the guard while Lua runs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
