//! The measures of a flock as a whole, and each member's place on its party's course.

use serde::{Deserialize, Serialize};

use super::Member;
use super::course::Course;
use super::ring::Claim;
use super::tuning::{ALIGNMENT, BEAT, BEAT_TRAVEL, LOOK_AHEAD, SPACING};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::Order;
use crate::nav::{Agent, NavGrid};
use crate::world::World;

/// Taken afresh on each beat.
#[derive(Clone, Copy)]
pub(super) struct Herd {
    pub centre: Vec2,
    /// Of the widest member.
    pub radius: f32,
    /// The unit of the lengths in [`tuning`](super::tuning), in px.
    pub stride: f32,
    /// Between members, in px.
    pub spacing: f32,
    /// The speed that all can keep up, in px/s, leaving out any who are under half the fastest's.
    pub pace: f32,
    /// As wide as the widest member, and opening doors if any does.
    pub agent: Agent,
    /// Ticks to the next beat.
    pub beat: u32,
}

impl Herd {
    /// Reads where each member is, and whether it leaves its steering to the flock.
    pub fn muster(members: &mut [Member], world: &World) -> Self {
        let (mut radius, mut slowest, mut fastest, mut opens_doors) = (0.0, f32::MAX, 0.0, false);
        for member in members.iter_mut() {
            member.at = world.motion.position(member.slot);
            member.driven = matches!(world.motion.order(member.slot), Order::Drive { .. });
            radius = member.build.radius.max(radius);
            (slowest, fastest) = (member.build.speed.min(slowest), member.build.speed.max(fastest));
            opens_doors |= member.build.opens_doors;
        }
        let cell = world.map.grid.cell_size();
        let stride = cell.max(4.0 * radius);
        let beat = (BEAT_TRAVEL * stride / fastest).min(BEAT) * world.time.rate() as f32;
        Self {
            centre: mean(members.iter().map(|member| member.at)).unwrap_or_default(),
            radius,
            stride,
            spacing: SPACING * radius,
            pace: slowest.max(0.5 * fastest),
            agent: Agent { opens_doors, ..Agent::of(radius, cell) },
            beat: (beat as u32).max(1),
        }
    }

    /// The radius of the disc that so many members fill.
    pub fn extent(&self, count: usize) -> f32 {
        self.spacing * (count as f32 / std::f32::consts::PI).sqrt().max(1.0)
    }
}

pub(super) fn mean(points: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let add = |(x, y, n), at: Vec2| (x + f64::from(at.x), y + f64::from(at.y), n + 1.0);
    let (x, y, count) = points.fold((0.0, 0.0, 0.0), add);
    (count > 0.0).then(|| Vec2::new((x / count) as f32, (y / count) as f32))
}

/// What a member keeps from one beat to the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Footing {
    pub party: u8,
    /// `None` while it is off the course.
    pub bearing: Option<Bearing>,
    /// The speed that it last wished for.
    pub wished: f32,
    /// For how many beats it has made little of that.
    pub held_up: u8,
    /// For about how many beats strangers have stood right in its way.
    pub snagged: u8,
    /// The tick before which it does not search for the course again.
    pub lost_until: u32,
    /// Its place in a formation.
    pub rank: u32,
    /// Its place round a target.
    pub claim: Option<Claim>,
}

/// The way on from a cell, worked out when a member enters it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Bearing {
    cell: Cell,
    /// A point that it can walk straight to, and the px from there to the goal.
    aim: Vec2,
    beyond: f32,
    /// The direction of the route, if it can run parallel to that instead.
    drift: Option<Vec2>,
}

impl Member {
    /// How far it has to walk, in px.
    #[inline]
    pub fn left(&self) -> Option<f32> {
        self.footing.bearing.map(|bearing| bearing.beyond + self.at.distance(bearing.aim))
    }

    /// The direction in which the course leads it.
    #[inline]
    pub fn way(&self) -> Option<Vec2> {
        let bearing = self.footing.bearing?;
        Some(bearing.drift.unwrap_or_else(|| (bearing.aim - self.at).unit()))
    }

    /// Whether it runs parallel to the route, on open ground.
    #[inline]
    pub fn is_drifting(&self) -> bool {
        self.footing.bearing.is_some_and(|bearing| bearing.drift.is_some())
    }

    /// Keeps its bearing up to date. Most calls find it in the same cell, and do nothing.
    #[inline]
    pub fn take_bearing(&mut self, course: &Course, nav: &NavGrid, herd: &Herd) {
        let cell = nav.grid().cell_at(self.at);
        let holds = |it: Bearing| it.cell == cell && it.aim.distance(self.at) > self.build.radius;
        if self.footing.held_up > 0 || !self.footing.bearing.is_some_and(holds) {
            self.footing.bearing = self.find_bearing(cell, course, nav, herd);
        }
    }

    fn find_bearing(
        &self,
        cell: Cell,
        course: &Course,
        nav: &NavGrid,
        herd: &Herd,
    ) -> Option<Bearing> {
        let is_clear = |to| nav.can_walk_straight(self.at, to, self.build.radius);
        let point = |cell| nav.waypoint(cell, course.rules.agent);
        let here = course.lead(cell).or_else(|| {
            // A wide body stands between cells, and a trail is only one cell wide.
            let around = (0..9).filter_map(|n| course.lead(cell.offset(n % 3 - 1, n / 3 - 1)));
            around.filter(|it| is_clear(point(it.cell))).min_by(|a, b| a.left.total_cmp(&b.left))
        })?;
        let farthest = (LOOK_AHEAD * herd.stride / nav.grid().cell_size()) as usize;
        let halves = std::iter::successors(Some(farthest), |steps| (*steps > 1).then(|| steps / 2));
        let ahead =
            halves.map(|steps| course.after(here, steps)).find(|it| is_clear(point(it.cell)));
        // A wide body that hugs a wall must first get back to the middle of its way.
        let is_astray = ahead.is_none() && point(here.cell).distance(self.at) > 0.75 * herd.stride;
        let to = ahead.unwrap_or(if is_astray { here } else { course.after(here, 1) });
        let aim = point(to.cell);
        let runs_parallel = self.footing.held_up == 0
            && to.left > 0.0
            && here.drift.dot((aim - self.at).unit()) > ALIGNMENT
            && is_clear(self.at + here.drift * (0.5 * LOOK_AHEAD * herd.stride));
        Some(Bearing { cell, aim, beyond: to.left, drift: runs_parallel.then_some(here.drift) })
    }
}
