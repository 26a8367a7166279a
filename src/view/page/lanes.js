// A lane for each body, showing its states over time. Only those scrolled into view are drawn.

/** @import { Film } from "page/film.js" */
/** @import { View } from "page/main.js" */
import { byId, freshPen } from "page/dom.js";
import { FONT, colour, drawMark, stateColour } from "page/theme.js";

/** In screen pixels. The gutter and the margin match the scrubber's in the style sheet. */
const ROW = 20;
const GUTTER = 132;
const MARGIN = 20;

/** @typedef {[from: number, state: string | undefined]} Spell Its state is undefined while the body is absent. */

export class Lanes {
  box = byId("lanes", HTMLElement);
  rows = byId("lane-rows", HTMLElement);
  canvas = byId("lane-canvas", HTMLCanvasElement);
  /** @type {WeakMap<Film, Map<number, { spells: Spell[], frames: number }>>} */
  known = new WeakMap();
  /** @type {string | undefined} The selection that was last scrolled to. */
  revealed;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.box.addEventListener("scroll", view.redraw);
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const { first, last, cast } = view.film;
      if (offsetX >= GUTTER)
        view.clock.seek(first + ((offsetX - GUTTER) / this.span) * (last - first));
      view.select(cast[Math.floor((offsetY + this.box.scrollTop) / ROW)]?.[0]);
    });
  }

  get span() {
    return Math.max(1, this.box.offsetWidth - GUTTER - MARGIN);
  }

  /**
   * A body's states, worked out once for each frame.
   * @param {number} body
   */
  spells(body) {
    const { film } = this.view;
    const lanes = this.known.get(film) ?? new Map();
    this.known.set(film, lanes);
    /** @type {{ spells: Spell[], frames: number }} */
    const lane = lanes.get(body) ?? { spells: [], frames: 0 };
    lanes.set(body, lane);
    for (; lane.frames < film.frames.length; lane.frames++) {
      const frame = film.frames[lane.frames];
      const row = frame.rowOf(body);
      const state = row < 0 ? undefined : film.states[frame.state(row)];
      if (state !== lane.spells.at(-1)?.[1]) lane.spells.push([frame.tick, state]);
    }
    return lane.spells;
  }

  reveal() {
    const { film, selected } = this.view;
    if (selected === this.revealed) return;
    this.revealed = selected;
    const top = film.cast.findIndex(([id]) => id === selected) * ROW;
    const { scrollTop, clientHeight } = this.box;
    if (top >= 0) this.box.scrollTop = Math.max(top + ROW - clientHeight, Math.min(scrollTop, top));
  }

  draw() {
    const { film, clock, selected } = this.view;
    this.rows.style.height = `${film.cast.length * ROW}px`;
    this.reveal();
    const { clientWidth, clientHeight } = this.canvas;
    const { scrollTop } = this.box;
    const pen = freshPen(this.canvas, clientWidth, clientHeight);
    const perTick = this.span / Math.max(1, film.last - film.first);
    const xOf = (/** @type {number} */ tick) => Math.round(GUTTER + (tick - film.first) * perTick);
    pen.textBaseline = "middle";
    const end = Math.min(film.cast.length, (scrollTop + clientHeight) / ROW);
    for (let body = Math.floor(scrollTop / ROW); body < end; body++) {
      const [[id], y] = [film.cast[body], body * ROW - scrollTop];
      if (id === selected) {
        pen.fillStyle = colour("raised");
        pen.fillRect(0, y, clientWidth, ROW);
      }
      pen.font = `${id === selected ? 600 : 400} 12px ${FONT}`;
      pen.fillStyle = colour(id === selected ? "text" : "quiet");
      pen.fillText(
        id.length > 18 ? `${id.slice(0, 8)}…${id.slice(-8)}` : id,
        12,
        y + ROW / 2,
        GUTTER - 18,
      );
      pen.font = `600 10px ${FONT}`;
      this.spells(body).forEach(([from, state], index, spells) => {
        const [left, right] = [xOf(from), xOf(spells[index + 1]?.[0] ?? film.last)];
        if (state !== undefined && right > left) drawSpell(pen, state, left, right - left, y);
      });
    }
    pen.fillStyle = colour("text");
    pen.fillRect(xOf(clock.tick) - 1, 0, 2, clientHeight);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} state
 * @param {number} x
 * @param {number} width
 * @param {number} y
 */
function drawSpell(pen, state, x, width, y) {
  const thickness = state ? ROW - 5 : 3;
  pen.fillStyle = state ? stateColour(state) : colour("line");
  pen.beginPath();
  pen.roundRect(
    x,
    y + (ROW - thickness) / 2,
    width > 3 ? width - 1 : width,
    thickness,
    width > 8 ? 3 : 0,
  );
  pen.fill();
  if (width >= 14) drawMark(pen, state, x + 7.5, y + ROW / 2, 3.2);
  if (width >= 30 && pen.measureText(state).width + 20 <= width) {
    pen.fillStyle = colour("panel");
    pen.fillText(state, x + 16, y + ROW / 2 + 0.5);
  }
}
