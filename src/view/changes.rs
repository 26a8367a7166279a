//! Values that change now and then, each kept with the tick from which it holds.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

/// Bytes that an entry takes in the page apart from its value, roughly.
const ENTRY_SIZE: usize = 32;

pub(super) struct ChangeLog<K> {
    /// In order of their ticks.
    entries: Vec<(u32, K, Rc<str>)>,
    current: FxHashMap<K, Rc<str>>,
    /// Each distinct value once: a crowd shares its params.
    values: FxHashSet<Rc<str>>,
    value_bytes: usize,
    /// Changes are kept to within this many ticks, counted from `first`.
    stride: u32,
    first: u32,
    /// The size past which it is thinned.
    most_bytes: usize,
}

impl<K: Clone + Eq + Hash> ChangeLog<K> {
    pub fn new(first: u32, most_bytes: usize) -> Self {
        Self {
            entries: Vec::new(),
            current: FxHashMap::default(),
            values: FxHashSet::default(),
            value_bytes: 0,
            stride: 1,
            first,
            most_bytes,
        }
    }

    pub fn entries(&self) -> &[(u32, K, Rc<str>)] {
        &self.entries
    }

    pub fn stride(&self) -> u32 {
        self.stride
    }

    /// Makes the stride at least so many ticks.
    pub fn widen_stride(&mut self, ticks: u32) {
        self.stride = self.stride.max(ticks);
    }

    /// Roughly, in bytes of the page.
    fn size(&self) -> usize {
        self.entries.len() * ENTRY_SIZE + self.value_bytes
    }

    /// Notes a value, unless it is the one that holds already. Each key starts as `null`.
    pub fn set(&mut self, tick: u32, key: K, value: &str) {
        if self.current.get(&key).map_or("null", |current| current) == value {
            return;
        }
        let value = self.values.get(value).cloned().unwrap_or_else(|| value.into());
        self.count(&value);
        self.current.insert(key.clone(), value.clone());
        self.entries.push((tick, key, value));
    }

    /// The end of the stride in which `tick` lies.
    pub fn round(&self, tick: u32) -> u32 {
        let strides = (tick - self.first).div_ceil(self.stride);
        strides.saturating_mul(self.stride).saturating_add(self.first)
    }

    /// If it is too large, keeps only each key's last change in each stride, and doubles the stride
    /// until that frees a quarter of the room. Returns whether it thinned.
    pub fn thin_if_full(&mut self, now: u32) -> bool {
        if self.size() <= self.most_bytes {
            return false;
        }
        self.thin(now);
        while self.size() > self.most_bytes / 4 * 3 {
            // With only each key's first and last values left, a longer stride would free nothing.
            if self.stride > now - self.first || self.stride == u32::MAX {
                self.most_bytes = self.most_bytes.max(self.size() + self.size() / 2);
                break;
            }
            self.stride = self.stride.saturating_mul(2);
            self.thin(now);
        }
        true
    }

    fn thin(&mut self, now: u32) {
        let mut later = FxHashSet::default();
        let mut entries = std::mem::take(&mut self.entries);
        entries.reverse();
        entries.retain_mut(|(tick, key, _)| {
            *tick = self.round(*tick).min(now);
            later.insert((*tick, key.clone()))
        });
        entries.reverse();
        self.values.clear();
        self.value_bytes = 0;
        entries.iter().for_each(|(_, _, value)| self.count(value));
        self.entries = entries;
    }

    fn count(&mut self, value: &Rc<str>) {
        if self.values.insert(value.clone()) {
            self.value_bytes += value.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinned_log_is_small_and_right_at_the_end_of_every_stride() {
        let (mut changes, truth) = (ChangeLog::new(5, 2000), |tick: u32| (tick / 3).to_string());
        for tick in 5..=5000 {
            changes.set(tick, 'a', &truth(tick));
            changes.thin_if_full(tick);
        }
        assert!(changes.size() <= 2000 && changes.entries.len() > 20);
        for tick in (5..=5000).step_by(changes.stride as usize).chain([5000]) {
            let (_, _, value) = changes.entries.iter().rfind(|entry| entry.0 <= tick).unwrap();
            assert_eq!(**value, truth(tick));
        }
    }
}
