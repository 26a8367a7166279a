//! `npc` and `world` do what the reference says, and the type annotations list exactly them.

use crate::{PROBE, Run, centre, printed};

const OTHERS: &str = "[player]\nat = { tile = [8, 5] }\n\
    [[npc]]\nid = 'far'\nat = { tile = [22, 5] }\ntags = ['cat']\n\
    [[npc]]\nid = 'near'\nat = { tile = [5, 3] }\ntags = ['cat']\n";

#[test]
fn fields_describe_the_body() {
    let block = "print(npc.id, npc.x, npc.y, npc.facing, npc.state, npc.health, npc.post.x, npc.status, npc.order, npc)";
    assert_eq!(printed("", block), ["n\t176.0\t176.0\tdown\ta\t100\t176.0\tstanding\tnil\tn"]);
}

#[test]
fn senses_know_walls_ranges_cones_and_absence() {
    let block = "print(npc:sees('player'), npc:sees('player', 90), npc:sees('player', 200, 90), npc:sees('far'))
        print(npc:sees({ tag = 'cat' })) print(npc:distance_to('player'), npc:distance_to('far_2'), world:get('nobody'))
        print(table.unpack(npc:nearby(100))) print(table.unpack(world:tagged('cat'))) print(table.unpack(npc:last_seen('player')))
        print(npc:is_in('k'), npc:is_in({ area = { 160, 160, 32, 32 } }), when.near('player', 100)(npc), when.none(when.near('a', 9))(npc))";
    let expected = [
        "true\tfalse\tfalse\tfalse",
        "true\tnear",
        "96.0\tinf\tnil",
        "near\tplayer",
        "far\tnear",
        "272.0\t176.0",
        "false\ttrue\ttrue\ttrue",
    ];
    assert_eq!(printed(OTHERS, block), expected);
}

#[test]
fn what_a_look_missed_is_not_remembered() {
    let block = "print(npc:sees('player', { range = 20 }), npc:last_seen('player'), npc:unseen_for('player'), npc:distance_to('boss'))";
    assert_eq!(printed(OTHERS, block), ["false\tnil\tinf\tinf"]);
}

#[test]
fn the_nearest_of_a_large_tag_is_found_at_any_distance() {
    let crowd = "[[npc]]\nid = 'm'\ncount = 40\nat = 'b'\ntags = ['mouse']\n";
    let block = "local least = math.huge for _, m in ipairs(world:tagged('mouse')) do least = math.min(least, npc:distance_to(m)) end
        print(least > 400, npc:distance_to({ tag = 'mouse' }) == least)";
    assert_eq!(printed(crowd, block), ["true\ttrue"]);
}

#[test]
fn params_are_each_npcs_own_even_inside_tables() {
    let script = "return { params = { list = { 1 }, n = 1 }, states = { a = { enter = function(npc)
        table.insert(npc.params.list, npc.id); npc.params.n = npc.params.n + 1
        local keys = {} for key in pairs(npc.params) do keys[#keys + 1] = key end
        npc:emit('seen', { text = table.concat(npc.params.list, ' ') .. ' ' .. npc.params.n .. ' ' .. table.concat(keys, ',') }) end } } }";
    let run = Run::new(&(PROBE.to_owned() + "count = 2\n"), script);
    assert_eq!(run.field("n_1", "seen", "text"), ["1 n_1 2 list,n"]);
    assert_eq!(run.field("n_2", "seen", "text"), ["1 n_2 2 list,n"]);
}

#[test]
fn a_waypoint_inserted_by_a_script_starts_a_patrol() {
    let script = "return npcsim.extend('standard', { on = { add = function(npc) table.insert(npc.params.waypoints, 'a') end } })";
    let run = Run::new(
        &format!("{PROBE}[[input]]\ntime = 1\ndo = 'send'\nwho = 'n'\nevent = 'add'\n"),
        script,
    )
    .play(4.0);
    assert_eq!(run.at("n"), centre(2, 2));
}

#[test]
fn messages_arrive_on_the_next_tick_with_their_handles() {
    let script = "return { states = { a = {
        enter = function(npc) if npc.id == 'n' then npc:send({ tag = 'cat' }, 'hi', { from = npc }) npc:broadcast(100, 'hi', { from = npc }) end end,
        on = { hi = function(npc, data) npc:emit('got', { x = data.from.x }) end } } } }";
    let run = Run::new(
        &(PROBE.to_owned() + &OTHERS.replace("tags", "behaviour = 'probe'\ntags")),
        script,
    )
    .play(0.1);
    assert_eq!(run.field("near", "got", "x"), ["176.0", "176.0"]);
    assert_eq!(run.named("far", "got").iter().map(|(tick, _)| *tick).collect::<Vec<_>>(), [1]);
}

#[test]
fn noise_travels_by_walking_distance() {
    let toml = "[[npc]]\nid = 'behind'\nat = { tile = [21, 2] }\n[[npc]]\nid = 'open'\nat = { tile = [12, 2] }\n\
        [[input]]\ntime = 0\ndo = 'noise'\nat = { tile = [19, 2] }\nrange = 250\n\
        [[input]]\ntime = 1\ndo = 'noise'\nat = { tile = [19, 2] }\nrange = 600\n";
    let run = Run::new(toml, "").play(2.0);
    assert_eq!(run.field("open", "heard", "distance"), ["224.0", "224.0"]);
    assert_eq!(run.field("behind", "heard", "distance"), ["512.0"]);
}

#[test]
fn a_died_handler_runs_and_spawns_on_free_ground_before_the_body_leaves() {
    let script = "return { states = { a = {} }, on = { died = function(npc)
        print(world:spawn({ behaviour = 'probe' }), world:spawn({ id = 'heir', at = npc, behaviour = 'wanderer' }))
        world.memory.dead = npc end,
        check = function(npc) npc:emit('exists', { value = world.memory.dead.exists }) end } }";
    let inputs = "[[input]]\ntime = 0\ndo = 'damage'\nwho = 'n'\namount = 500\n[[input]]\ntime = 0.1\ndo = 'send'\nwho = 'n_1'\nevent = 'check'\n";
    let run = Run::new(&(PROBE.to_owned() + inputs), script).play(2.0 / 60.0);
    assert_eq!(run.log(), ["n_1\their"]);
    assert!(run.sim.body("n").is_none() && run.at("n_1").distance(run.at("heir")) >= 16.0);
    assert_eq!(run.play(0.2).field("n_1", "exists", "value"), ["false"]);
}

#[test]
fn one_npcs_dice_do_not_depend_on_the_others() {
    let script =
        "return { states = { a = { update = function(npc) print(math.random(1000)) end } } }";
    let alone = Run::new(PROBE, script).play(1.0).log();
    let crowd = format!("[[npc]]\nid = 'm'\nat = 'a'\ncount = 3\nbehaviour = 'probe'\n{PROBE}");
    assert_eq!(Run::new(&crowd, script).play(1.0).log(), alone);
    assert_ne!(Run::new(&format!("seed = 1\n{PROBE}"), script).play(1.0).log(), alone);
}

#[test]
fn groups_start_apart_and_clear_of_walls() {
    let toml = "[[npc]]\nid = 'spread'\ncount = 150\nat = { area = [500, 32, 300, 350] }\n\
        [[npc]]\nid = 'packed'\ncount = 40\nradius = 6\nat = { tile = [19, 1] }\n[[npc]]\nid = 'one'\nat = { tile = [18, 2] }\n";
    let run = Run::new(toml, "");
    let bodies: Vec<_> = run.sim.bodies().collect();
    assert_eq!(
        (bodies.len(), bodies[149].id.as_str(), run.at("one")),
        (191, "spread_150", centre(18, 2))
    );
    for (index, body) in bodies.iter().enumerate() {
        assert_eq!(run.sim.grid().wall_in_circle(body.position, body.radius), None);
        assert!(
            bodies[..index]
                .iter()
                .all(|other| other.position.distance(body.position) >= other.radius + body.radius)
        );
        assert!(body.group != "packed" || body.position.x < 640.0, "packed through the wall");
    }
}

#[test]
fn immovable_bodies_placed_on_each_other_or_the_player_start_apart() {
    let rock = |id| format!("[[npc]]\nid = '{id}'\nat = 'a'\nimmovable = true\n");
    let run =
        Run::new(&format!("[player]\nat = 'a'\n{}{}", rock("one"), rock("two")), "").play(0.5);
    let [player, one, two] = ["player", "one", "two"].map(|id| run.at(id));
    assert_eq!(player, centre(2, 2));
    assert!(one.distance(two).min(one.distance(player)).min(two.distance(player)) >= 16.0);
}

#[test]
fn scripts_read_and_change_tiles() {
    let block = "print(world:tile('a').solid, world:tile({ tile = { 20, 1 } }).symbol)
        world:set_tile('a', '+') print(world:tile('a').symbol, world:line_of_sight({ tile = { 1, 2 } }, { tile = { 3, 2 } }))";
    assert_eq!(printed("", block), ["false\t#", "+\tfalse"]);
}

#[test]
fn steering_reaches_its_target() {
    let script = "return { states = { a = { enter = function(npc) npc:steer({ follow_flow = 'b', separation = 1 }) end } } }";
    assert!(Run::new(PROBE, script).play(14.0).at("n").distance(centre(27, 2)) < 8.0);
}

#[test]
fn the_drawing_order_goes_by_lower_edge_and_follows_spawns_and_despawns() {
    let toml = "[[npc]]\nid = 'low'\nat = [100, 100]\n[[npc]]\nid = 'big'\nat = [200, 95]\nradius = 20\n\
        [[input]]\ntime = 0\ndo = 'despawn'\nwho = 'low'\n[[input]]\ntime = 0\ndo = 'spawn'\nnpc = { id = 'new', at = [300, 200] }\n";
    let mut run = Run::new(toml, "");
    let order =
        |run: &mut Run| run.sim.drawing_order().map(|body| body.id.to_string()).collect::<Vec<_>>();
    assert_eq!(order(&mut run), ["low", "big"]);
    assert_eq!(order(&mut run.play(0.1)), ["big", "new"]);
}
