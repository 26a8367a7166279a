//! Finds the misspelt name that would make an expectation pass whatever happens, as in
//! `event = "unreachble"` with `count = 0`.

use crate::scenario::Claim;
use crate::sim::Simulation;
use crate::value::{Name, Problem};
use crate::world::input::Input;

/// The events that the runtime raises by itself.
const ENGINE_EVENTS: [&str; 16] = [
    "arrived",
    "blocked",
    "breached",
    "bumped",
    "damaged",
    "died",
    "disorganised",
    "done",
    "door_opened",
    "fell",
    "heard",
    "leader_elected",
    "log",
    "repathed",
    "state",
    "unreachable",
];

/// Scripts can compute names, so an unknown one is a typo only if it is this close to a known one:
/// one edit in five letters.
const LIKENESS: f64 = 0.8;

pub(super) fn find(sim: &Simulation, claim: &Claim) -> Option<Problem> {
    let states = || -> Vec<Name> {
        let all = sim.outlines().into_iter().flat_map(|outline| outline.states);
        all.map(|state| state.name).collect()
    };
    match claim {
        Claim::That { lua, .. } => {
            let mut named = quoted(lua).filter(|(before, _)| compares_state(before));
            named.find_map(|(_, name)| near_miss("state", name, &states()).map(|p| p.under("that")))
        }
        Claim::Event { name, data, .. } if name == "state" => {
            ["from", "to"].iter().find_map(|key| {
                let problem = near_miss("state", data.get(key)?.as_str()?, &states())?;
                Some(problem.under(*key).under("data"))
            })
        }
        Claim::Event { name, .. } if ENGINE_EVENTS.contains(&name.as_str()) => None,
        Claim::Event { name, .. } => {
            let scenario = sim.scenario();
            let scripts = scenario.sources.bundle().scripts;
            let lines = scripts.values().flat_map(|script| script.text.lines());
            let mut known: Vec<Name> = ENGINE_EVENTS.map(Name::from).into();
            known.extend(lines.flat_map(quoted).map(|(_, text)| text.into()));
            known.extend(scenario.timeline.iter().filter_map(|(_, input, _)| match input {
                Input::Send { event, .. } => Some(event.clone()),
                _ => None,
            }));
            near_miss("event", name, &known).map(|problem| problem.under("event"))
        }
    }
}

/// Each quoted text of some Lua, with the code between it and the last one.
pub(super) fn quoted(lua: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut pieces = lua.split(['"', '\'']);
    std::iter::from_fn(move || pieces.next().zip(pieces.next()))
}

fn compares_state(before: &str) -> bool {
    let code = before.trim_end();
    let subject = code.strip_suffix("==").or(code.strip_suffix("~="));
    subject.is_some_and(|subject| subject.trim_end().ends_with(").state"))
}

fn near_miss(what: &str, name: &str, known: &[Name]) -> Option<Problem> {
    if known.iter().any(|each| each == name) {
        return None;
    }
    let lower = name.to_lowercase();
    let is_near = |each: &&Name| {
        strsim::normalized_damerau_levenshtein(&lower, &each.to_lowercase()) >= LIKENESS
    };
    let meant = known.iter().find(is_near)?;
    Some(Problem::unknown(what, name, [meant]))
}
