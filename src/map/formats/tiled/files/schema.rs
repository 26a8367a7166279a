//! Cuts an element down to what matters here and checks it, so that the `tiled` crate meets
//! nothing that it would reject without a line number, or trust and crash on.

use super::element::{Element, Fault};
use crate::map::formats::locate::Step;
use crate::map::grid::MAX_PIXELS;

/// The crate drops a tileset's `<grid>`, so an isometric one becomes this property: `WIDTH,HEIGHT`.
pub(in crate::map::formats::tiled) const ISOMETRIC_GRID: &str = "npcsim:grid";

/// What an attribute must hold.
#[derive(Clone, Copy)]
pub(super) enum Holds {
    Text,
    /// A whole number that is not negative.
    Id,
    /// A whole number of pixels that is not negative.
    Size,
    /// A whole number of pixels.
    Shift,
    /// Any number of pixels or degrees.
    Number,
    Points,
    OneOf(&'static [&'static str]),
}

use Holds::{Id, Number, OneOf, Points, Shift, Size, Text};

pub(super) type Attributes = &'static [(&'static str, Holds)];

const LAYERS: &[&str] = &["properties", "tileset", "layer", "objectgroup", "group"];
const ALIGNMENTS: &[&str] = &[
    "unspecified",
    "topleft",
    "top",
    "topright",
    "left",
    "center",
    "right",
    "bottomleft",
    "bottom",
    "bottomright",
];
const MAP: Attributes = &[
    ("width", Id),
    ("height", Id),
    ("tilewidth", Size),
    ("tileheight", Size),
    ("orientation", Text),
];
const STAGGERED_MAP: Attributes = &[
    ("staggeraxis", OneOf(&["x", "y"])),
    ("staggerindex", OneOf(&["odd", "even"])),
    ("hexsidelength", Size),
];
const LAYER: Attributes = &[
    ("name", Text),
    ("type", Text),
    ("offsetx", Number),
    ("offsety", Number),
    ("parallaxx", Number),
    ("parallaxy", Number),
];
const TILESET: Attributes = &[
    ("firstgid", Id),
    ("source", Text),
    ("name", Text),
    ("type", Text),
    ("tilewidth", Size),
    ("tileheight", Size),
    ("tilerendersize", OneOf(&["tile", "grid"])),
    ("fillmode", OneOf(&["stretch", "preserve-aspect-fit"])),
    ("objectalignment", OneOf(ALIGNMENTS)),
];
const OBJECT: Attributes = &[
    ("id", Id),
    ("gid", Id),
    ("name", Text),
    ("type", Text),
    ("template", Text),
    ("x", Number),
    ("y", Number),
    ("width", Number),
    ("height", Number),
    ("rotation", Number),
];

/// The attributes and the children that are kept.
pub(super) fn schema(element: &str) -> (Attributes, &'static [&'static str]) {
    match element {
        "map" => (MAP, LAYERS),
        "group" => (LAYER, LAYERS),
        "layer" => (LAYER, &["properties"]),
        "objectgroup" => (LAYER, &["properties", "object"]),
        "tileset" => (TILESET, &["properties", "tile", "tileoffset"]),
        "tileoffset" => (&[("x", Shift), ("y", Shift)], &[]),
        "tile" => (
            &[("id", Id), ("type", Text), ("width", Size), ("height", Size)],
            &["properties", "image", "objectgroup"],
        ),
        "image" => (&[("width", Size), ("height", Size)], &[]),
        "template" => (&[], &["tileset", "object"]),
        "object" => {
            (OBJECT, &["properties", "ellipse", "capsule", "point", "text", "polygon", "polyline"])
        }
        "polygon" | "polyline" => (&[("points", Points)], &[]),
        "properties" => (&[], &["property"]),
        "property" | "item" => (
            &[("name", Text), ("type", Text), ("propertytype", Text), ("value", Text)],
            &["properties", "item"],
        ),
        _ => (&[], &[]),
    }
}

/// Conforms one element. Its children are the caller's to visit.
pub(super) fn conform(element: &mut Element<'_>) -> Result<(), Fault> {
    let more = match element.name.as_str() {
        "map" => orientation(element)?,
        "tileset" => keep_grid(element).map(|()| &[][..])?,
        _ => &[],
    };
    // `type` was called `class` in Tiled 1.9, and still is on layers, where JSON has both.
    let class = element.take("class").filter(|class| !class.is_empty());
    if class.is_some()
        || matches!(element.name.as_str(), "layer" | "objectgroup" | "group" | "tileset")
    {
        element.set("type", class.unwrap_or_default());
    }
    let (attributes, children) = schema(&element.name);
    let mut kept = Vec::with_capacity(attributes.len());
    for &(key, holds) in attributes.iter().chain(more) {
        let Some(value) = element.get(key) else { continue };
        let wrong = |wanted| {
            // What JSON holds in place of a number is not text, so it gets no quotes.
            let is_misfit = element.at.is_none() && matches!(value, "null" | "[...]" | "{...}");
            let shown = if is_misfit { value.into() } else { format!("{value:?}") };
            let Fault { problem, at, .. } =
                element.fault(format!("`{key}` is {shown}, not {wanted}"));
            let help = format!("correct `{key}` in the file, or in the tool that wrote it");
            Fault { problem: problem.help(help).into(), at, trail: vec![Step::any(key)] }
        };
        kept.push((key.into(), canonical(value, holds).map_err(wrong)?));
    }
    element.attributes = kept;
    element.children.retain(|child| children.contains(&child.name.as_str()));
    complete(element)
}

/// Checks a map's orientation, and gives the further attributes that it uses.
fn orientation(map: &mut Element<'_>) -> Result<Attributes, Fault> {
    let orientation = map.get("orientation").unwrap_or("orthogonal").to_lowercase();
    map.set("orientation", &orientation);
    match orientation.as_str() {
        "orthogonal" | "isometric" => Ok(&[]),
        "staggered" | "hexagonal" => Ok(STAGGERED_MAP),
        other => Err(map.fault(format!(
            "it is {other}, and only orthogonal, isometric, staggered and hexagonal maps can be read"
        ))),
    }
}

fn keep_grid(tileset: &mut Element<'_>) -> Result<(), Fault> {
    let is_isometric =
        |it: &&Element<'_>| it.name == "grid" && it.get("orientation") == Some("isometric");
    let Some(grid) = tileset.children.iter().find(is_isometric) else { return Ok(()) };
    let mut property = Element::new("property");
    property.set("name", ISOMETRIC_GRID);
    property
        .set("value", format!("{},{}", grid.whole::<u16>("width")?, grid.whole::<u16>("height")?));
    match tileset.children.iter_mut().rfind(|child| child.name == "properties") {
        Some(properties) => properties.children.push(property),
        None => tileset
            .children
            .push(Element { children: vec![property], ..Element::new("properties") }),
    }
    Ok(())
}

/// The value as the `tiled` crate wants it spelt, or else what it should have been.
fn canonical(value: &str, holds: Holds) -> Result<String, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let whole = |least: f64, most: f64| {
        let fits = |number: &f64| number.fract() == 0.0 && (least..=most).contains(number);
        let found = number(value).filter(fits).map(|number| (number as i64).to_string());
        found.ok_or_else(|| format!("a whole number from {least} to {most}"))
    };
    let in_range = |text: &str| number(text).is_some_and(|number| number.abs() <= MAX_PIXELS);
    match holds {
        Text => Ok(value.into()),
        Id => whole(0.0, u32::MAX.into()),
        Size => whole(0.0, MAX_PIXELS),
        Shift => whole(-MAX_PIXELS, MAX_PIXELS),
        Number if in_range(value) => Ok(value.trim().into()),
        Number => Err(format!("a number from -{MAX_PIXELS} to {MAX_PIXELS}")),
        Points => {
            let points: Vec<&str> = value.split_whitespace().collect();
            let is_point =
                |text: &&str| text.split_once(',').is_some_and(|(x, y)| in_range(x) && in_range(y));
            let joined = if points.is_empty() { "0,0".into() } else { points.join(" ") };
            points
                .iter()
                .all(is_point)
                .then_some(joined)
                .ok_or_else(|| "points such as \"0,0 64,0\"".into())
        }
        OneOf(choices) if choices.contains(&value) => Ok(value.into()),
        OneOf(choices) => Err(format!("one of {}", choices.join(", "))),
    }
}

/// Supplies what the `tiled` crate insists on, though old or generated files leave it out.
fn complete(element: &mut Element<'_>) -> Result<(), Fault> {
    let (required, defaults): (&[&str], &[(&str, &str)]) = match element.name.as_str() {
        "map" => (&["width", "height", "tilewidth", "tileheight"], &[("version", "1.0")]),
        "layer" => (&[], &[("width", "0"), ("height", "0")]),
        // The crate allocates for `tilecount`, and only tiles with something to say are needed.
        "tileset" if element.get("source").is_none() => {
            (&["tilewidth", "tileheight"], &[("tilecount", "0"), ("columns", "0")])
        }
        "tile" => (&["id"], &[]),
        "tileoffset" => (&[], &[("x", "0"), ("y", "0")]),
        "image" => (&[], &[("source", ""), ("width", "0"), ("height", "0")]),
        "polygon" | "polyline" => (&[], &[("points", "0,0")]),
        "property" | "item" => return complete_property(element),
        _ => return Ok(()),
    };
    required.iter().try_for_each(|key| element.whole::<u32>(key).map(drop))?;
    for (key, value) in defaults {
        if element.get(key).is_none() {
            element.set(key, value);
        }
    }
    Ok(())
}

fn complete_property(property: &mut Element<'_>) -> Result<(), Fault> {
    let value = property.take("value").unwrap_or_else(|| property.text.to_string());
    let kind = property.take("type").unwrap_or_default();
    let tidy = value.trim().to_lowercase();
    // The crate's numbers have 32 bits, so longer ones pass through it as the names of files.
    let digits = match tidy.parse::<i64>() {
        Ok(whole) if kind == "int" => Some(whole.to_string()),
        _ => tidy.parse().ok().filter(|n: &f64| n.is_finite()).map(|n| format!("{n:?}")),
    };
    let (kind, value) = match (kind.as_str(), tidy.as_str()) {
        ("bool", "true" | "1") => ("bool", "true"),
        ("bool", "false" | "0" | "") => ("bool", "false"),
        ("int", number) if number.parse::<i32>().is_ok() => ("int", number),
        ("int" | "float", _) if digits.is_some() => ("file", digits.as_deref().unwrap_or_default()),
        ("object", id) if id.parse::<u32>().is_ok() => ("object", id),
        ("bool" | "int" | "float" | "object", _) => {
            return Err(property.fault(format!("{value:?} is not of its type, {kind}")));
        }
        (nested @ ("class" | "list"), _) => (nested, ""),
        _ => ("string", value.as_str()),
    };
    property.set("type", kind);
    property.set("value", value);
    if property.get("name").is_none() {
        property.set("name", "");
    }
    Ok(())
}
