//! Finding routes, and following them to their ends.

pub(crate) mod arrival;
pub(crate) mod chase;
pub(crate) mod corridor;
mod detour;
pub(crate) mod doors;
mod escape;
pub(crate) mod flows;
pub(crate) mod planner;
mod refuge;
pub(crate) mod revalidate;
mod trail;
mod trip;
pub(crate) mod way;
