//! Where searches along a row last ended, so that the next starts there. No result depends on it.

use std::sync::atomic::{AtomicU32, Ordering};

/// A list shorter than this is searched with no hints.
const SHORTEST: usize = 8;
/// Steps from a hint after which a binary search is quicker.
const STEPS: usize = 6;

/// An index for each equal part of the map's width. They are atomic so that a search needs no `&mut`.
#[derive(Debug, Default)]
pub(super) struct Hints {
    indices: Box<[AtomicU32]>,
    left: f32,
    parts_per_px: f32,
}

impl Hints {
    /// Keeps about one part for each item of a list that lies between two xs.
    pub fn fit(&mut self, items: usize, [left, right]: [f32; 2]) {
        if items >= SHORTEST && items > 2 * self.indices.len() {
            let indices: Box<[_]> = (0..items).map(|index| AtomicU32::new(index as u32)).collect();
            *self = Self { indices, left, parts_per_px: items as f32 / (right - left) };
        }
    }

    /// As `partition_point`, for a point near `x`.
    #[inline]
    pub fn partition_point<T>(&self, items: &[T], x: f32, is_before: impl Fn(&T) -> bool) -> usize {
        let Some(hint) = self.indices.get(((x - self.left) * self.parts_per_px) as usize) else {
            return items.partition_point(is_before);
        };
        let start = (hint.load(Ordering::Relaxed) as usize).min(items.len());
        let mut index = start;
        while index < start + STEPS && items.get(index).is_some_and(&is_before) {
            index += 1;
        }
        if index == start {
            while index > 0 && index + STEPS > start && !is_before(&items[index - 1]) {
                index -= 1;
            }
        }
        if index.abs_diff(start) == STEPS {
            index = items.partition_point(is_before);
        }
        hint.store(index as u32, Ordering::Relaxed);
        index
    }
}
