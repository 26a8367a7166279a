//! Who goes first when bodies are in each other's way, and what the others do meanwhile.

mod gather;
pub(crate) mod headway;
pub(crate) mod joint;
mod lane_claims;
pub(crate) mod lanes;
pub(crate) mod patience;
