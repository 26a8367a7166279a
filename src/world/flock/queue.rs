//! Taking turns: where pressing on would jam a gap or push others off a bridge, a member leaves
//! room for those of its party who are nearer the goal. The first waits for nobody, so the queue
//! always moves.

use super::context::UpdateContext;
use super::corridor::Corridor;
use super::member::Member;
use super::party::Party;
use super::tuning::{HELD_UP, QUEUE_GAP, WEDGE_GAP};
use crate::math::Vec2;
use crate::motion::Slot;

/// Whether a member is in, or coming up to, a stretch where it must not push.
#[inline]
pub(super) fn is_near_narrows(member: &Member, party: &Party, cx: &UpdateContext<'_>) -> bool {
    party.corridor().is_some_and(|corridor| {
        corridor.has_narrows()
            && member.remaining().is_some_and(|remaining| {
                corridor.has_narrows_near(
                    remaining,
                    2.0 * cx.metrics.extent(party.count()),
                    cx.metrics.scale,
                )
            })
    })
}

/// The lesser goes first: those who have been pushed onto worse ground, then the nearest the goal.
fn turn(member: &Member, corridor: &Corridor, cx: &UpdateContext<'_>) -> Option<(bool, f32)> {
    let (grid, ground) = (cx.nav.grid(), corridor.ground(cx.nav));
    let here = ground.may_be_rough().then(|| corridor.flow_at(grid.cell_at(member.at()))).flatten();
    let is_pushed_off = here.is_some_and(|here| {
        let [here, next] = [here, corridor.after(here, 1)].map(|it| ground.tile(it.cell));
        here.slowed_cost() > next.slowed_cost() || (here.end_only && !next.end_only)
    });
    Some((!is_pushed_off, member.remaining()?))
}

/// The fraction of its `desired` velocity at which a member runs into nobody before it in the
/// queue until the next update. `members` are by serial.
pub(super) fn throttle(
    member: &Member,
    desired: Vec2,
    members: &[Member],
    corridor: &Corridor,
    cx: &UpdateContext<'_>,
) -> f32 {
    let (motion, seconds) = (&cx.world.motion, cx.seconds());
    let Some(own) = turn(member, corridor, cx) else { return 1.0 };
    let speed = desired.length();
    let mut throttle = 1.0_f32;
    let room = (1.0 + QUEUE_GAP) * member.radius();
    let range = room + cx.metrics.radius + speed * seconds;
    motion.nearby(member.at(), range, |slot, at| {
        let towards = (at - member.at()).unit();
        if desired.dot(towards) <= 0.0 || throttle < HELD_UP {
            return;
        }
        let before = member_in(slot, members, cx).filter(|other| {
            // One that has chosen to stand may never move on, so it is passed instead. So is one that
            // this member may itself be wedging against a door post.
            let is_wedged = other.is_blocked()
                && other.is_under_way()
                && at.distance(member.at()) < (1.0 + WEDGE_GAP) * member.radius() + other.radius();
            other.party() == member.party()
                && !is_wedged
                && (other.is_under_way() || other.is_queued())
                && turn(other, corridor, cx).is_some_and(|turn| turn < own)
        });
        if let Some(other) = before {
            let gap = (at.distance(member.at()) - room - other.radius()).max(0.0);
            let allowed = gap / seconds + motion.velocity(slot).dot(towards).max(0.0);
            throttle = throttle.min(allowed / desired.dot(towards));
        }
    });
    if throttle < HELD_UP { 0.0 } else { throttle }
}

/// Whether the only bodies close to a member are members who have farther to go.
pub(super) fn is_first(member: &Member, members: &[Member], cx: &UpdateContext<'_>) -> bool {
    let mut is_first = true;
    cx.world.motion.nearby(member.at(), cx.metrics.spacing, |slot, _| {
        is_first &=
            member_in(slot, members, cx).is_some_and(|it| it.remaining() >= member.remaining());
    });
    is_first
}

fn member_in<'a>(slot: Slot, members: &'a [Member], cx: &UpdateContext<'_>) -> Option<&'a Member> {
    let serial = cx.world.roster.by_slot(slot)?.serial;
    members.get(members.binary_search_by_key(&serial, |it| it.actor().serial).ok()?)
}
