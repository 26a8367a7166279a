//! A TOML file as plain data, and the way back from a path of keys to a line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::source::{Diagnostic, Error, Result};
use crate::value::{Key, MAX_DEPTH, Name, Problem, Value};

/// One syntax error confuses the parser about what follows, so later errors say little.
const MAX_SYNTAX_ERRORS: usize = 3;

/// In bytes: the largest map and 100,000 tables. Parsing takes some 60 times a file's size in memory.
const MAX_SIZE: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Document {
    /// As the user would type it.
    file: String,
    text: String,
    /// Built at the first error, so that a good file keeps nothing but its text.
    index: OnceLock<SpanIndex>,
}

#[derive(Debug)]
struct SpanIndex {
    root: Spans,
    line_starts: Vec<usize>,
}

/// Where a value and its parts are written.
#[derive(Debug, Default)]
struct Spans {
    /// The value with its key, if it has one.
    entry: Range<usize>,
    value: Range<usize>,
    items: Vec<Spans>,
    keys: BTreeMap<Name, Spans>,
}

impl Spans {
    fn of(start: usize, span: Range<usize>, value: &DeValue<'_>) -> Self {
        let items = value.as_array().into_iter().flatten();
        let items = items.map(|item| Self::of(item.span().start, item.span(), item.get_ref()));
        let keys = value.as_table().into_iter().flatten().map(|(key, item)| {
            (key.get_ref().as_ref().into(), Self::of(key.span().start, item.span(), item.get_ref()))
        });
        let entry = start.min(span.start)..span.end;
        Self { entry, value: span, items: items.collect(), keys: keys.collect() }
    }

    /// The deepest part of `path` that is written.
    fn find(&self, path: &[Key]) -> Option<&Self> {
        let child = match path.first()? {
            Key::Index(index) => self.items.get(*index),
            Key::Name(name) if name == "behaviour" => {
                self.keys.get(name).or(self.keys.get("behavior"))
            }
            Key::Name(name) => self.keys.get(name),
        }?;
        Some(child.find(&path[1..]).unwrap_or(child))
    }
}

impl Document {
    pub fn new(file: String, text: String) -> Self {
        Self { file, text, index: OnceLock::new() }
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
        let (root, errors) = DeTable::parse_recoverable(&self.text);
        let mut errors: Vec<_> = errors
            .iter()
            .map(|error| (error.span().unwrap_or_default(), error.message()))
            .collect();
        errors.sort_by_key(|(span, _)| span.start);
        let mut diagnostics: Vec<_> =
            errors.into_iter().map(|(span, message)| self.syntax_error(span, message)).collect();
        diagnostics.dedup_by_key(|each| each.location.as_ref().map(|at| at.line));
        diagnostics.truncate(MAX_SYNTAX_ERRORS);
        Error::check(diagnostics)?;
        let span = root.span();
        self.to_value(&Spanned::new(span, DeValue::Table(root.into_inner())), 0)
    }

    fn syntax_error(&self, span: Range<usize>, message: &str) -> Diagnostic {
        let diagnostic = self.at(span, Problem::new(format!("this is not valid TOML: {message}")));
        let line = diagnostic.location.as_ref().map_or("", |at| at.text.trim());
        if message.contains("duplicate") && matches!(line, "[npc]" | "[input]" | "[expect]") {
            let help = format!("write each one as `[{line}]`");
            diagnostic.help(help)
        } else if line.contains('\\') && message.contains("escape") {
            diagnostic.help("put text that has a backslash in single quotes")
        } else if line.contains(['“', '”', '‘', '’']) {
            diagnostic.help("use straight quotes")
        } else if line.contains('\u{a0}') {
            diagnostic.help("this line has a no-break space; type an ordinary one")
        } else {
            diagnostic
        }
    }

    fn to_value(&self, value: &Spanned<DeValue<'_>>, depth: usize) -> Result<Value> {
        let wrong = |message: &str| Error::from(self.at(value.span(), Problem::new(message)));
        if depth > MAX_DEPTH {
            return Err(wrong(&format!("this nests over {MAX_DEPTH} levels deep")));
        }
        Ok(match value.get_ref() {
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map(Value::Int)
                .map_err(|_| wrong("this number does not fit in 64 bits"))?,
            DeValue::Float(number) => {
                let finite = number.as_str().parse().ok().filter(|n: &f64| n.is_finite());
                Value::Float(finite.ok_or_else(|| wrong("a number must be finite"))?)
            }
            DeValue::Datetime(_) => {
                return Err(wrong("a time is a number of seconds, and a date needs quotes"));
            }
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| self.to_value(item, depth + 1)).collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => {
                let pairs = table.iter().map(|(key, item)| {
                    Ok((key.get_ref().as_ref(), self.to_value(item, depth + 1)?))
                });
                Value::Table(pairs.collect::<Result<_>>()?)
            }
        })
    }

    /// Points at the deepest part of the problem's path that the file has.
    pub fn blame(&self, problem: Problem) -> Diagnostic {
        match self.index().root.find(&problem.path) {
            Some(spans) => self.at(spans.entry.clone(), problem),
            None => self.blame_file(problem),
        }
    }

    fn blame_file(&self, problem: Problem) -> Diagnostic {
        Diagnostic::from(problem).in_file(&self.file)
    }

    /// Points at a character of the multi-line text, or list of texts, at the problem's path.
    pub fn blame_character(&self, line: usize, column: usize, mut problem: Problem) -> Diagnostic {
        problem.path.push(line.into());
        let Some(Spans { value: span, .. }) = self.index().root.find(&problem.path) else {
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
        let starts = &self.index().line_starts;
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

    fn index(&self) -> &SpanIndex {
        self.index.get_or_init(|| {
            let root = DeValue::Table(DeTable::parse_recoverable(&self.text).0.into_inner());
            let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            SpanIndex {
                root: Spans::of(0, 0..0, &root),
                line_starts: [0].into_iter().chain(breaks).collect(),
            }
        })
    }
}
