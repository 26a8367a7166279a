//! Typed events.

use npcsim::map::{Cell, Tile};
use npcsim::{BodySpec, Event, EventKind, FlockSpec, Rect, Vec2};

use crate::{centre, input, play, rooms, start, with_state};

fn kinds<'a>(events: &'a [Event], who: &str) -> Vec<EventKind<'a>> {
    events.iter().filter(|event| event.who == who).map(Event::kind).collect()
}

#[track_caller]
fn assert_has(events: &[Event], who: &str, wanted: impl Fn(EventKind<'_>) -> bool) {
    assert!(kinds(events, who).into_iter().any(wanted), "{events:#?}");
}

#[test]
fn a_script_cannot_pass_for_the_runtime() {
    let emit = "enter = function(npc) npc:emit('died', { by = 'player' }) npc:emit('removed') end";
    let mut sim = start(with_state(emit));
    let names: Vec<_> = kinds(sim.events(), "n")
        .into_iter()
        .filter_map(|kind| match kind {
            EventKind::Script { name, .. } => Some(name),
            EventKind::Died { .. } | EventKind::Removed => panic!("{kind:?}"),
            _ => None,
        })
        .collect();
    assert_eq!(names, ["died", "removed"]);
    play(&mut sim, &[], 5);
    assert_eq!(sim.body("n").unwrap().health, 100.0);
}

#[test]
fn spawns_and_removals_keep_a_games_sprites_in_step() {
    let mut sim = start(rooms().npc(BodySpec::npc("a").id("guard")));
    let mut sprites: Vec<_> = sim.bodies().map(|body| body.handle).collect();
    let mut events = sim.events().to_vec();
    for json in [
        r#"{"do": "spawn", "npc": {"id": "rat", "at": "b", "count": 3}}"#,
        r#"{"do": "damage", "who": "rat_1", "amount": 500}"#,
        r#"{"do": "despawn", "who": "guard"}"#,
    ] {
        events.extend(play(&mut sim, &[input(json)], 2));
    }
    for event in &events {
        match event.kind() {
            EventKind::Spawned => sprites.push(event.handle.unwrap()),
            EventKind::Removed => sprites.retain(|sprite| Some(*sprite) != event.handle),
            _ => {}
        }
    }
    assert_eq!(sprites.len(), 3);
    assert_eq!(sprites, sim.bodies().map(|body| body.handle).collect::<Vec<_>>());
    assert!(matches!(
        kinds(&events, "rat_1")[..],
        [
            ..,
            EventKind::Damaged { amount: 500.0, by: None, .. },
            EventKind::Died { .. },
            EventKind::Removed
        ]
    ));
    assert!(kinds(&events, "guard").ends_with(&[EventKind::Despawned, EventKind::Removed]));
}

#[test]
fn changed_tiles_are_listed_for_one_tick() {
    let mut sim = start(rooms());
    let build = input(r##"{"do": "set_tile", "at": {"area": [64, 32, 64, 32]}, "tile": "#"}"##);
    let events = play(&mut sim, &[build], 1);
    let walls = [(Cell::new(2, 1), Tile::WALL), (Cell::new(3, 1), Tile::WALL)];
    assert_eq!(sim.changed_tiles(), walls);
    let both = Rect { min: Vec2::new(64.0, 32.0), max: Vec2::new(128.0, 64.0) };
    assert_has(
        &events,
        "world",
        |it| matches!(it, EventKind::TilesChanged { area, .. } if area == both),
    );
    play(&mut sim, &[], 1);
    assert_eq!(sim.changed_tiles(), []);
}

#[test]
fn a_walk_is_told_from_start_to_end() {
    let porter = BodySpec { opens_doors: true, ..BodySpec::npc(centre(3, 2)).id("porter") };
    let mut sim = start(rooms().npc(porter.param("face_distance", 0)));
    assert_has(sim.events(), "porter", |it| {
        matches!(it, EventKind::State { from: None, to: "idle", .. })
    });
    let events = play(&mut sim, &[input(r#"{"do": "walk_to", "who": "porter", "to": "b"}"#)], 240);
    assert_has(
        &events,
        "porter",
        |it| matches!(it, EventKind::DoorOpened { at, .. } if at == centre(5, 2)),
    );
    assert_has(&events, "world", |it| matches!(it, EventKind::TilesChanged { .. }));
    assert_has(
        &events,
        "porter",
        |it| matches!(it, EventKind::Arrived { to, .. } if to == Some(centre(10, 1))),
    );

    let events = play(&mut sim, &[input(r#"{"do": "walk_to", "to": [16, 16]}"#)], 5);
    assert_has(&events, "player", |it| matches!(it, EventKind::Unreachable { .. }));
}

#[test]
fn what_scripts_do_is_typed_too() {
    let state = "steps = { function(npc) print('hello') npc:noise(200) end }, \
        on = { done = function() error('over') end }";
    let mut sim =
        start(with_state(state).freeze_on_error().npc(BodySpec::npc(centre(4, 3)).id("ear")));
    let mut events = sim.events().to_vec();
    events.extend(play(&mut sim, &[], 10));
    assert_has(&events, "n", |it| matches!(it, EventKind::Log { text: "hello", .. }));
    assert_has(&events, "ear", |it| {
        matches!(it, EventKind::Heard { by: Some("n"), distance: 64.0, .. })
    });
    assert_has(&events, "n", |it| matches!(it, EventKind::Done { state: "only", .. }));
    assert_has(
        &events,
        "n",
        |it| matches!(it, EventKind::ScriptError { message, .. } if message.contains("over")),
    );
}

#[test]
fn a_flocks_events_are_typed() {
    let wolf = BodySpec { flock: Some("pack".into()), ..BodySpec::npc("b").id("wolf") };
    let mut sim = start(
        with_state(
            "enter = function(npc) npc:join('pack') end, update = function(npc) npc:leave() end",
        )
        .flock(FlockSpec::new("pack"))
        .npc(wolf),
    );
    let mut events = sim.events().to_vec();
    events.extend(play(&mut sim, &[], 10));
    events.extend(play(&mut sim, &[input(r#"{"do": "despawn", "who": "wolf"}"#)], 10));
    assert_has(&events, "n", |it| matches!(it, EventKind::Joined { flock: "pack", .. }));
    assert_has(&events, "n", |it| matches!(it, EventKind::Left { flock: "pack", .. }));
    assert_has(&events, "pack", |it| matches!(it, EventKind::LeaderElected { leader: "wolf", .. }));
    assert_has(&events, "pack", |it| it == EventKind::Emptied);
}

#[test]
fn no_event_of_the_shipped_scenarios_is_left_untyped() {
    for name in ["siege", "warehouse", "ledges", "slime", "nudger"] {
        let mut sim = npcsim::Simulation::load(format!("scenarios/{name}.toml")).unwrap();
        for event in play(&mut sim, &[], 600) {
            let is_script = matches!(event.kind(), EventKind::Script { .. });
            assert_eq!(is_script, event.from_script, "{event:?}");
        }
    }
}
