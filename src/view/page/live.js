// Live play: the connection to `npcsim play`, and the player's controls.

/** @import { HistoryBatch, Point, RunInfo } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { unproject } from "page/camera.js";
import { isReservedKey } from "page/controls.js";
import { byId, setText } from "page/dom.js";
import { isDoor } from "page/tiles.js";

/**
 * @typedef {object} Update What `session.rs` sends.
 * @property {number} game It is another after a restart, and after playing on from the past.
 * @property {HistoryBatch} history
 * @property {[number, string]} present
 * @property {boolean} paused
 * @property {number} speed
 * @property {string | null} error
 * @property {string[]} messages
 *
 * @typedef {"step" | "restart" | { from: number } | { pause: boolean } | { speed: number } | { door: Point } | { input: object }} Command
 */

/** How long a message stays for each of its lines, and at most, in milliseconds. */
const LINE_TIME = 5000;
const LONGEST_TIME = 20000;

/** Between attempts to connect again, in milliseconds. */
const RETRY_TIME = 1000;

/** The most bytes in one command. `server.rs` has the same number. */
const LONGEST_COMMAND = 1 << 20;

/** The code with which `npcsim play` closes the socket when it ends. */
const NORMAL_CLOSE = 1000;

/** @type {Record<string, Point | undefined>} By place on the keyboard, whatever its layout. */
// prettier-ignore
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};

export class LiveConnection {
  paused = true;
  speed = 1;
  game = 0;
  /** @type {View["clock"] | undefined} */
  clock;
  /** @type {WebSocket | undefined} */
  socket;
  /** Updates build on each other, and unpacking a map takes more than one turn. */
  queue = Promise.resolve();
  /** @type {string | undefined} The JSON of the `RunInfo` for which the page was set up. */
  info;
  /** Whether a key was held when the connection was lost. */
  owesStop = false;
  messageTimer = 0;
  /** @type {Set<string>} */
  held = new Set();

  /** @param {(update: Update) => Promise<void>} apply */
  constructor(apply) {
    document.body.classList.add("live");
    this.apply = apply;
    this.connect();
  }

  connect() {
    const socket = new WebSocket(`ws://${location.host}/live${location.search}`);
    this.socket = socket;
    socket.addEventListener("open", () => {
      if (this.owesStop) this.send({ input: { do: "stop" } });
      this.owesStop = false;
    });
    socket.addEventListener("message", ({ data }) => {
      this.queue = this.queue.then(() => this.receive(JSON.parse(data)));
    });
    socket.addEventListener("close", ({ code }) => {
      this.owesStop ||= this.held.size > 0;
      this.held.clear();
      this.queue = this.queue.then(() => {
        this.paused = true;
        const ended = code === NORMAL_CLOSE;
        const cause = ended ? "npcsim play has stopped." : "The connection is lost. Trying again.";
        showError(`${cause} You can still look back.`);
        if (!ended) setTimeout(() => this.connect(), RETRY_TIME);
      });
    });
  }

  /** @param {Update} update */
  async receive(update) {
    if (update.history.info) {
      const info = JSON.stringify(update.history.info);
      // The camera and the terrain are made for one map.
      if (info !== (this.info ??= info)) return location.reload();
    }
    this.paused = update.paused;
    this.speed = update.speed;
    showError(update.error);
    if (update.messages.length) this.showMessage(update.messages.join("\n"));
    await this.apply(update);
    if (this.clock && update.game !== this.game) this.clock.following = true;
    this.game = update.game;
    this.send("ready");
  }

  /** @param {Command | "ready"} command */
  send(command) {
    const text = JSON.stringify(command);
    if (new TextEncoder().encode(text).length > LONGEST_COMMAND) {
      this.showMessage("That is too much data to send: the limit is 1 MB.");
    } else if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(text);
  }

  /** @param {string} text */
  showMessage(text) {
    const box = byId("message", HTMLElement);
    setText(box, text);
    box.hidden = false;
    clearTimeout(this.messageTimer);
    const time = Math.min(text.split("\n").length * LINE_TIME, LONGEST_TIME);
    this.messageTimer = setTimeout(() => (box.hidden = true), time);
  }

  /**
   * A click on the map that hit no body.
   * @param {View} view
   * @param {Point} point
   */
  click({ history, clock }, point) {
    const cell = history.cellAt(...point);
    if (isDoor(history.tile(...cell, clock.tick))) this.send({ door: cell });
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

    this.clock = view.clock;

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
