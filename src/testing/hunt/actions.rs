//! What the hunt does in the player's place.

use super::chance::{Chance, running_totals};
use crate::map::{Area, Cell, Place};
use crate::math::Vec2;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::value::Name;
use crate::world::PLAYER;
use crate::world::input::{Input, Who};

/// The shortest and the longest, in seconds, of a pause after a walk or a move, of a walk that is
/// broken off, and of a wait.
const PAUSE: (f64, f64) = (0.05, 1.0);
const PART_WALK: (f64, f64) = (0.3, 4.0);
const WAIT: (f64, f64) = (0.3, 6.0);
const LONG_WAIT: (f64, f64) = (6.0, 60.0);

/// In seconds: a wait that outlasts the `stalled` watchdog.
const OPENING_WAIT: f64 = 35.0;

/// In seconds: the longest that it waits for a walk to end.
const LONGEST_WALK: f64 = 30.0;

/// The share of walks that are broken off.
const BROKEN_OFF: f64 = 0.2;

/// In tiles: how far from a body it aims, and how far it goes on a short walk.
const NEAR_BODY: f32 = 2.0;
const SHORT_WALK: f32 = 6.0;

/// How many random points are tried for one that is not in a wall.
const TRIES: usize = 16;

#[derive(Clone, Copy)]
enum Sort {
    ToPlace,
    ToBody,
    Nearby,
    Anywhere,
    /// In a side view, left or right.
    Run,
    Jump,
    /// Both at once.
    Leap,
    Stop,
    Wait,
    LongWait,
    /// One of the scenario's `[hunt] moves`.
    Move,
    /// The last such move again, for whatever counts them.
    Repeat,
}

/// An input, if any, and how long to let it work.
pub(super) struct Action {
    pub input: Option<Input>,
    /// A second input, for the next tick.
    pub then: Option<Input>,
    /// A body whose walk is waited for, and the most ticks for that.
    pub walk: Option<(Name, u32)>,
    /// Ticks to wait after that.
    pub pause: u32,
}

/// The ids of the bodies that the hunt plays.
pub(super) fn players(sim: &Simulation) -> Vec<Name> {
    let is_tagged = |id: &Name| sim.tags(id).is_some_and(|tags| tags.iter().any(|it| it == PLAYER));
    sim.bodies().map(|body| body.id).filter(|id| *id == PLAYER || is_tagged(id)).cloned().collect()
}

pub(super) struct Actions {
    players: Vec<Name>,
    places: Vec<Name>,
    moves: Vec<Input>,
    sorts: Vec<Sort>,
    totals: Vec<f64>,
    tick_rate: f64,
}

impl Actions {
    pub fn new(scenario: &Scenario, players: Vec<Name>) -> Self {
        let places: Vec<Name> = scenario.map.places.named.keys().cloned().collect();
        let moves: Vec<Input> = scenario.hunt_moves.iter().map(|(it, _)| it.clone()).collect();
        let (walks, moves_too) = (!players.is_empty(), !moves.is_empty());
        let side_view = walks && scenario.gravity.is_some();
        let weights = [
            (Sort::ToPlace, 35.0, walks && !places.is_empty()),
            (Sort::ToBody, 12.0, walks),
            (Sort::Nearby, 8.0, walks),
            (Sort::Anywhere, 10.0, walks),
            (Sort::Run, 80.0, side_view),
            (Sort::Jump, 40.0, side_view),
            (Sort::Leap, 160.0, side_view),
            (Sort::Stop, 2.0, walks),
            (Sort::Wait, 12.0, true),
            (Sort::LongWait, 1.0, true),
            (Sort::Move, 45.0, moves_too),
            (Sort::Repeat, 10.0, moves_too),
        ];
        let possible = || weights.iter().filter(|(.., is_possible)| *is_possible);
        let sorts = possible().map(|(sort, ..)| *sort).collect();
        let totals = running_totals(possible().map(|(_, weight, _)| *weight));
        Self { players, places, moves, sorts, totals, tick_rate: scenario.tick_rate.into() }
    }

    pub fn players(&self) -> &[Name] {
        &self.players
    }

    /// Whether waiting is all that can be done.
    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && self.moves.is_empty()
    }

    /// The first action of an episode that has this turn at a node, unless it is left to chance.
    /// Two turns in three go through every place, every move and a long wait, so that none is
    /// missed by bad luck.
    pub fn opening(&self, node: u64, turn: u32, chance: &mut Chance) -> Option<Action> {
        let places = if self.players.is_empty() { &[] } else { &self.places[..] };
        let (count, step) = (places.len() + self.moves.len() + 1, (turn - turn / 3) as usize);
        if turn % 3 == 2 || step >= count {
            return None;
        }
        let index = (Chance::new(node, 0).below(count) + step) % count;
        if index == count - 1 {
            return Some(Action {
                input: None,
                then: None,
                walk: None,
                pause: self.ticks(OPENING_WAIT),
            });
        }
        let pause = self.ticks(chance.spread(PAUSE.0, PAUSE.1));
        let Some(place) = places.get(index) else {
            return Some(Action {
                input: Some(self.moves[index - places.len()].clone()),
                then: None,
                walk: None,
                pause,
            });
        };
        let id = chance.one_of(&self.players)?;
        let input = Input::WalkTo { who: id.as_str().into(), to: place.as_str().into() };
        Some(Action {
            input: Some(input),
            then: None,
            walk: Some((id.clone(), self.ticks(LONGEST_WALK))),
            pause,
        })
    }

    /// `last` is the input before it.
    pub fn choose(&self, sim: &Simulation, last: Option<&Input>, chance: &mut Chance) -> Action {
        let sort = self.sorts[chance.weighted(&self.totals).unwrap_or_default()];
        let player = chance.one_of(&self.players).and_then(|id| sim.body(id));
        let who = player.map(|body| Who::from(body.id.as_str()));
        let leaper = who.clone().filter(|_| matches!(sort, Sort::Leap));
        let then = leaper.map(|who| Input::Jump { who, speed: None });
        let (input, pause) = match sort {
            Sort::Wait => (None, WAIT),
            Sort::LongWait => (None, LONG_WAIT),
            Sort::Repeat if last.is_some_and(|it| self.moves.contains(it)) => {
                (last.cloned(), PAUSE)
            }
            Sort::Move | Sort::Repeat => (chance.one_of(&self.moves).cloned(), PAUSE),
            Sort::Stop => (who.map(|who| Input::Stop { who }), WAIT),
            Sort::Jump => (who.map(|who| Input::Jump { who, speed: None }), PAUSE),
            Sort::Run | Sort::Leap => {
                let direction = Vec2::new(if chance.happens(0.5) { 1.0 } else { -1.0 }, 0.0);
                (who.map(|who| Input::Move { who, direction }), PAUSE)
            }
            Sort::ToPlace | Sort::ToBody | Sort::Nearby | Sort::Anywhere => {
                let to = player.and_then(|body| self.goal(sort, sim, body.position, chance));
                (who.zip(to).map(|(who, to)| Input::WalkTo { who, to }), PAUSE)
            }
        };
        let walker = player.filter(|_| matches!(input, Some(Input::WalkTo { .. })));
        let walk = walker.map(|body| {
            let (least, most) = PART_WALK;
            let part = chance.happens(BROKEN_OFF).then(|| chance.spread(least, most));
            (body.id.clone(), self.ticks(part.unwrap_or(LONGEST_WALK)))
        });
        Action { input, then, walk, pause: self.ticks(chance.spread(pause.0, pause.1)) }
    }

    fn ticks(&self, seconds: f64) -> u32 {
        ((seconds * self.tick_rate) as u32).max(1)
    }

    fn goal(&self, sort: Sort, sim: &Simulation, from: Vec2, chance: &mut Chance) -> Option<Place> {
        let (grid, places) = (sim.grid(), &sim.scenario().map.places);
        let about = |at: Vec2, tiles: f32| (at, Vec2::new(2.0, 2.0) * (tiles * places.tile_size.x));
        let (centre, size) = match sort {
            Sort::ToPlace => {
                let name = chance.one_of(&self.places)?;
                match places.named[name].area.as_ref().filter(|_| chance.happens(0.5)) {
                    Some(Area::Rect(rect)) => (rect.centre(), rect.size()),
                    Some(Area::Cells(cells)) => about(grid.centre(*chance.one_of(cells)?), 0.0),
                    None => return Some(Place::Named(name.clone())),
                }
            }
            Sort::ToBody => {
                let body = sim.bodies().nth(chance.below(sim.bodies().len()))?;
                about(body.position, NEAR_BODY * chance.fraction() as f32)
            }
            Sort::Nearby => about(from, SHORT_WALK),
            _ => (grid.bounds().centre(), grid.bounds().size()),
        };
        let is_open = |cell: Cell| grid.contains(cell) && !grid.tile(cell).is_solid();
        let mut along =
            |centre: f32, size: f32| (centre + (chance.fraction() as f32 - 0.5) * size).round();
        let mut points =
            (0..TRIES).map(|_| Vec2::new(along(centre.x, size.x), along(centre.y, size.y)));
        points.find(|point| is_open(grid.cell_at(*point))).map(Place::Point)
    }
}
