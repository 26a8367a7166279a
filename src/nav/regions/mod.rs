//! Connected regions of open cells.

pub(super) mod blocks;
mod union_find;
