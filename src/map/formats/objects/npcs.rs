//! Objects that spawn an NPC, as the tables that `[[npc]]` would hold.

use super::draft::Entry;
use super::properties::{Resolver, route};
use crate::map::formats::conventions::{as_flag, as_number, plain, split};
use crate::map::formats::limits::Budget;
use crate::source::Result;
use crate::value::{Name, Table, Value};

/// These are taken as they are.
const OTHER_KEYS: &[&str] = &["id", "behaviour", "behavior", "facing", "flock", "terrain"];
const NUMBER_KEYS: &[&str] = &[
    "count",
    "radius",
    "speed",
    "health",
    "think_rate",
    "acceleration",
    "turn_rate",
    "visibility",
    "jump_height",
    "step_height",
    "max_drop",
];
const FLAG_KEYS: &[&str] =
    &["immovable", "avoid", "opens_doors", "solid", "climbs", "flies", "player"];
const LIST_KEYS: &[&str] = &["tags", "capabilities", "passes"];

pub(super) fn keys(
    entry: &Entry<'_>,
    properties: &Table,
    resolver: &mut Resolver<'_>,
) -> Result<Table> {
    let feature = resolver.reader.feature(entry)?;
    let mut keys = Table::from_iter(entry.name.clone().map(|name| ("id", name)));
    let mut params: Vec<(Name, Value)> = Vec::new();
    if !feature.route.is_empty() {
        params.push(("waypoints".into(), route(&feature)));
    }
    for (name, value) in properties.iter() {
        let mut all_keys = [OTHER_KEYS, NUMBER_KEYS, FLAG_KEYS, LIST_KEYS].into_iter().flatten();
        let spelt = plain(name);
        let key = all_keys.find(|key| plain(key) == spelt);
        // A class's members are all there, whether or not they were filled in.
        let is_blank = value.as_str() == Some("") || value.as_list() == Some(&[]);
        match (key, value) {
            (Some(_), _) if is_blank => {}
            (None, _) if is_blank && entry.draft.inherited.contains(name) => {}
            (Some(key), _) => keys.insert(*key, from_text(key, value).unwrap_or(value.clone())),
            (None, Value::Table(members)) if name == "params" => {
                params.extend(members.iter().map(|(name, value)| (name.clone(), value.clone())));
            }
            (None, _) => params.push((name.clone(), value.clone())),
        }
    }
    let mut params = Table::from_iter(params);
    if let Some(given) = params.remove("waypoints") {
        params.insert("waypoints", waypoints(entry, given, resolver)?);
    }
    keys.insert("params", params);
    // By name, it is moved clear of a wall that it touches, or spread over the object's area.
    let start = feature.route.first().filter(|_| keys.get("count").is_none());
    let by_name = || entry.name.clone().unwrap_or_default().into();
    keys.insert("at", start.map_or_else(by_name, |&at| Value::from(at)));
    Ok(keys)
}

/// A list of places, from a list, one place, a route, or names with commas between them.
fn waypoints(entry: &Entry<'_>, value: Value, resolver: &mut Resolver<'_>) -> Result<Value> {
    let names = &resolver.places.named;
    let given = match value {
        Value::Text(text) if !names.contains_key(&text) => split(&text),
        Value::List(items) if items.first().is_none_or(|first| first.as_f64().is_none()) => items,
        one => vec![one],
    };
    let mut places = Vec::new();
    for place in given {
        let place =
            place.as_str().map(|name| resolver.name_from(entry, name)).map_or(place, Value::from);
        let named = place.as_str().and_then(|name| names.get(name));
        match named.filter(|feature| !feature.route.is_empty()).map_or(place, route) {
            Value::List(points) if points.iter().all(|point| point.as_vec2().is_some()) => {
                resolver.reader.budget.spend(points.len() as u64 * Budget::KEPT)?;
                places.extend(points);
            }
            place => places.push(place),
        }
    }
    Ok(places.into())
}

/// A key's value from text, which is Tiled's default type and how LDtk writes an enum.
fn from_text(key: &str, value: &Value) -> Option<Value> {
    let text = value.as_str()?;
    if NUMBER_KEYS.contains(&key) {
        as_number(value).map(Value::Float)
    } else if FLAG_KEYS.contains(&key) {
        as_flag(value).map(Value::Bool)
    } else if key == "facing" {
        Some(text.to_lowercase().into())
    } else {
        LIST_KEYS.contains(&key).then(|| split(text).into())
    }
}
