//! Where the stage lies while Lua runs, so that the API's functions can reach it.
//!
//! Atomic operations are a tenth of a callback's cost, so only the `send` feature pays for them.

use std::ops::DerefMut;

use super::Stage;

#[cfg(not(feature = "send"))]
mod kind {
    pub use std::cell::RefCell as Lock;
    pub use std::rc::Rc as Shared;

    #[inline]
    pub fn try_lock<T>(lock: &Lock<T>) -> Option<std::cell::RefMut<'_, T>> {
        lock.try_borrow_mut().ok()
    }
}

#[cfg(feature = "send")]
mod kind {
    pub use std::sync::{Arc as Shared, Mutex as Lock, TryLockError};

    #[inline]
    pub fn try_lock<T>(lock: &Lock<T>) -> Option<std::sync::MutexGuard<'_, T>> {
        match lock.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

pub(super) use kind::Shared;

#[derive(Clone, Default)]
pub(super) struct Wings(Shared<kind::Lock<Option<Box<Stage>>>>);

impl Wings {
    /// Puts the stage here, or takes it back.
    #[inline]
    pub fn swap(&self, stage: &mut Option<Box<Stage>>) {
        std::mem::swap(stage, &mut kind::try_lock(&self.0).expect("no Lua is running"));
    }

    /// Fails inside a function of the API that has called a script back.
    #[inline]
    pub fn enter(&self) -> Result<impl DerefMut<Target = Stage> + '_, &'static str> {
        kind::try_lock(&self.0).filter(|stage| stage.is_some()).map(Entered).ok_or(
            "a search's own functions cannot use `world`, bodies or `math.random`; \
             read what they need into locals first",
        )
    }

    /// For code that knows the stage to be here and free.
    pub fn stage(&self) -> impl DerefMut<Target = Stage> + '_ {
        self.enter().expect("the stage is lent, and not in use")
    }
}

/// A guard of a stage that is present.
struct Entered<G>(G);

impl<G: DerefMut<Target = Option<Box<Stage>>>> std::ops::Deref for Entered<G> {
    type Target = Stage;

    #[inline]
    fn deref(&self) -> &Stage {
        self.0.as_ref().expect("it was present when entered")
    }
}

impl<G: DerefMut<Target = Option<Box<Stage>>>> DerefMut for Entered<G> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Stage {
        self.0.as_mut().expect("it was present when entered")
    }
}
