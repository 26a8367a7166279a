//! The velocity that each member wishes for. Motion then keeps it off walls and other bodies.

use super::course::Course;
use super::density::samples;
use super::gates::GateKind;
use super::ground::Ground;
use super::party::Party;
use super::ring::Rings;
use super::tuning::{
    CLOSING_TIME, COHESION, COVER_RANGE, COVER_STEPS, FORD, HELD_UP, MARCH, RAY_LENGTH, SEPARATION,
    SETTLE_BEATS, SPACING, STAND_OFF, TOGETHER,
};
use super::{Beat, Flock, Formation, Manner, Member, formation};
use crate::math::Vec2;
use crate::motion::{Motion, Order};

/// Pushes are summed as whole multiples of one over this, so their order does not matter.
const PUSH_STEPS: f32 = 4096.0;

/// What a party's members have in common on one beat.
struct Drill<'a> {
    party: &'a Party,
    course: &'a Course,
    /// In px/s.
    pace: f32,
    extent: f32,
    line: Option<f32>,
    rushing: bool,
}

impl Flock {
    pub(super) fn march(&mut self, beat: &mut Beat<'_>) {
        let rings = Rings::round_goal(&self.plan.parties, self.members.len(), beat);
        rings.iter().for_each(|rings| rings.assign(&mut self.members));
        let hub = rings.map(|rings| rings.hub);
        let drills: Vec<_> = self.plan.parties.iter().map(|it| Drill::new(it, beat)).collect();
        // For each party: whether anybody is getting anywhere, and the sum of how far each lags.
        let mut tallies = vec![(false, 0.0); drills.len()];
        let count = self.members.len();
        for member in self.members.iter_mut().filter(|it| it.driven) {
            let party = usize::from(member.footing.party);
            if let Some((moves, _)) = tallies.get_mut(party).filter(|_| member.coasts) {
                *moves = true;
                continue;
            }
            member.note_progress(beat.world.motion.velocity(member.slot));
            let wish = drills.get(party).and_then(Option::as_ref).map_or(Vec2::ZERO, |drill| {
                let placed = match beat.task.manner {
                    Manner::Formation(shape) => drill.in_formation(member, shape, count, beat),
                    _ => hub.and_then(|hub| hub.wish(member, beat)).map(|wish| (wish, 0.0)),
                };
                let (wish, lag) = placed.unwrap_or_else(|| (drill.in_herd(member, beat), 0.0));
                let (moves, lags) = &mut tallies[party];
                *moves |= wish != Vec2::ZERO && member.footing.held_up < SETTLE_BEATS;
                *lags += lag;
                wish
            });
            member.footing.wished = wish.length().min(member.build.speed);
            beat.world.motion.drive(member.slot, wish);
        }
        let seconds = beat.world.time.seconds(beat.herd.beat) as f32;
        let pace = beat.task.speed.unwrap_or(beat.herd.pace);
        for ((party, (moves, lags)), index) in self.plan.parties.iter_mut().zip(tallies).zip(0..) {
            party.still = !moves;
            let rests = party.settled && party.still;
            if !std::mem::replace(&mut party.rests, rests) && rests {
                let own = self.members.iter().filter(|it| it.driven && it.footing.party == index);
                own.for_each(|member| member.stay(&mut beat.world.motion));
            }
            let lag = lags / (party.count.max(1) as f32 * beat.herd.spacing);
            let step = MARCH * pace * seconds * (1.5 - lag).clamp(0.1, 1.0);
            if let (Manner::Formation(_), Some(course)) = (beat.task.manner, &party.course) {
                party.head = (party.head + step).min(course.length());
            }
        }
    }
}

impl Member {
    /// One that chose to stand keeps its count, and so its reason for standing.
    fn note_progress(&mut self, velocity: Vec2) {
        let (least, footing) = (HELD_UP * self.footing.wished, &mut self.footing);
        if least > 0.0 {
            let is_slow = velocity.length_squared() < least * least;
            footing.held_up = if is_slow { footing.held_up.saturating_add(1) } else { 0 };
        }
    }

    /// Makes it stand where it is. One that has been pushed aside would otherwise walk back to
    /// where it stood, and in a crowd push others aside in turn, without end.
    fn stay(&self, motion: &mut Motion) {
        let order = motion.order(self.slot).clone();
        motion.set_order(self.slot, Order::Stand);
        motion.set_order(self.slot, order);
    }

    /// The push away from those too close, and whether one of them stands just ahead. A body
    /// that it is to surround is not in its way.
    #[inline]
    fn elbow(&self, way: Vec2, beat: &Beat<'_>) -> (Vec2, bool) {
        let (motion, spacing) = (&beat.world.motion, beat.herd.spacing);
        let (mut x, mut y, mut blocked) = (0, 0, false);
        let grid = beat.nav.grid();
        let surrounded = beat.task.manner.surrounds().then_some(beat.goal);
        let is_walled_off = |at: Vec2, distance| {
            distance > grid.cell_size() + self.build.radius
                && samples(grid, self.at, at).any(|it| grid.tile(grid.cell_at(it)).is_solid())
        };
        motion.nearby(self.at, spacing, |other, at| {
            let (away, distance) = (self.at - at, self.at.distance(at));
            if distance > 0.0 && !is_walled_off(at, distance) {
                let push = away * (PUSH_STEPS * (1.0 / distance - 1.0 / spacing));
                (x, y) = (x + push.x as i32, y + push.y as i32);
                blocked |= Some(at) != surrounded
                    && away.dot(way) < -0.6 * distance
                    && motion.velocity(other) == Vec2::ZERO;
            }
        });
        ((Vec2::new(x as f32, y as f32) * (2.5 / PUSH_STEPS)).capped(SEPARATION), blocked)
    }
}

impl<'a> Drill<'a> {
    fn new(party: &'a Party, beat: &Beat<'_>) -> Option<Self> {
        let (full, rushing) = (beat.task.speed.unwrap_or(beat.herd.pace), party.is_rushing());
        // One that is early walks slowly enough to take as long as the last.
        let spare = if rushing { 0.0 } else { (party.early - TOGETHER).max(0.0) * full };
        let pace = full * (party.middle / (party.middle + spare)).max(0.5);
        Some(Self {
            party,
            course: party.course.as_ref()?,
            pace,
            extent: beat.herd.extent(party.count),
            line: party.line(beat.herd.stride),
            rushing: rushing || beat.task.manner.surrounds(),
        })
    }

    #[inline]
    fn in_herd(&self, member: &Member, beat: &Beat<'_>) -> Vec2 {
        let Some((mut way, left)) = member.way().zip(member.left()) else { return Vec2::ZERO };
        let (party, grid, stride) = (self.party, beat.nav.grid(), beat.herd.stride);
        let (push, blocked) = member.elbow(way, beat);
        let passes = party.gate.is_some_and(|gate| {
            left < gate.left || (gate.kind == GateKind::Door && member.build.opens_doors)
        });
        // One that has no place in a ring yet may have to go round a corner to be given one.
        let radii_short = if beat.task.manner.surrounds() { 0.5 } else { 0.5 * SPACING };
        let line = self.line.filter(|_| !passes).unwrap_or(radii_short * member.build.radius);
        let is_close = left < line + 1.2 * self.extent;
        if !passes
            && left < line + 2.0 * self.extent
            && let Some(wish) = self.take_cover(member, way, is_close, beat)
        {
            return wish;
        }
        let is_queueing = member.footing.held_up >= SETTLE_BEATS
            && (self.line.is_some() && !passes || party.is_there(beat));
        if party.settled || left <= line || (blocked && (is_close || is_queueing)) {
            return Vec2::ZERO;
        }
        let ray = RAY_LENGTH * stride;
        if beat.density.crowd_along(grid, member.at, member.at + way * ray.min(left)) >= 1.0 {
            let clearest = beat.density.clearest(grid, member.at, way, ray);
            let there = self.course.lead(grid.cell_at(member.at + clearest * ray));
            way = if there.is_some_and(|lead| lead.left < left) { clearest } else { way };
        }
        let aside = way.cross(party.centre - member.at) / self.extent;
        let is_with_herd = (left - party.middle).abs() < self.extent && member.is_drifting();
        let pull =
            if is_with_herd { (aside - aside.clamp(-1.0, 1.0)).clamp(-1.0, 1.0) } else { 0.0 };
        let own = beat.task.speed.map_or(member.build.speed, |speed| speed / MARCH);
        let (throttle, speed) = if self.rushing || left > party.middle + self.extent {
            (1.0, own)
        } else {
            (party.throttle(left, self.extent), self.pace)
        };
        // Through a gap, they go shoulder to shoulder.
        let is_squeezed = member.footing.held_up > 0
            || self.course.has_gate_near(left, STAND_OFF * stride)
            || (!member.is_drifting() && beat.nav.clearance(grid.cell_at(member.at)) == 0);
        let push = if is_squeezed { Vec2::ZERO } else { push };
        let wish = (way * throttle + push + way.right() * (pull * COHESION)).capped(1.0) * speed;
        self.keep_to_ground(member, wish, beat)
    }

    /// A wish that would take it onto worse ground than its course does becomes a step on that.
    #[inline]
    fn keep_to_ground(&self, member: &Member, wish: Vec2, beat: &Beat<'_>) -> Vec2 {
        let (nav, grid) = (&*beat.nav, beat.nav.grid());
        // It may coast through the next beat.
        let to = member.at + wish * beat.world.time.seconds(2 * beat.herd.beat) as f32;
        if Ground::of(grid, [], self.course.end()).holds(nav, member.at, to) {
            return wish;
        }
        let Some(here) = self.course.lead(grid.cell_at(member.at)) else { return wish };
        let next = nav.waypoint(self.course.after(here, 1).cell, self.course.rules.agent);
        if Ground::of(grid, [next], next).holds(nav, member.at, to) {
            return wish;
        }
        (next - member.at).unit() * wish.length()
    }

    /// While the party gathers at a chokepoint that the goal overlooks, a member steps out of the
    /// line of sight if there is cover near, and does not step back into it.
    fn take_cover(
        &self,
        member: &Member,
        way: Vec2,
        is_close: bool,
        beat: &Beat<'_>,
    ) -> Option<Vec2> {
        let (nav, stride) = (&*beat.nav, beat.herd.stride);
        let gate =
            self.party.gate.filter(|it| beat.task.gather && it.left < COVER_RANGE * stride)?;
        if !nav.sees(beat.goal, member.at) {
            let would_show = is_close && nav.sees(beat.goal, member.at + way * beat.herd.spacing);
            return would_show.then_some(Vec2::ZERO);
        }
        let sight = (gate.at - beat.goal).unit();
        let out = sight.right() * if sight.cross(member.at - gate.at) < 0.0 { -1.0 } else { 1.0 };
        let aside = |steps| member.at + out * (f32::from(steps) * stride);
        let cover = (1..=COVER_STEPS).map(aside).find(|at| !nav.sees(beat.goal, *at))?;
        let ground = Ground::of(nav.grid(), [member.at], member.at);
        let has_room = ground.can_cross(nav, member.at, cover, member.build.radius);
        (has_room && member.footing.held_up < SETTLE_BEATS).then(|| out * member.build.speed)
    }

    /// Its wish, and how far it lags. Where walls or costly ground break the formation, it follows
    /// the course.
    fn in_formation(
        &self,
        member: &Member,
        shape: Formation,
        count: usize,
        beat: &Beat<'_>,
    ) -> Option<(Vec2, f32)> {
        let (head, spacing, rank) = (self.party.head, beat.herd.spacing, member.footing.rank);
        let (place, way, back) =
            formation::place(shape, (rank as usize, count), self.course, head, spacing);
        let (to_go, gap) = (self.course.length() - head, place.distance(member.at));
        let ahead = way * (MARCH * self.pace * CLOSING_TIME).min(to_go);
        let (nav, radius) = (&*beat.nav, member.build.radius);
        let ground = || {
            let (abreast, _) = self.course.along(head - back);
            Ground::beside(nav.grid(), self.course, abreast, FORD * beat.herd.stride)
        };
        if self.line.is_none()
            && member.footing.held_up < SETTLE_BEATS
            && ground().can_cross(nav, member.at, place + ahead, radius)
        {
            let is_there = to_go <= 0.0 && gap < 0.25 * radius;
            let wish =
                if is_there { Vec2::ZERO } else { (place + ahead - member.at) / CLOSING_TIME };
            // The head must not wait for one who is in front of its place.
            let lead = way * way.dot(member.at - place).max(0.0);
            let lag = (place + lead).distance(member.at);
            return Some((wish.capped(self.pace), lag.min(4.0 * spacing)));
        }
        let lag = member.left()? - (to_go + back);
        // Those who had to pass one who waited on a bridge or a shore would leave it.
        let cell = nav.grid().cell_at(member.at);
        let is_on_edge = nav.rough_clearance(cell) < nav.clearance(cell).min(1);
        let waits = lag < 0.0 && !member.build.opens_doors && !is_on_edge;
        let wish = if waits { Vec2::ZERO } else { self.in_herd(member, beat) };
        Some((wish, (lag - self.extent).clamp(0.0, 4.0 * spacing)))
    }
}
