//! Links: stairs, portals and other ways from one place to another that are not walked.

use serde::{Deserialize, Serialize};

use super::{Grid, KindName, Place, Places, TileKind};
use crate::math::Vec2;
use crate::value::{Fields, Problem, Value, fields, table_of};

/// The longest crossing, in seconds.
const MAX_SECONDS: f32 = 3600.0;

/// A way between two points. Later releases may add fields, so start from [`Link::new`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it is entered, in pixels.
    pub from: Vec2,
    /// Where it comes out.
    pub to: Vec2,
    /// Whether it also leads from `to` to `from`.
    pub both_ways: bool,
    /// How long a crossing takes.
    pub seconds: f32,
    /// The name by which a body's terrain prices or bars it.
    pub kind: KindName,
}

impl Link {
    /// A link that leads both ways, takes no time and has no kind.
    pub fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to, both_ways: true, seconds: 0.0, kind: KindName::NONE }
    }

    /// Reads a `[[link]]`, and checks it against the map as loaded.
    pub(crate) fn read(f: &mut Fields<'_>, grid: &Grid, places: &Places) -> Option<Self> {
        let point = |value| places.point(&Place::from_value(value)?);
        let (from, to) = (f.required("from", point), f.required("to", point));
        let link = Self::new(from.unwrap_or_default(), to.unwrap_or_default()).read_options(f);
        from.and(to)?;
        link.check(grid).map_err(|problem| f.report(problem)).ok().map(|()| link)
    }

    /// As a `[[link]]`.
    pub(crate) fn to_value(self) -> Value {
        let Self { from, to, both_ways, seconds, kind } = self;
        let kind = kind.get().map_or(Value::Nil, Value::from);
        let options =
            [("both_ways", both_ways.into()), ("seconds", seconds.into()), ("kind", kind)];
        table_of([("from", from.into()), ("to", to.into())].into_iter().chain(options)).into()
    }

    /// Replaces the keys that a table has, other than the two ends.
    pub(crate) fn read_options(self, f: &mut Fields<'_>) -> Self {
        Self {
            both_ways: f.optional("both_ways", fields::flag).unwrap_or(self.both_ways),
            seconds: f.optional("seconds", fields::float).unwrap_or(self.seconds),
            kind: f.optional("kind", KindName::read).unwrap_or(self.kind),
            ..self
        }
    }

    /// Refuses a link that nobody could take. The problem's path is the key at fault.
    pub(crate) fn check(&self, grid: &Grid) -> Result<(), Problem> {
        self.check_range(grid)?;
        for (key, at) in [("from", self.from), ("to", self.to)] {
            let tile = grid.tile(grid.cell_at(at));
            let (place, help) = if matches!(tile.kind, TileKind::Wall | TileKind::Breakable) {
                ("in a wall", "move it onto floor; `npcsim map` draws the walls")
            } else if tile.end_only {
                ("on an end-only tile", "paths go on through a link, so use a plain tile")
            } else {
                continue;
            };
            let message = format!("the link's end [{}, {}] is {place}", at.x, at.y);
            return Err(Problem::new(message).help(help).under(key));
        }
        Ok(())
    }

    /// The part of [`check`](Self::check) that no later change of a tile can break.
    pub(crate) fn check_range(&self, grid: &Grid) -> Result<(), Problem> {
        fields::within(self.seconds, 0.0..=MAX_SECONDS).map_err(|it| it.under("seconds"))?;
        for (key, at) in [("from", self.from), ("to", self.to)] {
            if !at.is_finite() || !grid.contains(grid.cell_at(at)) {
                let (min, max) = (grid.bounds().min, grid.bounds().max);
                let message = format!("the link's end [{}, {}] is off the map", at.x, at.y);
                let help = format!(
                    "the map runs from [{}, {}] to [{}, {}] px",
                    min.x, min.y, max.x, max.y
                );
                return Err(Problem::new(message).help(help).under(key));
            }
        }
        if grid.cell_at(self.from) == grid.cell_at(self.to) {
            let problem = Problem::new("both ends of the link are in one cell");
            return Err(problem.help("give two different places").under("to"));
        }
        Ok(())
    }
}
