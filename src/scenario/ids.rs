//! Checks across bodies and flocks: every id is unique, and every flock exists.

use std::collections::{BTreeMap, BTreeSet};

use super::origin::Origin;
use crate::value::{Name, Problem};
use crate::world::input::{BodySpec, FlockSpec, MAX_BODIES};

/// `rat_12` as `("rat", 12)`: the group that would make this id, and how large it must be.
pub(crate) fn split_id(id: &str) -> Option<(&str, u32)> {
    let (group, number) = id.rsplit_once('_')?;
    Some((group, number.parse().ok().filter(|_| !number.starts_with(['0', '+']))?))
}

/// Names each body that has no id after its behaviour, and numbers the map objects that share a
/// name, as those that were copied and pasted do.
pub(super) fn assign(bodies: &mut [(BodySpec, Origin)]) {
    let mut uses: BTreeMap<Name, u32> = BTreeMap::new();
    for id in bodies.iter().filter_map(|(spec, _)| spec.id.clone()) {
        *uses.entry(id).or_default() += 1;
    }
    let mut last_number: BTreeMap<Name, u32> = BTreeMap::new();
    for (spec, origin) in bodies {
        let stem = match (&spec.id, origin) {
            (None, _) => spec.behaviour.clone().unwrap_or("npc".into()),
            (Some(id), Origin::MapObject(_)) if uses[id] > 1 => id.clone(),
            (Some(_), _) => continue,
        };
        let number = last_number.entry(stem.clone()).or_default();
        let next = || {
            *number += 1;
            Name::from(format!("{stem}_{number}"))
        };
        spec.id = std::iter::repeat_with(next).find(|id| !uses.contains_key(id));
    }
}

/// Reports and leaves out the bodies and flocks that have a taken id, name an unknown flock or go
/// over the limit of bodies, so that the rest can be checked.
pub(super) fn remove_invalid(
    bodies: &mut Vec<(BodySpec, Origin)>,
    flocks: &mut Vec<(FlockSpec, Origin)>,
    mut report: impl FnMut(&Origin, Problem),
) {
    let groups: BTreeMap<Name, u32> =
        bodies.iter().filter_map(|(spec, _)| spec.id.clone().zip(spec.count)).collect();
    let mut taken = BTreeSet::new();
    let mut take_id = |id: &Name, is_group: bool, is_player: bool| {
        let member = split_id(id).filter(|(group, n)| groups.get(*group).is_some_and(|c| n <= c));
        let problem = if id == "world" || (id == "player" && !is_player) {
            Problem::new(format!("the id `{id}` is reserved"))
        } else if let Some((group, _)) = member.filter(|_| !is_group) {
            Problem::new(format!("the group `{group}` already makes the id `{id}`"))
        } else if !taken.insert((id.clone(), is_group)) {
            Problem::new(format!("the id `{id}` is used twice"))
        } else {
            return Ok(());
        };
        Err(problem.help("choose another id").under("id"))
    };
    let mut passes = |origin: &Origin, check: Result<(), Problem>| {
        check.map_err(|problem| report(origin, problem)).is_ok()
    };
    let flock_ids: BTreeSet<Name> = flocks.iter().map(|(flock, _)| flock.id.clone()).collect();
    let mut total = 0;
    bodies.retain(|(spec, origin)| {
        let mut check = || {
            take_id(&spec.id.clone().unwrap_or_default(), spec.count.is_some(), spec.player)?;
            if let Some(flock) = spec.flock.as_ref().filter(|id| !flock_ids.contains(*id)) {
                let mut problem =
                    Problem::unknown_of_many("flock", flock, &flock_ids).under("flock");
                problem.help.get_or_insert(format!("add a [[flock]] with id = \"{flock}\""));
                return Err(problem);
            }
            if total + spec.count.unwrap_or(1) > MAX_BODIES {
                let message = format!("this goes over the limit of {MAX_BODIES} bodies");
                return Err(Problem::new(message).under("count"));
            }
            total += spec.count.unwrap_or(1);
            Ok(())
        };
        passes(origin, check())
    });
    flocks.retain(|(flock, origin)| passes(origin, take_id(&flock.id, false, false)));
}
