//! A* and Dijkstra's search, and the paths that they give.

mod astar;
pub(super) mod buffers;
pub(super) mod find;
pub(super) mod flood;
pub(super) mod goal;
pub(super) mod graph;
pub(super) mod landmarks;
pub(super) mod link_bound;
mod link_distances;
pub(super) mod path;
mod queue;
pub(super) mod straighten;
