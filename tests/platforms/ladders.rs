//! Jumping onto ladders, and off them.

use npcsim::BodySpec;

use crate::{Run, climber, jumper, level, standing};

fn acrobats() -> [BodySpec; 2] {
    let body = BodySpec { climbs: true, jump_height: 70.0, ..jumper() };
    [BodySpec { acceleration: Some(400.0), ..body.clone() }, body]
}

#[test]
fn it_jumps_to_a_ladder_that_hangs_over_its_head_or_across_a_pit() {
    let overhead = "\n....b\n..|##\n..|..\n..|..\n..|..\n.....\na....\n#####";
    let across = "\n......b\n....|##\n....|..\n....|..\n....|..\na...|..\n##.....";
    for rows in [overhead, across] {
        for (body, rate) in
            acrobats().into_iter().flat_map(|it| [10, 60, 144].map(|rate| (it.clone(), rate)))
        {
            let mut run = Run::new(level(rows).tick_rate(rate).npc(body));
            assert_eq!(run.walk("b"), "arrived", "{rate} {rows}");
            assert_eq!(run.walk("a"), "arrived", "{rate} {rows}");
        }
        assert_eq!(Run::new(level(rows).npc(climber())).walk("b"), "unreachable");
        assert_eq!(Run::new(level(rows).npc(jumper())).walk("b"), "unreachable");
    }
}

#[test]
fn it_jumps_from_one_ladder_to_the_next_under_a_roof() {
    let rows = "\n##########\n..|..|....\n..|..|...b\n..|..|..##\n..|.......\n..|.......\na.|.......\n###.......";
    for body in acrobats() {
        let mut run = Run::new(level(rows).npc(body));
        assert_eq!(run.kinds(standing(9, 2)).iter().filter(|&&kind| kind == "jump").count(), 2);
        assert_eq!(run.walk("b"), "arrived");
    }
}

#[test]
fn a_long_climb_is_at_an_even_speed() {
    let rows = "\n.b\n|#\n|.\n|.\n|.\n|a\n##";
    let mut run = Run::new(level(rows).npc(climber()));
    run.play(&[], 0.3);
    let track = run.track("b");
    let climbed = track.windows(2).map(|step| step[0].y - step[1].y).filter(|&up| up != 0.0);
    assert_eq!(Vec::from_iter(climbed), [2.0; 80]);
}

#[test]
fn it_crosses_a_wide_ladder_to_the_side_that_leads_on() {
    let rows = "
.b........
###|######
###||.....
###||..a..
###||..###
###||.....";
    let body = npcsim::BodySpec { speed: 180.0, ..climber() };
    assert_eq!(Run::trip(rows, body).count("arrived"), 1);
}

#[test]
fn it_catches_a_ladder_at_the_very_bottom_of_the_map() {
    assert_eq!(Run::trip("..b\n..|\na.|\n#.|", climber()).count("arrived"), 1);
}
