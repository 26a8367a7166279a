//! The conventions by which a layer, a tile or an object says what it is.

use std::collections::BTreeMap;

use crate::map::formats::conventions::{
    Role, as_flag, as_number, means_ladder, means_platform, plain,
};
use crate::map::formats::paint::Effect;
use crate::map::{Faces, KindName, Tile, TileKind};
use crate::value::{Name, Problem, Table, Value};

/// Spelt as [`plain`] leaves them, as are the other names here.
const SOLID_PROPERTIES: [&str; 5] = ["collides", "collide", "collision", "solid", "gecollide"];
/// Properties and classes of shapes that only detect what touches them.
const SENSORS: [&str; 4] = ["sensor", "issensor", "trigger", "istrigger"];
const SIDES: [&str; 4] = ["up", "down", "left", "right"];
const TILE_KEYS: [&str; 13] = [
    "door",
    "open",
    "locked",
    "breakable",
    "oneway",
    "cost",
    "gecost",
    "endonly",
    "seethrough",
    "kind",
    "opaque",
    "pace",
    "ladder",
];

/// The properties that bear on the grid, by their plain names, each with its name as written.
#[derive(Clone, Default)]
pub(super) struct Traits(BTreeMap<String, (Name, Value)>);

impl Traits {
    /// These, overridden by `properties`.
    #[must_use]
    pub fn with(mut self, properties: &Table) -> Self {
        for (name, value) in properties.iter() {
            let key = plain(name);
            let side = key.strip_prefix("collides").or(key.strip_prefix("collide"));
            if SOLID_PROPERTIES.iter().chain(&SENSORS).chain(&TILE_KEYS).any(|known| *known == key)
                || side.is_some_and(|side| SIDES.contains(&side))
            {
                self.0.insert(key, (name.clone(), value.clone()));
            }
        }
        self
    }

    /// The rule, if a property of this name is true.
    fn rule(&self, key: &str) -> Option<String> {
        let (name, value) = self.0.get(key)?;
        as_flag(value)?.then(|| format!("the property `{name}`"))
    }

    pub fn solid(&self) -> Option<String> {
        SOLID_PROPERTIES.iter().find_map(|key| self.rule(key))
    }

    /// Whether they say in so many words that it does not collide.
    pub fn deny_solid(&self) -> bool {
        let is_false =
            |key: &&str| self.0.get(*key).is_some_and(|it| as_flag(&it.1) == Some(false));
        SOLID_PROPERTIES.iter().any(is_false) && self.solid().is_none() && self.faces().is_none()
    }

    /// What `collideUp` and its siblings make of it, if any is true.
    fn faces(&self) -> Option<(TileKind, String)> {
        let rules = SIDES.map(|side| {
            self.rule(&format!("collide{side}")).or(self.rule(&format!("collides{side}")))
        });
        let [up, down, left, right] = rules.each_ref().map(Option::is_some);
        let first = rules.into_iter().flatten().next()?;
        Some(match up && down && left && right {
            true => (TileKind::Wall, format!("{first} and its three siblings")),
            false => (TileKind::OneWay(Faces { up, down, left, right }), first),
        })
    }

    /// `one_way` as a legend writes it, and the rule, unless it is off.
    fn one_way(&self) -> Option<(Value, String)> {
        let (name, value) = self.0.get("oneway")?;
        let sides: Vec<Value> = match value {
            _ if as_flag(value).is_some() => return Some((true.into(), self.rule("oneway")?)),
            Value::Text(text) => {
                let words = text.split(|c: char| !c.is_alphanumeric());
                words.filter(|word| !word.is_empty()).map(Value::from).collect()
            }
            Value::List(items) => items.clone(),
            Value::Table(members) => {
                let set = members.iter().filter(|(_, value)| as_flag(value) == Some(true));
                set.map(|(side, _)| side.clone().into()).collect()
            }
            _ => Vec::new(),
        };
        let spelt = |side: Value| match side.as_str().map(plain).as_deref() {
            Some("none") => None,
            Some("top") => Some("up".into()),
            Some("bottom") => Some("down".into()),
            other => Some(other.map_or(side.clone(), Value::from)),
        };
        let sides: Vec<Value> = sides.into_iter().filter_map(spelt).collect();
        (!sides.is_empty()).then(|| (sides.into(), format!("the property `{name}`")))
    }

    /// What the keys of a legend make of it. It has a rule if it is not floor.
    fn as_legend(&self) -> Result<Effect, Problem> {
        let mut table = Table::default();
        let flagged = |key| Some((key, (true.into(), self.rule(key)?)));
        let structure = flagged("door").or(flagged("breakable"));
        let structure = structure.or_else(|| Some(("one_way", self.one_way()?)));
        // A chest may be `locked` too.
        let of_door = ["open", "locked"].into_iter().filter(|_| self.rule("door").is_some());
        // Editors write `false` on every tile that lacks a property, so that says nothing.
        for key in ["end_only", "see_through", "opaque", "ladder"].into_iter().chain(of_door) {
            self.rule(&plain(key)).into_iter().for_each(|_| table.insert(key, true));
        }
        let rule = structure.map(|(key, (value, rule))| {
            table.insert(key, value);
            rule
        });
        for (key, meaning) in [("gecost", "cost"), ("cost", "cost"), ("pace", "pace")] {
            let Some((name, value)) = self.0.get(key) else { continue };
            let number = as_number(value)
                .ok_or_else(|| Problem::new(format!("`{name}` is not a number")).under(key))?;
            // Grid Engine's `ge_cost` includes the step itself.
            table.insert(meaning, if key == "gecost" { (number - 1.0).max(0.0) } else { number });
        }
        Ok(Effect { rule, ..Effect::of_keys(&table, String::new())? })
    }
}

/// A tile, an object or a collision shape, as the rules see it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub role: Role,
    /// The rule, if its layer is solid by convention.
    pub solid_layer: Option<&'a String>,
    pub traits: &'a Traits,
    /// A shape's class, and that of its tile or object.
    pub classes: [&'a str; 2],
    pub is_shape: bool,
    /// Whether its class alone gives the ground a kind, as on a tile layer.
    pub is_ground: bool,
}

impl Subject<'_> {
    fn class_that(&self, means: fn(&str) -> bool) -> Option<String> {
        let class = self.classes.into_iter().find(|class| means(class))?;
        Some(format!("the class `{class}`"))
    }

    /// What the usual conventions put in its cells.
    fn by_convention(&self) -> Option<(TileKind, String)> {
        let traits = self.traits;
        let is_sensor = SENSORS.iter().any(|key| traits.rule(key).is_some())
            || self.class_that(|class| SENSORS.contains(&plain(class).as_str())).is_some();
        let is_ladder = traits.rule("ladder").or(self.class_that(means_ladder)).is_some();
        // A wall may be a trigger too, if it says that it is both.
        let explicit = traits.solid().filter(|_| !self.is_shape && !is_ladder);
        if is_sensor && explicit.is_none() {
            return None;
        }
        traits.faces().or_else(|| {
            let shapes = self.is_shape.then(|| "a tile's collision shapes".into());
            let solid = self.solid_layer.cloned().or_else(|| traits.solid()).or(shapes);
            match self.class_that(means_platform) {
                Some(_) if solid.is_none() && traits.deny_solid() => None,
                Some(rule) => Some((Tile::PLATFORM.kind, rule)),
                None => (!is_ladder).then_some((TileKind::Wall, solid?)),
            }
        })
    }

    /// What it does to the cells that it covers, if anything.
    pub fn effect(&self) -> Result<Option<Effect>, Problem> {
        let mut effect = self.traits.as_legend()?;
        let ladder = self.traits.rule("ladder");
        let conventional = match self.role {
            Role::Solid(_) if ladder.is_none() => Some((TileKind::Wall, "`solid_layers`".into())),
            Role::Usual => self.by_convention(),
            _ => None,
        };
        if let (None, Some((kind, rule))) = (&effect.rule, conventional) {
            (effect.tile.kind, effect.rule) = (kind, Some(rule));
        }
        let ladder = ladder.or(self.class_that(means_ladder)).filter(|_| !effect.tile.is_solid());
        effect.tile.ladder = ladder.is_some();
        let name = |text: &str| KindName::read(&text.trim().into()).ok();
        let by_key = self.traits.0.get("kind").and_then(|(key, value)| {
            Some((name(value.as_str()?)?, format!("the property `{key}`")))
        });
        let class = self.classes[1];
        let by_class = name(class).filter(|_| self.is_ground || !effect.is_blank());
        let (kind, named) = by_key.or(by_class.zip(Some(format!("the class `{class}`")))).unzip();
        effect.tile.name = kind.unwrap_or_default();
        effect.rule = effect.rule.or(ladder).or(named);
        Ok((!effect.is_blank()).then_some(effect))
    }
}
