//! Following a route: starting on it, cutting its corners, and noticing that the body has left it.

use crate::map::Tile;
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::route::{Route, Segment, SegmentKind};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Status;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, COURSE_AHEAD, REPLAN_INTERVAL, STRETCH_NOTICE, WALK_WITHOUT_PATH_AFTER,
    WALK_WITHOUT_PATH_CELLS,
};
use crate::nav::NavGrid;

/// Sets a body walking along `segments`, of which the first is a walk from where it is. `stop` is
/// how far short it may stop.
pub(crate) fn start_route(
    bodies: &mut Bodies,
    slot: Slot,
    nav: &NavGrid,
    segments: &[Segment],
    stop: f32,
) {
    let Some((first, others)) = segments.split_first() else { return };
    let (speed, _) = walk::speed_and_reach(bodies, slot);
    let clock = bodies.now();
    let opens_doors = bodies.definition(slot).opens_doors;
    let path = bodies.path_state_mut(slot);
    path.route =
        if others.is_empty() { Route::default() } else { Route::new(first.end, others.into()) };
    path.planned_at = clock;
    path.final_stop = stop;
    let diversion = path.diversion.is_some();
    let waits = path.lane_wait.is_some();
    bodies.set_locomotion(slot, Locomotion::Walk, speed);
    let body = bodies.body_mut(slot);
    body.set_waypoint(first.end);
    body.set_stop_distance(if others.is_empty() { stop } else { 0.0 });
    body.routed = opens_doors || !others.is_empty();
    body.needs_review = body.needs_review || diversion;
    if diversion {
        body.status = Status::GivingWay;
    } else if !matches!(body.status, Status::Stuck | Status::Waiting) || !body.needs_review {
        body.status = Status::Walking;
    }
    cut_corners(bodies, slot, nav, true);
    set_course(bodies, slot);
    bodies.body_mut(slot).face_waypoint();
    if waits {
        control::pause_walk(bodies, slot, bodies.body(slot).heading, 0.0);
    }
}

/// A body that has waited long for a route walks towards its goal meanwhile, as far as it can
/// go straight. On a vast map, a thousand searches take many seconds.
pub(crate) fn walk_without_path(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    let (body, path) = (bodies.body(slot), bodies.path_state(slot));
    let is_due = path.walks_without_path
        || bodies.clock().seconds_since(walk::moved_at(bodies, slot)) >= WALK_WITHOUT_PATH_AFTER;
    if !(is_due
        && path.request == Some(PathRequest::Route)
        && path.diversion.is_none()
        && walk::has_fixed_goal(bodies, slot))
    {
        return;
    }
    let hop = |cells: f32| {
        body.position + (path.planned_target - body.position).capped(cells * nav.grid().cell_size())
    };
    let is_open = |&end: &Vec2| {
        end.distance(path.planned_target) > body.radius
            && walls::is_straight(walk::ground(bodies, slot, nav), body.position, end, body.radius)
    };
    if let Some(end) = WALK_WITHOUT_PATH_CELLS.into_iter().map(hop).find(is_open) {
        bodies.path_state_mut(slot).walks_without_path = true;
        control::renew_patience(bodies, slot);
        start_route(bodies, slot, nav, &[Segment::walk(end)], 0.0);
    }
}

/// Takes note that the route which a body has just started is a stretch, with so many pixels to follow.
pub(crate) fn set_beyond(bodies: &mut Bodies, slot: Slot, pixels: f32) {
    let (body, path) = bodies.body_and_path_mut(slot);
    let lead = body.position.distance(body.waypoint());
    path.route.set_beyond(pixels, STRETCH_NOTICE * body.speed, lead);
}

/// Asks for the next stretch of a long way in time to walk on without a stop.
#[inline]
pub(crate) fn ask_for_stretch(bodies: &mut Bodies, slot: Slot) {
    let (body, path) = (bodies.body(slot), bodies.path_state(slot));
    if path.route.is_running_out(body.position.distance(body.waypoint()))
        && path.request.is_none()
        && !walk::is_off_route(bodies, slot)
    {
        bodies.request_path(slot, PathRequest::Route);
    }
}

/// Starts on the next segment of the route, which must be a walk.
pub(crate) fn next_segment(bodies: &mut Bodies, slot: Slot) {
    let (body, path) = bodies.body_and_path_mut(slot);
    let Some(next) = path.route.advance(body.waypoint()) else { return };
    body.set_waypoint(next.end);
    body.face_waypoint();
    if path.route.is_empty() {
        body.set_stop_distance(path.final_stop);
    }
}

/// Moves the waypoint as far along the route as the body can go straight.
pub(crate) fn cut_corners(bodies: &mut Bodies, slot: Slot, nav: &NavGrid, from_afar: bool) {
    let (at, radius, size) =
        (bodies.position(slot), bodies.body(slot).radius, nav.grid().cell_size());
    let unit = size.max(2.0 * radius);
    let travel = bodies.body(slot).speed * AVOIDANCE_INTERVAL;
    while let Some(&Segment { kind: SegmentKind::Walk, end: next }) =
        bodies.path_state(slot).route.segments().first()
    {
        let waypoint = bodies.body(slot).waypoint();
        let distance = at.distance(waypoint);
        let near = distance < 2.0 * unit + travel;
        let allowed =
            if bodies.path_state(slot).keeps_corners { distance < unit } else { near || from_afar };
        if !allowed {
            return;
        }
        let ahead = || waypoint + (next - waypoint).capped(2.0 * unit);
        let is_rough = |from| walls::crosses_rough(walk::ground(bodies, slot, nav), from, ahead());
        let is_past = distance < 0.5 * unit
            && !is_cut_off(bodies, slot, nav, at, ahead())
            && (distance < 0.25 * radius || !is_rough(at) || is_rough(waypoint));
        if is_past
            || (!bodies.path_state(slot).keeps_corners
                && walls::is_shortcut(walk::ground(bodies, slot, nav), at, next, radius))
        {
            next_segment(bodies, slot);
            continue;
        }
        // Walkers that all head for one corner would collide there, so the waypoint slides on along
        // the next segment.
        let slid = waypoint + (next - waypoint).capped(unit);
        if near
            && slid.distance(next) > 0.5 * unit
            && walls::is_shortcut(walk::ground(bodies, slot, nav), at, slid, radius)
        {
            bodies.path_state_mut(slot).route.shorten(waypoint.distance(slid));
            bodies.body_mut(slot).set_waypoint(slid);
            bodies.body_mut(slot).face_waypoint();
        }
        return;
    }
}

/// Records the direction to a point some way along the route. Walkers that approach a door at an
/// angle head at each other, and only this shows that they go the same way.
pub(crate) fn set_course(bodies: &mut Bodies, slot: Slot) {
    let (at, mut left) = (bodies.position(slot), COURSE_AHEAD * bodies.body(slot).radius);
    let mut ahead = None;
    for (a, b) in walk::legs(bodies, slot).filter(|_| !bodies.path_state(slot).route.is_empty()) {
        ahead = Some(a + (b - a).capped(left));
        left -= a.distance(b);
        if left <= 0.0 {
            break;
        }
    }
    bodies.avoidance_mut(slot).course = ahead.map_or(Vec2::ZERO, |point| (point - at).unit());
}

/// Whether a wall lies between two points, by more than the body can slide round.
fn is_cut_off(bodies: &Bodies, slot: Slot, nav: &NavGrid, from: Vec2, to: Vec2) -> bool {
    let agent = walk::agent(bodies, slot, nav);
    let blocks = |tile: Tile| !agent.enters(tile);
    walls::first_obstacle(
        walk::ground(bodies, slot, nav),
        from,
        to,
        0.6 * bodies.body(slot).radius,
        blocks,
    )
    .is_some()
}

/// Asks for a new route if a walker that scrapes a wall has been pushed behind it.
pub(crate) fn check_segment(bodies: &mut Bodies, slot: Slot, nav: &NavGrid, is_stalled: bool) {
    let (body, path) = (bodies.body(slot), bodies.path_state(slot));
    if path.request.is_none() && bodies.clock().seconds_since(path.planned_at) >= REPLAN_INTERVAL {
        let end = body.waypoint() - (body.waypoint() - body.position).capped(body.stop_distance());
        let is_lost = is_stalled
            && !walls::is_straight(
                walk::ground(bodies, slot, nav),
                body.position,
                end,
                body.radius,
            );
        if is_lost || is_cut_off(bodies, slot, nav, body.position, end) {
            bodies.request_path(slot, PathRequest::Reroute);
        }
    }
}
