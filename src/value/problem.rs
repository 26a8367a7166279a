//! What is wrong with a piece of data, and where in it. The reader of a file turns the path into
//! a line; a script's call reports it as it is.

use std::collections::BTreeSet;
use std::fmt;

use super::{Name, Tolerance, near_misses};

/// The most names that "did you mean" offers. With more, it is no better than a list.
const MOST_SUGGESTED: usize = 4;

/// Of an open set, how many names are listed, and how many are searched for a near miss. A script
/// can cause that search at will.
const MOST_LISTED: usize = 20;
const MOST_SEARCHED: usize = 2000;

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
    /// The name, if the problem is that it is unknown.
    pub unknown_name: Option<Box<str>>,
    /// For an unknown name, the known ones that it is likely a slip for.
    pub meant: Box<[Name]>,
}

pub(crate) type Problems = Vec<Problem>;

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            path: Vec::new(),
            message: message.into(),
            help: None,
            unknown_name: None,
            meant: Box::default(),
        }
    }

    /// "unknown `what` `name`", for a closed set such as keys, fields or actions. Its help is what
    /// was likely meant, or else every choice.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known = Vec::from_iter(known);
        let meant = near_misses(name, &known, Tolerance::Loose);
        Self::meaning(what, name, &meant).or_help(|| choices(&known, 0))
    }

    /// The same for an open set, which can be huge, such as the ids of bodies. Its help lists only
    /// the first few, and says how many there are.
    pub fn unknown_of_many<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut rest = known.into_iter();
        let first = Vec::from_iter(rest.by_ref().take(MOST_SEARCHED));
        let meant = near_misses(name, &first, Tolerance::Loose);
        let (listed, unlisted) = first.split_at(first.len().min(MOST_LISTED));
        Self::meaning(what, name, &meant).or_help(|| choices(listed, unlisted.len() + rest.count()))
    }

    /// For a name that is not among `known` and need not be, since a script may make it later: a
    /// problem only if it is nearly one of them.
    pub fn misspelt<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Option<Self> {
        let mut meant = near_misses(name, known, Tolerance::Strict);
        meant.truncate(MOST_SUGGESTED);
        (!meant.is_empty()).then(|| Self::meaning(what, name, &meant))
    }

    fn meaning(what: &str, name: &str, meant: &[impl AsRef<str>]) -> Self {
        let meant: Box<[Name]> = meant.iter().map(Name::new).collect();
        let help = match &meant[..] {
            [only] => Some(format!("did you mean `{only}`?")),
            [others @ .., last] if meant.len() <= MOST_SUGGESTED => {
                Some(format!("did you mean `{}` or `{last}`?", others.join("`, `")))
            }
            _ => None,
        };
        Self {
            help,
            meant,
            unknown_name: Some(name.into()),
            ..Self::new(format!("unknown {what} `{name}`"))
        }
    }

    fn or_help(self, help: impl FnOnce() -> Option<String>) -> Self {
        Self { help: self.help.or_else(help), ..self }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same problem, with what it is about before its message.
    #[must_use]
    pub fn about(self, what: &str) -> Self {
        Self { message: format!("{what}: {}", self.message), ..self }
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

fn choices(listed: &[impl AsRef<str>], unlisted: usize) -> Option<String> {
    let names = Vec::from_iter(BTreeSet::from_iter(listed.iter().map(AsRef::as_ref)));
    let list = names.join("`, `");
    match (listed.len(), unlisted) {
        (0, _) => None,
        (_, 0) => Some(format!("the choices are `{list}`")),
        (count, _) => Some(format!("there are {} choices, among them `{list}`", count + unlisted)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(count: usize) -> impl Iterator<Item = String> {
        (1..=count).map(|number| format!("wolf_{number}"))
    }

    #[test]
    fn what_was_meant_is_data_and_help() {
        let known = ["radius", "chase_speed", "flee_speed", "patrol_speed"];
        let problem = Problem::unknown("key", "radus", known);
        assert_eq!(*problem.meant, ["radius"]);
        assert_eq!(problem.to_string(), "unknown key `radus`; did you mean `radius`?");
        let help = Problem::unknown("key", "speed", known).help.unwrap();
        assert_eq!(help, "did you mean `chase_speed`, `flee_speed` or `patrol_speed`?");
        assert_eq!(*Problem::misspelt("key", "radus", known).unwrap().meant, ["radius"]);
        assert_eq!(Problem::misspelt("key", "speed", known), None);
    }

    #[test]
    fn a_closed_set_is_listed_whole() {
        let problem = Problem::unknown("key", "teleport", numbered(300));
        let help = problem.help.unwrap();
        assert!(problem.meant.is_empty());
        assert!(numbered(300).all(|name| help.contains(&format!("`{name}`"))), "{help}");
        assert_eq!(Problem::unknown("key", "teleport", numbered(0)).help, None);
    }

    #[test]
    fn an_open_set_is_counted_once_it_is_large() {
        let help = |name, count| Problem::unknown_of_many("body", name, numbered(count)).help;
        assert_eq!(help("cat", 2).unwrap(), "the choices are `wolf_1`, `wolf_2`");
        assert_eq!(help("wlof_77", 5000).unwrap(), "did you mean `wolf_77`?");
        for help in ["cat", "wolf"].map(|name| help(name, 5000).unwrap()) {
            assert!(help.starts_with("there are 5000 choices, among them `wolf_1`, "), "{help}");
            assert_eq!(help.matches("wolf").count(), MOST_LISTED);
        }
    }
}
