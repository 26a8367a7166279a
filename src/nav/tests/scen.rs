//! A `.scen` file is read whatever its line ends, and a bad one is refused at its line.

use crate::map::{Cell, Grid};
use crate::nav::Trial;
use crate::source::{Result, Sources};

fn load(text: &str) -> Result<Vec<Trial>> {
    Trial::load(&Sources::new().with("a.scen", text), "a.scen", &Grid::new(4, 3, 32.0)?)
}

#[test]
fn line_ends_blank_lines_and_spaces_in_a_name_change_nothing() {
    let expected = [Trial { from: Cell::new(0, 1), to: Cell::new(3, 2), optimal: 3.41 }];
    for text in [
        "version 1\n0\ta.map\t4\t3\t0\t1\t3\t2\t3.41\n",
        "\u{feff}VERSION 1.0\r\n\r\n0 my maps/a.map 4 3 0 1 3 2 3.41\r\n\r\n",
        "0 a.map 4 3 0 1 3 2 3.41",
    ] {
        assert_eq!(load(text).unwrap(), expected);
    }
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("0 a.map 4 3 0 1 3 2", "9 columns, not 8"),
        ("0 a.map 4 3 0 one 3 2 3.41", "`one` is not a whole number"),
        ("0 a.map 4 3 0 1 3 2 NaN", "`NaN` is not a length"),
        ("0 a.map 8 8 0 1 3 2 3.41", "a map of 8 x 8 cells, not 4 x 3"),
        ("0 a.map 4 3 0 1 4 2 3.41", "[4, 2] is off the map"),
    ] {
        let report = load(&format!("version 1\n\n{line}\n")).unwrap_err().to_string();
        assert!(report.contains(cause) && report.contains("a.scen:3"), "{report}");
    }
    assert!(load("version 1\n").unwrap_err().to_string().contains("no queries"));
}
