//! An input as a recording holds it: the table that a scenario would give.
//!
//! A handle is a number in order of spawning, so edited scripts may give it to another body. Its
//! table therefore has the body's id as well, as in `who = { handle = 7, id = "rat_3" }`.

use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::{Name, Value};
use crate::{BodyId, Input, Simulation, Who};

/// How the run that is fed from a recording stands to the recorded run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    /// It has the same scripts and rules, so it is the same run.
    Exact,
    /// It may spawn other bodies, and ask the game other things.
    Edited,
}

/// The id of the body that an input names by its handle, if that body is in the world.
pub(super) fn id_of_handle(sim: &Simulation, input: &Input) -> Option<Name> {
    let Who::Handle(handle) = input.who()? else { return None };
    sim.id_of(*handle).cloned()
}

/// The tables for the step that `sim` has just taken. `ids_before` has each input's
/// [`id_of_handle`] from before the step, since a body may leave during it.
pub(super) fn write(
    sim: &Simulation,
    inputs: &[Input],
    ids_before: Vec<Option<Name>>,
) -> Vec<Value> {
    let mut after_spawn = false;
    let table = |(input, id): (&Input, Option<Name>)| {
        let id = id.or_else(|| id_of_handle(sim, input).filter(|_| after_spawn));
        after_spawn |= matches!(input, Input::Spawn { .. });
        let mut value = input.to_value();
        if let (Some(id), Some(Who::Handle(handle)), Value::Table(table)) =
            (id, input.who(), &mut value)
        {
            let who = Value::table([("handle", handle.to_bits().into()), ("id", id.into())]);
            table.insert("who", who);
        }
        value
    };
    inputs.iter().zip(ids_before).map(table).collect()
}

pub(super) fn read(mut value: Value, fidelity: Fidelity) -> Result<Input> {
    if let Value::Table(table) = &mut value
        && let Some(who) = table.get("who")
        && let Some(handle) = who.get("handle")
    {
        let nobody = BodyId::from_bits(0).to_bits();
        let who = match (fidelity, who.get("id")) {
            (Fidelity::Exact, _) => Value::table([("handle", handle.clone())]),
            (Fidelity::Edited, Some(id)) => id.clone(),
            (Fidelity::Edited, None) => Value::table([("handle", nobody.into())]),
        };
        table.insert("who", who);
    }
    Input::from_value(&value).map_err(|problems| {
        let mut error = Diagnostic::new(format!("the recording has an unreadable input: {value}"));
        error.notes.extend(problems.iter().map(ToString::to_string));
        Error::from(error).of_kind(ErrorKind::Damaged)
    })
}
