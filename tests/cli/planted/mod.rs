//! Planted bugs of different sorts. The hunt finds each, and writes a short scenario that fails.
//!
//! `cargo test --release --test cli planted -- --ignored --nocapture` prints the manual's table.

mod bugs;

use npcsim::testing::{self, Finding, Hunt};
use npcsim::{Scenario, Simulation, Sources};

use bugs::{BUGS, Bug, PRELUDE};

/// How many seeds the table has of each.
const HUNTS: u64 = 5;
const SWEPT: u64 = 200;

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

    fn hunt(&self, seed: u64, ticks: u64) -> Finding {
        let hunt = Hunt::new(&self.scenario()).ticks(ticks).seed(seed).threads(1).findings(1);
        let found = hunt.run().unwrap().findings.pop();
        found.unwrap_or_else(|| panic!("`{}` was not found", self.name))
    }

    fn check(&self) {
        let found = self.hunt(0, self.most_ticks);
        let toml = found.to_toml("").unwrap();
        assert_eq!(found.kind(), self.kind, "{}: {toml}", self.name);
        assert!(found.inputs().len() <= self.inputs_needed + 1, "{}: {toml}", self.name);
        match testing::run(&found.scenario().unwrap()) {
            Ok(report) => assert_eq!(report.failures.len(), 1, "{toml}"),
            Err(error) => assert_eq!(error.diagnostics()[0].message, found.failure().message),
        }
    }

    /// A sweep's ticks for each seed under which wanderers meet it, if any. They make no moves.
    fn sweep(&self) -> Option<u64> {
        let scenario = self.scenario();
        let ticks = u64::from(scenario.ticks()?);
        let fails = |seed: &u64| {
            let mut sim = Simulation::new(&scenario.clone().with_seed(*seed)).unwrap();
            let is_sign = |name: &str| ["boom", "flickered", "stalled"].contains(&name);
            (0..ticks)
                .any(|_| sim.step(&[]).is_err() || sim.events().iter().any(|it| is_sign(&it.name)))
        };
        (SWEPT * ticks).checked_div((1..=SWEPT).filter(fails).count() as u64)
    }
}

#[test]
fn the_hunt_finds_every_planted_bug() {
    // A thread each, so that one failure does not hide the next.
    std::thread::scope(|scope| {
        for bug in BUGS {
            scope.spawn(|| bug.check());
        }
    });
}

#[test]
#[ignore = "it simulates millions of ticks"]
fn the_hunt_beside_a_sweep_of_wanderers() {
    for bug in BUGS {
        let mut found: Vec<_> = (0..HUNTS).map(|seed| bug.hunt(seed, 1_000_000)).collect();
        found.sort_by_key(Finding::found_after);
        let [median, slowest] = [HUNTS / 2, HUNTS - 1].map(|it| found[it as usize].found_after());
        let inputs = found.iter().map(|it| it.inputs().len()).max().unwrap();
        println!("| {} | {median} | {slowest} | {inputs} | {:?} |", bug.name, bug.sweep());
    }
}
