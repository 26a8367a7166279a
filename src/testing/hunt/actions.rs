//! What the hunt does in the player's place.

use super::chance::{Chance, running_totals};
use crate::map::{Area, Cell, Place};
use crate::math::Vec2;
use crate::motion::Status;
use crate::scenario::Scenario;
use crate::sim::{Body, Simulation};
use crate::value::Name;
use crate::world::PLAYER;
use crate::world::input::{Input, Who};

/// The shortest and the longest, in seconds, of a pause after a walk or a move, of a walk that is
/// broken off, and of a wait.
const PAUSE: (f64, f64) = (0.05, 1.0);
const PART_WALK: (f64, f64) = (0.3, 4.0);
const WAIT: (f64, f64) = (0.3, 6.0);
const LONG_WAIT: (f64, f64) = (6.0, 60.0);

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

/// Some inputs, and how long to let them work.
#[derive(Clone, PartialEq)]
pub(super) struct Action {
    /// One for each tick.
    pub inputs: Vec<Input>,
    /// The most ticks to wait for the walks among them to end.
    pub walk: u32,
    /// Ticks to wait after that.
    pub pause: u32,
}

impl Action {
    /// Whether all that it does is to send bodies somewhere.
    pub fn is_walk(&self) -> bool {
        !self.inputs.is_empty() && self.inputs.iter().all(|it| matches!(it, Input::WalkTo { .. }))
    }

    /// Whether a body that it has sent somewhere is still on its way.
    pub fn is_walking(&self, sim: &Simulation) -> bool {
        self.walkers(sim).any(|body| match body.status {
            Status::Arrived | Status::Blocked | Status::Unreachable => false,
            // A body that lands in mid-walk stands for that one tick.
            Status::Standing => body.position != body.previous,
            _ => true,
        })
    }

    /// The bodies that it has sent somewhere.
    pub fn walkers<'a>(&'a self, sim: &'a Simulation) -> impl Iterator<Item = Body<'a>> {
        let walks = self.inputs.iter().filter(|input| matches!(input, Input::WalkTo { .. }));
        walks.filter_map(|input| sim.body(id_of(input.who()?)?))
    }
}

/// `None` for a tag or a handle.
pub(super) fn id_of(who: &Who) -> Option<&str> {
    match who {
        Who::Player => Some(PLAYER),
        Who::Id(id) => Some(id),
        Who::Handle(_) | Who::Tag(_) => None,
    }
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
            (Sort::LongWait, 3.0, true),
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

    /// The players that are still in the world.
    pub fn present<'a>(&'a self, sim: &'a Simulation) -> impl Iterator<Item = Body<'a>> {
        self.players.iter().filter_map(|id| sim.body(id))
    }

    /// Whether waiting is all that can be done.
    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && self.moves.is_empty()
    }

    pub fn moves(&self) -> &[Input] {
        &self.moves
    }

    /// These inputs, time for their walks, and so many seconds more.
    pub fn of(&self, inputs: impl IntoIterator<Item = Input>, pause: f64) -> Action {
        let inputs = inputs.into_iter().collect();
        Action { inputs, walk: self.ticks(LONGEST_WALK), pause: self.ticks(pause) }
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
        let mut action = self.of(input.into_iter().chain(then), chance.spread(pause.0, pause.1));
        if chance.happens(BROKEN_OFF) {
            action.walk = self.ticks(chance.spread(PART_WALK.0, PART_WALK.1));
        }
        action
    }

    pub fn ticks(&self, seconds: f64) -> u32 {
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
