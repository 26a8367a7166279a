//! What the fuzz targets share: a small scene that uses much of the runtime, and ways to run it.

use npcsim::{Result, Scenario, Simulation, Sources};

/// Ticks to run after loading: enough for every NPC to think, plan and move.
const TICKS: u32 = 8;

/// Writes the first inputs into the folder that `fuzz/run` names.
pub fn seed(inputs: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let Some(folder) = std::env::var_os("CORPUS") else { return };
    for (index, input) in inputs.into_iter().enumerate() {
        std::fs::write(std::path::Path::new(&folder).join(format!("seed-{index}")), input).unwrap();
    }
}

/// A scenario from its text, with the scene's scripts beside it.
pub fn scenario(toml: &[u8]) -> Result<Scenario> {
    let sources = Sources::new().with("keeper.lua", include_str!("../seeds/keeper.lua"));
    Scenario::from_sources(sources.with("scene.toml", toml), "scene.toml")
}

/// The scene seen from above, and one seen from the side.
pub const SCENES: [&str; 2] =
    [include_str!("../seeds/above.toml"), include_str!("../seeds/side.toml")];

/// One NPC whose behaviour is `lua`.
pub fn scripted(lua: &str) -> Result<Simulation> {
    let toml =
        "map.rows = 'P..a..'\nplayer.at = 'P'\nnpc = [{ id = 'n', at = 'a', behaviour = 'probe' }]";
    let sources = Sources::new().with("scene.toml", toml).with("probe.lua", lua);
    Simulation::new(&Scenario::from_sources(sources, "scene.toml")?)
}

/// Steps a little, and gives the outcome's checksum.
pub fn run(mut sim: Simulation) -> Result<u64> {
    (0..TICKS).try_for_each(|_| sim.step(&[]))?;
    sim.save()?;
    sim.full_checksum()
}

/// Shows an error as a user would see it, since that can fail too.
pub fn shown<T>(result: Result<T>) -> Result<T, String> {
    result.map_err(|error| error.to_string())
}

/// One function body for each line of the sandbox's own tests, and of the scene's.
pub fn lua_samples() -> impl Iterator<Item = &'static str> {
    let files = [
        include_str!("../../src/lua/tests/syntax.txt"),
        include_str!("../../src/lua/tests/library.txt"),
        include_str!("../seeds/calls.txt"),
    ];
    files.into_iter().flat_map(str::lines)
}
