//! What Tiled's shapes, classes, projects and layers mean.

use npcsim::map::{Faces, MapOptions, TileKind};
use npcsim::{Rect, Value, Vec2};
use serde_json::json;

use crate::support::*;

fn shaped(id: u32, tile: &str, shapes: &[(&str, &str)]) -> String {
    let shape = |(attributes, list): &(&str, &str)| {
        let list = if list.is_empty() { String::new() } else { properties(list) };
        format!("<object {attributes} width='32' height='32'>{list}</object>")
    };
    let shapes: String = shapes.iter().map(shape).collect();
    format!("<tile id='{id}' {tile}><objectgroup>{shapes}</objectgroup></tile>")
}

fn with(id: u32, tile: &str, list: &str) -> String {
    format!("<tile id='{id}' {tile}>{}</tile>", properties(list))
}

#[test]
fn a_collision_shape_has_its_own_class_and_properties_on_a_layer_and_as_an_object() {
    let tiles = tileset(
        &[
            shaped(1, "", &[("", "collides:bool=false")]),
            shaped(2, "", &[("", "isSensor:bool=true")]),
            shaped(3, "", &[("type='sensor'", "")]),
            shaped(4, "", &[("", "one_way:bool=true")]),
            shaped(5, "", &[("class='platform'", "")]),
            shaped(6, "type='platform'", &[("", "")]),
            shaped(7, "", &[("", "sensor=true"), ("", "")]),
            shaped(8, "type='ladder'", &[("", "")]),
        ]
        .concat(),
    );
    let wanted = "#...===#|";
    assert_eq!(picture(&read(&tmx(9, 1, &(tiles.clone() + &layer("", "123456789"))))), wanted);
    let objects = (1..=9).map(|gid| format!("<object gid='{gid}' x='{}' y='32'/>", 32 * (gid - 1)));
    assert_eq!(
        picture(&read(&tmx(9, 1, &(tiles + &things(&objects.collect::<String>()))))),
        wanted
    );
}

#[test]
fn one_way_takes_its_faces_as_text_or_as_a_list() {
    let list = "<properties><property name='one_way' type='list'><item value='left'/><item value='up'/></property></properties>";
    let tiles = with(1, "", "one_way=Left, top")
        + &format!("<tile id='2'>{list}</tile>")
        + &with(3, "", "one_way=");
    let map = read(&tmx(3, 1, &(tileset(&tiles) + &layer("", "234"))));
    let faces = TileKind::OneWay(Faces { up: true, left: true, ..Faces::default() });
    assert_eq!([0, 1, 2].map(|x| tile(&map, x, 0).kind), [faces, faces, TileKind::Floor]);
    let wrong = tmx(1, 1, &(tileset(&with(1, "", "one_way=sideways")) + &layer("", "2")));
    assert_refused(load(&[("m.tmx", &wrong)], &solid(&[])), &["tile 1", "sideways"]);
}

#[test]
fn a_tiles_class_is_its_kind_and_the_top_layer_names_the_cell() {
    let tiles = tileset(
        &[
            with(1, "type='water'", "pace:float=0.5; see_through:bool=false"),
            with(2, "type='plant'", "kind=reeds; opaque:bool=true"),
            with(3, "", "ladder:bool=true"),
        ]
        .concat(),
    );
    let map = read(&tmx(4, 1, &(tiles + &layer("", "2222") + &layer("", "0314"))));
    let tiles = [0, 1, 2, 3].map(|x| tile(&map, x, 0));
    assert_eq!(tiles.map(|it| it.kind_name()), ["water", "reeds", "wall", "water"]);
    assert_eq!(tiles.map(|it| it.is_opaque()), [false, true, true, false]);
    assert_eq!((tiles[1].pace, picture(&map)), (0.5, "..#|".into()));
}

fn classes() -> String {
    let member = |name, kind, value| json!({ "name": name, "type": kind, "value": value });
    let route = json!({ "name": "route", "type": "class", "propertyType": "Route", "value": { "wait": 2 } });
    json!({ "propertyTypes": [
        { "type": "class", "name": "Crate", "members": [member("collides", "bool", json!(true))] },
        { "type": "class", "name": "Rug", "useAs": ["layer"], "members": [member("collides", "bool", json!(true))] },
        { "type": "class", "name": "Orders", "members": [route, member("rank", "int", json!(1))] },
        { "type": "class", "name": "Route", "members": [member("goal", "object", json!(0)), member("wait", "float", json!(0))] },
        { "type": "class", "name": "npc", "members": [member("speed", "float", json!(30)), member("mood", "string", json!("calm"))] },
        { "type": "enum", "name": "Way", "values": ["up"] },
    ] })
    .to_string()
}

#[test]
fn a_classes_defaults_come_from_the_project_above_the_map_or_the_one_that_is_named() {
    let tiles = tileset(
        &("<tile id='1' type='Crate'/><tile id='2' type='Rug'/>".to_owned()
            + &with(3, "type='Crate'", "collides:bool=false")),
    );
    let crate_object = things("<object type='Crate' x='128' width='32' height='32'/>");
    let map = tmx(
        6,
        1,
        &(tiles + &layer("", "123400") + &crate_object + &layer("class='Rug'", "000009")),
    );
    let (project, usual) = (classes(), MapOptions::default());
    let drawn = |at: &str, options| {
        picture(&load(&[("a/b/m.tmx", &map), (at, &project)], options).unwrap())
    };
    assert_eq!(drawn("g.tiled-project", &usual), "##..##");
    assert_eq!(drawn("c/g.tiled-project", &usual), "#.....");
    let toml = "map = { file = 'a/m.tmx', project = 'c/g.tiled-project' }";
    let sim = start(toml, &[("a/m.tmx", &map), ("c/g.tiled-project", &project)]).unwrap();
    assert_eq!(picture(sim.scenario().map()), "##..##");

    let other = project.replace("true", "false");
    let two = [("m.tmx", &*map), ("a.tiled-project", &project), ("b.tiled-project", &other)];
    assert_refused(load(&two, &usual), &["another `Crate`", "`project`"]);
    let endless = project.replace("\"propertyType\":\"Route\"", "\"propertyType\":\"Orders\"");
    assert_refused(
        load(&[two[0], ("a.tiled-project", &endless)], &usual),
        &["holds itself", "a.tiled-project"],
    );
}

fn tmj(objects: serde_json::Value) -> String {
    json!({ "width": 3, "height": 2, "tilewidth": 32, "tileheight": 32,
            "layers": [{ "type": "objectgroup", "name": "Things", "objects": objects }] })
    .to_string()
}

#[test]
fn the_project_gives_types_to_the_members_that_json_leaves_bare() {
    let orders = json!({ "name": "orders", "type": "class", "propertytype": "Orders", "value": { "route": { "goal": 2 } } });
    let map = tmj(json!([{ "id": 1, "properties": [orders] }, { "id": 2, "name": "well" }]));
    let map = load(&[("m.tmj", &map), ("g.tiled-project", &classes())], &solid(&[])).unwrap();
    let orders = map.objects()[0].properties.get("orders").unwrap().to_string();
    assert_eq!(orders, r#"{ rank = 1, route = { goal = "well", wait = 2.0 } }"#);
}

#[test]
fn an_npc_inherits_from_any_tile_and_its_class_what_its_behaviour_can_use() {
    let tiles = tileset(&with(1, "", "behaviour=probe; gold:int=7; footsteps=soft"));
    let run = |own: &str| {
        let npc =
            format!("<object id='1' type='npc' gid='2' x='32' y='32'>{}</object>", properties(own));
        let map = tmx(2, 1, &(tiles.clone() + &layer("", "10") + &things(&npc)));
        let probe = doing("gold = 0", "npc:emit('is', { npc.params.gold, npc.speed, npc.health })");
        start(
            "map.file = 'm.tmx'",
            &[("m.tmx", &map), ("probe.lua", &probe), ("g.tiled-project", &classes())],
        )
    };
    let told = emitted(&run("health:int=5").unwrap(), "is");
    assert_eq!(
        Vec::from_iter(told[0].as_list().unwrap().iter().flat_map(Value::as_f64)),
        [7.0, 30.0, 5.0]
    );
    assert_refused(run("glod:int=1"), &["unknown param `glod`"]);
}

#[test]
fn a_layer_with_parallax_makes_no_walls_unless_it_is_asked_for() {
    let hills = format!("<group parallaxy='0.5'>{}</group>", layer("name='Hills'", "010"));
    let near = format!("<group parallaxx='0.5'>{}</group>", layer("parallaxx='2'", "100"));
    let map = tmx(3, 1, &(tileset("") + &hills + &near));
    assert_eq!(picture(&read(&map)), "#..");
    assert_eq!(picture(&load(&[("m.tmx", &map)], &solid(&["Hills"])).unwrap()), ".#.");
}

#[test]
fn a_large_tile_covers_the_same_cells_on_a_layer_as_it_does_as_an_object() {
    let large = tileset("").replace("'32'", "'64'");
    for body in [layer("", "000 000 010"), things("<object gid='1' x='32' y='96'/>")] {
        assert_eq!(picture(&read(&tmx(3, 3, &(large.clone() + &body)))), "... .## .##");
    }
    let with_a_lip = tileset("").replace("tileheight='32'", "tileheight='40'");
    assert_eq!(picture(&read(&tmx(1, 2, &(with_a_lip + &layer("", "0 1"))))), ". #");
}

#[test]
fn a_small_offset_closes_no_doorway() {
    let nudged = "offsetx='4' offsety='-4'";
    let blocks = "<object width='32' height='32'/><object x='64' width='32' height='32'/>";
    let objects = format!("<objectgroup name='walls' {nudged}>{blocks}</objectgroup>");
    for body in [layer(nudged, "101"), layer(nudged, "202"), objects] {
        let map = tmx(3, 1, &(tileset(&shaped(1, "", &[("", "")])) + &body));
        assert_eq!(picture(&read(&map)), "#.#");
        let fine = load(&[("m.tmx", &map)], &cells_of(4.0)).unwrap();
        assert_eq!(fine.grid().rows()[0], ".########........#######");
    }
    let (room, world) = (
        tmx(3, 1, &(tileset("") + &layer("", "101"))),
        r#"{ "maps": [{ "fileName": "a.tmx" }, { "fileName": "b.tmx", "x": 4, "y": 32 }] }"#,
    );
    let map =
        load(&[("w.world", world), ("a.tmx", &room), ("b.tmx", &room)], &MapOptions::default());
    assert_eq!(picture(&map.unwrap()), "#.# #.#");
}

#[test]
fn a_text_object_is_at_its_centre_and_is_no_wall() {
    let sign = "<object name='sign' x='32' y='8' width='60' height='20'><text wrap='1'>Inn</text></object>";
    let map = read(&room(sign).replace("Things", "collision"));
    assert_eq!((map.objects()[0].at, picture(&map)), (Vec2::new(62.0, 18.0), "#.. ...".into()));
}

#[test]
fn numbers_keep_their_digits_and_null_is_no_number() {
    let list = properties("a:float=1234567.891; b:int=9007199254740993; c:float=3; d:file=12");
    let map = read(&room(&format!("<object>{list}</object>")));
    let read = Value::from(map.objects()[0].properties.clone()).to_string();
    assert_eq!(read, r#"{ a = 1234567.891, b = 9007199254740993, c = 3.0, d = "12" }"#);
    for (key, value) in [("x", json!(null)), ("width", json!(null)), ("rotation", json!([90]))] {
        let map = tmj(json!([{ "id": 1, "name": "well", key: value }]));
        assert_refused(
            load(&[("m.tmj", &map)], &solid(&[])),
            &["`well`", &format!("`{key}`"), "m.tmj"],
        );
    }
    assert!(load(&[("m.tmj", &tmj(json!([{ "name": null, "gid": null }])))], &solid(&[])).is_ok());
}

#[test]
fn a_footprint_is_the_part_of_an_object_that_is_solid() {
    let table = "<object gid='2' x='0' y='128' width='64' height='128'/>";
    let turned = "<object x='192' y='0' width='32' height='128' rotation='90'/>";
    let map = tmx(6, 4, &(tileset("") + &things(&format!("{table}{turned}"))));
    let with = |part: &str| {
        let toml = format!(
            "map = {{ file = 'm.tmx', solid_layers = [{{ layer = 'Things', footprint = {part} }}] }}"
        );
        start(&toml, &[("m.tmx", &map)])
    };
    let wanted = "..#... ...... ...... ##....";
    assert_eq!(picture(with("[0, 0.75, 1, 0.25]").unwrap().scenario().map()), wanted);
    assert_refused(with("[0, 24, 32, 8]"), &["footprint of `Things`", "fractions"]);
    assert_refused(with("[0, 1]"), &["[x, y, width, height]", "s.toml:1"]);

    let footprints = [("Things".into(), Rect::new(0.0, 0.75, 1.0, 0.25))].into();
    let options = MapOptions { footprints, ..solid(&["Things"]) };
    let builder = npcsim::Scenario::builder().sources(sources(&[("m.tmx", &map)]));
    assert_eq!(picture(builder.map_file("m.tmx", &options).build().unwrap().map()), wanted);
}

#[test]
fn the_class_platform_needs_no_shape() {
    let denied =
        format!("<tile id='3' type='platform'>{}</tile>", properties("collides:bool=false"));
    let tiles =
        tileset(&format!("<tile id='1' type='platform'/><tile id='2' type='one_way'/>{denied}"));
    let placed = things("<object gid='2' x='128' y='32' width='32' height='32'/>");
    assert_eq!(picture(&read(&tmx(5, 1, &(tiles + &layer("", "12340") + &placed)))), "#==.=");
}
