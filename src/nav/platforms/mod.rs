//! The side view's ground: how a body meets tiles, and the graph of the moves that it can make.
//!
//! [`flight`] and [`walking`] say where a body can get to, with the same steps that move it.
//! [`survey`] turns that into the spans and the moves of one block of the map, [`graph`] keeps the
//! blocks of one [`Build`] up to date, and [`hierarchy`] groups them. [`level`] and [`routes`] answer
//! questions about them.

mod build;
mod flight;
mod flood;
mod gap;
mod graph;
mod heights;
mod hierarchy;
mod level;
mod levels;
mod momentum;
mod moves;
mod obstacles;
mod pruning;
mod routes;
mod segment;
mod span;
mod states;
mod stretch;
mod survey;
mod tiles;
mod track;
mod tuning;
mod walking;

pub(crate) use self::build::{Build, fall_step};
pub(crate) use self::gap::NoWay;
pub(crate) use self::hierarchy::Stretches;
pub(crate) use self::level::Level;
pub(crate) use self::levels::Levels;
pub(crate) use self::moves::{Move, Way};
pub(crate) use self::obstacles::{Obstacle, Obstacles};
pub(crate) use self::routes::{Aim, WalkRoute};
pub(crate) use self::segment::PathBuilder;
pub use self::segment::{PathSegment, PathSegmentKind};
pub(crate) use self::tiles::{Axis, Tiles};
pub(crate) use self::tuning::{GRIP, SKIN};
pub(crate) use self::walking::{End, walk, walk_short_of_ledges};
