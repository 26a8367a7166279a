//! A better estimate for long searches, from each cell's distance to a few far-off landmarks.
//!
//! They are measured on the map as loaded, with every door and breakable wall open. That keeps the
//! estimate low enough whatever closes later, so a door costs them nothing. While any cell is easier
//! than it was then, they are set aside.

use std::collections::BTreeMap;

use super::cost::ENDLESS;
use super::flood::{Limits, flood};
use super::footing::{Footing, Rules};
use super::layer::Layer;
use super::query::Agent;
use super::regions::Regions;
use super::scratch::{Mark, Scratch};
use super::target::Target;
use super::tuning::{COARSEST_LANDMARK_BITS, LANDMARKS, MOST_LANDMARK_CELLS, MOST_LAYERS};
use crate::map::{Cell, Grid, Tile, TileKind};

/// The landmarks of each kind of agent, built when first needed.
#[derive(Clone, Default)]
pub(super) struct Atlas {
    /// How many cells are easier than they were in the map as loaded.
    eased: usize,
    /// Oldest first.
    sets: Vec<(Rules, Landmarks)>,
}

impl Atlas {
    /// Takes in a change from `old` to `new`, of a cell that was loaded as `original`.
    pub fn note_edit(&mut self, original: Tile, old: Tile, new: Tile) {
        let is_easier = |tile: Tile| {
            let (now, then) = (opened(tile), opened(original));
            !now.is_solid() && (then.is_solid() || now.cost < then.cost)
        };
        self.eased = self.eased + usize::from(is_easier(new)) - usize::from(is_easier(old));
    }

    /// `None` if they are set aside, or the map is too large to have any. `originals` has the tile
    /// as loaded of each cell of `grid` that differs now.
    pub fn get(
        &mut self,
        layer: &Layer,
        grid: &Grid,
        originals: &BTreeMap<Cell, Tile>,
    ) -> Option<&Landmarks> {
        if self.eased > 0 || layer.frame.all.area() > MOST_LANDMARK_CELLS {
            return None;
        }
        let agent = Agent { width: layer.rules.agent.width, ..Agent::default() };
        let rules = Rules { agent, ..layer.rules };
        if !self.sets.iter().any(|set| set.0 == rules) {
            if self.sets.len() == MOST_LAYERS {
                self.sets.remove(0);
            }
            let tile = |cell| opened(originals.get(&cell).copied().unwrap_or(grid.tile(cell)));
            let is_as_now = |cell| {
                Footing::on(tile(cell), agent) == Footing::on(grid.tile(cell), layer.rules.agent)
            };
            let landmarks = if grid.cells().all(is_as_now) {
                Landmarks::new(layer)
            } else {
                Landmarks::new(&Layer::new(rules, layer.frame, tile))
            };
            self.sets.push((rules, landmarks));
        }
        self.sets.iter().find(|set| set.0 == rules).map(|set| &set.1)
    }
}

fn opened(tile: Tile) -> Tile {
    let kind = if tile.kind == TileKind::Wall { TileKind::Wall } else { TileKind::Floor };
    Tile { cost: tile.cost, ..Tile::of(kind) }
}

/// Distances here count half the cost of the cell at either end, which makes them the same both ways.
#[derive(Clone)]
pub(super) struct Landmarks {
    /// For each cell, in units shifted right by `shift`. Each region has landmarks of its own.
    distances: Vec<[u16; LANDMARKS]>,
    shift: u32,
}

impl Landmarks {
    /// Each landmark is the cell of its region that is farthest from those before it.
    fn new(layer: &Layer) -> Self {
        let frame = &layer.frame;
        let mut regions = Regions::new(layer);
        regions.refresh(layer);
        let with_region = |cell| Some((frame.index(cell) as u32, regions.of(layer, cell)?));
        let open: Vec<(u32, u32)> = frame.all.cells().filter_map(with_region).collect();
        let mut seeds = vec![0; regions.count()];
        open.iter().rev().for_each(|&(index, region)| seeds[region as usize] = index as usize);
        let mut to_nearest = vec![u16::MAX; open.len()];
        let mut distances = vec![[0; LANDMARKS]; frame.len()];
        let (mut scratch, mut shift) = (Scratch::new(frame), 0);
        #[expect(
            clippy::needless_range_loop,
            reason = "it picks a column of `distances`, not a row"
        )]
        for landmark in 0..LANDMARKS {
            let limits = Limits { cost: ENDLESS, work: u64::MAX };
            flood::<false, _>(frame, layer, &mut scratch, &seeds, limits);
            let distance = |index: u32| {
                let half = u64::from(layer.cost(index as usize) / 2);
                Mark(scratch.marks[index as usize]).cost().saturating_sub(half)
            };
            if landmark == 0 {
                // No two cells are more than twice as far apart as the farthest is from this one.
                let span = 2 * open.iter().map(|&(index, _)| distance(index)).max().unwrap_or(0);
                shift =
                    (u64::BITS - (span >> u16::BITS).leading_zeros()).min(COARSEST_LANDMARK_BITS);
            }
            let mut farthest = vec![0; seeds.len()];
            for (&(index, region), nearest) in open.iter().zip(&mut to_nearest) {
                let short = u16::try_from(distance(index) >> shift).unwrap_or(u16::MAX);
                distances[index as usize][landmark] = short;
                *nearest = short.min(*nearest);
                if *nearest > farthest[region as usize] {
                    (farthest[region as usize], seeds[region as usize]) =
                        (*nearest, index as usize);
                }
            }
        }
        Self { distances, shift }
    }

    /// It looks at each cell of the target's window once.
    pub fn bound(&self, layer: &Layer, target: &impl Target) -> Bound<'_> {
        let (mut low, mut high) = ([u16::MAX; LANDMARKS], [0; LANDMARKS]);
        let mut cheapest = u32::MAX;
        for cell in target.window().cells() {
            if !layer.spot_at(cell).is_blocked() && target.contains(cell) {
                let index = layer.frame.index(cell);
                low = std::array::from_fn(|each| low[each].min(self.distances[index][each]));
                high = std::array::from_fn(|each| high[each].max(self.distances[index][each]));
                cheapest = cheapest.min(layer.cost(index));
            }
        }
        Bound { landmarks: self, low, high, cheapest }
    }
}

/// What the landmarks know of one goal.
pub(super) struct Bound<'a> {
    landmarks: &'a Landmarks,
    /// The range of its cells' distances.
    low: [u16; LANDMARKS],
    high: [u16; LANDMARKS],
    /// The least cost of entering one of them.
    cheapest: u32,
}

impl Bound<'_> {
    /// The least that it can cost to reach the goal from a cell.
    #[inline(always)]
    pub fn at(&self, index: usize, own_cost: u64) -> u64 {
        let own = &self.landmarks.distances[index];
        let gaps: [u16; LANDMARKS] = std::array::from_fn(|each| {
            self.low[each].saturating_sub(own[each]) | own[each].saturating_sub(self.high[each])
        });
        // One less, for what the shift cut off.
        let gap = gaps.into_iter().fold(0, u16::max).saturating_sub(1);
        let apart = u64::from(gap) << self.landmarks.shift;
        (apart + u64::from(self.cheapest / 2)).saturating_sub(own_cost.div_ceil(2))
    }
}
