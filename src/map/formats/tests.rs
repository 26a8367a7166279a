//! ASCII and Moving AI maps are read as drawn, and each mistake in one is pointed out.

use super::ascii::{AsciiProblem, read_ascii};
use crate::map::*;
use crate::math::Vec2;
use crate::source::{Result, Sources};
use crate::value::{Table, Value};

fn legend(json: &str) -> Table {
    serde_json::from_str::<Value>(json).unwrap().as_table().unwrap().clone()
}

fn moving_ai(text: &str) -> Result<Map> {
    Map::load(&Sources::new().with("a.map", text), "a.map", &MapOptions::default())
}

#[test]
fn indentation_blank_rows_and_line_ends_change_nothing() {
    let map = Map::from_ascii("\u{feff}\r\n    #+/\t\r\n\r\n    %=.  \r\n  ", 32.0).unwrap();
    assert_eq!(map.grid.rows(), ["#+/", "%=."]);
}

#[test]
fn a_letter_on_one_tile_is_a_place_and_on_several_an_area() {
    let map = Map::from_ascii("abb.ccc\n.bb.c.c", 10.0).unwrap();
    let feature = |name| map.places.feature(name).unwrap();
    assert_eq!(*feature("a"), Feature::of_point(Vec2::new(5.0, 5.0)));
    assert_eq!(feature("b").area, Some(Area::Rect(crate::Rect::new(10.0, 0.0, 20.0, 20.0))));
    let ring = feature("c").area.as_ref().unwrap();
    assert!(ring.contains(&map.grid, feature("c").point));
    assert!(!ring.contains(&map.grid, Vec2::new(55.0, 15.0)));
}

#[test]
fn a_legend_adds_tiles_that_are_places_too() {
    let entries = legend(
        r##"{ "~": { "cost": 3 }, "X": { "door": true, "locked": true }, "W": "#",
              "|": { "one_way": ["left"] }, "o": { "solid": true, "see_through": true } }"##,
    );
    let map = read_ascii("~XW|o", 32.0, &entries).unwrap();
    let tile = |x| map.grid.tile(Cell::new(x, 0));
    assert_eq!(map.grid.rows(), [".+#=#"]);
    assert!(tile(0).cost == 3.0 && tile(1).locked && !tile(4).is_opaque());
    assert_eq!(tile(3).kind, TileKind::OneWay(Faces { left: true, ..Faces::default() }));
    assert_eq!(map.places.feature("X").unwrap().point, Vec2::new(48.0, 16.0));
    assert_eq!(map.tile_from_value(&"X".into()), Ok(tile(1)));
}

#[test]
fn every_mistake_in_a_drawing_and_its_legend_is_reported() {
    let entries =
        legend(r#"{ "~": { "cots": 3 }, "X": { "locked": true }, "ab": {}, "!": { "cost": -1 } }"#);
    let problems = read_ascii("\n  ##\n  #?#\n  ~X#", 32.0, &entries).unwrap_err();
    let said: Vec<String> = problems
        .iter()
        .map(|each| match each {
            AsciiProblem::Rows { line, column, problem } => format!("{line}:{column} {problem}"),
            AsciiProblem::Legend(problem) => problem.to_string(),
        })
        .collect();
    let wanted = [
        "from 0 to",
        "`door = true`",
        "one character",
        "mean `cost`",
        "1:2 this row has 2",
        "2:3 unknown",
    ];
    assert_eq!(said.len(), wanted.len(), "{said:?}");
    assert!(said.iter().zip(wanted).all(|(said, wanted)| said.contains(wanted)), "{said:?}");
}

#[test]
fn an_area_reads_back_to_the_same_bits() {
    let place = Place::Area(crate::Rect::new(0.1, -977.3, 1234.567, 0.7));
    assert_eq!(Place::from_value(&place.to_value()), Ok(place));
}

#[test]
fn a_moving_ai_map_is_read_whatever_its_line_ends() {
    let map =
        moving_ai("type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.@TW\r\nGSO.\r\n\r\n").unwrap();
    assert_eq!(map.grid.rows(), [".###", "..#."]);
}

#[test]
fn a_damaged_moving_ai_map_is_refused_with_its_file() {
    for (text, wanted) in [
        ("height 2\nwidth 2\nmap\n..\n.", "a.map:5"),
        ("height 2\nwidth 2\nmap\n..", "1 of 2 rows"),
        ("height 1\nwidth 2\nmap\n.?", "unknown tile '?'"),
        ("height 99999\nwidth 99999\nmap\n", "4096"),
        ("", "size is missing"),
    ] {
        let error = moving_ai(text).unwrap_err().to_string();
        assert!(error.contains(wanted) && error.contains("a.map"), "{error}");
    }
}

/// A row of two floors and a locked door, as recordings hold it.
const PACKED: &[u8] = b"{\"width\":3,\"height\":1,\"cell_size\":8.0,\"origin\":[-8.0,0.0],\
\"palette\":[{},{\"kind\":\"ClosedDoor\",\"cost\":0.5,\"locked\":true}],\
\"places\":[[\"a\",[4,4]]]}\n\x02\x00\x01\x01";

#[test]
fn a_packed_grid_stays_readable() {
    let map = super::packed::read(PACKED).unwrap();
    let door = Tile { cost: 0.5, locked: true, ..Tile::of(TileKind::ClosedDoor) };
    assert_eq!(map.grid.rows(), ["..+"]);
    assert_eq!(map.grid.tile(map.grid.cell_at(Vec2::new(12.0, 4.0))), door);
    assert_eq!(map.places.feature("a").unwrap().point, Vec2::new(4.0, 4.0));
}

#[test]
fn a_damaged_packed_grid_is_refused_or_whole() {
    for at in 0..PACKED.len() {
        assert!(super::packed::read(&PACKED[..at]).is_err());
        for byte in [0, 2, 0xFF, b'9', b'-', b'\n'] {
            let mut bytes = PACKED.to_vec();
            bytes[at] = byte;
            if let Ok(map) = super::packed::read(&bytes) {
                assert_eq!(map.grid.rows().concat().len(), 3);
            }
        }
    }
}
