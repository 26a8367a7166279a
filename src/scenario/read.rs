//! Reads a whole scenario, going on past each mistake to find the next.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::director::DirectorSpec;
use super::document::Document;
use super::expect::Expectation;
use super::map::MapSpec;
use super::origin::Origin;
use super::testing::{SnapshotFilter, hunt_moves};
use super::time::{seconds, tick_at};
use super::{Scenario, ids};
use crate::api::StandIn;
use crate::map::{Link, Map};
use crate::motion::BodyDef;
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::fields::{self, Fields};
use crate::value::{Key, Problem, Problems, Value};
use crate::world::input::{BodySpec, FlockSpec, Input, MAX_DISTANCE, THINK_RATE};

/// Ticks a second.
pub(crate) const DEFAULT_TICK_RATE: u32 = 60;
pub(crate) const TICK_RATE: RangeInclusive<u32> = 1..=1000;

/// Times a second: faster than a person reacts, at a third of the cost of every tick.
const DEFAULT_THINK_RATE: f64 = 20.0;

/// In px/s².
pub(crate) const GRAVITY: RangeInclusive<f64> = 0.0..=100_000.0;

/// With those that are prepared unasked, as many as the pathfinder keeps tables for.
const MOST_PREPARED: usize = 24;

pub(super) const ON_SCRIPT_ERROR: [(&str, bool); 2] = [("stop", false), ("freeze", true)];

/// The top level: its settings, and its tables still unread.
#[derive(Default)]
pub(super) struct TopLevel<'a> {
    seed: u64,
    duration: Option<f64>,
    tick_rate: u32,
    think_rate: f64,
    gravity: Option<f32>,
    sleep_distance: Option<f32>,
    freeze_on_error: bool,
    game: StandIn,
    director: Option<&'a Value>,
    map: Option<&'a Value>,
    player: Option<&'a Value>,
    npcs: &'a [Value],
    flocks: &'a [Value],
    links: &'a [Value],
    prepared: &'a [Value],
    inputs: &'a [Value],
    expectations: &'a [Value],
    scripts_from: Option<&'a str>,
    snapshot: SnapshotFilter,
    hunt_moves: &'a [Value],
}

impl<'a> TopLevel<'a> {
    pub fn read(f: &mut Fields<'a>) -> Option<Self> {
        let mut list = |key| f.optional(key, |value| tables(key, value)).unwrap_or_default();
        let (npcs, flocks) = (list("npc"), list("flock"));
        let (links, prepared) = (list("link"), list("prepare"));
        let (inputs, expectations) = (list("input"), list("expect"));
        let mut number = |key, range| f.optional(key, |value| bounded(value, range));
        let think_rate = number("think_rate", THINK_RATE).unwrap_or(DEFAULT_THINK_RATE);
        let gravity = number("gravity", GRAVITY).map(|n| n as f32);
        let sleep_distance = number("sleep_distance", 0.0..=MAX_DISTANCE.into()).map(|n| n as f32);
        let tick_rate = f.optional("tick_rate", |value| fields::whole(value, TICK_RATE));
        let freeze =
            f.optional("on_script_error", |v| fields::choice(v, "policy", &ON_SCRIPT_ERROR));
        Some(Self {
            seed: f.optional("seed", |v| fields::whole(v, 0..=i64::MAX as u64)).unwrap_or(0),
            duration: f.optional("duration", seconds),
            tick_rate: tick_rate.unwrap_or(DEFAULT_TICK_RATE),
            think_rate,
            gravity,
            sleep_distance,
            freeze_on_error: freeze.unwrap_or(false),
            game: f.optional("game", read_game).unwrap_or_default(),
            director: f.optional("director", |value| single("director", value)),
            map: f.optional("map", |value| single("map", value)),
            player: f.optional("player", Ok::<_, Problem>),
            npcs,
            flocks,
            links,
            prepared,
            inputs,
            expectations,
            scripts_from: f.optional("scripts_from", fields::text),
            snapshot: f.optional("snapshot", SnapshotFilter::read).unwrap_or_default(),
            hunt_moves: f.optional("hunt", hunt_moves).unwrap_or_default(),
        })
    }
}

/// Every key but `module` is a fixed answer.
fn read_game(value: &Value) -> Result<StandIn, Problem> {
    let mut answers = fields::table(single("game", value)?)?;
    let module = answers.remove("module").map(|name| fields::name(&name)).transpose();
    fields::check_params(&answers)?;
    Ok(StandIn { answers, module: module.map_err(|problem| problem.under("module"))? })
}

pub(super) fn read_player(f: &mut Fields<'_>) -> Option<BodySpec> {
    let spec = BodySpec::read(f, BodySpec::player)?;
    let help = "give each player a [[player]] table, with an id";
    f.refuse("count", Problem::new("a player is one body").help(help));
    Some(BodySpec { count: None, player: true, ..spec })
}

pub(super) fn read_prepared(f: &mut Fields<'_>) -> Option<BodyDef> {
    Some(BodyDef::defaults().read_keys(f))
}

pub(super) fn read_timed(f: &mut Fields<'_>) -> Option<(f64, Input)> {
    f.required("time", seconds).zip(Input::read(f))
}

struct ScenarioReader {
    document: Document,
    diagnostics: Vec<Diagnostic>,
}

impl ScenarioReader {
    fn report(&mut self, origin: &Origin, problems: impl Into<Problems>) {
        let blame = |problem| origin.blame(&self.document, problem);
        self.diagnostics.extend(problems.into().into_iter().map(blame));
    }

    fn table<T>(
        &mut self,
        origin: Origin,
        value: &Value,
        read: impl FnOnce(&mut Fields<'_>) -> Option<T>,
    ) -> Option<(T, Origin)> {
        let (item, problems) = Fields::partly(value, read);
        let explained: Problems = problems.into_iter().map(explain_misplaced_setting).collect();
        self.report(&origin, explained);
        Some((item?, origin))
    }

    fn tables<T>(
        &mut self,
        key: &'static str,
        values: &[Value],
        read: impl Fn(&mut Fields<'_>) -> Option<T>,
    ) -> Vec<(T, Origin)> {
        let one = |(index, value)| self.table(Origin::Listed(key, index), value, &read);
        values.iter().enumerate().filter_map(one).collect()
    }

    fn passes(&mut self, origin: &Origin, check: Result<(), Problems>) -> bool {
        check.map_err(|problems| self.report(origin, problems)).is_ok()
    }

    fn map(&mut self, value: &Value, sources: &Sources, file: &str) -> Option<Map> {
        let (spec, problems) = Fields::partly(value, MapSpec::read);
        let explained = problems.into_iter().map(explain_misplaced_setting).collect();
        self.report(&Origin::Top, fields::under("map", explained));
        let loaded = spec?.load(sources, file, &self.document);
        loaded.map_err(|diagnostics| self.diagnostics.extend(diagnostics)).ok()
    }

    fn bodies(&mut self, top: &TopLevel<'_>, map: Option<&Map>) -> Vec<(BodySpec, Origin)> {
        let read_npc = |f: &mut Fields<'_>| BodySpec::read(f, BodySpec::npc);
        let mut bodies = match top.player {
            Some(Value::List(players)) => self.tables("player", players, read_player),
            Some(one) => Vec::from_iter(self.table(Origin::Player, one, read_player)),
            None => Vec::new(),
        };
        bodies.extend(self.tables("npc", top.npcs, read_npc));
        for (object, value) in map.iter().flat_map(|map| &map.npcs) {
            bodies.extend(self.table(Origin::MapObject(object.clone()), value, read_npc));
        }
        ids::assign(&mut bodies);
        bodies.retain(|(spec, origin)| map.is_none_or(|map| self.passes(origin, spec.check(map))));
        bodies
    }

    fn prepared(&mut self, top: &TopLevel<'_>, map: Option<&Map>) -> Arc<[BodyDef]> {
        if top.prepared.len() > MOST_PREPARED {
            let problem = Problem::new(format!("at most {MOST_PREPARED} bodies can be prepared"));
            self.report(&Origin::Listed("prepare", MOST_PREPARED), problem);
            return Arc::default();
        }
        let bodies = self.tables("prepare", top.prepared, read_prepared).into_iter();
        let checked = bodies.filter_map(|(body, origin)| {
            let mut problems = body.check_keys();
            problems.extend(map?.check_terrain(body.terrain).err().map(|it| it.under("terrain")));
            let is_good = problems.is_empty();
            self.report(&origin, problems);
            is_good.then_some(body)
        });
        checked.collect()
    }

    fn timeline(&mut self, top: &TopLevel<'_>, map: Option<&Map>) -> Arc<[(u32, Input, Origin)]> {
        let mut timeline = Vec::new();
        for ((time, input), origin) in self.tables("input", top.inputs, read_timed) {
            if map.is_some_and(|map| self.passes(&origin, input.check(map))) {
                timeline.push((tick_at(time, top.tick_rate), input, origin));
            }
        }
        timeline.sort_by_key(|(tick, ..)| *tick);
        timeline.into()
    }

    fn hunt_moves(&mut self, top: &TopLevel<'_>, map: Option<&Map>) -> Arc<[(Input, Origin)]> {
        let read = |(index, value)| {
            let (input, origin) = self.table(Origin::HuntMove(index), value, Input::read)?;
            self.passes(&origin, input.check(map?)).then_some((input, origin))
        };
        top.hunt_moves.iter().enumerate().filter_map(read).collect()
    }
}

impl Scenario {
    /// Reads a TOML file. Its map and scripts are found from its folder.
    ///
    /// # Errors
    /// With every mistake that can be found in the file and its map.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (sources, file) = Self::locate(path.as_ref());
        Self::from_sources(sources, &file)
    }

    /// Reads the TOML file `file` of `sources`.
    ///
    /// # Errors
    /// As for [`Scenario::load`].
    pub fn from_sources(sources: Sources, file: &str) -> Result<Self> {
        let (scenario, diagnostics) = Self::read(sources, file)?;
        Error::check(diagnostics).map(|()| scenario)
    }

    /// The folder of a file on disk, and its name there.
    pub(crate) fn locate(path: &Path) -> (Sources, String) {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => (Sources::folder(folder), name.to_string_lossy().into()),
            _ => (Sources::folder(""), path.to_string_lossy().into()),
        }
    }

    /// The valid parts of the file, and the mistakes in the rest. Starting a simulation of those parts
    /// can then find more mistakes in the same pass. Fails if the map cannot be read.
    pub(crate) fn read(sources: Sources, file: &str) -> Result<(Self, Vec<Diagnostic>)> {
        let document = Document::new(sources.display(file), sources.text(file)?);
        let root = document.parse()?;
        let mut reader = ScenarioReader { document, diagnostics: Vec::new() };
        let (top, problems) = Fields::partly(&root, TopLevel::read);
        let top = top.unwrap_or_default();
        reader.report(&Origin::Top, problems);
        if root.get("map").is_none() {
            let help = "add a [map] table, with `rows` of ASCII tiles or a Tiled `file`";
            reader.report(&Origin::Top, Problem::new("this scenario has no map").help(help));
        }

        let mut map = top.map.and_then(|value| reader.map(value, &sources, file));
        if let Some(map) = &mut map {
            let links = reader.tables("link", top.links, |f| Link::read(f, &map.grid, &map.places));
            map.links.extend(links.into_iter().map(|(link, _)| link));
        }
        let mut bodies = reader.bodies(&top, map.as_ref());
        let mut flocks = reader.tables("flock", top.flocks, FlockSpec::read);
        ids::remove_invalid(&mut bodies, &mut flocks, |origin, problem| {
            reader.report(origin, problem)
        });
        let director =
            top.director.and_then(|it| reader.table(Origin::Director, it, DirectorSpec::read));
        let prepared = reader.prepared(&top, map.as_ref());
        let timeline = reader.timeline(&top, map.as_ref());
        let hunt_moves = reader.hunt_moves(&top, map.as_ref());
        let expectations = reader.tables("expect", top.expectations, |f| {
            Expectation::read(f, top.tick_rate, top.duration)
        });

        let ScenarioReader { document, mut diagnostics } = reader;
        diagnostics.sort_by_key(|each| each.location.as_ref().map(|at| at.line));
        let Some(map) = map else {
            return Err(Error::check(diagnostics).expect_err("a map is only lost to a mistake"));
        };
        let scenario = Self {
            sources: sources.with_script_base(top.scripts_from),
            file: file.to_owned(),
            seed: top.seed,
            duration: top.duration,
            tick_rate: top.tick_rate,
            think_rate: top.think_rate,
            gravity: top.gravity,
            sleep_distance: top.sleep_distance,
            freeze_on_error: top.freeze_on_error,
            game: top.game,
            director,
            map: Arc::new(map),
            bodies: bodies.into(),
            flocks: flocks.into(),
            prepared,
            timeline,
            expectations: expectations.into(),
            snapshot: top.snapshot,
            hunt_moves,
            document: Arc::new(document),
        };
        Ok((scenario, diagnostics))
    }
}

/// In TOML, a key written after a table's header belongs to that table.
fn explain_misplaced_setting(problem: Problem) -> Problem {
    const SETTINGS: [&str; 7] = [
        "seed",
        "duration",
        "tick_rate",
        "think_rate",
        "gravity",
        "sleep_distance",
        "on_script_error",
    ];
    match problem.path.as_slice() {
        [Key::Name(key)]
            if SETTINGS.contains(&&**key) && problem.unknown_name.as_deref() == Some(key) =>
        {
            let help = format!("move `{key}` to the top of the file, above every [table]");
            problem.help(help)
        }
        _ => problem,
    }
}

fn bounded(value: &Value, range: RangeInclusive<f64>) -> Result<f64, Problem> {
    let number = fields::number(value)?;
    fields::within(number, range).map(|()| number)
}

fn tables<'a>(key: &str, value: &'a Value) -> Result<&'a [Value], Problem> {
    let Value::List(tables) = value else {
        let problem = Problem::new(format!("`{key}` is a list of tables"));
        return Err(problem.help(format!("start each with [[{key}]], in double brackets")));
    };
    Ok(tables)
}

fn single<'a>(key: &str, value: &'a Value) -> Result<&'a Value, Problem> {
    let problem = || Problem::new(format!("`{key}` is one table"));
    let help = || format!("start it with [{key}], in single brackets, and put its keys below");
    matches!(value, Value::Table(_)).then_some(value).ok_or_else(|| problem().help(help()))
}
