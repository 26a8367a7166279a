//! The sections and moves of a whole map for one build, and their repair after tiles change.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::Build;
use super::moves::{Move, Way};
use super::span::Span;
use super::survey::{Block, Section, Surveyor};
use super::tiles::{Axis, Tiles};
use super::tuning::{BLOCK_WIDTH, GRIP, LINK_COST, MAX_LADDER_WIDTH, SKIN};
use crate::map::{Cell, Link};
use crate::math::{Rect, Vec2};

/// A row, and which block along it. Like the ids below, it depends on the tiles and not on the
/// order in which they changed, so it may break ties.
pub(super) type BlockId = (i32, i32);
/// A block, and an index into its sections.
pub(super) type SectionId = (BlockId, u16);
/// A section, and an index into its moves.
pub(super) type MoveId = (SectionId, u16);

/// All that a search knows of a move through a link.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LinkMove {
    pub id: MoveId,
    numbers: [u32; 4],
}

#[derive(Clone, Debug)]
pub(super) struct Graph {
    build: Build,
    jumps: Vec<f32>,
    /// Of a block, in cells.
    width: i32,
    /// Only those with somewhere to stand.
    blocks: FxHashMap<BlockId, Block>,
    /// The section of each move that is a link. Those are the last of a section's moves.
    linked: Vec<SectionId>,
    /// How many sections have a rate other than 1.
    uneven: usize,
    /// No block's bounds have reached more rows up, rows down, or blocks across.
    reach: [i32; 3],
}

impl Graph {
    pub fn new(tiles: Tiles<'_>, build: Build) -> Self {
        let size = tiles.grid.cell_size();
        let width = BLOCK_WIDTH.0.max((BLOCK_WIDTH.1 * build.radius / size).ceil() as i32);
        let ((blocks, linked), jumps) = (Default::default(), build.jumps(size));
        let mut graph = Self { build, jumps, width, blocks, linked, uneven: 0, reach: [0; 3] };
        let [rows, blocks] = graph.size(tiles);
        (0..rows).for_each(|row| graph.resurvey(tiles, row, 0..blocks));
        graph
    }

    /// Its rows, and the blocks along each. A ladder in the map's last row has a rung below that.
    pub fn size(&self, tiles: Tiles<'_>) -> [i32; 2] {
        [tiles.grid.height() as i32 + 1, (tiles.grid.width() as i32 - 1) / self.width + 1]
    }

    /// In cells.
    pub fn block_width(&self) -> i32 {
        self.width
    }

    pub fn build(&self) -> &Build {
        &self.build
    }

    /// Of those with somewhere to stand.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Whether no way between two points of a platform is cheaper than the straight one.
    pub fn is_even(&self) -> bool {
        self.uneven == 0 && self.linked.is_empty()
    }

    /// Adds a move for each way through a link that has ground under both its ends.
    pub fn link(&mut self, tiles: Tiles<'_>, links: impl Iterator<Item = Link>) {
        let back = |it: Link| it.both_ways.then_some(Link { from: it.to, to: it.from, ..it });
        for link in links.flat_map(|it| [it].into_iter().chain(back(it))) {
            let ends = [link.from, link.to].map(|end| self.footing(tiles, end, 0.0));
            let ([Some(from), Some(to)], Some(price)) = (ends, tiles.terrain.link_cost(link.kind))
            else {
                continue;
            };
            let Some(id) = self.locate(tiles, from).filter(|_| from != to) else { continue };
            let cost = link.seconds * self.build.speed + price * tiles.grid.cell_size() + LINK_COST;
            self.moves_mut(id).push(Arc::new(Move { from, to, cost, way: Way::Link(link) }));
            self.linked.push(id);
        }
    }

    pub fn remove_links(&mut self) {
        while let Some(section) = self.linked.pop() {
            self.moves_mut(section).pop();
        }
    }

    pub fn links(&self) -> BTreeSet<LinkMove> {
        let of_section = |&id: &SectionId| {
            let moves = self.section(id).moves.iter().zip(0..);
            moves.filter(|it| matches!(it.0.way, Way::Link(_))).map(move |(it, index)| LinkMove {
                id: (id, index),
                numbers: [it.from.x, it.to.x, it.to.y, it.cost].map(f32::to_bits),
            })
        };
        self.linked.iter().flat_map(of_section).collect()
    }

    /// Surveys again the blocks that have read any of these cells, or may now have ground. It must
    /// have no links. Returns those blocks.
    pub fn repair(&mut self, tiles: Tiles<'_>, changed: &BTreeSet<Cell>) -> BTreeSet<BlockId> {
        let (size, Build { radius, step_height, .. }) = (tiles.grid.cell_size(), self.build);
        // A survey looks a body's width past where its centre goes, and a ladder looks to its sides.
        let across =
            3.0 * radius + 4.0 * GRIP + (MAX_LADDER_WIDTH + 2) as f32 * size + self.build.run_up();
        let margin = Vec2::new(across, radius + step_height + 2.0 * size);
        let mut spoiled = BTreeSet::new();
        for &cell in changed {
            let centre = tiles.grid.centre(cell);
            let (min, max) = (centre - margin, centre + margin);
            let reads = |block: &Block| block.bounds.meets(Rect { min, max });
            let ([up, down, aside], first, last) =
                (self.reach, self.block_at(tiles, min), self.block_at(tiles, max));
            for row in first.0 - down..=last.0 + up {
                let near = (first.1 - aside..=last.1 + aside).map(|along| (row, along));
                spoiled.extend(near.filter(|id| self.blocks.get(id).is_some_and(reads)));
            }
            for row in cell.y..=tiles.index(Axis::Down, centre.y + 2.0 * radius + size) {
                let along = self.along(tiles, min.x)..=self.along(tiles, max.x);
                spoiled.extend(along.map(|along| (row, along)));
            }
        }
        for row in Vec::from_iter(&spoiled).chunk_by(|a, b| a.0 == b.0) {
            self.resurvey(tiles, row[0].0, row.iter().map(|id| id.1));
        }
        spoiled
    }

    /// The section of a body that stands or hangs at `at`.
    pub fn locate(&self, tiles: Tiles<'_>, at: Vec2) -> Option<SectionId> {
        self.nearest(tiles, at, GRIP, |_| true)
    }

    /// Where a body stands to be at a goal. A goal in the air means the ground under it.
    /// `radius` is that of a body at the goal, or 0 for a point.
    pub fn footing(&self, tiles: Tiles<'_>, goal: Vec2, radius: f32) -> Option<Vec2> {
        let ground = |at: Vec2, range: f32| {
            let section = self.section(self.nearest(tiles, at, range, |it| !it.is_rung)?);
            Some(Vec2::new(section.span.nearest(at.x), section.y))
        };
        ground(goal, GRIP).or_else(|| {
            let is_open = !tiles.is_in_wall(goal - Vec2::new(0.0, GRIP), 0.0);
            let (under, own) =
                (tiles.ground_under(goal, radius).filter(|_| is_open)?, self.build.radius);
            ground(Vec2::new(goal.x, under.y + radius - own), own + radius + GRIP)
        })
    }

    /// The nearest section that `counts` within `range` across, of those at the height `at.y`.
    fn nearest(
        &self,
        tiles: Tiles<'_>,
        at: Vec2,
        range: f32,
        counts: impl Fn(&Section) -> bool,
    ) -> Option<SectionId> {
        let (row, own) = self.block_at(tiles, at);
        let mut best = None;
        for along in self.along(tiles, at.x - range)..=self.along(tiles, at.x + range) {
            let sections = self.blocks.get(&(row, along)).map_or(&[][..], |it| &it.sections);
            for (it, index) in sections.iter().zip(0..) {
                let gap = it.span.distance(at.x);
                let rank = (gap.to_bits(), along != own, ((row, along), index));
                if (it.y - at.y).abs() <= SKIN
                    && gap <= range
                    && counts(it)
                    && best.is_none_or(|best| rank < best)
                {
                    best = Some(rank);
                }
            }
        }
        best.map(|(.., id)| id)
    }

    pub fn section(&self, (block, index): SectionId) -> &Section {
        &self.blocks[&block].sections[usize::from(index)]
    }

    pub fn sections(&self, block: BlockId) -> impl Iterator<Item = (SectionId, &Section)> {
        let sections = self.blocks.get(&block).map_or(&[][..], |it| &it.sections);
        (0..).map(move |index| (block, index)).zip(sections)
    }

    pub fn get(&self, (section, index): MoveId) -> &Arc<Move> {
        &self.section(section).moves[usize::from(index)]
    }

    /// A route whose climbs do not stop at each rung.
    pub fn join_climbs(
        &self,
        tiles: Tiles<'_>,
        route: impl Iterator<Item = Arc<Move>>,
    ) -> impl Iterator<Item = Arc<Move>> {
        let mut route = route.peekable();
        std::iter::from_fn(move || {
            let mut leg = route.next()?;
            let is_rung = |at| self.locate(tiles, at).is_some_and(|it| self.section(it).is_rung);
            while matches!(leg.way, Way::Climb)
                && is_rung(leg.to)
                && let Some(next) =
                    route.next_if(|it| matches!(it.way, Way::Climb) && it.from == leg.to)
            {
                leg = Arc::new(Move::climb(leg.from, next.to, leg.cost + next.cost));
            }
            Some(leg)
        })
    }

    fn moves_mut(&mut self, (block, index): SectionId) -> &mut Vec<Arc<Move>> {
        let block = self.blocks.get_mut(&block).expect("a section's block is kept");
        &mut block.sections[usize::from(index)].moves
    }

    /// Surveys some blocks along a row.
    fn resurvey(&mut self, tiles: Tiles<'_>, row: i32, blocks: impl Iterator<Item = i32>) {
        let (build, width) = (self.build, self.width);
        let mut surveyor = Surveyor::new(tiles, &build, &self.jumps, row);
        let line = |along: i32| tiles.line(Axis::Across, along * width);
        for along in blocks {
            #[cfg(test)]
            crate::nav::upkeep::count(1);
            let block = surveyor.survey(Span { left: line(along), right: line(along + 1) });
            self.replace(tiles, (row, along), block);
        }
    }

    fn replace(&mut self, tiles: Tiles<'_>, id: BlockId, block: Block) {
        let uneven = |it: &Block| it.sections.iter().filter(|it| it.rate != 1.0).count();
        self.uneven += uneven(&block);
        self.uneven -= self.blocks.remove(&id).as_ref().map_or(0, uneven);
        if !block.sections.is_empty() {
            let [first, last] =
                [block.bounds.min, block.bounds.max].map(|at| self.block_at(tiles, at));
            let reach = [id.0 - first.0, last.0 - id.0, (id.1 - first.1).max(last.1 - id.1)];
            self.reach = std::array::from_fn(|way| self.reach[way].max(reach[way]));
            self.blocks.insert(id, block);
        }
    }

    pub fn block_at(&self, tiles: Tiles<'_>, at: Vec2) -> BlockId {
        (tiles.index(Axis::Down, at.y + self.build.radius + SKIN), self.along(tiles, at.x))
    }

    fn along(&self, tiles: Tiles<'_>, x: f32) -> i32 {
        tiles.index(Axis::Across, x).clamp(0, tiles.grid.width() as i32 - 1) / self.width
    }
}
