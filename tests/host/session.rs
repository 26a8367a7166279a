//! A session, as an engine's binding uses it.

use npcsim::host::{Level, Session};
use npcsim::replay::Recording;
use npcsim::{ErrorKind, Game, Simulation, Sources, Value};

use crate::ROOMS;

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// A guard whose health is what the game says, times `factor`.
fn files(factor: u32) -> Sources {
    let level = format!(
        "map.rows = '''{ROOMS}'''\nplayer.at = 'P'\n\
         [[npc]]\nid = 'n'\nat = 'a'\nbehaviour = 'guard'\ntags = ['red']"
    );
    let guard = "local factor = require('factor').value
        return { states = { watch = { update = function(npc)
          npc.health = game.gold() * factor
          npc.memory.awake = true
        end } } }";
    Sources::new()
        .with("game/levels/one.toml", level)
        .with("game/levels/guard.lua", guard)
        .with("game/scripts/factor.lua", format!("return {{ value = {factor} }}"))
}

fn start() -> Session {
    let game = Game::new().function("gold", |_| Ok(Value::Int(7)));
    Session::load(&files(1), Level::File("game/levels/one.toml"), Some(5), game).unwrap()
}

fn run(session: &mut Session, ticks: u32) -> f64 {
    (0..ticks).for_each(|_| session.step().unwrap());
    session.sim().body("n").unwrap().health
}

#[test]
fn a_recording_follows_rollbacks_and_reloads() {
    let mut session = start();
    assert_eq!(session.sim().scenario().seed(), 5);
    session.record().unwrap();
    assert_eq!(session.record().unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(run(&mut session, 10), 7.0);
    let checkpoint = session.sim().checkpoint().unwrap();
    run(&mut session, 5);
    session.push_data(&json(r#"{"do": "despawn", "who": "n"}"#)).unwrap();
    session.restore(&checkpoint).unwrap();
    session.reload(&files(3)).unwrap();
    assert_eq!(run(&mut session, 10), 21.0);
    let save = session.sim().save().unwrap();
    assert_eq!(session.resume(&save).unwrap_err().kind(), ErrorKind::Refused);

    let recording = Recording::from_bytes(session.finish_recording().unwrap()).unwrap();
    assert_eq!((recording.last_tick(), recording.verify().unwrap()), (20, None));
    assert_eq!(session.finish_recording().unwrap_err().kind(), ErrorKind::Refused);

    run(&mut session, 10);
    assert_eq!(session.resume(&save).unwrap(), Vec::<String>::new());
    session.reload(&files(2)).unwrap();
    assert_eq!((run(&mut session, 10), session.sim().tick()), (14.0, 30));
}

#[test]
fn an_error_names_the_file_by_its_path_in_the_game() {
    let broken = files(1).with("game/scripts/factor.lua", "return {");
    let error = start().reload(&broken).unwrap_err();
    assert_eq!(error.diagnostics()[0].file.as_deref(), Some("game/scripts/factor.lua"));
}

#[test]
fn a_level_on_disk_or_as_data_runs_as_its_file_does() {
    let load = |level| Session::load(&Sources::folder("."), level, None, Game::new());
    let on_disk = load(Level::File("scenarios/nudger.toml")).unwrap();
    let plain = Simulation::load("scenarios/nudger.toml").unwrap();
    assert_eq!(on_disk.sim().checksum(), plain.checksum());

    let data = json(r#"{"map": {"rows": ["a.", ".."]}, "npc": [{"id": "n", "at": "a"}]}"#);
    assert_eq!(load(Level::Data(&data)).unwrap().sim().body("n").unwrap().position.x, 16.0);
    let slip = json(r#"{"map": {"rows": "a"}, "nps": []}"#);
    assert!(load(Level::Data(&slip)).unwrap_err().to_string().contains("`npc`"));
}

#[test]
fn a_bad_input_is_refused_at_once_and_the_others_stay() {
    let mut session = start();
    let mut push = |text| session.push_data(&json(text)).map_err(|error| error.kind());
    assert_eq!(push(r#"{"do": "walk_to", "to": "nowhere"}"#), Err(ErrorKind::Refused));
    assert_eq!(push(r#"{"do": "spawn", "npc": {"id": "rat", "at": "b"}}"#), Ok(()));
    assert_eq!(push(r#"{"do": "wlak_to"}"#), Err(ErrorKind::Refused));
    let one_bad = r#"[{"do": "despawn", "who": "rat"}, {"do": "jump", "speed": -1}]"#;
    assert_eq!(push(one_bad), Err(ErrorKind::Refused));
    assert_eq!(push(r#"{"do": "damage", "who": "rat", "amount": 30}"#), Ok(()));
    run(&mut session, 2);
    assert_eq!(session.sim().body("rat").unwrap().health, 70.0);

    session.push_data(&json(r#"{"do": "despawn", "who": "rat"}"#)).unwrap();
    session.clear_inputs();
    run(&mut session, 2);
    assert!(session.sim().body("rat").is_some());
}

#[test]
fn questions_are_answered_as_plain_data() {
    let mut session = start();
    session.push_data(&json(r#"{"do": "set_tile", "at": [48, 144], "tile": "%"}"#)).unwrap();
    session.step().unwrap();
    let changed = session.ask(&json(r#"{"ask": "changed_tiles"}"#)).unwrap();
    assert_eq!(changed.as_list().unwrap()[0].get("row"), Some(&Value::Int(4)));
    run(&mut session, 5);
    for (question, answer) in [
        (r#""tags", "who": "n""#, r#"["red"]"#),
        (r#""tags", "who": "nobody""#, "null"),
        (r#""memory", "who": {"handle": 2}"#, r#"{"awake": true}"#),
        (r#""path", "who": "n""#, "[]"),
        (r#""path_segments", "who": "n""#, "[]"),
        (r#""path_segments", "who": "nobody", "to": "b""#, "null"),
        (r#""near", "at": "a", "range": 100"#, "[2, 1]"),
        (r#""line_of_sight", "from": "P", "to": "b""#, "false"),
        (r#""sees", "who": "n", "other": "player", "range": 100"#, "true"),
        (r#""sees", "who": "n", "other": "player", "range": 100, "cone": 10"#, "false"),
        (r#""raycast", "from": "P", "to": "b""#, r#"{"at": [160.0, 48.0]}"#),
        (r#""find_path", "from": "P", "to": [16, 16]"#, "null"),
        (r#""to_screen", "at": "P""#, "[48.0, 48.0]"),
        (r#""to_map", "at": [5, 6]"#, "[5.0, 6.0]"),
        (r#""trees", "who": "n""#, "{}"),
        (r#""branches", "who": "n""#, "{}"),
        (r#""claims""#, "[]"),
        (r#""objects""#, "[]"),
    ] {
        let given = session.ask(&json(&format!(r#"{{"ask": {question}}}"#))).unwrap();
        assert_eq!(given, json(answer), "{question}");
    }
    let mut ask = |text| session.ask(&json(text));
    assert_eq!(ask(r#"{"ask": "body", "who": "n"}"#).unwrap().get("state"), Some(&"watch".into()));
    assert_eq!(
        ask(r#"{"ask": "tile", "at": [48, 144]}"#).unwrap().get("symbol"),
        Some(&"%".into())
    );
    let path = ask(r#"{"ask": "find_path", "who": "n", "to": "b"}"#).unwrap();
    assert_eq!(path.as_list().unwrap().last(), Some(&json("[336.0, 48.0]")));
    for wrong in [r#"{"ask": "tgas"}"#, r#"{"ask": "near", "at": "a"}"#, "3"] {
        assert_eq!(ask(wrong).unwrap_err().kind(), ErrorKind::Refused);
    }
}

#[test]
fn a_path_is_told_as_segments() {
    let level = json(
        r##"{"gravity": 700, "map": {"rows": "......\ng.....\n==..b.\n######"},
            "npc": [{"id": "goat", "at": "g", "jump_height": 40}]}"##,
    );
    let mut session =
        Session::load(&Sources::new(), Level::Data(&level), None, Game::new()).unwrap();
    (0..30).for_each(|_| session.step().unwrap());
    let path = session.ask(&json(r#"{"ask": "path_segments", "who": "goat", "to": "b"}"#)).unwrap();
    let path = path.as_list().unwrap();
    let kinds = Vec::from_iter(path.iter().map(|it| it.get("kind").unwrap().as_str().unwrap()));
    assert_eq!(kinds, ["walk", "fall", "walk"]);
    let points = path[2].get("points").unwrap().as_list().unwrap();
    assert_eq!(points.last().unwrap().as_vec2().unwrap().x, 144.0);
}

#[test]
fn the_arrays_agree_with_the_bodies_through_spawns_deaths_and_rollbacks() {
    let mut session =
        Session::new(Simulation::load("tests/determinism/scenes/bustle.toml").unwrap());
    let checkpoint = session.sim().checkpoint().unwrap();
    for tick in 0..500 {
        match tick {
            140 => session.restore(&checkpoint).unwrap(),
            _ => session.step().unwrap(),
        }
        if tick % 7 == 3 {
            continue;
        }
        let mut arrays = session.arrays();
        let states = arrays.states().to_vec();
        let row = |i: usize| {
            let names = (arrays.handles()[i], arrays.state_names()[states[i] as usize].to_string());
            let place = (arrays.positions()[i], arrays.previous()[i], arrays.velocities()[i]);
            let look = (arrays.headings()[i], arrays.facings()[i], arrays.radii()[i]);
            (names, place, look, arrays.health()[i])
        };
        let rows: Vec<_> = (0..states.len()).map(row).collect();
        let bodies = session.sim().bodies().map(|it| {
            let look = (it.heading, it.facing as u8, it.radius);
            (
                (it.serial, it.state.to_owned()),
                (it.position, it.previous, it.velocity),
                look,
                it.health,
            )
        });
        assert_eq!(rows, bodies.collect::<Vec<_>>(), "at step {tick}");
        let drawn = |blend| session.arrays().between(blend).collect::<Vec<_>>();
        let [quarter, whole] = [0.25, 1.0].map(drawn);
        assert!(session.sim().bodies().map(|it| it.previous.lerp(it.position, 0.25)).eq(quarter));
        assert!(session.sim().bodies().map(|it| it.position).eq(whole));
    }
}
