//! Drives `Motion` with no scripts. The rig checks walls, overlap and speed on every tick.

mod chaos;
mod contact;
mod crowds;
mod orders;
mod rig;
mod routes;
mod saving;
mod scenes;
