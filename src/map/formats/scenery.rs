//! Where a map's editor draws each of its images.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::math::{Rect, Vec2};

/// Red, green, blue and alpha.
pub(crate) type Colour = [u8; 4];

/// All positions are on the screen, from where the position [0, 0] is drawn.
#[derive(Default)]
pub(crate) struct Scenery {
    pub images: Vec<ImageFile>,
    pub pictures: Vec<Picture>,
    /// From the bottom up.
    pub layers: Vec<SceneryLayer>,
    /// Each room's box and colour, if it has one.
    pub backgrounds: Vec<(Rect, Colour)>,
    image_indices: BTreeMap<ImageFile, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct ImageFile {
    /// Among the map's sources.
    pub path: String,
    /// The colour that stands for transparency.
    pub transparent: Option<Colour>,
    /// What its colours are multiplied by.
    pub tint: Option<Colour>,
}

/// A part of an image, flipped, turned and stretched.
#[derive(Serialize)]
pub(crate) struct Picture {
    /// An index into [`Scenery::images`].
    pub image: usize,
    pub part: ImagePart,
    /// From the part's own pixels to offsets from where it is placed, in the order of CSS's `matrix`.
    pub matrix: [f32; 6],
    pub opacity: f32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ImagePart {
    Whole,
    /// Its x, y, width and height.
    Rect([f32; 4]),
    /// A tile of a sheet. The number of columns follows from the image, which may have grown since
    /// the map was saved.
    Tile {
        index: u32,
        size: [u32; 2],
        margin: u32,
        spacing: u32,
    },
}

/// Indices into [`Scenery::pictures`] and their positions, in the order of drawing.
pub(crate) type SceneryLayer = Vec<(u32, Vec2)>;

impl Scenery {
    /// Gives the index of a new picture. `place` takes a pixel of the part to where it is drawn.
    pub(super) fn add_picture(
        &mut self,
        image: ImageFile,
        part: ImagePart,
        opacity: f32,
        place: impl Fn(Vec2) -> Vec2,
    ) -> u32 {
        /// In pixels. Measuring over a long step keeps the rounding small.
        const STEP: f32 = 1024.0;
        let image = *self.image_indices.entry(image).or_insert_with_key(|image| {
            self.images.push(image.clone());
            self.images.len() - 1
        });
        let corner = place(Vec2::ZERO);
        let [x, y] =
            [Vec2::new(STEP, 0.0), Vec2::new(0.0, STEP)].map(|to| (place(to) - corner) / STEP);
        let matrix = [x.x, x.y, y.x, y.y, corner.x, corner.y];
        self.pictures.push(Picture { image, part, matrix, opacity });
        self.pictures.len() as u32 - 1
    }
}

/// Reads `#rrggbb` or `#aarrggbb`.
pub(super) fn colour(text: &str) -> Option<Colour> {
    text.parse().ok().map(channels)
}

pub(super) fn channels(colour: tiled::Color) -> Colour {
    [colour.red, colour.green, colour.blue, colour.alpha]
}
