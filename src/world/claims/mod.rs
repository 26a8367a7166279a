//! Who holds each chair, counter or turn to attack, who waits for one, and where they stand.

mod ledger;
mod line;
mod queues;
mod record;
mod seats;

pub(crate) use self::ledger::{Claim, Claims};
pub(crate) use self::line::{LONGEST_LINE, Line, way_by_link};
pub(crate) use self::queues::{Ticket, Waiter};
pub(crate) use self::seats::{Seat, Wanted};
