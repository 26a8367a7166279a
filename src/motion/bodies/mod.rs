//! The state of every body. Nothing here decides how a body moves.

pub(crate) mod avoidance_state;
pub(crate) mod body;
pub(crate) mod broad_phase;
mod bucket_layout;
mod candidates;
pub(crate) mod definitions;
pub(crate) mod extras;
pub(crate) mod headway;
pub(crate) mod order_book;
pub(crate) mod path_state;
pub(crate) mod registry;
pub(crate) mod route;
pub(crate) mod store;
