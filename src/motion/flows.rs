//! The flow fields that steered bodies follow, one for each target and size of body.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::planner::Planner;
use super::tuning::CHASE_INTERVAL;
use super::{Mover, Target};
use crate::map::Cell;
use crate::nav::{Agent, FlowField, NavGrid, Search};

/// The most cells in all the fields together. Bodies that need another field wait for room.
const MOST_CELLS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Key {
    Cell(Cell),
    Body(Mover),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Flow {
    field: FlowField,
    goal: Cell,
    revision: u64,
    /// The cost at which it ends. It grows until it covers every follower.
    most: f64,
    built_at: u32,
    used_at: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Flows {
    all: BTreeMap<(Key, Agent), Flow>,
}

impl Flows {
    /// The field for `m`. It may be a little old, or missing, while the planner has no time.
    pub fn field(
        &mut self,
        bodies: &Bodies,
        nav: &mut NavGrid,
        planner: &mut Planner,
        m: Mover,
        target: Target,
    ) -> Option<&FlowField> {
        let (agent, clock) = (bodies.agent(m, nav), bodies.clock);
        let (here, goal) =
            (nav.grid().cell_at(bodies.position(m)), nav.grid().cell_at(bodies.locate(target)));
        let key = match target {
            Target::Point(_) => (Key::Cell(goal), agent),
            Target::Body(who) => (Key::Body(who), agent),
        };
        let span = 2.0 * f64::from(here.x.abs_diff(goal.x).max(here.y.abs_diff(goal.y))) + 16.0;
        let most = match self.all.get(&key) {
            _ if !planner.has_time() => None,
            None => {
                planner.charge(self.all.len() as u32);
                let cells: usize = self.all.values().map(|flow| flow.field.reached_count()).sum();
                (cells < MOST_CELLS).then_some(span)
            }
            Some(flow) if bodies.seconds_since(flow.built_at) < CHASE_INTERVAL => None,
            Some(flow) if flow.goal != goal || flow.revision != nav.revision() => {
                Some(flow.most.max(span))
            }
            Some(flow) => {
                let start =
                    nav.start_cell(here, agent).filter(|&cell| flow.field.cost_at(cell).is_none());
                start
                    .filter(|_| nav.connected(here, goal, agent))
                    .map(|_| span.max(2.0 * flow.most))
            }
        };
        if let Some(most) = most {
            let field = nav.flow_field(&[goal], Some(most), &Search::by(agent));
            planner.charge(field.work());
            let revision = nav.revision();
            self.all
                .insert(key, Flow { field, goal, revision, most, built_at: clock, used_at: clock });
        }
        let flow = self.all.get_mut(&key)?;
        flow.used_at = clock;
        Some(&flow.field)
    }

    /// Drops the fields that nobody asked for in this tick.
    pub fn sweep(&mut self, clock: u32) {
        self.all.retain(|_, flow| flow.used_at == clock);
    }
}
