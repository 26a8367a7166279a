//! What is tried in order from a lead, so that nothing obvious is missed by bad luck: each move,
//! each named place, each body and a long stay. Also the walks that a scout previews.

use super::actions::{Action, Actions};
use super::chance::Chance;
use crate::map::{Cell, Place, TileKind};
use crate::math::Vec2;
use crate::sim::Simulation;
use crate::value::Name;
use crate::world::input::Input;

/// In seconds: a pause in which scripts notice what was done, and three stays, of which the last
/// outlasts the `stalled` watchdog.
const NOTICE: f64 = 0.1;
const SHORT_STAY: f64 = 1.5;
const STAY: f64 = 6.0;
const LONG_STAY: f64 = 35.0;

/// The most items that send players to places, and to bodies. The nearest come first.
const MOST_PLACES: usize = 256;
const MOST_BODIES: usize = 8;

/// The passes of previews over the map, each with the side of its squares in tiles. The first comes
/// within a tile of every tile. On a large map the squares grow, until there are no more than this.
const PASSES: [(Stage, f32); 4] =
    [(Stage::Coarse, 2.0), (Stage::Fine, 1.0), (Stage::Slow, 4.0), (Stage::Slow, 2.0)];
const MOST_SQUARES: f32 = 4096.0;

const SIDES: [Vec2; 4] =
    [Vec2::new(-1.0, 0.0), Vec2::new(0.0, -1.0), Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)];

/// Which previews are being made.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Bodies, named places and the map in squares.
    #[default]
    Coarse,
    /// Every tile.
    Fine,
    /// Squares again, with slow previews.
    Slow,
    Done,
}

/// Where players are to go.
#[derive(Clone)]
pub(super) enum Aim {
    Walks(Action),
    Point(Vec2),
    /// To touch one side of a body, wherever that is by then.
    Beside(Name, Vec2),
}

impl Aim {
    /// `None` if the bodies for it are gone.
    pub fn action(&self, sim: &Simulation, actions: &Actions) -> Option<Action> {
        let player = actions.present(sim).next();
        let to = match self {
            Self::Walks(action) => return Some(action.clone()),
            Self::Point(point) => *point,
            Self::Beside(id, side) => {
                let body = sim.body(id)?;
                body.position + *side * (body.radius + player.as_ref()?.radius)
            }
        };
        Some(actions.of([walk(player?.id, whole(to))], NOTICE))
    }

    /// Whether it is after a body that is moving.
    pub fn is_chase(&self, sim: &Simulation) -> bool {
        let Self::Beside(id, _) = self else { return false };
        sim.body(id).is_some_and(|body| body.velocity != Vec2::ZERO)
    }
}

pub(super) struct Agenda {
    places: Vec<(Name, Vec2)>,
    /// How many items are moves, walks to places and walks to bodies.
    counts: [usize; 3],
    /// The points of each pass.
    passes: Vec<(Stage, Vec<Vec2>)>,
}

impl Agenda {
    pub fn new(sim: &Simulation, actions: &Actions, seed: u64) -> Self {
        let named = sim.scenario().map.places.named.iter();
        let places: Vec<_> = named.map(|(name, place)| (name.clone(), place.point)).collect();
        let (players, moves) = (actions.players().len(), actions.moves().len());
        if players == 0 {
            return Self { places, counts: [moves, 0, 0], passes: Vec::new() };
        }
        let walks = places.len().saturating_pow(players as u32).min(MOST_PLACES);
        let bodies = (sim.bodies().len() - players).min(MOST_BODIES);
        let mut passes = PASSES.map(|(stage, side)| (stage, ground(sim, side))).to_vec();
        passes.dedup_by(|a, b| a.1 == b.1 && (a.0 == Stage::Slow) == (b.0 == Stage::Slow));
        // Of points that are as near, the first is taken, so each seed has an order of its own.
        let mut chance = Chance::new(seed, u64::MAX);
        for (_, points) in &mut passes {
            let first = chance.below(points.len());
            points.rotate_left(first);
        }
        Self { places, counts: [moves, walks, bodies], passes }
    }

    /// The number of the long stay. All before it are quick.
    pub fn last_item(&self) -> usize {
        2 + self.counts.iter().sum::<usize>()
    }

    /// `None` if the bodies for it are gone.
    pub fn item(&self, number: usize, sim: &Simulation, actions: &Actions) -> Option<Action> {
        let [moves, walks, _] = self.counts;
        let present = || actions.present(sim);
        if number == 0 || number == moves + 1 {
            let moving = present().filter(|body| body.velocity != Vec2::ZERO);
            let stops = moving.map(|body| Input::Stop { who: body.id.as_str().into() });
            return Some(actions.of(stops, if number == 0 { SHORT_STAY } else { STAY }));
        } else if number == self.last_item() {
            return Some(actions.of([], LONG_STAY));
        }
        let index = number - if number <= moves { 1 } else { 2 };
        if index < moves {
            return Some(actions.of([actions.moves()[index].clone()], NOTICE));
        }
        if index < moves + walks {
            // As the number counts up, the players go through every way of standing on places.
            let (mut digits, mut sum, count) = (index - moves, 0, self.places.len());
            let walks = present().filter_map(|body| {
                (sum, digits) = (sum + digits % count, digits / count);
                let places = self.places.iter().map(|(name, at)| (name, *at));
                let name = nth_nearest(places, body.position, sum % count)?;
                Some(walk(body.id, name.as_str().into()))
            });
            return Some(actions.of(walks.collect::<Vec<_>>(), NOTICE));
        }
        let body = nearest_bodies(sim, actions).into_iter().nth(index - moves - walks)?;
        Aim::Point(sim.body(&body)?.position).action(sim, actions)
    }

    /// Every walk that is worth a preview, the likeliest and then the nearest first.
    pub fn aims(
        &self,
        sim: &Simulation,
        actions: &Actions,
    ) -> impl Iterator<Item = (Stage, Aim)> + use<'_> {
        let [moves, walks, _] = self.counts;
        let sides = |id: Name| SIDES.map(|side| Aim::Beside(id.clone(), side));
        let places = (1..=walks).filter_map(|index| self.item(moves + 1 + index, sim, actions));
        let bodies = nearest_bodies(sim, actions).into_iter().flat_map(sides);
        let named: Vec<Aim> = bodies.chain(places.map(Aim::Walks)).collect();
        let from = actions.present(sim).next().map(|player| player.position).unwrap_or_default();
        let points = self.passes.iter().flat_map(move |(stage, points)| {
            let mut points = points.clone();
            points.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
            points.into_iter().map(move |point| (*stage, Aim::Point(point)))
        });
        named.into_iter().map(|aim| (Stage::Coarse, aim)).chain(points)
    }
}

/// Those that the hunt does not play, the nearest to the first player first.
fn nearest_bodies(sim: &Simulation, actions: &Actions) -> Vec<Name> {
    let Some(player) = actions.present(sim).next() else { return Vec::new() };
    let others = sim.bodies().filter(|body| !actions.players().contains(body.id));
    let mut others: Vec<_> =
        others.map(|it| (it.position.distance(player.position), it.id)).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others.into_iter().take(MOST_BODIES).map(|(_, id)| id.clone()).collect()
}

fn walk(id: &Name, to: Place) -> Input {
    Input::WalkTo { who: id.as_str().into(), to }
}

/// To a whole pixel, for the reader of a finding.
pub(super) fn whole(point: Vec2) -> Place {
    Place::Point(Vec2::new(point.x.round(), point.y.round()))
}

/// Counted from 0. Of two that are as near, the earlier comes first.
fn nth_nearest<T>(items: impl Iterator<Item = (T, Vec2)>, from: Vec2, n: usize) -> Option<T> {
    let measure = |(order, (item, at)): (_, (T, Vec2))| (at.distance(from), order, item);
    let mut items: Vec<(f32, usize, T)> = items.enumerate().map(measure).collect();
    (n < items.len()).then(|| {
        items.select_nth_unstable_by(n, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        items.swap_remove(n).2
    })
}

/// A point in each square, of so many tiles a side, that has ground to stand on.
fn ground(sim: &Simulation, tiles: f32) -> Vec<Vec2> {
    let (grid, scenario) = (sim.grid(), sim.scenario());
    let is_ground = |cell: Cell| {
        let (tile, below) = (grid.tile(cell), grid.tile(cell.offset(0, 1)));
        let is_held = below.is_solid() || below.ladder || matches!(below.kind, TileKind::OneWay(_));
        grid.contains(cell) && !tile.is_solid() && (is_held || scenario.gravity.is_none())
    };
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let least = tiles * scenario.map.places.tile_size.x / grid.cell_size();
    let side = least.max((width as f32 * height as f32 / MOST_SQUARES).sqrt()).ceil() as i32;
    let lines = |length: i32| (0..length).step_by(side as usize);
    let point = |corner: Cell| {
        let cells = (0..side * side).map(|index| corner.offset(index % side, index / side));
        let ground: Vec<Vec2> =
            cells.filter(|it| is_ground(*it)).map(|it| grid.centre(it)).collect();
        let sum = ground.iter().copied().reduce(|sum, point| sum + point)?;
        let middle = sum * (1.0 / ground.len() as f32);
        let nearest = || nth_nearest(ground.iter().map(|it| (*it, *it)), middle, 0);
        Some(middle).filter(|it| is_ground(grid.cell_at(*it))).or_else(nearest)
    };
    lines(height)
        .flat_map(|y| lines(width).map(move |x| Cell::new(x, y)))
        .filter_map(point)
        .collect()
}
