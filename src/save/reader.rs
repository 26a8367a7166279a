//! Reads the MessagePack that `rmp_serde` writes with its fields named.
//!
//! That crate's own reader lets any type be stored in any way, and compiles each way for each type.
//! This one takes a struct only as a map and has one error, which makes its code far smaller.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

/// `None` unless the bytes are exactly one `T`, which must not be a recursive type.
pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut reader = Reader(bytes);
    T::deserialize(&mut reader).ok().filter(|_| reader.0.is_empty())
}

#[derive(Debug)]
struct Damaged;

type Result<T> = std::result::Result<T, Damaged>;

impl std::fmt::Display for Damaged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("damaged data")
    }
}

impl std::error::Error for Damaged {}

impl de::Error for Damaged {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

/// A plain value, or the start of a list or a map with its number of entries.
enum Token<'a> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Single(f32),
    Double(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    List(usize),
    Map(usize),
}

const NIL: u8 = 0xc0;

/// The bytes that are left.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(Damaged)
    }

    fn number(&mut self, size: usize) -> Result<u64> {
        Ok(self.take(size)?.iter().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    /// Every entry takes a byte at least, so a wrong length cannot reserve much memory.
    fn length(&mut self, size: usize) -> Result<usize> {
        Some(self.number(size)? as usize).filter(|&length| length <= self.0.len()).ok_or(Damaged)
    }

    fn text(&mut self, length: usize) -> Result<Token<'a>> {
        str::from_utf8(self.take(length)?).map(Token::Text).or(Err(Damaged))
    }

    fn token(&mut self) -> Result<Token<'a>> {
        let marker = *self.0.split_off_first().ok_or(Damaged)?;
        // Each marker of a family has a number of twice the size after it.
        let size = |first: u8| 1_usize << (marker - first);
        Ok(match marker {
            0x00..=0x7f => Token::Unsigned(marker.into()),
            0x80..=0x8f => Token::Map((marker - 0x80).into()),
            0x90..=0x9f => Token::List((marker - 0x90).into()),
            0xa0..=0xbf => self.text((marker - 0xa0).into())?,
            NIL => Token::Nil,
            0xc2 | 0xc3 => Token::Bool(marker == 0xc3),
            0xc4..=0xc6 => Token::Bytes(self.length(size(0xc4)).and_then(|it| self.take(it))?),
            0xca => Token::Single(f32::from_bits(self.number(4)? as u32)),
            0xcb => Token::Double(f64::from_bits(self.number(8)?)),
            0xcc..=0xcf => Token::Unsigned(self.number(size(0xcc))?),
            0xd0..=0xd3 => {
                let unused = 64 - 8 * size(0xd0);
                Token::Signed((self.number(size(0xd0))? << unused).cast_signed() >> unused)
            }
            0xd9..=0xdb => self.length(size(0xd9)).and_then(|it| self.text(it))?,
            0xdc | 0xdd => Token::List(self.length(2 * size(0xdc))?),
            0xde | 0xdf => Token::Map(self.length(2 * size(0xde))?),
            0xe0..=0xff => Token::Signed(marker.cast_signed().into()),
            _ => return Err(Damaged),
        })
    }

    /// Passes over a value, however deeply it nests.
    fn skip(&mut self) -> Result<()> {
        let mut left = 1_usize;
        while left > 0 {
            left = (left - 1).saturating_add(match self.token()? {
                Token::List(count) => count,
                Token::Map(count) => 2 * count,
                _ => 0,
            });
        }
        Ok(())
    }

    fn name(&mut self) -> Result<&'a str> {
        if let Token::Text(name) = self.token()? { Ok(name) } else { Err(Damaged) }
    }
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de> {
    type Error = Damaged;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple_struct
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Nil => visitor.visit_unit(),
            Token::Bool(flag) => visitor.visit_bool(flag),
            Token::Unsigned(number) => visitor.visit_u64(number),
            Token::Signed(number) => visitor.visit_i64(number),
            Token::Single(number) => visitor.visit_f32(number),
            Token::Double(number) => visitor.visit_f64(number),
            Token::Text(text) => visitor.visit_str(text),
            Token::Bytes(bytes) => visitor.visit_bytes(bytes),
            Token::List(_) | Token::Map(_) => Err(Damaged),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Some(rest) = self.0.strip_prefix(&[NIL]) else { return visitor.visit_some(self) };
        self.0 = rest;
        visitor.visit_none()
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Token::List(left) = self.token()? else { return Err(Damaged) };
        visitor.visit_seq(Entries { reader: self, left })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::List(left) if left == length => {
                visitor.visit_seq(Entries { reader: self, left })
            }
            _ => Err(Damaged),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Token::Map(left) = self.token()? else { return Err(Damaged) };
        visitor.visit_map(Entries { reader: self, left })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], it: V) -> Result<V::Value> {
        self.deserialize_map(it)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], it: V) -> Result<V::Value> {
        match self.token()? {
            Token::Text(name) => it.visit_enum(StrDeserializer::new(name)),
            Token::Map(1) => {
                let entry = Entries { reader: self, left: 1 };
                it.visit_enum(de::value::MapAccessDeserializer::new(entry))
            }
            _ => Err(Damaged),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.name()?)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.skip().and_then(|()| visitor.visit_unit())
    }
}

/// The rest of a list or a map.
struct Entries<'r, 'de> {
    reader: &'r mut Reader<'de>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Entries<'_, 'de> {
    type Error = Damaged;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Damaged;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};
    use serde_bytes::ByteBuf;

    use super::read;
    use crate::save::ArgumentRecord;
    use crate::value::Value;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Sample {
        signed: Vec<i64>,
        unsigned: Vec<u64>,
        floats: (f32, f64),
        flags: [Option<bool>; 3],
        text: String,
        bytes: ByteBuf,
        map: BTreeMap<u32, Value>,
        argument: ArgumentRecord,
    }

    fn sample(length: usize) -> Sample {
        Sample {
            signed: (0..63).flat_map(|bit| [1 << bit, -1 << bit, (-1 << bit) - 1]).collect(),
            unsigned: (0..length).map(|index| u64::MAX >> (index % 64)).collect(),
            floats: (-0.1, 5e-324),
            flags: [None, Some(false), Some(true)],
            text: "x".repeat(length),
            bytes: vec![0xc0; length].into(),
            map: (0..length as u32).map(|key| (key, Value::Nil)).collect(),
            argument: ArgumentRecord::Point([1.0, 2.5]),
        }
    }

    fn written(value: &impl Serialize) -> Vec<u8> {
        rmp_serde::to_vec_named(value).unwrap()
    }

    #[test]
    fn it_reads_or_skips_every_size_of_number_and_length() {
        #[derive(Deserialize)]
        struct Fewer {
            argument: ArgumentRecord,
        }
        for sample in [0, 15, 16, 31, 32, 255, 256, 65_536].map(sample) {
            let bytes = written(&sample);
            assert_eq!(read::<Fewer>(&bytes).unwrap().argument, sample.argument);
            assert_eq!(read(&bytes), Some(sample));
        }
    }

    #[test]
    fn it_refuses_what_is_short_long_or_of_another_type() {
        let bytes = written(&sample(3));
        assert!((0..bytes.len()).all(|end| read::<Sample>(&bytes[..end]).is_none()));
        assert_eq!(read::<Sample>(&[bytes, vec![0]].concat()), None);
        assert_eq!(read::<u8>(&written(&256)), None);
        assert_eq!(read::<[u8; 2]>(&written(&[1, 2, 3])), None);
        assert_eq!(read::<Vec<u64>>(&[0xdd, 0xff, 0xff, 0xff, 0xff]), None);
    }

    #[test]
    fn skipping_does_not_recurse() {
        let nested = [vec![0x91; 1_000_000], vec![0]].concat();
        assert!(read::<serde::de::IgnoredAny>(&nested).is_some());
    }
}
