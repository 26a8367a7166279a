//! Flocks: one mind with many bodies. These are the mechanisms, and scripts make the decisions.
//!
//! A flock has one [`Task`], for which it forms [parties](party). Each party has a
//! [course](course): a route, and the way onward from every cell near it. A few times a second,
//! on its beat, the flock measures its parties, plans for those that need it, and gives each
//! member a velocity to wish for. Between beats a member costs only what motion spends on it.

mod course;
mod density;
mod destination;
mod flocks;
mod formation;
mod gates;
mod ground;
mod herd;
mod march;
mod organise;
mod party;
mod record;
mod ring;
mod routes;
mod stragglers;
mod task;
mod tuning;

use std::sync::Arc;

pub(crate) use self::density::Density;
pub(crate) use self::flocks::Flocks;
use self::herd::{Footing, Herd};
use self::organise::Plan;
pub(crate) use self::party::Obstacle;
pub(crate) use self::record::ExactFlock;
pub(crate) use self::task::{Formation, Manner, Progress, Task, TaskGoal};
use super::{Actor, Labels, Post, Serial, World};
use crate::math::Vec2;
use crate::motion::{BodyDef, Slot};
use crate::nav::{Agent, NavGrid};

#[derive(Clone)]
pub(crate) struct Flock {
    actor: Actor,
    /// By serial.
    members: Vec<Member>,
    pub facts: Facts,
    plan: Plan,
}

/// What is true of a flock whatever its plans.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub leader: Option<Serial>,
    /// While it is disorganised, the tick of the next election.
    election: Option<u32>,
    /// In seconds.
    pub election_delay: f64,
    pub quarry: Option<Quarry>,
    pub task: Option<Task>,
    pub progress: Progress,
}

#[derive(Clone)]
struct Member {
    actor: Actor,
    slot: Slot,
    build: BodyDef,
    footing: Footing,
    /// These three are read afresh on each beat, and mean nothing between beats.
    at: Vec2,
    driven: bool,
    /// It keeps its last wish for this beat.
    coasts: bool,
}

/// A flock's one target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quarry {
    pub who: Serial,
    /// Where it was last known to be, and on which tick.
    pub at: Vec2,
    pub tick: u32,
}

impl Member {
    fn new(actor: Actor, world: &World) -> Option<Self> {
        let (slot, footing) = (actor.slot?, Footing::default());
        let build = world.motion.definition(slot);
        Some(Self { actor, slot, build, footing, at: Vec2::ZERO, driven: false, coasts: false })
    }
}

impl Flock {
    fn new(actor: Actor) -> Self {
        let facts = Facts {
            leader: None,
            election: None,
            election_delay: tuning::ELECTION_DELAY,
            quarry: None,
            task: None,
            progress: Progress::Complete,
        };
        Self { actor, members: Vec::new(), facts, plan: Plan::default() }
    }

    pub fn actor(&self) -> Actor {
        self.actor
    }

    pub fn leader(&self) -> Option<Serial> {
        self.facts.leader
    }

    /// The members that have a capability, by serial.
    pub fn holders(&self, world: &World, capability: &str) -> Vec<Actor> {
        let labels = world.components.view::<&Arc<Labels>>();
        let holds = |labels: &Arc<Labels>| labels.capabilities.iter().any(|it| it == capability);
        self.members().filter(|member| labels.get(member.entity).is_some_and(holds)).collect()
    }

    fn member_mut(&mut self, serial: Serial) -> Option<&mut Member> {
        let index = self.members.binary_search_by_key(&serial, |member| member.actor.serial);
        self.members.get_mut(index.ok()?)
    }

    /// By serial.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Actor> {
        self.members.iter().map(|member| member.actor)
    }

    /// The corners of each party's route.
    pub fn routes(&self) -> Vec<Vec<Vec2>> {
        let courses = self.plan.parties.iter().filter_map(|party| party.course.as_ref());
        courses.map(|course| course.line.clone()).collect()
    }

    /// How far the foremost member has to walk to the goal, in px. Infinite with no way there.
    pub fn distance(&self) -> f32 {
        let parties = self.plan.parties.iter().filter(|party| party.has_way());
        parties.map(|party| party.front).fold(f32::INFINITY, f32::min)
    }

    /// What lies next in each party's way.
    pub fn obstacles(&self, world: &World) -> Vec<Obstacle> {
        let parties = self.plan.parties.iter().enumerate();
        parties.filter_map(|(index, party)| party.obstacle(index, world)).collect()
    }

    /// Sends a party on through the chokepoint in its way.
    pub fn rush(&mut self, party: usize) {
        self.plan.parties.get_mut(party).into_iter().for_each(party::Party::rush);
    }

    fn beat(&mut self, world: &mut World, nav: &mut NavGrid) {
        let herd = Herd::muster(&mut self.members, world);
        self.plan.next_beat = world.time.tick().saturating_add(herd.beat);
        if !self.members.is_empty() {
            world.get_mut::<Post>(self.actor).at = herd.centre;
        }
        let task = self.facts.task.clone().filter(|_| self.facts.leader.is_some());
        let goal = task.as_ref().and_then(|task| task.goal.locate(world));
        let Some((task, goal)) = task.zip(goal) else {
            self.plan.disband();
            self.members.iter().for_each(|member| world.motion.drive(member.slot, Vec2::ZERO));
            if self.facts.leader.is_some() {
                self.facts.progress = Progress::Complete;
            }
            return;
        };
        let agent = Agent { width: 1, breaches: !task.breachers.is_empty(), ..herd.agent };
        let density = Density::in_way(self, agent, world, nav);
        let mut beat = Beat { world, nav, herd, density, task, goal, work: 0 };
        self.organise(&mut beat);
        self.march(&mut beat);
        // Between rounds of plans, the parties may still be those of the last task.
        let done = self.plan.parties.iter().all(|party| party.is_done(&beat))
            && !self.has_new_purpose(&beat);
        self.facts.progress = if done { Progress::Complete } else { Progress::Running };
    }
}

/// What every part of one beat works from.
struct Beat<'a> {
    world: &'a mut World,
    nav: &'a mut NavGrid,
    herd: Herd,
    density: Density,
    task: Task,
    /// Where the task's goal is now.
    goal: Vec2,
    /// Spent on searches so far.
    work: u32,
}
