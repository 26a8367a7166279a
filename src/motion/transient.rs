//! Memory that is no part of the state.

/// Working space, or a cache that refills itself. A clone of it is empty, so that a checkpoint
/// does not copy it.
#[derive(Debug, Default)]
pub(crate) struct Transient<T>(pub T);

impl<T: Default> Clone for Transient<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
