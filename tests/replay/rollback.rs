//! A recorder follows a rollback, and the recording is the final line of play.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use npcsim::replay::{Ending, Recorder, Recording};
use npcsim::{BodySpec, Checkpoint, ErrorKind, Input, Simulation, Value, Vec2, Who};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

/// A file that can be read while it is being written.
#[derive(Clone, Default)]
struct SharedFile(Rc<RefCell<Vec<u8>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A host, with the inputs of its present line of play.
struct Host {
    sim: Simulation,
    recorder: Recorder<SharedFile>,
    file: SharedFile,
    line: Vec<Vec<Input>>,
}

/// The clerk also has an event that changes only its memory, and one that fails.
fn start() -> Simulation {
    yard(&CLERK.replace(
        "on = {",
        "on = { note = function(npc, n) npc.memory.note = n end, fail = function() error('no') end,",
    ))
}

fn tell_clerk(event: &str, data: impl Into<Value>) -> Vec<Input> {
    vec![Input::Send { who: "clerk".into(), event: event.into(), data: data.into() }]
}

impl Host {
    fn new() -> Self {
        let (sim, file) = (start(), SharedFile::default());
        Self { recorder: Recorder::new(file.clone(), &sim).unwrap(), sim, file, line: Vec::new() }
    }

    fn step(&mut self, inputs: Vec<Input>) {
        self.recorder.step(&mut self.sim, &inputs).unwrap();
        self.line.push(inputs);
    }

    fn play_to(&mut self, tick: u32) {
        (self.sim.tick()..tick).for_each(|tick| self.step(inputs(tick)));
    }

    fn checkpoint(&self) -> Checkpoint {
        self.sim.checkpoint().unwrap()
    }

    fn restore(&mut self, checkpoint: &Checkpoint) {
        self.recorder.restore(&mut self.sim, checkpoint).unwrap();
        self.line.truncate(checkpoint.tick() as usize);
    }

    #[track_caller]
    fn assert_refuses(&mut self, checkpoint: &Checkpoint) {
        let before = (self.sim.full_checksum().unwrap(), self.file.0.borrow().len());
        let error = self.recorder.restore(&mut self.sim, checkpoint).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Refused);
        assert_eq!((self.sim.full_checksum().unwrap(), self.file.0.borrow().len()), before);
    }

    /// What a crash would leave now.
    fn written(&self) -> Recording {
        open(&self.file.0.borrow())
    }

    /// Checks the recording against one of the final line alone, and returns the bytes of both.
    fn finish(self) -> (Vec<u8>, Vec<u8>) {
        let Self { sim, recorder, file, line } = self;
        recorder.finish(&sim).unwrap();
        let bytes = file.0.take();
        let recording = open(&bytes);
        assert_eq!((recording.last_tick(), recording.ending()), (sim.tick(), &Ending::Complete));
        assert_eq!(recording.verify().unwrap(), None);
        assert_eq!(recording.inputs().map(Result::unwrap).collect::<Vec<_>>(), line);

        let mut straight = Self::new();
        for inputs in line {
            straight.step(inputs);
            let tick = straight.sim.tick();
            if tick == sim.tick() || tick == sim.tick() / 2 {
                let sought = recording.seek(tick).unwrap().into_simulation();
                assert_eq!(sought.full_checksum(), straight.sim.full_checksum());
            }
        }
        straight.recorder.finish(&straight.sim).unwrap();
        let straight = straight.file.0.take();
        let track = |recording: Recording| format!("{:?}", recording.track().collect::<Vec<_>>());
        assert_eq!(track(recording), track(open(&straight)));
        (bytes, straight)
    }
}

#[test]
fn a_rollback_may_go_behind_a_keyframe_and_a_module_loaded_in_mid_run() {
    let mut host = Host::new();
    host.play_to(50);
    let early = host.checkpoint();
    host.play_to(1000);
    host.restore(&early);
    assert_eq!(host.written().last_tick(), 50);
    host.step(tell_clerk("note", 1));
    host.play_to(1000);
    let (bytes, _) = host.finish();
    let project = Project::new();
    let edited = VISITOR.replace("hello", "goodbye");
    project.write("visitor.lua", edited);
    assert_eq!(open(&bytes).compare(project.path("")).unwrap()[0].tick, 71);
}

#[test]
fn a_rollback_on_every_frame_neither_swells_the_file_nor_delays_it() {
    let mut host = Host::new();
    let mut checkpoints = vec![host.checkpoint()];
    for frame in 1..=1000_u32 {
        let back_to = frame.saturating_sub(2 + frame * 7 % 5);
        checkpoints.truncate(back_to as usize + 1);
        host.restore(&checkpoints[back_to as usize]);
        for tick in back_to + 1..=frame {
            host.play_to(tick);
            checkpoints.push(host.checkpoint());
        }
        assert!(frame % 9 != 0 || frame - host.written().last_tick() <= 60);
    }
    let (bytes, straight) = host.finish();
    let start = record(&mut start(), 0).len();
    let (size, least) = (bytes.len() - start, straight.len() - start);
    assert!(size < least + least / 20, "{size} bytes, against {least}");
}

#[test]
fn a_rollback_takes_back_a_scripts_error() {
    for back_to in [10, 100] {
        let mut host = Host::new();
        host.play_to(back_to);
        let checkpoint = host.checkpoint();
        host.play_to(100);
        for _ in 0..2 {
            let error = host.recorder.step(&mut host.sim, &tell_clerk("fail", 0)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Stopped);
        }
        assert!(matches!(host.written().ending(), Ending::ScriptError(_)));
        host.restore(&checkpoint);
        assert_eq!(host.written().ending(), &Ending::Cut);
        host.play_to(130);
        host.finish();
    }
}

#[test]
fn a_checkpoint_of_another_line_is_refused_even_if_only_memory_differs() {
    let mut host = Host::new();
    let fork = host.checkpoint();
    host.step(tell_clerk("note", 1));
    let first = host.checkpoint();
    host.restore(&fork);
    host.assert_refuses(&first);
    host.step(tell_clerk("note", 2));
    assert_eq!(host.sim.checksum(), first.checksum());
    host.assert_refuses(&first);
    host.assert_refuses(&start().checkpoint().unwrap());

    host.sim.restore(&first).unwrap();
    assert_eq!(host.recorder.step(&mut host.sim, &[]).unwrap_err().kind(), ErrorKind::Refused);

    // The same inputs bring its line back.
    host.restore(&fork);
    host.step(tell_clerk("note", 1));
    host.play_to(9);
    host.restore(&first);
    host.finish();
}

#[test]
fn a_rollback_goes_back_to_the_start_or_to_a_reload_and_no_further() {
    let (mut sim, mut bytes) = (yard(CLERK), Vec::new());
    let too_early = sim.checkpoint().unwrap();
    sim.step(&[]).unwrap();
    let at_start = sim.checkpoint().unwrap();
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    play_to(&mut recorder, &mut sim, 150);
    assert_eq!(recorder.restore(&mut sim, &too_early).unwrap_err().kind(), ErrorKind::Refused);
    recorder.restore(&mut sim, &at_start).unwrap();
    recorder.reload(&mut sim, &sources(&clerk_with("npc.memory.edited = true"))).unwrap();
    let at_reload = sim.checkpoint().unwrap();
    play_to(&mut recorder, &mut sim, 150);
    assert_eq!(recorder.restore(&mut sim, &at_start).unwrap_err().kind(), ErrorKind::Refused);
    recorder.restore(&mut sim, &at_reload).unwrap();
    play_to(&mut recorder, &mut sim, 100);
    recorder.finish(&sim).unwrap();
    assert_eq!((open(&bytes).last_tick(), open(&bytes).verify().unwrap()), (100, None));
}

#[derive(Clone, Debug)]
enum Action {
    /// One input, and then so many steps in all.
    Play(u8, u32),
    Checkpoint,
    Restore(prop::sample::Index),
    Fail,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        6 => (0..12_u8, 1..8_u32).prop_map(|(input, steps)| Action::Play(input, steps)),
        3 => (0..12_u8, 20..100_u32).prop_map(|(input, steps)| Action::Play(input, steps)),
        6 => Just(Action::Checkpoint),
        5 => any::<prop::sample::Index>().prop_map(Action::Restore),
        1 => Just(Action::Fail),
    ]
}

fn numbered_input(number: u8) -> Vec<Input> {
    let who = Who::Player;
    vec![match number {
        0 | 1 => return tell_clerk("note", i64::from(number)),
        2 => Input::Move { who, direction: Vec2::new(0.3, 0.7) },
        3 => Input::WalkTo { who, to: "d".into() },
        4 => Input::SetTile { at: [208.0, 80.0].into(), tile: "/".into() },
        5 => Input::Spawn { npc: Box::new(BodySpec::npc("c").behaviour("visitor")) },
        6 => Input::Despawn { who: "guard".into() },
        _ => return Vec::new(),
    }]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::with_cases(30) })]

    #[test]
    fn any_rollbacks_leave_a_recording_of_the_final_line(
        near_keyframe in prop::bool::weighted(0.3),
        actions in prop::collection::vec(action(), 10..50),
        cut: prop::sample::Index,
    ) {
        let mut host = Host::new();
        let header = host.file.0.borrow().len();
        host.play_to(if near_keyframe { 860 } else { 0 });
        let mut checkpoints = vec![(host.checkpoint(), host.line.clone())];
        for action in actions {
            match action {
                Action::Play(input, steps) => {
                    host.step(numbered_input(input));
                    (1..steps).for_each(|_| host.step(Vec::new()));
                }
                Action::Checkpoint => checkpoints.push((host.checkpoint(), host.line.clone())),
                Action::Restore(index) => match index.get(&checkpoints) {
                    (checkpoint, line) if host.line.starts_with(line) => host.restore(checkpoint),
                    (checkpoint, _) => host.assert_refuses(checkpoint),
                },
                Action::Fail => {
                    prop_assert!(host.recorder.step(&mut host.sim, &tell_clerk("fail", 0)).is_err());
                    let newest = checkpoints.iter().rfind(|(_, line)| host.line.starts_with(line));
                    host.restore(&newest.unwrap().0);
                }
            }
            let written: Vec<_> = host.written().inputs().map(Result::unwrap).collect();
            prop_assert!(host.line.starts_with(&written) && host.line.len() - written.len() <= 90);
        }
        let (bytes, _) = host.finish();
        let cut = open(&bytes[..header + cut.index(bytes.len() - header)]);
        prop_assert!(cut.track().all(|moment| moment.unwrap().tick <= cut.last_tick()));
        match cut.ending() {
            Ending::ScriptError(_) => prop_assert_eq!(cut.verify().unwrap_err().kind(), ErrorKind::Stopped),
            _ => prop_assert_eq!(cut.verify().unwrap(), None),
        }
    }
}
