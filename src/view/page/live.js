// Live play: the connection to `npcsim play`, and the player's controls.

/** @import { HistoryBatch, Point, RunInfo } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { unproject } from "page/camera.js";
import { isReservedKey } from "page/controls.js";
import { byId, setText } from "page/dom.js";
import { isDoor } from "page/terrain.js";

/**
 * @typedef {object} Update What `session.rs` sends.
 * @property {HistoryBatch} history
 * @property {[number, string]} present
 * @property {boolean} paused
 * @property {string | null} error
 * @property {[serial: number, text: string]} message
 *
 * @typedef {"step" | { pause: boolean } | { speed: number } | { door: Point } | { input: object }} Command
 */

/** How long a message stays, in milliseconds. */
const MESSAGE_TIME = 5000;

/** @type {Record<string, Point | undefined>} By place on the keyboard, whatever its layout. */
// prettier-ignore
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};

export class LiveConnection {
  paused = true;
  socket = new WebSocket(`ws://${location.host}/live`);
  messageSerial = 0;
  messageTimer = 0;
  /** @type {Set<string>} */
  held = new Set();

  /** @param {(update: Update) => Promise<void>} apply */
  constructor(apply) {
    document.body.classList.add("live");
    // Updates build on each other, and unpacking a map takes more than one turn.
    let queue = Promise.resolve();
    this.socket.addEventListener("message", ({ data }) => {
      queue = queue.then(async () => {
        /** @type {Update} */
        const update = JSON.parse(data);
        this.paused = update.paused;
        showError(update.error);
        if (update.message[0] !== this.messageSerial) this.showMessage(update.message[1]);
        this.messageSerial = update.message[0];
        await apply(update);
        this.send("ready");
      });
    });
    this.socket.addEventListener("close", () => {
      this.paused = true;
      queue = queue.then(() => showError("npcsim play has stopped. You can still look back."));
    });
  }

  /** @param {Command | "ready"} command */
  send(command) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(command));
  }

  /** @param {string} text */
  showMessage(text) {
    const box = byId("message", HTMLElement);
    setText(box, text);
    box.hidden = false;
    clearTimeout(this.messageTimer);
    this.messageTimer = setTimeout(() => (box.hidden = true), MESSAGE_TIME);
  }

  /**
   * A click on the map that hit no body.
   * @param {View} view
   * @param {Point} point
   */
  click({ history, clock }, point) {
    const cell = history.cellAt(...point);
    if (isDoor(history.symbol(...cell, clock.tick))) this.send({ door: cell });
    else
      this.send({ input: { do: "walk_to", to: point.map((along) => Math.round(along * 8) / 8) } });
  }

  /** @param {View} view */
  listen(view) {
    const { info } = view.history;
    const { sideView } = info;
    addEventListener("keydown", (event) => {
      const direction = DIRECTIONS[event.code];
      if (!direction || isReservedKey(event) || event.altKey) return;
      event.preventDefault();
      if (event.repeat) return;
      if (!view.clock.following) this.showMessage("This is the past. Press End to play on.");
      else if (sideView && direction[1] < 0) this.send({ input: { do: "jump" } });
      else if (!sideView || direction[0]) this.steer(info, this.held.add(event.code));
    });
    addEventListener("keyup", ({ code }) => this.held.delete(code) && this.steer(info, this.held));
    for (const leaving of ["blur", "pagehide"]) {
      addEventListener(leaving, () => this.held.size && this.steer(info, (this.held = new Set())));
    }

    const form = byId("send", HTMLFormElement);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const fields = new FormData(form);
      const text = String(fields.get("data")).trim();
      try {
        const data = text ? JSON.parse(text) : undefined;
        this.send({
          input: { do: "send", who: fields.get("who"), event: fields.get("event"), data },
        });
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      } catch {
        this.showMessage('The data must be JSON, such as { "gold": 5 } or "text".');
      }
    });
  }

  /**
   * @param {RunInfo} info
   * @param {Set<string>} keys Their directions are those of the screen.
   */
  steer(info, keys) {
    const [x, y] = [0, 1].map((axis) =>
      Math.sign([...keys].reduce((sum, key) => sum + (DIRECTIONS[key]?.[axis] ?? 0), 0)),
    );
    const direction = unproject(info, x, y);
    this.send({ input: direction.some(Boolean) ? { do: "move", direction } : { do: "stop" } });
  }
}

/** @param {string | null} text */
function showError(text) {
  const box = byId("error", HTMLElement);
  setText(box, text ?? "");
  box.hidden = !text;
}
