//! A TOML file as plain data, and the way back from a path of keys to a line.

use std::ops::Range;
use std::sync::OnceLock;

use toml_spanner::{Arena, ErrorKind, Item, Span, Value as Toml, parse_recoverable};

use crate::source::{Diagnostic, Error, Result};
use crate::value::{Key, MAX_DEPTH, Name, Problem, Table, Value};

/// One syntax error confuses the parser about what follows, so later errors say little.
const MAX_SYNTAX_ERRORS: usize = 3;

/// In bytes: the largest map and 100,000 tables.
const MAX_SIZE: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Document {
    /// As the user would type it.
    file: String,
    text: String,
    /// Each is built at the first error that needs it, so that a good file keeps nothing but its text.
    spans: OnceLock<Spans>,
    line_starts: OnceLock<Vec<usize>>,
}

/// Where a value and its parts are written.
#[derive(Debug)]
struct Spans {
    /// The value with its key, if it has one.
    entry: Span,
    value: Span,
    items: Box<[Spans]>,
    /// Sorted.
    keys: Box<[(Name, Spans)]>,
}

impl Spans {
    /// Of an item that nests no deeper than a [`Value`] may.
    fn of(start: u32, item: &Item<'_>) -> Self {
        let items = item.as_array().into_iter().flatten().map(|it| Self::of(it.span().start, it));
        let keys = item.as_table().into_iter().flatten();
        let mut keys: Box<[(Name, Self)]> =
            keys.map(|(key, it)| (key.as_str().into(), Self::of(key.span.start, it))).collect();
        keys.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let value = item.span();
        Self {
            entry: Span::new(start.min(value.start), value.end),
            value,
            items: items.collect(),
            keys,
        }
    }

    fn get(&self, key: &str) -> Option<&Self> {
        Some(&self.keys[self.keys.binary_search_by(|it| it.0.as_str().cmp(key)).ok()?].1)
    }

    /// The deepest part of `path` that is written.
    fn find(&self, path: &[Key]) -> Option<&Self> {
        let child = match path.first()? {
            Key::Index(index) => self.items.get(*index),
            Key::Name(name) if name == "behaviour" => self.get(name).or(self.get("behavior")),
            Key::Name(name) => self.get(name),
        }?;
        Some(child.find(&path[1..]).unwrap_or(child))
    }
}

impl Document {
    pub fn new(file: String, text: String) -> Self {
        Self { file, text, spans: OnceLock::new(), line_starts: OnceLock::new() }
    }

    pub fn parse(&self) -> Result<Value> {
        if self.text.len() > MAX_SIZE {
            let message = format!("a scenario may be {} MiB at most", MAX_SIZE >> 20);
            let help = "`count` makes many NPCs from one table";
            return Err(self.blame_file(Problem::new(message).help(help)).into());
        }
        if self.file.ends_with(".lua") {
            let help = "give the TOML file whose [[npc]] has this script as its `behaviour`";
            let problem = Problem::new("this is a script, not a scenario").help(help);
            return Err(self.blame_file(problem).into());
        }
        let arena = Arena::new();
        let parsed = parse_recoverable(&self.text, &arena);
        let mut diagnostics =
            Vec::from_iter(parsed.errors().iter().map(|it| self.syntax_error(it)));
        diagnostics.dedup_by_key(|each| each.location.as_ref().map(|at| at.line));
        diagnostics.truncate(MAX_SYNTAX_ERRORS);
        Error::check(diagnostics)?;
        self.to_value(parsed.table().as_item(), 0)
    }

    fn syntax_error(&self, error: &toml_spanner::Error) -> Diagnostic {
        let message = format!("this is not valid TOML: {}", error.message(&self.text));
        let diagnostic = self.at(error.span().range(), Problem::new(message));
        let line = diagnostic.location.as_ref().map_or("", |at| at.text.trim());
        let written = self.text.get(error.span().range().start..).unwrap_or_default();
        let is_duplicate = matches!(
            error.kind(),
            ErrorKind::DuplicateTable { .. } | ErrorKind::DuplicateKey { .. }
        );
        let is_escape = matches!(
            error.kind(),
            ErrorKind::InvalidEscape(_)
                | ErrorKind::InvalidHexEscape(_)
                | ErrorKind::InvalidEscapeValue(_)
        );
        if is_duplicate && matches!(line, "[npc]" | "[input]" | "[expect]") {
            let help = format!("write each one as `[{line}]`");
            diagnostic.help(help)
        } else if is_escape {
            diagnostic.help("put text that has a backslash in single quotes")
        } else if ["True", "TRUE", "False", "FALSE"].iter().any(|it| written.starts_with(it)) {
            diagnostic.help("write `true` and `false` in lower case")
        } else if line.contains(['“', '”', '‘', '’']) {
            diagnostic.help("use straight quotes")
        } else if line.contains('\u{a0}') {
            diagnostic.help("this line has a no-break space; type an ordinary one")
        } else {
            diagnostic
        }
    }

    fn to_value(&self, item: &Item<'_>, depth: usize) -> Result<Value> {
        let wrong =
            |message: &str| Error::from(self.at(item.span().range(), Problem::new(message)));
        if depth > MAX_DEPTH {
            return Err(wrong(&format!("this nests over {MAX_DEPTH} levels deep")));
        }
        Ok(match item.value() {
            Toml::String(text) => (*text).into(),
            Toml::Boolean(flag) => Value::Bool(*flag),
            Toml::Integer(number) => Value::Int(
                number.as_i64().ok_or_else(|| wrong("this number does not fit in 64 bits"))?,
            ),
            Toml::Float(number) if number.is_finite() => Value::Float(*number),
            Toml::Float(_) => return Err(wrong("a number must be finite")),
            Toml::DateTime(_) => {
                return Err(wrong("a time is a number of seconds, and a date needs quotes"));
            }
            // Collecting results would leave room to spare in each list and table.
            Toml::Array(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    values.push(self.to_value(item, depth + 1)?);
                }
                Value::List(values)
            }
            Toml::Table(table) => {
                let mut pairs = Vec::with_capacity(table.len());
                for (key, item) in table {
                    pairs.push((key.as_str().into(), self.to_value(item, depth + 1)?));
                }
                Value::Table(Table::of_pairs(pairs))
            }
        })
    }

    /// Points at the deepest part of the problem's path that the file has.
    pub fn blame(&self, problem: Problem) -> Diagnostic {
        match self.spans().find(&problem.path) {
            Some(spans) => self.at(spans.entry.range(), problem),
            None => self.blame_file(problem),
        }
    }

    fn blame_file(&self, problem: Problem) -> Diagnostic {
        Diagnostic::from(problem).in_file(&self.file)
    }

    /// Points at a character of the multi-line text, or list of texts, at the problem's path.
    pub fn blame_character(&self, line: usize, column: usize, mut problem: Problem) -> Diagnostic {
        problem.path.push(line.into());
        let Some(span) = self.spans().find(&problem.path).map(|it| it.value.range()) else {
            return self.blame(problem);
        };
        let written = &self.text[span.clone()];
        let (opening, line) = match written.get(..3) {
            Some("'''" | "\"\"\"") => (3 + usize::from(written[3..].starts_with('\n')), line),
            _ => (1, 0),
        };
        let lines = written.get(opening..).unwrap_or_default().split_inclusive('\n');
        let start = span.start + opening + lines.take(line).map(str::len).sum::<usize>() + column;
        let start = start.min(span.end);
        self.at(start..self.text.ceil_char_boundary(start + 1), problem)
    }

    /// Points at `span`. The cost grows with the length of its line, not of the file.
    fn at(&self, span: Range<usize>, problem: Problem) -> Diagnostic {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= span.start);
        let start = starts[line - 1];
        let mut diagnostic = Diagnostic::from(problem)
            .in_file(&self.file)
            .at(&self.text[start..], span.start - start..span.end.max(start) - start);
        if let Some(location) = &mut diagnostic.location {
            location.line = line;
        }
        diagnostic
    }

    /// Call only once the text has been parsed.
    fn spans(&self) -> &Spans {
        self.spans.get_or_init(|| {
            Spans::of(0, parse_recoverable(&self.text, &Arena::new()).table().as_item())
        })
    }
}
