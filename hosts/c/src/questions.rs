//! Questions, none of which changes the run.

use std::ffi::c_char;

use crate::pointers::{self, Out, Vec2, required};
use crate::registry::{BodyId, Entry, SimId, with};
use crate::status::{Outcome, Status};

/// Points along a path.
#[repr(C)]
pub struct Path {
    pub points: *const Vec2,
    pub count: usize,
    /// False if there is no way.
    pub exists: bool,
}

/// Handles of bodies.
#[repr(C)]
pub struct BodyList {
    pub handles: *const BodyId,
    pub count: usize,
}

/// What a ray meets first.
#[repr(C)]
#[derive(Default)]
pub struct RayHit {
    pub at: Vec2,
    /// 0 for a wall.
    pub body: BodyId,
    /// False if the line is clear.
    pub exists: bool,
}

/// Answers any question, JSON for JSON: `{"ask": "memory", "who": "guard"}`. The manual's page on
/// embedding lists them, among which are tags, params, meters, tiles and the map's objects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_ask(
    sim: SimId,
    question: *const c_char,
    answer: Out<*const c_char>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let question = unsafe { pointers::json(question, "question") }?;
        entry.answers.json = pointers::to_json(&entry.session.ask(&question)?);
        required(answer, "answer")?.write(entry.answers.json.as_ptr());
        Ok(())
    })
}

/// Gives the bodies whose centres are up to `range` px from a point, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_near(sim: SimId, at: Vec2, range: f32, list: Out<BodyList>) -> Status {
    with(sim, |Entry { session, answers, .. }| {
        let near = session.sim().bodies_near(at.into(), range);
        answers.bodies = near.map(|body| body.handle.to_bits()).collect();
        let (handles, count) = (answers.bodies.as_ptr(), answers.bodies.len());
        required(list, "list")?.write(BodyList { handles, count });
        Ok(())
    })
}

/// Gives whether nothing that blocks sight lies between two points.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_line_of_sight(
    sim: SimId,
    from: Vec2,
    to: Vec2,
    clear: Out<bool>,
) -> Status {
    with(sim, |entry| {
        required(clear, "clear")?.write(entry.session.sim().line_of_sight(from.into(), to.into()));
        Ok(())
    })
}

/// Gives whether one body sees another. `cone` is the whole angle in degrees: 360 looks all round.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_sees(
    sim: SimId,
    who: BodyId,
    other: BodyId,
    range: f32,
    cone: f32,
    sees: Out<bool>,
) -> Status {
    with(sim, |entry| {
        let (who, other) = (entry.body(who)?.handle, entry.body(other)?.handle);
        required(sees, "sees")?.write(entry.session.sim().sees(who, other, range, cone));
        Ok(())
    })
}

/// Gives the first wall or body on a line. It passes through a body in which it starts.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_raycast(sim: SimId, from: Vec2, to: Vec2, hit: Out<RayHit>) -> Status {
    with(sim, |entry| {
        let found = entry.session.sim().raycast(from.into(), to.into()).map(|hit| RayHit {
            at: hit.at.into(),
            body: hit.body.map_or(0, npcsim::BodyId::to_bits),
            exists: true,
        });
        required(hit, "hit")?.write(found.unwrap_or_default());
        Ok(())
    })
}

fn give(entry: &mut Entry, found: Option<Vec<npcsim::Vec2>>, path: Out<Path>) -> Outcome {
    let (exists, points) = (found.is_some(), &mut entry.answers.points);
    *points = found.unwrap_or_default();
    required(path, "path")?.write(Path {
        points: Vec2::array(points),
        count: points.len(),
        exists,
    });
    Ok(())
}

/// Gives the points that a body has yet to walk to.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_path(sim: SimId, who: BodyId, path: Out<Path>) -> Status {
    with(sim, |entry| {
        let found = entry.session.sim().path(entry.body(who)?.handle);
        give(entry, found, path)
    })
}

/// Gives the corners of a cheapest path from where a body is, by its own size and doors.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_find_path(sim: SimId, who: BodyId, to: Vec2, path: Out<Path>) -> Status {
    with(sim, |entry| {
        let who = entry.body(who)?.handle;
        let found = entry.session.sim_mut().find_path_for(who, to.into());
        give(entry, found, path)
    })
}
