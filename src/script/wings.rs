//! Where the stage lies while Lua runs.

use std::ops::DerefMut;

use super::Stage;
pub(super) use crate::lua::Shared;
use crate::lua::{Lock, try_lock};

#[derive(Clone, Default)]
pub(super) struct Wings(Shared<Lock<Option<Box<Stage>>>>);

impl Wings {
    /// Puts the stage here, or takes it back.
    #[inline]
    pub fn swap(&self, stage: &mut Option<Box<Stage>>) {
        std::mem::swap(
            stage,
            &mut try_lock::<Option<Box<Stage>>>(&self.0).expect("no Lua is running"),
        );
    }

    /// Fails inside a function of the API that has called a script back.
    #[inline]
    pub fn enter(&self) -> Result<impl DerefMut<Target = Stage> + '_, &'static str> {
        try_lock::<Option<Box<Stage>>>(&self.0).filter(|stage| stage.is_some()).map(Entered).ok_or(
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
