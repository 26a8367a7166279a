//! The other bodies that a flight must keep clear of.

use super::span::Span;
use crate::math::Vec2;

/// A circle that a body's centre must stay out of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub at: Vec2,
    pub radius: f32,
}

impl Obstacle {
    /// What it covers between two heights, with a margin.
    fn between(self, top: f32, bottom: f32, margin: f32) -> Option<Span> {
        let (aside, radius) = (self.at.y - self.at.y.max(top).min(bottom), self.radius + margin);
        (aside.abs() < radius)
            .then(|| Span::point(self.at.x).grown((radius * radius - aside * aside).sqrt()))
    }
}

/// Obstacles from the top down, so that a tick of a flight looks at only a few.
#[derive(Default)]
pub(crate) struct Obstacles {
    all: Vec<Obstacle>,
    largest: f32,
}

impl Obstacles {
    pub fn new(mut all: Vec<Obstacle>) -> Self {
        all.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
        Self { largest: all.iter().map(|it| it.radius).fold(0.0, f32::max), all }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// What each covers between two heights, with a margin. Those clear of `within` may be left out.
    #[inline]
    pub(super) fn between(
        &self,
        within: Span,
        [top, bottom]: [f32; 2],
        margin: f32,
    ) -> impl Iterator<Item = Span> {
        let reach = self.largest + margin;
        let first = self.all.partition_point(|it| it.at.y < top - reach);
        let near = self.all[first..].iter().take_while(move |it| it.at.y <= bottom + reach);
        let near = near.filter(move |it| within.distance(it.at.x) <= reach);
        near.filter_map(move |it| it.between(top, bottom, margin))
    }
}
