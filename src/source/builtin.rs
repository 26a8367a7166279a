//! The scripts compiled into the library.

macro_rules! scripts {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../scripts/", $path, ".lua")))),*]
    };
}

/// Each script's path under `scripts/`, without its ending, and its text.
pub(super) const SCRIPTS: &[(&str, &str)] = scripts![
    "capabilities/breach",
    "capabilities/ranged",
    "member",
    "npcsim",
    "npcsim/extend",
    "npcsim/flock/hunt",
    "npcsim/flock/idle",
    "npcsim/flock/tactics",
    "npcsim/kind",
    "npcsim/leash",
    "npcsim/only_when",
    "npcsim/operand",
    "npcsim/param",
    "npcsim/point",
    "npcsim/resume",
    "npcsim/route",
    "npcsim/site",
    "npcsim/states/chase",
    "npcsim/states/face_player",
    "npcsim/states/flee",
    "npcsim/states/idle",
    "npcsim/states/maintain_space",
    "npcsim/states/patrol",
    "npcsim/states/walk_platform",
    "npcsim/step",
    "npcsim/tree",
    "npcsim/use",
    "npcsim/wary",
    "npcsim/when",
    "platform_walker",
    "squad",
    "standard",
    "wanderer",
];
