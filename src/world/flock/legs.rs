//! [`Legs`]: a route as the straight lines that a party walks.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use super::band::LegNumber;
use super::context::UpdateContext;
use super::density::samples;
use super::routes::RouteRules;
use crate::map::Cell;
use crate::math::Vec2;

/// The most cells of route that one leg stands for.
const LONGEST_LEG: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Legs {
    /// Never empty.
    corners: Vec<Vec2>,
    /// For each corner, its index among the route's cells, and whether a link is entered there.
    marks: Vec<(usize, bool)>,
    /// In px.
    length: f32,
}

impl Legs {
    /// `links` are the sorted indices of the route's cells at which a link is entered.
    pub fn new(
        cx: &UpdateContext<'_>,
        route: &[Cell],
        links: &[usize],
        rules: &RouteRules,
    ) -> Self {
        let indices = straighten(cx, route, links, rules);
        let mut legs = Self {
            corners: indices.iter().map(|it| cx.nav.waypoint(route[*it], rules.agent)).collect(),
            marks: indices.iter().map(|it| (*it, links.binary_search(it).is_ok())).collect(),
            length: 0.0,
        };
        legs.length = legs.walked().map(|leg| leg[0].distance(leg[1])).sum();
        legs
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// In px.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The ends of each that is not a link.
    pub fn walked(&self) -> impl Iterator<Item = &[Vec2]> {
        self.corners.windows(2).zip(&self.marks).filter(|(_, mark)| !mark.1).map(|(leg, _)| leg)
    }

    /// A unit vector, or zero for no leg.
    #[inline]
    pub fn direction(&self, leg: LegNumber) -> Vec2 {
        let ends = leg.and_then(|it| self.corners.get(usize::from(it.get()) - 1..=it.get().into()));
        ends.map_or(Vec2::ZERO, |ends| (ends[1] - ends[0]).unit())
    }

    /// The place on the legs that stands for the route's cell at an index.
    pub fn abreast_of(&self, index: usize) -> Abreast {
        let next = self.marks.partition_point(|mark| mark.0 < index);
        let is_walked = |leg: usize| leg < self.marks.len() && !self.marks[leg - 1].1;
        // A corner belongs to the leg that leads to it, unless that is a link.
        let leg = (next.max(1)..=next + 1).find(|leg| is_walked(*leg));
        let (corner, mut at) = (self.marks[next].0, self.corners[next]);
        if corner != index {
            let before = self.marks[next - 1].0;
            at =
                self.corners[next - 1].lerp(at, (index - before) as f32 / (corner - before) as f32);
        }
        Abreast { at, leg: leg.and_then(|it| NonZeroU16::new(it.try_into().ok()?)), corner }
    }

    /// The point so far along them, and their direction there. The end legs run on for ever.
    pub fn along(&self, mut distance: f32) -> (Vec2, Vec2) {
        let mut legs = self.walked().peekable();
        while let Some(leg) = legs.next() {
            let (length, way) = (leg[0].distance(leg[1]), (leg[1] - leg[0]).unit());
            if distance <= length || legs.peek().is_none() {
                return (leg[0] + way * distance, way);
            }
            distance -= length;
        }
        (self.corners[self.corners.len() - 1] + Vec2::new(distance, 0.0), Vec2::new(1.0, 0.0))
    }

    /// Whether loaded legs fit a route of so many cells.
    pub fn fits(&self, cells: usize) -> bool {
        self.corners.len() == self.marks.len()
            && self.marks.first().is_some_and(|first| first.0 == 0)
            && self.marks.last().is_some_and(|last| Some(last.0) == cells.checked_sub(1))
            && self.marks.is_sorted_by(|a, b| a.0 < b.0)
    }
}

/// See [`Legs::abreast_of`].
pub(super) struct Abreast {
    pub at: Vec2,
    pub leg: LegNumber,
    /// The index of the route's cell at the next corner, which may be this place.
    pub corner: usize,
}

/// The indices of the cells of a route between which a body can walk straight, past no crowd and
/// no other party's way. Each of `links` is one, and so is the next.
fn straighten(
    cx: &UpdateContext<'_>,
    route: &[Cell],
    links: &[usize],
    rules: &RouteRules,
) -> Vec<usize> {
    let nav = &*cx.nav;
    let is_clear = |from: usize, to: usize| {
        let [from, to] = [from, to].map(|index| nav.waypoint(route[index], rules.agent));
        let is_avoided = |at| rules.avoid.contains(&nav.grid().cell_at(at));
        nav.ground(rules.agent.terrain).can_walk_straight(from, to, cx.metrics.radius)
            && cx.density.crowd_along(nav.grid(), from, to) < 1.0
            && (rules.avoid.is_empty() || !samples(nav.grid(), from, to).any(is_avoided))
    };
    let (mut corners, mut from) = (vec![0], 0);
    while from + 1 < route.len() {
        let end = links.iter().find(|&&entry| entry >= from).map_or(route.len(), |entry| entry + 1);
        // The leg doubles until it is blocked, and the rest is bisected.
        let (mut clear, mut blocked) = (from + 1, end.min(from + LONGEST_LEG));
        let mut grows = true;
        while clear + 1 < blocked {
            let to =
                if grows { (2 * clear - from).min(blocked - 1) } else { clear.midpoint(blocked) };
            if is_clear(from, to) {
                clear = to;
            } else {
                (blocked, grows) = (to, false);
            }
        }
        from = clear;
        corners.push(from);
    }
    corners
}
