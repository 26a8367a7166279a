//! The pointer and the lock for data that Lua's functions share with their owner.
//!
//! Atomic operations are a tenth of a callback's cost, so they are used only if mlua's `send`
//! feature asks for them. Any crate in the build may turn that on, so it is detected from mlua's
//! types and not from this crate's feature.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

/// `IS_SEND` is the inherent constant where that exists, and else the one of [`Otherwise`].
struct Detect<T>(PhantomData<T>);

#[allow(dead_code, reason = "each build uses one of the two constants")]
impl<T: Send> Detect<T> {
    const IS_SEND: bool = true;
}

#[allow(dead_code, reason = "each build uses one of the two constants")]
trait Otherwise {
    const IS_SEND: bool = false;
}

impl<T> Otherwise for Detect<T> {}

/// The pointer and the lock for data that Lua's functions share.
pub(crate) trait Sharing {
    type Shared<T>;
    type Lock<T>;

    fn try_lock<T>(lock: &Self::Lock<T>) -> Option<impl DerefMut<Target = T>>;
}

pub(crate) struct Threads<const SEND: bool>;

impl Sharing for Threads<false> {
    type Shared<T> = Rc<T>;
    type Lock<T> = RefCell<T>;

    #[inline]
    fn try_lock<T>(lock: &RefCell<T>) -> Option<impl DerefMut<Target = T>> {
        lock.try_borrow_mut().ok()
    }
}

impl Sharing for Threads<true> {
    type Shared<T> = Arc<T>;
    type Lock<T> = Mutex<T>;

    #[inline]
    fn try_lock<T>(lock: &Mutex<T>) -> Option<impl DerefMut<Target = T>> {
        match lock.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

pub(crate) type Chosen = Threads<{ Detect::<mlua::Lua>::IS_SEND }>;
pub(crate) type Lock<T> = <Chosen as Sharing>::Lock<T>;
pub(crate) type Shared<T> = <Chosen as Sharing>::Shared<T>;

/// `None` while it is locked already.
#[inline]
pub(crate) fn try_lock<T>(lock: &Lock<T>) -> Option<impl DerefMut<Target = T>> {
    Chosen::try_lock(lock)
}

/// Locks a mutex, even a poisoned one. Never hold the guard while Lua runs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
