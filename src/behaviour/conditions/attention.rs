//! Whom an NPC attends to, of several that it could.

use super::built_in::{BuiltIn, Npc, Outcome, Reading};
use super::operand::{About, Arguments, Operand};
use super::validity::Validity;
use crate::behaviour::params::{Declarations, ParamView};
use crate::nav::NavGrid;
use crate::value::Problem;
use crate::world::senses::{self, ViewCone};
use crate::world::{Actor, Subject, World};

/// The one of a subject that an NPC should attend to.
pub(crate) struct Attention {
    pub chosen: Option<Actor>,
    /// Its order or its facing is on that body already.
    pub is_kept: bool,
    /// That body, if the sighting has yet to be remembered.
    pub newly_seen: Option<Actor>,
}

impl Attention {
    pub fn of(world: &World, nav: &NavGrid, actor: Actor, subject: &Subject, range: f32) -> Self {
        let attended = actor.slot.and_then(|slot| world.motion.attended(slot));
        let current = attended.and_then(|slot| world.roster.by_slot(slot));
        // A condition has usually just seen the only one that there is, so it need not look again.
        let only = match (subject, world.roster.players()) {
            (Subject::Player, &[only]) => Some(only),
            (Subject::Id(id), _) => world.roster.by_id(id),
            (Subject::Player | Subject::Tag(_), _) => None,
        };
        let is_fresh = |(_, tick)| tick == world.time.tick();
        let seen_now =
            only.filter(|_| senses::last_seen(world, actor, subject).is_some_and(is_fresh));
        let cone = ViewCone { range, ..ViewCone::ALL };
        let chosen = seen_now.or_else(|| senses::choose(world, nav, actor, subject, cone, current));
        let newly_seen = chosen.filter(|_| seen_now.is_none());
        Self { chosen, is_kept: chosen.is_some() && chosen == current, newly_seen }
    }
}

pub(super) struct Attending {
    who: Operand,
    range: Operand,
}

impl BuiltIn for Attending {
    #[cfg(feature = "cli")]
    fn view_cone(&self, params: &ParamView<'_>) -> Option<ViewCone> {
        Some(ViewCone { range: self.range.number(params).ok()? as f32, ..ViewCone::ALL })
    }

    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self { who: arguments.who(0)?, range: arguments.number_or(1, f64::INFINITY)? })
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("attending to {}", self.who.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let About::Bodies(subject) = self.who.about(&npc.params)? else {
            return Err(Problem::new("when.attending needs a body, not a place"));
        };
        let range = self.range.number(&npc.params)? as f32;
        let attention = Attention::of(npc.world, npc.nav, npc.actor, &subject, range);
        Ok(Outcome {
            seen: attention.newly_seen.map(|other| (subject, other)),
            ..Reading::of(attention.is_kept).valid(Validity::THIS_TICK)
        })
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        Some(format!("{}attending to {}", reading.not(), self.who.show(params)))
    }
}
