//! The bodies with one tag, in a tree of bounding boxes, to visit them nearest first.
//!
//! It is a cache, brought up to date by the first search after bodies have moved. How the bodies
//! are grouped changes the time that a search takes, and never its order.

use std::array;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::math::{Rect, Vec2};
use crate::motion::{Motion, Slot};

/// Bodies in a node of the lowest level, and boxes in any other.
const BRANCHING: usize = 8;
/// Bodies drift apart, so they are grouped afresh after this many updates.
const UPDATES_BETWEEN_SORTS: u32 = 20;
/// Bodies that may join before they are grouped with the rest. Most searches look at each.
const MOST_UNGROUPED: usize = 64;

/// A body, with the number that settles a tie, which is over 0.
pub(super) type Member = (Slot, u32);
const VACANT: Member = (Slot(0), 0);

/// The box round nothing, which is infinitely far from every point.
const EMPTY: Rect = Rect {
    min: Vec2::new(f32::INFINITY, f32::INFINITY),
    max: Vec2::new(f32::NEG_INFINITY, f32::NEG_INFINITY),
};

/// The latest of the changes that [`Motion::moves`] counts, as far back as each moved one body.
/// An index follows those without reading every position again.
#[derive(Clone, Default)]
pub(super) struct SingleMoves {
    slots: Vec<Slot>,
    /// The count after the last of them.
    end: u64,
}

impl SingleMoves {
    /// Notes that only this body has moved since the count was `before`.
    pub fn note(&mut self, slot: Slot, before: u64, motion: &Motion) {
        if self.end != before {
            self.slots.clear();
        }
        self.slots.extend((before..motion.moves()).map(|_| slot));
        self.end = motion.moves();
    }

    /// Those that have moved since a count, if that is known.
    #[inline]
    fn since(&self, then: u64, motion: &Motion) -> Option<&[Slot]> {
        match usize::try_from(motion.moves().checked_sub(then)?).ok()? {
            0 => Some(&[]),
            _ if self.end != motion.moves() => None,
            count => Some(&self.slots[self.slots.len().checked_sub(count)?..]),
        }
    }
}

/// Boxes, laid out so that all are measured at once. A body is a box of no size.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node {
    min_x: [f32; BRANCHING],
    min_y: [f32; BRANCHING],
    max_x: [f32; BRANCHING],
    max_y: [f32; BRANCHING],
}

impl Node {
    const EMPTY: Self = Self {
        min_x: [EMPTY.min.x; BRANCHING],
        min_y: [EMPTY.min.y; BRANCHING],
        max_x: [EMPTY.max.x; BRANCHING],
        max_y: [EMPTY.max.y; BRANCHING],
    };

    #[inline]
    fn get(&self, child: usize) -> Rect {
        let min = Vec2::new(self.min_x[child], self.min_y[child]);
        Rect { min, max: Vec2::new(self.max_x[child], self.max_y[child]) }
    }

    #[inline]
    fn set(&mut self, child: usize, Rect { min, max }: Rect) {
        (self.min_x[child], self.min_y[child]) = (min.x, min.y);
        (self.max_x[child], self.max_y[child]) = (max.x, max.y);
    }

    #[inline]
    fn bounds(&self) -> Rect {
        let min = Vec2::new(reduce(self.min_x, lesser), reduce(self.min_y, lesser));
        Rect { min, max: Vec2::new(reduce(self.max_x, greater), reduce(self.max_y, greater)) }
    }

    /// The bits of each box's distance, which sort as it does.
    #[inline]
    fn distances(&self, at: Vec2) -> [u32; BRANCHING] {
        let gap = |min: f32, max: f32, at: f32| greater(greater(min - at, at - max), 0.0);
        array::from_fn(|child| {
            let x = gap(self.min_x[child], self.max_x[child], at.x);
            Vec2::new(x, gap(self.min_y[child], self.max_y[child], at.y)).length().to_bits()
        })
    }
}

/// A distance's bits, and then a body's number, or 0 for a box. So of all that are at one
/// distance, boxes come first.
type Rank = u64;

fn rank(distance: u32, number: u32) -> Rank {
    u64::from(distance) << 32 | u64::from(number)
}

/// A look for the nearest body to a point, but for the one with a number.
#[derive(Clone, Copy)]
struct Search {
    at: Vec2,
    except: u32,
    /// Nobody ranks before this.
    best: Rank,
    /// The place of the body that has that rank.
    place: Option<usize>,
}

#[derive(Default)]
pub(super) struct TagIndex {
    /// By their place in the lowest level. Neighbours are mostly next to each other.
    members: Vec<Member>,
    /// The place of each. It is empty until one is needed.
    places: FxHashMap<u32, usize>,
    /// How many of the members have their positions in the tree.
    placed: usize,
    /// From the lowest level up to the root.
    levels: Vec<Vec<Node>>,
    /// [`Motion::moves`] at the last update. With none, the bodies must be grouped afresh.
    moves: Option<u64>,
    updates: u32,
    /// An NPC's conditions and its script often ask the same thing in turn.
    last_search: Option<Search>,
    /// Boxes and bodies, each with its level and its place in that.
    queue: BinaryHeap<Reverse<(Rank, u32, u32)>>,
}

impl TagIndex {
    pub fn add(&mut self, member: Member) {
        if self.moves.is_none() || self.members.len() == self.levels[0].len() * BRANCHING {
            self.moves = None;
            return;
        }
        if !self.places.is_empty() {
            self.places.insert(member.0.0, self.members.len());
        }
        self.members.push(member);
    }

    pub fn remove(&mut self, slot: Slot) {
        if let Some(place) = self.moves.and_then(|_| self.place_of(slot)) {
            self.members[place] = VACANT;
            self.places.remove(&slot.0);
            self.set(place, EMPTY);
        }
    }

    fn place_of(&mut self, slot: Slot) -> Option<usize> {
        if self.places.is_empty() {
            let present = self.members.iter().zip(0..).filter(|it| *it.0 != VACANT);
            self.places.extend(present.map(|(member, place)| (member.0.0, place)));
        }
        self.places.get(&slot.0).copied()
    }

    /// Changes one body's box, and those round it.
    fn set(&mut self, mut place: usize, mut bounds: Rect) {
        self.last_search = None;
        for level in &mut self.levels {
            let node = &mut level[place / BRANCHING];
            node.set(place % BRANCHING, bounds);
            (place, bounds) = (place / BRANCHING, node.bounds());
        }
    }

    #[inline]
    pub fn update(
        &mut self,
        motion: &Motion,
        single_moves: &SingleMoves,
        members: impl Iterator<Item = Member>,
    ) {
        let moved = self.moves.and_then(|then| single_moves.since(then, motion));
        if let Some(moved) = moved.filter(|it| it.len() <= self.members.len() / BRANCHING) {
            for &slot in moved {
                if let Some(place) = self.place_of(slot) {
                    self.set(place, point(motion.position(slot)));
                }
            }
            for place in self.placed..self.members.len() {
                self.set(place, bounds(self.members[place], motion));
            }
        } else {
            if self.moves.is_none() || self.updates == UPDATES_BETWEEN_SORTS {
                self.group(motion, members);
            }
            self.fit(motion);
        }
        (self.moves, self.placed) = (Some(motion.moves()), self.members.len());
    }

    /// Sorts the bodies along a Hilbert curve.
    #[inline(never)]
    fn group(&mut self, motion: &Motion, members: impl Iterator<Item = Member>) {
        let all: Vec<_> = members.map(|member| (member, motion.position(member.0))).collect();
        let bounds = all.iter().map(|it| point(it.1)).reduce(Rect::union).unwrap_or_default();
        let scale = f32::from(u16::MAX) / bounds.size().x.max(bounds.size().y);
        let key = |(index, &(_, at)): (usize, &(Member, Vec2))| {
            let at = (at - bounds.min) * scale;
            u64::from(along_curve(at.x as u16, at.y as u16)) << 32 | index as u64
        };
        let mut keys: Vec<u64> = all.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        self.members.clear();
        self.members.extend(keys.into_iter().map(|key| all[key as u32 as usize].0));
        self.places.clear();
        self.levels.clear();
        self.updates = 0;
        let mut count = all.len() + MOST_UNGROUPED;
        while count > 1 {
            count = count.div_ceil(BRANCHING);
            self.levels.push(vec![Node::EMPTY; count]);
        }
    }

    /// Reads every position, and fits every box to them.
    #[inline(never)]
    fn fit(&mut self, motion: &Motion) {
        (self.updates, self.last_search) = (self.updates + 1, None);
        for (node, members) in self.levels[0].iter_mut().zip(self.members.chunks(BRANCHING)) {
            members.iter().zip(0..).for_each(|(&it, child)| node.set(child, bounds(it, motion)));
        }
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            for (node, children) in above[0].iter_mut().zip(below[level - 1].chunks(BRANCHING)) {
                children.iter().zip(0..).for_each(|(it, child)| node.set(child, it.bounds()));
            }
        }
    }

    /// The first answer that `visit` gives, for the bodies under `range` from `at`, nearest first.
    /// The one numbered `except` is left out, and those in a box that it `skips` may be.
    #[inline]
    pub fn find<T>(
        &mut self,
        (at, range): (Vec2, f32),
        except: u32,
        skips: impl Fn(Rect) -> bool,
        mut visit: impl FnMut(Slot, f32) -> Option<T>,
    ) -> Option<T> {
        let limit = rank((range > 0.0).then_some(range.to_bits())?, 0);
        let mut visit = |members: &[Member], place: usize, rank: Rank| {
            visit(members[place].0, f32::from_bits((rank >> 32) as u32))
        };
        // The nearest is nearly always the answer, and is found with no queue.
        let Search { best: nearest, place, .. } = self.nearest(at, except, limit);
        if let found @ Some(_) = visit(&self.members, place.filter(|_| nearest < limit)?, nearest) {
            return found;
        }
        let Self { members, levels, queue, .. } = self;
        let open = |queue: &mut BinaryHeap<_>, level: usize, index: usize| {
            let node: &Node = &levels[level][index];
            for (distance, child) in node.distances(at).into_iter().zip(0..) {
                let place = index * BRANCHING + child;
                if rank(distance, 0) < limit && !skips(node.get(child)) {
                    let number = if level == 0 { members[place].1 } else { 0 };
                    queue.push(Reverse((rank(distance, number), level as u32, place as u32)));
                }
            }
        };
        queue.clear();
        open(queue, levels.len() - 1, 0);
        while let Some(Reverse((rank, level, place))) = queue.pop() {
            let (level, place) = (level as usize, place as usize);
            if level > 0 {
                // What is skipped may have grown while it waited.
                if !skips(levels[level][place / BRANCHING].get(place % BRANCHING)) {
                    open(queue, level - 1, place);
                }
            } else if rank != nearest
                && rank as u32 != except
                && let found @ Some(_) = visit(members, place, rank)
            {
                return found;
            }
        }
        None
    }

    /// A search that has looked at least as far as `limit`, or has found a body.
    fn nearest(&mut self, at: Vec2, except: u32, limit: Rank) -> Search {
        let answers = |last: &Search| {
            (last.at, last.except) == (at, except) && (last.place.is_some() || last.best >= limit)
        };
        self.last_search.filter(answers).unwrap_or_else(|| {
            let mut search = Search { at, except, best: limit, place: None };
            self.descend(self.levels.len() - 1, 0, &mut search);
            *self.last_search.insert(search)
        })
    }

    /// Searches under a node above the lowest level, from its nearest box outwards.
    fn descend(&self, level: usize, index: usize, search: &mut Search) {
        const CHILD: u32 = BRANCHING as u32 - 1;
        let distances = self.levels[level][index].distances(search.at);
        // The last bits of each distance make way for the child's number.
        let mut keys: [u32; BRANCHING] = array::from_fn(|it| distances[it] & !CHILD | it as u32);
        loop {
            let key = reduce(keys, u32::min);
            if rank(key & !CHILD, 0) >= search.best {
                return;
            }
            let child = (key & CHILD) as usize;
            keys[child] = u32::MAX;
            match level {
                1 => self.search_bodies(index * BRANCHING + child, search),
                _ => self.descend(level - 1, index * BRANCHING + child, search),
            }
        }
    }

    #[inline]
    fn search_bodies(&self, index: usize, search: &mut Search) {
        let distances = self.levels[0][index].distances(search.at);
        let farthest = (search.best >> 32) as u32;
        let is_near = |child: usize| u32::from(distances[child] <= farthest) << child;
        let mut near = (0..BRANCHING).map(is_near).sum::<u32>();
        while near != 0 {
            let child = near.trailing_zeros() as usize;
            near &= near - 1;
            let place = index * BRANCHING + child;
            let number = self.members.get(place).map_or(0, |member| member.1);
            let rank = rank(distances[child], number);
            if rank < search.best && number != search.except {
                (search.best, search.place) = (rank, Some(place));
            }
        }
    }
}

fn point(at: Vec2) -> Rect {
    Rect { min: at, max: at }
}

#[inline]
fn bounds(member: Member, motion: &Motion) -> Rect {
    if member.1 == VACANT.1 { EMPTY } else { point(motion.position(member.0)) }
}

/// Unlike `f32::min`, this is one instruction.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
fn reduce<T: Copy>([a, b, c, d, e, f, g, h]: [T; BRANCHING], pick: impl Fn(T, T) -> T) -> T {
    pick(pick(pick(a, e), pick(c, g)), pick(pick(b, f), pick(d, h)))
}

/// How far along a Hilbert curve a point is.
#[inline]
fn along_curve(x: u16, y: u16) -> u32 {
    let (mut x, mut y, mut distance) = (u32::from(x), u32::from(y), 0);
    for bit in (0..u16::BITS).rev() {
        let (right, upper) = (x >> bit & 1, y >> bit & 1);
        distance = distance << 2 | ((3 * right) ^ upper);
        // The curve is mirrored along a diagonal in each of the lower quarters.
        let mirror = (x ^ y ^ right.wrapping_neg()) & upper.wrapping_sub(1);
        (x, y) = (x ^ mirror, y ^ mirror);
    }
    distance
}
