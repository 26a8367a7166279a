//! Drives `Motion` with no scripts. The rig checks walls, overlap and speed on every tick.

mod bystanders;
mod chaos;
mod checkpoints;
mod contact;
mod crowds;
mod flows;
mod invariants;
mod level;
mod long_ways;
mod mazes;
mod mixed;
mod orders;
mod placing;
mod reaching;
pub(super) mod rig;
mod routes;
mod saving;
mod scenes;
