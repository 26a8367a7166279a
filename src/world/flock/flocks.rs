//! [`Flocks`]: founding a flock, joining and leaving it, who leads it, and what it is told.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::activity::Activity;
use super::budget::Budget;
use super::member::Member;
use super::record::{self, ExactFlock};
use super::state::Flock;
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid};
use crate::save::FlockRecord;
use crate::value::{Name, Problem};
use crate::world::components::{Labels, OrderOwner, OrderState};
use crate::world::owner::Owners;
use crate::world::parts::World;
use crate::world::roster::{Actor, Serial};
use crate::world::senses::{self, ViewCone};
use crate::world::sightings::Subject;

/// Every flock, in order of founding. None is ever removed.
#[derive(Clone, Default)]
pub(crate) struct Flocks {
    all: Vec<Flock>,
    /// The index of each member's flock.
    of_member: FxHashMap<Serial, usize>,
}

impl Flocks {
    pub fn all(&self) -> &[Flock] {
        &self.all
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

    pub fn named(&self, world: &World, id: &str) -> Result<Actor, Problem> {
        world.roster.by_id(id).filter(|actor| actor.slot.is_none()).ok_or_else(|| {
            let ids = self.all.iter().map(|flock| world.roster.id(flock.actor()));
            let mut problem = Problem::unknown_of_many("flock", id, ids);
            problem.help.get_or_insert(format!("add a [[flock]] with id = \"{id}\""));
            problem
        })
    }

    fn index(&self, flock: Actor) -> Option<usize> {
        self.all.binary_search_by_key(&flock.serial, |flock| flock.actor().serial).ok()
    }

    /// The flocks' part of a tick: elections, and for those that are due, plans and steering.
    pub fn update(&mut self, world: &mut World, nav: &mut NavGrid) {
        self.hold_elections(world);
        let mut budget = Budget::new(self.all.len(), self.of_member.len());
        for flock in &mut self.all {
            flock.update(world, nav, &mut budget);
        }
    }

    /// Every agent that the flocks are likely to plan as. Any capability may be for breaching.
    pub fn agents<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Agent> + 'a {
        self.all.iter().filter(|flock| flock.members().next().is_some()).flat_map(|flock| {
            let may_breach = !self.capabilities(world, flock.actor()).is_empty();
            let agent = flock.agent(world);
            [agent, Agent { breaches: may_breach, ..agent }]
        })
    }

    /// Founds a flock with no members yet.
    pub fn add(&mut self, world: &mut World, id: &Name) -> Actor {
        let actor = world.add_bodiless(id);
        self.all.push(Flock::new(actor));
        actor
    }

    pub fn record(&self) -> Vec<FlockRecord> {
        self.all.iter().map(record::record).collect()
    }

    pub fn exact(&self) -> Vec<ExactFlock<'_>> {
        self.all.iter().map(ExactFlock::of).collect()
    }

    /// Once every actor is back. With no exact part, flocks plan afresh. `None` if it is damaged.
    pub fn restore(
        &mut self,
        world: &World,
        records: Vec<FlockRecord>,
        exact: Vec<ExactFlock<'_>>,
    ) -> Option<()> {
        let mut exact = exact.into_iter();
        for record in records {
            let flock = record::restore(world, record, exact.next())?;
            let (index, serial) = (self.all.len(), flock.actor().serial);
            let fits = self.all.last().is_none_or(|last| last.actor().serial < serial)
                && flock.members().all(|it| self.of_member.insert(it.serial, index).is_none());
            fits.then(|| self.all.push(flock))?;
        }
        Some(())
    }

    /// Makes a body that is in no flock a member of one, with no event.
    pub fn add_member(&mut self, world: &World, flock: Actor, actor: Actor) {
        let Some((index, member)) = self.index(flock).zip(Member::new(actor, world)) else {
            return;
        };
        self.all[index].add_member(member);
        self.of_member.insert(actor.serial, index);
    }

    /// Moves a body to another flock, or to none. A leader that leaves hands over at once.
    pub fn move_member(&mut self, world: &mut World, actor: Actor, to: Option<Actor>) {
        let from = self.of(actor).map(|flock| flock.actor());
        if from == to {
            return;
        }
        if let Some((from, slot)) = from.zip(actor.slot) {
            world.report(actor, "left", [("flock", world.id_value(Some(from)))]);
            self.remove_members(world, &[actor], false);
            world.motion.set_flock_goal(slot, None);
            world.motion.drive(slot, Vec2::ZERO);
        }
        if let Some(to) = to {
            self.add_member(world, to, actor);
            world.report(actor, "joined", [("flock", world.id_value(Some(to)))]);
        }
    }

    /// Takes bodies that are leaving the world out of their flocks. A leader among them is not
    /// replaced for a while.
    pub fn lose(&mut self, world: &mut World, actors: &[Actor]) {
        self.remove_members(world, actors, true);
    }

    fn remove_members(&mut self, world: &mut World, actors: &[Actor], lost: bool) {
        let changed: BTreeSet<usize> =
            actors.iter().filter_map(|it| self.of_member.remove(&it.serial)).collect();
        for index in changed {
            self.all[index].retain_members(world, |it| self.of_member.contains_key(&it), lost);
        }
    }

    /// Gives a leader to each flock that has members and none, unless it is disorganised.
    pub fn hold_elections(&mut self, world: &mut World) {
        for flock in &mut self.all {
            flock.elect_if_due(world);
        }
    }

    /// Makes a member the leader of its flock, which ends any disorder.
    pub fn appoint(&mut self, world: &mut World, member: Actor) {
        if let Some(&index) = self.of_member.get(&member.serial) {
            self.all[index].appoint(world, member);
        }
    }

    /// Gives a flock its activity, or none. Repeating one changes nothing, and moving its goal
    /// keeps the parties and their routes for as long as they serve.
    pub fn set_activity(
        &mut self,
        world: &mut World,
        actor: Actor,
        activity: Option<Activity>,
        owner: OrderOwner,
    ) {
        world.get_mut::<OrderState>(actor).owner = owner;
        if let Some(flock) = self.get_mut(actor) {
            flock.set_activity(world, activity);
        }
    }

    /// Ends the activity of a flock, if one of `owners` gave it.
    pub fn cancel_task(&mut self, world: &mut World, actor: Actor, owners: Owners) {
        if world.get::<OrderState>(actor).owner.is_within(owners) {
            self.set_activity(world, actor, None, OrderOwner::default());
        }
    }

    /// The body of a subject that is nearest to a member who sees it. Members are passed over,
    /// and a flock with no leader shares nothing.
    pub fn sees(
        &self,
        world: &World,
        nav: &NavGrid,
        flock: Actor,
        subject: &Subject,
        cone: ViewCone,
    ) -> Option<Actor> {
        let flock = self.get(flock).filter(|flock| flock.leader().is_some())?;
        let is_stranger = |other| self.of(other).is_none_or(|it| it.actor() != flock.actor());
        let mut best = (None, senses::farthest_sight(world, cone));
        for member in flock.members() {
            let visible = |other: Actor, _| {
                other.slot.is_some()
                    && is_stranger(other)
                    && senses::sees_body(world, nav, member, other, cone)
            };
            if let Some((seen, distance)) = senses::nearest(world, member, subject, best.1, visible)
            {
                best = (Some(seen), distance);
            }
        }
        best.0
    }

    /// Makes a body the flock's target, known to be where it is now. `None` forgets the target.
    pub fn set_target(&mut self, world: &mut World, flock: Actor, body: Option<Actor>) {
        if let Some(flock) = self.get_mut(flock) {
            flock.set_target(world, body);
        }
    }

    /// A body's capabilities, or all that a flock's members have, in order of name.
    pub fn capabilities(&self, world: &World, actor: Actor) -> BTreeSet<Name> {
        let labels = world.components.view::<&Arc<Labels>>();
        let members = self.get(actor).into_iter().flat_map(Flock::members);
        let all = members.chain([actor]).filter_map(|body| labels.get(body.entity));
        all.flat_map(|labels| labels.capabilities.iter().cloned()).collect()
    }
}
