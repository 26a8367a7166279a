//! Questions and answers as plain data, for hosts in other languages.

use crate::map::{MapObject, Place, Projection, Room, Tile};
use crate::math::Vec2;
use crate::nav::platforms::PathSegment;
use crate::nav::{Agent, Search};
use crate::sim::{Body, Simulation};
use crate::value::{Field, Fields, Name, Problem, Problems, Value, fields};
use crate::world::BodyId;
use crate::world::input::Who;

/// Reads a question's keys and answers it. `None` means that a key was wrong.
type Answerer = fn(&mut Simulation, &mut Fields<'_>) -> Option<Value>;

const QUESTIONS: [(&str, Answerer); 23] = [
    ("body", |sim, f| about(sim, f, |sim, who| sim.body(who).map(body))),
    ("tags", |sim, f| about(sim, f, |sim, who| sim.tags(who).map(list))),
    ("params", |sim, f| about(sim, f, |sim, who| sim.params(who).map(Value::from))),
    ("meters", |sim, f| about(sim, f, |sim, who| sim.meters(who).map(Value::from))),
    ("memory", |sim, f| about(sim, f, |sim, who| sim.memory(who))),
    ("path", |sim, f| about(sim, f, |sim, who| sim.path(who).map(list))),
    ("path_segments", path_segments),
    ("trees", |sim, f| about(sim, f, |sim, who| sim.trees(who))),
    ("branches", |sim, f| about(sim, f, |sim, who| sim.branches(who))),
    ("claims", |sim, _| Some(sim.claims())),
    ("world_memory", |sim, _| Some(sim.world_memory())),
    ("near", near),
    ("line_of_sight", |sim, f| line(sim, f).map(|(from, to)| sim.line_of_sight(from, to).into())),
    ("sees", sees),
    ("raycast", raycast),
    ("find_path", find_path),
    ("tile", |sim, f| Some(tile(sim.grid().tile(sim.grid().cell_at(point(sim, f, "at")?))))),
    ("grid", |sim, _| Some(grid(sim))),
    ("changed_tiles", |sim, _| Some(changed_tiles(sim))),
    ("to_screen", |sim, f| Some(projection(sim).to_screen(point(sim, f, "at")?).into())),
    ("to_map", |sim, f| Some(projection(sim).to_map(f.required("at", fields::vector)?).into())),
    ("objects", objects),
    ("rooms", |sim, _| Some(list(sim.scenario().map().rooms().iter().map(room)))),
];

pub(super) fn answer(sim: &mut Simulation, question: &Value) -> Result<Value, Problems> {
    Fields::wholly(question, |f| {
        let answerer = f.required("ask", |value| fields::choice(value, "question", &QUESTIONS));
        if answerer.is_none() {
            f.ignore_the_rest();
        }
        answerer?(sim, f)
    })
}

fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

/// The inner `None` is somebody who is not in the world.
fn subject(sim: &Simulation, f: &mut Fields<'_>, key: &'static str) -> Option<Option<BodyId>> {
    f.required(key, |value| match Who::read(value)? {
        Who::Tag(_) => Err(Problems::from(Problem::new("a question is about one body, not a tag"))),
        who => Ok(sim.first_of(&who)),
    })
}

fn about(
    sim: &Simulation,
    f: &mut Fields<'_>,
    answer: fn(&Simulation, BodyId) -> Option<Value>,
) -> Option<Value> {
    Some(subject(sim, f, "who")?.and_then(|who| answer(sim, who)).unwrap_or_default())
}

fn point(sim: &Simulation, f: &mut Fields<'_>, key: &'static str) -> Option<Vec2> {
    f.required(key, |value| sim.scenario().map().places.point(&Place::from_value(value)?))
}

fn line(sim: &Simulation, f: &mut Fields<'_>) -> Option<(Vec2, Vec2)> {
    point(sim, f, "from").zip(point(sim, f, "to"))
}

fn projection(sim: &Simulation) -> Projection {
    sim.scenario().map().projection()
}

fn distance(value: &Value) -> Result<f32, Problem> {
    fields::amount(value).map(|amount| amount as f32)
}

fn body(body: Body<'_>) -> Value {
    Value::table([
        ("id", body.id.clone().into()),
        ("group", body.group.clone().into()),
        ("handle", body.handle.to_bits().into()),
        ("x", body.position.x.into()),
        ("y", body.position.y.into()),
        ("previous", body.previous.into()),
        ("velocity", body.velocity.into()),
        ("heading", body.heading.into()),
        ("radius", body.radius.into()),
        ("facing", body.facing.name().into()),
        ("state", body.state.into()),
        ("status", body.status.name().into()),
        ("health", body.health.into()),
    ])
}

fn near(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let (at, range) = point(sim, f, "at").zip(f.required("range", distance))?;
    Some(list(sim.bodies_near(at, range).map(|body| body.handle.to_bits())))
}

fn sees(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let (who, other) = (subject(sim, f, "who"), subject(sim, f, "other"));
    let (range, cone) = (f.required("range", distance), f.optional("cone", distance));
    let (pair, range) = (who?.zip(other?), range?);
    Some(pair.is_some_and(|(who, other)| sim.sees(who, other, range, cone.unwrap_or(360.0))).into())
}

fn raycast(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let (from, to) = line(sim, f)?;
    let Some(hit) = sim.raycast(from, to) else { return Some(Value::Nil) };
    let body = hit.body.map(|body| ("body", body.to_bits().into()));
    Some(Value::table([("at", hit.at.into())].into_iter().chain(body)))
}

fn find_path(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let to = point(sim, f, "to");
    let path = if f.has("who") {
        let (who, to) = subject(sim, f, "who").zip(to)?;
        who.and_then(|who| sim.find_path_for(who, to))
    } else {
        let (from, radius) = (point(sim, f, "from"), f.optional("radius", distance));
        let mut agent = Agent::of(radius.unwrap_or_default(), sim.grid().cell_size());
        agent.opens_doors = f.optional("opens_doors", fields::flag).unwrap_or_default();
        sim.find_path(from?, to?, &Search::by(agent))
    };
    Some(path.map(list).unwrap_or_default())
}

fn path_segments(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let who = subject(sim, f, "who");
    let path = if f.has("to") {
        let (who, to) = who.zip(point(sim, f, "to"))?;
        who.and_then(|who| sim.find_path_segments_for(who, to))
    } else {
        who?.and_then(|who| sim.path_segments(who))
    };
    Some(path.map(|path| list(path.iter().map(PathSegment::to_value))).unwrap_or_default())
}

fn tile(tile: Tile) -> Value {
    Value::table([
        ("symbol", tile.symbol().to_string().into()),
        ("kind", tile.kind_name().into()),
        ("solid", tile.is_solid().into()),
        ("opaque", tile.is_opaque().into()),
        ("cost", tile.cost.into()),
        ("pace", tile.pace.into()),
    ])
}

fn grid(sim: &Simulation) -> Value {
    let grid = sim.grid();
    let (size, origin) = (grid.cell_size().into(), grid.bounds().min.into());
    Value::table([("cell_size", size), ("origin", origin), ("rows", list(grid.rows()))])
}

fn changed_tiles(sim: &Simulation) -> Value {
    list(sim.changed_tiles().iter().map(|&(cell, changed)| {
        Value::table([("column", cell.x.into()), ("row", cell.y.into()), ("tile", tile(changed))])
    }))
}

fn objects(sim: &mut Simulation, f: &mut Fields<'_>) -> Option<Value> {
    let class: Option<Name> = f.optional("class", fields::name);
    let all = sim.scenario().map().objects().iter();
    let wanted = all.filter(|object| class.as_ref().is_none_or(|class| object.is(class)));
    Some(list(wanted.map(MapObject::to_value)))
}

fn room(room: &Room) -> Value {
    let area = Place::Area(room.bounds).to_value();
    Value::table([
        ("name", room.name.clone().into()),
        ("origin", room.origin.into()),
        ("area", area),
    ])
}
