// Edits the library's LLVM IR, in which rustc has marked every function to be as small as possible,
// so that a tick's are built for speed.
//   node mark-hot.js FILE.ll

import { readFileSync, writeFileSync } from "node:fs";

/**
 * Where a tick spends its time: a module of the crate and, optionally, a name that picks among its
 * functions. These are built for speed.
 */
const HOT = [
  "api::call",
  "api::fields get",
  "api::orders go_to",
  "behaviour::conditions::senses look",
  "behaviour::conditions::data evaluate",
  "behaviour::context",
  "behaviour::machine::active call",
  "behaviour::machine::evaluator",
  "behaviour::machine::transitions",
  "lua call_with_handle",
  "lua::raw::native api::install",
  "map::grid",
  "math",
  "motion::side_view collide",
  "motion::side_view::contact",
  "motion::side_view::rows",
  "motion Motion steer",
  "motion::bodies::body",
  "motion::bodies::broad_phase",
  "motion::bodies::candidates",
  "motion::partition",
  "motion::top_down update",
  "motion::top_down::avoid",
  "motion::top_down::collide",
  "motion::top_down::priority",
  "motion::top_down::walk",
  "nav::grid sees",
  "nav::ground",
  "nav::lines",
  "nav::search::astar",
  "nav::search::flood",
  "registry npcsim_bodies",
  "sim::arrays",
  "sim::simulation run_tick",
  "world::flock::steering",
  "world::parts checksum",
  "world::senses nearest",
];

/** Lines of IR. What a hot function calls is hot too, if it is this short or of another crate. */
const SHORT_FUNCTION = 120;

/** Saves, messages and freeing stay small, even in those modules. */
const NEVER_HOT = /serde|3fmt|5btree|drop_in_place/;

/** @param {string} path As it stands in a symbol of Rust's v0 mangling. */
const mangled = (path) => path.replace(/(\w+)(::)?/g, (_, name) => name.length + name);

/** @param {string} symbol Gives what follows the name of the crate, if it is npcsim's own. */
const ownPath = (symbol) => /^_R\w*?Cs[^_]+_(?:6npcsim(\w*))?/.exec(symbol)?.[1];

const patterns = HOT.map((entry) => new RegExp(`^${entry.split(" ").map(mangled).join(".*")}`));

const isShort = (definition = "") => definition.split("\n").length <= SHORT_FUNCTION;
const callees = (definition = "") => Array.from(definition.matchAll(/@(\w+)\(/g), (it) => it[1]);

/**
 * The hot functions, and the helpers that they call, such as an iterator's `next`.
 * @param {Map<string, string>} functions Their definitions, by symbol.
 */
function findHot(functions) {
  const candidates = [...functions.keys()].filter((symbol) => !NEVER_HOT.test(symbol));
  const hot = new Set(
    patterns.flatMap((pattern, index) => {
      const found = candidates.filter((symbol) => pattern.test(ownPath(symbol) ?? ""));
      if (found.length === 0) console.warn(`no function is left of "${HOT[index]}"`);
      return found;
    }),
  );
  /** @param {string} symbol */
  const isHelper = (symbol) => ownPath(symbol) === undefined || isShort(functions.get(symbol));
  const helpers = new Set(candidates.filter(isHelper));
  for (const caller of hot) {
    for (const callee of callees(functions.get(caller))) {
      if (helpers.has(callee)) hot.add(callee);
    }
  }
  return hot;
}

const [file] = process.argv.slice(2);
/** @type {Map<string, string>} */
const functions = new Map();
const rest = readFileSync(file, "latin1").replace(
  /^define .*?@("[^"]+"|[^(]+)\([^]*?^}$/gm,
  (all, symbol) => {
    functions.set(symbol, all);
    return "";
  },
);

// A definition names a group of attributes by its number.
const groups = [...rest.matchAll(/^attributes #\d+ = \{ (.*) \}$/gm)].map((match) => match[1]);

/**
 * @param {string} definition
 * @param {(attributes: string) => string} change
 */
const withAttributes = (definition, change) =>
  definition.replace(/ #(\d+)/, (_, number) => {
    const attributes = groups[Number(number)];
    return ` ${/\bcold\b/.test(attributes) ? attributes : change(attributes)}`;
  });

const hot = findHot(functions);
const calledByHot = new Set([...hot].flatMap((symbol) => callees(functions.get(symbol))));
const tuned = Array.from(functions, ([symbol, definition]) => {
  const isHot = hot.has(symbol);
  // Once inlined, a function is built as its caller is.
  const staysApart = isHot
    ? !calledByHot.has(symbol)
    : calledByHot.has(symbol) && !isShort(definition);
  return withAttributes(definition, (attributes) => {
    const level = isHot ? attributes.replace(/\b(minsize|optsize)\b/g, "") : attributes;
    return staysApart && !/alwaysinline|inlinehint/.test(level) ? `noinline ${level}` : level;
  });
});
writeFileSync(file, [rest, ...tuned].join("\n"), "latin1");
