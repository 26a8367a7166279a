//! The eight directions by which facing is written and reported.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt;

use crate::math::Vec2;
use crate::value::fields;
use crate::value::{Problem, Value};

/// tan 22.5°: the slope at which a straight direction gives way to a diagonal one.
const SECTOR_SLOPE: f32 = 0.414_213_57;

/// The way a body faces, to the nearest eighth of a turn. y points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Facing {
    /// `up`
    Up,
    /// `down`
    #[default]
    Down,
    /// `left`
    Left,
    /// `right`
    Right,
    /// `up_left`
    UpLeft,
    /// `up_right`
    UpRight,
    /// `down_left`
    DownLeft,
    /// `down_right`
    DownRight,
}

/// In the order of the variants.
const NAMES: [(&str, Facing); 8] = [
    ("up", Facing::Up),
    ("down", Facing::Down),
    ("left", Facing::Left),
    ("right", Facing::Right),
    ("up_left", Facing::UpLeft),
    ("up_right", Facing::UpRight),
    ("down_left", Facing::DownLeft),
    ("down_right", Facing::DownRight),
];

impl Facing {
    /// The nearest to a vector of any length. A zero vector faces down.
    pub fn of(heading: Vec2) -> Self {
        let (left, up) = (heading.x < 0.0, heading.y < 0.0);
        let (across, along) = (heading.x.abs(), heading.y.abs());
        if across <= along * SECTOR_SLOPE {
            if up { Self::Up } else { Self::Down }
        } else if along <= across * SECTOR_SLOPE {
            if left { Self::Left } else { Self::Right }
        } else {
            match (up, left) {
                (true, true) => Self::UpLeft,
                (true, false) => Self::UpRight,
                (false, true) => Self::DownLeft,
                (false, false) => Self::DownRight,
            }
        }
    }

    /// Its name in scenarios, scripts and traces.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// The facing with that [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| *known == name).map(|(_, facing)| *facing)
    }

    /// A vector of length 1.
    pub fn direction(self) -> Vec2 {
        const D: f32 = FRAC_1_SQRT_2;
        match self {
            Self::Up => Vec2::new(0.0, -1.0),
            Self::Down => Vec2::new(0.0, 1.0),
            Self::Left => Vec2::new(-1.0, 0.0),
            Self::Right => Vec2::new(1.0, 0.0),
            Self::UpLeft => Vec2::new(-D, -D),
            Self::UpRight => Vec2::new(D, -D),
            Self::DownLeft => Vec2::new(-D, D),
            Self::DownRight => Vec2::new(D, D),
        }
    }
}

impl fmt::Display for Facing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A direction as users write it: a facing's name, degrees clockwise from right, or `[x, y]`.
pub(crate) fn direction(value: &Value) -> Result<Vec2, Problem> {
    if value.as_str().is_some() {
        return fields::choice(value, "direction", &NAMES).map(Facing::direction);
    }
    let by_angle = value.as_f64().map(|degrees| Vec2::from_degrees((degrees % 360.0) as f32));
    by_angle.or(value.as_vec2()).ok_or_else(|| {
        fields::expected("a direction", value)
            .help("a direction is a name such as \"left\", an angle in degrees, or [x, y]")
    })
}
