//! One tick's movement.
//!
//! Every body first takes the step that it wants, which is a few multiplications. A step that comes
//! too fast at a neighbour is taken back, and those bodies then move one at a time, each keeping
//! clear of where the others are. So nobody is pushed, and no overlap needs repair.

use super::inertia::{self, Inertia};
use super::resolve::{Resolver, Timing};
use super::walls::{self, WALL_GAP_MARGIN};
use crate::math::Vec2;
use crate::motion::bodies::body::{Locomotion, most};
use crate::motion::bodies::store::Bodies;
use crate::motion::partition::{is_cut, wall_range};
use crate::motion::slot::Slot;
use crate::motion::top_down::control;
use crate::motion::tuning::{CLASH_TIME, MAX_CHASE_DEPTH};
use crate::nav::NavGrid;

/// Special values in the linked lists of neighbours: the end of a list, and no list at all, for a
/// body that moves freely.
const END: u32 = u32::MAX - 1;
const FREE: u32 = u32::MAX;

/// The bits of a sort key that hold a slot, below a chase depth and a birth. Enough for 67 million.
const SLOT_BITS: u32 = 26;
const _: () = assert!(MAX_CHASE_DEPTH < 1 << (u32::BITS - SLOT_BITS));

/// What else is needed to take a step back, beside the previous position.
#[derive(Clone, Copy, Debug, Default)]
struct Undo {
    easing: bool,
    velocity: Vec2,
}

/// A body as the tick began, packed for the pairs.
#[derive(Clone, Copy, Debug, Default)]
struct Disc {
    at: Vec2,
    /// Its contact range, or NaN for a free slot.
    reach: f32,
}

impl Disc {
    #[cold]
    #[inline(never)]
    fn is_cut_from(&self, other: &Self, nav: &NavGrid) -> bool {
        is_cut(nav, self.at, other.at, most(self.reach, other.reach))
    }
}

/// Working space for a tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Integrator {
    undo: Vec<Undo>,
    discs: Vec<Disc>,
    /// The slots of those that move, but do not simply cruise.
    movers: Vec<u32>,
    /// The pairs within each other's reach, and those of them that are in each other's way.
    close: Vec<[u32; 2]>,
    clashes: Vec<[u32; 2]>,
    /// The close pairs in which one steps into the space that the other leaves. If either's step is
    /// taken back, so is the other's.
    tails: Vec<[u32; 2]>,
    /// The bodies that move one at a time: a bit for each slot, and then in the order that they do.
    is_hindered: Vec<u64>,
    hindered: Vec<Slot>,
    sort_keys: Vec<u64>,
    /// Each body's first link, and each link's body and next link.
    first: Vec<u32>,
    links: Vec<(Slot, u32)>,
    others: Vec<Slot>,
    resolver: Resolver,
    /// Of the bodies that move with momentum, by slot.
    inertias: Vec<Inertia>,
    /// The walkers that got to their waypoint.
    arrived: Vec<Slot>,
}

impl Integrator {
    /// Moves every top-down body for a tick. Returns the walkers that got to their waypoints.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &NavGrid) -> std::vec::Drain<'_, Slot> {
        self.close.clear();
        inertia::begin_tick(bodies, nav, &mut self.inertias);
        bodies.broad_phase().loose_pairs(
            bodies.all(),
            |body| body.contact_range(bodies.dt()),
            &mut self.close,
        );
        self.cruise(bodies);
        self.step_freely(bodies, nav);
        for i in 0..self.inertias.len() {
            self.take_back(bodies, self.inertias[i].who.0);
        }
        self.find_close(bodies);
        self.find_clashes(bodies, nav);
        self.take_back_clashes(bodies);
        self.sort_hindered(bodies);
        self.link();
        let timing = Timing::of(bodies.dt());
        for &slot in &self.hindered {
            self.others.clear();
            let mut next = std::mem::replace(&mut self.first[slot.index()], FREE);
            while let Some(&(other, after)) = self.links.get(next as usize) {
                self.others.push(other);
                next = after;
            }
            self.others.sort_unstable_by_key(|&it| bodies.registry().birth(it));
            self.others.dedup();
            if bodies.body(slot).watches && bodies.path_state(slot).homing {
                control::home_in(bodies, slot);
            }
            let found = self.inertias.binary_search_by_key(&slot, |it| it.who);
            let inertia = found.ok().map(|index| &self.inertias[index]);
            let arrived = self.resolver.advance(bodies, nav, slot, &self.others, timing, inertia);
            if inertia.map_or(arrived, |it| it.end_tick(bodies, arrived)) {
                self.arrived.push(slot);
            }
        }
        self.resolver.wake_pushed(bodies);
        bodies.sync_broad_phase();
        self.arrived.drain(..)
    }

    /// Notes how each body begins the tick, and moves the walkers that are far from walls and from
    /// their waypoints, as if they were alone. It lists the other movers.
    #[inline(never)]
    fn cruise(&mut self, bodies: &mut Bodies) {
        let (dt, lag, count) = (bodies.dt(), Timing::of(bodies.dt()).lag, bodies.all().len());
        self.undo.resize(count, Undo::default());
        self.discs.resize(count, Disc::default());
        self.movers.clear();
        let (hot, previous, wall_gaps, _) = bodies.columns_mut();
        let (hot, undo, discs) =
            (&mut hot[..count], &mut self.undo[..count], &mut self.discs[..count]);
        let (previous, wall_gaps) = (&mut previous[..count], &mut wall_gaps[..count]);
        for i in 0..count {
            let body = &mut hot[i];
            let (at, velocity, easing) = (body.position, body.velocity, body.easing);
            let (max_step, reach) = (body.speed * dt, body.contact_range(dt));
            previous[i] = at;
            if body.locomotion <= Locomotion::Rest {
                discs[i] = Disc { at, reach: if body.is_present() { reach } else { f32::NAN } };
                continue;
            }
            discs[i] = Disc { at, reach };
            undo[i] = Undo { easing, velocity };
            wall_gaps[i] -= max_step + WALL_GAP_MARGIN;
            match body.cruising_velocity(dt) {
                Some(desired) if wall_gaps[i] >= 0.0 => body.step_freely(desired, dt, lag),
                _ => self.movers.push(i as u32),
            }
        }
    }

    /// Moves the other movers as if they were alone, unless they are at a wall or their waypoint.
    #[inline(never)]
    fn step_freely(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let (dt, lag, count) = (bodies.dt(), Timing::of(bodies.dt()).lag, bodies.all().len());
        self.is_hindered.resize(count.div_ceil(64), 0);
        self.first.resize(count, FREE);
        let (hot, _, wall_gaps, definitions) = bodies.columns_mut();
        for i in self.movers.iter().map(|&i| i as usize) {
            let (body, wall_gap) = (&mut hot[i], &mut wall_gaps[i]);
            if *wall_gap < 0.0 {
                let (ground, max_step) = (nav.ground(definitions[i].terrain), body.speed * dt);
                *wall_gap = walls::room(ground, body.position, body.radius, max_step) - max_step;
            }
            let (desired, arrives) = match body.cruising_velocity(dt) {
                Some(desired) => (desired, false),
                None => body.desired_velocity(dt),
            };
            if arrives || *wall_gap < 0.0 {
                self.first[i] = END;
                self.is_hindered[i / 64] |= 1 << (i % 64);
            } else {
                body.step_freely(desired, dt, lag);
            }
        }
    }

    #[inline(never)]
    fn find_close(&mut self, bodies: &Bodies) {
        let (pairs, loose, mut count) = (bodies.broad_phase().pairs(), self.close.len(), 0);
        self.close.resize(loose + pairs.len(), [0; 2]);
        let (close, discs) = (&mut self.close[loose..][..pairs.len()], &self.discs[..]);
        for pair in pairs {
            let (a, b) = (&discs[pair[0] as usize], &discs[pair[1] as usize]);
            let range = a.reach + b.reach;
            close[count] = *pair;
            count += usize::from(a.at.distance_squared(b.at) < range * range);
        }
        self.close.truncate(loose + count);
        if bodies.extras().has_passing() {
            self.close.retain(|&[a, b]| !bodies.passes_through(Slot(a), Slot(b)));
        }
    }

    /// Sorts out the close pairs whose free steps conflict, and drops those that a wall parts.
    #[inline(never)]
    fn find_clashes(&mut self, bodies: &Bodies, nav: &NavGrid) {
        let shares = CLASH_TIME.map(|time| bodies.dt() / (bodies.dt() + time));
        let size = nav.grid().cell_size();
        let (mut kept, mut clashes, mut tails) = (0, 0, 0);
        self.clashes.resize(self.close.len(), [0; 2]);
        self.tails.resize(self.close.len(), [0; 2]);
        let (all, close) = (bodies.all(), &mut self.close[..]);
        let (discs, count) = (&self.discs[..all.len()], close.len());
        let (all_clashes, all_tails) = (&mut self.clashes[..count], &mut self.tails[..count]);
        for i in 0..count {
            let pair = close[i];
            let [a, b] = pair.map(|slot| &all[slot as usize]);
            let [was_a, was_b] = pair.map(|slot| &discs[slot as usize]);
            let (to, range) =
                (was_b.at - was_a.at, wall_range(a.radius, size) + wall_range(b.radius, size));
            if to.length_squared() > range * range && was_a.is_cut_from(was_b, nav) {
                continue;
            }
            let (first, second) =
                ((a.position - was_a.at).dot(to), (was_b.at - b.position).dot(to));
            let distance = to.length();
            let allowed = (distance - (a.radius + b.radius)) * distance;
            let share = shares[usize::from(a.watches | b.watches)];
            let is_clash =
                (first + second >= share * allowed) | (allowed <= 0.0) | a.pressed | b.pressed;
            // Writing always and counting sometimes avoids a branch that cannot be predicted.
            close[kept] = pair;
            all_clashes[clashes] = pair;
            all_tails[tails] = pair;
            kept += 1;
            clashes += usize::from(is_clash);
            tails += usize::from(!is_clash & (most(first, second) > 0.95 * allowed));
        }
        self.close.truncate(kept);
        self.tails.truncate(tails);
        self.clashes.truncate(clashes);
    }

    /// Undoes the free step of each body in a clash, and of those that relied on such a step.
    fn take_back_clashes(&mut self, bodies: &mut Bodies) {
        loop {
            for i in 0..self.clashes.len() {
                let [a, b] = self.clashes[i];
                self.take_back(bodies, a);
                self.take_back(bodies, b);
            }
            self.clashes.clear();
            let is_hindered = |&mut [a, b]: &mut [u32; 2]| {
                self.first[a as usize] & self.first[b as usize] != FREE
            };
            self.clashes.extend(self.tails.extract_if(.., is_hindered));
            if self.clashes.is_empty() {
                return;
            }
        }
    }

    /// Undoes a body's free step, if it took one, and has it move with the hindered.
    #[inline(always)]
    fn take_back(&mut self, bodies: &mut Bodies, slot: u32) {
        let (body, undo) = (bodies.body_mut(Slot(slot)), &self.undo[slot as usize]);
        if self.first[slot as usize] == FREE && body.locomotion > Locomotion::Rest {
            body.position = self.discs[slot as usize].at;
            body.velocity = undo.velocity;
            body.easing = undo.easing;
            self.first[slot as usize] = END;
            self.is_hindered[slot as usize / 64] |= 1 << (slot % 64);
        }
    }

    /// Puts quarries before their chasers, and then the oldest first.
    fn sort_hindered(&mut self, bodies: &Bodies) {
        // Plain numbers sort much faster than tuples.
        let key = |slot: Slot| {
            let turn = u64::from(bodies.chase_depth(slot)) << u32::BITS
                | u64::from(bodies.registry().birth(slot));
            turn << SLOT_BITS | u64::from(slot.0)
        };
        self.sort_keys.clear();
        for (bits, first) in self.is_hindered.iter_mut().zip((0..).step_by(64)) {
            while *bits != 0 {
                self.sort_keys.push(key(Slot(first + bits.trailing_zeros())));
                *bits &= *bits - 1;
            }
        }
        // By slot, they are usually in order already.
        self.sort_keys.sort_unstable();
        self.hindered.clear();
        self.hindered
            .extend(self.sort_keys.iter().map(|key| Slot((key % (1 << SLOT_BITS)) as u32)));
    }

    /// Lists each hindered body's neighbours.
    fn link(&mut self) {
        let mut count = 0;
        self.links.resize(2 * self.close.len(), (Slot(0), END));
        let (links, firsts) = (&mut self.links[..], &mut self.first[..]);
        for &[a, b] in &self.close {
            for (from, to) in [(a, b), (b, a)] {
                let first = &mut firsts[from as usize];
                let is_hindered = *first != FREE;
                links[count as usize] = (Slot(to), *first);
                *first = if is_hindered { count } else { FREE };
                count += u32::from(is_hindered);
            }
        }
    }
}
