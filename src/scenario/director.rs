//! `[director]`: a script with no body.

use crate::value::{Fields, Name, Table, fields};
use crate::world::input::other_spelling;

#[derive(Clone, Debug)]
pub(crate) struct DirectorSpec {
    pub behaviour: Name,
    pub params: Table,
}

impl DirectorSpec {
    pub(super) fn read(f: &mut Fields<'_>) -> Option<Self> {
        if !f.has("behavior") {
            f.require("behaviour");
        }
        let behaviour = f.optional("behaviour", fields::name).or(other_spelling(f));
        let params = f.optional("params", fields::table).unwrap_or_default();
        Some(Self { behaviour: behaviour?, params })
    }
}
