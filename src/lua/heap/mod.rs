//! A graph of Lua tables as bytes. Equal graphs whose tables were made in the same order give
//! equal bytes.
//!
//! Tables are numbered as a breadth-first walk in key order meets them, so neither direction
//! recurses. The bytes are postcard: a [`HeapHeader`], then for each table a [`HeapToken`] for its
//! metatable, one for each item of its sequence, and two for each other entry. Unless the tables
//! were made in the order of their numbers, an [`AgeOrder`] comes first. Saves hold these types, so
//! add variants at the end only.

mod load;
mod save;

use serde::{Deserialize, Serialize};

pub(crate) use load::load_heap;
pub(crate) use save::{heap_contents, save_heap};

#[derive(Default, Serialize, Deserialize)]
struct HeapHeader {
    /// For each table, the length of its sequence and the number of its other entries.
    shapes: Vec<(u32, u32)>,
    /// The names of the frozen tables and the functions that are referred to.
    frozen: Vec<String>,
    /// The names of the classes that have been made their own `__index`.
    self_indexed: Vec<String>,
}

/// The tables' numbers, oldest first, each as its difference from the one before.
type AgeOrder = Vec<i64>;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum HeapToken<'a> {
    Nil,
    False,
    True,
    Int(i64),
    Float(f64),
    /// A string met for the first time.
    NewText(#[serde(with = "serde_bytes")] &'a [u8]),
    /// An earlier string, counted from 0.
    Text(u32),
    Handle(u64),
    Table(u32),
    Frozen(u32),
    /// An [`AgeOrder`] follows.
    Ages,
}
