//! The conventions by which a layer, a tile or an object says what it is.

use std::collections::BTreeMap;

use tiled::{Properties, PropertyValue};

use crate::map::legend::tile_from_table;
use crate::map::{Faces, Tile, TileKind};
use crate::value::{Problem, Table, Value};

pub(super) const SOLID_LAYER_NAMES: [&str; 4] = ["collision", "collisions", "walls", "solid"];
/// Spelt as [`plain`] leaves them, as are the other names here.
const SOLID_PROPERTIES: [&str; 5] = ["collides", "collide", "collision", "solid", "gecollide"];
const SIDES: [&str; 4] = ["up", "down", "left", "right"];
/// The class of a solid object that can be jumped onto from below.
const PLATFORM_CLASS: &str = "platform";

/// A name without regard to letter case, spaces, `_` and `-`.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, ' ' | '_' | '-')).flat_map(char::to_lowercase).collect()
}

/// A yes or a no. Tiled once had only text properties, and text is still its default.
pub(super) fn as_flag(value: &PropertyValue) -> Option<bool> {
    match value {
        PropertyValue::BoolValue(flag) => Some(*flag),
        PropertyValue::IntValue(number) => Some(*number != 0),
        PropertyValue::FloatValue(number) => Some(*number != 0.0),
        PropertyValue::StringValue(text) => match plain(text).as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn as_number(value: &PropertyValue) -> Option<f64> {
    match value {
        PropertyValue::IntValue(number) => Some((*number).into()),
        // Through its digits, so that 0.1 does not become 0.10000000149.
        PropertyValue::FloatValue(number) => number.to_string().parse().ok(),
        PropertyValue::StringValue(text) => {
            text.trim().parse().ok().filter(|n: &f64| n.is_finite())
        }
        _ => None,
    }
}

/// Properties in order of their names. The crate's own order differs from run to run.
pub(super) fn sorted(properties: &Properties) -> BTreeMap<&str, &PropertyValue> {
    properties.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

/// The properties that bear on the grid, by their plain names, each with its name as written.
#[derive(Clone, Default)]
pub(super) struct Traits(BTreeMap<String, (String, PropertyValue)>);

impl Traits {
    /// These, overridden by `properties`.
    #[must_use]
    pub fn with(mut self, properties: &Properties) -> Self {
        const OTHERS: [&str; 9] = [
            "door",
            "open",
            "locked",
            "breakable",
            "oneway",
            "cost",
            "gecost",
            "endonly",
            "seethrough",
        ];
        for (name, value) in sorted(properties) {
            let key = plain(name);
            let side = key.strip_prefix("collides").or(key.strip_prefix("collide"));
            if SOLID_PROPERTIES.iter().chain(&OTHERS).any(|known| *known == key)
                || side.is_some_and(|side| SIDES.contains(&side))
            {
                self.0.insert(key, (name.into(), value.clone()));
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

    /// The tile that the keys of a legend describe, and the rule if it is not floor.
    fn as_legend(&self) -> Result<(Tile, Option<String>), Problem> {
        let mut table = Table::default();
        let kind = ["door", "breakable", "one_way"]
            .iter()
            .find_map(|key| Some((*key, self.rule(&plain(key))?)));
        // A chest may be `locked` too.
        let of_door = ["open", "locked"].into_iter().filter(|_| self.rule("door").is_some());
        for key in ["end_only", "see_through"].into_iter().chain(of_door) {
            self.rule(&plain(key)).into_iter().for_each(|_| table.insert(key, true));
        }
        if let Some((key, _)) = kind {
            table.insert(key, true);
        }
        // Grid Engine's `ge_cost` includes the step itself.
        for (key, step) in [("gecost", 1.0), ("cost", 0.0)] {
            let Some((name, value)) = self.0.get(key) else { continue };
            let cost = as_number(value)
                .ok_or_else(|| Problem::new(format!("`{name}` is not a number")))?;
            table.insert(
                "cost",
                Value::Float(if step > 0.0 { (cost - step).max(0.0) } else { cost }),
            );
        }
        Ok((tile_from_table(&table)?, kind.map(|(_, rule)| rule)))
    }
}

/// How a layer takes part in the search for walls.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    /// Left out by `layers`.
    Ignored,
    /// The conventions apply, and with a rule everything on it is solid.
    Usual(Option<String>),
    /// Named in `solid_layers`.
    Solid,
    /// `solid_layers` names others.
    Open,
}

/// What a tile or an object does to the cells that it covers.
#[derive(Clone, Debug)]
pub(super) struct Effect {
    pub tile: Tile,
    /// Whether it has a cost of its own, which then replaces the one beneath, even if it is 0.
    pub sets_cost: bool,
    /// What made it anything but floor.
    pub rule: Option<String>,
    /// Whether it covers only its collision shapes, rather than all of itself.
    pub by_shapes: bool,
}

/// The effect of a tile or an object, if it has one.
pub(super) fn effect(
    role: &Role,
    traits: &Traits,
    class: &str,
    has_shapes: bool,
) -> Result<Option<Effect>, Problem> {
    let (mut tile, mut rule) = traits.as_legend()?;
    let conventional = match role {
        Role::Solid => Some((TileKind::Wall, "`solid_layers`".into())),
        Role::Usual(of_layer) => traits.faces().or_else(|| {
            let shapes = has_shapes.then(|| "a tile's collision shapes".into());
            let rule = of_layer.clone().or_else(|| traits.solid()).or(shapes)?;
            Some(match plain(class) == PLATFORM_CLASS {
                true => (Tile::PLATFORM.kind, format!("the class `{class}`")),
                false => (TileKind::Wall, rule),
            })
        }),
        Role::Open | Role::Ignored => None,
    };
    if let (None, Some((kind, why))) = (&rule, conventional) {
        (tile.kind, rule) = (kind, Some(why));
    }
    let sets_cost = traits.0.contains_key("cost") || traits.0.contains_key("gecost");
    let by_shapes = has_shapes && rule.is_some() && *role != Role::Solid;
    Ok((sets_cost || tile != Tile::FLOOR).then_some(Effect { tile, sets_cost, rule, by_shapes }))
}
