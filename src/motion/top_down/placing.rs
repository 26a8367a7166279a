//! Moving a top-down body at once: teleports, nudges, and doors that close on it.

use super::collide::planes::{Plane, slide};
use super::collide::walls;
use super::{control, orders, walk};
use crate::map::{Cell, Tile};
use crate::math::{Digest, Vec2};
use crate::motion::bodies::body::Body;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::{BodyDef, MoveMode};
use crate::motion::slot::Slot;
use crate::motion::tuning::{GIVE, MAX_FILL, MAX_PILE, MAX_SUBSTEPS, PILED, SUBSTEP};
use crate::nav::NavGrid;

/// Places tried, on a spiral, in the search for ground that no other body stands on.
const SPIRAL: u32 = 64;

/// The golden angle, in degrees, which spreads a spiral's points evenly.
const TURN: f32 = 137.507_77;

/// Puts a body at `to`, or as near as walls allow. It goes on with its order from there.
pub(crate) fn teleport(bodies: &mut Bodies, slot: Slot, to: Vec2, nav: &NavGrid) {
    let radius = bodies.body(slot).radius;
    if let Some(place) = walls::nearest_fit(walk::ground(bodies, slot, nav), to, radius) {
        bodies.place(slot, place);
        keep_off_fixed(bodies, slot, nav);
        bodies.set_previous(slot, bodies.position(slot));
        halt(bodies, slot);
        displaced(bodies, slot);
        bodies.add_newcomer(slot);
    }
}

/// Takes in where a host's own physics moved a body.
pub(crate) fn report(bodies: &mut Bodies, slot: Slot, at: Vec2, nav: &NavGrid) {
    let from = bodies.position(slot);
    let at = walls::nearest_fit(walk::ground(bodies, slot, nav), at, bodies.body(slot).radius)
        .unwrap_or(from);
    bodies.place(slot, at);
    bodies.set_facing(slot, at - from);
    bodies.check_for_overlap(slot);
    halt(bodies, slot);
}

pub(super) fn halt(bodies: &mut Bodies, slot: Slot) {
    let (who, definition) = (bodies.identity(slot), bodies.definition(slot));
    bodies.extras_mut().halt(who);
    bodies.extras_mut().define(who, &definition, Vec2::ZERO);
    let body = bodies.body_mut(slot);
    body.velocity = Vec2::ZERO;
    body.easing = false;
}

/// Where a body at `at` fits with new keys, if it need only move off the walls beside it.
pub(crate) fn room_to_grow(at: Vec2, definition: &BodyDef, nav: &NavGrid) -> Option<Vec2> {
    let ground = nav.ground(definition.terrain);
    let is_near =
        |&to: &Vec2| walls::first_obstacle(ground, at, to, GIVE, Tile::is_solid).is_none();
    walls::ease_out(ground, at, definition.radius).filter(is_near)
}

/// Has a body act on keys that were `old`. If it `is_reshaped`, it may need another route.
pub(crate) fn redefined(
    bodies: &mut Bodies,
    slot: Slot,
    old: &BodyDef,
    is_reshaped: bool,
    nav: &NavGrid,
) {
    let new = bodies.definition(slot);
    orders::update_speed(bodies, slot);
    if is_reshaped || (old.solid, old.immovable) != (new.solid, new.immovable) {
        keep_off_fixed(bodies, slot, nav);
        bodies.check_for_overlap(slot);
    }
    if is_reshaped {
        displaced(bodies, slot);
    }
    if old.radius != new.radius {
        // Its chasers now touch it at another distance.
        let is_chaser = |&it: &Slot| walk::is_chasing(bodies, it, slot);
        for chaser in bodies.orders().watchers_of(slot).filter(is_chaser).collect::<Vec<_>>() {
            control::repath(bodies, chaser);
        }
    }
}

/// Counts a tick of each push. A body whose push is over goes on with its order.
pub(crate) fn spend_pushes(bodies: &mut Bodies, nav: &NavGrid) {
    for slot in bodies.pushed(MoveMode::TopDown) {
        // A push is not a jam.
        control::renew_patience(bodies, slot);
        bodies.path_state_mut(slot).patience.seen_at = 0;
        if bodies.spend_push(slot) {
            go_on_from_here(bodies, slot, nav);
        }
    }
}

/// It takes a new route only if a wall is now in the way.
fn go_on_from_here(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    let body = bodies.body(slot);
    if body.is_walking()
        && walls::is_straight(
            walk::ground(bodies, slot, nav),
            body.position,
            body.waypoint(),
            body.radius,
        )
    {
        bodies.body_mut(slot).face_waypoint();
    } else {
        displaced(bodies, slot);
    }
    halt(bodies, slot);
}

/// Has a body that was put somewhere else drop what no longer applies, and plan again.
fn displaced(bodies: &mut Bodies, slot: Slot) {
    let path = bodies.path_state(slot);
    if path.post.is_some() {
        bodies.rest(slot, path.status_at_post);
    } else if walk::is_off_route(bodies, slot) || path.lane_wait.is_some() {
        orders::start(bodies, slot);
    } else {
        control::renew_patience(bodies, slot);
        control::repath(bodies, slot);
    }
    bodies.path_state_mut(slot).settled = false;
    bodies.path_state_mut(slot).patience.headway.subject = None;
    bodies.path_state_mut(slot).patience.seen_at = 0;
    bodies.check_for_overlap(slot);
}

/// Slides a body as far along `by` as walls and other bodies allow.
pub(crate) fn nudge(bodies: &mut Bodies, slot: Slot, by: Vec2, nav: &NavGrid) {
    let (mut at, radius) = (bodies.position(slot), bodies.body(slot).radius);
    let steps = (by.length() / (SUBSTEP * radius)).min(MAX_SUBSTEPS - 1.0) as u32 + 1;
    let step = (by / steps as f32).capped(radius.max(nav.grid().cell_size()));
    let (max_step, mut planes) = (step.length(), Vec::new());
    for _ in 0..steps {
        planes.clear();
        walls::planes(walk::ground(bodies, slot, nav), at, radius, max_step, |_| true, &mut planes);
        for other in bodies.around(at, radius + max_step + bodies.largest_radius()) {
            let it = bodies.body(other);
            let gap = at.distance(it.position) - radius - it.radius + GIVE * radius.min(it.radius);
            if other != slot && gap < max_step && !bodies.passes_through(slot, other) {
                planes.push(Plane { normal: (it.position - at).unit(), limit: gap.max(0.0) });
            }
        }
        at += slide(step, &planes);
    }
    bodies.place(slot, at);
    bodies.body_mut(slot).scraped = true;
    bodies.wake(slot);
}

/// Moves the bodies that a changed cell now cuts into, and has those near it mind the walls.
pub(crate) fn clear_cell(bodies: &mut Bodies, cell: Cell, nav: &NavGrid) {
    let grid = nav.grid();
    let range = grid.cell_size() + bodies.largest_radius() + walls::MAX_WALL_GAP + 1.0;
    let mut caught = Vec::new();
    let mut near = Vec::new();
    bodies.within(grid.centre(cell), range, |slot, body| {
        let tile = walk::ground(bodies, slot, nav).tile(cell);
        near.extend((tile.is_solid() || tile.end_only).then_some(slot));
        if tile.is_solid()
            && body.mode() == MoveMode::TopDown
            && grid.rect(cell).nearest(body.position).distance(body.position) < body.radius
        {
            caught.push(slot);
        }
    });
    for slot in near {
        bodies.forget_wall_gap(slot);
    }
    caught.sort_unstable_by_key(|&slot| bodies.registry().birth(slot));
    for slot in caught {
        let (at, radius) = (bodies.position(slot), bodies.body(slot).radius);
        if let Some(out) =
            walls::nearest_fit(walk::ground(bodies, slot, nav), at, radius).filter(|&out| out != at)
        {
            bodies.place(slot, free_ground(bodies, slot, out, nav, |_| true).unwrap_or(out));
            keep_off_fixed(bodies, slot, nav);
            displaced(bodies, slot);
        }
    }
}

/// Moves an immovable body off the player and others like it, since none of them makes room.
fn keep_off_fixed(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    let (at, radius, is_fixed) =
        (bodies.position(slot), bodies.body(slot).radius, |it: &Body| it.fixed);
    let is_immovable = bodies.body(slot).fixed && !bodies.definition(slot).player;
    if !is_immovable || !overlaps(bodies, slot, at, is_fixed) {
        return;
    }
    let in_cell = |cell| {
        walls::ease_out(walk::ground(bodies, slot, nav), nav.grid().centre(cell), radius)
            .filter(|&place| !overlaps(bodies, slot, place, is_fixed))
    };
    let farther_off = || {
        let range =
            f64::from((radius + bodies.largest_radius()) / nav.grid().cell_size()) + MAX_FILL;
        in_cell(walk::ground(bodies, slot, nav).nearest_open(
            nav.grid().cell_at(at),
            range,
            |cell| in_cell(cell).is_some(),
        )?)
    };
    let off_fixed = || free_ground(bodies, slot, at, nav, is_fixed).or_else(farther_off);
    if let Some(place) = free_ground(bodies, slot, at, nav, |_| true).or_else(off_fixed) {
        bodies.place(slot, place);
        bodies.set_previous(slot, place);
    }
}

/// Places for a circle round `at`, nearest first.
pub(super) fn spiral(at: Vec2, radius: f32) -> impl Iterator<Item = Vec2> {
    let out = move |i: u32| 0.8 * radius * (i as f32).sqrt();
    (0..SPIRAL).map(move |i| at + Vec2::from_degrees(TURN * i as f32) * out(i))
}

/// The nearest place to `at`, and in sight of it, where `slot` would overlap nobody who `counts`.
fn free_ground(
    bodies: &Bodies,
    slot: Slot,
    at: Vec2,
    nav: &NavGrid,
    counts: impl Fn(&Body) -> bool,
) -> Option<Vec2> {
    let radius = bodies.body(slot).radius;
    spiral(at, radius).find(|&place| {
        !overlaps(bodies, slot, place, &counts)
            && walls::is_straight(walk::ground(bodies, slot, nav), at, place, radius)
    })
}

/// Whether `slot` at `place` would be too deep in a body that `counts` to stay there.
fn overlaps(bodies: &Bodies, slot: Slot, place: Vec2, counts: impl Fn(&Body) -> bool) -> bool {
    let (radius, mut overlaps) = (bodies.body(slot).radius, false);
    bodies.within(place, radius + bodies.largest_radius(), |other, it| {
        let least = radius + it.radius - PILED * radius.min(it.radius);
        overlaps |= other != slot
            && counts(it)
            && it.position.distance(place) < least
            && !bodies.passes_through(slot, other);
    });
    overlaps
}

/// Spreads the bodies placed since the last tick, where they make too deep a pile to walk out
/// of, and wakes those that overlap somebody.
pub(crate) fn settle_newcomers(bodies: &mut Bodies, nav: &NavGrid) {
    let spot = |slot: Slot| {
        let (at, radius) = (bodies.position(slot), bodies.body(slot).radius);
        (((at.x / radius) as i32, (at.y / radius) as i32, radius.to_bits()), bodies.identity(slot))
    };
    let may_pile = |&slot: &Slot| {
        bodies.body(slot).mode() == MoveMode::TopDown && bodies.definition(slot).solid
    };
    let alive = bodies.newcomers().filter(may_pile);
    let mut newcomers: Vec<_> = alive.map(spot).collect();
    newcomers.sort_unstable();
    newcomers.dedup();
    for pile in newcomers.chunk_by(|a, b| a.0 == b.0) {
        for (i, slot) in pile.iter().map(|(_, it)| it.slot()).enumerate() {
            let hash = Digest(i as u64).word(bodies.position(slot).bits()).word(0).0;
            bodies.set_seed(slot, (hash >> 48) as u16);
            if pile.len() > MAX_PILE && !bodies.body(slot).fixed {
                spread(bodies, slot, i, nav);
            }
            keep_off_fixed(bodies, slot, nav);
            bodies.check_for_overlap(slot);
        }
    }
}

/// Moves the `i`th body of a pile to the `i`th point of a spiral, or to ground as far off.
fn spread(bodies: &mut Bodies, slot: Slot, i: usize, nav: &NavGrid) {
    let (at, radius) = (bodies.position(slot), bodies.body(slot).radius);
    let distance = 1.3 * radius * (i as f32).sqrt();
    let place = |attempt: u32| {
        let seed = Digest(bodies.registry().seed(slot).into()).word(attempt.into()).word(0).0 >> 48;
        let (angle, share) = match attempt {
            0 => ((i as f64 * f64::from(TURN) % 360.0) as f32, 1.0),
            _ => (seed as f32, 2.0 - 2.0 * attempt as f32 / SPIRAL as f32),
        };
        at + Vec2::from_degrees(angle) * (distance * share)
    };
    if let Some(place) = (0..SPIRAL)
        .map(place)
        .find(|&place| walls::is_straight(walk::ground(bodies, slot, nav), at, place, radius))
    {
        bodies.place(slot, place);
        bodies.set_previous(slot, place);
    }
}
