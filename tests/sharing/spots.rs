//! A spot passes every test that was asked for, and is the nearest or the best that does.

use crate::{Run, assert_refused, centre, entering, npc, printed, sources};

#[test]
fn it_is_the_nearest_that_passes() {
    let block = "for _, rules in ipairs({ { hidden_from = 'player' }, { away_from = 'player', distance = 200 },
          { in_sight_of = { tile = { 9, 5 } }, distance = 40 } }) do
        local function passes(p)
          if rules.hidden_from then return not world:line_of_sight('player', p) end
          if rules.away_from then return world:get('player'):distance_to(p) >= 200 end
          return world:line_of_sight(rules.in_sight_of, p)
        end
        local spot, nearest = npc:find_spot(rules), nil
        for _, p in ipairs((world:flood_fill(npc))) do nearest = nearest or passes(p) and p end
        print(passes(spot), (spot - nearest):length(), npc:distance_to(spot) > 0)
      end";
    assert_eq!(printed(block), ["true 0.0 true"; 3]);
}

#[test]
fn there_may_be_none() {
    let block = "print(npc:find_spot({ within = 40, hidden_from = 'player' }),
        npc:find_spot({ within = 900, in_sight_of = { tile = { 3, 8 } } }),
        npc:find_spot({ in_sight_of = { tag = 'nobody' } }), npc:find_spot({ score = function() end }),
        npc:find_spot({ hidden_from = { tag = 'nobody' } }))";
    assert_eq!(printed(block), ["nil nil nil nil { 176.0, 80.0 }"]);
}

#[test]
fn a_score_chooses_and_may_use_the_world() {
    let block = "print(npc:find_spot({ within = 100,
        score = function(x, y) return -(world:point('s') - { x, y }):length() end }).x)";
    assert_eq!(printed(block), ["272.0"]);
}

#[test]
fn those_who_hide_together_take_a_spot_each() {
    let toml = npc("n", 5, 4) + "count = 4\n[player]\nat = { tile = [1, 4] }";
    let probe = entering("npc:go_to(npc:find_spot({ hidden_from = 'player' }))").replace(
        "return {",
        "return { on = { arrived = function(npc) print(npc:sees('player')) end },",
    );
    assert_eq!(Run::new(&toml, &probe, 5.0).log(), ["false"; 4]);
}

#[test]
fn in_a_side_view_it_is_on_the_platform() {
    let toml = format!(
        "gravity = 900\nmap.rows = ['........', '........', '#####...']\n{}",
        npc("n", 1, 1)
    );
    let probe = "return { states = { a = { steps = { step.wait(0.3), function(npc)
        npc:go_to(npc:find_spot({ score = function(x) return x end })) end } } } }";
    let run = Run::of(sources("", probe).with("scene.toml", toml), 2.0);
    assert_eq!((run.at("n").x.round(), run.who("arrived")), (centre(4, 1).x, vec!["n"]));
}

#[test]
fn a_bad_request_is_refused() {
    assert_refused("npc:find_spot({ hiden_from = 's' })", "did you mean `hidden_from`");
    assert_refused("npc:find_spot({ within = -1 })", "find_spot");
    assert_refused("npc:find_spot({ score = 1 })", "a function");
    assert_refused("npc:find_spot({ score = function() return {} end })", "must return a number");
    assert_refused("npc:find_spot({ score = function() error('mine') end })", "mine");
}

#[test]
fn a_tag_counts_every_other_body_of_a_crowd() {
    let crowd =
        "[[npc]]\ncount = 60\nradius = 3\ntags = ['x']\nat = { area = [32, 32, 160, 160] }\n";
    let block = "local function any(p, test)
        for _, other in ipairs(world:tagged('x')) do
          if other ~= npc and test(other, p) then return true end
        end
        return false
      end
      local function sees(other, p) return world:line_of_sight(other, p) end
      local function is_near(other, p) return other:distance_to(p) < 120 end
      for _, case in ipairs({ { 'hidden_from', sees, false }, { 'in_sight_of', sees, true },
          { 'away_from', is_near, false } }) do
        local given, wrong = {}, 0
        npc:find_spot({ [case[1]] = { tag = 'x' }, within = 1000, distance = case[2] == is_near and 120 or nil,
          score = function(x, y) given[x * 1000 + y] = true end })
        for _, p in ipairs((world:flood_fill(npc))) do
          if (given[p.x * 1000 + p.y] or false) ~= (any(p, case[2]) == case[3]) then wrong = wrong + 1 end
        end
        print(next(given) ~= nil, wrong)
      end
      for _, range in ipairs({ 20, 250, 1000 }) do
        local tagged, count = npc:nearby(range, 'x'), 0
        for _, other in ipairs(npc:nearby(range)) do
          if other:has_tag('x') then count = count + 1 assert(tagged[count] == other) end
        end
        print(count == #tagged)
      end";
    let probe =
        format!("return {{ states = {{ a = {{ steps = {{ function(npc) {block} end }} }} }} }}");
    let run = Run::new(&format!("{crowd}{}tags = ['x']\n", npc("n", 9, 4)), &probe, 0.1);
    assert_eq!(run.log(), [["true 0"; 3], ["true"; 3]].concat());
}
