//! Several players, factions, and hiding.

use npcsim::{Input, Simulation, Who};

use crate::{Run, centre, scenario};

fn body(table: &str, id: &str, (x, y): (i32, i32), more: &str) -> String {
    format!("[[{table}]]\nid = '{id}'\nat = {{ tile = [{x}, {y}] }}\n{more}\n")
}

fn run(tables: &[String]) -> Run {
    Run::new(&tables.concat(), "return { states = { a = {} } }")
}

fn teleport(run: &mut Run, who: &str, (x, y): (i32, i32)) {
    run.sim.step(&[Input::Teleport { who: who.into(), to: centre(x, y).into() }]).unwrap();
}

const HOSTILE: &str = "params = { hostile = true }";

#[test]
fn each_player_wakes_and_draws_the_guard_near_it() {
    let run = run(&[
        "sleep_distance = 200\n".into(),
        body("player", "p1", (2, 2), ""),
        body("player", "p2", (27, 10), ""),
        body("npc", "west", (6, 2), HOSTILE),
        body("npc", "east", (23, 10), HOSTILE),
        body("npc", "between", (15, 6), HOSTILE),
    ])
    .play(3.0);
    assert!(run.at("west").distance(centre(2, 2)) < 18.0);
    assert!(run.at("east").distance(centre(27, 10)) < 18.0);
    assert_eq!(
        (run.at("p2"), run.sim.tags("p2").unwrap()),
        (centre(27, 10), vec!["player".into()])
    );
    assert_eq!(run.sim.body("between").unwrap().status, npcsim::Status::Asleep);
}

#[test]
fn a_player_who_joins_is_chased_and_outlives_a_save() {
    let join = "[[input]]\ntime = 1\ndo = 'spawn'\nnpc = { id = 'late', at = { tile = [12, 2] }, player = true }\n";
    let run = run(&["[player]\nat = 'b'\n".into(), body("npc", "g", (8, 2), HOSTILE), join.into()]);
    let run = run.play(1.3);
    let (sim, _) = Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap();
    let (run, resumed) = (run.play(2.0), Run { sim, events: Vec::new() }.play(2.0));
    assert!(run.at("g").distance(centre(12, 2)) < 18.0);
    assert_eq!(resumed.sim.full_checksum(), run.sim.full_checksum());
    assert_eq!(run.sim.body("late").unwrap().state, "");
}

#[test]
fn an_input_must_say_which_of_several_players() {
    let mut run = run(&[body("player", "p1", (2, 2), ""), body("player", "p2", (5, 2), "")]);
    let error = run.sim.step(&[Input::Stop { who: Who::Player }]).unwrap_err().to_string();
    assert!(error.contains("several players") && error.contains("p1, p2"), "{error}");
    let timeline = "[[input]]\ntime = 50\ndo = 'stop'\nwho = 'player'\n";
    let toml = body("player", "p1", (2, 2), "") + &body("player", "p2", (5, 2), "") + timeline;
    let error = Simulation::new(&scenario(&toml, "").unwrap()).map(drop).unwrap_err().to_string();
    assert!(error.contains("set `who` to one of p1, p2"), "{error}");
    let error = scenario("[[player]]\nat = 'a'\n[[player]]\nat = 'b'\n", "").unwrap_err();
    assert!(error.to_string().contains("used twice"), "{error}");
}

#[test]
fn a_chaser_keeps_to_one_enemy_until_another_is_clearly_nearer() {
    let slow = "params = { hostile = true, chase_speed = 10, enemy = { tag = 'cat' } }";
    let cat = |id, at| body("npc", id, at, "tags = ['cat']");
    let mut run = run(&[body("npc", "dog", (10, 6), slow), cat("a", (14, 6)), cat("b", (2, 2))]);
    let mut heading_after = |who, to| {
        teleport(&mut run, who, to);
        run.try_for(0.5).unwrap().sim.body("dog").unwrap().velocity.unit().x.round()
    };
    assert_eq!(heading_after("b", (2, 2)), 1.0);
    assert_eq!(heading_after("b", (7, 6)), 1.0, "a little nearer");
    assert_eq!(heading_after("b", (8, 6)), -1.0, "clearly nearer");
    assert_eq!(heading_after("b", (25, 6)), 1.0, "lost behind the wall");
}

#[test]
fn a_timid_npc_turns_from_one_threat_to_the_next() {
    let timid = "params = { timid = true, flee_speed = 20, enemy = { tag = 'dog' } }";
    let dog = |id, at| body("npc", id, at, "tags = ['dog']");
    let mut run = run(&[body("npc", "cat", (10, 6), timid), dog("a", (14, 6)), dog("b", (25, 2))]);
    assert!(run.try_for(1.0).unwrap().sim.body("cat").unwrap().velocity.x < 0.0);
    teleport(&mut run, "b", (8, 6));
    let before = run.at("cat").distance(run.at("b"));
    let run = run.play(1.0);
    assert!(run.at("cat").distance(run.at("b")) > before + 8.0);
}

#[test]
fn a_bystander_faces_whichever_player_comes_clearly_nearer() {
    let players = [body("player", "p1", (12, 6), ""), body("player", "p2", (2, 2), "")];
    let mut run = run(&[players.concat(), body("npc", "clerk", (10, 6), "")]).play(0.5);
    assert_eq!(run.sim.body("clerk").unwrap().facing.name(), "right");
    teleport(&mut run, "p2", (9, 6));
    assert_eq!(run.play(0.5).sim.body("clerk").unwrap().facing.name(), "left");
}

#[test]
fn visibility_multiplies_the_range_of_sight() {
    for (visibility, at, is_seen) in [
        (0.5, "[272, 208]", true),
        (0.5, "[292, 208]", false),
        (2.0, "[500, 208]", true),
        (2.0, "[540, 208]", false),
        (0.0, "[240, 208]", false),
        (0.0, "[225, 208]", true),
    ] {
        for (table, enemy) in
            [("[player]", "'player'"), ("[[npc]]\ntags = ['cat']", "{ tag = 'cat' }")]
        {
            let walk_in = format!("[[input]]\ntime = 0.5\ndo = 'teleport'\nwho = 'x'\nto = {at}\n");
            let run = run(&[
                format!("{table}\nid = 'x'\nat = 'b'\nvisibility = {visibility}\n{walk_in}"),
                body(
                    "npc",
                    "g",
                    (6, 6),
                    &format!("params = {{ hostile = true, enemy = {enemy} }}"),
                ),
            ]);
            let chased = run.play(1.0).states("g").contains(&"chase".to_owned());
            assert_eq!(chased, is_seen, "{enemy} with {visibility} at {at}");
        }
    }
}

#[test]
fn a_hurt_and_a_noise_carry_their_data() {
    let inputs = "[[input]]\ntime = 0\ndo = 'damage'\nwho = 'n'\namount = 1\ndata = 'trap'\n\
        [[input]]\ntime = 0\ndo = 'noise'\nat = 'a'\nrange = 400\ndata = 'bell'\n";
    let script =
        "return { states = { a = { enter = function(npc) npc:hurt(npc, 1, 'fire') end } } }";
    let run = Run::new(&format!("{}{inputs}", crate::PROBE), script).play(0.1);
    assert_eq!(run.field("n", "damaged", "data"), ["fire", "trap"]);
    assert_eq!(run.field("n", "heard", "data"), ["bell"]);
}
