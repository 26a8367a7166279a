//! The two ways to refer to a body.

use serde::{Deserialize, Serialize};

/// A body's handle. It is small, stable for the body's life, and reused after its removal.
///
/// Its number depends on which other bodies have come and gone, so no result may depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Slot(pub u32);

impl Slot {
    /// Its place in an array of bodies.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a body, and never a later one in its slot. An older body sorts first. Only the order of
/// two identities may reach a result, and not their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    birth: u32,
    slot: Slot,
}

impl Default for Identity {
    fn default() -> Self {
        Self::FIRST
    }
}

impl Identity {
    /// Before and after every body's.
    pub const FIRST: Self = Self::new(0, Slot(0));
    pub const LAST: Self = Self::new(u32::MAX, Slot(u32::MAX));

    #[inline]
    pub const fn new(birth: u32, slot: Slot) -> Self {
        Self { birth, slot }
    }

    /// For a body that is known to be alive. Otherwise use `Bodies::find`.
    #[inline]
    pub fn slot(self) -> Slot {
        self.slot
    }
}
