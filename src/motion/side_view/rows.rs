//! The bodies by row of cells, each row sorted from left to right.
//!
//! A walker can then meet only the next body in its row, so one pass over the rows moves nearly
//! everybody. The same order serves to find bodies by place.

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cruise::Cruise;
use super::hints::Hints;
use crate::map::{Grid, MAX_SIDE};
use crate::math::{Rect, Vec2};
use crate::motion::slot::Slot;
use crate::motion::transient::Transient;
use crate::nav::platforms::SKIN;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub who: Slot,
    pub at: Vec2,
    pub radius: f32,
    pub cruise: Cruise,
}

impl Entry {
    /// Whether two bodies are of one size and side by side, so that they touch at twice that.
    pub fn is_like(&self, other: &Self) -> bool {
        self.radius == other.radius && (self.at.y - other.at.y).abs() <= 2.0 * SKIN
    }

    fn is_between(&self, top: f32, bottom: f32) -> bool {
        self.at.y - self.radius < bottom && self.at.y + self.radius > top
    }

    /// Whether its square could reach into a rectangle in one tick of cruising.
    fn may_enter(&self, rect: Rect) -> bool {
        let (left, right) = self.cruise.span(self.at.x);
        self.is_between(rect.min.y, rect.max.y)
            && left - self.radius < rect.max.x
            && right + self.radius > rect.min.x
    }

    fn is_before(&self, x: f32, who: Slot) -> bool {
        self.at.x < x || (self.at.x == x && self.who < who)
    }
}

/// What the bodies of a row cover. It only grows, until it is measured again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Extent {
    top: f32,
    bottom: f32,
    largest: f32,
    smallest: f32,
}

impl Extent {
    const EMPTY: Self = Self { top: f32::MAX, bottom: f32::MIN, largest: 0.0, smallest: f32::MAX };

    fn with(self, entry: &Entry) -> Self {
        Self {
            top: self.top.min(entry.at.y - entry.radius),
            bottom: self.bottom.max(entry.at.y + entry.radius),
            largest: self.largest.max(entry.radius),
            smallest: self.smallest.min(entry.radius),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Row {
    entries: Vec<Entry>,
    extent: Extent,
    /// Whether `extent` may be too large.
    is_extent_stale: bool,
    #[serde(skip)]
    hints: Transient<Hints>,
}

impl Row {
    fn new() -> Self {
        Self {
            entries: Vec::new(),
            extent: Extent::EMPTY,
            is_extent_stale: false,
            hints: Transient::default(),
        }
    }

    /// Where a body at an x is kept, or would be.
    #[inline]
    fn place_of(&self, who: Slot, x: f32) -> usize {
        self.hints.0.partition_point(&self.entries, x, |other| other.is_before(x, who))
    }

    /// The first entry that may touch a rectangle, or the row's length if it is too high or low.
    #[inline]
    fn first_in(&self, min: Vec2, max: Vec2) -> usize {
        if self.extent.top > max.y || self.extent.bottom < min.y {
            return self.entries.len();
        }
        let left = min.x - self.extent.largest;
        self.hints.0.partition_point(&self.entries, left, |entry| entry.at.x < left)
    }
}

/// Where an entry is kept. It holds until a body is added, removed or moved.
#[derive(Clone, Copy)]
pub(crate) struct RowIndex(pub usize, pub usize);

/// What is known of a row as a whole. It only saves looking round each body, and so one body far
/// along the row changes nothing for another.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    /// No body of another row reaches into it.
    pub is_apart: bool,
    /// That, and its bodies are all alike: of one size, and side by side.
    pub is_plain: bool,
    pub largest: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rows {
    /// The map's, and the height of a row.
    bounds: Rect,
    height: f32,
    /// From the top down, as far as the last that holds a body.
    rows: Vec<Row>,
    /// No body's radius is larger.
    largest: f32,
    /// No body has cruised more pixels in a tick.
    fastest: f32,
}

impl Rows {
    pub fn new(grid: &Grid) -> Self {
        Self {
            bounds: grid.bounds(),
            height: grid.cell_size(),
            rows: Vec::new(),
            largest: 0.0,
            fastest: 0.0,
        }
    }

    pub fn insert(&mut self, entry: Entry) {
        let index = self.widen_for(&entry);
        let row = &mut self.rows[index];
        row.hints.0.fit(row.entries.len(), [self.bounds.min.x, self.bounds.max.x]);
        let place = row.place_of(entry.who, entry.at.x);
        row.entries.insert(place, entry);
    }

    /// The row for an entry, with its extent grown to cover that.
    #[inline]
    fn widen_for(&mut self, entry: &Entry) -> usize {
        let index = self.number(entry.at.y);
        self.rows.resize_with(self.rows.len().max(index + 1), Row::new);
        self.rows[index].extent = self.rows[index].extent.with(entry);
        self.largest = self.largest.max(entry.radius);
        index
    }

    #[inline]
    pub fn find(&self, who: Slot, at: Vec2) -> Option<RowIndex> {
        let index = self.number(at.y);
        let row = self.rows.get(index)?;
        let place = row.place_of(who, at.x);
        row.entries
            .get(place)
            .filter(|entry| entry.who == who && entry.at == at)
            .map(|_| RowIndex(index, place))
    }

    pub fn set_cruise(&mut self, RowIndex(row, place): RowIndex, cruise: Cruise) {
        self.rows[row].entries[place].cruise = cruise;
        self.fastest = self.fastest.max(cruise.stride());
    }

    pub fn remove(&mut self, RowIndex(row, place): RowIndex) -> Entry {
        self.rows[row].is_extent_stale = true;
        self.rows[row].entries.remove(place)
    }

    /// Moves a body, whose order must then be read again.
    pub fn shift(&mut self, row_index: RowIndex, to: Vec2) {
        let (number, RowIndex(index, place)) = (self.number(to.y), row_index);
        let row = &mut self.rows[index];
        let entry = Entry { at: to, cruise: Cruise::NONE, ..row.entries[place] };
        let in_order =
            row.entries[..place].last().is_none_or(|left| left.is_before(to.x, entry.who))
                && row
                    .entries
                    .get(place + 1)
                    .is_none_or(|right| entry.is_before(right.at.x, right.who));
        if number != index || !in_order {
            self.remove(row_index);
            return self.insert(entry);
        }
        row.is_extent_stale |= row.entries[place].at.y != to.y;
        row.entries[place] = entry;
        row.extent = row.extent.with(&entry);
    }

    /// The bodies whose squares may touch the rectangle between two corners, and a few more.
    #[inline]
    pub fn around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.rows[self.rows_between(min, max)].iter().flat_map(move |row| {
            row.entries[row.first_in(min, max)..]
                .iter()
                .take_while(move |entry| entry.at.x <= max.x + row.extent.largest)
        })
    }

    /// The entries of each row, from the top down.
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.rows.iter().map(|row| &row.entries[..])
    }

    pub fn row(&self, index: usize) -> &[Entry] {
        &self.rows[index].entries
    }

    /// The entries of each row that reaches between the top and the bottom of a rectangle.
    pub fn rows_in(&self, Rect { min, max }: Rect) -> impl Iterator<Item = &[Entry]> {
        let rows = self.rows[self.rows_between(min, max)].iter();
        rows.filter(move |it| it.extent.top <= max.y && it.extent.bottom >= min.y)
            .map(|it| &it.entries[..])
    }

    /// The farthest across from a body's centre that it can be after a tick of cruising.
    pub fn reach(&self) -> f32 {
        self.largest + self.fastest
    }

    /// Moves each body for which `to` has a place.
    pub fn shift_all(&mut self, to: impl Fn(Slot) -> Option<Vec2>) {
        let (mut rows, mut leaving) = (std::mem::take(&mut self.rows), Vec::new());
        for (index, row) in rows.iter_mut().enumerate() {
            let (mut extent, mut last) = (Extent::EMPTY, None::<Entry>);
            row.entries.retain_mut(|entry| {
                entry.at = to(entry.who).unwrap_or(entry.at);
                let stays = self.number(entry.at.y) == index
                    && last.is_none_or(|last| last.is_before(entry.at.x, entry.who));
                if stays {
                    (extent, last) = (extent.with(entry), Some(*entry));
                } else {
                    leaving.push(*entry);
                }
                stays
            });
            (row.extent, row.is_extent_stale) = (extent, false);
        }
        self.rows = rows;
        let mut entered = Vec::new();
        for entry in leaving {
            let index = self.widen_for(&entry);
            self.rows[index].entries.push(entry);
            entered.extend((entered.last() != Some(&index)).then_some(index));
        }
        entered.sort_unstable();
        entered.dedup();
        // Each row is now a few runs that are in order, which this sort merges.
        for index in entered {
            let by_x =
                |a: &Entry, b: &Entry| a.at.x.partial_cmp(&b.at.x).unwrap_or(Ordering::Equal);
            self.rows[index].entries.sort_by(|a, b| by_x(a, b).then(a.who.cmp(&b.who)));
        }
    }

    /// Takes the cruising bodies that could step into a square off the fast path.
    pub fn interrupt(&mut self, centre: Vec2, half: f32) {
        let (min, max) = (centre - Vec2::new(half, half), centre + Vec2::new(half, half));
        let (rect, stride) = (Rect { min, max }, Vec2::new(self.fastest, 0.0));
        let (min, max, rows) = (min - stride, max + stride, self.rows_between(min, max));
        for row in &mut self.rows[rows] {
            let (first, right) = (row.first_in(min, max), max.x + row.extent.largest);
            let near = row.entries[first..].iter_mut().take_while(|entry| entry.at.x <= right);
            near.filter(|entry| entry.cruise.stride() > 0.0 && entry.may_enter(rect))
                .for_each(|entry| entry.cruise = Cruise::NONE);
        }
    }

    /// The outline of each row, from the top down.
    pub fn outlines(&mut self) -> Vec<Outline> {
        self.measure();
        let mut tops_below: Vec<f32> = vec![f32::MAX; self.rows.len()];
        for index in (1..self.rows.len()).rev() {
            tops_below[index - 1] = tops_below[index].min(self.rows[index].extent.top);
        }
        let mut bottom_above = f32::MIN;
        let outline = |(row, top_below): (&Row, f32)| {
            let Extent { top, bottom, largest, smallest } = row.extent;
            let is_apart = bottom_above <= top && bottom <= top_below;
            let is_level = largest == smallest && bottom - top <= 2.0 * smallest + SKIN;
            bottom_above = bottom_above.max(bottom);
            Outline { is_apart, is_plain: is_apart && is_level, largest }
        };
        self.rows.iter().zip(tops_below).map(outline).collect()
    }

    /// A row's entries, which must be left in order.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [Entry] {
        &mut self.rows[index].entries
    }

    /// Whether a body that is not [like](Entry::is_like) the one at `row_index` may be in its way, if it
    /// goes left (`sign` is -1) or right (1) as far as `to`.
    pub fn meets_unlike(&self, RowIndex(row, place): RowIndex, sign: f32, to: f32) -> bool {
        let me = &self.rows[row].entries[place];
        let (top, bottom, pad) = (me.at.y - me.radius, me.at.y + me.radius, 2.0 * me.radius + SKIN);
        let (left, right) = (me.at.x.min(to) - pad, me.at.x.max(to) + pad);
        self.around(Vec2::new(left, top), Vec2::new(right, bottom)).any(|other| {
            // One in its own row may hide the next one along, however small or high it is.
            let reach = if self.number(other.at.y) == row {
                me.radius + me.radius.max(other.radius)
            } else if other.is_between(top, bottom) {
                me.radius + other.radius
            } else {
                return false;
            };
            !me.is_like(other)
                && (other.at.x - me.at.x) * sign >= 0.0
                && (other.at.x - to) * sign <= reach
        })
    }

    /// How many entries there are, if the rows and their entries are in order.
    pub fn count_if_sorted(&self) -> Option<usize> {
        let sorted = |row: &Row| row.entries.is_sorted_by(|a, b| a.is_before(b.at.x, b.who));
        self.rows.iter().all(sorted).then(|| self.rows.iter().map(|row| row.entries.len()).sum())
    }

    /// The rows whose bodies may reach between the heights of two points.
    #[inline]
    pub fn rows_between(&self, min: Vec2, max: Vec2) -> Range<usize> {
        let end = self.rows.len().min(self.number(max.y + self.largest) + 1);
        self.number(min.y - self.largest).min(end)..end
    }

    /// Drops the empty rows at the bottom, and shrinks the extents of those that bodies have left.
    pub fn measure(&mut self) {
        while self.rows.pop_if(|row| row.entries.is_empty()).is_some() {}
        self.largest = 0.0;
        for row in &mut self.rows {
            if std::mem::take(&mut row.is_extent_stale) {
                row.extent = row.entries.iter().fold(Extent::EMPTY, Extent::with);
            }
            self.largest = self.largest.max(row.extent.largest);
            row.hints.0.fit(row.entries.len(), [self.bounds.min.x, self.bounds.max.x]);
        }
    }

    /// All that is above the map is part of row 0, which does no harm.
    #[inline]
    fn number(&self, y: f32) -> usize {
        (((y - self.bounds.min.y) / self.height) as i32).clamp(0, MAX_SIDE as i32) as usize
    }
}
