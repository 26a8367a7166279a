//! A map's own images and where they go, packed for the page.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::json::{json, packed};
use crate::map::{Colour, ImageFile, Map, Picture, Scenery};
use crate::math::Rect;
use crate::source::Sources;

/// Positions are rounded to this many steps a pixel. scenery.js has the same number.
const STEPS_PER_PIXEL: f32 = 16.0;

/// How many of the images that are left out a note names.
const MOST_NAMED: usize = 3;

/// As `PackedScenery` in scenery.js.
#[derive(Default, Serialize)]
pub(super) struct PackedScenery {
    /// A `data:` address for each path that could be read.
    files: BTreeMap<String, String>,
    images: Vec<ImageFile>,
    pictures: Vec<Picture>,
    /// Three `i32` for each: its picture, and how far it is from the one before along x and y.
    placements: String,
    /// Two corners, and a colour.
    backgrounds: Vec<([f32; 4], Colour)>,
}

/// Nothing but a picture goes into a page, whatever file a map names.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => Some("bmp"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        _ => None,
    }
}

impl PackedScenery {
    /// At most `room` bytes of it, and notes on what is left out. `sources` has the map's files,
    /// and `images` its images.
    pub fn of(map: &Map, sources: &Sources, images: &Sources, room: usize) -> (Self, Vec<String>) {
        let undrawn =
            |why: &str| (Self::default(), vec![format!("The map's images are not drawn: {why}.")]);
        let mut scenery = match Scenery::of(map, sources) {
            Ok(scenery) if scenery.pictures.is_empty() => return Default::default(),
            Ok(scenery) => Self::without_files(scenery),
            Err(error) => return undrawn(&error.diagnostics()[0].message),
        };
        let Some(room) = room.checked_sub(json(&scenery).len()) else {
            return undrawn("there is no room for its tiles in this page");
        };
        let notes = scenery.embed(images, room);
        (if scenery.files.is_empty() { Self::default() } else { scenery }, notes)
    }

    fn without_files(Scenery { images, pictures, layers, backgrounds, .. }: Scenery) -> Self {
        let (mut bytes, mut before) = (Vec::new(), [0_i32; 2]);
        for (picture, at) in layers.into_iter().flatten() {
            let [x, y] = [at.x, at.y].map(|px| (px * STEPS_PER_PIXEL).round() as i32);
            let numbers = [picture as i32, x.wrapping_sub(before[0]), y.wrapping_sub(before[1])];
            bytes.extend(numbers.into_iter().flat_map(i32::to_le_bytes));
            before = [x, y];
        }
        let corners = |(Rect { min, max }, colour)| ([min.x, min.y, max.x, max.y], colour);
        let backgrounds = backgrounds.into_iter().map(corners).collect();
        Self { files: BTreeMap::new(), images, pictures, placements: packed(&bytes), backgrounds }
    }

    fn embed(&mut self, images: &Sources, mut room: usize) -> Vec<String> {
        let mut left_out: BTreeMap<&str, BTreeMap<&str, String>> = BTreeMap::new();
        for ImageFile { path, .. } in &self.images {
            if self.files.contains_key(path) {
                continue;
            }
            // Read afresh, it becomes no part of the run's own files, which a recording stores.
            let bytes = images.afresh().bytes(path).ok();
            let why = match bytes.as_ref().map(|bytes| (bytes, media_type(bytes))) {
                None => "not found",
                Some((_, None)) => "not PNG, JPEG, GIF, WebP or BMP",
                Some((bytes, Some(sort))) => {
                    let address =
                        format!("data:image/{sort};base64,{}", BASE64_STANDARD.encode(bytes));
                    if let Some(rest) = room.checked_sub(json(&(path, &address)).len()) {
                        room = rest;
                        self.files.insert(path.clone(), address);
                        continue;
                    }
                    "too large for this page"
                }
            };
            left_out.entry(why).or_default().insert(path, format!("`{}`", images.display(path)));
        }
        let note = |(why, paths): (&str, BTreeMap<&str, String>)| {
            let more = paths.len().saturating_sub(MOST_NAMED);
            let mut names: Vec<String> = paths.into_values().take(MOST_NAMED).collect();
            names.extend((more > 0).then(|| format!("and {more} more")));
            format!("Images left out, as they are {why}: {}.", names.join(", "))
        };
        left_out.into_iter().map(note).collect()
    }
}
