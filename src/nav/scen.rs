//! Moving AI `.scen` files: lists of path queries with their optimal lengths.

use crate::map::{Cell, Grid};
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::Problem;

const COLUMNS: &str = "bucket, map, width, height, start x, start y, goal x, goal y, length";

/// One line of a Moving AI `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// The start.
    pub from: Cell,
    /// The goal.
    pub to: Cell,
    /// The cost of a cheapest path, as the file gives it.
    pub optimal: f64,
}

impl Trial {
    /// Every query of the file at `path`, which is about `grid`.
    ///
    /// # Errors
    /// If the file cannot be read, holds no query, or has a line that is malformed, is for a map of
    /// another size or lies off the map.
    pub fn load(sources: &Sources, path: &str, grid: &Grid) -> Result<Vec<Self>> {
        let (text, file) = (sources.text(path)?, sources.display(path));
        let mut lines =
            (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
        lines.next_if(|(_, line)| line.trim_start().to_lowercase().starts_with("version"));
        let read = |(number, line)| {
            let locate = |problem| Diagnostic::from(problem).in_file(&file).at_line(&text, number);
            Self::read(line, grid).map_err(|problem| Error::from(locate(problem)))
        };
        let trials = lines.map(read).collect::<Result<Vec<Self>>>()?;
        if trials.is_empty() {
            let fault = Diagnostic::new("this file holds no queries").in_file(file);
            return Err(fault.help(format!("after `version 1`, each line has: {COLUMNS}")).into());
        }
        Ok(trials)
    }

    fn read(line: &str, grid: &Grid) -> Result<Self, Problem> {
        let malformed = |cause: String| Problem::new(cause).help(format!("a line has: {COLUMNS}"));
        // A map's name may hold spaces, so the numbers are counted from the end.
        let words: Vec<&str> = line.split_whitespace().collect();
        let [_, _, .., width, height, x, y, to_x, to_y, length] = words[..] else {
            return Err(malformed(format!("a query has 9 columns, not {}", words.len())));
        };
        let pair = |a: &str, b: &str| {
            let whole = |word: &str| {
                word.parse().map_err(|_| malformed(format!("`{word}` is not a whole number")))
            };
            Ok::<_, Problem>(Cell::new(whole(a)?, whole(b)?))
        };
        let (size, from, to) = (pair(width, height)?, pair(x, y)?, pair(to_x, to_y)?);
        let optimal = (length.parse().ok().filter(|length: &f64| length.is_finite()))
            .ok_or_else(|| malformed(format!("`{length}` is not a length")))?;
        let (columns, rows) = (grid.width(), grid.height());
        if size != Cell::new(columns as i32, rows as i32) {
            return Err(Problem::new(format!(
                "this query is for a map of {width} x {height} cells, not {columns} x {rows}"
            ))
            .help("give the map that the file was made for"));
        }
        match [from, to].into_iter().find(|&cell| !grid.contains(cell)) {
            Some(Cell { x, y }) => Err(Problem::new(format!("[{x}, {y}] is off the map"))),
            None => Ok(Self { from, to, optimal }),
        }
    }
}
