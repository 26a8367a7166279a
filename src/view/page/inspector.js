// The selected body at the current tick, and the legend of states.

/** @import { View } from "page/main.js" */
import { byId, clockText, dataText, make, setText } from "page/dom.js";
import { latest } from "page/history.js";
import { holds, stateEntry } from "page/kept.js";
import { swatch, themeVersion } from "page/theme.js";

/** Details that take a line each, and those that are tables. */
const LINES = ["order", "status", "health", "behaviour", "flock", "leader"];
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

export class Inspector {
  details = byId("details", HTMLElement);
  drawn = "";

  /** @param {View} view */
  draw(view) {
    const { history, clock, selected } = view;
    const id = selected ?? "world";
    const detail = (/** @type {string} */ field) => history.detail(id, field, clock.tick);
    const pose = view.poses.find((each) => each.id === selected);
    const absent = !pose && history.bodies.some(([each]) => each === selected);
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
    const hint = absent
      ? "Not in the world at this time."
      : selected === undefined
        ? "Click a body, a lane or an event."
        : "";

    const noted = latest(history.inspected, clock.tick)?.[0];
    const stale = noted !== undefined && noted < Math.floor(clock.tick) && selected !== undefined;
    setText(byId("as-of", HTMLElement), stale ? `details from tick ${noted}` : "");
    setText(byId("subject", HTMLElement), id);
    const wanted = JSON.stringify([state, why, hint, lines, tables, themeVersion]);
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    this.details.replaceChildren(
      hint && make("p", "quiet", hint),
      state && make("p", "state", swatch(state), state),
      why && make("p", "why", why),
      list(lines),
      ...tables.flatMap(([field, rows]) => [make("h3", "", field), list(rows)]),
    );
  }
}

export class Legend {
  box = byId("legend", HTMLElement);
  /** @type {Map<string, HTMLButtonElement>} */
  buttons = new Map();
  theme = -1;

  /** @param {View} view */
  draw(view) {
    if (this.theme !== themeVersion) {
      this.theme = themeVersion;
      this.buttons.clear();
      this.box.replaceChildren();
    }
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { state } of view.poses) counts.set(state, (counts.get(state) ?? 0) + 1);
    for (const state of view.history.states.filter(Boolean)) {
      const button = this.buttons.get(state) ?? this.add(view, state);
      setText(button.children[1], String(counts.get(state) ?? 0));
      button.ariaPressed = String(state === view.highlightedState);
    }
  }

  /**
   * @param {View} view
   * @param {string} state
   */
  add(view, state) {
    const button = make("button", "", swatch(state), state, make("span", "quiet"));
    button.title = "Dim all other states";
    button.addEventListener("click", () => {
      view.highlightedState = view.highlightedState === state ? undefined : state;
      view.redraw();
    });
    this.buttons.set(state, this.box.appendChild(button));
    return button;
  }
}
