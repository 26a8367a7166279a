//! `[map]`: rows of text, a file, or a list of rooms.

use super::document::Document;
use crate::math::Rect;

use crate::map::{AsciiProblem, Caller, DEFAULT_TILE_SIZE, Map, MapOptions, read_ascii};
use crate::source::{Diagnostic, Sources, join};
use crate::value::fields::{self, Fields};
use crate::value::{Name, Problem, Problems, Table, Value};

pub(super) struct MapSpec {
    content: Content,
    legend: Table,
    options: MapOptions,
}

enum Content {
    Rows(String),
    Files { paths: Vec<String>, is_list: bool },
}

impl MapSpec {
    pub fn read(f: &mut Fields<'_>) -> Option<Self> {
        let size = |value| {
            let size = fields::float(value)?;
            fields::within(size, 1.0..=4096.0).map(|()| size)
        };
        let names =
            |value| fields::names(value).map(|all| all.into_iter().map(Into::into).collect());
        let mut options =
            MapOptions { tile_size: f.optional("tile_size", size), ..Default::default() };
        let legend = f.optional("legend", fields::table).unwrap_or_default();
        let file = f.optional("file", files);
        let content = if f.has("file") {
            f.refuse("rows", Problem::new("a map has `rows` or a `file`, not both"));
            options.layers = f.optional("layers", names);
            if let Some(layers) = f.optional("solid_layers", solid_layers) {
                options.solid_layers =
                    Some(layers.iter().map(|(name, _)| name.to_string()).collect());
                let footprints =
                    layers.iter().filter_map(|(name, part)| Some((name.to_string(), (*part)?)));
                options.footprints = footprints.collect();
            }
            options.project = f.optional("project", fields::text).map(Into::into);
            options.legend = legend.clone();
            options.cell_size = f.optional("cell_size", size);
            file?
        } else {
            for key in ["layers", "solid_layers", "cell_size", "project"] {
                let problem = Problem::new(format!("`{key}` is for a map from a `file`"));
                f.refuse(key, problem.help("with `rows`, the keys are `tile_size` and `legend`"));
            }
            Content::Rows(f.required("rows", rows)?)
        };
        Some(Self { content, legend, options })
    }

    /// `scenario` is the path in `sources` of the file that `document` holds.
    pub fn load(
        &self,
        sources: &Sources,
        scenario: &str,
        document: &Document,
    ) -> Result<Map, Vec<Diagnostic>> {
        let in_legend = |problem: Problem| document.blame(problem.under("legend").under("map"));
        match &self.content {
            Content::Rows(rows) => {
                let tile_size = self.options.tile_size.unwrap_or(DEFAULT_TILE_SIZE);
                let blame = |problem| match problem {
                    AsciiProblem::Legend(problem) => in_legend(problem),
                    AsciiProblem::Rows { line, column, problem } => {
                        document.blame_character(line, column, problem.under("rows").under("map"))
                    }
                };
                read_ascii(rows, tile_size, &self.legend)
                    .map_err(|problems| problems.into_iter().map(blame).collect())
            }
            Content::Files { paths, is_list } => {
                let project = self.options.project.as_ref().map(|path| join(scenario, path));
                let options = MapOptions { project, ..self.options.clone() };
                let paths: Vec<String> = paths.iter().map(|path| join(scenario, path)).collect();
                let blame = |problem: Problem| document.blame(problem.under("map"));
                let caller = Caller { blame: &blame, is_preview: false };
                let loaded = match &paths[..] {
                    [path] if !is_list => Map::load_for(caller, sources, path, &options),
                    _ => Map::load_rooms_for(
                        caller,
                        sources,
                        &Vec::from_iter(paths.iter().map(|path| &**path)),
                        &options,
                    ),
                };
                let place = |diagnostic: &Diagnostic| {
                    let mut diagnostic = diagnostic.clone();
                    if diagnostic.file.is_none() {
                        let here = document.blame(Problem::new("").under("file").under("map"));
                        (diagnostic.file, diagnostic.location) = (here.file, here.location);
                    }
                    diagnostic
                };
                let mut map = loaded
                    .map_err(|error| error.diagnostics().iter().map(place).collect::<Vec<_>>())?;
                // The longer keys named tiles, which have been painted.
                let is_character =
                    |key: &Name| !map.contents.has_named_tiles || key.chars().count() == 1;
                let characters = self.legend.iter().filter(|(key, _)| is_character(key));
                let characters =
                    characters.map(|(key, tile)| (key.clone(), tile.clone())).collect();
                map.extend_legend(&characters)
                    .map_err(|problems| problems.into_iter().map(in_legend).collect::<Vec<_>>())?;
                Ok(map)
            }
        }
    }
}

/// One text, or a text for each row.
fn rows(value: &Value) -> Result<String, Problem> {
    let Some(rows) = value.as_list() else { return fields::text(value).map(str::to_owned) };
    let row = |(index, row)| fields::text(row).map_err(|problem| problem.under(index));
    Ok(rows.iter().enumerate().map(row).collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// One path, or a list of them.
fn files(value: &Value) -> Result<Content, Problem> {
    let Some(items) = value.as_list() else {
        return Ok(Content::Files { paths: vec![fields::text(value)?.into()], is_list: false });
    };
    let path = |(index, item)| fields::text(item).map(Into::into).map_err(|it| it.under(index));
    let paths = items.iter().enumerate().map(path).collect::<Result<_, _>>()?;
    Ok(Content::Files { paths, is_list: true })
}

/// Each is a name, or `{ layer = name, footprint = [x, y, width, height] }`.
fn solid_layers(value: &Value) -> Result<Vec<(Name, Option<Rect>)>, Problems> {
    let footprint = |value: &Value| {
        let numbers = value.as_list().unwrap_or_default().iter().map(fields::float);
        match numbers.collect::<Result<Vec<_>, _>>()?[..] {
            [x, y, width, height] => Ok(Rect::new(x, y, width, height)),
            _ => Err(fields::expected("[x, y, width, height], in fractions of an object", value)),
        }
    };
    let layer = |value: &Value| match value {
        Value::Table(_) => Fields::wholly(value, |f| {
            let (name, part) =
                (f.required("layer", fields::name), f.optional("footprint", footprint));
            Some((name?, part))
        }),
        _ => Ok((fields::name(value)?, None)),
    };
    let Some(items) = value.as_list() else { return Ok(vec![layer(value)?]) };
    let listed = |(index, item)| layer(item).map_err(|problems| fields::under(index, problems));
    items.iter().enumerate().map(listed).collect()
}
