//! What the benchmarks share.

pub mod scenes;
pub mod yardstick;

/// The least of so many measurements, since noise only ever adds.
///
/// # Errors
/// The first that `measure` gives.
pub fn least(runs: usize, mut measure: impl FnMut() -> npcsim::Result<f64>) -> npcsim::Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(measure()?)))
}
