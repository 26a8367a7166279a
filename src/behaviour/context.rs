//! Lending the state to Lua.
//!
//! The API's functions live as long as the Lua state, so they cannot borrow from the simulation.
//! They share a [`ContextCell`] instead, into which [`Runner::lend`] moves the state and the caches
//! for the length of a call.

use std::ops::{Deref, DerefMut};

use super::state::SimState;
use crate::lua::{Lock, Sandbox, Shared, try_lock};
use crate::nav::{FlowField, NavGrid};
use crate::value::Value;
use crate::world::{Actor, Owner};

/// What is worked out from the state, or is only a count of work. A rollback repairs it.
pub(crate) struct Caches {
    /// The tiles as they are now, with the tables that make searches fast.
    pub nav: NavGrid,
    /// The flow fields that scripts used last, the most recent at the end.
    pub fields: Vec<CachedField>,
    /// Callbacks run since loading.
    pub lua_calls: u64,
    #[cfg(feature = "cli")]
    pub looks: super::script_looks::ScriptLooks,
}

pub(crate) struct CachedField {
    /// The goals and the options, which are all that a script holds.
    pub description: Value,
    /// Of the map when it was built.
    pub revision: u64,
    pub field: FlowField,
    /// The callback that last paid for it. Each pays once, whether or not it was already built,
    /// so that the cache cannot change when a script runs out of instructions.
    pub paid_by: Option<u64>,
}

/// A value that is absent while the other side has it.
pub(crate) struct Loan<T>(Option<Box<T>>);

impl<T> Loan<T> {
    pub fn new(value: T) -> Self {
        Self(Some(Box::new(value)))
    }
}

impl<T> Deref for Loan<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("what is lent comes back after each call")
    }
}

impl<T> DerefMut for Loan<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("what is lent comes back after each call")
    }
}

/// The callback in progress.
#[derive(Clone, Copy)]
pub(crate) struct Callback {
    pub actor: Actor,
    /// The state or the branch that it acts for. `None` for the behaviour's own handlers.
    pub owner: Option<Owner>,
    /// It runs at the think rate, and is expected to say the same thing again and again.
    pub repeats: bool,
    /// It is a step of a tree, and the body has not moved since the tree's last walk ended. The
    /// same walk is then over already.
    pub has_stayed: bool,
    /// If it has given its own NPC an order, whether the last was a walk.
    pub ordered_walk: Option<bool>,
}

/// All that a running script can reach.
pub(crate) struct Context {
    pub state: Loan<SimState>,
    pub caches: Loan<Caches>,
    /// `None` while an expectation runs, which may change nothing.
    pub callback: Option<Callback>,
}

#[derive(Clone)]
pub(crate) struct ContextCell(Shared<Lock<Context>>);

impl Default for ContextCell {
    fn default() -> Self {
        Self(Shared::new(Lock::new(Context {
            state: Loan(None),
            caches: Loan(None),
            callback: None,
        })))
    }
}

impl ContextCell {
    /// Fails if nothing is lent, or inside a function of the API that has called a script back.
    #[inline]
    pub fn enter(&self) -> Result<impl DerefMut<Target = Context> + '_, &'static str> {
        try_lock::<Context>(&self.0).filter(|context| context.state.0.is_some()).ok_or(
            "a search's own functions cannot use `world`, bodies or `math.random`; \
             read what they need into locals first",
        )
    }
}

/// The Lua state, and the cell that its API reads.
pub(crate) struct Scripts {
    pub sandbox: Sandbox,
    pub cell: ContextCell,
}

/// Runs scripts on a simulation's state.
pub(crate) struct Runner<'a> {
    pub scripts: &'a Scripts,
    pub state: &'a mut Loan<SimState>,
    pub caches: &'a mut Loan<Caches>,
}

impl Runner<'_> {
    /// Runs Lua with the state in its reach. Returns the callback as the script left it.
    #[inline]
    pub fn lend<T>(
        &mut self,
        callback: Option<Callback>,
        run: impl FnOnce(&Scripts) -> T,
    ) -> (T, Option<Callback>) {
        self.exchange(callback);
        let result = run(self.scripts);
        (result, self.exchange(None))
    }

    /// Takes the state back from a call that ended in a panic.
    pub fn recall(&mut self) {
        if self.state.0.is_none() {
            self.exchange(None);
        }
    }

    #[inline]
    fn exchange(&mut self, callback: Option<Callback>) -> Option<Callback> {
        let mut context = try_lock::<Context>(&self.scripts.cell.0).expect("no Lua is running");
        std::mem::swap(self.state, &mut context.state);
        std::mem::swap(self.caches, &mut context.caches);
        std::mem::replace(&mut context.callback, callback)
    }
}
