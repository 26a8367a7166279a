//! Steering, circle collision, crowd flow and gravity.

pub mod steering;
