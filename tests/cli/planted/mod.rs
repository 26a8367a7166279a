//! Planted bugs of different sorts. The hunt finds each, and writes a short scenario that fails.
//!
//! `cargo test --release --test cli planted -- --include-ignored --nocapture` prints the manual's table.

mod bugs;

use npcsim::testing::{self, Hunt};
use npcsim::{Scenario, Simulation, Sources};

use bugs::{BUGS, Bug, PRELUDE};

/// How many seeds a sweep has.
const SWEPT: u64 = 200;

/// These take too long for an unoptimised build.
const SLOW: [&str; 2] =
    ["meters: three that drain, all high at once", "positions: a crate pushed into a corner"];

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

    fn hunt(&self) {
        let hunt = Hunt::new(&self.scenario()).ticks(self.most_ticks).threads(1).findings(1);
        let found = hunt.run().unwrap().findings.pop();
        let found = found.unwrap_or_else(|| panic!("`{}` was not found", self.name));
        let toml = found.to_toml("").unwrap();
        println!("{}: {} ticks, {} inputs", self.name, found.found_after(), found.inputs().len());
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
fn the_hunt_finds_the_planted_bugs() {
    // A thread each, so that one failure does not hide the next.
    std::thread::scope(|scope| {
        for bug in BUGS.iter().filter(|bug| !SLOW.contains(&bug.name)) {
            scope.spawn(|| bug.hunt());
        }
    });
}

#[test]
#[ignore = "it is slow unless optimised"]
fn the_hunt_finds_the_slow_ones() {
    BUGS.iter().filter(|bug| SLOW.contains(&bug.name)).for_each(Bug::hunt);
}

#[test]
#[ignore = "it simulates millions of ticks"]
fn a_sweep_of_wanderers_beside_it() {
    for bug in BUGS.iter().filter(|bug| !bug.tables.contains("[hunt]")) {
        println!("{}: a sweep takes {:?} ticks", bug.name, bug.sweep());
    }
}
