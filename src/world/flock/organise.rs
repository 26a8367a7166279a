//! Forming parties, planning for them when they need it, and timing them.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::gates::GateKind;
use super::herd::{Footing, mean};
use super::party::Party;
use super::routes::Rules;
use super::tuning::{
    GOAL_DRIFT, KEPT_PLANS, MAX_FLANKS, MAX_SEARCHERS, NEW_GOAL, NEW_JAM, PLAN_INCOME,
    PLAN_INTERVAL, SAME_ORIGIN, SIEGE_PATIENCE, SNAG_BEATS,
};
use super::{Beat, Flock, Manner, Member, formation};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::Agent;

/// All that a flock has worked out for its task. It is the exact part of a save.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Plan {
    pub next_beat: u32,
    pub parties: Vec<Party>,
    /// What the parties were formed for.
    purpose: Option<Purpose>,
    /// The tick before which no party plans again.
    rest_until: u32,
    /// Courses that may be walked again, the newest last, and the map's revision that they fit.
    kept: Vec<Course>,
    revision: u64,
    /// Whether the lack of a way has been reported.
    cut_off: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Purpose {
    goal: Vec2,
    manner: Manner,
    flank: bool,
    breachers: usize,
    size: usize,
}

impl Plan {
    pub fn disband(&mut self) {
        self.parties.clear();
        self.purpose = None;
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        let walked = self.parties.iter_mut().filter_map(|party| party.course.as_mut());
        walked.chain(&mut self.kept).all(Course::restore)
    }

    fn keep(&mut self, course: &Course) {
        self.kept.push(course.clone());
        while self.kept.len() > KEPT_PLANS.0
            || self.kept.iter().map(Course::size).sum::<usize>() > KEPT_PLANS.1
        {
            self.kept.remove(0);
        }
    }

    /// A kept course from about here to there, if nobody has come to stand on it.
    fn recall(
        &self,
        from: Vec2,
        to: Vec2,
        rules: &Rules,
        count: usize,
        beat: &Beat<'_>,
    ) -> Option<Course> {
        let serves = |course: &&Course| {
            course.goal == to
                && course.rules == *rules
                && course.reach >= Course::reach_for(beat, count)
                && course.line[0].distance(from) <= SAME_ORIGIN * beat.herd.stride
                && beat.nav.can_walk_straight(from, course.line[0], 0.0)
                && course.crowd_now(beat) < NEW_JAM
        };
        self.kept.iter().rev().find(serves).cloned()
    }
}

/// Where the member nearest the middle of these stands. The middle itself may be in a wall.
fn anchor(places: &[Vec2]) -> Option<Vec2> {
    let centre = mean(places.iter().copied())?;
    places.iter().copied().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)))
}

impl Flock {
    /// Leaves each party with a course that serves, and with its measures taken.
    pub(super) fn organise(&mut self, beat: &mut Beat<'_>) {
        let (tick, revision) = (beat.world.time.tick(), beat.nav.revision());
        if std::mem::replace(&mut self.plan.revision, revision) != revision {
            self.plan.kept.clear();
        }
        let is_rested = tick >= self.plan.rest_until;
        if self.plan.purpose.is_none() || (is_rested && self.has_new_purpose(beat)) {
            self.form_parties(beat);
        }
        for index in 0..self.plan.parties.len() {
            let is_new = self.plan.parties[index].planned.is_none();
            let is_snagged = |it: &Member| {
                usize::from(it.footing.party) == index && it.footing.snagged > SNAG_BEATS
            };
            let snagged = !beat.density.is_empty() && self.members.iter().any(is_snagged);
            if (is_rested && self.plan.parties[index].review(snagged, beat)) || is_new {
                self.plan_for(index, None, beat);
            }
        }
        if beat.work > 0 {
            let income = PLAN_INCOME.0 + PLAN_INCOME.1 * self.members.len() as u32;
            let rest = beat.world.time.ticks(PLAN_INTERVAL).max(beat.work / income);
            self.plan.rest_until = tick.saturating_add(rest);
        }
        let cut_off = self.plan.parties.iter().all(|party| !party.has_way());
        if !std::mem::replace(&mut self.plan.cut_off, cut_off) && cut_off {
            beat.world.report(self.actor, "unreachable", [("to", beat.goal.into())]);
        }
        self.take_bearings(beat);
        self.measure(beat);
    }

    pub(super) fn has_new_purpose(&self, beat: &Beat<'_>) -> bool {
        let (Some(old), task) = (self.plan.purpose, &beat.task) else { return true };
        let moved = old.goal.distance(beat.goal) / beat.herd.stride;
        let is_outdated = match (task.manner, &self.plan.parties[..]) {
            (Manner::Formation(_), _) => moved > 0.5 || old.size != self.members.len(),
            (Manner::Search { .. }, _) => moved > 0.5,
            // A target that has gone behind a wall, or a door that has opened, may offer two ways.
            (Manner::Herd, [whole]) => {
                let is_stale = whole.planned.is_some_and(|it| it.1 != self.plan.revision);
                task.flank && !whole.is_committed() && (moved > NEW_GOAL.0 || is_stale)
            }
            (_, [_]) => false,
            _ => moved > NEW_GOAL.1,
        };
        is_outdated
            || !task.manner.continues(old.manner)
            || (task.flank != old.flank && (task.flank || task.manner == Manner::Herd))
            || task.breachers.len() > old.breachers
    }

    fn form_parties(&mut self, beat: &mut Beat<'_>) {
        let (manner, flank, goal) = (beat.task.manner, beat.task.flank, beat.goal);
        self.plan.purpose = Some(Purpose {
            goal,
            manner,
            flank,
            breachers: beat.task.breachers.len(),
            size: self.members.len(),
        });
        self.plan.cut_off = false;
        self.members.iter_mut().for_each(|member| member.footing = Default::default());
        let agent = Agent { breaches: !beat.task.breachers.is_empty(), ..beat.herd.agent };
        let rules = Rules { agent, ..Rules::default() };
        self.plan.parties = vec![Party::new(rules.clone(), None)];
        let Some(from) = anchor(&self.places(0)) else { return };
        if let Manner::Search { radius } = manner {
            let places = beat.hiding_places(radius, self.members.len().min(MAX_SEARCHERS));
            if !places.is_empty() {
                self.share_out(&places, from, goal);
                self.plan.parties =
                    places.iter().map(|at| Party::new(rules.clone(), Some(*at))).collect();
            }
        } else if flank {
            self.split(from, beat);
        }
    }

    fn split(&mut self, from: Vec2, beat: &mut Beat<'_>) {
        let flanks = beat.flanks(from, (self.members.len() / 2).clamp(1, MAX_FLANKS));
        if flanks.is_empty() {
            return;
        }
        let grid = beat.nav.grid();
        let middle = |route: &[Cell]| mean(route.iter().map(|cell| grid.centre(*cell)));
        let middles: Vec<Vec2> = flanks.iter().filter_map(|flank| middle(&flank.route)).collect();
        self.share_out(&middles, from, beat.goal);
        let breaching = flanks.iter().zip(0..).filter(|(flank, _)| flank.rules.agent.breaches);
        for (serial, (_, party)) in beat.task.breachers.iter().zip(breaching.cycle()) {
            self.member_mut(*serial).into_iter().for_each(|member| member.footing.party = party);
        }
        self.plan.parties = flanks.iter().map(|it| Party::new(it.rules.clone(), None)).collect();
        for (index, flank) in flanks.into_iter().enumerate() {
            self.plan_for(index, Some(flank.route), beat);
        }
    }

    /// Deals the members evenly to parties that head for `places`, so that their ways do not cross.
    fn share_out(&mut self, places: &[Vec2], from: Vec2, to: Vec2) {
        let side = |at: Vec2| (to - from).cross(at - from);
        let mut parties: Vec<(f32, u8)> = places.iter().map(|at| side(*at)).zip(0..).collect();
        let mut members: Vec<&mut Member> = self.members.iter_mut().collect();
        parties.sort_by(|a, b| a.0.total_cmp(&b.0));
        members.sort_by(|a, b| side(a.at).total_cmp(&side(b.at)));
        let count = members.len();
        for (index, member) in members.into_iter().enumerate() {
            member.footing.party = parties[index * parties.len() / count].1;
        }
    }

    /// Where a party's members stand, leaving out those on errands unless all are.
    fn places(&self, party: usize) -> Vec<Vec2> {
        let own = self.members.iter().filter(|member| usize::from(member.footing.party) == party);
        let any_driven = own.clone().any(|member| member.driven);
        own.filter(|member| member.driven == any_driven).map(|member| member.at).collect()
    }

    fn plan_for(&mut self, index: usize, route: Option<Vec<Cell>>, beat: &mut Beat<'_>) {
        let (places, party) = (self.places(index), &self.plan.parties[index]);
        let (goal, rules) = (party.place.unwrap_or(beat.goal), party.rules.clone());
        let course = anchor(&places).and_then(|from| {
            self.plan.recall(from, goal, &rules, places.len(), beat).or_else(|| {
                let route = route.or_else(|| beat.route(from, goal, &rules)).or_else(|| {
                    // The middle one may be walled in, so the one nearest the goal has a try.
                    let nearer =
                        |a: &&Vec2, b: &&Vec2| a.distance(goal).total_cmp(&b.distance(goal));
                    beat.route(*places.iter().min_by(nearer)?, goal, &rules)
                });
                let falls_short = route.is_none();
                let route = route.or_else(|| beat.route_towards(from, goal, &rules))?;
                let mut course = Course::new(beat, &route, goal, rules, &places);
                course.falls_short = falls_short;
                // One that bends round a crowd would go on doing so when the crowd had gone.
                if beat.density.is_empty() || course.line.len() <= 2 {
                    self.plan.keep(&course);
                }
                Some(course)
            })
        });
        let own = self.members.iter_mut().filter(|it| usize::from(it.footing.party) == index);
        let mut own: Vec<&mut Member> = own.collect();
        own.iter_mut()
            .for_each(|it| it.footing = Footing { party: it.footing.party, ..Footing::default() });
        let party = &mut self.plan.parties[index];
        if let (Manner::Formation(shape), Some(course)) = (beat.task.manner, &course) {
            party.head = formation::assign(shape, &mut own, course, beat.herd.spacing);
        }
        (party.course, party.planned) = (course, Some((goal, self.plan.revision)));
        party.set_off();
    }

    fn measure(&mut self, beat: &Beat<'_>) {
        let mut lefts = Vec::with_capacity(self.members.len());
        for (party, index) in self.plan.parties.iter_mut().zip(0..) {
            let own = self.members.iter().filter(|it| it.driven && it.footing.party == index);
            lefts.clear();
            let on_course = own.filter(|it| it.left().inspect(|left| lefts.push(*left)).is_some());
            party.centre = mean(on_course.map(|member| member.at)).unwrap_or(party.centre);
            party.measure(&mut lefts, beat);
        }
        let is_timed = beat.task.flank && beat.task.manner == Manner::Herd;
        let pace = beat.task.speed.unwrap_or(beat.herd.pace);
        let needs = |party: &Party| party.time_needed(pace, beat.world).filter(|_| is_timed);
        let longest = self.plan.parties.iter().filter_map(needs).fold(0.0, f32::max);
        for party in &mut self.plan.parties {
            party.early = needs(party).map_or(0.0, |own| longest - own);
        }
    }
}

impl Party {
    /// Brings its rules up to date, and says whether it needs a new course. It is `snagged` if
    /// strangers hold up any one of its members.
    fn review(&mut self, snagged: bool, beat: &Beat<'_>) -> bool {
        let (world, goal, old) = (&*beat.world, self.place.unwrap_or(beat.goal), self.rules.agent);
        let Some((planned_to, revision)) = self.planned else { return true };
        let shut = self.gate.map(|gate| gate.kind).filter(|_| self.waited(world) > SIEGE_PATIENCE);
        // Having given up on an obstacle, it does not go back while there is any other way.
        let has_way = self.has_way();
        let agent = &mut self.rules.agent;
        agent.width = beat.herd.agent.width;
        agent.opens_doors = beat.herd.agent.opens_doors
            && shut != Some(GateKind::Door)
            && (old.opens_doors || !has_way);
        agent.breaches = !beat.task.breachers.is_empty()
            && shut != Some(GateKind::Wall)
            && (old.breaches || !has_way);
        let may_do_better = !(self.still || self.at_end) || !self.rules.avoid.is_empty();
        let is_stuck = snagged || (self.is_stuck(world) && !self.is_there(beat) && may_do_better);
        if is_stuck {
            // Its own way round may meet another party's head-on, which the best way never does.
            self.rules.avoid.clear();
        }
        self.rules.stuck = match self.rules.stuck {
            times if is_stuck => times.saturating_add(1),
            _ if beat.density.is_empty() => 0,
            times => times,
        };
        let slack = self.course.as_ref().map_or(0.0, |_| GOAL_DRIFT * self.front.min(self.middle));
        is_stuck
            || self.rules.agent != old
            || revision != beat.nav.revision()
            || planned_to.distance(goal) > slack.max(0.5 * beat.herd.stride)
            || self.course.as_ref().is_some_and(|it| it.crowd_now(beat) >= it.crowd + NEW_JAM)
    }
}
