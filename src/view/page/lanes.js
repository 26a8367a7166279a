// A lane for each body, showing its states over time. Only those scrolled into view are drawn.

/** @import { RunHistory } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, resetCanvas } from "page/dom.js";
import { FONT, colour, drawMark, stateColour } from "page/theme.js";

/** In screen pixels. The gutter and the margin match the scrubber's in the style sheet. */
const ROW = 20;
const GUTTER = 132;
const MARGIN = 20;

/** @typedef {[from: number, state: string | undefined]} StateSpan Its state is undefined while the body is absent. */

export class Lanes {
  box = byId("lanes", HTMLElement);
  rows = byId("lane-rows", HTMLElement);
  canvas = byId("lane-canvas", HTMLCanvasElement);
  /** @type {WeakMap<RunHistory, Map<number, { spans: StateSpan[], frames: number }>>} */
  known = new WeakMap();
  /** @type {string | undefined} The selection that was last scrolled to. */
  revealed;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.box.addEventListener("scroll", view.redraw);
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const { first, last, bodies } = view.history;
      if (offsetX >= GUTTER)
        view.clock.seek(first + ((offsetX - GUTTER) / this.span) * (last - first));
      view.select(bodies[Math.floor((offsetY + this.box.scrollTop) / ROW)]?.[0]);
    });
  }

  get span() {
    return Math.max(1, this.box.offsetWidth - GUTTER - MARGIN);
  }

  /**
   * A body's states, worked out once for each frame.
   * @param {number} body
   */
  spans(body) {
    const { history } = this.view;
    const lanes = this.known.get(history) ?? new Map();
    this.known.set(history, lanes);
    /** @type {{ spans: StateSpan[], frames: number }} */
    const lane = lanes.get(body) ?? { spans: [], frames: 0 };
    lanes.set(body, lane);
    for (; lane.frames < history.frames.length; lane.frames++) {
      const frame = history.frames[lane.frames];
      const row = frame.rowOf(body);
      const state = row < 0 ? undefined : history.states[frame.state(row)];
      if (state !== lane.spans.at(-1)?.[1]) lane.spans.push([frame.tick, state]);
    }
    return lane.spans;
  }

  reveal() {
    const { history, selected } = this.view;
    if (selected === this.revealed) return;
    this.revealed = selected;
    const top = history.bodies.findIndex(([id]) => id === selected) * ROW;
    const { scrollTop, clientHeight } = this.box;
    if (top >= 0) this.box.scrollTop = Math.max(top + ROW - clientHeight, Math.min(scrollTop, top));
  }

  draw() {
    const { history, clock, selected } = this.view;
    this.rows.style.height = `${history.bodies.length * ROW}px`;
    this.reveal();
    const { clientWidth, clientHeight } = this.canvas;
    const { scrollTop } = this.box;
    const context = resetCanvas(this.canvas, clientWidth, clientHeight);
    const perTick = this.span / Math.max(1, history.last - history.first);
    const xOf = (/** @type {number} */ tick) =>
      Math.round(GUTTER + (tick - history.first) * perTick);
    context.textBaseline = "middle";
    const end = Math.min(history.bodies.length, (scrollTop + clientHeight) / ROW);
    for (let body = Math.floor(scrollTop / ROW); body < end; body++) {
      const [[id], y] = [history.bodies[body], body * ROW - scrollTop];
      if (id === selected) {
        context.fillStyle = colour("raised");
        context.fillRect(0, y, clientWidth, ROW);
      }
      context.font = `${id === selected ? 600 : 400} 12px ${FONT}`;
      context.fillStyle = colour(id === selected ? "text" : "quiet");
      context.fillText(
        id.length > 18 ? `${id.slice(0, 8)}…${id.slice(-8)}` : id,
        12,
        y + ROW / 2,
        GUTTER - 18,
      );
      context.font = `600 10px ${FONT}`;
      this.spans(body).forEach(([from, state], index, spans) => {
        const [left, right] = [xOf(from), xOf(spans[index + 1]?.[0] ?? history.last)];
        if (state !== undefined && right > left) drawSpell(context, state, left, right - left, y);
      });
    }
    context.fillStyle = colour("text");
    context.fillRect(xOf(clock.tick) - 1, 0, 2, clientHeight);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} state
 * @param {number} x
 * @param {number} width
 * @param {number} y
 */
function drawSpell(context, state, x, width, y) {
  const thickness = state ? ROW - 5 : 3;
  context.fillStyle = state ? stateColour(state) : colour("line");
  context.beginPath();
  context.roundRect(
    x,
    y + (ROW - thickness) / 2,
    width > 3 ? width - 1 : width,
    thickness,
    width > 8 ? 3 : 0,
  );
  context.fill();
  if (width >= 14) drawMark(context, state, x + 7.5, y + ROW / 2, 3.2);
  if (width >= 30 && context.measureText(state).width + 20 <= width) {
    context.fillStyle = colour("panel");
    context.fillText(state, x + 16, y + ROW / 2 + 0.5);
  }
}
