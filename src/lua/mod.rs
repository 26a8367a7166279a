//! A Lua whose results depend on its inputs alone.
//!
//! Source text passes through [`rewrite`], runs against the replaced [`library`] within
//! [`limits`], and what it leaves behind is made constant by [`freeze`]. All that can change is
//! then in tables that the sandbox's owner hands out, which [`heap`] saves and [`checkpoint`] rolls
//! back.
//!
//! A *handle* is a light userdata that holds a small integer, whose meaning is up to the owner.

mod advice;
mod call_cache;
mod call_site;
mod checkpoint;
mod convert;
mod fingerprint;
mod frame;
mod freeze;
mod frozen;
mod guard;
mod heap;
mod item;
mod key_list;
mod key_order;
mod library;
mod library_state;
mod limits;
mod modules;
mod raw;
mod report;
mod rewrite;
mod sharing;
#[cfg(test)]
mod tests;
mod undo_log;

use std::sync::{Arc, Mutex, Weak};

use mlua::{Function, IntoLuaMulti, Lua, MaybeSend, StdLib, Value};

use crate::source::{Result, Sources};
use call_cache::CallCache;
pub(crate) use checkpoint::Checkpoint;
pub(crate) use convert::{Ids, describe, from_value, to_value};
use freeze::Freezer;
pub(crate) use frozen::{contents, is_frozen};
pub(crate) use heap::{heap_contents, load_heap, save_heap};
pub(crate) use item::{Item, Returned, StackIndex, handle};
pub(crate) use key_list::entries;
pub(crate) use modules::LoadHistory;
use modules::Modules;
pub(crate) use raw::{CLocale, Frame, View, callback, native, view};
use raw::{GraphSize, Vm};
pub(crate) use report::internal;
pub(crate) use rewrite::split_tokens;
pub(crate) use sharing::{Lock, Shared, lock, try_lock};

/// One Lua state with its modules. Clones share it.
#[derive(Clone)]
pub(crate) struct Sandbox(Arc<Inner>);

struct Inner {
    sources: Sources,
    modules: Mutex<Modules>,
    freezer: Freezer,
    call_cache: CallCache,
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
        let call_cache = CallCache::new(vm.lua())?;
        let freezer = Freezer::new(vm.lua())?;
        let operators = library::install(vm.lua(), &freezer, &call_cache)?;
        let inner = Inner {
            sources,
            modules: Mutex::default(),
            freezer,
            call_cache,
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
    pub fn on_random(&self, word: impl Fn() -> Result<u64, &'static str> + MaybeSend + 'static) {
        library::set_random(self.lua(), word).expect("a new state has memory to spare");
    }

    /// Sets what `print` does with its line. Call it before loading any script.
    pub fn on_print(&self, print: impl Fn(&Lua, String) -> mlua::Result<()> + MaybeSend + 'static) {
        library::set_print(self.lua(), &self.0.call_cache, print)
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
            (result, cache_used) => self.finish_call(function, result, cache_used),
        }
    }

    #[cold]
    fn finish_call(
        &self,
        function: &Function,
        result: Result<Value, Box<raw::Thrown>>,
        cache_used: bool,
    ) -> Result<Value> {
        let result = result.map_err(|thrown| self.report(function, &thrown));
        if cache_used {
            // mlua may run a little Lua between calls, which must not meet a spent budget.
            self.0.vm.meter(|meter| meter.swap_spent(0));
            self.0.call_cache.clear().map_err(internal)?;
        }
        result
    }

    /// Whether memory or time has run out, or a native function has panicked, after which every
    /// call fails. The point at which that happens may differ between runs, so a run must not go
    /// on.
    pub fn is_exhausted(&self) -> bool {
        self.0.vm.meter(limits::UsageMeter::is_exhausted)
    }

    /// Whether a module is loading. What it reads then must not depend on the run.
    pub fn is_loading(&self) -> bool {
        self.0.vm.meter(|meter| meter.loading.get() > 0)
    }
}

/// Whether Lua counts a value as true.
pub(crate) fn is_true(value: &Value) -> bool {
    !matches!(value, Value::Nil | Value::Boolean(false))
}
