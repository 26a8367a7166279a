//! Tiles, bodies and keys come and go at random. What is gone, or was rolled back, leaves nothing
//! behind that a result depends on.

use npcsim::{Input, Simulation};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::CASES;

const TICKS: u32 = 240;

struct Changes(ChaCha8Rng);

impl Changes {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, list: Value) -> Value {
        list[self.below(list.as_array().unwrap().len())].clone()
    }

    /// To a body, or to the map beside it.
    fn next(&mut self, sim: &Simulation) -> Input {
        let body = sim.bodies().nth(self.below(sim.bodies().len())).unwrap();
        let at = [body.position.x, body.position.y];
        let near = at.map(|it| it + self.below(129) as f32 - 64.0);
        let tile = self.pick(json!([".", ".", "#", "+", { "pace": 0.4 }, { "pace": 2 },
            { "cost": 3 }, { "opaque": true }, { "end_only": true }]));
        let mut keys = self.pick(json!([{ "solid": false }, { "solid": true }, { "radius": 20 },
            { "radius": 6 }, { "speed": 400 }, { "acceleration": 200 }, { "passes": ["new"] }]));
        let input = match self.below(7) {
            0 | 1 => json!({ "do": "set_tile", "at": near, "tile": tile }),
            2 => json!({ "do": "set", "who": body.id, "body": keys }),
            3 => json!({ "do": "walk_to", "who": body.id, "to": near }),
            4 => json!({ "do": "despawn", "who": { "tag": "new" } }),
            _ => {
                (keys["at"], keys["tags"]) = (json!(at), json!(["new"]));
                json!({ "do": "spawn", "npc": keys })
            }
        };
        serde_json::from_value(input).unwrap()
    }
}

#[test]
fn a_changing_run_is_the_same_when_resumed_and_when_rolled_back() {
    for (case, seed) in CASES.iter().zip(0..).filter(|(case, _)| case.name.starts_with("scenarios"))
    {
        let (scenario, mut changes) = (case.scenario(), Changes(ChaCha8Rng::seed_from_u64(seed)));
        let [mut straight, mut resumed, mut rolled] =
            [(); 3].map(|()| Simulation::new(&scenario).unwrap());
        for tick in 0..TICKS {
            let mut inputs = Vec::new();
            if tick % 6 == 0 {
                // Those that are refused are left out, and of the rest half are only mispredicted.
                let (checkpoint, input) = (rolled.checkpoint().unwrap(), changes.next(&straight));
                let fits = rolled.step(std::slice::from_ref(&input)).is_ok();
                rolled.restore(&checkpoint).unwrap();
                inputs.extend((fits && changes.below(2) == 0).then_some(input));
            }
            if changes.below(20) == 0 {
                resumed = Simulation::resume(&scenario, &resumed.save().unwrap()).unwrap().0;
            }
            let sums = [&mut straight, &mut resumed, &mut rolled].map(|sim| {
                sim.step(&inputs).unwrap();
                sim.checksum()
            });
            assert_eq!(sums, [sums[0]; 3], "{} at tick {tick}", case.name);
        }
    }
}
