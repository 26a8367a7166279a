//! What is left of a body's way, as segments that say how each part is travelled.

use super::bodies::route::SegmentKind;
use super::{Motion, MoveMode, Slot};
use crate::nav::platforms::{PathBuilder, PathSegment, PathSegmentKind};

impl Motion {
    /// The first starts where the body is.
    pub fn path_segments(&self, slot: Slot) -> Vec<PathSegment> {
        let mut path = PathBuilder::new(self.position(slot));
        match &self.side {
            Some(side) if self.mode(slot) == MoveMode::SideView => {
                side.state(slot).journey.iter().for_each(|journey| journey.draw(&mut path));
            }
            _ => {
                let body = self.bodies.body(slot);
                if body.is_walking() {
                    path.line(PathSegmentKind::Walk, body.waypoint());
                }
                for segment in self.bodies.path_state(slot).route.segments() {
                    let is_link = segment.kind == SegmentKind::Link;
                    let kind = if is_link { PathSegmentKind::Link } else { PathSegmentKind::Walk };
                    path.line(kind, segment.end);
                }
            }
        }
        path.segments()
    }
}
