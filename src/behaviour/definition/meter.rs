//! A rule for a meter's rate.

use super::blame::Site;
use super::condition::Condition;
use crate::behaviour::conditions::Operand;
use crate::behaviour::params::MeterId;

/// How fast one meter moves, in its whole range a second.
pub(crate) struct MeterRule {
    pub meter: MeterId,
    pub rate: Operand,
    /// With one, `rate` applies while it holds, and `otherwise` while it does not.
    pub when: Option<Condition>,
    pub otherwise: Operand,
    pub site: Option<Site>,
}
