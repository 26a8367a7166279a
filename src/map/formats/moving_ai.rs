//! The `.map` files of the Moving AI pathfinding benchmarks.

use crate::map::{Cell, Grid, Tile};
use crate::source::{Diagnostic, Error, Result};

const HEADER: &str =
    "a .map file starts with the lines `type octile`, `height N`, `width N`, `map`";

pub(super) fn read(text: &str, tile_size: f32) -> Result<Grid> {
    let at = |line: usize, message: String| Diagnostic::new(message).at_line(text, line);
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (mut width, mut height) = (None, None);
    for (number, line) in lines.by_ref() {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let size = || {
            value
                .trim()
                .parse()
                .map_err(|_| Error::from(at(number, format!("`{key}` needs a number"))))
        };
        match key.to_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(size()?),
            "height" => height = Some(size()?),
            "map" => break,
            _ => return Err(at(number, "this is not a header line".into()).help(HEADER).into()),
        }
    }
    let (Some(width), Some(height)) = (width, height) else {
        return Err(Diagnostic::new("the map's size is missing").help(HEADER).into());
    };
    let mut grid = Grid::new(width, height, tile_size)?;
    let mut rows = 0;
    for (number, row) in lines {
        let length = row.chars().count();
        if rows == height || length != width as usize {
            let message =
                format!("row {} has {length} tiles, in a map of {width} x {height}", rows + 1);
            return Err(at(number, message).into());
        }
        for (x, symbol) in (0..).zip(row.chars()) {
            match symbol.to_ascii_uppercase() {
                '.' | 'G' | 'S' => {}
                '@' | 'O' | 'T' | 'W' => grid.set(Cell::new(x, rows as i32), Tile::WALL)?,
                _ => {
                    let help = "`.`, `G` and `S` are open; `@`, `O`, `T` and `W` are blocked";
                    return Err(at(number, format!("unknown tile {symbol:?}")).help(help).into());
                }
            }
        }
        rows += 1;
    }
    if rows < height {
        return Err(Diagnostic::new(format!("the map ends after {rows} of {height} rows")).into());
    }
    Ok(grid)
}
