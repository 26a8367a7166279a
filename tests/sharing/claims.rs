//! Nothing is held by more than its capacity, turns are kept, and no claim outlasts its owner.

use npcsim::{EventKind, Simulation};

use crate::{Run, assert_refused, centre, entering, input, npc, printed, scenario, sources};

fn three() -> String {
    [npc("n1", 2, 2), npc("n2", 2, 3), npc("n3", 2, 6)].concat()
}

fn send(time: f64, who: &str, event: &str) -> String {
    input(time, &format!("do = 'send'\nwho = '{who}'\nevent = '{event}'"))
}

/// Queues for the counter, and has an event for each way of giving it up.
const CUSTOMER: &str = "return { initial = 'a', states = { gone = {}, a = {
    enter = function(npc) npc:claim('s', { queue = true }) end,
    on = { leave = function() return 'gone' end, release = function(npc) npc:release('s') end,
      fail = function() error('no') end } } },
    on = { claimed = function(npc, data) print(npc.id, data.what) end } }";

#[test]
fn each_gets_the_nearest_free_tile_that_it_can_reach() {
    let run = Run::new(&three(), &entering("print(npc:claim('c'), npc:claim('c'))"), 0.1);
    let (first, second) = ("{ 336.0, 80.0 }", "{ 336.0, 208.0 }");
    assert_eq!(
        run.log(),
        [format!("{first} {first}"), format!("{second} {second}"), "nil nil".into()]
    );
}

#[test]
fn a_seat_is_the_same_by_any_name() {
    let block = "local player = world:get('player')
        local chair = npc:claim('c')
        print(player:claim({ tile = { 10, 2 } }), player:claim(chair, { capacity = 2 }))
        player:release() npc:release(nil) print(player:claim(chair))
        npc:release(chair) print(player:claim(chair))";
    assert_eq!(printed(block), ["nil { 336.0, 80.0 }", "nil", "{ 336.0, 80.0 }"]);
}

#[test]
fn objects_that_share_a_name_are_a_seat_each_whatever_their_size() {
    let bed =
        |id, x| format!("<object id='{id}' name='bed' x='{x}' y='0' width='32' height='64'/>");
    let map = format!(
        "<map version='1.10' orientation='orthogonal' width='9' height='3' tilewidth='32' \
         tileheight='32'><objectgroup name='o'>{}{}</objectgroup></map>",
        bed(1, 192),
        bed(2, 96)
    );
    let toml = format!(
        "map = {{ file = 'm.tmx', solid_layers = [] }}\n{}{}{}",
        npc("a", 0, 0),
        npc("b", 0, 1),
        npc("c", 0, 2)
    );
    let files = sources("", &entering("print(npc:claim('bed'))"));
    let run = Run::of(files.with("m.tmx", map).with("scene.toml", toml), 0.1);
    assert_eq!(run.log(), ["{ 112.0, 32.0 }", "{ 208.0, 32.0 }", "nil"]);
}

#[test]
fn a_seat_passes_to_the_next_in_turn_however_it_is_given_up() {
    for ending in [
        send(0.2, "n1", "leave"),
        send(0.2, "n1", "release"),
        send(0.2, "n1", "fail"),
        input(0.2, "do = 'damage'\nwho = 'n1'\namount = 500"),
        input(0.2, "do = 'despawn'\nwho = 'n1'"),
    ] {
        let toml =
            format!("on_script_error = 'freeze'\n{}{ending}{}", three(), send(0.5, "n2", "leave"));
        let run = Run::new(&toml, CUSTOMER, 0.7);
        assert_eq!(run.log(), ["n2 { 592.0, 48.0 }", "n3 { 592.0, 48.0 }"], "{ending}");
        let last = run.events.iter().rfind(|event| event.name == "claimed").unwrap();
        assert!(
            matches!(last.kind(), EventKind::Claimed { place: Some(at), .. } if at == centre(18, 1))
        );
    }
}

#[test]
fn one_who_gives_up_as_its_turn_comes_is_not_told() {
    for event in ["leave", "release"] {
        let toml =
            three() + &send(0.2, "n1", "leave") + &send(0.2 + 1.0 / 60.0 - 0.001, "n2", event);
        assert_eq!(Run::new(&toml, CUSTOMER, 0.4).log(), ["n3 { 592.0, 48.0 }"]);
    }
}

#[test]
fn nobody_jumps_a_queue() {
    let probe = CUSTOMER.replace("npc:release('s')", "npc:release('s') print(npc:claim('s'))");
    let run = Run::new(&(three() + &send(0.1, "n1", "release")), &probe, 0.2);
    assert_eq!(run.log(), ["nil", "n2 { 592.0, 48.0 }"]);
}

#[test]
fn a_claim_of_an_outer_state_outlasts_an_inner_one() {
    let probe = "return { states = { a = { enter = function(npc) npc:claim('s') end, initial = 'x',
        transitions = { { to = 'y', when = when.after(0.1) } },
        states = { x = { enter = function(npc) npc:claim('c') end },
          y = { enter = function() local p = world:get('player') print(p:claim('s'), p:claim('c')) end } } } } }";
    let run = Run::new(&(npc("n", 9, 2) + "[player]\nat = { tile = [11, 2] }"), probe, 0.3);
    assert_eq!(run.log(), ["nil { 336.0, 80.0 }"]);
}

#[test]
fn two_attack_at_a_time_until_their_target_dies() {
    let probe = "return { initial = 'wait', states = { wait = {}, attack = { enter = function(npc)
          if not npc:claim('player', { capacity = 2 }) then return 'wait' end
          npc:emit('swing') end } },
        transitions = { { from = 'attack', to = 'wait', when = when.after(0.5) },
          { from = 'wait', to = 'attack', when = when.after(0.1) } } }";
    let toml = three() + "[player]\nat = 's'\n" + &input(1.0, "do = 'damage'\namount = 500");
    let mut sim = Simulation::new(&scenario(sources(&toml, probe))).unwrap();
    let attackers = (0..100).map(|_| {
        sim.step(&[]).unwrap();
        sim.bodies().filter(|body| body.state == "attack").count()
    });
    let attackers: Vec<usize> = attackers.collect();
    assert_eq!((attackers.iter().max(), attackers.last()), (Some(&2), Some(&0)));
    assert!(Run::new(&toml, probe, 1.5).who("swing").contains(&"n3"));
}

#[test]
fn a_line_bends_at_a_wall_and_moves_up() {
    let probe = "return { states = { a = {
        enter = function(npc) if npc:claim('s', { line = true }) then npc:go_to('s') end end,
        on = { claimed = function(npc, data) npc:go_to(data.what) end } } } }";
    let ids: Vec<String> = (0..7).map(|n| format!("n{n}x")).collect();
    let mut toml: String =
        ids.iter().zip(0..).map(|(id, n)| npc(id, 18 - n / 2, 7 + n % 2)).collect();
    toml = toml.replace("behaviour", "radius = 14\nbehaviour");
    let before = Run::new(&toml, probe, 6.0);
    let after = Run::new(&(toml + &input(6.0, "do = 'despawn'\nwho = 'n0x'")), probe, 9.0);
    for pair in ids.windows(2) {
        let (ahead, behind) = (before.at(&pair[0]), before.at(&pair[1]));
        assert!((28.0..60.0).contains(&ahead.distance(behind)), "{pair:?}: {ahead:?} {behind:?}");
        assert!(after.at(&pair[1]).distance(ahead) < 2.0, "{pair:?}");
    }
    assert!(before.at("n0x").distance(centre(18, 1)) < 1.0);
}

#[test]
fn an_edit_that_removes_a_state_frees_its_claims() {
    let old =
        "return { initial = 'b', states = { b = { enter = function(npc) npc:claim('s') end } } }";
    let save = Run::new(&npc("n", 2, 2), old, 0.1).sim.save().unwrap();
    let probe = entering("print(world:get(world:spawn({})):claim('s'))");
    let (mut sim, _) =
        Simulation::resume(&scenario(sources(&npc("n", 2, 2), &probe)), &save).unwrap();
    sim.step(&[]).unwrap();
    let run = Run { events: sim.events().to_vec(), sim };
    assert_eq!(run.log(), ["{ 592.0, 48.0 }"]);
}

#[test]
fn a_bad_claim_is_refused() {
    assert_refused("npc:claim('nowhere')", "unknown place or body `nowhere`");
    assert_refused("npc:claim('c', { capacity = 0 })", "from 1 to");
    assert_refused("npc:claim('c', { qeue = true })", "did you mean `queue`");
    assert_refused("npc:claim()", "not a place");
    assert_refused("for x = 1, 2000 do npc:claim({ x, 0 }) end", "1000 claims");
}

#[test]
fn those_who_wait_for_one_seat_by_different_names_take_turns() {
    let probe = "return { params = { what = 's' }, states = { a = { steps = {
        function(npc) if not npc:claim(npc.params.what, { queue = true }) then return step.await('claimed') end end,
        step.wait(0.1), function(npc) print(npc.id) npc:release() end } } } }";
    let by_tile = "params = { what = { tile = [18, 1] } }\n";
    let waiters =
        (1..=6).map(|n| npc(&format!("n{n}"), n + 1, 2) + ["", by_tile, ""][n as usize % 3]);
    let run = Run::new(&waiters.collect::<String>(), probe, 1.0);
    assert_eq!(run.log(), ["n1", "n2", "n3", "n4", "n5", "n6"]);
}
