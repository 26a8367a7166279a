//! LDtk projects. [`schema`] has the parts of the file that are read, [`project`] places the
//! levels, [`values`] says what an IntGrid's values are, and [`level`] paints them.

mod level;
mod project;
#[cfg(feature = "cli")]
mod scenery;
mod schema;
mod values;

pub(super) use project::{Reader, is_project};
#[cfg(feature = "cli")]
pub(super) use scenery::draw;
pub(super) use values::check_legend;
