//! The tables of each kind of agent, built when first needed. When that is changes no result.

use super::footing::Rules;
use super::frame::Frame;
use super::layer::Layer;
use super::query::Search;
use super::regions::Regions;
use super::tuning::{MOST_LAYER_CELLS, MOST_LAYERS};
use crate::map::{Cell, Grid, Tile};

#[derive(Clone)]
pub(super) struct Tables {
    pub frame: Frame,
    /// Oldest first.
    layers: Vec<(Layer, Regions)>,
}

impl Tables {
    pub fn new(frame: Frame) -> Self {
        Self { frame, layers: Vec::new() }
    }

    pub fn layer(&mut self, grid: &Grid, options: &Search<'_>) -> &Layer {
        self.layer_for(grid, Rules::of(options))
    }

    pub fn layer_for(&mut self, grid: &Grid, rules: Rules) -> &Layer {
        &self.entry(grid, rules).0
    }

    pub fn with_regions(&mut self, grid: &Grid, options: &Search<'_>) -> (&Layer, &Regions) {
        let (layer, regions) = self.entry(grid, Rules::of(options));
        regions.refresh(layer);
        (layer, regions)
    }

    /// Takes in a change of the tile at `cell`, which was `old`.
    pub fn repair(&mut self, grid: &Grid, cell: Cell, old: Tile) {
        for (layer, regions) in &mut self.layers {
            if layer.rules.footing(old) != layer.rules.footing(grid.tile(cell)) {
                regions.invalidate(layer.repair(cell, |cell| grid.tile(cell)));
            }
        }
    }

    #[inline]
    fn entry(&mut self, grid: &Grid, rules: Rules) -> &mut (Layer, Regions) {
        let known = self.layers.iter().position(|(layer, _)| layer.rules == rules);
        let place = known.unwrap_or_else(|| self.build(grid, rules));
        &mut self.layers[place]
    }

    #[cold]
    fn build(&mut self, grid: &Grid, rules: Rules) -> usize {
        if self.layers.len() >= (MOST_LAYER_CELLS / self.frame.all.area()).min(MOST_LAYERS) {
            self.layers.remove(0);
        }
        let layer = Layer::new(rules, self.frame, |cell| grid.tile(cell));
        let regions = Regions::new(&layer);
        self.layers.push((layer, regions));
        self.layers.len() - 1
    }
}
