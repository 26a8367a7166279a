//! Surrounding: places in rings round a target, and the way round to each.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::party::Party;
use super::task::TaskGoal;
use super::tuning::{
    CLOSING_TIME, DOORWAY, RING_DIRECTIONS, RING_PATIENCE, RING_PLACES, RING_SPACING, STAND_OFF,
};
use super::{Beat, Manner, Member};
use crate::math::Vec2;

/// The degrees round the target that a member aims ahead, on its way to the far side.
const ORBIT: f32 = 40.0;

/// The most rings tried, which matters only where walls leave room for few places.
const MAX_RINGS: u8 = 12;

/// A member's place. It is kept until its party plans again, so that the rings come to rest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Claim {
    ring: u8,
    /// From the goal.
    offset: Vec2,
    /// The tick on which it stops trying to get there.
    until: u32,
    /// It is the point of the ring nearest to the member, who had no other or failed to reach it.
    is_last_resort: bool,
}

/// Where a member could stand in a ring.
#[derive(Clone, Copy)]
struct Place {
    /// From the goal, a unit vector.
    way: Vec2,
    /// Which unbroken stretch of the ring it is on.
    arc: usize,
}

/// What members need to know of the goal to keep their places round it.
#[derive(Clone, Copy)]
pub(super) struct Hub {
    velocity: Vec2,
    ground: Ground,
}

/// The rings round the goal on one beat. Lengths are in px.
pub(super) struct Rings<'a> {
    pub hub: Hub,
    beat: &'a Beat<'a>,
    /// How many members the flock has.
    size: usize,
    /// The least radius of the first ring, and the target's own radius.
    least: f32,
    target: f32,
    /// Members within this of the goal are given places.
    range: f32,
    /// From the goal to the gates within range.
    doors: Vec<Vec2>,
    /// Every party has settled, so members keep their places, unless one by the goal is free.
    settled: bool,
}

impl<'a> Rings<'a> {
    /// `None` unless the task is to surround.
    pub fn round_goal(parties: &[Party], size: usize, beat: &'a Beat<'a>) -> Option<Self> {
        let Manner::Surround { radius: least } = beat.task.manner else { return None };
        let (world, goal, stride) = (&*beat.world, beat.goal, beat.herd.stride);
        let body = match beat.task.goal {
            TaskGoal::Body(serial) => world.roster.by_serial(serial).and_then(|it| it.slot),
            TaskGoal::Point(_) => None,
        };
        let target = body.map_or(0.0, |it| world.motion.definition(it).radius);
        let first = least.max(target + 1.5 * beat.herd.radius);
        let range = first + beat.herd.extent(size.min(RING_PLACES)) + STAND_OFF * stride;
        let courses = || parties.iter().flat_map(|party| &party.course);
        let doors = courses().flat_map(|course| &course.gates).map(|gate| gate.at - goal);
        let doors = doors.filter(|it| (DOORWAY * stride..range).contains(&it.length())).collect();
        let approach = courses().flat_map(|course| course.corners_near(goal, first + stride));
        let hub = Hub {
            velocity: body.map_or(Vec2::ZERO, |it| world.motion.velocity(it)),
            ground: Ground::of(beat.nav.grid(), approach.chain([goal]), goal),
        };
        let settled = parties.iter().all(|party| party.settled);
        Some(Self { hub, beat, size, least, target, range, doors, settled })
    }

    /// Gives places to the members who have come near the goal.
    ///
    /// Inner rings fill first, and in each the far side does, so nobody blocks those who follow. A
    /// place that nobody new can take goes to a member just outside it.
    pub fn assign(&self, members: &mut [Member]) {
        let goal = self.beat.goal;
        let mut near: Vec<&mut Member> = Vec::new();
        for member in members {
            if !self.is_near(member) {
                member.footing.claim = None;
                continue;
            }
            let has_failed = |it: &Claim| {
                !it.is_last_resort
                    && self.beat.world.time.tick() >= it.until
                    && member.at.distance(goal + it.offset) > 0.5 * member.build.radius
            };
            if let Some(claim) = member.footing.claim.filter(has_failed) {
                self.close_in(member, claim.ring);
            }
            near.push(member);
        }
        let mut count = 0;
        for ring in 0..MAX_RINGS {
            let is_outside = |it: &Member| it.footing.claim.is_none_or(|claim| claim.ring > ring);
            if count >= RING_PLACES || !near.iter().any(|it| is_outside(it)) {
                break;
            }
            let places = self.places(ring);
            count += places.len();
            self.fill(ring, &places, &mut near);
            if ring == 0 {
                self.send_nearest(&mut near);
            }
        }
    }

    /// However little room there is, the nearest member goes up to the goal, unless another is
    /// still on its way there.
    fn send_nearest(&self, near: &mut [&mut Member]) {
        let inner = |member: &Member| member.footing.claim.filter(|claim| claim.ring == 0);
        if near
            .iter()
            .filter_map(|it| inner(it))
            .any(|claim| self.beat.world.time.tick() < claim.until)
        {
            return;
        }
        let gap = |member: &Member| member.at.distance(self.beat.goal);
        let nearest = near.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        if let Some(member) = nearest.filter(|it| inner(it).is_none()) {
            self.close_in(member, 0);
        }
    }

    /// Of a ring, for a member of so many px in radius.
    fn radius(&self, ring: u8, own: f32) -> f32 {
        let own = if ring == 0 { own } else { self.beat.herd.radius };
        self.least.max(self.target + 1.5 * own) + f32::from(ring) * self.gap()
    }

    fn gap(&self) -> f32 {
        RING_SPACING * self.beat.herd.radius
    }

    /// Whoever stood in a doorway, or looked on through it, would keep the rest out.
    fn is_clear_of_doors(&self, offset: Vec2) -> bool {
        let nearest =
            |door: Vec2| offset.unit() * door.dot(offset.unit()).clamp(0.0, offset.length());
        let berth = DOORWAY * self.beat.herd.stride;
        self.doors.iter().all(|door| nearest(*door).distance(*door) >= berth)
    }

    fn is_near(&self, member: &Member) -> bool {
        let (beat, offset) = (self.beat, member.at - self.beat.goal);
        let is_past = |door: &Vec2| offset.length() < door.length() - 0.5 * beat.herd.stride;
        let is_inside = || {
            offset.length() < self.range
                && (self.is_clear_of_doors(offset) || self.doors.iter().all(is_past))
        };
        let is_in_line = || self.hub.ground.can_cross(&*beat.nav, member.at, beat.goal, 0.0);
        member.driven
            && match member.footing.claim {
                Some(_) => self.settled || is_inside(),
                None => is_inside() && is_in_line(),
            }
    }

    /// Evenly spaced round the ring if there is room, and otherwise along each arc that has room.
    fn places(&self, ring: u8) -> Vec<Place> {
        let (nav, goal, own) = (&*self.beat.nav, self.beat.goal, self.beat.herd.radius);
        let out = self.radius(ring, own);
        let most = RING_PLACES.min(self.size.max(3));
        let count = ((TAU * out / self.gap()) as usize).clamp(1, most);
        let way = |index: usize, of: usize| Vec2::from_degrees(360.0 * index as f32 / of as f32);
        let fits = |way: Vec2| {
            self.is_clear_of_doors(way * out)
                && nav.grid().wall_in_circle(goal + way * out, own).is_none()
                && self.hub.ground.can_cross(nav, goal, goal + way * out, 0.0)
        };
        let even = (0..count).map(|index| Place { way: way(index, count), arc: 0 });
        // A ring of few places could miss the walls that part them.
        let is_open = nav.rough_clearance(nav.grid().cell_at(goal)) > 0;
        if is_open && even.clone().all(|place| fits(place.way)) {
            return even.collect();
        }
        let room: Vec<bool> = (0..RING_DIRECTIONS).map(|n| fits(way(n, RING_DIRECTIONS))).collect();
        let Some(start) = room.iter().position(|fits| !fits) else {
            return even.filter(|place| fits(place.way)).collect();
        };
        let round: Vec<usize> = (start..start + RING_DIRECTIONS).collect();
        let apart = (RING_DIRECTIONS as f32 * self.gap() / (TAU * out)).ceil().max(1.0) as usize;
        let arcs = round.split(|n| !room[n % RING_DIRECTIONS]).filter(|arc| !arc.is_empty());
        let along = |(arc, directions): (usize, &[usize])| {
            let centred = directions.iter().skip((directions.len() - 1) % apart / 2);
            let ways = centred.step_by(apart).map(|n| way(n % RING_DIRECTIONS, RING_DIRECTIONS));
            ways.map(|way| Place { way, arc }).collect::<Vec<_>>()
        };
        arcs.enumerate().flat_map(along).collect()
    }

    /// A member takes a place only on the arc that it is nearest to, since walls or the target bar
    /// the way to others. One with a place farther out moves in only from close by.
    fn fill(&self, ring: u8, places: &[Place], near: &mut [&mut Member]) {
        let (out, step) = (self.radius(ring, self.beat.herd.radius), 1.5 * self.gap());
        let gap = |member: &Member, it: &Place| member.at.distance(self.beat.goal + it.way * out);
        let mut open = places.to_vec();
        for taken in near.iter().filter_map(|it| it.footing.claim).filter(|it| it.ring == ring) {
            let way = taken.offset.unit();
            open.retain(|it| it.way.distance(way) * out > 0.5 * self.gap());
        }
        let arc_of = |member: &Member| {
            let is_whole = places.last().is_none_or(|last| last.arc == 0);
            let rivals = if is_whole || open.is_empty() { &[] } else { places };
            let nearest = rivals.iter().min_by(|a, b| gap(member, a).total_cmp(&gap(member, b)));
            nearest.map_or(0, |place| place.arc)
        };
        let arcs: Vec<usize> = near.iter().map(|member| arc_of(member)).collect();
        let nearest = |near: &[&mut Member], place: &Place| {
            let gaps = near.iter().enumerate().filter_map(|(index, member)| {
                let gap = gap(member, place);
                let moves_in =
                    |it: Claim| it.ring > ring && gap < step && (ring == 0 || !self.settled);
                let is_free = member.footing.claim.is_none_or(moves_in);
                (is_free && arcs[index] == place.arc).then_some((gap, index))
            });
            gaps.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut wanted: Vec<(f32, Place)> =
            open.into_iter().filter_map(|place| Some((nearest(near, &place)?.0, place))).collect();
        // Whoever already stands on a place has it.
        let is_on = |gap: f32| gap < 0.25 * step;
        wanted.sort_by(|a, b| is_on(b.0).cmp(&is_on(a.0)).then(b.0.total_cmp(&a.0)));
        for (_, place) in wanted {
            if let Some((_, index)) = nearest(near, &place) {
                near[index].footing.claim = Some(self.claim(near[index], ring, place.way));
            }
        }
    }

    fn claim(&self, member: &Member, ring: u8, way: Vec2) -> Claim {
        let (world, offset) = (&*self.beat.world, way * self.radius(ring, member.build.radius));
        let walk = member.at.distance(self.beat.goal + offset) / member.build.speed.max(1.0);
        let until =
            world.time.tick().saturating_add(world.time.ticks(RING_PATIENCE + f64::from(walk)));
        Claim { ring, offset, until, is_last_resort: false }
    }

    /// Sends a member straight to the nearest point of a ring.
    fn close_in(&self, member: &mut Member, ring: u8) {
        let claim = self.claim(member, ring, (member.at - self.beat.goal).unit());
        member.footing.claim = Some(Claim { is_last_resort: true, ..claim });
    }
}

impl Hub {
    /// `None` if it has no place or cannot walk straight there, so that it follows the course.
    pub fn wish(self, member: &Member, beat: &Beat<'_>) -> Option<Vec2> {
        let (at, radius, claim) = (member.at, member.build.radius, member.footing.claim?);
        let place = beat.goal + claim.offset;
        if beat.world.time.tick() >= claim.until {
            return Some(Vec2::ZERO);
        } else if at.distance(place) < 0.25 * radius {
            return Some(self.velocity);
        }
        let aim = [approach(at, place, beat.goal, radius), place]
            .into_iter()
            .find(|aim| self.ground.can_cross(&*beat.nav, at, *aim, 0.5 * radius))?;
        // In less than a beat, it would overshoot.
        let seconds = CLOSING_TIME * if aim == place { 0.5 } else { 0.25 };
        let least = if aim == place { beat.world.time.seconds(beat.herd.beat) as f32 } else { 0.0 };
        Some(self.velocity + (aim - at) / seconds.max(least))
    }
}

/// The point to head for, on the way round `centre` from `at` to `place`.
fn approach(at: Vec2, place: Vec2, centre: Vec2, berth: f32) -> Vec2 {
    let (from, to, turn) =
        ((at - centre).unit(), (place - centre).unit(), Vec2::from_degrees(ORBIT));
    if from.dot(to) >= turn.x {
        return place;
    }
    let side = if from.cross(to) < 0.0 { -turn.y } else { turn.y };
    centre + (from * turn.x + from.right() * side) * (place.distance(centre) + berth)
}
