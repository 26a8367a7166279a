//! Corridors that are kept to be walked again, as the legs of a patrol are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::corridor::Corridor;
use super::tuning::KEPT_PLANS;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CorridorCache {
    /// The newest last.
    corridors: Vec<Arc<Corridor>>,
    /// The map's revision that they fit.
    revision: u64,
}

impl CorridorCache {
    /// Empties it if the map has changed.
    pub fn revalidate(&mut self, revision: u64) {
        if self.revision != revision {
            self.revision = revision;
            self.corridors.clear();
        }
    }

    pub fn insert(&mut self, corridor: Arc<Corridor>) {
        self.corridors.push(corridor);
        while self.corridors.len() > KEPT_PLANS.0
            || self.corridors.iter().map(|it| it.size()).sum::<usize>() > KEPT_PLANS.1
        {
            self.corridors.remove(0);
        }
    }

    /// The newest that `serves`.
    pub fn find(&self, serves: impl Fn(&Corridor) -> bool) -> Option<Arc<Corridor>> {
        self.corridors.iter().rev().find(|it| serves(it)).cloned()
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.corridors.iter_mut().all(|it| Arc::make_mut(it).restore())
    }
}
