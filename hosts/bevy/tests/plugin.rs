//! The plugin in an app with no window, whose time is stepped by hand.

use std::path::Path;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_npcsim::npcsim::replay::Recording;
use bevy_npcsim::npcsim::{ErrorKind, Facing, ScenarioBuilder, Status};
use bevy_npcsim::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

/// It takes one tick a frame.
fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, NpcsimPlugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.update();
    app
}

fn hall() -> ScenarioBuilder {
    Scenario::builder().rows("P......\n...#...\na.....b").player(BodySpec::player("P"))
}

fn start(mut app: App, level: ScenarioBuilder) -> App {
    Sim::start(app.world_mut(), &level.build().unwrap()).unwrap();
    app
}

fn with_rat() -> App {
    start(app(), hall().npc(BodySpec::npc("b").id("rat")))
}

fn with_script(app: App, lua: &str) -> App {
    start(app, hall().script("clerk", lua).npc(BodySpec::npc("a").id("clerk").behaviour("clerk")))
}

fn sim(app: &mut App) -> Mut<'_, Sim> {
    app.world_mut().resource_mut()
}

fn entity(app: &App, id: &str) -> Entity {
    app.world().resource::<Sim>().entity(id).unwrap()
}

fn get<C: Component + Clone>(app: &App, id: &str) -> C {
    app.world().get::<C>(entity(app, id)).unwrap().clone()
}

fn ids(app: &mut App) -> Vec<String> {
    let mut bodies = app.world_mut().query::<&Body>();
    let mut ids: Vec<String> = bodies.iter(app.world()).map(|it| it.id.to_string()).collect();
    ids.sort();
    ids
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn send(app: &mut App, input: Input) {
    app.world_mut().write_message(SimInput(input));
}

fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

fn right() -> Input {
    Input::Move { who: Who::Player, direction: to_map(Vec2::X) }
}

#[test]
fn every_scenario_gives_its_pinned_checksums() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pinned = std::fs::read_to_string(root.join("tests/determinism/checksums.txt")).unwrap();
    let lines = Vec::from_iter(pinned.lines().filter(|line| line.ends_with(".toml")));
    assert!(!lines.is_empty());
    for line in lines {
        let (mut app, name) = (app(), line.rsplit(' ').next().unwrap());
        let scenario = Scenario::load(root.join(name)).unwrap();
        Sim::start(app.world_mut(), &scenario).unwrap();
        let mut sums = sim(&mut app).ask().checksum().to_le_bytes().to_vec();
        for _ in 0..scenario.ticks().unwrap() {
            app.update();
            sums.extend(sim(&mut app).ask().checksum().to_le_bytes());
        }
        let entities = ids(&mut app).len();
        let (sim, all) = (sim(&mut app), xxhash_rust::xxh3::xxh3_64(&sums));
        let (outcome, ticks) = (sim.ask().full_checksum().unwrap(), sim.ask().tick());
        assert_eq!(format!("{all:016x} {outcome:016x} {ticks:>5} {name}"), line);
        assert_eq!(entities, sim.ask().bodies().len(), "{name}");
    }
}

#[test]
fn a_transform_lies_between_two_ticks_with_y_up_and_keeps_its_z() {
    let mut app = start(app(), hall().tick_rate(10));
    assert_eq!(get::<Transform>(&app, "player").translation, Vec3::new(16.0, -16.0, 0.0));
    let player = entity(&app, "player");
    app.world_mut().get_mut::<Transform>(player).unwrap().translation.z = 5.0;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(25)));
    send(&mut app, right());
    run(&mut app, 6);
    assert_eq!(sim(&mut app).ask().tick(), 1);
    assert_eq!(get::<Transform>(&app, "player").translation, Vec3::new(23.5, -16.0, 5.0));

    sim(&mut app).paused = true;
    run(&mut app, 8);
    assert_eq!(get::<Transform>(&app, "player").translation.x, 31.0);
    Sim::step(app.world_mut()).unwrap();
    assert_eq!(sim(&mut app).ask().tick(), 2);
}

#[test]
fn the_components_that_a_game_adds_are_filled_in() {
    let mut app = with_rat();
    for id in ["player", "rat"] {
        let (entity, details) = (entity(&app, id), <(Motion, BehaviourState, Health)>::default());
        app.world_mut().entity_mut(entity).insert(details);
    }
    send(&mut app, Input::Move { who: Who::Player, direction: to_map(Vec2::NEG_Y) });
    send(&mut app, Input::Damage { who: "rat".into(), amount: 30.0, data: Value::Nil });
    run(&mut app, 2);
    let motion = get::<Motion>(&app, "player");
    assert_eq!(motion.velocity.round(), Vec2::new(0.0, -150.0));
    assert_eq!((motion.facing, motion.status), (Facing::Down, Status::Walking));
    assert_eq!(get::<BehaviourState>(&app, "rat").0, "idle");
    assert_eq!(get::<Health>(&app, "rat"), Health(70.0));
}

#[test]
fn events_name_their_entity_which_goes_with_its_body() {
    let mut app = start(app(), hall().npc(BodySpec::npc("a").id("rat")).npc(BodySpec::npc("b")));
    let (rat, other) = (entity(&app, "rat"), entity(&app, "npc_1"));
    let loading = drain::<SimEvent>(&mut app);
    assert!(matches!(loading[0].kind(), EventKind::State { from: None, to: "face_player", .. }));

    send(&mut app, Input::Damage { who: "rat".into(), amount: 100.0, data: Value::Nil });
    let mut names = Vec::new();
    for _ in 0..3 {
        app.update();
        let events = drain::<SimEvent>(&mut app).into_iter();
        names.extend(events.filter(|it| it.entity == Some(rat)).map(|it| it.event.name));
    }
    assert_eq!(names, ["damaged", "died", "removed"]);
    assert!(app.world().get_entity(rat).is_err());
    assert_eq!(app.world().get::<Transform>(other).unwrap().translation.x, 208.0);
}

#[test]
fn an_entity_can_ask_for_a_body_and_takes_it_along_when_despawned() {
    let mut app = start(app(), hall());
    let named = app.world_mut().spawn(SpawnBody(BodySpec::npc("a").id("cat"))).id();
    let nameless = app.world_mut().spawn(SpawnBody(BodySpec::npc("b"))).id();
    app.update();
    assert_eq!((entity(&app, "cat"), ids(&mut app).len()), (named, 3));
    assert_eq!(app.world().get::<Transform>(nameless).unwrap().translation.x, 208.0);

    app.world_mut().despawn(named);
    let successor = app.world_mut().spawn(SpawnBody(BodySpec::npc("a").id("cat"))).id();
    app.update();
    assert!(sim(&mut app).ask().body("cat").is_none());
    assert_eq!(ids(&mut app).len(), 2);
    app.update();
    assert_eq!(entity(&app, "cat"), successor);
}

#[test]
fn a_bad_input_is_reported_and_the_others_still_count() {
    let mut app = with_rat();
    let twin = app.world_mut().spawn(SpawnBody(BodySpec::npc("a").id("rat"))).id();
    send(&mut app, Input::Stop { who: "rta".into() });
    send(&mut app, right());
    app.update();
    let errors = drain::<SimError>(&mut app);
    assert_eq!(Vec::from_iter(errors.iter().map(|it| it.0.kind())), [ErrorKind::Refused; 2]);
    assert!(errors[0].0.to_string().contains("already a body called `rat`"));
    assert!(app.world().get::<Body>(twin).is_none());
    assert_eq!(sim(&mut app).ask().body("player").unwrap().position.x, 18.5);
}

#[test]
fn a_reported_body_follows_its_transform() {
    let mut app = with_rat();
    let (player, moved) = (entity(&app, "player"), Transform::from_xyz(20.0, -18.0, 0.0));
    app.world_mut().entity_mut(player).insert((Reported, moved));
    app.update();
    assert_eq!(sim(&mut app).ask().body("player").unwrap().position, [20.0, 18.0].into());
    assert_eq!(get::<Transform>(&app, "player"), moved);
}

#[test]
fn questions_can_be_asked_together() {
    let mut app = with_rat();
    let mut sim = sim(&mut app);
    assert!(!sim.ask().sees("player", "rat", 500.0, 360.0) && sim.ask().tick() == 0);
    let goal = [80.0, 16.0].into();
    assert_eq!(sim.find_path_for("player", goal).unwrap().last(), Some(&goal));
    assert_eq!(sim.find_path_segments_for("player", goal).unwrap()[0].points.last(), Some(&goal));
    assert_eq!(sim.find_path([112.0, 16.0].into(), goal, &Default::default()).unwrap().len(), 2);
}

#[derive(Resource)]
struct Gold(i64);

fn pay(In(arguments): In<Vec<Value>>, mut gold: ResMut<Gold>) -> Result<Value, String> {
    let price = arguments[0].as_i64().filter(|price| *price <= gold.0).ok_or("too dear")?;
    gold.0 -= price;
    Ok(gold.0.into())
}

#[test]
fn scripts_call_systems_from_loading_on_and_an_error_stops_the_run_once() {
    let mut app = app();
    app.insert_resource(Gold(7)).add_game_function("pay", pay);
    let lua = "local function buy(npc) npc.health = game.pay(3) end
               return { states = { a = { enter = buy } }, on = { buy = buy } }";
    let mut app = with_script(app, lua);
    assert_eq!(app.world().resource::<Gold>().0, 4);
    let buy = Input::Send { who: "clerk".into(), event: "buy".into(), data: Value::Nil };
    send(&mut app, buy.clone());
    app.update();
    assert_eq!(sim(&mut app).ask().body("clerk").unwrap().health, 1.0);

    let checkpoint = sim(&mut app).ask().checkpoint().unwrap();
    send(&mut app, buy);
    app.update();
    let [SimError(error)] = &drain(&mut app)[..] else { panic!("one error") };
    assert!(error.kind() == ErrorKind::Stopped && error.to_string().contains("too dear"));
    app.update();
    assert!(drain::<SimError>(&mut app).is_empty());

    sim(&mut app).restore(&checkpoint).unwrap();
    app.update();
    assert_eq!(sim(&mut app).ask().tick(), 2);
}

#[test]
fn entities_and_the_recording_follow_a_rollback() {
    let mut app = with_rat();
    sim(&mut app).record().unwrap();
    send(&mut app, right());
    run(&mut app, 5);
    let player = entity(&app, "player");
    let checkpoint = sim(&mut app).ask().checkpoint().unwrap();
    send(&mut app, Input::Despawn { who: "rat".into() });
    app.world_mut().spawn(SpawnBody(BodySpec::npc("a").id("cat")));
    run(&mut app, 5);
    assert_eq!(ids(&mut app), ["cat", "player"]);

    sim(&mut app).restore(&checkpoint).unwrap();
    run(&mut app, 2);
    assert_eq!(ids(&mut app), ["player", "rat"]);
    assert_eq!(entity(&app, "player"), player);
    let recording = Recording::from_bytes(sim(&mut app).finish_recording().unwrap()).unwrap();
    assert_eq!((recording.last_tick(), recording.verify().unwrap()), (7, None));
}

#[test]
fn a_save_goes_on_alike_in_another_app() {
    let (mut first, mut second) = (with_rat(), with_rat());
    send(&mut first, right());
    send(&mut first, Input::Despawn { who: "rat".into() });
    run(&mut first, 10);
    let save = sim(&mut first).ask().save().unwrap();
    assert_eq!(sim(&mut second).resume(&save).unwrap(), [""; 0]);
    [&mut first, &mut second].into_iter().for_each(|app| run(app, 10));
    assert_eq!(sim(&mut first).ask().checksum(), sim(&mut second).ask().checksum());
    assert_eq!(get::<Transform>(&first, "player"), get::<Transform>(&second, "player"));
    assert_eq!(ids(&mut second), ["player"]);
}

#[test]
fn a_reload_runs_the_new_script_on_the_same_entity() {
    let lua = |health| {
        format!(
            "return {{ states = {{ a = {{ update = function(n) n.health = {health} end }} }} }}"
        )
    };
    let mut app = with_script(app(), &lua(1));
    let clerk = entity(&app, "clerk");
    assert!(sim(&mut app).reload(&Sources::new().with("clerk.lua", "return {")).is_err());
    sim(&mut app).reload(&Sources::new().with("clerk.lua", lua(2))).unwrap();
    run(&mut app, 4);
    assert_eq!(sim(&mut app).ask().body("clerk").unwrap().health, 2.0);
    assert_eq!(entity(&app, "clerk"), clerk);
}

#[test]
fn a_new_level_replaces_the_old_unless_it_fails_to_load() {
    let mut app = with_rat();
    let broken = hall().npc(BodySpec::npc("a").behaviour("missing")).build().unwrap();
    assert!(Sim::start(app.world_mut(), &broken).is_err());
    assert_eq!(ids(&mut app), ["player", "rat"]);
    let mut app = start(app, hall());
    app.update();
    assert_eq!(ids(&mut app), ["player"]);
}
