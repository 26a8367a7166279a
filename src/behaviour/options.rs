//! The options of the calls that a step can make, which are also checked when the step loads.

use crate::motion::SPEED;
use crate::value::{Fields, Problem, Value, fields};
use crate::world::input::MAX_DISTANCE;

/// Of `go_to` and `follow`.
#[derive(Default)]
pub(crate) struct WalkOptions {
    pub speed: Option<f32>,
    pub reach: f32,
    pub nearest: bool,
}

impl WalkOptions {
    #[inline]
    pub fn read(f: &mut Fields<'_>) -> Self {
        Self {
            speed: f.optional("speed", speed),
            reach: f.optional("reach", length).unwrap_or(0.0),
            nearest: f.optional("nearest", fields::flag).unwrap_or(false),
        }
    }
}

#[derive(Default)]
pub(crate) struct ClaimOptions {
    pub capacity: Option<u32>,
    pub queue: Option<bool>,
    pub line: bool,
}

impl ClaimOptions {
    pub fn read(f: &mut Fields<'_>) -> Self {
        Self {
            capacity: f.optional("capacity", |value| fields::whole(value, 1..=u32::MAX)),
            queue: f.optional("queue", fields::flag),
            line: f.optional("line", fields::flag).unwrap_or(false),
        }
    }
}

pub(crate) fn speed(value: &Value) -> Result<f32, Problem> {
    fields::float(value).and_then(|speed| fields::within(speed, SPEED).map(|()| speed))
}

pub(crate) fn length(value: &Value) -> Result<f32, Problem> {
    fields::float(value).and_then(|px| fields::within(px, 0.0..=MAX_DISTANCE).map(|()| px))
}
