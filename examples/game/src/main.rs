//! Steal the gold without being caught. The game moves the player by its own rules, npcsim runs
//! everybody else, and the play is recorded to `game.replay`, or to the file that it is given.

mod draw;
mod level;

use macroquad::prelude::{
    Conf, KeyCode, get_frame_time, is_key_down, is_key_pressed, is_quit_requested, next_frame,
    prevent_quit,
};
use npcsim::replay::Recorder;
use npcsim::{Clock, Input, Result, Simulation, Value, Vec2, Who};

/// In px/s.
const TOP_SPEED: f32 = 150.0;
/// The share of the way to the wished velocity that the player gains in a tick.
const GRIP: f32 = 0.2;
const RADIUS: f32 = 8.0;
/// How near the door must be to be opened, and how far a whistle carries, in px.
const ARM: f32 = 48.0;
const WHISTLE: f32 = 400.0;

struct Player {
    at: Vec2,
    velocity: Vec2,
}

impl Player {
    fn at_start() -> Self {
        Self { at: level::START.into(), velocity: Vec2::ZERO }
    }

    /// The game's own physics: some inertia, and each axis stopped by walls on its own.
    fn step(&mut self, sim: &Simulation) {
        let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let wish = Vec2::new(axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down));
        self.velocity = self.velocity.lerp(wish.unit() * TOP_SPEED, GRIP);
        let stride = self.velocity / sim.scenario().tick_rate() as f32;
        for part in [Vec2::new(stride.x, 0.0), Vec2::new(0.0, stride.y)] {
            if sim.grid().wall_in_circle(self.at + part, RADIUS).is_none() {
                self.at += part;
            }
        }
    }
}

async fn play(recording: &str) -> Result<()> {
    let mut sim = Simulation::new(&level::build()?)?;
    let mut recorder = Recorder::create(recording, &sim)?;
    let mut clock = Clock::new(sim.scenario().tick_rate());
    let (mut player, mut inputs, mut message) = (Player::at_start(), Vec::new(), "Get the gold.");
    let door = Vec2::from(level::DOOR);
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        if is_key_pressed(KeyCode::Space) {
            inputs.push(Input::Noise { at: player.at.into(), range: WHISTLE, data: Value::Nil });
        }
        if is_key_pressed(KeyCode::E) && player.at.distance(door) < ARM {
            inputs.push(Input::SetTile { at: door.into(), tile: "/".into() });
        }
        for _ in 0..clock.advance(get_frame_time().into()) {
            player.step(&sim);
            inputs.push(Input::Report { who: Who::Player, at: player.at });
            recorder.step(&mut sim, &inputs)?;
            inputs.clear();
            if sim.events().iter().any(|event| event.name == "caught") {
                (player, message) = (Player::at_start(), "Caught! Try again.");
                inputs.push(Input::Teleport { who: Who::Player, to: player.at.into() });
            } else if player.at.distance(level::GOLD.into()) < 2.0 * RADIUS {
                message = "The gold is yours.";
            }
        }
        draw::world(&mut sim, clock.blend());
        draw::status(message);
        next_frame().await;
    }
    recorder.finish(&sim)
}

fn window() -> Conf {
    Conf { window_title: "npcsim".into(), window_width: 768, window_height: 400, ..Conf::default() }
}

#[macroquad::main(window)]
async fn main() {
    let recording = std::env::args().nth(1).unwrap_or("game.replay".into());
    if let Err(error) = play(&recording).await {
        eprintln!("{error}");
        std::process::exit(2);
    }
}
