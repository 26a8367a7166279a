// Colours from the style sheet, and each state's style: a colour and a mark, so that neither is
// needed alone.

import { resetCanvas, make } from "page/dom.js";

export const FONT = "Inter, system-ui, sans-serif";

/** In screen pixels: the radius below which a body would vanish. */
export const SMALLEST = 1.5;

/** Eleven colours and eight marks share no factor, so 88 states all look different. */
const COLOURS = 11;

/** @type {number[][][][]} Strokes through points, in a square from -1 to 1. */
// prettier-ignore
const MARKS = [
  [[[-1, 0], [1, 0]]],
  [[[0, 0], [0, 0.01]]],
  [[[-0.8, -0.8], [0.8, 0.8]], [[-0.8, 0.8], [0.8, -0.8]]],
  [[[0, -1], [0.95, 0.7], [-0.95, 0.7], [0, -1]]],
  [[[-0.7, -0.7], [0.7, -0.7], [0.7, 0.7], [-0.7, 0.7], [-0.7, -0.7]]],
  [[[-1, 0], [1, 0]], [[0, -1], [0, 1]]],
  [[[-0.5, -0.8], [-0.5, 0.8]], [[0.5, -0.8], [0.5, 0.8]]],
  [[[-0.9, -0.5], [0, 0.7], [0.9, -0.5]]],
];

/** The stock states look the same on every page. */
const STOCK = ["idle", "patrol", "chase", "face_player", "flee"];

/** @type {Map<string, number>} */
const styleIndices = new Map(STOCK.map((state, index) => [state, index]));

/** @type {Map<string, string>} */
const colours = new Map();

/** Changes whenever the colours do, for those who keep what they drew. */
export let themeVersion = 0;

/**
 * A colour of the style sheet's, as `rgb(...)`.
 * @param {string} name
 */
export function colour(name) {
  let found = colours.get(name);
  if (!found) {
    const probe = document.body.appendChild(make("i", ""));
    probe.style.color = `var(--${name})`;
    colours.set(name, (found = getComputedStyle(probe).color));
    probe.remove();
  }
  return found;
}

/**
 * Numbers a state's style, in the order of asking.
 * @param {string} state
 */
export function styleIndexOf(state) {
  const index = styleIndices.get(state) ?? styleIndices.size;
  styleIndices.set(state, index);
  return index;
}

/** @param {string} state Empty for a body with no behaviour, such as the player. */
export function stateColour(state) {
  return colour(state ? `state-${styleIndexOf(state) % COLOURS}` : "text");
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} state
 * @param {number} x
 * @param {number} y
 * @param {number} size Half its width.
 */
export function drawMark(context, state, x, y, size) {
  if (!state) return;
  const strokes = MARKS[styleIndexOf(state) % MARKS.length];
  context.beginPath();
  for (const stroke of strokes) {
    context.moveTo(x + stroke[0][0] * size, y + stroke[0][1] * size);
    for (const [u, v] of stroke.slice(1)) context.lineTo(x + u * size, y + v * size);
  }
  context.lineWidth = size * (strokes === MARKS[1] ? 1.4 : 0.5);
  context.lineCap = context.lineJoin = "round";
  context.strokeStyle = colour("panel");
  context.stroke();
}

/**
 * Edges the current path in the page's own colour, so that it shows on a map's images in either theme.
 * @param {CanvasRenderingContext2D} context
 * @param {number} width Of the line that will be drawn over it.
 */
export function strokeHalo(context, width) {
  context.save();
  context.strokeStyle = colour("floor");
  context.lineWidth = width + 2;
  context.stroke();
  context.restore();
}

/**
 * A disc that comes to a point on the side that it faces, with its state's mark.
 * @param {CanvasRenderingContext2D} context
 * @param {string} state
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number} [angle] Without one, a plain disc.
 */
export function drawBody(context, state, x, y, radius, angle) {
  context.beginPath();
  if (angle === undefined) {
    context.arc(x, y, radius, 0, 2 * Math.PI);
  } else {
    context.arc(x, y, radius, angle + Math.PI / 4, angle - Math.PI / 4);
    context.lineTo(x + Math.cos(angle) * radius * 1.5, y + Math.sin(angle) * radius * 1.5);
    context.closePath();
    if (radius >= 3) strokeHalo(context, 0);
  }
  context.fillStyle = stateColour(state);
  context.fill();
  if (radius >= 3) drawMark(context, state, x, y, radius * 0.45);
}

/** @param {string} state */
export function swatch(state) {
  const canvas = make("canvas", "swatch");
  drawBody(resetCanvas(canvas, 16, 16), state, 8, 8, 8);
  return canvas;
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function forgetColours() {
  colours.clear();
  themeVersion++;
}

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = dark ? "light" : "dark";
  forgetColours();
}

/** @param {() => void} redraw */
export function followSystemTheme(redraw) {
  prefersDark.addEventListener("change", () => {
    forgetColours();
    redraw();
  });
}
