//! Reads the `meters` of a behaviour or a state.

use mlua::Value as Lua;

use super::blame::Site;
use super::condition_reader;
use super::meter::MeterRule;
use super::reader::{Keys, Reader};
use crate::behaviour::conditions::{Arguments, Operand};
use crate::behaviour::params::Kind;
use crate::value::{Name, Problem, Value, fields};

const RATE_KEYS: [&str; 3] = ["rate", "when", "otherwise"];

/// The rules under `keys`. Those of the behaviour itself, which is no `state`, also give the
/// meters' starting values.
pub(super) fn read(reader: &mut Reader<'_>, keys: &Keys, state: Option<&str>) -> Vec<MeterRule> {
    let rule = |reader: &mut Reader<'_>, name: &Name, value: &Lua| {
        let own_name = state.and_then(|state| state.rsplit('.').next());
        let path: Vec<&str> = own_name.into_iter().chain(["meters", name]).collect();
        let site = Site::of_keys(reader.sandbox, &reader.behaviour.name, &path);
        reader.at(site, |reader| read_rule(reader, name, value, state.is_none()))
    };
    let given = reader.named("meters", keys.get("meters"));
    given.iter().filter_map(|(name, value)| rule(reader, name, value)).collect()
}

fn read_rule(
    reader: &mut Reader<'_>,
    name: &Name,
    value: &Lua,
    declares: bool,
) -> Option<MeterRule> {
    let meter = reader.behaviour.params.find_meter(name);
    let meter = meter.map_err(|problem| reader.complain(name, problem)).ok()?;
    let Lua::Table(table) = value else {
        reader.wrong(name, "a table such as { rate = 0.1 }", value);
        return None;
    };
    let known: Vec<&str> = RATE_KEYS.into_iter().chain(declares.then_some("start")).collect();
    let keys = reader.keys(table, &format!("the meter {name}"), &known);
    let mut number = |key: &str, read: fn(&mut Arguments<'_>) -> Result<Operand, Problem>| {
        let given = keys.get(key).cloned().unwrap_or(Lua::Nil);
        reader.arguments(name, &[given], |arguments| {
            read(arguments)
                .map_err(|problem| problem.about(&format!("`{key}` of the meter {name}")))
        })
    };
    let rate = number("rate", |arguments| arguments.number_or(0, 0.0));
    let otherwise = number("otherwise", |arguments| arguments.number_or(0, 0.0));
    if declares {
        let start = number("start", start);
        reader.behaviour.meter_starts.extend(start);
    }
    if keys.contains_key("otherwise") && !keys.contains_key("when") {
        let problem = Problem::new(format!("the meter {name} has `otherwise`, but no `when`"));
        reader.complain(name, problem);
    }
    let when = keys.get("when").and_then(|when| condition_reader::read(reader, "when", when));
    Some(MeterRule { meter, rate: rate?, when, otherwise: otherwise?, site: reader.site() })
}

/// It is read at the spawn, when memory is still empty.
fn start(arguments: &mut Arguments<'_>) -> Result<Operand, Problem> {
    let operand = arguments.number_or(0, 0.0)?;
    let is_number = |id| matches!(arguments.declared().get(id).kind, Kind::Number | Kind::Amount);
    match &operand {
        Operand::Fixed(value @ (Value::Int(_) | Value::Float(_))) => {
            fields::within(fields::number(value)?, 0.0..=1.0).map(|()| operand)
        }
        Operand::Param(id) if is_number(*id) => Ok(operand),
        _ => Err(Problem::new("expected a number, or a param that takes only numbers")),
    }
}
