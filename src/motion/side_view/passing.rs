//! Travellers and the bodies in their way: waiting for a clear flight, jumping past, giving way.

use smallvec::SmallVec;

use super::body::GroundState;
use super::flights::is_within;
use super::journey::{Journey, Passage};
use super::routing;
use super::rows::Entry;
use super::traveller::Traveller;
use super::tuning::{
    GIVE_WAY_AFTER, GIVE_WAY_ROOM, GIVE_WAY_SLACK, LONGEST_GIVING_WAY, LOOK_AHEAD, MAX_GIVING_WAY,
    QUEUE_PATIENCE,
};
use crate::math::{Rect, Vec2};
use crate::motion::slot::{Identity, Slot};
use crate::nav::platforms::{GRIP, Move, Obstacle, Obstacles, SKIN};

/// Ticks of a track that share a bounding box.
const TRACK_PART: usize = 8;

/// How far a traveller looks for bodies that may cross its path, across and down.
fn range(it: &Traveller<'_>) -> Vec2 {
    let (definition, width) = (it.bodies.definition(it.slot), 4.0 * it.radius());
    let fall = it.side.gravity() * LOOK_AHEAD * LOOK_AHEAD / 2.0;
    Vec2::new(2.0 * definition.speed * LOOK_AHEAD + width, definition.jump_height.max(fall) + width)
}

fn can_meet(it: &Traveller<'_>, other: Slot) -> bool {
    other != it.slot && !it.bodies.passes_through(it.slot, other)
}

fn journey_of<'a>(it: &'a Traveller<'_>, other: Slot) -> Option<&'a Journey> {
    it.side.state(other).journey.as_deref()
}

/// What is left of another body's flight, and its radius.
fn flight_of<'a>(it: &'a Traveller<'_>, other: Slot) -> (&'a [Vec2], f32) {
    let state = it.side.state(other);
    (state.passage().map(Passage::rest).unwrap_or_default(), state.radius)
}

fn between(a: Vec2, b: Vec2) -> Rect {
    Rect { min: a, max: a }.union(Rect { min: b, max: b })
}

/// Visits where other bodies are and soon will be, within an area. A traveller on the ground looks out
/// for those in flight, so it counts as going no farther than it already has leave to.
fn each_claim(it: &Traveller<'_>, area: Rect, mut visit: impl FnMut(Slot, Obstacle)) {
    let own = it.radius();
    let mut add = |who: Slot, at: Vec2, radius: f32| {
        if is_within(Rect { min: at, max: at }, area, radius) && can_meet(it, who) {
            visit(who, Obstacle { at, radius });
        }
    };
    let mut claim = |other: &Entry| {
        let (Entry { who, at, cruise, .. }, radius) = (*other, own + other.radius);
        let state = it.side.state(who);
        let way = match state.ground {
            GroundState::Ground if state.journey.is_none() => {
                it.bodies.velocity(who).x * LOOK_AHEAD
            }
            GroundState::Ground if cruise.ahead > f32::MIN => cruise.ahead * cruise.sign() - at.x,
            _ => 0.0,
        };
        let steps = (2.0 * way.abs() / radius).ceil() as u8;
        add(who, at, radius);
        for step in 1..=steps {
            add(who, at + Vec2::new(way * f32::from(step) / f32::from(steps), 0.0), radius);
        }
    };
    let (beside, touching) = (Vec2::new(range(it).x, own), Vec2::new(own, own));
    it.side.layers().ground().around(area.min - beside, area.max + beside).for_each(&mut claim);
    it.side.layers().air().around(area.min - touching, area.max + touching).for_each(&mut claim);
    for who in it.side.flights_near(area, own) {
        let (track, radius) = flight_of(it, who);
        track.iter().for_each(|&at| add(who, at, own + radius));
    }
}

/// What a flight from here must keep clear of.
pub(super) fn obstacles(it: &Traveller<'_>) -> Obstacles {
    let (at, range, mut all) = (it.at(), range(it), Vec::new());
    let rise = Vec2::new(range.x, it.bodies.definition(it.slot).jump_height + it.radius());
    each_claim(it, Rect { min: at - rise, max: at + range }, |_, obstacle| all.push(obstacle));
    Obstacles::new(all)
}

/// The oldest body that a flight would run into.
pub(super) fn in_the_way(it: &Traveller<'_>, leg: &Move) -> Option<Slot> {
    // In each tick it moves down, and then across.
    let hits = |track: &[Vec2], Obstacle { at, radius }| {
        let is_near =
            |rect: Rect| rect.nearest(at).distance_squared(at) < (radius - SKIN) * (radius - SKIN);
        track.windows(2).any(|step| {
            let corner = Vec2::new(step[0].x, step[1].y);
            is_near(between(step[0], corner)) || is_near(between(corner, step[1]))
        })
    };
    let firsts = (0..leg.track().len()).step_by(TRACK_PART);
    let parts =
        firsts.map(|first| &leg.track()[first..leg.track().len().min(first + TRACK_PART + 1)]);
    let bounds = |part: &[Vec2]| {
        part.iter().fold(between(part[0], part[0]), |all, &it| all.union(between(it, it)))
    };
    let parts: SmallVec<[(Rect, &[Vec2]); 16]> = parts.map(|part| (bounds(part), part)).collect();
    let mut oldest = None;
    each_claim(it, leg.bounds(), |who, obstacle| {
        let (who, point) = (it.bodies.identity(who), between(obstacle.at, obstacle.at));
        let is_hit = |&(bounds, part): &(Rect, &[Vec2])| {
            is_within(bounds, point, obstacle.radius) && hits(part, obstacle)
        };
        if oldest.is_none_or(|oldest| who < oldest) && parts.iter().any(is_hit) {
            oldest = Some(who);
        }
    });
    oldest.map(Identity::slot)
}

/// Whether a walk to the x `to` would take it into the way of a body that is in flight.
pub(super) fn would_obstruct(it: &Traveller<'_>, to: f32) -> bool {
    let (at, own) = (it.at(), it.radius() + 2.0 * GRIP);
    let way = between(at, Vec2::new(to, at.y));
    it.side.flights_near(way, own).into_iter().any(|other| {
        let (track, radius) = flight_of(it, other);
        let room = own + radius;
        let is_met = |&point: &Vec2| {
            (point.y - at.y).abs() < room
                && way.nearest(point).distance_squared(point)
                    < (room * room).min(point.distance_squared(at))
        };
        it.side.state(other).in_air && track.iter().any(is_met) && can_meet(it, other)
    })
}

fn is_mutual(it: &Traveller<'_>, other: Slot) -> bool {
    journey_of(it, other).is_some_and(|theirs| theirs.blocker == Some(it.bodies.identity(it.slot)))
}

/// For a body on the ground that `other` holds up. It waits in a queue, and otherwise jumps past. Of
/// two that hold each other up and cannot jump, the younger gives way.
pub(super) fn get_past(it: &mut Traveller<'_>, other: Slot) {
    let (waited, quarry) = (it.side.state(it.slot).waited, it.bodies.quarry(it.slot));
    if (quarry == Some(other) && it.journey.legs.is_empty()) || it.journey.gives_way.is_some() {
        return;
    }
    let (theirs, is_mutual) = (journey_of(it, other), is_mutual(it, other));
    let has_same_quarry = quarry.is_some() && it.bodies.quarry(other) == quarry;
    let tries_jump =
        theirs.is_none() || is_mutual || (waited >= QUEUE_PATIENCE && !has_same_quarry);
    let has_no_choice =
        it.side.state(other).on_ladder || theirs.is_some_and(|it| it.gives_way.is_some());
    if tries_jump && jump_past(it) {
        return;
    }
    let is_younger = it.bodies.identity(it.slot) > it.bodies.identity(other);
    let patience = if is_younger { GIVE_WAY_AFTER.0 } else { GIVE_WAY_AFTER.1 };
    if is_mutual && it.side.state(it.slot).on_ladder {
        meet_on_ladder(it, other, None);
    } else if is_mutual && (has_no_choice || waited >= patience) {
        give_way(it, other, 0.0);
    }
}

/// Of two that hold each other up on a ladder, the lower goes down to the ground. One that is held up
/// for long by anybody makes room too: the upper goes back to where its climb began, or to a rung above.
pub(super) fn meet_on_ladder(it: &mut Traveller<'_>, other: Slot, climb: Option<&Move>) {
    let (at, theirs) = (it.at(), it.bodies.position(other));
    let is_late = it.side.state(it.slot).waited >= GIVE_WAY_AFTER.1;
    let back = if at.y > theirs.y || (at.y == theirs.y && is_late) {
        foot_of_ladder(it).filter(|_| is_late || it.side.state(other).on_ladder)
    } else {
        let start = climb.map(|leg| leg.from).filter(|from| from.y < at.y - 2.0 * it.radius());
        start
            .or_else(|| it.tiles().rung_above(at, it.radius(), 2.0 * it.radius()))
            .filter(|_| is_late)
    };
    if let Some(back) = back.filter(|_| is_late || is_mutual(it, other))
        && give_way(it, other, (back.y - at.y).abs())
    {
        it.stray(Move::climb(at, back, at.distance(back)));
    }
}

/// The ground under a body on a ladder, unless that is too far a drop from the ladder's end.
fn foot_of_ladder(it: &Traveller<'_>) -> Option<Vec2> {
    let (tiles, radius) = (it.tiles(), it.radius());
    let ground = tiles.ground_under(it.at(), radius)?;
    let max_drop = it.bodies.definition(it.slot).max_drop.unwrap_or(f32::INFINITY);
    let lowest = Vec2::new(ground.x, (ground.y - max_drop).max(it.at().y));
    tiles.is_one_ladder(it.at().y, lowest, radius).then_some(ground)
}

fn jump_past(it: &mut Traveller<'_>) -> bool {
    let (at, across, radius) = (it.at(), it.across(), it.radius());
    let can_jump = it.bodies.definition(it.slot).jump_height > 0.0;
    let Some(aim) = can_jump.then(|| routing::aim_of_jump(it)).flatten() else { return false };
    let (obstacles, (mut level, _)) = (obstacles(it), it.level());
    let Some(cost) = level.cost(at, aim) else { return false };
    let jump = level.improvise((at, across, None), &obstacles, Some(aim), Some(cost - radius));
    jump.map(|jump| it.stray(jump)).is_some()
}

/// Steps back past where the other is heading, for as long as that needs, after a `climb` of so many
/// pixels. Returns whether it does.
fn give_way(it: &mut Traveller<'_>, other: Slot, climb: f32) -> bool {
    let theirs = journey_of(it, other).filter(|_| it.journey.times_given_way < MAX_GIVING_WAY);
    let Some(theirs) = theirs else { return false };
    let (at, from) = (it.at(), it.bodies.position(other));
    let waiting = theirs.legs.front().filter(|_| theirs.waits_to_fly);
    let leg = theirs.passage.as_ref().map(|passage| &passage.leg).or(waiting);
    let goal = theirs.goal.unwrap_or(from).x;
    let stop = leg.map(|leg| leg.to.x).or(theirs.aim).unwrap_or(goal);
    // With one right above the other, it takes the side that the other will not need.
    let sign = if (at.x - from.x).abs() > SKIN { at.x - from.x } else { stop - goal }.signum();
    let room = GIVE_WAY_ROOM * (it.radius() + it.side.state(other).radius);
    let to = ((stop * sign).max(at.x * sign) + room) * sign;
    let way = climb + (to - from.x).abs() + leg.map_or(0.0, |leg| leg.cost);
    // One whose order has ended finishes its climb at its own speed.
    let speed = |slot| {
        it.bodies.order(slot).travel().map_or(it.bodies.definition(slot).speed, |it| it.speed)
    };
    let seconds = (way / speed(it.slot).min(speed(other)) + GIVE_WAY_SLACK).min(LONGEST_GIVING_WAY);
    it.journey.gives_way = Some((to, it.bodies.clock().after(seconds)));
    it.journey.times_given_way += 1;
    it.journey.waits_to_fly = false;
    it.journey.aim = Some(to);
    true
}
