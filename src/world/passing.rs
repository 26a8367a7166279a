//! Keeping motion told of tags, which it needs only once some body has `passes`.

use std::sync::Arc;

use super::components::Labels;
use super::roster::{Actor, Roster};
use super::store::Components;
use crate::motion::Motion;

/// Due when a body is added, or its labels change.
pub(super) fn update(motion: &mut Motion, roster: &Roster, components: &Components, actor: Actor) {
    let labels = |actor: Actor| components.get::<Arc<Labels>>(actor.entity);
    let changed = if motion.has_filters() {
        std::slice::from_ref(&actor)
    } else if labels(actor).is_some_and(|it| !it.passes.is_empty()) {
        roster.all()
    } else {
        return;
    };
    for (slot, labels) in changed.iter().filter_map(|&it| it.slot.zip(labels(it))) {
        motion.set_filter(slot, &labels.tags, &labels.passes);
    }
}
