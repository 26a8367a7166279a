//! The components of a body that runs a behaviour.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::behaviour::StateId;
use super::params::Params;
use super::timers::Timer;
use crate::math::hash_bytes;
use crate::motion::Slot;
use crate::value::Name;
use crate::world::{Actor, Serial, StandingOrder};

/// Component: where a state machine has got to.
#[derive(Clone, Debug)]
pub(super) struct Mind {
    /// An index into the stage's behaviours.
    pub behaviour: u32,
    /// The innermost. Before the first is entered, the initial one.
    pub state: StateId,
    pub previous: Option<StateId>,
    /// Why it last changed state.
    pub why: Name,
    /// The tick on which each active state was entered, outermost first. Empty until it starts.
    pub entered: SmallVec<[u32; 2]>,
    /// A script error has stopped it for good.
    pub frozen: bool,
    /// Its script has looked for somebody and not seen them.
    pub has_looked: bool,
    pub think_rate: Option<f64>,
    pub params: Params,
    /// In the order in which they were set.
    pub timers: ThinVec<Timer>,
    pub progress: ThinVec<Progress>,
    /// While it sleeps, the order that it will take up again.
    pub asleep: Option<Box<StandingOrder>>,
}

impl Mind {
    pub fn new(behaviour: u32, state: StateId, params: Params, think_rate: Option<f64>) -> Self {
        Self {
            behaviour,
            state,
            previous: None,
            why: Name::default(),
            entered: SmallVec::new(),
            frozen: false,
            has_looked: false,
            think_rate,
            params,
            timers: ThinVec::new(),
            progress: ThinVec::new(),
            asleep: None,
        }
    }

    pub fn started(&self) -> bool {
        !self.entered.is_empty()
    }
}

/// How far a state's `steps` have got.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    pub state: StateId,
    pub step: u32,
    pub awaits: Awaits,
}

/// Stored in saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Awaits {
    /// The step has yet to run.
    Nothing,
    Walk,
    Timer,
}

/// Component: the little that is read of every mind on every tick, to see whether it must think.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pulse {
    pub serial: Serial,
    pub slot: Option<Slot>,
    /// Thoughts a tick, where [`Self::ONE`] is 1.
    rate: u32,
    phase: u32,
    /// While the square of the player's distance is over this, its rows give the same answer as
    /// when they were last tried, so they are skipped.
    pub calm_beyond: f32,
    pub known: KnownRows,
    /// It has an `update` or `steps`, so it thinks even when calm.
    pub busy: bool,
    pub asleep: bool,
}

/// The answers of those of a behaviour's first 16 rows that depend only on the params, the health
/// and the state, a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KnownRows {
    known: u16,
    matching: u16,
}

impl KnownRows {
    #[inline]
    pub fn get(self, row: usize) -> Option<bool> {
        (row < 16 && self.known >> row & 1 == 1).then(|| self.matching >> row & 1 == 1)
    }

    pub fn set(&mut self, row: usize, matches: bool) {
        if row < 16 {
            self.known |= 1 << row;
            self.matching |= u16::from(matches) << row;
        }
    }
}

impl Pulse {
    const ONE: u64 = 1 << 31;

    /// The phase comes from the id alone, so one NPC's thoughts do not depend on who else exists.
    pub fn new(actor: Actor, id: &str, think_rate: f64, tick_rate: u32) -> Self {
        let rate = (think_rate / f64::from(tick_rate) * Self::ONE as f64).round() as u64;
        let rate = rate.clamp(1, Self::ONE);
        let period = (Self::ONE + rate / 2) / rate;
        // Half a step in, so that the rounding of `rate` never moves a thought to another tick.
        let phase = hash_bytes(id.as_bytes()) % period * rate + rate / 2;
        Self {
            serial: actor.serial,
            slot: actor.slot,
            rate: rate as u32,
            phase: phase as u32,
            calm_beyond: f32::INFINITY,
            known: KnownRows::default(),
            busy: false,
            asleep: false,
        }
    }

    /// Takes the rate and the phase of another.
    pub fn retime(&mut self, other: &Self) {
        (self.rate, self.phase) = (other.rate, other.phase);
    }

    #[inline]
    fn fraction(&self, tick: u32) -> u32 {
        tick.wrapping_mul(self.rate).wrapping_add(self.phase) & (Self::ONE - 1) as u32
    }

    #[inline]
    pub fn is_due(&self, tick: u32) -> bool {
        self.fraction(tick) < self.rate
    }

    /// On a tick when it is due, how many ticks ago it was last due.
    pub fn interval(&self, tick: u32) -> u32 {
        (self.fraction(tick) + Self::ONE as u32) / self.rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_come_at_the_rate_and_their_intervals_add_up() {
        let actor = Actor { entity: hecs::Entity::DANGLING, serial: Serial(1), slot: None };
        for rate in [0.5, 7.0, 20.0, 25.0, 60.0, 100.0] {
            let pulse = Pulse::new(actor, "guard", rate, 60);
            let due: Vec<u32> = (1..=6000).filter(|tick| pulse.is_due(*tick)).collect();
            assert_eq!(due.len() as f64, rate.min(60.0) * 100.0);
            assert!(due.windows(2).all(|pair| pulse.interval(pair[1]) == pair[1] - pair[0]));
        }
    }
}
