//! A better estimate for long searches, from each cell's distance to a few far-off landmarks.
//!
//! They are measured on the map as loaded, with every door and breakable wall open. That keeps the
//! estimate low enough whatever closes later, so a door costs them nothing. While an edit has left
//! any cell more open or cheaper than that, the estimate could be too high, so they are not used.
//! They know nothing of links, so they bound only the ways that take none.

use super::buffers::{CostLabel, SearchBuffers};
use super::flood::{FloodLimits, flood};
use super::goal::GoalSet;
use super::link_distances::LinkDistances;
use crate::map::{Grid, Terrain, Tile, TileKind};
use crate::nav::cache::Tables;
use crate::nav::cost::INFINITE;
use crate::nav::originals::Originals;
use crate::nav::query::Agent;
use crate::nav::regions::blocks::Regions;
use crate::nav::tables::hops::Hops;
use crate::nav::tables::passability::TableKey;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::{
    COARSEST_LANDMARK_BITS, LANDMARKS, MOST_LANDMARK_CELLS, MOST_MEASURED_HOPS, MOST_STEP_TABLES,
};

/// The landmarks of each kind of agent, built when first needed.
#[derive(Clone, Default)]
pub(in crate::nav) struct LandmarkCache {
    /// How many cells are more open or cheaper than they were in the map as loaded.
    eased: usize,
    /// How many have another kind or pace than they had, which a terrain may find easier.
    renamed: usize,
    /// Oldest first.
    sets: Vec<(TableKey, Landmarks, Option<LinkDistances>)>,
}

/// What a long search can estimate by.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Estimates<'a> {
    pub landmarks: &'a Landmarks,
    /// `None` with no links, or too many.
    pub links: Option<&'a LinkDistances>,
}

impl LandmarkCache {
    /// Takes in a change from `old` to `new`, of a cell that was loaded as `original`.
    pub fn note_edit(&mut self, original: Tile, old: Tile, new: Tile) {
        let is_easier = |tile: Tile| {
            let (now, then) = (opened(tile), opened(original));
            !now.is_solid() && (then.is_solid() || now.cost < then.cost || now.pace > then.pace)
        };
        self.eased = self.eased + usize::from(is_easier(new)) - usize::from(is_easier(old));
        let is_other =
            |tile: Tile| (tile.kind_name(), tile.pace) != (original.kind_name(), original.pace);
        self.renamed = self.renamed + usize::from(is_other(new)) - usize::from(is_other(old));
    }

    /// `None` if an edit has made them invalid, or the map is too large to have any.
    pub fn get(
        &mut self,
        Tables { steps: table, hops, .. }: Tables<'_>,
        grid: &Grid,
        originals: &Originals,
        last_link_id: u32,
    ) -> Option<Estimates<'_>> {
        let Agent { width, terrain, .. } = table.key().agent;
        let is_stale = self.eased > 0 || (self.renamed > 0 && terrain != Terrain::PLAIN);
        if is_stale || table.layout().all().area() > MOST_LANDMARK_CELLS {
            return None;
        }
        let agent = Agent { width, terrain, ..Agent::default() };
        let key = TableKey { agent, ..table.key() };
        let tile = |cell| {
            let original = originals.get(cell).map(|tile| terrain.apply(tile));
            opened(original.unwrap_or(terrain.tile(grid, cell)))
        };
        let as_loaded = || StepTable::new(key, *table.layout(), tile);
        if !self.sets.iter().any(|set| set.0 == key) {
            if self.sets.len() == MOST_STEP_TABLES {
                self.sets.remove(0);
            }
            let is_as_now = |cell| {
                key.passability(tile(cell)) == table.key().passability(terrain.tile(grid, cell))
            };
            let landmarks = if grid.cells().all(is_as_now) {
                Landmarks::new(table)
            } else {
                Landmarks::new(&as_loaded())
            };
            self.sets.push((key, landmarks, None));
        }
        let (_, landmarks, links) = self.sets.iter_mut().find(|set| set.0 == key)?;
        let links = (1..=MOST_MEASURED_HOPS)
            .contains(&hops.all().len())
            .then(|| links.get_or_insert_with(|| LinkDistances::new(as_loaded())))
            .and_then(|links| links.fitted_to(hops, last_link_id));
        Some(Estimates { landmarks, links })
    }
}

fn opened(tile: Tile) -> Tile {
    let kind = if tile.kind == TileKind::Wall { TileKind::Wall } else { TileKind::Floor };
    Tile { cost: tile.cost, pace: tile.pace, ..Tile::of(kind) }
}

/// Distances here count half the cost of the cell at either end, which makes them the same both ways.
#[derive(Clone)]
pub(in crate::nav) struct Landmarks {
    /// For each cell, in units shifted right by `shift`. Each region has landmarks of its own.
    distances: Vec<[u16; LANDMARKS]>,
    shift: u32,
}

impl Landmarks {
    /// Each landmark is the cell of its region that is farthest from those before it.
    fn new(table: &StepTable) -> Self {
        let layout = table.layout();
        let mut regions = Regions::new(table);
        regions.refresh(table);
        let with_region = |cell| Some((layout.index(cell) as u32, regions.of(table, cell)?));
        let open: Vec<(u32, u32)> = layout.all().cells().filter_map(with_region).collect();
        let mut seeds = vec![0; regions.count()];
        open.iter().rev().for_each(|&(index, region)| seeds[region as usize] = index as usize);
        let mut to_nearest = vec![u16::MAX; open.len()];
        let mut distances = vec![[0; LANDMARKS]; layout.len()];
        let (mut buffers, mut shift) = (SearchBuffers::new(layout), 0);
        #[expect(
            clippy::needless_range_loop,
            reason = "it picks a column of `distances`, not a row"
        )]
        for landmark in 0..LANDMARKS {
            let limits = FloodLimits { cost: INFINITE, work: u64::MAX };
            flood::<false, _>(layout, table, Hops::NONE, &mut buffers, &seeds, limits);
            let distance = |index: u32| {
                let half = u64::from(table.cost(index as usize) / 2);
                CostLabel::from_bits(buffers.labels[index as usize]).cost().saturating_sub(half)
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
                    farthest[region as usize] = *nearest;
                    seeds[region as usize] = index as usize;
                }
            }
        }
        Self { distances, shift }
    }

    /// It looks at each cell of the goal's window once.
    pub fn bound(&self, table: &StepTable, goal: &impl GoalSet) -> LandmarkBound<'_> {
        let (mut low, mut high) = ([u16::MAX; LANDMARKS], [0; LANDMARKS]);
        let mut cheapest = u32::MAX;
        for cell in goal.window().cells() {
            if !table.node_at(cell).is_blocked() && goal.contains(cell) {
                let index = table.layout().index(cell);
                low = std::array::from_fn(|each| low[each].min(self.distances[index][each]));
                high = std::array::from_fn(|each| high[each].max(self.distances[index][each]));
                cheapest = cheapest.min(table.cost(index));
            }
        }
        LandmarkBound { landmarks: self, low, high, cheapest }
    }
}

/// What the landmarks know of one goal.
pub(in crate::nav) struct LandmarkBound<'a> {
    landmarks: &'a Landmarks,
    /// The range of its cells' distances.
    low: [u16; LANDMARKS],
    high: [u16; LANDMARKS],
    /// The least cost of entering one of them.
    cheapest: u32,
}

impl LandmarkBound<'_> {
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
