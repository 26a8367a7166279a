//! Thinking: which minds have something to do on a tick, and their rows and `update`.

use super::{Argument, Focus};
use crate::math::Vec2;
use crate::script::Runtime;
use crate::script::behaviour::StateId;
use crate::script::mind::{Mind, Pulse};
use crate::script::stage::Turn;
use crate::source::Result;
use crate::world::{Actor, Life};

/// A sleeper wakes at the sleep distance, and falls asleep at this multiple of it.
const SLEEP_MARGIN: f32 = 1.1;

#[derive(Clone, Copy, PartialEq)]
enum Duty {
    /// Its rows are known to change nothing.
    Update,
    Think,
    Sleep,
    Wake,
}

/// What one mind has to do. Only its own turn changes its state, so this cannot go stale.
struct Thought {
    actor: Actor,
    duty: Duty,
    behaviour: u32,
    state: StateId,
    /// Ticks since its last.
    elapsed: u32,
}

impl Runtime {
    /// Tries the rows and runs the `update` of each mind whose turn it is.
    pub fn think(&mut self) -> Result<()> {
        let thoughts = self.thoughts();
        let departures = self.world().departure_count();
        for Thought { actor, duty, behaviour, state, elapsed } in thoughts {
            let (stage, world) = (self.stage(), self.world());
            if world.departure_count() != departures && world.get::<Life>(actor).leaving {
                continue;
            }
            let behaviour = stage.behaviours[behaviour as usize].clone();
            let (focus, elapsed) = (&mut Focus { actor, behaviour, state }, world.seconds(elapsed));
            let done = match duty {
                Duty::Update => self.update(focus, elapsed),
                Duty::Think => self.try_rows(focus).and_then(|()| self.update(focus, elapsed)),
                Duty::Sleep | Duty::Wake => {
                    self.stage_mut().set_asleep(actor, duty == Duty::Sleep);
                    Ok(())
                }
            };
            done.or_else(|error| self.fail(focus, error))?;
        }
        Ok(())
    }

    /// By serial. Most minds have nothing to do on most ticks, and this is all that they cost.
    fn thoughts(&mut self) -> Vec<Thought> {
        let stage = self.stage_mut();
        let (world, sleep) = (&mut stage.world, stage.settings.sleep_distance);
        let player = world.roster.player().map(|player| world.position(player));
        let (motion, tick, mut thoughts) = (&world.motion, world.tick, Vec::new());
        let wake = sleep.filter(|_| player.is_some()).map_or(f32::INFINITY, |range| range * range);
        let player = player.unwrap_or(Vec2::new(f32::INFINITY, 0.0));
        let minds = world.ecs.query_mut::<(hecs::Entity, &Pulse, &Mind, &Life)>();
        for (entity, pulse, mind, life) in minds {
            let far = pulse.slot.map_or(0.0, |m| motion.position(m).distance_squared(player));
            let duty = if pulse.asleep {
                if far <= wake { Duty::Wake } else { continue }
            } else if far > wake * (SLEEP_MARGIN * SLEEP_MARGIN) {
                Duty::Sleep
            } else if far <= pulse.calm_beyond {
                Duty::Think
            } else if pulse.busy {
                Duty::Update
            } else {
                continue;
            };
            if pulse.is_due(tick) && !mind.frozen && !life.leaving && life.born < tick {
                let actor = Actor { entity, serial: pulse.serial, slot: pulse.slot };
                let elapsed = pulse.interval(tick).min(tick - life.born);
                let Mind { behaviour, state, .. } = *mind;
                thoughts.push(Thought { actor, duty, behaviour, state, elapsed });
            }
        }
        thoughts.sort_by_key(|thought| thought.actor.serial);
        thoughts
    }

    fn update(&mut self, focus: &mut Focus, elapsed: f64) -> Result<()> {
        let behaviour = focus.behaviour.clone();
        for &id in &behaviour.state(focus.state).path {
            let state = behaviour.state(id);
            let Some(update) = &state.update else { continue };
            let turn = Turn { actor: focus.actor, depth: Some(state.depth()), repeats: true };
            let returned = self.call(turn, update, Argument::Seconds(elapsed))?;
            if let Some(switch) = self.switch_named(focus, &returned, update, Some(id), "update")? {
                return self.switch(focus, switch);
            }
        }
        self.end_walks(focus)
    }
}
