//! Each convention for walls makes the cells solid that a designer would expect.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::map::{Cell, Faces, TileKind};

fn shapes(width: u32, height: u32, objects: &str) -> String {
    drawn(&tmx(width, height, &group("collision", objects)))
}

#[test]
fn a_property_makes_a_wall_only_when_it_is_true() {
    let tiles = [
        "Collides:bool=true",
        "collides:bool=false",
        "ge_collide=true",
        "solid=false",
        "COLLISION:int=1",
    ];
    let map =
        read(&tmx(5, 1, &(tileset(&tiles) + &layer("World", "1,2,3,4,5"))), &MapOptions::default());
    assert_eq!(picture(&map), "#.#.#");
    assert_eq!(
        map.why_solid(Cell::new(0, 0)).unwrap(),
        "the layer `World`, by the property `Collides`"
    );
    assert_eq!(map.causes().iter().map(|(_, cells)| cells).sum::<usize>(), 3);
}

#[test]
fn some_faces_make_a_one_way_tile_and_all_four_a_wall() {
    let all = "collidesUp=true; collidesDown=true; collidesLeft=true; collidesRight=true";
    let tiles =
        tileset(&["collideUp=true; collides=true", "collide_left=true; collideUp=false", all]);
    let map = read(&tmx(3, 1, &(tiles + &layer("walls", "1,2,3"))), &MapOptions::default());
    assert_eq!(picture(&map), "==#");
    assert_eq!(
        map.grid.tile(Cell::new(1, 0)).kind,
        TileKind::OneWay(Faces { left: true, ..Faces::default() })
    );
}

#[test]
fn properties_give_costs_doors_windows_and_breakable_walls() {
    let tiles = tileset(&[
        "cost:float=2.5",
        "door=true; locked=true",
        "door=true; open=true",
        "breakable=true",
        "solid=true; seeThrough=true",
        "end_only=true; locked=true",
        "cost:int=0",
    ]);
    let layers = [
        layer("ground", "1,0,0,0,0,0,1"),
        layer("top", "0,2,3,4,5,6,7"),
        layer("walls", "0,9,9,9,0,0,0"),
    ];
    let map = read(&tmx(7, 1, &(tiles + &layers.concat())), &MapOptions::default());
    let tile = |x| map.grid.tile(Cell::new(x, 0));
    assert_eq!(picture(&map), ".+/%#..");
    assert_eq!((tile(0).cost, tile(6).cost), (2.5, 0.0));
    assert!(tile(1).locked && !tile(4).is_opaque() && tile(5).end_only);
}

#[test]
fn layers_narrows_the_search_and_solid_layers_replaces_it() {
    let inner = format!("<group name='Props'>{}</group>", layer("crates", "0,0,1"));
    let map = tmx(
        3,
        1,
        &[TILESET, &layer("backdrop", "2,0,0"), &layer("ground", "0,2,0"), &inner].concat(),
    );
    let only = MapOptions { layers: Some(vec!["Ground".into()]), ..MapOptions::default() };
    assert_eq!(drawn(&map), "##.");
    assert_eq!(picture(&read(&map, &only)), ".#.");
    assert_eq!(picture(&read(&map, &solid(&["props"]))), "..#");
    assert_eq!(picture(&read(&map, &solid(&[]))), "...");
}

#[test]
fn collision_shapes_follow_a_tiles_flips() {
    for (flips, wanted) in [
        (0b000, "##.. .... .... ...."),
        (0b100, "..## .... .... ...."),
        (0b010, ".... .... .... ##.."),
        (0b001, "#... #... .... ...."),
        (0b101, "...# ...# .... ...."),
    ] {
        let map =
            tmx(1, 1, &(TILESET.to_owned() + &layer("ground", &(3u32 | flips << 29).to_string())));
        assert_eq!(picture(&read(&map, &cells_of(8.0))), wanted);
    }
}

#[test]
fn a_tile_placed_as_an_object_is_stretched_flipped_turned_and_aligned() {
    let placed = |tileset: &str, object: &str| {
        let object = format!(r#"<object width="64" height="64" {object}/>"#);
        picture(&read(
            &tmx(2, 2, &(tileset.to_owned() + &group("props", &object))),
            &cells_of(16.0),
        ))
    };
    let centred = TILESET.replace("name=\"basic\"", "objectalignment='center'");
    assert_eq!(placed(TILESET, "gid='3' x='0' y='64'"), "##.. .... .... ....");
    assert_eq!(placed(TILESET, "gid='2147483651' x='0' y='64'"), "..## .... .... ....");
    assert_eq!(placed(TILESET, "gid='3' x='0' y='0' rotation='90'"), "...# ...# .... ....");
    assert_eq!(placed(&centred, "gid='3' x='32' y='32'"), "##.. .... .... ....");
}

#[test]
fn a_tall_picture_stands_on_its_tile() {
    let tall = TILESET.replace("tileheight=\"32\"", "tileheight='64'");
    assert_eq!(drawn(&tmx(1, 2, &(tall + &layer("trees", "0/3")))), "# .");
}

#[test]
fn ellipses_polygons_and_turned_rectangles_cover_the_cells_that_they_reach() {
    let round = shapes(8, 8, r#"<object x="0" y="0" width="256" height="256"><ellipse/></object>"#);
    assert!(round.starts_with(".######. ######## ") && round.ends_with(" .######."), "{round}");
    assert_eq!(
        shapes(3, 3, r#"<object><polygon points="0,0 96,96 0,96"/></object>"#),
        "#.. ##. ###"
    );
    let cup = r#"<object><polygon points="0,0 32,0 32,32 64,32 64,0 96,0 96,64 0,64"/></object>"#;
    assert_eq!(shapes(3, 2, cup), "#.# ###");
    assert_eq!(
        shapes(3, 2, r#"<object x="64" y="0" width="64" height="32" rotation="90"/>"#),
        ".#. .#."
    );
}

#[test]
fn a_wall_that_overshoots_by_a_pixel_leaves_the_doorway_open() {
    let walls = r#"<object x="0" y="0" width="33.5" height="32"/><object x="63" y="0" width="33" height="33"/>"#;
    assert_eq!(shapes(3, 2, walls), "#.# ...");
}

#[test]
fn a_line_of_the_class_platform_is_one_way_and_a_line_on_the_maps_edge_is_kept() {
    let lines = r#"<object type="platform" x="32" y="31.5"><polyline points="0,0 64,0"/></object>
        <object x="0" y="96"><polyline points="0,0 128,0"/></object><object x="9" y="9"><point/></object>"#;
    assert_eq!(shapes(4, 3, lines), ".... .==. ####");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn a_thin_wall_across_a_room_never_lets_anything_through(
        x in 96..160, thickness in 0.0f32..6.0, degrees in prop_oneof![Just(0), -15..15],
    ) {
        let wall = format!(r#"<object x="{x}" y="-40" width="{thickness}" height="400" rotation="{degrees}"/>"#);
        let picture = shapes(8, 8, &wall);
        let walls: Vec<_> = picture.split(' ').map(|row| row.find('#').zip(row.rfind('#'))).collect();
        for pair in walls.windows(2) {
            let sealed = pair[0].zip(pair[1]).is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1);
            prop_assert!(sealed, "{picture}");
        }
    }
}
