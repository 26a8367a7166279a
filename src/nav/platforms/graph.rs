//! The sections and moves of a whole map for one build, and their repair after tiles change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::Build;
use super::moves::Move;
use super::span::Span;
use super::survey::{Block, Section, survey};
use super::tiles::{Axis, Tiles};
use super::tuning::{BLOCK_WIDTH, GRIP, MAX_LADDER_WIDTH, SKIN};
use crate::map::Cell;
use crate::math::Vec2;

/// A row, and which block along it. Like the ids below, it depends on the tiles and not on the
/// order in which they changed, so it may break ties.
type BlockId = (i32, i32);
/// A block, and an index into its sections.
pub(super) type SectionId = (BlockId, u16);
/// A section, and an index into its moves.
pub(super) type MoveId = (SectionId, u16);

/// A move, as seen from the block in which it ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub id: MoveId,
    pub x: f32,
    pub cost: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Graph {
    build: Build,
    jumps: Vec<f32>,
    /// Of a block, in cells.
    width: i32,
    /// Only those with somewhere to stand.
    blocks: BTreeMap<BlockId, Block>,
    /// In no particular order.
    arrivals: FxHashMap<BlockId, Vec<Arrival>>,
}

impl Graph {
    pub fn new(tiles: Tiles<'_>, build: Build) -> Self {
        let size = tiles.0.cell_size();
        let width = BLOCK_WIDTH.0.max((BLOCK_WIDTH.1 * build.radius / size).ceil() as i32);
        let (blocks, arrivals) = Default::default();
        let mut graph = Self { build, jumps: build.jumps(size), width, blocks, arrivals };
        for row in 0..tiles.0.height() as i32 {
            for along in 0..=(tiles.0.width() as i32 - 1) / width {
                graph.resurvey(tiles, (row, along));
            }
        }
        graph
    }

    pub fn build(&self) -> &Build {
        &self.build
    }

    /// Surveys again the blocks that have read any of these cells, or may now have ground.
    pub fn repair(&mut self, tiles: Tiles<'_>, changed: &BTreeSet<Cell>) {
        let (size, Build { radius, step_height, .. }) = (tiles.0.cell_size(), self.build);
        // A survey looks a body's width past where its centre goes, and a ladder looks to its sides.
        let across = 3.0 * radius + 4.0 * GRIP + (MAX_LADDER_WIDTH + 1) as f32 * size;
        let margin = Vec2::new(across, radius + step_height + 2.0 * size);
        let mut spoiled = BTreeSet::new();
        for &cell in changed {
            let centre = tiles.0.centre(cell);
            let (min, max) = (centre - margin, centre + margin);
            let reads = |block: &Block| {
                let bounds = block.bounds;
                bounds.min.x <= max.x
                    && min.x <= bounds.max.x
                    && bounds.min.y <= max.y
                    && min.y <= bounds.max.y
            };
            spoiled.extend(self.blocks.iter().filter(|(_, it)| reads(it)).map(|(&id, _)| id));
            for row in cell.y..=tiles.index(Axis::Down, centre.y + 2.0 * radius + size) {
                let along = self.along(tiles, min.x)..=self.along(tiles, max.x);
                spoiled.extend(along.map(|along| (row, along)));
            }
        }
        spoiled.into_iter().for_each(|id| self.resurvey(tiles, id));
    }

    /// The section under a body that stands at `at`.
    pub fn locate(&self, tiles: Tiles<'_>, at: Vec2) -> Option<SectionId> {
        self.nearest(tiles, at, GRIP)
    }

    /// The nearest section within `range` across, of those on which a body would stand at `at.y`.
    pub fn nearest(&self, tiles: Tiles<'_>, at: Vec2, range: f32) -> Option<SectionId> {
        let (row, own) = self.block_at(tiles, at);
        let blocks =
            (row, self.along(tiles, at.x - range))..=(row, self.along(tiles, at.x + range));
        let sections = self.blocks.range(blocks).flat_map(|(&id, block)| {
            block.sections.iter().zip(0..).map(move |(section, index)| ((id, index), section))
        });
        let level = sections.filter(|(_, section)| (section.y - at.y).abs() <= SKIN);
        let near = level.map(|(id, it)| (id, it.span.distance(at.x))).filter(|it| it.1 <= range);
        near.min_by_key(|&(id, gap)| (gap.to_bits(), id.0.1 != own)).map(|(id, _)| id)
    }

    pub fn section(&self, (block, index): SectionId) -> &Section {
        &self.blocks[&block].sections[usize::from(index)]
    }

    pub fn get(&self, (section, index): MoveId) -> &Arc<Move> {
        &self.section(section).moves[usize::from(index)]
    }

    /// The moves that end on a section.
    pub fn arrivals(&self, tiles: Tiles<'_>, id: SectionId) -> impl Iterator<Item = Arrival> {
        let (&Section { y, span, .. }, (row, along)) = (self.section(id), id.0);
        let near =
            (along - 1..=along + 1).filter_map(move |along| self.arrivals.get(&(row, along)));
        near.flatten().copied().filter(move |arrival| {
            let is_well_inside = span.left < arrival.x && arrival.x < span.right;
            is_well_inside
                || (span.distance(arrival.x) <= GRIP
                    && self.locate(tiles, Vec2::new(arrival.x, y)) == Some(id))
        })
    }

    fn resurvey(&mut self, tiles: Tiles<'_>, id: BlockId) {
        for section in self.blocks.remove(&id).into_iter().flat_map(|old| old.sections) {
            for old in section.moves {
                let end = self.block_at(tiles, old.to);
                self.arrivals.entry(end).or_default().retain(|arrival| arrival.id.0.0 != id);
            }
        }
        let line = |along: i32| tiles.line(Axis::Across, along * self.width);
        let within = Span { left: line(id.1), right: line(id.1 + 1) };
        let block = survey(tiles, &self.build, &self.jumps, id.0, within);
        for (section, index) in block.sections.iter().zip(0..) {
            for (new, number) in section.moves.iter().zip(0..) {
                let arrival = Arrival { id: ((id, index), number), x: new.to.x, cost: new.cost };
                let end = self.block_at(tiles, new.to);
                self.arrivals.entry(end).or_default().push(arrival);
            }
        }
        if !block.sections.is_empty() {
            self.blocks.insert(id, block);
        }
    }

    fn block_at(&self, tiles: Tiles<'_>, at: Vec2) -> BlockId {
        (tiles.index(Axis::Down, at.y + self.build.radius + SKIN), self.along(tiles, at.x))
    }

    fn along(&self, tiles: Tiles<'_>, x: f32) -> i32 {
        tiles.index(Axis::Across, x).clamp(0, tiles.0.width() as i32 - 1) / self.width
    }
}
