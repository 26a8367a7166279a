//! Splits an expectation's Lua expression into the parts whose values explain its answer.

/// The operators at which an expression is split, the loosest first.
const LEVELS: [&[&str]; 2] = [&["or", "and"], &["==", "~=", "<=", ">=", "<", ">"]];

/// The operands of its `and`, `or`, `not` and comparisons, but for constants. None, if that would
/// be just the whole.
pub(super) fn parts(lua: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    collect(lua, &mut parts);
    parts.retain(|part| *part != lua.trim() && !is_constant(part));
    parts
}

fn collect<'a>(lua: &'a str, parts: &mut Vec<&'a str>) {
    let lua = lua.trim();
    let outer = outermost(lua);
    for operators in LEVELS {
        let operator_at = |&at: &usize| {
            let operator = operators.iter().find(|it| is_token(lua, at, it))?;
            Some((at, at + operator.len()))
        };
        let cuts: Vec<(usize, usize)> = outer.iter().filter_map(operator_at).collect();
        if !cuts.is_empty() {
            let starts = [0].into_iter().chain(cuts.iter().map(|(_, end)| *end));
            let ends = cuts.iter().map(|(start, _)| *start).chain([lua.len()]);
            let operands = starts.zip(ends).filter_map(|(start, end)| lua.get(start..end));
            return operands.for_each(|operand| collect(operand, parts));
        }
    }
    if is_token(lua, 0, "not") {
        collect(&lua[3..], parts);
    } else if let (true, Some(inner)) = (outer.is_empty(), lua.strip_prefix('('))
        && let Some(inner) = inner.strip_suffix(')').filter(|inner| is_balanced(inner))
    {
        collect(inner, parts);
    } else if !parts.contains(&lua) {
        parts.push(lua);
    }
}

/// Each character outside quotes, by its offset, with how many brackets are open after it.
fn depths(lua: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    lua.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            (Some(_), _) if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '\'') => quote = Some(c),
            (None, _) => {
                depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
                return Some((at, c, depth));
            }
        }
        None
    })
}

/// The offsets of the characters that are outside all brackets and quotes.
fn outermost(lua: &str) -> Vec<usize> {
    let outer = depths(lua).filter(|(_, c, depth)| *depth == 0 && !")]}".contains(*c));
    outer.map(|(at, ..)| at).collect()
}

fn is_balanced(lua: &str) -> bool {
    depths(lua).all(|(.., depth)| depth >= 0)
}

/// Whether `token` stands at that offset, and is no piece of a longer one.
fn is_token(lua: &str, at: usize, token: &str) -> bool {
    let Some(after) = lua[at..].strip_prefix(token) else { return false };
    let is_word = token.starts_with(char::is_alphabetic);
    let joins = |c: char| if is_word { c.is_alphanumeric() || c == '_' } else { "<>=".contains(c) };
    !lua[..at].ends_with(joins) && !after.starts_with(joins)
}

fn is_constant(lua: &str) -> bool {
    let is_text = lua.starts_with(['"', '\'']) && depths(lua).next().is_none();
    is_text || lua.parse::<f64>().is_ok() || ["nil", "true", "false", ""].contains(&lua)
}
