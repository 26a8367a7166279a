//! Planted bugs of different sorts. The hunt finds each, and writes a short scenario that fails.
//!
//! `cargo test --release --test cli planted -- --include-ignored --nocapture` prints the manual's table.

mod bugs;

use npcsim::testing::{self, Hunt};
use npcsim::{Scenario, Simulation, Sources};

use bugs::{BUGS, Bug, PRELUDE};

/// How many seeds a sweep has, and under how many of its own the hunt is measured.
const SWEPT: u64 = 200;
const HUNTED: u64 = 5;

impl Bug {
    fn scenario(&self) -> Scenario {
        let toml = format!(
            "duration = 90\ntick_rate = 20\n{}{}
            [[npc]]\nid = 'n'\nat = 'n'\nbehaviour = 'bug'
            [[expect]]\nevent = 'boom'\ncount = 0\n{}",
            self.map, self.players, self.tables
        );
        let sources =
            Sources::new().with("s.toml", toml).with("bug.lua", [PRELUDE, self.lua].concat());
        Scenario::from_sources(sources, "s.toml").unwrap()
    }

    /// The ticks that it took, and the inputs that it left.
    fn hunt(&self, seed: u64) -> (u64, usize) {
        let hunt = Hunt::new(&self.scenario()).ticks(self.most_ticks).seed(seed);
        let found = hunt.threads(1).findings(1).run().unwrap().findings.pop();
        let found = found.unwrap_or_else(|| panic!("`{}` was not found", self.name));
        let toml = found.to_toml("").unwrap();
        assert_eq!(found.kind(), self.kind, "{}: {toml}", self.name);
        assert!(found.inputs().len() <= self.inputs_needed + 1, "{}: {toml}", self.name);
        match testing::run(&found.scenario().unwrap()) {
            Ok(report) => assert_eq!(report.failures.len(), 1, "{toml}"),
            Err(error) => assert_eq!(error.diagnostics()[0].message, found.failure().message),
        }
        (found.found_after(), found.inputs().len())
    }

    /// A sweep's ticks for each seed under which wanderers meet it, if any: with each run cut off
    /// at its failure, as a hunt is, and with whole runs, as `npcsim test` makes them.
    fn sweep(&self) -> Option<[u64; 2]> {
        let scenario = self.scenario();
        let ticks = u64::from(scenario.ticks()?);
        let failing_tick = |seed| {
            let mut sim = Simulation::new(&scenario.clone().with_seed(seed)).unwrap();
            let is_sign = |name: &str| ["boom", "flickered", "stalled"].contains(&name);
            (1..=ticks)
                .find(|_| sim.step(&[]).is_err() || sim.events().iter().any(|it| is_sign(&it.name)))
        };
        let failures: Vec<u64> = (1..=SWEPT).filter_map(failing_tick).collect();
        let (whole, count) = (SWEPT * ticks, failures.len() as u64);
        let cut_off = whole - count * ticks + failures.iter().sum::<u64>();
        (count > 0).then(|| [cut_off / count, whole / count])
    }
}

#[test]
fn the_hunt_finds_the_planted_bugs() {
    // A thread each, so that one failure does not hide the next.
    std::thread::scope(|scope| {
        for bug in BUGS {
            scope.spawn(|| bug.hunt(0));
        }
    });
}

#[test]
#[ignore = "it simulates millions of ticks"]
fn the_hunt_beside_a_sweep_of_wanderers() {
    for bug in BUGS {
        let hunts: Vec<_> = (0..HUNTED).map(|seed| bug.hunt(seed)).collect();
        let mean = hunts.iter().map(|it| it.0).sum::<u64>() / HUNTED;
        let (most, inputs) = hunts.iter().fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        let sweep = match (!bug.tables.contains("[hunt]")).then(|| bug.sweep()) {
            None => "needs moves | ".into(),
            Some(None) => "not found | ".into(),
            Some(Some([cut_off, whole])) => format!("{cut_off} | {whole}"),
        };
        println!("| {} | {mean} | {most} | {inputs} | {sweep} |", bug.name);
    }
}
