//! Members bring capabilities, the flock orders them, and users add their own in Lua.

use super::*;

const WALLS: [(usize, char); 3] = [(9, '.'), (4, '%'), (14, '%')];

#[test]
fn a_sapper_opens_a_second_way_for_a_clever_flock() {
    let scene = Scene::new(28, 12, CLEVER).split(&WALLS);
    let without = scene.play(13.0);
    assert_eq!((without.ticks("breached").len(), without.crossed_in(9).len()), (0, 12));
    let with = scene.npc("sapper", (7, 4), SAPPER).play(15.0);
    assert_eq!((with.ticks("breached").len(), with.crossings.len()), (1, 12));
    assert!((5..=7).contains(&with.crossed_in(9).len()));
}

#[test]
fn a_plain_flock_breaches_only_where_that_is_the_better_route() {
    let breaches = |openings| {
        let run = Scene::new(28, 6, HUNTS).split(openings).npc("sapper", (4, 7), SAPPER).play(14.0);
        run.assert_all_reached_the_player();
        run.ticks("breached").len()
    };
    assert_eq!((breaches(&WALLS), breaches(&[(9, '%')])), (0, 1));
}

#[test]
fn a_thick_wall_is_opened_tile_by_tile() {
    let mut scene = Scene::new(28, 6, HUNTS).split(&[(9, '%')]).block(17..18, 1..18);
    scene.rows[9][17] = '%';
    let run = scene.npc("sapper", (4, 7), SAPPER).play(18.0);
    assert_eq!(run.ticks("breached").len(), 2);
    run.assert_all_reached_the_player();
}

#[test]
fn a_capability_goes_with_its_last_holder() {
    let scene = Scene::new(28, 12, CLEVER).split(&WALLS).npc("sapper", (7, 4), SAPPER);
    let run = scene.input(2.0, "do = 'damage'\nwho = 'sapper'\namount = 100").play(18.0);
    assert_eq!((run.ticks("breached").len(), run.crossed_in(9).len()), (0, 12));
}

#[test]
fn an_archer_shoots_from_a_distance() {
    let archer = "flock = 'pack'\ncapabilities = ['ranged']\nspeed = 60";
    let mut run = Scene::new(20, 3, HUNTS).npc("archer", (4, 7), archer).start();
    while run.ticks("shot").is_empty() && run.sim.time() < 10.0 {
        run.step(&[]);
    }
    assert_eq!(run.field("player", "damaged", "by").last().unwrap(), "archer");
    assert!(run.at("archer").distance(run.at("player")) > 64.0);
}

#[test]
fn a_users_own_capability_is_used_at_a_chokepoint_before_the_rush() {
    let capability = |name: &str, help: u32| {
        format!(
            "return {{ check = function(npc, it) return it.kind == 'chokepoint' and {help} or 0 end,
               act = function(npc) if npc.state_time > 1 then npc:emit('{name}') return 'complete' end end }}"
        )
    };
    let run = Scene::new(28, 6, HUNTS)
        .split(&[(9, '.')])
        .script("capabilities/smoke", &capability("smoke", 2))
        .script("capabilities/taunt", &capability("taunt", 1))
        .npc("grenadier", (4, 7), "flock = 'pack'\ncapabilities = ['taunt', 'smoke']")
        .play(8.0);
    assert_eq!((run.ticks("smoke").len(), run.ticks("taunt").len()), (1, 0));
    assert!(run.ticks("smoke")[0] <= run.ticks("rushed")[0]);
}

#[test]
fn a_party_keeps_waiting_while_one_of_its_members_acts() {
    let cry = "return { check = function(npc, it) return it.kind == 'chokepoint' and 1 or 0 end,
        act = function(npc) if npc.state_time > 0.5 then npc:emit('cry') return 'complete' end end }";
    for count in 2..=7 {
        let keys = format!("flock = 'pack'\ncount = {count}\ncapabilities = ['cry']");
        let scene = Scene::new(28, 1, HUNTS).split(&[(9, '.')]).script("capabilities/cry", cry);
        let run = scene.npc("crier", (4, 7), &keys).play(10.0);
        let (cries, rushes) = (run.ticks("cry").len(), run.ticks("rushed").len());
        assert!(cries == rushes && cries <= 1, "{count}: {cries} cries, {rushes} rushes");
        assert!(count < 6 || rushes == 1, "{count}");
    }
}
