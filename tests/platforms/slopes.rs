//! Slopes drawn as collision shapes in Tiled.

use npcsim::{Scenario, Sources, Vec2};

use crate::Run;

const HILL: &str = "<map orientation='orthogonal' width='8' height='5' tilewidth='32' tileheight='32'>
<tileset firstgid='1' name='t' tilewidth='32' tileheight='32' tilecount='2' columns='2'>
<tile id='0'><objectgroup><object width='32' height='32'/></objectgroup></tile>
<tile id='1'><objectgroup><object y='32'><polygon points='0,0 32,0 32,-32'/></object></objectgroup></tile>
</tileset>
<layer name='ground' width='8' height='5'><data encoding='csv'>
0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,
0,0,0,0,2,1,1,1,
0,0,0,2,1,1,1,1,
1,1,1,1,1,1,1,1
</data></layer></map>";

#[test]
fn a_slope_is_walked_up_and_down_at_an_even_speed() {
    for rate in [20, 60] {
        let toml = format!(
            "gravity = 900\ntick_rate = {rate}\nmap = {{ file = 'hill.tmx', cell_size = 4 }}\n\
             [[npc]]\nid = 'n'\nat = [20, 120]\nspeed = 100\nstep_height = 8\nbehaviour = 'inert'"
        );
        let sources = Sources::new()
            .with("s.toml", toml)
            .with("hill.tmx", HILL)
            .with("inert.lua", "return { states = { only = {} } }");
        let mut run = Run::of(&Scenario::from_sources(sources, "s.toml").unwrap());
        run.play(&[], 0.5);
        for goal in [Vec2::new(230.0, 56.0), Vec2::new(20.0, 120.0)] {
            let track = run.track(goal);
            assert!(run.at("n").distance(goal) < 0.1, "{:?}", run.at("n"));
            assert_eq!((run.count("jumped"), run.count("landed")), (0, 0));
            let speeds: Vec<f32> =
                track.windows(2).map(|pair| (pair[1].x - pair[0].x).abs() * rate as f32).collect();
            let between_ends = &speeds[1..speeds.len() - 1];
            assert!(between_ends.iter().all(|speed| (speed - 100.0).abs() < 0.1), "{speeds:?}");
        }
    }
}
