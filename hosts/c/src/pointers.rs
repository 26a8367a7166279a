//! C's pointers as Rust's values. Each is null or valid, as the header requires.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use npcsim::Value;

use crate::status::{Failure, Outcome, Status};

/// A point or a direction, in pixels. y points down.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Vec2 {
    pub x: f32,
    pub y: f32,
}

impl Vec2 {
    /// The same memory, with no copy.
    pub fn array(points: &[npcsim::Vec2]) -> *const Self {
        const {
            assert!(size_of::<npcsim::Vec2>() == size_of::<Self>());
            assert!(std::mem::offset_of!(npcsim::Vec2, x) == 0);
        }
        points.as_ptr().cast()
    }
}

impl From<npcsim::Vec2> for Vec2 {
    fn from(npcsim::Vec2 { x, y }: npcsim::Vec2) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for npcsim::Vec2 {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self::new(x, y)
    }
}

/// Where a result goes. In C it is `T *`.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// An argument that must not be null. `name` is its name in the header.
pub fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| null(name))
}

fn null(name: &str) -> Failure {
    Status::BadArgument.because(format!("`{name}` is null"))
}

/// `items` points to `count` of them, or is null.
pub unsafe fn slice<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(null(name)),
        // SAFETY: as the caller promises.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

/// `text` ends in a zero byte, or is null.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    if text.is_null() {
        return Err(null(name));
    }
    // SAFETY: as the caller promises.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map_err(|_| Status::BadArgument.because(format!("`{name}` is not UTF-8")))
}

/// As for [`text`].
pub unsafe fn json(json: *const c_char, name: &str) -> Outcome<Value> {
    // SAFETY: as the caller promises.
    let json = unsafe { text(json, name) }?;
    from_json(json.as_bytes())
        .map_err(|error| Status::BadArgument.because(format!("`{name}` is not JSON: {error}")))
}

pub fn from_json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice::<serde_json::Value>(bytes).map(Value::from)
}

pub fn to_json(value: &Value) -> CString {
    c_string(&serde_json::to_string(value).expect("plain data is JSON"))
}

/// A zero byte, which C's text cannot hold, becomes U+FFFD.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
