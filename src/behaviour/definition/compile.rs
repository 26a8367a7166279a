//! Reads the table that a behaviour's script returns.

use std::collections::BTreeMap;

use mlua::{Function, Table, Value as Lua};

use super::behaviour::{Behaviour, Scope, State, StateId, Transition};
use super::blame::blame_word;
use super::condition::Condition;
use crate::behaviour::conditions::{self, Arguments};
use crate::behaviour::params::{Declaration, Declarations, Kind};
use crate::lua::{self, Sandbox};
use crate::source::{Error, Result};
use crate::value::{Name, Problem, Value};

const MAX_STATES: usize = 4096;
const MAX_PARAMS: usize = 4096;
/// Of states within states, and of conditions within conditions.
const MAX_NESTING: usize = 32;
const MAX_CONDITIONS: usize = 100_000;

const BEHAVIOUR_KEYS: [&str; 5] = ["params", "initial", "states", "transitions", "on"];
const STATE_KEYS: [&str; 7] = ["enter", "update", "exit", "steps", "hold", "resume", "applies"];
const TRANSITION_KEYS: [&str; 5] = ["from", "to", "on", "when", "restart"];

/// Runs a script and compiles what it returns. `None` if there is no such script.
pub(crate) fn load(sandbox: &Sandbox, name: &str) -> Result<Option<Behaviour>> {
    let Some(returned) = sandbox.require(name)? else { return Ok(None) };
    let behaviour = Behaviour { name: name.into(), ..Behaviour::default() };
    let mut compiler =
        Compiler { behaviour, tables: Vec::new(), problems: Vec::new(), conditions: 0 };
    match &returned {
        Lua::Table(top) => compiler.compile(top),
        _ => compiler.complain(
            "return",
            Problem::new(format!("`{name}` must return a behaviour's table"))
                .help("end it with `return { initial = \"idle\", states = { idle = {} } }`"),
        ),
    }
    let blame = |(word, problem): (String, Problem)| blame_word(sandbox, name, &word, problem);
    Error::check(compiler.problems.into_iter().map(blame).collect())?;
    Ok(Some(compiler.behaviour))
}

struct Compiler {
    behaviour: Behaviour,
    /// Each state's fields, by its id.
    tables: Vec<Keys>,
    /// Each with the word that leads to its line.
    problems: Vec<(String, Problem)>,
    conditions: usize,
}

type Keys = BTreeMap<Name, Lua>;

impl Compiler {
    fn compile(&mut self, top: &Table) {
        let keys = self.keys(top, "the behaviour", &BEHAVIOUR_KEYS);
        self.behaviour.top.initial = self.declare_states(&keys, None);
        if self.behaviour.states.is_empty() {
            let problem = Problem::new("a behaviour needs at least one state");
            return self.complain("return", problem.help("add `states = { idle = {} }`"));
        }
        self.declare_params(&keys);
        let initial = self.behaviour.top.initial;
        self.behaviour.top = self.scope(&keys, None, initial);
        for (index, keys) in std::mem::take(&mut self.tables).iter().enumerate() {
            self.fill_state(StateId(index as u16), keys);
        }
    }

    fn complain(&mut self, word: &str, problem: Problem) {
        // An unknown name is a better lead than its surroundings.
        self.problems.push((problem.unknown_name.as_deref().unwrap_or(word).to_owned(), problem));
    }

    fn wrong(&mut self, key: &str, wanted: &str, found: &Lua) {
        self.complain(
            key,
            Problem::new(format!("`{key}` must be {wanted}, not a {}", found.type_name())),
        );
    }

    /// A table's values by name.
    fn named(&mut self, key: &str, value: Option<&Lua>) -> Keys {
        let mut named = Keys::new();
        match value {
            None => {}
            Some(Lua::Table(table)) => {
                for (name, value) in lua::entries(table).unwrap_or_default() {
                    match text(&name) {
                        Some(name) => _ = named.insert(name, value),
                        None => self.complain(
                            key,
                            Problem::new(format!(
                                "every entry of {key} needs a name: `name = ...`"
                            )),
                        ),
                    }
                }
            }
            Some(other) => self.wrong(key, "a table", other),
        }
        named
    }

    fn keys(&mut self, table: &Table, what: &str, known: &[&str]) -> Keys {
        let keys = self.named(what, Some(&Lua::Table(table.clone())));
        for key in keys.keys().filter(|key| !known.contains(&key.as_str())) {
            let problem = Problem::unknown("key", key, known);
            self.complain(
                key,
                Problem { message: format!("{} in {what}", problem.message), ..problem },
            );
        }
        keys
    }

    /// A list's items. A hole would silently drop what follows, so it is refused.
    fn list(&mut self, key: &str, value: Option<&Lua>) -> Vec<Lua> {
        let entries = match value {
            None => Vec::new(),
            Some(Lua::Table(table)) => lua::entries(table).unwrap_or_default(),
            Some(other) => {
                self.wrong(key, "a list", other);
                Vec::new()
            }
        };
        if entries
            .iter()
            .zip(1..)
            .any(|((index, _), expected)| index.as_integer() != Some(expected))
        {
            let problem = Problem::new(format!("`{key}` must be a list, with no names and no nil"));
            self.complain(key, problem.help(format!("write `{key} = {{ first, second }}`")));
            return Vec::new();
        }
        entries.into_iter().map(|(_, item)| item).collect()
    }

    /// A name or a list of them.
    fn names(&mut self, keys: &Keys, key: &str) -> Vec<Name> {
        let items = match keys.get(key) {
            Some(one @ Lua::String(_)) => vec![one.clone()],
            other => self.list(key, other),
        };
        items.iter().filter_map(|item| self.name(key, item)).collect()
    }

    fn name(&mut self, key: &str, value: &Lua) -> Option<Name> {
        text(value).or_else(|| {
            self.wrong(key, "a name in quotes", value);
            None
        })
    }

    fn function(&mut self, key: &str, value: &Lua) -> Option<Function> {
        value.as_function().cloned().or_else(|| {
            self.wrong(key, "a function", value);
            None
        })
    }

    fn step(&mut self, value: &Lua) -> Option<Function> {
        value.as_function().cloned().or_else(|| {
            let problem =
                Problem::new(format!("each step must be a function, not a {}", value.type_name()));
            self.complain(
                "steps",
                problem.help("`npcsim.step` has `walk`, `wait`, `face` and `emit`"),
            );
            None
        })
    }

    fn flag(&mut self, keys: &Keys, key: &str) -> bool {
        keys.get(key).is_some_and(|value| {
            value.as_boolean().unwrap_or_else(|| {
                self.wrong(key, "true or false", value);
                false
            })
        })
    }

    /// Names the states under `keys`, and those under them. Returns the initial one.
    fn declare_states(&mut self, keys: &Keys, parent: Option<StateId>) -> Option<StateId> {
        let (prefix, around) = parent.map_or_else(Default::default, |parent| {
            let parent = self.behaviour.state(parent);
            (format!("{}.", parent.name), parent.path.clone())
        });
        let mut children = Vec::new();
        for (name, value) in self.named("states", keys.get("states")) {
            let Lua::Table(table) = &value else {
                self.wrong(&name, "a state's table", &value);
                continue;
            };
            if around.len() >= MAX_NESTING || self.tables.len() >= MAX_STATES {
                let limit = format!("a behaviour may have {MAX_STATES} states, {MAX_NESTING} deep");
                self.problems = vec![("states".into(), Problem::new(limit))];
                return None;
            }
            let (id, full) = (StateId(self.tables.len() as u16), format!("{prefix}{name}"));
            let keys = self.keys(
                table,
                &format!("the state {full}"),
                &[&STATE_KEYS[..], &BEHAVIOUR_KEYS].concat(),
            );
            let path = around.iter().copied().chain([id]).collect();
            self.behaviour.states.push(State { name: full.into(), path, ..State::default() });
            self.tables.push(keys.clone());
            self.behaviour.states[usize::from(id.0)].scope.initial =
                self.declare_states(&keys, Some(id));
            children.push((name, id));
        }
        let names = || children.iter().map(|(name, _)| name);
        let Some(initial) = keys.get("initial") else {
            if let [(first, _), _, ..] = &children[..] {
                let problem = Problem::new("with several states, one must be named as `initial`");
                self.complain("states", problem.help(format!("add `initial = \"{first}\"`")));
            }
            return children.first().map(|(_, id)| *id);
        };
        let initial = self.name("initial", initial)?;
        let found = children.iter().find(|(name, _)| *name == initial).map(|(_, id)| *id);
        if found.is_none() {
            self.complain("initial", Problem::unknown("state", &initial, names()));
        }
        found
    }

    /// The states' params, then the behaviour's own, which win.
    fn declare_params(&mut self, top: &Keys) {
        let mut declared: BTreeMap<Name, Declaration> = BTreeMap::new();
        let own = self.named("params", top.get("params"));
        let of_states: Vec<Option<Lua>> =
            self.tables.iter().map(|keys| keys.get("params").cloned()).collect();
        let of_states: Vec<Keys> =
            of_states.iter().map(|params| self.named("params", params.as_ref())).collect();
        for (name, value) in of_states.into_iter().flatten().chain(own.clone()) {
            let read =
                lua::to_value(&value, &|_| None).and_then(|v| Declaration::read(name.clone(), v));
            match (read, declared.get(&name)) {
                (Err(problem), _) => self.complain(&name, problem),
                (Ok(new), Some(old)) if new.default != old.default && !own.contains_key(&name) => {
                    let problem =
                        Problem::new(format!("two states give `{name}` different defaults"));
                    self.complain(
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
            return self.complain(
                "params",
                Problem::new(format!("a behaviour may have {MAX_PARAMS} params")),
            );
        }
        self.behaviour.params =
            Declarations::new(self.behaviour.name.clone(), declared.into_values().collect());
    }

    fn fill_state(&mut self, id: StateId, keys: &Keys) {
        let [enter, update, exit] =
            ["enter", "update", "exit"].map(|key| self.function(key, keys.get(key)?));
        let steps = keys.get("steps").map(|steps| {
            self.behaviour.has_steps = true;
            self.behaviour.listens.extend(["arrived", "blocked", "unreachable"].map(Name::from));
            self.list("steps", Some(steps)).iter().filter_map(|step| self.step(step)).collect()
        });
        let (hold, resume) = (self.flag(keys, "hold"), self.flag(keys, "resume"));
        let scope = self.scope(keys, Some(id), self.behaviour.state(id).scope.initial);
        let state = &mut self.behaviour.states[usize::from(id.0)];
        *state = State { scope, enter, update, exit, steps, hold, resume, ..std::mem::take(state) };
    }

    fn scope(&mut self, keys: &Keys, scope: Option<StateId>, initial: Option<StateId>) -> Scope {
        let handlers = self.named("on", keys.get("on")).into_iter();
        let on: Vec<_> = handlers
            .filter_map(|(name, f)| Some((name.clone(), self.function(&name, &f)?)))
            .collect();
        let transitions = self.list("transitions", keys.get("transitions"));
        let transitions: Vec<Transition> =
            transitions.iter().filter_map(|row| self.transition(row, scope)).collect();
        let events =
            on.iter().map(|(name, _)| name).chain(transitions.iter().flat_map(|row| &row.on));
        self.behaviour.listens.extend(events.cloned());
        Scope { on, transitions, initial }
    }

    fn transition(&mut self, row: &Lua, scope: Option<StateId>) -> Option<Transition> {
        let Lua::Table(table) = row else {
            self.wrong("transitions", "a list of rows such as { to = \"idle\" }", row);
            return None;
        };
        let keys = self.keys(table, "a row of transitions", &TRANSITION_KEYS);
        let state = |this: &mut Self, name: Name| {
            this.behaviour.find(&name, scope).map_err(|problem| this.complain(&name, problem)).ok()
        };
        let from =
            self.names(&keys, "from").into_iter().filter_map(|name| state(self, name)).collect();
        let (on, restart) = (self.names(&keys, "on"), self.flag(&keys, "restart"));
        let when = keys.get("when").and_then(|when| self.condition(when, 0));
        let Some(to) = keys.get("to") else {
            self.complain("transitions", Problem::new("a row of transitions needs a `to`"));
            return None;
        };
        let to = self.name("to", to).and_then(|name| state(self, name))?;
        Some(Transition { from, to, on, when, restart, taken: Default::default() })
    }

    fn condition(&mut self, value: &Lua, depth: usize) -> Option<Condition> {
        self.conditions += 1;
        if depth > MAX_NESTING || self.conditions > MAX_CONDITIONS {
            let limit =
                format!("a behaviour may have {MAX_CONDITIONS} conditions, {MAX_NESTING} deep");
            self.problems = vec![("when".into(), Problem::new(limit))];
            return None;
        }
        if let Lua::Function(function) = value {
            return Some(Condition::Lua(function.clone()));
        }
        if let Some(name) = value.as_table().and_then(|table| table.get::<String>("param").ok()) {
            return self.built_in("param", &[name.into()], "when");
        }
        let read = |table: &Table| {
            Some((table.get::<String>("op").ok()?, table.get::<u16>("count").ok()?))
        };
        let Some((table, (op, count))) =
            value.as_table().and_then(|table| Some((table, read(table)?)))
        else {
            self.wrong(
                "when",
                "a function or a condition such as when.near(\"player\", 96)",
                value,
            );
            return None;
        };
        let args = (1..=count).map(|index| table.get(index).unwrap_or(Lua::Nil));
        let combine = match op.as_str() {
            "all" => Condition::All,
            "any" => Condition::Any,
            "none" => Condition::None,
            _ => {
                let args: Result<Vec<Value>, _> =
                    args.map(|arg| lua::to_value(&arg, &|_| None)).collect();
                let args = args.map_err(|problem| self.complain(&op, problem)).ok()?;
                return self.built_in(&op, &args, &op);
            }
        };
        args.map(|part| self.condition(&part, depth + 1)).collect::<Option<_>>().map(combine)
    }

    /// `word` leads to the line of a mistake.
    fn built_in(&mut self, name: &str, values: &[Value], word: &str) -> Option<Condition> {
        let mut arguments = Arguments::new(values, &self.behaviour.params);
        let (condition, mentions) =
            (conditions::read(name, &mut arguments), arguments.into_mentions());
        let condition = condition.map_err(|problem| self.complain(word, problem)).ok()?;
        self.behaviour.mentions.extend(mentions);
        self.behaviour.looks |= condition.looks();
        Some(Condition::BuiltIn(condition))
    }
}

fn text(value: &Lua) -> Option<Name> {
    Some(Name::new(&*value.as_string()?.to_str().ok()?))
}
