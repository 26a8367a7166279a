//! Which known names a person could have meant by an unknown one.

/// Characters of a name that are compared. It bounds the work that a script can cause.
const LONGEST: usize = 100;

/// How unlike a known name an unknown one may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tolerance {
    /// Letter case, and one edit in five letters. For deciding that a name is a mistake, where it
    /// might be one that a script makes later.
    Strict,
    /// Also separators, word order, and a prefix or suffix too few or too many. For a name that is
    /// wrong in any case.
    Loose,
}

/// How two names differ, the likeliest slip first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    CaseOrSeparators,
    WordOrder,
    Edits(usize),
    Words,
    Letters,
}

/// Those of `known` that `name` is most likely a slip for, sorted. Usually one, or none.
pub(crate) fn near_misses<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
    tolerance: Tolerance,
) -> Vec<S> {
    let given = Spelling::of(name);
    let slip = |choice: &str| match tolerance {
        Tolerance::Strict => strict_slip(&given.lower, &lower(choice)),
        // A nested state or module also goes by the last part of its name.
        Tolerance::Loose => {
            let forms = choice.rsplit_once('.').map(|(_, last)| last).into_iter().chain([choice]);
            forms.filter_map(|form| given.slip_for(&Spelling::of(form))).min()
        }
    };
    let mut near: Vec<(Slip, S)> =
        known.into_iter().filter_map(|choice| Some((slip(choice.as_ref())?, choice))).collect();
    let likeliest = near.iter().map(|(slip, _)| *slip).min();
    near.retain(|(slip, _)| Some(*slip) == likeliest);
    near.sort_by(|a, b| a.1.as_ref().cmp(b.1.as_ref()));
    near.dedup_by(|a, b| a.1.as_ref() == b.1.as_ref());
    near.into_iter().map(|(_, choice)| choice).collect()
}

fn lower(name: &str) -> String {
    name.chars().take(LONGEST).flat_map(char::to_lowercase).collect()
}

fn length(text: &str) -> usize {
    text.chars().count()
}

fn strict_slip(given: &str, known: &str) -> Option<Slip> {
    const LETTERS_PER_EDIT: usize = 5;
    let edits = strsim::damerau_levenshtein(given, known);
    (edits * LETTERS_PER_EDIT <= length(given).max(length(known))).then_some(Slip::Edits(edits))
}

/// A name in lower case: whole, as words, and without what separates those.
struct Spelling {
    lower: String,
    words: Vec<String>,
    letters: String,
}

impl Spelling {
    fn of(name: &str) -> Self {
        let (mut spaced, mut last) = (String::new(), ' ');
        for c in name.chars().take(LONGEST) {
            if c.is_uppercase() && last.is_lowercase() {
                spaced.push(' ');
            }
            spaced.push(if c.is_alphanumeric() { c } else { ' ' });
            last = c;
        }
        let words: Vec<String> = spaced.split_whitespace().map(str::to_lowercase).collect();
        Self { lower: lower(name), letters: words.concat(), words }
    }

    fn slip_for(&self, known: &Self) -> Option<Slip> {
        if self.letters.is_empty() || known.letters.is_empty() {
            None
        } else if self.letters == known.letters {
            Some(Slip::CaseOrSeparators)
        } else if self.words.len() == known.words.len() && self.sorted() == known.sorted() {
            Some(Slip::WordOrder)
        } else if let Some(edits) = self.typos_for(known) {
            Some(Slip::Edits(edits))
        } else if self.differs_by_words(known) {
            Some(Slip::Words)
        } else {
            self.differs_by_affix(known).then_some(Slip::Letters)
        }
    }

    fn sorted(&self) -> Vec<&String> {
        let mut words = Vec::from_iter(&self.words);
        words.sort();
        words
    }

    /// One edit turns most very short words into others, and two do so to most of middle length.
    fn typos_for(&self, known: &Self) -> Option<usize> {
        let (given, known) = (&self.letters, &known.letters);
        let allowed = match length(given).max(length(known)) {
            ..=2 => usize::from(given.chars().rev().eq(known.chars())),
            8.. if given.chars().next() == known.chars().next() => 2,
            _ => 1,
        };
        let is_possible = length(given).abs_diff(length(known)) <= allowed;
        is_possible.then(|| strsim::osa_distance(given, known)).filter(|edits| *edits <= allowed)
    }

    /// `walk` for `walk_to`, or `get_position` for `position`, but not `look_at` for `at`.
    fn differs_by_words(&self, known: &Self) -> bool {
        let is_end = |part: &Self, whole: &Self| {
            whole.words.starts_with(&part.words) || whole.words.ends_with(&part.words)
        };
        let has_one_more = self.words.len() == known.words.len() + 1;
        (is_end(self, known) && length(&self.letters) >= 2)
            || (is_end(known, self) && has_one_more && length(&known.letters) >= 3)
    }

    /// `vel` for `velocity`, `chasing` for `chase`, or `respawn` for `spawn`.
    fn differs_by_affix(&self, known: &Self) -> bool {
        const PREFIXES: [&str; 5] = ["de", "is", "on", "re", "un"];
        const SUFFIXES: [&str; 7] = ["ed", "er", "es", "ing", "ion", "ly", "ment"];
        let extends = |long: &str, short: &str| {
            let stem = short.strip_suffix('e').unwrap_or(short);
            // The last letter may be doubled, as in `patrolling`.
            let doubled = |rest: &str| stem.chars().last().is_some_and(|c| rest.starts_with(c));
            let is_ending = |rest: &str| {
                let bare = rest.get(1..).filter(|_| doubled(rest) || rest.starts_with('e'));
                SUFFIXES.iter().any(|suffix| rest == *suffix || bare == Some(suffix))
            };
            length(short) >= 3
                && (long.strip_prefix(stem).is_some_and(is_ending)
                    || long.strip_suffix(short).is_some_and(|rest| PREFIXES.contains(&rest)))
        };
        let (given, known) = (&self.letters, &known.letters);
        (length(given) >= 3 && known.starts_with(given))
            || extends(given, known)
            || extends(known, given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KNOWN: &str = "a after angle at breach chase chase_speed duration elect flee flee_speed \
        go_to health patrol position post radius separation set_tag shift.greet spawn tick_rate \
        velocity walk_to";

    fn meant(name: &str, tolerance: Tolerance) -> String {
        near_misses(name, KNOWN.split(' '), tolerance).join(" ")
    }

    #[test]
    fn slips_that_people_make_are_recognised() {
        let slips = "radus radius, raduis radius, durtaoin duration, seperation separation, att at, \
            ta at, A a, TickRate tick_rate, tick-rate tick_rate, goto go_to, rate_tick tick_rate, \
            speedFlee flee_speed, walk walk_to, go go_to, get_position position, vel velocity, \
            chasing chase, fleeing flee, patrolling patrol, respawn spawn, gret shift.greet, \
            speed chase_speed flee_speed";
        for (name, expected) in slips.split(", ").filter_map(|slip| slip.split_once(' ')) {
            assert_eq!(meant(name, Tolerance::Loose), expected, "{name}");
        }
    }

    #[test]
    fn other_words_get_no_suggestion() {
        let words = "teleport search stealth range enter b it look_at postpone patrons has_tag \
            direction sprint chat rotation _ 速度";
        for name in words.split(' ').chain(["", &"radius".repeat(10_000)]) {
            assert_eq!(meant(name, Tolerance::Loose), "", "{name:.20}");
        }
    }

    #[test]
    fn only_case_and_one_edit_in_five_letters_pass_strictly() {
        let names = ["chace", "FLEE", "flea", "chasing", "walk", "rate_tick"];
        assert_eq!(names.map(|it| meant(it, Tolerance::Strict)), ["chase", "flee", "", "", "", ""]);
    }
}
