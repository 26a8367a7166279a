//! The grid, its named places, and the readers of map files.

mod causes;
mod contents;
mod formats;
mod grid;
mod kind_name;
mod legend;
mod level;
mod link;
mod options;
mod place;
mod projection;
mod terrain;
mod tile;

pub(crate) use contents::NpcObject;
pub use contents::{MapObject, Room};
pub(crate) use formats::ascii::{AsciiProblem, read_ascii};
pub(crate) use formats::packed::pack_grid;
#[cfg(feature = "cli")]
pub(crate) use formats::scenery::{Colour, ImageFile, Picture, Scenery};
pub use grid::{Cell, Grid, MAX_SIDE};
pub use kind_name::KindName;
pub use level::Map;
pub use link::Link;
pub use options::MapOptions;
pub(crate) use options::{Caller, DEFAULT_TILE_SIZE};
pub use place::{Area, Place};
pub(crate) use place::{Feature, Places};
pub use projection::Projection;
pub use terrain::Terrain;
pub use tile::{Faces, Tile, TileKind};
