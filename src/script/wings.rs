//! Where the stage lies while Lua runs, so that the API's functions can reach it.
//!
//! Atomic operations are a tenth of a callback's cost, so they are used only if mlua's `send`
//! feature asks for them. Any crate in the build may turn that on, so it is detected from mlua's
//! types and not from this crate's feature.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::rc::Rc;
use std::sync::{Arc, Mutex, TryLockError};

use super::Stage;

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
pub(super) trait Sharing {
    type Shared<T>;
    type Lock<T>;

    fn try_lock<T>(lock: &Self::Lock<T>) -> Option<impl DerefMut<Target = T>>;
}

pub(super) struct Threads<const SEND: bool>;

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

type Chosen = Threads<{ Detect::<mlua::Lua>::IS_SEND }>;
type Lock<T> = <Chosen as Sharing>::Lock<T>;
pub(super) type Shared<T> = <Chosen as Sharing>::Shared<T>;

#[derive(Clone, Default)]
pub(super) struct Wings(Shared<Lock<Option<Box<Stage>>>>);

impl Wings {
    /// Puts the stage here, or takes it back.
    #[inline]
    pub fn swap(&self, stage: &mut Option<Box<Stage>>) {
        std::mem::swap(stage, &mut Chosen::try_lock(&*self.0).expect("no Lua is running"));
    }

    /// Fails inside a function of the API that has called a script back.
    #[inline]
    pub fn enter(&self) -> Result<impl DerefMut<Target = Stage> + '_, &'static str> {
        Chosen::try_lock(&*self.0).filter(|stage| stage.is_some()).map(Entered).ok_or(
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
