//! Who holds or wants each narrow place.
//!
//! A maze has a claim on most cells near every walker. So a sweep only notes its tick, and a claim
//! that had lapsed by then reads as none until its memory is freed.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::motion::crossing::Crossing;
use crate::motion::slot::Identity;

/// The low bits of a [`Crossing::key`], which differ within a band of 16 rows. Each band has its own
/// table, so that none takes long to grow.
const BAND_BITS: u32 = 20;

/// One direction's use of a cross-section. Each `until` is the tick before which something holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Claim {
    pub held_until: u32,
    /// When a holder last got nearer to its goal.
    pub moved_at: u32,
    pub wanted_until: u32,
    /// When the longest waiter began to wait.
    pub wanted_since: u32,
    /// The largest body that holds or wants it.
    pub radius: f32,
    /// The last to hold or want it. One that passes through this body ignores the claim.
    pub latest: Identity,
}

impl Claim {
    #[inline]
    fn outlasts(&self, tick: u32) -> bool {
        tick < self.held_until.max(self.wanted_until)
    }

    #[inline]
    fn after_sweep(self, tick: u32) -> Self {
        if self.outlasts(tick) { self } else { Self::default() }
    }
}

/// By [`Crossing::key`], forwards and backwards.
type Band = FxHashMap<u32, [Claim; 2]>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub(super) struct Claims {
    bands: Vec<Band>,
    /// The tick of the last sweep.
    swept: u32,
}

impl Claims {
    /// Forgets those that have lapsed.
    pub fn sweep(&mut self, clock: u32) {
        self.swept = clock;
    }

    /// The claim in a crossing's direction, and the one against it.
    #[inline]
    pub fn with_and_against(&self, crossing: Crossing) -> [Claim; 2] {
        let (key, side) = (crossing.key(), crossing.backwards);
        let both = self.bands.get((key >> BAND_BITS) as usize).and_then(|band| band.get(&key));
        let Some(both) = both else { return Default::default() };
        [side, !side].map(|side| both[usize::from(side)].after_sweep(self.swept))
    }

    #[inline]
    pub fn get_mut(&mut self, crossing: Crossing) -> &mut Claim {
        let swept = self.swept;
        let claim = &mut self.both_mut(crossing.key())[usize::from(crossing.backwards)];
        *claim = claim.after_sweep(swept);
        claim
    }

    #[inline]
    fn both_mut(&mut self, key: u32) -> &mut [Claim; 2] {
        let index = (key >> BAND_BITS) as usize;
        self.bands.resize_with(self.bands.len().max(index + 1), Band::default);
        let band = &mut self.bands[index];
        if band.len() == band.capacity() {
            band.retain(|_, both| both.iter().any(|claim| claim.outlasts(self.swept)));
            band.reserve(band.len() / 4 + 1);
        }
        band.entry(key).or_default()
    }
}

/// The claims that outlasted the last sweep, in order.
#[derive(Serialize, Deserialize)]
struct Saved(BTreeMap<u32, [Claim; 2]>);

impl From<Claims> for Saved {
    fn from(Claims { bands, swept }: Claims) -> Self {
        let all = bands.into_iter().flatten();
        let live = all.filter(|(_, both)| both.iter().any(|claim| claim.outlasts(swept)));
        Self(live.map(|(key, both)| (key, both.map(|claim| claim.after_sweep(swept)))).collect())
    }
}

impl From<Saved> for Claims {
    fn from(Saved(all): Saved) -> Self {
        let mut claims = Self::default();
        all.into_iter().for_each(|(key, both)| *claims.both_mut(key) = both);
        claims
    }
}
