//! The conversions of `string.format` for floats. C libraries differ in how they round ties and
//! write hexadecimal, so these are worked out here, with glibc's results.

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

    pub fn write(&self, number: f64) -> String {
        let has = |flag| self.flags.contains(&flag);
        let sign = match number.is_sign_negative() && !number.is_nan() {
            true => "-",
            false if has(b'+') => "+",
            false if has(b' ') => " ",
            false => "",
        };
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        let (base, (mut digits, exponent)) = match self.letter.to_ascii_lowercase() {
            _ if number.is_nan() => ("", ("nan".into(), String::new())),
            _ if number.is_infinite() => ("", ("inf".into(), String::new())),
            b'a' => ("0x", hexadecimal(size, self.precision)),
            b'e' => ("", with_exponent(scientific(size, precision))),
            b'f' => ("", (format!("{size:.precision$}"), String::new())),
            _ => ("", general(size, precision.max(1), has(b'#'))),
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
        text
    }
}

/// The digits, with one before the point, and the power of ten.
fn scientific(size: f64, precision: usize) -> (String, i32) {
    let mut digits = format!("{size:.precision$e}");
    let at = digits.rfind('e').expect("Rust writes an exponent");
    let power = digits[at + 1..].parse().expect("it is a whole number");
    digits.truncate(at);
    (digits, power)
}

fn with_exponent((digits, power): (String, i32)) -> (String, String) {
    (digits, format!("e{power:+03}"))
}

fn general(size: f64, significant: usize, keeps_zeros: bool) -> (String, String) {
    let (digits, power) = scientific(size, significant - 1);
    let (mut digits, exponent) = if (-4..significant as i32).contains(&power) {
        (format!("{size:.*}", (significant as i32 - 1 - power) as usize), String::new())
    } else {
        with_exponent((digits, power))
    };
    if !keeps_zeros {
        trim_zeros(&mut digits);
    }
    (digits, exponent)
}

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
        trim_zeros(&mut digits);
    }
    (digits, format!("p{power:+}"))
}

/// Drops the zeros at the end of a fraction, and then a point with nothing after it.
fn trim_zeros(digits: &mut String) {
    if digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
}
