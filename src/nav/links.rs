//! The links of a grid, which may be added and removed at any time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::map::Link;

/// Names a link of a [`NavGrid`](super::NavGrid). They count up from 1, and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Links {
    /// A checkpoint shares it.
    all: Arc<BTreeMap<LinkId, Link>>,
    last_id: u32,
}

impl Links {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (LinkId, Link)> + '_ {
        self.all.iter().map(|(&id, &link)| (id, link))
    }

    pub fn get(&self, id: LinkId) -> Option<Link> {
        self.all.get(&id).copied()
    }

    /// The highest id so far, or 0.
    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn new(links: impl Iterator<Item = (LinkId, Link)>, last_id: u32) -> Self {
        let all: BTreeMap<_, _> = links.collect();
        let last_id = all.keys().last().map_or(0, |id| id.0).max(last_id);
        Self { all: Arc::new(all), last_id }
    }

    /// `None` once the ids have run out.
    pub fn add(&mut self, link: Link) -> Option<LinkId> {
        self.last_id = self.last_id.checked_add(1)?;
        Arc::make_mut(&mut self.all).insert(LinkId(self.last_id), link);
        Some(LinkId(self.last_id))
    }

    pub fn remove(&mut self, id: LinkId) -> Option<Link> {
        self.get(id).and_then(|_| Arc::make_mut(&mut self.all).remove(&id))
    }

    /// Whether one is a clone of the other, and neither has changed since.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.all, &other.all)
    }

    /// Those that `other` lacks.
    pub fn beyond(&self, other: &Self) -> Vec<Link> {
        if Arc::ptr_eq(&self.all, &other.all) {
            return Vec::new();
        }
        self.iter().filter(|&(id, link)| other.get(id) != Some(link)).map(|it| it.1).collect()
    }
}
