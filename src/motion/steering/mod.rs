//! Steering forces: pure functions of a body and what is around it.
//!
//! Each behaviour gives an acceleration, in px/s², towards the velocity that it wants.
//! [`combine`] weighs several, and [`step`] applies the result.
//!
//! ```
//! use npcsim::Vec2;
//! use npcsim::steering::{Boid, arrive, combine, flee, step};
//!
//! let (home, wolf) = (Vec2::new(300.0, 0.0), Vec2::new(150.0, 20.0));
//! let mut sheep = Boid { position: Vec2::ZERO, velocity: Vec2::ZERO, max_speed: 100.0 };
//! for _ in 0..600 {
//!     let forces = [(arrive(sheep, home, 50.0), 1.0), (flee(sheep, wolf, 60.0), 2.0)];
//!     sheep = step(sheep, combine(forces, 800.0), 1.0 / 60.0);
//! }
//! assert!(sheep.position.distance(home) < 1.0);
//! ```

mod forces;
mod mix;
mod neighbours;
#[cfg(test)]
mod tests;

pub(crate) use forces::cell_under;
pub use forces::{
    Boid, alignment, arrive, cohesion, combine, flee, follow_flow, seek, separation, step,
};
pub(crate) use mix::{Flow, Steering};
pub use neighbours::Neighbours;

/// Seconds in which a force would make up the gap to the velocity that it wants. Shorter is
/// twitchy, and overshoots at low tick rates.
const RESPONSE: f32 = 0.125;

/// Seconds from its goal, at full speed, at which a body starts to brake unless told otherwise.
/// Four responses is the least that never overshoots.
const BRAKING: f32 = 4.0 * RESPONSE;

/// Cells. A body off its flow field prefers a way back that it can walk straight, if one is as near.
const WAY_BACK: f64 = 8.0;

/// Pixels within which neighbours count for separation, unless told otherwise: a usual cell.
const CROWDING_RADIUS: f32 = 32.0;

/// The same for alignment and cohesion, which hold a group together only if they see farther.
const FLOCKING_RADIUS: f32 = 96.0;
