//! A flood's marks, kept for just the runs of cells that it touched.

use super::cost::{self, ENDLESS};
use super::flood::Tally;
use super::frame::{Frame, RUN, Window};
use super::scratch::{Mark, Scratch};
use crate::map::Cell;

/// Runs are placed like cells here, with a column that counts runs.
#[derive(Clone, Debug)]
pub(super) struct Reached {
    /// Holds every run.
    window: Window,
    /// For each run of the window, its place in `runs`, whose first is blank.
    places: Vec<u32>,
    runs: Vec<[u64; RUN]>,
    pub tally: Tally,
}

impl Reached {
    /// Moves the marks out of the scratch space.
    pub fn take(frame: &Frame, scratch: &mut Scratch, tally: Tally) -> Self {
        let in_row = (frame.stride / RUN) as u32;
        let locate = |&run: &u32| Cell::new((run % in_row) as i32, (run / in_row) as i32);
        let at: Vec<Cell> = scratch.runs.iter().map(locate).collect();
        let each = at.iter().copied().map(Window::at);
        let window = each.reduce(Window::joined).unwrap_or(Window::at(Cell::default()));
        let mut places = vec![0; window.area()];
        at.iter().zip(1..).for_each(|(&run, place)| places[window.place(run)] = place);
        let marks = scratch.marks.as_chunks_mut::<RUN>().0;
        let runs = scratch.runs.drain(..).map(|run| {
            scratch.in_runs[run as usize] = false;
            std::mem::take(&mut marks[run as usize])
        });
        Self { window, places, runs: std::iter::once([0; RUN]).chain(runs).collect(), tally }
    }

    #[inline]
    pub fn mark(&self, cell: Cell) -> Option<Mark> {
        let run = Cell::new(cell.x.div_euclid(RUN as i32), cell.y);
        let place = self.window.contains(run).then(|| self.places[self.window.place(run)])?;
        let mark = Mark(self.runs[place as usize][cell.x as usize % RUN]);
        (mark.cost() < self.tally.gave_up_at.unwrap_or(ENDLESS)).then_some(mark)
    }

    #[inline]
    pub fn cost_at(&self, cell: Cell) -> Option<f64> {
        self.mark(cell).map(|mark| cost::in_cells(mark.cost()))
    }

    pub fn count(&self) -> usize {
        let beyond = self.tally.gave_up_at.unwrap_or(ENDLESS);
        self.runs.as_flattened().iter().filter(|&&word| Mark(word).cost() < beyond).count()
    }

    /// Holds every cell reached.
    pub fn bounds(&self) -> Window {
        cells_of(self.window)
    }

    /// Each cell reached, after its cost.
    pub fn cells(&self) -> impl Iterator<Item = (u64, Cell)> {
        let kept = self.window.cells().zip(&self.places).filter(|&(_, &place)| place != 0);
        kept.flat_map(|(run, _)| cells_of(Window::at(run)).cells())
            .filter_map(|cell| Some((self.mark(cell)?.cost(), cell)))
    }
}

fn cells_of(Window { min, max }: Window) -> Window {
    let run = RUN as i32;
    Window { min: Cell::new(min.x * run, min.y), max: Cell::new((max.x + 1) * run - 1, max.y) }
}
