//! `step.use` takes turns, and lets go however it ends.

use crate::{Run, centre, input, npc};

fn with_tree(tree: &str) -> String {
    format!("local tree = npcsim.tree return {{ states = {{ a = {{ tree = {tree} }} }} }}")
}

#[test]
fn customers_are_served_in_turn_even_if_each_stays_where_it_was_served() {
    let toml: String = (1..=4).map(|n| npc(&format!("n{n}"), 12, n)).collect();
    // A walk to where another body stands ends beside it.
    for (after, near) in [("step.wait(0)", 33), ("step.walk({ tile = { 18, 8 } })", 2)] {
        let probe = format!(
            "return {{ states = {{ a = {{ steps = {{ step.use('s', 1, {{ queue = true }}),
              function(npc) print(npc.id, npc:distance_to('s') < {near}) end, {after} }} }} }} }}"
        );
        let run = Run::new(&toml, &probe, 12.0);
        assert_eq!(run.log(), ["n1 true", "n2 true", "n3 true", "n4 true"], "{after}");
        assert!(run.sim.stats().lua_calls <= 16);
    }
}

#[test]
fn a_host_can_ask_who_holds_a_place_and_who_waits() {
    let toml: String = (1..=3).map(|n| npc(&format!("n{n}"), 12, n)).collect();
    let claims =
        Run::new(&toml, &with_tree("step.use('s', 9, { queue = true })"), 0.1).sim.claims();
    let [counter] = claims.as_list().unwrap() else { panic!("{claims}") };
    let field = |key| counter.get(key).unwrap();
    assert_eq!([field("what").as_vec2(), field("at").as_vec2()], [Some(centre(18, 1)); 2]);
    assert_eq!(format!("{} {}", field("holders"), field("waiting")), r#"["n1"] ["n2", "n3"]"#);
}

#[test]
fn a_line_runs_towards_the_link_through_which_its_members_come() {
    // The way in comes out on the right of the counter `s`, while the customers start on its left.
    let rows = "#################\n#...#...........#\n#...#...s....b..#\n#..a#...........#\n#################";
    let customers: String = (1..=3).map(|n| npc(&format!("n{n}"), 1, n)).collect();
    let scene =
        format!("{customers}[[link]]\nfrom = 'a'\nto = 'b'\n[map]\nrows = '''\n{rows}\n'''");
    let files = crate::sources("", &with_tree("step.use('s', 60, { queue = true })"));
    let run = Run::of(files.with("scene.toml", scene), 5.0);
    let [second, third] = ["n2", "n3"].map(|id| run.at(id).x);
    assert!(centre(8, 2).x < second && second < third, "{second} and {third}");
}

#[test]
fn the_nearest_place_may_be_through_a_link() {
    let scene = npc("n", 2, 2) + "[[link]]\nfrom = { tile = [3, 2] }\nto = { tile = [11, 6] }\n";
    assert_eq!(Run::new(&scene, &with_tree("step.use('c', 60)"), 2.0).at("n"), centre(10, 6));
}

#[test]
fn it_fails_if_the_place_is_full_or_cannot_be_reached() {
    let toml = npc("n1", 2, 2) + &npc("n2", 2, 3) + &npc("n3", 2, 6);
    let run = Run::new(&toml, &with_tree("step.use('c', 60)"), 4.0);
    assert_eq!(run.who("failed"), ["n3"]);
    assert!(
        run.at("n1").distance(centre(10, 2)) < 2.0 && run.at("n2").distance(centre(10, 6)) < 2.0
    );
    let run =
        Run::new(&toml, &with_tree("step.use({ tile = { 3, 8 } }, 1, { queue = true })"), 1.0);
    assert_eq!(run.who("failed"), ["n1", "n2", "n3"]);
}

#[test]
fn an_interrupted_branch_gives_up_its_seat_or_its_turn() {
    let tree =
        "tree.guard(when.above(npcsim.param.patience, 0), step.use('s', 60, { queue = true }))";
    let probe = with_tree(tree).replace("return {", "return { params = { patience = 1 },");
    let give_up =
        |time, who| input(time, &format!("do = 'set'\nwho = '{who}'\nparams.patience = 0"));
    let toml = npc("n1", 17, 1) + &npc("n2", 14, 2) + &npc("n3", 12, 2);
    let run = Run::new(&(toml + &give_up(0.5, "n2") + &give_up(1.0, "n1")), &probe, 1.5);
    assert_eq!((run.who("failed"), run.who("claimed")), (vec!["n2", "n1"], vec!["n3"]));
}

#[test]
fn those_who_wait_for_a_body_fail_when_it_dies() {
    let toml = npc("n1", 2, 2) + &npc("n2", 2, 3) + "[player]\nat = { tile = [5, 2] }\n";
    let tree = with_tree("step.use('player', 60, { queue = true, reach = 30 })");
    let run = Run::new(&(toml + &input(1.5, "do = 'damage'\namount = 500")), &tree, 2.0);
    assert_eq!(run.who("failed"), ["n2"]);
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    for (call, words) in [
        ("step.use('s')", "a number of seconds"),
        ("step.use('s', 1, { qeue = true })", "`qeue`"),
        ("step.use('s', 1, { capacity = 0 })", "from 1 to"),
        ("step.use('nowhere', 1)", "`nowhere`"),
    ] {
        let scenario =
            crate::scenario(crate::sources(&npc("n", 2, 2), &with_tree(&format!("\n{call}"))));
        let report = npcsim::Simulation::new(&scenario).unwrap_err().to_string();
        assert!(report.contains(words) && report.contains("probe.lua:2"), "{report}");
    }
}
