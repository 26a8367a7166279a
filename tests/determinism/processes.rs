//! Runs of the command line, which also evaluates expectations, against the library's plain run.

use std::process::Command;

use serde_json::Value;

use crate::{CASES, Case, Run};

/// Makes glibc choose the float routines that it would on a CPU with no fused multiply-add.
const NO_FMA: (&str, &str) = ("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F");

fn checksum(json: &str) -> u64 {
    let json: Value = serde_json::from_str(json).unwrap();
    u64::from_str_radix(json["checksum"].as_str().unwrap(), 16).unwrap()
}

fn traced(case: &Case, arguments: &[&str], environment: &[(&str, &str)]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
    command.arg("run").arg(case.path()).args(["--json", "--trace", "trace.jsonl"]).args(arguments);
    let output = command.envs(environment.iter().copied()).current_dir(&folder).output().unwrap();
    // Status 1 is a failed expectation, which is for the scenario's own test to report.
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let trace = std::fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    let outcome = checksum(&String::from_utf8(output.stdout).unwrap());
    Run { checksums: trace.lines().skip(1).map(checksum).collect(), outcome }
}

#[test]
fn another_process_is_the_same_while_it_traces_records_and_checks_expectations() {
    for case in CASES.iter() {
        case.assert_matches(0, &traced(case, &["--record", "run.replay"], &[]));
    }
}

#[test]
fn a_cpu_without_fused_multiply_add_is_the_same() {
    for case in CASES.iter() {
        case.assert_matches(0, &traced(case, &[], &[NO_FMA]));
    }
}
