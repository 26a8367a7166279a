//! LDtk projects. [`schema`] has the parts of the file that are read, [`project`] places the
//! levels, [`values`] says what an IntGrid's values are, and [`level`] paints them.

mod level;
mod project;
mod schema;
mod values;

pub(super) use project::{Reader, is_project};
pub(super) use values::check_legend;
