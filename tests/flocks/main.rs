//! What a game can rely on from a flock, through the library's public API.

mod arriving;
mod capabilities;
mod cornered;
mod cut_off;
mod ground;
mod leaders;
mod long_ways;
mod marching;
mod mistakes;
mod saves;
mod senses;
mod tactics;
mod tight;

use std::ops::Range;

use npcsim::{Error, Event, Input, Scenario, Simulation, Sources, Vec2};

/// The column of the wall that [`Scene::split`] builds.
const WALL: usize = 16;

fn centre(x: usize, y: usize) -> Vec2 {
    Vec2::new(x as f32 * 32.0 + 16.0, y as f32 * 32.0 + 16.0)
}

#[derive(Clone, Copy, Debug)]
struct Pack {
    count: usize,
    radius: u32,
    speed: u32,
    tick_rate: u32,
}

const PACKS: [Pack; 5] = [
    Pack { count: 1, radius: 8, speed: 100, tick_rate: 10 },
    Pack { count: 3, radius: 14, speed: 200, tick_rate: 30 },
    Pack { count: 6, radius: 8, speed: 100, tick_rate: 60 },
    Pack { count: 10, radius: 4, speed: 300, tick_rate: 20 },
    Pack { count: 24, radius: 8, speed: 150, tick_rate: 20 },
];

/// A walled room 19 tiles high, with the flock `pack` in the west and the player in the east.
#[derive(Clone)]
struct Scene {
    rows: Vec<Vec<char>>,
    toml: String,
    sources: Sources,
}

impl Scene {
    /// `flock` holds keys of `[[flock]]`.
    fn new(width: usize, wolves: usize, flock: &str) -> Self {
        let tile = |x, y| if x == 0 || y == 0 || x == width - 1 || y == 18 { '#' } else { '.' };
        let rows = (0..19).map(|y| (0..width).map(|x| tile(x, y)).collect()).collect();
        let toml = format!(
            "[player]\nat = {{ tile = [{}, 9] }}\nhealth = 1e6\n[[flock]]\nid = 'pack'\n{flock}\n\
             [[npc]]\nid = 'wolf'\ncount = {wolves}\nat = {{ tile = [5, 9] }}\nflock = 'pack'\n",
            width - 5
        );
        Self { rows, toml, sources: Sources::new() }
    }

    /// A wall from top to bottom, with other tiles in some rows.
    fn split(mut self, openings: &[(usize, char)]) -> Self {
        self.rows.iter_mut().for_each(|row| row[WALL] = '#');
        openings.iter().for_each(|&(y, tile)| self.rows[y][WALL] = tile);
        self
    }

    fn block(self, xs: Range<usize>, ys: Range<usize>) -> Self {
        self.paint(xs, ys, '#')
    }

    fn paint(mut self, xs: Range<usize>, ys: Range<usize>, tile: char) -> Self {
        self.rows[ys].iter_mut().for_each(|row| row[xs.clone()].fill(tile));
        self
    }

    /// Makes `~` a tile with these keys. It ends the last table.
    fn water(self, keys: &str) -> Self {
        self.and(&format!("[map.legend]\n'~' = {{ {keys} }}"))
    }

    /// A flock of this build, at its tick rate.
    fn of(width: usize, pack: Pack, flock: &str) -> Self {
        let Pack { count, radius, speed, tick_rate } = pack;
        let mut scene = Self::new(width, count, flock);
        scene.toml = format!("tick_rate = {tick_rate}\n{}", scene.toml);
        scene.and(&format!("radius = {radius}\nspeed = {speed}"))
    }

    fn player_at(mut self, at: Vec2) -> Self {
        let old = format!("[player]\nat = {{ tile = [{}, 9] }}", self.rows[0].len() - 5);
        self.toml = self.toml.replace(&old, &format!("[player]\nat = [{}, {}]", at.x, at.y));
        self
    }

    /// Bare keys go to the last table, which at first is the wolves'.
    fn and(mut self, toml: &str) -> Self {
        self.toml = format!("{}{toml}\n", self.toml);
        self
    }

    fn npc(self, id: &str, (x, y): (usize, usize), keys: &str) -> Self {
        self.and(&format!("[[npc]]\nid = '{id}'\nat = {{ tile = [{x}, {y}] }}\n{keys}"))
    }

    fn input(self, time: f64, keys: &str) -> Self {
        self.and(&format!("[[input]]\ntime = {time}\n{keys}"))
    }

    fn script(mut self, name: &str, text: &str) -> Self {
        self.sources = self.sources.with(&format!("scripts/{name}.lua"), text);
        self
    }

    fn scenario(&self) -> Result<Scenario, Error> {
        let rows: Vec<String> = self.rows.iter().map(String::from_iter).collect();
        let toml = format!("{}[map]\nrows = '''\n{}\n'''\n", self.toml, rows.join("\n"));
        Scenario::from_sources(self.sources.clone().with("scene.toml", toml), "scene.toml")
    }

    fn start(&self) -> Run {
        let sim = Simulation::new(&self.scenario().unwrap()).unwrap();
        let events = sim.events().iter().map(|event| (0, event.clone())).collect();
        Run { sim, events, crossings: Vec::new() }
    }

    fn play(&self, seconds: f64) -> Run {
        let mut run = self.start();
        run.until(seconds);
        run
    }
}

const HUNTS: &str = "params = { target = 'player' }";
const CLEVER: &str = "params = { target = 'player', clever = true }";
const SAPPER: &str = "flock = 'pack'\ncapabilities = ['breach']";

struct Run {
    sim: Simulation,
    events: Vec<(u32, Event)>,
    /// The tick and the row of each wolf's step east over the middle of [`WALL`].
    crossings: Vec<(u32, usize)>,
}

impl Run {
    fn step(&mut self, inputs: &[Input]) {
        self.sim.step(inputs).unwrap();
        let (tick, line) = (self.sim.tick(), centre(WALL, 0).x);
        self.events.extend(self.sim.events().iter().map(|event| (tick, event.clone())));
        for wolf in self.sim.bodies().filter(|body| body.group == "wolf") {
            if wolf.previous.x < line && wolf.position.x >= line {
                self.crossings.push((tick, wolf.position.y as usize / 32));
            }
        }
    }

    fn until(&mut self, seconds: f64) -> &mut Self {
        while self.sim.time() < seconds {
            self.step(&[]);
        }
        self
    }

    fn at(&self, id: &str) -> Vec2 {
        self.sim.body(id).unwrap().position
    }

    fn wolves(&self) -> Vec<Vec2> {
        self.sim.bodies().filter(|body| body.group == "wolf").map(|body| body.position).collect()
    }

    fn middle(&self) -> Vec2 {
        let wolves = self.wolves();
        wolves.iter().fold(Vec2::ZERO, |sum, at| sum + *at) / wolves.len() as f32
    }

    fn farthest_from(&self, point: Vec2) -> f32 {
        self.wolves().iter().map(|at| at.distance(point)).fold(0.0, f32::max)
    }

    #[track_caller]
    fn assert_all_reached_the_player(&self) {
        let farthest = self.farthest_from(self.at("player"));
        assert!(farthest < 120.0, "one is {farthest} px away");
    }

    /// Runs on, and says whether the player was hurt meanwhile.
    fn hurts_within(&mut self, seconds: f64) -> bool {
        let before = self.ticks("damaged").len();
        self.until(self.sim.time() + seconds).ticks("damaged").len() > before
    }

    /// Runs on, and says whether every wolf stood still meanwhile.
    fn rests_for(&mut self, seconds: f64) -> bool {
        let (places, end) = (self.wolves(), self.sim.time() + seconds);
        while self.sim.time() < end && self.wolves() == places {
            self.step(&[]);
        }
        self.wolves() == places
    }

    fn crossed_in(&self, row: usize) -> Vec<u32> {
        self.crossings.iter().filter(|(_, at)| *at == row).map(|(tick, _)| *tick).collect()
    }

    fn ticks(&self, name: &str) -> Vec<u32> {
        self.events.iter().filter(|(_, event)| event.name == name).map(|(tick, _)| *tick).collect()
    }

    fn field(&self, who: &str, name: &str, key: &str) -> Vec<String> {
        let matching = self.events.iter().filter(|(_, it)| it.who == who && it.name == name);
        matching.map(|(_, it)| it.data.get(key).unwrap().as_str().unwrap().to_owned()).collect()
    }

    fn states(&self, who: &str) -> Vec<String> {
        self.field(who, "state", "to")
    }
}
