//! The parts of LDtk's JSON that bear on a map, as of 1.5.3. Whatever 0.8 lacked has a default.
//!
//! The crates for LDtk are generated from one version's schema. They insist on the editor's own
//! settings, so they refuse a project that an older version saved.

use serde::Deserialize;

use crate::value::{Name, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a project")]
pub(super) struct Project {
    pub defs: Definitions,
    pub default_grid_size: Option<u16>,
    pub world_layout: Option<Layout>,
    #[serde(default)]
    pub levels: Vec<Level>,
    /// In place of `levels`, if the project has several worlds.
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub identifier: Name,
    pub world_layout: Option<Layout>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Layout {
    Free,
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Deserialize)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    #[serde(default)]
    pub entities: Vec<EntityDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub uid: i64,
    pub identifier: Name,
    #[serde(default)]
    pub int_grid_values: Vec<ValueDefinition>,
    #[serde(default)]
    pub int_grid_values_groups: Vec<ValueGroup>,
    #[serde(default)]
    pub parallax_factor_x: f32,
    #[serde(default)]
    pub parallax_factor_y: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValueDefinition {
    /// Without it, the values count from 1 in their order.
    pub value: Option<u32>,
    pub identifier: Option<Name>,
    #[serde(default)]
    pub group_uid: i64,
}

#[derive(Deserialize)]
pub(super) struct ValueGroup {
    pub uid: i64,
    pub identifier: Option<Name>,
}

#[derive(Deserialize)]
pub(super) struct EntityDefinition {
    pub identifier: Name,
    #[serde(default)]
    pub tags: Vec<Name>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a level")]
pub(super) struct Level {
    pub identifier: Name,
    pub world_x: i32,
    pub world_y: i32,
    #[serde(default)]
    pub world_depth: i32,
    pub px_wid: u32,
    pub px_hei: u32,
    pub external_rel_path: Option<String>,
    /// From the top down. Absent if the level has a file of its own.
    pub layer_instances: Option<Vec<Layer>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub(super) enum LayerType {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub name: Name,
    #[serde(rename = "__type")]
    pub sort: LayerType,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u16,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub offset_y: i32,
    pub layer_def_uid: i64,
    pub int_grid_csv: Option<Vec<u32>>,
    #[serde(default)]
    pub grid_tiles: Vec<PlacedTile>,
    #[serde(default)]
    pub auto_layer_tiles: Vec<PlacedTile>,
    #[serde(default)]
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
pub(super) struct PlacedTile {
    pub px: [i32; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub name: Name,
    #[serde(rename = "__tags", default)]
    pub tags: Vec<Name>,
    /// The point that `px` places, in fractions of its size.
    #[serde(rename = "__pivot", default)]
    pub pivot: [f32; 2],
    pub iid: Option<Name>,
    pub px: [i32; 2],
    pub width: u32,
    pub height: u32,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub name: Name,
    /// Such as `Float` or `Array<Point>`.
    #[serde(rename = "__type")]
    pub sort: Name,
    #[serde(rename = "__value")]
    pub value: Value,
}
