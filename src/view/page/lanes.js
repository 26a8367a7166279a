// A lane for each flock and each body, showing its states over time. Only those scrolled into view
// are drawn.

/** @import { StateChange } from "page/events.js" */
/** @import { RunHistory } from "page/history.js" */
/** @import { View } from "page/main.js" */
/** @import { PoseLog } from "page/poses.js" */
import { GUTTER, timeScale } from "page/axis.js";
import { byId, resetCanvas } from "page/dom.js";
import { fitted } from "page/text.js";
import { FONT, colour, drawMark, stateColour } from "page/theme.js";

/** In screen pixels: a lane, and the strip under it that shows an earlier run. */
const ROW = 20;
const GHOST_STRIP = 3;

/** @typedef {[from: number, state: string | undefined]} StateSpan Its state is undefined while the body is absent. */

/** @type {WeakMap<PoseLog, Map<number, { spans: StateSpan[], frames: number }>>} */
const known = new WeakMap();

/**
 * A body's states, worked out once for each frame.
 * @param {PoseLog} log
 * @param {number} body
 */
function bodySpans(log, body) {
  const lanes = known.get(log) ?? new Map();
  known.set(log, lanes);
  /** @type {{ spans: StateSpan[], frames: number }} */
  const lane = lanes.get(body) ?? { spans: [], frames: 0 };
  lanes.set(body, lane);
  for (; lane.frames < log.frames.length; lane.frames++) {
    const frame = log.frames[lane.frames];
    const row = frame.rowOf(body);
    const state = row < 0 ? undefined : log.states[frame.state(row)];
    if (state !== lane.spans.at(-1)?.[1]) lane.spans.push([frame.tick, state]);
  }
  return lane.spans;
}

/**
 * The states of a flock or the director: from its events, unless those were thinned.
 * @param {RunHistory} history
 * @param {string} id
 * @returns {StateSpan[]}
 */
function bodilessSpans(history, id) {
  const notes = history.details.get(id)?.get("state") ?? [];
  /** @type {StateSpan[]} */
  const noted = notes.map(([tick, state]) => [tick, String(state ?? "")]);
  if (!history.hasEveryState) return noted;
  /** @type {StateSpan[]} */
  const changes = (history.stateChanges.get(id) ?? []).map(([tick, , , data]) => [
    tick,
    /** @type {StateChange} */ (data).to,
  ]);
  return changes[0]?.[0] <= noted[0][0] ? changes : [noted[0], ...changes];
}

/**
 * The states that `id` had in the earlier run, and the tick at which they end.
 * @param {RunHistory} history
 * @param {string} id
 * @returns {[StateSpan[], number][]}
 */
function ghostSpans({ ghosts, snapshotGhosts }, id) {
  const told = snapshotGhosts.get(id);
  if (!ghosts) return told ? [[told.states, told.until]] : [];
  return (ghosts.byId.get(id) ?? []).map((body) => [bodySpans(ghosts, body), ghosts.last]);
}

export class Lanes {
  box = byId("lanes", HTMLElement);
  rows = byId("lane-rows", HTMLElement);
  canvas = byId("lane-canvas", HTMLCanvasElement);
  /** @type {string | undefined} The selection that was last scrolled to. */
  revealed;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.box.addEventListener("scroll", view.redraw);
    this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (offsetX >= GUTTER) view.clock.seek(timeScale(view.history).tickAt(offsetX));
      view.select(this.ids()[Math.floor((offsetY + this.box.scrollTop) / ROW)]);
    });
  }

  /** Of each lane, from the top. */
  ids() {
    const { bodiless, bodies } = this.view.history;
    return [...bodiless, ...bodies.map(([id]) => id)];
  }

  /** @param {string[]} ids */
  reveal(ids) {
    const { selected } = this.view;
    if (selected === this.revealed) return;
    this.revealed = selected;
    const top = ids.findIndex((id) => id === selected) * ROW;
    const { scrollTop, clientHeight } = this.box;
    if (top >= 0) this.box.scrollTop = Math.max(top + ROW - clientHeight, Math.min(scrollTop, top));
  }

  draw() {
    const { history, clock, selected, overlays } = this.view;
    const ids = this.ids();
    this.rows.style.height = `${ids.length * ROW}px`;
    this.reveal(ids);
    const { clientWidth, clientHeight } = this.canvas;
    const { scrollTop } = this.box;
    const context = resetCanvas(this.canvas, clientWidth, clientHeight);
    const { xOf } = timeScale(history);
    /** @type {(spans: StateSpan[], last: number, draw: typeof drawSpell, y: number) => void} */
    const drawSpans = (spans, last, draw, y) =>
      spans.forEach(([from, state], index) => {
        const to = Math.min(spans[index + 1]?.[0] ?? last, history.last);
        const [left, right] = [xOf(Math.max(from, history.first)), xOf(to)];
        if (state !== undefined && right > left) draw(context, state, left, right - left, y);
      });
    context.textBaseline = "middle";
    const end = Math.min(ids.length, (scrollTop + clientHeight) / ROW);
    for (let lane = Math.floor(scrollTop / ROW); lane < end; lane++) {
      const [id, y, body] = [ids[lane], lane * ROW - scrollTop, lane - history.bodiless.size];
      if (id === selected) {
        context.fillStyle = colour("raised");
        context.fillRect(0, y, clientWidth, ROW);
      }
      context.font = `${body < 0 ? "italic " : ""}${id === selected ? 600 : 400} 12px ${FONT}`;
      context.fillStyle = colour(id === selected ? "text" : "quiet");
      context.fillText(fitted(context, id, GUTTER - 18), 12, y + ROW / 2);
      context.font = `600 10px ${FONT}`;
      const spans = body < 0 ? bodilessSpans(history, id) : bodySpans(history, body);
      drawSpans(spans, history.last, drawSpell, y);
      for (const [earlier, last] of overlays.has("ghosts") ? ghostSpans(history, id) : []) {
        drawSpans(earlier, last, drawGhostSpell, y);
      }
    }
    context.fillStyle = colour("text");
    context.fillRect(xOf(clock.tick) - 1, 0, 2, clientHeight);
    context.fillStyle = colour("danger");
    for (const { tick } of history.remarks) context.fillRect(xOf(tick) - 1, 0, 2, clientHeight);
  }
}

/** @type {typeof drawSpell} */
function drawGhostSpell(context, state, x, width, y) {
  if (!state) return;
  context.fillStyle = colour("panel");
  context.fillRect(x, y + ROW - GHOST_STRIP - 2, width, 1);
  context.fillStyle = stateColour(state);
  context.fillRect(x, y + ROW - GHOST_STRIP - 1, width, GHOST_STRIP);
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
