//! Bodies on their own terrain, on slow ground and in links, through the whole simulation.

use npcsim::{EventKind, Input, Scenario, Simulation, Sources, Vec2};

const LEGEND: &str = r#"
[map.legend]
"~" = { solid = true, see_through = true, kind = "water" }
"," = { kind = "grass" }
"*" = { opaque = true }
"$" = { cost = 20 }
"_" = { pace = 0.5 }
">" = { pace = 3 }
"#;

const ROOMS: &str = "
#####################
#.........#.........#
#.a.......#.y.....b.#
#.........#.........#
#.kkk.....#.........#
#.kkk...x.#.....g...#
#.........#.........#
#####################";

const RIVER: &str = "
###############
#.....~.......#
#.a...~.,,..b.#
#.....~.,,....#
#.kk..~.......#
#.kk..~....g..#
#.............#
###############";

const STAIRS: &str = "link = [{ from = 'x', to = 'y', seconds = 0.5, kind = 'stairs' }]\n";

/// Every `probe` runs `enter`, and `later` half a second in.
fn scenario(rows: &str, toml: &str, enter: &str, later: &str) -> npcsim::Result<Scenario> {
    let script = format!(
        "return {{ states = {{ a = {{ enter = function(npc) npc:after(0.5, 'later') {enter} end,
            on = {{ later = function(npc) {later} end }} }} }} }}"
    );
    let scene = format!("{toml}\n[map]\nrows = '''{rows}'''\n{LEGEND}");
    Scenario::from_sources(Sources::new().with("s.toml", scene).with("probe.lua", script), "s.toml")
}

fn walker(keys: &str) -> String {
    format!("npc = [{{ id = 'n', at = 'a', behaviour = 'probe', {keys} }}]\n")
}

fn centre(x: u8, y: u8) -> Vec2 {
    Vec2::new(32.0 * f32::from(x) + 16.0, 32.0 * f32::from(y) + 16.0)
}

struct Run {
    sim: Simulation,
    /// Of the body `n`, if there is one.
    track: Vec<Vec2>,
    events: Vec<(u32, String)>,
    in_links: Vec<String>,
}

impl Run {
    /// On the way, it checks that nobody comes out of a link on another, and that a save and a
    /// checkpoint taken at each whole second go on as the run did.
    fn of(scenario: &Scenario, seconds: u32) -> Self {
        let sim = Simulation::new(scenario).unwrap();
        let mut run = Self { sim, track: vec![], events: vec![], in_links: vec![] };
        for _ in 0..seconds {
            let (save, checkpoint) = (run.sim.save().unwrap(), run.sim.checkpoint().unwrap());
            (0..60).for_each(|_| run.step());
            let (checksum, (mut resumed, notes)) =
                (run.sim.checksum(), Simulation::resume(scenario, &save).unwrap());
            assert!(notes.is_empty(), "{notes:?}");
            run.sim.restore(&checkpoint).unwrap();
            for sim in [&mut resumed, &mut run.sim] {
                (0..60).for_each(|_| sim.step(&[]).unwrap());
                assert_eq!(sim.checksum(), checksum, "tick {}", sim.tick());
            }
        }
        run
    }

    fn step(&mut self) {
        let sim = &mut self.sim;
        sim.step(&[]).unwrap();
        self.track.extend(sim.body("n").map(|body| body.position));
        let mut came_out = Vec::new();
        for event in sim.events() {
            self.events.push((sim.tick(), event.name.to_string()));
            if let EventKind::LinkLeft { .. } = event.kind() {
                came_out.push(event.who.to_string());
                self.in_links.retain(|who| *who != event.who);
            } else if let EventKind::LinkEntered { .. } = event.kind() {
                self.in_links.push(event.who.to_string());
            }
        }
        for at in came_out.iter().map(|who| sim.body(&**who).unwrap().position) {
            let solid = sim.bodies().filter(|it| self.in_links.iter().all(|who| who != it.id));
            assert!(solid.filter(|it| it.position.distance(at) < 15.5).count() <= 1);
        }
    }

    fn ticks_of(&self, name: &str) -> Vec<u32> {
        self.events.iter().filter(|event| event.1 == name).map(|event| event.0).collect()
    }

    fn end(&self) -> Vec2 {
        self.track[self.track.len() - 1]
    }
}

fn play(rows: &str, toml: &str, enter: &str, later: &str, seconds: u32) -> Run {
    Run::of(&scenario(rows, toml, enter, later).unwrap(), seconds)
}

#[test]
fn each_body_walks_its_own_ground() {
    let lowest = |terrain: &str| {
        let run =
            play(RIVER, &walker(&format!("terrain = {{ {terrain} }}")), "npc:go_to('b')", "", 6);
        assert_eq!(run.end(), centre(12, 2), "{terrain}");
        run.track.iter().map(|at| (at.y - 80.0).abs()).fold(0.0, f32::max)
    };
    assert!(lowest("") > 110.0);
    assert_eq!(lowest("water = 0"), 0.0);
    assert!((23.0..40.0).contains(&lowest("water = 0, grass = false")));
    let wader = play(RIVER, &walker("terrain = { water = 20 }"), "npc:go_to('b')", "", 6);
    let on_costly = play(&RIVER.replace('~', "$"), &walker(""), "npc:go_to('b')", "", 6);
    assert!(wader.track == on_costly.track && wader.track.iter().any(|at| at.y > 160.0));
}

#[test]
fn barred_ground_and_the_edge_of_the_map_stop_a_body_that_is_steered() {
    for (terrain, x) in [("water = 0, grass = false", 248.0), ("water = 0, wall = 0", 472.0)] {
        let toml = walker(&format!("speed = 300, terrain = {{ {terrain} }}"));
        let end = play(RIVER, &toml, "npc:steer({ seek = { 900, 80 } })", "", 3).end();
        assert!(end.distance(Vec2::new(x, 80.0)) < 0.1, "{terrain}: {end:?}");
    }
}

#[test]
fn a_fish_is_placed_in_water_and_stays_there() {
    let toml = "npc = [{ id = 'n', at = '~', behaviour = 'probe', terrain = { water = 0, floor = false } }]";
    let run = play(RIVER, toml, "npc:go_to('g', { nearest = true })", "", 2);
    assert!(run.track.iter().all(|at| at.x == 208.0) && run.end() == centre(6, 5));
}

#[test]
fn pace_scales_speed_and_paths_count_the_time() {
    for (row, speed) in [("#a.____.b#", 50.0), ("#a.>>>>.b#", 300.0)] {
        let run = play(row, &walker(""), "npc:go_to('b')", "", 4);
        let on_it = run.track.windows(2).find(|pair| pair[0].x > 150.0).unwrap();
        assert!((on_it[0].distance(on_it[1]) * 60.0 - speed).abs() < 0.1, "{row}");
        assert_eq!(run.end(), centre(8, 0));
    }
    for rows in ["a..........b\n.>>>>>>>>>>.", "a.________.b\n............"] {
        let run = play(rows, &walker(""), "npc:go_to('b')", "", 5);
        assert!(run.track.iter().any(|at| at.y > 39.0) && run.end() == centre(11, 0), "{rows}");
    }
}

#[test]
fn cover_blocks_sight_but_not_sound_or_walking() {
    let enter = "assert(not world:line_of_sight('a', 'b')) world:noise('b', 129) npc:go_to('b')";
    let later = "world:set_tile('*', '.') assert(world:line_of_sight('a', 'b'))
        world:set_tile('*', { see_through = false }) assert(not world:line_of_sight('a', 'b'))";
    assert_eq!(play("a.*.b", &walker(""), enter, later, 2).end(), centre(4, 0));
}

#[test]
fn a_crossing_takes_its_seconds_and_the_walk_goes_on() {
    let run = play(ROOMS, &(walker("") + STAIRS), "npc:go_to('b')", "", 5);
    let (entered, left) = (run.ticks_of("link_entered"), run.ticks_of("link_left"));
    assert_eq!((entered.len(), left[0] - entered[0], run.end()), (1, 30, centre(18, 2)));
    assert_eq!(run.ticks_of("arrived").len(), 1);
}

#[test]
fn every_order_that_plans_takes_a_link() {
    let toml = walker("") + STAIRS + "player = { at = 'b' }";
    for order in ["follow('player')", "steer({ follow_flow = 'b' })", "go_to('b', { reach = 20 })"]
    {
        let run = play(ROOMS, &toml, &format!("npc:{order}"), "", 7);
        assert!(run.end().distance(centre(18, 2)) < 21.0, "{order}: {:?}", run.end());
        assert_eq!(run.ticks_of("link_left").len(), 1, "{order}");
    }
    let run = play(ROOMS, &toml, "npc:flee_from({ 40, 80 }, { distance = 400 })", "", 7);
    assert!(run.end().x > 400.0);
}

#[test]
fn a_link_is_taken_only_where_it_is_quicker() {
    for (seconds, crossings) in [(0.5, 1), (5.0, 0)] {
        let toml =
            walker("") + &format!("link = [{{ from = 'x', to = 'y', seconds = {seconds} }}]");
        let run = play("a.x...........y.b", &toml, "npc:go_to('b')", "", 6);
        assert_eq!((run.ticks_of("link_left").len(), run.end()), (crossings, centre(16, 0)));
    }
}

#[test]
fn one_way_and_barred_links_leave_a_goal_unreachable() {
    let chute = "link = [{ from = 'y', to = 'x', both_ways = false }]";
    for toml in [walker("") + chute, walker("terrain = { stairs = false }") + STAIRS] {
        let run = play(ROOMS, &toml, "npc:go_to('b')", "assert(npc.status == 'unreachable')", 1);
        assert_eq!(run.end(), centre(2, 2));
    }
}

#[test]
fn a_script_adds_and_removes_links_and_an_edited_script_keeps_them() {
    let (toml, later) =
        (walker("") + STAIRS, "world:unlink(1) world:link('k', 'g', { kind = 'hatch' })");
    let run = play(ROOMS, &toml, "npc:go_to('b')", later, 4);
    assert_eq!(run.end(), centre(18, 2));
    assert!(run.track.iter().all(|at| !(160.0..480.0).contains(&at.x)));
    let edited = scenario(ROOMS, &toml, "", "").unwrap();
    let (resumed, notes) = Simulation::resume(&edited, &run.sim.save().unwrap()).unwrap();
    assert!(!notes.is_empty() && resumed.links().eq(run.sim.links()) && resumed.links().len() == 1);
}

#[test]
fn crowds_pass_each_other_through_a_link_between_dead_ends() {
    let rows = "kkk#########ggg\nkkk...x#y...ggg\nkkk#########ggg";
    let toml = "npc = [{ at = 'k', count = 8, behaviour = 'probe' }, { at = 'g', count = 8, behaviour = 'probe' }]\n";
    let enter = "npc:go_to(npc.x < 200 and 'g' or 'k', { reach = 40 })";
    let run = play(rows, &(toml.to_owned() + STAIRS), enter, "", 25);
    assert_eq!(run.ticks_of("link_left").len(), 16);
    assert_eq!(run.ticks_of("arrived").len(), 16);
}

#[test]
fn a_flock_takes_a_link_and_its_own_ground() {
    for (rows, links, terrain, goal) in
        [(ROOMS, STAIRS, "", centre(16, 5)), (RIVER, "", "water = 0", centre(11, 5))]
    {
        for options in ["", "formation = 'column'"] {
            let toml = format!(
                "{links}flock = [{{ id = 'f', behaviour = 'probe' }}]
                npc = [{{ at = 'k', count = 6, flock = 'f', terrain = {{ {terrain} }} }}]"
            );
            let rows = rows.replace("#.............#", "#.....~.......#");
            let run = play(&rows, &toml, &format!("npc:travel('g', {{ {options} }})"), "", 12);
            let farthest =
                run.sim.bodies().map(|it| it.position.distance(goal)).fold(0.0, f32::max);
            assert!(farthest < 140.0, "{terrain} {options}: {farthest}");
            assert_eq!(run.ticks_of("link_left").len(), if links.is_empty() { 0 } else { 6 });
        }
    }
}

#[test]
fn with_no_way_a_body_goes_as_near_as_it_can_and_says_so_once() {
    for order in ["go_to('g', { nearest = true })", "follow('player', { nearest = true })"] {
        let run =
            play(ROOMS, &(walker("") + "player = { at = 'g' }"), &format!("npc:{order}"), "", 5);
        assert!(run.end().distance(centre(9, 5)) < 0.01, "{order}");
        assert!(matches!(run.ticks_of("unreachable")[..], [tick] if tick > 140), "{order}");
    }
    let crowd = "npc = [{ at = 'k', count = 6, behaviour = 'probe' }]";
    let run = play(ROOMS, crowd, "npc:go_to('g', { nearest = true })", "", 5);
    assert_eq!(run.ticks_of("unreachable").len(), 6);
}

#[test]
fn bad_values_are_refused_with_their_line_and_a_fix() {
    for (toml, words) in [
        ("\nlink = [{ from = 'a', to = [16, 16] }]", ["in a wall", "move it onto floor"]),
        ("\nlink = [{ from = 'a', to = [-5, 16] }]", ["off the map", "the map runs from"]),
        ("\nlink = [{ from = 'a', to = 'a' }]", ["one cell", "two different places"]),
        ("\nlink = [{ from = 'a', to = 'b', seconds = -1 }]", ["0 to 3600", "-1"]),
        ("\nnpc = [{ at = 'a', terrain = { watr = 0 } }]", ["`watr`", "`water`"]),
        ("\nnpc = [{ at = 'a', terrain = { water = true } }]", ["a cost or false", "0 makes it"]),
        ("\nnpc = [{ at = 'a', terrain = { floor = false } }]", ["bars `floor`", "move it"]),
    ] {
        let error =
            scenario(RIVER, toml, "", "").and_then(|it| Simulation::new(&it)).err().unwrap();
        let text = error.to_string();
        assert!(text.contains("s.toml:2") && words.iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn terrain_can_be_written_in_mid_walk_unless_it_walls_the_body_in() {
    let later = "npc.terrain = { water = 0 } assert(npc.terrain.water == 0)";
    let run = play(RIVER, &walker(""), "npc:go_to('b')", later, 5);
    assert!(run.track.iter().all(|at| at.y < 130.0) && run.end() == centre(12, 2));
    let later = "npc.terrain = { floor = false } assert(npc.terrain == nil)";
    assert_eq!(play(RIVER, &walker(""), "", later, 1).ticks_of("refused").len(), 1);
}

#[test]
fn heavy_bodies_take_links_and_slow_down_in_mud() {
    let toml = "npc = [{ at = 'k', count = 6, behaviour = 'probe', acceleration = 150 }]\n";
    let run = play(ROOMS, &(toml.to_owned() + STAIRS), "npc:go_to('g', { reach = 40 })", "", 12);
    let counts = ["link_entered", "link_left", "arrived"].map(|name| run.ticks_of(name).len());
    assert_eq!(counts, [6; 3]);
    let run = play("#a.____.b#", &walker("acceleration = 400"), "npc:go_to('b')", "", 5);
    let on_it = run.track.windows(2).find(|pair| pair[0].x > 170.0).unwrap();
    assert!((on_it[0].distance(on_it[1]) * 60.0 - 50.0).abs() < 0.1 && run.end() == centre(8, 0));
}

#[test]
fn a_body_in_a_link_is_in_nobodys_way() {
    let toml = "link = [{ from = 'x', to = 'y', seconds = 3 }]
        npc = [{ at = 'x', behaviour = 'probe' }, { id = 'n', at = 'a', behaviour = 'probe' }]";
    let run = play("a.x.b#y.g", toml, "npc:go_to(npc.id == 'n' and 'b' or 'g')", "", 5);
    assert!(run.track.iter().all(|at| at.y == 16.0) && run.track[80] == centre(4, 0));
    assert_eq!((run.ticks_of("bumped").len(), run.ticks_of("arrived").len()), (0, 2));
}

#[test]
fn walkers_whose_goal_is_an_exit_in_an_alcove_all_end_their_walks() {
    let toml = "npc = [{ at = 'k', count = 6, behaviour = 'probe' }]\n".to_owned() + STAIRS;
    for (rows, arrived) in
        [("kk..#####\nkk.x#y...\nkk..##...", 6), ("kk..###\nkk.x#y#\nkk..###", 1)]
    {
        let run = play(rows, &toml, "npc:go_to('y')", "", 9);
        let counts = ["link_left", "arrived", "blocked"].map(|name| run.ticks_of(name).len());
        assert_eq!(counts, [arrived, arrived, 6 - arrived], "{rows}");
        let places: Vec<Vec2> = run.sim.bodies().map(|body| body.position).collect();
        let is_alone = |at: &Vec2| places.iter().filter(|it| it.distance(*at) < 15.5).count() == 1;
        assert!(places.iter().all(is_alone), "{rows}: {places:?}");
    }
}

#[test]
fn a_player_at_the_controls_takes_the_link_that_it_steps_onto() {
    let steer =
        |time, x| format!("{{ time = {time}, do = 'move', who = 'n', direction = [{x}, 0] }}");
    let crossings = |keys: &str, link: &str, inputs: &str| {
        let toml = format!("player = {{ id = 'n', at = 'a', {keys} }}\ninput = [{inputs}]\n{link}");
        let run = play("a.x..#..y..", &toml, "", "", 6);
        (run.ticks_of("link_left").len(), run.end().x.round())
    };
    for keys in ["", "speed = 6000", "acceleration = 300"] {
        assert_eq!(crossings(keys, STAIRS, &steer(0, 1)), (1, 344.0), "{keys}");
    }
    let there_and_back = format!("{}, {}", steer(0, 1), steer(3, -1));
    assert_eq!(crossings("", STAIRS, &there_and_back), (2, 8.0));
    let chute = "link = [{ from = 'x', to = 'y', both_ways = false }]";
    assert_eq!(crossings("", chute, &there_and_back), (1, 200.0));
    assert_eq!(crossings("terrain = { stairs = false }", STAIRS, &steer(0, 1)), (0, 152.0));
    let arrow = play("a.x..#..y..", &(walker("") + STAIRS), "npc:move('right')", "", 3);
    assert_eq!(arrow.end().x.round(), 152.0);
}

#[test]
fn a_push_ignores_pace_takes_no_link_and_knocks_a_body_out_of_one() {
    for keys in ["", "acceleration = 200"] {
        let run = play("a__x>>..#y", &(walker(keys) + STAIRS), "npc:push({ 200, 0 }, 1)", "", 2);
        assert!((run.end().x - 216.0).abs() < 0.01, "{keys}: {:?}", run.end());
        assert_eq!(run.ticks_of("link_entered").len(), 0);
        let toml = walker(keys) + "link = [{ from = 'a', to = 'y', seconds = 1 }]";
        let run = play("a...#y.b", &toml, "npc:go_to('b')", "npc:push({ 200, 0 }, 0.3)", 7);
        let counts = ["link_entered", "link_left"].map(|name| run.ticks_of(name).len());
        assert_eq!((counts, run.end()), ([2, 1], centre(7, 0)), "{keys}");
    }
}

#[test]
fn a_heavy_body_keeps_to_its_acceleration_across_paces_and_links_and_lands_on_its_goal() {
    for rows in ["a.>>>>>>b...", "a.>>>>__b...", "a__>>>>>.b..", "a>>>>x.#y>>>>b.."] {
        for acceleration in [80.0, 400.0] {
            let link = if rows.contains('x') { STAIRS } else { "" };
            let toml = walker(&format!("acceleration = {acceleration}")) + link;
            let run = play(rows, &toml, "npc:go_to('b')", "", 9);
            let goal = centre(rows.find('b').unwrap() as u8, 0);
            assert!(run.end() == goal && run.track.iter().all(|at| at.x <= goal.x), "{rows}");
            let crossing = [run.ticks_of("link_entered"), run.ticks_of("link_left")].concat();
            for (three, tick) in run.track.windows(3).zip(2..) {
                let change = (three[2] - three[1]).distance(three[1] - three[0]) * 3600.0;
                let is_at_link = crossing.iter().any(|it| it.abs_diff(tick) <= 1);
                assert!(is_at_link || change <= 1.02 * acceleration, "{rows}, {tick}: {change}");
            }
        }
    }
}

#[test]
fn a_walk_that_ends_short_of_its_goal_says_where() {
    for (reach, at) in [(0, None), (32, Some(centre(3, 0)))] {
        let enter = format!("npc:go_to('b', {{ reach = {reach} }})");
        let mut sim =
            Simulation::new(&scenario("a...b", &walker(""), &enter, "").unwrap()).unwrap();
        let said = (0..200).find_map(|_| {
            sim.step(&[]).unwrap();
            let arrived = sim.events().iter().find(|event| event.name == "arrived")?;
            Some(arrived.data.get("at").and_then(|at| at.as_vec2()))
        });
        let rounded = |at: Vec2| Vec2::new(at.x.round(), at.y.round());
        assert_eq!(said.unwrap().map(rounded), at);
    }
}

#[test]
fn bodies_spawned_one_by_one_on_a_spot_make_a_round_crowd_on_their_own_side_of_a_wall() {
    let rows = vec![".".repeat(30) + "#...."; 40].join("\n");
    let mut sim = Simulation::new(&scenario(&rows, "", "", "").unwrap()).unwrap();
    let spot = centre(26, 20);
    let spawn = Input::Spawn { npc: Box::new(npcsim::BodySpec::npc(spot)) };
    (0..10).for_each(|_| sim.step(&vec![spawn.clone(); 40]).unwrap());
    let places: Vec<Vec2> = sim.bodies().map(|body| body.position).collect();
    assert_eq!(places.len(), 400);
    for at in &places {
        assert!(at.x <= 952.1 && at.distance(spot) < 250.0, "{at:?}");
        assert_eq!(places.iter().filter(|it| it.distance(*at) < 15.5).count(), 1);
    }
}
