//! Takes from a failing run every input that the failure does not need.

use std::ops::Range;

use super::actions::id_of;
use super::agenda::whole;
use super::cause::Cause;
use super::run::{Run, Saved, Step, Stop, Timeline};
use crate::map::Place;
use crate::math::Vec2;
use crate::source::{Diagnostic, Result};
use crate::world::input::{Input, Who};

/// The most ticks spent on one finding.
const BUDGET: u64 = 3_000_000;

/// In seconds: how much later the failure may come once an input is gone, and how much more time
/// is tried for the inputs before it.
const SLACK: u32 = 8;
const DELAY: u32 = 3;

/// In tiles: how near a named place a walk must end, to be tried as a walk to that place.
const NEAR_PLACE: f32 = 3.0;

#[derive(Clone, Debug)]
pub(super) struct Shrunk {
    pub inputs: Timeline,
    /// When it fails.
    pub tick: u32,
    pub failure: Diagnostic,
}

/// `None` if the inputs do not lead to that cause.
pub(super) fn shrink(
    run: &mut Run,
    cause: &Cause,
    inputs: Timeline,
    stop: Stop<'_>,
) -> Result<Option<Shrunk>> {
    let rate = run.sim().scenario().tick_rate;
    let mut shrinker = Shrinker { run, cause, rate, stop, spent: 0, prefix: None };
    let last = shrinker.run.last();
    let Some(mut best) = shrinker.play(inputs, 0, last, &|| false)? else { return Ok(None) };
    shrinker.remove_inputs(&mut best)?;
    // Each change can leave another input needless.
    while shrinker.name_places(&mut best)? | shrinker.merge_walks(&mut best)? {
        shrinker.remove_inputs(&mut best)?;
    }
    if shrinker.shorten_waits(&mut best)? {
        shrinker.remove_inputs(&mut best)?;
    }
    Ok(Some(best))
}

struct Shrinker<'a> {
    run: &'a mut Run,
    cause: &'a Cause,
    rate: u32,
    stop: Stop<'a>,
    spent: u64,
    /// A checkpoint, and the inputs before it. Most attempts begin as the last one did.
    prefix: Option<(Saved, Timeline)>,
}

fn before(inputs: &[(u32, Input)], tick: u32) -> &[(u32, Input)] {
    &inputs[..inputs.partition_point(|(at, _)| *at < tick)]
}

impl Shrinker<'_> {
    /// Removes runs of inputs, long ones first, until none can go.
    fn remove_inputs(&mut self, best: &mut Shrunk) -> Result<()> {
        let mut size = best.inputs.len();
        while size > 0 && !self.is_over() {
            let (count, mut first) = (best.inputs.len(), 0);
            while first < best.inputs.len() && !self.is_over() {
                if !self.remove(best, first..best.inputs.len().min(first + size))? {
                    first += size;
                }
            }
            size = if size == 1 && best.inputs.len() < count { 1 } else { size / 2 };
        }
        Ok(())
    }

    /// The later inputs may need their old times, the time that is freed, or more time.
    fn remove(&mut self, best: &mut Shrunk, gone: Range<usize>) -> Result<bool> {
        let mut rest = best.inputs.clone();
        rest.drain(gone.clone());
        let (first, freed) = (gone.start, best.inputs[gone.start].0);
        let mut candidates = Vec::new();
        if let Some(&(next, _)) = rest.get(first) {
            let earlier = |tick| tick - (next - freed);
            candidates.push(retimed(&rest, first..first + 1, earlier));
            candidates.push(retimed(&rest, first..rest.len(), earlier));
            if gone.len() == 1 {
                // Among several bodies, the time is freed for the same body's next input.
                let who = best.inputs[first].1.who();
                if let Some(own) = rest[first..].iter().position(|(_, it)| it.who() == who) {
                    let mut sooner = retimed(&rest, first + own..first + own + 1, |_| freed);
                    sooner[first..=first + own].rotate_right(1);
                    candidates.extend((own > 0).then_some(sooner));
                }
                candidates.push(rest.clone());
                candidates.push(retimed(&rest, first..rest.len(), |it| it + DELAY * self.rate));
            }
        } else {
            candidates.push(rest);
        }
        candidates.dedup();
        for candidate in candidates {
            if self.attempt(best, candidate)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries one walk in place of each two inputs in a row that move the same body. Returns whether
    /// any were merged.
    fn merge_walks(&mut self, best: &mut Shrunk) -> Result<bool> {
        let (count, mut first) = (best.inputs.len(), 0);
        while first + 1 < best.inputs.len() && !self.is_over() {
            if !self.merge(best, first)? {
                first += 1;
            }
        }
        Ok(best.inputs.len() < count)
    }

    /// The walk goes to where the two took the body, or to a named place that it passed.
    fn merge(&mut self, best: &mut Shrunk, first: usize) -> Result<bool> {
        let [(start, one), (turn, other)] = [first, first + 1].map(|it| best.inputs[it].clone());
        let Some(who) = mover(&one).filter(|who| mover(&other) == Some(who)) else {
            return Ok(false);
        };
        let end = best.inputs.get(first + 2).map_or(best.tick, |(tick, _)| *tick);
        let track = self.track(&best.inputs, who, start..end)?;
        let places = &self.run.sim().scenario().map.places;
        let is_passed = |at: Vec2| track.iter().any(|it| it.distance(at) <= places.tile_size.x);
        let passed = places.named.iter().filter(|(_, place)| is_passed(place.point));
        let points = [track.last(), track.get((turn - start) as usize)].into_iter().flatten();
        let goals = passed.map(|(name, _)| name.as_str().into()).chain(points.map(|it| whole(*it)));
        let walks: Vec<_> = goals.map(|to| Input::WalkTo { who: who.clone(), to }).collect();
        for walk in walks.into_iter().filter(|walk| ![&one, &other].contains(&walk)) {
            let mut merged = best.inputs.clone();
            merged.splice(first..first + 2, [(start, walk)]);
            let delayed = retimed(&merged, first + 1..merged.len(), |it| it + DELAY * self.rate);
            if self.attempt(best, merged)? || self.attempt(best, delayed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where a body is after each of the steps that start at these ticks.
    fn track(&mut self, inputs: &Timeline, who: &Who, ticks: Range<u32>) -> Result<Vec<Vec2>> {
        self.rewind(inputs, ticks.start)?;
        let mut track = Vec::new();
        while self.run.tick() < ticks.end
            && !self.is_over()
            && self.run.follow(inputs) == Step::Taken
        {
            self.spent += 1;
            let body = id_of(who).and_then(|id| self.run.sim().body(id));
            track.extend(body.filter(|_| self.run.tick() > ticks.start).map(|it| it.position));
        }
        Ok(track)
    }

    /// A walk to `well` says more than one to a point beside it. Returns whether any changed.
    fn name_places(&mut self, best: &mut Shrunk) -> Result<bool> {
        let (map, mut changed) = (self.run.sim().scenario().map.clone(), false);
        for index in 0..best.inputs.len() {
            let Some((_, Input::WalkTo { who, to: Place::Point(to) })) = best.inputs.get(index)
            else {
                continue;
            };
            let places = map.places.named.iter().map(|(name, it)| (it.point.distance(*to), name));
            let near = places.filter(|(away, _)| *away <= NEAR_PLACE * map.places.tile_size.x);
            if let Some((_, name)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) {
                let mut candidate = best.inputs.clone();
                candidate[index].1 = Input::WalkTo { who: who.clone(), to: name.as_str().into() };
                changed |= self.attempt(best, candidate)?;
            }
        }
        Ok(changed)
    }

    /// Halves each gap of over a second for as long as the run still fails. Returns whether any was.
    fn shorten_waits(&mut self, best: &mut Shrunk) -> Result<bool> {
        let (before, mut index) = (best.inputs.clone(), 0);
        while let Some(&(tick, _)) = best.inputs.get(index).filter(|_| !self.is_over()) {
            let gap = tick - index.checked_sub(1).map_or(0, |earlier| best.inputs[earlier].0);
            let candidate = retimed(&best.inputs, index..best.inputs.len(), |it| it - gap / 2);
            if gap <= self.rate || !self.attempt(best, candidate)? {
                index += 1;
            }
        }
        Ok(best.inputs != before)
    }

    fn is_over(&self) -> bool {
        self.spent >= BUDGET || (self.stop)()
    }

    /// Makes a candidate the best, if it fails in the same way.
    fn attempt(&mut self, best: &mut Shrunk, candidate: Timeline) -> Result<bool> {
        if self.is_over() {
            return Ok(false);
        }
        let same = best.inputs.iter().zip(&candidate).take_while(|(a, b)| a == b).count();
        let differing = [&best.inputs, &candidate].into_iter().filter_map(|it| it.get(same));
        let fork = differing.map(|(tick, _)| *tick).min().unwrap_or_default();
        let until = best.tick.saturating_add(SLACK * self.rate).min(self.run.last());
        let better = self.play(candidate, fork, until, self.stop)?;
        Ok(better.map(|better| *best = better).is_some())
    }

    /// Goes to the checkpoint, if these inputs pass it by that tick, and else to the start.
    fn rewind(&mut self, inputs: &Timeline, tick: u32) -> Result<()> {
        self.prefix.take_if(|(saved, played)| {
            saved.tick() > tick || before(inputs, saved.tick()) != played.as_slice()
        });
        self.run.restore(self.prefix.as_ref().map(|(saved, _)| saved))
    }

    /// Plays up to the tick `until`, and leaves a checkpoint at the tick `fork`.
    fn play(
        &mut self,
        mut inputs: Timeline,
        fork: u32,
        until: u32,
        stop: Stop<'_>,
    ) -> Result<Option<Shrunk>> {
        self.rewind(&inputs, fork)?;
        let mut step = Step::Taken;
        while !self.run.causes().any(|cause| cause == *self.cause) {
            if step == Step::Stopped || self.run.tick() >= until || stop() {
                return Ok(None);
            }
            if self.run.tick() == fork {
                self.prefix = self.run.save().map(|saved| (saved, before(&inputs, fork).to_vec()));
            }
            step = self.run.follow(&inputs);
            self.spent += 1;
            if step == Step::Refused {
                return Ok(None);
            }
        }
        let tick = self.run.tick();
        inputs.truncate(before(&inputs, tick).len());
        Ok(self.run.failure(self.cause).map(|failure| Shrunk { inputs, tick, failure }))
    }
}

/// Whom an input walks, stops or makes jump.
fn mover(input: &Input) -> Option<&Who> {
    use Input::{Jump, Move, Stop, WalkTo};
    input.who().filter(|_| matches!(input, WalkTo { .. } | Move { .. } | Stop { .. } | Jump { .. }))
}

fn retimed(inputs: &Timeline, which: Range<usize>, change: impl Fn(u32) -> u32) -> Timeline {
    let mut inputs = inputs.clone();
    inputs[which].iter_mut().for_each(|(tick, _)| *tick = change(*tick));
    inputs
}
