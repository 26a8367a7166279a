//! Places, areas and routes from objects.

use std::collections::BTreeMap;

use super::draft::{Entry, group};
use crate::map::formats::limits::Budget;
use crate::map::formats::paint::{Shape, clip, cover, in_cells};
use crate::map::{Area, Cell, Feature, Grid};
use crate::math::Vec2;
use crate::source::Result;
use crate::value::Name;

/// Works out what objects stand for on the finished grid.
pub(super) struct PlaceReader<'a> {
    pub grid: &'a Grid,
    pub budget: Budget,
}

impl PlaceReader<'_> {
    /// Each object by its own name. A shared name means all who have it, as does `room/name` in
    /// one room, with `by_room`.
    pub fn names(
        &mut self,
        entries: &[Entry<'_>],
        by_room: bool,
    ) -> Result<BTreeMap<Name, Feature>> {
        let in_room = |entry: &Entry<'_>| {
            let name = entry.draft.name.as_ref().filter(|_| by_room)?;
            Some(format!("{}/{name}", entry.room.name).into())
        };
        let mut groups = group(entries.iter().map(in_room));
        groups.extend(group(entries.iter().map(|entry| entry.draft.name.clone())));
        for (name, members) in group(entries.iter().map(|entry| entry.name.clone())) {
            groups.entry(name).or_insert(members);
        }
        let named = groups.into_iter().map(|(name, members)| {
            let members: Vec<&Entry<'_>> = members.iter().map(|&index| &entries[index]).collect();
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

    pub fn feature(&mut self, entry: &Entry<'_>) -> Result<Feature> {
        let (outline, is_route) = (&entry.draft.outline, entry.draft.is_route);
        let (bounds, tile) = (outline.bounds(), entry.room.tile);
        let route = if is_route { outline.corners.clone() } else { Vec::new() };
        self.budget.spend(route.len() as u64 * Budget::KEPT)?;
        let mut feature =
            Feature { point: route.first().copied().unwrap_or(bounds.centre()), area: None, route };
        if !outline.closed || (bounds.size().x <= tile.x && bounds.size().y <= tile.y) {
            return Ok(feature);
        }
        if !is_route && outline.is_box() {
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
    fn together(&mut self, members: &[&Entry<'_>]) -> Result<Feature> {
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
            members.iter().map(|member| &member.draft.outline).filter(|shape| shape.closed);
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
