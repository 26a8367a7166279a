//! Lua's patterns, matched in counted steps and with ASCII classes. Lua's own matcher can backtrack
//! for years within one instruction, and its classes follow the C locale.

use std::ops::Range;

use smallvec::SmallVec;

use crate::lua::raw::Frame;

/// Lua's own limits.
const MOST_CAPTURES: usize = 32;
const DEEPEST: u32 = 200;
/// Steps that take about as long as one instruction.
const STEPS_PER_INSTRUCTION: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Capture {
    Open(usize),
    Text(Range<usize>),
    Position(usize),
}

pub(super) struct Match {
    pub span: Range<usize>,
    pub captures: SmallVec<[Capture; 4]>,
}

/// Where to look for a match.
pub(super) struct MatchStart {
    pub from: usize,
    /// Whether a `^` at the start of the pattern ties it to `from`.
    pub may_anchor: bool,
    /// Where the last match ended, so that the same empty text is not matched again.
    pub last_end: Option<usize>,
}

/// The first match. The frame is charged for the work.
pub(super) fn find(
    frame: &Frame,
    text: &[u8],
    pattern: &[u8],
    search: MatchStart,
) -> Result<Option<Match>, String> {
    let anchored = pattern.strip_prefix(b"^").filter(|_| search.may_anchor);
    let mut matcher = Matcher { frame, text, captures: SmallVec::new(), depth: 0, steps: 0 };
    let last_start = if anchored.is_some() { search.from } else { text.len() };
    for start in search.from..=last_start.min(text.len()) {
        matcher.captures.clear();
        let end = matcher.attempt(start, anchored.unwrap_or(pattern))?;
        if let Some(end) = end.filter(|&end| Some(end) != search.last_end) {
            return Ok(Some(Match { span: start..end, captures: matcher.captures }));
        }
    }
    Ok(None)
}

/// Where a match ends, if there is one.
type Attempt = Result<Option<usize>, String>;

struct Matcher<'a> {
    frame: &'a Frame,
    text: &'a [u8],
    captures: SmallVec<[Capture; 4]>,
    depth: u32,
    /// Those not yet charged for.
    steps: usize,
}

impl Matcher<'_> {
    #[inline]
    fn step(&mut self, steps: usize) -> Result<(), String> {
        /// Charging in lots keeps it out of the inner loop.
        const LOT: usize = 32;
        self.steps += steps;
        if self.steps < LOT {
            Ok(())
        } else {
            self.frame.charge(std::mem::take(&mut self.steps) / STEPS_PER_INSTRUCTION)
        }
    }

    fn attempt(&mut self, at: usize, pattern: &[u8]) -> Attempt {
        if self.depth == DEEPEST {
            return Err("pattern too complex".into());
        }
        self.depth += 1;
        let end = self.sequence(at, pattern);
        self.depth -= 1;
        end
    }

    fn sequence(&mut self, mut at: usize, mut pattern: &[u8]) -> Attempt {
        loop {
            self.step(1)?;
            let (end, rest) = match pattern {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', rest @ ..] => return self.open(Capture::Position(at), at, rest),
                [b'(', rest @ ..] => return self.open(Capture::Open(at), at, rest),
                [b')', rest @ ..] => return self.close(at, rest),
                [b'%', b'b', open, close, rest @ ..] => (self.balanced(at, *open, *close)?, rest),
                [b'%', b'b', ..] => {
                    return Err("malformed pattern (missing arguments to '%b')".into());
                }
                [b'%', b'f', rest @ ..] => {
                    if !rest.starts_with(b"[") {
                        return Err("missing '[' after '%f' in pattern".into());
                    }
                    let (set, rest) = split_class(rest)?;
                    self.step(set.len())?;
                    let is_in = |at: usize| in_class(set, self.text.get(at).copied().unwrap_or(0));
                    ((!is_in(at.wrapping_sub(1)) && is_in(at)).then_some(at), rest)
                }
                [b'%', digit @ b'0'..=b'9', rest @ ..] => (self.repeated(at, digit - b'0')?, rest),
                _ => {
                    let (class, rest) = split_class(pattern)?;
                    let fits = self.fits(class, at)?;
                    match rest {
                        [b'*' | b'-' | b'?', rest @ ..] if !fits => (Some(at), rest),
                        [b'?', rest @ ..] => match self.attempt(at + 1, rest)? {
                            Some(end) => return Ok(Some(end)),
                            None => (Some(at), rest),
                        },
                        [b'*', rest @ ..] => return self.longest(at, class, rest),
                        [b'+', rest @ ..] if fits => return self.longest(at + 1, class, rest),
                        [b'-', rest @ ..] => return self.shortest(at, class, rest),
                        _ => (fits.then_some(at + 1), rest),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            at = end;
            pattern = rest;
        }
    }

    #[inline]
    fn fits(&mut self, class: &[u8], at: usize) -> Result<bool, String> {
        self.step(1 + class.len() / 8)?;
        Ok(self.text.get(at).is_some_and(|&c| in_class(class, c)))
    }

    fn longest(&mut self, least: usize, class: &[u8], rest: &[u8]) -> Attempt {
        let mut most = least;
        while self.fits(class, most)? {
            most += 1;
        }
        (least..=most).rev().find_map(|at| self.attempt(at, rest).transpose()).transpose()
    }

    fn shortest(&mut self, mut at: usize, class: &[u8], rest: &[u8]) -> Attempt {
        loop {
            let end = self.attempt(at, rest)?;
            if end.is_some() || !self.fits(class, at)? {
                return Ok(end);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, rest: &[u8]) -> Attempt {
        if self.captures.len() == MOST_CAPTURES {
            return Err("too many captures".into());
        }
        self.captures.push(capture);
        let end = self.attempt(at, rest)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn close(&mut self, at: usize, rest: &[u8]) -> Attempt {
        let open =
            self.captures.iter().enumerate().rev().find_map(|(index, capture)| match capture {
                Capture::Open(start) => Some((index, *start)),
                _ => None,
            });
        let (index, start) = open.ok_or("invalid pattern capture")?;
        self.captures[index] = Capture::Text(start..at);
        let end = self.attempt(at, rest)?;
        if end.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(end)
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Attempt {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut depth = 1;
        let length = self.text[at + 1..].iter().position(|&c| {
            depth += if c == close { -1 } else { i64::from(c == open) };
            depth == 0
        });
        self.step(length.unwrap_or(self.text.len() - at))?;
        Ok(length.map(|length| at + length + 2))
    }

    /// A back reference to a capture, from 1.
    fn repeated(&mut self, at: usize, number: u8) -> Attempt {
        match self.captures.get(usize::from(number).wrapping_sub(1)).cloned() {
            Some(Capture::Text(span)) => {
                self.step(span.len() / 8)?;
                Ok(self.text[at..].starts_with(&self.text[span.clone()]).then_some(at + span.len()))
            }
            Some(Capture::Position(_)) => Ok(None),
            _ => Err(format!("invalid capture index %{number}")),
        }
    }
}

/// Splits off the first class: a character, an escape, or a set with its brackets.
#[inline]
fn split_class(pattern: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let length = match pattern {
        [b'%'] => return Err("malformed pattern (ends with '%')".into()),
        [b'%', ..] => 2,
        [b'[', rest @ ..] => {
            // The first member may be a `]`.
            let first = 1 + usize::from(rest.starts_with(b"^"));
            let mut at = first;
            while at == first || pattern.get(at) != Some(&b']') {
                let member = pattern.get(at).ok_or("malformed pattern (missing ']')")?;
                at += if *member == b'%' { 2 } else { 1 };
            }
            at + 1
        }
        _ => 1,
    };
    Ok(pattern.split_at(length))
}

#[inline]
fn in_class(class: &[u8], c: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', letter] => in_named_class(*letter, c),
        [b'[', b'^', members @ .., b']'] => !in_set(members, c),
        [b'[', members @ .., b']'] => in_set(members, c),
        _ => class[0] == c,
    }
}

fn in_set(mut members: &[u8], c: u8) -> bool {
    loop {
        let (found, rest) = match members {
            [] => return false,
            [b'%', letter, rest @ ..] => (in_named_class(*letter, c), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&c), rest),
            [member, rest @ ..] => (*member == c, rest),
        };
        if found {
            return true;
        }
        members = rest;
    }
}

fn in_named_class(letter: u8, c: u8) -> bool {
    let is_in = match letter.to_ascii_lowercase() {
        b'a' => c.is_ascii_alphabetic(),
        b'c' => c.is_ascii_control(),
        b'd' => c.is_ascii_digit(),
        b'g' => c.is_ascii_graphic(),
        b'l' => c.is_ascii_lowercase(),
        b'p' => c.is_ascii_punctuation(),
        b's' => matches!(c, b' ' | b'\t'..=b'\r'),
        b'u' => c.is_ascii_uppercase(),
        b'w' => c.is_ascii_alphanumeric(),
        b'x' => c.is_ascii_hexdigit(),
        b'z' => c == 0,
        _ => return letter == c,
    };
    is_in != letter.is_ascii_uppercase()
}
