//! The values that an order's fields can hold, in the one form in which they are stored and shown.

use serde::{Deserialize, Serialize};

use super::slot::Slot;
use crate::math::{Digest, Vec2};

/// A fixed point, or wherever a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Target {
    Point(Vec2),
    Body(Slot),
}

impl Target {
    pub(crate) fn fold(self, sum: Digest) -> Digest {
        match self {
            Self::Point(point) => sum.word(point.bits()),
            Self::Body(slot) => sum.word(!u64::from(slot.0)),
        }
    }
}

/// An order's argument, in the form in which orders are stored and shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Number(f32),
    Target(Target),
}

/// Looks an argument up by its name.
pub(crate) type Arguments<'a> = dyn Fn(&str) -> Option<Argument> + 'a;

/// A type that an order's field can have.
pub(crate) trait OrderField: Sized {
    fn write(&self, key: &'static str, put: &mut impl FnMut(&'static str, Argument));
    fn read(key: &str, get: &Arguments<'_>) -> Option<Self>;
}

/// For the types that are one argument: each with the pattern that holds its `value`.
macro_rules! order_fields {
    ($value:ident: $($type:ty => [$($argument:tt)*],)*) => {$(
        impl OrderField for $type {
            #[inline]
            fn write(&self, key: &'static str, put: &mut impl FnMut(&'static str, Argument)) {
                let $value = *self;
                put(key, $($argument)*);
            }

            fn read(key: &str, get: &Arguments<'_>) -> Option<Self> {
                if let Some($($argument)*) = get(key) { Some($value) } else { None }
            }
        }
    )*};
}
order_fields! { value:
    f32 => [Argument::Number(value)],
    Target => [Argument::Target(value)],
    Vec2 => [Argument::Target(Target::Point(value))],
    Slot => [Argument::Target(Target::Body(value))],
}

/// A flag is left out unless it is set.
impl OrderField for bool {
    #[inline]
    fn write(&self, key: &'static str, put: &mut impl FnMut(&'static str, Argument)) {
        if *self {
            put(key, Argument::Number(1.0));
        }
    }

    fn read(key: &str, get: &Arguments<'_>) -> Option<Self> {
        Some(get(key).is_some())
    }
}
