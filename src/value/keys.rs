//! Types that users write as tables. Each key is declared once, and its reading, writing and
//! checking follow from that.

use super::{Name, Problems, Table, Value, fields};
use crate::math::Vec2;

/// A type that can stand under a key of a table.
pub(crate) trait Field: Sized {
    fn read(value: &Value) -> Result<Self, Problems>;

    /// Nil leaves the key out.
    fn write(&self) -> Value;

    /// What a missing key means, if it may be missing.
    fn when_missing() -> Option<Self> {
        None
    }
}

macro_rules! plain_fields {
    ($($type:ty => $read:path),*) => {$(
        impl Field for $type {
            fn read(value: &Value) -> Result<Self, Problems> {
                Ok($read(value)?)
            }

            fn write(&self) -> Value {
                self.clone().into()
            }
        }
    )*};
}
plain_fields!(bool => fields::flag, f32 => fields::float, f64 => fields::number);
plain_fields!(Name => fields::name, Table => fields::table, Vec2 => fields::vector);

impl Field for u32 {
    fn read(value: &Value) -> Result<Self, Problems> {
        Ok(fields::whole(value, 0..=Self::MAX)?)
    }

    fn write(&self) -> Value {
        (*self).into()
    }
}

impl Field for Vec<Name> {
    fn read(value: &Value) -> Result<Self, Problems> {
        Ok(fields::names(value)?)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().cloned().map(Value::from).collect())
    }
}

impl Field for Value {
    fn read(value: &Value) -> Result<Self, Problems> {
        Ok(value.clone())
    }

    fn write(&self) -> Value {
        self.clone()
    }

    fn when_missing() -> Option<Self> {
        Some(Self::Nil)
    }
}

impl<T: Field> Field for Option<T> {
    fn read(value: &Value) -> Result<Self, Problems> {
        T::read(value).map(Some)
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::write)
    }

    fn when_missing() -> Option<Self> {
        Some(None)
    }
}

/// A table of the pairs whose value is not nil.
pub(crate) fn table_of<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Table {
    pairs.into_iter().filter(|(_, value)| *value != Value::Nil).collect()
}

/// The reader that a declaration names, or else its type's own.
macro_rules! reader {
    ($type:ty) => {
        <$type as $crate::value::Field>::read
    };
    ($type:ty, $read:expr) => {
        $read
    };
}
pub(crate) use reader;

/// Declares a struct whose fields are the keys of a table:
/// `name: Type = default, read READER, check CHECK;`, of which the last two are optional.
macro_rules! keyed_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$doc:meta])* $key:ident: $type:ty = $default:expr
            $(, read $read:expr)? $(, check $check:expr)?;)*
    }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$doc])* pub $key: $type,)*
        }

        impl $name {
            pub(crate) fn defaults() -> Self {
                Self { $($key: $default,)* }
            }

            #[allow(dead_code, reason = "not every such struct is read a key at a time")]
            pub(crate) const KEYS: &[&str] = &[$(stringify!($key),)*];

            /// The value under one key, if it has that key.
            #[allow(dead_code, reason = "not every such struct is read a key at a time")]
            #[inline]
            pub(crate) fn key(&self, name: &str) -> Option<$crate::value::Value> {
                match name {
                    $(stringify!($key) => Some($crate::value::Field::write(&self.$key)),)*
                    _ => None,
                }
            }

            /// Replaces the keys that a table has. Their ranges are left to `check_keys`.
            pub(crate) fn read_keys(self, fields: &mut $crate::value::Fields<'_>) -> Self {
                Self {$(
                    $key: fields
                        .optional(stringify!($key), $crate::value::reader!($type $(, $read)?))
                        .unwrap_or(self.$key),
                )*}
            }

            /// Defaults are written too, so that what is stored outlives a change to one.
            #[allow(clippy::wrong_self_convention, reason = "only some such structs are `Copy`")]
            pub(crate) fn to_table(&self) -> $crate::value::Table {
                use $crate::value::Field;
                $crate::value::table_of([$((stringify!($key), self.$key.write()),)*])
            }

            pub(crate) fn check_keys(&self) -> $crate::value::Problems {
                let mut problems = $crate::value::Problems::new();
                $($(
                    let check: fn(&$type) -> Result<(), $crate::value::Problem> = $check;
                    problems.extend(check(&self.$key).err().map(|it| it.under(stringify!($key))));
                )?)*
                problems
            }
        }
    };
}
pub(crate) use keyed_struct;

/// Declares an enum whose variants are tables with a name: `Variant = "name" { key: Type, ... }`.
/// A key may name its own reader, as in `key: Type as READER`.
macro_rules! keyed_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $label:literal {
            $($(#[$doc:meta])* $key:ident: $type:ty $(as $read:path)?,)*
        })*
    }) => {
        $(#[$meta])*
        $vis enum $name {
            $($(#[$variant_doc])* $variant { $($(#[$doc])* $key: $type,)* },)*
        }

        impl $name {
            /// Each variant's name and its reader, which asks for every key before it gives up.
            pub(crate) const READERS: &[(&str, fn(&mut $crate::value::Fields<'_>) -> Option<Self>)] = &[
                $(($label, |fields| {
                    $(let $key = fields
                        .field::<$type, _>(stringify!($key), $crate::value::reader!($type $(, $read)?));)*
                    Some(Self::$variant { $($key: $key?,)* })
                }),)*
            ];

            /// The variant's name, and its keys.
            fn to_table(&self) -> (&'static str, $crate::value::Table) {
                use $crate::value::Field;
                match self {$(
                    Self::$variant { $($key,)* } => {
                        ($label, $crate::value::table_of([$((stringify!($key), $key.write()),)*]))
                    }
                )*}
            }

            /// The variant's first key of a type.
            fn key_of_type<T: 'static>(&self) -> Option<&T> {
                match self {$(
                    Self::$variant { $($key,)* } => {
                        None$(.or(($key as &dyn std::any::Any).downcast_ref()))*
                    }
                )*}
            }
        }
    };
}
pub(crate) use keyed_enum;
