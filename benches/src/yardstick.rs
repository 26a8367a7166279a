//! The unit of speed: `dodgy_2d` moving a roaming crowd, with no scripts, paths or senses.
//!
//! Its own `Simulator` compares every pair of bodies, so it is given a uniform grid here, and the
//! leanest settings with which a crowd still works.

use std::borrow::Cow;
use std::time::Instant;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

/// Pixels within which a body has neighbours, and how many of the nearest count.
const RANGE: f32 = 22.0;
const NEIGHBOURS: usize = 4;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 0.1, obstacle_time_horizon: 0.1 };

const TILE: f32 = 32.0;
const RADIUS: f32 = 8.0;
const SPEED: f32 = 100.0;
const DT: f32 = 1.0 / 60.0;

/// Bodies that walk between random tiles of an open square, one for every four tiles.
pub struct Roamers {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    velocities: Vec<Vec2>,
    tiles: u64,
    luck: u64,
    columns: usize,
    /// Bodies by bucket, and where each bucket starts among them.
    sorted: Vec<u32>,
    starts: Vec<u32>,
}

impl Roamers {
    /// Each on a tile of its own.
    pub fn new(count: usize) -> Self {
        let tiles = (4 * count as u64).isqrt() + 1;
        let columns = (tiles as f32 * TILE / RANGE) as usize + 3;
        let mut all = Self {
            agents: Vec::new(),
            goals: Vec::new(),
            velocities: vec![Vec2::ZERO; count],
            tiles,
            luck: 1,
            columns,
            sorted: vec![0; count],
            starts: vec![0; columns * columns + 2],
        };
        let mut free: Vec<u64> = (0..tiles * tiles).collect();
        for _ in 0..count {
            let taken = all.below(free.len() as u64) as usize;
            let (position, velocity) = (all.centre(free.swap_remove(taken)), Vec2::ZERO);
            all.agents.push(Agent {
                position,
                velocity,
                radius: RADIUS,
                avoidance_responsibility: 1.0,
            });
            let goal = all.anywhere();
            all.goals.push(goal);
        }
        all
    }

    /// One tick.
    pub fn step(&mut self) {
        self.sort();
        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        for &i in &self.sorted {
            let me = &self.agents[i as usize];
            let middle = self.bucket(me.position);
            near.clear();
            for row in [middle - self.columns, middle, middle + self.columns] {
                for &j in &self.sorted[self.starts[row - 1] as usize..self.starts[row + 2] as usize]
                {
                    let square = me.position.distance_squared(self.agents[j as usize].position);
                    if square < RANGE * RANGE && j != i {
                        near.push((square, j as usize));
                    }
                }
            }
            near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            neighbours.clear();
            neighbours
                .extend(near.iter().take(NEIGHBOURS).map(|&(_, j)| Cow::Borrowed(&self.agents[j])));
            let wish = ((self.goals[i as usize] - me.position) / DT).clamp_length_max(SPEED);
            self.velocities[i as usize] =
                me.compute_avoiding_velocity(&neighbours, &[], wish, SPEED, DT, &OPTIONS);
        }
        for i in 0..self.agents.len() {
            let agent = &mut self.agents[i];
            agent.velocity = self.velocities[i];
            agent.position += agent.velocity * DT;
            if agent.position.distance_squared(self.goals[i]) < 1.0 {
                self.goals[i] = self.anywhere();
            }
        }
    }

    fn sort(&mut self) {
        self.starts.fill(0);
        for agent in &self.agents {
            let bucket = self.bucket(agent.position);
            self.starts[bucket + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for (agent, i) in self.agents.iter().zip(0..) {
            let next = self.bucket(agent.position) + 1;
            self.sorted[self.starts[next] as usize] = i;
            self.starts[next] += 1;
        }
    }

    /// A rim of empty buckets lets every body read all eight around its own.
    fn bucket(&self, at: Vec2) -> usize {
        let [x, y] = (at / RANGE).to_array().map(|part| (part as usize).min(self.columns - 3) + 1);
        y * self.columns + x
    }

    fn centre(&self, tile: u64) -> Vec2 {
        (Vec2::new((tile % self.tiles) as f32, (tile / self.tiles) as f32) + 0.5) * TILE
    }

    fn anywhere(&mut self) -> Vec2 {
        let tile = self.below(self.tiles * self.tiles);
        self.centre(tile)
    }

    /// Knuth's 64-bit linear congruential generator.
    fn below(&mut self, count: u64) -> u64 {
        self.luck = self
            .luck
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((self.luck >> 32) * count) >> 32
    }
}

/// Nanoseconds for each body and tick, as a mean over the first `ticks` ticks.
pub fn nanoseconds_each(bodies: usize, ticks: u32) -> f64 {
    let mut roamers = Roamers::new(bodies);
    let start = Instant::now();
    (0..ticks).for_each(|_| roamers.step());
    start.elapsed().as_secs_f64() * 1e9 / bodies as f64 / f64::from(ticks)
}

/// One unit: the cost of each of 10,000 bodies over ten seconds of game time, in nanoseconds.
pub fn unit() -> f64 {
    nanoseconds_each(10_000, 600)
}
