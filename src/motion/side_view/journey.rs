//! What a body that plans across platforms keeps while it is on its way.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tuning::FAR_SHIFT;
use crate::math::{Rect, Vec2};
use crate::motion::order::Order;
use crate::motion::slot::Identity;
use crate::nav::platforms::{Move, PathBuilder, PathSegmentKind, Way};

/// It lasts while the body's order needs a route, and until the body is back on the ground.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Journey {
    /// The point or the quarry's place that the route was planned for.
    pub target: Vec2,
    /// Where the body will stand at the end, if it can get there.
    pub goal: Option<Vec2>,
    /// Whether that is at its target, and not only as near as it can get.
    pub is_to_target: bool,
    /// It is not, and the body has yet to say so.
    pub falls_short: bool,
    /// It is a place on the way to a far goal, and the body plans again at `review_at`.
    pub is_stretch: bool,
    /// The body's own speed, for which the route's flights were planned.
    pub speed: f32,
    /// The moves still to make. A walk is left out unless the body turns round after it.
    pub legs: VecDeque<Arc<Move>>,
    /// The map's revision when the route was planned. `None` if it must be planned again.
    pub planned: Option<u64>,
    /// It waits for a [search](super::queue), for the way to `sought`.
    pub is_queued: bool,
    pub sought: Option<Vec2>,
    /// The last place of its quarry whose search is done, to which a chaser goes meanwhile.
    pub found: Option<Vec2>,
    /// The x to walk towards in this tick. With none, the order says, as it does on one platform.
    pub aim: Option<f32>,
    /// The x to which a far chaser walks before it plans again.
    pub cruises_to: Option<f32>,
    pub passage: Option<Passage>,
    /// Who is in its way.
    pub blocker: Option<Identity>,
    /// It stands at the start of a flight, until that is clear.
    pub waits_to_fly: bool,
    /// The ticks at which it next tries to get past a body, and next chooses where to flee or walk.
    pub retry_at: u32,
    pub review_at: u32,
    /// The x to which it steps back for another body, and the tick at which it goes on.
    pub gives_way: Option<(f32, u32)>,
    /// How often it has given way since its last leg.
    pub times_given_way: u8,
}

/// A flight, a climb or a link that is under way. It outlasts the order, so a new one drops nobody in a pit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub leg: Arc<Move>,
    /// Ticks since it began.
    pub tick: usize,
    /// The map's revision when it was last known to be clear.
    pub revision: u64,
}

impl Passage {
    /// Where a flight should be now, and after each tick to come.
    pub fn rest(&self) -> &[Vec2] {
        self.leg.track().get(self.tick..).unwrap_or_default()
    }

    pub fn is_climb(&self) -> bool {
        matches!(self.leg.way, Way::Climb)
    }

    pub fn is_link(&self) -> bool {
        matches!(self.leg.way, Way::Link(_))
    }

    /// Whether it is a flight whose body has yet to leave the ground.
    pub fn is_running_up(&self) -> bool {
        self.leg.run_up() > 0 && self.tick <= self.leg.run_up()
    }
}

impl Journey {
    /// Whether it is queued for a walk.
    pub fn awaits_search(&self, order: &Order) -> bool {
        self.is_queued && matches!(order, Order::GoTo { .. })
    }

    /// Takes in a new order, with its goal if that must queue. Returns whether the body joins the queue.
    /// A goal that has only shifted a little need not, or one that keeps moving would hold the body up.
    pub fn seek(&mut self, at: Vec2, goal: Option<Vec2>) -> bool {
        let is_near = |new: Vec2| new.distance(self.target) < FAR_SHIFT * new.distance(at);
        let goes_on = !self.is_queued && self.goal.is_some() && goal.is_some_and(is_near);
        self.is_stretch &= goes_on;
        self.planned = self.planned.filter(|_| self.is_stretch);
        (self.sought, self.found) = (goal.filter(|_| !goes_on), None);
        self.sought.is_some() && !std::mem::replace(&mut self.is_queued, true)
    }

    /// Takes in that its turn in the queue has come.
    pub fn end_search(&mut self) {
        (self.found, self.is_queued) = (self.sought.take().or(self.found), false);
    }

    /// Takes up to `most` legs of a route that ends at `goal`.
    pub fn set_route(&mut self, goal: Vec2, route: impl Iterator<Item = Arc<Move>>, most: usize) {
        let mut route = route.peekable();
        self.goal = Some(goal);
        self.legs.clear();
        while self.legs.len() < most
            && let Some(leg) = route.next()
        {
            let mut onward = || route.peek().map_or(goal, |next| next.walks_to()).x - leg.to.x;
            if !matches!(leg.way, Way::Walk) || onward() * (leg.to.x - leg.from.x) < 0.0 {
                self.legs.push_back(leg);
            }
        }
    }

    /// Counts a tick of its passage, and gives the pixels to the right for a body at `x`. `None` if
    /// it has none, or has just landed.
    pub fn pass(&mut self, x: f32) -> Option<f32> {
        let passage = self.passage.as_mut()?;
        passage.tick = passage.tick.saturating_add(1);
        match passage.rest() {
            [_] => None,
            rest => Some(rest.first().map_or(0.0, |next| next.x - x)),
        }
    }

    /// Takes in who, if anybody, has stopped its step across.
    pub fn note_met(&mut self, met: Option<Identity>) {
        if !self.waits_to_fly {
            self.blocker = met;
        }
    }

    /// Where each leg still to come starts and ends, and then the goal.
    pub fn points(&self) -> Vec<Vec2> {
        let landing = self.passage.iter().map(|passage| passage.leg.to);
        let legs = self.legs.iter().flat_map(|leg| [leg.from, leg.to]);
        let mut points: Vec<Vec2> = landing.chain(legs).chain(self.goal).collect();
        points.dedup();
        points
    }

    /// Whether the rest of its way from `at` may come within a box. A body that `takes_steps` may walk at
    /// any height between its legs.
    pub fn may_pass(&self, at: Vec2, area: Rect, takes_steps: bool) -> bool {
        let between = |a: Vec2, b: Vec2| Rect { min: a, max: a }.union(Rect { min: b, max: b });
        let walks_by = |from: Vec2, to: Vec2| {
            let level = |it: Vec2| if takes_steps { Vec2::new(it.x, area.min.y) } else { it };
            between(level(from), level(to)).meets(area)
        };
        let (mut at, goal) = (at, self.goal.unwrap_or(at));
        let mut legs = self.passage.iter().map(|passage| &passage.leg).chain(&self.legs);
        legs.any(|leg| {
            let from = std::mem::replace(&mut at, leg.to);
            walks_by(from, leg.walks_to())
                || leg.bounds().union(between(leg.from, leg.to)).meets(area)
        }) || walks_by(at, goal)
            || (!self.is_stretch && between(goal, self.target).meets(area))
    }

    pub fn takes_link(&self) -> bool {
        let mut legs = self.passage.iter().map(|passage| &passage.leg).chain(&self.legs);
        legs.any(|leg| matches!(leg.way, Way::Link(_)))
    }

    /// Adds all that is still to come to a path that starts at the body.
    pub fn draw(&self, path: &mut PathBuilder) {
        self.passage.iter().for_each(|passage| path.finish(&passage.leg, passage.tick));
        self.legs.iter().for_each(|leg| path.walk_and_make(leg));
        self.goal.iter().for_each(|&goal| path.line(PathSegmentKind::Walk, goal));
    }

    /// Whether a loaded journey can go on.
    pub fn is_valid(&self) -> bool {
        let mut legs = self.legs.iter().chain(self.passage.as_ref().map(|passage| &passage.leg));
        let mut numbers =
            self.aim.into_iter().chain(self.cruises_to).chain(self.gives_way.map(|(x, _)| x));
        legs.all(|leg| leg.is_valid())
            && numbers.all(f32::is_finite)
            && [self.goal, self.sought, self.found].into_iter().flatten().all(Vec2::is_finite)
            && self.target.is_finite()
    }
}
