//! The names and values that mean the same in every editor, and how options choose layers.

use crate::map::MapOptions;
use crate::math::Rect;
use crate::value::Value;

/// A name without regard to letter case, spaces, `_` and `-`.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, ' ' | '_' | '-')).flat_map(char::to_lowercase).collect()
}

pub(super) fn means_walls(name: &str) -> bool {
    matches!(plain(name).as_str(), "collision" | "collisions" | "walls" | "solid")
}

pub(super) fn means_platform(name: &str) -> bool {
    matches!(plain(name).as_str(), "platform" | "platforms" | "oneway" | "onewayplatform")
}

pub(super) fn means_ladder(name: &str) -> bool {
    matches!(plain(name).as_str(), "ladder" | "ladders")
}

/// A yes or a no. Tiled once had only text properties, and text is still its default.
pub(super) fn as_flag(value: &Value) -> Option<bool> {
    match value {
        Value::Text(text) => match plain(text).as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => value.as_bool().or(value.as_f64().map(|number| number != 0.0)),
    }
}

pub(super) fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        _ => value.as_f64(),
    }
}

/// The items of a text with commas between them.
pub(super) fn split(text: &str) -> Vec<Value> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Value::from).collect()
}

/// How a layer takes part in the search for walls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// Left out by `layers`.
    Ignored,
    /// It scrolls at another speed than the map, so it is at no one place.
    Backdrop,
    /// The conventions apply.
    Usual,
    /// Named in `solid_layers`, with its footprint if it has one.
    Solid(Option<Rect>),
    /// `solid_layers` names others.
    Open,
}

impl Role {
    pub fn paints(self) -> bool {
        !matches!(self, Self::Ignored | Self::Backdrop)
    }
}

/// The names of the groups that hold a layer, then its own.
#[derive(Clone, Debug, Default)]
pub(super) struct LayerPath(pub Vec<String>);

impl LayerPath {
    /// By its own name, a group's or its path, in any letter case.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        self.0.iter().chain([&self.to_string()]).any(|own| own.trim().to_lowercase() == name)
    }

    pub fn role(&self, options: &MapOptions, has_parallax: bool) -> Role {
        let among = |names: &Option<Vec<String>>| {
            names.as_ref().map(|names| names.iter().any(|name| self.is_called(name)))
        };
        match (among(&options.layers), among(&options.solid_layers)) {
            (_, Some(true)) => {
                let footprint = options.footprints.iter().find(|(name, _)| self.is_called(name));
                Role::Solid(footprint.map(|(_, part)| *part))
            }
            (Some(false), _) => Role::Ignored,
            (None, _) if has_parallax => Role::Backdrop,
            (_, Some(false)) => Role::Open,
            (_, None) => Role::Usual,
        }
    }
}

/// `Level/Walls`.
impl std::fmt::Display for LayerPath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.join("/"))
    }
}
