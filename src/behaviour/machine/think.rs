//! Thinking: which minds have something to do on a tick, and their transitions and `update`.

use std::hint::black_box;

use super::active::{ActiveMind, Extra, work_in, work_on};
use super::evaluator::Evaluator;
use super::{meters, switch, transitions, tree};
use crate::behaviour::context::Runner;
use crate::behaviour::definition::{State, StateId};
use crate::behaviour::mind::{BehaviourId, Mind};
use crate::behaviour::schedule::{KnownAnswers, ThinkSchedule};
use crate::behaviour::state::SimState;
use crate::math::Vec2;
use crate::motion::Order;
use crate::source::Result;
use crate::world::{Actor, Life, World};

/// A sleeper wakes at the sleep distance, and falls asleep at this multiple of it.
const SLEEP_MARGIN: f32 = 1.1;

/// How many schedules are searched at once for those that are due. A byte numbers each.
const BATCH: usize = 256;

/// How many minds are read ahead of their thoughts, which must all fit in the cache.
const MINDS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// Its transitions, guards and meters are known to change nothing.
    Update,
    TransitionsAndUpdate,
    Sleep,
    Wake,
}

/// A mind whose schedule gives it something to do.
#[derive(Clone, Copy)]
struct Turn {
    actor: Actor,
    work: Work,
    /// Ticks since its last.
    interval: u32,
}

/// What one mind has to do. Only its own turn changes its state, so this cannot go stale.
struct Thought {
    actor: Actor,
    work: Work,
    behaviour: BehaviourId,
    state: StateId,
    /// In ticks.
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

    /// Its squared distance: as it is, and as sight has it.
    #[inline]
    fn distances(&self, from: Vec2) -> (f32, f32) {
        let squared = from.distance_squared(self.at);
        (squared, squared * self.scale)
    }
}

/// The least of each of the players' [distances](Player::distances).
#[inline(never)]
fn nearest(players: &[Player], from: Vec2) -> (f32, f32) {
    let all = players.iter().map(|player| player.distances(from));
    all.fold((f32::INFINITY, f32::INFINITY), |least, it| (it.0.min(least.0), it.1.min(least.1)))
}

/// Tries the transitions and runs the `update` of each mind whose turn it is.
pub(crate) fn think(runner: &mut Runner<'_>) -> Result<()> {
    let mut thoughts = Vec::new();
    turns(runner.state).chunks(MINDS_AT_ONCE).try_for_each(|turns| {
        read_minds(&runner.state.world, turns, &mut thoughts);
        carry_out(runner, &thoughts)
    })
}

/// Lists the thoughts of those that can think. It reads a little of all that they will need, since
/// in a loop with no other work the waits for memory overlap.
fn read_minds(world: &World, turns: &[Turn], thoughts: &mut Vec<Thought>) {
    let (view, tick) =
        (world.components.view::<(&Mind, &Life, &ThinkSchedule)>(), world.time.tick());
    thoughts.clear();
    for &Turn { actor, work, interval } in turns {
        let Some((mind, life, schedule)) = view.get(actor.entity) else { continue };
        black_box((mind.started(), mind.params.copied, mind.think_rate, schedule.known));
        if !mind.frozen && !life.leaving && life.born < tick {
            let (behaviour, state) = (mind.behaviour, mind.state);
            let elapsed = interval.min(tick - life.born);
            thoughts.push(Thought { actor, work, behaviour, state, elapsed });
        }
    }
}

fn carry_out(runner: &mut Runner<'_>, thoughts: &[Thought]) -> Result<()> {
    let departures = runner.state.world.departures().len();
    for &Thought { actor, work, behaviour, state, elapsed } in thoughts {
        let world = &runner.state.world;
        if world.departures().len() != departures && world.get::<Life>(actor).leaving {
            continue;
        }
        let elapsed = world.time.seconds(elapsed);
        match work {
            Work::Sleep | Work::Wake => runner.state.set_asleep(actor, work == Work::Sleep),
            Work::Update | Work::TransitionsAndUpdate => {
                work_in(runner, actor, behaviour, state, |mind| {
                    let (decides, mut known) = (work == Work::TransitionsAndUpdate, None);
                    if decides {
                        let rates_hold = meters::set_rates(mind)?;
                        let found;
                        (found, known) = transitions::find_in_thought(mind)?;
                        switch::make(mind, found)?;
                        mind.runner.state.limit_skipping(mind.actor, rates_hold);
                    }
                    update(mind, elapsed, decides, known)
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
#[inline(never)]
fn turns(state: &SimState) -> Vec<Turn> {
    let (sleep, world) = (state.settings().sleep_distance, &state.world);
    let players: Vec<_> = world.roster.players().iter().map(|&it| Player::of(world, it)).collect();
    let wake = sleep.filter(|_| !players.is_empty()).map_or(f32::INFINITY, |range| range * range);
    let (tick, mut turns) = (world.time.tick(), Vec::new());
    for table in world.components.tables() {
        let Some(schedules) = table.get::<&ThinkSchedule>() else { continue };
        for batch in schedules.chunks(BATCH) {
            // Writing always and counting sometimes avoids a branch that cannot be predicted.
            let (mut due, mut count) = ([0; BATCH], 0);
            for (index, schedule) in batch.iter().enumerate() {
                due[count % BATCH] = index as u8;
                count += usize::from(schedule.rate.is_due(tick));
            }
            for index in due[..count].iter().map(|&index| usize::from(index)) {
                let schedule = &batch[index];
                let Some(work) = work(schedule, world, tick, &players, wake) else { continue };
                let interval = schedule.rate.interval(tick);
                turns.push(Turn { actor: schedule.actor, work, interval });
            }
        }
    }
    turns.sort_by_key(|turn| turn.actor.serial);
    turns
}

/// What a mind whose turn it is has to do. `wake` is the square of the sleep distance.
#[inline]
fn work(
    schedule: &ThinkSchedule,
    world: &World,
    tick: u32,
    players: &[Player],
    wake: f32,
) -> Option<Work> {
    let slot = schedule.actor.slot;
    let (far, looks_far) = slot.map_or((0.0, 0.0), |slot| {
        let at = world.motion.position(slot);
        if let [only] = players { only.distances(at) } else { nearest(players, at) }
    });
    let has_stopped = |slot| !matches!(world.motion.order(slot), Order::GoTo { .. });
    if schedule.asleep {
        (far <= wake).then_some(Work::Wake)
    } else if far > wake * (SLEEP_MARGIN * SLEEP_MARGIN) {
        Some(Work::Sleep)
    } else if looks_far <= schedule.skip_distance_squared || tick >= schedule.skip_until {
        Some(Work::TransitionsAndUpdate)
    } else {
        let awaited = schedule.awaits_walk && slot.is_some_and(has_stopped);
        (schedule.has_work || awaited).then_some(Work::Update)
    }
}

/// `known` is what the schedule holds, if that is at hand.
#[inline]
fn update(
    mind: &mut ActiveMind<'_, '_>,
    elapsed: f64,
    decides: bool,
    mut known: Option<KnownAnswers>,
) -> Result<()> {
    for &id in mind.path() {
        let state = mind.behaviour.state(id);
        let Some(update) = &state.update else { continue };
        let known = known.take();
        if state.update_when.is_some() && !is_wanted(mind, state, known)? {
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

/// Whether the condition on a state's `update` holds.
fn is_wanted(
    mind: &mut ActiveMind<'_, '_>,
    state: &State,
    known: Option<KnownAnswers>,
) -> Result<bool> {
    let known = known.or_else(|| Some(mind.runner.state.schedule_mut(mind.actor)?.known));
    let mut evaluator = Evaluator::new(true, known);
    let holds =
        evaluator.holds(mind, state.update_when.as_ref(), false, Some(state.depth().into()));
    if let Some(more) = evaluator.known().filter(|&now| Some(now) != known)
        && let Some(schedule) = mind.runner.state.schedule_mut(mind.actor)
    {
        schedule.known = more;
    }
    holds
}
