//! The level, and what the players' buttons do in it.

use npcsim::{BodySpec, Input, Result, Scenario, Simulation, Value, Vec2};
use serde::{Deserialize, Serialize};

use crate::scramble;

pub const PLAYERS: [&str; 2] = ["red", "blue"];

const ROWS: &str = "
################
#R....#a......b#
#.....#........#
#..............#
#..ww.....##...#
#..ww.#...##...#
#.....#d......c#
#B....+........#
################";
const DOOR: [f32; 2] = [208.0, 240.0];

/// What one player holds down on one frame. It is all that crosses the network.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Buttons {
    x: i8,
    y: i8,
    whistle: bool,
    door: bool,
}

impl Buttons {
    /// Stands in for a person, who changes direction three times a second.
    pub fn of(player: usize, frame: u32) -> Self {
        let roll = |frame: u32| scramble(u64::from(frame) << 8 | player as u64);
        let (held, pressed) = (roll(frame / 20), roll(frame) % 200);
        let axis = |bits: u64| (bits % 3) as i8 - 1;
        Self { x: axis(held), y: axis(held >> 32), whistle: pressed == 0, door: pressed == 1 }
    }
}

pub fn start() -> Result<Simulation> {
    let round: Vec<Value> = ["a", "b", "c", "d"].map(Value::from).into();
    let guard = BodySpec::npc("a").id("guard").param("waypoints", round).param("hostile", true);
    let mice = BodySpec::npc("w").id("mouse").param("roam", true).param("timid", true);
    let scenario = Scenario::builder()
        .rows(ROWS)
        .player(BodySpec::player("R").id(PLAYERS[0]))
        .player(BodySpec::player("B").id(PLAYERS[1]))
        .npc(guard)
        .npc(BodySpec { count: Some(6), radius: 4.0, ..mice })
        .build()?;
    Simulation::new(&scenario)
}

/// It reads nothing but the simulation and the buttons, so there is nothing else to roll back.
pub fn inputs(sim: &Simulation, buttons: impl IntoIterator<Item = Buttons>) -> Vec<Input> {
    let mut inputs = Vec::new();
    for (id, Buttons { x, y, whistle, door }) in PLAYERS.into_iter().zip(buttons) {
        inputs.push(Input::Move { who: id.into(), direction: Vec2::new(x.into(), y.into()) });
        if whistle && let Some(body) = sim.body(id) {
            inputs.push(Input::Noise { at: body.position.into(), range: 200.0, data: Value::Nil });
        }
        if door {
            let is_shut = sim.grid().tile(sim.grid().cell_at(DOOR.into())).symbol() == '+';
            let tile = if is_shut { "/" } else { "+" };
            inputs.push(Input::SetTile { at: DOOR.into(), tile: tile.into() });
        }
    }
    inputs
}
