//! Following what a property refers to: another object, or a name.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Entry;
use super::places::PlaceReader;
use crate::map::formats::limits::Budget;
use crate::map::{Area, Feature, Place, Places};
use crate::source::{Diagnostic, Result};
use crate::value::{Name, Table, Value, fields};

pub(super) struct Resolver<'a> {
    by_room: BTreeMap<(usize, &'a str), &'a Entry<'a>>,
    /// An entity of LDtk may refer to one in another level.
    by_file: BTreeMap<(&'a str, &'a str), &'a Entry<'a>>,
    pub rooms: BTreeSet<&'a str>,
    pub places: &'a Places,
    pub reader: PlaceReader<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        entries: &'a [Entry<'a>],
        rooms: BTreeSet<&'a str>,
        places: &'a Places,
        reader: PlaceReader<'a>,
    ) -> Self {
        let by_room = entries.iter().map(|it| ((it.room_index, it.draft.id.as_str()), it));
        let by_file = entries.iter().map(|it| ((it.room.file, it.draft.id.as_str()), it));
        Self { by_room: by_room.collect(), by_file: by_file.collect(), rooms, places, reader }
    }

    /// An object's properties as plain data, without those that are not set.
    pub fn properties(&mut self, owner: &Entry<'_>) -> Result<Table> {
        let mut properties = Vec::new();
        for (name, value) in owner.draft.properties.iter() {
            let blame = |it| (owner.room.blame)(owner.draft)(it, Some(name));
            let value = self.value(owner, value).and_then(|value| {
                fields::check_data(&value)?;
                Ok(value)
            });
            properties.push((name.clone(), value.map_err(|error| error.map(blame))?));
        }
        Ok(properties.into_iter().filter(|(_, value)| *value != Value::Nil).collect())
    }

    /// A name as an object means it: what has that name in its own room, or else on the map.
    pub fn name_from(&self, owner: &Entry<'_>, name: &str) -> Name {
        let (near, named) = (format!("{}/{name}", owner.room.name), &self.places.named);
        match named.get(near.as_str()) {
            Some(feature) if Some(feature) != named.get(name) => near.into(),
            _ if named.contains_key(name) => name.into(),
            // A room that is read alone has no names of the form `room/name`.
            _ => {
                let own =
                    name.strip_prefix(owner.room.name.as_str()).and_then(|it| it.strip_prefix('/'));
                own.filter(|own| self.rooms.len() == 1 && named.contains_key(*own))
                    .unwrap_or(name)
                    .into()
            }
        }
    }

    fn members(&mut self, owner: &Entry<'_>, table: &Table) -> Result<Table> {
        let member = |(name, value): (&Name, &Value)| Ok((name.clone(), self.value(owner, value)?));
        let members = table.iter().map(member).collect::<Result<Vec<_>>>()?;
        Ok(members.into_iter().filter(|(_, value)| *value != Value::Nil).collect())
    }

    fn value(&mut self, owner: &Entry<'_>, value: &Value) -> Result<Value> {
        self.reader.budget.spend(Budget::VALUE)?;
        Ok(match value {
            Value::Body(id) => self.reference(owner, id)?,
            Value::Table(table) => self.members(owner, table)?.into(),
            Value::List(items) => {
                let items = items.iter().map(|item| self.value(owner, item));
                let items = items.collect::<Result<Vec<_>>>()?;
                Value::List(items.into_iter().filter(|item| *item != Value::Nil).collect())
            }
            plain => plain.clone(),
        })
    }

    /// Another object: its name, or where it is if it has none.
    fn reference(&mut self, owner: &Entry<'_>, id: &str) -> Result<Value> {
        let near = self.by_room.get(&(owner.room_index, id));
        let Some(&other) = near.or(self.by_file.get(&(owner.room.file, id))) else {
            // The game's own objects are not ours to judge.
            if !owner.draft.is_npc && !owner.draft.is_link() {
                return Ok(Value::Nil);
            }
            let who = owner.describe();
            return Err(Diagnostic::new(format!(
                "{who} refers to object {id}, which is not on the map"
            ))
            .help("pick the object again in the property, or clear it")
            .into());
        };
        if let Some(name) = &other.name {
            return Ok(name.clone().into());
        }
        let feature = self.reader.feature(other)?;
        Ok(match feature.area {
            _ if !feature.route.is_empty() => route(&feature),
            Some(Area::Rect(rect)) => Place::Area(rect).to_value(),
            Some(Area::Cells(_)) => Place::Area(other.draft.outline.bounds()).to_value(),
            None => feature.point.into(),
        })
    }
}

pub(super) fn route(feature: &Feature) -> Value {
    Value::List(feature.route.iter().map(|&point| point.into()).collect())
}
