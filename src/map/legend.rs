//! Tiles as users write them: a character, or a table such as `{ door = true, locked = true }`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Faces, KindName, Tile, TileKind};
use crate::value::{Problem, Problems, Table, Value};

const STANDARD: &str = "#.+/%=|";
const KEYS: [&str; 13] = [
    "solid",
    "door",
    "open",
    "locked",
    "breakable",
    "one_way",
    "cost",
    "end_only",
    "see_through",
    "kind",
    "opaque",
    "pace",
    "ladder",
];

/// The characters that a map adds to the standard ones, or gives another meaning.
#[derive(Clone, Debug, Default)]
pub(crate) struct Legend(BTreeMap<char, Tile>);

impl Legend {
    /// Adds the entries of a `[map.legend]`. A bad entry counts as floor, so that one mistake is
    /// reported once.
    pub fn extend(&mut self, entries: &Table) -> Result<(), Problems> {
        let mut problems = Problems::new();
        for (key, value) in entries.iter() {
            let added = one_character(key).and_then(|symbol| {
                let tile = Self::default().read(value);
                self.0.insert(symbol, tile.clone().unwrap_or_default());
                tile
            });
            problems.extend(added.err().map(|problem| problem.under(key.as_str())));
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.0.values()
    }

    pub fn tile(&self, symbol: char) -> Result<Tile, Problem> {
        let known = self.0.get(&symbol).copied().or_else(|| Tile::from_symbol(symbol));
        known.ok_or_else(|| {
            let symbols: Vec<String> =
                STANDARD.chars().chain(self.0.keys().copied()).map(String::from).collect();
            Problem::new(format!("unknown tile {symbol:?}"))
                .help(format!("use one of {}, or add it to [map.legend]", symbols.join(" ")))
        })
    }

    pub fn read(&self, value: &Value) -> Result<Tile, Problem> {
        match (value.as_str(), value.as_table()) {
            (Some(text), _) => self.tile(one_character(text)?),
            (_, Some(table)) => tile_from_table(table),
            _ => Err(Problem::new(format!("{value} is not a tile"))
                .help("a tile is a character such as \"#\", or a table such as { cost = 3 }")),
        }
    }
}

fn one_character(text: &str) -> Result<char, Problem> {
    let mut symbols = text.chars();
    match (symbols.next(), symbols.next()) {
        (Some(symbol), None) if !symbol.is_whitespace() => Ok(symbol),
        (Some(_), None) => Err(Problem::new("a space cannot be a tile")
            .help("spaces around a row are dropped; write floor and air as `.`")),
        _ => Err(Problem::new(format!("a tile is one character, not {text:?}"))
            .help("`#` is a wall, `.` floor, `+` a closed door and `/` an open one")),
    }
}

/// The tile that a table describes. Tiled's tile properties are read through this too.
pub(super) fn tile_from_table(table: &Table) -> Result<Tile, Problem> {
    if let Some((key, _)) = table.iter().find(|(key, _)| !KEYS.contains(&key.as_str())) {
        return Err(Problem::unknown("key of a tile", key, KEYS).under(key.as_str()));
    }
    let wrong = |key: &str, wanted: &str, value: &Value| {
        Problem::new(format!("`{key}` is {wanted}, not {value}")).under(key)
    };
    let flag = |key: &str| match table.get(key) {
        Some(value) => value.as_bool().ok_or_else(|| wrong(key, "true or false", value)),
        None => Ok(false),
    };
    let number = |key: &str, default: f32, range: RangeInclusive<f32>| {
        table.get(key).map_or(Ok(default), |value| {
            let number = value.as_f64().map(|number| number as f32);
            number.filter(|number| range.contains(number)).ok_or_else(|| {
                wrong(key, &format!("a number from {} to {}", range.start(), range.end()), value)
            })
        })
    };
    let cost = number("cost", 0.0, 0.0..=Tile::MAX_COST)?;
    let pace = number("pace", 1.0, Tile::PACE)?;
    let name = table.get("kind").map(KindName::read).transpose().map_err(|it| it.under("kind"))?;
    let faces = table.get("one_way").map_or(Ok(None), |value| {
        let wanted = "true, false or a list of \"up\", \"down\", \"left\" and \"right\"";
        faces(value)
            .map(|faces| faces.any().then_some(faces))
            .ok_or_else(|| wrong("one_way", wanted, value))
    })?;
    let (door, open, locked, solid) =
        (flag("door")?, flag("open")?, flag("locked")?, flag("solid")?);
    let kind = match (door, flag("breakable")?, faces) {
        (false, ..) if open || locked => {
            let problem = Problem::new("only a door can be `open` or `locked`");
            return Err(problem.help("add `door = true`"));
        }
        (true, false, None) if open => TileKind::OpenDoor,
        (true, false, None) => TileKind::ClosedDoor,
        (false, true, None) => TileKind::Breakable,
        (false, false, Some(faces)) => TileKind::OneWay(faces),
        (false, false, None) if solid => TileKind::Wall,
        (false, false, None) => TileKind::Floor,
        _ => return Err(Problem::new("a tile is only one of `door`, `breakable` and `one_way`")),
    };
    let (see_through, opaque) = (flag("see_through")?, flag("opaque")?);
    if see_through && opaque {
        let problem = Problem::new("a tile cannot be both `opaque` and `see_through`");
        return Err(problem.help("keep one").under("opaque"));
    }
    let hides = kind == TileKind::Floor && !see_through && table.get("see_through").is_some();
    Ok(Tile {
        kind,
        cost,
        locked,
        end_only: flag("end_only")?,
        see_through,
        name: name.unwrap_or_default(),
        opaque: opaque || hides,
        pace,
        ladder: flag("ladder")?,
    })
}

fn faces(value: &Value) -> Option<Faces> {
    let mut faces = Faces::default();
    if let Some(up) = value.as_bool() {
        return Some(Faces { up, ..faces });
    }
    for side in value.as_list()? {
        *faces.named(side.as_str()?)? = true;
    }
    Some(faces)
}
