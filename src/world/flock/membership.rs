//! Founding a flock, joining and leaving it, and who leads it.

use std::sync::Arc;

use super::herd::{Footing, mean};
use super::tuning::ELECTION_DELAY;
use super::{Facts, Flock, Member, Progress};
use crate::math::Vec2;
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Labels, Life, Post, World};

impl Member {
    pub(super) fn new(actor: Actor, world: &World) -> Option<Self> {
        let (slot, footing) = (actor.slot?, Footing::default());
        let build = world.motion.definition(slot);
        Some(Self { actor, slot, build, footing, at: Vec2::ZERO, driven: false, coasts: false })
    }
}

impl Flock {
    pub(super) fn member_mut(&mut self, serial: crate::world::Serial) -> Option<&mut Member> {
        let index = self.members.binary_search_by_key(&serial, |member| member.actor.serial);
        self.members.get_mut(index.ok()?)
    }
}

impl World {
    /// A flock with no members yet.
    pub fn found_flock(&mut self, id: &Name) -> Actor {
        let life = Life { health: 0.0, born: self.tick, children: 0, leaving: false };
        let post = Post {
            at: self.nav.grid().bounds().centre(),
            facing: Vec2::new(0.0, 1.0),
            manned: false,
        };
        let serial = self.roster.next_serial();
        let actor = self.enrol(
            (serial, None),
            (id.clone(), id.clone()),
            (life, post, Arc::default()),
            crate::world::NO_EXTRA,
        );
        let facts = Facts {
            leader: None,
            election: None,
            election_delay: ELECTION_DELAY,
            quarry: None,
            task: None,
            progress: Progress::Complete,
        };
        self.flocks.all.push(Flock { actor, members: Vec::new(), facts, plan: Default::default() });
        actor
    }

    pub fn flock_named(&self, id: &str) -> Result<Actor, Problem> {
        self.roster.by_id(id).filter(|actor| actor.slot.is_none()).ok_or_else(|| {
            let ids = self.flocks.all.iter().map(|flock| self.roster.id(flock.actor));
            let mut problem = Problem::unknown_of_many("flock", id, ids);
            problem.help.get_or_insert(format!("add a [[flock]] with id = \"{id}\""));
            problem
        })
    }

    /// Makes a body that is in no flock a member of one.
    pub fn enlist(&mut self, actor: Actor, flock: Actor) {
        let Some((index, member)) = self.flocks.index(flock).zip(Member::new(actor, self)) else {
            return;
        };
        let members = &mut self.flocks.all[index].members;
        members.insert(members.partition_point(|it| it.actor.serial < actor.serial), member);
        self.flocks.of_member.insert(actor.serial, index);
    }

    /// Moves a body to another flock, or to none. A leader that leaves hands over at once.
    pub fn change_flock(&mut self, actor: Actor, to: Option<Actor>) {
        let from = self.flocks.of(actor).map(|flock| flock.actor);
        if from == to {
            return;
        }
        if let Some(from) = from {
            self.report(actor, "left", [("flock", self.roster.id(from).clone().into())]);
            self.discharge(&[actor], false);
            actor.slot.into_iter().for_each(|slot| self.motion.drive(slot, Vec2::ZERO));
        }
        if let Some(to) = to {
            self.enlist(actor, to);
            self.report(actor, "joined", [("flock", self.roster.id(to).clone().into())]);
        }
    }

    /// Takes bodies out of their flocks. If they are `lost`, a leader among them is not replaced
    /// for a while.
    pub(in crate::world) fn discharge(&mut self, actors: &[Actor], lost: bool) {
        let of_member = &mut self.flocks.of_member;
        let mut bereft: Vec<usize> =
            actors.iter().filter_map(|actor| of_member.remove(&actor.serial)).collect();
        bereft.sort_unstable();
        bereft.dedup();
        for index in bereft {
            let (flock, of_member) = (&mut self.flocks.all[index], &self.flocks.of_member);
            flock.members.retain(|member| of_member.contains_key(&member.actor.serial));
            let leader = flock.facts.leader.take_if(|leader| !of_member.contains_key(leader));
            let actor = flock.actor;
            if flock.members.is_empty() {
                (flock.facts.election, flock.facts.quarry) = (None, None);
                self.report(actor, "emptied", []);
            } else if lost && let Some(leader) = leader {
                let id = self.roster.by_serial(leader).map(|it| self.roster.id(it).clone());
                self.disorganise(index, id.map_or(Value::Nil, Value::from));
            } else if leader.is_some() {
                self.hold_election(index);
            }
        }
    }

    fn disorganise(&mut self, index: usize, leader: Value) {
        let delay = self.ticks(self.flocks.all[index].facts.election_delay);
        let flock = &mut self.flocks.all[index];
        (flock.facts.election, flock.facts.quarry) = (Some(self.tick.saturating_add(delay)), None);
        flock.plan = Default::default();
        self.proclaim(index, "disorganised", leader);
    }

    /// Gives a leader to each flock that has members and none, unless it is disorganised.
    pub fn hold_elections(&mut self) {
        for index in 0..self.flocks.all.len() {
            let facts = &self.flocks.all[index].facts;
            if facts.leader.is_none() && facts.election.is_none_or(|due| due <= self.tick) {
                self.hold_election(index);
            }
        }
    }

    /// The healthiest wins, then the nearest to the centre, then the oldest.
    fn hold_election(&mut self, index: usize) {
        let flock = &self.flocks.all[index];
        let Some(centre) = mean(flock.members().map(|member| self.position(member))) else {
            return;
        };
        let merit = |member| {
            (member, self.get::<Life>(member).health, self.position(member).distance(centre))
        };
        let candidates = flock.members().filter(|it| !self.get::<Life>(*it).leaving).map(merit);
        let winner = candidates.min_by(|a, b| b.1.total_cmp(&a.1).then(a.2.total_cmp(&b.2)));
        self.get_mut::<Post>(flock.actor).at = centre;
        winner.into_iter().for_each(|(winner, ..)| self.appoint(winner));
    }

    /// Makes a member the leader of its flock, which ends any disorder.
    pub fn appoint(&mut self, member: Actor) {
        let Some(&index) = self.flocks.of_member.get(&member.serial) else { return };
        let facts = &mut self.flocks.all[index].facts;
        facts.election = None;
        if facts.leader.replace(member.serial) != Some(member.serial) {
            self.proclaim(index, "leader_elected", self.roster.id(member).clone().into());
        }
    }

    /// An event of the flock's that its members' scripts get too.
    fn proclaim(&mut self, index: usize, event: &'static str, leader: Value) {
        let data = Value::table([("leader", leader)]);
        self.emit(self.flocks.all[index].actor, Name::new_static(event), data.clone());
        for member in self.flocks.all[index].members() {
            self.journal.send(member, Name::new_static(event), data.clone());
        }
    }

    /// The members of a flock that have a capability, by serial.
    pub fn holders(&self, flock: &Flock, capability: &str) -> Vec<Actor> {
        let labels = self.ecs.view::<&Arc<Labels>>();
        let holds = |labels: &Arc<Labels>| labels.capabilities.iter().any(|it| it == capability);
        flock.members().filter(|member| labels.get(member.entity).is_some_and(holds)).collect()
    }

    /// A body's capabilities, or all that a flock's members have, in order of name.
    pub fn capabilities(&self, actor: Actor) -> std::collections::BTreeSet<Name> {
        let labels = self.ecs.view::<&Arc<Labels>>();
        let members = self.flocks.get(actor).into_iter().flat_map(Flock::members);
        let all = members.chain([actor]).filter_map(|body| labels.get(body.entity));
        all.flat_map(|labels| labels.capabilities.iter().cloned()).collect()
    }
}
