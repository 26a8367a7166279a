// What a thinned history can vouch for. Details are noted only every few ticks, so between two
// such ticks a value counts as known only where the notes on both sides agree.

/** @import { StateChange } from "page/events.js" */
/** @import { RunHistory } from "page/history.js" */
/** @import { Pose } from "page/poses.js" */
import { countUpTo, latest } from "page/lists.js";

/** In pixels: a difference between two detours that is only rounding. */
const ROUNDING = 0.01;

/** @typedef {[x: number, y: number, kind?: string]} PathPoint With how it is reached, unless by a walk. */

/**
 * The ticks on which details were taken, at or before `tick` and at or after it. At the end of a
 * running game there is no later one.
 * @param {RunHistory} history
 * @param {number} tick
 * @returns {[before: number | undefined, after: number | undefined]}
 */
function notedAround({ inspected }, tick) {
  const count = countUpTo(inspected.length, (index) => inspected[index][0], tick);
  const before = inspected[count - 1]?.[0];
  return [before, before === Math.floor(tick) ? before : inspected[count]?.[0]];
}

/**
 * When and why `id` entered the state that it has at `tick`, if that was kept.
 * @param {RunHistory} history
 * @param {string} id
 * @param {number} tick
 * @returns {(StateChange & { tick: number }) | undefined}
 */
export function stateEntry(history, id, tick) {
  const event = latest(history.stateChanges.get(id), tick);
  if (event && history.hasEveryState) {
    return { .../** @type {StateChange} */ (event[3]), tick: event[0] };
  }
  const [before, after] = notedAround(history, tick);
  const noted = history.hasEveryState ? before : after;
  if (noted === undefined) return undefined;
  const [entered, why] = ["entered", "why"].map((field) => history.detail(id, field, noted));
  if (!Array.isArray(entered) || entered[0] > tick) return undefined;
  const to = /** @type {string | undefined} Noted for flocks. */ (
    history.detail(id, "state", noted)
  );
  return { tick: entered[0], from: entered[1] ?? undefined, to, why: String(why ?? "") };
}

/**
 * Whether the last note of a field still holds at `tick`, as far as the history can tell.
 * @param {RunHistory} history
 * @param {string} id
 * @param {string} field
 * @param {number} tick
 */
export function holds(history, id, field, tick) {
  const [before, after = tick] = notedAround(history, tick);
  if (before === undefined || before === after) return true;
  const changed = latest(history.details.get(id)?.get(field), after)?.[0] ?? before;
  // A new state may have given an order that was over again by the next note.
  const switched = latest(history.stateChanges.get(id), tick)?.[0] ?? before;
  return (
    changed <= before &&
    (switched <= before || !["order", "status", "branches", "claims"].includes(field))
  );
}

/**
 * The corners still ahead of a body, of the path last noted. None if it may have left that path.
 * @param {RunHistory} history
 * @param {Pose} pose
 * @param {number} tick
 * @returns {PathPoint[]}
 */
export function pathAhead(history, { id, index: body, x, y, state }, tick) {
  const [before = tick, after] = notedAround(history, tick);
  const noted = (/** @type {number} */ at) => {
    const frame = history.frame(history.indexAt(at));
    const row = frame.rowOf(body);
    const corners = /** @type {PathPoint[]} */ (history.detail(id, "paths", at) ?? []);
    /** @type {PathPoint[]} */
    const path = [row < 0 ? [x, y] : [frame.x(row), frame.y(row)], ...corners];
    return {
      path,
      end: path[path.length - 1],
      state: row < 0 ? state : history.states[frame.state(row)],
    };
  };
  const { path, end, state: stateThen } = noted(before);
  let [nearest, next] = [Infinity, path.length];
  for (let index = 1; index < path.length; index++) {
    const [[ax, ay], [bx, by]] = [path[index - 1], path[index]];
    const detour =
      Math.hypot(x - ax, y - ay) + Math.hypot(x - bx, y - by) - Math.hypot(ax - bx, ay - by);
    // A jump may come down the way that it went up, and the earlier of two parts must win.
    if (detour < nearest - ROUNDING) [nearest, next] = [detour, index];
  }
  // A chase moves its end a little all the time, so ends within a cell count as the same.
  const { cellSize } = history.info;
  const [laterX, laterY] = after === undefined ? end : noted(after).end;
  const sameEnd = Math.hypot(laterX - end[0], laterY - end[1]) <= cellSize;
  const followed = before === after || (state === stateThen && sameEnd && nearest <= cellSize);
  return followed ? path.slice(next) : [];
}
