//! Steering forces.
