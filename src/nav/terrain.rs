//! What a search walks on: a layer as it is, or with a caller's closures laid over it.

use rustc_hash::FxHashMap;

use super::compass::Dir;
use super::footing::Footing;
use super::layer::Layer;
use super::query::Search;
use super::spot::Spot;

pub(super) trait Terrain {
    /// The work of looking at one cell.
    const WORK: u64;
    /// Whether a ray can be longer than a step.
    const HAS_RAYS: bool;

    fn spot(&mut self, index: usize) -> Spot;

    /// For entering a cell that is not blocked, in units.
    fn cost(&mut self, index: usize) -> u64;
}

impl Terrain for &Layer {
    const WORK: u64 = 1;
    const HAS_RAYS: bool = true;

    #[inline]
    fn spot(&mut self, index: usize) -> Spot {
        self.spots[index]
    }

    #[inline]
    fn cost(&mut self, index: usize) -> u64 {
        u64::from(Layer::cost(self, index))
    }
}

/// A layer with a query's closures, whose answers it keeps: they may be slow, or change their mind.
pub(super) struct Overlay<'a> {
    layer: &'a Layer,
    options: &'a Search<'a>,
    answers: FxHashMap<u32, Footing>,
}

impl<'a> Overlay<'a> {
    pub fn new(layer: &'a Layer, options: &'a Search<'a>) -> Self {
        Self { layer, options, answers: FxHashMap::default() }
    }

    fn footing(&mut self, index: usize) -> Footing {
        let Self { layer, options, answers } = self;
        *answers.entry(index as u32).or_insert_with(|| {
            let cell = layer.frame.cell(index);
            let cost = options.extra_cost.map_or(0, |extra_cost| extra_cost(cell).0);
            layer.footing(index).plus(cost, options.end_only.is_some_and(|test| test(cell)))
        })
    }
}

impl Terrain for Overlay<'_> {
    const WORK: u64 = 6;
    const HAS_RAYS: bool = false;

    fn spot(&mut self, index: usize) -> Spot {
        let plain = self.layer.spots[index];
        if plain.is_blocked() {
            return plain;
        }
        let mut around = [Footing::BLOCKED; 8];
        for dir in Dir::each(plain.moves | plain.ends) {
            around[dir.index()] = self.footing(self.layer.frame.go(index, dir, 1));
        }
        Spot::new(self.footing(index), around)
    }

    fn cost(&mut self, index: usize) -> u64 {
        u64::from(self.footing(index).cost())
    }
}
