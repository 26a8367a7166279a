//! The eight directions, and sets of them as the bits of a byte.

use crate::map::Cell;

/// East is 0, and the rest follow clockwise, so the odd ones are diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dir(u8);

/// The set of the four straight directions.
pub(super) const STRAIGHTS: u8 = 0x55;

/// The set of the four diagonal directions.
pub(super) const DIAGONALS: u8 = 0xAA;

const DELTAS: [(i32, i32); 8] =
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

impl Dir {
    pub const EAST: Self = Self(0);
    pub const SOUTH: Self = Self(2);
    pub const WEST: Self = Self(4);
    pub const NORTH: Self = Self(6);

    /// The members of a set, in order.
    #[inline]
    pub fn each(mut set: u8) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let first = Self::first(set)?;
            set &= set - 1;
            Some(first)
        })
    }

    #[inline]
    pub fn first(set: u8) -> Option<Self> {
        (set != 0).then(|| Self(set.trailing_zeros() as u8))
    }

    /// The direction with the same signs as the way from one cell to another.
    #[inline]
    pub fn towards(from: Cell, to: Cell) -> Option<Self> {
        /// By the signs, row by row; the middle one is never used.
        const DIRS: [u8; 9] = [5, 6, 7, 4, 0, 0, 3, 2, 1];
        let place = 4 + to.x.cmp(&from.x) as i32 + 3 * to.y.cmp(&from.y) as i32;
        (from != to).then(|| Self(DIRS[place as usize]))
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0 & 7)
    }

    #[inline]
    pub fn bit(self) -> u8 {
        1 << self.index()
    }

    #[inline]
    pub fn is_diagonal(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn reverse(self) -> Self {
        Self(self.0 ^ 4)
    }

    /// The straight directions on either side of a diagonal one.
    #[inline]
    pub fn sides(self) -> [Self; 2] {
        [Self(self.0 & 6), Self((self.0 + 1) & 6)]
    }

    #[inline]
    pub fn delta(self) -> (i32, i32) {
        DELTAS[self.index()]
    }

    /// The cell so many steps on from one that is on the grid.
    #[inline]
    pub fn go(self, from: Cell, steps: i32) -> Cell {
        let (dx, dy) = self.delta();
        Cell::new(from.x + dx * steps, from.y + dy * steps)
    }
}

/// The steps that cut no corner, given the neighbours that can be passed through.
#[inline]
pub(super) fn uncut(open: u8) -> u8 {
    STRAIGHTS | (open.rotate_left(1) & open.rotate_right(1))
}

/// The `moves` worth trying from a cell that was reached at its best cost in the directions
/// `arrived`; all of them from a start, which was reached in none.
///
/// Of equally cheap paths only those that take their diagonals first are followed. A turn is left
/// out when the cell before offers a way round that is no dearer, and that way exists unless it is
/// blocked or crosses a neighbour that is `dearer` than this cell.
#[inline]
pub(super) fn onward(arrived: u8, moves: u8, dearer: u8) -> u8 {
    if arrived == 0 {
        return moves;
    }
    let (straight, diagonal) = (arrived & STRAIGHTS, arrived & DIAGONALS);
    let round_right = straight & (!moves).rotate_right(3);
    let round_left = straight & (!moves).rotate_left(3);
    let half_right = diagonal | round_right | (straight & dearer.rotate_right(2));
    let half_left = diagonal | round_left | (straight & dearer.rotate_left(2));
    let right = round_right | (diagonal & dearer.rotate_right(3));
    let left = round_left | (diagonal & dearer.rotate_left(3));
    let turns = half_right.rotate_left(1)
        | half_left.rotate_right(1)
        | right.rotate_left(2)
        | left.rotate_right(2);
    (arrived | turns) & moves
}
