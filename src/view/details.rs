//! What the page's inspector and overlays show of bodies, flocks and the world.

use super::json::{json, too_large};
use crate::Simulation;
use crate::math::Vec2;
use crate::value::{Name, Table, Value};

/// Details that frames hold already, or that are for the runtime and the stock states alone.
const HIDDEN_FIELDS: [&str; 6] = ["x", "y", "facing", "angle", "draws", "scratch"];

/// Calls `visit` with an id, a field and its JSON, or a placeholder if that is over `longest` bytes.
pub(super) fn each(
    sim: &Simulation,
    bodies: &[&Name],
    longest: usize,
    mut visit: impl FnMut(&Name, &Name, &str),
) {
    let mut note = |id: &Name, mut fields: Table| {
        if let Some((tick, from)) = sim.state_entry(id) {
            fields.insert("entered", vec![tick.into(), from.map_or(Value::Nil, Value::Text)]);
        }
        for (field, value) in
            fields.iter().filter(|(field, _)| !HIDDEN_FIELDS.contains(&field.as_str()))
        {
            let text = json(value);
            visit(
                id,
                field,
                &if text.len() > longest { json(&too_large(text.len())) } else { text },
            );
        }
    };
    for id in bodies {
        let (mut fields, overlay) = (sim.inspect(id).unwrap_or_default(), sim.overlay(id));
        fields.remove("state");
        fields.insert("paths", points(&overlay.path));
        fields.insert("waypoints", points(&overlay.waypoints));
        let sight = overlay.sight.map(|(range, cone)| vec![range.into(), cone.into()]);
        fields.insert("sight", sight.map_or(Value::Nil, Value::List));
        fields.insert("flock", overlay.flock.map_or(Value::Nil, Value::Text));
        note(id, fields);
    }
    for flock in sim.flocks() {
        let mut fields = sim.inspect(&flock.id).unwrap_or_default();
        fields.remove("health");
        fields.insert("state", flock.state);
        fields.insert("leader", flock.leader.map_or(Value::Nil, Value::Text));
        let routes = sim.flock_routes(&flock.id);
        fields.insert("routes", routes.iter().map(|route| points(route)).collect::<Vec<_>>());
        note(&flock.id, fields);
    }
    note(&"world".into(), sim.inspect("world").unwrap_or_default());
}

/// To a tenth of a pixel, which keeps JSON short.
fn points(points: &[Vec2]) -> Value {
    let round = |along: f32| Value::Float((f64::from(along) * 10.0).round() / 10.0);
    let list = points.iter().map(|point| vec![round(point.x), round(point.y)].into());
    if points.is_empty() { Value::Nil } else { Value::List(list.collect()) }
}
