//! All the ground that can be got to, shared by the regions that lead to each other.

use std::sync::Arc;

use super::chunk::NodeId;
use super::regions::Regions;
use super::{Chunks, Hierarchy};
use crate::math::Vec2;
use crate::nav::platforms::graph::{BlockId, Graph, SectionId};
use crate::nav::platforms::levels::latest;
use crate::nav::platforms::tuning::{GAP_SECTIONS, KEPT_FIELDS};

/// The ends of some stretches of level ground.
pub(crate) type Stretches = Arc<[(Vec2, Vec2)]>;

/// The column and row of a first chunk, and of a last.
type ChunkRange = [[i32; 2]; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct Reach {
    regions: Reached,
    /// The ground that some components can get to, within some chunks.
    ground: Vec<((usize, ChunkRange), Stretches)>,
}

#[derive(Clone, Debug, Default)]
struct Reached {
    /// For each region, one with which it has a way in both directions, once that is known.
    component: Vec<Option<usize>>,
    /// For the components that have lately asked: whether each region can be got to.
    kept: Vec<(usize, Vec<bool>)>,
}

impl Reached {
    /// The component of a region, and whether each region can be got to from there.
    fn of(&mut self, regions: &Regions, start: usize) -> &(usize, Vec<bool>) {
        self.component.resize(regions.count(), None);
        let component = self.component[start].unwrap_or(start);
        let spread = || {
            let reached = regions.onward.spread(start, |_| true);
            let returns = regions.back.spread(start, |region| reached[region]);
            for (known, _) in self.component.iter_mut().zip(returns).filter(|it| it.1) {
                *known = Some(component);
            }
            (component, reached)
        };
        latest(&mut self.kept, KEPT_FIELDS, |it| it.0 == component, spread)
    }
}

impl Hierarchy {
    /// The ground that a body can get to, in the chunks from one block to another.
    pub fn ground(&mut self, graph: &Graph, from: SectionId, within: [BlockId; 2]) -> Stretches {
        let start = self.region_of(from);
        let Self { chunks, regions, reach, .. } = self;
        let (component, reached) = reach.regions.of(regions, start);
        let key @ (_, [first, last]) = (*component, within.map(|block| chunks.place(block)));
        let list = || {
            let row = |y: i32| y * chunks.across + first[0]..=y * chunks.across + last[0];
            let nodes = (first[1]..=last[1]).flat_map(row);
            let nodes = nodes.flat_map(|it| regions.nodes_among(chunks, it as usize, reached));
            (key, nodes.filter_map(|it| graph.section(it.section).firm_ends()).collect())
        };
        latest(&mut reach.ground, KEPT_FIELDS, |it| it.0 == key, list).1.clone()
    }

    /// One stretch of that [`ground`](Self::ground) or none, by a random number and with no list. Each is
    /// as likely as any other.
    pub fn sample_ground(
        &mut self,
        graph: &Graph,
        from: SectionId,
        within: [BlockId; 2],
        mut random: u64,
    ) -> Option<(Vec2, Vec2)> {
        let start = self.region_of(from);
        let Self { chunks, regions, reach, .. } = self;
        let mut below = |count: u64| {
            let digit = random % count;
            random /= count;
            digit as i32
        };
        let [first, last] = within.map(|block| chunks.place(block));
        let [x, y] =
            [0, 1].map(|axis| first[axis] + below(first[axis].abs_diff(last[axis]) as u64 + 1));
        let (chunk, index) = (y * chunks.across + x, below(regions.most_nodes as u64));
        let node = chunks.all.get(chunk as usize)?.nodes.get(index as usize)?;
        let region = regions.of(chunks, NodeId { chunk: chunk as u32, index: index as u32 });
        graph
            .section(node.section)
            .firm_ends()
            .filter(|_| reach.regions.of(regions, start).1[region])
    }

    /// The sections that can be got to from one, and those from which another can. Of many, only those
    /// that are nearest to the other side.
    pub fn sides(&self, from: SectionId, to: SectionId) -> [Vec<SectionId>; 2] {
        let Self { chunks, regions, .. } = self;
        let near = regions.onward.spread(self.region_of(from), |_| true);
        let far = regions.back.spread(self.region_of(to), |_| true);
        [(&near, &far), (&far, &near)].map(|(own, other)| {
            let nodes = by_distance(chunks, regions, other).into_iter();
            let nodes = nodes.flat_map(|chunk| regions.nodes_among(chunks, chunk, own));
            nodes.map(|it| it.section).take(GAP_SECTIONS).collect()
        })
    }
}

/// All chunks, from those with a marked region outwards.
fn by_distance(chunks: &Chunks, regions: &Regions, marked: &[bool]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; chunks.all.len()]);
    let mut add = |order: &mut Vec<usize>, chunk: usize| {
        order.extend((!std::mem::replace(&mut seen[chunk], true)).then_some(chunk));
    };
    for (centre, _) in regions.centres.iter().zip(marked).filter(|it| *it.1) {
        add(&mut order, centre.chunk as usize);
    }
    let mut done = 0;
    while let Some(&chunk) = order.get(done) {
        let [x, y] = [chunk as i32 % chunks.across, chunk as i32 / chunks.across];
        for [x, y] in [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]] {
            if (0..chunks.across).contains(&x) && (0..chunks.down).contains(&y) {
                add(&mut order, (y * chunks.across + x) as usize);
            }
        }
        done += 1;
    }
    order
}
