//! A [`Value`] is natural JSON in a text format, and a flat list of tokens in a binary one, where
//! a damaged file must not be able to nest deeply enough to overflow the stack.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{MAX_DEPTH, Name, Table, Value};

/// Stored in saves and recordings: add variants at the end only.
#[derive(Serialize, Deserialize)]
enum Token {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Name),
    Body(Name),
    /// Followed by that many values.
    List(u32),
    /// Followed by a value for each key.
    Table(Vec<Name>),
}

fn flatten(value: &Value, tokens: &mut Vec<Token>) {
    tokens.push(match value {
        Value::Nil => Token::Nil,
        Value::Bool(flag) => Token::Bool(*flag),
        Value::Int(number) => Token::Int(*number),
        Value::Float(number) => Token::Float(*number),
        Value::Text(text) => Token::Text(text.clone()),
        Value::Body(id) => Token::Body(id.clone()),
        Value::List(items) => Token::List(items.len() as u32),
        Value::Table(table) => Token::Table(table.iter().map(|(key, _)| key.clone()).collect()),
    });
    match value {
        Value::List(items) => items.iter().for_each(|item| flatten(item, tokens)),
        Value::Table(table) => table.iter().for_each(|(_, item)| flatten(item, tokens)),
        _ => {}
    }
}

fn rebuild(tokens: &mut impl Iterator<Item = Token>, depth_left: usize) -> Option<Value> {
    let depth_left = depth_left.checked_sub(1)?;
    Some(match tokens.next()? {
        Token::Nil => Value::Nil,
        Token::Bool(flag) => Value::Bool(flag),
        Token::Int(number) => Value::Int(number),
        Token::Float(number) => Value::Float(Some(number).filter(|n| n.is_finite())?),
        Token::Text(text) => Value::Text(text),
        Token::Body(id) => Value::Body(id),
        Token::List(count) => {
            Value::List((0..count).map(|_| rebuild(tokens, depth_left)).collect::<Option<_>>()?)
        }
        Token::Table(keys) => {
            let pairs = keys.into_iter().map(|key| Some((key, rebuild(tokens, depth_left)?)));
            Value::Table(pairs.collect::<Option<_>>()?)
        }
    })
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(n) => n.as_i64().map_or(Self::Float(n.as_f64().unwrap_or(0.0)), Self::Int),
            Json::String(text) => text.into(),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(pairs) => Self::Table(pairs.into_iter().collect()),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if !out.is_human_readable() {
            let mut tokens = Vec::new();
            flatten(self, &mut tokens);
            return tokens.serialize(out);
        }
        match self {
            Self::Nil => out.serialize_unit(),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Int(number) => out.serialize_i64(*number),
            Self::Float(number) => out.serialize_f64(*number),
            Self::Text(text) | Self::Body(text) => out.serialize_str(text),
            Self::List(items) => out.collect_seq(items),
            Self::Table(table) => table.serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            return serde_json::Value::deserialize(input).map(Self::from);
        }
        // Twice the limit leaves room for the tables that an input or an event wraps round data.
        rebuild(&mut Vec::<Token>::deserialize(input)?.into_iter(), 2 * MAX_DEPTH)
            .ok_or_else(|| D::Error::custom("damaged data"))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(std::collections::BTreeMap::<Name, Value>::deserialize(input)?.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_comes_back_whole_from_the_binary_form() {
        let list = vec![Value::Nil, 2.0.into(), 2.into(), Value::Body("guard".into())];
        let value = Value::table([("list", list.into()), ("empty", Table::default().into())]);
        let bytes = postcard::to_stdvec(&value).unwrap();
        assert_eq!(postcard::from_bytes::<Value>(&bytes).unwrap(), value);
    }

    #[test]
    fn endless_nesting_is_refused() {
        let tokens: Vec<Token> = (0..100_000).map(|_| Token::List(1)).collect();
        assert!(postcard::from_bytes::<Value>(&postcard::to_stdvec(&tokens).unwrap()).is_err());
    }
}
