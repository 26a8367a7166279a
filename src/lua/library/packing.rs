//! Follows a format of `string.unpack` through its data, to find a string whose length does not
//! fit in 32 bits. A 32-bit Lua would drop the high bits and go on, where a 64-bit one fails.

/// Bytes in the largest integer that a format may name.
const WIDEST: usize = 16;

/// The first length of 2^32 or more that unpacking from the offset `at` would read. `None` also if
/// Lua fails before it. Every `s` and `!` in the format must have a size.
pub(super) fn find_wide_length(mut format: &[u8], data: &[u8], mut at: usize) -> Option<u64> {
    let (mut is_little_endian, mut widest_alignment) = (cfg!(target_endian = "little"), 1);
    let after_last_string = format.iter().rev().position(|&option| option == b's')?;
    while format.len() > after_last_string {
        let (option, size) = take_option(&mut format)?;
        let alignment = match option {
            b'<' | b'>' | b'=' => {
                is_little_endian =
                    option == b'<' || option == b'=' && cfg!(target_endian = "little");
                continue;
            }
            b'!' => {
                widest_alignment = size;
                continue;
            }
            b'c' => 1,
            b'X' => {
                take_option(&mut format).filter(|next| !b"c!".contains(&next.0) && next.1 > 0)?.1
            }
            _ => size.max(1),
        };
        let alignment = Some(alignment.min(widest_alignment)).filter(|it| it.is_power_of_two())?;
        at = at.checked_next_multiple_of(alignment)?;
        let (field, rest) = data.get(at..)?.split_at_checked(size)?;
        at += size;
        if option == b'z' {
            at += 1 + rest.iter().position(|&byte| byte == 0)?;
        } else if option == b's' {
            let add = |length: u64, &byte: &u8| Some(length.checked_mul(256)? | u64::from(byte));
            let length = if is_little_endian {
                field.iter().rev().try_fold(0, add)?
            } else {
                field.iter().try_fold(0, add)?
            };
            let Ok(length) = u32::try_from(length) else { return Some(length) };
            at = at.checked_add(length as usize)?;
        }
    }
    None
}

/// The next option and its size in bytes, unless Lua would refuse it.
fn take_option(format: &mut &[u8]) -> Option<(u8, usize)> {
    let option = *format.split_off_first()?;
    let mut number = || {
        let digits = format.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = str::from_utf8(format.split_off(..digits)?).ok()?;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let size = match option {
        b' ' | b'<' | b'>' | b'=' | b'X' | b'z' => 0,
        b'b' | b'B' | b'x' => 1,
        b'h' | b'H' => 2,
        b'f' => 4,
        b'j' | b'J' | b'd' | b'n' => 8,
        b'c' => number()?,
        b'i' | b'I' | b's' | b'!' => {
            Some(number().unwrap_or(4)).filter(|size| (1..=WIDEST).contains(size))?
        }
        _ => return None,
    };
    Some((option, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_found_where_lua_packs_it() {
        let lua = mlua::Lua::new();
        for (before, values) in [
            ("", ""),
            (">", ""),
            ("<b h i3 x f d j i", "1, 2, 3, 4, 5, 6, 7,"),
            ("!8 b", "1,"),
            (">!4 z i2 s8 c3", "'ab', 1, 'hello', 'abc',"),
            ("!16 s1 Xi16 B =", "'abc', 1,"),
        ] {
            for (length, expected) in [(0_u64, None), ((1 << 32) + 1, Some((1 << 32) + 1))] {
                let pack = format!("return string.pack('{before}I8', {values} {length})");
                let data: mlua::LuaString = lua.load(pack).eval().unwrap();
                let format = format!("{before}s8");
                assert_eq!(find_wide_length(format.as_bytes(), &data.as_bytes(), 0), expected);
            }
        }
    }
}
