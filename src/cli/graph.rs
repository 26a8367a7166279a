//! `npcsim graph`.

use std::io::Write;
use std::path::Path;

use super::common::{self, trigger};
use super::status::{CommandResult, CommandStatus};
use crate::Sources;
use crate::behaviour::definition::outline::{Outline, StateOutline};

/// Words that Mermaid would not take for a state's name.
const KEYWORDS: [&str; 16] = [
    "accdescr",
    "acctitle",
    "as",
    "class",
    "classdef",
    "click",
    "default",
    "direction",
    "end",
    "hide",
    "href",
    "note",
    "root",
    "scale",
    "state",
    "style",
];

/// The node that rows without `from` start at.
const ANY: &str = "_any";

/// Print a behaviour as a Mermaid state diagram.
///
/// Each arrow is a row of `transitions`, numbered in the order in which they are tried. A switch
/// that a callback makes by returning a state's name is not drawn. A state's `tree` is a note
/// beside it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim graph scripts/guard.lua > guard.mmd
  npcsim graph standard")]
pub(super) struct Args {
    /// A Lua file, or the name of a behaviour
    script: String,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let (sources, name) = if args.script.to_lowercase().ends_with(".lua") {
        common::locate_script(Path::new(&args.script))?
    } else {
        (Sources::folder(""), args.script)
    };
    let outline = Outline::load(sources, &name)?;
    let mut lines = vec!["stateDiagram-v2".to_owned()];
    declare(&outline, None, Some(&outline.initial), 1, &mut lines);
    if outline.transitions.iter().any(|row| row.from.is_empty()) {
        lines.push(format!("  state \"any state\" as {ANY}"));
    }
    for (index, row) in outline.transitions.iter().enumerate() {
        let arrow = format!("--> {} : ({}) {}", id(&row.to), index + 1, escape(&trigger(row)));
        let starts = row.from.iter().map(|from| id(from));
        let starts = starts.chain(row.from.is_empty().then(|| ANY.to_owned()));
        lines.extend(starts.map(|from| format!("  {from} {arrow}")));
    }
    outline
        .states
        .iter()
        .filter(|state| !state.tree.is_empty())
        .for_each(|it| note(it, &mut lines));
    writeln!(out, "{}", lines.join("\n"))?;
    Ok(CommandStatus::Success)
}

/// A state's tree, a node to a line. Mermaid drops leading spaces, so dots show the depth.
fn note(state: &StateOutline, lines: &mut Vec<String>) {
    lines.push(format!("  note right of {}", id(&state.name)));
    for node in &state.tree {
        // The words "end note" would close it.
        let label = escape(&node.label).replace("end note", "end#32;note");
        lines.push(format!("    {}{label}", ". ".repeat(node.depth)));
    }
    lines.push("  end note".to_owned());
}

/// Lists the states directly inside `parent`, each with those inside it.
fn declare(
    outline: &Outline,
    parent: Option<&str>,
    initial: Option<&str>,
    depth: usize,
    lines: &mut Vec<String>,
) {
    let indent = "  ".repeat(depth);
    for state in outline.states.iter().filter(|state| split(&state.name).0 == parent) {
        let label = escape(split(&state.name).1) + if state.hold { " (holds)" } else { "" };
        let is_outer = outline.states.iter().any(|inner| split(&inner.name).0 == Some(&state.name));
        let opening = if is_outer { " {" } else { "" };
        lines.push(format!("{indent}state \"{label}\" as {}{opening}", id(&state.name)));
        if is_outer {
            declare(outline, Some(&state.name), state.initial.as_deref(), depth + 1, lines);
            lines.push(format!("{indent}}}"));
        }
    }
    lines.extend(initial.map(|name| format!("{indent}[*] --> {}", id(name))));
}

/// A nested state's parent, and its own name.
fn split(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(parent, own)| (Some(parent), own))
}

/// The name itself where Mermaid allows it. Any other gets an id that no name can have.
fn id(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && !KEYWORDS.contains(&name.to_lowercase().as_str()) {
        return name.to_owned();
    }
    let spell = |c: char| match c {
        '.' => "__".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ => format!("_{}_", u32::from(c)),
    };
    format!("_{}_", name.chars().map(spell).collect::<String>())
}

/// Spells as an entity whatever Mermaid could read as syntax or markup.
fn escape(text: &str) -> String {
    let spell = |c: char| match c.is_alphanumeric() || " _.,()=+-/'?!".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    // Mermaid obeys "direction LR" anywhere in a line.
    text.chars().map(spell).collect::<String>().replace("direction ", "direction#32;")
}
