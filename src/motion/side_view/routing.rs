//! From an order to a route across platforms.

use std::collections::BTreeMap;

use super::body::{GroundState, tiles_of};
use super::doze;
use super::journey::Journey;
use super::platform::WalkRange;
use super::state::SideView;
use super::traveller::Traveller;
use super::tuning::{
    CHASE_SEARCH, EDIT_RANGE, FAR_SHIFT, FLEE_REVIEW, FORESIGHT, NEAREST_FIRST, PASSING_AIM,
    STRAY_SEARCH,
};
use crate::map::Grid;
use crate::math::{Rect, Vec2};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::reach;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Aim, Axis, Level, Obstacle, WalkRoute, fall_step};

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
pub(super) fn aim_in_air(it: &mut Traveller<'_>, forecasts: &mut Forecasts) -> Option<Aim> {
    let (from, radius) = (it.at(), it.radius());
    match *it.bodies.order(it.slot) {
        Order::GoTo { .. } if it.journey.is_queued => None,
        Order::GoTo { to, .. } => {
            let (mut level, journey) = it.level();
            let at = journey.goal.filter(|_| journey.is_stretch).or_else(|| {
                let (goal, under) = (level.footing(to, 0.0)?, level.footing(from, radius));
                under.and_then(|under| level.walk_route(under, goal)?.waypoint).or(Some(goal))
            })?;
            Some(Aim { at, most: STRAY_SEARCH })
        }
        Order::Follow { who, .. } => {
            let (target, radius) = (quarry(it, forecasts, who)?, it.side.state(who).radius);
            Some(Aim { at: it.level().0.footing(target, radius)?, most: usize::MAX })
        }
        _ => Some(Aim { at: it.journey.goal?, most: usize::MAX }),
    }
}

/// What a jump past another body must get nearer to.
pub(super) fn aim_of_jump(it: &mut Traveller<'_>) -> Option<Aim> {
    let (from, goal) = (it.at(), it.journey.goal?);
    if !matches!(it.bodies.order(it.slot), Order::GoTo { .. }) {
        return Some(Aim { at: goal, most: usize::MAX });
    }
    let cost = PASSING_AIM * it.bodies.definition(it.slot).speed;
    Some(Aim { at: it.level().0.ahead(from, goal, cost)?, most: STRAY_SEARCH })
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
        Order::GoTo { to, reach, .. } => {
            let Journey { is_stretch, review_at, goal, .. } = *it.journey;
            let is_over = || goal.is_some_and(|goal| goal.distance(it.at()) <= it.radius());
            let is_due = is_stretch && (it.bodies.now() >= review_at || is_over());
            !(is_stale || is_due) || go_to(it, to, reach)
        }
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
/// tiles that have changed since. With none, it is the links that have, and only a stretch is spared.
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
        && (journey.is_stretch || (journey.is_to_target && !edits.is_empty()))
        && !journey.takes_link()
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

/// Plans a chaser's next leg, or a walker's whole way or its next stretch. Returns whether there is a way.
fn plan(it: &mut Traveller<'_>, goal: Option<Vec2>) -> bool {
    let (at, range) = (it.at(), it.side.state(it.slot).walk_range);
    let (is_chase, clock) = (it.bodies.quarry(it.slot).is_some(), it.bodies.clock());
    let speed = it.bodies.order(it.slot).travel().map_or(0.0, |it| it.speed);
    let (mut level, journey) = it.level();
    (journey.goal, journey.is_to_target) = (None, true);
    (journey.falls_short, journey.is_stretch) = (false, false);
    journey.legs.clear();
    let Some(goal) = goal else { return false };
    if is_straight_walk(&level, range, at, goal) {
        journey.goal = Some(goal);
    } else if is_chase {
        level.chase_route(at, goal).into_iter().for_each(|legs| journey.set_route(goal, legs, 1));
    } else if let Some(WalkRoute { legs, cost, waypoint }) = level.walk_route(at, goal) {
        journey.set_route(waypoint.unwrap_or(goal), legs.into_iter(), usize::MAX);
        (journey.is_stretch, journey.is_to_target) = (waypoint.is_some(), waypoint.is_none());
        // Only the last part of a stretch is bent towards its waypoint.
        journey.review_at = clock.after(cost / speed / 2.0);
    }
    journey.goal.is_some()
}

/// Ends the order if there is no way.
fn go_to(it: &mut Traveller<'_>, to: Vec2, reach: f32) -> bool {
    let goal = it.level().0.footing(to, 0.0);
    it.journey.target = to;
    if plan(it, goal) {
        return true;
    }
    if reach > 0.0 && plan_within(it, to, reach) {
        return true;
    }
    if it.bodies.order(it.slot).takes_nearest() && plan_nearest(it, to) {
        return true;
    } else if it.bodies.definition(it.slot).crosses_platforms() {
        give_up(it);
    }
    false
}

/// Plans a way to the first ground that is within `reach` of `to`.
fn plan_within(it: &mut Traveller<'_>, to: Vec2, reach: f32) -> bool {
    let (at, mut near) = (it.at(), nearest_of_each_stretch(it, to, reach));
    near.retain(|&near| near.distance(to) <= reach && reach::is_in_view(it.nav, near, to));
    // From afar it would be a long search to learn which comes first.
    if !plan(it, near.iter().copied().min_by_key(|near| near.distance(to).to_bits())) {
        return false;
    }
    it.journey.is_stretch || {
        let first = it.level().0.soonest(at, &near);
        plan(it, first)
    }
}

/// Plans a way to the ground that is nearest to `to`, of all that the body can get to.
fn plan_nearest(it: &mut Traveller<'_>, to: Vec2) -> bool {
    let (grid, most) = (it.nav.grid(), to.distance(it.at()) + it.radius());
    let mut ranges = std::iter::successors(Some(NEAREST_FIRST * grid.cell_size()), |&range| {
        (range < most).then_some(4.0 * range)
    });
    let nearest = ranges.find_map(|range| {
        let near = nearest_of_each_stretch(it, to, range).into_iter();
        let nearest = near.min_by_key(|near| near.distance(to).to_bits());
        nearest.filter(|near| near.distance(to) <= range || range >= most)
    });
    let has_way = plan(it, nearest);
    (it.journey.is_to_target, it.journey.falls_short) = (false, true);
    has_way
}

/// Of those within a range at least.
fn nearest_of_each_stretch(it: &mut Traveller<'_>, to: Vec2, range: f32) -> Vec<Vec2> {
    let (at, range) = (it.at(), Vec2::new(range, range));
    let ground = it.level().0.reachable(at, Rect { min: to - range, max: to + range });
    ground.iter().map(|(left, right)| Vec2::new(to.x.clamp(left.x, right.x), left.y)).collect()
}

/// Says why there is no way. That ends a walk, and a chaser waits for its quarry to move.
pub(super) fn give_up(it: &mut Traveller<'_>) {
    let (at, target) = (it.at(), it.journey.target);
    let why = it.level().0.why_not(at, target);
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
    if !plan(it, goal) && it.bodies.order(it.slot).takes_nearest() && target.is_some() {
        plan_nearest(it, it.journey.target);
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
