//! The way for bodies that follow a flow: a field round the goal, which they share, or a path of
//! their own where a field would be too large or there is no room for another.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::planner::Planner;
use super::trail::Trail;
use super::way::{Backlog, Way};
use crate::map::Cell;
use crate::motion::argument::Target;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::{Identity, Slot};
use crate::motion::steering::{Flow, cell_under};
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    CHASE_DRIFT, CHASE_INTERVAL, FLOW_CELLS, FLOW_COST, FLOW_SHARED_AFTER, LAUNCH_WORK,
};
use crate::nav::{Agent, FlowField, NavGrid, Search};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    goal: Cell,
    agent: Agent,
    /// The cost at which the field ends. With none, it ends where its work runs out.
    most: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shared {
    /// It can cover much of the map, so a checkpoint shares it.
    field: Arc<FlowField>,
    revision: u64,
    used_at: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Guide {
    Unplanned,
    Field(Key),
    Trail(Trail),
    /// No path leads to the goal.
    CutOff,
}

/// What one body knows of the way to its flow's target. It outlasts an order, since a script may
/// give a slightly different one on every tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Follower {
    target: Target,
    /// The cell that the target is in.
    goal: Cell,
    way: Guide,
    used_at: u32,
    queued: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Flows {
    fields: BTreeMap<Key, Shared>,
    followers: BTreeMap<Identity, Follower>,
    /// The bodies that wait for a way, in the order that they asked. They keep the old one meanwhile.
    queue: VecDeque<Identity>,
    backlog: Backlog,
    /// The bodies that have come to a link of their way in this tick, with its ends.
    #[serde(skip)]
    at_links: Vec<(Slot, [Cell; 2])>,
}

impl Flows {
    /// What `slot` follows in this tick. It asks for a new way if its own no longer serves.
    pub fn follow<'a>(&'a mut self, bodies: &Bodies, nav: &'a mut NavGrid, slot: Slot) -> Flow<'a> {
        let Order::Steer { steering } = bodies.order(slot) else { return Flow::Wait };
        let Some(target) = steering.flow_target() else { return Flow::Wait };
        let goal = nav.grid().cell_at(bodies.locate(target));
        let (agent, clock, it) =
            (walk::agent(bodies, slot, nav), bodies.now(), bodies.identity(slot));
        let (at, radius) = (bodies.position(slot), bodies.body(slot).radius);
        let here = cell_under(nav, at, agent);
        let new = Follower { target, goal, way: Guide::Unplanned, used_at: clock, queued: false };
        let follower = self.followers.entry(it).or_insert(new);
        let reviews = follower.target != target || bodies.clock().is_time(CHASE_INTERVAL);
        follower.target = target;
        follower.goal = goal;
        follower.used_at = clock;
        let (flow, is_stale) = match &mut follower.way {
            Guide::Field(key) => match self.fields.get_mut(key) {
                None => (Flow::Wait, true),
                Some(shared) => {
                    shared.used_at = clock;
                    self.at_links
                        .extend(shared.field.exit_at(here).map(|exit| (slot, [here, exit])));
                    let is_stale = reviews
                        && (key.goal != goal
                            || key.agent != agent
                            || shared.revision != nav.revision()
                            || !covers(&shared.field, nav, here));
                    (Flow::Field(&shared.field, nav), is_stale)
                }
            },
            Guide::Trail(trail) => {
                let (next, beyond) = trail.advance(nav, at, radius, agent);
                self.at_links.extend(trail.link_at(here).map(|ends| (slot, ends)));
                let drift = nav.grid().centre(trail.goal()).distance(nav.grid().centre(goal));
                let is_stale = reviews
                    && (drift > CHASE_DRIFT * beyond
                        || trail.is_running_out()
                        || trail.is_lost(nav, at, radius, agent));
                (Flow::Path { next, beyond }, is_stale)
            }
            Guide::CutOff => (Flow::Straight, reviews && nav.connected(here, goal, agent)),
            Guide::Unplanned => (Flow::Wait, true),
        };
        if is_stale && !std::mem::replace(&mut follower.queued, true) {
            self.queue.push_back(it);
        }
        flow
    }

    pub fn take_arrivals_at_links(&mut self) -> Vec<(Slot, [Cell; 2])> {
        std::mem::take(&mut self.at_links)
    }

    /// Has a body ask for a new way.
    pub fn forget(&mut self, who: Identity) {
        self.followers.remove(&who);
    }

    #[cfg(test)]
    pub fn fields(&self) -> impl Iterator<Item = &Arc<FlowField>> {
        self.fields.values().map(|shared| &shared.field)
    }

    /// Drops the followers and the fields that were not used in this tick.
    pub fn sweep(&mut self, clock: u32) {
        self.followers.retain(|_, follower| follower.used_at == clock);
        self.fields.retain(|_, shared| shared.used_at == clock);
    }

    /// Finds ways while the planner has time.
    pub fn serve(&mut self, bodies: &Bodies, nav: &mut NavGrid, planner: &mut Planner) {
        // The work spent in this tick on paths to each goal.
        let mut spent = FxHashMap::<(Cell, Agent), u32>::default();
        self.backlog.note(self.queue.len());
        while planner.has_time() {
            let Some(it) = self.queue.pop_front() else { return self.backlog.note(0) };
            let Some(slot) = bodies.find(it) else { continue };
            let Some(follower) = self.followers.get(&it).filter(|it| it.queued) else { continue };
            let goal = follower.goal;
            let agent = walk::agent(bodies, slot, nav);
            let here = cell_under(nav, bodies.position(slot), agent);
            let spent = spent.entry((goal, agent)).or_default();
            planner.charge(1);
            let way = if !nav.connected(here, goal, agent) {
                Guide::CutOff
            } else if let Some(key) = self.choose_field(here, (goal, agent), *spent)
                && self.field(bodies, nav, planner, key).is_some_and(|it| covers(it, nav, here))
            {
                Guide::Field(key)
            } else {
                let last = match &self.followers[&it].way {
                    Guide::Trail(trail) => trail.itinerary(),
                    _ => None,
                };
                let effort = self.backlog.effort(nav);
                let (found, work) = Way::find(nav, (here, goal, agent), effort, last);
                let work = work.saturating_add(LAUNCH_WORK as u32);
                *spent = spent.saturating_add(work);
                planner.charge(work);
                found.map_or(Guide::CutOff, |found| Guide::Trail(Trail::new(found, goal)))
            };
            if let Some(follower) = self.followers.get_mut(&it) {
                follower.way = way;
                follower.queued = false;
            }
        }
    }

    /// The field to try: the largest if paths to this goal have proved costly, or else one that is
    /// likely to cover `here`, unless that is too far off.
    fn choose_field(&self, here: Cell, (goal, agent): (Cell, Agent), spent: u32) -> Option<Key> {
        let largest = Key { goal, agent, most: None };
        if spent >= FLOW_SHARED_AFTER || self.fields.contains_key(&largest) {
            return Some(largest);
        }
        let span = here.x.abs_diff(goal.x).max(here.y.abs_diff(goal.y)).min(FLOW_COST);
        let most = (2 * span + 16).next_power_of_two();
        (most <= FLOW_COST).then_some(Key { most: Some(most), ..largest })
    }

    /// A field for the map as it is now, unless it would be a new one and there is no room.
    fn field(
        &mut self,
        bodies: &Bodies,
        nav: &mut NavGrid,
        planner: &mut Planner,
        key: Key,
    ) -> Option<&FlowField> {
        let (clock, budget) = (bodies.now(), Some(Planner::field_budget(bodies, nav)));
        let (known, revision) = (self.fields.get(&key).map(|it| it.revision), nav.revision());
        if known.is_none() {
            planner.charge(self.fields.len() as u32 / 4);
            if self.fields.values().map(|it| it.field.capacity()).sum::<usize>() >= FLOW_CELLS {
                return None;
            }
        }
        if known != Some(revision) {
            let search = Search { budget, ..Search::by(key.agent) };
            let field = nav.flow_field(&[key.goal], key.most.map(f64::from), &search);
            planner.charge(field.work());
            self.fields.insert(key, Shared { field: Arc::new(field), revision, used_at: clock });
        }
        let shared = self.fields.get_mut(&key)?;
        shared.used_at = clock;
        Some(&shared.field)
    }
}

fn covers(field: &FlowField, nav: &mut NavGrid, here: Cell) -> bool {
    nav.start_cell(here, field.agent()).is_some_and(|cell| field.cost_at(cell).is_some())
}
