//! Connected regions of open cells.

pub(super) mod blocks;
pub(super) mod union_find;
