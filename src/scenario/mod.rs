//! TOML into a checked description.
