//! What cannot be read is refused with its cause, before it can use much time or memory.

use super::formats::packed;
use super::*;

#[track_caller]
fn assert_refused(files: &[(&str, &str)], options: &MapOptions, saying: &[&str]) {
    let error = load(files, options).expect_err("it was read").to_string();
    assert!(saying.iter().all(|words| error.contains(words)), "{error}");
}

#[track_caller]
fn refused(map: &str, saying: &[&str]) {
    assert_refused(&[("map.tmx", map)], &MapOptions::default(), saying);
}

#[test]
fn other_orientations_are_refused_by_name() {
    for orientation in ["oblique", "shifted"] {
        refused(
            &tmx(1, 1, "").replace("orthogonal", orientation),
            &[&format!("it is {orientation}"), "map.tmx:1"],
        );
    }
}

#[test]
fn a_map_with_nothing_solid_lists_its_layers() {
    let map = tmx(1, 1, &(layer("Ground", "1") + &group("Things", "")));
    refused(&map, &["`Ground`, `Things`", "solid_layers = []", "map.tmx"]);
    assert_refused(&[("map.tmx", &map)], &solid(&["grund"]), &["did you mean `Ground`"]);
}

#[test]
fn a_missing_or_mistaken_file_is_named() {
    let map = tmx(1, 1, r#"<tileset firstgid="1" source="../art/lost.tsx"/>"#);
    refused(&map, &["cannot read `../art/lost.tsx`", "map.tmx:2"]);
    refused(TILESET, &["expected a Tiled map, but this is a tileset"]);
    refused("{ \"layers\": [\n{ \"data\": [1, -2] }] }", &["map.tmx:2"]);
    assert_refused(
        &[("a.world", r#"{ "maps": [{ "fileName": "b.tmx" }] }"#)],
        &solid(&[]),
        &["b.tmx"],
    );
}

#[test]
fn a_map_past_the_size_limit_is_refused() {
    refused(&tmx(900_000, 900_000, ""), &["900000 x 900000", "4096"]);
    refused(
        &tmx(1, 1, &layer("walls", "1").replace("width=\"1\"", "width='900000'")),
        &["`walls`", "4096"],
    );
    assert_refused(&[("map.tmx", &tmx(200, 1, ""))], &cells_of(1.0), &["6400 x 32", "`cell_size`"]);
    assert_refused(&[("map.tmx", &tmx(1, 1, ""))], &cells_of(0.0), &["1 to 4096 px"]);
}

#[test]
fn layer_data_must_be_as_long_as_the_layer() {
    let with = |gids: &[u32]| {
        let data =
            format!("<data encoding='base64' compression='zlib'>{}</data>", packed(gids, "zlib"));
        tmx(2, 2, &format!("<layer name='walls' width='2' height='2'>{data}</layer>"))
    };
    refused(&with(&[1; 3]), &["4 tiles, but its data holds 3"]);
    refused(&with(&[0; 50_000]), &["holds more"]);
    refused(&tmx(2, 1, &layer("walls", "1,x")), &["tile 2", "\"x\""]);
}

#[test]
fn a_huge_tile_count_costs_nothing() {
    let tileset = TILESET.replace("name=\"basic\"", "tilecount='4000000000'");
    assert_eq!(drawn(&tmx(1, 1, &(tileset + &layer("ground", "2")))), "#");
}

#[test]
fn files_that_refer_to_themselves_are_refused() {
    let map = tmx(1, 1, &group("a", r#"<object template="a.tx"/>"#));
    let direct = r#"<template><object template="b/../a.tx"/></template>"#;
    assert_refused(
        &[("map.tmx", &map), ("a.tx", direct)],
        &solid(&[]),
        &["refers to itself", "a.tx"],
    );
    let template =
        r#"<template><tileset firstgid="1" source="a.tsx"/><object gid="1"/></template>"#;
    let tileset = TILESET.replace("<object ", "<object template='a.tx' ");
    assert_refused(
        &[("map.tmx", &map), ("a.tx", template), ("a.tsx", &tileset)],
        &solid(&[]),
        &["refers to itself"],
    );
    refused(&tmx(1, 1, &"<group>".repeat(100_000)), &["nest over"]);
}

#[test]
fn a_bad_value_is_reported_with_its_owner() {
    refused(
        &tmx(1, 1, &group("a", r#"<object name="well" x="NaN"/>"#)),
        &["`well`", "`x`", "map.tmx:2"],
    );
    refused(
        &tmx(1, 1, &(tileset(&["cost:int=-1"]) + &layer("mud", "1"))),
        &["tile 0 of the tileset `set`", "-1"],
    );
    let lost =
        format!(r#"<object id="1" type="npc">{}</object>"#, properties("waypoints:object=8"));
    assert_refused(
        &[("map.tmx", &tmx(1, 1, &group("a", &lost)))],
        &solid(&[]),
        &["refers to object 8"],
    );
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    let map = tmx(2, 1, &(TILESET.to_owned() + &layer("ground", "2,3")));
    for end in 0..map.len() {
        refused(&map[..end], &["map.tmx"]);
    }
}
