//! Those of a flock who share a corridor: how far they have got, and what they are waiting for.

mod waiting;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::activity::{ActivityKind, Formation};
use super::barriers::{Barrier, BarrierKind};
use super::context::UpdateContext;
use super::corridor::Corridor;
use super::routes::RouteRules;
use super::tuning::{
    BARRIER_PATIENCE, FORMATION_SPEED, GOAL_DRIFT, SETTLE_AFTER, SLOWEST_FRONT, STAND_OFF,
    STUCK_AFTER, TOGETHER,
};
use crate::math::Vec2;
use crate::nav::Agent;
use crate::world::World;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Party {
    rules: RouteRules,
    /// For a party that has left another whose way it could not share, what its own members can do.
    detached: Option<Agent>,
    /// In a search, its own goal.
    place: Option<Vec2>,
    /// `None` if it has no members, or there is no ground that they fit on. It is shared with the
    /// cache and with checkpoints, and copied before it is changed.
    corridor: Option<Arc<Corridor>>,
    /// The goal and the map's revision for which it last planned.
    planned: Option<(Vec2, u64)>,
    /// How many members are on the corridor, and their centre.
    count: usize,
    centre: Vec2,
    /// How far the first, the middle one and the last but for stragglers have to go, in px.
    front: f32,
    middle: f32,
    rear: f32,
    /// Some have yet to come out of a link.
    has_link_ahead: bool,
    /// By how many seconds it would arrive before the last party.
    early: f32,
    /// The next barrier at which it stops.
    barrier: Option<Barrier>,
    /// The tick on which its front got there.
    waiting_since: Option<u32>,
    gathered: bool,
    /// The last chokepoint that it was sent through.
    rushed: Option<Barrier>,
    /// The least that `middle` has been, and on which tick.
    best: Option<(f32, u32)>,
    /// The same for the sum of how far all have to go.
    best_sum: Option<(f32, u32)>,
    /// Its front is at the end of the corridor, with the rest close behind one another, so that no
    /// other corridor would serve better. For a formation, its head is there too.
    at_end: bool,
    /// It is at the end and nobody is getting nearer, so all stand.
    settled: bool,
    /// It was settled and still on the last update.
    rests: bool,
    /// How far along the route a formation's head is, in px.
    head: f32,
    /// Its formation came to a halt in pieces, so it goes the rest of the way as a herd.
    broke_ranks: bool,
    /// Whether nobody took a step on the last update.
    still: bool,
}

impl Party {
    pub fn new(rules: RouteRules, place: Option<Vec2>) -> Self {
        Self { rules, place, front: f32::INFINITY, ..Self::default() }
    }

    /// A party with the same goal, for those of this one who go their own way as `agent`.
    pub fn detach(&self, agent: Agent) -> Self {
        Self {
            detached: Some(agent),
            ..Self::new(RouteRules { agent, ..RouteRules::default() }, self.place)
        }
    }

    pub fn is_detached(&self) -> bool {
        self.detached.is_some()
    }

    /// Whether its corridor leads to its goal.
    pub fn has_way(&self) -> bool {
        self.corridor.as_ref().is_some_and(|corridor| !corridor.falls_short())
    }

    pub fn rules(&self) -> &RouteRules {
        &self.rules
    }

    pub fn corridor(&self) -> Option<&Corridor> {
        self.corridor.as_deref()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn centre(&self) -> Vec2 {
        self.centre
    }

    pub fn front(&self) -> f32 {
        self.front
    }

    pub fn middle(&self) -> f32 {
        self.middle
    }

    pub fn head(&self) -> f32 {
        self.head
    }

    /// The shape that it walks in, if any.
    #[inline]
    pub fn formation(&self, cx: &UpdateContext<'_>) -> Option<Formation> {
        match cx.activity.kind {
            ActivityKind::Formation(shape) if !self.broke_ranks => Some(shape),
            _ => None,
        }
    }

    pub fn barrier(&self) -> Option<Barrier> {
        self.barrier
    }

    pub fn is_settled(&self) -> bool {
        self.settled
    }

    /// The map's revision when it last planned, if it has.
    pub fn planned_revision(&self) -> Option<u64> {
        self.planned.map(|(_, revision)| revision)
    }

    /// It copies a corridor that is shared.
    pub fn corridor_mut(&mut self) -> Option<&mut Corridor> {
        self.corridor.as_mut().map(Arc::make_mut)
    }

    pub fn goal(&self, cx: &UpdateContext<'_>) -> Vec2 {
        self.place.unwrap_or(cx.goal)
    }

    /// Takes a new corridor, and forgets how it fared on the last. `head` is where its formation
    /// starts.
    pub fn set_off(
        &mut self,
        corridor: Option<Arc<Corridor>>,
        head: Option<f32>,
        cx: &UpdateContext<'_>,
    ) {
        let end = |it: &Option<Arc<Corridor>>| it.as_ref().map(|corridor| corridor.end());
        self.broke_ranks &= end(&self.corridor) == end(&corridor);
        self.corridor = corridor;
        self.planned = Some((self.goal(cx), cx.nav.revision()));
        self.head = head.unwrap_or(self.head);
        self.front = f32::INFINITY;
        self.forget_progress();
    }

    fn forget_progress(&mut self) {
        self.best = None;
        self.best_sum = None;
        self.still = false;
        self.at_end = false;
        self.settled = false;
    }

    /// Brings its rules up to date, and says whether it needs a new corridor. It is `obstructed` if
    /// strangers hold up any one of its members.
    pub fn review(&mut self, obstructed: bool, cx: &UpdateContext<'_>) -> bool {
        let (world, goal, old) = (&*cx.world, self.goal(cx), self.rules.agent);
        let Some((planned_to, revision)) = self.planned else { return true };
        let shut = self
            .barrier
            .map(|barrier| barrier.kind)
            .filter(|_| self.waited(world) > BARRIER_PATIENCE);
        // Having given up on an obstacle, it does not go back while there is any other way.
        let has_way = self.has_way();
        let able = self.detached.unwrap_or(Agent { breaches: true, ..cx.metrics.agent });
        let agent = &mut self.rules.agent;
        agent.width = able.width;
        agent.terrain = able.terrain;
        agent.opens_doors =
            able.opens_doors && shut != Some(BarrierKind::Door) && (old.opens_doors || !has_way);
        agent.breaches = able.breaches
            && !cx.activity.breachers.is_empty()
            && shut != Some(BarrierKind::Wall)
            && (old.breaches || !has_way);
        let may_do_better = !(self.still || self.at_end) || !self.rules.avoid.is_empty();
        let is_stuck = obstructed || (self.is_stuck(world) && !self.is_there(cx) && may_do_better);
        if is_stuck {
            // Its own way round may meet another party's head-on, which the best way never does.
            self.rules.avoid = Arc::default();
        }
        self.rules.stuck = match self.rules.stuck {
            times if is_stuck => times.saturating_add(1),
            _ if cx.density.is_empty() => 0,
            times => times,
        };
        let slack =
            self.corridor.as_ref().map_or(0.0, |_| GOAL_DRIFT * self.front.min(self.middle));
        is_stuck
            || self.rules.agent != old
            || revision != cx.nav.revision()
            || planned_to.distance(goal) > slack.max(0.5 * cx.metrics.scale)
            || self
                .corridor()
                .is_some_and(|it| it.is_running_out(self.front, cx) || it.has_new_jam(cx))
    }

    /// Whether its band must be laid farther, for one who has `front` px to go.
    pub fn needs_stage(&self, front: f32, cx: &UpdateContext<'_>) -> bool {
        self.corridor().is_some_and(|corridor| corridor.needs_stage(front, cx))
    }

    pub fn lay_stage(&mut self, front: f32, cx: &mut UpdateContext<'_>) {
        if let Some(corridor) = self.corridor_mut() {
            corridor.lay_stage(front, &[], cx);
        }
    }

    pub fn set_link_ahead(&mut self, has_link_ahead: bool) {
        self.has_link_ahead = has_link_ahead;
    }

    /// In seconds before the last party.
    pub fn set_early(&mut self, seconds: f32) {
        self.early = seconds;
    }

    /// In px/s. One that is early walks slowly enough to take as long as the last.
    pub fn pace(&self, cx: &UpdateContext<'_>) -> f32 {
        let spare =
            if self.is_rushing() { 0.0 } else { (self.early - TOGETHER).max(0.0) * cx.pace() };
        cx.pace() * (self.middle / (self.middle + spare)).max(0.5)
    }

    /// Takes in whether any member is getting anywhere. Returns whether it has just come to rest.
    pub fn note_movement(&mut self, moves: bool) -> bool {
        let rested = self.rests;
        self.still = !moves;
        self.rests = self.settled && self.still;
        self.rests && !rested
    }

    /// Moves a formation's head on, less the more its members lag. `lags` is their sum, and `gaps`
    /// the sum of how far each is from its place, in px.
    pub fn advance_head(&mut self, lags: f32, gaps: f32, cx: &UpdateContext<'_>) {
        if let (Some(_), Some(corridor)) = (self.formation(cx), &self.corridor) {
            // If it waited by a bridge, those in their places would block it for the rest.
            let extent = cx.metrics.extent(self.count);
            let blocks = corridor.has_narrows_near(corridor.length() - self.head, extent, extent);
            let lag =
                if blocks { 0.0 } else { lags / (self.count.max(1) as f32 * cx.metrics.spacing) };
            let step = FORMATION_SPEED * cx.pace() * cx.seconds() * (1.5 - lag).clamp(0.1, 1.0);
            self.head = (self.head + step).min(corridor.length());
            // Some places may be in or behind walls, so it cannot wait for all to be filled.
            let is_home = self.head >= corridor.length();
            self.at_end &= is_home;
            self.note_sum(gaps, is_home && self.stop_distance(cx.metrics.scale).is_none(), cx);
        }
    }

    /// `distances` is how far each member on the corridor has to go, and `centre` is theirs.
    /// `is_hindered` says whether a stranger is right in the way of any.
    pub fn measure(
        &mut self,
        distances: &mut [f32],
        centre: Option<Vec2>,
        is_hindered: impl Fn() -> bool,
        cx: &UpdateContext<'_>,
    ) {
        self.centre = centre.unwrap_or(self.centre);
        if self.count != distances.len() {
            self.count = distances.len();
            self.best_sum = None;
        }
        if distances.is_empty() {
            self.front = f32::INFINITY;
            self.barrier = None;
            self.waiting_since = None;
            return;
        }
        let (tick, extent) = (cx.world.time.tick(), cx.metrics.extent(self.count));
        let last = self.count - 1 - self.count / 10;
        let rear = *distances.select_nth_unstable_by(last, f32::total_cmp).1;
        self.middle = *distances[..=last].select_nth_unstable_by(self.count / 2, f32::total_cmp).1;
        self.front = distances.iter().copied().fold(f32::INFINITY, f32::min);
        self.rear = rear.min(self.middle + 3.0 * extent);

        let barrier = self.next_barrier(distances, cx);
        if barrier.map(|barrier| barrier.at) != self.barrier.map(|barrier| barrier.at) {
            self.waiting_since = None;
        }
        self.barrier = barrier;
        let stop = barrier.map(|barrier| barrier.remaining + STAND_OFF * cx.metrics.scale);
        // Those who look for cover may stop farther out.
        let margin = if self.is_stuck(cx.world) || self.still { 2.0 * extent } else { extent };
        if stop.is_some_and(|stop| self.front <= stop + margin) {
            self.waiting_since.get_or_insert(tick);
        }
        let is_close = stop.is_some_and(|stop| rear <= stop + 2.0 * extent);
        // Those who keep out of sight may never come up to the line.
        let is_up = stop.is_some_and(|stop| self.front <= stop + cx.metrics.scale)
            || self.waited(cx.world) as f32 * cx.metrics.pace > extent;
        self.gathered = self.waiting_since.is_some() && ((is_close && is_up) || self.still);

        let gains = self.best.is_none_or(|(best, _)| self.middle < best - 0.5 * cx.metrics.scale);
        let waits = self.waiting_since.is_some() || self.early > TOGETHER;
        if gains || waits {
            self.best = Some((self.middle, tick));
        }
        self.at_end = self.is_at_end(distances, cx);
        if self.formation(cx).is_none() {
            self.at_end = self.at_end && !(self.has_way() && is_hindered());
            self.note_sum(distances.iter().sum(), self.at_end, cx);
        }
    }

    /// Due when a formation's members have been steered. In a tight place they can all come to a halt
    /// short of the goal or far apart, and it then gives up its shape. `is_hindered` says whether a
    /// stranger is right in the way of any.
    pub fn close_up(&mut self, is_hindered: impl Fn() -> bool, cx: &UpdateContext<'_>) {
        let has_halted = self.formation(cx).is_some()
            && (self.still || self.gets_no_nearer(cx.world))
            && self.stop_distance(cx.metrics.scale).is_none()
            && self.corridor.as_ref().is_some_and(|corridor| self.head >= corridor.length());
        if has_halted && (!self.at_end || (self.front > cx.metrics.spacing && !is_hindered())) {
            self.broke_ranks = true;
            self.forget_progress();
        }
    }

    /// Whether it has farther to go, and waits for nothing.
    #[inline]
    pub fn is_free_to_go(&self, cx: &UpdateContext<'_>) -> bool {
        !self.at_end && self.stop_distance(cx.metrics.scale).is_none()
    }

    fn has_front_arrived(&self, cx: &UpdateContext<'_>) -> bool {
        self.stop_distance(cx.metrics.scale).is_none()
            && self.front <= cx.metrics.spacing + cx.metrics.scale
    }

    /// See [`Self::at_end`].
    fn is_at_end(&self, distances: &mut [f32], cx: &UpdateContext<'_>) -> bool {
        let close = cx.metrics.spacing + cx.metrics.scale;
        self.has_front_arrived(cx) && !self.has_link_ahead && {
            distances.sort_unstable_by(f32::total_cmp);
            distances.windows(2).all(|pair| pair[1] - pair[0] <= close)
        }
    }

    /// Takes in how far all have to go, and settles if that has stopped falling. A crowd in a narrow
    /// place would otherwise press on for ever. Time counts only while it `may_end`.
    fn note_sum(&mut self, sum: f32, may_end: bool, cx: &UpdateContext<'_>) {
        let step = 0.5 * cx.metrics.scale.min(cx.pace());
        if !may_end || self.best_sum.is_none_or(|(best, _)| sum < best - step) {
            self.best_sum = Some((sum, cx.world.time.tick()));
        }
        self.settled = self.at_end && self.gets_no_nearer(cx.world);
    }

    fn gets_no_nearer(&self, world: &World) -> bool {
        let is_old =
            |since| world.time.seconds(world.time.tick().saturating_sub(since)) > SETTLE_AFTER;
        self.best_sum.is_some_and(|(_, since)| is_old(since))
    }

    fn is_stuck(&self, world: &World) -> bool {
        let is_old =
            |tick| world.time.seconds(world.time.tick().saturating_sub(tick)) > STUCK_AFTER;
        self.best.is_some_and(|(_, tick)| is_old(tick))
    }

    /// Whether the middle of the party is as near the goal as so many can get.
    pub fn is_there(&self, cx: &UpdateContext<'_>) -> bool {
        self.barrier.is_none()
            && !self.has_link_ahead
            && self.middle <= 1.5 * cx.metrics.extent(self.count) + cx.metrics.scale
    }

    /// It has arrived, or come as near as it can.
    pub fn is_done(&self, cx: &UpdateContext<'_>) -> bool {
        let Some(corridor) = &self.corridor else { return self.planned.is_some() };
        let is_current = corridor.goal().distance(self.goal(cx)) <= cx.metrics.scale;
        let has_halted = self.still
            && self.barrier.is_none()
            && self.early <= TOGETHER
            && !corridor.is_running_out(self.front, cx);
        let has_arrived = match cx.activity.kind {
            ActivityKind::Formation(_) if self.broke_ranks => has_halted,
            ActivityKind::Formation(_) => self.head >= corridor.length() && has_halted,
            ActivityKind::Surround { .. } => has_halted,
            ActivityKind::Herd | ActivityKind::Search { .. } => self.is_there(cx) || has_halted,
        };
        is_current
            && self.count > 0
            && (has_arrived || self.is_stuck(cx.world) && self.rules.stuck > 2)
    }

    /// The fraction of the pace at which a member with so far to go keeps with the rest.
    #[inline]
    pub fn throttle(&self, remaining: f32, extent: f32) -> f32 {
        let ahead = (self.rear - remaining) / (2.0 * extent) - 1.0;
        (1.0 - ahead * (1.0 - SLOWEST_FRONT)).clamp(SLOWEST_FRONT, 1.0)
    }
}
