//! Changing course for other bodies before touching them.

pub(crate) mod avoidance;
mod local_detour;
