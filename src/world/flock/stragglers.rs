//! Keeping each member on a corridor, and bringing back those who are off every one.

use super::activity::ActivityKind;
use super::context::UpdateContext;
use super::corridor::Corridor;
use super::member::Member;
use super::party::Party;
use super::queue::is_near_narrows;
use super::routes::{cells_of, extra};
use super::tuning::{LOOK_AHEAD, MAX_PARTIES, SEARCH_WORK, STRAGGLER_WORK};
use crate::map::Cell;
use crate::nav::{Agent, Goal, NavGrid, Search};

/// Brings each member's guidance up to date. Returns the index of one who is walled off or far
/// from every corridor, if there is room for another party.
pub(super) fn guide(
    members: &mut [Member],
    parties: &mut [Party],
    cx: &mut UpdateContext<'_>,
) -> Option<usize> {
    let mut lost = None;
    let allowance = cx.work.saturating_add(STRAGGLER_WORK);
    for (member, index) in members.iter_mut().zip(0..) {
        let party = parties.get(usize::from(member.party()));
        member.set_coasting(party.is_some_and(|party| may_coast(member, index, party, cx)));
        if member.is_coasting() {
            continue;
        }
        member.update_guidance(party.and_then(Party::corridor), &*cx.nav, &cx.metrics);
        member.note_strangers(cx);
        let searches = member.needs_way_back(cx.world) && cx.work < allowance;
        if !searches {
            continue;
        }
        let (has_room, work) = (parties.len() < MAX_PARTIES, cx.work);
        if has_room && is_walled_off(member, parties, cx) {
            lost.get_or_insert(index as usize);
        } else if rejoin(member, parties, cx).is_none() {
            member.put_off_search(cx.world);
            if has_room && cx.work - work > SEARCH_WORK {
                lost.get_or_insert(index as usize);
            }
        }
    }
    lost
}

fn is_walled_off(member: &Member, parties: &[Party], cx: &mut UpdateContext<'_>) -> bool {
    let agent = Agent { breaches: false, ..member.agent(cx) };
    let from = cx.nav.grid().cell_at(member.at());
    let is_planned = parties.get(usize::from(member.party())).and_then(Party::corridor).is_some();
    is_planned && !leads_to_corridor(from, agent, parties, cx.nav)
}

fn leads_to_corridor(from: Cell, agent: Agent, parties: &[Party], nav: &mut NavGrid) -> bool {
    let corridors = parties.iter().filter_map(|party| corridor_for(party, agent));
    let mut ends = corridors.flat_map(|corridor| [corridor.corners()[0], corridor.end()]);
    ends.any(|end| nav.connected(from, nav.grid().cell_at(end), agent))
}

/// A party's corridor, if `agent` fits it.
fn corridor_for(party: &Party, agent: Agent) -> Option<&Corridor> {
    party.corridor().filter(|corridor| corridor.agent().width >= agent.width)
}

/// On open ground, far from anything to stop for, a member is steered on every other update. Its
/// `index` among the members says which.
#[inline]
fn may_coast(member: &Member, index: u32, party: &Party, cx: &UpdateContext<'_>) -> bool {
    let (metrics, turn) = (&cx.metrics, cx.world.time.tick() / cx.metrics.interval);
    let near = || {
        party.stop_distance(metrics.scale).unwrap_or(0.0)
            + 2.0 * metrics.extent(party.count())
            + LOOK_AHEAD * metrics.scale
    };
    (turn ^ index) & 1 == 1
        && member.is_under_way()
        && member.runs_parallel()
        && !member.is_held_up()
        && cx.activity.kind == ActivityKind::Herd
        && member.remaining().is_some_and(|remaining| remaining > near())
        && !is_near_narrows(member, party, cx)
}

/// Takes a straggler to the nearest cell of any party's corridor, and makes it one of that party.
fn rejoin(member: &mut Member, parties: &mut [Party], cx: &mut UpdateContext<'_>) -> Option<()> {
    // It may be ahead of the band, and should not walk back to that.
    let own = parties.get_mut(usize::from(member.party()))?;
    let front = own.front() - 2.0 * member.at().distance(own.centre());
    if own.needs_stage(front, cx) {
        own.lay_stage(front, cx);
    }
    let nav = &mut *cx.nav;
    let rules = parties.get(usize::from(member.party()))?.rules();
    let agent =
        Agent { opens_doors: member.definition().opens_doors, breaches: false, ..rules.agent };
    let from = nav.start_cell(nav.grid().cell_at(member.at()), agent)?;
    leads_to_corridor(from, agent, parties, nav).then_some(())?;
    let corridors = || parties.iter().filter_map(|party| corridor_for(party, agent));
    let test = |cell| corridors().any(|corridor| corridor.flow_at(cell).is_some());
    let trail = if test(from) {
        vec![from]
    } else {
        let cost = |cell| extra(rules.crowd_cost(&cx.density, cell));
        let search =
            Search { extra_cost: Some(&cost), budget: Some(SEARCH_WORK), ..Search::by(agent) };
        let route = nav.find_path(from, Goal::Custom { test: &test, estimate: None }, &search);
        cx.charge();
        cells_of(&route.path()?, usize::MAX, cx.nav.ground(agent.terrain))
    };
    let end = *trail.last()?;
    let (party, index) = (parties.iter_mut().zip(0..))
        .filter(|(party, _)| corridor_for(party, agent).is_some_and(|it| it.flow_at(end).is_some()))
        .min_by_key(|(_, index)| *index != member.party())?;
    let corridor = party.corridor_mut()?;
    let own = cx.nav.grid().cell_at(member.at());
    corridor.add_trail(&[&[own], &trail[..]].concat(), cx.nav);
    member.set_party(index);
    member.update_guidance(Some(corridor), &*cx.nav, &cx.metrics);
    member.remaining().map(drop)
}
