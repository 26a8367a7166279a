//! Every way that Tiled can store a map gives the same grid.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::*;
use crate::math::Vec2;

pub(super) fn packed(gids: &[u32], compression: &str) -> String {
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast()).write_all(&bytes).unwrap(),
        "zstd" => out = zstd::encode_all(&bytes[..], 1).unwrap(),
        _ => out = bytes,
    }
    base64::engine::general_purpose::STANDARD.encode(out)
}

fn tmj(tilesets: &str, layers: &str) -> String {
    format!(
        r#"{{ "width": 3, "height": 1, "tilewidth": 32, "tileheight": 32, "orientation": "orthogonal",
              "tilesets": [{tilesets}], "layers": [{layers}] }}"#
    )
}

fn json_layer(name: &str, data: &str) -> String {
    format!(r#"{{ "type": "tilelayer", "name": "{name}", "width": 3, "height": 1, {data} }}"#)
}

#[test]
fn every_encoding_of_a_layer_is_read_in_xml_and_in_json() {
    let xml = |data: &str| {
        drawn(&tmx(3, 1, &format!(r#"<layer name="walls" width="3" height="1">{data}</layer>"#)))
    };
    let json = |data: &str| drawn(&tmj("", &json_layer("walls", data)));
    for compression in ["", "zlib", "gzip", "zstd"] {
        let text = packed(&[7, 0, 0x8000_0001], compression);
        assert_eq!(
            xml(&format!("<data encoding='base64' compression='{compression}'>\n {text}\n</data>")),
            "#.#"
        );
        assert_eq!(
            json(&format!(
                r#""encoding": "base64", "compression": "{compression}", "data": "{text}""#
            )),
            "#.#"
        );
    }
    assert_eq!(xml("<data encoding='csv'>\r\n7, 0,\r\n1\r\n</data>"), "#.#");
    assert_eq!(xml(r#"<data> <tile gid="7"/> <tile/> <tile gid="1"></tile> </data>"#), "#.#");
    assert_eq!(json(r#""data": [7, 0, 2147483649]"#), "#.#");
}

#[test]
fn json_from_before_tiled_1_2_is_read() {
    let old = r#"{ "firstgid": 1, "tilewidth": 32, "tileheight": 32, "image": "a.png",
        "tileproperties": { "0": { "solid": "true" }, "1": { "solid": false } },
        "tiles": { "2": { "objectgroup": { "objects": [{ "x": 0, "y": 0, "width": 9, "height": 9 }] } } } }"#;
    assert_eq!(drawn(&tmj(old, &json_layer("ground", r#""data": [1, 2, 3]"#))), "#.#");
}

#[test]
fn tilesets_and_templates_of_either_syntax_mix_and_all_reach_the_bundle() {
    let objects = r#"{ "type": "objectgroup", "name": "props",
        "objects": [{ "id": 1, "template": "../kit/crate.tx", "x": 64, "y": 32 }] }"#;
    let layers = format!("{}, {objects}", json_layer("ground", r#""data": [5, 0, 0]"#));
    let sources = Sources::new()
        .with("maps/a.tmj", tmj(r#"{ "firstgid": 4, "source": "..\\kit\\basic.tsx" }"#, &layers))
        .with("kit/basic.tsx", TILESET)
        .with("kit/crate.tx", r#"<template><tileset firstgid="1" source="props.tsj"/><object gid="1"/></template>"#)
        .with(
            "kit/props.tsj",
            r#"{ "tilewidth": 64, "tileheight": 64, "tiles": [{ "id": 0, "image": "crate.png", "imagewidth": 32,
                 "imageheight": 32, "objectgroup": { "objects": [{ "template": "box.tj", "x": 4, "y": 4 }] } }] }"#,
        )
        .with("kit/box.tj", r#"{ "object": { "width": 20, "height": 20 } }"#);
    let load = |sources: &Sources| {
        picture(&Map::load(sources, "maps/a.tmj", &MapOptions::default()).unwrap())
    };
    assert_eq!(load(&sources), "#.#");
    assert_eq!(load(&Sources::stored(sources.bundle())), "#.#");
}

#[test]
fn an_infinite_map_keeps_its_pixel_coordinates() {
    let body = r#"<layer name="walls"><data encoding="csv">
        <chunk x="-4" y="-2" width="4" height="2">0,0,1,0,0,0,0,0</chunk>
        <chunk x="0" y="0" width="2" height="2">1,0,0,0</chunk></data></layer>"#;
    let map =
        read(&tmx(900_000, 9, body).replace("<map ", "<map infinite='1' "), &MapOptions::default());
    assert_eq!(picture(&map), "#.. ... ..#");
    assert_eq!(map.grid.bounds().min, Vec2::new(-64.0, -64.0));
}

#[test]
fn offsets_of_groups_and_hidden_layers_add_up() {
    let inner =
        layer("Collision", "1,0,0/0,0,0").replace("<layer", "<layer visible='0' offsetx='32'");
    let body = format!(
        "<group name='a' offsetx='32'><group name='b' offsety='32'>{inner}</group></group>"
    );
    assert_eq!(drawn(&tmx(3, 2, &body)), "... ..#");
}

#[test]
fn tiles_that_are_not_square_are_split_into_square_cells() {
    let map =
        tmx(2, 2, &layer("walls", "1,0/0,1")).replace(r#"tileheight="32""#, r#"tileheight="16""#);
    let map = read(&map, &MapOptions::default());
    assert_eq!(picture(&map), "##.. ..##");
    assert_eq!(map.places.point(&crate::Place::Tile(1, 1)), Ok(Vec2::new(48.0, 24.0)));
}

#[test]
fn a_world_joins_its_rooms_and_closes_the_space_between_them() {
    let room = tmx(
        2,
        1,
        &(layer("walls", "1,0") + &group("marks", r#"<object id="1" name="exit" x="40" y="8"/>"#)),
    );
    let listed = r#"{ "maps": [{ "fileName": "r/0_0.tmx", "x": -64, "y": 0 }, { "fileName": "r/1_1.tmx", "x": 0, "y": 32 }] }"#;
    let matched = r#"{ "patterns": [{ "regexp": "(\\d+)_(\\d+)\\.tmx", "multiplierX": 64, "multiplierY": 32, "offsetX": -64 }] }"#;
    for world in [("a.world", listed), ("r/a.world", matched)] {
        let map =
            load(&[world, ("r/0_0.tmx", &room), ("r/1_1.tmx", &room)], &MapOptions::default())
                .unwrap();
        assert_eq!(picture(&map), "#.## ###.");
        assert_eq!(map.places.feature("0_0/exit").unwrap().point, Vec2::new(-24.0, 8.0));
        assert_eq!(map.places.feature("1_1/exit").unwrap().point, Vec2::new(40.0, 40.0));
    }
}

#[test]
fn a_pattern_that_is_malformed_or_too_large_is_refused() {
    for regexp in ["(", "((a{999}){999}){999}"] {
        let world = format!(r#"{{ "patterns": [{{ "regexp": "{regexp}" }}] }}"#);
        let error = load(&[("a.world", &world)], &MapOptions::default()).unwrap_err();
        assert!(error.to_string().contains("`regexp` is wrong"), "{error}");
    }
}
