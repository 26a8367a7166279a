//! Float functions that give the same bits on every CPU, and seeded random numbers.

use mlua::{Lua, MaybeSend};

use super::LibraryTable;
use super::operators::pow;
use crate::lua::advice;
use crate::lua::frame::bad_argument;
use crate::lua::item::Returned;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let math = LibraryTable::open(lua, "math")?;
    let functions = [
        ("sin", libm::sin as fn(f64) -> f64),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("log10", libm::log10),
    ];
    for (name, function) in functions {
        math.put(name, &[], move |frame| frame.give(function(frame.number_arg(1, name)?)))?;
    }
    for name in ["atan", "atan2"] {
        math.put(name, &[], move |frame| {
            let y = frame.number_arg(1, name)?;
            let x = if frame.is_nil(frame.arg(2)) { 1.0 } else { frame.number_arg(2, name)? };
            frame.give(libm::atan2(y, x))
        })?;
    }
    math.put("pow", &[], |frame| {
        frame.give(pow(frame.number_arg(1, "pow")?, frame.number_arg(2, "pow")?))
    })?;
    math.put("frexp", &[], |frame| {
        let (fraction, exponent) = libm::frexp(frame.number_arg(1, "frexp")?);
        Ok(Returned::Two([frame.push(fraction), frame.push(exponent)]))
    })?;
    math.put("ldexp", &[], |frame| {
        let (x, exponent) = (frame.number_arg(1, "ldexp")?, frame.integer_arg(2, "ldexp")?);
        let exponent = exponent.ok_or_else(|| frame.expected(2, "ldexp", "number"))?;
        frame.give(libm::ldexp(x, exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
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
    math.put("randomseed", &[], |_| Err(advice::NO_SEED.into()))?;
    set_random(lua, || Err("there are no random numbers here"))
}

pub(crate) fn set_random(
    lua: &Lua,
    word: impl Fn() -> Result<u64, &'static str> + MaybeSend + 'static,
) -> mlua::Result<()> {
    LibraryTable::open(lua, "math")?.put("random", &[], move |frame| {
        if frame.is_loading() {
            return Err(advice::RANDOM_WHILE_LOADING.into());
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
        let word = word()?;
        match range {
            None => frame.give((word >> 11) as f64 / (1_u64 << 53) as f64),
            Some((low, high)) => {
                let choices = u128::from(high.abs_diff(low)) + 1;
                frame.give(low.wrapping_add(((u128::from(word) * choices) >> 64) as i64))
            }
        }
    })
}
