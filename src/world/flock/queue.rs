//! Taking turns: where pressing on would jam a gap or push others off a bridge, a member leaves
//! room for those of its party who are nearer the goal. The nearest waits for nobody, so the queue
//! always moves.

use super::context::UpdateContext;
use super::member::Member;
use super::party::Party;
use super::tuning::HELD_UP;
use crate::math::Vec2;

/// Whether a member is in, or coming up to, a stretch where it must not push.
#[inline]
pub(super) fn is_near_shore(member: &Member, party: &Party, cx: &UpdateContext<'_>) -> bool {
    party.corridor().is_some_and(|corridor| {
        corridor.has_shores()
            && member.remaining().is_some_and(|remaining| {
                corridor.has_shore_near(remaining, 2.0 * cx.metrics.extent(party.count()))
            })
    })
}

/// The fraction of its `desired` velocity at which a member runs into nobody before it in the
/// queue until the next update. `members` are by serial.
pub(super) fn throttle(
    member: &Member,
    desired: Vec2,
    members: &[Member],
    cx: &UpdateContext<'_>,
) -> f32 {
    let (motion, seconds) = (&cx.world.motion, cx.world.time.seconds(cx.metrics.interval) as f32);
    let Some(remaining) = member.remaining() else { return 1.0 };
    let speed = desired.length();
    let mut throttle = 1.0_f32;
    let range = member.radius() + cx.metrics.radius + speed * seconds;
    motion.nearby(member.at(), range, |slot, at| {
        let before = cx.world.roster.by_slot(slot).and_then(|body| {
            let other = &members
                [members.binary_search_by_key(&body.serial, |it| it.actor().serial).ok()?];
            // One that has chosen to stand may never move on, so it is passed instead.
            let is_in_queue =
                other.party() == member.party() && (other.is_under_way() || other.is_queued());
            (is_in_queue && other.remaining()? < remaining).then_some(other)
        });
        let towards = (at - member.at()).unit();
        if let Some(other) = before.filter(|_| desired.dot(towards) > 0.0) {
            let gap = (at.distance(member.at()) - member.radius() - other.radius()).max(0.0);
            let allowed = gap / seconds + motion.velocity(slot).dot(towards).max(0.0);
            throttle = throttle.min(allowed / desired.dot(towards));
        }
    });
    if throttle < HELD_UP { 0.0 } else { throttle }
}
