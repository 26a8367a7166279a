//! The heights of a jump or a fall, in stages.
//!
//! Steering does not change a body's height, so all flights that leave one row at one speed share
//! these. A flight looks at the map once in a stage, whatever the tick rate.

use std::ops::Range;

use super::build::{Build, fall_step};
use super::tiles::{Axis, Tiles};
use super::tuning::{MAX_FLIGHT, SKIN};

/// Ticks in which a body is beside the same rows. Only in the first can it meet a floor or a ceiling.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    pub ticks: u32,
    /// Its y before the first tick, after that, and after the last.
    pub from: f32,
    pub y: f32,
    pub to: f32,
    pub is_rising: bool,
    /// The rows that its head or its feet come to.
    pub entered: Range<i32>,
    pub beside: Range<i32>,
}

/// Its stages are worked out when they are first asked for.
pub(super) struct Heights<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    /// The y and the speed downwards at the start.
    pub start: (f32, f32),
    /// The same after the last of `stages`.
    end: (f32, f32),
    stages: Vec<Stage>,
    ticks_left: u32,
    /// The most ticks in a stage.
    longest: u32,
}

impl<'a> Heights<'a> {
    pub fn new(tiles: Tiles<'a>, build: &'a Build, y: f32, fall: f32) -> Self {
        let (start, ticks_left) = ((y, fall), (MAX_FLIGHT / build.dt) as u32);
        Self { tiles, build, start, end: start, stages: Vec::new(), ticks_left, longest: u32::MAX }
    }

    /// With a stage for each tick, for a flight that has more than tiles to keep clear of.
    pub fn tick_by_tick(self) -> Self {
        Self { longest: 1, ..self }
    }

    /// `None` once the body has left the map, or dropped too far.
    #[inline]
    pub fn stage(&mut self, index: usize) -> Option<&Stage> {
        if index == self.stages.len() {
            self.add_stage();
        }
        self.stages.get(index)
    }

    fn add_stage(&mut self) {
        let Some((mut stage, fall)) = self.next_tick() else { return };
        self.take_tick(stage.y, fall);
        while stage.ticks < self.longest
            && let Some((next, fall)) = self.next_tick()
            && next.entered.is_empty()
            && next.beside == stage.beside
        {
            (stage.ticks, stage.to) = (stage.ticks + 1, next.y);
            self.take_tick(next.y, fall);
        }
        self.stages.push(stage);
    }

    fn take_tick(&mut self, y: f32, fall: f32) {
        (self.end, self.ticks_left) = ((y, fall), self.ticks_left - 1);
    }

    /// It as a stage of its own, and the speed downwards after it.
    #[inline]
    fn next_tick(&self) -> Option<(Stage, f32)> {
        let (tiles, (from, fall), Build { radius, gravity, dt, max_drop, .. }) =
            (self.tiles, self.end, *self.build);
        let lowest = (self.start.0 + max_drop + SKIN).min(tiles.grid.bounds().max.y);
        if self.ticks_left == 0 || from > lowest {
            return None;
        }
        let (distance, fall) = fall_step(fall, gravity, dt);
        let (y, is_rising) = (from + distance, distance < 0.0);
        let ahead = if is_rising { distance } else { distance + SKIN };
        let (first, last) = tiles.front(Axis::Down, from, radius, ahead);
        let entered = if is_rising { last..first } else { first + 1..last + 1 };
        let (top, bottom) = tiles.covered(Axis::Down, y, radius).into_inner();
        let beside = top..bottom + 1;
        Some((Stage { ticks: 1, from, y, to: y, is_rising, entered, beside }, fall))
    }
}
