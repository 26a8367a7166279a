//! Thinking: which minds have something to do on a tick, and their transitions and `update`.

use super::active::{ActiveMind, Extra, work_in, work_on};
use super::evaluator::Evaluator;
use super::{meters, switch, transitions, tree};
use crate::behaviour::context::Runner;
use crate::behaviour::definition::StateId;
use crate::behaviour::mind::{BehaviourId, Mind};
use crate::behaviour::schedule::ThinkSchedule;
use crate::behaviour::state::SimState;
use crate::math::Vec2;
use crate::motion::Order;
use crate::source::Result;
use crate::world::{Actor, Life, World};

/// A sleeper wakes at the sleep distance, and falls asleep at this multiple of it.
const SLEEP_MARGIN: f32 = 1.1;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// Its transitions, guards and meters are known to change nothing.
    Update,
    TransitionsAndUpdate,
    Sleep,
    Wake,
}

/// What one mind has to do. Only its own turn changes its state, so this cannot go stale.
struct Thought {
    actor: Actor,
    work: Work,
    behaviour: BehaviourId,
    state: StateId,
    /// Ticks since its last.
    elapsed: u32,
}

/// A player, as the schedule sees it.
struct Player {
    at: Vec2,
    /// Multiplies its squared distance, since a visibility over 1 shows it from farther off.
    scale: f32,
}

impl Player {
    fn of(world: &World, player: Actor) -> Self {
        let visibility = world.visibility(player).max(1.0);
        Self { at: world.position(player), scale: 1.0 / (visibility * visibility) }
    }
}

/// Tries the transitions and runs the `update` of each mind whose turn it is.
pub(crate) fn think(runner: &mut Runner<'_>) -> Result<()> {
    let departures = runner.state.world.departures().len();
    for Thought { actor, work, behaviour, state, elapsed } in thoughts(runner.state) {
        let world = &runner.state.world;
        if world.departures().len() != departures && world.get::<Life>(actor).leaving {
            continue;
        }
        let elapsed = world.time.seconds(elapsed);
        match work {
            Work::Sleep | Work::Wake => runner.state.set_asleep(actor, work == Work::Sleep),
            Work::Update | Work::TransitionsAndUpdate => {
                work_in(runner, actor, behaviour, state, |mind| {
                    let decides = work == Work::TransitionsAndUpdate;
                    if decides {
                        let rates_hold = meters::set_rates(mind)?;
                        transitions::find(mind, None)
                            .and_then(|found| switch::make(mind, found))?;
                        mind.runner.state.limit_skipping(mind.actor, rates_hold);
                    }
                    update(mind, elapsed, decides)
                })?
            }
        }
    }
    Ok(())
}

/// Finds out whose transitions can be skipped, so that the first ticks of a large world cost no
/// more than the rest.
pub(crate) fn prime_schedules(runner: &mut Runner<'_>) -> Result<()> {
    let actors = runner.state.world.roster.all().to_vec();
    actors.into_iter().try_for_each(|actor| work_on(runner, actor, transitions::prime))
}

/// By serial. Most minds have nothing to do on most ticks, and this is all that they cost.
fn thoughts(state: &mut SimState) -> Vec<Thought> {
    let (sleep, world) = (state.settings().sleep_distance, &mut state.world);
    let mut players = world.roster.players().iter().map(|&player| Player::of(world, player));
    let (first, others) = (players.next(), players.collect::<Vec<_>>());
    let (motion, tick, mut thoughts) = (&world.motion, world.time.tick(), Vec::new());
    let wake = sleep.filter(|_| first.is_some()).map_or(f32::INFINITY, |range| range * range);
    let first = first.unwrap_or(Player { at: Vec2::new(f32::INFINITY, 0.0), scale: 1.0 });
    let has_stopped = |schedule: &ThinkSchedule| {
        schedule.rate.is_due(tick)
            && schedule.slot.is_some_and(|slot| !matches!(motion.order(slot), Order::GoTo { .. }))
    };
    for (entity, schedule, mind, life) in
        world.components.each::<(hecs::Entity, &ThinkSchedule, &Mind, &Life)>()
    {
        // The squared distance to the nearest player: as it is, and as sight has it.
        let (mut far, mut looks_far) = (0.0, 0.0);
        if let Some(at) = schedule.slot.map(|slot| motion.position(slot)) {
            far = at.distance_squared(first.at);
            looks_far = far * first.scale;
            if !others.is_empty() && schedule.rate.is_due(tick) {
                for other in &others {
                    let squared = at.distance_squared(other.at);
                    (far, looks_far) = (far.min(squared), looks_far.min(squared * other.scale));
                }
            }
        }
        let work = if schedule.asleep {
            if far <= wake { Work::Wake } else { continue }
        } else if far > wake * (SLEEP_MARGIN * SLEEP_MARGIN) {
            Work::Sleep
        } else if looks_far <= schedule.skip_distance_squared || tick >= schedule.skip_until {
            Work::TransitionsAndUpdate
        } else if schedule.has_work || (schedule.awaits_walk && has_stopped(schedule)) {
            Work::Update
        } else {
            continue;
        };
        if schedule.rate.is_due(tick) && !mind.frozen && !life.leaving && life.born < tick {
            let actor = Actor { entity, serial: schedule.serial, slot: schedule.slot };
            let elapsed = schedule.rate.interval(tick).min(tick - life.born);
            thoughts.push(Thought {
                actor,
                work,
                behaviour: mind.behaviour,
                state: mind.state,
                elapsed,
            });
        }
    }
    thoughts.sort_by_key(|thought| thought.actor.serial);
    thoughts
}

#[inline]
fn update(mind: &mut ActiveMind<'_, '_>, elapsed: f64, decides: bool) -> Result<()> {
    for &id in mind.path() {
        let state = mind.behaviour.state(id);
        let Some(update) = &state.update else { continue };
        if let when @ Some(_) = state.update_when.as_ref()
            && !Evaluator::new(true).holds(mind, when, false, Some(state.depth().into()))?
        {
            continue;
        }
        let (returned, _) =
            mind.call(mind.callback(Some(id), true), update, Extra::Seconds(elapsed))?;
        if let found @ Some(_) = mind.switch_named(&returned, update, Some(id), "update")? {
            return switch::make(mind, found);
        }
    }
    tree::advance(mind, decides).and_then(|found| switch::make(mind, found))
}
