//! The planning stage of a tick, for bodies that find their way across platforms: it says where
//! each walks, starts its jumps and climbs, and steers one that is off course to the best landing.

use super::body::{GroundState, leaves_ledges_unplanned};
use super::journey::{Journey, Passage};
use super::routing::{self, Forecasts};
use super::state::SideView;
use super::stride::Limit;
use super::traveller::Traveller;
use super::tuning::{AT_GOAL, DOZE, GIVE_UP_AFTER, RETRY, SIGHTING};
use super::{doze, link, passing, placing, preload, queue};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::order::{Order, Status};
use crate::motion::reach;
use crate::motion::slot::{Identity, Slot};
use crate::nav::NavGrid;
use crate::nav::platforms::{GRIP, Move, Obstacles, SKIN, Way};

/// Plans for each traveller, oldest first.
pub(crate) fn plan(side: &mut SideView, bodies: &mut Bodies, nav: &mut NavGrid) {
    if side.agenda().note_links(nav.links().len() > 0) {
        plan_unrouted(side, bodies);
    }
    // Those who may no longer pass through a body that they are in must part from it.
    for slot in bodies.newcomers().filter(|&slot| bodies.body(slot).mode() == MoveMode::SideView) {
        if !std::mem::replace(&mut side.state_mut(slot).placed, true) {
            side.unsettle(slot);
        }
    }
    queue::admit(side, bodies, nav);
    let edited = side.agenda().note_revision(nav.revision());
    if bodies.clock().is_time(SIGHTING) {
        side.agenda().forget_sightings();
    }
    let (mut travellers, mut forecasts) = (side.agenda().take_travellers(), Forecasts::new());
    if !travellers.is_empty() {
        side.file_flights(bodies, nav.grid());
    }
    if let Some((revision, edits)) = &edited {
        for slot in travellers.iter().filter_map(|&who| bodies.find(who)) {
            routing::keep_if_clear(side, bodies, nav, slot, (*revision, edits));
        }
    }
    let (agenda, now) = (side.agenda(), bodies.now());
    let is_due = |who: &Identity| edited.is_some() || agenda.next_plan(who.slot()) <= now;
    let (due, mut ended) = (Vec::from_iter(travellers.iter().copied().filter(is_due)), Vec::new());
    for batch in due.chunks(preload::BATCH) {
        preload::travellers(side, bodies, batch.iter().map(|who| who.slot()));
        ended.extend(batch.iter().filter(|&&who| {
            !bodies.find(who).is_some_and(|it| plan_for(side, bodies, nav, it, &mut forecasts))
        }));
    }
    if !ended.is_empty() {
        travellers.retain(|who| ended.binary_search(who).is_err());
    }
    side.agenda().put_travellers(travellers);
}

/// When the map gets its first link, those who walk with no route plan one.
fn plan_unrouted(side: &mut SideView, bodies: &Bodies) {
    for slot in bodies.alive().filter(|&slot| bodies.order(slot).travel().is_some()) {
        if bodies.body(slot).mode() == MoveMode::SideView && side.state(slot).journey.is_none() {
            side.start_order(bodies, slot);
        }
    }
}

/// Returns whether the body still has a journey.
fn plan_for(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &mut NavGrid,
    slot: Slot,
    forecasts: &mut Forecasts,
) -> bool {
    let Some(mut journey) = side.state_mut(slot).journey.take() else { return false };
    if side.agenda().next_plan(slot) > 0 {
        side.agenda().set_next_plan(slot, 0);
        side.wake(bodies, slot);
    }
    let had_passage = journey.passage.is_some();
    let it = &mut Traveller { side, bodies, nav, slot, journey: &mut journey };
    it.journey.cruises_to = None;
    advance(it, forecasts);
    doze::begin(it);
    if had_passage && journey.passage.is_none() {
        side.forget_flight(slot);
    }
    let is_kept = journey.passage.is_some() || needs_route(bodies, slot, &journey);
    if !is_kept {
        side.state_mut(slot).leaves_ledges |= leaves_ledges_unplanned(bodies, slot);
    }
    side.state_mut(slot).journey = is_kept.then_some(journey);
    is_kept
}

/// A body that keeps to its platform needs none for a walk that takes no link.
fn needs_route(bodies: &Bodies, slot: Slot, journey: &Journey) -> bool {
    match bodies.order(slot) {
        Order::GoTo { .. } if !bodies.definition(slot).crosses_platforms() => {
            journey.planned.is_none()
                || journey.is_stretch
                || journey.legs.iter().any(|leg| matches!(leg.way, Way::Link(_)))
        }
        order => order.travel().is_some(),
    }
}

fn advance(it: &mut Traveller<'_>, forecasts: &mut Forecasts) {
    if it.bodies.push(it.slot).is_some() {
        return;
    }
    if it.side.state(it.slot).ground == GroundState::Unsettled {
        placing::settle(it.side, it.bodies, it.nav.grid(), it.slot);
        it.journey.planned = None;
    }
    it.journey.aim = Some(it.at().x);
    let is_patient =
        it.side.state(it.slot).waited < GIVE_UP_AFTER || it.journey.gives_way.is_some();
    if !is_patient && matches!(it.bodies.order(it.slot), Order::GoTo { .. }) {
        it.bodies.finish(it.slot, Status::Blocked);
    }
    if it.side.state(it.slot).on_ladder && holds_on(it, forecasts) {
        return;
    }
    let passage = it.journey.passage.as_ref();
    let (is_in_link, is_running_up) =
        (passage.is_some_and(Passage::is_link), passage.is_some_and(Passage::is_running_up));
    match it.side.state(it.slot).ground {
        GroundState::Ground if is_in_link => link::cross(it),
        GroundState::Ground if is_running_up => run_up(it),
        GroundState::Ground => on_ground(it, forecasts),
        GroundState::Air | GroundState::Perched(_)
            if it.bodies.definition(it.slot).crosses_platforms() =>
        {
            in_air(it, forecasts);
            catch_ladder(it);
        }
        _ => (it.journey.planned, it.journey.passage, it.journey.aim) = (None, None, None),
    }
}

/// A body on a ladder finishes its climb, or goes on from the rung that it hangs at. Between rungs
/// with no climb to finish, it lets go.
fn holds_on(it: &mut Traveller<'_>, forecasts: &mut Forecasts) -> bool {
    let (at, passage) = (it.at(), it.journey.passage.as_ref());
    let is_ahead = |leg: &Move| (leg.to.x - at.x).abs() <= GRIP && (leg.to.y - at.y).abs() > SKIN;
    if let Some(leg) =
        passage.filter(|it| it.is_climb() && is_ahead(&it.leg)).map(|it| it.leg.clone())
    {
        if let Some(other) = it.journey.blocker.and_then(|other| it.bodies.find(other)) {
            passing::meet_on_ladder(it, other, Some(&leg));
        }
    } else if it.level().0.has_start(at) {
        on_ground(it, forecasts);
    } else {
        let state = it.side.state_mut(it.slot);
        (state.on_ladder, state.fall) = (false, 0.0);
        return false;
    }
    true
}

/// Takes off at the end of a run-up, unless that was held up or the landing has gone.
fn run_up(it: &mut Traveller<'_>) {
    let Some(passage) = it.journey.passage.take() else { return };
    let is_on_course =
        passage.rest().first().is_some_and(|point| (point.x - it.at().x).abs() <= SKIN);
    if !is_on_course
        || (passage.revision != it.nav.revision() && !it.level().0.has_start(passage.leg.to))
    {
        it.journey.planned = None;
        return it.side.unsettle(it.slot);
    } else if passage.tick == passage.leg.run_up() {
        it.leave_ground(&passage.leg);
    }
    it.journey.passage = Some(passage);
}

/// In the last tick of a flight to a ladder, takes hold and climbs what is left.
fn catch_ladder(it: &mut Traveller<'_>) {
    if let Some(passage) = &it.journey.passage
        && let (Way::Flight { catches: true, .. }, &[from, to]) = (&passage.leg.way, passage.rest())
    {
        it.begin(Move::climb(from, to, passage.leg.cost).into());
    }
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
        let wait = if doze::is_far(it.bodies, it.slot) { DOZE } else { RETRY };
        it.journey.retry_at = it.bodies.clock().after(wait);
    }
    it.journey.planned = None;
    let (aim, start) = (routing::aim_in_air(it, forecasts), (at, it.across(), fall));
    // Most falls meet nobody. And to land on a body is better than not to land.
    let mut flight =
        fall.and_then(|_| it.level().0.improvise(start, &Obstacles::default(), aim, None));
    if fall.is_none() || flight.as_ref().is_some_and(|leg| passing::in_the_way(it, leg).is_some()) {
        let obstacles = passing::obstacles(it);
        flight = it.level().0.improvise(start, &obstacles, aim, None).or(flight);
    }
    if let Some(flight) = flight {
        it.stray(flight);
    }
}

fn on_ground(it: &mut Traveller<'_>, forecasts: &mut Forecasts) {
    let (at, now) = (it.at(), it.bodies.now());
    // It has begun to brake in the tick of its landing.
    let skid = it.across().abs() * it.bodies.dt() * f32::from(it.side.state(it.slot).has_momentum);
    if it.journey.passage.take().is_some_and(|passage| passage.leg.to.distance(at) > GRIP + skid) {
        it.journey.planned = None;
    }
    if let Some((to, _)) = it.journey.gives_way.filter(|&(_, until)| now < until) {
        return head_for(it, Some(if it.side.state(it.slot).on_ladder { at.x } else { to }));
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
        None if it.journey.falls_short && is_at_goal(it.bodies, it.slot, it.journey) => {
            return routing::give_up(it);
        }
        None => head_for(it, last_aim(it)),
        Some(leg) if matches!(leg.way, Way::Walk) => head_for(it, Some(leg.to.x)),
        Some(leg) if matches!(leg.way, Way::Link(_)) && link::is_at(it, leg.from) => {
            if let Way::Link(link) = leg.way {
                return link::enter(it, &leg, link);
            }
        }
        Some(leg) if !is_ready_at(it, leg.from) => head_for(it, Some(leg.from.x)),
        Some(_)
            if it.journey.speed != it.bodies.definition(it.slot).speed
                && it.journey.planned.is_some() =>
        {
            it.journey.planned = None;
            return on_ground(it, forecasts);
        }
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

/// Whether a body can start a move from a point. With an `acceleration` it must stand just there.
fn is_ready_at(it: &Traveller<'_>, start: Vec2) -> bool {
    let at = it.at();
    let is_still_there =
        it.across() == 0.0 && (start.x - at.x).abs() <= 2.0 * f32::EPSILON * at.x.abs();
    start.distance(at) <= SKIN && (is_still_there || !it.side.state(it.slot).has_momentum)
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
    let quarry = it.bodies.quarry(it.slot).filter(|_| it.journey.is_to_target);
    let Some(quarry) = quarry else {
        return Some(goal.x - short_by(it, goal).copysign(goal.x - x));
    };
    let theirs = it.side.state(quarry);
    let gap = ((goal.x - x).abs() - it.radius() - theirs.radius).max(0.0);
    (theirs.ground == GroundState::Air).then(|| x + gap.copysign(goal.x - x))
}

/// How far before its goal a body must be able to stop, since it is within its reach there.
fn short_by(it: &Traveller<'_>, goal: Vec2) -> f32 {
    match *it.bodies.order(it.slot) {
        Order::GoTo { to, reach, .. }
            if it.side.state(it.slot).has_momentum
                && it.at().y == goal.y
                && reach::has_view(it.bodies, it.slot, to, it.nav) =>
        {
            (reach - goal.distance(to)).clamp(0.0, (goal.x - it.at().x).abs())
        }
        _ => 0.0,
    }
}

fn is_at_goal(bodies: &Bodies, slot: Slot, journey: &Journey) -> bool {
    journey.planned.is_some()
        && journey.goal.is_some_and(|goal| goal.distance(bodies.position(slot)) <= AT_GOAL)
        && Limit::can_stop(bodies, slot)
}

/// Sets its aim, unless it must wait for a body in flight to pass.
fn head_for(it: &mut Traveller<'_>, aim: Option<f32>) {
    let (x, quarry) = (it.at().x, it.bodies.quarry(it.slot));
    let stride =
        it.bodies.order(it.slot).travel().map_or(0.0, |travel| travel.speed) * it.bodies.dt();
    let towards = aim.or(quarry.map(|quarry| it.bodies.position(quarry).x)).unwrap_or(x);
    it.journey.cruises_to = doze::clear_way(it, aim);
    if towards == x
        || it.journey.cruises_to.is_some()
        || !passing::would_obstruct(it, x + (towards - x).clamp(-stride, stride))
    {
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
    if journey.passage.as_ref().is_some_and(Passage::is_link) {
        return bodies.set_status(slot, Status::Walking);
    }
    journey.note_met(met.map(|other| bodies.identity(other)));
    let is_held_up = journey.blocker.is_some() || matches!(bodies.order(slot), Order::GoTo { .. });
    state.waited = if is_held_up && !moved { state.waited + bodies.dt() } else { 0.0 };
    if journey.gives_way.is_some() {
        bodies.set_status(slot, Status::GivingWay);
    } else if journey.awaits_search(bodies.order(slot)) {
        bodies.set_status(slot, Status::Planning);
    } else if journey.waits_to_fly {
        bodies.set_status(slot, Status::Waiting);
    }
    if let Order::GoTo { to, reach, .. } = *bodies.order(slot) {
        let is_in_reach =
            at.distance(to) <= reach + AT_GOAL && (reach > 0.0 || Limit::can_stop(bodies, slot));
        if (journey.is_to_target && is_at_goal(bodies, slot, journey))
            || (is_in_reach && reach::has_view(bodies, slot, to, nav))
        {
            bodies.finish(slot, Status::Arrived);
        }
    }
}
