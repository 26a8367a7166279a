//! Where a body last saw others.

use thin_vec::ThinVec;

use super::roster::{PLAYER, Roster};
use crate::math::Vec2;
use crate::value::Name;

/// How many subjects a body remembers, beside the player. It forgets the one that it saw longest ago.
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
pub(super) struct Sightings {
    /// Where and when it saw any player. A whole horde may note that at every thought.
    player: Option<(Vec2, u32)>,
    others: ThinVec<Sighting>,
}

impl Sightings {
    pub fn all(&self) -> impl Iterator<Item = Sighting> {
        let player = self.player.map(|(at, tick)| Sighting { who: Subject::Player, at, tick });
        player.into_iter().chain(self.others.iter().cloned())
    }

    /// Where, and on which tick.
    #[inline]
    pub fn of(&self, who: &Subject) -> Option<(Vec2, u32)> {
        if let Subject::Player = who {
            return self.player;
        }
        self.others.iter().find(|seen| seen.who == *who).map(|seen| (seen.at, seen.tick))
    }

    #[inline]
    pub fn add(&mut self, sighting: Sighting) {
        if let Subject::Player = sighting.who {
            self.player = Some((sighting.at, sighting.tick));
            return;
        }
        let others = &mut self.others;
        let oldest = || (0..others.len()).min_by_key(|&index| others[index].tick);
        // A tag was first seen long ago, and a body most often just now.
        let is_same = |old: &Sighting| old.who == sighting.who;
        let known = match sighting.who {
            Subject::Tag(_) => others.iter().position(is_same),
            _ => others.iter().rposition(is_same),
        };
        match known.or_else(|| oldest().filter(|_| others.len() >= MAX_SIGHTINGS)) {
            Some(index) => others[index] = sighting,
            None => {
                others.reserve_exact(1);
                others.push(sighting);
            }
        }
    }
}
