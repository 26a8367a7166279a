//! `[map]`: rows of text, or a file.

use super::document::Document;
use crate::map::{AsciiProblem, DEFAULT_TILE_SIZE, Map, MapOptions, read_ascii};
use crate::source::{Diagnostic, Sources, join};
use crate::value::fields::{self, Fields};
use crate::value::{Problem, Table, Value};

pub(super) struct MapSpec {
    content: Content,
    legend: Table,
    options: MapOptions,
}

enum Content {
    Rows(String),
    File(String),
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
        let file = f.optional("file", fields::text);
        let content = if f.has("file") {
            f.refuse("rows", Problem::new("a map has `rows` or a `file`, not both"));
            options.layers = f.optional("layers", names);
            options.solid_layers = f.optional("solid_layers", names);
            options.cell_size = f.optional("cell_size", size);
            Content::File(file?.to_owned())
        } else {
            for key in ["layers", "solid_layers", "cell_size"] {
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
            Content::File(file) => {
                let place = |diagnostic: &Diagnostic| {
                    let mut diagnostic = diagnostic.clone();
                    if diagnostic.file.is_none() {
                        let here = document.blame(Problem::new("").under("file").under("map"));
                        (diagnostic.file, diagnostic.location) = (here.file, here.location);
                    }
                    diagnostic
                };
                let mut map = Map::load(sources, &join(scenario, file), &self.options)
                    .map_err(|error| error.diagnostics().iter().map(place).collect::<Vec<_>>())?;
                map.extend_legend(&self.legend)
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
