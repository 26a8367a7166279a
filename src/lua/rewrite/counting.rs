//! Where rewritten code counts its instructions, and how many.
//!
//! Lua can repeat only by a call, a loop or a `goto` back, so a count at each of those bounds all.

use super::{FUEL, PREFIX};
use crate::lua::limits::TOKENS_PER_INSTRUCTION;

/// Tokens in the smallest branch that is worth a count of its own. A smaller one is counted with
/// the code round it, as if it were taken every other time.
const LARGE_BRANCH: usize = 48;

/// A place in the text: how many tokens before it have not been counted.
#[derive(Clone, Copy)]
pub(super) struct UncountedTokens(usize);

#[derive(Default)]
pub(super) struct Counter {
    /// How many tokens a count has covered so far.
    covered: usize,
    /// The token that each count follows, and how many tokens it stands for.
    counts: Vec<(usize, usize)>,
}

impl Counter {
    pub fn mark(&self, token: usize) -> UncountedTokens {
        UncountedTokens(token - self.covered)
    }

    /// Counts the tokens from `from` up to `end` whenever the token `opener` is passed, apart from
    /// those that have a count of their own.
    pub fn repeated(&mut self, opener: usize, from: UncountedTokens, end: usize) {
        let tokens = self.mark(end).0 - from.0;
        self.covered += tokens;
        self.counts.push((opener, tokens));
    }

    pub fn branch(&mut self, opener: usize, from: UncountedTokens, end: usize) {
        match self.mark(end).0 - from.0 {
            LARGE_BRANCH.. => self.repeated(opener, from, end),
            tokens => self.covered += tokens / 2,
        }
    }

    pub fn jump_back(&mut self, goto: usize, label: usize) {
        self.counts.push((goto - 1, goto - label));
    }

    /// The code to put after each token.
    pub fn checks(self) -> impl Iterator<Item = (usize, String)> {
        self.counts.into_iter().map(|(token, tokens)| {
            let size = tokens.div_ceil(TOKENS_PER_INSTRUCTION);
            let refuel = format!("if {FUEL} < 0 then {FUEL} = {PREFIX}refuel({FUEL}) end");
            (token, format!(" {FUEL} = {FUEL} - {size} {refuel} "))
        })
    }
}
