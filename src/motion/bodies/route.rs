//! A planned way to a goal, as a list of segments.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::math::Vec2;

/// How a segment is travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SegmentKind {
    /// In a straight line over open ground. Corners between two of these may be cut.
    Walk,
    /// Through a link, to its exit. The body plans again from there.
    Link,
    /// The last, of no length, on a route that only leads as near to its goal as it can.
    DeadEnd,
    /// The last, of no length, on one stretch of a longer way.
    Onward,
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
    /// How many come before the first that is not a walk.
    walks: u32,
    length: f32,
    /// If it is one stretch of a longer way: an estimate of the pixels after it, and how many before
    /// its end the body asks for the next. Otherwise both are 0.
    beyond: f32,
    notice: f32,
}

impl Route {
    /// `segments` has at least one, and the first starts at `from`.
    pub fn new(mut from: Vec2, segments: Arc<[Segment]>) -> Self {
        let is_walk = |segment: &&Segment| segment.kind == SegmentKind::Walk;
        let walked = |segment: &Segment| {
            std::mem::replace(&mut from, segment.end).distance(segment.end)
                * f32::from(is_walk(&segment))
        };
        let length = segments.iter().map(walked).sum();
        let walks = segments.iter().take_while(is_walk).count() as u32;
        Self { segments: Some(segments), started: 0, walks, length, beyond: 0.0, notice: 0.0 }
    }

    /// Takes note of the pixels that follow a stretch. The next is due `notice` pixels before its end,
    /// but not in its first half. `lead` is the way to the start of the first segment.
    pub fn set_beyond(&mut self, pixels: f32, notice: f32, lead: f32) {
        (self.beyond, self.notice) = (pixels, notice.min(0.5 * (lead + self.length)));
    }

    /// If it is one stretch of a longer way: where it ends, and about how many pixels follow.
    #[inline]
    pub fn stretch_end(&self) -> Option<(Vec2, f32)> {
        let last = self.segments().last().filter(|last| last.kind == SegmentKind::Onward)?;
        Some((last.end, self.beyond))
    }

    /// Whether it is a stretch after which the next is due, given the same `lead` as it is now.
    #[inline]
    pub fn is_running_out(&self, lead: f32) -> bool {
        lead + self.length < self.notice && self.walks().len() + 1 == self.segments().len()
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

    /// Those up to the first link.
    #[inline]
    pub fn walks(&self) -> &[Segment] {
        let range = self.started as usize..self.walks as usize;
        self.segments.as_ref().and_then(|all| all.get(range)).unwrap_or_default()
    }

    /// Whether it ends short of its goal.
    pub fn is_dead_end(&self) -> bool {
        self.segments().last().is_some_and(|last| last.kind == SegmentKind::DeadEnd)
    }

    /// In pixels, of which a link has none, and with the estimate of what follows a stretch.
    #[inline]
    pub fn length(&self) -> f32 {
        self.length + self.beyond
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
