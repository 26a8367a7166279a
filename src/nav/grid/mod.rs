//! [`NavGrid`]: it owns the tiles and the tables, and hands each query what that needs.

mod edit;

use std::fmt;

use super::cache::TableCache;
use super::cost::{self, CostScale};
use super::fields::cost_map::CostMap;
use super::fields::fill::Fill;
use super::fields::flow_field::FlowField;
use super::ground::{Ground, MeasuredGrid};
use super::hierarchy::itinerary::Itinerary;
use super::hierarchy::stretch::{Stretch, find_stretch};
use super::links::LinkId;
use super::nearest::{nearest, rank};
use super::originals::Originals;
use super::paces::Paces;
use super::platforms::{Build, Level, Levels};
use super::query::{Agent, Goal, Search};
use super::search::buffers::SearchBuffers;
use super::search::find::{are_connected, find_path, reachable_regions};
use super::search::graph::steps_from;
use super::search::landmarks::LandmarkCache;
use super::search::link_bound::may_beat;
use super::search::path::{Path, Route};
use super::search::straighten::straighten;
use super::tables::hops::Hops;
use super::tables::layout::TableLayout;
use super::tables::passability::TableKey;
use super::tables::step_table::StepTable;
use super::tuning::{LOCAL_SOUND_CELLS, LOCAL_SOUND_SHARE, MOST_SMALL_MAP_CELLS, NEAREST_BY_RINGS};
use super::window::Window;
use crate::map::{Cell, Grid, Link, MAX_SIDE, Terrain, Tile};
use crate::math::Vec2;
use crate::source::Result;

/// A grid, with all that is derived from it to make queries fast.
///
/// Tables are built when a query first needs them, which is why queries take `&mut self`. No result
/// and no count of work depends on when that was. To search on several threads, clone it.
#[derive(Clone)]
pub struct NavGrid {
    cells: MeasuredGrid,
    originals: Originals,
    paces: Paces,
    tables: TableCache,
    landmarks: LandmarkCache,
    levels: Levels,
    buffers: SearchBuffers,
    revision: u64,
    searches: u64,
    last_work: u64,
}

impl NavGrid {
    /// Takes a grid, and measures its clearance.
    pub fn new(grid: Grid) -> Self {
        let layout = TableLayout::of(&grid);
        let paces = Paces::of(&grid);
        Self {
            originals: Originals::default(),
            tables: TableCache::new(layout, paces.scale()),
            paces,
            landmarks: LandmarkCache::default(),
            levels: Levels::default(),
            buffers: SearchBuffers::new(&layout),
            revision: 0,
            searches: 0,
            last_work: 0,
            cells: MeasuredGrid::new(grid),
        }
    }

    /// The tiles as they are now.
    #[inline]
    pub fn grid(&self) -> &Grid {
        self.cells.grid()
    }

    /// The platforms of a side view, and the ways between them for one build of body.
    pub(crate) fn level(&mut self, build: Build) -> Level<'_> {
        self.levels.get(self.cells.grid(), self.tables.links(), build)
    }

    /// The work of the last path search, fill or flow field. A unit takes 10 to 30 ns. The count is
    /// the same on every machine, and leaves out the building of tables.
    pub fn last_work(&self) -> u32 {
        cost::saturated(self.last_work)
    }

    /// How many path searches and flow fields have been asked for.
    pub fn searches(&self) -> u64 {
        self.searches
    }

    /// A cheapest path. A start in a wall moves to the nearest open cell first.
    ///
    /// Which of several equally cheap paths it is depends only on the tiles as they are now.
    pub fn find_path(&mut self, from: Cell, goal: Goal<'_>, options: &Search<'_>) -> Route {
        self.searches += 1;
        let last_link_id = self.last_link_id();
        let tables = self.tables.with_regions(self.cells.grid(), options);
        let (route, work) = find_path(
            tables,
            &mut self.buffers,
            || self.landmarks.get(tables, self.cells.grid(), &self.originals, last_link_id),
            from,
            goal,
            options,
        );
        self.last_work = work;
        route
    }

    /// The first stretch of a way that is nearly the cheapest, for about the work of a short search
    /// however long the way is. It keeps to the `itinerary` of the last stretch while that serves.
    pub(crate) fn find_stretch(
        &mut self,
        from: Cell,
        to: Cell,
        agent: Agent,
        itinerary: Option<&Itinerary>,
    ) -> Option<Stretch> {
        self.searches += 1;
        let tables = self.tables.with_hierarchy(self.cells.grid(), agent);
        let (stretch, work) = find_stretch(tables, &mut self.buffers, (from, to, agent), itinerary);
        self.last_work = work;
        stretch
    }

    /// Whether a search can be long enough that a walker is better served in stretches.
    pub(crate) fn is_large(&self) -> bool {
        Window::of(self.grid()).area() > MOST_SMALL_MAP_CELLS
    }

    /// [`prepare`](Self::prepare), and on a large map what the first stretch would build as well.
    pub(crate) fn prepare_walks(&mut self, agent: Agent) {
        self.prepare(&Search::by(agent));
        if self.is_large() {
            self.tables.with_hierarchy(self.cells.grid(), agent);
            self.buffers.touch();
        }
    }

    /// Whether [`find_path`](Self::find_path) would find a way from `a` to `b`. It does not search.
    pub fn connected(&mut self, a: Cell, b: Cell, agent: Agent) -> bool {
        let grid = self.cells.grid();
        self.tables.share_a_region(grid, agent, a, b)
            || are_connected(self.tables.with_regions(grid, &Search::by(agent)), a, b)
    }

    /// A test of whether any of `starts` is [`connected`](Self::connected) to a cell.
    pub(crate) fn connected_from<I: Iterator<Item = Cell>>(
        &mut self,
        starts: I,
        agent: Agent,
    ) -> impl Fn(Cell) -> bool + use<'_, I> {
        let tables = self.tables.with_regions(self.cells.grid(), &Search::by(agent));
        let region = move |cell| tables.regions.of(tables.steps, cell);
        let mut homes: Vec<(Option<u32>, Cell)> = Vec::new();
        for start in starts {
            let own = region(start);
            if own.is_none() || homes.iter().all(|home| home.0 != own) {
                homes.push((own, start));
            }
        }
        move |cell| {
            let own = region(cell);
            (own.is_some() && homes.iter().any(|home| home.0 == own))
                || homes.iter().any(|home| are_connected(tables, home.1, cell))
        }
    }

    /// Builds now the tables that the first long search under `options` would build, so that the
    /// pause falls where you choose. It changes no result.
    pub fn prepare(&mut self, options: &Search<'_>) {
        let last_link_id = self.last_link_id();
        let tables = self.tables.with_regions(self.cells.grid(), options);
        tables.short_cuts();
        self.landmarks.get(tables, self.cells.grid(), &self.originals, last_link_id);
    }

    /// Each legal step from a cell, with its cost, clockwise from the right and then through links.
    ///
    /// There are none from a wall. There are from an end-only cell, since a path may start on one:
    /// a search of your own must not go on from any other.
    pub fn steps(
        &mut self,
        from: Cell,
        options: &Search<'_>,
    ) -> impl Iterator<Item = (Cell, f64)> + use<> {
        let (table, hops) = self.tables.with_hops(self.cells.grid(), options);
        steps_from(table, hops, from, options).into_iter()
    }

    /// A path between the same ends as `cells`, which is no dearer under `options` and has fewer
    /// turns where it can. `cells` may be every cell of a path, or just its corners.
    ///
    /// # Errors
    /// If `cells` is empty, or is not a legal path under `options`.
    pub fn straighten_path(&mut self, cells: &[Cell], options: &Search<'_>) -> Result<Path> {
        let (table, hops) = self.tables.with_hops(self.cells.grid(), options);
        straighten(table, hops, cells, options)
    }

    /// The cost of walking from `from` to each cell that costs at most `max_cost`.
    /// A start in a wall moves to the nearest open cell first.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flood_fill(&mut self, from: Cell, max_cost: Option<f64>, options: &Search<'_>) -> Fill {
        let start = self.tables.table(self.cells.grid(), options).start(from);
        Fill::new(self.spread::<false>(start.as_slice(), max_cost, options))
    }

    /// The way to the nearest of `goals` from each cell where that costs at most `max_cost`.
    /// A goal in a wall is left out.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flow_field(
        &mut self,
        goals: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> FlowField {
        self.searches += 1;
        let table = self.tables.table(self.cells.grid(), options);
        let arrivals = goals.iter().flat_map(|&goal| table.arrivals(goal).cells());
        let seeds: Vec<Cell> = arrivals.filter(|&cell| !table.node_at(cell).is_blocked()).collect();
        FlowField::new(self.spread::<true>(&seeds, max_cost, options), options.agent)
    }

    /// The nearest cell to `from`, as the crow flies and within `radius` cells, that is not solid
    /// and passes `filter`. Of equally near ones, the topmost and then the leftmost.
    pub fn nearest_open(
        &self,
        from: Cell,
        radius: f64,
        filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        self.ground(Terrain::PLAIN).nearest_open(from, radius, filter)
    }

    /// Of the cells to which an agent at `from` has a way, the nearest to `to` as the crow flies.
    pub fn nearest_reachable(&mut self, from: Cell, to: Cell, agent: Agent) -> Option<Cell> {
        let tables = self.tables.with_regions(self.cells.grid(), &Search::by(agent));
        let start = tables.steps.start(from)?;
        let (reached, mut work) = (reachable_regions(tables, start), 1);
        let suits = |region| reached.contains(&region);
        let near = nearest(Window::of(self.cells.grid()), to, NEAREST_BY_RINGS, |cell| {
            work += 1;
            cell == start || tables.regions.of(tables.steps, cell).is_some_and(suits)
        });
        let found = near.or_else(|| {
            let far = tables.regions.nearest(tables.steps, to, suits, &mut work);
            far.into_iter().chain([start]).min_by_key(|&cell| rank(cell, to))
        });
        self.last_work = work;
        found
    }

    /// The link that a path for `agent` takes from one cell to another, with its ends in the order
    /// of travel.
    pub fn link_between(&mut self, from: Cell, to: Cell, agent: Agent) -> Option<(LinkId, Link)> {
        let hop =
            *self.tables.with_hops(self.cells.grid(), &Search::by(agent)).1.between(from, to)?;
        let link = self.tables.links().get(hop.link)?;
        Some((
            hop.link,
            if hop.backwards { Link { from: link.to, to: link.from, ..link } } else { link },
        ))
    }

    /// Whether a link or fast ground could make some way between two cells cheaper than the direct
    /// one, even over open ground.
    pub(crate) fn may_have_short_cut(&mut self, from: Cell, to: Cell, agent: Agent) -> bool {
        if self.tables.scale != CostScale::PLAIN {
            return from.x.abs_diff(to.x).max(from.y.abs_diff(to.y)) > 2;
        }
        self.has_had_links() && {
            let hops = self.tables.with_hops(self.cells.grid(), &Search::by(agent)).1;
            may_beat(hops, from, |cell| cost::octile(cell, to), cost::octile(from, to))
        }
    }

    /// Whether any tile has a pace other than 1.
    #[inline]
    pub(crate) fn has_paces(&self) -> bool {
        !self.paces.is_plain()
    }

    /// The grid as a body with this terrain meets it.
    #[inline]
    pub(crate) fn ground(&self, terrain: Terrain) -> Ground<'_> {
        self.cells.ground(terrain)
    }

    /// Whether an agent can stand at a cell's waypoint.
    pub(crate) fn fits(&mut self, cell: Cell, agent: Agent) -> bool {
        !self.tables.table(self.cells.grid(), &Search::by(agent)).node_at(cell).is_blocked()
    }

    /// The cell from which an agent at `cell` sets off: that one if the agent fits there, else the
    /// nearest from which it covers that one, else the nearest where it fits.
    pub fn start_cell(&mut self, cell: Cell, agent: Agent) -> Option<Cell> {
        self.tables.table(self.cells.grid(), &Search::by(agent)).start(cell)
    }

    /// Whether the line between two points touches no opaque cell, not even at a corner.
    /// It is the same both ways.
    pub fn sees(&self, a: Vec2, b: Vec2) -> bool {
        self.cells.sees(a, b)
    }

    /// One of the first opaque cells that a line touches.
    pub(crate) fn sight_blocker(&self, from: Vec2, to: Vec2) -> Option<Cell> {
        self.cells.sight_blocker(from, to)
    }

    /// Whether a noise goes straight from one point to another.
    pub(super) fn hears(&self, a: Vec2, b: Vec2) -> bool {
        self.cells.hears(a, b)
    }

    /// The first point of the line from `from` to `to` that touches a solid cell, even at a corner.
    /// Off the map is solid. It is `from` if that touches one, or if either end is not finite.
    ///
    /// Open ground is crossed in strides of up to 15 cells.
    pub fn raycast(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        self.cells.raycast(from, to)
    }

    /// Whether a circle can go straight from `a` to `b` without overlapping a solid, costly, slow
    /// or end-only cell. A cell that it overlaps at either end need only not be solid.
    ///
    /// Open ground is crossed in strides of up to 15 cells.
    pub fn can_walk_straight(&self, a: Vec2, b: Vec2, radius: f32) -> bool {
        self.ground(Terrain::PLAIN).can_walk_straight(a, b, radius)
    }

    /// How many whole cells of ground that is not solid lie on every side of a cell, up to 15.
    /// It is 0 on a solid cell and beside one.
    #[inline]
    pub fn clearance(&self, cell: Cell) -> u8 {
        self.ground(Terrain::PLAIN).clearance(cell)
    }

    /// Where an agent stands for a cell of its path: the centre, or if its width is even, the
    /// bottom right corner.
    #[inline]
    pub fn waypoint(&self, cell: Cell, agent: Agent) -> Vec2 {
        self.ground(agent.terrain).waypoint(cell, agent)
    }

    /// How many cells a noise travels to each cell from the nearest of `starts`, up to `range`. The
    /// map counts its cells from the one that comes with it.
    pub(super) fn sound_distances(&mut self, starts: &[Cell], range: f64) -> (Cell, CostMap) {
        let (grid, range) = (self.cells.grid(), range.max(0.0));
        let (all, reach) = (Window::of(grid), range.min(MAX_SIDE.into()) as i32 + 2);
        let around = starts.iter().copied().map(Window::at).reduce(Window::joined);
        let heard = around.unwrap_or(Window::at(all.min)).grown(reach, reach).within(all);
        let local;
        let (origin, table) =
            if all.area() > LOCAL_SOUND_CELLS.max(LOCAL_SOUND_SHARE * heard.area()) {
                let tile = |cell: Cell| {
                    let cell = cell.offset(heard.min.x, heard.min.y);
                    if heard.contains(cell) { grid.tile(cell) } else { Tile::WALL }
                };
                local = StepTable::new(TableKey::SOUND, TableLayout::sized(heard), tile);
                (heard.min, &local)
            } else {
                (all.min, self.tables.table_for(grid, TableKey::SOUND))
            };
        let starts: Vec<Cell> = starts.iter().map(|it| it.offset(-origin.x, -origin.y)).collect();
        let (buffers, plain) = (&mut self.buffers, Search::default());
        (origin, CostMap::flood::<false>(table, Hops::NONE, buffers, &starts, Some(range), &plain))
    }

    fn spread<const INWARD: bool>(
        &mut self,
        seeds: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> CostMap {
        let (table, hops) = self.tables.with_hops(self.cells.grid(), options);
        let costs =
            CostMap::flood::<INWARD>(table, hops, &mut self.buffers, seeds, max_cost, options);
        self.last_work = costs.outcome().work;
        costs
    }

    /// For tests that compare the tables of two grids.
    #[cfg(test)]
    pub(super) fn step_table(&mut self, options: &Search<'_>) -> &StepTable {
        self.tables.table(self.cells.grid(), options)
    }
}

impl fmt::Debug for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavGrid")
            .field("width", &self.grid().width())
            .field("height", &self.grid().height())
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
