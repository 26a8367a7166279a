//! The order in which tables and functions were made.
//!
//! Lua has no room in a table for a serial number, but its collector keeps every object in one
//! list, newest first. So when an age is asked for, the objects that have none yet are numbered
//! from that list, and making an object costs nothing.

use std::cell::RefCell;

use mlua::ffi::lua_State;
use rustc_hash::FxHashMap;

use super::super::item::{Item, StackIndex};
use super::layout::{self, Object, RawValue};
use super::{Frame, vm_data};

/// A lower one is older. Those of constants are negative.
pub(crate) type Age = i64;

/// Added to a constant's age. A resumed run loads every module before it reads its memory, so a
/// constant must count as older than any other object, even if it was loaded in mid-run.
const CONSTANT: Age = -(1 << 62);

/// Entries for objects that may have been freed are dropped only from a list longer than this.
const FEWEST_PRUNED: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Ages {
    /// By address. An entry is valid only if its object is marked as numbered.
    objects: FxHashMap<usize, Age>,
    /// Of Lua's own functions that capture nothing, which are not objects.
    bare_functions: FxHashMap<usize, Age>,
    last: Age,
    /// How many entries were left by the last pruning.
    kept: usize,
}

impl Ages {
    /// # Safety
    /// As for [`vm_data`].
    pub unsafe fn of<'a>(state: *mut lua_State) -> &'a RefCell<Self> {
        // SAFETY: the caller's promise.
        unsafe { &vm_data(state).ages }
    }

    /// # Safety
    /// `state` is locked, and `object` is one of its live tables or closures.
    #[inline]
    pub unsafe fn get(&mut self, state: *mut lua_State, object: Object) -> Age {
        // SAFETY: the caller's promise.
        unsafe { self.ensure_numbered(state, object) };
        self.objects[&object.address()]
    }

    /// # Safety
    /// As for [`Self::get`].
    #[inline]
    pub unsafe fn set(&mut self, state: *mut lua_State, object: Object, age: Age) {
        // SAFETY: the caller's promise.
        unsafe { self.ensure_numbered(state, object) };
        self.objects.insert(object.address(), age);
    }

    /// # Safety
    /// As for [`Self::get`].
    #[inline]
    unsafe fn ensure_numbered(&mut self, state: *mut lua_State, object: Object) {
        // SAFETY: the caller's promise.
        unsafe {
            if !object.is_numbered() {
                self.number_the_new(state);
            }
        }
    }

    /// # Safety
    /// `state` is open and locked.
    unsafe fn number_the_new(&mut self, state: *mut lua_State) {
        // SAFETY: nothing here runs the collector, so the listed objects stay allocated.
        unsafe {
            let all = || layout::tables_and_closures(state);
            // All that is older than a numbered object is numbered too.
            let new: Vec<Object> = all().take_while(|object| !object.is_numbered()).collect();
            for object in new.into_iter().rev() {
                self.last += 1;
                self.objects.insert(object.address(), self.last);
                object.mark_numbered();
            }
            if self.objects.len() > FEWEST_PRUNED.max(4 * self.kept) {
                let entry = |it: Object| (it.address(), self.objects[&it.address()]);
                self.objects = all().map(entry).collect();
                self.kept = self.objects.len();
            }
        }
    }
}

impl Frame {
    /// The age of a table or a function. `None` for other values, and for a native function that
    /// is not a constant: it may come from a cache, which a resumed run fills in another order.
    pub(in super::super) fn age(&self, slot: StackIndex) -> Option<Age> {
        // SAFETY: the slot keeps its value alive.
        unsafe { self.age_of(self.raw_value(slot)) }
    }

    /// # Safety
    /// An object is alive, and of this frame's state.
    pub(super) unsafe fn age_of(&self, value: RawValue) -> Option<Age> {
        let state = self.state();
        // SAFETY: a frame's state is a `Vm`'s and is locked.
        unsafe {
            let mut ages = Ages::of(state).borrow_mut();
            let Some(object) = value.object() else {
                let Item::Function(address) = value.item() else { return None };
                return ages.bare_functions.get(&address).copied();
            };
            let age = ages.get(state, object);
            (age < 0 || self.is_loading() || !value.is_native_closure()).then_some(age)
        }
    }

    /// Makes a table or a function older than all that are not constants. One of Lua's own
    /// functions that has no age yet is given the next.
    pub(in super::super) fn age_as_constant(&self, slot: StackIndex) {
        let state = self.state();
        // SAFETY: as above, and the slot keeps its value alive.
        unsafe {
            let mut ages = Ages::of(state).borrow_mut();
            if let Some(object) = self.raw_value(slot).object() {
                let age = ages.get(state, object);
                ages.set(state, object, if age < 0 { age } else { age + CONSTANT });
            } else if let Item::Function(address) = self.item(slot) {
                let next = Age::MIN + ages.bare_functions.len() as Age;
                ages.bare_functions.entry(address).or_insert(next);
            }
        }
    }
}
