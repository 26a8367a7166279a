//! The broad phase, which finds bodies by place. It is a cache: no result depends on how it was
//! built.
//!
//! A rebuild sorts the bodies into buckets, and lists the pairs that could meet before the next
//! one. A body whose movement that list does not cover (huge, very fast, just placed or just woken)
//! is *loose*: it is kept in a linked list for the bucket that it is now in, and its pairs are
//! searched for on each tick. A body that is not solid is loose too, and has no pairs. Such
//! bodies have lists of their own, so that a search for solid ones does not meet them.

use super::body::{Body, Locomotion, most};
use super::bucket_layout::Layout;
use super::candidates::{Candidates, Sides, Space};
use crate::math::Vec2;
use crate::motion::slot::Slot;
use crate::motion::transient::Transient;

const NONE: u32 = u32::MAX;

/// Bodies sampled to choose the size of a bucket.
const SAMPLE: usize = 64;

/// Pixels added to a search, to outweigh rounding.
const MARGIN: f32 = 0.1;

/// How far from where it is a body can touch anything in the next `span` seconds.
#[inline]
fn bound(body: &Body, span: f32) -> f32 {
    body.contact_range(span) + MARGIN
}

#[inline]
fn extent(body: &Body, span: f32) -> f32 {
    most(bound(body, span), body.avoidance_range())
}

#[inline]
fn is_solid(solid: &[bool], index: usize) -> bool {
    solid.get(index).is_none_or(|&solid| solid)
}

/// An extent that all but the odd body are within, judged by a sample.
fn usual_extent(bodies: &[Body], span: f32, is_solid: impl Fn(usize) -> bool) -> f32 {
    let sample = bodies.iter().enumerate().step_by(bodies.len().div_ceil(SAMPLE).max(1));
    let sample = sample.filter(|&(who, _)| is_solid(who)).map(|(_, body)| body);
    let mut extents: Vec<f32> =
        sample.filter(|body| body.is_present()).map(|body| extent(body, span)).collect();
    extents.sort_by(f32::total_cmp);
    let Some(&high) = extents.get(extents.len().saturating_sub(1) * 7 / 8) else { return 32.0 };
    extents.into_iter().rfind(|&extent| extent <= 2.0 * high).unwrap_or(high)
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    at: Vec2,
    /// How far from `at` the body can matter until the next rebuild.
    bound: f32,
    avoidance_range: f32,
    who: u32,
    bucket: u32,
}

/// Writes the candidates that may touch, and those in avoidance range, into two lists
/// from `counts` on. Returns the new counts.
#[inline(never)]
fn keep_close(
    entries: &[Entry],
    [firsts, seconds]: Sides<'_>,
    lists: [&mut Vec<[u32; 2]>; 2],
    counts: [usize; 2],
) -> [usize; 2] {
    let [pairs, in_range] = lists;
    pairs.resize(pairs.len().max(counts[0] + firsts.len()), [0; 2]);
    in_range.resize(in_range.len().max(counts[1] + firsts.len()), [0; 2]);
    let (pairs, in_range) = (&mut pairs[counts[0]..], &mut in_range[counts[1]..]);
    let (mut count, mut seen) = (0, 0);
    for (&first, &second) in firsts.iter().zip(seconds) {
        let (a, b) = (&entries[first as usize], &entries[second as usize]);
        let (range, avoidance_range) = (a.bound + b.bound, a.avoidance_range + b.avoidance_range);
        let square = a.at.distance_squared(b.at);
        // Writing always and counting sometimes avoids a branch that cannot be predicted.
        pairs[count] = [a.who, b.who];
        in_range[seen] = [a.who, b.who];
        count += usize::from(square < range * range);
        seen += usize::from(square < avoidance_range * avoidance_range);
    }
    [counts[0] + count, counts[1] + seen]
}

/// A loose body's place in its bucket's chain.
#[derive(Clone, Copy, Debug)]
struct Link {
    who: Slot,
    bucket: u32,
    before: u32,
    after: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BroadPhase {
    layout: Layout,
    entries: Vec<Entry>,
    /// Where each bucket's entries start, and then their end.
    starts: Vec<u32>,
    /// The largest extent, radius and travel among the entries.
    widest: f32,
    largest_radius: f32,
    drift: f32,
    pairs: Vec<[u32; 2]>,
    links: Vec<Link>,
    /// Each bucket's first link, and after those, if there are any, its first that is not solid.
    chains: Vec<u32>,
    /// Whether a solid body has been among them since the last rebuild.
    has_solid_links: bool,
    /// Each body's link, if it is loose.
    link_of: Vec<u32>,
    /// By slot, as far as the last body that was not solid.
    solid: Vec<bool>,
    /// How many bodies the last rebuild left loose.
    always_loose: usize,
    /// Whether an entry may be for a body that has since moved.
    aged: bool,
    /// The entries by slot, during a rebuild.
    unsorted: Transient<Vec<Entry>>,
    candidates: Transient<Space>,
}

impl BroadPhase {
    /// Sorts every body into its bucket, for `ticks` ticks of `dt` seconds, and lists the pairs in
    /// avoidance range.
    pub fn rebuild(&mut self, bodies: &[Body], dt: f32, ticks: u32, in_range: &mut Vec<[u32; 2]>) {
        let span = dt * ticks as f32 * 1.01;
        let limit = usual_extent(bodies, span, |who| self.is_solid(who));
        self.layout = Layout::new(2.01 * limit, bodies.len());
        for link in self.links.drain(..) {
            self.chains[link.bucket as usize] = NONE;
            self.link_of[link.who.index()] = NONE;
        }
        self.has_solid_links = false;
        self.chains.resize(self.layout.buckets(), NONE);
        self.link_of.resize(bodies.len(), NONE);
        self.count(bodies, span, limit);
        self.file();
        self.list_pairs(in_range);
    }

    /// As [`Self::rebuild`], for an avoidance pass. Where few bodies are `active`, it is cheaper to
    /// make those loose than to sort everybody.
    pub fn renew(
        &mut self,
        bodies: &[Body],
        dt: f32,
        ticks: u32,
        active: usize,
        in_range: &mut Vec<[u32; 2]>,
    ) {
        in_range.clear();
        if active + self.newly_loose() > bodies.len() / 16 {
            self.rebuild(bodies, dt, ticks, in_range);
        } else {
            self.pairs.clear();
            for (index, body) in
                (0..).zip(bodies).filter(|(_, body)| body.locomotion > Locomotion::Rest)
            {
                self.loosen(Slot(index), body.position);
            }
        }
        self.loose_pairs(bodies, Body::avoidance_range, in_range);
    }

    /// The first half of a counting sort. Bodies with an extent over `limit` are left loose.
    fn count(&mut self, bodies: &[Body], span: f32, limit: f32) {
        let (layout, mut largest_radius, mut fastest) = (self.layout, 0.0, 0.0);
        self.starts.clear();
        self.starts.resize(layout.mask as usize + 3, 0);
        self.unsorted.0.resize(bodies.len(), Entry::default());
        let (starts, solid, mut loose) = (&mut self.starts[..], &self.solid[..], Vec::new());
        for (who, (body, entry)) in bodies.iter().zip(&mut self.unsorted.0).enumerate() {
            let (at, bound, avoidance_range) =
                (body.position, bound(body, span), body.avoidance_range());
            let mut bucket = NONE;
            if body.is_present() && most(bound, avoidance_range) <= limit && is_solid(solid, who) {
                bucket = layout.bucket(layout.place(at)) as u32;
                starts[bucket as usize + 2] += 1;
                largest_radius = most(largest_radius, body.radius);
                fastest = most(fastest, body.speed);
            } else if body.is_present() {
                loose.push(Slot(who as u32));
            }
            *entry = Entry { at, bound, avoidance_range, who: who as u32, bucket };
        }
        loose.into_iter().for_each(|who| self.loosen(who, bodies[who.index()].position));
        // The avoidance range of a body that comes to rest may grow, up to twice its radius.
        self.widest = most(limit, 2.0 * largest_radius);
        self.largest_radius = largest_radius;
        self.drift = fastest * span + MARGIN;
        self.always_loose = self.links.len();
        self.aged = false;
    }

    fn file(&mut self) {
        let (starts, mut total) = (&mut self.starts[..], 0);
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        self.entries.resize(total as usize, Entry::default());
        let entries = &mut self.entries[..];
        for entry in &self.unsorted.0 {
            if let Some(next) = starts.get_mut((entry.bucket as usize).saturating_add(1)) {
                entries[*next as usize] = *entry;
                *next += 1;
            }
        }
    }

    /// Each entry meets those after it in its own row, and those in the row below. A bucket is at
    /// least as wide as any extent, so two buckets to either side are enough.
    #[inline(never)]
    fn list_pairs(&mut self, in_range: &mut Vec<[u32; 2]>) {
        let Self { layout, entries, starts, pairs, candidates: Transient(space), .. } = self;
        let (layout, entries, starts, mut counts) = (*layout, &entries[..], &starts[..], [0; 2]);
        let extents = entries.iter().map(|it| (it.at, most(it.bound, it.avoidance_range)));
        let mut candidates = Candidates::new(space, extents, |sides| {
            counts = keep_close(entries, sides, [pairs, in_range], counts);
        });
        for (i, me) in entries.iter().enumerate() {
            let i = i as u32;
            let (own, below) = (me.bucket as usize, (me.bucket + layout.pitch - 2) as usize);
            if below + 5 <= layout.mask as usize {
                candidates.add(i, i + 1..starts[own + 3]);
                candidates.add(i, starts[below]..starts[below + 5]);
            } else {
                candidates.add(i, i + 1..starts[own + 1]);
                for bucket in (own + 1..own + 3).chain(below..below + 5) {
                    let bucket = bucket & layout.mask as usize;
                    candidates.add(i, starts[bucket]..starts[bucket + 1]);
                }
            }
        }
        candidates.flush();
        pairs.truncate(counts[0]);
        in_range.truncate(counts[1]);
    }

    /// The body must be [loosened](Self::loosen) afterwards.
    pub fn set_solid(&mut self, slot: Slot, solid: bool) {
        if solid != self.is_solid(slot.index()) {
            self.solid.resize(self.solid.len().max(slot.index() + 1), true);
            self.solid[slot.index()] = solid;
        }
    }

    #[inline]
    pub fn is_solid(&self, index: usize) -> bool {
        is_solid(&self.solid, index)
    }

    /// Makes a body loose, or moves one that is, to the bucket for `at`.
    pub fn loosen(&mut self, slot: Slot, at: Vec2) {
        if self.link_of.len() <= slot.index() {
            self.link_of.resize(slot.index() + 1, NONE);
        }
        let mut bucket = self.layout.bucket(self.layout.place(at)) as u32;
        if self.is_solid(slot.index()) {
            self.has_solid_links = true;
        } else {
            bucket += self.layout.buckets() as u32;
            self.chains.resize(2 * self.layout.buckets(), NONE);
        }
        let mut link = self.link_of[slot.index()];
        if link == NONE {
            link = self.links.len() as u32;
            self.link_of[slot.index()] = link;
            self.links.push(Link { who: slot, bucket, before: NONE, after: NONE });
        } else {
            let Link { bucket: old, before, after, .. } = self.links[link as usize];
            if old == bucket {
                return;
            }
            match self.links.get_mut(before as usize) {
                Some(before) => before.after = after,
                None => self.chains[old as usize] = after,
            }
            if let Some(after) = self.links.get_mut(after as usize) {
                after.before = before;
            }
        }
        let after = std::mem::replace(&mut self.chains[bucket as usize], link);
        self.links[link as usize] = Link { who: slot, bucket, before: NONE, after };
        if let Some(after) = self.links.get_mut(after as usize) {
            after.before = link;
        }
    }

    /// Catches up with a tick's movement.
    pub fn moved(&mut self, bodies: &[Body]) {
        self.aged = true;
        for link in 0..self.links.len() {
            let who = self.links[link].who;
            self.loosen(who, bodies[who.index()].position);
        }
    }

    /// How many bodies have become loose since the last rebuild.
    pub fn newly_loose(&self) -> usize {
        self.links.len() - self.always_loose
    }

    /// Whether there are too many bodies for the buckets.
    pub fn is_outgrown(&self, bodies: usize) -> bool {
        bodies > self.layout.buckets()
    }

    /// The largest radius of a body that is not loose.
    pub fn largest_radius(&self) -> f32 {
        self.largest_radius
    }

    /// The loose bodies, and perhaps some that have been removed.
    pub fn loose(&self) -> impl Iterator<Item = Slot> {
        self.links.iter().map(|link| link.who)
    }

    #[inline]
    fn is_filed(&self, entry: &Entry) -> bool {
        self.links.is_empty() || self.link_of[entry.who as usize] == NONE
    }

    /// Visits each body whose centre is within `range` of `at`, in no particular order.
    #[inline]
    pub fn within(&self, bodies: &[Body], at: Vec2, range: f32, visit: impl FnMut(Slot, &Body)) {
        self.search::<false>(bodies, at, Vec2::ZERO, range, visit);
    }

    /// As [`Self::within`], for the line from `at - half` to `at + half`. It may visit some that are
    /// further off. If `SOLID`, it visits only those that are.
    #[inline]
    pub fn search<const SOLID: bool>(
        &self,
        bodies: &[Body],
        at: Vec2,
        half: Vec2,
        range: f32,
        mut visit: impl FnMut(Slot, &Body),
    ) {
        let slack = if self.aged { self.drift } else { MARGIN };
        let corner = |half: f32| (half.abs() + range) * 1.001 + slack;
        let (corner, range) = (Vec2::new(corner(half.x), corner(half.y)), range + half.length());
        let mut check = |who: Slot| {
            let body = &bodies[who.index()];
            if body.position.distance_squared(at) <= range * range && body.is_present() {
                visit(who, body);
            }
        };
        let has_links = if SOLID { self.has_solid_links } else { !self.links.is_empty() };
        let padded = range * 1.001 + slack;
        self.layout.rect(at, corner, |run| {
            let filed = self.starts[run.start] as usize..self.starts[run.end] as usize;
            for entry in &self.entries[filed] {
                if entry.at.distance_squared(at) <= padded * padded && self.is_filed(entry) {
                    check(Slot(entry.who));
                }
            }
            if has_links {
                for chains in self.chains.chunks(self.layout.buckets()).take(2 - usize::from(SOLID))
                {
                    for &first in &chains[run.clone()] {
                        let mut next = first;
                        while let Some(link) = self.links.get(next as usize) {
                            check(link.who);
                            next = link.after;
                        }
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
        let has_pairs = |who: &Slot| bodies[who.index()].is_present() && self.is_solid(who.index());
        for who in self.loose().filter(has_pairs) {
            let (at, own) = (bodies[who.index()].position, extent(&bodies[who.index()]));
            let range = own + own.max(self.widest) + MARGIN;
            self.search::<true>(bodies, at, Vec2::ZERO, range, |other, body| {
                let range = own + extent(body);
                // Of two loose bodies, the one with the greater extent finds the other.
                let is_mine =
                    || self.link_of[other.index()] == NONE || (extent(body), other) < (own, who);
                if at.distance_squared(body.position) < range * range && is_mine() {
                    pairs.push([who.0, other.0]);
                }
            });
        }
    }
}
