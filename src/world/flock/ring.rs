//! Surrounding: places in rings round a target, and the way round to each.

use serde::{Deserialize, Serialize};

use super::party::Party;
use super::tuning::{DOORWAY, RING_PATIENCE, RING_PLACES, RING_SPACING, STAND_OFF};
use super::{Beat, Member};
use crate::math::Vec2;
use crate::world::Mark;

/// The degrees round the target that a member aims ahead, on its way to the far side.
const ORBIT: f32 = 40.0;

/// The most rings tried, which matters only where walls leave room for few places.
const MAX_RINGS: u8 = 12;

/// A member's place. It is kept until its party plans again, so that the rings come to rest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Claim {
    ring: u8,
    index: u16,
    /// From the goal.
    pub offset: Vec2,
    /// The tick on which it stops trying to get there.
    pub until: u32,
}

/// Gives places to the members who have come near the goal.
///
/// Inner rings fill first, and in each the far side does, so nobody blocks those who follow. A
/// place that nobody new can take goes to a member just outside it.
pub(super) fn assign(members: &mut [Member], parties: &[Party], radius: f32, beat: &Beat<'_>) {
    let (world, goal, own) = (&*beat.world, beat.goal, beat.herd.radius);
    let target = match beat.task.goal {
        Mark::Body(serial) => world.roster.by_serial(serial).map_or(0.0, |it| world.radius(it)),
        Mark::Point(_) => 0.0,
    };
    let (first, gap, size) = (radius.max(target + 1.5 * own), RING_SPACING * own, members.len());
    let range = first + beat.herd.extent(size.min(RING_PLACES)) + STAND_OFF * beat.herd.stride;
    // Whoever stood in a doorway, or looked on through it, would keep the rest out.
    let (berth, courses) =
        (DOORWAY * beat.herd.stride, parties.iter().flat_map(|party| &party.course));
    let doors = courses.flat_map(|course| &course.gates).map(|gate| gate.at - goal);
    let doors: Vec<Vec2> = doors.filter(|door| (berth..range).contains(&door.length())).collect();
    let is_inside = |offset: Vec2| {
        let nearest =
            |door: Vec2| offset.unit() * door.dot(offset.unit()).clamp(0.0, offset.length());
        doors.iter().all(|door| nearest(*door).distance(*door) >= berth)
    };
    let is_through = |offset: Vec2| {
        is_inside(offset)
            || doors.iter().all(|door| offset.length() < door.length() - 0.5 * beat.herd.stride)
    };
    let mut near: Vec<&mut Member> = Vec::new();
    for member in members {
        let is_near = member.driven
            && member.at.distance(goal) < range
            && is_through(member.at - goal)
            && (member.footing.claim.is_some()
                || world.nav.can_walk_straight(member.at, goal, 0.0));
        if is_near { near.push(member) } else { member.footing.claim = None }
    }
    let (until, mut places) = (world.tick.saturating_add(world.ticks(RING_PATIENCE)), 0);
    for ring in 0..MAX_RINGS {
        let is_outside = |it: &Member| it.footing.claim.is_none_or(|claim| claim.ring > ring);
        if places >= RING_PLACES || !near.iter().any(|it| is_outside(it)) {
            break;
        }
        let out = first + f32::from(ring) * gap;
        let count =
            ((std::f32::consts::TAU * out / gap) as usize).clamp(1, RING_PLACES.min(size.max(3)));
        let claim = |index| {
            let offset = Vec2::from_degrees(360.0 * f32::from(index) / count as f32) * out;
            Claim { ring, index, offset, until }
        };
        let fits = |it: &Claim| {
            is_inside(it.offset)
                && world.nav.grid().wall_in_circle(goal + it.offset, own).is_none()
                && world.nav.can_walk_straight(goal, goal + it.offset, 0.0)
        };
        let open: Vec<Claim> = (0..count as u16).map(claim).filter(fits).collect();
        places += open.len();
        fill(open, &mut near, goal, 1.5 * gap);
    }
}

/// Fills one ring. A member with a place farther out moves in only from within `step` px.
fn fill(mut open: Vec<Claim>, near: &mut [&mut Member], goal: Vec2, step: f32) {
    for taken in near.iter().filter_map(|member| member.footing.claim) {
        open.retain(|it| (it.ring, it.index) != (taken.ring, taken.index));
    }
    let nearest = |near: &[&mut Member], claim: &Claim| {
        let gaps = near.iter().enumerate().filter_map(|(index, member)| {
            let gap = member.at.distance(goal + claim.offset);
            let is_free = member.footing.claim.is_none_or(|it| it.ring > claim.ring && gap < step);
            is_free.then_some((gap, index))
        });
        gaps.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut wanted: Vec<(f32, Claim)> =
        open.into_iter().filter_map(|claim| Some((nearest(near, &claim)?.0, claim))).collect();
    // Whoever already stands on a place has it.
    let is_on = |gap: f32| gap < 0.25 * step;
    wanted.sort_by(|a, b| is_on(b.0).cmp(&is_on(a.0)).then(b.0.total_cmp(&a.0)));
    for (_, claim) in wanted {
        if let Some((_, index)) = nearest(near, &claim) {
            near[index].footing.claim = Some(claim);
        }
    }
}

/// The point to head for, on the way round `centre` from `at` to `place`.
pub(super) fn approach(at: Vec2, place: Vec2, centre: Vec2, berth: f32) -> Vec2 {
    let (from, to, turn) =
        ((at - centre).unit(), (place - centre).unit(), Vec2::from_degrees(ORBIT));
    if from.dot(to) >= turn.x {
        return place;
    }
    let side = if from.cross(to) < 0.0 { -turn.y } else { turn.y };
    centre + (from * turn.x + from.right() * side) * (place.distance(centre) + berth)
}
