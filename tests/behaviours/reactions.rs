//! The stock states react to a player cheaply, and without going back and forth.

use crate::{PROBE, Run, player};

#[test]
fn the_stock_states_cost_no_lua_call_while_they_keep_to_one_player() {
    for (params, state) in [
        ("hostile = true, chase_speed = 5", "chase"),
        ("timid = true, flee_speed = 5", "flee"),
        ("personal_space = 90, back_away_speed = 5", "maintain_space"),
        ("face_distance = 96", "face_player"),
    ] {
        let toml = player(7, 5)
            + &PROBE.replace("probe", "standard")
            + &format!("params = {{ {params} }}");
        let run = Run::new(&toml, "").play(2.0);
        assert_eq!((run.states("n"), run.sim.stats().lua_calls), (vec![state.into()], 1));
    }
}

/// The states of a standard NPC at `n`, with the player at `P`.
fn standard_states(rows: &str, params: &str, inputs: &str, seconds: f64) -> Vec<String> {
    let toml = format!(
        "map.rows = '''\n{rows}\n'''\nplayer.at = 'P'\nnpc = [{{ id = 'n', at = 'n', params = {{ {params} }} }}]\n{inputs}"
    );
    let files = npcsim::Sources::new().with("scene.toml", toml);
    let scenario = npcsim::Scenario::from_sources(files, "scene.toml").unwrap();
    let sim = npcsim::Simulation::new(&scenario).unwrap();
    Run { sim, events: Vec::new() }.play(seconds).states("n")
}

#[test]
fn a_timid_npc_waits_once_a_way_that_looked_clear_has_sent_it_back() {
    // The straight way to `b` is hidden from the player, but the path goes round the wall.
    let rows = [
        "#####################",
        "#n.......###.......b#",
        "#........###........#",
        "#........###........#",
        "#.........P.........#",
        "#####################",
    ];
    let params = "timid = true, flee_distance = 90, face_distance = 0, waypoints = ['b']";
    let states = standard_states(&rows.join("\n"), params, "", 14.0);
    assert_eq!(states, ["flee", "patrol", "flee", "patrol"]);
}

#[test]
fn a_glimpse_of_wall_does_not_end_facing_the_player() {
    let door = |time, tile| {
        format!("[[input]]\ntime = {time}\ndo = 'set_tile'\nat = 'w'\ntile = '{tile}'\n")
    };
    let states = |inputs: &str| standard_states("nwP", "", inputs, 1.5);
    assert_eq!(states(&(door(0.2, '#') + &door(0.4, '.'))), [""; 0]);
    assert_eq!(states(&door(0.2, '#')), ["idle"]);
}
