//! A flood's marks, kept for just the runs of cells that it touched.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cost::{self, ENDLESS};
use super::flood::Tally;
use super::frame::{Frame, RUN, Window};
use super::scratch::{Mark, Scratch};
use crate::map::{Cell, MAX_SIDE};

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
        let marks = scratch.marks.as_chunks_mut::<RUN>().0;
        let runs = scratch.runs.drain(..).map(|run| {
            scratch.in_runs[run as usize] = false;
            std::mem::take(&mut marks[run as usize])
        });
        Self::new(&at, runs, tally)
    }

    fn new(at: &[Cell], marks: impl Iterator<Item = [u64; RUN]>, tally: Tally) -> Self {
        let each = at.iter().copied().map(Window::at);
        let window = each.reduce(Window::joined).unwrap_or(Window::at(Cell::default()));
        let mut places = vec![0; window.area()];
        at.iter().zip(1..).for_each(|(&run, place)| places[window.place(run)] = place);
        Self { window, places, runs: std::iter::once([0; RUN]).chain(marks).collect(), tally }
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
            .filter_map(|cell| Some((self.mark(cell)?.cost(), cell)))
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

/// Each run with its marks, which are small numbers here: 0, or the cost plus one above a byte of
/// directions.
type Saved = (Vec<(Cell, [u64; RUN])>, Tally);

impl Serialize for Reached {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let small = |word| match Mark(word) {
            mark if mark.is_reached() => (mark.cost() + 1) << 8 | u64::from(mark.arrived()),
            _ => 0,
        };
        let runs = self.kept().map(|(run, marks)| (run, marks.map(small))).collect();
        Saved::serialize(&(runs, self.tally), serializer)
    }
}

impl<'de> Deserialize<'de> for Reached {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (runs, tally) = Saved::deserialize(deserializer)?;
        let is_sound = |(run, marks): &(Cell, [u64; RUN])| {
            (run.x as u32) < MAX_SIDE / RUN as u32
                && (run.y as u32) < MAX_SIDE
                && marks.iter().all(|small| small >> 8 <= ENDLESS)
        };
        if !runs.iter().all(is_sound) {
            return Err(D::Error::custom("a flow field is damaged"));
        }
        let mark = |small: u64| match (small >> 8).checked_sub(1) {
            Some(cost) => Mark::new(cost, small as u8).0,
            None => 0,
        };
        let at: Vec<Cell> = runs.iter().map(|&(run, _)| run).collect();
        Ok(Self::new(&at, runs.iter().map(|(_, marks)| marks.map(mark)), tally))
    }
}
