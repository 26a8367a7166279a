//! A path as a host, a script or the viewer sees it: a list of walks, jumps, climbs and so on.

use super::moves::{Move, Way};
use super::tuning::{DROP, SKIN};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::search::path::Path;
use crate::value::Value;

/// How a part of a path is travelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathSegmentKind {
    /// Over open ground, or for a body that flies, through the air.
    Walk,
    /// Through the air from a take-off.
    Jump,
    /// Off a ledge, or through a one-way floor.
    Fall,
    /// Up or down a ladder.
    Ladder,
    /// From a link's entry to its exit.
    Link,
}

impl PathSegmentKind {
    /// The name that scripts see, such as `jump`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::Jump => "jump",
            Self::Fall => "fall",
            Self::Ladder => "ladder",
            Self::Link => "link",
        }
    }
}

/// A part of a path. It starts where the one before it ends.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathSegment {
    /// How it is travelled.
    pub kind: PathSegmentKind,
    /// Where the body's centre goes, with both ends. A walk has its corners, and a jump or a fall
    /// has its arc, as a point for each tick.
    pub points: Vec<Vec2>,
}

impl PathSegment {
    /// As scripts and hosts get it.
    pub(crate) fn to_value(&self) -> Value {
        let points = Value::List(self.points.iter().map(|&point| point.into()).collect());
        Value::table([("kind", self.kind.name().into()), ("points", points)])
    }

    /// The ends of each segment of a path, and the corners of its walks.
    pub(crate) fn corners(path: &[Self]) -> Vec<Vec2> {
        let mut corners = Vec::from_iter(path.first().map(|first| first.points[0]));
        for Self { kind, points } in path {
            let first = if *kind == PathSegmentKind::Walk { 1 } else { points.len() - 1 };
            corners.extend(&points[first..]);
        }
        corners
    }
}

/// Joins the pieces of a path into segments.
pub(crate) struct PathBuilder {
    segments: Vec<PathSegment>,
    at: Vec2,
}

impl PathBuilder {
    pub fn new(from: Vec2) -> Self {
        Self { segments: Vec::new(), at: from }
    }

    /// Goes on in a straight line. Walks that follow each other are one segment, as are climbs.
    pub fn line(&mut self, kind: PathSegmentKind, to: Vec2) {
        if self.at.distance(to) <= DROP + SKIN {
            return;
        }
        match self.segments.last_mut() {
            Some(last) if last.kind == kind && kind != PathSegmentKind::Link => {
                let (before, onward) = (self.at - last.points[last.points.len() - 2], to - self.at);
                if before.cross(onward) == 0.0 && before.dot(onward) > 0.0 {
                    last.points.pop();
                }
                last.points.push(to);
            }
            _ => self.segments.push(PathSegment { kind, points: vec![self.at, to] }),
        }
        self.at = to;
    }

    /// Walks to the start of a move, and makes it.
    pub fn walk_and_make(&mut self, leg: &Move) {
        self.line(PathSegmentKind::Walk, leg.from);
        self.finish(leg, 0);
    }

    /// Makes what is left of a move after so many of its ticks.
    pub fn finish(&mut self, leg: &Move, ticks: usize) {
        match &leg.way {
            Way::Walk => self.line(PathSegmentKind::Walk, leg.to),
            Way::Climb => self.line(PathSegmentKind::Ladder, leg.to),
            Way::Link(_) => self.line(PathSegmentKind::Link, leg.to),
            Way::Flight { track, .. } => {
                let is_jump = track.fall < 0.0;
                let kind = if is_jump { PathSegmentKind::Jump } else { PathSegmentKind::Fall };
                let (track, run_up) = (track.points(), leg.run_up());
                if ticks < run_up {
                    self.line(PathSegmentKind::Walk, track[run_up]);
                }
                let rest = track.iter().skip(ticks.max(run_up).saturating_add(1)).copied();
                let points: Vec<Vec2> = [self.at].into_iter().chain(rest).collect();
                if let [_, .., end] = points[..] {
                    self.segments.push(PathSegment { kind, points });
                    self.at = end;
                }
            }
        }
    }

    /// Follows a path over the grid, whose links lie between its walks.
    pub fn follow(&mut self, path: &Path, point: impl Fn(Cell) -> Vec2) {
        for (index, walk) in path.walks().enumerate() {
            for (corner, &cell) in walk.iter().enumerate() {
                let is_exit = index > 0 && corner == 0;
                let kind = if is_exit { PathSegmentKind::Link } else { PathSegmentKind::Walk };
                self.line(kind, point(cell));
            }
        }
    }

    pub fn segments(self) -> Vec<PathSegment> {
        self.segments
    }
}
