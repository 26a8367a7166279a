//! Finds bodies by place. It is a cache: no result depends on how it was built.
//!
//! A survey sorts the bodies into buckets and lists the pairs that could meet before the next
//! one. A body that the survey cannot vouch for (huge, very fast, just placed or just woken) is
//! *loose*: it hangs in a chain by its current position and looks for its own neighbours.

use std::ops::Range;

use super::Slot;
use super::body::{Body, most};
use crate::math::Vec2;

const NONE: u32 = u32::MAX;

/// Bodies sampled to choose the size of a bucket.
const SAMPLE: usize = 64;

/// Pixels added to a search, to outweigh rounding.
const MARGIN: f32 = 0.1;

/// How far from where it is a body can touch anything in the next `span` seconds.
#[inline]
fn bound(body: &Body, span: f32) -> f32 {
    body.reach(span) + MARGIN
}

#[inline]
fn extent(body: &Body, span: f32) -> f32 {
    most(bound(body, span), body.sight())
}

/// An extent that all but the odd body are within, judged by a sample.
fn usual_extent(bodies: &[Body], span: f32) -> f32 {
    let sample = bodies.iter().step_by(bodies.len().div_ceil(SAMPLE).max(1));
    let mut extents: Vec<f32> =
        sample.filter(|body| body.is_present()).map(|body| extent(body, span)).collect();
    extents.sort_by(f32::total_cmp);
    let Some(&high) = extents.get(extents.len().saturating_sub(1) * 7 / 8) else { return 32.0 };
    extents.into_iter().rfind(|&extent| extent <= 2.0 * high).unwrap_or(high)
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    at: Vec2,
    /// How far from `at` the body can matter until the next survey.
    bound: f32,
    sight: f32,
    who: u32,
    bucket: u32,
}

/// Rows of buckets laid end to end and wrapped, so that memory follows the bodies, not the map.
#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    /// Buckets to a pixel.
    scale: Vec2,
    /// Buckets from one row to the next.
    pitch: u32,
    /// The number of buckets, a power of two, less one.
    mask: u32,
}

impl Layout {
    fn new(row_height: f32, bodies: usize) -> Self {
        let buckets = (bodies + bodies / 4).next_power_of_two().max(64) as u32;
        let scale = Vec2::new(2.0 / row_height, 1.0 / row_height);
        Self { scale, pitch: (2 * buckets).isqrt() | 1, mask: buckets - 1 }
    }

    #[inline]
    fn place(self, at: Vec2) -> (i32, i32) {
        ((at.x * self.scale.x) as i32, (at.y * self.scale.y) as i32)
    }

    #[inline]
    fn bucket(self, (column, row): (i32, i32)) -> usize {
        ((row as u32).wrapping_mul(self.pitch).wrapping_add(column as u32) & self.mask) as usize
    }

    /// Visits the buckets of part of a row, which come in two runs where the array wraps.
    #[inline]
    fn row(self, row: i32, left: i32, right: i32, mut visit: impl FnMut(Range<usize>)) {
        let (first, last) = (self.bucket((left, row)), self.bucket((right, row)));
        let mut run = first..if first <= last { last } else { self.mask as usize } + 1;
        loop {
            visit(run.clone());
            if run.end == last + 1 {
                return;
            }
            run = 0..last + 1;
        }
    }

    /// Visits every bucket that a square touches, once.
    #[inline]
    fn square(self, centre: Vec2, half: f32, mut visit: impl FnMut(Range<usize>)) {
        let corner = Vec2::new(half, half);
        let ((left, top), (right, bottom)) =
            (self.place(centre - corner), self.place(centre + corner));
        let rows = u64::from(bottom.abs_diff(top)) + 1;
        if right.abs_diff(left) >= self.pitch || rows * u64::from(self.pitch) > self.mask.into() {
            return visit(0..self.mask as usize + 1);
        }
        for row in top..bottom + 1 {
            self.row(row, left, right, &mut visit);
        }
    }
}

/// A loose body's place in its bucket's chain.
#[derive(Clone, Copy, Debug)]
struct Hook {
    who: Slot,
    bucket: u32,
    before: u32,
    after: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    layout: Layout,
    entries: Vec<Entry>,
    /// Where each bucket's entries start, and then their end.
    starts: Vec<u32>,
    /// The largest extent, radius and travel among the entries.
    widest: f32,
    fattest: f32,
    drift: f32,
    pairs: Vec<[u32; 2]>,
    hooks: Vec<Hook>,
    /// Each bucket's first hook.
    chains: Vec<u32>,
    /// Each body's hook.
    hook_of: Vec<u32>,
    /// How many bodies the last survey left loose.
    misfits: usize,
    /// Whether an entry may be for a body that has since moved.
    aged: bool,
    /// Working space: each body's bucket.
    buckets: Vec<u32>,
}

impl Index {
    /// Files every body afresh, for `ticks` ticks of `dt` seconds, and lists those in sight.
    pub fn survey(&mut self, bodies: &[Body], dt: f32, ticks: u32, in_sight: &mut Vec<[u32; 2]>) {
        let span = dt * ticks as f32 * 1.01;
        let limit = usual_extent(bodies, span);
        self.layout = Layout::new(2.01 * limit, bodies.len());
        for hook in self.hooks.drain(..) {
            (self.chains[hook.bucket as usize], self.hook_of[hook.who.index()]) = (NONE, NONE);
        }
        self.chains.resize(self.layout.mask as usize + 1, NONE);
        self.hook_of.resize(bodies.len(), NONE);
        self.count(bodies, span, limit);
        self.file(bodies, span);
        self.list_pairs(in_sight);
    }

    /// The first half of a counting sort. Bodies with an extent over `limit` are left loose.
    fn count(&mut self, bodies: &[Body], span: f32, limit: f32) {
        let (layout, mut fattest, mut fastest) = (self.layout, 0.0, 0.0);
        self.starts.clear();
        self.starts.resize(layout.mask as usize + 3, 0);
        self.buckets.resize(bodies.len(), NONE);
        for (who, body) in bodies.iter().enumerate() {
            self.buckets[who] = NONE;
            if body.is_present() && extent(body, span) <= limit {
                let bucket = layout.bucket(layout.place(body.position));
                self.buckets[who] = bucket as u32;
                self.starts[bucket + 2] += 1;
                (fattest, fastest) = (most(fattest, body.radius), most(fastest, body.speed));
            } else if body.is_present() {
                self.loosen(Slot(who as u32), body.position);
            }
        }
        // A filed body that comes to rest may see a little farther than it did.
        (self.widest, self.fattest) = (most(limit, 2.0 * fattest), fattest);
        (self.drift, self.misfits, self.aged) = (fastest * span + MARGIN, self.hooks.len(), false);
    }

    fn file(&mut self, bodies: &[Body], span: f32) {
        let Self { buckets, entries, starts, .. } = self;
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        entries.resize(total as usize, Entry::default());
        for ((who, body), &bucket) in (0..).zip(bodies).zip(buckets.iter()) {
            if let Some(next) = starts.get_mut((bucket as usize).saturating_add(1)) {
                let (bound, sight) = (bound(body, span), body.sight());
                entries[*next as usize] = Entry { at: body.position, bound, sight, who, bucket };
                *next += 1;
            }
        }
    }

    /// Each entry meets those after it in its own row, and those in the row below. A bucket is at
    /// least as wide as any extent, so two buckets to either side are enough.
    fn list_pairs(&mut self, in_sight: &mut Vec<[u32; 2]>) {
        let Self { layout, entries, starts, pairs, .. } = self;
        let (mut count, mut seen) = (0, 0);
        for (i, me) in entries.iter().enumerate() {
            let (own, below) = (me.bucket as usize, (me.bucket + layout.pitch - 2) as usize);
            let mut meet = |others: &[Entry]| {
                if pairs.len() < count + others.len() || in_sight.len() < seen + others.len() {
                    pairs.resize(pairs.len().max(count + others.len() + 1024), [0; 2]);
                    in_sight.resize(in_sight.len().max(seen + others.len() + 1024), [0; 2]);
                }
                // Writing always and counting sometimes avoids a branch that cannot be predicted.
                for other in others {
                    let (range, sight) = (me.bound + other.bound, me.sight + other.sight);
                    let square = me.at.distance_squared(other.at);
                    (pairs[count], in_sight[seen]) = ([me.who, other.who], [me.who, other.who]);
                    count += usize::from(square < range * range);
                    seen += usize::from(square < sight * sight);
                }
            };
            if below + 5 <= layout.mask as usize {
                meet(&entries[i + 1..starts[own + 3] as usize]);
                meet(&entries[starts[below] as usize..starts[below + 5] as usize]);
                continue;
            }
            meet(&entries[i + 1..starts[own + 1] as usize]);
            for bucket in
                (own + 1..own + 3).chain(below..below + 5).map(|it| it & layout.mask as usize)
            {
                meet(&entries[starts[bucket] as usize..starts[bucket + 1] as usize]);
            }
        }
        pairs.truncate(count);
        in_sight.truncate(seen);
    }

    /// Stops trusting the survey about `m`, and files it at `at`.
    pub fn loosen(&mut self, m: Slot, at: Vec2) {
        if self.hook_of.len() <= m.index() {
            self.hook_of.resize(m.index() + 1, NONE);
        }
        let bucket = self.layout.bucket(self.layout.place(at)) as u32;
        let mut hook = self.hook_of[m.index()];
        if hook == NONE {
            hook = self.hooks.len() as u32;
            self.hook_of[m.index()] = hook;
            self.hooks.push(Hook { who: m, bucket, before: NONE, after: NONE });
        } else {
            let Hook { bucket: old, before, after, .. } = self.hooks[hook as usize];
            if old == bucket {
                return;
            }
            match self.hooks.get_mut(before as usize) {
                Some(before) => before.after = after,
                None => self.chains[old as usize] = after,
            }
            if let Some(after) = self.hooks.get_mut(after as usize) {
                after.before = before;
            }
        }
        let after = std::mem::replace(&mut self.chains[bucket as usize], hook);
        self.hooks[hook as usize] = Hook { who: m, bucket, before: NONE, after };
        if let Some(after) = self.hooks.get_mut(after as usize) {
            after.before = hook;
        }
    }

    /// Catches up with a tick's movement.
    pub fn moved(&mut self, bodies: &[Body]) {
        self.aged = true;
        for hook in 0..self.hooks.len() {
            let who = self.hooks[hook].who;
            self.loosen(who, bodies[who.index()].position);
        }
    }

    /// How many bodies a new survey would stop being loose, at most.
    pub fn strays(&self) -> usize {
        self.hooks.len() - self.misfits
    }

    /// Whether there are too many bodies for the buckets.
    pub fn is_outgrown(&self, bodies: usize) -> bool {
        bodies > self.chains.len()
    }

    /// The largest radius of a body that is not loose.
    pub fn fattest(&self) -> f32 {
        self.fattest
    }

    /// The loose bodies, and perhaps some that have been removed.
    pub fn loose(&self) -> impl Iterator<Item = Slot> {
        self.hooks.iter().map(|hook| hook.who)
    }

    #[inline]
    fn is_filed(&self, entry: &Entry) -> bool {
        self.hooks.is_empty() || self.hook_of[entry.who as usize] == NONE
    }

    /// Visits each body whose centre is within `range` of `at`, in no particular order.
    #[inline]
    pub fn within(
        &self,
        bodies: &[Body],
        at: Vec2,
        range: f32,
        mut visit: impl FnMut(Slot, &Body),
    ) {
        let mut check = |who: Slot| {
            let body = &bodies[who.index()];
            if body.position.distance_squared(at) <= range * range && body.is_present() {
                visit(who, body);
            }
        };
        let padded = range * 1.001 + if self.aged { self.drift } else { MARGIN };
        self.layout.square(at, padded, |run| {
            let filed = self.starts[run.start] as usize..self.starts[run.end] as usize;
            for entry in &self.entries[filed] {
                if entry.at.distance_squared(at) <= padded * padded && self.is_filed(entry) {
                    check(Slot(entry.who));
                }
            }
            if !self.hooks.is_empty() {
                for &first in &self.chains[run] {
                    let mut next = first;
                    while let Some(hook) = self.hooks.get(next as usize) {
                        check(hook.who);
                        next = hook.after;
                    }
                }
            }
        });
    }

    /// The pairs that may come within each other's reach, apart from those with a loose body.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// Adds, once, each pair with a loose body that is nearer than the sum of its `extent`s.
    pub fn loose_pairs(
        &self,
        bodies: &[Body],
        extent: impl Fn(&Body) -> f32,
        pairs: &mut Vec<[u32; 2]>,
    ) {
        for who in self.loose().filter(|who| bodies[who.index()].is_present()) {
            let (at, own) = (bodies[who.index()].position, extent(&bodies[who.index()]));
            self.within(bodies, at, own + own.max(self.widest) + MARGIN, |other, body| {
                let range = own + extent(body);
                // Of two loose bodies, the one with the greater extent finds the other.
                let is_mine =
                    || self.hook_of[other.index()] == NONE || (extent(body), other) < (own, who);
                if at.distance_squared(body.position) < range * range && is_mine() {
                    pairs.push([who.0, other.0]);
                }
            });
        }
    }

    /// Forgets the pairs, for a time when everything that moves is loose.
    pub fn drop_pairs(&mut self) {
        self.pairs.clear();
    }
}
