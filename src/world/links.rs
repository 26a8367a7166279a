//! Adding and removing links in mid-run, their events, and their part of a save.

use super::parts::World;
use super::roster::Actor;
use crate::map::{KindName, Link};
use crate::math::Digest;
use crate::nav::{LinkId, NavGrid};
use crate::save::{LinkRecord, LinksRecord};
use crate::source::Error;
use crate::value::Problem;

pub(crate) fn add(world: &mut World, nav: &mut NavGrid, link: Link) -> Result<LinkId, Problem> {
    let id = nav.add_link(link).map_err(Error::into_problem)?;
    let words = [link.from.bits(), link.to.bits(), link.both_ways.into()];
    let sum = words.into_iter().fold(Digest(id.0.into()), Digest::word);
    world.events.hash(sum.float(link.seconds.into()).text(link.kind.get().unwrap_or_default()).0);
    Ok(id)
}

/// Returns whether there was such a link.
pub(crate) fn remove(world: &mut World, nav: &mut NavGrid, id: LinkId) -> bool {
    nav.remove_link(id).inspect(|_| world.events.hash(!u64::from(id.0))).is_some()
}

/// `link` has its ends in the order of travel.
pub(super) fn report(world: &mut World, actor: Actor, link: Link, has_left: bool) {
    let name = if has_left { "link_left" } else { "link_entered" };
    let [from, to] = [("from", link.from.into()), ("to", link.to.into())];
    match link.kind.get() {
        Some(kind) => world.report(actor, name, [from, ("kind", kind.into()), to]),
        None => world.report(actor, name, [from, to]),
    }
}

pub(super) fn record(world: &World, nav: &NavGrid) -> LinksRecord {
    let store = |(id, link): (LinkId, Link)| LinkRecord {
        id: id.0,
        from: link.from.into(),
        to: link.to.into(),
        one_way: !link.both_ways,
        seconds: link.seconds,
        kind: link.kind.get().unwrap_or_default().into(),
    };
    let (loaded, now) = (&world.map.links, nav.links().collect::<Vec<_>>());
    let is_gone = |it: &(LinkId, Link)| now.binary_search_by_key(&it.0, |(id, _)| *id).is_err();
    let is_new = |it: &(LinkId, Link)| loaded.get(it.0.0.wrapping_sub(1) as usize) != Some(&it.1);
    LinksRecord {
        removed: (1..).map(LinkId).zip(loaded.iter().copied()).filter(is_gone).map(store).collect(),
        added: now.iter().copied().filter(is_new).map(store).collect(),
        last_id: nav.last_link_id(),
    }
}

pub(super) fn restore(nav: &mut NavGrid, record: &LinksRecord) {
    let link = |it: &LinkRecord| Link {
        from: it.from.into(),
        to: it.to.into(),
        both_ways: !it.one_way,
        seconds: it.seconds,
        kind: KindName::new(&it.kind),
    };
    let removed: Vec<Link> = record.removed.iter().map(link).collect();
    let added: Vec<_> = record.added.iter().map(|it| (LinkId(it.id), link(it))).collect();
    nav.redo_links(&removed, &added, record.last_id);
}
