//! A scenario as a hunt plays it, and the same changes made to its file.

use std::fmt::Write;

use super::cause::Cause;
use super::run::Timeline;
use super::shrink::Shrunk;
use crate::output::FINDING_NOTICE;
use crate::scenario::time::tick_at;
use crate::scenario::{Assertion, Expectation, Origin, Scenario, When};
use crate::sim::Simulation;
use crate::source::{Diagnostic, Error, ErrorKind, Result, join};
use crate::testing::text;
use crate::testing::typos::KnownNames;
use crate::value::{Problem, Table, Value};
use crate::world::input::{BodySpec, Input};

/// The stock behaviour that plays in the player's place in a sweep, and would fight the hunt for it.
const WANDERER: &str = "wanderer";

/// Seconds that a finding's scenario runs on after its failure.
const AFTERMATH: u32 = 2;

#[derive(Clone, Debug)]
pub(super) struct Target {
    /// With only the expectations that no play may break.
    pub scenario: Scenario,
    /// Whether the hunt's inputs replace a wanderer. If not, they replace the scenario's timeline.
    is_search: bool,
}

/// `always`, `never` or an upper count.
fn breakable(expectation: &Expectation) -> Option<Expectation> {
    let mut expectation = expectation.clone();
    match &mut expectation.assertion {
        Assertion::That { when: When::Always | When::Never, .. } => {}
        Assertion::Event { count, .. } if *count.end() < u64::MAX => *count = 0..=*count.end(),
        _ => return None,
    }
    Some(expectation)
}

impl Target {
    fn new(mut scenario: Scenario, is_search: bool) -> Self {
        let all = scenario.expectations.iter();
        let kept = all.filter_map(|(it, origin)| Some((breakable(it)?, origin.clone())));
        scenario.expectations = kept.collect();
        Self { scenario, is_search }
    }

    pub fn for_search(scenario: &Scenario) -> Self {
        let body = |(spec, origin): &(BodySpec, Origin)| {
            let mut spec = spec.clone();
            if matches!(origin, Origin::Player | Origin::Listed("player", _))
                && spec.behaviour.as_deref() == Some(WANDERER)
            {
                (spec.behaviour, spec.params) = Default::default();
            }
            (spec, origin.clone())
        };
        let mut scenario = scenario.clone();
        scenario.bodies = scenario.bodies.iter().map(body).collect();
        Self::new(scenario, true)
    }

    /// For shrinking a run in which these inputs followed the scenario's own. Gives them all.
    pub fn for_run(mut scenario: Scenario, given: Timeline) -> (Self, Timeline) {
        let own = std::mem::take(&mut scenario.timeline);
        let own = own.iter().map(|(tick, input, _)| (*tick, input.clone()));
        let mut inputs: Timeline = own.chain(given).collect();
        inputs.sort_by_key(|(tick, _)| *tick);
        (Self::new(scenario, false), inputs)
    }

    /// Refuses the misspelt names that would let a hunt pass without having looked.
    pub fn check(&self) -> Result<()> {
        let (scenario, mut mistakes) = (&self.scenario, Vec::new());
        let mut sim = Simulation::new(scenario)?;
        let known = KnownNames::new(&sim);
        for (expectation, origin) in scenario.expectations.iter() {
            let typo = known.typo(&expectation.assertion).or_else(|| {
                let Assertion::Event { who: Some(who), .. } = &expectation.assertion else {
                    return None;
                };
                let names = || sim.bodies().flat_map(|body| [body.id, body.group]);
                let is_unknown = sim.inspect(who).is_none() && !names().any(|name| name == who);
                Some(Problem::misspelt("body", who, names()).filter(|_| is_unknown)?.under("who"))
            });
            mistakes.extend(typo.map(|typo| scenario.blame(origin, typo)));
        }
        // A move may be for a body that has yet to be spawned.
        let scripts = scenario.sources.bundle().scripts;
        let spawns = scripts.values().any(|it| !it.is_built_in() && it.text.contains(":spawn"))
            || scenario.hunt_moves.iter().any(|(it, _)| matches!(it, Input::Spawn { .. }));
        let start = sim.checkpoint()?;
        for (input, origin) in scenario.hunt_moves.iter() {
            if let Err(error) = sim.step(std::slice::from_ref(input))
                && error.kind() == ErrorKind::Refused
                && !(spawns && input.who().is_some_and(|who| sim.is_stranger(who)))
            {
                mistakes.push(scenario.blame(origin, error.into_problem()));
            }
            if sim.restore(&start).is_err() {
                break;
            }
        }
        Error::check(mistakes)
    }

    /// A few words that tell one cause from another, fit for the name of a file.
    pub fn label(&self, cause: &Cause) -> String {
        let label = match cause {
            Cause::Error { site, .. } => {
                let file = site.file.as_deref().and_then(|file| file.rsplit(['/', '\\']).next());
                let stem = file.and_then(|file| file.split('.').next()).unwrap_or_default();
                format!("error-{stem}-{}", site.line.unwrap_or_default())
            }
            Cause::Event { name, group, .. } => format!("{name}-{group}"),
            Cause::Expectation(index) => format!("expect-{}", self.place_in_file(*index) + 1),
        };
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        label.chars().map(plain).take(60).collect()
    }

    fn place_in_file(&self, expectation: usize) -> usize {
        match self.scenario.expectations[expectation].1 {
            Origin::Listed(_, index) => index,
            _ => expectation,
        }
    }

    /// The scenario's file with a finding's inputs, and only the expectation that they break.
    /// `way_back` leads from the new file's folder to the old one's.
    pub fn toml(&self, cause: &Cause, shrunk: &Shrunk, way_back: &str) -> Result<String> {
        let (scenario, rate) = (&self.scenario, self.scenario.tick_rate);
        let mut file = scenario.as_written()?.as_table().cloned().unwrap_or_default();
        let mut take = |key| file.remove(key).and_then(|it| it.as_list().map(<[_]>::to_vec));
        let mut inputs = take("input").filter(|_| self.is_search).unwrap_or_default();
        let expectations = take("expect").unwrap_or_default();
        let end = (shrunk.tick + AFTERMATH * rate).min(scenario.ticks().unwrap_or(u32::MAX));
        let expectations = self.expectations(cause, &expectations, end);
        inputs.extend(
            shrunk
                .inputs
                .iter()
                .map(|(tick, input)| with(&input.to_value(), "time", seconds(*tick, rate).into())),
        );

        let too_large = |_| Diagnostic::new("a scenario's file cannot hold a seed this large");
        file.insert("seed", i64::try_from(scenario.seed).map_err(too_large)?);
        file.insert("duration", seconds(end, rate));
        if let Some(player) = file.get("player").filter(|_| self.is_search) {
            file.insert("player", without_wanderer(player));
        }
        if !way_back.is_empty() {
            let old = file.get("scripts_from").and_then(Value::as_str).unwrap_or_default();
            file.insert("scripts_from", join(&format!("{way_back}/"), old));
            if let Some((map, files)) = file.get("map").and_then(|it| Some((it, it.get("file")?))) {
                file.insert("map", with(map, "file", moved(files, way_back)));
            }
        }

        let head = toml::to_string(&file).map_err(|error| Diagnostic::new(error.to_string()))?;
        let (name, why) = (text::one_line(&scenario.file), text::one_line(&shrunk.failure.message));
        let mut toml = format!("{FINDING_NOTICE} in {name}.\n# {why}\n\n{head}");
        inputs.iter().for_each(|input| write_table(&mut toml, "input", input));
        expectations.iter().for_each(|it| write_table(&mut toml, "expect", it));
        Ok(toml)
    }

    /// `written` are the file's, and `end` is the new file's last tick.
    fn expectations(&self, cause: &Cause, written: &[Value], end: u32) -> Vec<Value> {
        let upper_bound = |index: usize| {
            let mut table = written.get(self.place_in_file(index))?.as_table()?.clone();
            let most = table.remove("count").or_else(|| table.remove("at_most"));
            table.remove("at_least");
            Some(most.map_or(table.clone().into(), |most| with(&table.into(), "at_most", most)))
        };
        match cause {
            Cause::Expectation(index) => Vec::from_iter(upper_bound(*index)),
            Cause::Event { name, group, .. } => {
                let keys = [("event", name.clone().into()), ("who", group.clone().into())];
                vec![with(&Value::table(keys), "count", 0.into())]
            }
            Cause::Error { in_expectation, .. } => {
                let all = self.scenario.expectations.iter().enumerate().filter(|_| *in_expectation);
                let begun = all
                    .filter(|(_, (it, _))| it.between.as_ref().is_none_or(|it| *it.start() < end));
                begun.filter_map(|(index, _)| upper_bound(index)).collect()
            }
        }
    }
}

fn with(table: &Value, key: &str, value: Value) -> Value {
    let mut table = table.as_table().cloned().unwrap_or_default();
    table.insert(key, value);
    table.into()
}

/// The time of a tick, in as few decimals as give that tick again.
fn seconds(tick: u32, rate: u32) -> f64 {
    let exact = f64::from(tick) / f64::from(rate);
    let rounded = [1.0, 1e1, 1e2, 1e3, 1e4].map(|scale| (exact * scale).round() / scale);
    rounded.into_iter().find(|it| tick_at(*it, rate) == tick).unwrap_or(exact)
}

fn without_wanderer(player: &Value) -> Value {
    const KEYS: [&str; 3] = ["behaviour", "behavior", "params"];
    if let Value::List(players) = player {
        return Value::List(players.iter().map(without_wanderer).collect());
    }
    let wanders = KEYS.iter().any(|key| player.get(key).and_then(Value::as_str) == Some(WANDERER));
    let Some(table) = player.as_table().filter(|_| wanders) else { return player.clone() };
    let kept = table.iter().filter(|(key, _)| !KEYS.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect::<Table>().into()
}

/// A path, or a list of paths, as seen from another folder.
fn moved(files: &Value, way_back: &str) -> Value {
    match files {
        Value::Text(path) => join(&format!("{way_back}/"), path).into(),
        Value::List(all) => Value::List(all.iter().map(|it| moved(it, way_back)).collect()),
        other => other.clone(),
    }
}

/// One line a key, in the order in which a person would write them.
fn write_table(toml: &mut String, name: &str, table: &Value) {
    const FIRST: [&str; 5] = ["time", "do", "that", "event", "who"];
    let mut pairs: Vec<_> = table.as_table().into_iter().flat_map(Table::iter).collect();
    pairs.retain(|(_, value)| **value != Value::Nil);
    pairs.sort_by_key(|(key, _)| FIRST.iter().position(|it| it == key).unwrap_or(FIRST.len()));
    _ = writeln!(toml, "\n[[{name}]]");
    for (key, value) in pairs {
        _ = writeln!(toml, "{key} = {value}");
    }
}
