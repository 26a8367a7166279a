//! What a game does to the world.

use std::ffi::c_char;

use npcsim::{Value, Who};

use crate::pointers::{self, Vec2, required};
use crate::registry::{BodyId, Entry, SimId, stale, with};
use crate::status::{Outcome, Status};

/// As an input's `who`: the body with the id `player`, or else the only player.
pub const NPCSIM_PLAYER: u32 = 0xFFFF_FFFF;

/// What an input does, with the fields that it reads.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "C makes them")]
pub enum Action {
    /// `who` walks to `point` by path.
    WalkTo = 1,
    /// `who` walks in the direction `point` until its next movement input.
    Move,
    /// `who` stops.
    Stop,
    /// `who` jumps, at `amount` px/s if that is not 0.
    Jump,
    /// `who` drops through a one-way floor or off a ladder.
    Drop,
    /// `who` is put at `point`.
    Teleport,
    /// The game's own physics has moved `who` to `point`.
    Report,
    /// `who` gets the params in `data`.
    Set,
    /// `who` gets the event `name`, with any `data`.
    Send,
    /// `who` loses `amount` of health, with any `data`.
    Damage,
    /// The tile at `point` becomes the character `name`.
    SetTile,
    /// A noise at `point` carries for `amount` px, with any `data`.
    Noise,
    /// `who` is removed.
    Despawn,
}

/// One input. Start from zeros.
#[repr(C)]
pub struct Input {
    pub action: Action,
    pub who: BodyId,
    pub point: Vec2,
    pub amount: f64,
    pub name: *const c_char,
    /// JSON, or null.
    pub data: *const c_char,
}

/// Refuses the handle of a body or a flock that is not in the world.
fn present(entry: &Entry, body: BodyId) -> Outcome<Who> {
    let handle = npcsim::BodyId::from_bits(body);
    entry.session.sim().meters(handle).map(|_| handle.into()).ok_or_else(|| stale("body", body))
}

unsafe fn convert(entry: &Entry, input: *const Input) -> Outcome<npcsim::Input> {
    use npcsim::Input as To;
    // SAFETY: by the header's rule for pointers. C may have put any number in `action`.
    let action = *required(unsafe { input.cast::<u32>().as_ref() }, "input")?;
    if !(Action::WalkTo as u32..=Action::Despawn as u32).contains(&action) {
        return Err(Status::BadArgument.because(format!("{action} is not an action")));
    }
    // SAFETY: the same, and `action` is now known to be a variant.
    let &Input { action, who, point, amount, name, data } = unsafe { &*input };
    // SAFETY: by the header's rule for pointers.
    let name = || unsafe { pointers::text(name, "name") };
    let data = || match data.is_null() {
        true => Ok(Value::Nil),
        // SAFETY: the same.
        false => unsafe { pointers::json(data, "data") },
    };
    let who = || if who == NPCSIM_PLAYER { Ok(Who::Player) } else { present(entry, who) };
    let at = npcsim::Vec2::from(point);
    Ok(match action {
        Action::WalkTo => To::WalkTo { who: who()?, to: at.into() },
        Action::Move => To::Move { who: who()?, direction: at },
        Action::Stop => To::Stop { who: who()? },
        Action::Jump => To::Jump { who: who()?, speed: (amount != 0.0).then_some(amount as f32) },
        Action::Drop => To::Drop { who: who()? },
        Action::Teleport => To::Teleport { who: who()?, to: at.into() },
        Action::Report => To::Report { who: who()?, at },
        Action::Set => {
            let wrong = || Status::BadArgument.because("`data` must be a JSON object of params");
            To::Set { who: who()?, params: data()?.as_table().ok_or_else(wrong)?.clone() }
        }
        Action::Send => To::Send { who: who()?, event: name()?.into(), data: data()? },
        Action::Damage => To::Damage { who: who()?, amount, data: data()? },
        Action::SetTile => To::SetTile { at: at.into(), tile: name()?.into() },
        Action::Noise => To::Noise { at: at.into(), range: amount as f32, data: data()? },
        Action::Despawn => To::Despawn { who: who()? },
    })
}

/// Keeps an input for the next step. A bad one is refused at once, and the others stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_push(sim: SimId, input: *const Input) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let input = unsafe { convert(entry, input) }?;
        Ok(entry.session.push(input)?)
    })
}

/// The same for any input, such as a spawn, as a JSON object with the keys of a scenario's
/// `[[input]]`: `{"do": "walk_to", "who": "guard", "to": "gate"}`. `who` may be `{"handle": 3}`.
/// Of a list of such objects, all are kept or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_push_json(sim: SimId, input: *const c_char) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let input = unsafe { pointers::json(input, "input") }?;
        let handle = |input: &Value| input.get("who")?.get("handle")?.as_i64()?.try_into().ok();
        let all = input.as_list().unwrap_or(std::slice::from_ref(&input));
        all.iter().filter_map(handle).try_for_each(|body| present(entry, body).map(drop))?;
        Ok(entry.session.push_data(&input)?)
    })
}
