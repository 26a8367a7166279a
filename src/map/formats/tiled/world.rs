//! The maps that a `.world` lists.

use serde::Deserialize;

use crate::map::formats::json::parse_json;
use crate::map::formats::limits::{MAX_PATTERN_BYTES, MAX_ROOMS};
use crate::map::formats::locate::{self, Step};
use crate::map::grid::MAX_PIXELS;
use crate::math::Vec2;
use crate::source::{Diagnostic, Result, Sources, join};

#[derive(Deserialize)]
struct WorldFile {
    #[serde(default)]
    maps: Vec<ListedRoom>,
    #[serde(default)]
    patterns: Vec<RoomPattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedRoom {
    file_name: String,
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
}

/// Places each file whose name matches, by the two numbers that the match captures.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoomPattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    #[serde(default)]
    offset_x: f64,
    #[serde(default)]
    offset_y: f64,
}

impl RoomPattern {
    fn matches(&self, names: &[String]) -> Result<Vec<ListedRoom>> {
        let regexp = regex_lite::RegexBuilder::new(&self.regexp)
            .size_limit(MAX_PATTERN_BYTES)
            .build()
            .map_err(|error| Diagnostic::new(format!("a pattern's `regexp` is wrong: {error}")))?;
        let place = |name: &String| {
            let found = regexp.captures(name)?;
            let number = |group| found.get(group)?.as_str().parse::<i32>().ok().map(f64::from);
            Some(ListedRoom {
                file_name: name.clone(),
                x: number(1)? * self.multiplier_x.unwrap_or(1.0) + self.offset_x,
                y: number(2)? * self.multiplier_y.unwrap_or(1.0) + self.offset_y,
            })
        };
        Ok(names.iter().filter_map(place).collect())
    }
}

/// The path of each, and the pixel of its picture's corner. There is one or more.
pub(super) fn rooms(sources: &Sources, path: &str) -> Result<Vec<(String, Vec2)>> {
    let WorldFile { mut maps, patterns } = parse_json(&sources.text(path)?, "Tiled")?;
    let names = if patterns.is_empty() { Vec::new() } else { sources.file_names(path) };
    for pattern in &patterns {
        maps.extend(pattern.matches(&names).map_err(|error| {
            let steps = [Step::with("patterns", "regexp", &pattern.regexp)];
            error.map(|it| locate::in_source(it, sources, path, &steps))
        })?);
    }
    if !(1..=MAX_ROOMS).contains(&maps.len()) {
        let message = format!("this world has {} maps, and must have 1 to {MAX_ROOMS}", maps.len());
        return Err(Diagnostic::new(message)
            .help("list them under `maps`, or match them with `patterns`")
            .into());
    }
    let room = |ListedRoom { file_name, x, y }| {
        let steps = [Step::with("maps", "fileName", &file_name)];
        let blame = |diagnostic| locate::in_source(diagnostic, sources, path, &steps);
        if x.abs().max(y.abs()) > MAX_PIXELS {
            return Err(blame(Diagnostic::new(format!(
                "`{file_name}` lies over {MAX_PIXELS} px away"
            )))
            .into());
        }
        let (room, help) = (join(path, &file_name), "a map's path starts from the world's file");
        sources.bytes(&room).map_err(|error| error.map(|it| blame(it.help(help))))?;
        Ok((room, Vec2::new(x as f32, y as f32)))
    };
    maps.into_iter().map(room).collect()
}
