//! A joint plan, and moving its members along it.
//!
//! The plan keeps no times, only the order in which members use each cell. So each goes at its own
//! speed, and waits only for the one that is before it in the next cell.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::group::Group;
use super::solver::{GONE, Layout, Vertex};
use crate::map::Cell;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::traffic::diversion;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{JOINT_CORNER, JOINT_STALL, TOUCH};
use crate::nav::NavGrid;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Visit {
    cell: Cell,
    /// The member who is in the cell before, and the number of that visit of theirs.
    after: Option<(u32, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    who: Identity,
    visits: Arc<[Visit]>,
    /// The visit that it is heading for, or waits at. Past the last, it has been let go.
    current: u32,
    /// The number of cells that it is clear of.
    cleared: u32,
    /// When it last set off for a cell.
    since: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    members: Vec<Member>,
    /// How many smaller plans came before it.
    pub level: u8,
}

pub(super) enum Progress {
    Running,
    Done,
    /// This member cannot get to its next cell, or waits for one that has dropped out.
    Broken(Slot),
}

/// Each member's vertices in turn, each with the step at which it enters. An excursion from a vertex
/// that nobody else uses meanwhile is left out.
fn itineraries(layouts: &[Layout], vertex_count: usize) -> Vec<Vec<(Vertex, usize)>> {
    let mut all = vec![Vec::<(Vertex, usize)>::new(); layouts[0].len()];
    let mut visitors = vec![Vec::<(usize, usize)>::new(); vertex_count];
    for (step, layout) in layouts.iter().enumerate() {
        for (member, &at) in layout.iter().enumerate().filter(|(_, at)| **at != GONE) {
            match visitors[usize::from(at)].last() {
                Some(&(last, visit)) if last == member => {
                    for (vertex, _) in all[member].drain(visit + 1..) {
                        visitors[usize::from(vertex)].retain(|it| it.0 != member || it.1 <= visit);
                    }
                }
                _ => {
                    visitors[usize::from(at)].push((member, all[member].len()));
                    all[member].push((at, step));
                }
            }
        }
    }
    all
}

impl Plan {
    /// Takes charge of the members who have to move.
    pub fn start(
        bodies: &mut Bodies,
        nav: &NavGrid,
        group: &Group,
        layouts: &[Layout],
        level: u8,
    ) -> Self {
        let all = itineraries(layouts, group.cells.len());
        let mut entries: Vec<_> = (0..all.len())
            .flat_map(|member| (0..all[member].len()).map(move |visit| (member, visit)))
            .collect();
        entries.sort_by_key(|&(member, visit)| all[member][visit].1);
        let (mut last, mut visits) = (vec![None; group.cells.len()], vec![Vec::new(); all.len()]);
        for (member, visit) in entries {
            let vertex = usize::from(all[member][visit].0);
            let after = last[vertex].replace((member as u32, visit as u32));
            visits[member].push(Visit { cell: group.cells[vertex], after });
        }
        let member = |(&slot, visits): (&Slot, Vec<Visit>)| {
            let stays =
                visits.len() == 1 && visits[0].cell == nav.grid().cell_at(bodies.position(slot));
            if !stays {
                take_charge(bodies, slot);
            }
            let (who, since, current) = (bodies.identity(slot), bodies.now(), u32::from(stays));
            Member { who, visits: visits.into(), current, cleared: current, since }
        };
        Self { members: group.members.iter().zip(visits).map(member).collect(), level }
    }

    /// The members that it still moves.
    fn active(&self, bodies: &Bodies) -> impl Iterator<Item = Slot> {
        let active = self.members.iter().filter(|it| (it.current as usize) < it.visits.len());
        active.filter_map(|member| bodies.find(member.who)).filter(|&it| is_in_plan(bodies, it))
    }

    pub fn moves_any_of(&self, bodies: &Bodies, slots: &[Slot]) -> bool {
        self.active(bodies).any(|slot| slots.contains(&slot))
    }

    /// Gives every member back to its order or its post.
    pub fn cancel(&self, bodies: &mut Bodies) {
        for slot in self.active(bodies).collect::<Vec<_>>() {
            let_go(bodies, slot);
        }
    }

    /// Sets each member's velocity for a tick.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &NavGrid) -> Progress {
        let mut progress = Progress::Done;
        for index in 0..self.members.len() {
            let member = &self.members[index];
            if member.current as usize >= member.visits.len() {
                continue;
            }
            let Some(slot) = bodies.find(member.who).filter(|&it| is_in_plan(bodies, it)) else {
                return self.active(bodies).next().map_or(Progress::Done, Progress::Broken);
            };
            if !self.move_member(index, bodies, slot, nav) {
                return Progress::Broken(slot);
            }
            progress = Progress::Running;
        }
        progress
    }

    /// False if it has been held up.
    fn move_member(
        &mut self,
        index: usize,
        bodies: &mut Bodies,
        slot: Slot,
        nav: &NavGrid,
    ) -> bool {
        let (grid, at, member) = (nav.grid(), bodies.position(slot), &self.members[index]);
        let (mut current, size) = (member.current as usize, grid.cell_size());
        let is_turn = |visit: &Visit| {
            let is_clear = |(other, visit): (u32, u32)| {
                self.members.get(other as usize).is_none_or(|other| other.cleared > visit)
            };
            visit.after.is_none_or(is_clear)
        };
        let goes_on = member.visits.get(current + 1).is_none_or(is_turn);
        let slack = (0.5 * size - bodies.body(slot).radius).min(JOINT_CORNER * size).max(TOUCH);
        let is_there = at.distance(grid.centre(member.visits[current].cell)) <= slack;

        let member = &mut self.members[index];
        if is_there {
            member.since = bodies.now();
            current += usize::from(goes_on);
            member.current = current as u32;
        }
        let Some(visit) = member.visits.get(current) else {
            member.cleared = member.current;
            let_go(bodies, slot);
            return true;
        };
        if grid.cell_at(at) == visit.cell {
            member.cleared = member.current;
        }
        let (way, speed) = (grid.centre(visit.cell) - at, walk::speed_and_reach(bodies, slot).0);
        let waits = way.length() <= TOUCH;
        bodies.set_locomotion(
            slot,
            if waits { Locomotion::Hold } else { Locomotion::Direct },
            speed,
        );
        bodies.avoidance_mut(slot).priority_until = 0;
        let (velocity, is_walker) =
            ((way / bodies.dt()).capped(speed), *bodies.order(slot) != Order::Stand);
        let body = bodies.body_mut(slot);
        body.set_held_velocity(velocity);
        if !waits {
            body.heading = way.unit();
        }
        if is_walker {
            body.status = if waits { Status::Waiting } else { Status::Walking };
        }
        bodies.clock().seconds_since(member.since) < JOINT_STALL + 2.0 * size / speed
    }
}

pub(super) fn is_in_plan(bodies: &Bodies, slot: Slot) -> bool {
    bodies.path_state(slot).diversion() == Some(Diversion::Joint)
}

fn take_charge(bodies: &mut Bodies, slot: Slot) {
    let (post, now) = (bodies.path_state(slot).post, bodies.now());
    let stands = *bodies.order(slot) == Order::Stand;
    bodies.drop_plans(slot);
    bodies.set_locomotion(slot, Locomotion::Hold, bodies.own_speed(slot));
    let (body, path) = bodies.body_and_path_mut(slot);
    path.diversion = Some((Diversion::Joint, now));
    if stands {
        path.post = post.or(Some(body.position));
        path.status_at_post = if post.is_some() { path.status_at_post } else { body.status };
        body.status = Status::GivingWay;
    }
}

fn let_go(bodies: &mut Bodies, slot: Slot) {
    if bodies.path_state(slot).post.is_some() {
        bodies.path_state_mut(slot).patience.returns = 0;
        diversion::end(bodies, slot);
    } else {
        bodies.drop_plans(slot);
        control::renew_patience(bodies, slot);
        control::await_route(bodies, slot);
    }
}
