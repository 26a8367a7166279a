//! Reads a step that `npcsim.step` made, and checks what it was given.

use mlua::Value as Lua;

use super::condition_reader;
use super::reader::{Reader, Recipe};
use super::tree::NodeKind;
use crate::behaviour::conditions::{Arguments, Operand};
use crate::behaviour::options::{ClaimOptions, WalkOptions};
use crate::value::{Fields, Problem, Table, Value, fields};

/// `in_steps`: it is part of a state's `steps`, and not of a `tree`.
pub(super) fn read(
    reader: &mut Reader<'_>,
    recipe: &Recipe,
    step: &Lua,
    in_steps: bool,
) -> Option<NodeKind> {
    let (name, table) = (recipe.name.as_str(), step.as_table()?);
    let [first, second] = [1, 2].map(|index| table.get(index).unwrap_or(Lua::Nil));
    let whole = table.get::<String>("part_of");
    let call = &format!("step.{}", whole.as_deref().unwrap_or(name));
    match name {
        "wait" => return reader.argument(call, &first, seconds).map(NodeKind::Wait),
        "wait_until" => return condition_reader::read(reader, call, &first).map(NodeKind::Until),
        "await" => {
            return reader
                .argument(call, &first, |it| fields::name(it.value(0)))
                .map(NodeKind::Await);
        }
        "walk" | "follow" | "use" => {
            reader.argument(call, &second, |it| check_options(it, WalkOptions::read))?;
        }
        "claim" => reader.argument(call, &second, |it| check_options(it, ClaimOptions::read))?,
        _ => {}
    }
    // Steps may name a body that only some scenarios have, and be passed over in the rest.
    let checks_subject = matches!(name, "walk" | "follow" | "claim") && !in_steps;
    let subject = reader.argument(call, &first, |arguments| {
        let is_waypoint = arguments.value(0).get("at").is_some();
        let operand = match name {
            "emit" => Operand::Fixed(fields::name(arguments.value(0))?.into()),
            _ if checks_subject && !is_waypoint => arguments.who(0)?,
            _ => arguments.any(0)?,
        };
        Ok(operand.describe(arguments.declared()))
    })?;
    let kind = if name == "follow" { NodeKind::Follow } else { NodeKind::Call };
    Some(kind(reader.function(name, step)?, format!("{name} {subject}").into()))
}

fn seconds(arguments: &mut Arguments<'_>) -> Result<Operand, Problem> {
    match arguments.value(0) {
        Value::Nil | Value::Bool(false) => Ok(Operand::Fixed(0.into())),
        Value::Table(_) => arguments.number(0),
        given => arguments.number(0).map_err(|_| fields::expected("a number of seconds", given)),
    }
}

/// Checks options as the call that takes them will. Of one that is an operand, only the key and the
/// operand's name can be checked.
fn check_options<T>(
    arguments: &mut Arguments<'_>,
    read: fn(&mut Fields<'_>) -> T,
) -> Result<(), Problem> {
    let given = arguments.value(0);
    if *given == Value::Nil {
        return Ok(());
    }
    let (mut written, mut operands) = (Table::default(), Vec::new());
    for (key, value) in fields::table(given)?.iter() {
        match Arguments::new(std::slice::from_ref(value), arguments.declared()).any(0)? {
            Operand::Fixed(value) => written.insert(key.clone(), value),
            _ => operands.push(key.clone()),
        }
    }
    let known = Fields::wholly(&written.into(), |fields| {
        read(fields);
        Some(fields.known().to_vec())
    });
    let known = known.map_err(fields::first)?;
    let unknown = operands.iter().find(|key| !known.contains(&key.as_str()));
    unknown.map_or(Ok(()), |key| Err(Problem::unknown("key", key, &known)))
}
