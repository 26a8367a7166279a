//! Reading a list of waypoints.

use crate::map::{Map, Place};
use crate::math::Vec2;
use crate::value::{Fields, Problem, Value, fields};

/// A stop on a route.
#[derive(Clone, Copy)]
pub(crate) struct Waypoint {
    pub at: Vec2,
    /// In seconds, if it has a dwell of its own.
    pub dwell: Option<f64>,
}

type Visit<'a> = dyn FnMut(Waypoint) -> Result<(), Problem> + 'a;

pub(crate) fn each_waypoint(
    route: &Value,
    map: &Map,
    visit: &mut Visit<'_>,
) -> Result<(), Problem> {
    match (route, route.as_list()) {
        (Value::Nil | Value::Bool(false), _) => Ok(()),
        _ if route.as_vec2().is_some() => Err(fields::expected("a list of waypoints", route)
            .help(format!("for one waypoint, write [{route}]"))),
        (_, Some(items)) => items.iter().enumerate().try_for_each(|(index, item)| {
            visit_item(item, map, visit).map_err(|problem| problem.under(index))
        }),
        _ => visit_item(route, map, visit),
    }
}

/// A place, `{ at = PLACE, dwell = SECONDS }`, or the name of a polyline.
fn visit_item(value: &Value, map: &Map, visit: &mut Visit<'_>) -> Result<(), Problem> {
    let (place, dwell) = if value.get("at").or(value.get("dwell")).is_some() {
        let seconds =
            |value| fields::number(value).and_then(|n| fields::within(n, 0.0..=1e9).map(|()| n));
        Fields::wholly(value, |f| {
            let dwell = f.optional("dwell", seconds);
            Some((f.required("at", Place::from_value)?, dwell))
        })
        .map_err(|mut problems| problems.swap_remove(0))?
    } else {
        (Place::from_value(value)?, None)
    };
    if let Place::Named(name) = &place
        && let corners @ [_, ..] = map.places.feature(name)?.route.as_slice()
    {
        return corners.iter().try_for_each(|&at| visit(Waypoint { at, dwell }));
    }
    visit(Waypoint { at: map.places.point(&place)?, dwell })
}
