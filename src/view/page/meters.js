// A body's meters in the inspector: each one's value now, and its course over the whole run.

/** @import { View } from "page/main.js" */
import { make, resetCanvas, setText } from "page/dom.js";
import { colour } from "page/theme.js";

/** Of a chart, in screen pixels, as in the style sheet. */
const WIDTH = 140;
const HEIGHT = 18;

export class Meters {
  element = make("dl", "meters");
  /** @type {Map<string, { value: HTMLElement, chart: HTMLCanvasElement }>} */
  rows = new Map();

  /**
   * Returns whether it has any.
   * @param {View} view
   * @param {string} id
   */
  draw({ history, clock }, id) {
    const at = (/** @type {number} */ tick) => {
      const meters = history.detail(id, "meters", tick);
      return /** @type {Record<string, number>} */ (typeof meters === "object" ? meters : {});
    };
    const now = at(clock.tick);
    this.keepRows(Object.keys(now));
    if (!this.rows.size) return false;
    const perPixel = Math.max(1, history.last - history.first) / (WIDTH - 1);
    const course = Array.from({ length: WIDTH }, (_, x) => at(history.first + x * perPixel));
    for (const [name, { value, chart }] of this.rows) {
      setText(value, now[name].toFixed(2));
      const context = resetCanvas(chart, WIDTH, HEIGHT);
      context.fillStyle = colour("accent");
      course.forEach((meters, x) => {
        if (meters[name] === undefined) return;
        const top = (1 - meters[name]) * (HEIGHT - 1);
        context.globalAlpha = 0.25;
        context.fillRect(x, top, 1, HEIGHT);
        context.globalAlpha = 1;
        context.fillRect(x, top, 1, 1);
      });
      context.fillStyle = colour("text");
      context.fillRect(Math.round((clock.tick - history.first) / perPixel), 0, 1, HEIGHT);
    }
    return true;
  }

  /** @param {string[]} names */
  keepRows(names) {
    if (JSON.stringify(names) === JSON.stringify([...this.rows.keys()])) return;
    this.rows.clear();
    this.element.replaceChildren();
    for (const name of names) {
      const [value, chart] = [make("span", ""), make("canvas", "")];
      this.rows.set(name, { value, chart });
      this.element.append(make("dt", "", name), make("dd", "", value, chart));
    }
  }
}
