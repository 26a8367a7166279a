//! What scripts can call: `npc` and its `params`, and the globals `world` and `game`.

mod actions;
mod call;
mod fields;
mod flock;
mod game;
mod install;
mod meters;
mod navigation;
mod orders;
mod params;
mod senses;
#[cfg(test)]
mod tests;
mod world;

pub use self::game::Game;
pub(crate) use self::game::{Answer, GameCell, StandIn, load_stand_in};
pub(crate) use self::install::install;
