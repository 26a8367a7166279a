//! Scripts reach the whole navigation toolkit, in pixels.

use crate::printed;

#[test]
fn a_path_comes_with_its_cost_or_with_why_there_is_none() {
    let block = "local path, cost = world:find_path('a', 'c') print(#path, cost, path[9][2])
        print(world:find_path('a', { tile = { 20, 1 } })) print(world:find_path('a', 'b', { budget = 1 }))
        print(#world:find_path('a', 'c', { reach = 64 }), #world:simplify_path(path), #world:straighten_path(path), #npc:path('a'))";
    assert_eq!(
        printed("", block),
        ["9\t256.0\t336.0", "nil\tunreachable", "nil\tgave_up", "7\t2\t9\t4"]
    );
}

#[test]
fn a_search_takes_the_scripts_own_goal_costs_and_end_only_cells() {
    let block = "print(select(2, world:find_path('a', function(x, y) return x > 200 end, { estimate = function(x) return math.max(0, 200 - x) end })))
        print(select(2, world:find_path('a', 'c', { extra_cost = function(x, y) return y == 176 and 2 or 0 end })))
        print(world:find_path('a', 'c', { end_only = function(x, y) return y == 176 end }))
        print(pcall(world.find_path, world, 'a', 'c', { extra_cost = function() return -1 end }) == false)";
    assert_eq!(printed("", block), ["128.0", "320.0", "nil\tunreachable", "true"]);
}

#[test]
fn fills_fields_and_steps_agree_with_paths() {
    let block = "local cells, costs = world:flood_fill('a', { max_cost = 32 }) print(#cells, costs[1], costs[5], #world:steps('a'))
        npc.memory.field = world:flow_field({ 'b', 'c' }) local field = npc.memory.field
        print(world:cost_at(field, 'a'), world:step_at(field, 'a')[2], #world:follow_field(field, 'a'))
        world:set_tile('c', '#') print(world:cost_at(field, 'a') == select(2, world:find_path('a', 'b')))
        print(table.unpack(world:nearest_open({ tile = { 20, 2 } }, 64, function(x) return x > 660 end)))";
    assert_eq!(printed("", block), ["5\t0.0\t32.0\t8", "256.0\t112.0\t9", "true", "688.0\t80.0"]);
}

#[test]
fn a_stretch_is_the_whole_of_a_short_way_and_the_start_of_a_long_one() {
    let short =
        "local path, cost = world:find_path('a', 'c', { stretch = true }) print(#path, cost)
        print(world:find_path('a', { tile = { 20, 1 } }, { stretch = true }))
        print(pcall(world.find_path, world, 'a', 'c', { stretch = true, reach = 64 }) == false)";
    assert_eq!(printed("", short), ["9\t256.0", "nil\tunreachable", "true"]);

    let is_wall = |x: usize, y: usize| x * y % 2 == 1 && !(x * y / 3 + x).is_multiple_of(5);
    let row =
        |y| String::from_iter((0..4000).map(|x| if is_wall(x, y) { '#' } else { '.' })) + "\n";
    let long = "return { states = { only = { enter = function(npc)
        local to = { tile = { 3998, 9 } }
        local whole, cost = npc:path(to)
        local start, estimate = npc:path(to, { stretch = true })
        npc:emit('found', { is_start = #start > 10 and #start < 500 and #whole >= 3999, ratio = estimate / cost })
      end } } }";
    let rows = String::from_iter((0..40).map(row));
    let npc = npcsim::BodySpec::npc(npcsim::Vec2::new(16.0, 16.0)).behaviour("long");
    let scenario = npcsim::Scenario::builder().rows(&rows).script("long", long).npc(npc);
    let sim = npcsim::Simulation::new(&scenario.build().unwrap()).unwrap();
    let found = &sim.events().iter().find(|it| it.name == "found").unwrap().data;
    let ratio = found.get("ratio").unwrap().as_f64().unwrap();
    assert!(
        found.get("is_start") == Some(&true.into()) && (0.8..1.5).contains(&ratio),
        "{found:?}"
    );
}
