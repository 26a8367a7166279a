//! Objects of the class `link`.

use super::draft::Entry;
use super::properties::Resolver;
use crate::map::formats::conventions::{as_flag, as_number, plain};
use crate::map::{Grid, KindName, Link, Place};
use crate::math::Vec2;
use crate::source::{Diagnostic, Result};
use crate::value::{Problem, Table, Value, fields};

/// The link that starts `at` an object. One with no `to` is only somewhere for others to lead.
pub(super) fn read(
    entry: &Entry<'_>,
    at: Vec2,
    properties: &Table,
    resolver: &Resolver<'_>,
    grid: &Grid,
) -> Result<Option<Link>> {
    let get = |key: &str| {
        let found = properties.iter().find(|(name, _)| plain(name) == plain(key));
        found.map(|(_, value)| value).filter(|value| value.as_str() != Some(""))
    };
    let Some(to) = get("to") else { return Ok(None) };
    let wrong = |key: &str, wanted: &str, value: &Value| {
        Problem::new(format!("`{key}` is {wanted}, not {value}"))
    };
    let link = || {
        let place = match to.as_str() {
            Some(name) => Place::Named(resolver.name_from(entry, name.trim())),
            None => Place::from_value(to)?,
        };
        let mut link = Link::new(at, resolver.places.point(&place)?);
        if let Some(value) = get("both_ways") {
            link.both_ways =
                as_flag(value).ok_or_else(|| wrong("both_ways", "true or false", value))?;
        }
        if let Some(value) = get("seconds") {
            link.seconds =
                as_number(value).ok_or_else(|| wrong("seconds", "a number", value))? as f32;
        }
        link.kind = get("kind").map(KindName::read).transpose()?.unwrap_or_default();
        link.check(grid).map_err(|problem| fields::first(problem.into())).map(|()| link)
    };
    link().map(Some).map_err(|problem: Problem| {
        let diagnostic = Diagnostic::from(problem).in_file(entry.room.file);
        diagnostic.note(format!("in the link that is {}", entry.describe())).into()
    })
}
