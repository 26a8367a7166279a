//! Choosing members who cannot share their party's way, and so form a party of their own.

use super::context::UpdateContext;
use super::member::Member;
use super::party::Party;
use crate::nav::Agent;

/// Indices of members, all of one party, and what they can do together.
pub(super) struct Detachment {
    pub members: Vec<usize>,
    pub agent: Agent,
}

impl Detachment {
    /// The member at `index`, which has found no way to any corridor, and those with none who can
    /// get to it.
    pub fn lost(index: usize, members: &[Member], cx: &mut UpdateContext<'_>) -> Option<Self> {
        let first = &members[index];
        let (from, agent) = (cx.nav.grid().cell_at(first.at()), first.agent(cx));
        let with_it = (0..members.len()).filter(|other| {
            let other = &members[*other];
            other.party() == first.party()
                && other.remaining().is_none()
                && cx.nav.connected(
                    from,
                    cx.nav.grid().cell_at(other.at()),
                    Agent { breaches: false, ..agent },
                )
        });
        Self::of(with_it.collect(), members, cx)
    }

    /// If a party is too wide to get to its goal, the most of its members who are not.
    pub fn narrower(
        party: &Party,
        index: usize,
        members: &[Member],
        cx: &mut UpdateContext<'_>,
    ) -> Option<Self> {
        let (corridor, agent) = (party.corridor()?, party.rules().agent);
        let [from, goal] =
            [corridor.corners()[0], party.goal(cx)].map(|at| cx.nav.grid().cell_at(at));
        if agent.width <= 1 || cx.nav.connected(from, goal, agent) {
            return None;
        }
        let mut own: Vec<usize> =
            (0..members.len()).filter(|it| usize::from(members[*it].party()) == index).collect();
        let mut width = agent.width;
        loop {
            own.retain(|it| members[*it].agent(cx).width < width);
            let narrower = Self::of(own.clone(), members, cx)?;
            if cx.nav.connected(from, goal, narrower.agent) {
                return Some(narrower);
            }
            width = narrower.agent.width;
        }
    }

    fn of(indices: Vec<usize>, members: &[Member], cx: &UpdateContext<'_>) -> Option<Self> {
        let agent = indices.iter().map(|it| members[*it].agent(cx)).reduce(|a, b| Agent {
            width: a.width.max(b.width),
            opens_doors: a.opens_doors || b.opens_doors,
            breaches: a.breaches || b.breaches,
            terrain: a.terrain.shared_with(b.terrain),
            speed: a.speed.min(b.speed),
            ..a
        })?;
        Some(Self { members: indices, agent })
    }
}
