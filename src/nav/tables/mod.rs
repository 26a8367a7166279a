//! What is worked out for each cell ahead of a query, and repaired after an edit.

pub(super) mod clearance;
pub(super) mod hops;
pub(super) mod layout;
pub(super) mod node;
pub(super) mod open_runs;
pub(super) mod passability;
pub(super) mod short_cuts;
pub(super) mod step_table;
