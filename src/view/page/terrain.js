// Draws the map's images and its cells, and keeps the picture until something in it changes.

/** @import { Camera } from "page/camera.js" */
/** @import { DrawnTile, RunHistory } from "page/history.js" */
/** @import { View } from "page/main.js" */
/** @import { Paint } from "page/tiles.js" */
import { resetCanvas, make } from "page/dom.js";
import { latest } from "page/lists.js";
import { colour, themeVersion } from "page/theme.js";
import { distantColour, drawTile, isDoor, isPlainFloor } from "page/tiles.js";

/** In screen pixels. Smaller cells are drawn as plain colour, whose cost is that of the screen. */
const DETAILED_CELL = 7;

/** How much the cells cover the images under them. */
const CELL_OPACITY = 0.7;

/** @typedef {(tile: DrawnTile, isEdited: boolean) => boolean} Wanted Which cells are drawn. */

/** @type {Wanted} */
const EVERY_CELL = () => true;

/** @type {Wanted} */
const ALL_BUT_FLOOR = (tile, isEdited) => isEdited || !isPlainFloor(tile);

/** @type {Wanted} Those of which the images may not tell the truth. */
const CHANGING_CELLS = (tile, isEdited) => isEdited || isDoor(tile);

export class Terrain {
  canvas = make("canvas", "");
  cells = make("canvas", "");
  /** @type {unknown[]} What the picture shows. */
  drawn = [];

  /** @param {View} view */
  picture({ history, scenery, camera, clock, overlays }) {
    const { x, y, scale, width, height } = camera;
    const edits = [history, latest(history.editTicks, clock.tick)?.[0]];
    const looks = [scenery, overlays.has("cells"), devicePixelRatio, themeVersion];
    const now = [x, y, scale, width, height, ...edits, ...looks];
    if (now.every((part, index) => part === this.drawn[index])) return this.canvas;
    this.drawn = now;
    const context = resetCanvas(this.canvas, width, height);
    const overImages = overlays.has("cells") ? ALL_BUT_FLOOR : CHANGING_CELLS;
    const wanted = scenery?.draw(context, camera) ? overImages : EVERY_CELL;
    const cells = resetCanvas(this.cells, width, height);
    cells.resetTransform();
    const detailed = history.info.cellSize * scale >= DETAILED_CELL;
    (detailed ? drawCells : drawPixels)(cells, history, camera, clock.tick, wanted);
    context.resetTransform();
    context.globalAlpha = wanted === EVERY_CELL ? 1 : CELL_OPACITY;
    context.drawImage(this.cells, 0, 0);
    return this.canvas;
  }
}

/**
 * @param {CanvasRenderingContext2D} context In the screen's own pixels.
 * @param {RunHistory} history
 * @param {Camera} camera
 * @param {number} tick
 * @param {Wanted} wanted
 */
function drawPixels(context, history, camera, tick, wanted) {
  const { origin, cellSize, width, height } = history.info;
  const image = context.createImageData(context.canvas.width, context.canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const rgba = (/** @type {DrawnTile} */ tile) => {
    const rgb = colour(distantColour(tile)).match(/\d+/g) ?? [];
    return new Uint32Array(Uint8Array.from([...rgb.map(Number), 255]).buffer)[0];
  };
  const palette = history.palette.map((tile) => (wanted(tile, false) ? rgba(tile) : 0));
  /** @type {Map<number, number>} */
  const edited = new Map();
  for (const [cell, edits] of history.edits) {
    const index = latest(edits, tick)?.[1] ?? history.cells[cell];
    if (index !== history.cells[cell]) edited.set(cell, rgba(history.palette[index]));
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
      const cell = row * width + column;
      pixels[y * across + x] = (edited.size && edited.get(cell)) || palette[history.cells[cell]];
    }
  }
  context.putImageData(image, 0, 0);
}

/**
 * @param {CanvasRenderingContext2D} context In the screen's own pixels.
 * @param {RunHistory} history
 * @param {Camera} camera
 * @param {number} tick
 * @param {Wanted} wanted
 */
function drawCells(context, history, camera, tick, wanted) {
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

  if (wanted === EVERY_CELL) {
    context.fillStyle = colour("floor");
    context.fillRect(xOf(left), yOf(top), across, down);
  }
  if (wanted !== CHANGING_CELLS) {
    context.fillStyle = colour("seam");
    for (let x = left; x < right; x++) context.fillRect(xOf(x), yOf(top), 1, down);
    for (let y = top; y < bottom; y++) context.fillRect(xOf(left), yOf(y), across, 1);
  }

  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const index = history.tileIndex(x, y, tick);
      const [tile, isEdited] = [history.palette[index], index !== history.cells[y * width + x]];
      if (!wanted(tile, isEdited)) continue;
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
      if (isEdited && wanted !== EVERY_CELL) paint("floor", 0, 0, 1, 1);
      drawTile(paint, tile, sideView, (dx, dy) => history.tile(x + dx, y + dy, tick));
    }
  }
}
