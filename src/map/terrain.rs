//! What kinds of ground mean to one body.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::kind_name::{Interner, KindName};
use super::{Cell, Grid, Tile, TileKind};
use crate::value::{Field, Problem, Problems, Value, fields};

/// The body key `terrain`: the kinds of tile and link that cost a body something else than they do
/// others, or that it cannot enter. The default changes nothing. It is the size of a pointer.
///
/// ```
/// use npcsim::map::Terrain;
///
/// let duck = Terrain::default().with_cost("water", 0.0)?.with_barred("stairs");
/// # Ok::<(), npcsim::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Terrain(Option<&'static Rules>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rules {
    /// Sorted by kind.
    list: Vec<Rule>,
    adds_obstacles: bool,
}

/// A kind, and the bits of its cost unless it is barred.
type Rule = (KindName, Option<u32>);

impl Terrain {
    /// Every tile is what the map says.
    pub const PLAIN: Self = Self(None);

    fn new(rules: impl Iterator<Item = Rule>) -> Self {
        static ALL: Interner<Rules> = Interner::new();
        let list: Vec<Rule> = rules.collect::<BTreeMap<_, _>>().into_iter().collect();
        let adds_obstacles = list.iter().any(|rule| rule.1 != Some(0));
        Self((!list.is_empty()).then(|| ALL.intern(Rules { list, adds_obstacles })))
    }

    /// Makes a kind of tile open ground of this cost, even if it is solid, and adds the cost to
    /// that kind of link.
    ///
    /// # Errors
    /// If the cost is not 0 to 10,000.
    pub fn with_cost(self, kind: &str, cost: f32) -> crate::source::Result<Self> {
        Ok(Self::new(self.rules().chain([(kind.into(), Some(cost_bits(cost)?))])))
    }

    /// Makes a kind of tile a wall, and closes that kind of link.
    #[must_use]
    pub fn with_barred(self, kind: &str) -> Self {
        Self::new(self.rules().chain([(kind.into(), None)]))
    }

    /// A tile as it is to this body.
    #[inline]
    pub fn apply(self, tile: Tile) -> Tile {
        if self.0.is_some() { self.apply_rules(tile) } else { tile }
    }

    /// Out of line, so that reading a tile with plain terrain is small enough to be inlined.
    #[inline(never)]
    fn apply_rules(self, tile: Tile) -> Tile {
        match self.rule(tile.kind_name()) {
            None => tile,
            Some((name, None)) => Tile { kind: TileKind::Wall, name, ..tile },
            Some((name, Some(cost))) => {
                let kind = if tile.is_solid() { TileKind::Floor } else { tile.kind };
                Tile { kind, name, cost: f32::from_bits(cost), ..tile }
            }
        }
    }

    /// The tile of a cell as it is to this body. Off the grid is a wall to all.
    #[inline(always)]
    pub(crate) fn tile(self, grid: &Grid, cell: Cell) -> Tile {
        let tile = grid.tile(cell);
        if self.0.is_some() && grid.contains(cell) { self.apply_rules(tile) } else { tile }
    }

    /// What it adds to a link of this kind, or `None` if it bars that.
    pub(crate) fn link_cost(self, kind: KindName) -> Option<f32> {
        let rule = kind.get().and_then(|kind| self.rule(kind));
        rule.map_or(Some(0.0), |(_, cost)| cost.map(f32::from_bits))
    }

    /// Whether it may make open, free ground a wall or costly.
    #[inline]
    pub(crate) fn adds_obstacles(self) -> bool {
        self.0.is_some_and(|rules| rules.adds_obstacles)
    }

    /// The ground that two bodies can both walk: what either bars, and what both price.
    pub(crate) fn shared_with(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let in_both = self
            .rules()
            .filter_map(|(kind, cost)| Some((kind, cost.max(other.rule(kind.get()?)?.1))));
        let barred = self.rules().chain(other.rules()).filter(|rule| rule.1.is_none());
        Self::new(in_both.chain(barred))
    }

    /// The kinds that it names.
    pub(super) fn kinds(self) -> impl Iterator<Item = &'static str> {
        self.rules().filter_map(|(kind, _)| kind.get())
    }

    fn rules(self) -> impl Iterator<Item = Rule> {
        self.0.into_iter().flat_map(|rules| rules.list.iter().copied())
    }

    fn rule(self, kind: &str) -> Option<Rule> {
        self.0?.list.iter().find(|rule| rule.0.get() == Some(kind)).copied()
    }
}

/// Costs that are not negative order as their bits do.
fn cost_bits(cost: f32) -> Result<u32, Problem> {
    fields::within(cost, 0.0..=Tile::MAX_COST).map(|()| cost.abs().to_bits())
}

impl Field for Terrain {
    fn read(value: &Value) -> Result<Self, Problems> {
        let rule = |(kind, cost): (&crate::value::Name, &Value)| {
            let cost = match (cost.as_bool(), cost.as_f64()) {
                (Some(false), _) => Ok(None),
                (_, Some(cost)) => cost_bits(cost as f32).map(Some),
                _ => Err(fields::expected("a cost or false", cost)
                    .help("0 makes it plain open ground, and false a wall")),
            };
            let cost = fields::check_name(kind).and(cost);
            Ok((KindName::new(kind), cost.map_err(|it| it.under(kind.as_str()))?))
        };
        let rules: Result<Vec<Rule>, Problem> = fields::table(value)?.iter().map(rule).collect();
        Ok(Self::new(rules?.into_iter()))
    }

    fn write(&self) -> Value {
        let cost = |bits: Option<u32>| bits.map_or(false.into(), |it| f32::from_bits(it).into());
        let entries = self.rules().filter_map(|(kind, bits)| Some((kind.get()?, cost(bits))));
        self.0.map_or(Value::Nil, |_| crate::value::table_of(entries).into())
    }
}

impl Serialize for Terrain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.map_or(&[][..], |rules| &rules.list).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Terrain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = Vec::<Rule>::deserialize(deserializer)?;
        if rules.iter().any(|rule| rule.1 > Some(Tile::MAX_COST.to_bits())) {
            return Err(serde::de::Error::custom("a terrain's cost is out of range"));
        }
        Ok(Self::new(rules.into_iter()))
    }
}
