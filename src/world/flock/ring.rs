//! Surrounding: places in rings round a target, and the way round to each.

use super::tuning::{RING_PLACES, RING_SPACING, STAND_OFF};
use super::{Beat, Member};
use crate::math::Vec2;
use crate::world::Mark;

/// The degrees round the target that a member aims ahead, on its way to the far side.
const ORBIT: f32 = 40.0;

/// The most rings tried, which matters only where walls leave room for few places.
const MAX_RINGS: usize = 12;

/// For each member, its place round the goal, if it is near enough to have one.
///
/// Inner rings fill first, and in each the far side does, so nobody blocks those who follow. A
/// place goes to the nearest free member, which keeps those who have one where they are.
pub(super) fn assign(members: &[Member], radius: f32, beat: &Beat<'_>) -> Vec<Option<Vec2>> {
    let (world, goal, own) = (&*beat.world, beat.goal, beat.herd.radius);
    let target = match beat.task.goal {
        Mark::Body(serial) => world.roster.by_serial(serial).map_or(0.0, |it| world.radius(it)),
        Mark::Point(_) => 0.0,
    };
    let (first, gap) = (radius.max(target + 1.5 * own), RING_SPACING * own);
    let range =
        first + beat.herd.extent(members.len().min(RING_PLACES)) + STAND_OFF * beat.herd.stride;
    let is_near = |it: &Member| {
        it.driven && it.at.distance(goal) < range && world.nav.can_walk_straight(it.at, goal, 0.0)
    };
    let mut free: Vec<usize> = (0..members.len()).filter(|it| is_near(&members[*it])).collect();
    let (mut places, mut given) = (vec![None; members.len()], 0);
    for out in (0..MAX_RINGS).map(|ring| first + ring as f32 * gap) {
        if free.is_empty() || given >= RING_PLACES {
            break;
        }
        let room = (std::f32::consts::TAU * out / gap) as usize;
        let count = room.min(RING_PLACES).min(members.len().max(3));
        let spot = |n| goal + Vec2::from_degrees(360.0 * n as f32 / count as f32) * out;
        let fits = |at: &Vec2| {
            world.nav.grid().wall_in_circle(*at, own).is_none()
                && world.nav.can_walk_straight(goal, *at, 0.0)
        };
        let nearest = |free: &[usize], at: Vec2| {
            let gaps = free.iter().map(|it| members[*it].at.distance_squared(at)).zip(0..);
            gaps.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut ring: Vec<(f32, Vec2)> = (0..count)
            .map(spot)
            .filter(fits)
            .filter_map(|at| Some((nearest(&free, at)?.0, at)))
            .collect();
        // With too few to fill the ring, some places stay empty, and a member must not be called
        // away from one for the sake of another.
        let sense = if free.len() >= ring.len() { -1.0 } else { 1.0 };
        ring.sort_by(|a, b| (sense * a.0).total_cmp(&(sense * b.0)));
        for (_, at) in ring {
            let Some((_, index)) = nearest(&free, at) else { break };
            places[free.swap_remove(index)] = Some(at);
            given += 1;
        }
    }
    places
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
