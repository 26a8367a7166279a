//! Watchdogs: they notice an NPC that is going wrong without any error. Their events reach only
//! the host, so they change nothing in a run.

mod flicker;
mod stall;

use crate::save::WatchdogsRecord;
use flicker::FlickerWatchdog;
use stall::StallWatchdog;

pub(crate) const FLICKERED: &str = "flickered";
pub(crate) const STALLED: &str = "stalled";

#[derive(Clone, Default)]
pub(crate) struct Watchdogs {
    pub(super) flicker: FlickerWatchdog,
    pub(super) stall: StallWatchdog,
}

impl Watchdogs {
    pub(super) fn record(&self) -> WatchdogsRecord {
        let (switches, flickering) = self.flicker.record();
        WatchdogsRecord { switches, flickering, movers: self.stall.record() }
    }

    pub(super) fn restore(record: &WatchdogsRecord) -> Self {
        Self {
            flicker: FlickerWatchdog::restore(&record.switches, &record.flickering),
            stall: StallWatchdog::restore(&record.movers),
        }
    }
}
