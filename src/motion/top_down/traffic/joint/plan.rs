//! A joint plan, and moving its members along it.
//!
//! The plan keeps no times, only the order in which members use each vertex. So each goes at its own
//! speed, and waits only for the one that is before it at the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::group::{self, Group};
use super::solver::{GONE, Layout, Vertex};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::diversion;
use crate::motion::top_down::traffic::headway;
use crate::motion::top_down::{control, pace};
use crate::motion::tuning::{BRAKING, JOINT_CORNER, JOINT_STALL, TOUCH};
use crate::nav::NavGrid;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Visit {
    at: Vec2,
    /// The member who is there before, and the number of that visit of theirs.
    after: Option<(u32, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    who: Identity,
    visits: Arc<[Visit]>,
    /// The visit that it is heading for, or waits at. Past the last, it has been let go.
    current: u32,
    /// The number of visits that it is clear of.
    cleared: u32,
    /// When it last left a vertex behind, or waited at one.
    since: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    members: Vec<Member>,
    /// The least distance between two vertices, in px.
    pitch: f32,
    /// How many smaller plans came before it.
    pub level: u8,
}

pub(super) enum Progress {
    Running,
    Done,
    /// This member cannot get to its next vertex.
    Stalled(Slot),
    /// Another has dropped out, which this member may be waiting for.
    Left(Slot),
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
    pub fn start(bodies: &mut Bodies, group: &Group, layouts: &[Layout], level: u8) -> Self {
        let (lattice, pitch) = (&group.lattice, group.lattice.pitch);
        let all = itineraries(layouts, lattice.len());
        let mut entries: Vec<_> = (0..all.len())
            .flat_map(|member| (0..all[member].len()).map(move |visit| (member, visit)))
            .collect();
        entries.sort_by_key(|&(member, visit)| all[member][visit].1);
        // Where small bodies are packed close, some start several vertices off, perhaps round a bend.
        let approach = |(member, &start): (&(Slot, Vertex), &Vertex)| {
            let visit = |vertex| Visit { at: lattice.point(vertex), after: None };
            lattice.between(member.1, start).into_iter().map(visit).collect()
        };
        let mut visits: Vec<Vec<_>> = group.members.iter().zip(&layouts[0]).map(approach).collect();
        let mut last = vec![None; lattice.len()];
        for (member, visit) in entries {
            let vertex = usize::from(all[member][visit].0);
            let after = last[vertex].replace((member as u32, visits[member].len() as u32));
            visits[member].push(Visit { at: lattice.points[vertex], after });
        }
        let stays =
            Vec::from_iter((0..visits.len()).map(|it| may_stay(bodies, group, &visits, it)));
        let member = |((&(slot, _), visits), stays): ((&(Slot, Vertex), Vec<Visit>), bool)| {
            if !stays {
                take_charge(bodies, slot);
            }
            let (who, since, current) = (bodies.identity(slot), bodies.now(), u32::from(stays));
            Member { who, visits: visits.into(), current, cleared: current, since }
        };
        let members = group.members.iter().zip(visits).zip(stays).map(member).collect();
        Self { members, pitch, level }
    }

    /// The members that it still moves.
    pub fn active(&self, bodies: &Bodies) -> impl Iterator<Item = Slot> {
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
                return self.active(bodies).next().map_or(Progress::Done, Progress::Left);
            };
            if !self.move_member(index, bodies, slot, nav) {
                return Progress::Stalled(slot);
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
        let (at, member, pitch) = (bodies.position(slot), &self.members[index], self.pitch);
        let (visits, first) = (&member.visits, member.current as usize);
        let is_turn = |visit: &Visit| {
            let is_clear = |(other, visit): (u32, u32)| {
                self.members.get(other as usize).is_none_or(|other| other.cleared > visit)
            };
            visit.after.is_none_or(is_clear)
        };
        let slack = (0.5 * pitch - bodies.body(slot).radius).min(JOINT_CORNER * pitch).max(TOUCH);
        let is_there = at.distance(visits[first].at) <= slack;
        let mut current =
            first + usize::from(is_there && visits.get(first + 1).is_none_or(is_turn));
        // It heads for the end of a straight run, or it could make only one vertex in a tick.
        while let Some([a, b, c]) = visits.get(current.max(1) - 1..current + 2)
            && (b.at - a.at).dot(c.at - b.at) > 0.0
            && is_turn(c)
        {
            current += 1;
        }
        let mut cleared = if is_there { first } else { member.cleared as usize };
        while let Some([a, b]) = visits.get(cleared..cleared + 2).filter(|_| cleared < current)
            && (at - a.at.lerp(b.at, 0.5)).dot(b.at - a.at) > 0.0
        {
            cleared += 1;
        }
        let to = visits.get(current).map(|visit| visit.at);

        let member = &mut self.members[index];
        if is_there || cleared as u32 > member.cleared {
            member.since = bodies.now();
        }
        (member.current, member.cleared) = (current as u32, cleared as u32);
        let Some(to) = to else {
            member.cleared = member.current;
            let_go(bodies, slot);
            return true;
        };
        let speed = head_for(bodies, slot, to) * pace::under(bodies, slot, nav);
        bodies.clock().seconds_since(member.since) < JOINT_STALL + 2.0 * pitch / speed
    }
}

/// Whether a member can be left where it is: it stands, keeps its vertex, and reaches into none that
/// another has to get to. `visits` are by member.
fn may_stay(bodies: &Bodies, group: &Group, visits: &[Vec<Visit>], member: usize) -> bool {
    let body = bodies.body(group.members[member].0);
    let [only] = visits[member][..] else { return false };
    let hinders = |(other, visits): (&(Slot, Vertex), &Vec<Visit>)| {
        let other = bodies.body(other.0);
        let is_covered = |it: &Visit| it.at.distance(body.position) < body.radius + other.radius;
        (other.is_going() || visits.len() > 1) && visits.iter().any(is_covered)
    };
    let off = only.at - body.position;
    !body.is_going()
        && off.x.abs().max(off.y.abs()) < 0.5 * group.lattice.pitch
        && !group.members.iter().zip(visits).any(hinders)
}

/// Sets a member's velocity for a tick, and returns the speed that it may reach.
fn head_for(bodies: &mut Bodies, slot: Slot, to: Vec2) -> f32 {
    let (way, top) = (to - bodies.position(slot), group::speed(bodies, slot));
    let waits = way.length() <= TOUCH;
    let can_stop = |acceleration: f32| (BRAKING * acceleration * way.length()).sqrt().min(top);
    let speed = bodies.definition(slot).acceleration.map_or(top, can_stop);
    bodies.set_locomotion(slot, if waits { Locomotion::Hold } else { Locomotion::Direct }, top);
    bodies.avoidance_mut(slot).priority_until = 0;
    let (velocity, is_walker) =
        ((way / bodies.dt()).capped(speed), bodies.path_state(slot).post.is_none());
    let body = bodies.body_mut(slot);
    body.set_held_velocity(velocity);
    if !waits {
        body.heading = way.unit();
    }
    if is_walker {
        body.status = if waits { Status::Waiting } else { Status::Walking };
    }
    speed
}

pub(crate) fn is_in_plan(bodies: &Bodies, slot: Slot) -> bool {
    bodies.path_state(slot).is_in_plan()
}

fn take_charge(bodies: &mut Bodies, slot: Slot) {
    let (post, now) = (bodies.path_state(slot).post, bodies.now());
    let stands = headway::destination(bodies, slot).is_none();
    bodies.drop_plans(slot);
    bodies.set_locomotion(slot, Locomotion::Hold, bodies.own_speed(slot));
    let (body, path) = bodies.body_and_path_mut(slot);
    path.diversion = Some((Diversion::Joint, now));
    body.needs_review = true;
    if stands {
        path.patience.headway.subject.take_if(|_| post.is_none());
        path.post = post.or(Some(body.position));
        path.status_at_post = if post.is_some() { path.status_at_post } else { body.status };
        body.status = Status::GivingWay;
    }
}

fn let_go(bodies: &mut Bodies, slot: Slot) {
    if matches!(bodies.order(slot), Order::Drive { .. }) {
        control::renew_patience(bodies, slot);
        bodies.rest(slot, Status::Standing);
    } else if bodies.path_state(slot).post.is_some() {
        bodies.path_state_mut(slot).patience.returns = 0;
        diversion::end(bodies, slot);
    } else {
        bodies.drop_plans(slot);
        control::renew_patience(bodies, slot);
        control::await_route(bodies, slot);
    }
}
