//! Scenarios are read as written, every mistake is shown at its line, and the JSON Schema lists
//! the keys that the reader knows.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::map::MapSpec;
use super::read::{ON_SCRIPT_ERROR, TopLevel, read_prepared, read_timed};
use super::*;
use crate::source::Result;
use crate::value::Value;
use crate::value::fields::Fields;
use crate::world::input::Who;

const MAP: &str = "[map]\nrows = '''\n  #####\n  #P.a#\n  #####\n'''\n";

fn load(text: &str) -> Result<Scenario> {
    Scenario::from_sources(Sources::new().with("s.toml", text), "s.toml")
}

/// Each error as "underlined text: message; help".
fn errors(text: &str) -> Vec<String> {
    let show = |each: &Diagnostic| {
        let at = each.location.as_ref().map_or("", |at| {
            assert_eq!(text.split('\n').nth(at.line - 1), Some(at.text.as_str()));
            &at.text[at.span.clone()]
        });
        format!("{at}: {}; {}", each.message, each.help.clone().unwrap_or_default())
    };
    load(text).unwrap_err().diagnostics().iter().map(show).collect()
}

fn ids(scenario: &Scenario) -> Vec<&str> {
    scenario.bodies.iter().filter_map(|(spec, _)| spec.id.as_deref()).collect()
}

#[test]
fn zero_and_false_are_not_defaults() {
    let text = format!("{MAP}[[npc]]\nat = 'a'\nspeed = 0\navoid = false\n[player]\nat = 'P'");
    let scenario = load(&text).unwrap();
    assert_eq!(scenario.bodies[0].0, BodySpec::player("P"));
    let npc = BodySpec { speed: 0.0, avoid: false, ..BodySpec::npc("a").id("npc_1") };
    assert_eq!(scenario.bodies[1].0, npc);
    assert_eq!((scenario.seed, scenario.tick_rate, scenario.ticks()), (0, 60, None));
}

#[test]
fn a_prepared_body_is_checked_and_only_so_many_are_taken() {
    let found = errors(&format!("{MAP}[[prepare]]\nradus = 4\n[[prepare]]\nradius = -1"));
    assert!(found[0].ends_with("did you mean `radius`?") && found[1].starts_with("radius = -1"));
    assert_eq!(load(&(MAP.to_owned() + &"[[prepare]]\n".repeat(24))).unwrap().prepared.len(), 24);
    let found = errors(&(MAP.to_owned() + &"[[prepare]]\n".repeat(25)));
    assert_eq!(found, ["[[prepare]]: at most 24 bodies can be prepared; "]);
}

#[test]
fn the_timeline_is_sorted_and_keeps_the_order_of_ties() {
    let input = |time, who| format!("[[input]]\ntime = {time}\ndo = 'stop'\nwho = '{who}'\n");
    let text = [MAP, &input("2", "c"), &input("0.35", "b"), &input("0.35", "a")].concat();
    let timeline = load(&text).unwrap().timeline;
    let fired: Vec<_> = timeline.iter().map(|(tick, input, _)| (*tick, input.who())).collect();
    assert_eq!(fired, [(21, Some(&"b".into())), (21, Some(&"a".into())), (120, Some(&"c".into()))]);
}

#[test]
fn every_mistake_is_reported_in_the_order_of_the_file() {
    let text = format!(
        "durration = 3\n{MAP}[[npc]]\nat = 'a'\nradus = 4\navoid = 'False'\n[[npc]]\nat = 'A'\n\
         [[input]]\ntime = 1\ndo = 'walkto'\nto = 'a'\n[[expect]]\nthat = 'true'\nwhen = 'allways'"
    );
    assert_eq!(
        errors(&text),
        [
            "durration = 3: unknown key `durration`; did you mean `duration`?",
            "radus = 4: unknown key `radus`; did you mean `radius`?",
            "avoid = 'False': expected true or false, found \"False\"; write false, without quotes",
            "at = 'A': unknown place `A`; did you mean `a`?",
            "do = 'walkto': unknown action `walkto`; did you mean `walk_to`?",
            "when = 'allways': unknown `when` `allways`; did you mean `always`?",
        ]
    );
}

#[test]
fn a_common_slip_gets_one_message_that_names_its_cause() {
    for (tables, wanted) in [
        ("[[npc]]\natt = 'a'", "att = 'a': unknown key `att`; did you mean `at`?"),
        ("[[npc]]\nid = 'n'", "[[npc]]: `at` is missing"),
        ("[npc]\nat = 'a'", "in double brackets"),
        ("[[game]]\ngold = 1", "in single brackets"),
        ("duration = 3", "move `duration` to the top"),
        ("file = 'a.tmx'", "not both"),
        ("[player]\nat = 'a'\ncount = 2", "a player is one body"),
        ("[[npc]]\nat = 'a'\nradius = -1", "radius = -1: expected a number from 0.1 to 1024"),
        ("[[npc]]\nat = 'a'\nspeed = nan", "nan: a number must be finite"),
        ("[[npc]]\nat = 'a'\ncount = 2000000", "from 0 to 1000000"),
        ("[[npc]]\nat = 'a'\nfacing = [0, 0]", "expected a direction"),
        ("[[npc]]\nat = 'a'\nflock = 'pack'", "add a [[flock]]"),
        ("[[npc]]\nat = 'a'\nid = 'world'", "reserved"),
        ("[[npc]]\nat = 'a'\nid = 'n'\n[[flock]]\nid = 'n'", "used twice"),
        ("[[npc]]\nat = 'a'\nid = 'n_2'\n[[npc]]\nat = 'a'\nid = 'n'\ncount = 2", "already makes"),
        ("[[npc]]\nat = a", "not valid TOML"),
        ("[[npc]]\nat = “a”", "straight quotes"),
        ("[[npc]]\nat = \"C:\\maps\"", "single quotes"),
        ("[npc]\nat = 'a'\n[npc]", "write each one as `[[npc]]`"),
        ("[game]\nis_night = True", "in lower case"),
        ("[game]\ngold = 9223372036854775808", "does not fit in 64 bits"),
        (&format!("[game{}]", ".a".repeat(100_000)), "nests over 64 levels"),
        ("[[input]]\ntime = 00:01:30\ndo = 'stop'", "a number of seconds"),
        ("[[input]]\ntime = 1\ndo = 'set_tile'\nat = [900, 0]\ntile = '#'", "off the map"),
        ("[[expect]]\nevent = 'died'\nwhen = 'never'", "`count = 0` for never"),
        ("[[expect]]\nthat = 'true'\nbetween = [3, 1]", "write [1, 3]"),
    ] {
        let found = errors(&format!("{MAP}{tables}"));
        assert!(found.iter().any(|each| each.contains(wanted)), "{tables}: {found:?}");
        assert!(found.len() == 1 || tables.starts_with("file"), "{tables}: {found:?}");
    }
}

#[test]
fn a_bad_tile_is_underlined_in_its_row() {
    for text in [&MAP.replace("P.", "P?"), "[map]\nrows = ['###', '#?#']", "map.rows = '.?'"] {
        assert!(errors(text)[0].starts_with("?: unknown tile"), "{:?}", errors(text));
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = format!("{MAP}[[npc]]\nat = 'a'\nbehavior = 'guard'\n");
    let [clean, windows] =
        [&text, &format!("\u{feff}{}", text.replace('\n', "\r\n"))].map(|text| load(text).unwrap());
    assert_eq!((clean.map.grid.rows(), &clean.bodies), (windows.map.grid.rows(), &windows.bodies));
}

#[test]
fn a_body_without_an_id_gets_a_free_one() {
    let npc = |keys| format!("[[npc]]\nat = 'a'\n{keys}\n");
    let text = [MAP, &npc(""), &npc("id = 'npc_1'"), &npc("behaviour = 'cat'")].concat();
    assert_eq!(ids(&load(&text).unwrap()), ["npc_2", "npc_1", "cat_1"]);
}

#[test]
fn the_builder_gives_back_what_it_was_given() {
    let npc = BodySpec { radius: 7.3, ..BodySpec::npc([40.1, 48.0]).id("it's \"n\"\\") }
        .param("route", vec![Value::from("a"), Value::table([("dwell", 2.0.into())])]);
    let input = Input::Send { who: Who::Tag("all".into()), event: "go".into(), data: Value::Nil };
    let builder = Scenario::builder()
        .seed(u64::MAX)
        .rows("####\n#a~#\n####")
        .legend('~', Value::table([("cost", 3.into())]))
        .npc(npc.clone())
        .flock(FlockSpec::new("pack"))
        .input(0.5, input.clone());
    let scenario = builder.clone().build().unwrap();
    assert_eq!((scenario.seed, &scenario.bodies[0].0), (u64::MAX, &npc));
    assert_eq!((scenario.timeline[0].0, &scenario.timeline[0].1), (30, &input));
    assert_eq!(scenario.flocks[0].0, FlockSpec::new("pack"));
    assert!(builder.tick_rate(0).build().unwrap_err().to_string().contains("tick_rate = 0"));
}

#[test]
fn the_schema_has_exactly_the_keys_of_the_reader() {
    let schema: Value =
        serde_json::from_str(include_str!("../../types/scenario.schema.json")).unwrap();
    let part = |name| schema.get("definitions").and_then(|all| all.get(name)).unwrap();
    let agree = |part: &Value, samples: &[(&str, &str)], read: fn(&mut Fields<'_>)| {
        let mut known = BTreeSet::new();
        for (key, value) in samples {
            let table = [(*key, *value)].into_iter().collect();
            let mut fields = Fields::new(&table);
            read(&mut fields);
            known.extend(fields.known().iter().copied());
        }
        let listed = part.get("properties").and_then(Value::as_table).unwrap();
        assert_eq!(listed.iter().map(|(key, _)| key.as_str()).collect::<BTreeSet<_>>(), known);
    };
    let any = [("", "")];
    agree(&schema, &any, |f| _ = TopLevel::read(f));
    agree(part("map"), &[("rows", "."), ("file", "a.tmx")], |f| _ = MapSpec::read(f));
    agree(part("body"), &any, |f| _ = BodySpec::read(f, BodySpec::npc));
    agree(part("prepare"), &any, |f| _ = read_prepared(f));
    agree(part("director"), &any, |f| _ = DirectorSpec::read(f));
    agree(part("flock"), &any, |f| _ = FlockSpec::read(f));
    let actions = || Input::actions().into_iter().map(|(name, _)| name);
    agree(part("input"), &Vec::from_iter(actions().map(|name| ("do", name))), |f| {
        _ = read_timed(f)
    });
    agree(part("expect"), &[("that", ""), ("event", "")], |f| _ = Expectation::read(f, 60, None));

    let choices = |part: &Value, key| part.get("properties")?.get(key)?.get("enum").cloned();
    let list = |names: &[&str]| Some(Value::List(names.iter().map(|n| (*n).into()).collect()));
    assert_eq!(choices(part("input"), "do"), list(&Vec::from_iter(actions())));
    assert_eq!(choices(part("expect"), "when"), list(&expect::WHENS.map(|(name, _)| name)));
    assert_eq!(choices(&schema, "on_script_error"), list(&ON_SCRIPT_ERROR.map(|(name, _)| name)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mangled_scenario_never_panics(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[]\\[{}'\"=.,é\n\\\\#0-9e-]{0,3}"), 1..4),
    ) {
        let mut text = format!(
            "duration = 9\n{MAP}[[npc]]\nid = 'é'\ncount = 2\nat = {{ area = [1, 2, 3, 4] }}\n\
             [[input]]\ntime = 1\ndo = 'spawn'\nnpc = {{ at = [1, 2], facing = 9 }}\n\
             [[expect]]\nevent = 'x'\nbetween = [1, 2]\n"
        );
        for (index, length, insert) in edits {
            let start = text.floor_char_boundary(index.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &insert);
        }
        if let Err(error) = load(&text) {
            prop_assert!(error.to_string().contains("s.toml"), "{}", error);
        }
    }
}
