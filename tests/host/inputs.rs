//! Inputs as data.

use npcsim::{Input, Who};

use crate::{centre, input, rooms, start};

#[test]
fn an_input_is_the_table_that_a_scenario_holds() {
    let walk = Input::WalkTo { who: "guard".into(), to: centre(2, 1).into() };
    assert_eq!(input(r#"{"do": "walk_to", "who": "guard", "to": [80, 48]}"#), walk);
    assert_eq!(input(r#"{"do": "stop"}"#), Input::Stop { who: Who::Player });
}

#[test]
fn every_input_comes_back_from_json() {
    let handle = start(rooms()).body("player").unwrap().handle;
    let inputs = [
        r#"{"do": "walk_to", "who": {"tag": "rats"}, "to": {"tile": [3, 4]}}"#,
        r#"{"do": "move", "direction": [0.1, -0.7]}"#,
        r#"{"do": "jump", "speed": 300}"#,
        r#"{"do": "teleport", "to": {"area": [0, 0, 64, 64]}}"#,
        r#"{"do": "report", "at": [33.3, 70]}"#,
        r#"{"do": "set", "who": "n", "params": {"list": [1, 2.5, "x"]}}"#,
        r#"{"do": "send", "who": "n", "event": "poke", "data": {"hard": true}}"#,
        r#"{"do": "damage", "amount": 0.5}"#,
        r#"{"do": "set_tile", "at": "a", "tile": {"door": true}}"#,
        r#"{"do": "noise", "at": "a", "range": 90}"#,
        r#"{"do": "spawn", "npc": {"at": "a", "count": 2, "radius": 5, "tags": ["rats"]}}"#,
    ];
    let by_handle = [Input::Stop { who: handle.into() }, Input::Despawn { who: handle.into() }];
    for sent in inputs.map(input).into_iter().chain(by_handle) {
        assert_eq!(input(&serde_json::to_string(&sent).unwrap()), sent);
    }
}

#[test]
fn a_misspelt_input_names_the_fix() {
    let error = serde_json::from_str::<Input>(r#"{"do": "wlak_to", "to": "a"}"#).unwrap_err();
    assert!(error.to_string().contains("walk_to"), "{error}");
}
