//! [`FlockPlan`]: forming parties, planning for them when they need it, and timing them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::activity::ActivityKind;
use super::budget::Budget;
use super::cache::CorridorCache;
use super::context::UpdateContext;
use super::corridor::Corridor;
use super::detach::Detachment;
use super::flanks::{TooFar, flanks};
use super::hiding::hiding_places;
use super::member::Member;
use super::metrics::mean;
use super::party::Party;
use super::routes::{FoundRoute, RouteRequest, RouteRules, find_route, route_towards};
use super::tuning::{
    FLANK_RETRY, MAX_FLANKS, MAX_PARTIES, MAX_SEARCHERS, NEW_GOAL, PLAN_INTERVAL, RAY_LENGTH,
};
use super::{formation, steering, stragglers};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::Agent;
use crate::world::Actor;

/// All that a flock has worked out for its activity. It is the exact part of a save.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FlockPlan {
    next_update: u32,
    parties: Vec<Party>,
    /// What the parties were formed for.
    formed_for: Option<FormedFor>,
    /// If it was too far off to flank, the px from the goal within which it tries again.
    flanks_within: Option<f32>,
    /// The tick before which no party plans again.
    next_planning: u32,
    /// The radius of the widest stranger that its last survey found, in px.
    widest_stranger: f32,
    cache: CorridorCache,
    /// Whether the lack of a way has been reported.
    cut_off: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct FormedFor {
    goal: Vec2,
    kind: ActivityKind,
    flank: bool,
    breachers: usize,
    size: usize,
}

impl FlockPlan {
    pub fn parties(&self) -> &[Party] {
        &self.parties
    }

    /// Whether the flock updates on this tick.
    pub fn is_due(&self, tick: u32) -> bool {
        tick >= self.next_update
    }

    pub fn set_due(&mut self, tick: u32) {
        self.next_update = tick;
    }

    pub fn rush(&mut self, party: usize) {
        if let Some(party) = self.parties.get_mut(party) {
            party.rush();
        }
    }

    pub fn disband(&mut self) {
        self.parties.clear();
        self.formed_for = None;
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.parties.iter_mut().filter_map(Party::corridor_mut).all(Corridor::restore)
            && self.cache.restore()
    }

    /// Plans for the parties that need it, measures them, and steers their members.
    pub fn update(
        &mut self,
        flock: Actor,
        members: &mut [Member],
        budget: &mut Budget,
        cx: &mut UpdateContext<'_>,
    ) {
        let tick = cx.world.time.tick();
        self.cache.revalidate(cx.nav.revision());
        let may_plan = tick >= self.next_planning && budget.has_time();
        // While it may not plan, only the strangers that its members' rays can reach matter.
        if may_plan {
            cx.survey(members);
        } else {
            let range = (RAY_LENGTH + 1.0) * cx.metrics.scale + self.widest_stranger;
            cx.density = cx.strangers.density(members, range, cx.world, cx.nav);
        }
        if self.formed_for.is_none() || (may_plan && self.needs_new_parties(members.len(), cx)) {
            self.form_parties(members, cx);
        }
        // Planning for one party may add another.
        for index in 0..MAX_PARTIES {
            let Some(party) = self.parties.get(index) else { break };
            let is_new = party.planned_revision().is_none();
            let is_obstructed =
                |it: &Member| usize::from(it.party()) == index && it.is_obstructed();
            let obstructed = !cx.density.is_empty() && members.iter().any(is_obstructed);
            if (may_plan && self.parties[index].review(obstructed, cx)) || is_new {
                self.plan_for(index, None, members, cx);
            }
        }
        if cx.work > 0 {
            let rest = budget.ticks_to_pay(cx.work, members.len());
            self.next_planning = tick.saturating_add(rest.max(cx.world.time.ticks(PLAN_INTERVAL)));
        }
        let cut_off = self.parties.iter().all(|party| !party.has_way());
        if cut_off && !self.cut_off {
            cx.world.report(flock, "unreachable", [("to", cx.goal.into())]);
        }
        self.cut_off = cut_off;
        let lost = stragglers::guide(members, &mut self.parties, cx).filter(|_| may_plan);
        if let Some(detachment) = lost.and_then(|it| Detachment::lost(it, members, cx)) {
            self.detach(&detachment, members);
        }
        self.measure(members, cx);
        for party in &mut self.parties {
            if party.needs_stage(party.front(), cx) {
                cx.survey(members);
                party.lay_stage(party.front(), cx);
            }
        }
        budget.spend(cx.work);
        if cx.is_surveyed {
            self.widest_stranger = cx.density.widest();
        }
        steering::steer(members, &mut self.parties, cx);
    }

    /// Whether a flock of `size` members has done its activity.
    pub fn is_complete(&self, size: usize, cx: &UpdateContext<'_>) -> bool {
        // Between rounds of plans, the parties may still be those of the last activity.
        let is_empty = |party: &Party| party.count() == 0 && party.planned_revision().is_some();
        self.parties.iter().any(|party| party.is_done(cx))
            && self.parties.iter().all(|party| party.is_done(cx) || is_empty(party))
            && !self.needs_new_parties(size, cx)
    }

    fn needs_new_parties(&self, size: usize, cx: &UpdateContext<'_>) -> bool {
        let (Some(old), activity) = (self.formed_for, &cx.activity) else { return true };
        let moved = old.goal.distance(cx.goal) / cx.metrics.scale;
        let (formed, detached) =
            self.parties.split_at(self.parties.partition_point(|it| !it.is_detached()));
        let is_outdated = match (activity.kind, formed) {
            (ActivityKind::Formation(_), _) => moved > 0.5 || old.size != size,
            (ActivityKind::Search { .. }, _) => moved > 0.5,
            // A target that has gone behind a wall, or a door that has opened, may offer two ways.
            (ActivityKind::Herd, [whole]) => {
                let is_stale = whole.planned_revision().is_some_and(|it| it != cx.nav.revision());
                activity.flank && !whole.is_committed() && (moved > NEW_GOAL.0 || is_stale)
            }
            (ActivityKind::Surround { .. }, [_]) => false,
            (ActivityKind::Herd | ActivityKind::Surround { .. }, _) => moved > NEW_GOAL.1,
        };
        let is_near_enough = |(party, within): (&Party, f32)| {
            activity.flank && party.front() < within && !party.is_committed()
        };
        is_outdated
            || formed.first().zip(self.flanks_within).is_some_and(is_near_enough)
            || (!detached.is_empty() && moved > NEW_GOAL.1)
            || !activity.kind.continues(old.kind)
            || (activity.flank != old.flank
                && (activity.flank || activity.kind == ActivityKind::Herd))
            || activity.breachers.len() > old.breachers
    }

    fn form_parties(&mut self, members: &mut [Member], cx: &mut UpdateContext<'_>) {
        let (kind, flank, goal) = (cx.activity.kind, cx.activity.flank, cx.goal);
        self.formed_for = Some(FormedFor {
            goal,
            kind,
            flank,
            breachers: cx.activity.breachers.len(),
            size: members.len(),
        });
        (self.cut_off, self.flanks_within) = (false, None);
        cx.survey(members);
        members.iter_mut().for_each(|member| member.start_in(0));
        let agent = Agent { breaches: !cx.activity.breachers.is_empty(), ..cx.metrics.agent };
        let rules = RouteRules { agent, ..RouteRules::default() };
        self.parties = vec![Party::new(rules.clone(), None)];
        let Some(from) = central_position(&positions(members, 0)) else { return };
        if let ActivityKind::Search { radius } = kind {
            let places = hiding_places(cx, radius, members.len().min(MAX_SEARCHERS));
            if !places.is_empty() {
                share_out(members, &places, from, goal);
                self.parties =
                    places.iter().map(|at| Party::new(rules.clone(), Some(*at))).collect();
            }
        } else if flank {
            self.split(from, members, cx);
        }
    }

    fn split(&mut self, from: Vec2, members: &mut [Member], cx: &mut UpdateContext<'_>) {
        let flanks = match flanks(cx, from, (members.len() / 2).clamp(1, MAX_FLANKS)) {
            Ok(flanks) if flanks.is_empty() => return,
            Ok(flanks) => flanks,
            Err(TooFar(length)) => return self.flanks_within = Some(FLANK_RETRY * length),
        };
        let grid = cx.nav.grid();
        let middle = |route: &[Cell]| mean(route.iter().map(|cell| grid.centre(*cell)));
        let middles: Vec<Vec2> = flanks.iter().filter_map(|flank| middle(&flank.route)).collect();
        share_out(members, &middles, from, cx.goal);
        let breaching = flanks.iter().zip(0..).filter(|(flank, _)| flank.rules.agent.breaches);
        for (serial, (_, party)) in cx.activity.breachers.iter().zip(breaching.cycle()) {
            if let Ok(index) = members.binary_search_by_key(serial, |it| it.actor().serial) {
                members[index].set_party(party);
            }
        }
        self.parties = flanks.iter().map(|it| Party::new(it.rules.clone(), None)).collect();
        for (index, flank) in flanks.into_iter().enumerate() {
            self.plan_for(index, Some(flank.route), members, cx);
        }
    }

    /// Gives a party a new corridor, along `route` if that is known already.
    fn plan_for(
        &mut self,
        index: usize,
        route: Option<Vec<Cell>>,
        members: &mut [Member],
        cx: &mut UpdateContext<'_>,
    ) {
        cx.survey(members);
        let corridor = self.corridor_for(index, route, &positions(members, index), cx);
        let own = members.iter_mut().filter(|it| usize::from(it.party()) == index);
        let mut own: Vec<&mut Member> = own.collect();
        own.iter_mut().for_each(|it| it.start_in(it.party()));
        let mut head = None;
        if let (ActivityKind::Formation(shape), Some(corridor)) = (cx.activity.kind, &corridor) {
            head = Some(formation::assign(shape, &mut own, corridor, cx.metrics.spacing));
        }
        self.parties[index].set_off(corridor, head, cx);
        if let Some(narrower) = Detachment::narrower(&self.parties[index], index, members, cx) {
            self.detach(&narrower, members);
        }
    }

    /// Makes a party of some members of another. It has yet to plan.
    fn detach(&mut self, detachment: &Detachment, members: &mut [Member]) {
        if self.parties.len() < MAX_PARTIES {
            let old = &self.parties[usize::from(members[detachment.members[0]].party())];
            let (party, index) = (old.detach(detachment.agent), self.parties.len() as u8);
            detachment.members.iter().for_each(|it| members[*it].start_in(index));
            self.parties.push(party);
        }
    }

    /// `places` are where the party's members stand.
    fn corridor_for(
        &mut self,
        index: usize,
        route: Option<Vec<Cell>>,
        places: &[Vec2],
        cx: &mut UpdateContext<'_>,
    ) -> Option<Arc<Corridor>> {
        let party = &self.parties[index];
        let (from, goal, rules) = (central_position(places)?, party.goal(cx), party.rules());
        if let Some(kept) = self.cache.find(|it| it.serves(from, goal, rules, places.len(), cx)) {
            return Some(kept);
        }
        // Members may be strung out along the way. One that winds is about twice as long.
        let spread = places.iter().map(|at| at.distance(from)).fold(0.0, f32::max);
        let lead = (2.0 * spread).max(party.middle() - party.front());
        let request = RouteRequest {
            rules,
            least: lead + 2.0 * Corridor::margin_for(cx, places.len()),
            rest: party.corridor().filter(|it| it.agent() == rules.agent).and_then(Corridor::rest),
        };
        let route = route.map(FoundRoute::whole);
        let route = route.or_else(|| find_route(cx, from, goal, request)).or_else(|| {
            // The middle one may be walled in, so the one nearest the goal has a try.
            let nearer = |a: &&Vec2, b: &&Vec2| a.distance(goal).total_cmp(&b.distance(goal));
            find_route(cx, *places.iter().min_by(nearer)?, goal, request)
        });
        let ends = (goal, route.is_none());
        let route = route.or_else(|| route_towards(cx, from, goal, request))?;
        let corridor = Arc::new(Corridor::new(cx, route, ends, rules.clone(), (places, lead)));
        // One that bends round a crowd would go on doing so when the crowd had gone.
        if cx.density.is_empty() || corridor.corners().len() <= 2 {
            self.cache.insert(Arc::clone(&corridor));
        }
        Some(corridor)
    }

    fn measure(&mut self, members: &[Member], cx: &UpdateContext<'_>) {
        let mut distances = SmallVec::<[f32; 32]>::with_capacity(members.len());
        for (party, index) in self.parties.iter_mut().zip(0..) {
            let own = members.iter().filter(|it| it.is_driven() && it.party() == index);
            distances.clear();
            let is_hindered = || own.clone().any(|it| it.strangers_ahead(cx) > 0.0);
            let in_corridor = own.clone().filter(|it| {
                it.remaining().inspect(|remaining| distances.push(*remaining)).is_some()
            });
            let centre = mean(in_corridor.map(Member::at));
            party.set_link_ahead(cx.nav.has_had_links() && own.clone().any(Member::has_link_ahead));
            party.measure(&mut distances, centre, is_hindered, cx);
        }
        let is_timed = cx.activity.flank && cx.activity.kind == ActivityKind::Herd;
        let pace = cx.pace();
        let needs = |party: &Party| party.time_needed(pace, cx.world).filter(|_| is_timed);
        let longest = self.parties.iter().filter_map(needs).fold(0.0, f32::max);
        for party in &mut self.parties {
            party.set_early(needs(party).map_or(0.0, |own| longest - own));
        }
    }
}

/// Where the member nearest the middle of these stands. The middle itself may be in a wall.
fn central_position(places: &[Vec2]) -> Option<Vec2> {
    let centre = mean(places.iter().copied())?;
    places.iter().copied().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)))
}

/// Deals the members evenly to parties that head for `places`, so that their ways do not cross.
fn share_out(members: &mut [Member], places: &[Vec2], from: Vec2, to: Vec2) {
    let side = |at: Vec2| (to - from).cross(at - from);
    let mut parties: Vec<(f32, u8)> = places.iter().map(|at| side(*at)).zip(0..).collect();
    let mut members: Vec<&mut Member> = members.iter_mut().collect();
    parties.sort_by(|a, b| a.0.total_cmp(&b.0));
    members.sort_by(|a, b| side(a.at()).total_cmp(&side(b.at())));
    let count = members.len();
    for (index, member) in members.into_iter().enumerate() {
        member.set_party(parties[index * parties.len() / count].1);
    }
}

/// Where a party's members stand, leaving out those that the flock does not steer, unless that is
/// all of them.
fn positions(members: &[Member], party: usize) -> Vec<Vec2> {
    let own = members.iter().filter(|member| usize::from(member.party()) == party);
    let any_driven = own.clone().any(|member| member.is_driven());
    own.filter(|member| member.is_driven() == any_driven).map(|member| member.at()).collect()
}
