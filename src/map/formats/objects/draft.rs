//! Objects as a reader hands them over, and the names that they get.

use std::collections::BTreeMap;

use crate::map::contents::Blame;
use crate::map::formats::conventions::plain;
use crate::map::formats::paint::Shape;
use crate::math::Vec2;
use crate::value::{Name, Table};

/// An object whose references are not yet followed.
pub struct Draft {
    /// What tells it from the others in its file.
    pub id: Name,
    pub name: Option<Name>,
    pub class: Option<Name>,
    pub is_npc: bool,
    /// Whether it is from LDtk, whose ids mean nothing to a reader.
    pub is_entity: bool,
    /// The path of its layer.
    pub layer: Name,
    /// Where it stands on the whole map.
    pub outline: Shape,
    /// Whether it is a polyline or a polygon.
    pub is_route: bool,
    /// A reference to an object is a [`Value::Body`](crate::value::Value::Body) with that one's id.
    pub properties: Table,
    /// The properties that were not written with an NPC in mind.
    pub inherited: Vec<Name>,
}

impl Draft {
    pub fn is_link(&self) -> bool {
        self.class.as_ref().is_some_and(|class| plain(class) == "link")
    }
}

pub struct RoomObjects<'a> {
    pub name: Name,
    pub file: &'a str,
    pub blame: Box<dyn Fn(&Draft) -> Blame + 'a>,
    /// The size of a tile. A shape that is larger is an area.
    pub tile: Vec2,
    pub objects: Vec<Draft>,
}

/// An object with the name that means it alone. An NPC always has one.
pub(super) struct Entry<'a> {
    pub room: &'a RoomObjects<'a>,
    pub room_index: usize,
    pub draft: &'a Draft,
    pub name: Option<Name>,
}

impl Entry<'_> {
    /// As messages name it.
    pub fn describe(&self) -> String {
        let Draft { id, layer, is_entity, .. } = self.draft;
        let what = match &self.name {
            Some(name) if *is_entity => format!("entity `{name}`"),
            Some(name) => format!("object {id} (`{name}`)"),
            None => format!("object {id}"),
        };
        format!("{what} on the layer `{layer}` of {}", self.room.file)
    }
}

/// Every object, room by room. Objects that share a name are numbered from `_1`.
pub(super) fn entries<'a>(rooms: &'a [RoomObjects<'a>]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (room_index, room) in rooms.iter().enumerate() {
        entries.extend(room.objects.iter().map(|draft| {
            let unnamed = || draft.is_npc.then(|| format!("npc_{}", draft.id).into());
            Entry { room, room_index, draft, name: draft.name.clone().or_else(unnamed) }
        }));
    }
    let groups = group(entries.iter().map(|entry| entry.name.clone()));
    for (shared, members) in groups.iter().filter(|(_, members)| members.len() > 1) {
        let numbered = (1..).map(|number| Name::from(format!("{shared}_{number}")));
        for (&index, name) in members.iter().zip(numbered.filter(|name| !groups.contains_key(name)))
        {
            entries[index].name = Some(name);
        }
    }
    entries
}

/// The indices that have each name.
pub(super) fn group(names: impl Iterator<Item = Option<Name>>) -> BTreeMap<Name, Vec<usize>> {
    let mut groups: BTreeMap<Name, Vec<usize>> = BTreeMap::new();
    for (index, name) in names.enumerate() {
        name.into_iter().for_each(|name| groups.entry(name).or_default().push(index));
    }
    groups
}
