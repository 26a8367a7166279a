//! Where LDtk draws a project's backgrounds and tiles.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::map::formats::json::parse_json;
use crate::map::formats::paint::scaled;
use crate::map::formats::scenery::{ImageFile, ImagePart, Scenery, colour};
use crate::math::{Rect, Vec2};
use crate::source::{Result, Sources, join};

/// A project, or one of its worlds.
#[derive(Deserialize)]
struct World {
    #[serde(default)]
    defs: Definitions,
    #[serde(default)]
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tileset {
    uid: i64,
    tile_grid_size: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    world_depth: i32,
    px_wid: f32,
    px_hei: f32,
    #[serde(rename = "__bgColor")]
    colour: String,
    bg_rel_path: Option<String>,
    #[serde(rename = "__bgPos")]
    background: Option<Background>,
    external_rel_path: Option<String>,
    /// From the top down.
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Background {
    top_left_px: [f32; 2],
    scale: [f32; 2],
    crop_rect: [f32; 4],
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Layer {
    visible: Option<bool>,
    #[serde(rename = "__opacity")]
    opacity: Option<f32>,
    #[serde(rename = "__gridSize")]
    grid_size: f32,
    #[serde(rename = "__pxTotalOffsetX")]
    offset_x: f32,
    #[serde(rename = "__pxTotalOffsetY")]
    offset_y: f32,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<i64>,
    #[serde(rename = "__tilesetRelPath")]
    image: Option<String>,
    grid_tiles: Vec<Tile>,
    auto_layer_tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tile {
    px: [f32; 2],
    src: [u32; 2],
    /// Bit 0 flips it across, and bit 1 upside down.
    #[serde(rename = "f")]
    flips: u8,
    #[serde(rename = "a")]
    opacity: Option<f32>,
}

/// Draws each level at the next of `origins`, in the order in which the reader makes rooms.
pub fn draw(
    sources: &Sources,
    path: &str,
    origins: &mut impl Iterator<Item = Vec2>,
    scenery: &mut Scenery,
) -> Result<()> {
    let World { defs, levels, worlds } = parse_json(&sources.text(path)?, "LDtk")?;
    let mut painter = Painter { path, defs, scenery };
    for mut levels in [levels].into_iter().chain(worlds.into_iter().map(|world| world.levels)) {
        levels.sort_by_key(|level| (level.world_depth != 0, level.world_depth));
        for (mut level, origin) in levels.into_iter().zip(&mut *origins) {
            if let (None, Some(file)) = (&level.layer_instances, &level.external_rel_path) {
                level = parse_json(&sources.text(&join(path, file))?, "LDtk")?;
            }
            painter.level(&level, origin);
        }
    }
    Ok(())
}

struct Painter<'a> {
    /// The project's, from which those of images start.
    path: &'a str,
    defs: Definitions,
    scenery: &'a mut Scenery,
}

impl Painter<'_> {
    fn image(&self, relative: &str) -> ImageFile {
        ImageFile { path: join(self.path, relative), transparent: None, tint: None }
    }

    fn level(&mut self, level: &Level, origin: Vec2) {
        let bounds = Rect::new(origin.x, origin.y, level.px_wid, level.px_hei);
        self.scenery.backgrounds.extend(colour(&level.colour).map(|colour| (bounds, colour)));
        if let Some((file, at)) = level.bg_rel_path.as_ref().zip(level.background.as_ref()) {
            let (image, part) = (self.image(file), ImagePart::Rect(at.crop_rect));
            let picture =
                self.scenery.add_picture(image, part, 1.0, |it| scaled(it, at.scale.into()));
            self.scenery.layers.push(vec![(picture, origin + at.top_left_px.into())]);
        }
        for layer in level.layer_instances.iter().flatten().rev() {
            if let Some(file) = layer.image.as_ref().filter(|_| layer.visible != Some(false)) {
                self.layer(layer, &self.image(file), origin);
            }
        }
    }

    fn layer(&mut self, layer: &Layer, image: &ImageFile, origin: Vec2) {
        let tileset = self.defs.tilesets.iter().find(|it| Some(it.uid) == layer.tileset);
        let side = tileset.map(|it| it.tile_grid_size).filter(|side| *side > 0.0);
        let side = side.unwrap_or(layer.grid_size);
        let corner = origin + Vec2::new(layer.offset_x, layer.offset_y);
        let mut pictures = BTreeMap::new();
        let tiles = layer.auto_layer_tiles.iter().chain(&layer.grid_tiles).map(|tile| {
            let opacity = layer.opacity.unwrap_or(1.0) * tile.opacity.unwrap_or(1.0);
            let flip =
                |along: f32, bit: u8| if tile.flips & bit == 0 { along } else { side - along };
            let picture =
                pictures.entry((tile.src, tile.flips, opacity.to_bits())).or_insert_with(|| {
                    let part =
                        ImagePart::Rect([tile.src[0] as f32, tile.src[1] as f32, side, side]);
                    let place = |at: Vec2| Vec2::new(flip(at.x, 1), flip(at.y, 2));
                    self.scenery.add_picture(image.clone(), part, opacity, place)
                });
            (*picture, corner + tile.px.into())
        });
        let tiles = tiles.collect();
        self.scenery.layers.push(tiles);
    }
}
