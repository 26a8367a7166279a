//! Saves that npcsim 0.1.0 wrote open whole. Between them, the two fixtures hold every kind of
//! value; the expected ones are those that the scenes in `tests/replay/fixtures/scenes/` set.

use serde::Serialize;

use super::ArgumentRecord::{Body, Number, Point};
use super::*;
use crate::value::{Table, Value};
use crate::{Scenario, Simulation};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/fixtures");

fn bytes(scene: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/format-1-{scene}.save")).unwrap()
}

fn open(scene: &str) -> Save {
    Save::decode(&bytes(scene)).unwrap()
}

fn resume(scene: &str) -> (Simulation, Vec<String>) {
    let scenario = Scenario::load(format!("{FIXTURES}/scenes/{scene}.toml")).unwrap();
    Simulation::resume(&scenario, &bytes(scene)).unwrap()
}

impl Save {
    fn actor(&self, id: &str) -> &ActorRecord {
        self.world.actors.iter().find(|actor| actor.id == id).unwrap()
    }

    fn serial(&self, id: &str) -> u32 {
        self.actor(id).serial
    }

    fn body(&self, id: &str) -> &BodyRecord {
        self.actor(id).body.as_ref().unwrap()
    }

    fn mind(&self, id: &str) -> &MindRecord {
        self.scripts.minds.iter().find(|mind| mind.serial == self.serial(id)).unwrap()
    }

    fn flock(&self, id: &str) -> &FlockRecord {
        self.flocks.iter().find(|flock| flock.serial == self.serial(id)).unwrap()
    }
}

fn order(name: &str, arguments: &[(&str, ArgumentRecord)]) -> OrderRecord {
    let arguments = arguments.iter().map(|&(key, argument)| (key.into(), argument)).collect();
    sorted(&OrderRecord { name: name.into(), arguments })
}

fn sorted(order: &OrderRecord) -> OrderRecord {
    let mut order = order.clone();
    order.arguments.sort_by(|a, b| a.0.cmp(&b.0));
    order
}

/// A save as it was read, and as a simulation that resumed it writes it again.
fn read_and_resumed(scene: &str) -> [Save; 2] {
    [open(scene), Save::decode(&resume(scene).0.save().unwrap()).unwrap()]
}

#[test]
fn every_order_comes_back() {
    for save in read_and_resumed("town") {
        let [player, walker] = ["player", "walker"].map(|id| Body(save.serial(id)));
        let at = |speed| ("speed", Number(speed));
        let forces = [
            ("seek", walker),
            ("seek_weight", Number(2.0)),
            ("flee", player),
            ("flee_weight", Number(3.0)),
            ("flee_radius", Number(96.0)),
            ("arrive", Point([600.0, 176.0])),
            ("arrive_weight", Number(4.0)),
            ("follow_flow", Point([600.0, 240.0])),
            ("follow_flow_weight", Number(5.0)),
            ("separation_weight", Number(6.0)),
            ("alignment_weight", Number(7.0)),
            ("cohesion_weight", Number(0.5)),
            ("cohesion_radius", Number(128.0)),
            ("max_force", Number(400.0)),
            at(45.0),
        ];
        let go_to = |to, reach, speed| {
            order("go_to", &[("to", Point(to)), ("reach", Number(reach)), at(speed)])
        };
        let away = |name, from, distance, speed| {
            order(name, &[("from", from), ("distance", Number(distance)), at(speed)])
        };
        let orders = [
            ("player", OrderRecord::default()),
            ("walker", go_to([720.0, 240.0], 5.0, 40.0)),
            ("follower", order("follow", &[("who", player), ("reach", Number(20.0)), at(30.0)])),
            ("fleer", away("flee_from", player, 300.0, 35.0)),
            ("shy", away("keep_away", Point([100.0, 112.0]), 200.0, 25.0)),
            ("mover", order("move", &[("velocity", Point([50.0, 0.0]))])),
            ("steerer", order("steer", &forces)),
            ("herd_member_1", order("flock", &[at(100.0)])),
        ];
        for (id, expected) in orders {
            assert_eq!(sorted(&save.body(id).order), expected, "{id}");
        }
        let asleep = save.mind("sleeper").asleep.as_deref().map(sorted);
        assert_eq!(asleep, Some(go_to([1200.0, 48.0], 0.0, 200.0)));
        assert_eq!(save.body("watcher").face, Some(player));
        assert_eq!(save.body("doomed").face, Some(Point([610.0, 210.0])));
    }
}

#[test]
fn bodies_come_back_with_their_keys_walks_and_sightings() {
    for save in read_and_resumed("town") {
        assert_eq!((save.seed, save.tick_rate, save.world.tick), (11, 60, 60));
        let key = |id, key| {
            save.world.definitions[save.body(id).definition as usize].get(key).unwrap().clone()
        };
        let walkers = ["radius", "speed", "avoid", "opens_doors"].map(|name| key("walker", name));
        assert_eq!(walkers, [6.0.into(), 90.0.into(), false.into(), true.into()]);
        assert_eq!(
            ["watcher", "walker"].map(|id| key(id, "immovable")),
            [true, false].map(Value::from)
        );
        assert_eq!(
            ["player", "walker"].map(|id| key(id, "player")),
            [true, false].map(Value::from)
        );
        let labels = |id| &save.world.labels[save.actor(id).labels as usize];
        assert_eq!(labels("walker").tags, ["busy", "tall"]);
        assert_eq!(labels("herd_member_1").capabilities, ["breach"]);

        let (shy, keeper) = (save.body("shy"), save.actor("keeper"));
        assert_eq!(shy.at.map(f32::round), [137.0, 112.0]);
        assert_eq!((shy.facing, save.actor("player").health), ([1.0, 0.0], 70.0));
        assert_eq!((keeper.post, keeper.post_facing), ([304.0, 80.0], [0.0, -1.0]));
        assert_eq!((keeper.children, keeper.drawn, keeper.at_post), (1, 1, false));
        assert_eq!(save.actor("latecomer").born, 16);
        assert_eq!(save.actor("ring_member_2").group, "ring_member");
        assert_eq!(["walker", "mover"].map(|id| save.actor(id).owner), [Some(0), None]);
        let walk = WalkRecord { to: [720.0, 240.0], reach: 5.0, speed: Some(40.0), nearest: false };
        assert_eq!(save.actor("walker").walk, Some(walk));
        let endings = ["walker", "arriver", "locked_out"].map(|id| &*save.actor(id).ending);
        assert_eq!(endings, ["", "arrived", "unreachable"]);

        let watcher = save.actor("watcher");
        let seen = watcher.sightings.iter().map(|it| (&*it.who, it.is_tag, it.at[0]));
        let expected = [
            ("player", false, 48.0),
            ("arriver", false, 240.0),
            ("walker", false, 112.0),
            ("tall", true, 112.0),
        ];
        assert_eq!(seen.collect::<Vec<_>>(), expected);
        assert!(watcher.keeps_facing && watcher.at_post);
    }
    // Seen from above, only a steered body keeps its velocity when it plans afresh.
    let [read, resumed] = read_and_resumed("town");
    assert_eq!(read.body("shy").velocity, [25.0, 0.0]);
    assert_eq!(resumed.body("steerer").velocity, read.body("steerer").velocity);
}

#[test]
fn tile_edits_mail_and_departures_come_back() {
    for save in read_and_resumed("town") {
        let plain = |symbol| TileRecord { symbol, ..TileRecord::default() };
        let mut tiles = vec![
            plain('#'),
            plain('+'),
            plain('/'),
            plain('%'),
            TileRecord { faces: [true, false, false, false], ..plain('=') },
            TileRecord { faces: [false, true, true, false], ..plain('=') },
            TileRecord { cost: 3.0, end_only: true, ..plain('.') },
            TileRecord { locked: true, ..plain('+') },
            TileRecord { see_through: true, ..plain('#') },
        ];
        for (column, tile) in (26_u8..).zip(&mut tiles) {
            tile.at = vec![[f32::from(column) * 32.0 + 16.0, 240.0]];
        }
        assert_eq!(save.world.tiles, tiles);

        let [doomed, watcher, keeper] = ["doomed", "watcher", "keeper"].map(|id| save.serial(id));
        let mail = save.world.mail.iter().map(|it| (it.to, &*it.name, it.about_order));
        let expected = [
            (doomed, "damaged", None),
            (doomed, "died", None),
            (watcher, "letter", None),
            (keeper, "unreachable", Some(0)),
        ];
        assert_eq!(mail.collect::<Vec<_>>(), expected);
        assert_eq!(save.world.mail[2].data.get("from"), Some(&Value::Body("keeper".into())));
        assert_eq!(save.world.departures, [doomed]);
    }
}

#[test]
fn flocks_come_back_with_each_task() {
    for save in read_and_resumed("town") {
        let members = ["herd_member_1", "herd_member_2"].map(|id| save.serial(id));
        let (herd, mover) = (save.flock("herd"), save.serial("mover"));
        assert_eq!((&herd.members[..], herd.leader), (&members[..], Some(members[0])));
        let task = |shape: &str, goal| TaskRecord {
            shape: shape.into(),
            goal: Some(goal),
            ..TaskRecord::default()
        };
        let clever = TaskRecord {
            speed: Some(20.0),
            flank: true,
            gather: true,
            breachers: vec![members[0]],
            ..task("herd", Point([720.0, 368.0]))
        };
        let tasks = [
            ("herd", clever),
            ("line", task("line", Point([720.0, 336.0]))),
            ("column", task("column", Point([720.0, 336.0]))),
            ("wedge", task("wedge", Point([720.0, 336.0]))),
            ("ring", TaskRecord { radius: 64.0, ..task("surround", Body(mover)) }),
            ("hunt", TaskRecord { radius: 200.0, ..task("search", Point([600.0, 304.0])) }),
        ];
        for (id, task) in tasks {
            assert_eq!(save.flock(id).task, Some(task));
        }
        assert_eq!(save.flock("ring").target, Some(mover));
        let idle = save.flock("idle");
        assert_eq!((&idle.task, idle.leader, idle.election_delay), (&None, None, 4.0));
        assert!(idle.election.is_some_and(|tick| (270..275).contains(&tick)), "{idle:?}");
    }
}

#[test]
fn minds_come_back_with_their_params_timers_and_steps() {
    for save in read_and_resumed("town") {
        let (keeper, stepper) = (save.mind("keeper"), save.mind("stepper"));
        let params: Table =
            [("greeting", Value::from("hello")), ("price", Value::Int(12))].into_iter().collect();
        assert_eq!(
            (&save.scripts.params[keeper.params as usize], keeper.copied_params),
            (&params, true)
        );
        let timers = [
            TimerRecord {
                due: 120,
                event: Some("bell".into()),
                data: Value::table([("times", Value::Int(3))]),
                owner: Some(0),
                branch: 0,
            },
            TimerRecord { due: 240, event: Some("closing".into()), ..TimerRecord::default() },
        ];
        assert_eq!(keeper.timers, timers);
        assert_eq!((&*stepper.state, stepper.previous.as_deref()), ("paused", Some("errand")));
        assert_eq!((&*stepper.why, &stepper.entered[..]), ("on pause", &[31][..]));
        let steps = |id| {
            let [StepsRecord { state, step, awaits, nodes, .. }] = &save.mind(id).steps[..] else {
                panic!("{id}")
            };
            match &nodes[..] {
                [] => (state.as_str(), *step, awaits.as_str()),
                [list] => (state.as_str(), list.count, ""),
                [list, step, ..] => (state.as_str(), list.count, step.awaits.as_str()),
            }
        };
        // Steps that have been left keep only their place, since that step will run again.
        let walk = if save.scripts.steps_are_known { "" } else { "walk" };
        assert_eq!(steps("stepper"), ("errand", 1, walk));
        assert_eq!(steps("waiter"), ("shift.waiting", 0, "timer"));
        assert_eq!(save.mind("walker").think_rate, Some(5.0));
        assert!(save.mind("idle_member_2").has_looked);
        let late = &save.scripts.loads[save.scripts.first_loads.unwrap() as usize..];
        assert_eq!(late, [("latecomer".to_owned(), true)]);
    }
    assert!(open("town").mind("faulty").frozen);
}

#[test]
fn scripts_find_their_memory_mail_and_timers_as_they_left_them() {
    let (mut sim, notes) = resume("town");
    let expected = ["version 1 of the rules", "froze in", "steps of `errand`", "steps of `shift"];
    assert_eq!(notes.len(), expected.len(), "{notes:?}");
    assert!(expected.iter().all(|part| notes.iter().any(|note| note.contains(part))), "{notes:?}");
    let mut emitted = Vec::new();
    while sim.tick() < 130 {
        sim.step(&[]).unwrap();
        let own = sim.events().iter().filter(|event| event.from_script);
        emitted.extend(own.map(|event| (sim.tick(), event.name.to_string(), event.data.clone())));
    }
    let rang = Value::table([
        ("times", Value::Int(3)),
        ("shared", true.into()),
        ("items", Value::List(vec!["integer".into(), 2.5.into(), "three".into()])),
        ("friend", "walker".into()),
        ("bytes", true.into()),
        ("note", "kept".into()),
        ("stock", Value::List(vec!["axe".into(), "rope".into()])),
        ("day", Value::Int(3)),
    ]);
    let expected = [
        (61, "read", Value::table([("from", "keeper".into()), ("pages", Value::Int(2))])),
        (76, "checked", Value::table([("same", true.into())])),
        (90, "waited", Value::Nil),
        (120, "rang", rang),
    ];
    assert_eq!(emitted, expected.map(|(tick, name, data)| (tick, name.to_owned(), data)));
    assert!(sim.body("doomed").is_none());
}

#[test]
fn in_a_side_view_a_jump_and_a_pace_go_on() {
    for save in read_and_resumed("ledge") {
        assert_eq!(save.body("goat").order, order("pace", &[("speed", Number(30.0))]));
        assert_eq!(save.body("player").velocity.map(f32::round), [0.0, -230.0]);
    }
    let (mut sim, _) = resume("ledge");
    (0..10).for_each(|_| sim.step(&[]).unwrap());
    let [player, goat] = ["player", "goat"].map(|id| sim.body(id).unwrap().position);
    assert!(player.y < 70.0, "{player:?}");
    assert!(goat.distance([174.5, 56.0].into()) < 0.01, "{goat:?}");
}

#[test]
fn a_format_that_never_was_is_damage() {
    let mut bytes = bytes("ledge");
    bytes.truncate(bytes.len() - size_of::<u64>());
    bytes[MAGIC.len()] = 0;
    bytes.extend(hash_bytes(&bytes).to_le_bytes());
    assert_eq!(Save::decode(&bytes).unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
fn a_missing_field_has_its_default_and_an_unknown_one_is_passed_over() {
    #[derive(Serialize)]
    struct Other {
        mood: Vec<f32>,
        due: u32,
    }
    let bytes = rmp_serde::to_vec_named(&Other { mood: vec![0.5], due: 7 }).unwrap();
    let timer: TimerRecord = super::reader::read(&bytes).unwrap();
    assert_eq!(timer, TimerRecord { due: 7, ..TimerRecord::default() });
}
