//! What each body has been told to do and to face.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::registry::put;
use crate::math::Digest;
use crate::motion::argument::Target;
use crate::motion::order::Order;
use crate::motion::slot::{Identity, Slot};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OrderBook {
    orders: Vec<Order>,
    /// As far as the last body that has had one.
    face_targets: Vec<Option<Target>>,
    /// Each body that an order or a facing target names, with the body that was given it.
    #[serde(skip)]
    watchers: BTreeSet<(Slot, Identity)>,
    /// The sum of a hash of each body's order and facing target.
    #[serde(skip)]
    digest: u64,
}

impl OrderBook {
    /// Enters a new body, with no order.
    pub fn insert(&mut self, who: Identity) {
        put(&mut self.orders, who.slot(), Order::Stand);
        self.face_targets.get_mut(who.slot().index()).map(Option::take);
        self.add_to_caches(who);
    }

    #[inline]
    pub fn order(&self, slot: Slot) -> &Order {
        &self.orders[slot.index()]
    }

    #[inline]
    pub fn face_target(&self, slot: Slot) -> Option<Target> {
        self.face_targets.get(slot.index()).copied().flatten()
    }

    /// Returns what [`Self::add_to_caches`] does.
    pub fn set_order(&mut self, who: Identity, order: Order) -> bool {
        self.remove_from_caches(who);
        self.orders[who.slot().index()] = order;
        self.add_to_caches(who)
    }

    /// Returns what [`Self::add_to_caches`] does.
    pub fn set_face_target(&mut self, who: Identity, target: Option<Target>) -> bool {
        self.remove_from_caches(who);
        self.face_targets.resize(self.face_targets.len().max(who.slot().index() + 1), None);
        self.face_targets[who.slot().index()] = target;
        self.add_to_caches(who)
    }

    /// The bodies whose order or facing target names `slot`, oldest first.
    pub fn watchers_of(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let all = (slot, Identity::FIRST)..=(slot, Identity::LAST);
        self.watchers.range(all).map(|&(_, watcher)| watcher.slot())
    }

    /// The orders' part of the checksum.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Returns whether the body has a facing target, or an order that names a body.
    pub fn add_to_caches(&mut self, who: Identity) -> bool {
        self.digest = self.digest.wrapping_add(self.hash(who.slot()));
        let (order, face) = (&self.orders[who.slot().index()], self.face_target(who.slot()));
        let mut watches = face.is_some();
        each_named(order, face, |named| watches |= self.watchers.insert((named, who)));
        watches
    }

    pub fn remove_from_caches(&mut self, who: Identity) {
        self.digest = self.digest.wrapping_sub(self.hash(who.slot()));
        let (order, face) = (&self.orders[who.slot().index()], self.face_target(who.slot()));
        each_named(order, face, |named| _ = self.watchers.remove(&(named, who)));
    }

    /// Whether a loaded book has `count` slots, and names no body that is gone.
    pub fn is_valid(&self, count: usize, is_alive: impl Fn(Slot) -> bool) -> bool {
        let mut is_valid = self.orders.len() == count;
        for (order, slot) in self.orders.iter().zip((0..).map(Slot)) {
            if is_alive(slot) {
                each_named(order, self.face_target(slot), |named| is_valid &= is_alive(named));
            }
        }
        is_valid
    }

    fn hash(&self, slot: Slot) -> u64 {
        let start = Digest(slot.0.into());
        self.order(slot).fold(self.face_target(slot).map_or(start, |face| face.fold(start))).0
    }
}

fn each_named(order: &Order, face: Option<Target>, mut visit: impl FnMut(Slot)) {
    order.each_named(&mut visit);
    if let Some(Target::Body(slot)) = face {
        visit(slot);
    }
}
