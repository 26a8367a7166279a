//! Why there is no way to a goal.

use serde::{Deserialize, Serialize};

use super::graph::{Graph, SectionId};
use super::survey::Section;
use super::tiles::{Axis, Tiles};
use super::tuning::{GAP_CANDIDATES, SKIN};
use crate::math::Vec2;

/// A gap runs from ground that the body can get to, to ground from which it could get to the goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum NoWay {
    /// There is nowhere at or under the goal where the body could stand.
    NoGround,
    WalledOff,
    TooWide([Vec2; 2]),
    TooHigh([Vec2; 2]),
    TooDeep([Vec2; 2]),
}

impl NoWay {
    /// Blames the shortest gap between two sets of sections that has no wall in it.
    pub(super) fn between(tiles: Tiles<'_>, graph: &Graph, sides: [Vec<SectionId>; 2]) -> Self {
        let [mut near, mut far] = sides.map(|mut ids| {
            ids.sort_unstable();
            Vec::from_iter(ids.into_iter().map(|id| graph.section(id)).filter(|it| !it.is_rung))
        });
        let build = graph.build();
        for _ in 0..2 {
            keep_nearest(&mut near, &far);
            keep_nearest(&mut far, &near);
        }
        let ends = |it: &Section| [it.span.left, it.span.right].map(|x| Vec2::new(x, it.y));
        let facing = |it: &Section, point: Vec2| Vec2::new(it.span.nearest(point.x), it.y);
        let mut gaps = Vec::new();
        for a in near.iter().take(GAP_CANDIDATES) {
            for b in far.iter().take(GAP_CANDIDATES) {
                gaps.extend(ends(a).map(|from| ([from, facing(b, from)], a, b)));
                gaps.extend(ends(b).map(|to| ([facing(a, to), to], a, b)));
            }
        }
        gaps.sort_by_key(|([from, to], ..)| from.distance(*to).to_bits());
        let Some(&([from, to], a, b)) = gaps.iter().find(|(gap, ..)| is_open(tiles, *gap)) else {
            return Self::WalledOff;
        };
        let gap = [a.nearest(from.x), b.nearest(to.x)];
        if from.y - to.y > build.jump_height.max(build.step_height) + SKIN {
            Self::TooHigh(gap)
        } else if to.y - from.y > build.max_drop + SKIN {
            Self::TooDeep(gap)
        } else {
            Self::TooWide(gap)
        }
    }

    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoGround => "no_ground",
            Self::WalledOff => "walled_off",
            Self::TooWide(_) => "too_wide",
            Self::TooHigh(_) => "too_high",
            Self::TooDeep(_) => "too_deep",
        }
    }

    /// Where a body would stand on the near side of the gap, and on the far side.
    pub fn gap(self) -> Option<[Vec2; 2]> {
        match self {
            Self::NoGround | Self::WalledOff => None,
            Self::TooWide(gap) | Self::TooHigh(gap) | Self::TooDeep(gap) => Some(gap),
        }
    }
}

/// Sorts sections by their distance from an even sample of others, and drops the farthest of many.
fn keep_nearest(sections: &mut Vec<&Section>, others: &[&Section]) {
    let centre = |it: &Section| Vec2::new(it.span.middle(), it.y);
    let sample = others.iter().step_by(others.len().div_ceil(GAP_CANDIDATES).max(1));
    sections.sort_by_cached_key(|it| {
        sample.clone().map(|other| centre(it).distance(centre(other)).to_bits()).min()
    });
    sections.truncate((sections.len() / 4).max(GAP_CANDIDATES));
}

/// Whether a point could go straight up from the lower end, and then across to the other.
fn is_open(tiles: Tiles<'_>, [from, to]: [Vec2; 2]) -> bool {
    let (low, high) = if from.y > to.y { (from, to) } else { (to, from) };
    let corner = Vec2::new(low.x, high.y);
    tiles.sweep(low, 0.0, Axis::Down, high.y - low.y) <= high.y + SKIN
        && (tiles.sweep(corner, 0.0, Axis::Across, high.x - low.x) - high.x).abs() <= SKIN
}
