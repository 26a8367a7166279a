//! Who makes room for whom.
//!
//! A walker that is held up takes a priority, and an earlier one beats a later one. A body that
//! gives way inherits the priority, one step weaker, so the demand runs down a chain of bodies and
//! dies out when its source stops pressing.

use std::cmp::Ordering;

use crate::math::Vec2;
use crate::motion::bodies::avoidance_state::Priority;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{GIVE, OPPOSED, PRIORITY_LINGER, RETURNS_FORGOTTEN};

/// How one of two close bodies stands to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precedence {
    /// Neither makes room.
    Level,
    /// It will get to where their ways cross first.
    Ahead,
    Behind,
    /// It has the stronger priority.
    Above,
    Below,
}

/// A body's priority, unless it has lapsed.
#[inline]
pub(crate) fn of(bodies: &Bodies, slot: Slot) -> Priority {
    let avoidance = bodies.avoidance(slot);
    if bodies.now() < avoidance.priority_until { avoidance.priority } else { Priority::NONE }
}

#[inline]
pub(crate) fn is_giving_way(bodies: &Bodies, slot: Slot) -> bool {
    bodies.now() < bodies.avoidance(slot).giving_until
}

/// The velocity that a body would have if those who owe it room had made it.
#[inline]
pub(crate) fn intent(bodies: &Bodies, slot: Slot) -> Vec2 {
    let avoidance = bodies.avoidance(slot);
    if bodies.now() < avoidance.intent_until { avoidance.intent } else { bodies.velocity(slot) }
}

/// How `slot` stands to `other`. Swapping them gives the opposite.
#[inline]
pub(crate) fn precedence(bodies: &Bodies, slot: Slot, other: Slot) -> Precedence {
    let (me, it) = (bodies.body(slot), bodies.body(other));
    let both_go = me.is_going() & it.is_going();
    let same_way =
        both_go & (walk::course(bodies, slot).dot(walk::course(bodies, other)) > OPPOSED);
    // Outside a jam, a walker's priority counts only against the other stream, and not while it
    // gives way itself. Otherwise one priority would bring a whole crowd to a halt.
    let counted = |slot: Slot| {
        let is_void = both_go
            & !bodies.avoidance(slot).ignores_queue
            & (same_way | is_giving_way(bodies, slot));
        if is_void { Priority::NONE } else { of(bodies, slot) }
    };
    let lead = (me.position - it.position).dot(me.heading + it.heading);
    let is_ahead = (lead > 0.0)
        | (lead == 0.0 && bodies.registry().birth(slot) < bodies.registry().birth(other));
    match counted(slot).cmp(&counted(other)) {
        Ordering::Less if would_give_way(bodies, other, slot) => Precedence::Above,
        Ordering::Greater if would_give_way(bodies, slot, other) => Precedence::Below,
        Ordering::Equal if same_way & is_ahead & !it.fixed => Precedence::Ahead,
        Ordering::Equal if same_way & !is_ahead & !me.fixed => Precedence::Behind,
        _ => Precedence::Level,
    }
}

/// A stalled walker takes a priority, unless it has inherited one.
pub(crate) fn take(bodies: &mut Bodies, slot: Slot) {
    let it = bodies.identity(slot);
    let priority = match of(bodies, slot) {
        _ if bodies.body(slot).fixed => Priority::fixed(it),
        Priority::NONE => Priority::new(it, bodies.now()),
        own if own.owner() == Some(it) => own,
        _ => return,
    };
    set(bodies, slot, priority);
}

/// Gives a body a priority, which lapses unless it is set again.
pub(crate) fn set(bodies: &mut Bodies, slot: Slot, priority: Priority) {
    let until = bodies.clock().after(PRIORITY_LINGER);
    let avoidance = bodies.avoidance_mut(slot);
    avoidance.priority = priority;
    avoidance.priority_until = until;
}

fn piled_at(bodies: &Bodies, slot: Slot) -> Option<Vec2> {
    let avoidance = bodies.avoidance(slot);
    avoidance.piled_at.filter(|_| bodies.now() < avoidance.piled_until)
}

/// Whether two bodies were put on top of each other, and neither is clear of the pile yet.
pub(crate) fn share_pile(bodies: &Bodies, a: Slot, b: Slot) -> bool {
    let touch = bodies.body(a).radius + bodies.body(b).radius;
    piled_at(bodies, a).zip(piled_at(bodies, b)).is_some_and(|(a, b)| a.distance(b) < touch)
}

/// A body that overlaps another comes before everybody, for as long as it does.
pub(crate) fn mark_piled(bodies: &mut Bodies, slot: Slot) {
    let (until, at) = (bodies.now().saturating_add(2), bodies.position(slot));
    let began_at = piled_at(bodies, slot).unwrap_or(at);
    let avoidance = bodies.avoidance_mut(slot);
    avoidance.piled_at = Some(began_at);
    avoidance.priority = Priority::PILED;
    avoidance.ignores_queue = true;
    avoidance.priority_until = until;
    avoidance.piled_until = until;
    avoidance.giving_until = until;
    bodies.body_mut(slot).needs_review = true;
}

/// `slot` makes room for `to`, and inherits its priority to ask the same of others.
pub(crate) fn give_way(bodies: &mut Bodies, slot: Slot, to: Slot) {
    let (priority, ignores_queue, until) =
        (of(bodies, to), bodies.avoidance(to).ignores_queue, bodies.clock().after(PRIORITY_LINGER));
    if !is_giving_way(bodies, to) {
        set(bodies, to, priority);
    }
    queue_behind(bodies, slot, to, true);
    let avoidance = bodies.avoidance_mut(slot);
    avoidance.giving_until = until;
    avoidance.ignores_queue = ignores_queue;
    bodies.body_mut(slot).needs_review = true;
    if priority.owner().is_some() {
        begin_yield(bodies, slot);
    }
}

/// Begins to shuffle out of somebody's way. A standing body remembers where it stood.
fn begin_yield(bodies: &mut Bodies, slot: Slot) {
    let now = bodies.now();
    let was_undisturbed =
        bodies.clock().seconds_since(bodies.path_state(slot).planned_at) >= RETURNS_FORGOTTEN;
    let (body, path) = bodies.body_and_path_mut(slot);
    if path.diversion().is_none_or(|diversion| diversion == Diversion::Return) {
        path.diversion = Some((Diversion::Yield, now));
        if body.locomotion == Locomotion::Hold && path.request.is_none() && path.post.is_none() {
            path.post = Some(body.position);
            path.status_at_post = body.status;
            path.patience.returns *= u8::from(!was_undisturbed);
            path.patience.headway.subject.take_if(|_| was_undisturbed);
        }
        body.status = Status::GivingWay;
    }
}

/// `slot` waits for `leader`, so the leader's progress is its own, and perhaps its priority too.
pub(crate) fn queue_behind(bodies: &mut Bodies, slot: Slot, leader: Slot, inherits: bool) {
    let (moved_at, opposed_until) =
        (walk::moved_at(bodies, leader), bodies.avoidance(leader).opposed_until);
    // A return to a post resets the leader's progress each time, which would hide a deadlock, so it
    // does not count.
    let returns =
        bodies.status(leader) == Status::GivingWay && bodies.path_state(leader).post.is_some();
    let avoidance = bodies.avoidance_mut(slot);
    avoidance.moved_at = avoidance.moved_at.max(if returns { 0 } else { moved_at });
    avoidance.opposed_until = avoidance.opposed_until.max(opposed_until);
    let priority = of(bodies, leader).inherited();
    if inherits && priority <= of(bodies, slot) && priority != Priority::NONE {
        set(bodies, slot, priority);
    }
}

/// A standing body makes room only for a walker that is not after what it already has.
pub(crate) fn would_give_way(bodies: &Bodies, slot: Slot, to: Slot) -> bool {
    let me = bodies.body(slot);
    let deserves = |it| {
        walk::under_way(bodies, it).is_some_and(|walker| !is_there_first(bodies, slot, walker))
    };
    !me.fixed
        && (me.is_going()
            || (!is_there_first(bodies, slot, to) && of(bodies, to).owner().is_none_or(deserves)))
}

/// The least distance to which collision lets two bodies come.
pub(crate) fn least_apart(bodies: &Bodies, a: Slot, b: Slot) -> f32 {
    let [a, b] = [a, b].map(|slot| bodies.body(slot).radius);
    a + b - GIVE * a.min(b)
}

/// Whether the standing body `slot` already has what `walker` is after.
pub(crate) fn is_there_first(bodies: &Bodies, slot: Slot, walker: Slot) -> bool {
    let (mine, its) = (bodies.path_state(slot), bodies.path_state(walker));
    if !walk::is_idle(bodies, slot)
        || bodies.body(slot).is_going()
        || !bodies.body(walker).is_going()
        || mine.request.is_some()
    {
        return false;
    }
    let apart = least_apart(bodies, slot, walker);
    match (bodies.order(walker), bodies.order(slot)) {
        (Order::Follow { who, .. }, _) if *who == slot => true,
        (Order::Follow { who, .. }, Order::Follow { who: same, .. }) => who == same && mine.settled,
        _ if walk::has_fixed_goal(bodies, walker) => {
            let shares_goal = mine.settled && (its.post.is_none() || its.settled);
            let place = mine.post.unwrap_or(bodies.position(slot));
            // A walk to a goal that is too near a wall ends beside that.
            let ends_here = its.route.is_empty()
                && bodies.body(walker).is_walking()
                && !its.walks_without_path
                && place.distance(bodies.body(walker).waypoint()) < apart;
            let covers =
                ends_here || place.distance(its.post.unwrap_or(its.planned_target)) < apart;
            covers || (shares_goal && mine.planned_target.distance(its.planned_target) < apart)
        }
        _ => false,
    }
}
