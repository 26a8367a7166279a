// Starts the page, from the run stored in it or from a live game, and redraws it on any change.

/** @import { HistoryBatch, Point, Pose } from "page/history.js" */
import { Camera } from "page/camera.js";
import { Clock } from "page/clock.js";
import { Controls } from "page/controls.js";
import { byId, make, setText } from "page/dom.js";
import { EventList } from "page/events.js";
import { RunHistory, PoseFrame } from "page/history.js";
import { Inspector, Legend } from "page/inspector.js";
import { Lanes } from "page/lanes.js";
import { LiveConnection } from "page/live.js";
import { Scene, bodyAt } from "page/scene.js";
import { followSystemTheme, styleIndexOf } from "page/theme.js";

export class View {
  /** @type {Pose[]} The bodies at the tick on show. */
  poses = [];
  /** @type {string | undefined} The id of a body or a flock. */
  selected;
  /** @type {string | undefined} The state for which all others are dimmed. */
  highlightedState;
  /** @type {Set<string>} */
  overlays = new Set();
  /** Whether the camera is to find the selected body. */
  finding = false;
  /** Whether a frame has been asked for, and the time of the last if it was playing. */
  due = false;
  /** @type {number | undefined} */
  lastTime;

  redraw = () => {
    if (!this.due) requestAnimationFrame((time) => this.draw(time));
    this.due = true;
  };

  /**
   * @param {RunHistory} history
   * @param {LiveConnection} [live]
   */
  constructor(history, live) {
    this.history = history;
    this.live = live;
    this.camera = new Camera(history.info);
    this.clock = new Clock(this, live);
    this.scene = new Scene();
    /** @type {{ draw(view: View): void }[]} */
    this.parts = [
      this.scene,
      new Lanes(this),
      new EventList(this),
      new Inspector(),
      new Legend(),
      new Controls(this),
    ];
    this.camera.listen(this.scene.canvas, this.redraw, (point) => this.click(point));
    new ResizeObserver(this.redraw).observe(this.scene.canvas);
    followSystemTheme(this.redraw);
    live?.listen(this);
    document.title = `${history.info.title} · npcsim`;
    setText(byId("title", HTMLElement), history.info.title);
  }

  /** @param {string | undefined} id */
  select(id) {
    this.selected = id;
    this.finding = true;
    const receiver = byId("send", HTMLFormElement).elements.namedItem("who");
    if (id && receiver instanceof HTMLInputElement) receiver.value = id;
    this.redraw();
  }

  /** @param {Point} point */
  click(point) {
    const body = bodyAt(this, point);
    if (!body && this.clock.following) this.live?.click(this, point);
    else this.select(body?.id);
  }

  /** @param {number} time In milliseconds. */
  draw(time) {
    const { history, clock, camera, scene } = this;
    this.due = false;
    clock.advance((time - (this.lastTime ?? time)) / 1000);
    this.lastTime = clock.replaying ? time : undefined;
    if (clock.replaying) this.redraw();
    this.poses = history.poses(clock.tick);
    // States get their styles in order of first use, wherever the user happens to scrub first.
    for (const state of history.states) if (state) styleIndexOf(state);
    this.drawHeadings();
    camera.resize(scene.canvas.clientWidth, scene.canvas.clientHeight);
    const wanted = this.finding ? this.selected : this.live?.held.size ? "player" : undefined;
    const pose = this.poses.find(({ id }) => id === wanted);
    if (pose && !camera.shows({ ...pose, radius: 0 })) camera.moveTo(pose.x, pose.y);
    this.finding = false;
    for (const part of this.parts) part.draw(this);
  }

  drawHeadings() {
    const { info, notices } = this.history;
    const count = this.poses.length;
    const bodies = `${count.toLocaleString("en")} ${count === 1 ? "body" : "bodies"}`;
    setText(
      byId("facts", HTMLElement),
      `${bodies} · ${info.width} × ${info.height} cells · ${info.tickRate} Hz`,
    );
    const list = byId("notices", HTMLElement);
    if (list.textContent !== notices.join("")) {
      list.replaceChildren(...notices.map((notice) => make("li", "", notice)));
    }
  }
}

/** @type {View | undefined} */
let view;

/**
 * @param {HistoryBatch} batch
 * @param {LiveConnection} [live]
 * @param {[number, string]} [present]
 */
async function show(batch, live, present) {
  const history = batch.info ? await RunHistory.create(batch.info) : view?.history;
  if (!history) return;
  history.add(batch);
  history.present = present && new PoseFrame(present);
  view ??= new View(history, live);
  view.history = history;
  view.redraw();
}

/** @type {HistoryBatch | null} */
const stored = JSON.parse(byId("run-history", HTMLElement).textContent);
if (stored) {
  await show(stored);
} else {
  /** @type {LiveConnection} */
  const live = new LiveConnection((update) => show(update.history, live, update.present));
}
