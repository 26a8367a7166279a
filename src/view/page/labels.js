// Names and states on small plates, which never cover each other.

import { fitted } from "page/text.js";
import { FONT, colour } from "page/theme.js";

/** In screen pixels. */
const HEIGHT = 16;
const PADDING = 5;
const WIDEST_WORD = 150;

export class Labels {
  /** @type {[name: string, state: string, x: number, heights: number[]][]} */
  wanted = [];

  /**
   * Asks for a label, centred on `x` at the first of `heights` that is free. Earlier ones win.
   * @param {string} name
   * @param {string} state
   * @param {number} x
   * @param {number[]} heights
   */
  add(name, state, x, heights) {
    this.wanted.push([name, state, x, heights]);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    context.font = `500 11px ${FONT}`;
    context.textAlign = "left";
    context.textBaseline = "middle";
    /** @type {{ x: number, y: number, width: number }[]} */
    const plates = [];
    for (const [wholeName, wholeState, x, heights] of this.wanted) {
      const [name, state] = [wholeName, wholeState].map(
        (it) => it && fitted(context, it, WIDEST_WORD),
      );
      const first = name && state ? `${name} ` : name;
      const width =
        context.measureText(first).width + context.measureText(state).width + 2 * PADDING;
      const y = heights.find((y) =>
        plates.every(
          (plate) =>
            Math.abs(x - plate.x) > (width + plate.width) / 2 || Math.abs(y - plate.y) > HEIGHT,
        ),
      );
      if (y === undefined) continue;
      plates.push({ x, y, width });
      const left = x - width / 2;
      context.beginPath();
      context.roundRect(left, y - HEIGHT / 2, width, HEIGHT, PADDING);
      context.fillStyle = colour("panel");
      context.globalAlpha = 0.85;
      context.fill();
      context.fillStyle = colour("text");
      context.globalAlpha = 1;
      context.fillText(first, left + PADDING, y + 0.5);
      context.fillStyle = colour("quiet");
      context.fillText(state, left + PADDING + context.measureText(first).width, y + 0.5);
    }
  }
}
