//! What is wrong with a piece of data, and where in it. The reader of a file turns the path into
//! a line; a script's call reports it as it is.

use std::fmt;

use super::Name;

/// One step into a [`Value`](super::Value).
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Key {
    Name(Name),
    /// From 0.
    Index(usize),
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    /// From the outermost key inwards.
    pub path: Vec<Key>,
    pub message: String,
    pub help: Option<String>,
}

pub(crate) type Problems = Vec<Problem>;

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into(), help: None }
    }

    /// "unknown `what` `name`", with the nearest of `known` as its help.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self { help: did_you_mean(name, known), ..Self::new(format!("unknown {what} `{name}`")) }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same problem, seen from the table or list that holds its value under `key`.
    #[must_use]
    pub fn under(mut self, key: impl Into<Key>) -> Self {
        self.path.insert(0, key.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// The nearest of `known` to a misspelt name, or else some of the choices.
pub(crate) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    /// Below this likeness, from 0 to 1, a suggestion misleads more than it helps.
    const ALIKE: f64 = 0.75;
    const MOST_LISTED: usize = 12;
    let wanted: String = name.to_lowercase().chars().take(100).collect();
    let mut ranked: Vec<(f64, S)> = known
        .into_iter()
        .map(|choice| (strsim::jaro_winkler(&wanted, &choice.as_ref().to_lowercase()), choice))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.as_ref().cmp(b.1.as_ref())));
    let (likeness, nearest) = ranked.first()?;
    if *likeness >= ALIKE {
        return Some(format!("did you mean `{}`?", nearest.as_ref()));
    }
    let mut listed: Vec<String> = ranked
        .iter()
        .take(MOST_LISTED)
        .map(|(_, choice)| format!("`{}`", choice.as_ref()))
        .collect();
    listed.sort();
    let more = if ranked.len() > MOST_LISTED { ", and more" } else { "" };
    Some(format!("the choices are {}{more}", listed.join(", ")))
}
