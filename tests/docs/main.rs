//! The manual's Lua, TOML and snapshots are true, and its links lead somewhere. Its Rust runs as
//! doctests.

use std::fs;
use std::path::{Path, PathBuf};

use npcsim::{BodySpec, Scenario, Simulation, Sources};

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.sort();
    paths.push("README.md".into());
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// The file that a block's first line names, as in `-- scripts/guard.lua`.
fn file_of(block: &str) -> Option<&str> {
    let name = block.lines().next()?.trim_start_matches(['-', '#', ' ']);
    (name.contains('/') && !name.contains(' ') && name.contains('.')).then_some(name)
}

/// A behaviour runs for a few seconds beside a player.
fn try_behaviour(sources: &Sources, name: &str) {
    let scenario = Scenario::builder()
        .sources(sources.clone())
        .rows("############\n#P...n.....#\n#..........#\n############")
        .player(BodySpec::player("P"))
        .npc(BodySpec::npc("n").id("n").behaviour(name));
    let mut sim = Simulation::new(&scenario.build().unwrap()).unwrap();
    (0..240).for_each(|_| sim.step(&[]).unwrap());
    sim.save().unwrap();
}

#[test]
fn every_example_file_runs_and_gives_the_snapshot_shown() {
    let mut ran = 0;
    for (path, page) in pages() {
        println!("{}", path.display());
        let (mut sources, mut snapshot) = (Sources::new(), String::new());
        for (language, block) in blocks(&page) {
            let Some(file) = file_of(block) else { continue };
            sources = sources.with(file, block);
            let stem = Path::new(file).file_stem().unwrap().to_str().unwrap();
            match language {
                "lua" if block.contains("states = {") || block.contains("extend(") => {
                    try_behaviour(&sources, stem)
                }
                "toml" if file.starts_with("scenarios/") => {
                    let report = npcsim::testing::run(
                        &Scenario::from_sources(sources.clone(), file).unwrap(),
                    )
                    .unwrap();
                    assert_eq!(report.failures, [], "in {file}");
                    snapshot = report.snapshot;
                }
                "text" if file.starts_with("snapshots/") => {
                    assert_eq!(
                        block.split_once('\n').unwrap().1.trim_end(),
                        snapshot.trim_end(),
                        "in {file}"
                    );
                }
                _ => continue,
            }
            ran += 1;
        }
    }
    assert!(ran >= 12, "only {ran} examples were found");
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                path.with_file_name(target).exists() || target.is_empty(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}

#[test]
fn each_module_uses_only_those_above_it_in_the_architecture() {
    fn code_under(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| code_under(&entry.unwrap().path())).collect(),
            Err(_) if path.to_string_lossy().contains("tests") => String::new(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let modules: Vec<_> =
        table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let folders = fs::read_dir("src").unwrap().filter(|it| it.as_ref().unwrap().path().is_dir());
    assert_eq!(modules.len(), folders.count());
    // The last may use everything.
    for (index, module) in modules[..modules.len() - 1].iter().enumerate() {
        let code = code_under(&Path::new("src").join(module));
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for used in line.split("crate::").skip(1) {
                // The root exports from `sim` and above.
                let used = if used.starts_with(char::is_lowercase) { used } else { "sim" };
                let is_allowed = modules[..=index].iter().any(|above| used.starts_with(above));
                assert!(is_allowed, "`{module}` has `{line}`");
            }
        }
    }
}
