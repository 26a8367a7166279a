//! What a tile or an object does to the cells that it covers.

use super::raster::{Span, cover, top_of};
use super::shape::Shape;
use crate::map::Tile;
use crate::map::formats::limits::Budget;
use crate::map::legend::tile_from_table;
use crate::math::Rect;
use crate::source::Result;
use crate::value::{Problem, Table};

#[derive(Clone, Debug)]
pub struct Effect {
    pub tile: Tile,
    /// Whether it has a cost of its own, which then replaces the one beneath, even if it is 0.
    pub sets_cost: bool,
    /// The same for its pace.
    pub sets_pace: bool,
    /// What made it anything but plain floor.
    pub rule: Option<String>,
}

impl Effect {
    /// It leaves the cost and the pace beneath it.
    pub fn of_tile(tile: Tile, rule: Option<String>) -> Self {
        Self { tile, sets_cost: false, sets_pace: false, rule }
    }

    /// From the keys of a legend.
    pub fn of_keys(keys: &Table, rule: String) -> Result<Self, Problem> {
        let [sets_cost, sets_pace] = ["cost", "pace"].map(|key| keys.get(key).is_some());
        Ok(Self { tile: tile_from_table(keys)?, sets_cost, sets_pace, rule: Some(rule) })
    }

    /// Whether painting it would change nothing.
    pub fn is_blank(&self) -> bool {
        self.tile == Tile::FLOOR && !self.sets_cost && !self.sets_pace
    }

    pub fn is_platform(&self) -> bool {
        self.tile.kind == Tile::PLATFORM.kind
    }

    /// The cells within `clip` that it changes, if it has this shape. The unit is a cell.
    pub fn cover(&self, shape: Shape, clip: Rect, budget: &mut Budget) -> Result<Vec<Span>> {
        let spans = cover([shape], clip, budget)?;
        if self.is_platform() { top_of(&spans, budget) } else { Ok(spans) }
    }
}
