//! A host's questions about paths that are more than a walk.

use super::bodies::BodyKey;
use super::simulation::Simulation;
use crate::nav::platforms::PathSegment;

impl Simulation {
    /// What is left of a body's way, from where it is, as walks, jumps, falls, ladders and links.
    /// `None` if it is not in the world.
    pub fn path_segments<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Vec<PathSegment>> {
        Some(self.state.world.motion.path_segments(self.actor(who)?.slot?))
    }
}
