//! The scripts compiled into the library.

macro_rules! scripts {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../scripts/", $path, ".lua")))),*]
    };
}

/// Each script's path under `scripts/`, without its ending, and its text.
pub(super) const SCRIPTS: &[(&str, &str)] = scripts![];
