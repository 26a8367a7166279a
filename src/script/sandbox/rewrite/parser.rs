//! Follows Lua 5.4's grammar through text that is known to be valid, and builds no tree: it only
//! notes what to put before, after or in place of each token.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{PREFIX, Refusal, SEALED, tokens};
use crate::script::sandbox::freeze::{COLLECTOR_KEYS, collector_refusal};
use crate::value::Problem;

/// How tightly a unary operator binds, on the scale of [`binding`].
const UNARY: u8 = 12;

/// How tightly a binary operator binds to its left and to its right.
fn binding(operator: &str) -> Option<(u8, u8)> {
    Some(match operator {
        "or" => (1, 1),
        "and" => (2, 2),
        "<" | ">" | "<=" | ">=" | "~=" | "==" => (3, 3),
        "|" => (4, 4),
        "~" => (5, 5),
        "&" => (6, 6),
        "<<" | ">>" => (7, 7),
        // A chain is gathered in a loop, so this one need not lean to the right.
        ".." => (9, 9),
        "+" | "-" => (10, 10),
        "*" | "/" | "//" | "%" => (11, 11),
        "^" => (14, 13),
        _ => return None,
    })
}

/// The new text, and whether it may write to the table of globals.
pub(super) fn rewrite(source: &str) -> Result<(String, bool), Refusal> {
    let mut parser = Parser { source, tokens: tokens::split(source), ..Parser::default() };
    parser.locals.push(("_ENV", 0));
    parser.block();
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

/// An expression that has been passed.
struct Expression {
    /// The indices of its tokens.
    tokens: Range<usize>,
    /// The index of each `next` whose result may become this expression's value.
    nexts: Vec<usize>,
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
    writes_globals: bool,
    refusal: Option<Refusal>,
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
        while !matches!(self.peek(), "" | "end" | "else" | "elseif" | "until") {
            self.statement();
        }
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

    fn statement(&mut self) {
        let (start, outer) = (self.at, self.locals.len());
        match self.take() {
            ";" | "break" => {}
            "goto" => self.at += 1,
            "::" => self.at += 2,
            "do" => {
                self.at = start;
                self.enclosed();
            }
            "while" => {
                self.condition();
                self.enclosed();
            }
            "if" => loop {
                self.condition();
                let closer = self.enclosed();
                if closer == "else" {
                    self.at -= 1;
                    self.enclosed();
                }
                if closer != "elseif" {
                    break;
                }
            },
            "repeat" => {
                self.statements();
                self.take();
                self.condition();
                self.locals.truncate(outer);
            }
            "for" => {
                self.declaration();
                self.enclosed();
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
            self.assign(start, target.tokens);
            if self.take() == "=" {
                return self.expressions();
            }
            target = self.suffixed();
        }
    }

    /// Notes that the statement at `statement` assigns to `target`.
    fn assign(&mut self, statement: usize, target: Range<usize>) {
        let name = self.text(target.end - 1);
        if target.len() > 1 {
            let quoted =
                self.text(target.end - 2).strip_prefix(['"', '\'']).filter(|_| name == "]");
            let key = quoted.map_or(name, |text| text.trim_end_matches(['"', '\'']));
            if COLLECTOR_KEYS.contains(&key) {
                self.refuse(target.end - 1, collector_refusal(key));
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
        self.enclosed();
        self.locals.truncate(outer);
        if self.functions.pop() == Some(true) {
            self.edit(bracket).after = format!(" local {SEALED}{depth}; ");
        }
    }

    fn expressions(&mut self) {
        self.expression(0);
        while self.accept(",") {
            self.expression(0);
        }
    }

    fn condition(&mut self) {
        let condition = self.expression(0);
        self.only_tested(condition.nexts);
    }

    /// Notes calls of `next` whose result is only told apart from nil or false.
    fn only_tested(&mut self, nexts: Vec<usize>) {
        for index in nexts {
            // The innermost change to this token, though others may have been made already.
            let edit = self.edit(index);
            edit.before.push_str(&format!(" {PREFIX}peek("));
            edit.after.insert(0, ')');
        }
    }

    /// An expression whose operators all bind more tightly than `limit`.
    fn expression(&mut self, limit: u8) -> Expression {
        let start = self.at;
        let mut left = self.operand();
        while let Some((_, right)) = binding(self.peek()).filter(|binding| binding.0 > limit) {
            let operator = self.take();
            let mut right = self.expression(right);
            let is_nil =
                |side: &Expression| side.tokens.len() == 1 && self.text(side.tokens.start) == "nil";
            let mut nexts = Vec::new();
            match operator {
                // Lua squares by multiplying.
                "^" if right.tokens.len() == 1 && self.text(right.tokens.start) == "2" => {}
                "^" => self.make_call("power", start, &[left.tokens, right.tokens]),
                ".." => {
                    let mut operands = vec![left.tokens, right.tokens];
                    while self.accept("..") {
                        operands.push(self.expression(binding("..").map_or(0, |it| it.1)).tokens);
                    }
                    self.make_call("join", start, &operands);
                }
                "and" => {
                    self.only_tested(left.nexts);
                    nexts = right.nexts;
                }
                "or" => {
                    nexts = left.nexts;
                    nexts.append(&mut right.nexts);
                }
                "==" | "~=" if is_nil(&left) => self.only_tested(right.nexts),
                "==" | "~=" if is_nil(&right) => self.only_tested(left.nexts),
                _ => {}
            }
            left = Expression { tokens: start..self.at, nexts };
        }
        left
    }

    fn operand(&mut self) -> Expression {
        let start = self.at;
        match self.take() {
            "-" | "~" => _ = self.expression(UNARY),
            "not" => {
                let operand = self.expression(UNARY);
                self.only_tested(operand.nexts);
            }
            "#" => {
                let operand = self.expression(UNARY);
                self.make_call("length", start, &[operand.tokens]);
                self.edit(start).instead = Some("");
            }
            "{" => self.fields(),
            "function" => self.function(false),
            "nil" | "true" | "false" => {}
            text if text == "(" || is_name(text) => {
                self.at = start;
                return self.suffixed();
            }
            _ => {}
        }
        Expression { tokens: start..self.at, nexts: Vec::new() }
    }

    /// A name or a bracket, then any fields and calls.
    fn suffixed(&mut self) -> Expression {
        let (start, mut nexts) = (self.at, Vec::new());
        if self.take() == "(" {
            nexts = self.expression(0).nexts;
            self.take();
        }
        loop {
            let is_next = self.at == start + 1 && self.text(start) == "next";
            let suffix = self.take();
            match suffix {
                "." | ":" => self.at += 1,
                "{" => self.fields(),
                "(" if self.accept(")") => {}
                "(" | "[" => {
                    self.expressions();
                    self.take();
                }
                _ if suffix.starts_with(['"', '\'', '[']) => {}
                _ => {
                    self.at -= 1;
                    return Expression { tokens: start..self.at, nexts };
                }
            }
            nexts = if is_next && suffix == "(" { vec![start] } else { Vec::new() };
        }
    }

    /// The rest of a table constructor.
    fn fields(&mut self) {
        while !self.accept("}") && !self.peek().is_empty() {
            if self.accept("[") {
                self.expression(0);
                self.at += 2;
            } else if self.text(self.at + 1) == "=" {
                self.at += 2;
            }
            self.expression(0);
            _ = self.accept(",") || self.accept(";");
        }
    }

    /// Turns the operation that starts at `start` into a call. Its last argument says what to call
    /// each operand in an error, and also cuts the operand before it to one value.
    fn make_call(&mut self, function: &str, start: usize, operands: &[Range<usize>]) {
        let names: Vec<String> = operands.iter().map(|operand| self.variable(operand)).collect();
        self.edit(start).before.insert_str(0, &format!(" {PREFIX}{function}("));
        operands[1..].iter().for_each(|operand| self.edit(operand.start - 1).instead = Some(","));
        self.edit(self.at - 1).after.push_str(&format!(", \"{}\")", names.join("|")));
    }

    /// What Lua's errors would call an operand, or nothing.
    fn variable(&self, operand: &Range<usize>) -> String {
        let name = self.text(operand.end - 1);
        let kind = match self.depth_of(name) {
            _ if !is_name(name) || matches!(name, "nil" | "true" | "false") => {
                return String::new();
            }
            _ if operand.len() > 1 && self.text(operand.end - 2) == "." => "field",
            _ if operand.len() > 1 => return String::new(),
            Some(depth) if depth == self.functions.len() => "local",
            Some(_) => "upvalue",
            None => "global",
        };
        format!(" ({kind} '{name}')")
    }
}

fn is_name(token: &str) -> bool {
    token.bytes().next().is_some_and(|first| tokens::is_word(first) && !first.is_ascii_digit())
}
