//! What an editor's reader gives: rooms, which are then put onto one grid.

use super::conventions::{LayerPath, Role};
use super::limits::Budget;
use super::objects::Draft;
use super::paint::Canvas;
use crate::map::Projection;
use crate::map::contents::Blame;
use crate::math::{Rect, Vec2};
use crate::source::Result;
use crate::value::Name;

/// A Tiled map or an LDtk level.
pub(super) struct RoomFile<'a> {
    pub name: Name,
    /// What tells it from another room of that name: its folder, or its world.
    pub parent: Name,
    /// Its file, as messages show it.
    pub file: String,
    /// Where its own [0, 0] lies, among the rooms of its group.
    pub at: Vec2,
    pub projection: Projection,
    pub content: Box<dyn RoomContent + 'a>,
}

/// Rooms whose places among each other are fixed. Groups are laid apart.
pub(super) type RoomGroup<'a> = Vec<RoomFile<'a>>;

/// The part of a room that only its reader understands.
pub(super) trait RoomContent {
    fn layers(&self) -> Vec<(LayerPath, Role)>;

    /// The sides of its tiles in pixels, each of which a cell should divide.
    fn tile_sides(&self) -> Vec<f32>;

    /// Its columns and rows, from its own [0, 0], times the step from one to the next.
    fn extent(&self, cell_size: f32) -> Rect;

    /// Paints its tiles and walls, with its own [0, 0] at `corner`.
    fn paint(&self, corner: Vec2, canvas: &mut Canvas) -> Result<()>;

    /// Its objects, oldest first, with its own [0, 0] at `origin`.
    fn objects(&self, origin: Vec2, budget: &mut Budget) -> Result<Vec<Draft>>;

    /// What points at one of its objects.
    fn blame(&self, draft: &Draft) -> Blame;
}

/// A file's name without folder or ending.
pub(super) fn stem(path: &str) -> &str {
    let base = path.rsplit('/').next().unwrap_or_default();
    base.rsplit_once('.').map_or(base, |(stem, _)| stem)
}
