//! Reads a table key by key, collecting every problem instead of stopping at the first.

use std::fmt::Display;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::{Field, Key, MAX_DEPTH, Name, Problem, Problems, Table, Value};
use crate::math::Vec2;

/// The longest id, tag or event name, in bytes.
const MAX_NAME: usize = 200;

/// Of health, times and other amounts. Whole numbers up to here are exact in a float.
pub(crate) const AMOUNT: RangeInclusive<f64> = 0.0..=1e15;
/// How many characters of a wrong value a message repeats.
const MAX_QUOTED: usize = 40;

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

/// A table being read. The keys that are asked for are the keys that it may have.
pub(crate) struct Fields<'a> {
    table: &'a Table,
    known: SmallVec<[&'static str; 8]>,
    missing: Vec<&'static str>,
    problems: Problems,
    judge_keys: bool,
}

impl<'a> Fields<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (known, missing, problems) = Default::default();
        Self { table, known, missing, problems, judge_keys: true }
    }

    /// As much of `value` as `read` makes sense of, and all that is wrong with it.
    pub fn partly<T>(
        value: &'a Value,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> (Option<T>, Problems) {
        let Some(table) = value.as_table() else {
            return (None, expected("a table", value).into());
        };
        let mut fields = Self::new(table);
        (read(&mut fields), fields.finish())
    }

    /// What `read` makes of `value`, if nothing is wrong with it.
    pub fn wholly<T>(
        value: &'a Value,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Problems> {
        let (item, problems) = Self::partly(value, read);
        item.filter(|_| problems.is_empty()).ok_or(problems)
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.get(key).is_some()
    }

    /// `None` if the key is absent or its value is wrong.
    pub fn optional<T, E: Into<Problems>>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Value) -> Result<T, E>,
    ) -> Option<T> {
        self.known.push(key);
        let read = read(self.table.get(key)?);
        read.map_err(|problems| self.problems.extend(under(key, problems.into()))).ok()
    }

    pub fn required<T, E: Into<Problems>>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Value) -> Result<T, E>,
    ) -> Option<T> {
        self.require(key);
        self.optional(key, read)
    }

    /// Reads a key that may be missing only if its type says what that means.
    pub fn field<T: Field, E: Into<Problems>>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Value) -> Result<T, E>,
    ) -> Option<T> {
        match T::when_missing() {
            Some(default) => self.optional(key, read).or(Some(default)),
            None => self.required(key, read),
        }
    }

    /// Reports a key if it is missing, though it is read as optional.
    pub fn require(&mut self, key: &'static str) {
        self.missing.extend((!self.has(key)).then_some(key));
    }

    /// Whether the table has a key, and nothing has been found wrong with it.
    pub fn is_good(&self, key: &str) -> bool {
        self.has(key)
            && !self.problems.iter().any(|problem| problem.path.first() == Some(&key.into()))
    }

    /// Reports `problem` if the table has `key`.
    pub fn refuse(&mut self, key: &'static str, problem: Problem) {
        if self.has(key) {
            self.known.push(key);
            self.problems.push(problem.under(key));
        }
    }

    pub fn report(&mut self, problems: impl Into<Problems>) {
        self.problems.extend(problems.into());
    }

    /// Accepts any further key. For when a mistake hides which keys belong here.
    pub fn ignore_the_rest(&mut self) {
        self.judge_keys = false;
    }

    pub fn known(&self) -> &[&'static str] {
        &self.known
    }

    fn finish(mut self) -> Problems {
        for (key, _) in self.table.iter().filter(|(key, _)| !self.known.contains(&key.as_str())) {
            let problem = Problem::unknown("key", key, &self.known).under(key.as_str());
            // A misspelt key is one mistake, not also a missing one.
            let before = self.missing.len();
            self.missing.retain(|key| !problem.meant.iter().any(|meant| meant == key));
            if self.judge_keys || self.missing.len() < before {
                self.problems.push(problem);
            }
        }
        let missing = self.missing.iter().map(|key| Problem::new(format!("`{key}` is missing")));
        self.problems.extend(missing);
        self.problems
    }
}

/// The same problems, seen from the table or list that holds their value.
pub(crate) fn under(key: impl Into<Key> + Copy, problems: Problems) -> Problems {
    problems.into_iter().map(|problem| problem.under(key)).collect()
}

/// For a caller that can report only one problem, and no path: the first, naming its key.
pub(crate) fn first(mut problems: Problems) -> Problem {
    let mut problem = problems.swap_remove(0);
    if let Some(Key::Name(key)) = problem.path.last()
        && !problem.message.contains(key.as_str())
    {
        problem.message = format!("`{key}`: {}", problem.message);
    }
    problem
}

/// Gathers the failures among checks of a table's keys.
pub(crate) fn all_of<const N: usize>(
    checks: [(&str, Result<(), Problem>); N],
) -> Result<(), Problems> {
    let failures = checks.into_iter().filter_map(|(key, check)| Some(check.err()?.under(key)));
    let problems: Problems = failures.collect();
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

pub(crate) fn expected(what: &str, found: &Value) -> Problem {
    let mut shown = found.to_string();
    if shown.chars().count() > MAX_QUOTED {
        shown = found.kind().to_owned();
    }
    Problem::new(format!("expected {what}, found {shown}"))
}

/// Like [`expected`], with a hint if `found` is right but for its quotes.
fn expected_bare<T: std::str::FromStr>(what: &str, found: &Value) -> Problem {
    match found.as_str().map(str::to_lowercase).filter(|text| text.parse::<T>().is_ok()) {
        Some(bare) => expected(what, found).help(format!("write {bare}, without quotes")),
        None => expected(what, found),
    }
}

pub(crate) fn number(value: &Value) -> Result<f64, Problem> {
    value.as_f64().ok_or_else(|| expected_bare::<f64>("a number", value))
}

pub(crate) fn float(value: &Value) -> Result<f32, Problem> {
    number(value).map(|number| number as f32)
}

/// A finite number that is not negative.
pub(crate) fn amount(value: &Value) -> Result<f64, Problem> {
    number(value).and_then(|number| within(number, AMOUNT).map(|()| number))
}

pub(crate) fn whole<T: TryFrom<i64> + PartialOrd + Display>(
    value: &Value,
    range: RangeInclusive<T>,
) -> Result<T, Problem> {
    number(value)?;
    let number = value.as_i64().and_then(|number| T::try_from(number).ok());
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        expected(&format!("a whole number from {} to {}", range.start(), range.end()), value)
    })
}

pub(crate) fn within<T: PartialOrd + Display + std::fmt::Debug>(
    number: T,
    range: RangeInclusive<T>,
) -> Result<(), Problem> {
    if range.contains(&number) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    let found = format!("{number:?}");
    let found = found.trim_end_matches(".0");
    Err(Problem::new(format!("expected a number from {least} to {most}, found {found}")))
}

pub(crate) fn flag(value: &Value) -> Result<bool, Problem> {
    value.as_bool().ok_or_else(|| expected_bare::<bool>("true or false", value))
}

pub(crate) fn text(value: &Value) -> Result<&str, Problem> {
    value.as_str().ok_or_else(|| expected("text in quotes", value))
}

pub(crate) fn name(value: &Value) -> Result<Name, Problem> {
    let name = text(value)?;
    check_name(name).map(|()| name.into())
}

pub(crate) fn check_name(name: &str) -> Result<(), Problem> {
    if name.is_empty() || name.len() > MAX_NAME || name.contains(char::is_control) {
        return Err(Problem::new(format!("a name is 1 to {MAX_NAME} bytes of text on one line")));
    }
    Ok(())
}

/// A list of names, or one name alone.
pub(crate) fn names(value: &Value) -> Result<Vec<Name>, Problem> {
    let Some(items) = value.as_list() else {
        value.as_str().ok_or_else(|| expected("a list of names", value))?;
        return Ok(vec![name(value)?]);
    };
    let read = |(index, item)| name(item).map_err(|problem| problem.under(index));
    items.iter().enumerate().map(read).collect()
}

/// The item whose name is `value`.
pub(crate) fn choice<T: Copy>(
    value: &Value,
    what: &str,
    choices: &[(&str, T)],
) -> Result<T, Problem> {
    let wanted = text(value)?;
    let found = choices.iter().find(|(name, _)| *name == wanted).map(|(_, item)| *item);
    found.ok_or_else(|| Problem::unknown(what, wanted, choices.iter().map(|(name, _)| name)))
}

pub(crate) fn table(value: &Value) -> Result<Table, Problem> {
    value.as_table().cloned().ok_or_else(|| expected("a table such as { name = value }", value))
}

pub(crate) fn vector(value: &Value) -> Result<Vec2, Problem> {
    value.as_vec2().ok_or_else(|| expected("[x, y]", value))
}

/// Refuses data from a host that a recording could not hold.
pub(crate) fn check_data(value: &Value) -> Result<(), Problem> {
    fn check(value: &Value, depth: usize) -> Result<(), Problem> {
        match value {
            _ if depth > MAX_DEPTH => {
                Err(Problem::new(format!("data nests over {MAX_DEPTH} levels deep")))
            }
            Value::Float(number) if !number.is_finite() => Err(expected("a finite number", value)),
            Value::List(items) => items.iter().try_for_each(|item| check(item, depth + 1)),
            Value::Table(table) => table.iter().try_for_each(|(_, item)| check(item, depth + 1)),
            _ => Ok(()),
        }
    }
    check(value, 0)
}

pub(crate) fn check_params(params: &Table) -> Result<(), Problem> {
    params.iter().try_for_each(|(key, value)| check_data(value).map_err(|p| p.under(key.as_str())))
}
