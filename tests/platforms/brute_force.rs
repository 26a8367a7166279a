//! Where a body can stand after any sequence of inputs, by a model that shares no code with the
//! library. In each tick it goes left, right or neither. On the ground or a ladder it may jump or
//! drop, and a climber may take hold of a ladder and go up or down it.

use std::collections::{BTreeSet, VecDeque};

use npcsim::{BodySpec, Vec2};
use rustc_hash::FxHashSet;

use crate::GRAVITY;

const TILE: f32 = 32.0;
/// Pixels within which a body only touches a tile.
const TOUCH: f32 = 0.01;
/// The heights of jump that are tried, as parts of the highest.
const JUMPS: [f32; 5] = [0.1, 0.3, 0.55, 0.8, 1.0];

#[derive(Clone, Copy, PartialEq)]
enum Pose {
    Stands,
    Hangs,
    /// With this speed downwards.
    Falls(f32),
}

#[derive(Clone, Copy)]
struct State {
    at: Vec2,
    pose: Pose,
    /// Pixels to the right in the last tick. Without an `acceleration` it is always 0.
    step: f32,
}

struct Model<'a> {
    rows: &'a [Vec<u8>],
    body: &'a BodySpec,
    dt: f32,
}

impl Model<'_> {
    fn tile(&self, x: i32, y: i32) -> u8 {
        if x < 0 || x as usize >= self.rows[0].len() {
            return b'#';
        }
        self.rows.get(y as usize).map_or(b'.', |row| row[x as usize])
    }

    fn is_wall(&self, x: i32, y: i32) -> bool {
        self.tile(x, y) == b'#'
    }

    /// A ladder is one at its top, and where it is level with a floor beside it.
    fn is_floor(&self, x: i32, y: i32) -> bool {
        let meets_floor = |way: i32| {
            let mut along = (1..).map(|steps| x + way * steps);
            let beside = along.find(|&x| self.tile(x, y) != b'|').unwrap();
            self.tile(beside, y) != b'.' && !self.is_wall(beside, y - 1)
        };
        match self.tile(x, y) {
            b'|' => self.tile(x, y - 1) != b'|' || meets_floor(-1) || meets_floor(1),
            tile => tile != b'.',
        }
    }

    fn covered(&self, centre: f32) -> std::ops::Range<i32> {
        let half = self.body.radius - TOUCH;
        cell(centre - half)..cell(centre + half) + 1
    }

    fn has_wall(&self, x: f32, row: i32) -> bool {
        self.covered(x).any(|column| self.is_wall(column, row))
    }

    fn has_floor(&self, x: f32, row: i32) -> bool {
        self.covered(x).any(|column| self.is_floor(column, row))
    }

    /// The first row whose top is at or under a body's feet.
    fn floor_row(&self, y: f32) -> i32 {
        self.covered(y).end
    }

    /// Whether a ladder goes up (-1) or down (1) from a body's feet.
    fn ladder_leads(&self, at: Vec2, way: f32) -> bool {
        self.tile(cell(at.x), cell(at.y + self.body.radius + way * TOUCH)) == b'|'
    }

    /// Moves up or down to `y`, unless it meets a floor or a ceiling.
    fn down(&self, state @ State { at, .. }: State, y: f32, pose: Pose) -> State {
        let radius = self.body.radius;
        let mut floors = self.floor_row(at.y)..cell(y + radius) + 1;
        let mut ceilings = (self.covered(y).start..self.covered(at.y).start).rev();
        let (y, pose) = if let Some(row) = floors.find(|&row| y > at.y && self.has_floor(at.x, row))
        {
            (row as f32 * TILE - radius, Pose::Stands)
        } else if let Some(row) = ceilings.find(|&row| self.has_wall(at.x, row)) {
            let pose = if pose == Pose::Hangs { pose } else { Pose::Falls(0.0) };
            ((row + 1) as f32 * TILE + radius, pose)
        } else {
            (y, pose)
        };
        State { at: Vec2::new(at.x, y), pose, ..state }
    }

    fn fall(&self, state: State, speed: f32) -> State {
        let y = state.at.y + speed * self.dt + GRAVITY * self.dt * self.dt / 2.0;
        self.down(state, y, Pose::Falls(speed + GRAVITY * self.dt))
    }

    /// Gives each state that the vertical half of a tick can lead to.
    fn moves(&self, state @ State { at, pose, .. }: State, mut add: impl FnMut(State)) {
        let sunk = State { at: at + Vec2::new(0.0, 0.2), ..state };
        let can_sink = !self.has_wall(at.x, self.floor_row(at.y));
        if let Pose::Falls(speed) = pose {
            add(self.fall(state, speed));
        } else {
            add(state);
            for part in JUMPS {
                add(self.fall(state, -(2.0 * GRAVITY * part * self.body.jump_height).sqrt()));
            }
            if can_sink {
                add(self.fall(sunk, 0.0));
            }
        }
        if !self.body.climbs || matches!(pose, Pose::Falls(speed) if speed < 0.0) {
            return;
        }
        // It climbs a quarter of a tile at a time, since only where it gets to matters here.
        let rung =
            |way: f32| (((at.y + self.body.radius) / 8.0).round() + way) * 8.0 - self.body.radius;
        if self.ladder_leads(at, -1.0) {
            add(State { step: 0.0, ..self.down(state, rung(-1.0), Pose::Hangs) });
        }
        if self.ladder_leads(at, 1.0) && can_sink {
            add(State { step: 0.0, ..self.down(sunk, rung(1.0), Pose::Hangs) });
        }
    }

    /// The most that its step can change in a tick, if there is a limit.
    fn change(&self) -> Option<f32> {
        self.body.acceleration.map(|it| it * self.dt * self.dt)
    }

    /// `wanted` is less than a tile.
    fn across(&self, State { at, pose, step }: State, wanted: f32) -> State {
        let by = self.change().map_or(wanted, |most| wanted.clamp(step - most, step + most));
        let (mut x, mut step, radius) =
            (at.x + by, self.change().map_or(0.0, |_| by), self.body.radius);
        if self.covered(at.y).any(|row| self.has_wall(x, row)) {
            let wall = cell(x + by.signum() * radius) as f32 * TILE;
            (x, step) = (if by > 0.0 { wall - radius } else { wall + TILE + radius }, 0.0);
        }
        let (at, row) = (Vec2::new(x, at.y), self.floor_row(at.y));
        let pose = match pose {
            Pose::Stands if !self.has_floor(x, row) => Pose::Falls(0.0),
            Pose::Hangs if !self.ladder_leads(at, -1.0) => Pose::Falls(0.0),
            pose => pose,
        };
        State { at, pose, step }
    }
}

fn cell(coordinate: f32) -> i32 {
    (coordinate / TILE).floor() as i32
}

/// The cells of floor over which the body's centre can stand still, as a column and a row.
pub fn floors(
    rows: &[Vec<u8>],
    body: &BodySpec,
    from: Vec2,
    tick_rate: u32,
) -> BTreeSet<(i32, i32)> {
    let model = Model { rows, body, dt: 1.0 / tick_rate as f32 };
    let (stride, change) = (body.speed * model.dt, model.change().unwrap_or(1.0));
    let (mut found, mut seen) = (BTreeSet::new(), FxHashSet::default());
    let mut open = VecDeque::from([State { at: from, pose: Pose::Stands, step: 0.0 }]);
    while let Some(state @ State { at, pose, step }) = open.pop_front() {
        let (column, row) = (cell(at.x), model.floor_row(at.y));
        if pose == Pose::Stands && step.abs() <= change && model.is_floor(column, row) {
            found.insert((column, row));
        }
        model.moves(state, |moved| {
            for wanted in [-stride, 0.0, stride] {
                let next @ State { at, pose, step } = model.across(moved, wanted);
                let pose = match pose {
                    Pose::Stands => i16::MIN,
                    Pose::Hangs => i16::MAX,
                    Pose::Falls(speed) => (speed / 8.0) as i16,
                };
                // Of states that are nearly the same, only the first is followed.
                let key = [
                    (at.x / stride * 1.5) as i16,
                    (at.y / 2.0) as i16,
                    pose,
                    (step / change).round() as i16,
                ];
                if at.y < rows.len() as f32 * TILE && seen.insert(key) {
                    open.push_back(next);
                }
            }
        });
    }
    found
}
