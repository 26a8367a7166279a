// The list of events. It keeps elements only for the rows in view.

/** @import { Film, Happening } from "page/film.js" */
/** @import { View } from "page/main.js" */
import { byId, clockText, dataText, make, setText } from "page/dom.js";
import { countUpTo } from "page/film.js";

/** In screen pixels, as in the style sheet. */
const ROW = 24;

/** @typedef {{ from?: string, to?: string, why?: string }} Switch The data of a `state` event. */

/**
 * An event's body, headline and particulars.
 * @param {Happening} event
 */
function describe([, who, name, data]) {
  const { to, why } = /** @type {Switch} */ (data ?? {});
  if (name === "state" && to) return [who, `→ ${to}`, why ?? ""];
  return [who, name, data === null ? "" : dataText(data).replace(/^\{ ?| ?\}$/g, "")];
}

/**
 * Whether an event has every word in its text, and is not named by one such as `-bumped`.
 * @param {Happening} event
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
  /** @type {Happening[]} Those that pass the filter, of the first `sifted` in `film`. */
  shown = [];
  sifted = 0;
  /** @type {Film | undefined} */
  film;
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
      const [tick, who] = this.shown[Number(row.value)];
      view.clock.seekUpTo(tick);
      view.select(who);
    });
  }

  sift() {
    const { film, selected } = this.view;
    const words = this.filter.value.toLowerCase().split(" ").filter(Boolean);
    const criteria = JSON.stringify([selected, words]);
    if (film !== this.film || criteria !== this.criteria) {
      Object.assign(this, { film, criteria, shown: [], sifted: 0, followed: -1 });
    }
    for (; this.sifted < film.events.length; this.sifted++) {
      const event = film.events[this.sifted];
      if (selected !== undefined && event[1] !== selected) continue;
      if (passes(event, words)) this.shown.push(event);
    }
  }

  draw() {
    const { film, clock, selected } = this.view;
    this.sift();
    const { shown, box, rows } = this;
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
      const texts = [clockText(shown[index][0] / film.stage.tickRate), ...describe(shown[index])];
      texts.forEach((text, column) => setText(row.children[column], text));
      row.value = String(index);
      row.title = texts.join(" ");
      row.style.top = `${index * ROW}px`;
      row.classList.toggle("future", index >= happened);
      row.classList.toggle("latest", index === happened - 1);
    });
  }
}
