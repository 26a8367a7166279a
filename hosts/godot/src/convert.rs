//! Between Godot's variants and npcsim's plain data.

use std::cell::RefCell;

use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;
use npcsim::{Event, Value, Vec2};

/// npcsim's own limit. It also ends an array that holds itself.
const MAX_DEPTH: u32 = 64;

/// The property by which an object, such as an `Npc`, stands for a body.
const BODY_ID: &str = "body_id";

/// What a list of two numbers becomes.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairs {
    /// A `Vector2`: in what npcsim itself has made, it is always a point.
    Points,
    /// An `Array`: a script may have meant anything by it.
    Arrays,
}

pub fn to_value(variant: &Variant) -> Result<Value, String> {
    read(variant, MAX_DEPTH)
}

fn read(variant: &Variant, depth_left: u32) -> Result<Value, String> {
    let depth_left = depth_left.checked_sub(1).ok_or("the data nests too deeply")?;
    let list = |items: AnyArray| {
        items.iter_shared().map(|item| read(&item, depth_left)).collect::<Result<_, _>>()
    };
    let area = |Rect2 { position, size }| {
        let numbers = [position.x, position.y, size.x, size.y].map(Value::from);
        Value::table([("area", Value::List(numbers.into()))])
    };
    Ok(match variant.get_type() {
        VariantType::NIL => Value::Nil,
        VariantType::BOOL => Value::Bool(variant.to()),
        VariantType::INT => Value::Int(variant.to()),
        VariantType::FLOAT => Value::Float(variant.to()),
        VariantType::STRING | VariantType::STRING_NAME => variant.to_string().into(),
        VariantType::VECTOR2 => Vec2::from(variant.to::<Vector2>().to_array()).into(),
        VariantType::VECTOR2I => {
            Value::List(variant.to::<Vector2i>().to_array().map(Into::into).into())
        }
        VariantType::RECT2 => area(variant.to()),
        VariantType::ARRAY => Value::List(list(variant.to())?),
        VariantType::PACKED_STRING_ARRAY
        | VariantType::PACKED_INT32_ARRAY
        | VariantType::PACKED_INT64_ARRAY
        | VariantType::PACKED_FLOAT32_ARRAY
        | VariantType::PACKED_FLOAT64_ARRAY
        | VariantType::PACKED_VECTOR2_ARRAY => {
            Value::List(list(variant.try_to_relaxed().map_err(|error| error.to_string())?)?)
        }
        VariantType::DICTIONARY => {
            let pair = |(key, value): (Variant, Variant)| match read(&key, depth_left)? {
                Value::Text(key) => Ok((key, read(&value, depth_left)?)),
                other => Err(format!("a dictionary's keys must be text, not {other}")),
            };
            let pairs = variant.to::<AnyDictionary>();
            Value::Table(pairs.iter_shared().map(pair).collect::<Result<_, _>>()?)
        }
        _ => Value::Body(body_id(variant).ok_or_else(|| not_plain(variant))?.into()),
    })
}

fn body_id(variant: &Variant) -> Option<String> {
    variant.try_to::<Gd<Object>>().ok()?.get(BODY_ID).try_to().ok()
}

fn not_plain(variant: &Variant) -> String {
    let kind = godot::global::type_string(variant.get_type().ord().into());
    format!("{variant} is not plain data or an Npc: its type is {kind}")
}

pub fn to_variant(value: &Value, pairs: Pairs) -> Variant {
    if let Some(point) = value.as_vec2().filter(|_| pairs == Pairs::Points) {
        return vector(point).to_variant();
    }
    match value {
        Value::Nil => Variant::nil(),
        Value::Bool(flag) => flag.to_variant(),
        Value::Int(number) => number.to_variant(),
        Value::Float(number) => number.to_variant(),
        Value::Text(text) | Value::Body(text) => text.as_str().to_variant(),
        Value::List(items) => to_array(items, pairs).to_variant(),
        Value::Table(table) => {
            let mut dictionary = VarDictionary::new();
            for (key, value) in table.iter() {
                // Under these keys, built-in events pass on what they were given.
                let is_foreign = ["data", "input"].contains(&key.as_str());
                let pairs = if is_foreign { Pairs::Arrays } else { pairs };
                dictionary.set(key.as_str(), &to_variant(value, pairs));
            }
            dictionary.to_variant()
        }
    }
}

pub fn to_array(items: &[Value], pairs: Pairs) -> VarArray {
    items.iter().map(|item| to_variant(item, pairs)).collect()
}

pub fn vector(point: Vec2) -> Vector2 {
    Vector2::new(point.x, point.y)
}

/// The answer to a question.
pub fn answer(question: &Value, answer: &Value) -> Variant {
    const OF_POINTS: [&str; 8] =
        ["body", "path", "raycast", "find_path", "grid", "rooms", "to_screen", "to_map"];
    let asked = question.get("ask").and_then(Value::as_str);
    let holds_points = asked.is_some_and(|asked| OF_POINTS.contains(&asked));
    to_variant(answer, if holds_points { Pairs::Points } else { Pairs::Arrays })
}

pub fn event(event: &Event) -> VarDictionary {
    let pairs = if event.from_script { Pairs::Arrays } else { Pairs::Points };
    let mut fields = VarDictionary::new();
    fields.set("who", event.who.as_str());
    fields.set("handle", handle_of(event));
    fields.set("name", event.name.as_str());
    fields.set("data", &to_variant(&event.data, pairs));
    fields.set("from_script", event.from_script);
    fields
}

pub fn handle_of(event: &Event) -> i32 {
    event.handle.map_or(0, |handle| handle.to_bits() as i32)
}

/// `collect` would grow the array through Godot as it goes.
pub fn packed<I, U>(items: I, convert: impl Fn(I::Item) -> U) -> PackedArray<U>
where
    I: IntoIterator<IntoIter: ExactSizeIterator>,
    U: godot::meta::PackedElement,
{
    let (items, mut array) = (items.into_iter(), PackedArray::new());
    array.resize(items.len());
    array.as_mut_slice().iter_mut().zip(items).for_each(|(slot, item)| *slot = convert(item));
    array
}

/// An array that seldom changes. While it has not, callers share it: Godot copies on a write.
#[derive(Default)]
pub struct Numbers(RefCell<PackedInt32Array>);

impl Numbers {
    pub fn of(&self, numbers: &[u32]) -> PackedInt32Array {
        let mut last = self.0.borrow_mut();
        // With no early exit, many are compared at a time.
        let pairs = last.as_slice().iter().zip(numbers);
        let differences = pairs.fold(0, |bits, (&old, &new)| bits | (old as u32 ^ new));
        if differences != 0 || last.len() != numbers.len() {
            *last = packed(numbers, |&it| it as i32);
        }
        last.clone()
    }
}
