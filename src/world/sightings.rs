//! Where a body last saw others.

use smallvec::SmallVec;

use super::roster::{PLAYER, Roster};
use crate::math::Vec2;
use crate::value::Name;

/// How many subjects a body remembers. It forgets the one that it saw longest ago.
const MAX_SIGHTINGS: usize = 64;

/// Whom a condition or a sense is about.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    /// Any player.
    Player,
    Id(Name),
    /// Any other body with this tag.
    Tag(Name),
}

impl Subject {
    /// What a name means as text, where `player` is any player.
    #[inline]
    pub fn named(name: &str) -> Self {
        if name == PLAYER { Self::Player } else { Self::Id(name.into()) }
    }

    /// The one body with this id.
    #[inline]
    pub fn body(roster: &Roster, id: &Name) -> Self {
        match roster.players() {
            [only] if id == PLAYER && roster.id(*only) == PLAYER => Self::Player,
            _ => Self::Id(id.clone()),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sighting {
    pub who: Subject,
    pub at: Vec2,
    pub tick: u32,
}

/// Component: the latest sighting of each subject.
#[derive(Clone, Debug, Default)]
pub(super) struct Sightings(SmallVec<[Sighting; 1]>);

impl Sightings {
    pub fn all(&self) -> &[Sighting] {
        &self.0
    }

    pub fn add(&mut self, sighting: Sighting) {
        let oldest = || (0..self.0.len()).min_by_key(|&index| self.0[index].tick);
        let known = self.0.iter().position(|old| old.who == sighting.who);
        match known.or_else(|| oldest().filter(|_| self.0.len() >= MAX_SIGHTINGS)) {
            Some(index) => self.0[index] = sighting,
            None => {
                self.0.reserve_exact(1);
                self.0.push(sighting);
            }
        }
    }
}
