//! Putting shapes onto the grid, whichever editor drew them.

mod canvas;
mod effect;
mod raster;
mod shape;

pub(super) use canvas::{Brush, Canvas, clip, in_cells};
pub(super) use effect::Effect;
pub(super) use raster::{Span, cover};
pub(super) use shape::{Shape, scaled, snapped, union};
