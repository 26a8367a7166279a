//! Finding the line of a plain value in a list.
//!
//! Only what the library's builders make, and functions, know where they were written. For any other
//! entry, the script's text is searched for the list that fits best what is known of this one.

use std::ops::RangeInclusive;

use mlua::{Table, Value as Lua};

use super::blame::Site;
use super::function_name::function_name;
use crate::lua::{self, Sandbox};

/// A place in a list, or among the arguments of a builder.
#[derive(Clone)]
pub(super) struct Entry {
    pub list: Table,
    /// From 1.
    pub index: usize,
}

/// One of the parts between commas, in braces or brackets.
struct Written<'a> {
    lines: RangeInclusive<usize>,
    tokens: Vec<&'a str>,
}

impl Entry {
    pub fn of(list: &Lua, index: usize) -> Option<Self> {
        Some(Self { list: list.as_table()?.clone(), index })
    }

    /// `around` is the nearest thing round it whose place is known.
    pub fn site(&self, sandbox: &Sandbox, behaviour: &str, around: Option<&Site>) -> Option<Site> {
        let entries = lua::entries(&self.list).ok()?.into_iter();
        let items: Vec<(usize, Lua)> = entries
            .filter_map(|(key, value)| Some((key.as_usize().filter(|it| *it > 0)?, value)))
            .collect();
        let known: Vec<(usize, Site)> =
            items.iter().filter_map(|(at, it)| Some((*at, first_site(sandbox, it)?))).collect();
        let own = items.iter().find(|(at, _)| *at == self.index).map_or(&Lua::Nil, |(_, it)| it);
        let name = own.as_function().map(|function| function_name(sandbox, function));
        let length = items.iter().map(|(at, _)| *at).max().unwrap_or(0).max(self.index);
        let modules = known.iter().map(|(_, site)| site).chain(around).map(Site::module);
        let mut best = None;
        for module in modules.chain([behaviour]).collect::<std::collections::BTreeSet<_>>() {
            let Ok(Some(script)) = sandbox.sources().script(module) else { continue };
            let start = around.filter(|site| site.module() == module).map_or(1, Site::line);
            for list in lists(&script.text).into_iter().filter(|list| list.len() == length) {
                let fits = |(at, site): &&(usize, Site)| {
                    site.module() == module && list[at - 1].lines.contains(&site.line())
                };
                let written = &list[self.index - 1];
                let (Some(likeness), line) = (written.likeness(own), *written.lines.start()) else {
                    continue;
                };
                // Of equals, the first that follows what is round it.
                let evidence = likeness
                    + known.iter().filter(fits).count()
                    + written.texts_of(own, &script.text)
                    + usize::from(name.as_ref().is_some_and(|it| *it == written.tokens.concat()));
                let rank = (evidence, line >= start, std::cmp::Reverse(line.abs_diff(start)));
                if evidence > 0 && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, Site::new(module, line)));
                }
            }
        }
        best.map(|(_, site)| site)
    }
}

/// Of a value, or for a plain table such as a row, of one of its entries.
fn first_site(sandbox: &Sandbox, value: &Lua) -> Option<Site> {
    Site::of_value(sandbox, value).or_else(|| {
        let entries = lua::entries(value.as_table()?).ok()?;
        entries.iter().find_map(|(_, entry)| Site::of_value(sandbox, entry))
    })
}

impl Written<'_> {
    /// For a plain table such as a row, how many of its texts are quoted in these lines of `script`.
    fn texts_of(&self, value: &Lua, script: &str) -> usize {
        let entries = value.as_table().and_then(|it| lua::entries(it).ok()).unwrap_or_default();
        let lines = script.lines().take(*self.lines.end()).skip(self.lines.start() - 1);
        let is_quoted = |own: &mlua::LuaString| {
            lines.clone().flat_map(|line| line.split(['"', '\''])).any(|part| own == part)
        };
        entries.iter().filter_map(|(_, it)| it.as_string()).filter(|it| is_quoted(it)).count()
    }

    /// 1 if it spells the value, 0 if it may stand for it, and `None` if it cannot.
    fn likeness(&self, value: &Lua) -> Option<usize> {
        let text = self.tokens.concat();
        let is_literal = text.starts_with(['"', '\'', '{'])
            || text.parse::<f64>().is_ok()
            || matches!(&*text, "nil" | "true" | "false");
        let spells = match value {
            Lua::String(own) => own == text.trim_matches(['"', '\'']),
            Lua::Table(_) if text.starts_with('{') => return Some(0),
            Lua::Integer(own) => text.parse() == Ok(*own as f64),
            Lua::Number(own) => text.parse() == Ok(*own),
            other => other.to_string().is_ok_and(|own| own == text),
        };
        (spells || !is_literal).then_some(spells.into())
    }
}

/// The entries with no name of each table and each call in a script that has compiled.
fn lists(text: &str) -> Vec<Vec<Written<'_>>> {
    /// The most tokens that are kept of an entry: enough to tell `step.wait` from a call of it.
    const KEPT: usize = 4;
    let (mut open, mut done) = (vec![vec![None::<Written<'_>>]], Vec::new());
    let (mut line, mut counted) = (1, 0);
    for range in lua::split_tokens(text) {
        line +=
            text[std::mem::replace(&mut counted, range.start)..range.start].matches('\n').count();
        let token = &text[range];
        if matches!(token, "}" | ")" | "]" | "end" | "until") && open.len() > 1 {
            let entries = open.pop().into_iter().flatten().flatten();
            let has_no_name =
                |it: &Written<'_>| it.tokens[0] != "[" && it.tokens.get(1) != Some(&"=");
            done.extend(matches!(token, "}" | ")").then(|| entries.filter(has_no_name).collect()));
        }
        let Some(entries) = open.last_mut() else { break };
        if matches!(token, "," | ";") {
            entries.push(None);
        } else if let Some(entry) = entries.last_mut() {
            let entry = entry.get_or_insert(Written { lines: line..=line, tokens: Vec::new() });
            entry.lines = *entry.lines.start()..=line;
            entry.tokens.extend((entry.tokens.len() < KEPT).then_some(token));
        }
        if matches!(token, "{" | "(" | "[" | "function" | "if" | "do" | "repeat") {
            open.push(vec![None]);
        }
    }
    done
}
