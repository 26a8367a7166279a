//! Turns any bytes into a Lua program, on which plain Lua and the sandbox must agree. The `rewrite`
//! fuzz target uses this file too.
//!
//! A program always ends, and keeps clear of what differs on purpose: the order of keys, holes,
//! addresses and inexact powers.

/// Levels to which statements, and then expressions, may nest.
const DEPTH: u8 = 3;

/// `note` logs its arguments, and `o` logs each operation on it.
const PRELUDE: &str = r##"local log, a, b, t, e, o, m, g = {}, 2, 3, { 7, 8 }, {}, {}, {}
local function show(v) return (type(v) == "table" or type(v) == "function") and type(v) or v ~= v and "nan" or tostring(v) end
local function note(...) for i = 1, select("#", ...) do rawset(log, rawlen(log) + 1, show((select(i, ...)))) end return ... end
for _, name in ipairs({ "__len", "__pow", "__concat", "__call", "__add", "__unm" }) do
  m[name] = function(...) note(name, ...) return 4, 5 end
end
setmetatable(o, m)
"##;

/// In each form, a capital letter is a blank: B a block, V any value, N a number, W text or a
/// number, I a small whole number. Words are apart, so that anything may come between them.
const STATEMENTS: &[&str] = &[
    "note ( V )",
    "a = N",
    "e . x = V",
    "local c = V",
    "( note ) ( V , V )",
    "( e ) . x = V",
    "( function ( ... ) note ( ... ) B end ) ( V )",
    "local b = N",
    "a , b = N , N",
    "g = V",
    "e [ 'k' .. I ] = V",
    "( e ) . __call , e [ '__call' ] = note , note",
    "if V then B end",
    "if V then B elseif V then B else B end",
    "do B end",
    "for _ = 1 , # t do B end",
    "for _ , c in ipairs { W , W } do note ( c ) B end",
    "while V do B break end",
    "repeat local c = V ; B until note ( c ) or W",
    "do goto skip note ( 0 ) :: skip :: end",
    "do local n = 0 :: back :: n = n + 1 if n < 2 then local c = V goto back end end",
    "local function f ( ... ) B return V end note ( f ( V ) )",
    "function e : f ( ... ) a = N return V , V end note ( e : f { V } )",
    "local c <const> = V",
    "note ( ( pcall ( function ( ... ) local c = V .. V ( note ) ( # V ) end ) ) )",
    "note'x'",
    ";",
];
const VALUES: &[&str] = &[
    "W .. W",
    "N",
    "W",
    "nil",
    "c",
    "g",
    "e . x",
    "...",
    "o",
    "not V",
    "V and V",
    "V or V",
    "( V ) == ( V )",
    "N < N",
    "( V )",
    "note ( V )",
    "{ V , k = V ; [ 'j' ] = V }",
    "o ( V )",
    "next ( t )",
    "next ( { } )",
    "next ( { [ false ] = 1 } )",
    "next ( t ) ~= nil",
    "function ( ... ) return V end",
];
const WORDS: &[&str] = &[
    "'s'",
    "N",
    "W .. W",
    "W .. W .. W",
    "o .. W",
    "W .. o",
    "( W )",
    "[[#]]",
    "\"\\\"^#\"",
    "note ( W , 0 )",
    "( 'x' ) : rep ( I )",
];
const NUMBERS: &[&str] = &[
    "a",
    "b",
    "I",
    "# t",
    "I ^ I",
    "2 ^ - I",
    "( N ) ^ 2",
    "2 ^ I ^ 1",
    "- N",
    "N + N",
    "N * I",
    "N // 2",
    "( N )",
    "# o",
    "# 'ab'",
    "# ( '' .. W )",
    "o ^ I",
    "I ^ o",
    "'2' ^ I",
    "0x1p1",
    "t [ # t ]",
    "note ( I )",
];
const SMALL: &[&str] = &["1", "2", "3", "0", "( 2 )"];
const GAPS: &[&str] = &[" ", "\n", " ", " --[[ ( ]] ", " -- ^ ..\n", "\r\n"];

/// The body of a function that returns its log as text.
pub fn program(bytes: &[u8]) -> String {
    let mut writer = Writer { bytes: bytes.iter(), text: String::new(), last: "" };
    for _ in 0..8 {
        writer.fill("note ( ( pcall ( function ( ... ) B end , 1 , 2 ) ) ) ;", 0, 0);
    }
    format!("{PRELUDE}{} note(a, b, e.x, g) return table.concat(log, ' ')", writer.text)
}

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    text: String,
    /// The word written last.
    last: &'static str,
}

impl Writer<'_> {
    /// The first when the bytes have run out.
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.bytes.next().map_or(0, |&byte| usize::from(byte)) % choices.len()]
    }

    /// Whether plain Lua might take a bracket here for a call, and not for a new statement.
    fn may_be_called(&self) -> bool {
        let is_literal = self.last.starts_with(|c: char| c.is_ascii_digit() || "'\"[".contains(c));
        !is_literal && !["...", "nil", "end", "then", "else", "do", "repeat"].contains(&self.last)
    }

    fn fill(&mut self, form: &'static str, blocks: u8, depth: u8) {
        for word in form.split(' ') {
            let choices = match word {
                "B" => {
                    for _ in 0..if blocks < DEPTH - 1 { 2 } else { 0 } {
                        let statement = self.pick(STATEMENTS);
                        if statement.starts_with('(') && self.may_be_called() {
                            self.text.push(';');
                        }
                        self.fill(statement, blocks + 1, 0);
                    }
                    continue;
                }
                "V" | "W" | "N" | "I" if depth >= DEPTH => SMALL,
                "V" => VALUES,
                "W" => WORDS,
                "N" => NUMBERS,
                "I" => SMALL,
                _ => {
                    let gap = self.pick(GAPS);
                    self.text.extend([word, gap]);
                    self.last = word;
                    continue;
                }
            };
            let form = self.pick(choices);
            self.fill(form, blocks, depth + 1);
        }
    }
}
