// The time axis above the lanes, with a mark at each failure or difference.

/** @import { RunHistory } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, clockText, resetCanvas } from "page/dom.js";
import { FONT, colour } from "page/theme.js";

/** In screen pixels. The gutter and the margin match the scrubber's in the style sheet. */
export const GUTTER = 132;
const MARGIN = 20;

/** The least screen pixels between labels. */
const LABEL_ROOM = 64;

/** Seconds between labels. Longer runs double the last. */
const INTERVALS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

/**
 * Converts between ticks and x in the footer.
 * @param {RunHistory} history
 */
export function timeScale({ first, last }) {
  const span = Math.max(1, byId("axis", HTMLElement).clientWidth - GUTTER - MARGIN);
  const perTick = span / Math.max(1, last - first);
  return {
    perTick,
    xOf: (/** @type {number} */ tick) => Math.round(GUTTER + (tick - first) * perTick),
    tickAt: (/** @type {number} */ x) => Math.round(first + (x - GUTTER) / perTick),
  };
}

export class TimeAxis {
  canvas = byId("axis", HTMLCanvasElement);

  /** @param {View} view */
  constructor(view) {
    this.canvas.addEventListener("click", ({ offsetX }) => {
      view.clock.seek(timeScale(view.history).tickAt(offsetX));
    });
  }

  /** @param {View} view */
  draw({ history }) {
    const { clientWidth, clientHeight: height } = this.canvas;
    const context = resetCanvas(this.canvas, clientWidth, height);
    const { perTick, xOf } = timeScale(history);
    const { tickRate } = history.info;
    const least = LABEL_ROOM / (perTick * tickRate);
    let interval = INTERVALS.find((seconds) => seconds >= least) ?? INTERVALS[INTERVALS.length - 1];
    while (interval < least) interval *= 2;
    context.font = `10px ${FONT}`;
    context.textAlign = "center";
    context.fillStyle = colour("quiet");
    const step = interval * tickRate;
    for (let count = Math.ceil(history.first / step); count * step <= history.last; count++) {
      const [x, text] = [xOf(count * step), clockText(count * interval)];
      context.fillRect(x, height - 4, 1, 4);
      context.fillText(interval < 1 ? text : text.slice(0, -3), x, height - 7);
    }
    context.fillStyle = colour("danger");
    for (const x of history.remarks.map(({ tick }) => xOf(tick))) {
      context.fill(new Path2D(`M${x} ${height}l-6 -7h12z`));
    }
  }
}
