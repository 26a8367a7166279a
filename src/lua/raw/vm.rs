//! A metered Lua state, and calls into it.

use std::ffi::c_int;
use std::ptr;

use mlua::ffi;
use mlua::{Function, IntoLuaMulti, Lua, Value};

use super::super::call_site::CallSite;
use super::super::item::Item;
use super::super::limits::{FUEL, UsageMeter};
use super::scalars::write;
use super::stack::SPARE;
use super::trace::record_trace;
use super::{
    Allocator, CLocale, VmData, allocator, layout, panics, vm_data, weak_tables, with_frame,
};

/// A Lua state whose memory and instructions are metered. It must have no coroutines.
pub(crate) struct Vm {
    lua: Lua,
    /// A Lua function whose only upvalue is the fuel: the instructions that rewritten code may
    /// still run before it reports to the meter.
    fuel: Function,
    fuel_address: usize,
}

pub(crate) struct Thrown {
    pub value: Value,
    pub trace: Vec<CallSite>,
}

impl Vm {
    pub fn new(libraries: mlua::StdLib) -> mlua::Result<Self> {
        let lua = Lua::new_with(libraries, mlua::LuaOptions::default())?;
        // With any limit set, mlua protects its own calls against a refused allocation.
        lua.set_memory_limit(isize::MAX as usize)?;
        weak_tables::disable(&lua)?;
        let fuel: Function = lua.load("local fuel = 0 return function() return fuel end").eval()?;
        let state = lua.state();
        lua.set_app_data(Box::new(VmData {
            meter: UsageMeter::new(lua.used_memory()),
            // SAFETY: the state is open, and nothing else can reach it yet.
            allocator: unsafe { Allocator::of(state) },
            ages: Default::default(),
            trace: Default::default(),
            natives: Default::default(),
            panic: Default::default(),
        }));
        let data = ptr::from_ref::<VmData>(&lua.app_data_ref::<Box<VmData>>().expect("stored"));
        // SAFETY: as above; the extra space holds one pointer, and mlua leaves it alone.
        unsafe {
            ffi::lua_getextraspace(state).cast::<*const VmData>().write(data);
            allocator::install(state);
            // Most of a callback's garbage dies with the call, and `memory` is mostly old. Zeros
            // keep Lua's own settings.
            ffi::lua_gc(state, ffi::LUA_GCGEN, 0 as c_int, 0 as c_int);
        }
        Ok(Self { lua, fuel_address: fuel.to_pointer().expose_provenance(), fuel })
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    #[inline]
    pub fn meter<R>(&self, read: impl FnOnce(&UsageMeter) -> R) -> R {
        // SAFETY: the lock is held.
        self.lua.exec_raw_lua(|raw| read(unsafe { &vm_data(raw.state()).meter }))
    }

    /// Forgets the instructions run since they were last counted.
    #[inline]
    pub fn refuel(&self) {
        // SAFETY: the lock is held, and `fuel` keeps the function and its upvalue alive.
        self.lua
            .exec_raw_lua(|_| unsafe { layout::set_first_upvalue(self.fuel_address, FUEL.into()) });
    }

    /// Makes a function's upvalue of that name, if it has one, the shared count.
    pub fn connect(&self, function: &Function, name: &str) -> mlua::Result<()> {
        with_frame(&self.lua, |frame| {
            let [function, fuel] = [function, &self.fuel]
                .map(|it| frame.import(&self.lua, &Value::Function(it.clone())));
            let mut names = (1..=u8::MAX).map_while(|number| frame.captured(function, number));
            if let Some(index) = names.position(|captured| captured.0 == name) {
                let number = index as c_int + 1;
                // SAFETY: both are Lua functions, and have those upvalues.
                unsafe { ffi::lua_upvaluejoin(frame.state(), function.0, number, fuel.0, 1) };
            }
        })
    }

    /// The first result of a call, or what it threw and from where. A call within a call shares
    /// the outer one's budget. The flag tells whether the call cache must be cleared.
    ///
    /// # Panics
    /// If a native function did.
    #[inline]
    pub fn call<const N: usize>(
        &self,
        f: &Function,
        scalars: [Item<'_>; N],
        args: impl IntoLuaMulti,
    ) -> (Result<Value, Box<Thrown>>, bool) {
        let _locale = CLocale::enter();
        // SAFETY: the lock is held, there is room for the handler, `f` and the
        // scalars, mlua makes room for the other arguments, and the stack is put back as it was.
        // Lua calls Rust only through `native` and mlua, which both catch a panic.
        self.lua.exec_raw_lua(|raw| unsafe {
            let state = raw.state();
            let VmData { meter, trace, .. } = vm_data(state);
            let top = layout::top(state);
            let thrown =
                |value| (Err(Box::new(Thrown { value, trace: trace.take() })), meter.is_idle());
            if meter.has_panicked() {
                panics::resume(state);
                return thrown(Value::Nil);
            } else if ffi::lua_checkstack(state, SPARE + 2 + N as c_int) == 0 {
                return thrown(Value::Error(Box::new(mlua::Error::StackError)));
            }
            ffi::lua_pushcfunction(state, record_trace);
            let pushed = raw.push(f).and_then(|()| {
                scalars.into_iter().for_each(|scalar| write(state, scalar));
                args.push_into_stack_multi(raw)
            });
            let outcome = match pushed {
                Err(error) => thrown(Value::Error(Box::new(error))),
                Ok(count) => {
                    if meter.begin_call() {
                        self.refuel();
                    }
                    let status = ffi::lua_pcall(state, N as c_int + count, 1, top + 1);
                    meter.check_memory(|| _ = ffi::lua_gc(state, ffi::LUA_GCCOLLECT));
                    meter.end_call();
                    if status != ffi::LUA_OK || meter.is_halted() {
                        let value = meter.granting(|| raw.pop_value());
                        ffi::lua_settop(state, top);
                        panics::resume(state);
                        thrown(value)
                    } else if ffi::lua_type(state, -1) == ffi::LUA_TNIL {
                        (Ok(Value::Nil), meter.take_cache_used())
                    } else {
                        (Ok(raw.pop_value()), meter.take_cache_used())
                    }
                }
            };
            ffi::lua_settop(state, top);
            outcome
        })
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // SAFETY: the lock is held.
        self.lua.exec_raw_lua(|raw| unsafe { allocator::uninstall(raw.state()) });
    }
}
