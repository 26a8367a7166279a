//! The type annotations and the manual name exactly what the runtime offers.

use std::collections::BTreeSet;

use super::{body_members, world_members};

fn read(paths: &[&str]) -> String {
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// The fields and methods of the classes whose names start with one of `classes`.
fn declared(classes: &[&str]) -> BTreeSet<String> {
    let (mut names, mut inside) = (BTreeSet::new(), false);
    for line in read(&["types/npcsim.lua", "types/flock.lua"]).lines() {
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
fn the_manual_mentions_every_member() {
    let manual = read(&["docs/lua-api.md", "docs/flocks.md"]);
    let code: String = manual.split('`').skip(1).step_by(2).flat_map(|span| [span, " "]).collect();
    let words: BTreeSet<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let missing: Vec<&str> =
        body_members().chain(world_members()).filter(|name| !words.contains(name)).collect();
    assert_eq!(missing, [""; 0]);
}
