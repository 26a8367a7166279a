//! The type annotations and the manual name exactly what the runtime offers, and results are right.

use std::collections::BTreeSet;

use super::fields::members as body_members;
use super::world::members as world_members;

fn read(paths: &[&str]) -> String {
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// The fields and methods of the classes whose names start with one of `classes`.
fn declared(classes: &[&str]) -> BTreeSet<String> {
    let (mut names, mut inside) = (BTreeSet::new(), false);
    for line in read(&["types/npcsim.lua", "types/world.lua", "types/flock.lua"]).lines() {
        let words: Vec<&str> = line.split([' ', ':', '(', '?']).collect();
        match words[..] {
            ["---@class", ..] => inside = words.iter().take(4).any(|word| classes.contains(word)),
            ["---@field", name, ..] | ["function", _, name, ..] if inside => {
                names.insert(name.to_owned());
            }
            _ => {}
        }
    }
    names
}

#[test]
fn the_annotations_match_the_runtime() {
    assert_eq!(
        declared(&["npcsim.Npc", "npcsim.Flock"]),
        body_members().map(String::from).collect()
    );
    assert_eq!(declared(&["npcsim.World"]), world_members().map(String::from).collect());
}

#[test]
fn a_platform_gives_its_two_ends_and_nothing_else() {
    let scene = "gravity = 700\nmap.rows = ['......', '......', '######']\n\
                 npc = [{ id = 'n', at = [80, 48], behaviour = 'probe' }]";
    let probe = "return { states = { a = { update = function(npc)
        local left, right, more = npc:platform()
        if left then error(('ends %g %g %s'):format(left.x, right.x, more)) end
    end } } }";
    let sources = crate::Sources::new().with("scene.toml", scene).with("probe.lua", probe);
    let scenario = crate::Scenario::from_sources(sources, "scene.toml").unwrap();
    let mut sim = crate::Simulation::new(&scenario).unwrap();
    let error = (0..60).try_for_each(|_| sim.step(&[])).unwrap_err();
    assert!(error.to_string().contains("ends 8 184 nil"), "{error}");
}

#[test]
fn the_manual_mentions_every_member() {
    let manual = read(&["docs/lua-api.md", "docs/flocks.md"]);
    let code: String = manual.split('`').skip(1).step_by(2).flat_map(|span| [span, " "]).collect();
    let words: BTreeSet<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let missing: Vec<&str> =
        body_members().chain(world_members()).filter(|name| !words.contains(name)).collect();
    assert_eq!(missing, [""; 0]);
}
