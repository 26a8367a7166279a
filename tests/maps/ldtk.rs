//! LDtk projects, in every layout.

use npcsim::map::{Map, MapOptions};
use npcsim::{Result, Vec2};
use serde_json::{Value as Json, json};

use crate::support::*;

fn open(project: &Json, options: &MapOptions) -> Result<Map> {
    load(&[("w.ldtk", &project.to_string())], options)
}

fn drawn(project: &Json) -> String {
    picture(&open(project, &MapOptions::default()).unwrap())
}

fn one_level(rows: &str, entities: Json) -> Json {
    project("Free", json!([level("A", [0, 0], rows, entities)]))
}

#[test]
fn a_value_means_what_its_name_its_group_or_its_layer_says() {
    let mut file = one_level("0123456", json!([]));
    let map = open(&file, &MapOptions::default()).unwrap();
    assert_eq!(picture(&map), ".#.|.=.");
    let kinds = [0, 1, 2, 4].map(|x| tile(&map, x, 0).kind_name());
    assert_eq!(kinds, ["floor", "walls", "dirt", "water"]);
    assert_eq!(picture(&open(&file, &solid(&["ground"])).unwrap()), ".##|#=#");
    assert_eq!(picture(&open(&file, &solid(&[])).unwrap()), "...|.=.");
    let mut grouped = file.clone();
    grouped["defs"]["layers"][1]["intGridValuesGroups"] =
        json!([{ "uid": 7, "identifier": "Solid" }]);
    grouped["defs"]["layers"][1]["intGridValues"][2]["groupUid"] = json!(7);
    assert_eq!(drawn(&grouped), ".##|.=.");
    file["defs"]["layers"][1]["identifier"] = json!("Collisions");
    assert_eq!(drawn(&file), ".##|.=#");
    file["defs"]["layers"][1]["parallaxFactorX"] = json!(0.5);
    assert_refused(open(&file, &MapOptions::default()), &["nothing on this map is solid"]);
}

#[test]
fn the_legend_overrides_by_name_or_number() {
    let file = one_level("1246", json!([])).to_string();
    let with = |legend: &str| {
        start(&format!("[map]\nfile = 'w.ldtk'\nlegend = {legend}"), &[("w.ldtk", &file)])
    };
    let sim =
        with("{ walls = '.', dirt = '%', water = { cost = 4, pace = 0.5 }, 6 = '+', '~' = '#' }");
    let map = sim.as_ref().unwrap().scenario().map();
    assert_eq!(picture(map), ".%.+");
    let water = tile(map, 2, 0);
    assert_eq!((water.cost, water.pace, water.kind_name()), (4.0, 0.5, "water"));
    assert_refused(with("{ watter = '#' }"), &["`watter`", "did you mean `water`"]);
    assert_refused(with("{ water = { cots = 1 } }"), &["`cots`", "`water` of the legend"]);
}

#[test]
fn levels_lie_where_their_layout_puts_them() {
    let levels = |a, b| json!([level("A", a, "10", json!([])), level("B", b, "01", json!([]))]);
    assert_eq!(drawn(&project("LinearHorizontal", levels([-1, -1], [-1, -1]))), "#..#");
    assert_eq!(drawn(&project("LinearVertical", levels([-1, -1], [-1, -1]))), "#. .#");
    for layout in ["Free", "GridVania"] {
        let map =
            open(&project(layout, levels([16, 0], [-16, -16])), &MapOptions::default()).unwrap();
        assert_eq!(picture(&map), ".### ###.");
        assert_eq!(map.grid().bounds().min, Vec2::new(-16.0, -16.0));
    }
    assert_eq!(drawn(&project("Free", levels([0, 0], [35, 3]))), "#..#");
}

#[test]
fn other_depths_and_other_worlds_are_laid_apart() {
    let mut cellar = level("Cellar", [0, 0], "000", json!([]));
    cellar["worldDepth"] = json!(-1);
    let hall = level("Hall", [0, 0], "010", json!([]));
    let mut file = project("Free", json!([]));
    file["worldLayout"] = Json::Null;
    file["worlds"] = json!([
        { "identifier": "Day", "worldLayout": "Free", "levels": [cellar, hall] },
        { "identifier": "Night", "worldLayout": "LinearVertical", "levels": [hall] },
    ]);
    let map = open(&file, &MapOptions::default()).unwrap();
    let rooms = map.rooms();
    assert_eq!(
        Vec::from_iter(rooms.iter().map(|it| &*it.name)),
        ["Day/Hall", "Cellar", "Night/Hall"]
    );
    assert_eq!(rooms[0].origin, Vec2::ZERO);
    assert_eq!(picture(&map).matches('.').count(), 7);
    for (a, b) in [(0, 1), (1, 2), (0, 2)] {
        assert!(rooms[a].origin.distance(rooms[b].origin) >= 256.0);
    }
}

#[test]
fn a_level_may_have_a_file_of_its_own_and_a_project_may_end_in_json() {
    let whole = level("A", [0, 0], "103", json!([]));
    let mut stub = whole.clone();
    (stub["layerInstances"], stub["externalRelPath"]) = (Json::Null, json!("w/A.ldtkl"));
    let mut file = project("Free", json!([stub]));
    file["__header__"] = json!({ "fileType": "LDtk Project JSON" });
    let (file, whole, usual) = (file.to_string(), whole.to_string(), MapOptions::default());
    for name in ["maps/w.ldtk", "maps/w.json"] {
        let map = load(&[(name, &file), ("maps/w/A.ldtkl", &whole)], &usual).unwrap();
        assert_eq!(picture(&map), "#.|");
    }
    assert_refused(load(&[("w.ldtk", &file)], &usual), &["cannot read `w/A.ldtkl`"]);
    assert_refused(load(&[("w.ldtk", &file), ("w/A.ldtkl", "{\n1")], &usual), &["w/A.ldtkl:2"]);
    assert_refused(load(&[("A.ldtkl", &whole)], &usual), &["name the .ldtk file"]);
}

#[test]
fn layers_of_two_grid_sizes_share_the_finer_and_a_small_offset_closes_no_doorway() {
    let mut file = one_level("101", json!([]));
    file["levels"][0]["layerInstances"][1]["__pxTotalOffsetX"] = json!(3);
    assert_eq!(drawn(&file), "#.#");
    let fine = json!({ "__identifier": "Ground", "__type": "IntGrid", "__cWid": 6, "__cHei": 2,
        "__gridSize": 8, "layerDefUid": 1, "intGridCsv": [0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0] });
    file["levels"][0]["layerInstances"][0] = fine;
    assert_eq!(drawn(&file), "##.|## ##..##");
    assert_eq!(picture(&open(&one_level("15", json!([])), &cells_of(8.0)).unwrap()), "##== ##..");
}

#[test]
fn entities_are_objects_with_typed_fields_and_make_no_walls() {
    let fields = [
        ("weight", "Float", json!(2)),
        ("path", "Array<Point>", json!([{ "cx": 1, "cy": 0 }, null])),
        ("opens", "EntityRef", json!({ "entityIid": "far" })),
        ("lost", "EntityRef", json!({ "entityIid": "deleted" })),
        ("note", "String", Json::Null),
    ];
    let near =
        json!([entity("Lever", "l", [24, 16], &fields), entity("Walls", "w", [40, 16], &[])]);
    let far = json!([entity("Walls", "far", [8, 16], &[])]);
    let file = project(
        "Free",
        json!([level("A", [64, 32], "100", near), level("B", [112, 32], "0", far)]),
    );
    let map = open(&file, &MapOptions::default()).unwrap();
    assert_eq!(picture(&map), "#...");
    let lever = &map.objects()[0];
    assert_eq!((lever.at, &*lever.room), (Vec2::new(88.0, 40.0), "A"));
    let properties = npcsim::Value::from(lever.properties.clone()).to_string();
    assert_eq!(properties, r#"{ opens = "Walls_2", path = [[88.0, 40.0]], weight = 2.0 }"#);
    assert_eq!(picture(&open(&file, &solid(&["Actors"])).unwrap()), ".###");
}

#[test]
fn an_entity_named_or_tagged_npc_spawns_with_the_fields_that_it_can_use() {
    let fields = [
        ("Speed", "Int", json!(40)),
        ("Facing", "LocalEnum.Way", json!("Left")),
        ("waypoints", "Array<Point>", json!([{ "cx": 3, "cy": 0 }])),
        ("loot", "String", json!("a key")),
    ];
    let mut guard = entity("Guard", "g", [24, 16], &fields);
    guard["__tags"] = json!(["npc"]);
    let file = one_level("10000", json!([guard, entity("NPC", "n", [72, 16], &[])])).to_string();
    let mut sim = start("map.file = 'w.ldtk'", &[("w.ldtk", &file)]).unwrap();
    assert_eq!(sim.bodies().len(), 2);
    assert!(sim.params("Guard").unwrap().get("loot").is_none());
    (0..120).for_each(|_| sim.step(&[]).unwrap());
    assert!(sim.body("Guard").unwrap().position.distance(Vec2::new(56.0, 8.0)) < 4.0);
}

#[test]
fn what_is_damaged_or_past_a_limit_is_refused_with_its_cause() {
    let good = one_level("10", json!([entity("E", "e", [8, 8], &[])]));
    let grid = "/levels/0/layerInstances/1";
    for (path, value, saying) in [
        (format!("{grid}/intGridCsv"), json!([1]), "2 tiles, but its data holds 1"),
        (format!("{grid}/intGridCsv"), Json::Null, "LDtk 0.8 or later"),
        (format!("{grid}/__cWid"), json!(900_000), "the limit is 4096 x 4096"),
        (format!("{grid}/__gridSize"), json!(0), "a grid of 0 px"),
        (format!("{grid}/layerDefUid"), json!(99), "not among the project's layers"),
        ("/levels/0/pxWid".into(), json!(900_000), "the limit is 4096 x 4096"),
        ("/levels/0/worldX".into(), json!(2_000_000_000), "over 16777216 px"),
        ("/levels/0/worldX".into(), Json::Null, "w.ldtk:1"),
        ("/levels/0/layerInstances/0/entityInstances/0/__pivot".into(), json!([1e30, 0]), "`E`"),
        ("/levels".into(), json!([]), "has 0 levels"),
        ("/worldLayout".into(), json!("Spiral"), "`Spiral`"),
    ] {
        let mut file = good.clone();
        *file.pointer_mut(&path).unwrap() = value;
        assert_refused(open(&file, &MapOptions::default()), &[saying, "w.ldtk"]);
    }
    let nested = one_level("1", json!([entity("E", "e", [8, 8], &[("f", "Int", json!("DEEP"))])]));
    let nested = nested.to_string().replace("\"DEEP\"", &"[".repeat(100_000));
    assert_refused(load(&[("w.ldtk", &nested)], &MapOptions::default()), &["recursion limit"]);
}
