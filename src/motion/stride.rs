//! One tick's movement.
//!
//! Every body first takes the step that it wishes for, which is a few multiplications. A step
//! that comes too fast at a neighbour is taken back, and those bodies then move one at a time,
//! each keeping clear of where the others are. So nobody is pushed, and no overlap needs repair.

use super::Slot;
use super::bodies::Bodies;
use super::body::{Body, Gait, most};
use super::jostle::Jostle;
use super::partition::{is_cut, wall_range};
use super::tuning::{CLASH_TIME, CLOSING_TIME, LOOK_INTERVAL, RECOVERY_TIME};
use super::walls;
use crate::math::Vec2;
use crate::nav::NavGrid;

/// In place of a link: the end of a list, and a body that has no list because it moves freely.
const END: u32 = u32::MAX - 1;
const FREE: u32 = u32::MAX;

/// The fraction of its speed by which an easing velocity may be off before it snaps to the wish.
const SETTLED: f32 = 0.02;

/// Pixels taken off a body's room on each tick, to outweigh rounding.
const ROOM_MARGIN: f32 = 0.1;

impl Body {
    /// The velocity that its gait asks for over `dt`, and whether that takes it to its aim.
    #[inline(always)]
    pub fn wish(&mut self, dt: f32) -> (Vec2, bool) {
        if self.gait == Gait::Walk {
            self.face_aim();
            let left = self.left();
            if left > self.speed * dt {
                return (self.veered(self.heading) * self.speed, false);
            }
            return (self.heading * (left.max(0.0) / dt), true);
        }
        match self.gait {
            Gait::Steer | Gait::Direct => (self.veered(self.aim), false),
            Gait::Wait => (self.heading * -self.stop, false),
            _ => (Vec2::ZERO, false),
        }
    }

    /// A velocity part of the way from the last one to `wish`, or all the way unless it is ruffled.
    #[inline(always)]
    pub fn ease(&mut self, wish: Vec2, lag: f32) -> Vec2 {
        let (behind, near) = (self.velocity - wish, SETTLED * self.speed);
        let lag = lag * f32::from(self.ruffled);
        self.ruffled &= behind.length_squared() > near * near;
        wish + behind * lag
    }
}

/// A step's length, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub dt: f32,
    pub rate: f32,
    /// The part of a change of velocity that is still to come after it.
    pub lag: f32,
    /// The part of a gap that may be closed in it.
    pub closing: f32,
}

impl Timing {
    pub fn of(dt: f32) -> Self {
        Self {
            dt,
            rate: 1.0 / dt,
            lag: RECOVERY_TIME / (dt + RECOVERY_TIME),
            closing: dt / (dt + CLOSING_TIME),
        }
    }
}

/// What else is needed to take a step back, beside the previous position.
#[derive(Clone, Copy, Debug, Default)]
struct Start {
    ruffled: bool,
    velocity: Vec2,
}

/// A body as the tick began, packed for the pairs.
#[derive(Clone, Copy, Debug, Default)]
struct Spot {
    at: Vec2,
    /// [`Body::reach`], or NaN for a free slot.
    reach: f32,
    wall_range: f32,
}

/// Working space for a tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Stride {
    starts: Vec<Start>,
    spots: Vec<Spot>,
    /// The pairs within each other's reach, and those of them that are in each other's way.
    close: Vec<[u32; 2]>,
    clashes: Vec<[u32; 2]>,
    /// Those where one steps into the space that the other leaves, and so needs it to move.
    tails: Vec<[u32; 2]>,
    /// The bodies that move one at a time, in the order that they do.
    hindered: Vec<Slot>,
    /// Each body's first link, and each link's body and next link.
    first: Vec<u32>,
    links: Vec<(Slot, u32)>,
    others: Vec<Slot>,
    jostle: Jostle,
    /// The walkers that got to their aim.
    pub landed: Vec<Slot>,
}

impl Stride {
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.close.clear();
        bodies.index.loose_pairs(&bodies.hot, |body| body.reach(bodies.dt), &mut self.close);
        self.step_freely(bodies, nav);
        self.find_close(bodies, nav);
        self.take_back_clashes(bodies);
        self.link();
        let timing = Timing::of(bodies.dt);
        for &m in &self.hindered {
            self.others.clear();
            let mut next = std::mem::replace(&mut self.first[m.index()], FREE);
            while let Some(&(other, after)) = self.links.get(next as usize) {
                self.others.push(other);
                next = after;
            }
            self.others.sort_unstable_by_key(|&it| bodies.birth(it));
            self.others.dedup();
            bodies.home_in(m);
            if self.jostle.advance(bodies, nav, m, &self.others, timing) {
                self.landed.push(m);
            }
        }
        self.jostle.woken.drain(..).for_each(|m| bodies.wake(m));
        bodies.index.moved(&bodies.hot);
    }

    /// Moves every body that is not near a wall or its aim, as if it were alone.
    fn step_freely(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let (dt, lag, count) = (bodies.dt, Timing::of(bodies.dt).lag, bodies.hot.len());
        self.hindered.clear();
        self.first.resize(count, FREE);
        self.starts.resize(count, Start::default());
        let (hot, starts) = (&mut bodies.hot[..count], &mut self.starts[..count]);
        let (previous, rooms) = (&mut bodies.previous[..count], &mut bodies.rooms[..count]);
        self.spots.resize(count, Spot::default());
        let (spots, size) = (&mut self.spots[..count], nav.grid().cell_size());
        for i in 0..count {
            let (body, room) = (&mut hot[i], &mut rooms[i]);
            let (at, velocity, ruffled) = (body.position, body.velocity, body.ruffled);
            let reach = if body.is_present() { body.reach(dt) } else { f32::NAN };
            let spot = Spot { at, reach, wall_range: wall_range(body.radius, size) };
            (previous[i], spots[i], starts[i]) = (at, spot, Start { ruffled, velocity });
            if body.gait <= Gait::Rest {
                continue;
            }
            let stride = body.speed * dt;
            *room -= stride + ROOM_MARGIN;
            if *room < 0.0 {
                *room = walls::room(nav, at, body.radius, stride + ROOM_MARGIN) - stride;
            }
            // Far from its aim, the heading of the last look will do, which saves a square root.
            let near = body.stop + body.speed * (dt + 2.0 * LOOK_INTERVAL);
            let (wish, lands) =
                if body.gait == Gait::Walk && at.distance_squared(body.aim) > near * near {
                    (body.veered(body.heading) * body.speed, false)
                } else {
                    body.wish(dt)
                };
            if lands || *room < 0.0 {
                self.first[i] = END;
                self.hindered.push(Slot(i as u32));
                continue;
            }
            body.velocity = body.ease(wish, lag);
            body.position += body.velocity * dt;
        }
    }

    fn find_close(&mut self, bodies: &Bodies, nav: &NavGrid) {
        let (pairs, mut count) = (bodies.index.pairs(), self.close.len());
        self.close.resize(count + pairs.len(), [0; 2]);
        for &pair in pairs {
            let [a, b] = pair.map(|m| self.spots[m as usize]);
            let range = a.reach + b.reach;
            self.close[count] = pair;
            count += usize::from(a.at.distance_squared(b.at) < range * range);
        }
        self.close.truncate(count);
        let is_parted = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|m| &self.spots[m as usize]);
            let range = a.wall_range + b.wall_range;
            a.at.distance_squared(b.at) > range * range
                && is_cut(nav, a.at, b.at, most(a.reach, b.reach))
        };
        if let Some(first) = self.close.iter().position(is_parted) {
            self.close.extract_if(first.., |pair| is_parted(pair)).for_each(drop);
        }
    }

    fn take_back_clashes(&mut self, bodies: &mut Bodies) {
        let share = bodies.dt / (bodies.dt + CLASH_TIME);
        let (mut clashes, mut tails) = (0, 0);
        self.clashes.resize(self.close.len(), [0; 2]);
        self.tails.resize(self.close.len(), [0; 2]);
        for &pair in &self.close {
            let [a, b] = pair.map(|m| bodies.body(Slot(m)));
            let [from_a, from_b] = pair.map(|m| self.spots[m as usize].at);
            let to = from_b - from_a;
            let (first, second) = ((a.position - from_a).dot(to), (from_b - b.position).dot(to));
            let distance = to.length();
            let allowed = (distance - (a.radius + b.radius)) * distance;
            let is_clash =
                (first + second >= share * allowed) | (allowed <= 0.0) | a.pressed | b.pressed;
            (self.clashes[clashes], self.tails[tails]) = (pair, pair);
            clashes += usize::from(is_clash);
            tails += usize::from(!is_clash & (most(first, second) > 0.95 * allowed));
        }
        self.tails.truncate(tails);
        self.clashes.truncate(clashes);
        loop {
            for &m in self.clashes.as_flattened() {
                let (body, start) = (&mut bodies.hot[m as usize], &self.starts[m as usize]);
                if self.first[m as usize] == FREE && body.gait > Gait::Rest {
                    (body.position, body.velocity, body.ruffled) =
                        (bodies.previous[m as usize], start.velocity, start.ruffled);
                    self.first[m as usize] = END;
                    self.hindered.push(Slot(m));
                }
            }
            self.clashes.clear();
            let is_hindered = |&mut [a, b]: &mut [u32; 2]| {
                self.first[a as usize] & self.first[b as usize] != FREE
            };
            self.clashes.extend(self.tails.extract_if(.., is_hindered));
            if self.clashes.is_empty() {
                return self.hindered.sort_by_cached_key(|&m| bodies.turn(m));
            }
        }
    }

    /// Lists each hindered body's neighbours.
    fn link(&mut self) {
        let mut count = 0;
        self.links.resize(2 * self.close.len(), (Slot(0), END));
        for &[a, b] in &self.close {
            for (from, to) in [(a, b), (b, a)] {
                let first = &mut self.first[from as usize];
                let is_hindered = *first != FREE;
                self.links[count as usize] = (Slot(to), *first);
                *first = if is_hindered { count } else { FREE };
                count += u32::from(is_hindered);
            }
        }
    }
}
