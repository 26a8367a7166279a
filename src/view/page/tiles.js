// How each sort of tile looks, and what the key calls it.

/** @import { DrawnTile } from "page/history.js" */

/** @type {Record<string, string>} */
// prettier-ignore
const SYMBOL_NAMES = {
  ".": "floor", "#": "wall", "%": "breakable", "+": "closed door", "/": "open door",
  "=": "one-way", "|": "ladder",
};

/** The style sheet has this many colours for kinds. */
const KIND_COLOURS = 6;

/** Kinds whose names suggest a colour get the one at that index. Others take turns with the rest. */
const EVIDENT_KINDS = [/water|river|sea|ice/i, /grass|bush|tree|hedge/i, /lava|fire/i];

/** @type {Map<string, number>} */
const otherKinds = new Map();

/** @param {DrawnTile | undefined} tile */
export const isDoor = (tile) => tile?.symbol === "+" || tile?.symbol === "/";

/** @param {DrawnTile | undefined} tile */
const isWall = (tile) => tile?.symbol === "#" || tile?.symbol === "%";

/** @param {DrawnTile} tile */
export const isPlainFloor = ({ symbol, kind, traits }) => symbol === "." && !kind && !traits.length;

/** @param {DrawnTile} tile */
export function tileName({ symbol, kind, traits }) {
  const sort = SYMBOL_NAMES[symbol] ?? symbol;
  const notes = [...(kind && symbol !== "." ? [sort] : []), ...traits];
  return (kind ?? sort) + (notes.length ? ` (${notes.join(", ")})` : "");
}

/** @param {string} kind */
function kindColour(kind) {
  const evident = EVIDENT_KINDS.findIndex((words) => words.test(kind));
  if (evident >= 0) return `kind-${evident}`;
  const turn = otherKinds.get(kind) ?? otherKinds.size;
  otherKinds.set(kind, turn);
  return `kind-${EVIDENT_KINDS.length + (turn % (KIND_COLOURS - EVIDENT_KINDS.length))}`;
}

/**
 * The colour of a cell's ground, which whatever stands there is drawn on.
 * @param {DrawnTile} tile
 */
function groundColour(tile) {
  const { symbol, kind, traits } = tile;
  if (kind === "outside") return "void";
  if (isWall(tile)) return traits.includes("see-through") ? "rough" : "wall";
  if (symbol !== "." || isPlainFloor(tile)) return "floor";
  return kind ? kindColour(kind) : "rough";
}

/**
 * The one colour of a cell that is too small for more.
 * @param {DrawnTile} tile
 */
export function distantColour(tile) {
  if ("%+|".includes(tile.symbol)) return "door";
  return tile.symbol === "=" ? "wall-edge" : groundColour(tile);
}

/** @typedef {[x: number, y: number, width: number, height: number]} Part In fractions of a cell. */

/** @type {Record<string, [colour: string, parts: Part[]] | undefined>} By a symbol or a trait. */
// prettier-ignore
const PATTERNS = {
  "%": ["door", [
    [0.1, 0.14, 0.5, 0.18], [0.68, 0.14, 0.22, 0.18], [0.1, 0.4, 0.22, 0.18],
    [0.4, 0.4, 0.5, 0.18], [0.1, 0.66, 0.5, 0.18], [0.68, 0.66, 0.22, 0.18],
  ]],
  "=": ["wall-edge", [[0, 0, 1, 0.2]]],
  "|": ["door", [
    [0.2, 0, 0.08, 1], [0.72, 0, 0.08, 1], [0.2, 0.21, 0.6, 0.08], [0.2, 0.71, 0.6, 0.08],
  ]],
  opaque: ["pattern", [
    [0.1, 0.1, 0.3, 0.3], [0.6, 0.1, 0.3, 0.3], [0.1, 0.6, 0.3, 0.3], [0.6, 0.6, 0.3, 0.3],
  ]],
  slow: ["pattern", [[0.12, 0.28, 0.4, 0.06], [0.48, 0.68, 0.4, 0.06]]],
  fast: ["pattern", [[0.28, 0.12, 0.06, 0.4], [0.68, 0.48, 0.06, 0.4]]],
  costly: ["pattern", [[0.45, 0.45, 0.1, 0.1]]],
  "end-only": ["floor", [[0.25, 0.25, 0.5, 0.5]]],
};

/** @typedef {(colour: string, ...part: Part) => void} Paint Fills a part of a cell. */

/**
 * Draws over plain floor.
 * @param {Paint} paint
 * @param {DrawnTile} tile
 * @param {boolean} sideView
 * @param {(dx: number, dy: number) => DrawnTile | undefined} neighbour
 */
export function drawTile(paint, tile, sideView, neighbour) {
  const { symbol, kind, traits } = tile;
  const ground = groundColour(tile);
  if (ground !== "floor") paint(ground, 0, 0, 1, 1);
  if (kind === "outside") return;
  if (isWall(tile)) {
    if (kind) paint(kindColour(kind), 0.38, 0.38, 0.24, 0.24);
    drawRim(paint, neighbour);
  } else if (isDoor(tile)) {
    const upright = sideView || isWall(neighbour(0, -1)) || isWall(neighbour(0, 1));
    /** @type {Paint} */
    const along = upright ? (name, x, y, w, h) => paint(name, y, x, h, w) : paint;
    const leaf = symbol === "/" ? 0.12 : 0.48;
    along("door", 0, 0.34, leaf, 0.32);
    along("door", 1 - leaf, 0.34, leaf, 0.32);
    if (traits.includes("locked")) along("wall-edge", 0.36, 0.24, 0.28, 0.52);
  }
  for (const name of [...traits, symbol]) {
    const [colour = "", parts = []] = PATTERNS[name === "ladder" ? "|" : name] ?? [];
    for (const part of parts) paint(colour, ...part);
  }
}

/**
 * The edges and corners at which a wall meets open ground.
 * @param {Paint} paint
 * @param {(dx: number, dy: number) => DrawnTile | undefined} neighbour
 */
function drawRim(paint, neighbour) {
  const open = (/** @type {DrawnTile | undefined} */ other) => other && !isWall(other);
  const rim = 0.05;
  // Along one axis: where the rim starts and how long it is, towards a neighbour at -1, 0 or 1.
  const spans = [
    [0, rim],
    [0, 1],
    [1 - rim, rim],
  ];
  spans.forEach(([x, width], column) =>
    spans.forEach(([y, height], row) => {
      if (open(neighbour(column - 1, row - 1))) paint("wall-edge", x, y, width, height);
    }),
  );
}
