//! A snapshot tells a few bodies one by one, and stays short for a crowd or a long run.

use npcsim::{BodySpec, Input, Place, Rect, Scenario, ScenarioBuilder, testing};

use crate::project::assert_says;

fn hall(lua: &str) -> ScenarioBuilder {
    let rows = vec![".".repeat(20); 20].join("\n");
    Scenario::builder().rows(&rows).duration(2.0).script("probe", lua)
}

fn snapshot(builder: ScenarioBuilder) -> String {
    testing::run(&builder.build().unwrap()).unwrap().snapshot
}

const CHATTER: &str = "return { initial = 'talk', states = { talk = {
    update = function(npc) npc:emit('word') end } } }";

#[test]
fn it_tells_causes_and_effects_with_rounded_numbers() {
    let lua = "return { initial = 'calm', transitions = { { to = 'cross', on = 'poke' } }, states = {
        calm = {}, cross = { enter = function(npc) npc:emit('shout', { at = { 9.7, 2 }, rage = 1 / 3 }) end } } }";
    let poke = Input::Send { who: "cat".into(), event: "poke".into(), data: Default::default() };
    let cat = BodySpec::npc([100.4, 99.6]).id("cat").behaviour("probe");
    insta::assert_snapshot!(snapshot(hall(lua).npc(cat).input(1.0, poke)), @"
    2 s with seed 0

    What happened
        0.00  cat  starts in calm
        1.00  cat  input send poke
        1.02  cat  calm -> cross (on poke)
        1.02  cat  shout: at (10, 2), rage = 0.33

    At the end
      cat  cross  at (100, 100)  facing down  health 100
    ");
}

#[test]
fn a_crowd_is_summed_up_and_its_leader_is_not() {
    let area = Place::Area(Rect::new(0.0, 0.0, 600.0, 600.0));
    let rats = BodySpec { count: Some(100), ..BodySpec::npc(area).id("rat").behaviour("probe") };
    let text = snapshot(hall(CHATTER).npc(rats).npc(BodySpec::npc([620.0, 620.0]).id("piper")));
    assert_says(&text, &["rat_*, a crowd of 100", "100 in talk", "4000 in all", "piper  idle"]);
    assert!(text.lines().count() < 20, "{text}");
}

#[test]
fn repeats_are_counted_and_endless_new_names_are_bounded() {
    let npc = || BodySpec::npc([50.0, 50.0]).id("n").behaviour("probe");
    let text = snapshot(hall(CHATTER).npc(npc()));
    assert_eq!(text.matches("word").count(), 13, "{text}");
    assert_says(&text, &["40 in all"]);

    let inventive = CHATTER
        .replace("npc:emit('word')", "for i = 1, 99 do npc:emit(world.tick .. ' ' .. i) end");
    let text = snapshot(hall(&inventive).npc(npc()));
    assert_says(&text, &["other events"]);
    assert!(text.lines().count() < 2100);
}

#[test]
fn no_line_changes_however_many_others_there_are_and_however_much_they_do() {
    let late = "return { states = { wait = { steps = { function() return 1.9 end,
        function(npc) npc:emit('at last') end } } } }";
    let inventive = CHATTER
        .replace("npc:emit('word')", "for i = 1, 60 do npc:emit(world.tick .. ' ' .. i) end");
    let witness = BodySpec::npc([620.0, 620.0]).id("zoe").behaviour("late");
    let scene = || hall(&inventive).script("late", late);
    let area = || Place::Area(Rect::new(0.0, 0.0, 600.0, 600.0));
    let mut busy = scene().npc(BodySpec::npc([620.0, 20.0]).id("bore").behaviour("probe"));
    for letter in 'a'..='u' {
        for id in [format!("{letter}x"), format!("{letter}y")] {
            busy = busy.npc(BodySpec::npc(area()).id(id.as_str()));
        }
        let crowd = BodySpec::npc(area()).id(format!("{letter}s").as_str());
        busy = busy.npc(BodySpec { count: Some(9), ..crowd });
    }
    let [alone, beside] = [scene(), busy].map(|it| snapshot(it.npc(witness.clone())));
    assert_says(&alone, &["zoe  at last"]);
    for line in alone.lines() {
        assert!(beside.lines().any(|other| other == line), "{line}");
    }
    assert_says(&beside, &["bore  other events", "uy  idle", "us_*, a crowd of 9"]);
}
