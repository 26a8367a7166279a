//! From an order to a route across platforms.

use std::collections::BTreeMap;

use super::body::{GroundState, tiles_of};
use super::doze;
use super::platform::WalkRange;
use super::state::SideView;
use super::traveller::Traveller;
use super::tuning::{CHASE_SEARCH, EDIT_RANGE, FAR_SHIFT, FLEE_REVIEW, FORESIGHT};
use crate::map::Grid;
use crate::math::{Rect, Vec2};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::reach;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, Level, NoWay, Obstacle, fall_step};

/// Where each quarry will next stand, worked out once in a tick for all who chase it.
pub(super) type Forecasts = BTreeMap<Slot, Option<Vec2>>;

/// Where a body is, or if it is in the air, where it will land if it keeps its course.
pub(super) fn forecast(side: &SideView, bodies: &Bodies, grid: &Grid, slot: Slot) -> Option<Vec2> {
    let (state, mut at, dt) = (side.state(slot), bodies.position(slot), bodies.dt());
    let tiles = tiles_of(bodies, slot, grid);
    if let Some(passage) = state.passage() {
        return Some(passage.leg.to);
    } else if state.on_ladder || !matches!(state.ground, GroundState::Air) {
        return Some(at);
    }
    let (radius, across, mut fall) = (state.radius, bodies.velocity(slot).x * dt, state.fall);
    for _ in 0..bodies.clock().ticks(FORESIGHT) {
        let distance;
        (distance, fall) = fall_step(fall, side.gravity(), dt);
        let y = tiles.sweep(at, radius, Axis::Down, distance);
        if distance < 0.0 && y > at.y + distance {
            fall = 0.0;
        }
        at.y = y;
        if distance >= 0.0 && tiles.support(at, radius).is_some() {
            return Some(at);
        }
        let x = tiles.sweep(at, radius, Axis::Across, across);
        at.x = state.walk_range.filter(|_| !state.leaves_ledges).map_or(x, |it| it.limit(at.x, x));
    }
    None
}

/// Where a body in the air would like to end up.
pub(super) fn goal(it: &mut Traveller<'_>, forecasts: &mut Forecasts) -> Option<Vec2> {
    let (target, radius) = match *it.bodies.order(it.slot) {
        Order::GoTo { .. } if it.journey.is_queued => (it.journey.found?, 0.0),
        Order::GoTo { to, .. } => (to, 0.0),
        Order::Follow { who, .. } => (quarry(it, forecasts, who)?, it.side.state(who).radius),
        _ => return it.journey.goal,
    };
    it.level().0.footing(target, radius)
}

/// Brings the route of a body on the ground up to date. Returns whether it should go on along it.
pub(super) fn update(it: &mut Traveller<'_>, forecasts: &mut Forecasts) -> bool {
    if it.journey.awaits_search(it.bodies.order(it.slot)) {
        return false;
    }
    let revision = Some(it.nav.revision());
    let is_stale = std::mem::replace(&mut it.journey.planned, revision) != revision;
    if is_stale {
        it.journey.speed = it.bodies.definition(it.slot).speed;
    }
    match *it.bodies.order(it.slot) {
        Order::GoTo { .. } if it.journey.is_queued => {
            if is_stale {
                let goal = goal(it, forecasts);
                plan(it, goal, usize::MAX);
                it.journey.is_to_target = false;
            }
            it.journey.goal.is_some()
        }
        Order::GoTo { to, reach, .. } => !is_stale || go_to(it, to, reach),
        Order::Follow { who, reach, .. } => {
            let (known, target) = (it.journey.target, quarry(it, forecasts, who));
            let keeps_leg = !it.journey.legs.is_empty() && doze::is_far(it.bodies, it.slot);
            let has_moved = |to: Vec2| {
                it.nav.grid().cell_at(to) != it.nav.grid().cell_at(known)
                    && !(keeps_leg && to.distance(known) < FAR_SHIFT * to.distance(it.at()))
            };
            if is_stale || target.is_some_and(has_moved) {
                follow(it, who, target);
            }
            let to = it.bodies.position(who);
            it.at().distance(to) > reach || !reach::has_view(it.bodies, it.slot, to, it.nav)
        }
        Order::Flee { from, distance, .. } => {
            let threat = it.bodies.locate(from);
            let is_near = it.at().distance(threat) < distance;
            if !is_near {
                it.journey.planned = None;
            } else if is_stale || it.bodies.now() >= it.journey.review_at {
                flee(it, threat, distance);
            }
            is_near
        }
        _ => false,
    }
}

/// Spares a walk to a fixed goal a new search, if it was planned at `revision` and keeps clear of the
/// tiles that have changed since.
pub(super) fn keep_if_clear(
    side: &mut SideView,
    bodies: &Bodies,
    nav: &NavGrid,
    slot: Slot,
    (revision, edits): (u64, &[Rect]),
) {
    let (Some(journey), Order::GoTo { .. }) =
        (&mut side.state_mut(slot).journey, bodies.order(slot))
    else {
        return;
    };
    let (body, at) = (bodies.definition(slot), bodies.position(slot));
    let margin = Vec2::new(1.0, 1.0) * (body.radius + EDIT_RANGE * nav.grid().cell_size());
    let is_passed = |edit: &Rect| {
        let area = Rect { min: edit.min - margin, max: edit.max + margin };
        journey.may_pass(at, area, body.step_height > 0.0)
    };
    if journey.planned == Some(revision)
        && journey.goal.is_some()
        && journey.is_to_target
        && !edits.iter().any(is_passed)
    {
        journey.planned = Some(nav.revision());
    }
}

/// Where a body's quarry will next stand, as far as the body knows.
fn quarry(it: &mut Traveller<'_>, forecasts: &mut Forecasts, who: Slot) -> Option<Vec2> {
    let now =
        *forecasts.entry(who).or_insert_with(|| forecast(it.side, it.bodies, it.nav.grid(), who));
    let is_far = doze::is_far(it.bodies, it.slot);
    let seen = if is_far { it.side.agenda().sighting(it.bodies.identity(who), now) } else { now };
    if it.level().0.is_large() { searched(it, seen?) } else { seen }
}

/// The latest place of a quarry for which the search is done. One that would be long is queued.
fn searched(it: &mut Traveller<'_>, seen: Vec2) -> Option<Vec2> {
    let journey = &mut *it.journey;
    if journey.found != Some(seen) {
        let most = it.side.agenda().paid_for(it.nav.grid().cell_at(seen)).max(CHASE_SEARCH);
        let mut level = it.nav.level(it.side.build(it.bodies, it.slot));
        let ends = search_ends(it.side, it.bodies, &level, it.slot, seen);
        if ends.is_none_or(|[from, goal]| level.search(from, goal, most as usize).is_some()) {
            (journey.found, journey.sought) = (Some(seen), None);
        } else if !std::mem::replace(&mut journey.is_queued, true) {
            journey.sought = Some(seen);
            it.side.agenda().queue().push(it.bodies.identity(it.slot));
        }
    }
    journey.found
}

/// Where a body's route to a place would start and end, if that needs a search.
pub(super) fn search_ends(
    side: &SideView,
    bodies: &Bodies,
    level: &Level<'_>,
    slot: Slot,
    target: Vec2,
) -> Option<[Vec2; 2]> {
    let (state, at) = (side.state(slot), bodies.position(slot));
    let goal =
        level.footing(target, bodies.quarry(slot).map_or(0.0, |it| side.state(it).radius))?;
    let from = state.passage().map_or(at, |passage| passage.leg.to);
    let from = if level.has_start(from) { from } else { level.footing(from, state.radius)? };
    (!is_straight_walk(level, state.walk_range, at, goal)).then_some([from, goal])
}

/// Whether the cheapest way to a goal is along the platform that the body is on.
fn is_straight_walk(level: &Level<'_>, range: Option<WalkRange>, at: Vec2, goal: Vec2) -> bool {
    goal.y == at.y && level.is_even() && range.is_some_and(|it| !it.has_one_way && it.holds(goal.x))
}

/// Plans at most so many legs. Returns whether there is a way.
fn plan(it: &mut Traveller<'_>, goal: Option<Vec2>, legs: usize) -> bool {
    let (at, range) = (it.at(), it.side.state(it.slot).walk_range);
    let (mut level, journey) = it.level();
    (journey.goal, journey.is_to_target, journey.falls_short) = (None, true, false);
    journey.legs.clear();
    let Some(goal) = goal else { return false };
    if is_straight_walk(&level, range, at, goal) {
        journey.goal = Some(goal);
    } else if let Some(route) = level.route(at, goal) {
        journey.set_route(goal, route, legs);
    }
    journey.goal.is_some()
}

/// Ends the order if there is no way.
fn go_to(it: &mut Traveller<'_>, to: Vec2, reach: f32) -> bool {
    let goal = it.level().0.footing(to, 0.0);
    it.journey.target = to;
    if plan(it, goal, usize::MAX) {
        return true;
    }
    if reach > 0.0 {
        let (at, mut near) = (it.at(), nearest_of_each_stretch(it, to));
        near.retain(|&near| near.distance(to) <= reach && reach::is_in_view(it.nav, near, to));
        let near = it.level().0.soonest(at, &near);
        if plan(it, near, usize::MAX) {
            return true;
        }
    }
    if it.bodies.order(it.slot).takes_nearest() && plan_nearest(it, to, usize::MAX) {
        return true;
    } else if it.bodies.definition(it.slot).crosses_platforms() {
        give_up(it);
    }
    false
}

/// Plans a way to the ground that is nearest to `to`, of all that the body can get to.
fn plan_nearest(it: &mut Traveller<'_>, to: Vec2, legs: usize) -> bool {
    let nearest =
        nearest_of_each_stretch(it, to).into_iter().min_by_key(|near| near.distance(to).to_bits());
    let has_way = plan(it, nearest, legs);
    (it.journey.is_to_target, it.journey.falls_short) = (false, true);
    has_way
}

fn nearest_of_each_stretch(it: &mut Traveller<'_>, to: Vec2) -> Vec<Vec2> {
    let at = it.at();
    let ground = it.level().0.reachable(at);
    ground.iter().map(|(left, right)| Vec2::new(to.x.clamp(left.x, right.x), left.y)).collect()
}

/// Says why there is no way. That ends a walk, and a chaser waits for its quarry to move.
pub(super) fn give_up(it: &mut Traveller<'_>) {
    let (at, target) = (it.at(), it.journey.target);
    let why = it.level().0.path(at, target).err().unwrap_or(NoWay::NoGround);
    it.journey.falls_short = false;
    if it.bodies.quarry(it.slot).is_none() {
        it.bodies.end_order(it.slot, Status::Unreachable);
    }
    it.bodies.emit(MotionEvent::NoWay { who: it.slot, why });
}

/// A quarry keeps moving, so a chaser plans one leg at a time.
fn follow(it: &mut Traveller<'_>, who: Slot, target: Option<Vec2>) {
    let radius = it.side.state(who).radius;
    let goal = target.and_then(|target| it.level().0.footing(target, radius));
    it.journey.target = target.unwrap_or(it.journey.target);
    let given_up_at =
        it.journey.goal.filter(|_| !it.journey.is_to_target && !it.journey.falls_short);
    if !plan(it, goal, 1) && it.bodies.order(it.slot).takes_nearest() && target.is_some() {
        plan_nearest(it, it.journey.target, 1);
        let gain =
            it.journey.goal.zip(given_up_at).map(|(new, old)| {
                old.distance(it.journey.target) - new.distance(it.journey.target)
            });
        // One that has given up sets off again only to get a cell nearer.
        if gain.is_some_and(|gain| gain < it.nav.grid().cell_size())
            && given_up_at.is_some_and(|old| old.distance(it.at()) <= it.radius())
        {
            (it.journey.goal, it.journey.falls_short) = (given_up_at, false);
            it.journey.legs.clear();
        }
    }
}

fn flee(it: &mut Traveller<'_>, threat: Vec2, distance: f32) {
    // It keeps twice its own width from the threat, whatever the size of that.
    let (at, threat) = (it.at(), Obstacle { at: threat, radius: 4.0 * it.radius() });
    it.journey.review_at = it.bodies.clock().after(FLEE_REVIEW);
    let (level, journey) = it.level();
    let (goal, route) = level.refuge(at, threat, distance).unwrap_or((at, Vec::new()));
    journey.falls_short = false;
    journey.set_route(goal, route.into_iter(), usize::MAX);
}
