//! ChaCha streams, stored as a position and turned into numbers by rules of our own, because
//! `rand`'s distributions may change between its releases.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::hash_bytes;

/// A place in one of a seed's streams: 16 bytes, where a generator takes 304.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stream {
    pub id: u64,
    /// How many 64-bit words have been drawn.
    pub drawn: u64,
}

impl Stream {
    pub fn named(name: &str) -> Self {
        Self { id: hash_bytes(name.as_bytes()), drawn: 0 }
    }
}

/// Draws from any stream of one seed. Successive draws from one stream share a ChaCha block.
#[derive(Clone, Debug)]
pub(crate) struct Dice {
    generator: ChaCha8Rng,
    at: Option<Stream>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self { generator: ChaCha8Rng::from_seed(key), at: None }
    }

    pub fn word(&mut self, stream: &mut Stream) -> u64 {
        if self.at != Some(*stream) {
            self.generator.set_stream(stream.id);
            self.generator.set_word_pos(u128::from(stream.drawn) * 2);
        }
        stream.drawn = stream.drawn.wrapping_add(1);
        self.at = Some(*stream);
        self.generator.next_u64()
    }

    /// Uniform from 0 up to, but not including, 1.
    pub fn fraction(&mut self, stream: &mut Stream) -> f64 {
        (self.word(stream) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Uniform from 0 to `max` inclusive, to within one part in 2^64 / `max`.
    pub fn up_to(&mut self, stream: &mut Stream, max: u64) -> u64 {
        ((u128::from(self.word(stream)) * (u128::from(max) + 1)) >> 64) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_zero_gives_the_published_chacha8_keystream() {
        let word = Dice::new(0).word(&mut Stream { id: 0, drawn: 0 });
        assert_eq!(word.to_le_bytes(), [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6]);
    }

    #[test]
    fn interleaving_streams_changes_neither() {
        let mut dice = Dice::new(7);
        let (mut alone, mut a, mut b) =
            (Stream::named("a"), Stream::named("a"), Stream::named("b"));
        let expected: Vec<u64> = (0..100).map(|_| dice.word(&mut alone)).collect();
        for word in expected {
            assert_ne!(dice.word(&mut b), word);
            assert_eq!(dice.word(&mut a), word);
        }
    }
}
