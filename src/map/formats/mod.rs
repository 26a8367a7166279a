//! A reader for each kind of map. [`load`] chooses one by the ending of a file's name.

pub(super) mod ascii;
mod load;
mod moving_ai;
pub(super) mod packed;
#[cfg(test)]
mod tests;
mod tiled;
