//! Small Tiled files, written here, are read as their authors would mean them.

mod formats;
mod objects;
mod refusals;
mod walls;

use crate::map::{Map, MapOptions};
use crate::source::{Result, Sources};

/// Tile 1 is plain, 2 collides, and 3 has a collision shape on its top left 16 x 8 px.
const TILESET: &str = r#"<tileset firstgid="1" name="basic" tilewidth="32" tileheight="32">
  <image source="absent.png"/>
  <tile id="0"><properties><property name="collides" type="bool" value="false"/></properties></tile>
  <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
  <tile id="2"><objectgroup><object id="1" x="0" y="0" width="16" height="8"/></objectgroup></tile>
</tileset>"#;

/// A map of 32 px tiles.
fn tmx(width: u32, height: u32, body: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="32" tileheight="32">
{body}
</map>"#
    )
}

/// A layer from CSV rows with `/` between them.
fn layer(name: &str, rows: &str) -> String {
    let height = rows.split('/').count();
    let width = rows.split([',', '/']).count() / height;
    let csv = rows.replace('/', ",\n");
    format!(
        r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#
    )
}

fn group(name: &str, objects: &str) -> String {
    format!(r#"<objectgroup name="{name}">{objects}</objectgroup>"#)
}

/// Properties from `name=value` or `name:type=value`, with `;` between them.
fn properties(list: &str) -> String {
    let one = |entry: &str| {
        let (name, value) = entry.trim().split_once('=').unwrap();
        let (name, kind) = name.split_once(':').unwrap_or((name, "string"));
        format!(r#"<property name="{name}" type="{kind}" value="{value}"/>"#)
    };
    format!("<properties>{}</properties>", list.split(';').map(one).collect::<String>())
}

/// A tileset whose tiles, from 1, have these properties.
fn tileset(tiles: &[&str]) -> String {
    let tile =
        |(id, list): (usize, &&str)| format!(r#"<tile id="{id}">{}</tile>"#, properties(list));
    let tiles: String = tiles.iter().enumerate().map(tile).collect();
    format!(r#"<tileset firstgid="1" name="set" tilewidth="32" tileheight="32">{tiles}</tileset>"#)
}

/// Loads the first file.
fn load(files: &[(&str, &str)], options: &MapOptions) -> Result<Map> {
    let sources =
        files.iter().fold(Sources::new(), |sources, (path, text)| sources.with(path, text));
    Map::load(&sources, files[0].0, options)
}

fn read(map: &str, options: &MapOptions) -> Map {
    load(&[("map.tmx", map)], options).unwrap()
}

fn picture(map: &Map) -> String {
    map.grid.rows().join(" ")
}

fn drawn(map: &str) -> String {
    picture(&read(map, &MapOptions::default()))
}

fn cells_of(size: f32) -> MapOptions {
    MapOptions { cell_size: Some(size), ..MapOptions::default() }
}

fn solid(names: &[&str]) -> MapOptions {
    MapOptions {
        solid_layers: Some(names.iter().map(|name| name.to_string()).collect()),
        ..MapOptions::default()
    }
}
