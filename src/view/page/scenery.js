// The map's own images. The part in view is drawn at no more than their own size and then scaled
// as a whole, so that tiles meet without a seam.

/** @import { Camera } from "page/camera.js" */
import { unpack } from "page/bytes.js";
import { blankCanvas } from "page/dom.js";

/**
 * @typedef {[red: number, green: number, blue: number, alpha: number]} Colour
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box
 * @typedef {[x: number, y: number, width: number, height: number]} Rect
 * @typedef {[number, number, number, number, number, number]} Matrix
 * @typedef {{ index: number, size: [number, number], margin: number, spacing: number }} SheetTile
 * @typedef {"whole" | { rect: Rect } | { tile: SheetTile }} ImagePart
 * @typedef {{ path: string, transparent: Colour | null, tint: Colour | null }} ImageFile
 *
 * @typedef {object} PackedScenery What `scenery.rs` writes.
 * @property {Record<string, string | undefined>} files
 * @property {ImageFile[]} images
 * @property {{ image: number, part: ImagePart, matrix: Matrix, opacity: number }[]} pictures
 * @property {string} placements
 * @property {[Box, Colour][]} backgrounds
 *
 * @typedef {object} Picture
 * @property {HTMLCanvasElement} image
 * @property {Rect} rect
 * @property {Matrix} matrix
 * @property {number} opacity
 * @property {Box} box What it covers, from where it is placed.
 */

/** Of a placement's position. `scenery.rs` has the same number. */
const STEPS_PER_PIXEL = 16;

/** With more pictures than this in view, which take about a second, the cells are drawn instead. */
const MOST_DRAWN = 300_000;

/** How far past each edge of the view it draws, in parts of the view, so that a pan need not. */
const MARGIN = 0.25;

/**
 * With its transparent colour taken out and its tint put in. Nothing if it cannot be decoded.
 * @param {string | undefined} address
 * @param {ImageFile} file
 */
async function load(address, { transparent, tint }) {
  if (!address) return undefined;
  const image = Object.assign(new Image(), { src: address });
  await new Promise((settle) => (image.onload = image.onerror = settle));
  if (!image.naturalWidth) return undefined;
  const context = blankCanvas(image.naturalWidth, image.naturalHeight);
  context.drawImage(image, 0, 0);
  if (transparent || tint) {
    const pixels = context.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
    const { data } = pixels;
    const [red, green, blue] = transparent ?? [];
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) data[at + 3] = 0;
      for (let channel = 0; tint && channel < 4; channel++)
        data[at + channel] *= tint[channel] / 255;
    }
    context.putImageData(pixels, 0, 0);
  }
  return context.canvas;
}

/**
 * @param {ImagePart} part
 * @param {HTMLCanvasElement} image
 * @returns {Rect}
 */
function rectOf(part, image) {
  if (part === "whole") return [0, 0, image.width, image.height];
  if ("rect" in part) return part.rect;
  const { index, size, margin, spacing } = part.tile;
  const [across, down] = size.map((side) => side + spacing);
  const columns = Math.max(1, Math.floor((image.width - margin + spacing) / across));
  return [
    margin + (index % columns) * across,
    margin + Math.floor(index / columns) * down,
    ...size,
  ];
}

/**
 * @param {Rect} rect
 * @param {Matrix} matrix
 * @returns {Box}
 */
function boxOf([, , width, height], [a, b, c, d, e, f]) {
  const xs = [e, e + a * width, e + c * height, e + a * width + c * height];
  const ys = [f, f + b * width, f + d * height, f + b * width + d * height];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export class Scenery {
  /** @type {{ box: Box, scale: number, canvas?: HTMLCanvasElement } | undefined} */
  drawn;

  /**
   * @param {(Picture | undefined)[]} pictures
   * @param {Int32Array} placements
   * @param {PackedScenery["backgrounds"]} backgrounds
   */
  constructor(pictures, placements, backgrounds) {
    this.pictures = pictures;
    this.placements = placements;
    this.backgrounds = backgrounds;
  }

  /**
   * Nothing if the map has no image that can be shown.
   * @param {PackedScenery} packed
   */
  static async create({ files, images, pictures, placements, backgrounds }) {
    const loaded = await Promise.all(images.map((image) => load(files[image.path], image)));
    if (!loaded.some(Boolean)) return undefined;
    const ready = pictures.map(({ image: index, part, matrix, opacity }) => {
      const image = loaded[index];
      const rect = image && rectOf(part, image);
      return rect && { image, rect, matrix, opacity, box: boxOf(rect, matrix) };
    });
    return new Scenery(ready, new Int32Array(await unpack(placements)), backgrounds);
  }

  /** Whether no image is missing. */
  get isWhole() {
    return this.pictures.every(Boolean);
  }

  /**
   * Returns false if there is too much in view.
   * @param {CanvasRenderingContext2D} context In CSS pixels.
   * @param {Camera} camera
   */
  draw(context, camera) {
    const [x, y] = camera.project(camera.x, camera.y);
    const around = (/** @type {number} */ part) => {
      const [dx, dy] = [camera.width, camera.height].map((side) => (side * part) / camera.scale);
      return /** @type {Box} */ ([x - dx, y - dy, x + dx, y + dy]);
    };
    const zoom = camera.scale * devicePixelRatio;
    const scale = Math.min(1, 2 ** Math.ceil(Math.log2(zoom)));
    const [left, top, right, bottom] = around(0.5);
    const holdsView = (/** @type {Box} */ box) =>
      box[0] <= left && box[1] <= top && box[2] >= right && box[3] >= bottom;
    if (this.drawn?.scale !== scale || !holdsView(this.drawn.box)) {
      const whole = around(0.5 + MARGIN).map((edge, side) =>
        (side < 2 ? Math.floor : Math.ceil)(edge * scale),
      );
      const box = /** @type {Box} */ (whole.map((edge) => edge / scale));
      this.drawn = { box, scale, canvas: this.render(box, scale) };
    }
    const { box, canvas } = this.drawn;
    if (!canvas) return false;
    // Enlarged pixels stay sharp, as in the editors.
    context.imageSmoothingEnabled = zoom < 2;
    const edges = [box[0] - left, box[1] - top, box[2] - box[0], box[3] - box[1]];
    context.drawImage(canvas, .../** @type {Rect} */ (edges.map((edge) => edge * camera.scale)));
    return true;
  }

  /**
   * Visits each picture that reaches into a box, from the bottom up.
   * @param {Box} box
   * @param {(picture: Picture, x: number, y: number) => void} visit
   */
  each([left, top, right, bottom], visit) {
    const { placements, pictures } = this;
    for (let at = 0, stepsX = 0, stepsY = 0; at < placements.length; at += 3) {
      const picture = pictures[placements[at]];
      const x = (stepsX += placements[at + 1]) / STEPS_PER_PIXEL;
      const y = (stepsY += placements[at + 2]) / STEPS_PER_PIXEL;
      if (!picture) continue;
      const { box } = picture;
      if (x + box[2] > left && y + box[3] > top && x + box[0] < right && y + box[1] < bottom) {
        visit(picture, x, y);
      }
    }
  }

  /**
   * @param {Box} box
   * @param {number} scale
   */
  render(box, scale) {
    let count = 0;
    this.each(box, () => count++);
    if (count > MOST_DRAWN) return undefined;
    const [left, top, right, bottom] = box;
    const context = blankCanvas((right - left) * scale, (bottom - top) * scale);
    context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    for (const [[x0, y0, x1, y1], [red, green, blue, alpha]] of this.backgrounds) {
      context.fillStyle = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
      context.fillRect(x0, y0, x1 - x0, y1 - y0);
    }
    // Smoothing would mix in the neighbours of a tile in its sheet.
    context.imageSmoothingEnabled = false;
    this.each(box, ({ image, rect, matrix: [a, b, c, d, e, f], opacity }, x, y) => {
      const [dx, dy] = [(x + e - left) * scale, (y + f - top) * scale];
      context.setTransform(a * scale, b * scale, c * scale, d * scale, dx, dy);
      context.globalAlpha = opacity;
      context.drawImage(image, ...rect, 0, 0, rect[2], rect[3]);
    });
    return context.canvas;
  }
}
