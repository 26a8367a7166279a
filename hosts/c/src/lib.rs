//! npcsim for C: handles, plain structs and statuses over `npcsim::host::Session`. The comments on
//! public items become those of `include/npcsim.h`, which `header/` generates.

// The header states the one rule for pointers that every function shares.
#![allow(clippy::missing_safety_doc)]

// The header has the functions in this order.
mod status;

mod sim;

mod inputs;

mod bodies;
mod events;
mod questions;

mod callbacks;
mod history;
mod pointers;
mod registry;
