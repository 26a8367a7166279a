//! The bodies with one tag, in a tree of bounding boxes, to visit them nearest first.
//!
//! It is a cache, brought up to date by the first search after bodies have moved. How the bodies
//! are grouped changes the time that a search takes, and never its order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::math::{Rect, Vec2};
use crate::motion::{Motion, Slot};

/// Bodies in a box of the lowest level, and boxes in any other.
const BRANCHING: usize = 6;
/// Bodies drift apart, so they are grouped afresh after this many updates.
const UPDATES_BETWEEN_SORTS: u32 = 20;
/// Bodies that may join before they are grouped with the rest. Every search looks at each.
const MOST_UNGROUPED: usize = 48;

/// A body, with the number that settles a tie.
pub(super) type Member = (Slot, u32);

#[derive(Default)]
pub(super) struct TagIndex {
    /// Neighbours are mostly next to each other.
    grouped: Vec<(Member, Vec2)>,
    ungrouped: Vec<Member>,
    /// The boxes of each level, from the lowest up to the root.
    levels: Vec<Vec<Rect>>,
    /// [`Motion::moves`] at the last update, if there has been one.
    moves: Option<u64>,
    updates: u32,
    has_changed: bool,
    queue: BinaryHeap<Reverse<Waiting>>,
}

/// A box or a body. Of those at one distance, boxes come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    /// The distance's bits, which sort as it does, and then a body's number, or 0 for a box.
    order: u64,
    level: u32,
    /// Within the level, or a body's slot.
    index: u32,
}

impl TagIndex {
    pub fn add(&mut self, member: Member) {
        self.has_changed = true;
        if self.moves.is_some() && self.ungrouped.len() < MOST_UNGROUPED {
            self.ungrouped.push(member);
        } else {
            self.moves = None;
        }
    }

    /// Until the next update, searches still meet the body, and must refuse it.
    pub fn note_removal(&mut self) {
        self.has_changed = true;
    }

    /// Whether a body has joined or left since they were grouped.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub fn update(&mut self, motion: &Motion, members: impl Iterator<Item = Member>) {
        if self.moves == Some(motion.moves()) {
            return;
        }
        if self.has_changed || self.moves.is_none() || self.updates == UPDATES_BETWEEN_SORTS {
            self.group(motion, members);
        } else {
            self.updates += 1;
            self.grouped.iter_mut().for_each(|((slot, _), at)| *at = motion.position(*slot));
        }
        self.moves = Some(motion.moves());
        self.levels.clear();
        let leaves = self.grouped.chunks(BRANCHING);
        let mut level: Vec<Rect> =
            leaves.map(|leaf| enclosing(leaf.iter().map(|it| point(it.1)))).collect();
        while level.len() > 1 {
            let above = level.chunks(BRANCHING).map(|it| enclosing(it.iter().copied())).collect();
            self.levels.push(std::mem::replace(&mut level, above));
        }
        self.levels.push(level);
    }

    /// Sorts the bodies along a Z-order curve.
    fn group(&mut self, motion: &Motion, members: impl Iterator<Item = Member>) {
        let all: Vec<_> = members.map(|member| (member, motion.position(member.0))).collect();
        let bounds = enclosing(all.iter().map(|it| point(it.1)));
        let scale = f32::from(u16::MAX) / bounds.size().x.max(bounds.size().y);
        let key = |(index, &(_, at)): (usize, &(Member, Vec2))| {
            let at = (at - bounds.min) * scale;
            u64::from(spread(at.x as u16) | spread(at.y as u16) << 1) << 32 | index as u64
        };
        let mut keys: Vec<u64> = all.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        self.grouped.clear();
        self.grouped.extend(keys.into_iter().map(|key| all[key as u32 as usize]));
        self.ungrouped.clear();
        (self.has_changed, self.updates) = (false, 0);
    }

    /// The first answer that `visit` gives, for the bodies under `range` from `at`, nearest first.
    /// Those in a box that it `skips` may be left out.
    pub fn find<T>(
        &mut self,
        motion: &Motion,
        (at, range): (Vec2, f32),
        skips: impl Fn(Rect) -> bool,
        mut visit: impl FnMut(Member, f32) -> Option<T>,
    ) -> Option<T> {
        let Self { grouped, ungrouped, levels, queue, .. } = self;
        let offer = |queue: &mut BinaryHeap<_>, bounds: Rect, number: u32, level, index| {
            let distance = at.distance(bounds.nearest(at));
            if distance < range && !skips(bounds) {
                let order = u64::from(distance.to_bits()) << 32 | u64::from(number);
                queue.push(Reverse(Waiting { order, level: level as u32, index: index as u32 }));
            }
        };
        queue.clear();
        for &(slot, number) in ungrouped.iter().filter(|it| motion.contains(it.0)) {
            offer(queue, point(motion.position(slot)), number, 0, slot.index());
        }
        if let Some(&root) = levels.last().and_then(|level| level.first()) {
            offer(queue, root, 0, levels.len() - 1, 0);
        }
        while let Some(Reverse(Waiting { order, level, index })) = queue.pop() {
            let (level, index) = (level as usize, index as usize);
            let children = index * BRANCHING..(index + 1) * BRANCHING;
            if order as u32 != 0 {
                let distance = f32::from_bits((order >> 32) as u32);
                if let Some(found) = visit((Slot(index as u32), order as u32), distance) {
                    return Some(found);
                }
            } else if skips(levels[level][index]) {
                // What is skipped may have grown while it waited.
            } else if level == 0 {
                for &((slot, number), at) in grouped[children.start..].iter().take(BRANCHING) {
                    offer(queue, point(at), number, 0, slot.index());
                }
            } else {
                for (&bounds, index) in levels[level - 1][children.start..].iter().zip(children) {
                    offer(queue, bounds, 0, level - 1, index);
                }
            }
        }
        None
    }
}

fn point(at: Vec2) -> Rect {
    Rect { min: at, max: at }
}

fn enclosing(rects: impl Iterator<Item = Rect>) -> Rect {
    rects.reduce(Rect::union).unwrap_or_default()
}

/// Puts a zero before each bit.
fn spread(bits: u16) -> u32 {
    let masks = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    masks.into_iter().fold(bits.into(), |bits: u32, (shift, mask)| (bits | bits << shift) & mask)
}
