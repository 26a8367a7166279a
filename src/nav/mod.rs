//! Paths, fills, flow fields and lines of sight: pure functions of a grid.
//!
//! A step goes to one of eight neighbours. It costs 1, or √2 on a diagonal, plus the cost of the
//! cell entered, and a diagonal needs both cells beside it open.
//!
//! ```
//! use npcsim::map::{Cell, Grid, Tile};
//! use npcsim::nav::{Goal, NavGrid, Search};
//!
//! let pillar = |cell| if cell == Cell::new(2, 0) { Tile::WALL } else { Tile::FLOOR };
//! let mut nav = NavGrid::new(Grid::from_fn(5, 2, 32.0, pillar)?);
//! let route = nav.find_path(Cell::new(1, 0), Goal::Cell(Cell::new(3, 0)), &Search::default());
//! assert_eq!(route.path().map(|path| path.cost()), Some(4.0));
//! # Ok::<(), npcsim::Error>(())
//! ```

mod cache;
mod chokepoints;
mod cost;
mod direction;
mod edits;
mod fields;
mod grid;
mod ground;
mod hierarchy;
mod lines;
mod links;
mod nearest;
mod originals;
mod paces;
pub(crate) mod platforms;
mod query;
mod regions;
mod scen;
mod search;
mod sound;
mod tables;
#[cfg(test)]
mod tests;
mod tuning;
#[cfg(test)]
mod upkeep;
mod window;

pub(crate) use chokepoints::CrossSection;
pub use cost::{ExtraCost, NEAR_WALL_COST};
pub use edits::NavEdits;
pub use fields::fill::Fill;
pub use fields::flow_field::FlowField;
pub use grid::NavGrid;
pub(crate) use ground::Ground;
pub(crate) use hierarchy::itinerary::Itinerary;
pub(crate) use hierarchy::stretch::Stretch;
pub use links::LinkId;
pub use query::{Agent, Goal, Search};
pub use scen::Trial;
pub use search::path::{Path, Route, simplify_path};
pub(crate) use sound::Noise;
