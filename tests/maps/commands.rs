//! `npcsim map`, recordings and pages, for maps of several files.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::support::*;

#[track_caller]
fn npcsim(folder: &Path, args: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
    let done = command.args(args.split(' ')).current_dir(folder).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

fn folder(files: &Files<'_>) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// A Tiled room that needs its project, and an LDtk level in a file of its own.
fn game() -> TempDir {
    let link = format!(
        "<object id='1' name='door' type='link' x='80' y='16'>{}</object>",
        properties("to=Cave/Mouth")
    );
    let layers = layer("name='Level'", "200") + &layer("name='Sky' parallaxx='0'", "111");
    let inn = tmx(3, 1, &(tileset("<tile id='1' type='Crate'/>") + &layers + &things(&link)));
    let classes = json!({ "propertyTypes": [{ "name": "Crate", "members": [{ "name": "solid", "type": "bool", "value": true }] }] });
    let cave = level("Cave", [0, 0], "1043", json!([entity("Mouth", "m", [24, 16], &[])]));
    let mut stub = cave.clone();
    (stub["layerInstances"], stub["externalRelPath"]) = (Json::Null, json!("w/Cave.ldtkl"));
    folder(&[
        ("game/g.tiled-project", &classes.to_string()),
        ("game/maps/inn.tmx", &inn),
        ("game/maps/w.ldtk", &project("Free", json!([stub])).to_string()),
        ("game/maps/w/Cave.ldtkl", &cave.to_string()),
        (
            "game/scenarios/s.toml",
            "duration = 1\nmap.file = ['../maps/inn.tmx', '../maps/w.ldtk']\nnpc = [{ at = 'inn/door' }]",
        ),
    ])
}

#[test]
fn map_explains_rooms_values_classes_backdrops_and_links() {
    let game = game();
    let shown = npcsim(game.path(), "map game/scenarios/s.toml");
    assert_eq!(shown, npcsim(&game.path().join("game/maps"), "map inn.tmx w.ldtk"));
    for words in [
        "4 #  the layer `Level`, by the property `solid`",
        "1 #  the layer `Ground`, by the value `walls`",
        "1 .  the layer `Ground`, by the value `water`",
        "1 |  the layer `Ground`, by the value `ladder`",
        "#  the space between the rooms",
        "4    of the kind `Crate`",
        "the layer `Sky` has parallax",
        "inn: 96 x 32 px, from [0, 0]",
        "1 of the class `Mouth`",
        "[80, 16] to and from [",
    ] {
        assert!(shown.contains(words), "{words:?} is not in:\n{shown}");
    }
    let args = "map game/scenarios/s.toml --json";
    let shown: Json = serde_json::from_str(&npcsim(game.path(), args)).unwrap();
    assert_eq!(shown["links"][0]["to"], shown["objects"][1]["at"]);
    assert_eq!(shown["rooms"][1]["name"], "Cave");
}

#[test]
fn a_recording_holds_every_file_that_its_map_read() {
    let game = game();
    npcsim(game.path(), "run game/scenarios/s.toml --record a.replay");
    fs::remove_dir_all(game.path().join("game")).unwrap();
    npcsim(game.path(), "replay a.replay");
    let recording = npcsim::replay::Recording::open(game.path().join("a.replay")).unwrap();
    let scenario = recording.scenario_in(game.path()).unwrap();
    assert_eq!(scenario.map().grid().rows(), recording.grid().unwrap().rows());
}

#[test]
fn a_footprint_can_be_tried_from_the_command_line() {
    let files = folder(&[("m.tmx", &room("<object x='32' width='32' height='64'/>"))]);
    assert!(
        npcsim(files.path(), "map m.tmx --footprint Things=0,0.5,1,0.5").starts_with("...\n.#.\n")
    );
}

#[test]
fn map_and_check_take_one_room_and_map_says_which_links_are_not_made() {
    let link = |id: u32, list: &str| {
        let at = format!("id='{id}' name='n{id}' x='{}' y='48'", id * 20);
        format!("<object {at} type='link'>{}</object>", properties(list))
    };
    let links = [link(1, "to=shop/door"), link(2, "target=n1"), link(3, "to=n4"), link(4, "a=b")];
    let files = folder(&[("m.tmx", &room(&links.concat()))]);
    let shown = npcsim(files.path(), "map m.tmx");
    assert!(shown.starts_with("#..\n...\n") && shown.contains("the room `shop`"), "{shown}");
    assert!(shown.contains("if `target` is where it leads, rename that to `to`"), "{shown}");
    assert_eq!(shown.matches("so it is no link").count(), 1, "{shown}");
    assert!(npcsim(files.path(), "check m.tmx").contains("No mistakes"));
}

#[test]
fn opaque_floor_is_drawn_apart_from_floor() {
    let scene = "map.rows = '#.,,#'\nmap.legend = { ',' = { opaque = true } }";
    let shown = npcsim(folder(&[("s.toml", scene)]).path(), "map s.toml");
    assert!(shown.starts_with("#.**#\n") && shown.contains("2 *  open but opaque"), "{shown}");
}
