//! The avoidance pass: each walker chooses a *veer*, a turn off its heading that misses the others.
//!
//! Each pair in range that is on course to meet must keep its relative velocity to one side of a
//! line, and the two share the least change that does so. That is a few multiplications a pair. A
//! walker that is held up, or has standing bodies in its way, needs more: see [`LocalDetour`].

use wide::f32x4;

use super::local_detour::LocalDetour;
use crate::math::Vec2;
use crate::motion::bodies::body::{Body, Locomotion, STRAIGHT, least, most};
use crate::motion::bodies::store::Bodies;
use crate::motion::partition::can_meet;
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    ALIGNED, HELD, KEEP_RIGHT, NO_SWERVE_WITHIN, OPPOSED, PASSING_MARGIN, SWERVE, TIME_HORIZON,
};
use crate::nav::NavGrid;

/// Times that every meeting is worked out. The second corrects for new conflicts that the first
/// caused.
const ROUNDS: usize = 2;

/// Each change is overdone by this factor, because some of it cancels against others.
const OVERRELAXATION: f32 = 1.1;

/// Pairs that will pass within this multiple of touching are watched, as a change may close it.
const NEAR_MISS: f32 = 1.4;

/// What their desired velocities count for, against their velocities, in choosing the side to pass
/// on.
const DESIRED_WEIGHT: f32 = 0.3;

/// Changes of velocity are summed as whole numbers, which add up alike in any order. This many make
/// a body's own speed.
const FIXED_POINT: f32 = 4096.0;

/// What a pass knows of one body.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Sample {
    at: Vec2,
    /// The velocity that it will have unless a meeting changes it.
    desired: Vec2,
    radius: f32,
    /// The px/s in one unit of `change`, or 0 if it does not give way in this pass.
    quantum: f32,
    change: [i32; 2],
}

impl Sample {
    /// Its place and its desired velocity.
    #[inline]
    fn course(&self) -> f32x4 {
        f32x4::from_array([self.at.x, self.at.y, self.desired.x, self.desired.y])
    }

    #[inline]
    fn velocity(&self) -> Vec2 {
        self.desired + Vec2::new(self.change[0] as f32, self.change[1] as f32) * self.quantum
    }

    /// How readily it changes its velocity towards `way`: hardly at all if that is speeding up.
    #[inline]
    fn readiness(&self, way: Vec2) -> f32 {
        (self.quantum * FIXED_POINT - 0.98 * self.desired.dot(way)) * f32::from(self.quantum > 0.0)
    }
}

/// The relative velocity of `pair` may have a part of at most `limit` along `normal`.
#[derive(Clone, Copy, Debug)]
struct Meeting {
    pair: [u32; 2],
    normal: Vec2,
    limit: f32,
    /// Each one's share of a change, in its own quanta.
    shares: [f32; 2],
}

impl Meeting {
    #[inline]
    fn new(pair: [u32; 2], [a, b]: [&Sample; 2], [first, second]: [&Body; 2]) -> Self {
        let (to, closing) = (b.at - a.at, a.desired - b.desired);
        let distance = (to.length_squared() + 1e-6).sqrt();
        let inverse = 1.0 / distance;
        let towards = to * inverse;
        let width = least(
            a.radius + b.radius + PASSING_MARGIN * least(a.radius, b.radius),
            0.99 * distance,
        );
        let sine = width * inverse;
        // They pass on the side that they are already taking, or on the right if that is close.
        let taken = closing * DESIRED_WEIGHT + (first.velocity - second.velocity);
        let bias = KEEP_RIGHT * sine * f32::from(first.heading.dot(second.heading) < OPPOSED);
        let side = towards.cross(taken) + bias * towards.dot(taken) + 1e-6;
        let round = towards * sine - towards.right() * (1.0 - sine * sine).sqrt().copysign(side);
        // If they close slowly, it is less trouble to close more slowly still.
        let creep = (distance - width) * (1.0 / TIME_HORIZON);
        let slows = f32::from(closing.dot(towards) - creep < closing.dot(round));
        let normal = round.lerp(towards, slows);
        let ready = [a.readiness(-normal), b.readiness(normal)];
        let share = |sample: &Sample, own: f32| {
            OVERRELAXATION * own / ((ready[0] + ready[1]) * sample.quantum + 1e-9)
        };
        Self {
            pair,
            normal,
            limit: creep * slows,
            shares: [-share(a, ready[0]), share(b, ready[1])],
        }
    }
}

/// Working space for an avoidance pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avoidance {
    samples: Vec<Sample>,
    /// The pairs within each other's avoidance range.
    pairs: Vec<[u32; 2]>,
    meetings: Vec<Meeting>,
    /// The meetings whose limit is passed in this round, by index, and by how much.
    conflicts: Vec<(u32, f32)>,
    /// The walkers that need a local detour.
    detouring: Vec<Slot>,
    local_detour: LocalDetour,
}

impl Avoidance {
    /// Sets every walker's veer. All decide on the same picture, so the order does not matter.
    pub fn run(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let mut active = 0;
        for body in bodies.all_mut().iter_mut().filter(|body| body.locomotion > Locomotion::Rest) {
            body.face_waypoint();
            active += 1;
        }
        bodies.renew_broad_phase(active, &mut self.pairs);
        self.sample(bodies);
        self.keep_threats();
        self.list_meetings(bodies, nav);
        for _ in 0..ROUNDS {
            self.share_changes();
        }
        self.detouring.sort_unstable();
        self.detouring.dedup();
        self.local_detour.find_giants(bodies);
        for &slot in &self.detouring {
            let sample = &mut self.samples[slot.index()];
            sample.desired = self.local_detour.choose(bodies, nav, slot, guided(bodies, slot));
            sample.change = [0; 2];
            bodies.avoidance_mut(slot).met_standing |= self.local_detour.saw_standing();
        }
        for slot in self.detouring.drain(..) {
            bodies.body_mut(slot).needs_review = true;
        }
        for (body, sample) in bodies.all_mut().iter_mut().zip(&self.samples) {
            body.held = false;
            if body.is_avoiding() {
                let veer = veer(body, sample.velocity());
                body.easing |= veer != body.veer;
                body.veer = veer;
                body.held = veer.x < 0.8 * HELD;
                body.needs_review |= body.held;
            }
        }
    }

    fn sample(&mut self, bodies: &Bodies) {
        self.samples.resize(bodies.all().len(), Sample::default());
        for (slot, (body, sample)) in
            (0..).map(Slot).zip(bodies.all().iter().zip(&mut self.samples))
        {
            let (mut desired, mut quantum) = (body.velocity, 0.0);
            if body.is_avoiding() && body.held {
                self.detouring.push(slot);
            } else if body.is_avoiding() {
                desired = if body.needs_review | body.guided {
                    guided(bodies, slot)
                } else {
                    body.heading * body.desired_speed()
                };
                quantum = body.desired_speed() / FIXED_POINT;
            }
            *sample =
                Sample { at: body.position, desired, radius: body.radius, quantum, change: [0; 2] };
        }
    }

    /// Drops the pairs that will pass well clear of each other.
    #[inline(never)]
    fn keep_threats(&mut self) {
        let length = self.pairs.len();
        // A body is no threat to itself, so such pairs fill the last block.
        self.pairs.resize(length.next_multiple_of(4), [0; 2]);
        let (pairs, samples, mut count) = (&mut self.pairs[..], &self.samples[..], 0);
        for first in (0..length).step_by(4) {
            let block: [[u32; 2]; 4] = pairs[first..first + 4].try_into().expect("a block");
            let (mut courses, mut sums) = ([f32x4::ZERO; 4], [f32x4::ZERO; 4]);
            for (i, pair) in block.iter().enumerate() {
                let (a, b) = (&samples[pair[0] as usize], &samples[pair[1] as usize]);
                courses[i] = b.course() - a.course();
                sums[i] = f32x4::from_array([a.radius + b.radius, a.quantum + b.quantum, 0.0, 0.0]);
            }
            // The second's place and velocity, as the first sees them.
            let [x, y, across, down] = f32x4::transpose(courses);
            let [touch, quanta, ..] = f32x4::transpose(sums);
            let (miss, clear) = (x * down - y * across, touch * NEAR_MISS);
            let is_close = (miss * miss).simd_lt(clear * clear * (across * across + down * down));
            let is_closing = (x * across + y * down).simd_lt(f32x4::ZERO);
            let threats = (is_close & is_closing & quanta.simd_gt(f32x4::ZERO)).to_bitmask();
            for (i, pair) in block.into_iter().enumerate() {
                pairs[count] = pair;
                count += (threats >> i & 1) as usize;
            }
        }
        self.pairs.truncate(count);
    }

    fn list_meetings(&mut self, bodies: &Bodies, nav: &NavGrid) {
        self.meetings.clear();
        let (all, all_samples) = (bodies.all(), &self.samples[..bodies.all().len()]);
        for &[first, second] in &self.pairs {
            let is_older =
                bodies.registry().birth(Slot(first)) < bodies.registry().birth(Slot(second));
            let pair = std::hint::select_unpredictable(is_older, [first, second], [second, first]);
            let samples = pair.map(|slot| &all_samples[slot as usize]);
            let [a, b] = pair.map(|slot| &all[slot as usize]);
            // A flock spaces its own members.
            if a.locomotion == Locomotion::Steer
                && b.locomotion == Locomotion::Steer
                && a.heading.dot(b.heading) > OPPOSED
            {
                continue;
            }
            if !can_meet(bodies, Slot(pair[0]), Slot(pair[1]), nav) {
                continue;
            }
            let is_special =
                a.watches | b.watches | (samples[0].quantum * samples[1].quantum == 0.0);
            if !is_special || should_miss(bodies, pair.map(Slot), &mut self.detouring) {
                self.meetings.push(Meeting::new(pair, samples, [a, b]));
            }
        }
    }

    fn share_changes(&mut self) {
        self.conflicts.resize(self.meetings.len(), (0, 0.0));
        let (samples, conflicts, mut count) = (&mut self.samples[..], &mut self.conflicts[..], 0);
        for (index, meeting) in self.meetings.iter().enumerate() {
            let [a, b] = meeting.pair.map(|slot| samples[slot as usize].velocity());
            let excess = (a - b).dot(meeting.normal) - meeting.limit;
            conflicts[count] = (index as u32, excess);
            count += usize::from(excess > 0.0);
        }
        for &(index, excess) in &conflicts[..count] {
            let Meeting { pair, normal, shares, .. } = self.meetings[index as usize];
            for (slot, share) in pair.into_iter().zip(shares) {
                let part = normal * (excess * share).clamp(-FIXED_POINT, FIXED_POINT);
                let sum = &mut samples[slot as usize].change;
                *sum = [sum[0].wrapping_add(part.x as i32), sum[1].wrapping_add(part.y as i32)];
            }
        }
    }
}

/// `velocity`, as a turn and a share of the body's own. It is never faster, nor quite a stop.
#[inline]
fn veer(body: &Body, velocity: Vec2) -> Vec2 {
    let (turned, pace) =
        (Vec2::new(body.heading.dot(velocity), body.heading.cross(velocity)), body.desired_speed());
    let square = turned.length_squared();
    let veer = turned / most(square, pace * pace).sqrt();
    let is_turn = (veer.distance_squared(STRAIGHT) > 1e-8) & (square > 1e-4 * pace * pace);
    std::hint::select_unpredictable(is_turn, veer, STRAIGHT)
}

/// A walker's desired velocity, turned to its own side of a passage, round a crowd, or out of a
/// crush.
fn guided(bodies: &Bodies, slot: Slot) -> Vec2 {
    let (me, avoidance) = (bodies.body(slot), bodies.avoidance(slot));
    let way = if me.guided {
        (avoidance.guide - me.position).unit()
    } else if bodies.now() < avoidance.opposed_until
        && me.velocity.dot(me.heading) < 1.2 * HELD * me.desired_speed()
        && bodies.now() >= bodies.path_state(slot).lane_until
        && !(me.is_walking()
            && walk::remaining(bodies, slot) <= NO_SWERVE_WITHIN * me.desired_speed())
    {
        (me.heading + me.heading.right() * SWERVE).unit()
    } else {
        me.heading
    };
    way * me.desired_speed()
}

/// Whether two bodies should simply miss each other. If one stands, the other is listed for a local
/// detour.
fn should_miss(bodies: &Bodies, [a, b]: [Slot; 2], detouring: &mut Vec<Slot>) -> bool {
    let (first, second) = (bodies.body(a), bodies.body(b));
    if first.locomotion <= Locomotion::Wait || second.locomotion <= Locomotion::Wait {
        detouring.push(if first.locomotion <= Locomotion::Wait { b } else { a });
        return false;
    }
    let queues = (first.held || second.held)
        && walk::course(bodies, a).dot(walk::course(bodies, b)) >= ALIGNED;
    !(queues || walk::is_chasing(bodies, a, b) || walk::is_chasing(bodies, b, a))
}
