//! A mistake in a map, or in how a scenario reads it, is reported at its line.

use npcsim::Result;
use npcsim::map::MapOptions;
use serde_json::{Value as Json, json};

use crate::support::*;

/// The first error lies in `file`, on a line that holds `words`, and has a fix.
#[track_caller]
fn assert_at<T>(result: Result<T>, file: &str, words: &str) {
    let error = result.err().expect("it was read");
    let first = &error.diagnostics()[0];
    assert_eq!(first.file.as_deref(), Some(file), "{error}");
    assert!(first.location.as_ref().is_some_and(|at| at.text.contains(words)), "{error}");
    assert!(first.help.is_some(), "{error}");
}

fn pretty(file: &Json) -> String {
    serde_json::to_string_pretty(file).unwrap()
}

fn tmj(object: Json) -> String {
    pretty(&json!({ "width": 3, "height": 2, "tilewidth": 32, "tileheight": 32, "layers": [
        { "type": "objectgroup", "name": "Walls", "objects": [{ "id": 1, "x": 0, "width": 32, "height": 32 }, object] }] }))
}

#[test]
fn a_tiled_object_is_blamed_at_its_property_or_at_itself() {
    let usual = MapOptions::default();
    for (class, list, words) in [
        ("link", "to=nowhere", "nowhere"),
        ("link", "to:object=44", "44"),
        ("link", "both_ways=false", "id='2'"),
        ("", "cost=lots", "lots"),
        ("", "One Way=banana", "banana"),
    ] {
        let object =
            "<object id='1' name='a' x='80' y='48'/><object id='2' x='32' width='32' height='32'";
        let text = room(&format!("{object} type='{class}'>{}</object>", properties(list)));
        assert_at(load(&[("m.tmx", &text.replace("><", ">\n<"))], &usual), "m.tmx", words);
    }
    let costly = json!({ "id": 2, "width": 9, "height": 9, "properties": [{ "name": "cost", "value": "lots" }] });
    assert_at(load(&[("m.tmj", &tmj(costly))], &usual), "m.tmj", "\"cost\"");
    let unplaced = tmj(json!({ "id": 2, "x": null }));
    assert_at(load(&[("m.tmj", &unplaced)], &usual), "m.tmj", "\"x\": null");
    assert_refused(load(&[("m.tmj", &unplaced)], &usual), &["`x` is null, not"]);
}

#[test]
fn a_tile_is_blamed_in_its_tileset_and_a_room_in_its_world() {
    let tiles = tileset(&format!("<tile id='1'>{}</tile>", properties("pace=slow")));
    let map = tmx(2, 1, &format!("<tileset firstgid='1' source='t.tsx'/>{}", layer("", "12")));
    let files = [("m.tmx", &*map), ("t.tsx", &tiles.replace("><", ">\n<"))];
    assert_at(load(&files, &MapOptions::default()), "t.tsx", "slow");
    let world = pretty(&json!({ "maps": [{ "fileName": "a.tmx" }, { "fileName": "b.tmx" }] }));
    assert_at(load(&[("w.world", &world), ("a.tmx", &room(""))], &solid(&[])), "w.world", "b.tmx");
}

#[test]
fn an_ldtk_project_is_blamed_at_its_layer_level_or_field() {
    let open = |level: Json| {
        load(&[("w.ldtk", &pretty(&project("Free", json!([level]))))], &MapOptions::default())
    };
    let mut short = level("A", [0, 0], "10", json!([]));
    short["layerInstances"][1]["intGridCsv"] = json!([1]);
    assert_at(open(short.clone()), "w.ldtk", "intGridCsv");
    (short["layerInstances"], short["externalRelPath"]) = (Json::Null, json!("gone.ldtkl"));
    assert_at(open(short), "w.ldtk", "gone.ldtkl");
    let link = entity("Link", "l", [24, 16], &[("to", "String", json!("Nowhere"))]);
    assert_at(open(level("A", [0, 0], "10", json!([link]))), "w.ldtk", "\"to\"");
}

#[test]
fn an_option_is_blamed_in_the_scenario() {
    let ldtk = project("Free", json!([level("A", [0, 0], "10", json!([]))])).to_string();
    let files = [("m.tmx", &*room("")), ("w.ldtk", &ldtk)];
    for (before, line) in [
        ("file = 'w.ldtk'", "legend.watter = '.'"),
        ("file = 'w.ldtk'", "legend.water = { cots = 1 }"),
        ("file = 'm.tmx'", "project = 'no.tiled-project'"),
        ("file = 'm.tmx'", "layers = ['Levle']"),
        ("file = 'm.tmx'", "solid_layers = [{ layer = 'Level', footprint = [0, 0, 2, 2] }]"),
        ("file = 'm.tmx'", "tile_size = 8"),
        ("file = ['m.tmx',", "'./m.tmx']"),
    ] {
        let toml = format!("duration = 1\n[map]\n{before}\n{line}");
        assert_at(start(&toml, &files), "s.toml", line);
    }
    assert_refused(start("[map]\nfile = ['m.tmx',\n'no.tmx']", &files), &["s.toml:3"]);
}

#[test]
fn a_link_to_a_room_that_is_not_listed_says_to_list_it() {
    let street = |to: &str| {
        let link = format!("<object id='1' type='link' x='80' y='16'>{}</object>", properties(to));
        let text = room(&(link + "<object id='2' name='door' x='16' y='48'/>"));
        start("duration = 1\nmap.file = 'street.tmx'", &[("street.tmx", &text)])
    };
    assert_refused(street("to=shop/door"), &["help: list the file of the room `shop`"]);
    assert_eq!(street("to=street/door").unwrap().scenario().map().links().len(), 1);
}

#[test]
fn walls_with_parallax_are_named_when_nothing_is_solid() {
    let map = tmx(1, 1, &layer("name='Collision' parallaxx='0.9'", "1"));
    assert_refused(load(&[("m.tmx", &map)], &MapOptions::default()), &["`Collision` has parallax"]);
}

#[test]
fn an_entity_is_named_as_its_place_is() {
    let mob = |iid, x| {
        entity("Npc", iid, [x, 16], &[("patrol", "Array<Point>", json!([{ "cx": 1, "cy": 0 }]))])
    };
    let file =
        project("Free", json!([level("A", [0, 0], "100", json!([mob("a", 24), mob("b", 40)]))]));
    let started = start("duration = 1\nmap.file = 'w.ldtk'", &[("w.ldtk", &file.to_string())]);
    assert_refused(started, &["`patrol`", "entity `Npc_1`", "rename it, say to `waypoints`"]);
}

#[test]
fn a_bad_key_or_param_of_an_npc_is_blamed_in_the_map() {
    for (list, words) in [
        ("speed=fast", "fast"),
        ("radius=-3", "-3"),
        ("Turn Rate=-1", "Turn Rate"),
        ("hostle:bool=true", "hostle"),
        ("behaviour=nobody", "nobody"),
    ] {
        let npc = format!("<object id='2' type='npc' x='80' y='48'>{}</object>", properties(list));
        let text = room(&npc).replace("><", ">\n<");
        let error = start("map.file = 'm.tmx'", &[("m.tmx", &text)]).expect_err(list);
        let first = &error.diagnostics()[0];
        assert_eq!(first.file.as_deref(), Some("m.tmx"), "{error}");
        assert!(first.location.as_ref().is_some_and(|at| at.text.contains(words)), "{error}");
    }
    let walled_in = room("<object id='2' type='npc' x='-80' y='48'/>").replace("><", ">\n<");
    assert_at(start("map.file = 'm.tmx'", &[("m.tmx", &walled_in)]), "m.tmx", "id='2'");
}
