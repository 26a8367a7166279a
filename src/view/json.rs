//! Values as the page gets them.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::value::Value;

pub(super) fn json(data: &impl serde::Serialize) -> String {
    serde_json::to_string(data).expect("plain data with text for keys is always JSON")
}

/// What the page shows in place of a value of so many bytes.
pub(super) fn too_large(bytes: usize) -> Value {
    format!("({bytes} bytes: too large for this page)").into()
}

/// Deflated, in base 64, as `unpack` in bytes.js reads it.
pub(super) fn packed(bytes: &[u8]) -> String {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = zlib.write_all(bytes).and_then(|()| zlib.finish());
    BASE64_STANDARD.encode(deflated.expect("writing to memory cannot fail"))
}
