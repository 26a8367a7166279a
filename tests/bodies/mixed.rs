//! Every kind of body, order and change at once, at several tick rates. What always holds must
//! hold, and a save, a checkpoint and a recording must each give the same run.

use npcsim::replay::{Recorder, Recording};

use super::*;

const BODIES: usize = 14;
const SEEDS: u64 = 8;
const SECONDS: u32 = 12;

/// What the test knows of one body.
#[derive(Clone, Copy, Default)]
struct Known {
    is_non_solid: bool,
    passes: bool,
    is_heavy: bool,
    speed: f32,
    /// The most that it may go at until a tick, from a push or from its momentum.
    excess: f32,
    excess_until: u32,
    /// The last tick in which it was put somewhere, grew, or began to collide.
    placed_at: u32,
}

struct Scene {
    luck: Luck,
    known: [Known; BODIES],
    rate: u32,
}

fn id(index: usize) -> String {
    format!("n{index}x")
}

impl Scene {
    fn point(&mut self) -> String {
        format!("[{}, {}]", 40 + self.luck.below(400), 40 + self.luck.below(270))
    }

    fn change(&mut self, tick: u32) -> Input {
        let (index, point) = (self.luck.below(BODIES), self.point());
        let (who, known, luck) = (id(index), &mut self.known[index], &mut self.luck);
        let choice = luck.below(16);
        if choice < 4 {
            known.placed_at = tick;
        }
        match choice {
            0 => call(&who, "teleport", &point),
            1 => set(&who, &format!(r#""radius": {}"#, luck.pick(&[3, 8, 13, 20]))),
            2 => {
                known.is_non_solid = luck.below(3) == 0;
                call(&who, "write", &format!(r#""solid", {}"#, !known.is_non_solid))
            }
            3 => {
                known.passes ^= true;
                set(&who, if known.passes { r#""passes": ["even"]"# } else { r#""passes": []"# })
            }
            4 | 5 => {
                let velocity =
                    Vec2::from_degrees(luck.below(360) as f32) * luck.pick(&[150., 900.]);
                (known.excess, known.excess_until) = (900.0, tick + self.rate / 2 + 1);
                call(&who, "push", &format!("[{}, {}], 0.3", velocity.x, velocity.y))
            }
            6 => {
                if known.is_heavy {
                    (known.excess, known.excess_until) = (900.0, tick + 5 * self.rate);
                }
                known.speed = luck.pick(&[40., 100., 320.]);
                set(&who, &format!(r#""speed": {}"#, known.speed))
            }
            7 => {
                let acceleration = luck.pick(&["80", "600", "false"]);
                known.is_heavy = acceleration != "false";
                set(
                    &who,
                    &format!(r#""acceleration": {acceleration}, "turn_rate": {acceleration}"#),
                )
            }
            8 => call(&who, "move", &luck.below(360).to_string()),
            9 => call(&who, "follow", &format!("{:?}", id((index + 1 + luck.below(5)) % BODIES))),
            10 => call(&who, luck.pick(&["sweep", "face"]), "90, 1"),
            11 => call(&who, "stop", ""),
            _ => call(&who, "go_to", &point),
        }
    }

    fn passes(&self, a: usize, b: usize) -> bool {
        let one_way = |a: usize, b: usize| {
            self.known[a].is_non_solid || (self.known[a].passes && b.is_multiple_of(2))
        };
        one_way(a, b) || one_way(b, a)
    }

    /// `piled_until` has, for each body, the last tick in which it counts as part of a pile.
    fn check(&self, sim: &Simulation, piled_until: &mut [u32; BODIES]) {
        let (tick, bodies) = (sim.tick(), Vec::from_iter(sim.bodies()));
        let is_excused = |index: usize| self.known[index].placed_at == tick;
        let mut now = *piled_until;
        for (a, body) in bodies.iter().enumerate() {
            assert!(
                sim.grid().wall_in_circle(body.position, body.radius - 0.05).is_none(),
                "{tick}: {body:?}"
            );
            let Known { speed, excess, excess_until, .. } = self.known[a];
            let most = if tick <= excess_until { excess } else { speed };
            let travel = body.position.distance(body.previous) * self.rate as f32;
            assert!(travel <= most * 1.001 + 0.1, "{tick}: {travel} px/s by {body:?}");
            for (b, other) in bodies.iter().enumerate().filter(|&(b, _)| b != a) {
                let depth = body.radius + other.radius - body.position.distance(other.position);
                if depth > 0.04 * body.radius.min(other.radius) && !self.passes(a, b) {
                    now[a] = tick + 3;
                    let are_piled = [a, b].iter().all(|&it| tick <= piled_until[it]);
                    let is_slight = depth <= 0.05 * body.radius.min(other.radius);
                    let is_near_placing = (0..BODIES).any(|it| {
                        is_excused(it)
                            && [body, other]
                                .iter()
                                .any(|near| near.position.distance(bodies[it].position) < 60.0)
                    });
                    assert!(
                        is_slight || are_piled || is_near_placing,
                        "{tick}: {body:?} is in {other:?}"
                    );
                }
            }
        }
        *piled_until = now;
    }
}

fn play(seed: u64, rate: u32) {
    println!("seed {seed} at {rate}");
    let mut scene = Scene {
        luck: Luck(seed),
        known: [Known { speed: 100.0, ..Known::default() }; BODIES],
        rate,
    };
    let pillars: Vec<_> =
        (0..14).map(|_| (1 + scene.luck.below(13), 3 + scene.luck.below(7))).collect();
    let mut toml =
        format!("tick_rate = {rate}\n{}", room(15, 11, |x, y| pillars.contains(&(x, y))));
    for index in 0..BODIES {
        toml += &npc(
            &id(index),
            [48. + 28. * index as f32, 60.],
            if index % 2 == 0 { "tags = 'even'" } else { "" },
        );
    }
    let scenario = load(&toml, &[]).unwrap();
    let (mut sim, mut bytes) = (Simulation::new(&scenario).unwrap(), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    let (mut piled_until, mut history, mut middle) = ([0; BODIES], Vec::new(), None);
    for tick in 1..=SECONDS * rate {
        let count = usize::from(scene.luck.below(rate as usize) < 10);
        let inputs: Vec<Input> = (0..count).map(|_| scene.change(tick)).collect();
        recorder.step(&mut sim, &inputs).unwrap();
        scene.check(&sim, &mut piled_until);
        if middle.is_some() {
            history.push((inputs, sim.checksum()));
        } else if tick == SECONDS * rate * 2 / 3 {
            middle = Some((sim.save().unwrap(), sim.checkpoint().unwrap()));
        }
    }
    recorder.finish(&sim).unwrap();
    assert_eq!(Recording::from_bytes(bytes).unwrap().verify().unwrap(), None);

    let (save, checkpoint) = middle.unwrap();
    sim.restore(&checkpoint).unwrap();
    for mut sim in [sim, Simulation::resume(&scenario, &save).unwrap().0] {
        for (inputs, checksum) in &history {
            sim.step(inputs).unwrap();
            assert_eq!(sim.checksum(), *checksum, "at tick {}", sim.tick());
        }
    }
}

#[test]
fn what_always_holds_does_and_the_run_can_be_repeated() {
    for seed in 0..SEEDS {
        play(seed, [10, 30, 60, 144][seed as usize % 4]);
    }
}
