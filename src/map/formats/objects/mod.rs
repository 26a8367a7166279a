//! A map's objects, whichever editor drew them, as places, NPCs and links, and for scripts.

mod draft;
mod links;
mod npcs;
mod places;
mod properties;

pub(super) use draft::{Draft, RoomObjects};
use places::PlaceReader;
use properties::Resolver;

use super::limits::Budget;
use crate::map::{Map, MapObject};
use crate::source::Result;
use crate::value::fields;

/// Adds them to a map whose grid is finished. With `by_room`, also by names such as `shop/door`.
pub(super) fn add(
    map: &mut Map,
    rooms: &[RoomObjects<'_>],
    by_room: bool,
    budget: Budget,
) -> Result<()> {
    let entries = draft::entries(rooms);
    let mut places = PlaceReader { grid: &map.grid, budget };
    map.places.named = places.names(&entries, by_room)?;
    let mut resolver = Resolver::new(&entries, &map.places, places);
    for entry in &entries {
        let draft = entry.draft;
        let properties = resolver.properties(entry)?;
        properties.iter().try_for_each(|(_, value)| fields::check_data(value))?;
        let points = if draft.is_route { draft.outline.corners.clone() } else { Vec::new() };
        let bounds = draft.outline.bounds();
        let place = entry.name.as_ref().and_then(|name| map.places.named.get(name));
        let at = place.map(|place| place.point).or(points.first().copied());
        let at = at.unwrap_or(bounds.centre());
        if draft.is_npc {
            let keys = npcs::keys(entry, &properties, &mut resolver)?;
            map.npcs.push((entry.describe().into(), keys.into()));
            map.contents.inherited_params.insert(entry.describe().into(), draft.inherited.clone());
        } else if draft.is_link() {
            map.links.extend(links::read(entry, at, &properties, &resolver, &map.grid)?);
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
    Ok(())
}
