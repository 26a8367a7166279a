//! A mistake about a flock is an error that names its cause.

use super::*;

#[track_caller]
fn assert_refused(scene: &Scene, words: &[&str]) {
    let run = || {
        let mut sim = Simulation::new(&scene.scenario()?)?;
        (0..30).try_for_each(|_| sim.step(&[]))
    };
    let message = run().unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn an_unknown_capability_is_refused_with_the_nearest_name() {
    let scene = Scene::new(20, 2, "").and("capabilities = ['breech']");
    assert_refused(&scene, &["scene.toml", "breech", "`breach`"]);
}

#[test]
fn a_capability_needs_both_of_its_functions() {
    let scene = Scene::new(20, 2, "").and("capabilities = ['smoke']");
    let scene = scene.script("capabilities/smoke", "return { check = function() end }");
    assert_refused(&scene, &["smoke.lua", "`act`"]);
}

#[test]
fn a_flocks_params_are_checked_at_load() {
    assert_refused(&Scene::new(20, 2, "params = { cleaver = true }"), &["`clever`"]);
    assert_refused(&Scene::new(20, 2, "params = { formation = 'wedg' }"), &["`wedge`"]);
    assert_refused(&Scene::new(20, 2, "behaviour = 'sqad'"), &["`squad`"]);
}

#[test]
fn a_misspelt_target_or_enemy_is_not_taken_for_an_absent_one() {
    assert_refused(&Scene::new(20, 2, "params = { target = 'plyer' }"), &["plyer", "`player`"]);
    assert_refused(&Scene::new(20, 2, "params = { enemy = 'plyer' }"), &["plyer", "`player`"]);
}

#[test]
fn a_built_in_behaviour_for_another_role_is_refused() {
    let flock = Scene::new(20, 2, "behaviour = 'standard'");
    assert_refused(&flock, &["scene.toml", "`standard` is for a body", "`squad`"]);
    let body = Scene::new(20, 2, "").and("behaviour = 'squad'");
    assert_refused(&body, &["scene.toml", "`squad` is for a flock", "[[flock]]"]);
    let director = Scene::new(20, 2, "").and("[director]\nbehaviour = 'wanderer'");
    assert_refused(&director, &["scene.toml", "not for the director"]);
    let own = flock.script("standard", "return { states = { own = {} } }");
    assert_eq!(own.play(0.5).states("pack"), ["own"]);
}

#[test]
fn a_side_view_is_refused() {
    let mut scene = Scene::new(20, 2, "");
    scene.toml.insert_str(0, "gravity = 700\n");
    assert_refused(&scene, &["side view", "gravity"]);
}

#[test]
fn a_script_is_told_what_it_got_wrong() {
    for (line, words) in [
        ("flock:go_to('player')", &["no body of its own"][..]),
        ("flock.leader:travel('player')", &["not a flock", "npc.flock"]),
        ("flock:travel('player', { flanks = true })", &["`flank`"]),
        ("flock:elect('player')", &["only a member"]),
        ("flock.leader:join('pak')", &["`pack`"]),
        ("world:spawn({ flock = 'pak' })", &["`pack`"]),
    ] {
        let script =
            format!("return {{ states = {{ a = {{ enter = function(flock) {line} end }} }} }}");
        assert_refused(&Scene::new(20, 2, "behaviour = 'own'").script("own", &script), words);
    }
}
