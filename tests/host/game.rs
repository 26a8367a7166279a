//! `game`: the host's own facts, and what stands in for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use npcsim::{Error, ErrorKind, Game, Scenario, Simulation, Sources, Value};

use crate::{ROOMS, input};

/// An NPC `n` that keeps the value of a Lua expression in `memory.got` whenever it is poked.
fn asking(expression: &str, toml: &str, game: Game) -> Result<Simulation, Error> {
    let script = format!(
        "return {{ states = {{ only = {{}} }},
           on = {{ poke = function(npc) npc.memory.got = {expression} end }} }}"
    );
    let scene = format!(
        "[map]\nrows = '''{ROOMS}'''\n[[npc]]\nid = 'n'\nat = 'a'\nbehaviour = 'asker'\n{toml}"
    );
    let sources = Sources::new()
        .with("scene.toml", scene)
        .with("asker.lua", script)
        .with("shop.lua", "return { price = function(item, npc) return #item + npc.health end }");
    Simulation::with_game(&Scenario::from_sources(sources, "scene.toml")?, game)
}

fn poke(sim: &mut Simulation) -> Result<Value, Error> {
    sim.step(&[input(r#"{"do": "send", "who": "n", "event": "poke"}"#)])?;
    Ok(sim.memory("n").unwrap().get("got").cloned().unwrap_or_default())
}

fn price(amount: i64) -> Game {
    Game::new().function("price", move |_| Ok(Value::Int(amount)))
}

#[test]
fn a_function_gets_plain_data_and_bodies_and_gives_them_back() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let game = Game::new().function("owner", move |arguments| {
        log.lock().unwrap().extend_from_slice(arguments);
        Ok(Value::table([("who", arguments[1].clone())]))
    });
    let mut sim = asking("game.owner({ 1, 'axe' }, npc).who == npc", "", game).unwrap();
    assert_eq!(poke(&mut sim), Ok(Value::Bool(true)));
    let asked = asked.lock().unwrap();
    assert_eq!(asked[0], Value::from(vec![Value::Int(1), Value::from("axe")]));
    assert!(matches!(&asked[1], Value::Body(id) if id == "n"), "{asked:?}");
}

#[test]
fn the_scenario_answers_what_the_host_does_not() {
    let got = |toml, game| poke(&mut asking("game.price('axe', npc)", toml, game).unwrap());
    assert_eq!(got("[game]\nprice = 7", Game::new()), Ok(Value::Int(7)));
    assert_eq!(got("[game]\nmodule = 'shop'", Game::new()).unwrap().as_f64(), Some(103.0));
    assert_eq!(got("[game]\nmodule = 'shop'\nprice = 7", Game::new()), Ok(Value::Int(7)));
    assert_eq!(got("[game]\nprice = 7", price(9)), Ok(Value::Int(9)));
}

#[test]
fn a_resumed_run_is_given_its_game_again() {
    let sim = asking("game.price()", "", price(1)).unwrap();
    let (mut resumed, _) = Simulation::resume(sim.scenario(), &sim.save().unwrap()).unwrap();
    resumed.set_game(price(2));
    assert_eq!(poke(&mut resumed), Ok(Value::Int(2)));
}

#[test]
fn mistakes_name_the_scripts_line_and_the_cause() {
    let sold_out = || Game::new().function("price", |_| Err("sold out".into()));
    for (expression, game, cause) in [
        ("game.prise()", price(1), "did you mean `price`"),
        ("game.weather()", Game::new(), "under [game]"),
        ("game.price()", sold_out(), "game.price: sold out"),
        ("game.price(print)", price(1), "function"),
    ] {
        let error = poke(&mut asking(expression, "", game).unwrap()).unwrap_err().to_string();
        assert!(error.contains("asker.lua:2") && error.contains(cause), "{error}");
    }
    let error = asking("0", "[game]\nmodule = 'shpo'", Game::new()).unwrap_err().to_string();
    assert!(error.contains("scene.toml:") && error.contains("`shop`"), "{error}");
    assert_eq!(poke(&mut asking("pcall(game.price)", "", sold_out()).unwrap()), Ok(false.into()));
}

#[test]
fn a_panic_in_the_game_passes_pcall_and_ends_the_run() {
    let game = Game::new().function("price", |_| panic!("the shop is on fire"));
    let mut sim = asking("pcall(game.price)", "", game).unwrap();
    let before = sim.checkpoint().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| poke(&mut sim))).is_err());
    assert_eq!(sim.step(&[]).unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(sim.restore(&before).unwrap_err().kind(), ErrorKind::Stopped);
}
