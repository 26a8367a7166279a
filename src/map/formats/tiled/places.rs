//! Places, areas and routes from objects.

use std::collections::BTreeMap;

use tiled::ObjectShape;

use super::canvas::{clip, in_cells};
use super::layers::{Layer, Placed};
use super::limits::Budget;
use super::raster::cover;
use super::shape::Shape;
use crate::map::{Area, Cell, Feature, Grid};
use crate::math::Vec2;
use crate::source::Result;
use crate::value::Name;

/// An object with the name that means it alone. An NPC always has one.
pub(super) struct MapObject<'a> {
    pub layer: &'a Layer<'a>,
    pub placed: Placed<'a>,
    pub name: Option<Name>,
}

/// Every object, oldest first in each room. Objects that share a name are numbered from `_1`.
pub(super) fn entries<'a>(layers: &'a [Layer<'a>]) -> Vec<MapObject<'a>> {
    let mut entries = Vec::new();
    for room in layers.chunk_by(|a, b| std::ptr::eq(a.room, b.room)) {
        let start = entries.len();
        for layer in room {
            entries.extend(layer.objects().map(|placed| {
                let unnamed =
                    || placed.is_npc().then(|| format!("npc_{}", placed.object.id()).into());
                MapObject { layer, name: written_name(&placed).or_else(unnamed), placed }
            }));
        }
        entries[start..].sort_by_key(|entry| entry.placed.object.id());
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

fn written_name(placed: &Placed<'_>) -> Option<Name> {
    Some(placed.object.name.trim()).filter(|name| !name.is_empty()).map(Name::from)
}

/// The indices that have each name.
fn group(names: impl Iterator<Item = Option<Name>>) -> BTreeMap<Name, Vec<usize>> {
    let mut groups: BTreeMap<Name, Vec<usize>> = BTreeMap::new();
    for (index, name) in names.enumerate() {
        name.into_iter().for_each(|name| groups.entry(name).or_default().push(index));
    }
    groups
}

/// Works out what objects stand for on the finished grid.
pub(super) struct PlaceReader<'a> {
    pub grid: &'a Grid,
    pub budget: Budget,
}

impl PlaceReader<'_> {
    /// Each object by its own name. A shared name means all who have it, as does `room/name` in
    /// one room of a world.
    pub fn names(&mut self, entries: &[MapObject<'_>]) -> Result<BTreeMap<Name, Feature>> {
        let in_room = |entry: &MapObject<'_>| {
            Some(
                format!("{}/{}", entry.layer.room.name.as_ref()?, written_name(&entry.placed)?)
                    .into(),
            )
        };
        let mut groups = group(entries.iter().map(in_room));
        groups.extend(group(entries.iter().map(|entry| written_name(&entry.placed))));
        for (name, members) in group(entries.iter().map(|entry| entry.name.clone())) {
            groups.entry(name).or_insert(members);
        }
        let named = groups.into_iter().map(|(name, members)| {
            let members: Vec<&MapObject<'_>> =
                members.iter().map(|&index| &entries[index]).collect();
            Ok((
                name,
                if let [only] = members[..] {
                    self.feature(only)?
                } else {
                    self.together(&members)?
                },
            ))
        });
        named.collect()
    }

    pub fn feature(&mut self, entry: &MapObject<'_>) -> Result<Feature> {
        let Placed { object, outline, .. } = &entry.placed;
        let (bounds, tile) = (outline.bounds(), entry.layer.room.tile_size());
        let is_route =
            matches!(object.shape, ObjectShape::Polygon { .. } | ObjectShape::Polyline { .. });
        let route = if is_route { outline.corners.clone() } else { Vec::new() };
        self.budget.spend(route.len() as u64 * Budget::KEPT)?;
        let mut feature =
            Feature { point: route.first().copied().unwrap_or(bounds.centre()), area: None, route };
        if !outline.closed || (bounds.size().x <= tile.x && bounds.size().y <= tile.y) {
            return Ok(feature);
        }
        if matches!(object.shape, ObjectShape::Rect { .. }) && object.rotation % 90.0 == 0.0 {
            feature.area = Some(Area::Rect(bounds));
        } else if let Some(inside) = self.cells([outline], [])? {
            feature.area = inside.area;
            // A polygon may be a route around a block, and then its middle is no place to stand.
            if is_route && !self.grid.tile(self.grid.cell_at(inside.point)).is_solid() {
                feature.point = inside.point;
            }
        }
        Ok(feature)
    }

    /// Several objects as one: the first one's point, all their cells, and a route through them.
    fn together(&mut self, members: &[&MapObject<'_>]) -> Result<Feature> {
        let mut points = Vec::new();
        let mut route = Vec::new();
        for member in members {
            let feature = self.feature(member)?;
            points.push(feature.point);
            route.extend(if feature.route.is_empty() {
                vec![feature.point]
            } else {
                feature.route
            });
        }
        let outlines =
            members.iter().map(|member| &member.placed.outline).filter(|shape| shape.closed);
        let area = self.cells(outlines, points.iter().copied())?.and_then(|all| all.area);
        Ok(Feature { point: points[0], area, route })
    }

    /// The cells that shapes cover or that hold points, unless all lie off the grid.
    fn cells<'s>(
        &mut self,
        shapes: impl IntoIterator<Item = &'s Shape>,
        points: impl IntoIterator<Item = Vec2>,
    ) -> Result<Option<Feature>> {
        let grid = self.grid;
        let shapes =
            shapes.into_iter().map(|shape| shape.clone().map(|point| in_cells(grid, point)));
        let spans = cover(shapes, clip(grid), &mut self.budget)?;
        self.budget.spend(spans.iter().map(|span| span.count()).sum::<u64>() * Budget::KEPT)?;
        let points =
            points.into_iter().map(|point| grid.cell_at(point)).filter(|&cell| grid.contains(cell));
        let cells: Vec<Cell> =
            spans.into_iter().flat_map(|span| span.cells()).chain(points).collect();
        Ok((!cells.is_empty()).then(|| Feature::of_cells(grid, cells)))
    }
}
