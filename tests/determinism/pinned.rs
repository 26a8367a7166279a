//! Runs against `checksums.txt`, which is the same for every build and CPU.

use xxhash_rust::xxh3::xxh3_64;

use crate::{CASES, Case, root};

const PIN: &str = "NPCSIM_PIN=1 cargo test --test determinism pinned::";

fn line(case: &Case) -> String {
    let ticks = &case.plain.checksums;
    let all = xxh3_64(&ticks.iter().flat_map(|sum| sum.to_le_bytes()).collect::<Vec<_>>());
    format!("{all:016x} {:016x} {:>5} {}\n", case.plain.outcome, ticks.len() - 1, case.name)
}

#[test]
fn every_scenario_gives_its_pinned_checksums() {
    let file = root().join("tests/determinism/checksums.txt");
    let found = format!(
        "# A hash of every tick's checksum, the outcome's checksum, the ticks and the scenario.\n\
         # Written by: {PIN}\nrules {}\n{}",
        npcsim::RULES_VERSION,
        CASES.iter().map(line).collect::<String>(),
    );
    print!("On {}:\n{found}", std::env::consts::ARCH);
    if std::env::var_os("NPCSIM_PIN").is_some_and(|value| value == "1") {
        std::fs::write(&file, &found).unwrap();
    }
    let pinned = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    let difference = similar::TextDiff::from_lines(&pinned, &found);
    assert!(pinned == found, "{}\nIf this is deliberate, run: {PIN}", difference.unified_diff());
}
