//! The horizontal half of a tick, for a body that is not simply cruising: its step, and what
//! comes of it.

use super::body::{GroundState, tiles_of};
use super::cruise::Cruise;
use super::journey::Passage;
use super::state::SideView;
use super::stride::{Limit, Stride};
use super::tuning::{AT_GOAL, GIVE_UP_AFTER, ROOM_TO_TURN, SLIDE_SPEED};
use super::{contact, doze, gather, ladder, orders, travel};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::{reach, wall_contact};
use crate::nav::NavGrid;
use crate::nav::platforms::{self, Axis, End, SKIN, Tiles};

/// How far a body got with a step.
#[derive(Clone, Copy)]
struct Step {
    to: Vec2,
    /// Whether a wall or a ledge, or else a body, cut it short.
    at_end: bool,
    met: Option<Slot>,
}

/// Reads a body's order, and moves it left or right for a tick.
pub(crate) fn advance(side: &mut SideView, bodies: &mut Bodies, nav: &NavGrid, slot: Slot) {
    let tiles = tiles_of(bodies, slot, nav.grid());
    let (at, ground) = (bodies.position(slot), side.state(slot).ground);
    match ground {
        GroundState::Ground | GroundState::Air | GroundState::Perched(_) => {}
        GroundState::Reported => return side.unsettle(slot),
        GroundState::Unsettled | GroundState::TopDown => return,
        GroundState::Buried | GroundState::Gone => {
            bodies.set_velocity(slot, Vec2::ZERO);
            if matches!(bodies.order(slot), Order::GoTo { .. }) {
                bodies.finish(slot, Status::Unreachable);
            }
            return side.set_cruise(bodies, slot, Cruise::REST);
        }
    }
    if ground == GroundState::Ground
        && side.state(slot).walk_range.is_some_and(|walk_range| walk_range.has_one_way)
    {
        side.land(bodies, tiles, slot);
    }
    let (leaves_ledges, limit) = (side.state(slot).leaves_ledges, Limit::of(bodies, slot));
    let passes = side.state_mut(slot).journey.as_mut().and_then(|journey| journey.pass(at.x));
    let push = bodies.push(slot).map(|push| push.velocity.x * bodies.dt());
    let (desired, sign, is_at_end) = match push.or(passes) {
        Some(step) => (step, Stride::endless(step).sign(), false),
        None => {
            let mut stride = orders::stride(side, bodies, nav, slot);
            let end = limit.and_then(|limit| room_to_end(side, bodies, tiles, slot, stride, limit));
            let sign = stride.sign();
            stride.room = end.unwrap_or(f32::MAX).min(stride.room);
            let is_at_end =
                end.is_some_and(|room| room <= AT_GOAL) && Limit::can_stop(bodies, slot);
            (stride.taken(limit, bodies.velocity(slot).x), sign, is_at_end)
        }
    };
    let mut step = try_step(side, bodies, tiles, slot, desired, leaves_ledges);
    if let (GroundState::Perched(under), true) = (ground, step.to == at) {
        step = slide_off(side, bodies, tiles, slot, under);
    }
    if let Some(other) = step.met {
        contact::bump(side, bodies, slot, other);
    }
    if step.to != at {
        side.refile(bodies, slot, step.to, side.state(slot).in_air);
    }
    let climbs = side.state(slot).on_ladder;
    let down = if climbs { bodies.velocity(slot).y } else { side.state(slot).fall };
    let across = match (limit, step.met) {
        (None, _) => (step.to.x - at.x) / bodies.dt(),
        (Some(_), None) => f32::from(!step.at_end) * desired / bodies.dt(),
        // It keeps no more of its speed than the one that it has met.
        (Some(_), Some(other)) => {
            let own = desired / bodies.dt();
            bodies.velocity(other).x.clamp(own.min(0.0), own.max(0.0))
        }
    };
    bodies.set_velocity(slot, Vec2::new(across, down));
    if step.at_end && (push.is_some() || matches!(bodies.order(slot), Order::Move { .. })) {
        wall_contact::note(bodies, slot, Vec2::new(desired.signum(), 0.0), true);
    }
    if sign != 0.0 && push.is_none() {
        bodies.set_facing(slot, Vec2::new(sign, 0.0));
    }
    if limit.is_some() && desired * sign < 0.0 {
        // What it skids into is not in the way of its order.
        (step.at_end, step.met) = (false, None);
    }
    step.at_end |= is_at_end;
    let is_on_range = || side.state(slot).walk_range.is_some_and(|it| it.holds(step.to.x));
    if ground == GroundState::Ground
        && step.to != at
        && !is_running_up(side, slot)
        && (leaves_ledges
            || step.to.y != at.y
            || (is_all_terrain(side, bodies, slot) && !is_on_range()))
        && !side.land(bodies, tiles, slot)
    {
        let state = side.state_mut(slot);
        state.ground = GroundState::Air;
        state.walk_range = None;
        side.list(slot);
    }
    if leaves_ledges {
        ladder::grab(side, bodies, tiles, slot);
    }
    if climbs {
        if let Some(hanging) =
            side.state_mut(slot).journey.as_mut().filter(|it| it.passage.is_none())
        {
            hanging.note_met(step.met.map(|other| bodies.identity(other)));
        }
        return;
    } else if side.state(slot).ground != GroundState::Ground {
        bodies.set_status(slot, Status::Falling);
        if matches!(ground, GroundState::Perched(_)) {
            wait_on_heads(side, bodies, slot);
        }
        return;
    }
    if push.is_some() {
        return;
    }
    let opening = step.at_end && request_doors(side, bodies, tiles, slot, sign);
    let cruise = if opening { None } else { conclude(side, bodies, nav, slot, at.x, step) };
    side.set_cruise(bodies, slot, cruise.unwrap_or(Cruise::NONE));
}

/// The pixels to a ledge or a wall for which a body must brake. A route has its own stops.
fn room_to_end(
    side: &SideView,
    bodies: &Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    stride: Stride,
    limit: Limit,
) -> Option<f32> {
    let (at, state) = (bodies.position(slot), side.state(slot));
    if state.ground != GroundState::Ground
        || state.leaves_ledges
        || is_planned(side, slot)
        || stride.sign() == 0.0
    {
        return None;
    }
    let to = at.x + stride.step + stride.sign() * limit.braking_distance(stride.step);
    let step_height = bodies.definition(slot).step_height;
    let (to, end) = platforms::walk_short_of_ledges(tiles, at, state.radius, step_height, to);
    end.map(|_| (to.x - at.x).abs())
}

/// Whether it is walking to a point of its route.
fn is_planned(side: &SideView, slot: Slot) -> bool {
    side.state(slot).journey.as_ref().is_some_and(|it| it.aim.is_some() && it.gives_way.is_none())
}

fn is_running_up(side: &SideView, slot: Slot) -> bool {
    side.state(slot).passage().is_some_and(Passage::is_running_up)
}

/// Whether it may walk on past the ends of its platform, where there is more ground.
fn is_all_terrain(side: &SideView, bodies: &Bodies, slot: Slot) -> bool {
    side.state(slot).journey.is_some() || bodies.definition(slot).step_height > 0.0
}

fn try_step(
    side: &SideView,
    bodies: &Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    desired: f32,
    leaves_ledges: bool,
) -> Step {
    let (at, state) = (bodies.position(slot), side.state(slot));
    if desired == 0.0 {
        return Step { to: at, at_end: false, met: None };
    }
    let (mut free, is_running_up) = (at.x + desired, is_running_up(side, slot));
    let leaves_ledges = leaves_ledges || is_running_up;
    if state.ground == GroundState::Ground
        && !is_running_up
        && !state.walk_range.is_some_and(|walk_range| walk_range.holds(free))
        && is_all_terrain(side, bodies, slot)
    {
        return step_off_platform(side, bodies, tiles, slot, free, leaves_ledges);
    }
    if leaves_ledges || state.ground != GroundState::Ground {
        free = tiles.sweep(at, state.radius, Axis::Across, desired);
    }
    if let (Some(walk_range), false) = (state.walk_range, leaves_ledges) {
        free = walk_range.limit(at.x, free);
    }
    let (x, met) = contact::meet(side, bodies, slot, at, Axis::Across, free);
    Step { to: Vec2::new(x, at.y), at_end: met.is_none() && free != at.x + desired, met }
}

/// A step towards an x beyond the body's platform: up or down to the next, or out onto a ledge.
fn step_off_platform(
    side: &SideView,
    bodies: &Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    x: f32,
    leaves_ledges: bool,
) -> Step {
    let (at, state) = (bodies.position(slot), side.state(slot));
    let (x, met) = contact::meet(side, bodies, slot, at, Axis::Across, x);
    let is_planned = is_planned(side, slot);
    let walk =
        if leaves_ledges || is_planned { platforms::walk } else { platforms::walk_short_of_ledges };
    let (mut to, mut end) = walk(tiles, at, state.radius, bodies.definition(slot).step_height, x);
    if leaves_ledges && end.take_if(|end| *end == End::Ledge).is_some() {
        to.x = tiles.sweep(to, state.radius, Axis::Across, x - to.x);
    }
    let others = contact::overlapped(side, bodies, slot, to).filter(|_| to.y != at.y);
    match others.min_by_key(|&other| bodies.identity(other)) {
        Some(other) => Step { to: at, at_end: false, met: Some(other) },
        None => Step { to, at_end: end.is_some(), met: met.filter(|_| end.is_none()) },
    }
}

/// A step off another body's head: down the side that it is on, unless a wall is there.
fn slide_off(side: &SideView, bodies: &Bodies, tiles: Tiles<'_>, slot: Slot, under: Slot) -> Step {
    let (at, state) = (bodies.position(slot), side.state(slot));
    let offset = at.x - bodies.position(under).x;
    let desired = SLIDE_SPEED * state.radius * bodies.dt() * offset.signum();
    let step = try_step(side, bodies, tiles, slot, desired, state.walk_range.is_none());
    if step.to == at && offset == 0.0 {
        try_step(side, bodies, tiles, slot, -desired, state.walk_range.is_none())
    } else {
        step
    }
}

/// Ends the walk of a body that others have held off the ground for too long.
fn wait_on_heads(side: &mut SideView, bodies: &mut Bodies, slot: Slot) {
    if matches!(bodies.order(slot), Order::GoTo { .. }) {
        side.state_mut(slot).waited += bodies.dt();
        if side.state(slot).waited >= GIVE_UP_AFTER {
            bodies.finish(slot, Status::Blocked);
        }
    }
}

/// Returns whether it has come to doors that it can open, and has them opened in the next tick.
fn request_doors(
    side: &mut SideView,
    bodies: &Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    sign: f32,
) -> bool {
    if !bodies.definition(slot).opens_doors {
        return false;
    }
    let (at, radius) = (bodies.position(slot), side.state(slot).radius);
    let doors = tiles.doors_ahead(at, radius, sign);
    doors.iter().flatten().for_each(|&cell| side.request_door(slot, cell));
    doors.is_some()
}

/// Sets the status of a body on the ground, ends its walk or turns it round, and says how it can go
/// on without reading its order.
fn conclude(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &NavGrid,
    slot: Slot,
    from: f32,
    step: Step,
) -> Option<Cruise> {
    let (tiles, at, moved) =
        (tiles_of(bodies, slot, nav.grid()), bodies.position(slot), step.to.x != from);
    let ended =
        matches!(bodies.status(slot), Status::Arrived | Status::Unreachable | Status::Blocked);
    let status = match (bodies.order(slot), step.met) {
        (Order::Stand, _) if ended => bodies.status(slot),
        _ if moved => Status::Walking,
        (Order::Follow { who, .. }, Some(met)) if *who == met => Status::Standing,
        (_, Some(_)) => Status::Stuck,
        _ => Status::Standing,
    };
    bodies.set_status(slot, status);
    if step.met.is_some_and(|met| gather::has_joined(side, bodies, nav, slot, met)) {
        bodies.finish(slot, Status::Arrived);
        None
    } else if side.state(slot).journey.is_some() {
        travel::after_step(side, bodies, nav, slot, (moved, step.met));
        doze::cruise(side, bodies, slot, (moved, step.met))
    } else if let Order::GoTo { to, reach, .. } = *bodies.order(slot) {
        let state = side.state_mut(slot);
        state.waited = if moved { 0.0 } else { state.waited + bodies.dt() };
        let can_stop = Limit::can_stop(bodies, slot);
        let beneath = can_stop && (to.x - at.x).abs() <= AT_GOAL;
        let on_it = || gather::is_level_with(tiles, at, state.radius, to);
        let at_hand = (to.x - at.x).abs() <= state.radius + SKIN;
        if ((can_stop || reach > 0.0)
            && at.distance(to) <= reach + AT_GOAL
            && reach::has_view(bodies, slot, to, nav))
            || ((beneath || step.at_end && at_hand) && on_it())
        {
            bodies.finish(slot, Status::Arrived);
        } else if beneath || step.at_end {
            bodies.finish(slot, Status::Unreachable);
        } else if state.waited >= GIVE_UP_AFTER {
            bodies.finish(slot, Status::Blocked);
        }
        None
    } else if let Order::Pace { speed } = *bodies.order(slot) {
        pace(side, bodies, tiles, slot, speed, step)
    } else {
        let is_still = bodies.velocity(slot).x == 0.0;
        (is_still && matches!(bodies.order(slot), Order::Stand)).then_some(Cruise::REST)
    }
}

fn pace(
    side: &mut SideView,
    bodies: &mut Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    speed: f32,
    step: Step,
) -> Option<Cruise> {
    let heading = side.state(slot).heading;
    if step.at_end || step.met.is_some() {
        // Whoever is met head-on turns as well, or it might follow this one back.
        let oncoming = step.met.filter(|&other| side.state(other).heading == -heading);
        if let Some(other) =
            oncoming.filter(|&other| matches!(bodies.order(other), Order::Pace { .. }))
        {
            turn(side, bodies, tiles_of(bodies, other, tiles.grid), other);
            side.wake(bodies, other);
        }
        if !turn(side, bodies, tiles, slot) {
            return None;
        }
    }
    let state = side.state(slot);
    let walk_range = state.walk_range.filter(|it| !it.has_paces && !state.has_momentum)?;
    bodies.set_velocity(slot, Vec2::new(state.heading * speed, 0.0));
    let body = bodies.definition(slot);
    let turns = !walk_range.has_one_way && !body.opens_doors && body.step_height == 0.0;
    Some(Cruise::along(walk_range, state.heading * speed * bodies.dt(), turns))
}

/// Turns a walker round, if there is room behind it.
fn turn(side: &mut SideView, bodies: &mut Bodies, tiles: Tiles<'_>, slot: Slot) -> bool {
    let back = -side.state(slot).heading;
    let probe = try_step(side, bodies, tiles, slot, back * ROOM_TO_TURN, false);
    if probe.at_end || probe.met.is_some() {
        return false;
    }
    set_heading(side, bodies, slot, back);
    let state = side.state(slot);
    if !state.has_momentum {
        bodies.set_velocity(slot, Vec2::new(bodies.velocity(slot).x.abs() * back, state.fall));
    }
    true
}

/// Points a walker left (-1) or right (1).
#[inline]
pub(crate) fn set_heading(side: &mut SideView, bodies: &mut Bodies, slot: Slot, heading: f32) {
    side.state_mut(slot).heading = heading;
    bodies.set_facing(slot, Vec2::new(heading, 0.0));
}
