//! Paths, fills, flow fields and lines of sight: pure functions of a grid.
