//! Prints how soon and how smoothly crowds arrive, in the scenes of docs/movement.md.
//!
//! Nothing is timed, so it is the same on every machine. Its arguments, if any, are the number of
//! seeds and words that a scene's name must have one of.

use std::f32::consts::TAU;
use std::fmt::Write;

use npcsim::{Result, Scenario, Simulation, Sources, Vec2};

const SEEDS: u64 = 20;
const RATE: f32 = 60.0;
const MOST_TICKS: u32 = 6000;

const WALKER: &str = r#"
return {
  params = { goal = { 0, 0 } },
  initial = "walk",
  states = { walk = { enter = function(npc) npc:go_to(npc.params.goal) end } },
}
"#;

/// A map and its walkers, as they are drawn from a seed.
struct Scene {
    luck: u64,
    rows: String,
    npcs: String,
    count: usize,
}

fn tile(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32 + 0.5, y as f32 + 0.5) * 32.0
}

fn block(columns: i32, rows: i32) -> impl Iterator<Item = (i32, i32)> {
    (0..columns).flat_map(move |x| (0..rows).map(move |y| (x, y)))
}

impl Scene {
    /// From 0 up to, but not including, `count`.
    fn below(&mut self, count: i32) -> i32 {
        self.luck = self.luck.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x9e37_79b9);
        (((self.luck >> 32) * count as u64) >> 32) as i32
    }

    fn room(&mut self, width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) {
        for (y, x) in block(height, width) {
            let is_edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            self.rows.push(if is_edge || is_wall(x, y) { '#' } else { '.' });
            self.rows.extend((x == width - 1).then_some('\n'));
        }
    }

    /// It starts within half a pixel of `from`.
    fn walker(&mut self, from: Vec2, to: Vec2, (radius, speed): (i32, i32)) {
        let [x, y] = [from.x, from.y].map(|at| at + self.below(1000) as f32 / 1000.0 - 0.5);
        self.count += 1;
        _ = writeln!(
            self.npcs,
            "[[npc]]\nid = 'n{}x'\nat = [{x}, {y}]\nradius = {radius}\nspeed = {speed}\n\
             behaviour = 'walker'\nparams = {{ goal = [{}, {}] }}",
            self.count, to.x, to.y
        );
    }

    fn two_rooms(&mut self, length: i32, width: i32) {
        let is_wall = |x, y| (16..16 + length).contains(&x) && !(8..8 + width).contains(&y);
        self.room(32 + length, 17, is_wall);
    }

    fn circle(&mut self) {
        self.room(80, 80, |_, _| false);
        for index in 0..250 {
            let spoke = Vec2::from_degrees((TAU * index as f32 / 250.0).to_degrees()) * 1024.0;
            let middle = Vec2::new(1280.0, 1280.0);
            self.walker(middle + spoke, middle - spoke, (8, 100));
        }
    }

    fn door(&mut self) {
        self.two_rooms(1, 1);
        for (x, y) in block(10, 10) {
            self.walker(tile(4 + x, 3 + y), tile(20 + x, 3 + y), (8, 100));
        }
    }

    fn counterflow(&mut self, (length, width): (i32, i32), columns: i32, radius: i32) {
        self.two_rooms(length, width);
        for (x, y) in block(columns, 5) {
            self.walker(tile(10 + x, 6 + y), tile(24 + length + x, 6 + y), (radius, 100));
        }
        for (x, y) in block(columns, 5) {
            self.walker(tile(21 + length - x, 6 + y), tile(7 - x, 6 + y), (radius, 100));
        }
    }

    fn nine_rooms(&mut self) {
        let mut flipped = Vec::new();
        for (x, y) in block(3, 3).map(|(x, y)| (9 * x, 9 * y)) {
            flipped.push((x + 3 + self.below(4), y + 3 + self.below(4)));
            flipped.extend([(x, y + 2 + self.below(6)), (x + 2 + self.below(6), y)]);
        }
        self.room(28, 28, |x, y| (x % 9 == 0 || y % 9 == 0) != flipped.contains(&(x, y)));
        let is_inner = |at: i32| (2..8).contains(&(at % 9));
        let free = block(27, 27).filter(|it| is_inner(it.0) && is_inner(it.1));
        let free: Vec<_> = free.filter(|it| !flipped.contains(it)).collect();
        let mut ends = [free.clone(), free];
        for _ in 0..60 {
            let [from, to] = ends.each_mut().map(|places| {
                let (x, y) = places.swap_remove(self.below(places.len() as i32) as usize);
                tile(x, y)
            });
            let radius = [6, 8, 10, 13][self.below(4) as usize];
            let speed = [70, 100, 145][self.below(3) as usize];
            self.walker(from, to, (radius, speed));
        }
    }

    fn one_goal(&mut self) {
        self.room(30, 20, |_, _| false);
        (0..50).for_each(|i| self.walker(tile(2 + i % 7, 2 + i / 7), tile(20, 10), (8, 100)));
    }

    /// The ticks until the last has arrived, and the mean change of velocity in a tick, in px/s.
    fn measure(&self) -> Result<(f32, f32)> {
        let toml = format!("[map]\nrows = '''\n{}'''\n{}", self.rows, self.npcs);
        let sources = Sources::new().with("scripts/walker.lua", WALKER).with("scene.toml", toml);
        let mut sim = Simulation::new(&Scenario::from_sources(sources, "scene.toml")?)?;
        let (mut strides, mut shaken, mut arrived) = (vec![Vec2::ZERO; self.count], 0.0, 0);
        while arrived < self.count && sim.tick() < MOST_TICKS {
            sim.step(&[])?;
            arrived += sim.events().iter().filter(|event| event.name == "arrived").count();
            for (body, last) in sim.bodies().zip(&mut strides) {
                let stride = body.position - body.previous;
                shaken += f64::from(std::mem::replace(last, stride).distance(stride) * RATE);
            }
        }
        let ticks = sim.tick() as f32;
        Ok((ticks, shaken as f32 / ticks / self.count as f32))
    }
}

type Build = fn(&mut Scene);

const SCENES: [(&str, Build); 7] = [
    ("250 on a circle cross to the far side", Scene::circle),
    ("100 through a door one tile wide", Scene::door),
    ("20 against 20 in a corridor two tiles wide", |it| it.counterflow((10, 2), 4, 8)),
    ("20 against 20 at a door one tile wide", |it| it.counterflow((1, 1), 4, 8)),
    ("5 against 5, of radius 10, in a lane one tile wide", |it| it.counterflow((10, 1), 1, 10)),
    ("60 of mixed sizes and speeds in nine rooms", Scene::nine_rooms),
    ("50 to one goal", Scene::one_goal),
];

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let seeds = arguments.next().and_then(|it| it.parse().ok()).unwrap_or(SEEDS).max(1);
    let words: Vec<String> = arguments.collect();
    println!("| scene | ticks | jitter, px/s |\n|---|---|---|");
    for (name, build) in SCENES {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            let measure = |luck| {
                let mut scene = Scene { luck, rows: String::new(), npcs: String::new(), count: 0 };
                build(&mut scene);
                scene.measure()
            };
            let (ticks, jitters) = (1..=seeds).map(measure).collect::<Result<_>>()?;
            println!("| {name} | {:.0} | {:.2} |", median(ticks), median(jitters));
        }
    }
    Ok(())
}
