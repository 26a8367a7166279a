//! Which paces a grid's tiles have, kept up to date through edits.

use std::collections::BTreeMap;

use super::cost::CostScale;
use crate::map::{Grid, Tile};

/// How many cells have each pace but 1, by its bits, which order as the paces do.
#[derive(Clone, Default)]
pub(super) struct Paces(BTreeMap<u32, usize>);

impl Paces {
    pub fn of(grid: &Grid) -> Self {
        let mut paces = Self::default();
        if grid.tiles().0.iter().any(|tile| tile.pace != 1.0) {
            grid.cells().for_each(|cell| paces.replace(Tile::FLOOR, grid.tile(cell)));
        }
        paces
    }

    pub fn replace(&mut self, old: Tile, new: Tile) {
        if new.pace != 1.0 {
            *self.0.entry(new.pace.to_bits()).or_default() += 1;
        }
        if let Some(count) = self.0.get_mut(&old.pace.to_bits()) {
            *count -= 1;
            if *count == 0 {
                self.0.remove(&old.pace.to_bits());
            }
        }
    }

    pub fn is_plain(&self) -> bool {
        self.0.is_empty()
    }

    pub fn scale(&self) -> CostScale {
        self.0.keys().last().map_or(CostScale::PLAIN, |&bits| CostScale::of(f32::from_bits(bits)))
    }
}
