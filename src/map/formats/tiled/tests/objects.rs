//! Objects become places, areas, routes and NPCs.

use super::*;
use crate::map::Area;
use crate::math::{Rect, Vec2};

fn with_objects(objects: &str) -> Map {
    read(&tmx(8, 8, &group("things", objects)), &solid(&[]))
}

fn npcs(map: &Map) -> Vec<String> {
    map.npcs.iter().map(|(_, keys)| keys.to_string()).collect()
}

#[test]
fn named_objects_are_places_areas_and_routes() {
    let map = with_objects(
        r#"<object id="1" name="Tom &amp; Jo" x="10.5" y="20"><point/></object>
        <object id="2" name="yard" x="32" y="32" width="96" height="64"/>
        <object id="3" name="beat" x="16" y="16" rotation="90"><polyline points="0,0 64,0"/></object>
        <object id="4" name="pond" x="0" y="0" width="256" height="256"><ellipse/></object>"#,
    );
    let feature = |name| map.places.feature(name).unwrap();
    assert_eq!(feature("Tom & Jo").point, Vec2::new(10.5, 20.0));
    assert_eq!(feature("yard").area, Some(Area::Rect(Rect::new(32.0, 32.0, 96.0, 64.0))));
    assert_eq!(feature("beat").route, [Vec2::new(16.0, 16.0), Vec2::new(16.0, 80.0)]);
    let in_pond =
        |x, y| feature("pond").area.as_ref().unwrap().contains(&map.grid, Vec2::new(x, y));
    assert!(in_pond(128.0, 10.0) && !in_pond(10.0, 10.0));
}

#[test]
fn a_shared_name_means_all_who_have_it_and_each_gets_a_number() {
    let map = with_objects(
        r#"<object id="9" name="post" x="200" y="8"/><object id="2" name="post" x="8" y="8"/>"#,
    );
    let feature = |name| map.places.feature(name).unwrap();
    assert_eq!(feature("post").route, [feature("post_1").point, feature("post_2").point]);
    assert_eq!(feature("post").point, Vec2::new(8.0, 8.0));
    assert!(matches!(&feature("post").area, Some(Area::Cells(cells)) if cells.len() == 2));
}

#[test]
fn an_npcs_properties_are_its_keys_and_params() {
    let list = properties(
        "Behaviour=guard; speed=50; tags=a, b; avoid=false; sight:float=0.1; line=42; boss:object=0",
    );
    let map = with_objects(&format!(
        r#"<object id="3" name="bob" class="NPC" x="8" y="9">{list}</object>"#
    ));
    let wanted = r#"{ at = "bob", avoid = false, behaviour = "guard", id = "bob", params = { line = "42", sight = 0.1 }, speed = 50.0, tags = ["a", "b"] }"#;
    assert_eq!(npcs(&map), [wanted]);
}

#[test]
fn waypoints_come_from_a_reference_from_names_or_from_the_npcs_own_line() {
    let npc =
        |list: &str| format!(r#"<object type="npc" x="1" y="1">{}</object>"#, properties(list));
    let map = with_objects(
        &[
            r#"<object id="5" x="8" y="8"><polyline points="0,0 8,0"/></object>"#,
            r#"<object id="6" name="beat" type="npc" x="8" y="8"><polyline points="0,0 8,0"/></object>"#,
            r#"<object id="7" name="well" x="9" y="9"/>"#,
            &npc("waypoints:object=5"),
            &npc("waypoints:object=7"),
            &npc("waypoints=well, beat"),
        ]
        .concat(),
    );
    let waypoints = map
        .npcs
        .iter()
        .map(|(_, keys)| keys.get("params").unwrap().get("waypoints").unwrap().to_string());
    let line = "[[8.0, 8.0], [16.0, 8.0]]";
    assert_eq!(
        waypoints.collect::<Vec<_>>(),
        [line, r#"["well"]"#, r#"["well", [8.0, 8.0], [16.0, 8.0]]"#, line]
    );
}

#[test]
fn an_npc_takes_its_class_and_properties_from_its_tile_or_template_and_is_no_wall() {
    let tiles =
        tileset(&["hostile:bool=true; health:int=5"]).replace("<tile ", "<tile class='npc' ");
    let objects = format!(
        r#"<object id="1" gid="1" x="0" y="32" width="32" height="32">{}</object>
           <object id="2" template="rats.tj" x="32" y="0"/><object id="3" template="rats.tj" class="decor" x="999"/>"#,
        properties("health:int=9")
    );
    let rats = r#"{ "object": { "name": "rat", "type": "npc", "width": 64, "height": 32,
        "properties": [{ "name": "count", "type": "int", "value": 3 },
                       { "name": "params", "type": "class", "value": { "timid": true } }] } }"#;
    let map = tmx(4, 1, &(tiles + &layer("walls", "0,0,0,9") + &group("collision", &objects)));
    let map = load(&[("map.tmx", &map), ("rats.tj", rats)], &MapOptions::default()).unwrap();
    assert_eq!(picture(&map), "...#");
    assert_eq!(map.places.feature("npc_1").unwrap().point, Vec2::new(16.0, 16.0));
    let wanted = [
        r#"{ at = "npc_1", health = 9, id = "npc_1", params = { hostile = true } }"#,
        r#"{ at = "rat_1", count = 3, id = "rat_1", params = { timid = true } }"#,
    ];
    assert_eq!(npcs(&map), wanted);
}
