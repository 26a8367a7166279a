//! The bodies, as arrays or one at a time.

use std::ffi::c_char;
use std::ptr::null;

use crate::pointers::{self, Out, Vec2, required};
use crate::registry::{BodyId, Entry, SimId, stale, with};
use crate::status::Status;

/// The way a body faces, to the nearest eighth of a turn.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Facing {
    Up,
    Down,
    Left,
    Right,
    UpLeft,
    UpRight,
    DownLeft,
    DownRight,
}

impl Facing {
    const fn of(facing: npcsim::Facing) -> Self {
        use npcsim::Facing as From;
        match facing {
            From::Up => Self::Up,
            From::Down => Self::Down,
            From::Left => Self::Left,
            From::Right => Self::Right,
            From::UpLeft => Self::UpLeft,
            From::UpRight => Self::UpRight,
            From::DownLeft => Self::DownLeft,
            From::DownRight => Self::DownRight,
        }
    }
}

/// The arrays that `npcsim_bodies` can give. Join them with `|`.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Field {
    Positions = 1,
    Previous = 2,
    Velocities = 4,
    Headings = 8,
    Facings = 16,
    Radii = 32,
    Health = 64,
    States = 128,
}

/// Every body, in order of spawning. An array that was not asked for is null.
#[repr(C)]
pub struct Bodies {
    pub count: usize,
    /// Always given. They ascend.
    pub handles: *const BodyId,
    pub positions: *const Vec2,
    /// The positions a tick ago, for drawing between ticks.
    pub previous: *const Vec2,
    /// In px/s.
    pub velocities: *const Vec2,
    /// Of any length but zero.
    pub headings: *const Vec2,
    pub facings: *const Facing,
    pub radii: *const f32,
    pub health: *const f64,
    /// Numbers for `npcsim_state_name`. A name keeps its number for the simulation's life.
    pub states: *const u32,
}

/// The player or an NPC.
#[repr(C)]
pub struct Body {
    /// Such as "player" or "rat_12".
    pub id: *const c_char,
    /// The id of the table that spawned it, such as "rat".
    pub group: *const c_char,
    /// Such as "chase" or "combat.melee". Empty if it has no behaviour.
    pub state: *const c_char,
    /// What it is doing about its order, such as "walking" or "unreachable".
    pub status: *const c_char,
    pub position: Vec2,
    pub previous: Vec2,
    pub velocity: Vec2,
    pub heading: Vec2,
    pub health: f64,
    pub radius: f32,
    pub facing: Facing,
}

/// Gives the arrays that `fields` names, such as `NPCSIM_FIELD_POSITIONS | NPCSIM_FIELD_STATES`.
/// Each costs about a nanosecond for each body, the first time after a step.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_bodies(sim: SimId, fields: u32, bodies: Out<Bodies>) -> Status {
    with(sim, |entry| {
        let mut arrays = entry.session.arrays();
        let wants = |field| fields & field as u32 != 0;
        required(bodies, "bodies")?.write(Bodies {
            count: arrays.handles().len(),
            handles: arrays.handles().as_ptr(),
            positions: array(wants(Field::Positions), || Vec2::array(arrays.positions())),
            previous: array(wants(Field::Previous), || Vec2::array(arrays.previous())),
            velocities: array(wants(Field::Velocities), || Vec2::array(arrays.velocities())),
            headings: array(wants(Field::Headings), || Vec2::array(arrays.headings())),
            facings: array(wants(Field::Facings), || arrays.facings().as_ptr().cast()),
            radii: array(wants(Field::Radii), || arrays.radii().as_ptr()),
            health: array(wants(Field::Health), || arrays.health().as_ptr()),
            states: array(wants(Field::States), || arrays.states().as_ptr()),
        });
        Ok(())
    })
}

fn array<T>(is_wanted: bool, fill: impl FnOnce() -> *const T) -> *const T {
    if is_wanted { fill() } else { null() }
}

/// Gives the name that a number in `states` stands for.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_state_name(sim: SimId, state: u32, name: Out<*const c_char>) -> Status {
    with(sim, |Entry { session, kept, .. }| {
        let arrays = session.arrays();
        let unknown = || Status::BadArgument.because(format!("no state has the number {state}"));
        let found = arrays.state_names().get(state as usize).ok_or_else(unknown)?;
        required(name, "name")?.write(kept.text(found));
        Ok(())
    })
}

/// Gives the handle of the body with an id, or 0 if there is none in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_find(sim: SimId, id: *const c_char, body: Out<BodyId>) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let found = entry.session.sim().body(unsafe { pointers::text(id, "id") }?);
        required(body, "body")?.write(found.map_or(0, |body| body.handle.to_bits()));
        Ok(())
    })
}

/// Gives all about one body.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_body(sim: SimId, who: BodyId, body: Out<Body>) -> Status {
    with(sim, |Entry { session, kept, .. }| {
        let found = session.sim().body(npcsim::BodyId::from_bits(who));
        let found = found.ok_or_else(|| stale("body", who))?;
        required(body, "body")?.write(Body {
            id: kept.text(found.id),
            group: kept.text(found.group),
            state: kept.text(found.state),
            status: kept.text(found.status.name()),
            position: found.position.into(),
            previous: found.previous.into(),
            velocity: found.velocity.into(),
            heading: found.heading.into(),
            health: found.health,
            radius: found.radius,
            facing: Facing::of(found.facing),
        });
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_facing_has_the_same_number_in_an_array_as_in_a_body() {
        for eighth in 0..8_u8 {
            let facing = npcsim::Facing::of(npcsim::Vec2::from_degrees(45.0 * f32::from(eighth)));
            assert_eq!(Facing::of(facing) as u8, facing as u8);
        }
    }
}
