//! Flocks: one mind with many bodies. These are the mechanisms, and scripts make the decisions.
//!
//! A flock has one [`Task`], for which it forms [parties](party). Each party has a
//! [course](course): a route, and the way onward from every cell near it. A few times a second,
//! on its beat, the flock measures its parties, plans for those that need it, and gives each
//! member a velocity to wish for. Between beats a member costs only what motion spends on it.

mod course;
mod density;
mod destination;
mod formation;
mod gates;
mod ground;
mod herd;
mod march;
mod membership;
mod organise;
mod party;
mod record;
mod ring;
mod routes;
mod senses;
mod stragglers;
mod task;
mod tuning;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use self::density::Density;
use self::herd::{Footing, Herd};
use self::organise::Plan;
pub(crate) use self::party::Obstacle;
pub(super) use self::record::{ExactFlock, FlockRecord};
use self::senses::Quarry;
pub(crate) use self::task::{Formation, Manner, Progress, Task};
use super::{Actor, Errand, Giver, Post, Serial, World};
use crate::math::{Digest, Vec2, hash_bytes};
use crate::motion::{BodyDef, Slot};
use crate::nav::Agent;

/// Every flock, in order of founding. None is ever removed.
#[derive(Default)]
pub(crate) struct Flocks {
    all: Vec<Flock>,
    /// The index of each member's flock.
    of_member: FxHashMap<Serial, usize>,
}

pub(crate) struct Flock {
    pub actor: Actor,
    /// By serial.
    members: Vec<Member>,
    pub facts: Facts,
    plan: Plan,
}

/// What is true of a flock whatever its plans. Stored in saves.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

impl Flocks {
    pub fn all(&self) -> &[Flock] {
        &self.all
    }

    fn index(&self, flock: Actor) -> Option<usize> {
        self.all.binary_search_by_key(&flock.serial, |flock| flock.actor.serial).ok()
    }

    /// `None` for a body.
    pub fn get(&self, flock: Actor) -> Option<&Flock> {
        self.index(flock).map(|index| &self.all[index])
    }

    pub fn get_mut(&mut self, flock: Actor) -> Option<&mut Flock> {
        self.index(flock).map(|index| &mut self.all[index])
    }

    /// The flock that a body belongs to.
    pub fn of(&self, member: Actor) -> Option<&Flock> {
        self.of_member.get(&member.serial).map(|&index| &self.all[index])
    }
}

impl Flock {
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

    fn beat(&mut self, world: &mut World) {
        let herd = Herd::muster(&mut self.members, world);
        self.plan.next_beat = world.tick.saturating_add(herd.beat);
        if !self.members.is_empty() {
            world.get_mut::<Post>(self.actor).at = herd.centre;
        }
        let task = self.facts.task.clone().filter(|_| self.facts.leader.is_some());
        let goal = task.as_ref().and_then(|task| world.locate(task.goal));
        let Some((task, goal)) = task.zip(goal) else {
            self.plan.disband();
            self.members.iter().for_each(|member| world.motion.drive(member.slot, Vec2::ZERO));
            if self.facts.leader.is_some() {
                self.facts.progress = Progress::Complete;
            }
            return;
        };
        let agent = Agent { width: 1, breaches: !task.breachers.is_empty(), ..herd.agent };
        let density = Density::in_way(self, agent, world);
        let mut beat = Beat { world, herd, density, task, goal, work: 0 };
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
    herd: Herd,
    density: Density,
    task: Task,
    /// Where the task's goal is now.
    goal: Vec2,
    /// Spent on searches so far.
    work: u32,
}

impl World {
    /// The flocks' part of a tick: elections, and for those on their beat, plans and steering.
    pub fn move_flocks(&mut self) {
        self.hold_elections();
        let mut all = std::mem::take(&mut self.flocks.all);
        for flock in &mut all {
            if self.tick >= flock.plan.next_beat {
                flock.beat(self);
            }
        }
        self.flocks.all = all;
    }

    /// Gives a flock its task, or none. Repeating one changes nothing, and moving its goal keeps
    /// the parties and their routes for as long as they serve.
    pub fn set_task(&mut self, actor: Actor, task: Option<Task>, giver: Giver) {
        self.get_mut::<Errand>(actor).giver = giver;
        let Some(Flock { facts, .. }) = self.flocks.get_mut(actor) else { return };
        if facts.task == task {
            return;
        }
        let same_manner = facts.task.as_ref().map(|t| t.manner) == task.as_ref().map(|t| t.manner);
        facts.progress = match facts.progress {
            _ if task.is_none() => Progress::Complete,
            Progress::Running if same_manner => Progress::Running,
            _ => Progress::Starting,
        };
        let hash = hash_bytes(&postcard::to_stdvec(&task).unwrap_or_default());
        facts.task = task;
        self.journal.note(Digest(hash).word(actor.serial.0.into()).0);
    }

    /// Ends the task of a flock that leaves the state at `depth`, if that state gave it.
    pub(super) fn cancel_task(&mut self, actor: Actor, depth: u8) -> bool {
        let owned = self.get::<Errand>(actor).giver.is_within(depth);
        if owned {
            self.set_task(actor, None, Giver::default());
        }
        owned
    }

    fn locate(&self, mark: super::Mark) -> Option<Vec2> {
        match mark {
            super::Mark::Point(point) => Some(point),
            super::Mark::Body(serial) => Some(self.position(self.roster.by_serial(serial)?)),
        }
    }
}
