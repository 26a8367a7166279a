//! The hash behind checksums. It detects accidents, not forgery.

/// A portable hash of bytes.
pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// A running hash of words, at one multiplication a word. Order matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Digest(pub u64);

impl Digest {
    /// 2^64 divided by the golden ratio: odd, so multiplying by it loses nothing.
    const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

    #[must_use]
    #[inline]
    pub fn word(self, word: u64) -> Self {
        let mixed = (self.0 ^ word).wrapping_add(Self::SPREAD).wrapping_mul(Self::SPREAD);
        Self(mixed ^ (mixed >> 29))
    }

    #[must_use]
    pub fn float(self, number: f64) -> Self {
        self.word((number + 0.0).to_bits())
    }

    #[must_use]
    pub fn text(self, text: &str) -> Self {
        self.word(hash_bytes(text.as_bytes()))
    }
}
