//! Reading the parts of a behaviour's Lua table, and collecting what is wrong with them.

use std::collections::BTreeMap;

use mlua::{Function, Table, Value as Lua};

use super::behaviour::Behaviour;
use super::blame::{Site, blame_near};
use super::entry_site::Entry;
use crate::behaviour::conditions::Arguments;
use crate::lua::{self, Sandbox};
use crate::source::{Error, Result};
use crate::value::{Name, Problem, Value};

pub(super) type Keys = BTreeMap<Name, Lua>;

pub(super) struct Reader<'a> {
    pub sandbox: &'a Sandbox,
    /// As much as has been read.
    pub behaviour: Behaviour,
    /// Where the condition, node or meter that is being read was written.
    site: Option<Site>,
    /// The entries within that which are being read and know no site, outermost first.
    entries: Vec<Entry>,
    /// Each with the site and the word that lead to its line.
    problems: Vec<(Option<Site>, String, Problem)>,
    /// How many conditions and nodes have been read.
    parts: usize,
    has_given_up: bool,
}

impl<'a> Reader<'a> {
    pub fn new(sandbox: &'a Sandbox, name: &str) -> Self {
        let behaviour = Behaviour { name: name.into(), ..Behaviour::default() };
        let (entries, problems) = Default::default();
        Self { sandbox, behaviour, site: None, entries, problems, parts: 0, has_given_up: false }
    }

    pub fn finish(self) -> Result<Behaviour> {
        let blame = |(site, word, problem): (Option<Site>, String, Problem)| {
            blame_near(self.sandbox, &self.behaviour.name, site.as_ref(), &word, problem)
        };
        Error::check(self.problems.into_iter().map(blame).collect())?;
        Ok(self.behaviour)
    }

    pub fn site(&self) -> Option<Site> {
        self.site.clone()
    }

    /// Reads something whose problems belong to `site`, if that is known.
    pub fn at<T>(&mut self, site: Option<Site>, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(site) = site else { return read(self) };
        let outer = (self.site.replace(site), std::mem::take(&mut self.entries));
        let result = read(self);
        (self.site, self.entries) = outer;
        result
    }

    /// Reads the entry of `list` at `index`, from 1, whose problems belong to its own line.
    pub fn in_entry<T>(
        &mut self,
        list: &Lua,
        index: usize,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.enter_entry(list, index);
        let result = read(self);
        self.leave_entry(outer);
        result
    }

    /// The first half of [`Self::in_entry`]. Give the result to [`Self::leave_entry`].
    pub fn enter_entry(&mut self, list: &Lua, index: usize) -> usize {
        let outer = self.entries.len();
        self.entries.extend(Entry::of(list, index));
        outer
    }

    pub fn leave_entry(&mut self, outer: usize) {
        self.entries.truncate(outer);
    }

    /// The site of the innermost entry that can be found, which takes a search of the script.
    fn exact_site(&self) -> Option<Site> {
        /// Later problems keep the line of what is round them, which bounds the work.
        const MOST_SEARCHED: usize = 20;
        let entries = self.entries.iter().filter(|_| self.problems.len() < MOST_SEARCHED);
        entries.fold(self.site(), |around, entry| {
            entry.site(self.sandbox, &self.behaviour.name, around.as_ref()).or(around)
        })
    }

    pub fn complain(&mut self, word: &str, problem: Problem) {
        // An unknown name is a better lead than its surroundings.
        let word = problem.unknown_name.as_deref().unwrap_or(word).to_owned();
        if !self.has_given_up {
            self.problems.push((self.exact_site(), word, problem));
        }
    }

    /// Reports a limit, in place of all that would follow from passing it.
    pub fn give_up(&mut self, word: &str, limit: String) {
        if !std::mem::replace(&mut self.has_given_up, true) {
            self.problems = vec![(self.site(), word.to_owned(), Problem::new(limit))];
        }
    }

    /// Counts a condition or a node that is `depth` deep in others. `None` once there are too many.
    pub fn count_part(&mut self, word: &str, depth: usize) -> Option<()> {
        /// A table that is used twice counts twice, so a few lines can ask for millions.
        const MAX_PARTS: usize = 100_000;
        /// They are read and run by recursion.
        const MAX_DEPTH: usize = 32;
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            let limit = format!("{MAX_PARTS} conditions and nodes, {MAX_DEPTH} deep");
            self.give_up(word, format!("a behaviour may have {limit}"));
        }
        (!self.has_given_up).then_some(())
    }

    /// Reads plain arguments, and notes the bodies and places that they name.
    pub fn arguments<T>(
        &mut self,
        word: &str,
        given: &[Lua],
        read: impl FnOnce(&mut Arguments<'_>) -> Result<T, Problem>,
    ) -> Option<T> {
        let values: Result<Vec<Value>, _> =
            given.iter().map(|value| lua::to_value(value, &|_| None)).collect();
        let values = values.map_err(|problem| self.complain(word, problem)).ok()?;
        let mut arguments = Arguments::new(&values, &self.behaviour.params);
        let (result, mentions) = (read(&mut arguments), arguments.into_mentions());
        let site = self.site();
        self.behaviour.mentions.extend(mentions.into_iter().map(|it| (it, site.clone())));
        result.map_err(|problem| self.complain(word, problem)).ok()
    }

    /// Reads one plain argument of a call.
    pub fn argument<T>(
        &mut self,
        call: &str,
        given: &Lua,
        read: impl FnOnce(&mut Arguments<'_>) -> Result<T, Problem>,
    ) -> Option<T> {
        let given = std::slice::from_ref(given);
        self.arguments(call, given, |arguments| read(arguments).map_err(|it| it.about(call)))
    }

    pub fn wrong(&mut self, key: &str, wanted: &str, found: &Lua) {
        self.complain(key, wrong_type(key, wanted, found));
    }

    /// `None` for a function that makes what `key` takes only when it is called: one that is written
    /// in one of `modules`, and that the first of them exports.
    pub fn refuse_uncalled(
        &mut self,
        key: &str,
        function: &Function,
        modules: &[&str],
        example: &str,
    ) -> Option<()> {
        let is_exported = || {
            self.sandbox.locate(function).filter(|(module, _)| modules.contains(&&**module))?;
            let exports = self.sandbox.require(modules[0]).ok()??;
            let exports = lua::entries(exports.as_table()?).ok()?;
            Some(exports.iter().any(|(_, it)| it.as_function() == Some(function)))
        };
        if is_exported() != Some(true) {
            return Some(());
        }
        let problem = Problem::new(format!("`{key}` is given one of npcsim's functions uncalled"));
        self.complain(key, problem.help(format!("add the brackets, as in `{example}`")));
        None
    }

    /// A table's values by name.
    pub fn named(&mut self, key: &str, value: Option<&Lua>) -> Keys {
        let mut named = Keys::new();
        match value {
            None => {}
            Some(Lua::Table(table)) => {
                for (name, value) in lua::entries(table).unwrap_or_default() {
                    match text(&name) {
                        Some(name) => _ = named.insert(name, value),
                        None => self.complain(
                            key,
                            Problem::new(format!(
                                "every entry of {key} needs a name: `name = ...`"
                            )),
                        ),
                    }
                }
            }
            Some(other) => self.wrong(key, "a table", other),
        }
        named
    }

    pub fn keys(&mut self, table: &Table, what: &str, known: &[&str]) -> Keys {
        let keys = self.named(what, Some(&Lua::Table(table.clone())));
        for key in keys.keys().filter(|key| !known.contains(&key.as_str())) {
            let problem = Problem::unknown("key", key, known);
            self.complain(
                key,
                Problem { message: format!("{} in {what}", problem.message), ..problem },
            );
        }
        keys
    }

    /// A list's items. A hole would silently drop what follows, so it is refused.
    pub fn list(&mut self, key: &str, value: Option<&Lua>) -> Vec<Lua> {
        let entries = match value {
            None => Vec::new(),
            Some(Lua::Table(table)) => lua::entries(table).unwrap_or_default(),
            Some(other) => {
                self.wrong(key, "a list", other);
                Vec::new()
            }
        };
        let mut indices = entries.iter().map(|(index, _)| index.as_usize()).zip(1..);
        if let Some((list, (_, gap))) = value.zip(indices.find(|(it, next)| *it != Some(*next))) {
            let problem = Problem::new(format!("`{key}` must be a list, with no names and no nil"));
            let example =
                if key.contains('.') { "({ first, second })" } else { " = { first, second }" };
            let problem = problem.help(format!("write `{key}{example}`"));
            self.in_entry(list, gap, |reader| reader.complain(key, problem));
            return Vec::new();
        }
        entries.into_iter().map(|(_, item)| item).collect()
    }

    /// A name or a list of them.
    pub fn names(&mut self, keys: &Keys, key: &str) -> Vec<Name> {
        let items = match keys.get(key) {
            Some(one @ Lua::String(_)) => vec![one.clone()],
            other => self.list(key, other),
        };
        items.iter().filter_map(|item| self.name(key, item)).collect()
    }

    pub fn name(&mut self, key: &str, value: &Lua) -> Option<Name> {
        text(value).or_else(|| {
            self.wrong(key, "a name in quotes", value);
            None
        })
    }

    /// A function, a step from `npcsim.step`, or what `npcsim.only_when` gives.
    pub fn function(&mut self, key: &str, value: &Lua) -> Option<Function> {
        let recipe = || Recipe::of(value, "step").or_else(|| Recipe::of(value, "callback"));
        let of_recipe = || recipe().and(value.as_table()?.get("run").ok());
        value.as_function().cloned().or_else(of_recipe).or_else(|| {
            self.wrong(key, "a function", value);
            None
        })
    }

    pub fn flag(&mut self, keys: &Keys, key: &str) -> bool {
        keys.get(key).is_some_and(|value| {
            value.as_boolean().unwrap_or_else(|| {
                self.wrong(key, "true or false", value);
                false
            })
        })
    }
}

/// What one of the library's builders returns, such as `when.near("player", 96)`.
pub(super) struct Recipe {
    pub name: Name,
    pub arguments: Vec<Lua>,
    pub site: Option<Site>,
}

impl Recipe {
    /// `key` holds the name: `op` for a condition, `node` or `step`.
    pub fn of(value: &Lua, key: &str) -> Option<Self> {
        let table = value.as_table()?;
        let (name, count) = (text(&table.get(key).ok()?)?, table.get::<u16>("count").unwrap_or(0));
        let arguments = (1..=count).map(|index| table.get(index).unwrap_or(Lua::Nil)).collect();
        Some(Self { name, arguments, site: Site::of(table) })
    }
}

pub(super) fn wrong_type(key: &str, wanted: &str, found: &Lua) -> Problem {
    Problem::new(format!("`{key}` must be {wanted}, not a {}", found.type_name()))
}

pub(super) fn text(value: &Lua) -> Option<Name> {
    Some(Name::new(&*value.as_string()?.to_str().ok()?))
}
