//! Surrounding: places in rings round a target, and the way round to each.

use std::f32::consts::TAU;

use super::activity::{ActivityGoal, ActivityKind};
use super::context::UpdateContext;
use super::ground::AllowedGround;
use super::member::{Member, RingPlace};
use super::party::Party;
use super::tuning::{
    CLOSING_TIME, DOORWAY, RING_DIRECTIONS, RING_PATIENCE, RING_PLACES, RING_SPACING, STAND_OFF,
};
use crate::math::Vec2;

/// The degrees round the target that a member aims ahead, on its way to the far side.
const ORBIT: f32 = 40.0;

/// The most rings tried, which matters only where walls leave room for few places.
const MAX_RINGS: u8 = 12;

/// Where a member could stand in a ring.
#[derive(Clone, Copy)]
struct RingOpening {
    /// From the goal, a unit vector.
    way: Vec2,
    /// Which unbroken stretch of the ring it is on.
    arc: usize,
}

/// What members need to know of the goal to keep their places round it.
#[derive(Clone, Copy)]
pub(super) struct RingCentre {
    velocity: Vec2,
    ground: AllowedGround,
}

/// The rings round the goal on one update. Lengths are in px.
pub(super) struct Rings<'a> {
    centre: RingCentre,
    cx: &'a UpdateContext<'a>,
    /// How many members the flock has.
    size: usize,
    /// The least radius of the first ring, and the target's own radius.
    least: f32,
    target: f32,
    /// Members within this of the goal are given places.
    range: f32,
    /// From the goal to the barriers within range.
    doors: Vec<Vec2>,
    /// Every party has settled, so members keep their places, unless one by the goal is free.
    settled: bool,
}

impl<'a> Rings<'a> {
    /// `None` unless the activity is to surround.
    pub fn round_goal(parties: &[Party], size: usize, cx: &'a UpdateContext<'a>) -> Option<Self> {
        let ActivityKind::Surround { radius: least } = cx.activity.kind else { return None };
        let (world, goal, scale) = (&*cx.world, cx.goal, cx.metrics.scale);
        let body = match cx.activity.goal {
            ActivityGoal::Body(serial) => world.roster.by_serial(serial).and_then(|it| it.slot),
            ActivityGoal::Point(_) => None,
        };
        let target = body.map_or(0.0, |it| world.motion.definition(it).radius);
        let first = least.max(target + 1.5 * cx.metrics.radius);
        let range = first + cx.metrics.extent(size.min(RING_PLACES)) + STAND_OFF * scale;
        let corridors = || parties.iter().filter_map(Party::corridor);
        let doors =
            corridors().flat_map(|corridor| corridor.barriers()).map(|barrier| barrier.at - goal);
        let doors = doors.filter(|it| (DOORWAY * scale..range).contains(&it.length())).collect();
        let approach = corridors().flat_map(|corridor| corridor.corners_near(goal, first + scale));
        let centre = RingCentre {
            velocity: body.map_or(Vec2::ZERO, |it| world.motion.velocity(it)),
            ground: AllowedGround::of(cx.ground(), approach.chain([goal]), goal),
        };
        let settled = parties.iter().all(Party::is_settled);
        Some(Self { centre, cx, size, least, target, range, doors, settled })
    }

    pub fn centre(&self) -> RingCentre {
        self.centre
    }

    /// Gives places to the members who have come near the goal.
    ///
    /// Inner rings fill first, and in each the far side does, so nobody blocks those who follow. A
    /// place that nobody new can take goes to a member just outside it.
    pub fn assign(&self, members: &mut [Member]) {
        let goal = self.cx.goal;
        let mut near: Vec<&mut Member> = Vec::new();
        for member in members {
            if !self.is_near(member) {
                member.set_ring_place(None);
                continue;
            }
            let has_failed = |it: &RingPlace| {
                !it.is_last_resort
                    && self.cx.world.time.tick() >= it.until
                    && member.at().distance(goal + it.offset) > 0.5 * member.radius()
            };
            if let Some(ring_place) = member.ring_place().filter(has_failed) {
                self.close_in(member, ring_place.ring);
            }
            near.push(member);
        }
        let mut count = 0;
        for ring in 0..MAX_RINGS {
            let is_outside =
                |it: &Member| it.ring_place().is_none_or(|ring_place| ring_place.ring > ring);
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
        let inner = |member: &Member| member.ring_place().filter(|ring_place| ring_place.ring == 0);
        if near
            .iter()
            .filter_map(|it| inner(it))
            .any(|ring_place| self.cx.world.time.tick() < ring_place.until)
        {
            return;
        }
        let gap = |member: &Member| member.at().distance(self.cx.goal);
        let nearest = near.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        if let Some(member) = nearest.filter(|it| inner(it).is_none()) {
            self.close_in(member, 0);
        }
    }

    /// Of a ring, for a member of so many px in radius.
    fn radius(&self, ring: u8, own: f32) -> f32 {
        let own = if ring == 0 { own } else { self.cx.metrics.radius };
        self.least.max(self.target + 1.5 * own) + f32::from(ring) * self.gap()
    }

    fn gap(&self) -> f32 {
        RING_SPACING * self.cx.metrics.radius
    }

    /// Whoever stood in a doorway, or looked on through it, would keep the rest out.
    fn is_clear_of_doors(&self, offset: Vec2) -> bool {
        let nearest =
            |door: Vec2| offset.unit() * door.dot(offset.unit()).clamp(0.0, offset.length());
        let margin = DOORWAY * self.cx.metrics.scale;
        self.doors.iter().all(|door| nearest(*door).distance(*door) >= margin)
    }

    fn is_near(&self, member: &Member) -> bool {
        let (cx, offset) = (self.cx, member.at() - self.cx.goal);
        let is_past = |door: &Vec2| offset.length() < door.length() - 0.5 * cx.metrics.scale;
        let is_inside = || {
            offset.length() < self.range
                && (self.is_clear_of_doors(offset) || self.doors.iter().all(is_past))
        };
        let is_in_line = || self.centre.ground.can_cross(cx.ground(), member.at(), cx.goal, 0.0);
        member.is_driven()
            && match member.ring_place() {
                Some(_) => self.settled || is_inside(),
                None => is_inside() && is_in_line(),
            }
    }

    /// Evenly spaced round the ring if there is room, and otherwise along each arc that has room.
    fn places(&self, ring: u8) -> Vec<RingOpening> {
        let (ground, goal, own) = (self.cx.ground(), self.cx.goal, self.cx.metrics.radius);
        let out = self.radius(ring, own);
        let most = RING_PLACES.min(self.size.max(3));
        let count = ((TAU * out / self.gap()) as usize).clamp(1, most);
        let way = |index: usize, of: usize| Vec2::from_degrees(360.0 * index as f32 / of as f32);
        let fits = |way: Vec2| {
            self.is_clear_of_doors(way * out)
                && ground.wall_in_circle(goal + way * out, own).is_none()
                && self.centre.ground.can_cross(ground, goal, goal + way * out, 0.0)
        };
        let even = (0..count).map(|index| RingOpening { way: way(index, count), arc: 0 });
        // A ring of few places could miss the walls that part them.
        let is_open = ground.rough_clearance(ground.grid().cell_at(goal)) > 0;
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
            ways.map(|way| RingOpening { way, arc }).collect::<Vec<_>>()
        };
        arcs.enumerate().flat_map(along).collect()
    }

    /// A member takes a place only on the arc that it is nearest to, since walls or the target bar
    /// the way to others. One with a place farther out moves in only from close by.
    fn fill(&self, ring: u8, places: &[RingOpening], near: &mut [&mut Member]) {
        let (out, step) = (self.radius(ring, self.cx.metrics.radius), 1.5 * self.gap());
        let gap =
            |member: &Member, it: &RingOpening| member.at().distance(self.cx.goal + it.way * out);
        let mut open = places.to_vec();
        for taken in near.iter().filter_map(|it| it.ring_place()).filter(|it| it.ring == ring) {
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
        let nearest = |near: &[&mut Member], place: &RingOpening| {
            let gaps = near.iter().enumerate().filter_map(|(index, member)| {
                let gap = gap(member, place);
                let moves_in =
                    |it: RingPlace| it.ring > ring && gap < step && (ring == 0 || !self.settled);
                let is_free = member.ring_place().is_none_or(moves_in);
                (is_free && arcs[index] == place.arc).then_some((gap, index))
            });
            gaps.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut wanted: Vec<(f32, RingOpening)> =
            open.into_iter().filter_map(|place| Some((nearest(near, &place)?.0, place))).collect();
        // Whoever already stands on a place has it.
        let is_on = |gap: f32| gap < 0.25 * step;
        wanted.sort_by(|a, b| is_on(b.0).cmp(&is_on(a.0)).then(b.0.total_cmp(&a.0)));
        for (_, place) in wanted {
            if let Some((_, index)) = nearest(near, &place) {
                let ring_place = self.place_for(near[index], ring, place.way);
                near[index].set_ring_place(Some(ring_place));
            }
        }
    }

    fn place_for(&self, member: &Member, ring: u8, way: Vec2) -> RingPlace {
        let (world, offset) = (&*self.cx.world, way * self.radius(ring, member.radius()));
        let walk = member.at().distance(self.cx.goal + offset) / member.definition().speed.max(1.0);
        let until =
            world.time.tick().saturating_add(world.time.ticks(RING_PATIENCE + f64::from(walk)));
        RingPlace { ring, offset, until, is_last_resort: false }
    }

    /// Sends a member straight to the nearest point of a ring.
    fn close_in(&self, member: &mut Member, ring: u8) {
        let ring_place = self.place_for(member, ring, (member.at() - self.cx.goal).unit());
        member.set_ring_place(Some(RingPlace { is_last_resort: true, ..ring_place }));
    }
}

impl RingCentre {
    /// `None` if it has no place or cannot walk straight there, so that it follows the corridor.
    pub fn steer(self, member: &Member, cx: &UpdateContext<'_>) -> Option<Vec2> {
        let (at, radius, ring_place) = (member.at(), member.radius(), member.ring_place()?);
        let place = cx.goal + ring_place.offset;
        if cx.world.time.tick() >= ring_place.until {
            return Some(Vec2::ZERO);
        } else if at.distance(place) < 0.25 * radius {
            return Some(self.velocity);
        }
        let aim = [approach(at, place, cx.goal, radius), place]
            .into_iter()
            .find(|aim| self.ground.can_cross(cx.ground(), at, *aim, 0.5 * radius))?;
        // In less than an update, it would overshoot.
        let seconds = CLOSING_TIME * if aim == place { 0.5 } else { 0.25 };
        let least = if aim == place { cx.seconds() } else { 0.0 };
        let most = member.speed_to_stop_in(|| at.distance(place), cx);
        Some(self.velocity + ((aim - at) / seconds.max(least)).capped(most))
    }
}

/// The point to head for, on the way round `centre` from `at` to `place`.
fn approach(at: Vec2, place: Vec2, centre: Vec2, margin: f32) -> Vec2 {
    let (from, to, turn) =
        ((at - centre).unit(), (place - centre).unit(), Vec2::from_degrees(ORBIT));
    if from.dot(to) >= turn.x {
        return place;
    }
    let side = if from.cross(to) < 0.0 { -turn.y } else { turn.y };
    centre + (from * turn.x + from.right() * side) * (place.distance(centre) + margin)
}
