//! The level, built in code with no files.

use npcsim::{BodySpec, Result, Scenario, Value};

const ROWS: &str = "
########################
#P...#a........b#......#
#....#..........#..ww..#
#....#...####...#..ww..#
#........####..........#
#....#...####...#......#
#....#d........c####+###
######..........#......#
#..........e....#......#
#f..............#......#
########################";

pub const START: [f32; 2] = [48.0, 48.0];
pub const DOOR: [f32; 2] = [656.0, 208.0];
pub const GOLD: [f32; 2] = [656.0, 272.0];

pub fn build() -> Result<Scenario> {
    let watchman = |id: &str, round: &[&str]| {
        let waypoints: Vec<Value> = round.iter().map(|&name| name.into()).collect();
        BodySpec::npc(round[0]).id(id).behaviour("watchman").param("waypoints", waypoints)
    };
    let mice = BodySpec::npc("w").id("mouse").param("roam", true).param("timid", true);
    Scenario::builder()
        .rows(ROWS)
        .script("watchman", include_str!("watchman.lua"))
        .freeze_on_error()
        .player(BodySpec::player(START))
        .npc(watchman("north", &["a", "b", "c", "d"]))
        .npc(watchman("south", &["f", "e"]))
        .npc(BodySpec { count: Some(6), radius: 4.0, ..mice })
        .build()
}
