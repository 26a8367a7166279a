//! Rounding down, for the paths that every tick takes.

/// Rounds down, to within about four million of 0. NaN gives the least of those.
///
/// Without SSE4.1 `f32::floor` is a library call, and a cast takes several checks.
#[inline]
pub(crate) fn floor(number: f32) -> i32 {
    /// A sum with this is rounded to a whole number, which its low bits then hold.
    const SHIFT: f32 = (3 << 22) as f32;
    const MOST: f32 = ((1 << 22) - 1) as f32;
    let number = if number > -MOST { number } else { -MOST };
    let number = if number < MOST { number } else { MOST };
    let shifted = number + SHIFT;
    shifted.to_bits() as i32 - SHIFT.to_bits() as i32 - i32::from(number < shifted - SHIFT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_rounds_down_and_holds_at_its_limits() {
        for whole in [-4_000_000, -4097, -2, -1, 0, 1, 2, 3, 4096, 4_000_000] {
            let exact = whole as f32;
            let numbers = [exact.next_down(), exact, exact.next_up(), exact + 0.5];
            assert_eq!(numbers.map(floor), [whole - 1, whole, whole, whole]);
        }
        let beyond = [f32::NAN, f32::NEG_INFINITY, 1e30].map(floor);
        assert_eq!(beyond, [-4_194_303, -4_194_303, 4_194_303]);
    }
}
