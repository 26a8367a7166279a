//! Errors that give the file, the line, the cause and the likely fix.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::value::Problem;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The line's number, from 1.
    pub line: usize,
    /// The line's text.
    pub text: String,
    /// The bytes of `text` that are at fault.
    pub span: Range<usize>,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The cause.
    pub message: String,
    /// The file at fault.
    pub file: Option<String>,
    /// The line at fault.
    pub location: Option<Location>,
    /// Circumstances, such as the NPC, the tick and a traceback.
    pub notes: Vec<String>,
    /// The likely fix.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, location: None, notes: Vec::new(), help: None }
    }

    #[must_use]
    pub(crate) fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Points at some bytes of the file's `text`, or at their first line if they cover several.
    #[must_use]
    pub(crate) fn at(self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |index| index + 1);
        let line = text[line_start..].split('\n').next().unwrap_or_default();
        let end = line.floor_char_boundary(span.end.max(start) - line_start);
        let location = Location {
            line: text[..start].matches('\n').count() + 1,
            text: line.to_owned(),
            span: start - line_start..end,
        };
        Self { location: Some(location), ..self }
    }

    /// Points at a whole line of the file's `text`, counted from 1.
    #[must_use]
    pub(crate) fn at_line(self, text: &str, line: usize) -> Self {
        let start: usize = text.split_inclusive('\n').take(line.max(1) - 1).map(str::len).sum();
        let indent = text[start..].len() - text[start..].trim_start_matches([' ', '\t']).len();
        self.at(text, start + indent..text.len())
    }

    #[must_use]
    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    #[must_use]
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        group = match (&self.file, &self.location) {
            (file, Some(at)) => group.element(
                Snippet::source(&at.text)
                    .line_start(at.line)
                    .path(file.as_deref())
                    .annotation(AnnotationKind::Primary.span(at.span.clone())),
            ),
            (Some(file), None) => group.element(Origin::path(file)),
            (None, None) => group,
        };
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[group.elements(notes.chain(help))])
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Self { help: problem.help, ..Self::new(problem.message) }
    }
}

/// Bad input or a script's failure: one [`Diagnostic`] or more.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// What an [`Error`] means for the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scenario, a map, a script or an argument is wrong, so nothing was made of it.
    Invalid,
    /// A step's input or a checkpoint was refused. Nothing has changed, and the run can go on.
    Refused,
    /// The simulation failed in mid-step, as on a script's error, and cannot be stepped
    /// again unless it is restored to a checkpoint.
    Stopped,
    /// A `memory` holds something that a save or a checkpoint cannot. The run can go on.
    Unsavable,
    /// A save or a recording is damaged or cut short.
    Damaged,
    /// A file cannot be read or written.
    Io,
}

impl Error {
    /// Everything that is wrong, in the order found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What it means for the caller.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[must_use]
    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The report that `Display` gives, with ANSI colours.
    pub fn coloured(&self) -> String {
        self.render(&Renderer::styled())
    }

    /// An error if there are any diagnostics.
    pub(crate) fn check(diagnostics: Vec<Diagnostic>) -> Result<(), Self> {
        if diagnostics.is_empty() {
            Ok(())
        } else {
            Err(Self { kind: ErrorKind::Invalid, diagnostics })
        }
    }

    /// Changes every diagnostic, for instance to add a note.
    #[must_use]
    pub(crate) fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(change).collect(), ..self }
    }

    /// The first diagnostic's cause and fix, for a caller that knows better where the fault lies.
    pub(crate) fn into_problem(mut self) -> Problem {
        let Diagnostic { message, help, .. } = self.diagnostics.swap_remove(0);
        Problem { help, ..Problem::new(message) }
    }

    fn render(&self, renderer: &Renderer) -> String {
        const MOST_SHOWN: usize = 50;
        let shown = self.diagnostics.iter().take(MOST_SHOWN).map(|each| each.render(renderer));
        let more = self.diagnostics.len().saturating_sub(MOST_SHOWN);
        let more = (more > 0).then(|| format!("... and {more} more errors"));
        shown.chain(more).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { kind: ErrorKind::Invalid, diagnostics: vec![diagnostic] }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Diagnostic::from(problem).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error are readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
