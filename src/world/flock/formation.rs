//! Places in a line, a column or a wedge, measured from a head that moves along the route.

use super::activity::Formation;
use super::corridor::Corridor;
use super::member::Member;
use super::tuning::MOST_ABREAST;
use crate::math::Vec2;

/// How far behind the head a place is, and how far to its right, in spacings.
fn offset(shape: Formation, rank: usize, count: usize) -> (f32, f32) {
    let (row, file) = (rank / MOST_ABREAST, rank % MOST_ABREAST);
    let abreast = count.saturating_sub(row * MOST_ABREAST).clamp(1, MOST_ABREAST);
    match shape {
        Formation::Column => (rank as f32, 0.0),
        Formation::Line => (row as f32, file as f32 - 0.5 * (abreast - 1) as f32),
        Formation::Wedge => {
            let side = file as f32 - (abreast / 2) as f32;
            (1.5 * row as f32 + side.abs(), side)
        }
    }
}

/// Gives each member the place that it is nearest to being in, so that none crosses another's
/// way. Returns how far along the route the head starts.
pub(super) fn assign(
    shape: Formation,
    members: &mut [&mut Member],
    corridor: &Corridor,
    spacing: f32,
) -> f32 {
    let (start, way) = corridor.along(0.0);
    members.sort_by(|a, b| b.at().dot(way).total_cmp(&a.at().dot(way)));
    if shape != Formation::Column {
        let from_left =
            |a: &&mut Member, b: &&mut Member| way.cross(a.at()).total_cmp(&way.cross(b.at()));
        members.chunks_mut(MOST_ABREAST).for_each(|row| row.sort_by(from_left));
    }
    let (count, mut sum, mut steered) = (members.len(), 0.0, 0.0_f32);
    for (rank, member) in members.iter_mut().enumerate() {
        member.set_rank(rank);
        if member.is_driven() {
            sum += (member.at() - start).dot(way) + offset(shape, rank, count).0 * spacing;
            steered += 1.0;
        }
    }
    (sum / steered.max(1.0)).min(corridor.length())
}

/// Hands the members' places out again, the foremost to whoever is nearest the goal. In a narrow
/// place, one who belongs behind would otherwise wait in the way of the rest for ever.
pub(super) fn reorder(shape: Formation, members: &mut [&mut Member], count: usize) {
    let remaining = |member: &Member| member.remaining().unwrap_or(f32::INFINITY);
    members.sort_by(|a, b| remaining(a).total_cmp(&remaining(b)));
    let mut ranks: Vec<usize> = members.iter().map(|member| member.rank()).collect();
    ranks.sort_by(|&a, &b| offset(shape, a, count).0.total_cmp(&offset(shape, b, count).0));
    members.iter_mut().zip(ranks).for_each(|(member, rank)| member.set_rank(rank));
}

/// Where a member belongs, the direction of the route there, and how far behind the head that is.
pub(super) fn place(
    shape: Formation,
    (rank, count): (usize, usize),
    corridor: &Corridor,
    head: f32,
    spacing: f32,
) -> (Vec2, Vec2, f32) {
    let (back, side) = offset(shape, rank, count);
    let (point, way) = corridor.along(head - back * spacing);
    (point + way.right() * (side * spacing), way, back * spacing)
}
