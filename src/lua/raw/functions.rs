//! Calling functions, making closures, and reaching what they capture.

use std::ffi::{CStr, c_int};

use mlua::ffi::{self, lua_State};

use super::super::item::StackIndex;
use super::Frame;

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    Get,
    Set,
    Less,
}

impl Frame {
    /// Calls `function` on all the slots after it, and leaves its first result in their place.
    /// Return an `Err` as it is, to throw the same error onwards.
    #[inline]
    pub fn call(&mut self, function: StackIndex) -> Result<StackIndex, String> {
        assert!(self.holds(function), "a slot of the stack");
        let (state, arguments) = (self.own_stack(), self.last().0 - function.0);
        // SAFETY: the call is protected, takes only slots of this frame, and leaves one value.
        let status = unsafe { ffi::lua_pcall(state, arguments, 1, 0) };
        self.collapse(function);
        self.thrown = (status != ffi::LUA_OK).then_some(function);
        if status == ffi::LUA_OK { Ok(function) } else { Err(String::new()) }
    }

    /// Pushes a function that performs an operation as Lua would, with metamethods.
    pub fn operator(&self, operator: Operator) -> StackIndex {
        let function = match operator {
            Operator::Get => perform::<{ Operator::Get as u8 }>,
            Operator::Set => perform::<{ Operator::Set as u8 }>,
            Operator::Less => perform::<{ Operator::Less as u8 }>,
        };
        // SAFETY: there is a free slot, and a function with no upvalues needs no memory.
        self.grow(|state| unsafe { ffi::lua_pushcfunction(state, function) })
    }

    /// Turns the last `count` slots into the upvalues of a new copy of a `native` function.
    #[inline]
    pub(in super::super) fn bind(&mut self, function: StackIndex, count: u8) -> StackIndex {
        let index = self.typed(function, ffi::LUA_TFUNCTION).expect("a function");
        let (state, first) = (self.own_stack(), StackIndex(self.last().0 - c_int::from(count) + 1));
        assert!(self.holds(first) && count < u8::MAX);
        // SAFETY: only `native` makes a C closure whose first upvalue is a light userdata. That is
        // its body, which goes in a spare slot and becomes the copy's first too. Memory is granted.
        self.meter().granting(|| unsafe {
            let code = ffi::lua_tocfunction(state, index).filter(|_| {
                !ffi::lua_getupvalue(state, index, 1).is_null()
                    && ffi::lua_type(state, -1) == ffi::LUA_TLIGHTUSERDATA
            });
            let code = code.expect("a native function");
            ffi::lua_insert(state, first.0);
            ffi::lua_pushcclosure(state, code, c_int::from(count) + 1);
        });
        self.collapse(first)
    }

    /// The name of a Lua function's upvalue, from 1, with its value pushed.
    pub(in super::super) fn captured(
        &self,
        function: StackIndex,
        number: u8,
    ) -> Option<(String, StackIndex)> {
        let (function, state) = (self.script_at(function)?, self.own_stack());
        // SAFETY: a spare slot takes the value, if there is one. The function keeps its name alive.
        let name = unsafe {
            let name = ffi::lua_getupvalue(state, function, number.into());
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        };
        name.map(|name| (name, self.claim()))
    }

    /// Sets a Lua function's upvalue, for every function that shares it.
    pub(in super::super) fn set_captured(
        &mut self,
        function: StackIndex,
        number: u8,
        value: StackIndex,
    ) {
        let (function, value) = self.script_at(function).zip(self.at(value)).expect("live slots");
        let state = self.own_stack();
        // SAFETY: the copy goes in a spare slot, and is popped even if there is no such upvalue.
        unsafe {
            ffi::lua_pushvalue(state, value);
            ffi::lua_setupvalue(state, function, number.into());
            ffi::lua_settop(state, self.last().0);
        }
    }

    /// The index of a function that is written in Lua.
    fn script_at(&self, function: StackIndex) -> Option<c_int> {
        let index = self.typed(function, ffi::LUA_TFUNCTION)?;
        // SAFETY: `typed` gave the index.
        (unsafe { ffi::lua_iscfunction(self.state(), index) } == 0).then_some(index)
    }
}

unsafe extern "C-unwind" fn perform<const OPERATOR: u8>(state: *mut lua_State) -> c_int {
    // SAFETY: missing operands become nil. Lua may raise, since nothing here has a destructor.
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
