//! Lua's C API behind a safe face. This is the crate's only `unsafe`, and speed is its reason: a
//! small callback costs several times as much through mlua's userdata.
//!
//! Lua raises errors with `longjmp`, which must not pass a Rust value that has a destructor. So no
//! method of [`Frame`] can raise: each checks its operands, calls are protected, and the allocator
//! grants whatever a method asks for. Only the `extern` functions here raise, holding nothing.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, with_exposed_provenance_mut as pointer};

use mlua::ffi::{self, lua_State};
use mlua::{Function, IntoLuaMulti, LightUserData, Lua, MaybeSend, MultiValue, Value};

use super::frame::{Call, Item, Returned, Slot};
use super::limits::{FUEL, Meter, TRACED_CALLS};
use super::pool::Pool;

/// Anything that need only be dropped.
trait Kept: MaybeSend {}
impl<T: MaybeSend> Kept for T {}

/// Owned by the Lua state's app data, so it outlives `lua_close`, and used under the state's lock.
struct Context {
    meter: Meter,
    /// mlua's allocator and its argument, by address.
    allocator: (ffi::lua_Alloc, usize),
    pool: Pool,
    /// The stack at the last error.
    trace: RefCell<Vec<Call>>,
    natives: RefCell<Vec<Box<dyn Kept>>>,
}

/// # Safety
/// `state` belongs to a [`Vm`], and is locked and open for as long as the result is used.
unsafe fn context<'a>(state: *mut lua_State) -> &'a Context {
    unsafe { &**ffi::lua_getextraspace(state).cast::<*const Context>() }
}

/// A Lua state whose memory and instructions are metered. It must have no coroutines.
pub(super) struct Vm {
    lua: Lua,
    /// A Lua function whose only upvalue is the count that all rewritten code shares.
    tank: Function,
}

impl Vm {
    pub fn new(lua: Lua) -> mlua::Result<Self> {
        // With any limit set, mlua protects its own calls against a refused allocation.
        lua.set_memory_limit(isize::MAX as usize)?;
        let (state, mut argument) = (lua.state(), ptr::null_mut());
        // SAFETY: the state is open, and nothing else can reach it yet.
        let allocator = unsafe { ffi::lua_getallocf(state, &mut argument) };
        lua.set_app_data(Box::new(Context {
            meter: Meter::new(lua.used_memory()),
            allocator: (allocator, argument.expose_provenance()),
            pool: Pool::new(),
            trace: RefCell::default(),
            natives: RefCell::default(),
        }));
        let context =
            ptr::from_ref::<Context>(&lua.app_data_ref::<Box<Context>>().expect("stored"));
        // SAFETY: as above; the extra space holds one pointer, and mlua leaves it alone.
        unsafe {
            ffi::lua_getextraspace(state).cast::<*const Context>().write(context);
            ffi::lua_setallocf(state, allocate, context.cast_mut().cast());
        }
        let tank = lua.load("local fuel = 0 return function() return fuel end").eval()?;
        Ok(Self { lua, tank })
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    #[inline]
    pub fn meter<R>(&self, read: impl FnOnce(&Meter) -> R) -> R {
        // SAFETY: the lock is held.
        self.lua.exec_raw_lua(|raw| read(unsafe { &context(raw.state()).meter }))
    }

    /// Forgets the instructions run since they were last counted.
    pub fn refuel(&self) -> mlua::Result<()> {
        // SAFETY: mlua protects this, with the tank as the only value on the stack.
        unsafe { self.lua.exec_raw(&self.tank, |state| fill(state, 1)) }
    }

    /// Makes a function's upvalue of that name, if it has one, the shared count.
    pub fn connect(&self, function: &Function, name: &str) -> mlua::Result<()> {
        with_frame(&self.lua, |frame| {
            let [function, tank] = [function, &self.tank]
                .map(|it| frame.import(&self.lua, &Value::Function(it.clone())));
            let mut names = (1..=u8::MAX).map_while(|number| frame.captured(function, number));
            if let Some(index) = names.position(|captured| captured.0 == name) {
                // SAFETY: both are Lua functions, and have those upvalues.
                unsafe {
                    ffi::lua_upvaluejoin(frame.state, function.0, index as c_int + 1, tank.0, 1)
                };
            }
        })
    }

    /// The first result of a call, or what it threw and from where. A call within a call shares
    /// the outer one's budget. The flag tells whether it is time to tidy up.
    #[inline]
    pub fn call<const N: usize>(
        &self,
        f: &Function,
        scalars: [Item<'_>; N],
        args: impl IntoLuaMulti,
    ) -> (Result<Value, Box<Thrown>>, bool) {
        // SAFETY: the lock is held, there is room for the tank, the handler, the function and the
        // scalars, mlua makes room for the other arguments, and the stack is put back as it was.
        self.lua.exec_raw_lua(|raw| unsafe {
            let state = raw.state();
            let (Context { meter, trace, .. }, top) = (context(state), ffi::lua_gettop(state));
            let thrown =
                |value| (Err(Box::new(Thrown { value, trace: trace.take() })), meter.is_idle());
            if ffi::lua_checkstack(state, SPARE + 3 + N as c_int) == 0 {
                return thrown(Value::Error(Box::new(mlua::Error::StackError)));
            }
            ffi::lua_pushcfunction(state, record_trace);
            let pushed = raw.push(&self.tank).and_then(|()| raw.push(f)).and_then(|()| {
                scalars.into_iter().for_each(|scalar| write(state, scalar));
                args.push_into_stack_multi(raw)
            });
            let outcome = match pushed {
                Err(error) => thrown(Value::Error(Box::new(error))),
                Ok(count) => {
                    if meter.begin_call() {
                        fill(state, top + 2);
                    }
                    let status = ffi::lua_pcall(state, N as c_int + count, 1, top + 1);
                    meter.check_memory(|| _ = ffi::lua_gc(state, ffi::LUA_GCCOLLECT));
                    meter.end_call();
                    if status != ffi::LUA_OK || meter.is_halted() {
                        thrown(meter.granting(|| raw.pop_value()))
                    } else if ffi::lua_type(state, -1) == ffi::LUA_TNIL {
                        (Ok(Value::Nil), meter.take_untidy())
                    } else {
                        (Ok(raw.pop_value()), meter.take_untidy())
                    }
                }
            };
            ffi::lua_settop(state, top);
            outcome
        })
    }
}

impl Drop for Vm {
    /// mlua frees its allocator's data only if it finds that allocator in place.
    fn drop(&mut self) {
        // SAFETY: the lock is held, and every block came from this allocator.
        self.lua.exec_raw_lua(|raw| unsafe {
            let Context { allocator: (inner, argument), pool, .. } = context(raw.state());
            let argument = pointer(*argument);
            ffi::lua_setallocf(raw.state(), *inner, argument);
            pool.drain(|block, size| _ = inner(argument, pointer(block), size, 0));
        });
    }
}

pub(super) struct Thrown {
    pub value: Value,
    pub trace: Vec<Call>,
}

unsafe extern "C" fn allocate(
    context: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `Vm::new` gave this pointer. A block is reused only at exactly its own size, and any
    // other request is passed on unchanged.
    unsafe {
        let Context { meter, allocator: (inner, argument), pool, .. } = &*context.cast::<Context>();
        if block.is_null() {
            if new == 0 || !meter.resize(0, new) {
                return ptr::null_mut();
            } else if let Some(block) = pool.take(new) {
                return pointer(block);
            }
        } else if !meter.resize(old, new) || (new == 0 && pool.keep(block.expose_provenance(), old))
        {
            return ptr::null_mut();
        }
        inner(pointer(*argument), block, old, new)
    }
}

/// # Safety
/// `tank` is the index of a [`Vm`]'s tank, and there is room for one value.
#[inline]
unsafe fn fill(state: *mut lua_State, tank: c_int) {
    unsafe {
        ffi::lua_pushinteger(state, FUEL.into());
        ffi::lua_setupvalue(state, tank, 1);
    }
}

/// Notes where an error was raised, or where a limit was first passed, and keeps the error.
unsafe extern "C-unwind" fn record_trace(state: *mut lua_State) -> c_int {
    // SAFETY: this only reads the stack.
    unsafe {
        let Context { meter, trace, .. } = context(state);
        if !meter.is_halted() || trace.borrow().is_empty() {
            trace.replace(calls(state, TRACED_CALLS));
        }
    }
    1
}

unsafe fn calls(state: *mut lua_State, most: usize) -> Vec<Call> {
    // SAFETY: `lua_getinfo` fills these fields with null or with text, and pushes nothing.
    unsafe {
        let text = |text: *const c_char| {
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        };
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        let levels = (0..).map_while(|level| {
            (ffi::lua_getstack(state, level, &mut info) != 0).then(|| {
                ffi::lua_getinfo(state, c"Sln".as_ptr(), &mut info);
                Call::new(&text(info.source)?, info.currentline, text(info.name))
            })
        });
        levels.flatten().take(most).collect()
    }
}

/// A Lua function that runs `body`, with none of mlua's overhead. An `Err` is raised at the line of
/// the calling script. `body` lives as long as the state, so make each function once.
pub(crate) fn native<F>(lua: &Lua, upvalues: &[Value], body: F) -> mlua::Result<Function>
where
    F: Fn(&mut Frame) -> Result<Returned, String> + MaybeSend + 'static,
{
    let context = lua.app_data_ref::<Box<Context>>().expect("a sandbox's state");
    let body = std::sync::Arc::new(Keep(body));
    let address = LightUserData(ptr::from_ref::<F>(&body.0).cast_mut().cast());
    context.natives.borrow_mut().push(Box::new(body));
    let count = u8::try_from(upvalues.len() + 1).expect("at most 254 upvalues");
    let upvalues: MultiValue = upvalues.iter().cloned().collect();
    // SAFETY: mlua protects this, with exactly the upvalues on the stack.
    unsafe {
        lua.exec_raw((address, upvalues), |state| {
            ffi::lua_pushcclosure(state, run_native::<F>, count.into());
        })
    }
}

/// A native function's body, at a fixed address.
struct Keep<F>(F);

// SAFETY: a body is only ever run under the state's lock.
unsafe impl<F: Send> Sync for Keep<F> {}

unsafe extern "C-unwind" fn run_native<F>(state: *mut lua_State) -> c_int
where
    F: Fn(&mut Frame) -> Result<Returned, String>,
{
    // SAFETY: upvalue 1 is the body, which `native` keeps alive. Lua gives a C function
    // `LUA_MINSTACK` free slots. Nothing with a destructor is alive where Lua may raise.
    unsafe {
        let body = &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)).cast::<F>();
        let mut frame = Frame::new(state, 0, true);
        let returned = match catch_unwind(AssertUnwindSafe(|| body(&mut frame))) {
            Ok(Ok(returned)) => returned,
            Ok(Err(message)) => frame.failure(message),
            Err(_) => frame.failure("npcsim failed within; please report this".into()),
        };
        frame.room.set(frame.room.get() + 1);
        match returned {
            Returned::Last(count) => c_int::from(count).min(frame.top.get()),
            Returned::Slot(slot) => {
                if slot.0 != frame.top.get() || slot == Slot::NIL {
                    frame.copy(slot);
                }
                1
            }
            Returned::Raise(slot) => {
                frame.copy(slot);
                ffi::lua_error(state)
            }
            Returned::Call(function) => {
                assert!((1..=frame.top.get()).contains(&function.0));
                ffi::lua_call(state, frame.top.get() - function.0, ffi::LUA_MULTRET);
                ffi::lua_gettop(state) - function.0 + 1
            }
            Returned::Stock(function) => {
                let index = frame.typed(function, ffi::LUA_TFUNCTION).expect("a function");
                assert!(ffi::lua_getupvalue(state, index, 1).is_null(), "it must have no upvalues");
                let stock = ffi::lua_tocfunction(state, index).expect("a C function");
                frame.reserve(ffi::LUA_MINSTACK as usize).map_or(0, |()| stock(state))
            }
        }
    }
}

/// Runs `body` with an empty frame, for work that is too fine-grained for mlua.
pub(super) fn with_frame<R>(lua: &Lua, body: impl FnOnce(&mut Frame) -> R) -> mlua::Result<R> {
    assert!(lua.app_data_ref::<Box<Context>>().is_some(), "a sandbox's state");
    // SAFETY: the lock is held, the frame gets the room it expects, and the stack is put back.
    lua.exec_raw_lua(|raw| unsafe {
        let (state, base) = (raw.state(), ffi::lua_gettop(raw.state()));
        if ffi::lua_checkstack(state, ffi::LUA_MINSTACK) == 0 {
            return Err(mlua::Error::StackError);
        }
        let result = body(&mut Frame::new(state, base, false));
        ffi::lua_settop(state, base);
        Ok(result)
    })
}

/// A native function's part of the Lua stack: its arguments, then what it has pushed.
///
/// There is room for 16 pushes; [`Frame::reserve`] makes more. Whatever could free a string takes
/// `&mut self`, so borrowed text stays valid. While a frame is borrowed, use no outer frame, and
/// change no table through mlua.
pub(crate) struct Frame {
    state: *mut lua_State,
    base: c_int,
    arguments: c_int,
    top: Cell<c_int>,
    /// The highest index that may be pushed, which leaves `SPARE` slots for a method's own use.
    room: Cell<c_int>,
    has_upvalues: bool,
    /// What the last failed call threw.
    thrown: Option<Slot>,
}

const SPARE: c_int = 4;

// SAFETY, for every block below: the state is locked while a frame exists; `at` and `typed` admit
// only live indices of the right type; `grow` checks for room; and what allocates runs `granting`.
impl Frame {
    #[inline]
    unsafe fn new(state: *mut lua_State, base: c_int, has_upvalues: bool) -> Self {
        let top = unsafe { ffi::lua_gettop(state) };
        let (room, arguments) = (Cell::new(top + ffi::LUA_MINSTACK - SPARE), top - base);
        Self { state, base, arguments, top: Cell::new(top), room, has_upvalues, thrown: None }
    }

    #[inline]
    fn at(&self, Slot(index): Slot) -> Option<c_int> {
        debug_assert_eq!(self.top.get(), unsafe { ffi::lua_gettop(self.state) });
        let upvalue = self.has_upvalues && index < ffi::lua_upvalueindex(1);
        (upvalue || (index > self.base && index <= self.top.get())).then_some(index)
    }

    #[inline]
    fn typed(&self, slot: Slot, kind: c_int) -> Option<c_int> {
        self.at(slot).filter(|&index| unsafe { ffi::lua_type(self.state, index) } == kind)
    }

    #[inline]
    fn table_at(&self, slot: Slot) -> c_int {
        self.typed(slot, ffi::LUA_TTABLE).expect("a table")
    }

    /// Runs `push`, which leaves exactly one more value on the stack.
    #[inline(always)]
    fn grow<R>(&self, push: impl FnOnce(*mut lua_State) -> R) -> Slot {
        assert!(self.top.get() < self.room.get(), "no room was reserved");
        push(self.state);
        self.top.set(self.top.get() + 1);
        self.last()
    }

    #[cold]
    fn failure(&mut self, message: String) -> Returned {
        if self.meter().is_halted() {
            unsafe { record_trace(self.state) };
        }
        if let Some(thrown) = self.thrown.filter(|_| message.is_empty()) {
            self.replace(Slot(1), thrown);
            self.truncate(Slot(1));
            return Returned::Raise(Slot(1));
        }
        self.truncate(Slot::NIL);
        let place =
            unsafe { calls(self.state, 1) }.pop().map(|call| call.prefix()).unwrap_or_default();
        Returned::Raise(self.push((place + &message).as_str()))
    }

    #[inline]
    pub(super) fn meter(&self) -> &Meter {
        unsafe { &context(self.state).meter }
    }

    pub(super) fn collect_garbage(&self) {
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT) };
    }

    /// How many arguments were given.
    #[inline]
    pub fn count(&self) -> usize {
        self.arguments as usize
    }

    /// An argument, from 1. One that was not given is nil.
    #[inline]
    pub fn arg(&self, number: usize) -> Slot {
        if number <= self.count() { Slot(number as c_int) } else { Slot::NIL }
    }

    /// One of the values given to [`native`], from 0.
    #[inline]
    pub fn upvalue(&self, index: u8) -> Slot {
        Slot(ffi::lua_upvalueindex(c_int::from(index.min(253)) + 2))
    }

    /// The slot pushed last.
    #[inline]
    pub fn last(&self) -> Slot {
        Slot(self.top.get())
    }

    /// Makes room for `count` more pushes.
    #[inline]
    pub fn reserve(&self, count: usize) -> Result<(), String> {
        let count = count.min(ffi::LUAI_MAXSTACK as usize) as c_int;
        if self.top.get() + count > self.room.get() {
            if unsafe { ffi::lua_checkstack(self.state, count + SPARE) } == 0 {
                return Err("stack overflow".into());
            }
            self.room.set(self.top.get() + count);
        }
        Ok(())
    }

    /// Drops every slot after `last`.
    #[inline]
    pub fn truncate(&mut self, last: Slot) {
        self.top.set(last.0.clamp(self.base, self.top.get()));
        unsafe { ffi::lua_settop(self.state, self.top.get()) };
    }

    #[inline(always)]
    pub fn item(&self, slot: Slot) -> Item<'_> {
        self.at(slot).map_or(Item::Nil, |index| unsafe { read(self.state, index) })
    }

    #[inline]
    pub fn is_nil(&self, slot: Slot) -> bool {
        self.at(slot)
            .is_none_or(|index| unsafe { ffi::lua_type(self.state, index) } <= ffi::LUA_TNIL)
    }

    #[inline]
    pub fn is_table(&self, slot: Slot) -> bool {
        self.typed(slot, ffi::LUA_TTABLE).is_some()
    }

    /// A number, whole or not, which may be NaN or infinite.
    #[inline]
    pub fn number(&self, slot: Slot) -> Option<f64> {
        Some(unsafe { ffi::lua_tonumber(self.state, self.typed(slot, ffi::LUA_TNUMBER)?) })
    }

    /// A whole number, even if it is a float.
    #[inline]
    pub fn integer(&self, slot: Slot) -> Option<i64> {
        let (index, mut is_whole) = (self.typed(slot, ffi::LUA_TNUMBER)?, 0);
        let number = unsafe { ffi::lua_tointegerx(self.state, index, &mut is_whole) };
        (is_whole != 0).then_some(number)
    }

    #[inline]
    pub fn bytes(&self, slot: Slot) -> Option<&[u8]> {
        Some(unsafe { read_text(self.state, self.typed(slot, ffi::LUA_TSTRING)?) })
    }

    #[inline]
    pub fn handle(&self, slot: Slot) -> Option<usize> {
        let index = self.typed(slot, ffi::LUA_TLIGHTUSERDATA)?;
        Some(unsafe { ffi::lua_touserdata(self.state, index) }.addr())
    }

    /// Pushes a scalar. Any other item pushes nil.
    #[inline]
    pub fn push<'a>(&self, item: impl Into<Item<'a>>) -> Slot {
        let item = item.into();
        self.grow(|state| unsafe { write(state, item) })
    }

    #[inline]
    pub fn copy(&self, slot: Slot) -> Slot {
        match self.at(slot) {
            Some(index) => self.grow(|state| unsafe { ffi::lua_pushvalue(state, index) }),
            None => self.push(Item::Nil),
        }
    }

    /// Overwrites a slot of the stack.
    #[inline]
    pub(super) fn replace(&mut self, slot: Slot, value: Slot) {
        let (from, to) =
            self.at(value).zip(self.at(slot).filter(|to| *to > 0)).expect("live slots");
        unsafe { ffi::lua_copy(self.state, from, to) };
    }

    /// The number that Lua's arithmetic would take, which may be written as text.
    #[inline]
    pub(super) fn coerce(&self, slot: Slot) -> Option<f64> {
        let mut is_number = 0;
        let number = unsafe { ffi::lua_tonumberx(self.state, self.at(slot)?, &mut is_number) };
        (is_number != 0).then_some(number)
    }

    /// Joins the last `count` slots, all text or numbers, into one text.
    pub(super) fn concat(&mut self, count: usize) -> Slot {
        let first = self.top.get() - count as c_int + 1;
        assert!(count > 1 && (first..=self.top.get()).all(|at| self.item(Slot(at)).is_wordy()));
        self.meter().granting(|| unsafe { ffi::lua_concat(self.state, count as c_int) });
        self.top.set(first);
        self.last()
    }

    /// Pushes an empty table with room for a sequence and for other keys.
    pub fn table(&self, sequence: usize, others: usize) -> Slot {
        let size = |count: usize| count.min(1 << 24) as c_int;
        let create = |state| unsafe { ffi::lua_createtable(state, size(sequence), size(others)) };
        self.meter().granting(|| self.grow(create))
    }

    /// Pushes a new list of scalars.
    pub fn list<'a>(&self, items: impl ExactSizeIterator<Item = Item<'a>>) -> Slot {
        let list = self.table(items.len(), 0);
        for (item, index) in items.zip(1..) {
            unsafe { write(self.state, item) };
            self.meter().granting(|| unsafe { ffi::lua_rawseti(self.state, list.0, index) });
        }
        list
    }

    /// Pushes `table[key]` with no metamethods; nil if `table` is not one.
    #[inline]
    pub fn raw_get(&self, table: Slot, key: Slot) -> Slot {
        let Some((table, key)) = self.typed(table, ffi::LUA_TTABLE).zip(self.at(key)) else {
            return self.push(Item::Nil);
        };
        self.grow(|state| unsafe {
            ffi::lua_pushvalue(state, key);
            ffi::lua_rawget(state, table)
        })
    }

    /// The same for a scalar key.
    #[inline]
    pub fn raw_field<'a>(&self, table: Slot, key: impl Into<Item<'a>>) -> Slot {
        let key = key.into();
        match self.typed(table, ffi::LUA_TTABLE) {
            Some(table) => self.grow(|state| unsafe { read_field(state, table, key) }),
            None => self.push(Item::Nil),
        }
    }

    /// Gives `search` a test of whether `table[index]` is set.
    #[inline]
    pub(super) fn probe<R>(
        &self,
        table: Slot,
        search: impl FnOnce(&dyn Fn(i64) -> bool) -> R,
    ) -> R {
        let (table, top) = (self.table_at(table), self.top.get());
        // Popping costs as much as a look-up, so it waits until the room is used up.
        let pop = || unsafe { ffi::lua_settop(self.state, top) };
        let result = search(&|index| {
            if self.top.get() >= self.room.get() {
                pop();
                self.top.set(top);
            }
            self.top.set(self.top.get() + 1);
            unsafe { ffi::lua_rawgeti(self.state, table, index) != ffi::LUA_TNIL }
        });
        pop();
        self.top.set(top);
        result
    }

    /// Sets `table[key]` with no metamethods. `table` must be one, and not frozen.
    #[inline]
    pub fn raw_set(&mut self, table: Slot, key: Slot, value: Slot) -> Result<(), String> {
        let table = self.table_at(table);
        match self.item(key) {
            Item::Nil => return Err("table index is nil".into()),
            Item::Float(number) if number.is_nan() => return Err("table index is NaN".into()),
            _ => self.meter().granting(|| unsafe {
                let value = self.at(value);
                ffi::lua_pushvalue(self.state, key.0);
                value.map_or_else(
                    || write(self.state, Item::Nil),
                    |at| ffi::lua_pushvalue(self.state, at),
                );
                ffi::lua_rawset(self.state, table);
            }),
        }
        Ok(())
    }

    /// Adds `table[key]` to the end of `list`.
    pub(super) fn append_field(&self, list: Slot, table: Slot, key: Item<'_>) {
        let (list, table) = (self.table_at(list), self.table_at(table));
        unsafe {
            read_field(self.state, table, key);
            let end = ffi::lua_rawlen(self.state, list) as i64;
            self.meter().granting(|| ffi::lua_rawseti(self.state, list, end + 1));
        }
    }

    /// Visits keys, and their values if asked, while `visit` says to go on, in an order that differs between runs.
    #[inline]
    pub(super) fn walk<'a, const VALUES: bool>(
        &'a self,
        table: Slot,
        mut visit: impl FnMut(Item<'a>, Item<'a>) -> bool,
    ) {
        let (table, top) = (self.table_at(table), self.top.get());
        unsafe {
            ffi::lua_pushnil(self.state);
            while ffi::lua_next(self.state, table) != 0
                && visit(
                    read(self.state, top + 1),
                    if VALUES { read(self.state, top + 2) } else { Item::Nil },
                )
            {
                assert_eq!(self.top.get(), top, "`visit` must leave the frame alone");
                ffi::lua_settop(self.state, top + 1);
            }
            ffi::lua_settop(self.state, top);
        }
    }

    /// Pushes the metatable that Lua itself uses, if there is one.
    #[inline]
    pub(super) fn metatable(&self, slot: Slot) -> Option<Slot> {
        let found = unsafe { ffi::lua_getmetatable(self.state, self.at(slot)?) } != 0;
        found.then(|| self.grow(|_| ()))
    }

    pub(super) fn set_metatable(&self, table: Slot, metatable: Slot) {
        let table = self.table_at(table);
        unsafe {
            match self.typed(metatable, ffi::LUA_TTABLE) {
                Some(index) => ffi::lua_pushvalue(self.state, index),
                None => ffi::lua_pushnil(self.state),
            }
            ffi::lua_setmetatable(self.state, table);
        }
    }

    /// Calls `function` on all the slots after it, and leaves its first result in their place.
    /// Return an `Err` as it is, to throw the same error onwards.
    #[inline]
    pub(super) fn call(&mut self, function: Slot) -> Result<Slot, String> {
        assert!(function.0 > self.base && function.0 <= self.top.get());
        let status = unsafe { ffi::lua_pcall(self.state, self.top.get() - function.0, 1, 0) };
        self.top.set(function.0);
        self.thrown = (status != ffi::LUA_OK).then_some(function);
        if status == ffi::LUA_OK { Ok(function) } else { Err(String::new()) }
    }

    /// Pushes a function that performs an operation as Lua would, with metamethods.
    pub(super) fn operator(&self, operator: Operator) -> Slot {
        unsafe extern "C-unwind" fn perform<const OPERATOR: u8>(state: *mut lua_State) -> c_int {
            unsafe {
                ffi::lua_settop(state, if OPERATOR == Operator::Set as u8 { 3 } else { 2 });
                if OPERATOR == Operator::Get as u8 {
                    ffi::lua_gettable(state, 1);
                } else if OPERATOR == Operator::Set as u8 {
                    ffi::lua_settable(state, 1);
                } else {
                    ffi::lua_pushboolean(state, ffi::lua_compare(state, 1, 2, ffi::LUA_OPLT));
                }
            }
            1
        }
        let function = match operator {
            Operator::Get => perform::<{ Operator::Get as u8 }>,
            Operator::Set => perform::<{ Operator::Set as u8 }>,
            Operator::Less => perform::<{ Operator::Less as u8 }>,
        };
        self.grow(|state| unsafe { ffi::lua_pushcfunction(state, function) })
    }

    /// Turns the last `count` slots into the upvalues of a new copy of a [`native`] function.
    #[inline]
    pub(super) fn bind(&mut self, function: Slot, count: u8) -> Slot {
        let index = self.typed(function, ffi::LUA_TFUNCTION).expect("a function");
        let first = self.top.get() - c_int::from(count) + 1;
        assert!(first > self.base && first <= self.top.get() && count < u8::MAX);
        self.meter().granting(|| unsafe {
            let code = ffi::lua_tocfunction(self.state, index).expect("a native function");
            assert!(!ffi::lua_getupvalue(self.state, index, 1).is_null(), "a native function");
            ffi::lua_insert(self.state, first);
            ffi::lua_pushcclosure(self.state, code, c_int::from(count) + 1);
        });
        self.top.set(first);
        self.last()
    }

    /// The name of a Lua function's upvalue, from 1, with its value pushed.
    pub(super) fn captured(&self, function: Slot, number: u8) -> Option<(String, Slot)> {
        let name =
            unsafe { ffi::lua_getupvalue(self.state, self.script_at(function)?, number.into()) };
        let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) })?;
        Some((name.to_string_lossy().into_owned(), self.grow(|_| ())))
    }

    /// Sets a Lua function's upvalue, for every function that shares it.
    pub(super) fn set_captured(&mut self, function: Slot, number: u8, value: Slot) {
        let (function, value) = self.script_at(function).zip(self.at(value)).expect("live slots");
        unsafe {
            ffi::lua_pushvalue(self.state, value);
            ffi::lua_setupvalue(self.state, function, number.into());
            ffi::lua_settop(self.state, self.top.get());
        }
    }

    fn script_at(&self, function: Slot) -> Option<c_int> {
        let index = self.typed(function, ffi::LUA_TFUNCTION)?;
        (unsafe { ffi::lua_iscfunction(self.state, index) } == 0).then_some(index)
    }

    /// Pushes one of mlua's values.
    pub fn import(&self, lua: &Lua, value: &Value) -> Slot {
        assert_eq!(lua.state(), self.state);
        let push = || lua.exec_raw_lua(|raw| unsafe { raw.push_value(value) });
        self.grow(|_| self.meter().granting(push).expect("memory is granted"))
    }

    /// A slot as one of mlua's values.
    pub fn export(&self, lua: &Lua, slot: Slot) -> Value {
        assert_eq!(lua.state(), self.state);
        let Some(index) = self.at(slot) else { return Value::Nil };
        unsafe { ffi::lua_pushvalue(self.state, index) };
        self.meter().granting(|| lua.exec_raw_lua(|raw| unsafe { raw.pop_value() }))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Get,
    Set,
    Less,
}

/// # Safety
/// `index` is acceptable to Lua, and the value stays reachable for `'a`.
#[inline(always)]
unsafe fn read<'a>(state: *mut lua_State, index: c_int) -> Item<'a> {
    unsafe {
        let address = || ffi::lua_topointer(state, index).addr();
        match ffi::lua_type(state, index) {
            ffi::LUA_TNONE | ffi::LUA_TNIL => Item::Nil,
            ffi::LUA_TBOOLEAN => Item::Bool(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TNUMBER if ffi::lua_isinteger(state, index) != 0 => {
                Item::Int(ffi::lua_tointeger(state, index))
            }
            ffi::LUA_TNUMBER => Item::Float(ffi::lua_tonumber(state, index)),
            ffi::LUA_TSTRING => Item::Text(read_text(state, index)),
            ffi::LUA_TLIGHTUSERDATA => Item::Handle(address()),
            ffi::LUA_TTABLE => Item::Table(address()),
            ffi::LUA_TFUNCTION => Item::Function(address()),
            _ => Item::Other(address()),
        }
    }
}

/// # Safety
/// As for [`read`], and the value is a string.
#[inline(always)]
unsafe fn read_text<'a>(state: *mut lua_State, index: c_int) -> &'a [u8] {
    let mut length = 0;
    unsafe {
        std::slice::from_raw_parts(ffi::lua_tolstring(state, index, &mut length).cast(), length)
    }
}

/// # Safety
/// `state` belongs to a [`Vm`] and has room for one value.
#[inline(always)]
unsafe fn write(state: *mut lua_State, item: Item<'_>) {
    unsafe {
        match item {
            Item::Bool(flag) => ffi::lua_pushboolean(state, flag.into()),
            Item::Int(number) => ffi::lua_pushinteger(state, number),
            Item::Float(number) => ffi::lua_pushnumber(state, number),
            Item::Text(text) => context(state).meter.granting(|| {
                ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
            }),
            Item::Handle(id) => ffi::lua_pushlightuserdata(state, ptr::without_provenance_mut(id)),
            _ => ffi::lua_pushnil(state),
        }
    }
}

/// # Safety
/// As for [`write`], and `table` is the absolute index of a table.
#[inline(always)]
unsafe fn read_field(state: *mut lua_State, table: c_int, key: Item<'_>) -> c_int {
    unsafe {
        if let Item::Int(index) = key {
            return ffi::lua_rawgeti(state, table, index);
        }
        write(state, key);
        ffi::lua_rawget(state, table)
    }
}
