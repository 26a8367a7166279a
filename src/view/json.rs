//! Values as the page gets them.

use crate::value::Value;

pub(super) fn json(data: &impl serde::Serialize) -> String {
    serde_json::to_string(data).expect("plain data with text for keys is always JSON")
}

/// What the page shows in place of a value of so many bytes.
pub(super) fn too_large(bytes: usize) -> Value {
    format!("({bytes} bytes: too large for this page)").into()
}
