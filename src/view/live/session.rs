//! Paces the game by the wall clock, takes the pages' commands and keeps the pages up to date.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use super::game::Game;
use super::server::{News, Server};
use crate::Simulation;
use crate::map::Cell;
use crate::source::Result;
use crate::value::Value;
use crate::view::batch::{Batch, Sent};
use crate::view::events::json;
use crate::view::film::Frame;

/// Between looks at the scripts. A reload takes two looks, and this is the longest sleep.
const LOOK_INTERVAL: Duration = Duration::from_millis(80);

/// Between updates of a page. No screen shows more.
const UPDATE_INTERVAL: Duration = Duration::from_millis(8);

/// A game that is further behind the clock than this slows down, and does not rush to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(100);

const SLOWEST: f64 = 0.01;
const FASTEST: f64 = 100.0;

/// What a page sends. live.js has the same list.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    /// It has taken in the last update.
    Ready,
    Pause(bool),
    Step,
    Speed(f64),
    Door(i32, i32),
    Input(Value),
}

#[derive(Serialize)]
struct Update<'a> {
    film: Batch<'a>,
    present: Frame,
    paused: bool,
    error: Option<String>,
    message: &'a (u32, String),
}

struct Page {
    updates: UnboundedSender<String>,
    sent: Sent,
    ready: bool,
    outdated: bool,
    updated: Instant,
}

pub(crate) struct Session {
    game: Game,
    pages: BTreeMap<u64, Page>,
    paused: bool,
    speed: f64,
    next_step: Instant,
    next_look: Instant,
}

impl Session {
    /// Begins the recording. The game runs only while a page is open.
    pub fn new(title: &str, sim: Simulation, recording: &Path, paused: bool) -> Result<Self> {
        let (game, now) = (Game::new(title, sim, recording)?, Instant::now());
        Ok(Self {
            game,
            pages: BTreeMap::new(),
            paused,
            speed: 1.0,
            next_step: now,
            next_look: now,
        })
    }

    /// Plays until `stopped`, then finishes the recording and returns its last tick.
    pub fn run(mut self, server: &Server, stopped: impl Fn() -> bool) -> Result<u32> {
        while !stopped() {
            let wait = self.next_deadline().saturating_duration_since(Instant::now());
            let first = server.news.recv_timeout(wait).ok();
            let until = Instant::now() + LONGEST_LAG;
            let more = std::iter::from_fn(|| server.news.try_recv().ok());
            for (page, news) in first.into_iter().chain(more) {
                self.hear(page, news)?;
                if Instant::now() > until {
                    break;
                }
            }
            if Instant::now() >= self.next_look {
                if self.game.look_for_edits() {
                    self.outdate();
                }
                self.next_look = Instant::now() + LOOK_INTERVAL;
            }
            self.catch_up()?;
            self.update_pages();
        }
        self.game.finish()
    }

    fn is_running(&self) -> bool {
        !self.paused && !self.game.halted() && !self.pages.is_empty()
    }

    fn next_deadline(&self) -> Instant {
        let waiting = self.pages.values().filter(|page| page.ready && page.outdated);
        let updates = waiting.map(|page| page.updated + UPDATE_INTERVAL);
        updates
            .chain(self.is_running().then_some(self.next_step))
            .fold(self.next_look, Instant::min)
    }

    fn catch_up(&mut self) -> Result<()> {
        let now = Instant::now();
        let rate = f64::from(self.game.sim.scenario().tick_rate) * self.speed;
        if !self.is_running() || now.saturating_duration_since(self.next_step) > LONGEST_LAG {
            self.next_step = now;
        }
        while self.is_running() && self.next_step <= now && now.elapsed() < UPDATE_INTERVAL {
            self.game.step()?;
            self.next_step += Duration::from_secs_f64(1.0 / rate);
            self.outdate();
        }
        Ok(())
    }

    fn hear(&mut self, page: u64, news: News) -> Result<()> {
        match news {
            News::Joined(updates) => {
                let (sent, updated) = (Sent::default(), Instant::now());
                self.pages
                    .insert(page, Page { updates, sent, ready: true, outdated: true, updated });
                self.next_step = updated;
            }
            News::Left => drop(self.pages.remove(&page)),
            News::Said(text) => match serde_json::from_str(&text) {
                Ok(command) => self.obey(page, command)?,
                Err(error) => {
                    self.game.say(format!("that is not a command: {error}"));
                    self.outdate();
                }
            },
        }
        Ok(())
    }

    fn obey(&mut self, page: u64, command: Command) -> Result<()> {
        match command {
            Command::Ready => {
                self.pages.entry(page).and_modify(|page| page.ready = true);
                return Ok(());
            }
            Command::Pause(false) => (self.paused, self.next_step) = (false, Instant::now()),
            Command::Pause(true) => self.pause(),
            Command::Step => {
                self.game.step()?;
                self.pause();
            }
            Command::Speed(speed) => {
                (self.speed, self.next_step) = (speed.clamp(SLOWEST, FASTEST), Instant::now());
            }
            Command::Door(x, y) => self.game.toggle_door(Cell::new(x, y)),
            Command::Input(input) => self.game.queue(&input),
        }
        self.outdate();
        Ok(())
    }

    fn pause(&mut self) {
        self.paused = true;
        self.game.film.add_still(&self.game.sim);
    }

    fn outdate(&mut self) {
        self.pages.values_mut().for_each(|page| page.outdated = true);
    }

    fn update_pages(&mut self) {
        let paused = !self.is_running();
        for page in self.pages.values_mut() {
            if page.ready && page.outdated && page.updated.elapsed() >= UPDATE_INTERVAL {
                let present = self.game.film.present(&self.game.sim);
                let film = Batch::of(&self.game.film, &mut page.sent);
                let (error, message) = (self.game.error(), &self.game.message);
                // This fails only for a page that has gone, and word of that is on its way.
                let _ = page.updates.send(json(&Update { film, present, paused, error, message }));
                (page.ready, page.outdated, page.updated) = (false, false, Instant::now());
            }
        }
    }
}
