//! Objects of the class `link`.

use super::draft::Entry;
use super::properties::Resolver;
use crate::map::formats::conventions::{as_flag, as_number, plain};
use crate::map::{Grid, KindName, Link, Place};
use crate::math::Vec2;
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Key, Problem, Table, Value, fields};

pub(super) enum Outcome {
    Link(Link),
    /// It has no `to`, so it is only somewhere for others to lead.
    End,
    /// A note that it leads to a room which is not part of this preview.
    Elsewhere(String),
}

/// What an object of the class `link`, which stands `at` a point, comes to.
pub(super) fn read(
    entry: &Entry<'_>,
    at: Vec2,
    properties: &Table,
    resolver: &Resolver<'_>,
    grid: &Grid,
    is_preview: bool,
) -> Result<Outcome> {
    let get = |key: &str| {
        let found = properties.iter().find(|(name, _)| plain(name) == plain(key));
        found.map(|(_, value)| value).filter(|value| value.as_str() != Some(""))
    };
    let Some(to) = get("to") else { return Ok(Outcome::End) };
    let name = to.as_str().map(|name| resolver.name_from(entry, name.trim()));
    let unknown = name.as_ref().filter(|name| !resolver.places.named.contains_key(*name));
    if let Some(name) = unknown
        && let Some((room, _)) = name.rsplit_once('/')
        && !resolver.rooms.contains(room)
    {
        if is_preview {
            let who = entry.describe();
            return Ok(Outcome::Elsewhere(format!(
                "{who} leads to `{name}`; give the file of the room `{room}` too, to see that link"
            )));
        }
        let mut help =
            format!("list the file of the room `{room}` too: `file = [\"...\", \"...\"]` in [map]");
        let meant = Problem::unknown_of_many("place", name, resolver.places.named.keys()).meant;
        if let Some(meant) = meant.iter().find(|it| it.contains('/')) {
            help = format!("did you mean `{meant}`? If not, {help}");
        }
        let message = format!("`{name}` is in the room `{room}`, which is not on this map");
        return Err(blame(entry, Problem::new(message).help(help).under("to")));
    }
    let wrong = |key: &str, wanted: &str, value: &Value| {
        Problem::new(format!("`{key}` is {wanted}, not {value}")).under(key)
    };
    let link = || {
        let place = name.map_or_else(|| Place::from_value(to), |name| Ok(Place::Named(name)));
        let end = place.and_then(|place| resolver.places.point(&place));
        let mut link = Link::new(at, end.map_err(|it| it.under("to"))?);
        if let Some(value) = get("both_ways") {
            link.both_ways =
                as_flag(value).ok_or_else(|| wrong("both_ways", "true or false", value))?;
        }
        if let Some(value) = get("seconds") {
            link.seconds =
                as_number(value).ok_or_else(|| wrong("seconds", "a number", value))? as f32;
        }
        link.kind = get("kind")
            .map(KindName::read)
            .transpose()
            .map_err(|it| it.under("kind"))?
            .unwrap_or_default();
        link.check(grid).map_err(|problem| Problem {
            path: problem.path.clone(),
            ..fields::first(problem.into())
        })?;
        Ok(link)
    };
    link().map(Outcome::Link).map_err(|problem| blame(entry, problem))
}

/// The note on an object that has no `to`, and to which no link leads. The class may be a game's
/// own, so it is refused only if its author gave it `both_ways`, which can mean nothing else.
pub(super) fn unused(
    entry: &Entry<'_>,
    properties: &Table,
    resolver: &Resolver<'_>,
) -> Result<String> {
    let leads = |value: &Value| {
        let name = value.as_str().map(|name| resolver.name_from(entry, name.trim()));
        name.is_some_and(|name| resolver.places.named.contains_key(&name))
    };
    let help = match properties.iter().find(|(_, value)| leads(value)) {
        Some((name, _)) => format!("if `{name}` is where it leads, rename that to `to`"),
        None => "to make it one, add the property `to`".into(),
    };
    let mut written = properties.iter().filter(|(name, _)| !entry.draft.inherited.contains(name));
    if written.any(|(name, _)| plain(name) == "bothways") {
        return Err(blame(
            entry,
            Problem::new("this link has `both_ways`, but no `to`").help(help),
        ));
    }
    Ok(format!("{} has the class `link` but no `to`, so it is no link; {help}", entry.describe()))
}

fn blame(entry: &Entry<'_>, problem: Problem) -> Error {
    let property = match problem.path.first() {
        Some(Key::Name(name)) => Some(name.clone()),
        _ => None,
    };
    let note = format!("in the link that is {}", entry.describe());
    (entry.room.blame)(entry.draft)(Diagnostic::from(problem).note(note), property.as_deref())
        .into()
}
