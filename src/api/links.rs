//! `world:link` and `world:unlink`.

use super::call::{Method, changes};
use crate::map::Link;
use crate::nav::LinkId;
use crate::value::fields;
use crate::world::links;

/// What adding or removing a link costs, in Lua instructions, beside one for each link there is.
const CHANGE: usize = 400;

pub(super) const METHODS: &[Method<()>] = &[
    changes("link", |call, ()| {
        let plain = Link::new(call.point(2)?, call.point(3)?);
        let link = call.options(4, |f| Some(plain.read_options(f)))?.unwrap_or(plain);
        let count = call.caches.nav.links().len();
        call.charge(CHANGE + count)?;
        let id = links::add(&mut call.state.world, &mut call.caches.nav, link)?;
        call.give(id.0)
    }),
    changes("unlink", |call, ()| {
        let id = LinkId(fields::whole(&call.value(2)?, 1..=u32::MAX)?);
        let count = call.caches.nav.links().len();
        call.charge(CHANGE + count)?;
        let was_there = links::remove(&mut call.state.world, &mut call.caches.nav, id);
        call.give(was_there)
    }),
];
