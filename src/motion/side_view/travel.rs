//! The planning stage of a tick, for bodies that find their way across platforms: it says where
//! each walks, starts its jumps and climbs, and steers one that is off course to the best landing.

use super::body::GroundState;
use super::routing::{self, Forecasts};
use super::state::SideView;
use super::traveller::Traveller;
use super::tuning::{AT_GOAL, GIVE_UP_AFTER, RETRY};
use super::{passing, placing};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::reach;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{GRIP, SKIN, Tiles, Way};

/// Plans for each traveller, oldest first.
pub(crate) fn plan(side: &mut SideView, bodies: &mut Bodies, nav: &mut NavGrid) {
    let (mut travellers, mut forecasts) = (side.take_travellers(), Forecasts::new());
    travellers.retain(|&who| {
        let Some(slot) = bodies.find(who) else { return false };
        let Some(mut journey) = side.state_mut(slot).journey.take() else { return false };
        advance(&mut Traveller { side, bodies, nav, slot, journey: &mut journey }, &mut forecasts);
        let is_kept = bodies.order(slot).travel().is_some() || journey.passage.is_some();
        side.state_mut(slot).journey = is_kept.then_some(journey);
        is_kept
    });
    side.put_travellers(travellers);
}

fn advance(it: &mut Traveller<'_>, forecasts: &mut Forecasts) {
    if it.side.state(it.slot).ground == GroundState::Unsettled {
        placing::settle(it.side, it.bodies, Tiles(it.nav.grid()), it.slot);
        it.journey.planned = None;
    }
    it.journey.aim = Some(it.at().x);
    let is_patient =
        it.side.state(it.slot).waited < GIVE_UP_AFTER || it.journey.gives_way.is_some();
    if !is_patient && matches!(it.bodies.order(it.slot), Order::GoTo { .. }) {
        it.bodies.finish(it.slot, Status::Blocked);
    }
    if it.side.state(it.slot).on_ladder && keeps_climbing(it) {
        return;
    }
    match it.side.state(it.slot).ground {
        GroundState::Ground => on_ground(it, forecasts),
        GroundState::Air | GroundState::Perched(_) => in_air(it, forecasts),
        _ => (it.journey.planned, it.journey.passage) = (None, None),
    }
}

/// A body that is on a ladder with no climb to finish lets go.
fn keeps_climbing(it: &mut Traveller<'_>) -> bool {
    let (at, passage) = (it.at(), it.journey.passage.as_ref());
    let climb = passage.filter(|it| it.is_climb() && (it.leg.to.x - at.x).abs() <= GRIP);
    let Some(leg) = climb.map(|passage| passage.leg.clone()) else {
        let state = it.side.state_mut(it.slot);
        (state.on_ladder, state.fall) = (false, 0.0);
        return false;
    };
    if let Some(other) = it.journey.blocker.and_then(|other| it.bodies.find(other)) {
        passing::meet_on_ladder(it, other, &leg);
    }
    true
}

fn in_air(it: &mut Traveller<'_>, forecasts: &mut Forecasts) {
    let (at, state, revision) = (it.at(), it.side.state(it.slot), it.nav.revision());
    let fall = (state.ground == GroundState::Air).then_some(state.fall);
    it.journey.passage.take_if(|passage| {
        fall.is_none() || passage.rest().first().is_none_or(|point| point.distance(at) > SKIN)
    });
    if let Some(passage) = &mut it.journey.passage {
        if std::mem::replace(&mut passage.revision, revision) == revision {
            return;
        }
    } else if fall.is_none() {
        // On another body's head, it looks for a jump off now and then.
        it.journey.planned = None;
        if it.bodies.now() < it.journey.retry_at {
            return;
        }
        it.journey.retry_at = it.bodies.clock().after(RETRY);
    }
    it.journey.planned = None;
    let (goal, obstacles) = (routing::goal(it, forecasts), passing::obstacles(it));
    let mut level = it.level().0;
    let mut flight = level.improvise((at, fall), &obstacles, goal, None);
    if flight.is_none() && fall.is_some() && !obstacles.is_empty() {
        // To land on a body is better than not to land.
        flight = level.improvise((at, fall), &[], goal, None);
    }
    if let Some(flight) = flight {
        it.stray(flight);
    }
}

fn on_ground(it: &mut Traveller<'_>, forecasts: &mut Forecasts) {
    let (at, now) = (it.at(), it.bodies.now());
    if it.journey.passage.take().is_some_and(|passage| passage.leg.to.distance(at) > GRIP) {
        it.journey.planned = None;
    }
    if let Some((to, _)) = it.journey.gives_way.filter(|&(_, until)| now < until) {
        return head_for(it, Some(to));
    } else if it.journey.gives_way.take().is_some() {
        it.journey.planned = None;
        it.side.state_mut(it.slot).waited = 0.0;
    }
    let is_done = |way: &Way, gap: f32| matches!(way, Way::Walk) && gap <= SKIN;
    if it.journey.legs.front().is_some_and(|leg| is_done(&leg.way, leg.to.distance(at))) {
        take_leg(it);
    }
    let goes_on = routing::update(it, forecasts);
    let (is_due, leg) = (now >= it.journey.retry_at, it.journey.legs.front().cloned());
    it.journey.waits_to_fly = false;
    match leg {
        _ if !goes_on => return it.side.state_mut(it.slot).waited = 0.0,
        None => head_for(it, last_aim(it)),
        Some(leg) if matches!(leg.way, Way::Walk) => head_for(it, Some(leg.to.x)),
        Some(leg) if leg.from.distance(at) > SKIN => head_for(it, Some(leg.from.x)),
        Some(_) if !is_due => it.journey.waits_to_fly = true,
        Some(leg) => {
            let is_climb = matches!(leg.way, Way::Climb);
            let other = if is_climb { None } else { passing::in_the_way(it, &leg) };
            let Some(other) = other else {
                take_leg(it);
                return it.begin(leg);
            };
            it.journey.waits_to_fly = true;
            it.journey.blocker = Some(it.bodies.identity(other));
        }
    }
    if let Some(other) =
        it.journey.blocker.filter(|_| is_due).and_then(|other| it.bodies.find(other))
    {
        it.journey.retry_at = it.bodies.clock().after(RETRY);
        passing::get_past(it, other);
    }
}

fn take_leg(it: &mut Traveller<'_>) {
    it.journey.legs.pop_front();
    it.journey.times_given_way = 0;
    if it.bodies.quarry(it.slot).is_some() {
        it.journey.planned = None;
    }
}

/// Where it walks when it has no more legs. A chaser stops beside where its quarry will land, and
/// otherwise closes in as on one platform.
fn last_aim(it: &Traveller<'_>) -> Option<f32> {
    let (goal, x) = (it.journey.goal?, it.at().x);
    let Some(quarry) = it.bodies.quarry(it.slot) else { return Some(goal.x) };
    let theirs = it.side.state(quarry);
    let gap = ((goal.x - x).abs() - it.radius() - theirs.radius).max(0.0);
    (theirs.ground == GroundState::Air).then(|| x + gap.copysign(goal.x - x))
}

/// Sets its aim, unless it must wait for a body in flight to pass.
fn head_for(it: &mut Traveller<'_>, aim: Option<f32>) {
    let (x, quarry) = (it.at().x, it.bodies.quarry(it.slot));
    let stride =
        it.bodies.order(it.slot).travel().map_or(0.0, |travel| travel.speed) * it.bodies.dt();
    let towards = aim.or(quarry.map(|quarry| it.bodies.position(quarry).x)).unwrap_or(x);
    if towards == x || !passing::would_obstruct(it, x + (towards - x).clamp(-stride, stride)) {
        it.journey.aim = aim;
    }
}

/// Takes in how a traveller's step on the ground went, and ends a walk that has arrived.
pub(super) fn after_step(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &NavGrid,
    slot: Slot,
    (moved, met): (bool, Option<Slot>),
) {
    let (at, state) = (bodies.position(slot), side.state_mut(slot));
    let Some(journey) = &mut state.journey else { return };
    if !journey.waits_to_fly {
        journey.blocker = met.map(|other| bodies.identity(other));
    }
    let is_held_up = journey.blocker.is_some() || matches!(bodies.order(slot), Order::GoTo { .. });
    state.waited = if is_held_up && !moved { state.waited + bodies.dt() } else { 0.0 };
    if journey.gives_way.is_some() {
        bodies.set_status(slot, Status::GivingWay);
    } else if journey.waits_to_fly {
        bodies.set_status(slot, Status::Waiting);
    }
    if let Order::GoTo { to, reach, .. } = *bodies.order(slot) {
        let is_at_goal = journey.planned.is_some()
            && journey.goal.is_some_and(|goal| goal.distance(at) <= AT_GOAL);
        if is_at_goal
            || (at.distance(to) <= reach + AT_GOAL && reach::has_view(bodies, slot, to, nav))
        {
            bodies.finish(slot, Status::Arrived);
        }
    }
}
