//! A body's push, sweep and turn, into a save's record and back.

use crate::math::Vec2;
use crate::motion::{MAX_SWEEP, Motion, MoveMode, SPEED, Slot, Sweep};
use crate::save::MotionRecord;

pub(super) fn record(motion: &Motion, slot: Slot) -> MotionRecord {
    let aim = Some(motion.aim(slot)).filter(|&aim| aim != motion.facing(slot));
    MotionRecord {
        aim: aim.map(Vec2::into),
        holds_facing: motion.held_facing(slot).is_some(),
        sweep: motion.sweep(slot).map(|it| (it.degrees, it.seconds, it.ticks)),
        push: motion.push_left(slot).map(|(velocity, ticks)| (velocity.into(), ticks)),
    }
}

/// Due before the body has its order and its velocity. What no run could have saved is left out.
pub(super) fn restore(motion: &mut Motion, slot: Slot, record: &MotionRecord) {
    let aim = record.aim.map(Vec2::from).filter(|aim| aim.length().is_finite());
    if let Some(aim) = aim {
        motion.set_facing(slot, aim);
    }
    if record.holds_facing {
        motion.hold_facing(slot, motion.aim(slot));
    }
    let sweep = record.sweep.map(|(degrees, seconds, ticks)| Sweep { degrees, seconds, ticks });
    motion.set_sweep(slot, sweep.filter(|it| it.degrees.abs() <= MAX_SWEEP && it.seconds > 0.0));
    let push = record.push.map(|(velocity, ticks)| (Vec2::from(velocity), ticks));
    if let Some((mut velocity, ticks)) = push.filter(|it| SPEED.contains(&it.0.length())) {
        if motion.mode(slot) == MoveMode::SideView {
            // It has jumped already.
            velocity.y = 0.0;
        }
        motion.push(slot, velocity, ticks.max(1));
    }
}
