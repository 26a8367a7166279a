//! One player's machine: a ggrs session, whose three requests are three calls of npcsim.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use npcsim::replay::Recorder;
use npcsim::{Checkpoint, Simulation};

use crate::game::{self, Buttons};
use crate::link::Link;
use crate::{FRAMES, INPUT_DELAY, Result};

struct Config;

impl ggrs::Config for Config {
    type Input = Buttons;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Checkpoint;
    type Address = SocketAddr;
}

pub struct Peer {
    player: usize,
    session: P2PSession<Config>,
    sim: Simulation,
    recorder: Recorder,
    pub rollbacks: u32,
    pub steps: u32,
}

impl Peer {
    pub fn new(player: usize, link: Link, other: SocketAddr, recording: &Path) -> Result<Self> {
        let session = SessionBuilder::new()
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(other), 1 - player)?
            .with_input_delay(INPUT_DELAY as usize)
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            // Both peers are in this process, so neither can go away. A game keeps the default.
            .with_disconnect_timeout(Duration::from_hours(24))
            .start_p2p_session(link)?;
        let sim = game::start()?;
        let recorder = Recorder::create(recording, &sim)?;
        Ok(Self { player, session, sim, recorder, rollbacks: 0, steps: 0 })
    }

    /// Plays a frame, or returns false if it must wait for the other peer.
    pub fn frame(&mut self) -> Result<bool> {
        if self.session.current_state() != SessionState::Running {
            self.session.poll_remote_clients();
            return Ok(false);
        }
        let frame = self.session.current_frame();
        self.session.add_local_input(self.player, Buttons::of(self.player, frame as u32))?;
        match self.session.advance_frame() {
            Ok(requests) => requests.into_iter().try_for_each(|request| self.serve(request))?,
            Err(GgrsError::PredictionThreshold) => {}
            Err(error) => return Err(error.into()),
        }
        for event in self.session.events() {
            if let GgrsEvent::DesyncDetected { frame, .. } = event {
                return Err(format!("the peers differ on frame {frame}").into());
            }
        }
        Ok(self.session.current_frame() > frame)
    }

    fn serve(&mut self, request: GgrsRequest<Config>) -> npcsim::Result<()> {
        let Self { sim, recorder, .. } = self;
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(sim.checkpoint()?), Some(sim.checksum().into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                recorder.restore(sim, &cell.data().expect("ggrs loads only what it has saved"))?;
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } if sim.tick() < FRAMES => {
                let inputs = game::inputs(sim, inputs.into_iter().map(|(buttons, _)| buttons));
                recorder.step(sim, &inputs)?;
                self.steps += 1;
            }
            // The match is over, but frames go on until the last inputs have crossed.
            GgrsRequest::AdvanceFrame { .. } => {}
        }
        Ok(())
    }

    /// Whether the match has been played to its end with no guesses left in it.
    pub fn is_done(&self) -> bool {
        self.sim.tick() == FRAMES && self.session.confirmed_frame() >= FRAMES as i32
    }

    /// Ends the recording, and returns the checksum that covers the scripts' memory too.
    pub fn finish(self) -> npcsim::Result<u64> {
        self.recorder.finish(&self.sim)?;
        self.sim.full_checksum()
    }
}
