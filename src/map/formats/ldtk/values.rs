//! What the values of an IntGrid layer are.

use std::collections::BTreeMap;

use super::schema::LayerDefinition;
use crate::map::formats::conventions::{
    LayerPath, Role, means_ladder, means_platform, means_walls, plain,
};
use crate::map::formats::paint::Effect;
use crate::map::legend::Legend;
use crate::map::{Caller, KindName, MapOptions, Tile};
use crate::source::{Error, Result};
use crate::value::{Name, Problem, Table};

/// The rules of one layer, in every level.
pub(super) struct LayerRules {
    pub role: Role,
    effects: BTreeMap<u32, Effect>,
    /// For a value that the project does not list.
    otherwise: Effect,
}

impl LayerRules {
    pub fn new(layer: &LayerDefinition, options: &MapOptions) -> Result<Self> {
        let has_parallax = layer.parallax_factor_x != 0.0 || layer.parallax_factor_y != 0.0;
        let role = LayerPath(vec![layer.identifier.to_string()]).role(options, has_parallax);
        let of_layer = match role {
            Role::Solid(_) => Some("`solid_layers`".to_owned()),
            Role::Usual if is_wall(&layer.identifier) => {
                Some(format!("the name `{}`", layer.identifier))
            }
            _ => None,
        };
        let groups = layer.int_grid_values_groups.iter();
        let groups: BTreeMap<i64, &Name> =
            groups.filter_map(|group| Some((group.uid, group.identifier.as_ref()?))).collect();
        let mut effects = BTreeMap::new();
        for (value, order) in layer.int_grid_values.iter().zip(1..) {
            let (number, name) = (value.value.unwrap_or(order), value.identifier.as_deref());
            let group = groups.get(&value.group_uid).map_or("", |group| group.as_str());
            let mut effect = match in_legend(&options.legend, name, number)? {
                Some(effect) => effect,
                None => by_name(name.unwrap_or_default(), group, role, of_layer.as_ref()),
            };
            if effect.tile.name == KindName::NONE {
                let kind = name.and_then(|name| KindName::read(&name.into()).ok());
                effect.tile.name = kind.unwrap_or_default();
            }
            effects.insert(number, effect);
        }
        Ok(Self { role, effects, otherwise: by_name("", "", role, of_layer.as_ref()) })
    }

    pub fn effect(&self, value: u32) -> &Effect {
        self.effects.get(&value).unwrap_or(&self.otherwise)
    }
}

fn is_wall(name: &str) -> bool {
    means_walls(name) || matches!(plain(name).as_str(), "wall" | "solids")
}

/// `of_layer` is the rule, if the layer's values are walls unless they say otherwise.
fn by_name(name: &str, group: &str, role: Role, of_layer: Option<&String>) -> Effect {
    let own = (!name.is_empty()).then(|| format!("the value `{name}`"));
    let (tile, rule) = match role {
        _ if means_ladder(name) => (Tile::LADDER, own),
        _ if means_platform(name) => (Tile::PLATFORM, own),
        Role::Usual if matches!(plain(name).as_str(), "water" | "lava") => (Tile::FLOOR, own),
        Role::Usual if is_wall(name) => (Tile::WALL, own),
        Role::Usual if is_wall(group) => (Tile::WALL, Some(format!("the group `{group}`"))),
        _ => match (of_layer, own) {
            (Some(rule), Some(own)) => (Tile::WALL, Some(format!("{rule}, for {own}"))),
            (Some(rule), None) => (Tile::WALL, Some(rule.clone())),
            (None, own) => (Tile::FLOOR, own),
        },
    };
    Effect::of_tile(tile, rule)
}

fn in_legend(legend: &Table, name: Option<&str>, number: u32) -> Result<Option<Effect>> {
    let called = |name: &str| legend.iter().find(|(key, _)| plain(key) == plain(name));
    let Some((key, value)) = name.and_then(called).or(called(&number.to_string())) else {
        return Ok(None);
    };
    let rule = format!("`{key}` in the legend");
    let effect = match value.as_table() {
        Some(keys) => Effect::of_keys(keys, rule),
        None => Legend::default().read(value).map(|tile| Effect::of_tile(tile, Some(rule))),
    };
    Ok(Some(effect?))
}

/// The names and numbers of all values, which a legend may use.
pub(super) fn names(layers: &[LayerDefinition]) -> impl Iterator<Item = Name> {
    let values = layers.iter().flat_map(|layer| layer.int_grid_values.iter().zip(1..));
    values.flat_map(|(value, order)| {
        value.identifier.clone().into_iter().chain([value
            .value
            .unwrap_or(order)
            .to_string()
            .into()])
    })
}

/// Refuses a key of the legend that is neither one character nor one of `names`.
pub fn check_legend(legend: &Table, names: &[Name], caller: Caller<'_>) -> Result<()> {
    let keys = legend.iter().map(|(key, _)| key).filter(|key| key.chars().count() != 1);
    let unknown = keys.filter(|key| !names.iter().any(|name| plain(name) == plain(key)));
    let blame = |key: &Name| {
        let problem = Problem::unknown("IntGrid value", key, names);
        (caller.blame)(problem.under(key.as_str()).under("legend")).note("in the legend")
    };
    Error::check(unknown.map(blame).collect())
}
