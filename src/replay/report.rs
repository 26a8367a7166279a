//! What the recording of a failed test says about the failure. Its layout is fixed, as that of
//! `format.rs` is.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::frame::FrameKind;
use super::mismatch::Mismatch;
use super::recording::Recording;
use crate::source::Result;
use crate::value::Name;

/// Something wrong or different, and where in the run it shows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Remark {
    pub tick: u32,
    /// The body or the flock that it is about.
    pub who: Option<Name>,
    pub text: String,
}

impl From<&Mismatch> for Remark {
    fn from(Mismatch { tick, body, field, recorded, replayed }: &Mismatch) -> Self {
        let subject = body.as_ref().map(|id| format!(" of `{id}`")).unwrap_or_default();
        let text =
            format!("The runs differ in {field}{subject}\nbefore  {recorded}\nnow     {replayed}");
        Self { tick: *tick, who: body.clone(), text }
    }
}

/// What a stored snapshot says of one body or flock.
#[derive(Serialize, Deserialize)]
pub(crate) struct SnapshotGhost {
    pub who: Name,
    /// The tick on which it entered each.
    pub states: Vec<(u32, Name)>,
    /// The tick after which its states are not known.
    pub until: u32,
    /// Where it was on some ticks, unless the new run has it there too.
    pub places: Vec<(u32, [f64; 2])>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TestReport {
    pub summary: String,
    /// The one to look at first comes first.
    pub remarks: Vec<Remark>,
    /// A whole recording of the run that gave the stored snapshot.
    pub earlier: Option<ByteBuf>,
    /// These stand in for `earlier` when there is none.
    pub ghosts: Vec<SnapshotGhost>,
}

impl Recording {
    /// `None` unless a failed test left it.
    pub(crate) fn test_report(&self) -> Result<Option<TestReport>> {
        self.opening_payload(FrameKind::Report)
    }
}
