//! The keys of a body that a script and the `set` input can change in mid-run.

use crate::motion::BodyDef;
use crate::value::{Fields, Name, Problem, Problems, Table, Value, fields};

pub(crate) const PASSES: &str = "passes";

/// A body's keys after some changes. They are `passes` and every key of [`BodyDef`] but `player`,
/// so a key that is added there needs nothing here.
pub(crate) struct BodyKeys {
    pub definition: BodyDef,
    /// If it is among the changes.
    pub passes: Option<Vec<Name>>,
}

impl BodyKeys {
    pub fn names() -> impl Iterator<Item = &'static str> {
        BodyDef::KEYS.iter().copied().filter(|&key| key != "player").chain([PASSES])
    }

    /// Nil brings a key's default back. So does false, which TOML can write, if that is none.
    pub fn read(old: &BodyDef, changes: &Table) -> Result<Self, Problems> {
        let (mut all, mut passes) = (old.to_table(), None);
        for (key, value) in changes.iter() {
            let is_optional = || BodyDef::defaults().key(key).is_none_or(|it| it == Value::Nil);
            let clears = *value == Value::Nil || (*value == Value::Bool(false) && is_optional());
            if !Self::names().any(|name| name == key) {
                let problem = Problem::unknown("body key", key, Self::names());
                return Err(problem.under(key.as_str()).into());
            } else if key == PASSES {
                let tags = if clears { Ok(Vec::new()) } else { fields::names(value) };
                passes = Some(tags.map_err(|problem| problem.under(PASSES))?);
            } else if clears {
                all.remove(key);
            } else {
                all.insert(key.clone(), value.clone());
            }
        }
        let definition = Fields::wholly(&all.into(), |it| Some(BodyDef::defaults().read_keys(it)))?;
        let problems = definition.check_keys();
        if problems.is_empty() { Ok(Self { definition, passes }) } else { Err(problems) }
    }

    /// Whether these are keys, with values that some body could have.
    pub fn check(changes: &Table) -> Result<(), Problems> {
        Self::read(&BodyDef::defaults(), changes).map(drop)
    }
}
