//! State that only some bodies have, kept apart so that the others pay nothing for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::math::Vec2;
use crate::motion::definition::BodyDef;
use crate::motion::slot::{Identity, Slot};
use crate::value::Name;

/// The velocity that a body carries from tick to tick, whatever its order does meanwhile.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Momentum {
    pub velocity: Vec2,
    /// While this is above 0, the velocity is that of a push, and lasts for so many more ticks.
    pub push_ticks: u32,
}

/// A body's tags, and the tags of those that it passes through.
#[derive(Debug, PartialEq)]
pub(crate) struct CollisionFilter {
    pub tags: Vec<Name>,
    pub passes: Vec<Name>,
}

/// A wall that a body has hit and not yet left.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct WallContact {
    /// Towards the wall.
    pub normal: Vec2,
    /// The last tick in which the body was beside it.
    pub tick: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extras {
    /// Of each body that has an `acceleration` or is being pushed.
    pub momenta: BTreeMap<Identity, Momentum>,
    /// Each body that is not solid, with those that it has bumped and not yet left.
    pub non_solid: BTreeMap<Identity, SmallVec<[Identity; 2]>>,
    pub in_links: BTreeSet<Identity>,
    pub wall_contacts: BTreeMap<Identity, SmallVec<[WallContact; 2]>>,
    /// The walls hit in this tick. They are reported after the bodies that were met on the way.
    #[serde(skip)]
    pub wall_hits: Vec<(Slot, Vec2)>,
    /// By slot. It is empty until some body has `passes`, and is filled in again after loading.
    #[serde(skip)]
    filters: Vec<Option<Arc<CollisionFilter>>>,
}

impl Extras {
    /// Due when a body is added, with no velocity, or its keys change.
    pub fn define(&mut self, who: Identity, definition: &BodyDef, velocity: Vec2) {
        if definition.acceleration.is_some() {
            self.momenta.entry(who).or_insert(Momentum { velocity, push_ticks: 0 });
        } else if self.momenta.get(&who).is_some_and(|it| it.push_ticks == 0) {
            self.momenta.remove(&who);
        }
        if definition.solid {
            self.non_solid.remove(&who);
        } else {
            self.non_solid.entry(who).or_default();
        }
    }

    pub fn remove(&mut self, who: Identity) {
        self.momenta.remove(&who);
        self.non_solid.remove(&who);
        self.in_links.remove(&who);
        self.wall_contacts.remove(&who);
        if let Some(filter) = self.filters.get_mut(who.slot().index()) {
            *filter = None;
        }
    }

    /// Takes a body's momentum away, and ends its push.
    pub fn halt(&mut self, who: Identity) {
        if let Some(momentum) = self.momenta.get_mut(&who) {
            *momentum = Momentum::default();
        }
    }

    /// Whether a loaded state names no body that is gone, and has only usable numbers.
    pub fn is_valid(&self, is_alive: impl Fn(Identity) -> bool) -> bool {
        let keys = self.momenta.keys().chain(self.non_solid.keys()).chain(&self.in_links);
        keys.chain(self.wall_contacts.keys()).all(|&who| is_alive(who))
            && self.momenta.values().all(|it| it.velocity.length() < 1e9)
    }

    /// Whether any two bodies might pass through each other.
    #[inline]
    pub fn has_passing(&self) -> bool {
        !self.non_solid.is_empty() || !self.in_links.is_empty() || self.has_filters()
    }

    #[inline]
    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn filter(&self, slot: Slot) -> Option<&CollisionFilter> {
        self.filters.get(slot.index())?.as_deref()
    }

    pub fn set_filter(&mut self, slot: Slot, filter: CollisionFilter) {
        self.filters.resize(self.filters.len().max(slot.index() + 1), None);
        // A group is added slot by slot, and shares one.
        let same = self.filters[..slot.index()].last().cloned().flatten();
        self.filters[slot.index()] =
            Some(same.filter(|it| **it == filter).unwrap_or_else(|| Arc::new(filter)));
    }

    /// Whether either of two bodies `passes` one of the other's tags.
    pub fn is_filtered(&self, a: Slot, b: Slot) -> bool {
        let names = |one: &CollisionFilter, other: &CollisionFilter| {
            one.passes.iter().any(|tag| other.tags.contains(tag))
        };
        self.filter(a).zip(self.filter(b)).is_some_and(|(a, b)| names(a, b) || names(b, a))
    }
}
