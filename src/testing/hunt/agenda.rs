//! What is tried in order from a lead, so that nothing obvious is missed by bad luck: each move,
//! each named place, each body, a long stay, and a tour of the whole map.

use super::actions::{Action, Actions};
use super::chance::Chance;
use crate::map::{Cell, Place, TileKind};
use crate::math::Vec2;
use crate::sim::Simulation;
use crate::value::Name;
use crate::world::input::Input;

/// In seconds: a pause in which scripts notice what was done, a short stay, and a stay that
/// outlasts the `stalled` watchdog.
const NOTICE: f64 = 0.1;
const SHORT_STAY: f64 = 1.5;
const LONG_STAY: f64 = 35.0;

/// The most items that send players to places, and to bodies. The nearest come first.
const MOST_PLACES: usize = 256;
const MOST_BODIES: usize = 8;

/// A tour stops in each square of so many tiles a side, which takes it within a tile of every
/// tile. On a large map the squares grow, until there are no more than the second number.
const STOP_SPACING: f32 = 2.0;
const MOST_STOPS: f32 = 4096.0;

/// For each stop of the tour, whether it has been made.
#[derive(Clone)]
pub(super) struct Stops(Vec<bool>);

impl Stops {
    pub fn are_all_made(&self) -> bool {
        self.0.iter().all(|is_made| *is_made)
    }
}

pub(super) struct Agenda {
    places: Vec<(Name, Vec2)>,
    /// How many items are moves, walks to places and walks to bodies.
    counts: [usize; 3],
    stops: Vec<Vec2>,
}

impl Agenda {
    pub fn new(sim: &Simulation, actions: &Actions, seed: u64) -> Self {
        let named = sim.scenario().map.places.named.iter();
        let places: Vec<_> = named.map(|(name, place)| (name.clone(), place.point)).collect();
        let (players, moves) = (actions.players().len(), actions.moves().len());
        if players == 0 {
            return Self { places, counts: [moves, 0, 0], stops: Vec::new() };
        }
        let walks = places.len().saturating_pow(players as u32).min(MOST_PLACES);
        let bodies = (sim.bodies().len() - players).min(MOST_BODIES);
        let mut stops = stops(sim);
        // Of stops that are as near, the first is taken, so each seed has a tour of its own.
        let first = Chance::new(seed, u64::MAX).below(stops.len());
        stops.rotate_left(first);
        Self { places, counts: [moves, walks, bodies], stops }
    }

    /// The number of the long stay. All before it are quick.
    pub fn last_item(&self) -> usize {
        1 + self.counts.iter().sum::<usize>()
    }

    pub fn no_stops(&self) -> Stops {
        Stops(vec![false; self.stops.len()])
    }

    /// `None` if the bodies for it are gone.
    pub fn item(&self, number: usize, sim: &Simulation, actions: &Actions) -> Option<Action> {
        let ([moves, walks, _], players) = (self.counts, actions.players());
        let present = || players.iter().filter_map(|id| sim.body(id));
        if number == 0 {
            let moving = present().filter(|body| body.velocity != Vec2::ZERO);
            let stops = moving.map(|body| Input::Stop { who: body.id.as_str().into() });
            return Some(actions.of(stops, SHORT_STAY));
        } else if number == self.last_item() {
            return Some(actions.of([], LONG_STAY));
        }
        let index = number - 1;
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
        let player = present().next()?;
        let others = sim.bodies().filter(|body| !players.contains(body.id));
        let others = others.map(|body| (body.position, body.position));
        let to = nth_nearest(others, player.position, index - moves - walks)?;
        Some(actions.of([walk(player.id, whole(to))], NOTICE))
    }

    /// A walk to the nearest stop that is left, which then counts as made.
    pub fn next_stop(
        &self,
        made: &mut Stops,
        sim: &Simulation,
        actions: &Actions,
    ) -> Option<Action> {
        let Some(player) = actions.players().iter().find_map(|id| sim.body(id)) else {
            made.0.fill(true);
            return None;
        };
        let left = self.stops.iter().copied().enumerate().filter(|(index, _)| !made.0[*index]);
        let index = nth_nearest(left, player.position, 0)?;
        made.0[index] = true;
        Some(actions.of([walk(player.id, whole(self.stops[index]))], 0.0))
    }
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

/// A point in each square that has ground to stand on.
fn stops(sim: &Simulation) -> Vec<Vec2> {
    let (grid, scenario) = (sim.grid(), sim.scenario());
    let is_ground = |cell: Cell| {
        let (tile, below) = (grid.tile(cell), grid.tile(cell.offset(0, 1)));
        let is_held = below.is_solid() || below.ladder || matches!(below.kind, TileKind::OneWay(_));
        grid.contains(cell) && !tile.is_solid() && (is_held || scenario.gravity.is_none())
    };
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let least = STOP_SPACING * scenario.map.places.tile_size.x / grid.cell_size();
    let side = least.max((width as f32 * height as f32 / MOST_STOPS).sqrt()).ceil() as i32;
    let lines = |length: i32| (0..length).step_by(side as usize);
    let stop = |corner: Cell| {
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
        .filter_map(stop)
        .collect()
}
