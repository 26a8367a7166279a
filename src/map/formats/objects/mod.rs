//! A map's objects, whichever editor drew them, as places, NPCs and links, and for scripts.

mod draft;
mod links;
mod npcs;
mod places;
mod properties;

use std::collections::BTreeSet;

pub(super) use draft::{Draft, RoomObjects};
use links::Outcome;
use places::PlaceReader;
use properties::Resolver;

use super::limits::Budget;
use crate::map::{Map, MapObject, NpcObject};
use crate::math::Vec2;
use crate::source::Result;

/// Adds them to a map whose grid is finished. With `by_room`, also by names such as `shop/door`.
pub(super) fn add(
    map: &mut Map,
    rooms: &[RoomObjects<'_>],
    by_room: bool,
    is_preview: bool,
    budget: Budget,
) -> Result<()> {
    let entries = draft::entries(rooms);
    let mut places = PlaceReader { grid: &map.grid, budget };
    map.places.named = places.names(&entries, by_room)?;
    let (mut ends, room_names) = (Vec::new(), rooms.iter().map(|room| room.name.as_str()));
    let mut resolver = Resolver::new(&entries, room_names.collect(), &map.places, places);
    for entry in &entries {
        let draft = entry.draft;
        let properties = resolver.properties(entry)?;
        let points = if draft.is_route { draft.outline.corners.clone() } else { Vec::new() };
        let bounds = draft.outline.bounds();
        let place = entry.name.as_ref().and_then(|name| map.places.named.get(name));
        let at = place.map(|place| place.point).or(points.first().copied());
        let at = at.unwrap_or(bounds.centre());
        if draft.is_npc {
            let keys = npcs::keys(entry, &properties, &mut resolver)?;
            let object = NpcObject {
                description: entry.describe(),
                inherited_params: draft.inherited.clone(),
                blame: (entry.room.blame)(draft),
            };
            map.npcs.push((object.into(), keys.into()));
        } else if draft.is_link() {
            match links::read(entry, at, &properties, &resolver, &map.grid, is_preview)? {
                Outcome::Link(link) => map.links.push(link),
                Outcome::Elsewhere(note) => map.contents.notes.push(note),
                Outcome::End => ends.push((entry, map.contents.objects.len())),
            }
        }
        map.contents.objects.push(MapObject {
            name: draft.name.clone(),
            place: entry.name.clone(),
            class: draft.class.clone(),
            room: entry.room.name.clone(),
            at,
            area: draft.outline.closed.then_some(bounds),
            points,
            properties,
        });
    }
    let bits = |at: Vec2| [at.x, at.y].map(f32::to_bits);
    let reached: BTreeSet<_> = map.links.iter().map(|link| bits(link.to)).collect();
    for (entry, index) in ends {
        let object = &map.contents.objects[index];
        if !reached.contains(&bits(object.at)) {
            map.contents.notes.push(links::unused(entry, &object.properties, &resolver)?);
        }
    }
    Ok(())
}
