//! Choosing a place to wait in while a walker passes through a tight spot.

use super::escape::{circle, go};
use super::trip::Trip;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::priority;
use crate::motion::top_down::walk;
use crate::motion::tuning::{DETOUR_WORK, MAX_FILL, REFUGE_RANGE};
use crate::nav::{Agent, NavGrid, Search};

/// Sends `slot` to the nearest free place off the route of `walker`. In a dead end there is none,
/// and `slot` takes priority over the walker and drives it back to where they can pass. Returns the
/// work.
pub(crate) fn plan(bodies: &mut Bodies, nav: &mut NavGrid, slot: Slot, passing: Identity) -> u32 {
    let clock = bodies.now();
    let path = bodies.path_state_mut(slot);
    path.request = None;
    path.planned_at = clock;
    let yields = path.diversion() == Some(Diversion::Yield);
    let Some(walker) = walk::under_way(bodies, passing).filter(|_| yields) else { return 0 };
    let (me, it, trip) = (bodies.body(slot), bodies.body(walker), Trip::of(bodies, nav, slot));
    let trip = Trip { agent: Agent { ignores_links: true, ..trip.agent }, ..trip };
    let (its_place, touch) = (it.position, me.radius + it.radius);
    let margin = touch.max(0.75 * nav.grid().cell_size());
    let is_under = circle(nav, its_place, 0.7 * touch);
    let is_at_goal = circle(nav, Trip::of(bodies, nav, walker).end, margin);
    // Beyond the place where the walker will stand, `slot` would be shut in.
    let stands_there = walk::has_fixed_goal(bodies, walker);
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

    let path = bodies.path_state_mut(slot);
    path.diversion = Some((Diversion::Shelter(passing), clock));
    path.lane_wait = None;
    work += go(bodies, nav, trip, refuge, search);
    let me = bodies.body(slot);
    let is_wedged = me.gap(bodies.body(walker)) < 0.5 * me.radius
        && me.heading.dot(its_place - me.position) > 0.0;
    if me.locomotion == Locomotion::Walk
        && (is_wedged || walk::distance_to_way(bodies, slot, its_place) < 0.7 * touch)
    {
        priority::set(
            bodies,
            slot,
            priority::of(bodies, walker)
                .min(priority::of(bodies, slot))
                .above(bodies.identity(slot)),
        );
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
        let mut near = bodies.around(me.position, REFUGE_RANGE * me.radius);
        near.retain(|&mut it| !bodies.passes_through(trip.who, it));
        let stays = |&&it: &&Slot| {
            it != trip.who && (!bodies.body(it).is_going() || walk::is_off_route(bodies, it))
        };
        let place = |&it: &Slot| {
            let end = bodies.waypoints(it).last().unwrap_or(bodies.position(it));
            (end, bodies.body(it).radius + me.radius)
        };
        let taken = near.iter().filter(stays).map(place).collect();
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
            walk::distance_to_way(self.bodies, self.walker, place) > 1.05 * (radius + its_radius)
                && !(nav.grid().tile(cell).end_only
                    || search.end_only.is_some_and(|is_barred| is_barred(cell)))
                && self.taken.iter().all(|&(other, touch)| other.distance(place) >= touch)
                && (!(roomy || is_behind(place))
                    || walls::ways_out(
                        nav.ground(self.trip.agent.terrain),
                        place,
                        radius.max(its_radius),
                    ) > 2)
        })
    }
}
