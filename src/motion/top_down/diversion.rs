//! What a body does for the sake of others, and how it gets back to its order or its post.

use super::priority;
use crate::math::Digest;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::{Diversion, PathRequest};
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{
    BACK_OFF, BACK_OFF_AFTER, GIVE_UP_AFTER, MAX_RETURNS, PRIORITY_LINGER, REFUGE_AFTER, SIDESTEP,
};
use crate::nav::NavGrid;

/// Gives up its priority and steps back, so that somebody else can try.
pub(crate) fn back_off(bodies: &mut Bodies, slot: Slot) {
    let (body, slant) =
        (bodies.body(slot), 2.0 * random_fraction(bodies, slot, bodies.now(), 0) - 1.0);
    control::pause_walk(
        bodies,
        slot,
        (body.heading + body.heading.right() * slant).unit(),
        SIDESTEP * body.speed,
    );
    bodies.path_state_mut(slot).diversion = Some((Diversion::BackOff, bodies.now()));
    bodies.avoidance_mut(slot).priority_until = 0;
}

/// Ends a body's diversion if it has served, or else keeps it going. The body has made no headway
/// for `stalled` seconds.
pub(crate) fn update(bodies: &mut Bodies, slot: Slot, nav: &NavGrid, stalled: f32) {
    let Some((diversion, since)) = bodies.path_state(slot).diversion else { return };
    let (lasted, is_walking) =
        (bodies.clock().seconds_since(since), bodies.body(slot).locomotion == Locomotion::Walk);
    let is_over = match diversion {
        Diversion::Yield => !priority::is_giving_way(bodies, slot),
        Diversion::Shelter(walker) => match walk::under_way(bodies, walker) {
            Some(_) if lasted >= GIVE_UP_AFTER => true,
            Some(_) if is_walking => stalled >= 2.0 * BACK_OFF_AFTER,
            Some(walker) => {
                let is_in_the_way =
                    priority::is_giving_way(bodies, slot) && is_wedged(bodies, walker);
                is_in_the_way || !is_still_coming(bodies, walker, slot)
            }
            None => true,
        },
        Diversion::BackOff => lasted >= BACK_OFF * (1.0 + random_fraction(bodies, slot, since, 1)),
        Diversion::Return | Diversion::Joint => false,
    };
    match diversion {
        _ if is_over => end(bodies, slot),
        Diversion::Yield if lasted >= REFUGE_AFTER => consider_refuge(bodies, slot, nav),
        Diversion::Shelter(_) if is_walking => {
            let until = bodies.clock().after(PRIORITY_LINGER);
            let avoidance = bodies.avoidance_mut(slot);
            avoidance.priority_until = until;
            avoidance.giving_until = until;
            avoidance.ignores_queue = true;
        }
        _ => {}
    }
}

/// Shuffling is no use in a tight place: a standing body would be driven far from its post.
fn consider_refuge(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    let Some(walker) = priority::of(bodies, slot)
        .owner()
        .and_then(|it| walk::under_way(bodies, it))
        .filter(|&it| it != slot)
    else {
        return;
    };
    let (body, path) = (bodies.body(slot), bodies.path_state(slot));

    if path.request.is_none()
        && bodies.clock().seconds_since(path.planned_at) >= REFUGE_AFTER
        && path.post.is_some()
        && walk::distance_to_way(bodies, walker, body.position)
            < 2.0 * (body.radius + bodies.body(walker).radius)
        && walls::ways_out(
            walk::ground(bodies, slot, nav),
            body.position,
            body.radius.max(bodies.body(walker).radius),
        ) <= 4
    {
        bodies.request_path(slot, PathRequest::Refuge(bodies.identity(walker)));
    }
}

fn is_wedged(bodies: &Bodies, walker: Slot) -> bool {
    bodies.body(walker).needs_review
        && bodies.clock().seconds_since(bodies.path_state(walker).patience.stepped_at)
            >= REFUGE_AFTER
}

/// Whether `walker` has yet to pass the place where `slot` shelters.
fn is_still_coming(bodies: &Bodies, walker: Slot, slot: Slot) -> bool {
    let place = bodies.position(slot);
    walk::distance_to_way(bodies, walker, place) < 0.99 * place.distance(bodies.position(walker))
}

/// Goes back to its order, or to its post.
pub(crate) fn end(bodies: &mut Bodies, slot: Slot) {
    let clock = bodies.now();
    let path = bodies.path_state_mut(slot);
    let (ended, has_post) = (path.diversion(), path.post.is_some());
    path.diversion = has_post.then_some((Diversion::Return, clock));
    path.patience.stepped_at = clock;
    path.request.take_if(|request| matches!(request, PathRequest::Refuge(_)));
    match ended {
        Some(Diversion::BackOff) => control::resume_walk(bodies, slot),
        _ if has_post => return_to_post(bodies, slot),
        _ => {}
    }
}

fn return_to_post(bodies: &mut Bodies, slot: Slot) {
    let path = bodies.path_state_mut(slot);
    path.patience.returns = path.patience.returns.saturating_add(1);
    path.lane_wait = None;
    if path.patience.returns > MAX_RETURNS && path.patience.headway.is_beyond_plans {
        return bodies.rest(slot, bodies.path_state(slot).status_at_post);
    }
    control::renew_patience(bodies, slot);
    bodies.set_locomotion(slot, Locomotion::Hold, bodies.own_speed(slot));
    bodies.request_path(slot, PathRequest::Route);
}

/// From 0 to 1, and always the same for the same arguments.
fn random_fraction(bodies: &Bodies, slot: Slot, tick: u32, number: u64) -> f32 {
    let hash = Digest(bodies.registry().seed(slot).into()).word(tick.into()).word(number).0;
    f32::from((hash >> 32) as u16) / 65536.0
}
