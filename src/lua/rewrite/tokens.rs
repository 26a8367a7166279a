//! Splits Lua source into tokens. The text has already been compiled, so it is well formed.

/// Longest first.
const LONG_SYMBOLS: [&str; 10] = ["...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"];

/// The byte ranges of the tokens, without comments.
pub(crate) fn split(source: &str) -> Vec<std::ops::Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let rest @ [first, ..] = &source.as_bytes()[at..] {
        let comment = rest.strip_prefix(b"--").map(|text| {
            2 + long_bracket(text).unwrap_or_else(|| run(text, |c| !matches!(c, b'\n' | b'\r')))
        });
        let blank = matches!(first, b' ' | b'\t'..=b'\r').then_some(1);
        if let Some(length) = comment.or(blank) {
            at += length;
        } else {
            tokens.push(at..at + token(rest));
            at = tokens[tokens.len() - 1].end;
        }
    }
    tokens
}

fn token(text: &[u8]) -> usize {
    let symbol = || LONG_SYMBOLS.iter().find(|symbol| text.starts_with(symbol.as_bytes()));
    match text {
        [b'0', b'x' | b'X', ..] => number(text, b'p'),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text, b'e'),
        [b'"' | b'\'', ..] => quoted(text),
        [first, ..] if is_word(*first) => run(text, is_word),
        _ => long_bracket(text).or_else(|| symbol().map(|symbol| symbol.len())).unwrap_or(1),
    }
}

pub(super) fn is_word(c: u8) -> bool {
    c.is_ascii_alphanumeric() || c == b'_' || !c.is_ascii()
}

fn run(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&c| wanted(c)).count()
}

fn number(text: &[u8], exponent: u8) -> usize {
    let goes_on = |pair: &&[u8]| {
        let sign = matches!(pair[1], b'+' | b'-') && pair[0].to_ascii_lowercase() == exponent;
        sign || pair[1].is_ascii_alphanumeric() || pair[1] == b'.'
    };
    1 + text.windows(2).take_while(goes_on).count()
}

fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// The length of `[==[ ... ]==]`, if the text starts with one.
fn long_bracket(text: &[u8]) -> Option<usize> {
    let level = |text: &[u8], bracket| {
        let level = run(text.strip_prefix(&[bracket])?, |c| c == b'=');
        (text.get(level + 1) == Some(&bracket)).then_some(level)
    };
    let wanted = level(text, b'[')?;
    let close = (wanted + 2..text.len()).find(|&at| level(&text[at..], b']') == Some(wanted));
    Some(close.map_or(text.len(), |at| at + wanted + 2))
}
