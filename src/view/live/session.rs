//! Paces the game by the wall clock, takes the pages' commands and keeps the pages up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use super::live_run::{LiveRun, Setup};
use super::server::{Server, SocketEvent};
use crate::Simulation;
use crate::map::Cell;
use crate::source::Result;
use crate::value::Value;
use crate::view::batch::{HistoryBatch, PoseFrame};
use crate::view::history::SentCounts;
use crate::view::json::json;

/// Between polls of the scripts for edits. A reload takes two polls. No sleep is longer than this.
const POLL_INTERVAL: Duration = Duration::from_millis(80);

/// Between updates of a page. No screen shows more.
const UPDATE_INTERVAL: Duration = Duration::from_millis(8);

/// A game that is further behind the clock than this slows down, and does not rush to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(100);

/// How long the pages are given to answer that they know play has ended.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// The most messages kept for a page that is slow to take them. The newest stay.
const MOST_MESSAGES: usize = 10;

/// The range of speeds, as multiples of real time.
const SLOWEST: f64 = 0.01;
const FASTEST: f64 = 100.0;

/// What a page sends. live.js has the same list.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PageCommand {
    /// It has taken in the last update.
    Ready,
    Pause(bool),
    Step,
    Speed(f64),
    Door(i32, i32),
    Input(Value),
    Restart,
    /// Plays on from this earlier tick.
    From(u32),
}

/// As `Update` in live.js.
#[derive(Serialize)]
struct PageUpdate<'a> {
    game: u32,
    history: HistoryBatch<'a>,
    present: PoseFrame,
    paused: bool,
    speed: f64,
    error: Option<String>,
    messages: Vec<String>,
}

struct OpenPage {
    updates: UnboundedSender<String>,
    sent: SentCounts,
    /// The number of the game that `sent` counts.
    game: u32,
    /// Those that it has not been sent, since it opened.
    messages: Vec<String>,
    ready: bool,
    outdated: bool,
    updated: Instant,
}

pub(crate) struct Session {
    run: LiveRun,
    pages: BTreeMap<u64, OpenPage>,
    paused: bool,
    speed: f64,
    next_step: Instant,
    next_poll: Instant,
}

impl Session {
    /// Begins the recording. The game runs only while a page is open.
    pub fn new(setup: Setup, sim: Simulation, recording: &Path, paused: bool) -> Result<Self> {
        let run = LiveRun::new(setup, sim, recording)?;
        let now = Instant::now();
        Ok(Self { run, pages: BTreeMap::new(), paused, speed: 1.0, next_step: now, next_poll: now })
    }

    /// Plays until `stopped`, then finishes the recording and returns its path and last tick.
    pub fn run(mut self, server: &Server, stopped: impl Fn() -> bool) -> Result<(PathBuf, u32)> {
        while !stopped() {
            let wait = self.next_deadline().saturating_duration_since(Instant::now());
            let first = server.events.recv_timeout(wait).ok();
            let until = Instant::now() + LONGEST_LAG;
            let more = std::iter::from_fn(|| server.events.try_recv().ok());
            for (page, event) in first.into_iter().chain(more) {
                self.handle_event(page, event)?;
                if Instant::now() > until {
                    break;
                }
            }
            if Instant::now() >= self.next_poll {
                if self.run.reload_if_edited() {
                    self.mark_pages_outdated();
                }
                self.next_poll = Instant::now() + POLL_INTERVAL;
            }
            self.catch_up()?;
            if !self.is_running() {
                let failure = self.run.write_failure();
                self.run.flush()?;
                if self.run.write_failure() != failure {
                    self.mark_pages_outdated();
                }
            }
            self.update_pages();
        }
        let finished = self.run.finish();
        // Dropping a page closes its socket properly, which tells it not to reconnect.
        let mut open: Vec<u64> = self.pages.into_keys().collect();
        let until = Instant::now() + CLOSING_TIME;
        while !open.is_empty()
            && let Some(left) = until.checked_duration_since(Instant::now())
            && let Ok((page, event)) = server.events.recv_timeout(left)
        {
            open.retain(|other| *other != page || !matches!(event, SocketEvent::Closed));
        }
        finished
    }

    fn is_running(&self) -> bool {
        !self.paused && !self.run.is_halted() && !self.pages.is_empty()
    }

    fn next_deadline(&self) -> Instant {
        let waiting = self.pages.values().filter(|page| page.ready && page.outdated);
        let updates = waiting.map(|page| page.updated + UPDATE_INTERVAL);
        updates
            .chain(self.is_running().then_some(self.next_step))
            .fold(self.next_poll, Instant::min)
    }

    fn catch_up(&mut self) -> Result<()> {
        let now = Instant::now();
        let rate = f64::from(self.run.tick_rate()) * self.speed;
        if !self.is_running() || now.saturating_duration_since(self.next_step) > LONGEST_LAG {
            self.next_step = now;
        }
        while self.is_running() && self.next_step <= now && now.elapsed() < UPDATE_INTERVAL {
            self.run.step()?;
            self.next_step += Duration::from_secs_f64(1.0 / rate);
            self.mark_pages_outdated();
        }
        Ok(())
    }

    fn handle_event(&mut self, page: u64, event: SocketEvent) -> Result<()> {
        match event {
            SocketEvent::Opened(updates) => {
                self.next_step = Instant::now();
                let opened = OpenPage {
                    updates,
                    sent: SentCounts::default(),
                    game: self.run.game_number(),
                    messages: Vec::new(),
                    ready: true,
                    outdated: true,
                    updated: self.next_step,
                };
                self.pages.insert(page, opened);
            }
            SocketEvent::Closed => drop(self.pages.remove(&page)),
            SocketEvent::Received(text) => match serde_json::from_str(&text) {
                Ok(command) => self.handle_command(page, command)?,
                Err(error) => {
                    self.run.show_message(format!("that is not a command: {error}"));
                    self.mark_pages_outdated();
                }
            },
        }
        Ok(())
    }

    fn handle_command(&mut self, page: u64, command: PageCommand) -> Result<()> {
        match command {
            PageCommand::Ready => {
                self.pages.entry(page).and_modify(|page| page.ready = true);
                return Ok(());
            }
            PageCommand::Pause(false) => self.play(),
            PageCommand::Restart => self.run.restart(),
            PageCommand::From(tick) => {
                self.run.play_from(tick);
                self.play();
            }
            PageCommand::Pause(true) => self.pause(),
            PageCommand::Step => {
                self.run.step()?;
                self.pause();
            }
            PageCommand::Speed(speed) => {
                self.speed = speed.clamp(SLOWEST, FASTEST);
                self.next_step = Instant::now();
            }
            PageCommand::Door(x, y) => self.run.toggle_door(Cell::new(x, y)),
            PageCommand::Input(input) => self.run.queue(&input),
        }
        self.mark_pages_outdated();
        Ok(())
    }

    fn play(&mut self) {
        self.paused = false;
        self.run.retry();
        self.next_step = Instant::now();
    }

    fn pause(&mut self) {
        self.paused = true;
        self.run.keep_current_tick();
    }

    fn mark_pages_outdated(&mut self) {
        self.pages.values_mut().for_each(|page| page.outdated = true);
    }

    fn update_pages(&mut self) {
        let (paused, speed, messages) = (!self.is_running(), self.speed, self.run.take_messages());
        for page in self.pages.values_mut() {
            page.messages.extend(messages.iter().cloned());
            page.messages.dedup();
            page.messages.drain(..page.messages.len().saturating_sub(MOST_MESSAGES));
            if page.ready && page.outdated && page.updated.elapsed() >= UPDATE_INTERVAL {
                if page.game != self.run.game_number() {
                    (page.game, page.sent) = (self.run.game_number(), SentCounts::default());
                }
                let (error, messages) = (self.run.error(), std::mem::take(&mut page.messages));
                let (history, present) = self.run.news(&mut page.sent);
                let update = json(&PageUpdate {
                    game: page.game,
                    history,
                    present,
                    paused,
                    speed,
                    error,
                    messages,
                });
                // This fails only for a closed page, whose `SocketEvent::Closed` is already queued.
                let _ = page.updates.send(update);
                page.ready = false;
                page.outdated = false;
                page.updated = Instant::now();
            }
        }
    }
}
