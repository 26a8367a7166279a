//! Travellers and the bodies in their way: waiting for a clear flight, jumping past, giving way.

use smallvec::SmallVec;

use super::body::GroundState;
use super::journey::{Journey, Passage};
use super::rows::Entry;
use super::traveller::Traveller;
use super::tuning::{
    GIVE_WAY_AFTER, GIVE_WAY_ROOM, GIVE_WAY_SLACK, LOOK_AHEAD, MAX_GIVING_WAY, QUEUE_PATIENCE,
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

/// What is left of another body's flight, if that comes within `room` of a rectangle.
fn flight_near<'a>(it: &'a Traveller<'_>, other: Slot, area: Rect, room: f32) -> &'a [Vec2] {
    let state = it.side.state(other);
    let passage = is_within(state.flight, area, room).then(|| state.passage());
    passage.flatten().map(Passage::rest).unwrap_or_default()
}

fn is_within(a: Rect, b: Rect, room: f32) -> bool {
    (a.min.x < b.max.x + room)
        & (b.min.x < a.max.x + room)
        & (a.min.y < b.max.y + room)
        & (b.min.y < a.max.y + room)
}

fn between(a: Vec2, b: Vec2) -> Rect {
    Rect { min: Vec2::new(a.x.min(b.x), a.y.min(b.y)), max: Vec2::new(a.x.max(b.x), a.y.max(b.y)) }
}

/// Visits where other bodies are and soon will be, within an area. A traveller on the ground looks out
/// for those in flight, so it counts as going no farther than it already has leave to.
fn each_claim(it: &Traveller<'_>, area: Rect, mut visit: impl FnMut(Slot, Obstacle)) {
    let (range, own) = (range(it), it.radius());
    let mut claim = |other: &Entry| {
        let (Entry { who, at, cruise, .. }, radius) = (*other, own + other.radius);
        let mut add = |at: Vec2| {
            if is_within(Rect { min: at, max: at }, area, radius) && can_meet(it, who) {
                visit(who, Obstacle { at, radius });
            }
        };
        let state = it.side.state(who);
        let way = match state.ground {
            GroundState::Ground if state.journey.is_none() => {
                it.bodies.velocity(who).x * LOOK_AHEAD
            }
            GroundState::Ground if cruise.ahead > f32::MIN => cruise.ahead * cruise.sign() - at.x,
            _ => 0.0,
        };
        let steps = (2.0 * way.abs() / radius).ceil() as u8;
        add(at);
        (1..=steps)
            .for_each(|step| add(at + Vec2::new(way * f32::from(step) / f32::from(steps), 0.0)));
        flight_near(it, who, area, radius).iter().copied().for_each(add);
    };
    let beside = Vec2::new(range.x, own);
    it.side.on_ground_around(area.min - beside, area.max + beside).for_each(&mut claim);
    it.side.in_air_around(area.min - range, area.max + range).for_each(&mut claim);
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
        part.iter().fold(between(part[0], part[0]), |all, &it| Rect {
            min: between(all.min, it).min,
            max: between(all.max, it).max,
        })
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
    let (at, range, mut obstructs) = (it.at(), range(it), false);
    let way = between(at, Vec2::new(to, at.y));
    it.side.in_air_around(at - range, at + range).for_each(|other| {
        let room = it.radius() + other.radius + 2.0 * GRIP;
        let is_met = |&point: &Vec2| {
            way.nearest(point).distance_squared(point)
                < (room * room).min(point.distance_squared(at))
        };
        obstructs = obstructs
            || (flight_near(it, other.who, way, room).iter().any(is_met)
                && can_meet(it, other.who));
    });
    obstructs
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
    if is_mutual && (has_no_choice || waited >= patience) {
        give_way(it, other);
    }
}

/// Of two that meet on a ladder, the one going up goes back down.
pub(super) fn meet_on_ladder(it: &mut Traveller<'_>, other: Slot, leg: &Move) {
    let goes_up = leg.to.y < leg.from.y;
    if goes_up && is_mutual(it, other) && it.side.state(other).on_ladder && give_way(it, other) {
        it.stray(Move::climb(leg.to, leg.from, leg.cost));
    }
}

fn jump_past(it: &mut Traveller<'_>) -> bool {
    let (at, across, radius) = (it.at(), it.across(), it.radius());
    let can_jump = it.bodies.definition(it.slot).jump_height > 0.0;
    let Some(goal) = it.journey.goal.filter(|_| can_jump) else { return false };
    let (obstacles, (mut level, _)) = (obstacles(it), it.level());
    let Some(cost) = level.cost(at, goal) else { return false };
    let jump = level.improvise((at, across, None), &obstacles, Some(goal), Some(cost - radius));
    jump.map(|jump| it.stray(jump)).is_some()
}

/// Steps back past where the other is heading, for as long as that needs. Returns whether it does.
fn give_way(it: &mut Traveller<'_>, other: Slot) -> bool {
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
    let way = (to - from.x).abs() + leg.map_or(0.0, |leg| leg.cost);
    let speed = |slot| it.bodies.order(slot).travel().map_or(0.0, |travel| travel.speed).max(1.0);
    let seconds = way / speed(it.slot).min(speed(other)) + GIVE_WAY_SLACK;
    it.journey.gives_way = Some((to, it.bodies.clock().after(seconds)));
    it.journey.times_given_way += 1;
    it.journey.waits_to_fly = false;
    it.journey.aim = Some(to);
    true
}
