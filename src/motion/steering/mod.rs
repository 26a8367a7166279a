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
mod tuning;

pub(crate) use forces::cell_under;
pub use forces::{
    Boid, alignment, arrive, cohesion, combine, flee, follow_flow, seek, separation, step,
};
pub(crate) use mix::{Flow, Steering};
pub use neighbours::Neighbours;
