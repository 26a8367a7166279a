//! Flocks: one mind with many bodies. These are the mechanisms, and scripts make the decisions.
//!
//! A [`Flock`] has one [`Activity`], for which its [plan] splits the members into [parties](party).
//! Each party has a [corridor]: a route, and a [flow] over the cells near it. About eight times
//! a second the flock updates: it plans for the parties that need it, and [steers](steering) each
//! member by giving it a desired velocity. Between updates a member costs only what motion spends
//! on it.

mod activity;
mod band;
mod barriers;
mod budget;
mod cache;
mod cell_map;
mod context;
mod corridor;
mod density;
mod destination;
mod detach;
mod flanks;
mod flocks;
mod flow;
mod formation;
mod ground;
mod hiding;
mod legs;
mod member;
mod metrics;
mod party;
mod plan;
mod queue;
mod record;
mod ring;
mod routes;
mod state;
mod steering;
mod stragglers;
mod strangers;
mod tuning;

pub(crate) use self::activity::{Activity, ActivityGoal, ActivityKind, Formation};
pub(crate) use self::barriers::BarrierReport;
pub(crate) use self::density::Density;
pub(crate) use self::flocks::Flocks;
pub(crate) use self::record::ExactFlock;
pub(crate) use self::state::Flock;
