//! The names of kinds of ground, such as `water`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::value::{Name, Problem, Value, fields};

/// Keeps each distinct value once for the life of the process, so that a type which holds one can
/// be `Copy`. No result may depend on an address, or on what else has been kept.
pub(super) struct Interner<T: 'static>(Mutex<BTreeSet<&'static T>>);

impl<T: Ord> Interner<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeSet::new()))
    }

    pub fn intern(&self, value: T) -> &'static T {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(&value).copied().unwrap_or_else(|| {
            let kept = &*Box::leak(Box::new(value));
            all.insert(kept);
            kept
        })
    }
}

/// The `kind` key of a tile or a link, or none. It is the size of a pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindName(Option<&'static Name>);

impl KindName {
    /// No name.
    pub const NONE: Self = Self(None);

    /// The empty string gives [`NONE`](Self::NONE).
    pub fn new(name: &str) -> Self {
        static NAMES: Interner<Name> = Interner::new();
        Self((!name.is_empty()).then(|| NAMES.intern(name.into())))
    }

    /// The name, if there is one.
    #[inline]
    pub fn get(self) -> Option<&'static str> {
        self.0.map(Name::as_str)
    }

    pub(crate) fn read(value: &Value) -> Result<Self, Problem> {
        fields::name(value).map(|name| Self::new(&name))
    }
}

impl From<&str> for KindName {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl fmt::Debug for KindName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl Serialize for KindName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.get().unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for KindName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| Self::new(&name))
    }
}
