// The selected body at the current tick.

/** @import { View } from "page/main.js" */
/** @import { Claim } from "page/overlays.js" */
import { byId, clockText, dataText, make, setText } from "page/dom.js";
import { holds, stateEntry } from "page/kept.js";
import { latest } from "page/lists.js";
import { Meters } from "page/meters.js";
import { swatch, themeVersion } from "page/theme.js";
import { runningTrees, treeElement } from "page/tree.js";

/** Details that take a line each, and those that are tables. */
const LINES = ["order", "status", "health", "behaviour", "flock", "leader", "target", "claims"];
const TABLES = ["memory", "timers", "params"];

const NOT_KEPT = "not kept";

const COMPASS = ["right", "down_right", "down", "down_left", "left", "up_left", "up", "up_right"];

/** @typedef {[name: string, value: string][]} Rows */

/** @param {Rows} rows */
const list = (rows) =>
  make("dl", "", ...rows.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));

/**
 * When and why `id` entered its state.
 * @param {View} view
 * @param {string} id
 */
function reason({ history, clock }, id) {
  const entry = stateEntry(history, id, clock.tick);
  if (!entry) return `Since when, and why: ${NOT_KEPT}`;
  const { from, why, tick } = entry;
  const since = `${from ? `From ${from} at` : "Since"} ${clockText(tick / history.info.tickRate)}`;
  return why ? `${since}\n${why}` : since;
}

/**
 * The timers that have yet to fire, each with its time left.
 * @param {View} view
 * @param {{ event: string, tick: number, data?: unknown }[]} timers
 * @returns {Rows}
 */
function timerRows({ history, clock }, timers) {
  const running = timers.filter(({ tick }) => tick > clock.tick);
  return running.map(({ event, tick, data = null }) => {
    const left = `in ${((tick - clock.tick) / history.info.tickRate).toFixed(2)} s`;
    return [event, data === null ? left : `${left}, ${dataText(data)}`];
  });
}

/**
 * @param {Claim} claim
 * @returns {[string, string]}
 */
function claimRow({ what, has }) {
  const [wanted, seat] = [what, has].map((it) => (typeof it === "string" ? it : dataText(it)));
  if (has === "waiting") return ["waits for", wanted];
  return ["claims", wanted === seat ? seat : `${wanted} at ${seat}`];
}

export class Inspector {
  details = byId("details", HTMLElement);
  meters = new Meters();
  drawn = "";

  /** @param {View} view */
  draw(view) {
    const { history, clock, selected } = view;
    const id = selected ?? "world";
    const detail = (/** @type {string} */ field) => history.detail(id, field, clock.tick);
    const pose = view.poses.find((each) => each.id === selected);
    const absent = !pose && history.byId.has(id);
    const flockState = () => stateEntry(history, id, clock.tick)?.to ?? detail("state") ?? "";
    const state = pose?.state ?? (absent ? "" : String(flockState()));
    const why = state && reason(view, id);

    /** @type {Rows} */
    const lines = [];
    /** @type {[string, Rows][]} */
    const tables = [];
    if (pose) {
      const facing = COMPASS[Math.round(pose.angle / (Math.PI / 4)) % COMPASS.length];
      lines.push(["at", `${pose.x.toFixed(1)}, ${pose.y.toFixed(1)}, facing ${facing}`]);
    }
    for (const field of absent ? [] : [...LINES, ...TABLES]) {
      const value = detail(field);
      if (value === undefined) continue;
      if (LINES.includes(field) && !holds(history, id, field, clock.tick)) {
        lines.push([field, NOT_KEPT]);
      } else if (field === "claims" && Array.isArray(value)) {
        lines.push(...value.map(claimRow));
      } else if (field === "timers" && Array.isArray(value)) {
        const rows = timerRows(view, value);
        if (rows.length) tables.push([field, rows]);
      } else if (TABLES.includes(field) && typeof value === "object") {
        const entries = Object.entries(value ?? {});
        const name = (/** @type {string} */ key) =>
          Array.isArray(value) ? `${Number(key) + 1}` : key;
        if (entries.length)
          tables.push([field, entries.map(([key, item]) => [name(key), dataText(item)])]);
      } else {
        lines.push([field, typeof value === "string" ? value : dataText(value)]);
      }
    }
    const trees = absent ? [] : runningTrees(view, id);
    if (trees.length && !holds(history, id, "branches", clock.tick)) {
      trees.length = 0;
      lines.unshift(["branch", NOT_KEPT]);
    }
    const hasMeters = !absent && this.meters.draw(view, id);
    const hint = absent
      ? "Not in the world at this time."
      : selected === undefined
        ? "Click a body, a lane or an event."
        : "";

    const noted = latest(history.inspected, clock.tick)?.[0];
    const stale = noted !== undefined && noted < Math.floor(clock.tick) && selected !== undefined;
    setText(byId("as-of", HTMLElement), stale ? `details from tick ${noted}` : "");
    setText(byId("subject", HTMLElement), id);
    const wanted = JSON.stringify([
      state,
      why,
      hint,
      lines,
      trees,
      hasMeters,
      tables,
      themeVersion,
    ]);
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    this.details.replaceChildren(
      hint && make("p", "quiet", hint),
      state && make("p", "state", swatch(state), make("bdi", "", state)),
      why && make("p", "why", why),
      ...trees.flatMap(([name, rows]) => [make("h3", "", `tree of ${name}`), treeElement(rows)]),
      hasMeters ? this.meters.element : "",
      list(lines),
      ...tables.flatMap(([field, rows]) => [make("h3", "", field), list(rows)]),
    );
  }
}
