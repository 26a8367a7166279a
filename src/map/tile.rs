//! What one cell of the grid is.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::KindName;
use crate::value::Problem;

/// What stands in a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TileKind {
    /// `.`
    #[default]
    Floor,
    /// `#`
    Wall,
    /// `+`
    ClosedDoor,
    /// `/`
    OpenDoor,
    /// `%`: a wall that can be breached.
    Breakable,
    /// `=`: in a side view, only these faces collide. Seen from above it is floor.
    OneWay(Faces),
}

/// A set of a cell's four sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Faces {
    /// The top, which stops what falls on it.
    pub up: bool,
    /// The bottom, which stops what rises into it.
    pub down: bool,
    /// The left side, which stops what moves right.
    pub left: bool,
    /// The right side, which stops what moves left.
    pub right: bool,
}

impl Faces {
    pub(super) fn any(self) -> bool {
        self != Self::default()
    }

    pub(super) fn named(&mut self, side: &str) -> Option<&mut bool> {
        match side {
            "up" => Some(&mut self.up),
            "down" => Some(&mut self.down),
            "left" => Some(&mut self.left),
            "right" => Some(&mut self.right),
            _ => None,
        }
    }
}

/// A tile in a form that can be hashed.
pub(super) type TileBits = ([u32; 3], KindName);

/// One cell's rules. Later releases may add fields, so start from a constant or [`Tile::of`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tile {
    /// What stands there.
    pub kind: TileKind,
    /// Added to a step's 1 or √2 on entering the cell. Never negative.
    pub cost: f32,
    /// A path may end here, but never passes through or brushes it diagonally.
    pub end_only: bool,
    /// A door that NPCs do not open.
    pub locked: bool,
    /// Sight passes even if bodies do not.
    pub see_through: bool,
    /// The key `kind`, such as `water`. See [`kind_name`](Self::kind_name).
    pub name: KindName,
    /// It blocks sight, even if it can be walked on.
    pub opaque: bool,
    /// Multiplies the speed of a body on it.
    pub pace: f32,
    /// In a side view it can be climbed. Seen from above it is floor.
    pub ladder: bool,
}

impl Default for Tile {
    fn default() -> Self {
        Self::FLOOR
    }
}

impl Tile {
    /// Open ground.
    pub const FLOOR: Self = Self::of(TileKind::Floor);
    /// A plain wall.
    pub const WALL: Self = Self::of(TileKind::Wall);
    /// A platform that can be jumped onto from below.
    pub const PLATFORM: Self =
        Self::of(TileKind::OneWay(Faces { up: true, down: false, left: false, right: false }));
    /// `|`
    pub const LADDER: Self = Self { ladder: true, ..Self::FLOOR };

    /// The range of `pace`, in which the slowest tile still costs less than the dearest.
    pub(crate) const PACE: RangeInclusive<f32> = 0.01..=10.0;

    /// The dearest tile. A path would walk this many cells to avoid one.
    pub(crate) const MAX_COST: f32 = 10_000.0;

    /// A tile with no cost and no flags.
    pub const fn of(kind: TileKind) -> Self {
        Self {
            kind,
            cost: 0.0,
            end_only: false,
            locked: false,
            see_through: false,
            name: KindName::NONE,
            opaque: false,
            pace: 1.0,
            ladder: false,
        }
    }

    /// The standard tile that an ASCII map writes as `symbol`.
    pub fn from_symbol(symbol: char) -> Option<Self> {
        Some(match symbol {
            '.' => Self::FLOOR,
            '#' => Self::WALL,
            '+' => Self::of(TileKind::ClosedDoor),
            '/' => Self::of(TileKind::OpenDoor),
            '%' => Self::of(TileKind::Breakable),
            '=' => Self::PLATFORM,
            '|' => Self::LADDER,
            _ => return None,
        })
    }

    /// The standard character for its kind.
    pub fn symbol(self) -> char {
        match self.kind {
            TileKind::Floor if self.ladder => '|',
            TileKind::Floor => '.',
            TileKind::Wall => '#',
            TileKind::ClosedDoor => '+',
            TileKind::OpenDoor => '/',
            TileKind::Breakable => '%',
            TileKind::OneWay(_) => '=',
        }
    }

    /// Its name, which by default is `floor`, `wall` or `door`.
    #[inline]
    pub fn kind_name(self) -> &'static str {
        self.name.get().unwrap_or(match self.kind {
            TileKind::Floor | TileKind::OneWay(_) => "floor",
            TileKind::Wall | TileKind::Breakable => "wall",
            TileKind::ClosedDoor | TileKind::OpenDoor => "door",
        })
    }

    /// Whether it keeps bodies out on every side.
    pub fn is_solid(self) -> bool {
        matches!(self.kind, TileKind::Wall | TileKind::ClosedDoor | TileKind::Breakable)
    }

    /// Whether it is a closed door that is not locked.
    pub fn is_openable(self) -> bool {
        self.kind == TileKind::ClosedDoor && !self.locked
    }

    /// Refuses a cost or a pace that is out of range.
    pub(super) fn check(self) -> Result<(), Problem> {
        if !Self::PACE.contains(&self.pace) {
            let (least, most) = Self::PACE.into_inner();
            return Err(Problem::new(format!("a pace is {least} to {most}, not {}", self.pace)));
        }
        if (0.0..=Self::MAX_COST).contains(&self.cost) {
            return Ok(());
        }
        Err(Problem::new(format!("a cost is 0 to {}, not {}", Self::MAX_COST, self.cost)))
    }

    /// A key that is equal for equal tiles.
    pub(super) fn bits(self) -> TileBits {
        let faces = if let TileKind::OneWay(faces) = self.kind { faces } else { Faces::default() };
        let flags = [
            faces.up,
            faces.down,
            faces.left,
            faces.right,
            self.end_only,
            self.locked,
            self.see_through,
            self.opaque,
            self.ladder,
        ];
        let kind =
            flags.iter().fold(u32::from(self.symbol()), |bits, &flag| bits << 1 | u32::from(flag));
        ([kind, self.cost.to_bits(), self.pace.to_bits()], self.name)
    }

    /// Whether a noise has to go round it.
    pub(crate) fn blocks_sound(self) -> bool {
        self.is_solid() && self.is_opaque()
    }

    /// Its cost, and the time that a slow pace adds to a step.
    #[inline]
    pub(crate) fn slowed_cost(self) -> f32 {
        if self.pace < 1.0 { self.cost + 1.0 / self.pace - 1.0 } else { self.cost }
    }

    /// Whether a body would rather not cut across it: it is costly, slow or end-only.
    #[inline]
    pub(crate) fn is_rough(self) -> bool {
        self.cost > 0.0 || self.pace < 1.0 || self.end_only
    }

    /// Whether it blocks sight.
    pub fn is_opaque(self) -> bool {
        self.opaque || (self.is_solid() && !self.see_through)
    }
}
