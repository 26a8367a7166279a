// The list of events. It keeps elements only for the rows in view.

/** @import { RunHistory, LoggedEvent } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, clockText, dataText, make, setText } from "page/dom.js";
import { countUpTo, isStateChange } from "page/history.js";

/** In screen pixels, as in the style sheet. */
const ROW = 24;

/** @typedef {{ from?: string, to?: string, why?: string }} StateChange The data of a `state` event. */

/**
 * An event's body, headline and details.
 * @param {LoggedEvent} event
 */
function describe(event) {
  const [, who, name, data] = event;
  const { to, why } = /** @type {StateChange} */ (data ?? {});
  if (isStateChange(event) && to) return [who, `→ ${to}`, why ?? ""];
  return [who, name, data === null ? "" : dataText(data).replace(/^\{ ?| ?\}$/g, "")];
}

/**
 * Whether an event has every word in its text, and is not named by one such as `-bumped`.
 * @param {LoggedEvent} event
 * @param {string[]} words In lower case.
 */
function passes(event, words) {
  if (words.includes(`-${event[2].toLowerCase()}`)) return false;
  const text = () => [event[2], ...describe(event)].join(" ").toLowerCase();
  return words.every((word) => word.startsWith("-") || text().includes(word));
}

export class EventList {
  box = byId("events", HTMLElement);
  rows = byId("event-rows", HTMLElement);
  filter = byId("filter", HTMLInputElement);
  data = byId("event-data", HTMLElement);
  /** @type {LoggedEvent | undefined} The one last clicked, whose data is shown whole. */
  opened;
  /** @type {LoggedEvent[]} Those that pass the filter, of the first `filtered` in `history`. */
  shown = [];
  filtered = 0;
  /** @type {RunHistory | undefined} */
  history;
  criteria = "";
  /** How many of `shown` had happened when the list last scrolled by itself. */
  followed = -1;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.box.addEventListener("scroll", view.redraw);
    this.filter.addEventListener("input", view.redraw);
    this.rows.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("button");
      if (!row) return;
      this.opened = this.shown[Number(row.value)];
      const [tick, who, name, data] = this.opened;
      setText(this.data, `${name} ${JSON.stringify(data, null, 2)}`);
      view.clock.seekUpTo(tick);
      view.select(who);
    });
  }

  applyFilter() {
    const { history, selected } = this.view;
    const words = this.filter.value.toLowerCase().split(" ").filter(Boolean);
    const criteria = JSON.stringify([selected, words]);
    if (history !== this.history || criteria !== this.criteria) {
      Object.assign(this, { history, criteria, shown: [], filtered: 0, followed: -1 });
    }
    for (; this.filtered < history.events.length; this.filtered++) {
      const event = history.events[this.filtered];
      if (selected !== undefined && event[1] !== selected) continue;
      if (passes(event, words)) this.shown.push(event);
    }
  }

  draw() {
    const { history, clock, selected } = this.view;
    this.applyFilter();
    const { shown, box, rows, opened } = this;
    this.data.hidden = !opened || opened[1] !== selected || opened[3] === null;
    setText(
      byId("log-title", HTMLElement),
      selected === undefined ? "Events" : `Events of ${selected}`,
    );
    rows.style.height = `${shown.length * ROW}px`;
    const happened = countUpTo(shown.length, (index) => shown[index][0], clock.tick);
    // Rows must not slide away from under the pointer.
    if (happened !== this.followed && (this.followed < 0 || !box.matches(":hover"))) {
      box.scrollTop = (happened - Math.floor(box.clientHeight / ROW / 2)) * ROW;
      this.followed = happened;
    }
    const first = Math.floor(box.scrollTop / ROW);
    const count = Math.max(
      0,
      Math.min(shown.length - first, Math.ceil(box.clientHeight / ROW) + 1),
    );
    while (rows.children.length > count) rows.lastElementChild?.remove();
    while (rows.children.length < count) {
      rows.append(make("button", "event", ...Array.from({ length: 4 }, () => make("span", ""))));
    }
    rows.querySelectorAll("button").forEach((row, offset) => {
      const index = first + offset;
      const texts = [clockText(shown[index][0] / history.info.tickRate), ...describe(shown[index])];
      texts.forEach((text, column) => setText(row.children[column], text));
      row.value = String(index);
      const [, , , , fromScript] = shown[index];
      row.title = texts.join(" ") + (fromScript ? " (emitted by a script)" : "");
      row.classList.toggle("from-script", fromScript);
      row.style.top = `${index * ROW}px`;
      row.classList.toggle("future", index >= happened);
      row.classList.toggle("latest", index === happened - 1);
    });
  }
}
