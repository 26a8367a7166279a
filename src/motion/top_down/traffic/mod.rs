//! Who goes first when bodies are in each other's way, and what the others do meanwhile.

pub(crate) mod diversion;
mod gather;
pub(crate) mod headway;
pub(crate) mod joint;
pub(crate) mod lanes;
pub(crate) mod patience;
pub(crate) mod priority;
