//! Two peers play a minute under ggrs, over a bad network, and must end alike.
//!
//! `npcsim-ggrs [FOLDER]` leaves each one's recording there, as `red.replay` and `blue.replay`.

mod game;
mod link;
mod peer;

use std::path::PathBuf;
use std::time::Duration;

use game::{Buttons, PLAYERS};
use link::Link;
use peer::Peer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A minute of game time.
const FRAMES: u32 = 3600;
/// In frames. It is less than the network's delay, so each peer must guess the other's buttons.
const INPUT_DELAY: u32 = 1;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let recording = |player: usize| folder.join(PLAYERS[player]).with_extension("replay");
    let (red, blue) = (Link::open(1)?, Link::open(2)?);
    let (to_red, to_blue) = (red.address()?, blue.address()?);
    let mut peers =
        [Peer::new(0, red, to_blue, &recording(0))?, Peer::new(1, blue, to_red, &recording(1))?];

    while !peers.iter().all(Peer::is_done) {
        if !(peers[0].frame()? | peers[1].frame()?) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    let expected = without_a_network()?;
    for (name, peer) in PLAYERS.into_iter().zip(peers) {
        let (rollbacks, steps, checksum) = (peer.rollbacks, peer.steps, peer.finish()?);
        println!("{name}: {rollbacks} rollbacks, {steps} steps, checksum {checksum:016x}");
        if checksum != expected {
            return Err(format!("with no network the match ends at {expected:016x}").into());
        }
    }
    println!("After {FRAMES} frames they agree, with each other and with a match with no network.");
    Ok(())
}

/// The outcome's checksum of the same buttons, with no guessing.
fn without_a_network() -> npcsim::Result<u64> {
    let mut sim = game::start()?;
    for frame in 0..FRAMES {
        let pressed_at = frame.checked_sub(INPUT_DELAY);
        let buttons = |player| pressed_at.map(|at| Buttons::of(player, at)).unwrap_or_default();
        sim.step(&game::inputs(&sim, [0, 1].map(buttons)))?;
    }
    sim.full_checksum()
}

/// A number that looks random, and is always the same for the same seed.
fn scramble(seed: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes())
}
