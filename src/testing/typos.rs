//! Mistakes in expectations, above all the misspelt name that would pass whatever happens, as in
//! `event = "unreachble"` with `count = 0`.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::scenario::{Assertion, Scenario};
use crate::sim::Simulation;
use crate::value::{Name, Problem};
use crate::world::input::Input;

/// Events that the runtime or the built-in scripts raise.
const STOCK_EVENTS: &[&str] = &[
    "arrived",
    "blocked",
    "branch",
    "breached",
    "bumped",
    "damaged",
    "despawned",
    "died",
    "disorganised",
    "done",
    "door_opened",
    "link_entered",
    "link_left",
    "failed",
    "fell",
    "flickered",
    "heard",
    "hit_wall",
    "jumped",
    "landed",
    "leader_elected",
    "log",
    "repathed",
    "stalled",
    "state",
    "unreachable",
    "waypoint",
];

/// The names that a finished run knows, each list made when it is first needed.
pub(super) struct KnownNames<'a> {
    sim: &'a Simulation,
    states: OnceCell<BTreeSet<Name>>,
    events: OnceCell<BTreeSet<Name>>,
}

impl<'a> KnownNames<'a> {
    pub fn new(sim: &'a Simulation) -> Self {
        Self { sim, states: OnceCell::new(), events: OnceCell::new() }
    }

    pub fn typo(&self, assertion: &Assertion) -> Option<Problem> {
        match assertion {
            Assertion::That { lua, .. } => {
                let mut named = quoted(lua).filter(|(before, _)| compares_state(before));
                Some(named.find_map(|(_, name)| self.state_typo(name))?.under("that"))
            }
            Assertion::Event { name, data, .. } if name == "state" => {
                let typo = |key| Some(self.state_typo(data.get(key)?.as_str()?)?.under(key));
                Some(typo("from").or_else(|| typo("to"))?.under("data"))
            }
            Assertion::Event { name, .. } => {
                let events = self.events.get_or_init(|| event_names(self.sim.scenario()));
                Some(misspelt("event", name, events)?.under("event"))
            }
        }
    }

    fn state_typo(&self, name: &str) -> Option<Problem> {
        let all = || self.sim.outlines().into_iter().flat_map(|outline| outline.states);
        misspelt("state", name, self.states.get_or_init(|| all().map(|s| s.name).collect()))
    }
}

/// The problem with an event that a script waits for, if its name is nearly a built-in one.
pub(super) fn misspelt_stock_event(name: &str) -> Option<Problem> {
    Problem::misspelt("event", name, STOCK_EVENTS).filter(|_| !STOCK_EVENTS.contains(&name))
}

/// Any text in a script may be the name of an event.
fn event_names(scenario: &Scenario) -> BTreeSet<Name> {
    let scripts = scenario.sources.bundle().scripts;
    let lines = scripts.values().flat_map(|script| script.text.lines());
    let sent = scenario.timeline.iter().map(|(_, input, _)| input);
    let moves = scenario.hunt_moves.iter().map(|(input, _)| input);
    let sent = sent.chain(moves).filter_map(|input| match input {
        Input::Send { event, .. } => Some(event.as_str()),
        _ => None,
    });
    let written = lines.flat_map(quoted).map(|(_, text)| text);
    written.chain(sent).chain(STOCK_EVENTS.iter().copied()).map(Name::from).collect()
}

/// Explains why `lua` does not compile, to somebody who may know another language better.
pub(super) fn syntax(lua: &str, problem: Problem) -> Problem {
    const HABITS: [(&str, &str); 5] =
        [("!=", "~="), ("===", "=="), ("&&", "and"), ("||", "or"), (" = ", "==")];
    let habit = HABITS.iter().find(|(wrong, _)| lua.contains(wrong));
    let help = match habit {
        Some((wrong, right)) => format!("in Lua, `{}` is `{right}`", wrong.trim()),
        None => r#"an example is 'world:get("guard").state == "chase"'"#.to_owned(),
    };
    Problem::new(format!("this is not a Lua expression: {problem}")).help(help).under("that")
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

/// Scripts can compute names, so an unknown one is a typo only if it is close to a known one.
fn misspelt(what: &str, name: &str, known: &BTreeSet<Name>) -> Option<Problem> {
    if known.contains(name) { None } else { Problem::misspelt(what, name, known) }
}
