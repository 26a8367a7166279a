//! Where a body under gravity could go. No answer changes the run.

use super::routing::forecast;
use super::tuning::LINE_GAP;
use crate::math::{Rect, Vec2};
use crate::motion::{BodyDef, Motion, MoveMode, Slot};
use crate::nav::NavGrid;
use crate::nav::platforms::{Build, Level, PathSegment, SKIN, Stretches};

impl Motion {
    /// Whether a body is under gravity, and has routes that leave its platform.
    pub fn plans_across_platforms(&self, slot: Slot) -> bool {
        self.mode(slot) == MoveMode::SideView && self.definition(slot).crosses_platforms()
    }

    /// What would decide the moves of a body under gravity, if it would plan across platforms.
    pub fn build_of(&self, body: &BodyDef) -> Option<Build> {
        let side = self.side.as_ref().filter(|_| body.crosses_platforms())?;
        Some(body.build(side.gravity(), self.bodies.dt()).rounded())
    }

    /// The ends of each stretch of ground that a side-view body can get to, in a box at least.
    pub fn reachable_ground(&self, slot: Slot, within: Rect, nav: &mut NavGrid) -> Stretches {
        let start = self.start(slot, nav);
        start.map(|(mut level, from)| level.reachable(from, within)).unwrap_or_default()
    }

    /// One of [those](Self::reachable_ground) by a random number, or none if the draw misses.
    pub fn sample_ground(
        &self,
        slot: Slot,
        within: Rect,
        random: u64,
        nav: &mut NavGrid,
    ) -> Option<(Vec2, Vec2)> {
        let (mut level, from) = self.start(slot, nav)?;
        level.sample_reachable(from, within, random)
    }

    /// A place in each cell that a side-view body can get to in so many px of walking, nearest first.
    pub fn places_within(&self, slot: Slot, within: f32, nav: &mut NavGrid) -> Vec<Vec2> {
        self.start(slot, nav).map(|(level, from)| level.places(from, within)).unwrap_or_default()
    }

    /// The way that a side-view body would take to a goal, and its cost in px of walking.
    pub fn path_across_platforms(
        &self,
        slot: Slot,
        to: Vec2,
        nav: &mut NavGrid,
    ) -> Option<(Vec<PathSegment>, f32)> {
        let (mut level, from) = self.start(slot, nav)?;
        level.path(from, to).ok()
    }

    /// Where a side-view body stands in a line: `step` px to the right of `last` along the ground,
    /// or where that ends, at the nearest place that it can get to from there and that `is_clear`.
    pub fn next_in_line(
        &self,
        slot: Slot,
        (last, step): (Vec2, f32),
        is_clear: impl Fn(Vec2) -> bool,
        nav: &mut NavGrid,
    ) -> Option<Vec2> {
        let level = nav.level(self.side.as_ref()?.build(&self.bodies, slot));
        // The front of a line may be a solid counter.
        let from = [0.0, step, -step]
            .into_iter()
            .find_map(|by| level.footing(last + Vec2::new(by, 0.0), 0.0))?;
        let is_free = |place: &Vec2| is_clear(*place) && place.distance(last) >= step.abs() - SKIN;
        let mut beside = [step, -step].into_iter().filter_map(|by| level.walk(from, last.x + by));
        beside.find(is_free).or_else(|| level.places(from, LINE_GAP).into_iter().find(is_free))
    }

    /// The map as it is to a body, and where the body stands or will land.
    fn start<'a>(&self, slot: Slot, nav: &'a mut NavGrid) -> Option<(Level<'a>, Vec2)> {
        let side = self.side.as_ref().filter(|_| self.mode(slot) == MoveMode::SideView)?;
        let at = forecast(side, &self.bodies, nav.grid(), slot)?;
        let level = nav.level(side.build(&self.bodies, slot));
        let from = Some(at).filter(|&at| level.has_start(at));
        let from = from.or_else(|| level.footing(at, side.state(slot).radius))?;
        Some((level, from))
    }
}
