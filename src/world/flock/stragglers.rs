//! Keeping each member on a course, and bringing back those who are off every one.

use super::party::Party;
use super::routes::{cells_of, extra};
use super::tuning::{LOOK_AHEAD, SEARCH_WORK, STRAGGLER_RETRY, STRAGGLER_WORK};
use super::{Beat, Flock, Manner, Member};
use crate::nav::{Agent, Goal, Search};

impl Flock {
    pub(super) fn take_bearings(&mut self, beat: &mut Beat<'_>) {
        let allowance = beat.work.saturating_add(STRAGGLER_WORK);
        for (member, place) in self.members.iter_mut().zip(0..) {
            let party = self.plan.parties.get(usize::from(member.footing.party));
            member.coasts = party.is_some_and(|party| member.may_coast(place, party, beat));
            if member.coasts {
                continue;
            }
            match party.and_then(|party| party.course.as_ref()) {
                Some(course) => member.take_bearing(course, &*beat.nav, &beat.herd),
                None => member.footing.bearing = None,
            }
            if let Some(way) = member.way().filter(|_| !beat.density.is_empty()) {
                let (grid, ahead) = (beat.nav.grid(), member.at + way * beat.herd.stride);
                let presses = member.driven
                    && member.footing.wished > 0.0
                    && beat.density.crowd_along(grid, member.at, ahead) >= 1.0;
                member.footing.snagged =
                    member.footing.snagged.saturating_add_signed(if presses { 1 } else { -1 });
            }
            let is_lost = member.driven && member.footing.bearing.is_none();
            let looks = is_lost
                && beat.world.time.tick() >= member.footing.lost_until
                && beat.work < allowance;
            if looks && rejoin(member, &mut self.plan.parties, beat).is_none() {
                let retry = beat.world.time.ticks(STRAGGLER_RETRY);
                member.footing.lost_until = beat.world.time.tick().saturating_add(retry);
            }
        }
    }
}

impl Member {
    /// On open ground, far from anything to stop for, it is steered on every other beat. Its
    /// `place` among the members says which.
    #[inline]
    fn may_coast(&self, place: u32, party: &Party, beat: &Beat<'_>) -> bool {
        let (herd, turn) = (&beat.herd, beat.world.time.tick() / beat.herd.beat);
        let near = || {
            party.line(herd.stride).unwrap_or(0.0)
                + 2.0 * herd.extent(party.count)
                + LOOK_AHEAD * herd.stride
        };
        (turn ^ place) & 1 == 1
            && self.driven
            && self.is_drifting()
            && self.footing.held_up == 0
            && self.footing.wished > 0.0
            && beat.task.manner == Manner::Herd
            && self.left().is_some_and(|left| left > near())
    }
}

/// Takes a straggler to the nearest cell of any party's course, and makes it one of that party.
fn rejoin(member: &mut Member, parties: &mut [Party], beat: &mut Beat<'_>) -> Option<()> {
    let nav = &mut *beat.nav;
    let agent = Agent { opens_doors: member.build.opens_doors, ..beat.herd.agent };
    let from = nav.start_cell(nav.grid().cell_at(member.at), agent)?;
    let courses = || parties.iter().filter_map(|party| party.course.as_ref());
    let mut ends = courses().flat_map(|course| [course.line[0], course.end()]);
    ends.any(|end| nav.connected(from, nav.grid().cell_at(end), agent)).then_some(())?;
    let test = |cell| courses().any(|course| course.lead(cell).is_some());
    let trail = if test(from) {
        vec![from]
    } else {
        let rules = &parties.get(usize::from(member.footing.party))?.rules;
        let cost = |cell| extra(rules.crowd_cost(&beat.density, cell));
        let search =
            Search { extra_cost: Some(&cost), budget: Some(SEARCH_WORK), ..Search::by(agent) };
        let route = nav.find_path(from, Goal::Custom { test: &test, estimate: None }, &search);
        beat.charge();
        cells_of(route, &*beat.nav)?
    };
    let end = *trail.last()?;
    let (course, index) = (parties.iter_mut().zip(0..))
        .filter_map(|(party, index)| Some((party.course.as_mut()?, index)))
        .filter(|(course, _)| course.lead(end).is_some())
        .min_by_key(|(_, index)| *index != member.footing.party)?;
    let own = beat.nav.grid().cell_at(member.at);
    course.add_trail(&[&[own], &trail[..]].concat(), &*beat.nav);
    member.footing.party = index;
    member.take_bearing(course, &*beat.nav, &beat.herd);
    member.footing.bearing.map(drop)
}
