// The fields that find a body by its id and go to a time.

/** @import { RunHistory } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId } from "page/dom.js";

const MOST_SUGGESTIONS = 20;

/**
 * The ids that hold `text`, in any letter case: an equal one first, then those that begin with it.
 * Of equals, a body comes before a flock or the director.
 * @param {RunHistory} history
 * @param {string} text
 */
function matches(history, text) {
  const part = text.trim().toLowerCase();
  const ids = [...history.byId.keys(), ...history.bodiless];
  const rank = (/** @type {string} */ id) =>
    Number(id === text) +
    Number(id.toLowerCase() === part) +
    Number(id.toLowerCase().startsWith(part));
  return ids.filter((id) => id.toLowerCase().includes(part)).sort((a, b) => rank(b) - rank(a));
}

/**
 * The tick that `65.5`, `1:05.5` or `tick 3930` means.
 * @param {string} text
 * @param {number} tickRate
 */
function tickOf(text, tickRate) {
  const [, tick] = /^\s*t(?:ick)?\s*(\d+)\s*$/i.exec(text) ?? [];
  if (tick) return Number(tick);
  const [, minutes = "0", seconds] = /^\s*(?:(\d+):)?(\d+\.?\d*|\.\d+)\s*s?\s*$/.exec(text) ?? [];
  return seconds ? Math.round((60 * Number(minutes) + Number(seconds)) * tickRate) : undefined;
}

/**
 * @param {HTMLInputElement} field
 * @param {(text: string) => string | void} act Returns what is wrong, if anything is.
 */
function onEnter(field, act) {
  field.addEventListener("input", () => field.setCustomValidity(""));
  field.addEventListener("keydown", ({ key, isComposing }) => {
    if (key !== "Enter" || isComposing || !field.value) return;
    field.setCustomValidity(act(field.value) ?? "");
    if (!field.reportValidity()) return;
    field.value = "";
    field.blur();
  });
}

/** @param {View} view */
export function listenToFinder(view) {
  const find = byId("find", HTMLInputElement);
  find.addEventListener("input", () => {
    const ids = matches(view.history, find.value).slice(0, MOST_SUGGESTIONS);
    byId("ids", HTMLElement).replaceChildren(...ids.map((id) => new Option("", id)));
  });
  onEnter(find, (text) => {
    const [id] = matches(view.history, text);
    return id === undefined ? "No body or flock has this in its id." : view.select(id);
  });
  onEnter(byId("go-to", HTMLInputElement), (text) => {
    const tick = tickOf(text, view.history.info.tickRate);
    return tick === undefined ? "Write 65.5, 1:05.5 or tick 3930." : view.clock.seek(tick);
  });
}
