//! Isometric, staggered and hexagonal maps.

use std::collections::BTreeSet;

use npcsim::map::{Cell, Map, MapOptions};
use npcsim::{Rect, Vec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn projected(
    attributes: &str,
    [width, height]: [u32; 2],
    tiles: &str,
    rows: &str,
    more: &str,
) -> String {
    let (tile, count) =
        (format!("tilewidth='{width}' tileheight='{height}'"), rows.split(' ').count());
    let tileset = tileset(tiles).replace("tilewidth='32' tileheight='32'", &tile);
    let size = format!("width='{}' height='{count}'", rows.len() / count);
    format!("<map {attributes} {size} {tile}>{tileset}{}{more}</map>", layer("", rows))
}

fn isometric(tiles: &str, rows: &str, more: &str) -> String {
    projected("orientation='isometric'", [64, 32], tiles, rows, more)
}

#[test]
fn an_isometric_map_is_its_ground_plane_and_converts_to_the_screen() {
    let objects =
        "<object name='yard' x='32' y='0' width='64' height='32'/><object gid='2' x='96' y='64'/>";
    let map = read(&isometric("", "100 000", &things(objects)));
    assert_eq!((picture(&map), map.grid().cell_size()), ("#.. ...".into(), 32.0));
    assert_eq!(map.objects()[0].area, Some(Rect::new(32.0, 0.0, 64.0, 32.0)));
    // A tile object stands on its bottom corner.
    assert_eq!(map.objects()[1].at, Vec2::new(80.0, 48.0));
    let projection = map.projection();
    for (ground, screen) in
        [([0.0, 0.0], [64.0, 0.0]), ([96.0, 0.0], [160.0, 48.0]), ([0.0, 64.0], [0.0, 32.0])]
    {
        assert_eq!(projection.to_screen(ground.into()), screen.into());
        assert_eq!(projection.to_map(screen.into()), ground.into());
    }
}

#[test]
fn shapes_on_an_isometric_tile_land_on_the_ground_whichever_grid_they_were_drawn_on() {
    let tall = |map: String| {
        map.replace("name='t' tilewidth='64' tileheight='32'", "tilewidth='64' tileheight='96'")
    };
    let on_picture = "<tile id='1'><objectgroup><object x='32' y='64'><polygon points='0,0 32,16 16,24 -16,8'/></object></objectgroup></tile>";
    let on_grid = "<grid orientation='isometric' width='64' height='32'/><tile id='1'><objectgroup><object width='32' height='16'/></objectgroup></tile>";
    for tiles in [on_picture, on_grid] {
        for (rows, more) in
            [("12", String::new()), ("10", things("<object gid='2' x='64' y='32'/>"))]
        {
            let map = load(&[("m.tmx", &tall(isometric(tiles, rows, &more)))], &cells_of(16.0));
            assert_eq!(picture(&map.unwrap()), "#### ##..");
        }
    }
}

#[test]
fn offsets_and_worlds_are_in_the_screens_pixels() {
    let moved = layer("offsetx='32' offsety='16'", "10 00");
    assert_eq!(picture(&read(&isometric("", "00 00", &moved))), ".# ..");
    let world =
        r#"{ "maps": [{ "fileName": "a.tmx" }, { "fileName": "b.tmx", "x": 96, "y": 32 }] }"#;
    let (a, b) = (isometric("", "10 00", ""), isometric("", "01", ""));
    let map = load(&[("w.world", world), ("a.tmx", &a), ("b.tmx", &b)], &MapOptions::default());
    assert_eq!(picture(&map.unwrap()), "#..# ..##");
    let mixed = Map::load_rooms(
        &sources(&[("a.tmx", &a), ("b.tmx", &room(""))]),
        &["a.tmx", "b.tmx"],
        &solid(&[]),
    );
    assert_refused(mixed, &["b.tmx", "is orthogonal", "is isometric"]);
}

fn staggered(side: u32, columns: bool, even: bool) -> String {
    let orientation = if side == 0 { "staggered" } else { "hexagonal" };
    let (axis, index) = (if columns { "x" } else { "y" }, if even { "even" } else { "odd" });
    format!(
        "orientation='{orientation}' hexsidelength='{side}' staggeraxis='{axis}' staggerindex='{index}'"
    )
}

#[test]
fn staggered_tiles_are_where_tiled_draws_them() {
    for (attributes, centre, size) in [
        (staggered(0, false, false), [128.0, 32.0], [160.0, 48.0]),
        (staggered(0, true, true), [64.0, 48.0], [96.0, 80.0]),
        (staggered(16, false, true), [96.0, 40.0], [160.0, 56.0]),
        (staggered(32, true, false), [80.0, 64.0], [112.0, 80.0]),
    ] {
        let map = read(&projected(&attributes, [64, 32], "", "00 01", ""));
        assert_eq!(map.projection().tile_centre([1, 1]), centre.into(), "{attributes}");
        assert_eq!(map.grid().bounds().size(), size.into(), "{attributes}");
        assert_eq!(map.projection().to_screen(centre.into()), centre.into());
        assert_eq!(under(&map, centre.into()).kind_name(), "wall");
    }
    let flat = projected(&staggered(40, false, false), [64, 32], "", "1", "");
    assert_refused(load(&[("m.tmx", &flat)], &MapOptions::default()), &["sides of 40 px"]);
}

#[test]
fn the_rooms_of_a_hexagonal_world_interlock() {
    let map = |rows| projected(&staggered(16, false, false), [64, 32], "", rows, "");
    let world = r#"{ "maps": [{ "fileName": "a.tmx" }, { "fileName": "a.tmx", "y": 48 }] }"#;
    let joined = load(&[("w.world", world), ("a.tmx", &map("100 000"))], &MapOptions::default());
    assert_eq!(picture(&joined.unwrap()), picture(&read(&map("100 000 100 000"))));
}

#[test]
fn set_tile_opens_the_whole_of_a_hexagon() {
    let map = |rows| projected(&staggered(16, false, false), [30, 34], "", rows, "");
    let toml = "map.file = 'm.tmx'\ninput = [{ time = 0, do = 'set_tile', at = { tile = [1, 1] }, tile = '.' }]";
    let mut sim = start(toml, &[("m.tmx", &map("0000 0100 0000 0001"))]).unwrap();
    sim.step(&[]).unwrap();
    assert_eq!(sim.grid().rows(), read(&map("0000 0000 0000 0001")).grid().rows());
}

fn flood<T: Ord + Copy>(start: T, next: impl Fn(T) -> Vec<T>) -> BTreeSet<T> {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(at) = open.pop() {
        open.extend(next(at).into_iter().filter(|it| seen.insert(*it)));
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..ProptestConfig::with_cases(48) })]

    /// Tiles are joined by cells exactly if they are joined by shared sides.
    #[test]
    fn walls_hold_and_corridors_stay_open(
        mut walls in prop::collection::vec(prop::bool::weighted(0.35), 36),
        size in prop_oneof![Just([64, 32]), Just([32, 32]), Just([30, 44])],
        side in prop_oneof![Just(0), Just(16)], columns: bool, even: bool,
    ) {
        (walls[0], walls[14]) = (true, false);
        let rows = walls.chunks(6).map(|row| String::from_iter(row.iter().map(|&wall| if wall { '1' } else { '0' })));
        let map = read(&projected(&staggered(side, columns, even), size, "", &Vec::from_iter(rows).join(" "), ""));
        let (grid, projection) = (map.grid(), map.projection());
        let is_open = |&[x, y]: &[i32; 2]| (0..6).contains(&x) && (0..6).contains(&y) && !walls[(y * 6 + x) as usize];
        let by_sides = flood([2, 2], |[x, y]| {
            let (along, line) = if columns { (y, x) } else { (x, y) };
            let near = along - i32::from((line % 2 == 0) != even);
            let mut all = vec![[near, line - 1], [near + 1, line - 1], [near, line + 1], [near + 1, line + 1]];
            all.extend([[along - 1, line], [along + 1, line]].into_iter().filter(|_| side > 0));
            all.into_iter().map(|[a, b]| if columns { [b, a] } else { [a, b] }).filter(is_open).collect()
        });
        let cell_of = |tile| grid.cell_at(projection.tile_centre(tile));
        let by_cells = flood(cell_of([2, 2]), |cell: Cell| {
            let around = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| cell.offset(x, y));
            around.into_iter().filter(|cell| !grid.tile(*cell).is_solid()).collect()
        });
        for tile in (0..36).map(|index| [index % 6, index / 6]) {
            prop_assert_eq!(projection.tile_at(projection.tile_centre(tile)), tile);
            prop_assert_eq!(by_cells.contains(&cell_of(tile)), by_sides.contains(&tile), "{:?}", tile);
        }
    }
}
