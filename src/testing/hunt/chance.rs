//! The hunt's own random choices, which draw nothing from the game's streams.

use crate::math::{Dice, Stream};

pub(super) struct Chance {
    dice: Dice,
    stream: Stream,
}

impl Chance {
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { dice: Dice::new(seed), stream: Stream { id: stream, drawn: 0 } }
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        self.dice.fraction(&mut self.stream)
    }

    pub fn happens(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    /// From 0 up to, but not including, `count`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }

    pub fn one_of<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// A number between two, each doubling being as likely as another.
    pub fn spread(&mut self, least: f64, most: f64) -> f64 {
        least * libm::pow(most / least, self.fraction())
    }

    /// An index, given the running totals of the weights. `None` if there are none.
    pub fn weighted(&mut self, totals: &[f64]) -> Option<usize> {
        let point = self.fraction() * totals.last()?;
        Some(totals.partition_point(|total| *total <= point).min(totals.len() - 1))
    }
}

/// What [`Chance::weighted`] takes.
pub(super) fn running_totals(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |total: &mut f64, weight| {
        *total += weight;
        Some(*total)
    };
    weights.scan(0.0, add).collect()
}
