//! Looking at a run without changing it: expectations, inspectors and outlines.

use super::behaviour::Outline;
use super::heap::{Shelf, WORLD};
use super::{Runtime, sandbox};
use crate::math::{Stream, Vec2};
use crate::value::{Problem, Table, Value};
use crate::world::input::Facing;
use crate::world::{Actor, Life, Post, Serial};

/// A compiled expectation.
pub(crate) struct Watch(mlua::Function);

impl Runtime {
    pub fn watch(&mut self, expression: &str) -> Result<Watch, Problem> {
        self.sandbox.expression(expression).map(Watch)
    }

    pub fn holds(&mut self, watch: &Watch) -> Result<bool, Problem> {
        let result =
            self.lend(|sandbox| sandbox.call(&watch.0, ())).map_err(crate::Error::into_problem)?;
        Ok(!matches!(result, mlua::Value::Nil | mlua::Value::Boolean(false)))
    }

    pub fn outlines(&self) -> Vec<Outline> {
        self.stage()
            .behaviours
            .iter()
            .map(|behaviour| behaviour.outline(&self.stage().sources))
            .collect()
    }

    /// All that either checksum covers of a body, a flock or `world`.
    pub fn inspect(&self, id: &str) -> Option<Table> {
        let (stage, world) = (self.stage(), self.world());
        let Some(actor) = world.roster.by_id(id) else {
            return (id == "world")
                .then(|| [("memory", self.shown(Shelf::Memory, WORLD))].into_iter().collect());
        };
        let at = world.position(actor);
        let mut shown: Table = [
            ("x", at.x.into()),
            ("y", at.y.into()),
            ("health", world.get::<Life>(actor).health.into()),
            ("post", world.get::<Post>(actor).at.into()),
            ("draws", Value::Int(world.get::<Stream>(actor).drawn as i64)),
            ("memory", self.shown(Shelf::Memory, actor.serial)),
            ("scratch", self.shown(Shelf::Scratch, actor.serial)),
        ]
        .into_iter()
        .collect();
        if let Some(slot) = actor.slot {
            shown.insert("facing", Facing::of(world.motion.facing(slot)).name());
            shown.insert("angle", world.motion.facing(slot).degrees());
            shown.insert("order", world.describe_order(slot));
            shown.insert("status", stage.status_name(actor, slot));
        }
        if let Some(mind) = stage.mind(actor) {
            let behaviour = stage.behaviour(&mind);
            let value =
                |slot| stage.param(actor.serial, &mind, slot).unwrap_or_default().into_owned();
            let params = behaviour
                .params
                .iter()
                .zip(0..)
                .map(|(param, slot)| (param.name.clone(), value(slot)));
            let timer = |timer: &super::timers::Timer| {
                let event = timer.event.clone().unwrap_or("the next step".into());
                Value::table([
                    ("event", event.into()),
                    ("tick", timer.due.into()),
                    ("data", timer.data.clone()),
                ])
            };
            shown.insert("behaviour", behaviour.name.clone());
            shown.insert("state", behaviour.state(mind.state).name.clone());
            shown.insert("why", mind.why.clone());
            shown.insert("params", Value::table(params));
            shown.insert("timers", Value::List(mind.timers.iter().map(timer).collect()));
        }
        Some(shown)
    }

    fn shown(&self, shelf: Shelf, serial: Serial) -> Value {
        let describe =
            |table| sandbox::describe(&mlua::Value::Table(table), &|h| self.stage().handle_id(h));
        self.stage().heap.get(shelf, serial).map_or_else(|| Table::default().into(), describe)
    }

    pub fn waypoints(&self, actor: Actor) -> Vec<Vec2> {
        self.stage().waypoints(actor).unwrap_or_default().into_iter().map(|(at, _)| at).collect()
    }

    /// The range and the cone of the farthest look among the rows that could match now.
    pub fn sight(&self, actor: Actor) -> Option<(f32, f32)> {
        let (stage, mind) = (self.stage(), self.stage().mind(actor)?);
        let rows = stage.behaviour(&mind).levels().flat_map(|level| &level.rows);
        let looks = rows.filter_map(|row| {
            super::machine::Probe::new(actor).first_look(stage, &mind, row.when.as_ref()?)
        });
        looks
            .filter(|(range, _)| *range > 0.0 && range.is_finite())
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
