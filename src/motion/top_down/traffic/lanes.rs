//! Traffic in passages: keeping right where two can pass, and taking turns where they cannot.
//!
//! A walker that nears a passage claims each of its [`Crossing`]s for its direction, or waits
//! beside the mouth while the other direction holds any. Claims lapse unless renewed, so a jammed
//! or vanished walker holds nothing, and those who meet inside all the same are sorted out by
//! priority.

use serde::{Deserialize, Serialize};

use super::lane_claims::{Claim, Claims};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::{Diversion, LaneWait, PathRequest};
use crate::motion::bodies::store::Bodies;
use crate::motion::crossing::{self, Crossing};
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, LANE_APPROACH, LANE_FORFEIT, LANE_MARGIN, LANE_STAND_OFF, LANE_TURN,
};
use crate::nav::NavGrid;

/// Radii ahead at which a body that keeps right aims, so that it drifts over and does not dart.
const DRIFT: f32 = 3.0;

/// A cross-section on a walker's way, with the claims in its direction and against it.
#[derive(Clone, Copy, Debug)]
struct Ahead {
    section: Crossing,
    ours: Claim,
    theirs: Claim,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lanes {
    claims: Claims,
    #[serde(skip)]
    ahead: Vec<Ahead>,
}

impl Lanes {
    /// Forgets the claims that have lapsed.
    pub fn sweep(&mut self, clock: u32) {
        self.claims.sweep(clock);
    }

    /// Lets a walker go on, perhaps on its own side, or makes it wait. Due at every other periodic
    /// update.
    #[inline]
    pub fn direct(&mut self, bodies: &mut Bodies, nav: &NavGrid, slot: Slot) {
        let (body, grid) = (bodies.body(slot), nav.grid());
        let approach = LANE_APPROACH * body.radius + body.speed * AVOIDANCE_INTERVAL;
        let open =
            f32::from(walk::ground(bodies, slot, nav).clearance(grid.cell_at(body.position)))
                * grid.cell_size();
        if open < approach || body.guided || body.locomotion == Locomotion::Wait {
            self.arbitrate(bodies, nav, slot, approach);
        }
    }

    fn arbitrate(&mut self, bodies: &mut Bodies, nav: &NavGrid, slot: Slot, approach: f32) {
        if bodies.path_state(slot).diversion() == Some(Diversion::BackOff) {
            return;
        }
        let turn = bodies.path_state(slot).lane_wait.as_deref().copied();
        if turn.is_none() && !bodies.is_solid(slot) {
            return set_lane_guide(bodies, slot, None);
        }
        self.ahead.clear();
        let (ours, theirs) = Default::default();
        let mut add = |section| self.ahead.push(Ahead { section, ours, theirs });
        if let Some(turn) = turn {
            add(turn.section);
        }
        crossing::each_ahead(
            walk::ground(bodies, slot, nav),
            walk::legs(bodies, slot),
            bodies.body(slot).radius,
            approach,
            add,
        );
        // In a loop of their own, the waits for memory overlap.
        for ahead in &mut self.ahead {
            [ahead.ours, ahead.theirs] = self.claims.with_and_against(ahead.section);
            if bodies.extras().has_passing()
                && bodies
                    .find(ahead.theirs.latest)
                    .is_some_and(|it| bodies.passes_through(slot, it))
            {
                ahead.theirs = Claim::default();
            }
        }
        let Some(&Ahead { section, .. }) = self.ahead.first() else {
            return set_lane_guide(bodies, slot, None);
        };
        let since = turn.map_or(bodies.now(), |turn| turn.since);
        if self.must_wait(bodies, nav, slot, since) {
            self.wait(bodies, nav, slot, LaneWait { section, since });
        } else {
            self.enter(bodies, nav, slot);
        }
    }

    fn must_wait(&self, bodies: &Bodies, nav: &NavGrid, slot: Slot, since: u32) -> bool {
        let (body, path, clock, first) =
            (bodies.body(slot), bodies.path_state(slot), bodies.now(), self.ahead[0]);
        let is_taken = |&Ahead { section, theirs, .. }: &Ahead| {
            let is_due = theirs.wanted_since < since
                && bodies.clock().seconds_since(theirs.wanted_since) >= LANE_TURN;
            (clock < theirs.held_until || (clock < theirs.wanted_until && is_due))
                && 2.0 * LANE_MARGIN * (body.radius + theirs.radius) > section.width(nav)
        };
        let has_turn = clock < path.lane_until && clock < first.ours.held_until;
        let is_exempt = matches!(path.diversion(), Some(Diversion::Shelter(_)))
            || !bodies.definition(slot).avoid
            || !bodies.definition(slot).solid
            || bodies.definition(slot).player;
        !(has_turn || is_exempt)
            && self.ahead.iter().any(is_taken)
            && first.section.distance(nav, body.position) >= body.radius
    }

    fn update(&mut self, bodies: &Bodies, slot: Slot, change: impl Fn(&mut Claim)) {
        let (radius, who) = (bodies.body(slot).radius, bodies.identity(slot));
        for &Ahead { section, .. } in &self.ahead {
            let claim = self.claims.get_mut(section);
            claim.radius = claim.radius.max(radius);
            claim.latest = who;
            change(claim);
        }
    }

    fn wait(&mut self, bodies: &mut Bodies, nav: &NavGrid, slot: Slot, turn: LaneWait) {
        let (body, clock, until) =
            (bodies.body(slot), bodies.now(), bodies.clock().after(2.0 * AVOIDANCE_INTERVAL));
        self.update(bodies, slot, |claim| {
            if clock >= claim.wanted_until || turn.since <= claim.wanted_since {
                claim.wanted_since = turn.since;
                claim.wanted_until = until;
            }
        });
        // All wait on their right unless they are far to the left, so that one side stays open.
        let (right, width) = (turn.section.way().right(), turn.section.width(nav));
        let offset = body.position - turn.section.middle(nav);
        let out = if offset.dot(right) < -width { -right } else { right };
        let lacking = 0.5 * width + LANE_STAND_OFF * body.radius - offset.dot(out);
        let moved_at = self
            .ahead
            .iter()
            .map(|it| it.theirs.moved_at)
            .fold(walk::moved_at(bodies, slot), u32::max);
        control::pause_walk(bodies, slot, -out, lacking / AVOIDANCE_INTERVAL);
        set_lane_guide(bodies, slot, None);
        bodies.avoidance_mut(slot).moved_at = moved_at;
        let path = bodies.path_state_mut(slot);
        path.lane_until = 0;
        path.lane_wait.get_or_insert_with(|| Box::new(turn));
    }

    fn enter(&mut self, bodies: &mut Bodies, nav: &NavGrid, slot: Slot) {
        let (radius, moved_at) = (bodies.body(slot).radius, walk::moved_at(bodies, slot));
        let mut until = 0;
        if bodies.clock().seconds_since(moved_at) < LANE_FORFEIT {
            until = bodies.clock().after(2.0 * AVOIDANCE_INTERVAL);
            self.update(bodies, slot, |claim| {
                claim.held_until = until;
                claim.moved_at = claim.moved_at.max(moved_at);
            });
        }
        let path = bodies.path_state_mut(slot);
        path.lane_until = until;
        if path.lane_wait.take().is_some() {
            control::resume_walk(bodies, slot);
            let (body, has_asked) = (bodies.body(slot), bodies.path_state(slot).request.is_some());
            if !has_asked
                && !walls::is_straight(
                    walk::ground(bodies, slot, nav),
                    body.position,
                    body.waypoint(),
                    0.6 * radius,
                )
            {
                bodies.request_path(slot, PathRequest::Route);
            }
        }
        let is_shared = self.ahead.iter().any(|it| bodies.now() < it.theirs.held_until);
        let guide = is_shared.then(|| own_side(bodies, nav, slot, self.ahead[0].section));
        set_lane_guide(bodies, slot, guide.flatten());
    }
}

/// A point in the right half of a passage, for a walker whose way would pass to the left of it.
fn own_side(bodies: &Bodies, nav: &NavGrid, slot: Slot, section: Crossing) -> Option<Vec2> {
    let (body, way, width) = (bodies.body(slot), section.way(), section.width(nav));
    let to_middle = section.middle(nav) - body.position;
    let to_mouth = to_middle.dot(way) - 0.5 * nav.grid().cell_size();
    let across = to_middle.dot(way.right()) + (0.25 * width).min(0.5 * width - body.radius);
    let point = body.position + way * to_mouth.max(DRIFT * body.radius) + way.right() * across;
    let goes_on =
        (body.waypoint() - point).dot(way) > 0.0 || !bodies.path_state(slot).route.is_empty();
    let is_open = || {
        to_mouth < 0.0
            || walls::is_straight(
                walk::ground(bodies, slot, nav),
                body.position,
                point,
                0.7 * body.radius,
            )
    };
    (goes_on && (body.waypoint() - body.position).cross(point - body.position) > 0.0 && is_open())
        .then_some(point)
}

/// Going round a crowd at its goal comes before keeping right.
fn set_lane_guide(bodies: &mut Bodies, slot: Slot, guide: Option<Vec2>) {
    let body = bodies.body(slot);
    if (body.guided || guide.is_some()) && !(body.needs_review && bodies.avoidance(slot).gathers) {
        control::set_guide(bodies, slot, guide);
    }
}
