//! The way onward from each cell of a corridor.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::band::{Band, LegNumber};
use super::cell_map::CellMap;
use crate::map::{Cell, Grid};
use crate::nav::FlowField;

/// How the next cell is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Onward {
    /// The cell is not in the flow.
    #[default]
    Unknown,
    /// By a step to a neighbour, or by none where the flow ends.
    Step(i8, i8),
    /// On foot or through a link, at the cell that `Flow::far` holds.
    Far,
    Link,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Entry {
    remaining: f32,
    leg: LegNumber,
    onward: Onward,
    has_link_ahead: bool,
}

/// The way on from one cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlowCell {
    pub cell: Cell,
    /// To the goal, in px.
    pub remaining: f32,
    /// The nearest leg of the route.
    pub leg: LegNumber,
    /// Its way takes a link, here or farther on.
    pub has_link_ahead: bool,
    onward: Onward,
    place: usize,
}

impl FlowCell {
    /// Whether the next cell is reached through a link.
    #[inline]
    pub fn takes_link(self) -> bool {
        self.onward == Onward::Link
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Flow {
    entries: CellMap<Entry>,
    /// The next cell, where that is not a step away.
    far: BTreeMap<Cell, Cell>,
    size: usize,
}

impl Flow {
    /// How many cells it covers.
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> Option<FlowCell> {
        self.read(cell, self.entries.place(cell)?)
    }

    #[inline]
    fn read(&self, cell: Cell, place: usize) -> Option<FlowCell> {
        let Entry { remaining, leg, onward, has_link_ahead } = self.entries[place];
        let flow = FlowCell { cell, remaining, leg, has_link_ahead, onward, place };
        (onward != Onward::Unknown).then_some(flow)
    }

    /// The next cell, which where the flow ends is the same one.
    #[inline]
    pub fn next(&self, from: FlowCell) -> FlowCell {
        let next = match from.onward {
            Onward::Step(x, y) => {
                let cell = from.cell.offset(x.into(), y.into());
                let place = self.entries.place_beside(cell, (from.cell, from.place));
                place.and_then(|place| self.read(cell, place))
            }
            _ => self.far.get(&from.cell).and_then(|cell| self.at(*cell)),
        };
        next.unwrap_or(from)
    }

    /// So many steps on, or the flow's end, or the entry of a link.
    #[inline]
    pub fn after(&self, from: FlowCell, steps: usize) -> FlowCell {
        (0..steps).fold(from, |flow, _| if flow.takes_link() { flow } else { self.next(flow) })
    }

    /// Takes in a field over a band, in place of what it had there. From the field's goal,
    /// `beyond` px remain. A cell whose way leaves the band is left out.
    pub fn take(&mut self, field: &FlowField, band: &Band, beyond: f32, grid: &Grid) {
        // For each cell that has been dealt with, the px that remain if it leads to the goal.
        let mut done: CellMap<Option<Option<f32>>> = CellMap::default();
        let mut chain = Vec::new();
        for (start, _) in band.cells() {
            let mut cell = start;
            let mut remaining = loop {
                let place = done.make_place(cell);
                if let Some(known) = done[place] {
                    break known;
                } else if !band.contains(cell) {
                    break None;
                }
                let next = field.step_at(cell);
                chain.push((cell, place, next));
                match next {
                    Some(next) => cell = next,
                    None => break field.cost_at(cell).map(|_| beyond),
                }
            };
            while let Some((cell, place, next)) = chain.pop() {
                let step = (next.unwrap_or(cell), field.exit_at(cell).is_some());
                remaining = remaining.map(|after| self.set(cell, step, after, grid));
                done[place] = Some(remaining);
            }
        }
        for (cell, leg) in band.cells() {
            if let Some(place) = self.entries.place(cell) {
                self.entries[place].leg = leg;
            }
        }
    }

    /// Leads a new cell to `next`, through a link or not, unless that leads nowhere known.
    pub fn join(&mut self, cell: Cell, (next, takes_link): (Cell, bool), grid: &Grid) {
        if let Some(after) = self.at(next) {
            self.set(cell, (next, takes_link), after.remaining, grid);
        }
    }

    /// `after` is the px that remain from the next cell. Returns those from this one.
    #[inline]
    fn set(&mut self, cell: Cell, (next, is_link): (Cell, bool), after: f32, grid: &Grid) -> f32 {
        let onward = match (next.x - cell.x, next.y - cell.y) {
            _ if is_link => Onward::Link,
            (x @ -1..=1, y @ -1..=1) => Onward::Step(x as i8, y as i8),
            _ => Onward::Far,
        };
        if !matches!(onward, Onward::Step(..)) {
            self.far.insert(cell, next);
        }
        let remaining = after + step_length(grid, cell, next, is_link);
        let has_link_ahead = is_link
            || (!self.far.is_empty() && self.at(next).is_some_and(|next| next.has_link_ahead));
        let place = self.entries.make_place(cell);
        self.size += usize::from(self.entries[place].onward == Onward::Unknown);
        self.entries[place] = Entry { remaining, leg: None, onward, has_link_ahead };
        remaining
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.entries.restore()
    }
}

/// In px. A link counts as one cell.
#[inline]
pub(super) fn step_length(grid: &Grid, from: Cell, to: Cell, is_link: bool) -> f32 {
    if is_link { grid.cell_size() } else { grid.centre(from).distance(grid.centre(to)) }
}
