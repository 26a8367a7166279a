//! Each body's keys. Bodies that are added one after another with the same keys share one copy.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use super::registry::put;
use crate::motion::definition::BodyDef;
use crate::motion::slot::Slot;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Definitions {
    /// Each slot's place in `shared`. A free slot keeps its last body's.
    by_slot: Vec<u32>,
    /// With how many slots have each.
    shared: Vec<(BodyDef, u32)>,
    /// The places that none has, and the one that was given out last.
    unused: Vec<u32>,
    latest: u32,
}

impl Definitions {
    /// `slot` may be the one after the last.
    pub fn set(&mut self, slot: Slot, definition: BodyDef) {
        if let Some(&old) = self.by_slot.get(slot.index()) {
            let (keys, users) = &mut self.shared[old as usize];
            if *keys == definition {
                self.latest = old;
                return;
            }
            *users -= 1;
            self.unused.extend((*users == 0).then_some(old));
        }
        match self.shared.get_mut(self.latest as usize) {
            Some((keys, users)) if *users > 0 && *keys == definition => *users += 1,
            _ => {
                self.latest = self.unused.pop().unwrap_or(self.shared.len() as u32);
                put(&mut self.shared, Slot(self.latest), (definition, 1));
            }
        }
        put(&mut self.by_slot, slot, self.latest);
    }

    /// Those that some slot has, which may be a free one.
    pub fn distinct(&self) -> impl Iterator<Item = &BodyDef> {
        self.shared.iter().filter(|(_, users)| *users > 0).map(|(keys, _)| keys)
    }

    /// Whether a loaded table has `count` slots, and has counted them rightly.
    pub fn is_valid(&self, count: usize) -> bool {
        let mut users = vec![0; self.shared.len()];
        let is_known = |&place: &u32| users.get_mut(place as usize).map(|it| *it += 1).is_some();
        let mut unused = self.unused.clone();
        unused.sort_unstable();
        self.by_slot.len() == count
            && self.by_slot.iter().all(is_known)
            && self.shared.iter().map(|it| &it.1).eq(&users)
            && (0..).zip(users).filter(|it| it.1 == 0).map(|it| it.0).eq(unused)
    }
}

/// By a slot's index.
impl Index<usize> for Definitions {
    type Output = BodyDef;

    #[inline]
    fn index(&self, slot: usize) -> &BodyDef {
        &self.shared[self.by_slot[slot] as usize].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_shares_its_keys_and_changes_leave_nothing_behind() {
        let at_speed = |speed| BodyDef { speed, ..BodyDef::defaults() };
        let mut all = Definitions::default();
        (0..100).for_each(|slot| all.set(Slot(slot), at_speed(50.0)));
        assert_eq!(all.shared.len(), 1);
        for step in 0..1000 {
            all.set(Slot(step % 3), at_speed((step / 2) as f32));
            assert!(all.is_valid(100) && all.shared.len() <= 4);
        }
        assert_eq!([0, 1, 2, 3].map(|slot| all[slot].speed), [499.0, 498.0, 499.0, 50.0]);
    }
}
