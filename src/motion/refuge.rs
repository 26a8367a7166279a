//! Choosing a place to wait in while a walker passes through a tight spot.

use super::bodies::Bodies;
use super::body::{Errand, Gait};
use super::escape::{circle, go};
use super::identity::Identity;
use super::planner::Trip;
use super::tuning::{DETOUR_WORK, MAX_FILL, REFUGE_RANGE};
use super::{Slot, walls};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{NavGrid, Search};

/// Sends `m` to the nearest free place off the route of `walker`. In a dead end there is none, and
/// `m` outranks the walker and drives it back to where they can pass. Returns the work.
pub(super) fn plan(bodies: &mut Bodies, nav: &mut NavGrid, m: Slot, passing: Identity) -> u32 {
    let clock = bodies.clock;
    let task = bodies.task_mut(m);
    (task.need, task.planned_at) = (None, clock);
    let yields = task.errand() == Some(Errand::Yield);
    let Some(walker) = bodies.under_way(passing).filter(|_| yields) else { return 0 };
    let (me, it, trip) = (bodies.body(m), bodies.body(walker), Trip::of(bodies, nav, m));
    let (its_place, touch) = (it.position, me.radius + it.radius);
    let berth = touch.max(0.75 * nav.grid().cell_size());
    let is_under = circle(nav, its_place, 0.7 * touch);
    let is_at_goal = circle(nav, Trip::of(bodies, nav, walker).end, berth);
    // Beyond the place where the walker will stand, `m` would be shut in.
    let stands_there = bodies.has_fixed_goal(walker);
    let its_cell = nav.grid().cell_at(its_place);
    let is_barred = |cell| {
        cell != trip.from
            && (cell == its_cell || is_under(cell) || (stands_there && is_at_goal(cell)))
    };
    let past = Search { budget: Some(DETOUR_WORK), ..Search::by(trip.agent) };
    let away = Search { end_only: Some(&is_barred), ..past };

    let mut seeker = Seeker::new(bodies, trip, walker);
    let mut found = [0.2, 1.0]
        .into_iter()
        .find_map(|share| Some((seeker.seek(nav, &away, share, false)?, &away)));
    found = found.or_else(|| Some((seeker.seek(nav, &past, 1.0, true)?, &past)));
    let Seeker { mut work, .. } = seeker;
    let Some((refuge, search)) = found else { return work };

    let task = bodies.task_mut(m);
    (task.errand, task.turn) = (Some((Errand::Shelter(passing), clock)), None);
    work += go(bodies, nav, trip, refuge, search);
    let me = bodies.body(m);
    let is_wedged = me.gap(bodies.body(walker)) < 0.5 * me.radius
        && me.heading.dot(its_place - me.position) > 0.0;
    if me.gait == Gait::Walk && (is_wedged || bodies.distance_to_way(m, its_place) < 0.7 * touch) {
        bodies.set_rank(m, bodies.rank(walker).min(bodies.rank(m)).topped(bodies.identity(m)));
    }
    work
}

struct Seeker<'a> {
    bodies: &'a Bodies,
    trip: Trip,
    walker: Slot,
    /// Where others stand or are making for a refuge, with the distance to keep from each.
    taken: Vec<(Vec2, f32)>,
    work: u32,
}

impl<'a> Seeker<'a> {
    fn new(bodies: &'a Bodies, trip: Trip, walker: Slot) -> Self {
        let me = bodies.body(trip.who);
        let near = bodies.around(me.position, REFUGE_RANGE * me.radius);
        let stays =
            |&&it: &&Slot| it != trip.who && (!bodies.body(it).is_going() || bodies.is_away(it));
        let place = |&it: &Slot| Some((bodies.way(it).last()?, bodies.body(it).radius + me.radius));
        let taken = near.iter().filter(stays).filter_map(place).collect();
        Self { bodies, trip, walker, taken, work: near.len() as u32 }
    }

    /// The cheapest free cell that is clear of the walker's way, within a share of the range.
    /// With `roomy`, or behind the walker, it must be a junction at least, or they could not pass.
    fn seek(
        &mut self,
        nav: &mut NavGrid,
        search: &Search<'_>,
        share: f64,
        roomy: bool,
    ) -> Option<Cell> {
        let (radius, its_radius) =
            (self.bodies.body(self.trip.who).radius, self.bodies.body(self.walker).radius);
        let range = f64::from(REFUGE_RANGE * radius / nav.grid().cell_size()).clamp(24.0, MAX_FILL);
        let fill = nav.flood_fill(self.trip.from, Some(share * range), search);
        self.work += fill.work() + (8 + self.taken.len() as u32 / 8) * fill.reached_count() as u32;
        let (mine, its) = (self.bodies.position(self.trip.who), self.bodies.position(self.walker));
        let is_behind = |place: Vec2| place.distance(its) < place.distance(mine);
        fill.iter().map(|(cell, _)| cell).find(|&cell| {
            let place = nav.waypoint(cell, self.trip.agent);
            self.bodies.distance_to_way(self.walker, place) > 1.05 * (radius + its_radius)
                && !(nav.grid().tile(cell).end_only
                    || search.end_only.is_some_and(|is_barred| is_barred(cell)))
                && self.taken.iter().all(|&(other, touch)| other.distance(place) >= touch)
                && (!(roomy || is_behind(place))
                    || walls::ways_out(nav, place, radius.max(its_radius)) > 2)
        })
    }
}
