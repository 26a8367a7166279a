//! Times, places, events and inputs as a designer would say them. Numbers are rounded.

use crate::behaviour::definition::outline::TransitionOutline;
use crate::map::Place;
use crate::math::Vec2;
use crate::scenario::Scenario;
use crate::value::{Name, Value};
use crate::world::Event;
use crate::world::input::{Input, Who};

/// The most characters of one event's data that are shown.
const MAX_TEXT: usize = 300;

/// The titles of a snapshot's sections.
pub(super) const HAPPENINGS: &str = "What happened";
pub(super) const TOTALS: &str = "Too often to list";
pub(super) const ENDINGS: &str = "At the end";

/// Whether a snapshot's label stands for many bodies.
pub(super) fn is_crowd(label: &str) -> bool {
    label.ends_with('*')
}

/// "2.05"
pub(crate) fn seconds(tick: u32, scenario: &Scenario) -> String {
    format!("{:.2}", f64::from(tick) / f64::from(scenario.tick_rate))
}

/// "2.05 s (tick 123)"
pub(crate) fn moment(tick: u32, scenario: &Scenario) -> String {
    format!("{} s (tick {tick})", seconds(tick, scenario))
}

/// "(120, 48)"
pub(crate) fn point(point: Vec2) -> String {
    format!("({}, {})", point.x.round() as i64, point.y.round() as i64)
}

/// To two decimals, with no trailing zeros.
pub(super) fn number(number: f64) -> String {
    let text = format!("{number:.2}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0" } else { text }.to_owned()
}

/// What sort of thing happened, which is what repeats are counted by: "patrol -> chase".
pub(super) fn headline(event: &Event) -> String {
    let text = |key| event.data.get(key).and_then(Value::as_str);
    match (event.name.as_str(), text("from"), text("to")) {
        ("state", Some(from), Some(to)) => format!("{from} -> {to}"),
        ("state", None, Some(to)) => format!("starts in {to}"),
        ("branch", ..) if text("name").is_some() => {
            format!("branch {}", text("name").unwrap_or_default())
        }
        (name, ..) => name.to_owned(),
    }
}

/// The headline and its details: "patrol -> chase (sees player)". The wording goes by the name and
/// the data alone, so it is the same for an event from a recording's track.
pub(crate) fn event(event: &Event) -> String {
    let field = |key| event.data.get(key);
    let text = |key| field(key).and_then(Value::as_str);
    let phrase = match event.name.as_str() {
        "state" | "branch" if text("to").or(text("name")).is_some() => {
            let why = text("why").filter(|why| !matches!(*why, "" | "start"));
            Some(why.map(|why| format!(" ({why})")).unwrap_or_default())
        }
        "log" => text("text").map(|text| format!(": {text}")),
        "arrived" => field("at").or(field("to")).map(|to| format!(" at {}", place(to))),
        "blocked" | "unreachable" => field("to").map(|to| format!(": {}", place(to))),
        "done" | "failed" if text("state").is_some_and(|state| !state.contains('.')) => {
            Some(String::new())
        }
        "waypoint" => field("index").map(|index| format!(" {}", value(index))),
        _ => None,
    };
    one_line(&(headline(event) + &phrase.unwrap_or_else(|| details(&event.data))))
}

/// Whom an input is for, its action, and the action with its details: "input walk_to b".
pub(crate) fn input(input: &Input) -> (Name, String, String) {
    let who = match input.who() {
        None => "world".into(),
        Some(Who::Player) => "player".into(),
        Some(Who::Id(id)) => id.clone(),
        Some(Who::Handle(handle)) => format!("body {}", handle.to_bits()).into(),
        Some(Who::Tag(tag)) => format!("#{tag}").into(),
    };
    let all = input.to_value();
    let action = format!("input {}", all.get("do").and_then(Value::as_str).unwrap_or_default());
    let at = |at: &Place| place(&at.to_value());
    let phrase = match input {
        Input::WalkTo { to, .. } | Input::Teleport { to, .. } => format!(" {}", at(to)),
        Input::Move { direction, .. } => format!(" {}", value(&(*direction).into())),
        Input::Report { at, .. } => format!(" {}", point(*at)),
        Input::Set { params, .. } => format!(" {}", items(&params.clone().into())),
        Input::SetBody { body, params, .. } => {
            format!(
                " {}",
                items(&Value::table(
                    body.iter().chain(params.iter()).map(|(key, it)| (key.clone(), it.clone()))
                ))
            )
        }
        Input::Send { event, data, .. } => format!(" {event}{}", details(data)),
        Input::Damage { amount, data, .. } => format!(" {}{}", number(*amount), details(data)),
        Input::SetTile { at: cell, tile } => format!(" {} to {}", at(cell), value(tile)),
        Input::Noise { at: from, range, data } => {
            format!(" at {}, range {}{}", at(from), range.round(), details(data))
        }
        Input::Spawn { npc } => {
            let count = npc.count.map(|count| format!(" {count}")).unwrap_or_default();
            let name = npc.id.as_deref().or(npc.behaviour.as_deref()).unwrap_or("npc");
            format!("{count} {name} at {}", at(&npc.at))
        }
        Input::Jump { speed: Some(speed), .. } => format!(" at {} px/s", speed.round()),
        Input::Drop { .. } => String::new(),
        Input::Stop { .. } | Input::Jump { .. } | Input::Despawn { .. } => String::new(),
    };
    let text = one_line(&format!("{action}{phrase}"));
    (who, action, text)
}

/// What triggers a transition: "on bored", "when player is near", both, or "otherwise".
pub(crate) fn trigger(transition: &TransitionOutline) -> String {
    let on = (!transition.on.is_empty()).then(|| format!("on {}", transition.on.join(" or ")));
    let when = transition.when.as_ref().map(|when| format!("when {when}"));
    let parts: Vec<String> = on.into_iter().chain(when).collect();
    if parts.is_empty() { "otherwise".into() } else { parts.join(" ") }
}

fn place(data: &Value) -> String {
    let name = || data.as_str().map(str::to_owned);
    data.as_vec2().map(point).or_else(name).unwrap_or_else(|| value(data))
}

fn details(data: &Value) -> String {
    let text = match data {
        Value::Nil => String::new(),
        Value::Table(_) | Value::List(_) => items(data),
        _ => value(data),
    };
    if text.is_empty() { text } else { format!(": {text}") }
}

pub(super) fn items(data: &Value) -> String {
    let listed = data.as_list().into_iter().flatten().map(value);
    let pairs = data.as_table().into_iter().flat_map(|table| table.iter());
    let pairs = pairs.filter(|(_, item)| **item != Value::Nil);
    let pairs = pairs.map(|(key, item)| match item.as_vec2().filter(|_| key == "at") {
        Some(at) => format!("at {}", point(at)),
        None => format!("{key} = {}", value(item)),
    });
    listed.chain(pairs).take(MAX_TEXT).collect::<Vec<_>>().join(", ")
}

pub(super) fn value(data: &Value) -> String {
    match data {
        Value::Float(float) => number(*float),
        Value::Body(id) => id.to_string(),
        Value::List(_) => format!("[{}]", items(data)),
        Value::Table(table) if !table.is_empty() => format!("{{ {} }}", items(data)),
        _ => data.to_string(),
    }
}

/// Escapes control characters, so that text from a user cannot break a line or control a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut line = String::new();
    for c in text.chars() {
        match c {
            '\t' => line.push(' '),
            _ if c.is_control() => line.extend(c.escape_default()),
            _ => line.push(c),
        }
    }
    line
}

/// [`printable`], and cut short if it is long.
pub(crate) fn one_line(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

/// Lines up rows of cells, two spaces apart and indented. A column that is all empty takes no room.
pub(super) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
        let padded: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", padded.trim_end())
    };
    rows.iter().map(line).collect()
}

/// Takes the padding out of [`columns`], so that no line depends on the width of another.
pub(crate) fn unaligned(text: &str) -> String {
    let line = |line: &str| {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
        format!("{indent}{}\n", cells.collect::<Vec<_>>().join("  "))
    };
    text.lines().map(line).collect()
}

/// Splits a line that stands for more of a crowd into its text and the crowd's label.
pub(super) fn of_crowd(line: &str) -> Option<(&str, &str)> {
    line.strip_suffix(']')?.rsplit_once(" [and more of ")
}
