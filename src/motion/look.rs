//! Looking ahead: changing course for other bodies before touching them.
//!
//! Each pair in sight that is on course to meet must keep its relative velocity to one side of a
//! line, and the two share the least change that does so. That is a few multiplications a pair.
//! A walker that is held up, or has standing bodies in its way, needs more: see [`Skirt`].

use super::Slot;
use super::bodies::Bodies;
use super::body::{Body, Gait, STRAIGHT, least, most};
use super::partition::are_walled_apart;
use super::skirt::Skirt;
use super::tuning::{ALIGNED, BERTH, FORESIGHT, HELD, KEEP_RIGHT, OPPOSED, SWERVE};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// Times that every meeting is worked out. The second mends what the first caused.
const ROUNDS: usize = 2;

/// Each change is overdone by this factor, because some of it cancels against others.
const OVERDO: f32 = 1.1;

/// Pairs that will pass within this multiple of touching are watched, as a change may close it.
const NEAR_MISS: f32 = 1.4;

/// What their wishes count for, against their velocities, in choosing the side to pass on.
const FICKLENESS: f32 = 0.3;

/// Steps to a body's own speed in a sum of changes. Whole numbers add up alike in any order.
const GRAIN: f32 = 4096.0;

/// What a look knows of one body.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Glance {
    at: Vec2,
    /// The velocity that it will have unless a meeting changes it.
    wish: Vec2,
    radius: f32,
    /// Its speed over [`GRAIN`] if it shares in changes, else 0.
    grain: f32,
    change: [i32; 2],
}

impl Glance {
    #[inline]
    fn velocity(&self) -> Vec2 {
        self.wish + Vec2::new(self.change[0] as f32, self.change[1] as f32) * self.grain
    }

    /// How readily it changes its velocity towards `way`: hardly at all if that is speeding up.
    #[inline]
    fn readiness(&self, way: Vec2) -> f32 {
        (self.grain * GRAIN - 0.98 * self.wish.dot(way)) * f32::from(self.grain > 0.0)
    }
}

/// The relative velocity of `pair` may have a part of at most `limit` along `normal`.
#[derive(Clone, Copy, Debug)]
struct Meeting {
    pair: [u32; 2],
    normal: Vec2,
    limit: f32,
    /// Each one's share of a change, in its own grains.
    shares: [f32; 2],
    excess: f32,
}

impl Meeting {
    #[inline]
    fn new(pair: [u32; 2], [a, b]: [&Glance; 2], [first, second]: [&Body; 2]) -> Self {
        let (to, closing) = (b.at - a.at, a.wish - b.wish);
        let distance = (to.length_squared() + 1e-6).sqrt();
        let inverse = 1.0 / distance;
        let towards = to * inverse;
        let width = least(a.radius + b.radius + BERTH * least(a.radius, b.radius), 0.99 * distance);
        let sine = width * inverse;
        // They pass on the side that they are already taking, or on the right if that is close.
        let taken = closing * FICKLENESS + (first.velocity - second.velocity);
        let bias = KEEP_RIGHT * sine * f32::from(first.heading.dot(second.heading) < OPPOSED);
        let side = towards.cross(taken) + bias * towards.dot(taken) + 1e-6;
        let round = towards * sine - towards.right() * (1.0 - sine * sine).sqrt().copysign(side);
        // If they close slowly, it is less trouble to close more slowly still.
        let creep = (distance - width) * (1.0 / FORESIGHT);
        let slows = f32::from(closing.dot(towards) - creep < closing.dot(round));
        let normal = round.lerp(towards, slows);
        let ready = [a.readiness(-normal), b.readiness(normal)];
        let share = |glance: &Glance, own: f32| {
            OVERDO * own / ((ready[0] + ready[1]) * glance.grain + 1e-9)
        };
        Self {
            pair,
            normal,
            limit: creep * slows,
            shares: [-share(a, ready[0]), share(b, ready[1])],
            excess: 0.0,
        }
    }
}

/// Working space for a look.
#[derive(Clone, Debug, Default)]
pub(super) struct Look {
    glances: Vec<Glance>,
    /// The pairs in sight of each other.
    pub pairs: Vec<[u32; 2]>,
    meetings: Vec<Meeting>,
    /// The walkers that find their own way.
    skirting: Vec<Slot>,
    skirt: Skirt,
}

impl Look {
    /// Sets every walker's veer. All decide on the same picture, so the order does not matter.
    pub fn all(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.glance(bodies);
        self.keep_threats();
        self.list_meetings(bodies, nav);
        (0..ROUNDS).for_each(|_| self.share_changes());
        self.skirting.sort_unstable();
        self.skirting.dedup();
        self.skirt.find_giants(bodies);
        for &m in &self.skirting {
            let glance = &mut self.glances[m.index()];
            (glance.wish, glance.change) =
                (self.skirt.choose(bodies, nav, m, guided(bodies, m)), [0; 2]);
            bodies.manners[m.index()].met_stander |= self.skirt.saw_stander;
        }
        self.skirting.drain(..).for_each(|m| bodies.body_mut(m).attend = true);
        for (body, glance) in bodies.hot.iter_mut().zip(&self.glances) {
            body.held = false;
            if body.looks() {
                let veer = veer(body, glance.velocity());
                (body.ruffled, body.veer) = (body.ruffled | (veer != body.veer), veer);
                body.held = veer.x < 0.8 * HELD;
                body.attend |= body.held;
            }
        }
    }

    fn glance(&mut self, bodies: &Bodies) {
        self.glances.resize(bodies.hot.len(), Glance::default());
        for (m, (body, glance)) in (0..).map(Slot).zip(bodies.hot.iter().zip(&mut self.glances)) {
            let (mut wish, mut grain) = (body.velocity, 0.0);
            if body.looks() && body.held {
                self.skirting.push(m);
            } else if body.looks() {
                wish = if body.attend | body.guided {
                    guided(bodies, m)
                } else {
                    body.heading * body.pace()
                };
                grain = body.pace() / GRAIN;
            }
            *glance =
                Glance { at: body.position, wish, radius: body.radius, grain, change: [0; 2] };
        }
    }

    /// Drops the pairs that will pass well clear of each other.
    fn keep_threats(&mut self) {
        let mut count = 0;
        for i in 0..self.pairs.len() {
            let pair = self.pairs[i];
            let [a, b] = pair.map(|m| &self.glances[m as usize]);
            let (to, closing, clear) =
                (b.at - a.at, a.wish - b.wish, NEAR_MISS * (a.radius + b.radius));
            let miss = to.cross(closing);
            let is_close = miss * miss < clear * clear * closing.length_squared();
            self.pairs[count] = pair;
            count += usize::from(is_close & (to.dot(closing) > 0.0) & (a.grain + b.grain > 0.0));
        }
        self.pairs.truncate(count);
    }

    fn list_meetings(&mut self, bodies: &Bodies, nav: &NavGrid) {
        self.meetings.clear();
        for &[first, second] in &self.pairs {
            let is_older = bodies.birth(Slot(first)) < bodies.birth(Slot(second));
            let pair = std::hint::select_unpredictable(is_older, [first, second], [second, first]);
            let glances = pair.map(|m| &self.glances[m as usize]);
            let [a, b] = pair.map(|m| bodies.body(Slot(m)));
            // A flock spaces its own members.
            if a.gait == Gait::Steer && b.gait == Gait::Steer && a.heading.dot(b.heading) > OPPOSED
            {
                continue;
            }
            if are_walled_apart(nav, a, b, bodies.dt) {
                continue;
            }
            let is_special = a.watches | b.watches | (glances[0].grain * glances[1].grain == 0.0);
            if !is_special || should_miss(bodies, pair.map(Slot), &mut self.skirting) {
                self.meetings.push(Meeting::new(pair, glances, [a, b]));
            }
        }
    }

    fn share_changes(&mut self) {
        for meeting in &mut self.meetings {
            let [a, b] = meeting.pair.map(|m| self.glances[m as usize].velocity());
            meeting.excess = most((a - b).dot(meeting.normal) - meeting.limit, 0.0);
        }
        for meeting in &self.meetings {
            for (m, share) in meeting.pair.into_iter().zip(meeting.shares) {
                let part = meeting.normal * (meeting.excess * share).clamp(-GRAIN, GRAIN);
                let sum = &mut self.glances[m as usize].change;
                *sum = [sum[0].wrapping_add(part.x as i32), sum[1].wrapping_add(part.y as i32)];
            }
        }
    }
}

/// `velocity`, as a turn and a share of the body's own. It is never faster, nor quite a stop.
#[inline]
fn veer(body: &Body, velocity: Vec2) -> Vec2 {
    let (turned, pace) =
        (Vec2::new(body.heading.dot(velocity), body.heading.cross(velocity)), body.pace());
    let square = turned.length_squared();
    let veer = turned / most(square, pace * pace).sqrt();
    let is_turn = (veer.distance_squared(STRAIGHT) > 1e-8) & (square > 1e-4 * pace * pace);
    std::hint::select_unpredictable(is_turn, veer, STRAIGHT)
}

/// A walker's wish, turned to its own side of a passage, round a crowd, or out of a crush.
fn guided(bodies: &Bodies, m: Slot) -> Vec2 {
    let (me, manner) = (bodies.body(m), &bodies.manners[m.index()]);
    let way = if me.guided {
        (manner.guide - me.position).unit()
    } else if bodies.clock < manner.opposed_until
        && me.velocity.dot(me.heading) < 1.2 * HELD * me.pace()
        && bodies.clock >= bodies.task(m).lane_until
    {
        (me.heading + me.heading.right() * SWERVE).unit()
    } else {
        me.heading
    };
    way * me.pace()
}

/// Whether two bodies should simply miss each other. If one stands, the other is set to skirt it.
fn should_miss(bodies: &Bodies, [a, b]: [Slot; 2], skirting: &mut Vec<Slot>) -> bool {
    let (first, second) = (bodies.body(a), bodies.body(b));
    if first.gait <= Gait::Wait || second.gait <= Gait::Wait {
        skirting.push(if first.gait <= Gait::Wait { b } else { a });
        return false;
    }
    let queues = (first.held || second.held) && bodies.course(a).dot(bodies.course(b)) >= ALIGNED;
    !(queues || bodies.is_chasing(a, b) || bodies.is_chasing(b, a))
}
