//! Maps drawn as text, a character for each tile.

use std::collections::BTreeMap;

use crate::map::legend::Legend;
use crate::map::{Cell, Feature, Grid, Map, Tile};
use crate::source::Error;
use crate::value::{Problem, Table};

/// More mistakes than this in one drawing say nothing new.
const MOST_PROBLEMS: usize = 10;

/// What is wrong with a drawing or its legend.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum AsciiProblem {
    /// Both count from 0, in the text as given. The column is in bytes.
    Rows { line: usize, column: usize, problem: Problem },
    /// The problem's path starts at the character.
    Legend(Problem),
}

/// A line that is not blank, without the spaces around it.
struct DrawnRow<'a> {
    line: usize,
    indent: usize,
    tiles: &'a str,
}

impl DrawnRow<'_> {
    fn blame(&self, offset: usize, problem: Problem) -> AsciiProblem {
        AsciiProblem::Rows { line: self.line, column: self.indent + offset, problem }
    }
}

/// Reads a drawing. A letter, a digit or a character of the legend also names its tiles.
pub(crate) fn read_ascii(
    text: &str,
    tile_size: f32,
    entries: &Table,
) -> Result<Map, Vec<AsciiProblem>> {
    let mut legend = Legend::default();
    let bad_entries = legend.extend(entries).err().unwrap_or_default();
    let mut problems: Vec<_> = bad_entries.into_iter().map(AsciiProblem::Legend).collect();
    let rows = rows(text);
    let width = usual_width(&rows);
    problems.extend(rows.iter().filter_map(|row| uneven(row, width)).take(MOST_PROBLEMS));

    let whole = |error: Error| {
        let first = &error.diagnostics()[0];
        let problem = Problem { help: first.help.clone(), ..Problem::new(&first.message) };
        vec![AsciiProblem::Rows {
            line: rows.first().map_or(0, |row| row.line),
            column: 0,
            problem,
        }]
    };
    let mut grid = Grid::new(width as u32, rows.len() as u32, tile_size).map_err(whole)?;
    let mut named: BTreeMap<char, Vec<Cell>> = BTreeMap::new();
    let mut tiles: BTreeMap<char, Tile> = BTreeMap::new();
    for (y, row) in (0..).zip(&rows) {
        for (x, (offset, symbol)) in (0..).zip(row.tiles.char_indices().take(width)) {
            let tile = *tiles.entry(symbol).or_insert_with(|| {
                legend.tile(symbol).unwrap_or_else(|problem| {
                    if !symbol.is_alphanumeric() && problems.len() < MOST_PROBLEMS {
                        problems.push(row.blame(offset, problem));
                    }
                    Tile::FLOOR
                })
            });
            grid.set(Cell::new(x, y), tile).map_err(whole)?;
            if Tile::from_symbol(symbol).is_none_or(|standard| standard.ladder) {
                named.entry(symbol).or_default().push(Cell::new(x, y));
            }
        }
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let mut map = Map::from(grid).with_legend(legend);
    for (symbol, cells) in named {
        map.places.named.insert(symbol.to_string().into(), Feature::of_cells(&map.grid, cells));
    }
    Ok(map)
}

fn rows(text: &str) -> Vec<DrawnRow<'_>> {
    let rows = text.split('\n').enumerate().map(|(line, whole)| {
        let rest = whole.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        DrawnRow { line, indent: whole.len() - rest.len(), tiles: rest.trim_end() }
    });
    rows.filter(|row| !row.tiles.is_empty()).collect()
}

/// The width of most rows, so that the odd one out is blamed even if it comes first.
fn usual_width(rows: &[DrawnRow<'_>]) -> usize {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for row in rows {
        *counts.entry(row.tiles.chars().count()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

fn uneven(row: &DrawnRow<'_>, width: usize) -> Option<AsciiProblem> {
    let length = row.tiles.chars().count();
    (length != width).then(|| {
        let problem = Problem::new(format!("this row has {length} tiles, and others have {width}"));
        row.blame(0, problem.help("make every row the same length, with `.` for floor or air"))
    })
}
