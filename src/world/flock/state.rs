//! [`Flock`]: one flock's members, leader, target and activity, and its update.

use std::sync::Arc;

use super::activity::{Activity, ActivityGoal, ActivityProgress};
use super::barriers::BarrierReport;
use super::budget::Budget;
use super::context::UpdateContext;
use super::density::Density;
use super::member::Member;
use super::metrics::{FlockMetrics, mean};
use super::plan::FlockPlan;
use super::strangers::Strangers;
use super::tuning::ELECTION_DELAY;
use crate::math::{Digest, Vec2, hash_bytes};
use crate::nav::{Agent, NavGrid};
use crate::value::{Name, Value};
use crate::world::components::{Labels, Life, Post};
use crate::world::{Actor, Serial, World};

/// A clone shares every table that grows with the map, so it costs in proportion to the members.
#[derive(Clone)]
pub(crate) struct Flock {
    actor: Actor,
    /// By serial.
    members: Vec<Member>,
    durable: DurableState,
    plan: FlockPlan,
}

/// What a flock keeps in the durable part of a save, beside its members. Its plan follows from it.
#[derive(Clone, Debug)]
pub(super) struct DurableState {
    pub leader: Option<Serial>,
    /// While it is disorganised, the tick of the next election.
    pub election: Option<u32>,
    /// In seconds.
    pub election_delay: f64,
    pub target: Option<KnownTarget>,
    pub activity: Option<Activity>,
    pub progress: ActivityProgress,
}

/// A flock's one target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KnownTarget {
    pub who: Serial,
    /// Where it was last known to be, and on which tick.
    pub at: Vec2,
    pub tick: u32,
}

impl Flock {
    pub(super) fn new(actor: Actor) -> Self {
        let durable = DurableState {
            leader: None,
            election: None,
            election_delay: ELECTION_DELAY,
            target: None,
            activity: None,
            progress: ActivityProgress::Complete,
        };
        Self { actor, members: Vec::new(), durable, plan: FlockPlan::default() }
    }

    pub(super) fn from_parts(
        actor: Actor,
        members: Vec<Member>,
        durable: DurableState,
        plan: FlockPlan,
    ) -> Self {
        Self { actor, members, durable, plan }
    }

    /// For a save.
    pub(super) fn parts(&self) -> (&[Member], &DurableState, &FlockPlan) {
        (&self.members, &self.durable, &self.plan)
    }

    pub fn activity(&self) -> Option<&Activity> {
        self.durable.activity.as_ref()
    }

    pub fn progress(&self) -> ActivityProgress {
        self.durable.progress
    }

    pub fn target(&self) -> Option<KnownTarget> {
        self.durable.target
    }

    pub fn actor(&self) -> Actor {
        self.actor
    }

    pub fn leader(&self) -> Option<Serial> {
        self.durable.leader
    }

    /// The members that have a capability, by serial.
    pub fn holders(&self, world: &World, capability: &str) -> Vec<Actor> {
        let labels = world.components.view::<&Arc<Labels>>();
        let holds = |labels: &Arc<Labels>| labels.capabilities.iter().any(|it| it == capability);
        self.members().filter(|member| labels.get(member.entity).is_some_and(holds)).collect()
    }

    /// By serial.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Actor> {
        self.members.iter().map(Member::actor)
    }

    /// The corners of each party's route.
    #[cfg(feature = "cli")]
    pub fn routes(&self) -> Vec<Vec<Vec2>> {
        let corridors = self.plan.parties().iter().filter_map(|party| party.corridor());
        corridors.map(|corridor| corridor.corners().to_vec()).collect()
    }

    /// How far the foremost member has to walk to the goal, in px. Infinite with no way there.
    pub fn distance(&self) -> f32 {
        let parties = self.plan.parties().iter().filter(|party| party.has_way());
        parties.map(|party| party.front()).fold(f32::INFINITY, f32::min)
    }

    /// What lies next in each party's way.
    pub fn obstacles(&self, world: &World) -> Vec<BarrierReport> {
        let parties = self.plan.parties().iter().enumerate();
        parties.filter_map(|(index, party)| party.obstacle(index, world)).collect()
    }

    /// Sends a party on through the chokepoint in its way.
    pub fn rush(&mut self, party: usize) {
        self.plan.rush(party);
    }

    /// In seconds.
    pub fn set_election_delay(&mut self, seconds: f64) {
        self.durable.election_delay = seconds;
    }

    /// The bodies round it, but for its members, its target and those walled off from every member.
    pub fn density(&self, world: &World, nav: &mut NavGrid) -> Density {
        self.strangers(world).density(&self.members, f32::INFINITY, world, nav)
    }

    /// What it would plan as if it set off now, with no breachers.
    pub fn agent(&self, world: &World) -> Agent {
        FlockMetrics::of(self.members.iter().map(|it| (it.definition(), it.at())), world).agent
    }

    fn strangers(&self, world: &World) -> Strangers {
        let goal = match self.activity().map(|activity| activity.goal) {
            Some(ActivityGoal::Body(serial)) => Some(serial),
            _ => None,
        };
        Strangers {
            centre: world.position(self.actor),
            targets: [goal, self.durable.target.map(|target| target.who)]
                .map(|serial| world.roster.by_serial(serial?)?.slot),
            breaches: self.activity().is_some_and(|activity| !activity.breachers.is_empty()),
        }
    }

    pub(super) fn add_member(&mut self, member: Member) {
        let index = self.members.partition_point(|it| it.actor().serial < member.actor().serial);
        self.members.insert(index, member);
    }

    /// Keeps the members for which `stays` holds. If the leader goes, it is replaced at once,
    /// unless it is `lost` to the world.
    pub(super) fn retain_members(
        &mut self,
        world: &mut World,
        stays: impl Fn(Serial) -> bool,
        lost: bool,
    ) {
        self.members.retain(|member| stays(member.actor().serial));
        let leader = self.durable.leader.take_if(|leader| !stays(*leader));
        if self.members.is_empty() {
            self.durable.election = None;
            self.durable.target = None;
            world.report(self.actor, "emptied", []);
        } else if lost && let Some(leader) = leader {
            self.disorganise(world, leader);
        } else if leader.is_some() {
            self.hold_election(world);
        }
    }

    /// Holds an election if it has no leader, unless it is still disorganised.
    pub(super) fn elect_if_due(&mut self, world: &mut World) {
        if self.durable.leader.is_none()
            && self.durable.election.is_none_or(|due| due <= world.time.tick())
        {
            self.hold_election(world);
        }
    }

    fn disorganise(&mut self, world: &mut World, lost_leader: Serial) {
        let delay = world.time.ticks(self.durable.election_delay);
        self.durable.election = Some(world.time.tick().saturating_add(delay));
        self.durable.target = None;
        self.plan = FlockPlan::default();
        self.tell_all(world, "disorganised", world.roster.by_serial(lost_leader));
    }

    /// The healthiest wins, then the nearest to the centre, then the oldest.
    fn hold_election(&mut self, world: &mut World) {
        let Some(centre) = mean(self.members().map(|member| world.position(member))) else {
            return;
        };
        let merit = |member| {
            (member, world.get::<Life>(member).health, world.position(member).distance(centre))
        };
        let candidates = self.members().filter(|it| !world.get::<Life>(*it).leaving).map(merit);
        let winner = candidates.min_by(|a, b| b.1.total_cmp(&a.1).then(a.2.total_cmp(&b.2)));
        world.get_mut::<Post>(self.actor).at = centre;
        if let Some((winner, ..)) = winner {
            self.appoint(world, winner);
        }
    }

    /// Makes a member the leader, which ends any disorder.
    pub(super) fn appoint(&mut self, world: &mut World, member: Actor) {
        self.durable.election = None;
        if self.durable.leader.replace(member.serial) != Some(member.serial) {
            self.tell_all(world, "leader_elected", Some(member));
        }
    }

    /// An event of the flock's that its members' scripts get too.
    fn tell_all(&self, world: &mut World, event: &'static str, leader: Option<Actor>) {
        let data = [("leader", world.id_value(leader))];
        let table = Value::table(data.clone());
        world.report(self.actor, event, data);
        for member in self.members() {
            world.events.send(member.serial, Name::new_static(event), table.clone());
        }
    }

    /// `None` forgets the target. A flock with no leader takes no notice.
    pub(super) fn set_target(&mut self, world: &mut World, body: Option<Actor>) {
        if self.durable.leader.is_some() {
            let tick = world.time.tick();
            self.durable.target =
                body.map(|it| KnownTarget { who: it.serial, at: world.position(it), tick });
            world.events.hash(body.map_or(0, |body| body.serial.0.into()));
        }
    }

    pub(super) fn set_activity(&mut self, world: &mut World, activity: Option<Activity>) {
        let durable = &mut self.durable;
        if durable.activity == activity {
            return;
        }
        let same_kind =
            durable.activity.as_ref().map(|it| it.kind) == activity.as_ref().map(|it| it.kind);
        durable.progress = if activity.is_none() {
            ActivityProgress::Complete
        } else if same_kind && durable.progress == ActivityProgress::Running {
            ActivityProgress::Running
        } else {
            ActivityProgress::Starting
        };
        let hash = hash_bytes(&postcard::to_stdvec(&activity).unwrap_or_default());
        durable.activity = activity;
        world.events.hash(Digest(hash).word(self.actor.serial.0.into()).0);
    }

    /// Plans and steers, if that is due.
    pub(super) fn update(&mut self, world: &mut World, nav: &mut NavGrid, budget: &mut Budget) {
        let awaits_first_plan = self.durable.activity.is_some() && self.plan.parties().is_empty();
        if !self.plan.is_due(world.time.tick()) || (awaits_first_plan && !budget.has_time()) {
            return;
        }
        self.members.iter_mut().for_each(|member| member.read_body(&world.motion));
        let metrics =
            FlockMetrics::of(self.members.iter().map(|it| (it.definition(), it.at())), world);
        self.plan.set_due(world.time.tick().saturating_add(metrics.interval));
        if !self.members.is_empty() {
            world.get_mut::<Post>(self.actor).at = metrics.centre;
        }
        let activity = self.durable.activity.clone().filter(|_| self.durable.leader.is_some());
        let goal = activity.as_ref().and_then(|activity| activity.goal.locate(world));
        let Some((activity, goal)) = activity.zip(goal) else {
            self.plan.disband();
            self.members.iter_mut().for_each(|member| member.stand(&mut world.motion));
            if self.durable.leader.is_some() {
                self.durable.progress = ActivityProgress::Complete;
            }
            return;
        };
        let (strangers, density) = (self.strangers(world), Density::default());
        let mut cx = UpdateContext {
            world,
            nav,
            metrics,
            strangers,
            density,
            is_surveyed: false,
            activity,
            goal,
            work: 0,
        };
        self.plan.update(self.actor, &mut self.members, budget, &mut cx);
        let done = self.plan.is_complete(self.members.len(), &cx);
        self.durable.progress =
            if done { ActivityProgress::Complete } else { ActivityProgress::Running };
    }
}
