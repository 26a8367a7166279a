// The list of events. It keeps elements only for the rows in view.

/** @import { RunHistory, LoggedEvent } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, clockText, dataText, make, setText } from "page/dom.js";
import { isStateChange } from "page/history.js";
import { countUpTo } from "page/lists.js";

/** In screen pixels, as in the style sheet. */
const ROW = 24;

/** What the row of an event from each source adds to its tooltip. */
const SOURCE_NOTES = {
  runtime: "",
  script: " (emitted by a script)",
  message: " (sent to it by a script)",
  input: "",
};

/** @typedef {{ from?: string, to?: string, why?: string }} StateChange The data of a `state` event. */

/**
 * An event's body, headline and details.
 * @param {LoggedEvent} event
 */
function describe(event) {
  const [, who, name, data, source] = event;
  const { to, why, name: branch } = /** @type {StateChange & { name?: string }} */ (data ?? {});
  if (isStateChange(event) && to) return [who, `→ ${to}`, why ?? ""];
  if (name === "branch" && source === "runtime") return [who, `branch ${branch}`, why ?? ""];
  const headline = source === "message" ? `is sent ${name}` : name;
  return [who, headline, data === null ? "" : dataText(data).replace(/^\{ ?| ?\}$/g, "")];
}

/**
 * Whether an event has every word in its text, and is not named by one such as `-bumped`, nor
 * its source by one such as `-input`.
 * @param {LoggedEvent} event
 * @param {string[]} words In lower case.
 */
function passes(event, words) {
  if ([event[2].toLowerCase(), event[4]].some((name) => words.includes(`-${name}`))) return false;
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
      // An input may be for a tag.
      view.select(view.history.byId.has(who) || view.history.details.has(who) ? who : undefined);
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
    this.data.hidden =
      !opened || (selected !== undefined && opened[1] !== selected) || opened[3] === null;
    setText(byId("log-title", HTMLElement), selected === undefined ? "Events" : "Events of");
    setText(byId("log-subject", HTMLElement), selected ?? "");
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
      const [, , , , source] = shown[index];
      row.title = texts.join(" ") + SOURCE_NOTES[source];
      row.dataset.source = source;
      row.style.top = `${index * ROW}px`;
      row.classList.toggle("future", index >= happened);
      row.classList.toggle("latest", index === happened - 1);
    });
  }
}
