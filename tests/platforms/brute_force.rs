//! Where a body can stand after any sequence of inputs, by a model that shares no code with the
//! library. In each tick it goes left, right or neither, and on the ground it may jump or drop.

use std::collections::BTreeSet;

use npcsim::{BodySpec, Vec2};

use crate::GRAVITY;

const TILE: f32 = 32.0;
/// The heights of jump that are tried, as parts of the highest.
const JUMPS: [f32; 5] = [0.1, 0.3, 0.55, 0.8, 1.0];

#[derive(Clone, Copy)]
struct State {
    at: Vec2,
    /// Its speed downwards, unless it stands.
    fall: Option<f32>,
}

struct Model<'a> {
    rows: &'a [Vec<u8>],
    radius: f32,
    dt: f32,
}

impl Model<'_> {
    fn tile(&self, x: i32, y: i32) -> u8 {
        match (
            usize::try_from(x).ok().filter(|&x| x < self.rows[0].len()),
            self.rows.get(y as usize),
        ) {
            (None, _) => b'#',
            (Some(x), row) => row.map_or(b'.', |row| row[x]),
        }
    }

    fn covered(&self, centre: f32) -> std::ops::RangeInclusive<i32> {
        let half = self.radius - 0.01;
        ((centre - half) / TILE).floor() as i32..=((centre + half) / TILE).floor() as i32
    }

    fn row_has(&self, x: f32, row: i32, tiles: &[u8]) -> bool {
        self.covered(x).any(|column| tiles.contains(&self.tile(column, row)))
    }

    fn floor_row(&self, y: f32) -> i32 {
        ((y + self.radius - 0.01) / TILE).ceil() as i32
    }

    fn down(&self, at: Vec2, fall: f32) -> State {
        let y = at.y + fall * self.dt + GRAVITY * self.dt * self.dt / 2.0;
        let mut floors =
            (self.floor_row(at.y)..).take_while(|&row| row as f32 * TILE <= y + self.radius);
        let mut ceilings = (*self.covered(y).start()..*self.covered(at.y).start()).rev();
        if let Some(row) = floors.find(|&row| y > at.y && self.row_has(at.x, row, b"#=")) {
            State { at: Vec2::new(at.x, row as f32 * TILE - self.radius), fall: None }
        } else if let Some(row) = ceilings.find(|&row| self.row_has(at.x, row, b"#")) {
            State { at: Vec2::new(at.x, (row + 1) as f32 * TILE + self.radius), fall: Some(0.0) }
        } else {
            State { at: Vec2::new(at.x, y), fall: Some(fall + GRAVITY * self.dt) }
        }
    }

    /// `by` is less than a tile.
    fn across(&self, State { at, fall }: State, by: f32) -> State {
        let mut x = at.x + by;
        if self.covered(at.y).any(|row| self.row_has(x, row, b"#")) {
            x = ((x + by.signum() * self.radius) / TILE).floor() * TILE
                + if by > 0.0 { -self.radius } else { TILE + self.radius };
        }
        let falls = !self.row_has(x, self.floor_row(at.y), b"#=");
        State { at: Vec2::new(x, at.y), fall: fall.or(falls.then_some(0.0)) }
    }
}

/// The cells of floor over which the body's centre can stand, as a column and a row.
pub fn floors(
    rows: &[Vec<u8>],
    body: &BodySpec,
    from: Vec2,
    tick_rate: u32,
) -> BTreeSet<(i32, i32)> {
    let model = Model { rows, radius: body.radius, dt: 1.0 / tick_rate as f32 };
    let stride = body.speed * model.dt;
    let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut open = vec![State { at: from, fall: None }];
    while let Some(state @ State { at, fall }) = open.pop() {
        let mut moved = Vec::from_iter(fall.map(|fall| model.down(at, fall)));
        if fall.is_none() {
            let (column, row) = ((at.x / TILE) as i32, model.floor_row(at.y));
            found.extend((model.tile(column, row) != b'.').then_some((column, row)));
            let speeds = JUMPS.map(|part| (2.0 * GRAVITY * part * body.jump_height).sqrt());
            moved.extend(speeds.map(|speed| model.down(at, -speed)).into_iter().chain([state]));
            if !model.row_has(at.x, row, b"#") {
                moved.push(model.down(at + Vec2::new(0.0, 0.2), 0.0));
            }
        }
        for next in
            moved.into_iter().flat_map(|it| [-stride, 0.0, stride].map(|by| model.across(it, by)))
        {
            let key = (
                (next.at.x / stride * 1.5) as i32,
                next.at.y as i32,
                next.fall.map(|it| it as i32),
            );
            if next.at.y < rows.len() as f32 * TILE && seen.insert(key) {
                open.push(next);
            }
        }
    }
    found
}
