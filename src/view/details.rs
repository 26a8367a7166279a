//! What the page's inspector and overlays show of bodies, flocks and the world.

use std::collections::BTreeSet;

use super::json::{json, too_large};
use crate::math::Vec2;
use crate::value::{Name, Table, Value};
use crate::world::senses::ViewCone;
use crate::{PathSegment, PathSegmentKind, Simulation};

/// Details that frames or other details hold already, or that are for the runtime and the stock states alone.
const HIDDEN_FIELDS: [&str; 8] =
    ["branch", "branch_why", "x", "y", "facing", "angle", "draws", "scratch"];

/// Details that are absent at times. Unless that is noted, the page goes on showing the last value.
const PASSING_FIELDS: [&str; 2] = ["claims", "branches"];

/// The most bytes of a detail of which there is one for the whole world, or for a behaviour.
const LONGEST_SHARED: usize = 256 << 10;

/// The largest range of sight in pixels, which stands for none. No map is so wide.
const FARTHEST: f32 = 1e8;

/// Numbers are rounded to this many steps of a meter's range and of a pixel, which keeps JSON short.
const METER_STEPS: f64 = 1000.0;
const PIXEL_STEPS: f64 = 10.0;

/// One in this many of an arc's points is kept.
const ARC_STRIDE: usize = 3;

/// Calls `visit` with an id, a field and its JSON, or a placeholder if that is over `longest` bytes.
pub(super) fn each(
    sim: &Simulation,
    bodies: &[&Name],
    longest: usize,
    mut visit: impl FnMut(&Name, &Name, &str),
) {
    let mut behaviours = BTreeSet::new();
    let mut note = |id: &Name, mut fields: Table| {
        if let Some(Value::Text(behaviour)) =
            fields.get("behaviour").filter(|_| fields.get("branch").is_some()).cloned()
        {
            fields.insert("branches", sim.branches(id).unwrap_or_default());
            // The shapes of its trees are noted once, under the behaviour's name.
            if behaviours.insert(behaviour.clone()) {
                visit(
                    &behaviour,
                    &"trees".into(),
                    &within(&sim.trees(id).unwrap_or_default(), LONGEST_SHARED),
                );
            }
        }
        for field in
            PASSING_FIELDS.into_iter().filter(|it| fields.get(it).is_none()).collect::<Vec<_>>()
        {
            fields.insert(field, Value::Nil);
        }
        if let Some((tick, from)) = sim.state_entry(id) {
            fields.insert("entered", vec![tick.into(), from.map_or(Value::Nil, Value::Text)]);
        }
        if let Some(Value::Table(meters)) = fields.get("meters") {
            let short = |value: &Value| rounded(value.as_f64().unwrap_or_default(), METER_STEPS);
            let meters = Value::table(meters.iter().map(|(name, it)| (name.clone(), short(it))));
            fields.insert("meters", meters);
        }
        for (field, value) in
            fields.iter().filter(|(field, _)| !HIDDEN_FIELDS.contains(&field.as_str()))
        {
            let longest = if field == "links" { LONGEST_SHARED } else { longest };
            visit(id, field, &within(value, longest));
        }
    };
    for id in bodies {
        let (mut fields, overlay) = (sim.inspect(id).unwrap_or_default(), sim.overlay(id));
        fields.remove("state");
        fields.insert("paths", path(&sim.path_segments(id).unwrap_or_default()));
        fields.insert("waypoints", points(&overlay.waypoints));
        fields.insert("sight", cones(&overlay.sight));
        fields.insert("flock", overlay.flock.map_or(Value::Nil, Value::Text));
        note(id, fields);
    }
    for flock in sim.flocks() {
        let mut fields = sim.inspect(&flock.id).unwrap_or_default();
        fields.remove("health");
        fields.insert("state", flock.state);
        fields.insert("leader", flock.leader.map_or(Value::Nil, Value::Text));
        let target = sim.flock_target(&flock.id);
        fields.insert("target", target.map_or(Value::Nil, |(id, _)| id.clone().into()));
        fields.insert("target_at", target.map_or(Value::Nil, |(_, at)| point(at)));
        let routes = sim.flock_routes(&flock.id);
        fields.insert("routes", routes.iter().map(|route| points(route)).collect::<Vec<_>>());
        let overlay = sim.overlay(&flock.id);
        fields.insert("waypoints", points(&overlay.waypoints));
        fields.insert("sight", cones(&overlay.sight));
        fields.insert("member_sight", cones(&overlay.member_sight));
        note(&flock.id, fields);
    }
    let mut fields = sim.inspect("world").unwrap_or_default();
    fields.remove("health");
    fields.insert("links", list(sim.links().map(|(_, link)| link.to_value())));
    note(&"world".into(), fields);
}

fn within(value: &Value, longest: usize) -> String {
    let text = json(value);
    if text.len() > longest { json(&too_large(text.len())) } else { text }
}

fn rounded(number: f64, steps: f64) -> Value {
    Value::Float((number * steps).round() / steps)
}

/// Nil if it is empty, as every detail is at first.
fn list(items: impl Iterator<Item = Value>) -> Value {
    let items: Vec<Value> = items.collect();
    if items.is_empty() { Value::Nil } else { Value::List(items) }
}

fn point(at: Vec2) -> Value {
    Value::List([at.x, at.y].map(|px| rounded(px.into(), PIXEL_STEPS)).into())
}

fn points(points: &[Vec2]) -> Value {
    list(points.iter().copied().map(point))
}

/// As `Cone` in sight.js.
fn cones(cones: &[ViewCone]) -> Value {
    list(cones.iter().map(|cone| vec![cone.range.min(FARTHEST).into(), cone.angle.into()].into()))
}

/// The points still ahead, as `PathPoint` in kept.js.
fn path(segments: &[PathSegment]) -> Value {
    list(segments.iter().flat_map(|PathSegment { kind, points, .. }| {
        let is_arc = matches!(kind, PathSegmentKind::Jump | PathSegmentKind::Fall);
        // Counted from its end, an arc keeps the same points while the body flies along it.
        let kept = points[1..].iter().rev().step_by(if is_arc { ARC_STRIDE } else { 1 }).rev();
        kept.map(move |at| match point(*at) {
            Value::List(xy) if *kind != PathSegmentKind::Walk => {
                Value::List(xy.into_iter().chain([kind.name().into()]).collect())
            }
            plain => plain,
        })
    }))
}
