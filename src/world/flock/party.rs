//! Those of a flock who share a course: how far they have got, and what they are waiting for.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::gates::{Gate, GateKind};
use super::routes::Rules;
use super::tuning::{AMBUSH, DAWDLE, OPENING_TIME, SETTLE_AFTER, STAND_OFF, STUCK_AFTER, TOGETHER};
use super::{Beat, Manner};
use crate::math::Vec2;
use crate::world::World;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Party {
    pub rules: Rules,
    /// In a search, its own goal.
    pub place: Option<Vec2>,
    /// `None` if it has no members, or there is no ground that they fit on.
    pub course: Option<Course>,
    /// The goal and the map's revision for which it last planned.
    pub planned: Option<(Vec2, u64)>,
    /// How many members are on the course, and their centre.
    pub count: usize,
    pub centre: Vec2,
    /// How far the first, the middle one and the last but for stragglers have to go, in px.
    pub front: f32,
    pub middle: f32,
    pub rear: f32,
    /// By how many seconds it would arrive before the last party.
    pub early: f32,
    /// The next gate at which it stops.
    pub gate: Option<Gate>,
    /// The tick on which its front got there.
    waiting_since: Option<u32>,
    gathered: bool,
    /// The last chokepoint that it was sent through.
    rushed: Option<Gate>,
    /// The least that `middle` has been, and on which tick.
    best: Option<(f32, u32)>,
    /// The same for the sum of how far all have to go.
    best_sum: Option<(f32, u32)>,
    /// Its front is at the end of the course, with the rest close behind one another, so that no
    /// other course would serve better.
    pub at_end: bool,
    /// It is at the end and nobody is getting nearer, so all stand.
    pub settled: bool,
    /// It was settled and still on the last beat.
    pub rests: bool,
    /// How far along the route a formation's head is, in px.
    pub head: f32,
    /// Whether nobody took a step on the last beat.
    pub still: bool,
}

/// A party's next gate, as a script is told of it.
pub(crate) struct Obstacle {
    pub party: usize,
    pub kind: &'static str,
    pub at: Vec2,
    pub from: Vec2,
    pub width: f32,
    /// From the party's front, on foot.
    pub distance: f32,
    pub gathered: bool,
    pub waited: f64,
    /// Going on now would bring it to the goal before the other parties.
    pub early: bool,
}

impl Party {
    pub fn new(rules: Rules, place: Option<Vec2>) -> Self {
        Self { rules, place, front: f32::INFINITY, ..Self::default() }
    }

    /// Whether its course leads to its goal.
    pub fn has_way(&self) -> bool {
        self.course.as_ref().is_some_and(|course| !course.falls_short)
    }

    /// Forgets how it fared on its last course.
    pub fn set_off(&mut self) {
        (self.best, self.best_sum, self.still) = (None, None, false);
    }

    /// `lefts` is how far each member on the course has to go.
    pub fn measure(&mut self, lefts: &mut [f32], beat: &Beat<'_>) {
        if std::mem::replace(&mut self.count, lefts.len()) != lefts.len() {
            self.best_sum = None;
        }
        if lefts.is_empty() {
            (self.front, self.gate, self.waiting_since) = (f32::INFINITY, None, None);
            return;
        }
        let (tick, extent) = (beat.world.time.tick(), beat.herd.extent(self.count));
        let last = self.count - 1 - self.count / 10;
        let rear = *lefts.select_nth_unstable_by(last, f32::total_cmp).1;
        self.middle = *lefts[..=last].select_nth_unstable_by(self.count / 2, f32::total_cmp).1;
        self.front = lefts.iter().copied().fold(f32::INFINITY, f32::min);
        self.rear = rear.min(self.middle + 3.0 * extent);

        let gate = self.next_gate(lefts, beat);
        if gate.map(|gate| gate.at) != self.gate.map(|gate| gate.at) {
            self.waiting_since = None;
        }
        self.gate = gate;
        let line = gate.map(|gate| gate.left + STAND_OFF * beat.herd.stride);
        // Those who look for cover may stop farther out.
        let margin = if self.is_stuck(beat.world) || self.still { 2.0 * extent } else { extent };
        if line.is_some_and(|line| self.front <= line + margin) {
            self.waiting_since.get_or_insert(tick);
        }
        let is_close = line.is_some_and(|line| rear <= line + 2.0 * extent);
        // Those who keep out of sight may never come up to the line.
        let is_up = line.is_some_and(|line| self.front <= line + beat.herd.stride)
            || self.waited(beat.world) as f32 * beat.herd.pace > extent;
        self.gathered = self.waiting_since.is_some() && ((is_close && is_up) || self.still);

        let gains = self.best.is_none_or(|(best, _)| self.middle < best - 0.5 * beat.herd.stride);
        let waits = self.waiting_since.is_some() || self.early > TOGETHER;
        if gains || waits {
            self.best = Some((self.middle, tick));
        }
        self.at_end = self.is_at_end(lefts, beat);
        self.settled = self.has_settled(lefts.iter().sum(), beat);
    }

    /// See [`Self::at_end`]. It is in doubt while strangers may be keeping some from the goal.
    fn is_at_end(&self, lefts: &mut [f32], beat: &Beat<'_>) -> bool {
        let close = beat.herd.spacing + beat.herd.stride;
        let has_arrived = self.line(beat.herd.stride).is_none()
            && self.front <= close
            && (beat.density.is_empty() || !self.has_way());
        has_arrived && {
            lefts.sort_unstable_by(f32::total_cmp);
            lefts.windows(2).all(|pair| pair[1] - pair[0] <= close)
        }
    }

    /// A crowd in a narrow place would otherwise press on for ever.
    fn has_settled(&mut self, sum: f32, beat: &Beat<'_>) -> bool {
        let (herd, tick) = (&beat.herd, beat.world.time.tick());
        let step = 0.5 * herd.stride.min(beat.task.speed.unwrap_or(herd.pace));
        if !self.at_end || self.best_sum.is_none_or(|(best, _)| sum < best - step) {
            self.best_sum = Some((sum, tick));
        }
        let is_old = |since| beat.world.time.seconds(tick.saturating_sub(since)) > SETTLE_AFTER;
        self.best_sum.is_some_and(|(_, since)| is_old(since))
    }

    /// A chokepoint counts while most of the party is short of it, and too many to pass abreast.
    fn next_gate(&self, lefts: &[f32], beat: &Beat<'_>) -> Option<Gate> {
        let stops = |gate: &&Gate| {
            if gate.kind != GateKind::Chokepoint {
                return true;
            }
            let through = || lefts.iter().filter(|left| **left < gate.left).count();
            beat.task.gather
                && self.rushed.is_none_or(|it| it.at.distance(gate.at) > 2.0 * beat.herd.stride)
                && self.count as f32 * 2.0 * beat.herd.radius > gate.width
                && gate.left < self.middle
                && through() * 4 < self.count
        };
        let gates = &self.course.as_ref()?.gates;
        let rushed = self.rushed.and_then(|it| gates.iter().position(|gate| gate.at == it.at));
        let is_ahead = |(index, gate): &(usize, &Gate)| {
            gate.kind != GateKind::Chokepoint || rushed.is_none_or(|rushed| *index > rushed)
        };
        gates.iter().enumerate().filter(is_ahead).map(|(_, gate)| gate).find(stops).copied()
    }

    /// For how many seconds it has been at its gate.
    pub fn waited(&self, world: &World) -> f64 {
        self.waiting_since
            .map_or(0.0, |since| world.time.seconds(world.time.tick().saturating_sub(since)))
    }

    pub fn rush(&mut self) {
        if let Some(gate) = self.gate.take_if(|gate| gate.kind == GateKind::Chokepoint) {
            (self.rushed, self.waiting_since) = (Some(gate), None);
        }
    }

    /// Whether it has been sent through a chokepoint, and is not through yet.
    pub fn is_committed(&self) -> bool {
        self.rushed.is_some_and(|gate| self.rear > gate.left)
    }

    /// Whether some are still to come through a chokepoint, so that those ahead must not linger.
    pub fn is_rushing(&self) -> bool {
        self.is_committed() && self.rushed.is_some_and(|gate| self.front < gate.left)
    }

    pub fn is_stuck(&self, world: &World) -> bool {
        let is_old =
            |tick| world.time.seconds(world.time.tick().saturating_sub(tick)) > STUCK_AFTER;
        self.best.is_some_and(|(_, tick)| is_old(tick))
    }

    /// Whether the middle of the party is as near the goal as so many can get.
    pub fn is_there(&self, beat: &Beat<'_>) -> bool {
        self.gate.is_none() && self.middle <= 1.5 * beat.herd.extent(self.count) + beat.herd.stride
    }

    /// It has arrived, or come as near as it can.
    pub fn is_done(&self, beat: &Beat<'_>) -> bool {
        let Some(course) = &self.course else { return self.planned.is_some() };
        let is_current = course.goal.distance(self.place.unwrap_or(beat.goal)) <= beat.herd.stride;
        let has_halted = self.still && self.gate.is_none() && self.early <= TOGETHER;
        let has_arrived = match beat.task.manner {
            Manner::Formation(_) => self.head >= course.length() && has_halted,
            Manner::Surround { .. } => has_halted,
            _ => self.is_there(beat) || has_halted,
        };
        is_current
            && self.count > 0
            && (has_arrived || self.is_stuck(beat.world) && self.rules.stuck > 2)
    }

    /// The seconds that it needs to arrive. `None` if there is no telling, and no use in waiting.
    pub fn time_needed(&self, pace: f32, world: &World) -> Option<f32> {
        let gates =
            &self.course.as_ref().filter(|_| self.count > 0 && !self.is_stuck(world))?.gates;
        let is_shut = gates.iter().any(|gate| gate.kind != GateKind::Chokepoint);
        (pace > 0.0).then(|| self.middle / pace + f32::from(is_shut) * OPENING_TIME)
    }

    /// How near the goal its members may go for now, in px, if they are waiting for something.
    pub fn line(&self, stride: f32) -> Option<f32> {
        let lurks = self.early > TOGETHER && !self.is_rushing();
        self.gate.map(|it| it.left + STAND_OFF * stride).or(lurks.then_some(AMBUSH * stride))
    }

    /// The fraction of the pace at which a member with so far to go keeps with the rest.
    #[inline]
    pub fn throttle(&self, left: f32, extent: f32) -> f32 {
        let ahead = (self.rear - left) / (2.0 * extent) - 1.0;
        (1.0 - ahead * (1.0 - DAWDLE)).clamp(DAWDLE, 1.0)
    }

    pub fn obstacle(&self, party: usize, world: &World) -> Option<Obstacle> {
        let Gate { kind, at, from, width, left } = self.gate?;
        Some(Obstacle {
            party,
            kind: match kind {
                GateKind::Chokepoint => "chokepoint",
                GateKind::Door => "door",
                GateKind::Wall => "wall",
            },
            at,
            from,
            width,
            distance: (self.front - left).max(0.0),
            gathered: self.gathered,
            waited: self.waited(world),
            early: self.early > TOGETHER,
        })
    }
}
