//! Float functions that give the same bits on every CPU, and seeded random numbers.

use mlua::{Lua, MaybeSend};

use super::Shelf;
use crate::script::sandbox::frame::bad_argument;
use crate::script::sandbox::report::message;

/// Left over from Lua 5.3 in the vendored build, and not part of 5.4.
const OBSOLETE: [&str; 7] = ["cosh", "sinh", "tanh", "pow", "frexp", "ldexp", "log10"];

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let math = Shelf::open(lua, "math")?;
    math.remove(&OBSOLETE)?;
    let functions = [
        ("sin", libm::sin as fn(f64) -> f64),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
    ];
    for (name, function) in functions {
        math.put(name, &[], move |frame| frame.give(function(frame.number_arg(1, name)?)))?;
    }
    math.put("atan", &[], |frame| {
        let y = frame.number_arg(1, "atan")?;
        let x = if frame.is_nil(frame.arg(2)) { 1.0 } else { frame.number_arg(2, "atan")? };
        frame.give(libm::atan2(y, x))
    })?;
    math.put("log", &[], |frame| {
        let x = frame.number_arg(1, "log")?;
        let base = (!frame.is_nil(frame.arg(2))).then(|| frame.number_arg(2, "log")).transpose()?;
        frame.give(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    })?;
    math.put("randomseed", &[], |_| {
        Err("scripts cannot set the seed: each NPC's numbers follow from the scenario's `seed`"
            .into())
    })?;
    set_random(lua, |_| Err(mlua::Error::runtime("there are no random numbers here")))
}

pub(crate) fn set_random(
    lua: &Lua,
    word: impl Fn(&Lua) -> mlua::Result<u64> + MaybeSend + 'static,
) -> mlua::Result<()> {
    let weak = lua.weak();
    Shelf::open(lua, "math")?.put("random", &[], move |frame| {
        if frame.is_loading() {
            return Err(
                "cannot draw a random number while a script is loading; call `math.random` \
                        in a callback, and keep the result in `npc.memory`"
                    .into(),
            );
        }
        let bound = |number| {
            frame
                .integer_arg(number, "random")?
                .ok_or_else(|| frame.expected(number, "random", "number"))
        };
        let range = match frame.count() {
            0 => None,
            1 if bound(1)? == 0 => Some((i64::MIN, i64::MAX)),
            1 => Some((1, bound(1)?)),
            2 => Some((bound(1)?, bound(2)?)),
            _ => return Err("wrong number of arguments".into()),
        };
        if range.is_some_and(|(low, high)| low > high) {
            return Err(bad_argument(frame.count(), "random", "interval is empty"));
        }
        let word = word(&weak.upgrade()).map_err(|error| message(&error))?;
        match range {
            None => frame.give((word >> 11) as f64 / (1_u64 << 53) as f64),
            Some((low, high)) => {
                let choices = u128::from(high.abs_diff(low)) + 1;
                frame.give(low.wrapping_add(((u128::from(word) * choices) >> 64) as i64))
            }
        }
    })
}
