//! Finds the flights near a place, so that a traveller need not look at every body in the air.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::SideBody;
use crate::map::Grid;
use crate::math::{Rect, Vec2};
use crate::motion::slot::Slot;

/// The side of a bucket is at least so many pixels and cells: about two jumps.
const BUCKET: (f32, f32) = (192.0, 6.0);

/// The bounds of flights, in square buckets. One that is over may stay until its body's next,
/// and no answer depends on that.
#[derive(Debug)]
pub(super) struct Flights {
    map: Rect,
    buckets_per_px: f32,
    buckets: FxHashMap<(u32, u32), Vec<(Slot, Rect)>>,
    /// No flying body's radius is larger.
    largest: f32,
}

impl Flights {
    pub fn new(grid: &Grid) -> Self {
        let buckets_per_px = BUCKET.0.max(BUCKET.1 * grid.cell_size()).recip();
        Self { map: grid.bounds(), buckets_per_px, buckets: FxHashMap::default(), largest: 0.0 }
    }

    /// Files the latest flight of a body.
    pub fn add(&mut self, states: &[SideBody], slot: Slot) {
        let SideBody { flight, radius, .. } = states[slot.index()];
        self.largest = self.largest.max(radius);
        for key in self.keys(flight) {
            self.buckets.entry(key).or_default().push((slot, flight));
        }
    }

    pub fn remove(&mut self, states: &[SideBody], slot: Slot) {
        for key in self.keys(states[slot.index()].flight) {
            self.buckets.entry(key).and_modify(|bucket| bucket.retain(|it| it.0 != slot));
        }
    }

    /// The bodies that may touch an area in the course of their flights, by slot.
    pub fn near(&self, states: &[SideBody], area: Rect) -> SmallVec<[Slot; 8]> {
        let (mut found, margin) = (SmallVec::new(), Vec2::new(self.largest, self.largest));
        let ((left, top), (right, bottom)) =
            (self.bucket(area.min - margin), self.bucket(area.max + margin));
        for y in top..bottom + 1 {
            for x in left..right + 1 {
                for &(who, bounds) in self.buckets.get(&(x, y)).map_or(&[][..], Vec::as_slice) {
                    if is_within(bounds, area, self.largest)
                        && states[who.index()].passage().is_some()
                        && is_within(bounds, area, states[who.index()].radius)
                        && let Err(place) = found.binary_search(&who)
                    {
                        found.insert(place, who);
                    }
                }
            }
        }
        found
    }

    fn keys(&self, area: Rect) -> impl Iterator<Item = (u32, u32)> + use<> {
        let ((left, top), (right, bottom)) = (self.bucket(area.min), self.bucket(area.max));
        (top..=bottom).flat_map(move |y| (left..=right).map(move |x| (x, y)))
    }

    /// All that is off the map is in the buckets at its edge.
    fn bucket(&self, at: Vec2) -> (u32, u32) {
        let scaled = (self.map.nearest(at) - self.map.min) * self.buckets_per_px;
        (scaled.x as u32, scaled.y as u32)
    }
}

/// Whether two rectangles are less than `room` apart along both axes.
#[inline]
pub(super) fn is_within(a: Rect, b: Rect, room: f32) -> bool {
    (a.min.x < b.max.x + room)
        & (b.min.x < a.max.x + room)
        & (a.min.y < b.max.y + room)
        & (b.min.y < a.max.y + room)
}
