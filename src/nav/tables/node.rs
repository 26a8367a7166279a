//! All that a search needs to know about one cell, in eight bytes.

use super::passability::Passability;
use crate::nav::direction::{self, Dir, STRAIGHTS};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub(in crate::nav) struct GridNode {
    moves: u8,
    ends: u8,
    /// The straight neighbours that cost more than this cell.
    dearer: u8,
    flags: u8,
    /// For each straight direction.
    scans: [Scan; 4],
}

impl GridNode {
    const OPEN: u8 = 1;
    const END_ONLY: u8 = 2;
    const COSTLY: u8 = 4;
    const LINKED: u8 = 8;

    /// A cell and its neighbours, in the order of the directions. Each scan is one step.
    #[inline]
    pub fn new(own: Passability, around: [Passability; 8]) -> Self {
        if own == Passability::BLOCKED {
            return Self::default();
        }
        let (mut open, mut end_only, mut dearer) = (0, 0, 0);
        for (index, other) in around.into_iter().enumerate() {
            open |= u8::from(other.is_open()) << index;
            end_only |= u8::from(other.is_end_only()) << index;
            dearer |= u8::from(other.cost() > own.cost()) << index;
        }
        let legal = direction::uncut(open);
        let kind = if own.is_open() { Self::OPEN } else { Self::END_ONLY };
        Self {
            moves: open & legal,
            ends: end_only & legal,
            dearer: dearer & open & STRAIGHTS,
            flags: kind | if own.cost() > 0 { Self::COSTLY } else { 0 },
            scans: [Scan::STEP; 4],
        }
    }

    /// The directions of the legal steps to cells that can be passed through.
    #[inline]
    pub fn moves(self) -> u8 {
        self.moves
    }

    /// The directions of the legal steps to end-only cells.
    #[inline]
    pub fn ends(self) -> u8 {
        self.ends
    }

    /// Whether a path may pass through.
    #[inline]
    pub fn is_open(self) -> bool {
        self.flags & Self::OPEN != 0
    }

    #[inline]
    pub fn is_end_only(self) -> bool {
        self.flags & Self::END_ONLY != 0
    }

    #[inline]
    pub fn is_blocked(self) -> bool {
        self.flags == 0
    }

    #[inline]
    pub fn is_costly(self) -> bool {
        self.flags & Self::COSTLY != 0
    }

    /// Whether a link may start or end here, so that a search must stop and look.
    #[inline]
    pub fn is_linked(self) -> bool {
        self.flags & Self::LINKED != 0
    }

    /// Only a cell that can be passed through is ever linked.
    #[inline]
    pub fn linked(self, is_linked: bool) -> Self {
        Self {
            flags: self.flags | if is_linked && self.is_open() { Self::LINKED } else { 0 },
            ..self
        }
    }

    /// See [`direction::onward`].
    #[inline]
    pub fn onward(self, arrived: u8) -> u8 {
        direction::onward(arrived, self.moves, self.dearer)
    }

    /// Whether a search that arrives diagonally pays nothing, and can only go on or meet dead ends.
    #[inline]
    pub fn is_skippable(&self, dir: Dir) -> bool {
        let [left, right] = dir.sides().map(|side| self.scan(side).0);
        (left | right) & Scan::LEADS_ON | self.dearer | self.flags & (Self::COSTLY | Self::LINKED)
            == 0
    }

    #[inline]
    pub fn scan(&self, dir: Dir) -> Scan {
        self.scans[dir.index() / 2]
    }

    #[inline]
    pub fn set_scan(&mut self, dir: Dir, scan: Scan) {
        self.scans[dir.index() / 2] = scan;
    }
}

/// How far a search can go straight on before it has a choice to make, or meets a dead end.
/// All the cells entered cost the same, except perhaps the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::nav) struct Scan(u8);

impl Scan {
    /// No step is possible.
    pub const NONE: Self = Self(0);
    /// There is a choice after one step.
    pub const STEP: Self = Self(Self::LEADS_ON | 1);
    const LEADS_ON: u8 = 0x80;

    #[inline]
    pub fn steps(self) -> i32 {
        i32::from(self.0 & !Self::LEADS_ON)
    }

    #[inline]
    pub fn is_dead_end(self) -> bool {
        self.0 & Self::LEADS_ON == 0
    }

    /// The same scan from one cell farther back. A long one is cut short, which also bounds the
    /// repair after an edit.
    #[inline]
    pub fn longer(self) -> Self {
        Self(if self.0 | Self::LEADS_ON == u8::MAX { u8::MAX } else { self.0 + 1 })
    }
}
