//! Every scenario in `scenarios/` and in the example games meets its expectations, survives a save,
//! and matches its snapshot, by insta's judgement and by that of `npcsim test`.

use std::path::Path;

use npcsim::testing;

use crate::project::{CLERK, Project};

fn assert_snapshot(case: &testing::Case) {
    let text = testing::snapshot(&case.path).unwrap();
    insta::with_settings!({
        snapshot_path => case.snapshot.parent().unwrap(),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(case.name.as_str(), text) });
}

#[test]
fn every_scenario_matches_its_snapshot() {
    let projects = ["", "examples/stealth", "examples/village", "examples/arena"];
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cases = testing::discover(projects.map(|project| root.join(project))).unwrap();
    assert!(["office", "arena"].iter().all(|name| cases.iter().any(|case| case.name == *name)));
    // A thread each, so that one failure does not hide the next.
    std::thread::scope(|scope| {
        for case in &cases {
            scope.spawn(|| assert_snapshot(case));
        }
    });
}

#[test]
fn insta_takes_the_file_that_accept_writes() {
    let project = Project::new();
    project.scenario("rooms/errand", CLERK).run("test --accept", 0);
    assert_snapshot(&testing::discover([project.path("scenarios")]).unwrap()[0]);
}
