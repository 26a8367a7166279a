//! What a walker does as the time that it has been held up grows.
//!
//! It is *stalled* while it makes no headway itself, and *jammed* while neither it nor anybody that
//! it waits for gets nearer to a goal. A stalled walker takes a priority. A jammed one tries other
//! ways, and in the end its walk is `Blocked`.

use super::{gather, headway};
use crate::motion::bodies::avoidance_state::Priority;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::{Diversion, PathRequest, PathState};
use crate::motion::bodies::store::Bodies;
use crate::motion::contact;
use crate::motion::order::Status;
use crate::motion::slot::Slot;
use crate::motion::top_down::diversion;
use crate::motion::top_down::pace;
use crate::motion::top_down::plan::{arrival, corridor};
use crate::motion::top_down::priority;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, BACK_OFF_AFTER, DETOUR_AFTER, GIVE_UP_AFTER, JAM_AFTER, MAX_DETOURS,
    PRIORITY_AFTER, PROGRESS, PROGRESS_RUN_UP, PUSHED_BACK, WIDEST_DODGE,
};
use crate::nav::NavGrid;

/// The periodic update of a body that has `needs_review` set: measures its progress, and acts if
/// there is none.
pub(crate) fn review(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid) {
    let touches = contact::release(bodies, slot);
    if bodies.body(slot).locomotion == Locomotion::Rest {
        bodies.body_mut(slot).needs_review = touches;
        return;
    }
    if bodies.path_state(slot).diversion() == Some(Diversion::Joint) {
        return;
    }
    let stalled = measure_progress(bodies, slot, pace::under(bodies, slot, nav));
    diversion::update(bodies, slot, nav, stalled);
    if bodies.body(slot).locomotion == Locomotion::Hold {
        let path = bodies.path_state(slot);
        if path.request.is_none()
            && path.diversion.is_none()
            && !priority::is_giving_way(bodies, slot)
        {
            bodies.rest(slot, bodies.status(slot));
        }
        return;
    }
    if bodies.body(slot).scraped && bodies.body(slot).locomotion == Locomotion::Walk {
        corridor::check_segment(bodies, slot, nav, stalled >= PRIORITY_AFTER);
    }
    if bodies.body(slot).is_going() && !walk::is_off_route(bodies, slot) {
        escalate(bodies, slot, nav, stalled);
    }
    let (path, avoidance) = (bodies.path_state(slot), bodies.avoidance(slot));
    let is_busy = touches
        || avoidance.gathers
        || path.diversion.is_some()
        || bodies.body(slot).locomotion <= Locomotion::Wait;
    let is_well = path.patience.gained_at == bodies.now()
        && stalled == 0.0
        && priority::of(bodies, slot) == Priority::NONE;
    let body = bodies.body_mut(slot);
    body.needs_review = is_busy || !is_well || body.held;
    body.scraped = false;
}

/// Returns the seconds for which the body has been stalled.
fn measure_progress(bodies: &mut Bodies, slot: Slot, pace: f32) -> f32 {
    let (clock, left, diversion) =
        (bodies.now(), walk::remaining(bodies, slot), bodies.path_state(slot).diversion());
    let (period, has_turn) =
        (bodies.clock().ticks(AVOIDANCE_INTERVAL), bodies.path_state(slot).lane_wait.is_some());
    let is_new = clock.saturating_sub(bodies.path_state(slot).patience.seen_at) > period;
    let shelters = matches!(diversion, Some(Diversion::Shelter(_)));
    let is_trying = bodies.body(slot).locomotion > Locomotion::Wait
        && (shelters || !priority::is_giving_way(bodies, slot));
    let mut moved_at = bodies.avoidance(slot).moved_at;
    let mut speed = bodies.body(slot).desired_speed();
    if !bodies.extras().momenta.is_empty()
        && let Some(acceleration) = bodies.definition(slot).acceleration
    {
        speed = speed.min(acceleration * PROGRESS_RUN_UP);
    }
    let (body, PathState { patience, .. }) = bodies.body_and_path_mut(slot);
    let enough = PROGRESS * speed * pace;
    patience.credit =
        (patience.credit + (body.position - patience.seen).dot(body.heading)).max(-enough);
    patience.seen = body.position;
    patience.seen_at = clock;
    let stepped = patience.credit >= enough;
    if is_new || stepped || !is_trying {
        patience.credit = 0.0;
        patience.stepped_at = clock;
    }
    let is_nearer = match body.locomotion {
        Locomotion::Walk => !shelters && left <= patience.best - enough,
        Locomotion::Steer | Locomotion::Direct => stepped,
        Locomotion::Absent
        | Locomotion::SideView
        | Locomotion::Rest
        | Locomotion::Hold
        | Locomotion::Wait => false,
    };
    if is_new || is_nearer {
        patience.best = if body.is_walking() { left } else { f32::MAX };
        patience.gained_at = clock;
        moved_at = clock;
    } else if has_turn || left > patience.best + PUSHED_BACK * body.radius {
        // Waiting for a lane does not count against it, nor does walking back a long way.
        let excuse =
            |tick: &mut u32| *tick = tick.saturating_add(period).min(clock.saturating_sub(1));
        excuse(&mut patience.gained_at);
        if stepped && is_trying {
            excuse(&mut moved_at);
        }
    }
    bodies.avoidance_mut(slot).moved_at = moved_at;
    bodies.clock().seconds_since(bodies.path_state(slot).patience.stepped_at)
}

fn escalate(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid, stalled: f32) {
    let (locomotion, met_standing) = (
        bodies.body(slot).locomotion,
        std::mem::take(&mut bodies.avoidance_mut(slot).met_standing),
    );
    if locomotion == Locomotion::Walk
        && (met_standing || bodies.avoidance(slot).gathers)
        && gather::update(bodies, slot, nav)
    {
        let ending =
            if walk::has_fixed_goal(bodies, slot) { Status::Arrived } else { Status::Waiting };
        return arrival::end_walk(bodies, slot, ending);
    }
    let (jammed, is_held) =
        (bodies.clock().seconds_since(bodies.avoidance(slot).moved_at), stalled >= PRIORITY_AFTER);
    if !priority::is_giving_way(bodies, slot) {
        bodies.avoidance_mut(slot).ignores_queue = is_held && jammed >= JAM_AFTER;
    }
    if bodies.path_state(slot).diversion.is_none() {
        let held = if jammed < JAM_AFTER || locomotion == Locomotion::Wait {
            Status::Waiting
        } else {
            Status::Stuck
        };
        bodies.set_status(
            slot,
            if is_held || locomotion == Locomotion::Wait { held } else { Status::Walking },
        );
    }
    // Going round and round standing bodies is no better than being stopped by them.
    let circles =
        met_standing && jammed >= 2.0 * PRIORITY_AFTER && bodies.body(slot).veer.x < WIDEST_DODGE;
    if is_held || circles {
        priority::take(bodies, slot);
    }
    if locomotion == Locomotion::Walk {
        try_harder(bodies, slot, nav, [stalled, jammed], met_standing);
    }
}

fn try_harder(
    bodies: &mut Bodies,
    slot: Slot,
    nav: &mut NavGrid,
    [stalled, jammed]: [f32; 2],
    met_standing: bool,
) {
    let (path, no_gain) = (bodies.path_state(slot), headway::seconds_without_gain(bodies, slot));
    let (patience, is_free) = (&path.patience, path.request.is_none());
    // Bodies that only change places in front of a plugged door count as each other's progress, so
    // there its own must count.
    let is_hopeless = patience.is_plugged && no_gain >= GIVE_UP_AFTER;
    let is_warned = patience.headway.is_warned && is_free;
    let has_no_more_ways = patience.headway.is_beyond_plans
        || (path.post.is_none() && headway::destination(bodies, slot).is_none());
    let period = bodies.clock().ticks(AVOIDANCE_INTERVAL) as f32 * bodies.dt();
    let is_due =
        |since: f32| (since / DETOUR_AFTER) as u32 != ((since - period) / DETOUR_AFTER) as u32;
    let may_be_plugged = met_standing && no_gain >= 2.0 * DETOUR_AFTER && is_due(no_gain);
    if is_hopeless
        || (is_warned && patience.is_plugged)
        || (jammed >= GIVE_UP_AFTER && has_no_more_ways)
    {
        if is_hopeless {
            headway::warn_queue(bodies, slot, nav);
        }
        arrival::end_walk(bodies, slot, Status::Blocked);
    } else if is_warned {
        bodies.path_state_mut(slot).patience.headway.is_warned = false;
    } else if is_free && (is_due(jammed) || may_be_plugged) && patience.detours < MAX_DETOURS {
        bodies.request_path(slot, PathRequest::Detour);
    } else if is_free
        && jammed >= JAM_AFTER
        && stalled >= BACK_OFF_AFTER
        && !bodies.body(slot).fixed
    {
        diversion::back_off(bodies, slot);
    }
}
