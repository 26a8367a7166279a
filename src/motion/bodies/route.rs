//! A planned way to a goal, as a list of segments.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::math::Vec2;

/// How a segment is travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SegmentKind {
    /// In a straight line over open ground. Corners between two of these may be cut.
    Walk,
}

/// A part of a route. It starts where the one before it ends.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub kind: SegmentKind,
    pub end: Vec2,
}

impl Segment {
    pub fn walk(end: Vec2) -> Self {
        Self { kind: SegmentKind::Walk, end }
    }
}

/// The segments that a body has yet to start. The one under way ends at the body's waypoint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Route {
    /// Never edited, so a checkpoint shares it. `None` once all are started.
    segments: Option<Arc<[Segment]>>,
    started: u32,
    length: f32,
}

impl Route {
    /// `segments` has at least one, and the first starts at `from`.
    pub fn new(mut from: Vec2, segments: Arc<[Segment]>) -> Self {
        let ends = segments.iter().map(|segment| segment.end);
        let length = ends.map(|end| std::mem::replace(&mut from, end).distance(end)).sum();
        Self { segments: Some(segments), started: 0, length }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.segments.is_none()
    }

    /// In the order that they are travelled.
    #[inline]
    pub fn segments(&self) -> &[Segment] {
        self.segments.as_ref().and_then(|all| all.get(self.started as usize..)).unwrap_or_default()
    }

    /// In pixels.
    #[inline]
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Takes the next segment, which starts at `from`.
    pub fn advance(&mut self, from: Vec2) -> Option<Segment> {
        let next = *self.segments().first()?;
        self.started += 1;
        self.length = (self.length - from.distance(next.end)).max(0.0);
        if self.segments().is_empty() {
            *self = Self::default();
        }
        Some(next)
    }

    /// Takes note that the next segment now starts so many pixels farther along itself.
    pub fn shorten(&mut self, by: f32) {
        self.length -= by;
    }
}
