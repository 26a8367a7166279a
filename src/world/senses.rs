//! Who is near, who is in sight, and where they were last seen.

use serde::{Deserialize, Serialize};

use super::{Actor, Serial, World};
use crate::math::Vec2;
use crate::value::Name;

/// How many subjects a body remembers. It forgets the one that it saw longest ago.
const MAX_SIGHTINGS: usize = 64;

/// Up to this many tagged bodies are quicker to list than to find by position.
const FEW: usize = 24;

/// The radius within which more are looked for first, in px.
const FIRST_CIRCLE: f32 = 96.0;

/// Whom a condition or a sense is about. Stored in saves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Subject {
    Player,
    /// Never the player's.
    Id(Name),
    /// Any other body with this tag.
    Tag(Name),
}

impl Subject {
    #[inline]
    pub fn id(id: &str) -> Self {
        if id == super::PLAYER { Self::Player } else { Self::Id(id.into()) }
    }
}

/// How far and how widely a body looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaze {
    pub range: f32,
    /// The whole angle of the cone, in degrees.
    pub cone: f32,
}

impl Gaze {
    pub const ALL: Self = Self { range: f32::INFINITY, cone: 360.0 };
}

/// Stored in saves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sighting {
    who: Subject,
    at: Vec2,
    tick: u32,
}

/// Component.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sightings(thin_vec::ThinVec<Sighting>);

impl Sightings {
    fn record(&mut self, sighting: Sighting) {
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

impl World {
    /// An error if a name is nearly that of a body or a place, but is neither.
    pub fn check_spelling(&self, name: &str) -> Result<(), crate::value::Problem> {
        let places = &self.map.places.named;
        if self.roster.by_id(name).is_some() || places.contains_key(name) {
            return Ok(());
        }
        self.roster.check_spelling(name, places.keys())
    }

    /// The bodies up to `range` from a point with their distances, nearest first.
    pub fn within(&self, at: Vec2, range: f32, except: Option<Actor>) -> Vec<(Actor, f32)> {
        let mut found = Vec::new();
        self.motion.nearby(at, range, |slot, position| {
            let other = self.roster.by_slot(slot).filter(|other| Some(*other) != except);
            found.extend(other.map(|other| (other, at.distance(position))));
        });
        found.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.serial.cmp(&b.0.serial)));
        found
    }

    /// The nearest of a subject that is under `range` away and passes `test`, with its distance.
    pub fn nearest(
        &self,
        actor: Actor,
        subject: &Subject,
        range: f32,
        test: impl Fn(Actor, f32) -> bool,
    ) -> Option<(Actor, f32)> {
        let at = self.position(actor);
        let best = std::cell::Cell::new(None::<(Actor, f32)>);
        let consider = |other: Actor| {
            let distance = at.distance(self.position(other));
            let rank =
                |(actor, distance): (Actor, f32)| -> (f32, Serial) { (distance, actor.serial) };
            let nearer = best.get().is_none_or(|best| rank((other, distance)) < rank(best));
            if other != actor && distance < range && nearer && test(other, distance) {
                best.set(Some((other, distance)));
            }
        };
        match subject {
            Subject::Player => self.roster.player().into_iter().for_each(consider),
            Subject::Id(id) => self.roster.by_id(id).into_iter().for_each(consider),
            Subject::Tag(tag) if self.roster.tag_count(tag) <= FEW => {
                self.roster.tagged(tag).for_each(consider);
            }
            // In widening circles, since in a crowd the answer is close by.
            Subject::Tag(tag) => {
                let (mut inner, farthest) =
                    (-1.0, range.min(2.0 * self.nav.grid().bounds().size().length()));
                while best.get().is_none() && inner < farthest {
                    let outer = (4.0 * inner).max(FIRST_CIRCLE).min(farthest);
                    self.motion.nearby(at, outer, |slot, position| {
                        let other = self
                            .roster
                            .by_slot(slot)
                            .filter(|_| at.distance(position) >= inner * 0.99);
                        other
                            .filter(|other| self.roster.has_tag(*other, tag))
                            .into_iter()
                            .for_each(consider);
                    });
                    inner = outer;
                }
            }
        }
        best.get()
    }

    /// Whether a point is inside the cone, with no wall between. The range is not looked at.
    pub fn in_view(&self, actor: Actor, point: Vec2, cone: f32) -> bool {
        let at = self.position(actor);
        let in_cone = cone >= 360.0
            || actor.slot.is_none_or(|slot| {
                let along = self.motion.facing(slot).unit().dot((point - at).unit());
                cone > 0.0 && along >= Vec2::from_degrees(cone / 2.0).x - 1e-6
            });
        in_cone && self.nav.sees(at, point)
    }

    /// The nearest of a subject that is in sight, with its distance.
    pub fn spot(&self, actor: Actor, subject: &Subject, gaze: Gaze) -> Option<(Actor, f32)> {
        let visible = |other, _| self.in_view(actor, self.position(other), gaze.cone);
        self.nearest(actor, subject, gaze.range, visible)
    }

    pub fn remember(&mut self, actor: Actor, subject: &Subject, seen: Actor) {
        let (at, tick, who) = (self.position(seen), self.tick, Subject::id(self.roster.id(seen)));
        let sightings = self.get_mut::<Sightings>(actor);
        sightings.record(Sighting { who, at, tick });
        if let Subject::Tag(_) = subject {
            sightings.record(Sighting { who: subject.clone(), at, tick });
        }
    }

    /// Where, and on which tick.
    pub fn last_seen(&self, actor: Actor, subject: &Subject) -> Option<(Vec2, u32)> {
        let sightings = self.get::<Sightings>(actor);
        sightings.0.iter().find(|seen| seen.who == *subject).map(|seen| (seen.at, seen.tick))
    }
}
