//! Follows Lua 5.4's grammar through text that is known to be valid, and builds no tree: it only
//! notes what to put before, after or in place of each token.

mod expressions;

use std::collections::BTreeMap;
use std::ops::Range;

use super::counting::{Counter, UncountedTokens};
use super::{CompileError, PREFIX, SEALED, tokens};
use crate::lua::frozen::{FINALIZER, NO_FINALIZERS};
use crate::value::Problem;

/// The new text, and whether it may write to the table of globals.
pub(super) fn rewrite(source: &str, counted: bool) -> Result<(String, bool), CompileError> {
    let mut parser = Parser { source, tokens: tokens::split(source), ..Parser::default() };
    parser.locals.push(("_ENV", 0));
    parser.block();
    for (index, check) in std::mem::take(&mut parser.counter).checks().filter(|_| counted) {
        parser.edit(index).after.push_str(&check);
    }
    for index in 0..parser.tokens.len() {
        let text = parser.text(index);
        parser.writes_globals |= text == "_ENV";
        if text.starts_with(PREFIX) {
            parser.refuse(index, format!("names that start with `{PREFIX}` are reserved"));
        }
    }
    let (mut text, mut copied) = (String::with_capacity(source.len()), 0);
    for (&index, edit) in &parser.edits {
        let token = parser.tokens[index].clone();
        text.push_str(&source[copied..token.start]);
        text.extend([&edit.before, edit.instead.unwrap_or(&source[token.clone()]), &edit.after]);
        copied = token.end;
    }
    text.push_str(&source[copied..]);
    parser.refusal.map_or(Ok((text, parser.writes_globals)), Err)
}

#[derive(Default)]
struct Edit {
    before: String,
    instead: Option<&'static str>,
    after: String,
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Range<usize>>,
    /// The index of the next token.
    at: usize,
    edits: BTreeMap<usize, Edit>,
    /// The variables in scope, each with the number of functions around it.
    locals: Vec<(&'a str, usize)>,
    /// For each open function, whether an inner one assigns to a variable of its.
    functions: Vec<bool>,
    /// The labels in scope, each with the number of functions around it and its token.
    labels: Vec<(&'a str, usize, usize)>,
    counter: Counter,
    writes_globals: bool,
    refusal: Option<CompileError>,
}

impl<'a> Parser<'a> {
    /// Empty past the end.
    fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.source[token.clone()])
    }

    fn peek(&self) -> &'a str {
        self.text(self.at)
    }

    fn take(&mut self) -> &'a str {
        self.at += 1;
        self.text(self.at - 1)
    }

    fn accept(&mut self, wanted: &str) -> bool {
        let found = self.peek() == wanted;
        self.at += usize::from(found);
        found
    }

    fn edit(&mut self, index: usize) -> &mut Edit {
        self.edits.entry(index).or_default()
    }

    fn refuse(&mut self, index: usize, message: String) {
        if self.refusal.is_none() {
            let line = self.source[..self.tokens[index].start].matches('\n').count() + 1;
            self.refusal = Some((Some(line), Problem::new(message)));
        }
    }

    fn declare(&mut self, name: &'a str) {
        self.locals.push((name, self.functions.len()));
    }

    fn depth_of(&self, name: &str) -> Option<usize> {
        self.locals.iter().rfind(|local| local.0 == name).map(|local| local.1)
    }

    /// Statements up to a closing word, which is left, as are the variables that they declare.
    fn statements(&mut self) {
        let outer = self.labels.len();
        while !matches!(self.peek(), "" | "end" | "else" | "elseif" | "until") {
            let start = self.at;
            self.statement();
            if self.text(start) == "(" {
                self.edit(start).before.insert(0, ';');
            }
        }
        self.labels.truncate(outer);
    }

    fn block(&mut self) {
        let outer = self.locals.len();
        self.statements();
        self.locals.truncate(outer);
    }

    /// A block with the word that opens it and the word that closes it, which is returned.
    fn enclosed(&mut self) -> &'a str {
        self.take();
        self.block();
        self.take()
    }

    /// The same for a block that may run many times. Each time, the tokens since `from` run too.
    fn repeated(&mut self, from: UncountedTokens) {
        let opener = self.at;
        self.enclosed();
        self.counter.repeated(opener, from, self.at);
    }

    /// The same for a branch of an `if`.
    fn branch(&mut self) -> &'a str {
        let (opener, from) = (self.at, self.counter.mark(self.at));
        let closer = self.enclosed();
        self.counter.branch(opener, from, self.at - 1);
        closer
    }

    fn statement(&mut self) {
        let (start, outer, mark) = (self.at, self.locals.len(), self.counter.mark(self.at));
        match self.take() {
            ";" | "break" => {}
            "goto" => {
                let wanted = (self.take(), self.functions.len());
                if let Some(label) = self.labels.iter().rfind(|it| (it.0, it.1) == wanted) {
                    self.counter.jump_back(start, label.2);
                }
            }
            "::" => {
                self.labels.push((self.peek(), self.functions.len(), start));
                self.at += 2;
            }
            "do" => {
                self.at = start;
                self.enclosed();
            }
            "while" => {
                self.condition();
                self.repeated(mark);
            }
            "if" => loop {
                self.condition();
                let closer = self.branch();
                if closer == "else" {
                    self.at -= 1;
                    self.branch();
                }
                if closer != "elseif" {
                    break;
                }
            },
            "repeat" => {
                self.statements();
                self.take();
                self.condition();
                self.counter.repeated(start, mark, self.at);
                self.locals.truncate(outer);
            }
            "for" => {
                self.declaration();
                self.repeated(self.counter.mark(self.at));
                self.locals.truncate(outer);
            }
            "local" if self.accept("function") => {
                let name = self.take();
                self.declare(name);
                self.function(false);
            }
            "local" => self.declaration(),
            "function" => {
                self.take();
                while self.accept(".") || self.accept(":") {
                    self.take();
                }
                self.assign(start, start + 1..self.at);
                self.function(self.text(self.at - 2) == ":");
            }
            "return" if matches!(self.peek(), "" | ";" | "end" | "else" | "elseif" | "until") => {}
            "return" => self.expressions(),
            _ => {
                self.at = start;
                self.call_or_assignment();
            }
        }
    }

    /// Names, then their values if any. The values cannot see the names.
    fn declaration(&mut self) {
        let mut names = Vec::new();
        while names.is_empty() || self.accept(",") {
            names.push(self.take());
            self.at += if self.peek() == "<" { 3 } else { 0 };
        }
        if self.accept("=") || self.accept("in") {
            self.expressions();
        }
        names.into_iter().for_each(|name| self.declare(name));
    }

    fn call_or_assignment(&mut self) {
        let start = self.at;
        let mut target = self.suffixed();
        while matches!(self.peek(), "," | "=") {
            self.check_callable(target.tokens.clone());
            self.assign(start, target.tokens);
            if self.take() == "=" {
                return self.expressions();
            }
            target = self.suffixed();
        }
    }

    /// The key of a target that ends in `.key` or `["key"]`, and the index of its `.` or `[`.
    fn constant_key(&self, target: &Range<usize>) -> Option<(&'a str, usize)> {
        let back =
            |count: usize| if count < target.len() { self.text(target.end - count) } else { "" };
        match (back(3), back(2), back(1)) {
            (_, "." | ":", name) => Some((name, target.end - 2)),
            ("[", text, "]") if text.starts_with(['"', '\'']) => {
                Some((&text[1..text.len() - 1], target.end - 3))
            }
            _ => None,
        }
    }

    /// Sends an assignment to `__call` through a check.
    fn check_callable(&mut self, target: Range<usize>) {
        if let Some(("__call", suffix)) = self.constant_key(&target) {
            self.edit(target.start).before.insert_str(0, &format!(" {PREFIX}callable("));
            self.edit(suffix - 1).after.push(')');
        }
    }

    /// Notes that the statement at `statement` assigns to `target`.
    fn assign(&mut self, statement: usize, target: Range<usize>) {
        let name = self.text(target.end - 1);
        if target.len() > 1 {
            if let Some((FINALIZER, _)) = self.constant_key(&target) {
                self.refuse(target.end - 1, NO_FINALIZERS.into());
            }
            return;
        }
        match self.depth_of(name) {
            None => self.writes_globals = true,
            Some(depth) if depth < self.functions.len() => {
                if let Some(outer) = depth.checked_sub(1) {
                    self.functions[outer] = true;
                }
                let check = format!(" if {SEALED}{depth} then {PREFIX}refuse('{name}') end ");
                self.edit(statement).before.insert_str(0, &check);
            }
            Some(_) => {}
        }
    }

    /// Parameters and a body.
    fn function(&mut self, is_method: bool) {
        let outer = self.locals.len();
        self.functions.push(false);
        if is_method {
            self.declare("self");
        }
        while !matches!(self.peek(), ")" | "") {
            let parameter_or_mark = self.take();
            self.declare(parameter_or_mark);
        }
        let (bracket, depth) = (self.at, self.functions.len());
        self.repeated(self.counter.mark(bracket));
        self.locals.truncate(outer);
        if self.functions.pop() == Some(true) {
            self.edit(bracket).after = format!(" local {SEALED}{depth}; ");
        }
    }
}
