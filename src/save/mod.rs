//! The save file.
//!
//! A save is [`MAGIC`], the format's number in four bytes, a [`Save`] as MessagePack with every
//! field under its name, and eight bytes of a hash of all that. Nothing here is a type of the
//! simulation's: each module turns its own into these records and back.

mod format_1;
mod reader;
mod records;
#[cfg(test)]
mod tests;

pub(crate) use self::records::*;
use crate::math::hash_bytes;
use crate::source::{Diagnostic, Error, ErrorKind, Result, SAVE_MAGIC as MAGIC};

const FORMAT: u32 = 2;

impl Save {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &FORMAT.to_le_bytes()].concat();
        // The rest is about as long as the exact part.
        bytes.reserve(3 * self.exact.len());
        rmp_serde::encode::write_named(&mut bytes, self).expect("plain data fits in memory");
        bytes.extend(hash_bytes(&bytes).to_le_bytes());
        bytes
    }

    /// Reads any format up to this release's.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let body = bytes.strip_prefix(MAGIC).ok_or_else(|| {
            Diagnostic::new("this is not a save")
                .help("`npcsim run SCENARIO --save FILE` writes one")
        })?;
        let (format, body) = body.split_first_chunk().ok_or_else(damaged)?;
        let (body, hash) = body.split_last_chunk().ok_or_else(damaged)?;
        let format = u32::from_le_bytes(*format);
        if format > FORMAT {
            let message = format!("the save has format {format}, from a later release");
            return Err(Diagnostic::new(message).help("update npcsim").into());
        }
        if u64::from_le_bytes(*hash) != hash_bytes(&bytes[..bytes.len() - hash.len()]) {
            return Err(damaged());
        }
        let save = match format {
            1 => format_1::migrate(body),
            FORMAT => reader::read(body),
            _ => None,
        };
        save.ok_or_else(damaged)
    }
}

pub(crate) fn damaged() -> Error {
    Error::from(Diagnostic::new("the save is damaged or cut short")).of_kind(ErrorKind::Damaged)
}

/// For what must hold between the parts of a save.
pub(crate) fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged()) }
}
