//! Expressions, and the operators among them that become calls.

use std::ops::Range;

use super::{PREFIX, Parser, tokens};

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

/// An expression that has been passed.
pub(super) struct Expression {
    /// The indices of its tokens.
    pub tokens: Range<usize>,
    /// The index of each `next` whose result may become this expression's value.
    nexts: Vec<usize>,
}

impl Parser<'_> {
    pub(super) fn expressions(&mut self) {
        self.expression(0);
        while self.accept(",") {
            self.expression(0);
        }
    }

    pub(super) fn condition(&mut self) {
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
    pub(super) fn suffixed(&mut self) -> Expression {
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
