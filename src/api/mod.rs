//! What scripts can call: `npc` and its `params`, and the globals `world` and `game`.

mod actions;
mod call;
mod claims;
mod fields;
mod flock;
mod game;
mod install;
mod links;
mod meters;
mod navigation;
mod objects;
mod orders;
mod params;
mod referent;
mod segments;
mod senses;
mod spots;
#[cfg(test)]
mod tests;
mod world;

pub use self::game::Game;
pub(crate) use self::game::{Answer, GameCell, StandIn, load_stand_in};
pub(crate) use self::install::install;
