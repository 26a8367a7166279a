//! `[snapshot]` and `[hunt]`: settings for tests, which change nothing in a run.

use super::ids::split_id;
use crate::value::fields::{self, Fields};
use crate::value::{Name, Problem, Problems, Value};

/// What a snapshot leaves out.
#[derive(Clone, Debug, Default)]
pub(crate) struct SnapshotFilter {
    /// The names of events, or `input`.
    pub ignore: Vec<Name>,
    /// Bodies, groups and flocks. With none, everybody.
    pub who: Option<Vec<Name>>,
}

impl SnapshotFilter {
    pub(super) fn read(value: &Value) -> Result<Self, Problems> {
        Fields::wholly(value, |f| {
            let ignore = f.optional("ignore", fields::names).unwrap_or_default();
            Some(Self { ignore, who: f.optional("who", fields::names) })
        })
    }

    pub fn shows(&self, id: &str) -> bool {
        self.who.as_ref().is_none_or(|who| who.iter().any(|name| stands_for(name, id)))
    }
}

/// Whether a name is this id or its group's: `rat` stands for `rat_1` as well.
pub(crate) fn stands_for(name: &str, id: &str) -> bool {
    name == id || split_id(id).is_some_and(|(group, _)| name == group)
}

/// The tables of `[hunt] moves`, still unread.
pub(super) fn hunt_moves(value: &Value) -> Result<&[Value], Problems> {
    Fields::wholly(value, |f| {
        f.optional("moves", |moves| {
            let help = r#"write moves = [{ do = "noise", at = "well", range = 200 }]"#;
            let wrong = || Problem::new("`moves` is a list of inputs").help(help);
            moves.as_list().map(drop).ok_or_else(wrong)
        });
        Some(())
    })?;
    Ok(value.get("moves").and_then(Value::as_list).unwrap_or_default())
}
