//! Keeps the rates of a mind's meters as its rules say.

use super::active::ActiveMind;
use super::evaluator::Evaluator;
use crate::behaviour::conditions::Validity;
use crate::behaviour::definition::MeterRule;
use crate::behaviour::meters::Meters;
use crate::source::Result;

/// Sets each meter's rate by the innermost active rule for it. Returns how long the rates hold.
#[inline]
pub(super) fn set_rates(mind: &mut ActiveMind<'_, '_>) -> Result<Validity> {
    if mind.behaviour.top.meters.is_empty() { Ok(Validity::CONSTANT) } else { set_all(mind) }
}

fn set_all(mind: &mut ActiveMind<'_, '_>) -> Result<Validity> {
    let (behaviour, mut evaluator) = (mind.behaviour, Evaluator::new(true, None));
    let (mut validity, mut has_changed) = (Validity::CONSTANT, false);
    for own in &behaviour.top.meters {
        let overriding = mind.path().iter().enumerate().rev().find_map(|(depth, id)| {
            let rules = &behaviour.state(*id).scope.meters;
            Some((rules.iter().find(|rule| rule.meter == own.meter)?, Some(depth)))
        });
        let (MeterRule { meter, rate, when, otherwise, site }, depth) =
            overriding.unwrap_or((own, None));
        let holds = evaluator.holds(mind, when.as_ref(), false, depth)?;
        let operand = if holds { rate } else { otherwise };
        validity = validity.and(operand.validity());
        let rate = mind.number(operand, site.as_ref())?;
        let world = &mut mind.runner.state.world;
        if let Some(meters) = world.components.get_mut::<&mut Meters>(mind.actor.entity) {
            has_changed |= meters.get_mut(*meter).set_rate(rate, world.time);
        }
    }
    if has_changed {
        // Whatever was worked out from the old rates no longer holds.
        mind.runner.state.invalidate(mind.actor);
        return Ok(Validity::THIS_TICK);
    }
    Ok(validity.and(evaluator.validity()))
}
