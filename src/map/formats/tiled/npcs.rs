//! Objects of the class `npc`, as the tables that `[[npc]]` would hold.

use std::collections::BTreeMap;

use tiled::{Properties, PropertyValue};

use super::limits::Budget;
use super::places::{MapObject, PlaceReader};
use super::rules::{as_flag, as_number, plain, sorted};
use crate::map::{Area, Feature, Place};
use crate::source::{Diagnostic, Result};
use crate::value::{Name, Table, Value};

const TEXT_KEYS: [&str; 5] = ["id", "behaviour", "behavior", "facing", "flock"];
const NUMBER_KEYS: [&str; 8] =
    ["count", "radius", "speed", "health", "think_rate", "jump_height", "step_height", "max_drop"];
const FLAG_KEYS: [&str; 5] = ["immovable", "avoid", "opens_doors", "climbs", "flies"];
const LIST_KEYS: [&str; 2] = ["tags", "capabilities"];

/// Each NPC's description for messages, and its keys.
pub(super) fn read(
    entries: &[MapObject<'_>],
    names: &BTreeMap<Name, Feature>,
    place_reader: &mut PlaceReader<'_>,
) -> Result<Vec<(Name, Value)>> {
    let mut npcs = Vec::new();
    for room in entries.chunk_by(|a, b| std::ptr::eq(a.layer.room, b.layer.room)) {
        for entry in room.iter().filter(|entry| entry.placed.is_npc()) {
            let keys = NpcReader { entry, room, names, place_reader }.keys()?;
            npcs.push((entry.layer.describe(&entry.placed.object).into(), keys.into()));
        }
    }
    Ok(npcs)
}

struct NpcReader<'a, 'g> {
    entry: &'a MapObject<'a>,
    /// The objects that a property can refer to, in order of their ids.
    room: &'a [MapObject<'a>],
    names: &'a BTreeMap<Name, Feature>,
    place_reader: &'a mut PlaceReader<'g>,
}

impl NpcReader<'_, '_> {
    fn keys(&mut self) -> Result<Table> {
        let MapObject { placed, name, .. } = self.entry;
        // A tile that was not made to be an NPC has properties for other ends.
        let tile = placed
            .sprite
            .and_then(|sprite| sprite.data())
            .filter(|tile| plain(&tile.user_type) == "npc");
        let mut properties = tile.as_ref().map(|tile| sorted(&tile.properties)).unwrap_or_default();
        properties.extend(sorted(&placed.object.properties));

        let feature = self.place_reader.feature(self.entry)?;
        let mut keys = Table::from_iter(name.clone().map(|name| ("id", name)));
        let mut params: Vec<(Name, Value)> = Vec::new();
        if !feature.route.is_empty() {
            params.push(("waypoints".into(), route(&feature)));
        }
        for (name, property) in properties {
            let all_keys = TEXT_KEYS.iter().chain(&NUMBER_KEYS).chain(&FLAG_KEYS).chain(&LIST_KEYS);
            match (all_keys.copied().find(|key| plain(key) == plain(name)), self.value(property)?) {
                (_, Value::Nil) => {}
                // A class's members are all there, whether or not they were filled in.
                (Some(_), Value::Text(text)) if text.is_empty() => {}
                (Some(key), value) => keys.insert(key, as_key(key, property).unwrap_or(value)),
                (None, Value::Table(members)) if name == "params" => {
                    params
                        .extend(members.iter().map(|(name, value)| (name.clone(), value.clone())));
                }
                (None, value) => params.push((name.into(), value)),
            }
        }
        let mut params = Table::from_iter(params);
        if let Some(waypoints) = params.remove("waypoints") {
            params.insert("waypoints", self.waypoints(waypoints)?);
        }
        keys.insert("params", params);
        // By name, it is moved clear of a wall that it touches, or spread over the object's area.
        let start = feature.route.first().filter(|_| keys.get("count").is_none());
        let at: Value =
            start.map_or_else(|| name.clone().unwrap_or_default().into(), |&at| at.into());
        keys.insert("at", at);
        Ok(keys)
    }

    fn value(&mut self, property: &PropertyValue) -> Result<Value> {
        self.place_reader.budget.spend(Budget::KEPT)?;
        Ok(match property {
            PropertyValue::BoolValue(flag) => (*flag).into(),
            PropertyValue::IntValue(number) => (*number).into(),
            PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => {
                text.as_str().into()
            }
            PropertyValue::FloatValue(_) | PropertyValue::ColorValue(_) => {
                as_number(property).map_or(Value::Nil, Value::Float)
            }
            PropertyValue::ObjectValue(0) => Value::Nil,
            PropertyValue::ObjectValue(id) => self.reference(*id)?,
            PropertyValue::ListValue(items) => {
                let items =
                    items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>>>()?;
                Value::List(items.into_iter().filter(|item| *item != Value::Nil).collect())
            }
            PropertyValue::ClassValue { properties, .. } => self.members(properties)?,
        })
    }

    fn members(&mut self, properties: &Properties) -> Result<Value> {
        let mut members = Vec::new();
        for (name, member) in sorted(properties) {
            members.extend(
                Some((name, self.value(member)?)).filter(|(_, value)| *value != Value::Nil),
            );
        }
        Ok(Value::table(members))
    }

    /// Another object: its name, or where it is if it has none.
    fn reference(&mut self, id: u32) -> Result<Value> {
        let found = self.room.binary_search_by_key(&id, |entry| entry.placed.object.id());
        let other = &self.room[found.map_err(|_| {
            let who = self.entry.layer.describe(&self.entry.placed.object);
            Diagnostic::new(format!("{who} refers to object {id}, which is not on the map"))
                .help("pick the object again in the property, or clear it")
        })?];
        if let Some(name) = &other.name {
            return Ok(name.clone().into());
        }
        let feature = self.place_reader.feature(other)?;
        Ok(match feature.area {
            _ if !feature.route.is_empty() => route(&feature),
            Some(Area::Rect(rect)) => Place::Area(rect).to_value(),
            Some(Area::Cells(_)) => Place::Area(other.placed.outline.bounds()).to_value(),
            None => feature.point.into(),
        })
    }

    /// A list of places, from a list, one place, a route, or names with commas between them.
    fn waypoints(&mut self, value: Value) -> Result<Value> {
        let is_point = |value: &Value| value.as_vec2().is_some();
        let given = match value {
            Value::Text(text) if !self.names.contains_key(&text) => split(&text),
            Value::List(items) if items.first().is_none_or(|first| first.as_f64().is_none()) => {
                items
            }
            one => vec![one],
        };
        let mut places = Vec::new();
        for place in given {
            let named = place.as_str().and_then(|name| self.names.get(name));
            match named.filter(|feature| !feature.route.is_empty()).map_or(place, route) {
                Value::List(points) if points.iter().all(is_point) => {
                    self.place_reader.budget.spend(points.len() as u64 * Budget::KEPT)?;
                    places.extend(points);
                }
                place => places.push(place),
            }
        }
        Ok(places.into())
    }
}

fn route(feature: &Feature) -> Value {
    Value::List(feature.route.iter().map(|&point| point.into()).collect())
}

fn split(text: &str) -> Vec<Value> {
    text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Value::from).collect()
}

/// A key's value from a property that was left as text, which is Tiled's default type.
fn as_key(key: &str, property: &PropertyValue) -> Option<Value> {
    let PropertyValue::StringValue(text) = property else { return None };
    if NUMBER_KEYS.contains(&key) {
        as_number(property).map(Value::Float)
    } else if FLAG_KEYS.contains(&key) {
        as_flag(property).map(Value::Bool)
    } else {
        LIST_KEYS.contains(&key).then(|| split(text).into())
    }
}
