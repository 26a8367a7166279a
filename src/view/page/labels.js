// Names and states on small plates, which never cover each other.

/** @import { Point } from "page/history.js" */
import { fitted } from "page/text.js";
import { FONT, colour } from "page/theme.js";

/** In screen pixels. */
const HEIGHT = 16;
const PADDING = 5;
const GAP = 2;
const WIDEST_WORD = 150;

const LABEL_FONT = `500 11px ${FONT}`;

/** @typedef {{ x: number, y: number, width: number, name: string, state: string }} Plate About its centre. */

export class Labels {
  /** @type {Plate[]} */
  own = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Plate[]} taken The plates of every layer.
   */
  constructor(context, taken = []) {
    this.context = context;
    this.taken = taken;
  }

  /** Labels that are drawn at another time, and keep clear of these. */
  layer() {
    return new Labels(this.context, this.taken);
  }

  /**
   * Puts a label above something, or else below it.
   * @param {string} name
   * @param {string} state
   * @param {Point} centre On the screen.
   * @param {number} radius
   */
  addBeside(name, state, [x, y], radius) {
    const reach = radius + GAP + HEIGHT / 2;
    this.add(name, state, x, [y - reach, y + reach]);
  }

  /**
   * Puts a label at the first of `heights` that is free, if any is. It is centred on `centre`, unless
   * the edge of the map would cut it.
   * @param {string} wholeName
   * @param {string} wholeState
   * @param {number} centre
   * @param {number[]} heights
   */
  add(wholeName, wholeState, centre, heights) {
    const { context, taken } = this;
    const { clientWidth, clientHeight } = context.canvas;
    context.font = LABEL_FONT;
    const [first, state] = [wholeName, wholeState].map(
      (it) => it && fitted(context, it, WIDEST_WORD),
    );
    const name = first && state ? `${first} ` : first;
    const width = context.measureText(name).width + context.measureText(state).width + 2 * PADDING;
    const x = Math.max(width / 2, Math.min(centre, clientWidth - width / 2));
    const isFree = (/** @type {number} */ y) =>
      Math.abs(y - clientHeight / 2) <= (clientHeight - HEIGHT) / 2 &&
      taken.every(
        (plate) =>
          Math.abs(x - plate.x) > (width + plate.width) / 2 || Math.abs(y - plate.y) > HEIGHT,
      );
    const y = heights.find(isFree);
    if (y === undefined || Math.abs(x - centre) > width) return;
    for (const plates of [taken, this.own]) plates.push({ x, y, width, name, state });
  }

  draw() {
    const { context } = this;
    context.font = LABEL_FONT;
    context.textAlign = "left";
    context.textBaseline = "middle";
    for (const { x, y, width, name, state } of this.own) {
      const left = x - width / 2;
      context.beginPath();
      context.roundRect(left, y - HEIGHT / 2, width, HEIGHT, PADDING);
      context.fillStyle = colour("panel");
      context.globalAlpha = 0.85;
      context.fill();
      context.fillStyle = colour("text");
      context.globalAlpha = 1;
      context.fillText(name, left + PADDING, y + 0.5);
      context.fillStyle = colour("quiet");
      context.fillText(state, left + PADDING + context.measureText(name).width, y + 0.5);
    }
  }
}
