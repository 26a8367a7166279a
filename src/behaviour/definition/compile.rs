//! Reads the table that a behaviour's script returns.

use std::collections::BTreeMap;

use mlua::{Function, Table, Value as Lua};

use super::behaviour::{Behaviour, Scope, State, StateId, Transition};
use super::condition::Condition;
use super::reader::{Keys, Reader, Recipe};
use super::tree::{NodeKind, ROOT};
use super::{condition_reader, meter_reader, tree_reader};
use crate::behaviour::params::{Declaration, Declarations, Kind};
use crate::lua::{self, Sandbox};
use crate::source::Result;
use crate::value::{Name, Problem};

const MAX_STATES: usize = 4096;
const MAX_PARAMS: usize = 4096;
/// Of states within states.
const MAX_NESTING: usize = 32;

const BEHAVIOUR_KEYS: [&str; 6] = ["params", "meters", "initial", "states", "transitions", "on"];
const STATE_KEYS: [&str; 8] =
    ["enter", "update", "exit", "steps", "tree", "hold", "resume", "applies"];
const TRANSITION_KEYS: [&str; 5] = ["from", "to", "on", "when", "restart"];

/// Runs a script and compiles what it returns. `None` if there is no such script.
pub(crate) fn load(sandbox: &Sandbox, name: &str) -> Result<Option<Behaviour>> {
    let Some(returned) = sandbox.require(name)? else { return Ok(None) };
    let mut compiler = Compiler { reader: Reader::new(sandbox, name), tables: Vec::new() };
    match &returned {
        Lua::Table(top) => compiler.compile(top),
        _ => compiler.reader.complain(
            "return",
            Problem::new(format!("`{name}` must return a behaviour's table"))
                .help("end it with `return { initial = \"idle\", states = { idle = {} } }`"),
        ),
    }
    compiler.reader.finish().map(Some)
}

struct Compiler<'a> {
    reader: Reader<'a>,
    /// Each state's fields, by its id.
    tables: Vec<Keys>,
}

impl Compiler<'_> {
    fn compile(&mut self, top: &Table) {
        let keys = self.reader.keys(top, "the behaviour", &BEHAVIOUR_KEYS);
        self.reader.behaviour.top.initial = self.declare_states(&keys, None);
        if self.reader.behaviour.states.is_empty() {
            let problem = Problem::new("a behaviour needs at least one state");
            return self.reader.complain("return", problem.help("add `states = { idle = {} }`"));
        }
        self.declare_params(&keys);
        let initial = self.reader.behaviour.top.initial;
        self.reader.behaviour.top = self.scope(&keys, None, initial);
        for (index, keys) in std::mem::take(&mut self.tables).iter().enumerate() {
            self.fill_state(StateId(index as u16), keys);
        }
    }

    /// Names the states under `keys`, and those under them. Returns the initial one.
    fn declare_states(&mut self, keys: &Keys, parent: Option<StateId>) -> Option<StateId> {
        let (prefix, around) = parent.map_or_else(Default::default, |parent| {
            let parent = self.reader.behaviour.state(parent);
            (format!("{}.", parent.name), parent.path.clone())
        });
        let mut children = Vec::new();
        for (name, value) in self.reader.named("states", keys.get("states")) {
            let Lua::Table(table) = &value else {
                self.reader.wrong(&name, "a state's table", &value);
                continue;
            };
            if around.len() >= MAX_NESTING || self.tables.len() >= MAX_STATES {
                let limit = format!("a behaviour may have {MAX_STATES} states, {MAX_NESTING} deep");
                self.reader.give_up("states", limit);
                return None;
            }
            let (id, full) = (StateId(self.tables.len() as u16), format!("{prefix}{name}"));
            let keys = self.reader.keys(
                table,
                &format!("the state {full}"),
                &[&STATE_KEYS[..], &BEHAVIOUR_KEYS].concat(),
            );
            let path = around.iter().copied().chain([id]).collect();
            self.reader.behaviour.states.push(State {
                name: full.into(),
                path,
                ..State::default()
            });
            self.tables.push(keys.clone());
            self.reader.behaviour.states[usize::from(id.0)].scope.initial =
                self.declare_states(&keys, Some(id));
            children.push((name, id));
        }
        let names = || children.iter().map(|(name, _)| name);
        let Some(initial) = keys.get("initial") else {
            if let [(first, _), _, ..] = &children[..] {
                let problem = Problem::new("with several states, one must be named as `initial`");
                self.reader
                    .complain("states", problem.help(format!("add `initial = \"{first}\"`")));
            }
            return children.first().map(|(_, id)| *id);
        };
        let initial = self.reader.name("initial", initial)?;
        let found = children.iter().find(|(name, _)| *name == initial).map(|(_, id)| *id);
        if found.is_none() {
            self.reader.complain("initial", Problem::unknown("state", &initial, names()));
        }
        found
    }

    /// The states' params, then the behaviour's own, which win, and the names of its meters.
    fn declare_params(&mut self, top: &Keys) {
        let mut declared: BTreeMap<Name, Declaration> = BTreeMap::new();
        let own = self.reader.named("params", top.get("params"));
        let of_states: Vec<Option<Lua>> =
            self.tables.iter().map(|keys| keys.get("params").cloned()).collect();
        let of_states: Vec<Keys> =
            of_states.iter().map(|params| self.reader.named("params", params.as_ref())).collect();
        for (name, value) in of_states.into_iter().flatten().chain(own.clone()) {
            let read =
                lua::to_value(&value, &|_| None).and_then(|v| Declaration::read(name.clone(), v));
            match (read, declared.get(&name)) {
                (Err(problem), _) => self.reader.complain(&name, problem),
                (Ok(new), Some(old)) if new.default != old.default && !own.contains_key(&name) => {
                    let problem =
                        Problem::new(format!("two states give `{name}` different defaults"));
                    self.reader.complain(
                        &name,
                        problem.help("choose one in the behaviour's own `params`"),
                    );
                }
                (Ok(new), old) => {
                    let inferred = matches!(new.kind, Kind::Any | Kind::Number);
                    let kept =
                        old.filter(|old| inferred && !matches!(old.kind, Kind::Any | Kind::Number));
                    let kind = kept.map_or(new.kind.clone(), |old| old.kind.clone());
                    declared.insert(name, Declaration { kind, ..new });
                }
            }
        }
        if declared.len() > MAX_PARAMS {
            return self.reader.complain(
                "params",
                Problem::new(format!("a behaviour may have {MAX_PARAMS} params")),
            );
        }
        let meters = top.get("meters").filter(|meters| meters.is_table());
        let meters = self.reader.named("meters", meters).into_keys().collect();
        self.reader.behaviour.params = Declarations::new(
            self.reader.behaviour.name.clone(),
            declared.into_values().collect(),
            meters,
        );
    }

    fn fill_state(&mut self, id: StateId, keys: &Keys) {
        let [enter, exit] = ["enter", "exit"].map(|key| self.reader.function(key, keys.get(key)?));
        let (update, update_when) = keys.get("update").map_or((None, None), |it| self.update(it));
        let tree = tree_reader::read(&mut self.reader, keys);
        let (hold, resume) = (self.reader.flag(keys, "hold"), self.reader.flag(keys, "resume"));
        let root = tree.as_ref().map(|tree| &tree.node(ROOT).kind);
        if resume && root.is_some_and(|root| !matches!(root, NodeKind::Steps | NodeKind::Sequence))
        {
            let problem = Problem::new("`resume` needs `steps`, or a tree that is a sequence");
            self.reader.complain("resume", problem);
        }
        let scope = self.scope(keys, Some(id), self.reader.behaviour.state(id).scope.initial);
        let state = &mut self.reader.behaviour.states[usize::from(id.0)];
        *state = State {
            scope,
            enter,
            update,
            update_when,
            exit,
            tree,
            hold,
            resume,
            ..std::mem::take(state)
        };
    }

    /// A function, and if `npcsim.only_when` has wrapped it, its condition.
    fn update(&mut self, value: &Lua) -> (Option<Function>, Option<Condition>) {
        let Some(Recipe { arguments, site, .. }) = Recipe::of(value, "callback") else {
            return (self.reader.function("update", value), None);
        };
        let [when, update] = [0, 1].map(|index| arguments.get(index).unwrap_or(&Lua::Nil));
        self.reader.at(site, |reader| {
            (
                reader.function("update", update),
                condition_reader::read_remembered(reader, "only_when", when),
            )
        })
    }

    fn scope(&mut self, keys: &Keys, scope: Option<StateId>, initial: Option<StateId>) -> Scope {
        let handlers = self.reader.named("on", keys.get("on")).into_iter();
        let on: Vec<_> = handlers
            .filter_map(|(name, f)| Some((name.clone(), self.reader.function(&name, &f)?)))
            .collect();
        let transitions = self.reader.list("transitions", keys.get("transitions"));
        let list = keys.get("transitions").unwrap_or(&Lua::Nil);
        let read = |(row, index)| {
            let outer = self.reader.enter_entry(list, index);
            let transition = self.transition(row, scope);
            self.reader.leave_entry(outer);
            transition
        };
        let transitions: Vec<Transition> = transitions.iter().zip(1..).filter_map(read).collect();
        let events =
            on.iter().map(|(name, _)| name).chain(transitions.iter().flat_map(|row| &row.on));
        self.reader.behaviour.listens.extend(events.cloned());
        let name = scope.map(|id| self.reader.behaviour.state(id).name.clone());
        let meters = meter_reader::read(&mut self.reader, keys, name.as_deref());
        Scope { on, transitions, meters, initial }
    }

    fn transition(&mut self, row: &Lua, scope: Option<StateId>) -> Option<Transition> {
        let Lua::Table(table) = row else {
            self.reader.wrong("transitions", "a list of rows such as { to = \"idle\" }", row);
            return None;
        };
        let keys = self.reader.keys(table, "a row of transitions", &TRANSITION_KEYS);
        let state = |this: &mut Self, name: Name| {
            this.reader
                .behaviour
                .find(&name, scope)
                .map_err(|problem| this.reader.complain(&name, problem))
                .ok()
        };
        let from = self
            .reader
            .names(&keys, "from")
            .into_iter()
            .filter_map(|name| state(self, name))
            .collect();
        let (on, restart) = (self.reader.names(&keys, "on"), self.reader.flag(&keys, "restart"));
        let when = keys
            .get("when")
            .and_then(|when| condition_reader::read_remembered(&mut self.reader, "when", when));
        let Some(to) = keys.get("to") else {
            self.reader.complain("transitions", Problem::new("a row of transitions needs a `to`"));
            return None;
        };
        let to = self.reader.name("to", to).and_then(|name| state(self, name))?;
        Some(Transition { from, to, on, when, restart, taken: Default::default() })
    }
}
