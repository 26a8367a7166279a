//! Tiled's JSON, as the elements that its XML would have.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::element::Element;

type Object = Map<String, Value>;

/// The keys for which `null` can only mean that there is none.
const NULLABLE: [&str; 9] =
    ["name", "type", "class", "template", "source", "gid", "encoding", "compression", "infinite"];

/// A file, a layer or a chunk. Layer data is kept apart: as a `Value`, a tile takes 32 bytes.
#[derive(serde::Deserialize)]
#[serde(expecting = "an object, as Tiled writes")]
pub(super) struct JsonNode {
    layers: Option<Vec<JsonNode>>,
    chunks: Option<Vec<JsonNode>>,
    data: Option<Data>,
    #[serde(flatten)]
    rest: Object,
}

#[derive(Default)]
struct Data {
    base64: String,
    gids: Vec<u32>,
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Data {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of tile ids, or base64 text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self { base64: text.into(), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(gid) = items.next_element()? {
            self.gids.push(gid);
        }
        Ok(self)
    }
}

impl JsonNode {
    /// The root of a file. Old versions of Tiled wrote no `type`, so its keys tell what it is.
    pub fn into_root(self) -> Element<'static> {
        let file = &self.rest;
        if let Some(layers) = self.layers {
            let mut map = element("map", file);
            map.children.extend(objects(file, "tilesets").map(tileset));
            map.children.extend(layers.into_iter().map(Self::into_layer));
            map
        } else if let Some(shape) = member(file, "object") {
            let children = member(file, "tileset").map(tileset).into_iter().chain([object(shape)]);
            Element { children: children.collect(), ..Element::new("template") }
        } else if file.contains_key("tilewidth") && !file.contains_key("orientation") {
            tileset(file)
        } else {
            Element::new("JSON file of another kind")
        }
    }

    fn into_layer(self) -> Element<'static> {
        let mut layer = match self.rest.get("type").and_then(Value::as_str) {
            Some("objectgroup") => return object_group(&self.rest),
            Some("group") => element("group", &self.rest),
            Some("imagelayer") => element("imagelayer", &self.rest),
            _ => element("layer", &self.rest),
        };
        layer.children.extend(self.layers.into_iter().flatten().map(Self::into_layer));
        let mut data = with_data(Element::new("data"), self.data);
        for key in ["encoding", "compression"] {
            data.attributes.extend(layer.take(key).map(|value| (key.into(), value)));
        }
        let chunks = self.chunks.into_iter().flatten();
        data.children
            .extend(chunks.map(|chunk| with_data(element("chunk", &chunk.rest), chunk.data)));
        layer.children.push(data);
        layer
    }
}

fn with_data(element: Element<'static>, data: Option<Data>) -> Element<'static> {
    let Data { base64, gids } = data.unwrap_or_default();
    Element { text: base64.into(), gids, ..element }
}

fn member<'a>(parent: &'a Object, key: &str) -> Option<&'a Object> {
    parent.get(key)?.as_object()
}

fn objects<'a>(parent: &'a Object, key: &str) -> impl Iterator<Item = &'a Object> {
    parent.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object)
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// An element with the object's plain values as attributes, and its custom properties.
fn element(name: &str, from: &Object) -> Element<'static> {
    // A number that is `null` or a list is kept, so that it is refused and not taken for 0.
    let attributes = from.iter().filter_map(|(key, value)| {
        let misfit = match value {
            _ if NULLABLE.contains(&key.as_str()) => None,
            Value::Null => Some("null"),
            Value::Array(_) => Some("[...]"),
            _ => Some("{...}"),
        };
        Some((key.into(), plain(value).or(misfit.map(String::from))?))
    });
    let children = from.get("properties").map(properties).into_iter().collect();
    Element { attributes: attributes.collect(), children, ..Element::new(name) }
}

/// A list of `{ name, type, value }`, or values by name: a class's members, or any properties
/// before Tiled 1.2.
fn properties(from: &Value) -> Element<'static> {
    let listed = from.as_array().into_iter().flatten().map(|entry| {
        let name = entry["name"].as_str().unwrap_or_default();
        (name, declared("property", entry))
    });
    let by_name = from.as_object().into_iter().flatten();
    let by_name = by_name.map(|(name, value)| (name.as_str(), property("property", None, value)));
    let children = listed.chain(by_name).map(|(name, mut property)| {
        property.set("name", name);
        property
    });
    Element { children: children.collect(), ..Element::new("properties") }
}

/// A property or an item that comes with its type.
fn declared(tag: &str, entry: &Value) -> Element<'static> {
    let mut element = property(tag, entry["type"].as_str(), &entry["value"]);
    let class = entry["propertytype"].as_str().or(entry["propertyType"].as_str());
    element.set("propertytype", class.unwrap_or_default());
    element
}

fn property(tag: &str, kind: Option<&str>, value: &Value) -> Element<'static> {
    let mut element = Element::new(tag);
    let evident = match value {
        Value::Object(_) => {
            element.children.push(properties(value));
            "class"
        }
        Value::Array(items) => {
            element.children.extend(items.iter().map(|item| match item.get("value") {
                Some(_) => declared("item", item),
                None => property("item", None, item),
            }));
            "list"
        }
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "int",
        Value::String(_) | Value::Null => "string",
    };
    element.set("type", kind.unwrap_or(evident));
    element.set("value", plain(value).unwrap_or_default());
    element
}

fn tileset(from: &Object) -> Element<'static> {
    let mut tileset = element("tileset", from);
    for part in ["tileoffset", "grid"] {
        tileset.children.extend(member(from, part).map(|keys| element(part, keys)));
    }
    tileset.children.extend(objects(from, "tiles").map(tile));
    // Before Tiled 1.2, tiles and their properties were two objects keyed by id.
    let mut old = member(from, "tiles").cloned().unwrap_or_default();
    for (id, properties) in member(from, "tileproperties").into_iter().flatten() {
        if let Value::Object(tile) = old.entry(id).or_insert(Object::new().into()) {
            tile.insert("properties".into(), properties.clone());
        }
    }
    for (id, old_tile) in &old {
        tileset.children.extend(old_tile.as_object().map(tile).map(|mut tile| {
            tile.set("id", id);
            tile
        }));
    }
    tileset
}

fn tile(from: &Object) -> Element<'static> {
    let mut tile = element("tile", from);
    let sizes = [("width", "imagewidth"), ("height", "imageheight")];
    let attributes =
        sizes.iter().filter_map(|&(to, key)| Some((to.into(), tile.take(key)?))).collect();
    tile.children.push(Element { attributes, ..Element::new("image") });
    tile.children.extend(member(from, "objectgroup").map(object_group));
    tile
}

fn object_group(from: &Object) -> Element<'static> {
    let mut group = element("objectgroup", from);
    group.children.extend(objects(from, "objects").map(object));
    group
}

fn object(from: &Object) -> Element<'static> {
    let mut object = element("object", from);
    for shape in ["ellipse", "capsule", "point", "text", "polygon", "polyline"] {
        if from.get(shape).is_some_and(|value| !value.is_null() && *value != false) {
            let points = from[shape].as_array().into_iter().flatten();
            let points: Vec<_> = points.map(|at| format!("{},{}", at["x"], at["y"])).collect();
            let mut shape = Element::new(shape);
            shape.set("points", points.join(" "));
            object.children.push(shape);
        }
    }
    object
}
