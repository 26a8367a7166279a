//! The params that a behaviour declares, and what each may hold.

use rustc_hash::FxHashMap;

use super::route;
use crate::map::{Grid, Place, TileKind};
use crate::math::Vec2;
use crate::value::{Name, Problem, Value, fields};
use crate::world::{World, areas, placement};

/// A param's place in its behaviour's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ParamId(u16);

impl ParamId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// A meter's place in its behaviour's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MeterId(usize);

impl MeterId {
    #[inline]
    pub fn index(self) -> usize {
        self.0
    }
}

/// What a param may hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Any,
    Flag,
    Number,
    Amount,
    Choice(Vec<Name>),
    Place,
    Area,
    Ground,
    Route,
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    pub kind: Kind,
    pub default: Value,
}

impl Declaration {
    /// Reads a plain default, whose kind is inferred, or what `npcsim.kind` returns.
    pub fn read(name: Name, value: Value) -> Result<Self, Problem> {
        let Some(kind) = value.get("$kind").and_then(Value::as_str) else {
            // Lua's way to say "not set" is false, so that may become anything.
            let kind = if value.as_f64().is_some() { Kind::Number } else { Kind::Any };
            return Ok(Self { name, kind, default: value });
        };
        let kind = match kind {
            "flag" => Kind::Flag,
            "amount" => Kind::Amount,
            "choice" => Kind::Choice(fields::names(value.get("choices").unwrap_or(&Value::Nil))?),
            "place" => Kind::Place,
            "area" => Kind::Area,
            "ground" => Kind::Ground,
            "route" => Kind::Route,
            other => return Err(Problem::new(format!("unknown kind of param `{other}`"))),
        };
        Ok(Self { name, kind, default: value.get("default").cloned().unwrap_or_default() })
    }

    /// `grid` has the tiles as they are now.
    pub fn check(&self, value: &Value, world: &World, grid: &Grid) -> Result<(), Problem> {
        let map = &*world.map;
        let checked = match (&self.kind, value) {
            // Any text is true in Lua, and text is what Tiled makes of a property by default.
            (Kind::Any, Value::Text(text))
                if self.default.as_bool().is_some()
                    && ["true", "false"].contains(&&*text.to_lowercase()) =>
            {
                fields::flag(value).map(drop)
            }
            (Kind::Any, _) | (_, Value::Nil) => Ok(()),
            (Kind::Place | Kind::Area | Kind::Ground | Kind::Route, Value::Bool(false)) => Ok(()),
            (Kind::Flag, _) => fields::flag(value).map(drop),
            (Kind::Number, _) => fields::number(value).map(drop),
            (Kind::Amount, _) => fields::amount(value).map(drop),
            (Kind::Choice(choices), _) => fields::text(value).and_then(|word| {
                let known = choices.iter().any(|choice| choice == word);
                if known { Ok(()) } else { Err(Problem::unknown(&self.name, word, choices)) }
            }),
            (Kind::Place, _) => Place::from_value(value)
                .and_then(|place| map.places.point(&place))
                .and_then(|at| check_standing(at, world, grid)),
            (Kind::Area, _) => areas::read(value, map).map(drop),
            (Kind::Ground, _) => areas::read(value, map).and_then(|area| {
                let problem = || {
                    Problem::new(format!("`{}` has no ground to walk on", self.name))
                        .help("move the area onto floor; `npcsim map` draws the walls")
                };
                areas::has_ground(world, grid, &area).then_some(()).ok_or_else(problem)
            }),
            (Kind::Route, _) => {
                route::each_waypoint(value, map, &mut |it| check_standing(it.at, world, grid))
            }
        };
        checked.map_err(|problem| problem.under(self.name.as_str()))
    }
}

/// A door may be open by the time that anybody gets there.
fn check_standing(at: Vec2, world: &World, grid: &Grid) -> Result<(), Problem> {
    if grid.tile(grid.cell_at(at)).kind == TileKind::ClosedDoor {
        return Ok(());
    }
    placement::check_open(world, grid, at)
}

/// All of one behaviour's params, and the names of its meters, each in order of name.
#[derive(Default)]
pub(crate) struct Declarations {
    /// For messages.
    behaviour: Name,
    list: Vec<Declaration>,
    by_name: FxHashMap<Name, ParamId>,
    meters: Vec<Name>,
}

impl Declarations {
    pub fn new(behaviour: Name, list: Vec<Declaration>, meters: Vec<Name>) -> Self {
        let by_name = list.iter().zip(0..).map(|(it, id)| (it.name.clone(), ParamId(id))).collect();
        Self { behaviour, list, by_name, meters }
    }

    pub fn meters(&self) -> &[Name] {
        &self.meters
    }

    #[inline]
    pub fn find_meter(&self, name: &str) -> Result<MeterId, Problem> {
        self.meters.iter().position(|meter| meter == name).map(MeterId).ok_or_else(|| {
            let mut problem = Problem::unknown("meter", name, &self.meters);
            let help = || format!("`{}` declares no `meters` at its top", self.behaviour);
            problem.help.get_or_insert_with(help);
            problem
        })
    }

    #[inline]
    pub fn get(&self, id: ParamId) -> &Declaration {
        &self.list[id.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (ParamId, &Declaration)> {
        self.after(None)
    }

    /// Those that follow one, or all.
    pub fn after(&self, last: Option<ParamId>) -> impl Iterator<Item = (ParamId, &Declaration)> {
        let first = last.map_or(0, |last| last.0 + 1);
        (first..).map(ParamId).zip(&self.list[first.into()..])
    }

    #[inline]
    pub fn named(&self, name: &str) -> Option<ParamId> {
        self.by_name.get(name).copied()
    }

    /// [`named`](Self::named), for a name that must be declared.
    #[inline]
    pub fn find(&self, name: &str) -> Result<ParamId, Problem> {
        self.named(name).ok_or_else(|| {
            let mut problem = Problem::unknown("param", name, self.list.iter().map(|it| &it.name));
            problem
                .help
                .get_or_insert_with(|| format!("`{}` declares no `params`", self.behaviour));
            problem
        })
    }
}
