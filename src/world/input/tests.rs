//! Every input comes back whole from its table, and a host's bad numbers are refused.

use super::*;
use crate::map::{Map, Place};
use crate::math::{Rect, Vec2};
use crate::value::Value;

fn samples() -> Vec<Input> {
    let (who, at) = (|| Who::Tag("guards".into()), || Place::from("a"));
    let area = Place::Area(Rect { min: Vec2::new(0.1, -7.3), max: Vec2::new(55.7, 0.003) });
    let npc = BodySpec { count: Some(3), tags: vec!["rat".into()], ..BodySpec::npc(area) };
    vec![
        Input::WalkTo { who: Who::Player, to: Place::Tile(1, 2) },
        Input::Move { who: "guard".into(), direction: Vec2::new(0.1, -0.7) },
        Input::Stop { who: who() },
        Input::Jump { who: who(), speed: None },
        Input::Drop { who: who() },
        Input::Teleport { who: who(), to: at() },
        Input::Report { who: who(), at: Vec2::new(1.1, 2.2) },
        Input::Set { who: who(), params: [("hostile", true)].into_iter().collect() },
        Input::SetBody {
            who: who(),
            body: [("speed", 40)].into_iter().collect(),
            params: Default::default(),
        },
        Input::Send { who: who(), event: "go".into(), data: Value::Nil },
        Input::Damage { who: who(), amount: 0.1, data: crate::Value::Nil },
        Input::SetTile { at: at(), tile: "+".into() },
        Input::Noise { at: at(), range: 99.9, data: crate::Value::Nil },
        Input::Spawn { npc: Box::new(npc) },
        Input::Despawn { who: who() },
    ]
}

#[test]
fn every_input_comes_back_from_its_table() {
    let map = Map::from_ascii(".a", 32.0).unwrap();
    assert_eq!(samples().len(), Input::READERS.len());
    for input in samples() {
        assert_eq!(input.check(&map), Ok(()));
        assert_eq!(Input::from_value(&input.to_value()), Ok(input));
    }
}

#[test]
fn what_a_recording_could_not_hold_is_refused() {
    let map = Map::from_ascii(".a", 32.0).unwrap();
    let deep = (0..100).fold(Value::Nil, |inner, _| Value::List(vec![inner]));
    for input in [
        Input::Move { who: Who::Player, direction: Vec2::new(f32::NAN, 0.0) },
        Input::WalkTo { who: Who::Player, to: [f32::INFINITY, 0.0].into() },
        Input::Damage { who: Who::Player, amount: f64::NAN, data: crate::Value::Nil },
        Input::Set { who: Who::Player, params: [("x", f64::NAN)].into_iter().collect() },
        Input::Send { who: Who::Player, event: "go".into(), data: deep },
        Input::Stop { who: "".into() },
    ] {
        assert!(input.check(&map).is_err(), "{input:?}");
    }
}

#[test]
fn a_facing_covers_an_eighth_of_a_turn() {
    let names = ["right", "down_right", "down", "down_left", "left", "up_left", "up", "up_right"];
    for (eighth, name) in names.into_iter().enumerate() {
        let facing = Facing::from_name(name).unwrap();
        assert_eq!((facing.name(), Facing::of(facing.direction())), (name, facing));
        for off in [-22.0, 22.0] {
            assert_eq!(Facing::of(Vec2::from_degrees(eighth as f32 * 45.0 + off) * 9.0), facing);
        }
    }
}
