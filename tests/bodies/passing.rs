//! Bodies that are not solid, and bodies with `passes`.

use super::*;

#[test]
fn an_arrow_bumps_each_body_once_in_order_and_then_hits_the_wall() {
    for (rate, speed) in [(60, 3000), (10, 3000), (60, 100), (144, 50_000)] {
        let mut scene = format!("tick_rate = {rate}\n{}", open(20, 5));
        scene += &npc(
            "arrow",
            [48., 80.],
            &format!("radius = 1; solid = false; speed = {speed}; passes = 'friend'"),
        );
        for (id, at, keys) in [
            ("last", [598., 80.], ""),
            ("grazed", [300., 88.9], ""),
            ("missed", [330., 90.], ""),
            ("coin", [200., 80.], "solid = false"),
            ("ally", [400., 80.], "tags = 'friend'"),
        ] {
            scene += &npc(id, at, keys);
        }
        let mut run = Run::new(&scene);
        run.play("arrow", &[call("arrow", "move", r#""right""#)], 7.0);
        assert_eq!(run.bumped("arrow"), ["coin", "grazed", "last"], "{speed} at {rate}");
        assert_eq!((run.bumped("last"), run.at("last")), (vec!["arrow"], Vec2::new(598., 80.)));
        assert_eq!(
            (run.count("hit_wall"), run.events.last().unwrap().name.as_str()),
            (1, "hit_wall")
        );
        assert_near(run.at("arrow").x, 607.0, 0.05);
    }
}

#[test]
fn a_fast_body_does_not_miss_one_that_crosses_its_way() {
    let scene = open(12, 12)
        + &npc("a", [70., 195.], "radius = 1; solid = false; speed = 3000")
        + &npc("b", [195., 70.], "radius = 2; speed = 3000");
    let mut run = Run::new(&scene);
    run.play("a", &[call("a", "move", r#""right""#), call("b", "move", r#""down""#)], 0.2);
    assert_eq!(run.bumped("a"), ["b"]);
}

#[test]
fn a_stream_of_arrows_misses_nobody_and_spares_the_archer() {
    let archer = "return { states = { a = { update = function(npc)
        for _ = 1, world.time < 1 and 25 or 0 do
          world:spawn({ behaviour = 'arrow', radius = 1, solid = false, speed = 3000 })
        end end } } }";
    let arrow = "return { states = { a = { enter = function(npc) npc:move('right') end,
        on = { hit_wall = function(npc) world:despawn(npc) end } } } }";
    let scene = open(30, 5)
        + &npc("deer", [700., 80.], "")
        + "[[npc]]\nid = 'archer'\nat = [48, 80]\nbehaviour = 'archer'";
    let mut run = Run::with(&scene, &[("archer.lua", archer), ("arrow.lua", arrow)]);
    run.play("deer", &[], 1.5);
    assert!(run.count("spawned") >= 450);
    assert_eq!(run.bumped("deer").len(), run.count("spawned"));
    assert_eq!((run.count("bumped"), run.sim.bodies().len()), (2 * run.count("spawned"), 2));
}

#[test]
fn in_a_side_view_an_arrow_flies_through_a_walker_and_stops_nobody() {
    let scene = format!("gravity = 700\n{}", open(20, 5))
        + &npc("arrow", [48., 120.], "radius = 1; solid = false; flies = true; speed = 3000")
        + &npc("coin", [400., 120.], "solid = false; flies = true")
        + &npc("n", [300., 120.], "");
    let mut run = Run::new(&scene);
    run.play("n", &[call("arrow", "move", r#""right""#), call("n", "go_to", "[500, 120]")], 3.0);
    assert_eq!(run.bumped("n"), ["arrow", "coin"]);
    assert_near(run.at("n").x, 500.0, 0.01);
}

#[test]
fn allies_share_a_lane_at_full_speed() {
    let lane = room(24, 7, |x, y| (7..17).contains(&x) && y != 3);
    let scene = lane
        + &npc("a", [48., 112.], "radius = 14; passes = 'ally'")
        + &npc("b", [648., 112.], "radius = 14; tags = 'ally'");
    let mut run = Run::new(&scene);
    run.play("a", &[call("a", "go_to", "[648, 112]"), call("b", "go_to", "[48, 112]")], 6.2);
    assert_eq!((run.count("arrived"), run.count("bumped")), (2, 0));
}

#[test]
fn those_who_may_no_longer_pass_walk_apart() {
    for (keys, change) in [
        ("solid = false", set("a", r#""solid": true"#)),
        ("passes = 'ally'", set("a", r#""passes": []"#)),
        ("passes = 'ally'", call("b", "set_tag", r#""ally", false"#)),
    ] {
        let mut run = Run::new(
            &(open(9, 9)
                + &npc("a", [140., 140.], keys)
                + &npc("b", [143., 140.], "tags = 'ally'")),
        );
        run.play("a", &[], 1.0);
        assert_eq!(run.at("a").distance(run.at("b")), 3.0);
        run.play("a", &[change], 1.0);
        assert!(run.at("a").distance(run.at("b")) > 15.6);
    }
}

#[test]
fn an_arrow_that_despawns_on_a_hit_hurts_only_the_first() {
    let arrow = "return { states = { a = { enter = function(npc) npc:move('right') end,
        on = { bumped = function(npc, hit) npc:hurt(hit.other, 10) world:despawn(npc) end } } } }";
    let scene = open(30, 5)
        + &npc("first", [300., 80.], "")
        + &npc("second", [320., 80.], "")
        + "[[npc]]\nat = [48, 80]\nbehaviour = 'arrow'\nradius = 1\nsolid = false\nspeed = 3000";
    let mut run = Run::with(&scene, &[("arrow.lua", arrow)]);
    run.play("first", &[], 0.5);
    assert_eq!(["first", "second"].map(|id| run.sim.body(id).unwrap().health), [90.0, 100.0]);
}
