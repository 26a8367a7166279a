//! A host's questions about paths that are more than a walk.

use super::bodies::BodyKey;
use super::simulation::Simulation;
use crate::math::Vec2;
use crate::nav::platforms::PathSegment;
use crate::world::paths;

impl Simulation {
    /// What is left of a body's way, from where it is, as walks, jumps, falls, ladders and links.
    /// `None` if it is not in the world.
    pub fn path_segments<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Vec<PathSegment>> {
        Some(self.state.world.motion.path_segments(self.actor(who)?.slot?))
    }

    /// The way that a body would take from where it is to a point, by its own keys, or `None` if
    /// it has none. Under gravity it runs from where the body will land to the ground under `to`.
    pub fn find_path_segments_for<'k>(
        &mut self,
        who: impl Into<BodyKey<'k>>,
        to: Vec2,
    ) -> Option<Vec<PathSegment>> {
        let actor = self.actor(who).filter(|_| to.is_finite())?;
        paths::find(&self.state.world, &mut self.caches.nav, actor, to).map(|(path, _)| path)
    }
}
