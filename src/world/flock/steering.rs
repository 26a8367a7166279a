//! Each member's desired velocity. Motion then keeps it off walls and other bodies.

use smallvec::SmallVec;

use super::activity::{ActivityKind, Formation};
use super::barriers::BarrierKind;
use super::context::UpdateContext;
use super::corridor::Corridor;
use super::ground::{AllowedGround, is_wall_between};
use super::member::Member;
use super::party::Party;
use super::ring::Rings;
use super::tuning::{
    CLOSING_TIME, COHESION, COSTLY_GROUND_RANGE, COVER_RANGE, COVER_STEPS, EDGE_PUSH,
    FORMATION_SPEED, IN_PLACE, QUEUE_GAP, RAY_LENGTH, SEPARATION, SPACING, STAND_OFF,
};
use super::{formation, queue};
use crate::map::Cell;
use crate::math::Vec2;

/// Pushes are summed as whole multiples of one over this, so their order does not matter.
const PUSH_STEPS: f32 = 4096.0;

/// What a party's members have in common on one update.
struct PartySteering<'a> {
    party: &'a Party,
    corridor: &'a Corridor,
    /// In px/s.
    pace: f32,
    /// The radius of the disc that they fill, in px.
    extent: f32,
    /// How near the goal they may go for now, in px, if they are waiting for something.
    stop: Option<f32>,
    rushing: bool,
}

/// Sums over the members of one party.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Whether anybody is getting anywhere.
    moves: bool,
    /// By how many px they lag in a formation, each counting for a few spacings at most.
    lag: f32,
    /// How many px they have to go to their places in a formation.
    gap: f32,
}

/// Gives a desired velocity to every member that the flock steers.
pub(super) fn steer(members: &mut [Member], parties: &mut [Party], cx: &mut UpdateContext<'_>) {
    let rings = Rings::round_goal(parties, members.len(), cx);
    if let Some(rings) = &rings {
        rings.assign(members);
    }
    let centre = rings.map(|rings| rings.centre());
    let steerings: SmallVec<[_; 2]> = parties.iter().map(|it| PartySteering::new(it, cx)).collect();
    let mut tallies = SmallVec::<[_; 2]>::from_elem(Tally::default(), steerings.len());
    let count = members.len();
    for index in 0..count {
        let member = &mut members[index];
        let party = usize::from(member.party());
        if !member.is_driven() {
            continue;
        }
        let Some(steering) = steerings.get(party).and_then(Option::as_ref) else {
            member.stand(&mut cx.world.motion);
            continue;
        };
        let tally = &mut tallies[party];
        if member.is_coasting() || cx.world.motion.is_in_joint_plan(member.slot()) {
            tally.moves = true;
            continue;
        }
        member.note_progress(cx.world.motion.velocity(member.slot()));
        if let Some(ends) = steering.link_at(member, cx) {
            cx.world.motion.take_link(member.slot(), ends, steering.corridor.agent(), cx.nav);
            member.stand(&mut cx.world.motion);
            tally.moves = true;
            continue;
        }
        let member = &members[index];
        let in_ring = centre.and_then(|centre| centre.steer(member, cx));
        let placed = match steering.party.formation(cx) {
            Some(shape) => steering.in_formation(member, shape, count, tally, cx),
            None => in_ring,
        };
        let mut desired = placed.unwrap_or_else(|| steering.in_herd(member, members, cx));
        let queues = in_ring.is_none()
            && desired != Vec2::ZERO
            && (member.is_blocked() || queue::is_near_narrows(member, steering.party, cx));
        let mut throttle = 1.0;
        if queues {
            desired = steering.keep_from_edges(member, desired, cx);
            throttle = queue::throttle(member, desired, members, steering.corridor, cx);
        }
        tally.moves |= desired != Vec2::ZERO && throttle > 0.0 && !member.is_blocked();
        let goes_on =
            in_ring.is_none() && desired != Vec2::ZERO && steering.party.is_free_to_go(cx);
        member.set_goal(Some(steering.corridor.end()), goes_on, &mut cx.world.motion);
        members[index].drive(desired, throttle, cx);
    }
    drop(steerings);
    for ((party, tally), index) in parties.iter_mut().zip(tallies).zip(0..) {
        if party.note_movement(tally.moves) {
            let own = members.iter().filter(|it| it.is_driven() && it.party() == index);
            own.for_each(|member| member.stay(&mut cx.world.motion));
        }
        party.advance_head(tally.lag, tally.gap, cx);
        let own = members.iter().filter(|it| it.is_driven() && it.party() == index);
        party.close_up(|| own.clone().any(|it| it.strangers_ahead(cx) > 0.0), cx);
        if let Some(shape) = party.formation(cx)
            && !(tally.moves || party.is_settled())
        {
            let own = members.iter_mut().filter(|it| it.is_driven() && it.party() == index);
            let mut own: Vec<_> = own.collect();
            if own.iter().any(|member| member.is_blocked()) {
                formation::reorder(shape, &mut own, count);
            }
        }
    }
}

/// The push away from those too close, and whether one of them stands just ahead. A body
/// that it is to surround is not in its way.
#[inline]
fn separation(member: &Member, way: Vec2, cx: &UpdateContext<'_>) -> (Vec2, bool) {
    let (motion, spacing) = (&cx.world.motion, cx.metrics.spacing);
    let (mut x, mut y, mut blocked) = (0, 0, false);
    let (grid, ground) = (cx.nav.grid(), cx.nav.ground(member.definition().terrain));
    let surrounded = cx.activity.kind.surrounds().then_some(cx.goal);
    let clearance = f32::from(ground.clearance(grid.cell_at(member.at()))) * grid.cell_size();
    motion.nearby(member.at(), spacing, |other, at| {
        if !motion.is_solid(other) && member.definition().solid {
            return;
        }
        let (away, distance) = (member.at() - at, member.at().distance(at));
        if distance > 0.0 && (distance <= clearance || !is_wall_between(ground, member.at(), at)) {
            let push = away * (PUSH_STEPS * (1.0 / distance - 1.0 / spacing));
            (x, y) = (x + push.x as i32, y + push.y as i32);
            blocked |= Some(at) != surrounded
                && away.dot(way) < -0.6 * distance
                && motion.velocity(other) == Vec2::ZERO
                && !motion.passes_through(member.slot(), other);
        }
    });
    ((Vec2::new(x as f32, y as f32) * (2.5 / PUSH_STEPS)).capped(SEPARATION), blocked)
}

impl<'a> PartySteering<'a> {
    fn new(party: &'a Party, cx: &UpdateContext<'_>) -> Option<Self> {
        Some(Self {
            party,
            corridor: party.corridor()?,
            pace: party.pace(cx),
            extent: cx.metrics.extent(party.count()),
            stop: party.stop_distance(cx.metrics.scale),
            rushing: party.is_rushing() || cx.activity.kind.surrounds(),
        })
    }

    /// The ends of the link that a member walks straight to, and how far off it is.
    #[inline]
    fn link_ahead(&self, member: &Member, cx: &UpdateContext<'_>) -> Option<([Cell; 2], f32)> {
        let aim = member.aim().filter(|_| cx.nav.has_had_links())?;
        Some((self.corridor.link_at(aim, cx.nav)?, member.at().distance(aim)))
    }

    /// The ends of the link that a member has come to. One that is held up enters from farther off.
    #[inline]
    fn link_at(&self, member: &Member, cx: &UpdateContext<'_>) -> Option<[Cell; 2]> {
        let (ends, distance) = self.link_ahead(member, cx)?;
        let reach = cx.metrics.scale * if member.is_held_up() { 1.0 } else { 0.5 };
        let may_go_on = self.stop.is_none_or(|stop| member.remaining() > Some(stop));
        (may_go_on && distance <= reach).then_some(ends)
    }

    #[inline]
    fn in_herd(&self, member: &Member, members: &[Member], cx: &UpdateContext<'_>) -> Vec2 {
        let Some((mut way, remaining)) = member.way().zip(member.remaining()) else {
            return Vec2::ZERO;
        };
        let (party, grid, scale) = (self.party, cx.nav.grid(), cx.metrics.scale);
        let (push, blocked) = separation(member, way, cx);
        let passes = party.barrier().is_some_and(|barrier| {
            remaining < barrier.remaining
                || (barrier.kind == BarrierKind::Door && member.definition().opens_doors)
        });
        // One that has no place in a ring yet may have to go round a corner to be given one.
        // A formation that has broken ranks still ends with its front on the goal.
        let (radii_short, top_speed) = match cx.activity.kind {
            ActivityKind::Surround { .. } => (0.5, f32::INFINITY),
            ActivityKind::Formation(_) if party.formation(cx).is_none() => {
                (IN_PLACE, remaining / CLOSING_TIME)
            }
            _ => (0.5 * SPACING, f32::INFINITY),
        };
        let end = if member.has_link_ahead() { f32::MIN } else { radii_short * member.radius() };
        let stop = self.stop.filter(|_| !passes).unwrap_or(end);
        let is_close = remaining < stop + 1.2 * self.extent;
        if !passes
            && remaining < stop + 2.0 * self.extent
            && let Some(desired) = self.take_cover(member, way, is_close, cx)
        {
            return desired;
        }
        // Two who head for one gap each have the other ahead, so the first of them must go on.
        let stays_back = || {
            member.is_blocked()
                && (self.stop.is_some() && !passes || party.is_there(cx))
                && !queue::is_first(member, members, cx)
        };
        // Rings leave room by a door, so one that is still free to walk through does so.
        let comes_in = || {
            cx.activity.kind.surrounds()
                && !member.is_blocked()
                && self.corridor.has_barrier_near(remaining, self.extent)
        };
        if (party.is_settled() && !comes_in())
            || remaining <= stop
            || (blocked && (is_close || stays_back()))
        {
            return Vec2::ZERO;
        }
        let ray = RAY_LENGTH * scale;
        if cx.density.crowd_along(grid, member.at(), member.at() + way * ray.min(remaining)) >= 1.0
        {
            let clearest = cx.density.clearest(self.corridor.ground(cx.nav), member.at(), way, ray);
            let there = self.corridor.flow_at(grid.cell_at(member.at() + clearest * ray));
            way = if there.is_some_and(|it| it.remaining < remaining) { clearest } else { way };
        }
        let aside = way.cross(party.centre() - member.at()) / self.extent;
        let is_with_herd =
            (remaining - party.middle()).abs() < self.extent && member.runs_parallel();
        let pull =
            if is_with_herd { (aside - aside.clamp(-1.0, 1.0)).clamp(-1.0, 1.0) } else { 0.0 };
        let own =
            cx.activity.speed.map_or(member.definition().speed, |speed| speed / FORMATION_SPEED);
        let (throttle, speed) = if self.rushing || remaining > party.middle() + self.extent {
            (1.0, own)
        } else {
            (party.throttle(remaining, self.extent), self.pace)
        };
        // Through a gap, they go shoulder to shoulder.
        let is_squeezed = member.is_held_up()
            || self.corridor.has_barrier_near(remaining, STAND_OFF * scale)
            || (!member.runs_parallel()
                && self.corridor.ground(cx.nav).clearance(grid.cell_at(member.at())) == 0);
        let push = if is_squeezed { Vec2::ZERO } else { push };
        let desired = (way * throttle + push + way.right() * (pull * COHESION)).capped(1.0);
        let room = || self.link_ahead(member, cx).map_or(remaining, |(_, distance)| distance);
        let most = top_speed.min(member.speed_to_stop_in(|| room().min(remaining - stop), cx));
        self.keep_to_ground(member, desired * speed.min(most), cx)
    }

    /// Turns a velocity that would take it onto worse ground than its corridor does into a step
    /// along the corridor.
    #[inline]
    fn keep_to_ground(&self, member: &Member, desired: Vec2, cx: &UpdateContext<'_>) -> Vec2 {
        let (ground, grid) = (self.corridor.ground(cx.nav), cx.nav.grid());
        if !ground.may_be_rough() {
            return desired;
        }
        // It may coast through the next update.
        let to = member.at() + desired * (2.0 * cx.seconds());
        if AllowedGround::of(ground, [], self.corridor.end()).allows(ground, member.at(), to) {
            return desired;
        }
        let Some(here) = self.corridor.flow_at(grid.cell_at(member.at())) else { return desired };
        let next = ground.waypoint(self.corridor.after(here, 1).cell, self.corridor.agent());
        if AllowedGround::of(ground, [next], next).allows(ground, member.at(), to) {
            return desired;
        }
        (next - member.at()).unit() * desired.length()
    }

    /// Bends a velocity towards the middle of a bridge, so that a small shove leaves it on that.
    fn keep_from_edges(&self, member: &Member, desired: Vec2, cx: &UpdateContext<'_>) -> Vec2 {
        let (ground, grid) = (self.corridor.ground(cx.nav), cx.nav.grid());
        if !ground.may_be_rough() {
            return desired;
        }
        let speed = desired.length();
        let Some(here) = self.corridor.flow_at(grid.cell_at(member.at())) else { return desired };
        let next = grid.centre(self.corridor.after(here, 1).cell);
        let allowed = AllowedGround::of(ground, [member.at(), next], self.corridor.end());
        let push =
            allowed.push_from_edges(ground, member.at(), (1.0 + QUEUE_GAP) * member.radius());
        (desired + push * (EDGE_PUSH * speed)).capped(speed)
    }

    /// While the party gathers at a chokepoint that the goal overlooks, a member steps out of the
    /// line of sight if there is cover near, and does not step back into it.
    fn take_cover(
        &self,
        member: &Member,
        way: Vec2,
        is_close: bool,
        cx: &UpdateContext<'_>,
    ) -> Option<Vec2> {
        let (nav, scale) = (&*cx.nav, cx.metrics.scale);
        let barrier = self
            .party
            .barrier()
            .filter(|it| cx.activity.gather && it.remaining < COVER_RANGE * scale)?;
        if !nav.sees(cx.goal, member.at()) {
            let would_show = is_close && nav.sees(cx.goal, member.at() + way * cx.metrics.spacing);
            return would_show.then_some(Vec2::ZERO);
        }
        let sight = (barrier.at - cx.goal).unit();
        let out =
            sight.right() * if sight.cross(member.at() - barrier.at) < 0.0 { -1.0 } else { 1.0 };
        let aside = |steps| member.at() + out * (f32::from(steps) * scale);
        let cover = (1..=COVER_STEPS).map(aside).find(|at| !nav.sees(cx.goal, *at))?;
        let ground = self.corridor.ground(nav);
        let allowed = AllowedGround::of(ground, [member.at()], member.at());
        let has_room = allowed.can_cross(ground, member.at(), cover, member.radius());
        (has_room && !member.is_blocked()).then(|| out * member.definition().speed)
    }

    /// Its desired velocity. Where walls or costly ground break the formation,
    /// it follows the corridor.
    fn in_formation(
        &self,
        member: &Member,
        shape: Formation,
        count: usize,
        tally: &mut Tally,
        cx: &UpdateContext<'_>,
    ) -> Option<Vec2> {
        let (head, spacing, rank) = (self.party.head(), cx.metrics.spacing, member.rank());
        let (place, way, back) =
            formation::place(shape, (rank, count), self.corridor, head, spacing);
        let (to_go, gap) = (self.corridor.length() - head, place.distance(member.at()));
        let ahead = way * (FORMATION_SPEED * self.pace * CLOSING_TIME).min(to_go);
        let (ground, radius) = (self.corridor.ground(cx.nav), member.radius());
        let (abreast, _) = self.corridor.along(head - back);
        let allowed = || {
            AllowedGround::of(
                ground,
                self.corridor.corners_near(abreast, COSTLY_GROUND_RANGE * cx.metrics.scale),
                self.corridor.end(),
            )
        };
        if self.stop.is_none()
            && !member.is_blocked()
            && allowed().can_cross(ground, member.at(), place + ahead, radius)
            && !is_wall_between(ground, abreast, place)
        {
            let is_there = to_go <= 0.0 && gap < IN_PLACE * radius;
            let desired =
                if is_there { Vec2::ZERO } else { (place + ahead - member.at()) / CLOSING_TIME };
            // The head must not wait for one who is in front of its place.
            let lead = way * way.dot(member.at() - place).max(0.0);
            let lag = (place + lead).distance(member.at());
            tally.lag += lag.min(4.0 * spacing);
            tally.gap += gap;
            return Some(if self.party.is_settled() {
                Vec2::ZERO
            } else {
                desired.capped(self.pace.min(member.speed_to_stop_in(|| to_go.max(0.0) + gap, cx)))
            });
        }
        let lag = member.remaining()? - (to_go + back);
        // Nobody waits on or by a bridge or a shore, where others have no room to pass.
        let cell = ground.grid().cell_at(member.at());
        let is_on_edge = ground.rough_clearance(cell) < ground.clearance(cell).min(1)
            || self.corridor.has_narrows_near(member.remaining()?, self.extent, self.extent);
        let waits = lag < 0.0 && !member.definition().opens_doors && !is_on_edge;
        tally.lag += (lag - self.extent).clamp(0.0, 4.0 * spacing);
        tally.gap += gap.max(lag);
        waits.then_some(Vec2::ZERO)
    }
}
