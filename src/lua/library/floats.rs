//! The conversions of `string.format` on which C libraries differ: floats in hexadecimal, and NaN
//! and infinity with flags. They are worked out here, with glibc's results.

/// Bits after the point in a float's significand, and the hexadecimal digits that they make.
const FRACTION_BITS: usize = 52;
const FRACTION_DIGITS: usize = FRACTION_BITS / 4;

/// What stands between `%` and the end of a conversion, such as `-8.3f`.
pub(super) struct Conversion<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    letter: u8,
}

impl<'a> Conversion<'a> {
    /// `None` unless it is one for floats that Lua accepts.
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        /// Lua refuses a longer conversion.
        const LONGEST: usize = 21;
        let number = |digits: &[u8]| {
            (digits.len() <= 2 && digits.iter().all(u8::is_ascii_digit))
                .then(|| digits.iter().fold(0, |sum, digit| 10 * sum + usize::from(digit - b'0')))
        };
        let (&letter, rest) = text.split_last().filter(|_| text.len() <= LONGEST)?;
        let (flags, rest) = rest.split_at(rest.iter().take_while(|c| b"-+ #0".contains(c)).count());
        let (width, precision) = match rest.iter().position(|&c| c == b'.') {
            Some(point) => (number(&rest[..point])?, Some(number(&rest[point + 1..])?)),
            None => (number(rest)?, None),
        };
        b"aAeEfgG".contains(&letter).then_some(Self { flags, width, precision, letter })
    }

    /// `None` for a finite number in decimal, which is left to the C library.
    pub fn write(&self, number: f64) -> Option<String> {
        let has = |flag| self.flags.contains(&flag);
        let sign = match number.is_sign_negative() && !number.is_nan() {
            true => "-",
            false if has(b'+') => "+",
            false if has(b' ') => " ",
            false => "",
        };
        let (base, (mut digits, exponent)) = match self.letter.to_ascii_lowercase() {
            _ if number.is_nan() => ("", ("nan".into(), String::new())),
            _ if number.is_infinite() => ("", ("inf".into(), String::new())),
            b'a' => ("0x", hexadecimal(number.abs(), self.precision)),
            _ => return None,
        };
        if has(b'#') && number.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        let length = sign.len() + base.len() + digits.len() + exponent.len();
        let padding = |fill: &str| fill.repeat(self.width.saturating_sub(length));
        let mut text = if has(b'-') {
            [sign, base, &digits, &exponent, &padding(" ")].concat()
        } else if has(b'0') && number.is_finite() {
            [sign, base, &padding("0"), &digits, &exponent].concat()
        } else {
            [&padding(" "), sign, base, &digits, &exponent].concat()
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        Some(text)
    }
}

/// The digits and the exponent.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    let (biased, fraction) =
        (size.to_bits() >> FRACTION_BITS, size.to_bits() % (1 << FRACTION_BITS));
    let power = if size == 0.0 { 0 } else { biased.max(1) as i32 - 1023 };
    let mut significand = u64::from(biased > 0) << FRACTION_BITS | fraction;
    let shown = precision.unwrap_or(FRACTION_DIGITS);
    if shown < FRACTION_DIGITS {
        // To the nearest, and a tie to the even.
        let unit = 1 << (4 * (FRACTION_DIGITS - shown));
        significand += unit / 2 - 1 + significand / unit % 2;
    }
    let (whole, fraction) = (significand >> FRACTION_BITS, significand % (1 << FRACTION_BITS));
    let fraction = format!("{fraction:0FRACTION_DIGITS$x}");
    let mut digits = format!("{whole}.{fraction:0<shown$.shown$}");
    if precision.is_none_or(|digits| digits == 0) {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, format!("p{power:+}"))
}
