//! Disjoint sets, kept as a list of each member's parent.

/// Joins two sets of a forest in which no member's parent comes after it.
pub(in crate::nav) fn unite(parents: &mut [u32], a: u32, b: u32) {
    let [a, b] = [a, b].map(|mut member| {
        while parents[member as usize] != member {
            parents[member as usize] = parents[parents[member as usize] as usize];
            member = parents[member as usize];
        }
        member
    });
    parents[a.max(b) as usize] = a.min(b);
}

/// Replaces each member's parent with the number of its set, and counts the sets.
pub(in crate::nav) fn number(parents: &mut [u32]) -> u32 {
    let mut count = 0;
    for member in 0..parents.len() {
        let parent = parents[member] as usize;
        parents[member] = if parent == member { count } else { parents[parent] };
        count += u32::from(parent == member);
    }
    count
}
