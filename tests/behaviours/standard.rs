//! The `standard` behaviour does what each of its params says.

use crate::{Run, centre};

fn scene(player: (i32, i32), params: &str, inputs: &[(f64, &str)]) -> Run {
    let inputs: String =
        inputs.iter().map(|(time, keys)| format!("[[input]]\ntime = {time}\n{keys}\n")).collect();
    let (x, y) = player;
    let bodies = format!(
        "[player]\nat = {{ tile = [{x}, {y}] }}\n[[npc]]\nid = 'n'\nat = {{ tile = [10, 5] }}\n"
    );
    Run::new(&format!("{bodies}params = {{ {params} }}\n{inputs}"), "")
}

const FAR: (i32, i32) = (27, 2);

#[test]
fn an_idle_npc_faces_a_passing_player_and_then_turns_back() {
    let walk = [(0.0, "do = 'walk_to'\nto = { tile = [18, 7] }")];
    let run = scene((2, 7), "", &walk).play(1.5);
    assert_eq!(run.sim.body("n").unwrap().facing.name(), "down_left");
    let run = run.play(3.0);
    assert_eq!(run.states("n"), ["idle", "face_player", "idle"]);
    assert_eq!((run.at("n"), run.sim.body("n").unwrap().facing.name()), (centre(10, 5), "down"));
}

#[test]
fn a_player_on_the_threshold_causes_no_flicker() {
    let hops: Vec<String> =
        (0..10).map(|i| format!("do = 'teleport'\nto = [{}, 176]", 241 - 2 * (i % 2))).collect();
    let hops: Vec<(f64, &str)> =
        hops.iter().zip(1..).map(|(keys, i)| (f64::from(i) * 0.2, keys.as_str())).collect();
    assert_eq!(scene((2, 5), "", &hops).play(3.0).states("n"), ["idle", "face_player"]);
}

#[test]
fn nobody_reacts_through_a_wall() {
    let beside = [(0.0, "do = 'teleport'\nwho = 'n'\nto = { tile = [19, 5] }")];
    for params in ["hostile = true", "timid = true", "personal_space = 90"] {
        assert_eq!(scene((21, 5), params, &beside).play(1.0).states("n"), ["idle"]);
    }
}

#[test]
fn each_waypoint_mode_has_its_order() {
    let order = |mode: &str| {
        let params =
            format!("waypoints = [[300, 100], [340, 100], [340, 140]], waypoint_mode = '{mode}'");
        scene(FAR, &params, &[]).play(8.0).field("n", "waypoint", "index").concat()
    };
    assert!(order("sequential").starts_with("1231231"));
    assert!(order("ping_pong").starts_with("1232123"));
    assert_eq!(order("once"), "123");
    let random = order("random");
    assert!(
        random.len() > 6 && random.as_bytes().windows(2).all(|pair| pair[0] != pair[1]),
        "{random}"
    );
}

#[test]
fn a_patrol_dwells_and_resumes_at_the_same_waypoint() {
    let visit =
        [(3.0, "do = 'teleport'\nto = { tile = [4, 6] }"), (5.0, "do = 'teleport'\nto = 'b'")];
    let run = scene(FAR, "waypoints = [{ at = { tile = [8, 5] }, dwell = 1.5 }, 'c', 'a']", &visit)
        .play(2.0);
    assert_eq!(run.at("n"), centre(8, 5));
    let run = run.play(8.0);
    assert_eq!(run.states("n"), ["patrol", "face_player", "patrol"]);
    assert_eq!(run.field("n", "waypoint", "index")[..3], ["1", "2", "3"]);
}

#[test]
fn a_patrol_skips_a_walled_off_waypoint_without_flooding_the_pathfinder() {
    let seal = [(0.0, "do = 'set_tile'\nat = { area = [640, 288, 32, 96] }\ntile = '+'")];
    let run =
        scene(FAR, "waypoints = [[300, 100], { tile = [25, 5] }, [340, 140]]", &seal).play(10.0);
    assert!(run.field("n", "waypoint", "index").concat().starts_with("131313"));
    assert!(run.sim.stats().path_searches < 20);
}

#[test]
fn a_roamer_keeps_to_its_area() {
    let mut run = scene(FAR, "roam = { area = [256, 96, 160, 160] }", &[]);
    for _ in 0..20 {
        run = run.play(0.5);
        assert!(npcsim::Rect::new(256.0, 96.0, 160.0, 160.0).contains(run.at("n")));
    }
    assert!(run.named("n", "arrived").len() > 5);
}

#[test]
fn a_chaser_that_loses_sight_goes_to_the_last_place_then_gives_up_and_goes_home() {
    let run = scene((14, 5), "hostile = true", &[(0.2, "do = 'teleport'\nto = 'b'")]).play(2.0);
    assert_eq!(run.at("n"), centre(14, 5));
    let run = run.play(4.0);
    assert_eq!(run.field("n", "state", "why")[0], "hostile, sees player at 128 px < 160");
    assert_eq!(
        (run.states("n"), run.at("n")),
        (vec!["chase".into(), "idle".into()], centre(10, 5))
    );
    assert!((189..=196).contains(&run.named("n", "state")[1].0));
}

#[test]
fn a_chase_begins_only_inside_the_cone() {
    let params = "hostile = true, sight_angle = 90, face_distance = 0";
    assert_eq!(scene((10, 2), params, &[]).play(1.0).states("n"), ["idle"]);
    assert_eq!(scene((11, 8), params, &[]).play(1.0).states("n"), ["chase"]);
}

#[test]
fn a_leashed_chaser_walks_back_before_it_chases_again() {
    let mut run = scene((6, 5), "hostile = true, leash = 64, chase_distance = 300", &[]);
    let mut farthest = 0.0_f32;
    while run.states("n").len() < 3 {
        run = run.play(0.05);
        farthest = farthest.max(run.at("n").distance(centre(10, 5)));
        assert!(run.sim.time() < 5.0);
    }
    assert_eq!(run.states("n"), ["chase", "idle", "chase"]);
    assert!((64.0..80.0).contains(&farthest) && run.at("n").distance(centre(10, 5)) < 16.0);
}

#[test]
fn influence_and_health_turn_an_npc_hostile_or_timid() {
    let inputs = [
        (0.5, "do = 'set'\nwho = 'n'\nparams = { influence = -60 }"),
        (0.7, "do = 'damage'\nwho = 'n'\namount = 80"),
    ];
    let run = scene((6, 5), "flee_below_health = 30", &inputs).play(0.9);
    assert_eq!(run.states("n"), ["idle", "chase", "flee"]);
}

#[test]
fn one_who_has_backed_off_or_fled_does_not_come_back_while_the_player_stays() {
    for (params, state) in
        [("timid = true", "flee"), ("personal_space = 48, face_distance = 0", "maintain_space")]
    {
        let run = scene((9, 5), params, &[(8.0, "do = 'teleport'\nto = 'b'")]).play(8.0);
        assert_eq!(run.states("n"), [state, "idle"]);
        assert_eq!(run.play(6.0).at("n"), centre(10, 5));
    }
}

#[test]
fn a_standard_npc_costs_no_lua_call_while_nothing_happens() {
    let run = scene(FAR, "hostile = true", &[]).play(5.0);
    assert_eq!(run.sim.stats().lua_calls, 1);
}

#[test]
fn a_timid_patrol_waits_while_the_player_stands_in_its_way() {
    let leave = [(8.0, "do = 'teleport'\nto = 'b'")];
    let run = scene((4, 5), "timid = true, waypoints = [{ tile = [2, 5] }]", &leave).play(8.0);
    assert_eq!(run.states("n"), ["patrol", "flee", "patrol"]);
    assert_eq!(run.play(6.0).at("n"), centre(2, 5));
}

#[test]
fn an_idler_moved_by_a_closing_door_returns_when_it_opens() {
    let door = |tile| format!("do = 'set_tile'\nat = {{ tile = [10, 5] }}\ntile = '{tile}'");
    let run = scene(FAR, "", &[(1.0, &door('+')), (3.0, &door('/'))]).play(2.5);
    assert_ne!(run.at("n"), centre(10, 5));
    assert_eq!(run.play(4.0).at("n"), centre(10, 5));
}

#[test]
fn an_input_sends_a_dwelling_patrol_on_an_errand() {
    let errand = [(0.5, "do = 'walk_to'\nwho = 'n'\nto = 'c'")];
    let run = scene(FAR, "waypoints = [{ tile = [10, 5] }, 'a'], dwell = 1", &errand).play(4.2);
    assert_eq!(run.at("n"), centre(2, 10));
}

#[test]
fn a_leash_holds_however_often_the_npc_is_lured() {
    let post = centre(10, 5);
    // The player stands beyond the leash, or shows up and hides again before it is pulled.
    let flashes: Vec<(f64, &str)> = (0..40)
        .map(|i| {
            let to = ["do = 'teleport'\nto = { tile = [2, 5] }", "do = 'teleport'\nto = 'b'"];
            (f64::from(i) * 0.25, to[i as usize % 2])
        })
        .collect();
    let duties = ["", ", waypoints = [[336, 176], [336, 180]], dwell = 1", ", sight_angle = 200"];
    for (inputs, duty) in [&[][..], &flashes].into_iter().flat_map(|it| duties.map(|d| (it, d))) {
        let params =
            format!("hostile = true, leash = 48, chase_distance = 300, give_up_after = 0.1{duty}");
        let (mut run, mut farthest) = (scene((2, 6), &params, inputs), 0.0_f32);
        for _ in 0..200 {
            run = run.play(0.05);
            farthest = farthest.max(run.at("n").distance(post));
        }
        assert!(farthest < 48.0 + 16.0, "{farthest} px with {params}");
        assert!(run.states("n").iter().filter(|state| *state == "chase").count() > 3, "{params}");
    }
}

#[test]
fn a_leash_comes_off_when_the_npc_goes_elsewhere_by_itself() {
    let inputs =
        [(0.1, "do = 'teleport'\nto = 'b'"), (3.0, "do = 'teleport'\nto = { tile = [17, 8] }")];
    let params = "hostile = true, leash = 48, give_up_after = 0, waypoints = [[560, 176]]";
    let run = scene((7, 5), params, &inputs).play(3.2);
    assert_eq!(run.states("n"), ["chase", "patrol", "chase"]);
}

#[test]
fn every_stock_state_goes_on_after_a_stop_input() {
    let stops = ["do = 'stop'\nwho = 'n'", "do = 'move'\nwho = 'n'\ndirection = [0, 0]"];
    let duties = [
        (FAR, "waypoints = [[80, 176], [560, 176]]"),
        (FAR, "roam = true"),
        ((9, 5), "timid = true, flee_distance = 250, flee_speed = 40"),
        ((9, 5), "personal_space = 200"),
    ];
    for (stop, (player, params)) in stops.into_iter().flat_map(|it| duties.map(|d| (it, d))) {
        let run = scene(player, params, &[(0.3, stop)]).play(0.4);
        let stopped_at = run.at("n");
        let run = run.play(0.8);
        assert_eq!(run.at("n"), stopped_at, "{params}");
        assert!(run.play(1.0).at("n").distance(stopped_at) > 10.0, "{params}");
    }
}

#[test]
fn roaming_an_area_with_no_ground_is_refused() {
    let load = |area: &str| {
        let npc = format!("[[npc]]\nat = 'a'\nparams = {{ roam = {{ area = {area} }} }}\n");
        Run::try_new(&npc, "").map(drop)
    };
    for walls in
        ["[0, 0, 300, 32]", "[640, 32, 32, 100]", "[5000, 0, 50, 50]", "[-90, -90, 50, 50]"]
    {
        assert!(load(walls).unwrap_err().to_string().contains("`roam` has no ground"), "{walls}");
    }
    assert!(load("[40, 40, 4, 4]").is_ok() && load("[0, 0, 300, 48]").is_ok());
}
