//! What a native function reads and returns.

use mlua::LightUserData;

/// A slot of a native function's part of the Lua stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StackIndex(pub(super) i32);

impl StackIndex {
    /// Always reads as nil.
    pub const NIL: Self = Self(0);
}

/// What a slot holds. An address tells live objects apart, and must never affect a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Item<'a> {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a [u8]),
    Handle(usize),
    Table(usize),
    Function(usize),
    Other(usize),
}

impl Item<'_> {
    /// The name that Lua's `type` gives.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::Float(_) => "number",
            Self::Text(_) => "string",
            Self::Table(_) => "table",
            Self::Function(_) => "function",
            Self::Handle(_) | Self::Other(_) => "userdata",
        }
    }

    #[inline]
    pub fn is_truthy(self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    /// Whether `..` takes it without a metamethod.
    #[inline]
    pub(super) fn is_text_or_number(self) -> bool {
        matches!(self, Self::Text(_) | Self::Int(_) | Self::Float(_))
    }
}

macro_rules! item_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Item<'a> {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

item_from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float);
item_from!(&'a [u8] => Text);

impl<'a> From<&'a str> for Item<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }
}

impl<'a, T: Into<Item<'a>>> From<Option<T>> for Item<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

/// How a native function ends.
#[derive(Clone, Copy)]
pub(crate) enum Returned {
    /// With one result.
    StackIndex(StackIndex),
    /// With two results, or three.
    Two([StackIndex; 2]),
    Three([StackIndex; 3]),
    /// With the slots pushed last as its results.
    Last(Count),
    /// With the results of calling this slot on all the slots after it.
    Call(StackIndex),
    /// By handing the whole frame to one of Lua's own library functions, whose errors then name
    /// the right function and line.
    Stock(StackIndex),
}

/// A number of results. Only the library can give one: many methods leave slots of their own on
/// the stack, so other code must name each result.
#[derive(Clone, Copy)]
pub(crate) struct Count(u8);

impl Count {
    #[inline]
    pub(super) fn get(self) -> u8 {
        self.0
    }
}

impl Returned {
    pub const NOTHING: Self = Self::Last(Count(0));

    /// For results that were pushed one after another, with nothing between them.
    #[inline]
    pub(super) fn last(count: u8) -> Self {
        Self::Last(Count(count))
    }
}

impl From<StackIndex> for Returned {
    #[inline]
    fn from(slot: StackIndex) -> Self {
        Self::StackIndex(slot)
    }
}

/// The Lua value of a handle.
#[inline]
pub(crate) fn handle(handle: usize) -> LightUserData {
    LightUserData(std::ptr::without_provenance_mut(handle))
}

/// The integer that a float equals.
#[inline]
pub(super) fn whole(number: f64) -> Option<i64> {
    ((number as i64) as f64 == number && number < -(i64::MIN as f64)).then_some(number as i64)
}
