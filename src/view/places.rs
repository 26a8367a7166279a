//! What is named on a map, as the page draws it.

use serde::Serialize;

use crate::map::{Area, Feature, Map, MapObject, Room};
use crate::math::{Rect, Vec2};
use crate::value::Name;

/// The most places, and the most rectangles and corners of them all: about 0.5 MB of the page.
const MOST_PLACES: usize = 2000;
const MOST_PARTS: usize = 10_000;

/// As `NamedPlace` in history.js.
#[derive(Serialize)]
pub(super) struct NamedPlace {
    name: Name,
    at: [f32; 2],
    /// Two corners of each rectangle.
    area: Vec<[f32; 4]>,
    route: Vec<[f32; 2]>,
}

impl NamedPlace {
    fn new(name: &Name, at: Vec2, area: impl IntoIterator<Item = Rect>, route: &[Vec2]) -> Self {
        let corners = |Rect { min, max }| [min.x, min.y, max.x, max.y];
        Self {
            name: name.clone(),
            at: at.into(),
            area: area.into_iter().map(corners).collect(),
            route: route.iter().map(|point| (*point).into()).collect(),
        }
    }
}

/// Each once, though an object may have several names. Also says whether any was left out.
pub(super) fn of(map: &Map) -> (Vec<NamedPlace>, bool) {
    let of_object = |object: &MapObject| {
        let area = object.area.filter(|_| object.points.is_empty());
        Some(NamedPlace::new(object.place.as_ref()?, object.at, area, &object.points))
    };
    let of_room = |room: &Room| NamedPlace::new(&room.name, room.bounds.min, [room.bounds], &[]);
    let of_feature = |(name, feature): (&Name, &Feature)| {
        let area = match &feature.area {
            Some(Area::Rect(rect)) => vec![*rect],
            Some(Area::Cells(cells)) => cells.iter().map(|cell| map.grid().rect(*cell)).collect(),
            None => Vec::new(),
        };
        NamedPlace::new(name, feature.point, area, &feature.route)
    };
    // Where an NPC began is no place that anybody looks for.
    let objects = map.objects().iter().filter(|object| !object.is("npc"));
    let rooms = map.rooms().iter().filter(|_| map.rooms().len() > 1).map(of_room);
    let features = map.places.named.iter().filter(|_| map.objects().is_empty()).map(of_feature);
    let mut places: Vec<_> = objects.filter_map(of_object).chain(rooms).chain(features).collect();
    let (count, mut parts) = (places.len(), 0);
    places.truncate(MOST_PLACES);
    places.retain(|place| {
        let with = parts + place.area.len() + place.route.len();
        parts = if with <= MOST_PARTS { with } else { parts };
        with <= MOST_PARTS
    });
    let left_out = places.len() < count;
    (places, left_out)
}
