//! A flood's labels, kept for just the runs of cells that it touched.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::map::{Cell, MAX_SIDE};
use crate::nav::cost::{CostScale, INFINITE};
use crate::nav::query::Search;
use crate::nav::search::buffers::{CostLabel, SearchBuffers};
use crate::nav::search::flood::{FloodLimits, FloodOutcome, flood};
use crate::nav::search::graph::ClosureGraph;
use crate::nav::tables::hops::Hops;
use crate::nav::tables::layout::{RUN, TableLayout};
use crate::nav::tables::step_table::StepTable;
use crate::nav::window::Window;

/// A run is [`RUN`] cells of a row. It is addressed as a `Cell` whose `x` counts runs, not cells.
#[derive(Clone, Debug)]
pub(in crate::nav) struct CostMap {
    /// Holds every run.
    window: Window,
    /// For each run of the window, its place in `runs`, whose first is blank.
    places: Vec<u32>,
    runs: Vec<[u64; RUN]>,
    outcome: FloodOutcome,
    /// For each cell whose way is through a link, the link's other cell.
    links: BTreeMap<Cell, Cell>,
    scale: CostScale,
}

impl CostMap {
    /// The cost of walking from the nearest of `seeds` to each cell, or if `INWARD` from each cell
    /// to the nearest seed, where that is at most `max_cost`.
    pub fn flood<const INWARD: bool>(
        table: &StepTable,
        hops: Hops<'_>,
        buffers: &mut SearchBuffers,
        seeds: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> Self {
        let (layout, scale) = (table.layout(), table.key().scale);
        let most = max_cost.map_or(Some(INFINITE), |cells| scale.at_most(cells));
        let seeds: Vec<usize> =
            seeds.iter().filter(|_| most.is_some()).map(|&seed| layout.index(seed)).collect();
        let limits = FloodLimits { cost: most.unwrap_or(0), work: options.most_work() };
        let outcome = if options.has_closures() {
            flood::<INWARD, _>(
                layout,
                ClosureGraph::new(table, options),
                hops,
                buffers,
                &seeds,
                limits,
            )
        } else {
            flood::<INWARD, _>(layout, table, hops, buffers, &seeds, limits)
        };
        let mut costs = Self { scale, ..Self::take(layout, buffers, outcome) };
        let is_final = |cell| costs.label(cell).is_some_and(|label| label.arrived() == 0);
        let links = buffers.came_by.drain().filter(|(cell, _)| is_final(*cell));
        costs.links = links.map(|(cell, (other, _))| (cell, other)).collect();
        costs
    }

    pub fn scale(&self) -> CostScale {
        self.scale
    }

    /// The other cell of the link through which a cell was reached.
    #[inline]
    pub fn link_at(&self, cell: Cell) -> Option<Cell> {
        self.links.get(&cell).copied()
    }

    pub fn outcome(&self) -> FloodOutcome {
        self.outcome
    }

    /// Moves the labels out of the search buffers.
    fn take(layout: &TableLayout, buffers: &mut SearchBuffers, outcome: FloodOutcome) -> Self {
        let in_row = (layout.stride() / RUN) as u32;
        let locate = |&run: &u32| Cell::new((run % in_row) as i32, (run / in_row) as i32);
        let at: Vec<Cell> = buffers.runs.iter().map(locate).collect();
        let labels = buffers.labels.as_chunks_mut::<RUN>().0;
        let runs = buffers.runs.drain(..).map(|run| {
            buffers.in_runs[run as usize] = false;
            std::mem::take(&mut labels[run as usize])
        });
        Self::new(&at, runs, outcome)
    }

    fn new(at: &[Cell], labels: impl Iterator<Item = [u64; RUN]>, outcome: FloodOutcome) -> Self {
        let each = at.iter().copied().map(Window::at);
        let window = each.reduce(Window::joined).unwrap_or(Window::at(Cell::default()));
        let mut places = vec![0; window.area()];
        at.iter().zip(1..).for_each(|(&run, place)| places[window.place(run)] = place);
        Self {
            window,
            places,
            runs: std::iter::once([0; RUN]).chain(labels).collect(),
            outcome,
            links: BTreeMap::new(),
            scale: CostScale::PLAIN,
        }
    }

    #[inline]
    pub fn label(&self, cell: Cell) -> Option<CostLabel> {
        let run = Cell::new(cell.x.div_euclid(RUN as i32), cell.y);
        let place = self.window.contains(run).then(|| self.places[self.window.place(run)])?;
        let label = CostLabel::from_bits(self.runs[place as usize][cell.x as usize % RUN]);
        (label.cost() < self.outcome.gave_up_at.unwrap_or(INFINITE)).then_some(label)
    }

    #[inline]
    pub fn cost_at(&self, cell: Cell) -> Option<f64> {
        self.label(cell).map(|label| self.scale.in_cells(label.cost()))
    }

    pub fn count(&self) -> usize {
        let beyond = self.outcome.gave_up_at.unwrap_or(INFINITE);
        self.runs
            .as_flattened()
            .iter()
            .filter(|&&word| CostLabel::from_bits(word).cost() < beyond)
            .count()
    }

    /// No fewer than [`count`](Self::count), and known at once.
    pub fn capacity(&self) -> usize {
        self.runs.len() * RUN
    }

    /// Holds every cell reached.
    pub fn bounds(&self) -> Window {
        cells_of(self.window)
    }

    /// Each cell reached, after its cost.
    pub fn cells(&self) -> impl Iterator<Item = (u64, Cell)> {
        self.kept()
            .flat_map(|(run, _)| cells_of(Window::at(run)).cells())
            .filter_map(|cell| Some((self.label(cell)?.cost(), cell)))
    }

    fn kept(&self) -> impl Iterator<Item = (Cell, &[u64; RUN])> {
        let kept = self.window.cells().zip(&self.places).filter(|&(_, &place)| place != 0);
        kept.map(|(run, &place)| (run, &self.runs[place as usize]))
    }
}

fn cells_of(Window { min, max }: Window) -> Window {
    let run = RUN as i32;
    Window { min: Cell::new(min.x * run, min.y), max: Cell::new((max.x + 1) * run - 1, max.y) }
}

/// Each run with its labels, packed to be short in a save: 0 for a cell not reached, and otherwise
/// `(cost + 1) << 8 | directions`.
type Saved = (Vec<(Cell, [u64; RUN])>, FloodOutcome, BTreeMap<Cell, Cell>, CostScale);

impl Serialize for CostMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let small = |word| match CostLabel::from_bits(word) {
            label if label.is_reached() => (label.cost() + 1) << 8 | u64::from(label.arrived()),
            _ => 0,
        };
        let runs = self.kept().map(|(run, labels)| (run, labels.map(small))).collect();
        Saved::serialize(&(runs, self.outcome, self.links.clone(), self.scale), serializer)
    }
}

impl<'de> Deserialize<'de> for CostMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (runs, outcome, links, scale) = Saved::deserialize(deserializer)?;
        let is_valid = |(run, labels): &(Cell, [u64; RUN])| {
            (run.x as u32) < MAX_SIDE / RUN as u32
                && (run.y as u32) < MAX_SIDE
                && labels.iter().all(|small| small >> 8 <= INFINITE)
        };
        if !runs.iter().all(is_valid) || scale < CostScale::PLAIN {
            return Err(D::Error::custom("a flow field is damaged"));
        }
        let label = |small: u64| match (small >> 8).checked_sub(1) {
            Some(cost) => CostLabel::new(cost, small as u8).bits(),
            None => 0,
        };
        let at: Vec<Cell> = runs.iter().map(|&(run, _)| run).collect();
        Ok(Self {
            links,
            scale,
            ..Self::new(&at, runs.iter().map(|(_, labels)| labels.map(label)), outcome)
        })
    }
}
