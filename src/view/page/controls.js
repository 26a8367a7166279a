// The buttons, the scrubber and the keys.

/** @import { View } from "page/main.js" */
import { byId, clockText, setText } from "page/dom.js";
import { toggleTheme } from "page/theme.js";

const ZOOM_STEP = 1.4;

/** What takes the keys while it has the focus. */
const FIELDS = "input:not([type=range]), select";

/**
 * Whether a key belongs to the browser, or to the field or button that has the focus.
 * @param {KeyboardEvent} event
 */
export function isReservedKey({ target, key, ctrlKey, metaKey }) {
  const taker = key === " " ? `${FIELDS}, button` : FIELDS;
  return ctrlKey || metaKey || (target instanceof Element && target.matches(`${taker}, dialog *`));
}

export class Controls {
  scrubber = byId("scrubber", HTMLInputElement);
  speed = byId("speed", HTMLSelectElement);
  fromHere = byId("from-here", HTMLButtonElement);
  /** @type {number | undefined} The live game's speed, as last shown. */
  liveSpeed;
  switches = [...byId("overlays", HTMLElement).querySelectorAll("button")];

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    const { clock } = view;
    const skip = (/** @type {number} */ seconds) => {
      const tick = clock.tick + seconds * view.history.info.tickRate;
      return seconds < 0 ? clock.seek(tick) : clock.seekUpTo(tick);
    };
    /** @type {Map<string, () => void>} By key, in lower case. */
    const actions = new Map([
      [" ", () => clock.toggle()],
      [",", () => clock.step(-1)],
      [".", () => clock.step(1)],
      ["j", () => skip(-1)],
      ["l", () => skip(1)],
      ["home", () => clock.seek(0)],
      ["end", () => clock.end()],
      ["[", () => this.shiftSpeed(-1)],
      ["]", () => this.shiftSpeed(1)],
      ["+", () => view.zoom(ZOOM_STEP)],
      ["=", () => view.zoom(ZOOM_STEP)],
      ["-", () => view.zoom(1 / ZOOM_STEP)],
      ["f", () => view.fit()],
      ["c", () => void (view.followsSelection = !view.followsSelection)],
      ["/", () => byId("find", HTMLElement).focus()],
      ["g", () => byId("go-to", HTMLElement).focus()],
      ["n", () => this.shiftSelection(1)],
      ["p", () => this.shiftSelection(-1)],
      ["escape", () => view.select(undefined)],
      ["t", toggleTheme],
      ["?", () => byId("keys", HTMLDialogElement).showModal()],
    ]);
    if (!clock.live) {
      actions.set("arrowleft", () => clock.step(-1)).set("arrowright", () => clock.step(1));
    }
    /** @type {[HTMLElement, string][]} */
    const buttons = Object.entries({
      play: " ",
      back: ",",
      forward: ".",
      live: "end",
      fit: "f",
      follow: "c",
      "zoom-in": "+",
      "zoom-out": "-",
      theme: "t",
      help: "?",
    }).map(([id, key]) => [byId(id, HTMLElement), key]);
    this.switches.forEach((button, index) => {
      const name = button.dataset.overlay ?? "";
      // Cells begin over the images only if some of those are missing.
      if (name !== "cells" || !view.scenery?.isWhole) view.overlays.add(name);
      actions.set(`${index + 1}`, () => view.overlays.delete(name) || view.overlays.add(name));
      buttons.push([button, `${index + 1}`]);
    });

    const act = (/** @type {string} */ key) => {
      actions.get(key)?.();
      view.redraw();
    };
    for (const [button, key] of buttons) button.addEventListener("click", () => act(key));
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (key === "escape" && event.target instanceof HTMLElement && event.target.matches(FIELDS)) {
        // A search field would empty itself.
        event.preventDefault();
        return event.target.blur();
      }
      if (isReservedKey(event) || !actions.has(key) || (event.altKey && key.startsWith("arrow")))
        return;
      event.preventDefault();
      act(key);
    });
    // A button that was clicked, and not reached by Tab, hands the keys back to the page.
    addEventListener("click", ({ detail }) => {
      if (detail && document.activeElement instanceof HTMLButtonElement)
        document.activeElement.blur();
    });
    this.scrubber.addEventListener("input", () => clock.seek(this.scrubber.valueAsNumber));
    this.speed.addEventListener("change", () => {
      this.shiftSpeed(0);
      this.speed.blur();
    });
    // A browser may have restored the menu from before a reload.
    clock.speed = Number(this.speed.value);
    byId("restart", HTMLElement).addEventListener("click", () => view.live?.send("restart"));
    this.fromHere.addEventListener("click", () => {
      clock.seek(clock.tick);
      view.live?.send({ from: clock.tick });
    });
  }

  /** @param {number} by */
  shiftSpeed(by) {
    const { speed } = this;
    speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
    this.view.clock.setSpeed(Number(speed.value));
  }

  /** @param {1 | -1} by */
  shiftSelection(by) {
    const { poses, selected } = this.view;
    const index = poses.findIndex(({ id }) => id === selected);
    this.view.select(poses.at((Math.max(index, by < 0 ? 0 : -1) + by) % poses.length)?.id);
  }

  draw() {
    const { history, clock, overlays, live } = this.view;
    // Only on a change, so that an update from before a choice here does not undo it.
    if (live && live.speed !== this.liveSpeed) {
      this.liveSpeed = clock.speed = live.speed;
      this.speed.value = String(live.speed);
    }
    this.fromHere.disabled = clock.following;
    const { tickRate } = history.info;
    Object.assign(this.scrubber, { min: history.first, max: history.last, value: clock.tick });
    setText(
      byId("time", HTMLElement),
      `${clockText(clock.tick / tickRate)} / ${clockText(history.last / tickRate)}`,
    );
    setText(byId("tick", HTMLElement), String(Math.floor(clock.tick)));
    byId("play", HTMLElement).ariaLabel = clock.playing ? "Pause" : "Play";
    byId("live", HTMLElement).ariaPressed = String(clock.following && clock.playing);
    byId("follow", HTMLElement).ariaPressed = String(this.view.followsSelection);
    /** @type {Record<string, boolean | undefined>} */
    const hasUse = {
      waypoints: history.fields.has("waypoints"),
      flocks: history.fields.has("flock"),
      claims: history.fields.has("claims"),
      cells: Boolean(this.view.scenery),
      ghosts: Boolean(history.ghosts ?? history.snapshotGhosts.size),
    };
    for (const button of this.switches) {
      const name = button.dataset.overlay ?? "";
      button.ariaPressed = String(overlays.has(name));
      button.hidden = !(hasUse[name] ?? true);
    }
  }
}
