//! `stalled`: a body that is told to move, gets nowhere, and never hears that it cannot.

use crate::math::Vec2;
use crate::motion::{Argument, Motion, Order, Slot, Status};
use crate::save::MoverRecord;
use crate::world::event::Event;
use crate::world::roster::{Actor, Roster, Serial};
use crate::world::time::Time;

/// Seconds without headway that are a stall. A jammed walk gives up after 12.
const STALL_AFTER: u32 = 30;

/// Seconds between looks at the bodies.
const INTERVAL: u32 = 2;

/// Looks a second at those who made no headway between the last two. One who goes to and fro can be
/// at the same spot at each of the slower looks.
const CLOSE_LOOKS: u32 = 5;

/// Headway is a move of a tile, or for a slow body, of as far as it goes in so many seconds.
const HEADWAY_SECONDS: f32 = 5.0;

/// The events that end an order, and so tell its script what became of it.
const ENDINGS: [&str; 3] = ["arrived", "blocked", "unreachable"];

/// A body that was trying to move at the last look.
#[derive(Clone, Copy)]
struct Mover {
    who: Serial,
    /// Where and when it last made headway.
    at: Vec2,
    since: u32,
}

impl Mover {
    /// Notes any headway.
    fn look(&mut self, motion: &Motion, slot: Slot, time: Time, tile: f32) {
        let at = motion.position(slot);
        let moved = self.at.distance(at);
        if moved > tile || (moved > 0.0 && moved > speed(motion.order(slot)) * HEADWAY_SECONDS) {
            (self.at, self.since) = (at, time.tick());
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct StallWatchdog {
    /// By serial.
    movers: Vec<Mover>,
}

impl StallWatchdog {
    /// Call at the end of each tick, with its events and the side of a tile in px. Returns those
    /// whose stall begins now.
    pub fn check(
        &mut self,
        time: Time,
        (roster, motion): (&Roster, &Motion),
        events: &[Event],
        tile: f32,
    ) -> Vec<Actor> {
        self.note_endings(events, time.tick());
        let (interval, limit) = (INTERVAL * time.rate(), STALL_AFTER * time.rate());
        let mut stalled = Vec::new();
        if !time.tick().is_multiple_of(interval) {
            if time.tick().is_multiple_of(time.rate().div_ceil(CLOSE_LOOKS)) {
                let is_suspect = |it: &&mut Mover| time.tick().saturating_sub(it.since) > interval;
                for mover in self.movers.iter_mut().filter(is_suspect) {
                    if let Some(slot) = roster.by_serial(mover.who).and_then(|actor| actor.slot)
                        && is_trying(motion, slot)
                    {
                        mover.look(motion, slot, time, tile);
                    }
                }
            }
            return stalled;
        }
        let mut earlier = std::mem::take(&mut self.movers).into_iter().peekable();
        for &actor in roster.all() {
            let Some(slot) = actor.slot.filter(|slot| is_trying(motion, *slot)) else { continue };
            while earlier.next_if(|mover| mover.who < actor.serial).is_some() {}
            let new = Mover { who: actor.serial, at: motion.position(slot), since: time.tick() };
            let mut mover = earlier.next_if(|mover| mover.who == actor.serial).unwrap_or(new);
            mover.look(motion, slot, time, tile);
            if (limit..limit + interval).contains(&time.tick().saturating_sub(mover.since)) {
                stalled.push(actor);
            }
            self.movers.push(mover);
        }
        stalled
    }

    fn note_endings(&mut self, events: &[Event], tick: u32) {
        let is_ending = |event: &&Event| !event.from_script && ENDINGS.contains(&&*event.name);
        for handle in events.iter().filter(is_ending).filter_map(|event| event.handle) {
            if let Ok(index) = self.movers.binary_search_by_key(&handle.into(), |it| it.who) {
                self.movers[index].since = tick;
            }
        }
    }

    pub(super) fn record(&self) -> Vec<MoverRecord> {
        self.movers.iter().map(|mover| (mover.who.0, mover.at.into(), mover.since)).collect()
    }

    pub(super) fn restore(movers: &[MoverRecord]) -> Self {
        let mover =
            |&(who, at, since): &MoverRecord| Mover { who: Serial(who), at: at.into(), since };
        Self { movers: movers.iter().map(mover).collect() }
    }
}

/// Chasers that wait round their quarry, and a fugitive in a corner, have done all that they can.
/// So has a body that is held against a wall by a direction, with no goal to reach.
fn is_trying(motion: &Motion, slot: Slot) -> bool {
    use Status::{GivingWay, Planning, Stuck, Waiting, Walking};
    matches!(
        (motion.order(slot), motion.status(slot)),
        (Order::GoTo { .. }, Planning | Walking | Waiting | Stuck | GivingWay)
            | (Order::Follow { .. } | Order::Flee { .. }, Planning | Walking)
    )
}

/// In px/s.
fn speed(order: &Order) -> f32 {
    let mut speed = 0.0;
    order.each_argument(|key, argument| {
        if let ("speed", Argument::Number(number)) = (key, argument) {
            speed = number;
        }
    });
    speed
}
