//! The costs of many cells at once: flood fills and flow fields.

pub(super) mod cost_map;
pub(super) mod fill;
pub(super) mod flow_field;
