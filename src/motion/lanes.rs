//! Traffic in passages: keeping right where two can pass, and taking turns where they cannot.
//!
//! A walker that nears a passage claims each of its [`Gate`]s for its direction, or waits beside
//! the mouth while the other direction holds any. Claims lapse unless renewed, so a jammed or
//! vanished walker holds nothing, and those who meet inside all the same are sorted out by rank.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};
use super::gates::{self, Gate};
use super::tuning::{
    LANE_APPROACH, LANE_FORFEIT, LANE_MARGIN, LANE_STAND_OFF, LANE_TURN, LOOK_INTERVAL,
};
use super::{Slot, walls};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// Radii ahead at which a body that keeps right aims, so that it drifts over and does not dart.
const DRIFT: f32 = 3.0;

/// A walker's place in the queue for a passage.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Turn {
    /// It steps aside to wait, so its way may no longer lead through this.
    gate: Gate,
    since: u32,
}

/// One direction's use of a gate. Each `until` is the tick before which something holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Claim {
    held_until: u32,
    /// When a holder last got nearer to its goal.
    moved_at: u32,
    wanted_until: u32,
    /// When the longest waiter began to wait.
    wanted_since: u32,
    /// The largest body that holds or wants it.
    radius: f32,
}

/// A gate on a walker's way, with the claims in its direction and against it.
#[derive(Clone, Copy, Debug)]
struct Ahead {
    gate: Gate,
    ours: Claim,
    theirs: Claim,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lanes {
    /// By [`Gate::key`], forwards and backwards.
    claims: BTreeMap<u32, [Claim; 2]>,
    #[serde(skip)]
    ahead: Vec<Ahead>,
}

impl Lanes {
    /// Forgets the claims that have lapsed.
    pub fn sweep(&mut self, clock: u32) {
        self.claims.retain(|_, both| {
            for claim in both.iter_mut().filter(|it| clock >= it.held_until.max(it.wanted_until)) {
                *claim = Claim::default();
            }
            both.iter().any(|claim| claim.radius > 0.0)
        });
    }

    /// Lets a walker go on, perhaps on its own side, or makes it wait. Due at every other look.
    #[inline]
    pub fn direct(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Slot) {
        let (body, grid) = (bodies.body(m), nav.grid());
        let approach = LANE_APPROACH * body.radius + body.speed * LOOK_INTERVAL;
        let open = f32::from(nav.clearance(grid.cell_at(body.position))) * grid.cell_size();
        if open < approach || body.guided || body.gait == Gait::Wait {
            self.arbitrate(bodies, nav, m, approach);
        }
    }

    fn arbitrate(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Slot, approach: f32) {
        if bodies.task(m).errand() == Some(Errand::BackOff) {
            return;
        }
        let turn = bodies.task(m).turn.as_deref().copied();
        self.ahead.clear();
        let mut add = |gate: Gate| {
            let both = self.claims.get(&gate.key()).copied().unwrap_or_default();
            let [ours, theirs] =
                [gate.backwards, !gate.backwards].map(|side| both[usize::from(side)]);
            self.ahead.push(Ahead { gate, ours, theirs });
        };
        turn.into_iter().for_each(|turn| add(turn.gate));
        gates::each_ahead(bodies, nav, m, approach, add);
        let Some(&Ahead { gate, .. }) = self.ahead.first() else {
            return bodies.set_lane_guide(m, None);
        };
        let since = turn.map_or(bodies.clock, |turn| turn.since);
        if self.must_wait(bodies, nav, m, since) {
            self.wait(bodies, nav, m, Turn { gate, since });
        } else {
            self.enter(bodies, nav, m);
        }
    }

    fn must_wait(&self, bodies: &Bodies, nav: &NavGrid, m: Slot, since: u32) -> bool {
        let (body, task, clock, first) =
            (bodies.body(m), bodies.task(m), bodies.clock, self.ahead[0]);
        let is_taken = |&Ahead { gate, theirs, .. }: &Ahead| {
            let is_due = theirs.wanted_since < since
                && bodies.seconds_since(theirs.wanted_since) >= LANE_TURN;
            (clock < theirs.held_until || (clock < theirs.wanted_until && is_due))
                && 2.0 * LANE_MARGIN * (body.radius + theirs.radius) > gate.width(nav)
        };
        let has_turn = clock < task.lane_until && clock < first.ours.held_until;
        let is_exempt = matches!(task.errand(), Some(Errand::Shelter(_)))
            || !task.build.avoid
            || task.build.player;
        !(has_turn || is_exempt)
            && self.ahead.iter().any(is_taken)
            && first.gate.distance(nav, body.position) >= body.radius
    }

    fn update(&mut self, radius: f32, change: impl Fn(&mut Claim)) {
        for &Ahead { gate, .. } in &self.ahead {
            let claim =
                &mut self.claims.entry(gate.key()).or_default()[usize::from(gate.backwards)];
            claim.radius = claim.radius.max(radius);
            change(claim);
        }
    }

    fn wait(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Slot, turn: Turn) {
        let (body, clock, until) =
            (bodies.body(m), bodies.clock, bodies.after(2.0 * LOOK_INTERVAL));
        self.update(body.radius, |claim| {
            if clock >= claim.wanted_until || turn.since <= claim.wanted_since {
                (claim.wanted_since, claim.wanted_until) = (turn.since, until);
            }
        });
        // All wait on their right unless they are far to the left, so that one side stays open.
        let (right, width) = (turn.gate.way().right(), turn.gate.width(nav));
        let offset = body.position - turn.gate.middle(nav);
        let out = if offset.dot(right) < -width { -right } else { right };
        let lacking = 0.5 * width + LANE_STAND_OFF * body.radius - offset.dot(out);
        let moved_at =
            self.ahead.iter().map(|it| it.theirs.moved_at).fold(bodies.moved_at(m), u32::max);
        bodies.pause_walk(m, -out, lacking / LOOK_INTERVAL);
        bodies.set_lane_guide(m, None);
        bodies.manners[m.index()].moved_at = moved_at;
        let task = bodies.task_mut(m);
        task.lane_until = 0;
        task.turn.get_or_insert_with(|| Box::new(turn));
    }

    fn enter(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Slot) {
        let (radius, moved_at) = (bodies.body(m).radius, bodies.moved_at(m));
        let mut until = 0;
        if bodies.seconds_since(moved_at) < LANE_FORFEIT {
            until = bodies.after(2.0 * LOOK_INTERVAL);
            self.update(radius, |claim| {
                (claim.held_until, claim.moved_at) = (until, claim.moved_at.max(moved_at))
            });
        }
        let task = bodies.task_mut(m);
        task.lane_until = until;
        if task.turn.take().is_some() {
            bodies.resume_walk(m);
            let (body, has_asked) = (bodies.body(m), bodies.task(m).need.is_some());
            if !has_asked && !walls::is_straight(nav, body.position, body.aim, 0.6 * radius) {
                bodies.request(m, Need::Route);
            }
        }
        let is_shared = self.ahead.iter().any(|it| bodies.clock < it.theirs.held_until);
        let guide = is_shared.then(|| own_side(bodies, nav, m, self.ahead[0].gate));
        bodies.set_lane_guide(m, guide.flatten());
    }
}

/// A point in the right half of a passage, for a walker whose way would pass to the left of it.
fn own_side(bodies: &Bodies, nav: &NavGrid, m: Slot, gate: Gate) -> Option<Vec2> {
    let (body, way, width) = (bodies.body(m), gate.way(), gate.width(nav));
    let to_middle = gate.middle(nav) - body.position;
    let to_mouth = to_middle.dot(way) - 0.5 * nav.grid().cell_size();
    let across = to_middle.dot(way.right()) + (0.25 * width).min(0.5 * width - body.radius);
    let point = body.position + way * to_mouth.max(DRIFT * body.radius) + way.right() * across;
    let goes_on = (body.aim - point).dot(way) > 0.0 || !bodies.task(m).route.is_empty();
    let is_open =
        || to_mouth < 0.0 || walls::is_straight(nav, body.position, point, 0.7 * body.radius);
    (goes_on && (body.aim - body.position).cross(point - body.position) > 0.0 && is_open())
        .then_some(point)
}

impl Bodies {
    /// Going round a crowd at its goal comes before keeping right.
    fn set_lane_guide(&mut self, m: Slot, guide: Option<Vec2>) {
        let body = self.body(m);
        if (body.guided || guide.is_some()) && !(body.attend && self.manners[m.index()].gathers) {
            self.set_guide(m, guide);
        }
    }
}
