//! Conforms an element as [`schema`] does, but also keeps what says how it is drawn. A value that
//! the `tiled` crate could not read is left out.

use super::element::{Element, Fault};
use super::schema;
use crate::map::formats::scenery::colour;
use crate::source::join;

/// An image's path is handed to the crate in this folder, so that it joins no other to it.
pub(in crate::map::formats::tiled) const IMAGE_FOLDER: &str = "/images:";

/// JSON's keys for an image, which are those of its owner, and the attributes that XML has for them.
const JSON_IMAGE: [(&str, &str); 4] = [
    ("image", "source"),
    ("imagewidth", "width"),
    ("imageheight", "height"),
    ("transparentcolor", "trans"),
];

fn attributes(element: &str) -> &'static [&'static str] {
    match element {
        "map" => &["backgroundcolor"],
        "layer" | "group" => &["visible", "opacity", "tintcolor"],
        "objectgroup" => &["visible", "opacity", "tintcolor", "draworder"],
        "imagelayer" => {
            &["visible", "opacity", "tintcolor", "offsetx", "offsety", "repeatx", "repeaty"]
        }
        "tileset" => &["margin", "spacing"],
        "tile" => &["x", "y"],
        "object" => &["visible", "opacity"],
        "image" => &["source", "trans"],
        _ => &[],
    }
}

/// The value as the crate wants it spelt.
fn canonical(key: &str, value: &str, file: &str) -> Option<String> {
    let is_fine = match key {
        "source" if value.is_empty() => false,
        "source" => return Some(format!("{IMAGE_FOLDER}{}", join(file, value))),
        "visible" | "repeatx" | "repeaty" => {
            return Some(u8::from(matches!(value, "1" | "true")).to_string());
        }
        "backgroundcolor" | "tintcolor" | "trans" => colour(value).is_some(),
        "draworder" => matches!(value, "index" | "topdown"),
        "opacity" | "offsetx" | "offsety" => value.parse().is_ok_and(f32::is_finite),
        _ => value.parse::<u16>().is_ok(),
    };
    is_fine.then(|| value.into())
}

/// `file` is the path of the file that holds it.
pub(super) fn conform(element: &mut Element<'_>, file: &str) -> Result<(), Fault> {
    let name = element.name.clone();
    let kept = attributes(&name).iter();
    let kept = kept.filter_map(|key| Some((*key, canonical(key, element.get(key)?, file)?)));
    let kept: Vec<_> = kept.collect();
    let order = element.take("renderorder");
    let mut children = std::mem::take(&mut element.children);
    if element.get("image").is_some() {
        let old = children.iter().position(|child| child.name == "image");
        let mut image = old.map_or(Element::new("image"), |index| children.remove(index));
        for (json, xml) in JSON_IMAGE {
            element.take(json).into_iter().for_each(|value| image.set(xml, value));
        }
        children.push(image);
    }
    schema::conform(element)?;
    kept.into_iter().for_each(|(key, value)| element.set(key, value));
    if matches!(order.as_deref(), Some("right-up" | "left-down" | "left-up")) {
        element.set("renderorder", order.unwrap_or_default());
    }
    children.retain(|child| match (name.as_str(), child.name.as_str()) {
        ("map" | "group", "imagelayer") | ("tileset" | "imagelayer", "image") => true,
        (parent, child) => schema::schema(parent).1.contains(&child),
    });
    element.children = children;
    Ok(())
}

impl<'a> super::Files<'a> {
    /// Like `new`, for maps that are to be drawn.
    pub fn with_appearance(sources: &'a crate::source::Sources) -> Self {
        let mut files = Self::new(sources);
        files.0.reader_mut().conform = conform;
        files
    }
}
