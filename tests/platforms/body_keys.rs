//! Passing through others, pushes, and keys that change in mid-run, under gravity.

use npcsim::{BodySpec, Input};

use crate::{Run, input, jumper, level, npc, scripted, standing, walk_to, walker, written};

fn set(keys: &str) -> Input {
    input(&format!(r#"{{"do": "set", "who": "n", "body": {{ {keys} }} }}"#))
}

fn tunnel(own: &str, theirs: &str) -> Run {
    let other = npc(theirs).replace("'n'", "'m'").replace("'a'", "'c'");
    Run::of(&written("#######\na..c..b\n#######", &(npc(own) + &other)))
}

#[test]
fn a_body_walks_through_one_that_is_not_solid_with_a_bump_and_one_that_it_passes_with_none() {
    for keys in ["", "jump_height = 50; "] {
        for (own, theirs, ending, bumps) in [
            ("solid = false", "", "arrived", 2),
            ("", "solid = false", "arrived", 2),
            ("passes = ['ally']", "tags = ['ally']", "arrived", 0),
            ("tags = ['ally']", "passes = ['ally']", "arrived", 0),
        ] {
            let mut run = tunnel(&format!("{keys}{own}"), theirs);
            assert_eq!(run.walk("b"), ending);
            assert_eq!(
                (run.count("bumped"), run.count("jumped"), run.at("m")),
                (bumps, 0, standing(3, 1))
            );
        }
    }
    assert_eq!(tunnel("passes = ['ally']", "tags = ['foe']").walk("b"), "blocked");
}

#[test]
fn pacing_bodies_that_pass_each_other_turn_only_at_the_ends() {
    let pacer = |id: &str, at: &str| {
        let keys = npc("tags = ['goat']; passes = ['goat']").replace("inert", "platform_walker");
        keys.replace("'n'", id).replace("'a'", at)
    };
    let mut run =
        Run::of(&written("a..b..\n######", &(pacer("'n'", "'a'") + &pacer("'m'", "'b'"))));
    run.until(|run| run.at("n").x == 184.0);
    run.until(|run| run.at("m").x == 8.0);
}

#[test]
fn bodies_part_when_they_may_no_longer_overlap() {
    for (keys, change) in
        [("solid = false", r#""solid": true"#), ("passes = ['ally']", r#""passes": []"#)]
    {
        let mut run = tunnel(keys, "tags = ['ally']");
        assert_eq!(run.walk("c"), "arrived");
        run.play(&[set(change)], 0.2);
        assert!(run.at("n").distance(run.at("m")) > 15.6, "{keys}");
    }
}

const GAP: &str = "\n.........\n.........\n.........\na.......b\n###..####";

#[test]
fn a_change_of_keys_in_mid_air_spoils_no_jump() {
    for change in
        [r#""solid": false"#, r#""acceleration": 900"#, r#""radius": 7"#, r#""speed": 140"#]
    {
        let mut run = Run::new(level(GAP).npc(jumper()));
        run.step(&[walk_to("n", "b")]);
        run.until(|run| run.count("jumped") == 1);
        run.play(&[], 0.1);
        run.step(&[set(change)]);
        assert_eq!(run.finish("n"), "arrived", "{change}");
    }
}

#[test]
fn a_route_follows_the_keys_as_they_are_at_the_take_off() {
    for change in [r#""speed": 30"#, r#""jump_height": 5"#] {
        let mut run = Run::new(level(GAP).npc(jumper()));
        run.play(&[walk_to("n", "b")], 0.3);
        run.step(&[set(change)]);
        assert_eq!(run.finish("n"), "unreachable", "{change}");
        assert_eq!(run.count("jumped"), 0);
    }
    let mut run = Run::new(level(GAP).npc(walker()));
    run.step(&[set(r#""jump_height": 100"#)]);
    assert_eq!(run.walk("b"), "arrived");
}

#[test]
fn a_push_throws_a_body_also_in_the_air_and_then_its_walk_goes_on() {
    for acceleration in [None, Some(500.0)] {
        let script = "enter = function(npc) npc:go_to('b') end, on = { jumped = function(npc)
            if not npc.memory.hit then npc.memory.hit = true npc:push({ -200, -500 }, 0.3) end end }";
        let mut run = Run::new(scripted(GAP, BodySpec { acceleration, ..jumper() }, script));
        run.until(|run| run.count("jumped") == 1);
        let from = run.at("n");
        run.play(&[], 0.3);
        assert!(
            from.x - run.at("n").x > 55.0 && from.y - run.at("n").y > 100.0,
            "{:?}",
            run.at("n")
        );
        assert_eq!(run.finish("n"), "arrived");
    }
}
