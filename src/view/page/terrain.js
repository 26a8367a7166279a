// Draws the cells, and keeps the picture until the camera, a tile or the theme changes.

/** @import { Camera } from "page/camera.js" */
/** @import { RunHistory } from "page/history.js" */
import { resetCanvas, make } from "page/dom.js";
import { latest } from "page/history.js";
import { colour, themeVersion } from "page/theme.js";

/** In screen pixels. Smaller cells are drawn as plain colour, whose cost is that of the screen. */
const DETAILED_CELL = 7;

/** @type {Record<string, string>} Each symbol's colour from afar. `tile_symbol` in history.rs gives them. */
const FROM_AFAR = {
  "#": "wall",
  o: "wall",
  "=": "wall-edge",
  "%": "door",
  "+": "door",
  X: "door",
  "~": "rough",
  ">": "rough",
};

/** @param {string} symbol */
export const blocksSight = (symbol) => "#%+X".includes(symbol);

/** @param {string} symbol */
export const isDoor = (symbol) => "+/X".includes(symbol);

/** @param {string} symbol */
const isWall = (symbol) => symbol === "#" || symbol === "%" || symbol === "o";

export class Terrain {
  canvas = make("canvas", "");
  drawn = "";

  /**
   * @param {RunHistory} history
   * @param {Camera} camera
   * @param {number} tick
   */
  picture(history, camera, tick) {
    const { x, y, scale, width, height } = camera;
    const edited = latest(history.editTicks, tick);
    const wanted = [x, y, scale, width, height, devicePixelRatio, themeVersion, edited].join();
    if (wanted !== this.drawn) {
      this.drawn = wanted;
      const context = resetCanvas(this.canvas, width, height);
      context.resetTransform();
      const detailed = history.info.cellSize * scale >= DETAILED_CELL;
      (detailed ? drawCells : drawPixels)(context, history, camera, tick);
    }
    return this.canvas;
  }
}

/**
 * @param {CanvasRenderingContext2D} context In the screen's own pixels.
 * @param {RunHistory} history
 * @param {Camera} camera
 * @param {number} tick
 */
function drawPixels(context, history, camera, tick) {
  const { origin, cellSize, width, height } = history.info;
  const image = context.createImageData(context.canvas.width, context.canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const palette = new Uint32Array(128);
  for (let code = 0; code < palette.length; code++) {
    const rgb = colour(FROM_AFAR[String.fromCharCode(code)] ?? "floor").match(/\d+/g) ?? [];
    new Uint8Array(palette.buffer).set([...rgb.map(Number), 255], 4 * code);
  }
  const cells = history.edits.size ? history.cells.slice() : history.cells;
  for (const [cell, edits] of history.edits) {
    cells[cell] = latest(edits, tick)?.[1].charCodeAt(0) ?? cells[cell];
  }
  // The cell under a pixel, with its fractions. It changes evenly along a row of pixels.
  const under = (/** @type {number} */ x, /** @type {number} */ y) =>
    camera
      .toWorld(x / devicePixelRatio, y / devicePixelRatio)
      .map((along, axis) => (along - origin[axis]) / cellSize);
  const [stepX, stepY] = under(1, 0).map((along, axis) => along - under(0, 0)[axis]);
  const across = image.width;
  for (let y = 0; y < image.height; y++) {
    const [startX, startY] = under(0, y);
    for (let x = 0; x < across; x++) {
      const column = Math.floor(startX + x * stepX);
      const row = Math.floor(startY + x * stepY);
      if (column < 0 || column >= width || row < 0 || row >= height) continue;
      pixels[y * across + x] = palette[cells[row * width + column]];
    }
  }
  context.putImageData(image, 0, 0);
}

/**
 * @param {CanvasRenderingContext2D} context In the screen's own pixels.
 * @param {RunHistory} history
 * @param {Camera} camera
 * @param {number} tick
 */
function drawCells(context, history, camera, tick) {
  const { origin, cellSize, width, height, sideView, axes } = history.info;
  const corners = [0, camera.width].flatMap((x) =>
    [0, camera.height].map((y) => history.cellAt(...camera.toWorld(x, y))),
  );
  const [columns, rows] = [0, 1].map((axis) => corners.map((cell) => cell[axis]));
  const [left, top] = [columns, rows].map((all) => Math.max(0, Math.min(...all)));
  const right = Math.min(Math.max(...columns) + 1, width);
  const bottom = Math.min(Math.max(...rows) + 1, height);
  if (left >= right || top >= bottom) return;
  // The cells are drawn from above, about the middle of the screen, and this projects them.
  const middle = [camera.width, camera.height].map((side) =>
    Math.round((side * devicePixelRatio) / 2),
  );
  context.setTransform(...axes[0], ...axes[1], middle[0], middle[1]);
  // Edges fall on whole pixels, so that neighbours meet without a seam.
  const corner = [origin[0] - camera.x, origin[1] - camera.y].map(
    (along) => along * camera.scale * devicePixelRatio,
  );
  const size = cellSize * camera.scale * devicePixelRatio;
  const xOf = (/** @type {number} */ column) => Math.round(corner[0] + column * size);
  const yOf = (/** @type {number} */ row) => Math.round(corner[1] + row * size);
  const [across, down] = [xOf(right) - xOf(left), yOf(bottom) - yOf(top)];

  context.fillStyle = colour("floor");
  context.fillRect(xOf(left), yOf(top), across, down);
  context.fillStyle = colour("seam");
  for (let x = left; x < right; x++) context.fillRect(xOf(x), yOf(top), 1, down);
  for (let y = top; y < bottom; y++) context.fillRect(xOf(left), yOf(y), across, 1);

  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const symbol = history.symbol(x, y, tick);
      if (symbol === ".") continue;
      const [x0, y0, w, h] = [xOf(x), yOf(y), xOf(x + 1) - xOf(x), yOf(y + 1) - yOf(y)];
      /** @type {Paint} */
      const paint = (name, u, v, du, dv) => {
        context.fillStyle = colour(name);
        const [dx, dy] = [Math.ceil(du * w), Math.ceil(dv * h)];
        context.fillRect(
          x0 + Math.min(Math.round(u * w), w - dx),
          y0 + Math.min(Math.round(v * h), h - dy),
          dx,
          dy,
        );
      };
      drawCell(paint, symbol, sideView, (dx, dy) => history.symbol(x + dx, y + dy, tick));
    }
  }
}

/**
 * Fills a rectangle given in parts of a cell.
 * @typedef {(colour: string, x: number, y: number, width: number, height: number) => void} Paint
 */

/**
 * @param {Paint} paint
 * @param {string} symbol
 * @param {boolean} sideView
 * @param {(dx: number, dy: number) => string} neighbour
 */
function drawCell(paint, symbol, sideView, neighbour) {
  if (isWall(symbol)) {
    paint(symbol === "o" ? "rough" : "wall", 0, 0, 1, 1);
    const open = (/** @type {string} */ other) => other !== " " && !isWall(other);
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
    if (symbol !== "%") return;
    for (const [x, y, width] of [
      [0.1, 0.14, 0.5],
      [0.68, 0.14, 0.22],
      [0.1, 0.4, 0.22],
      [0.4, 0.4, 0.5],
      [0.1, 0.66, 0.5],
      [0.68, 0.66, 0.22],
    ]) {
      paint("door", x, y, width, 0.18);
    }
  } else if (isDoor(symbol)) {
    const upright = sideView || isWall(neighbour(0, -1)) || isWall(neighbour(0, 1));
    /** @type {Paint} */
    const along = upright ? (name, x, y, w, h) => paint(name, y, x, h, w) : paint;
    const leaf = symbol === "/" ? 0.12 : 0.48;
    along("door", 0, 0.34, leaf, 0.32);
    along("door", 1 - leaf, 0.34, leaf, 0.32);
    if (symbol === "X") along("wall-edge", 0.36, 0.24, 0.28, 0.52);
  } else if (symbol === "=") {
    paint("wall", 0, 0, 1, 0.2);
    paint("wall-edge", 0, 0, 1, 0.05);
  } else {
    paint("rough", 0, 0, 1, 1);
    if (symbol === ">") paint("floor", 0.25, 0.25, 0.5, 0.5);
  }
}
