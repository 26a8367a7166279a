// Starts the page, from the run stored in it or from a live game, and redraws it on any change.

/** @import { HistoryBatch, Point, Remark } from "page/history.js" */
/** @import { Pose } from "page/poses.js" */
import { Address } from "page/address.js";
import { TimeAxis } from "page/axis.js";
import { Camera } from "page/camera.js";
import { Clock } from "page/clock.js";
import { Controls } from "page/controls.js";
import { byId, make, setText } from "page/dom.js";
import { EventList } from "page/events.js";
import { listenToFinder } from "page/finder.js";
import { flockAt, flockMembers } from "page/flocks.js";
import { listenForGestures } from "page/gestures.js";
import { RunHistory } from "page/history.js";
import { Inspector } from "page/inspector.js";
import { Lanes } from "page/lanes.js";
import { Legend, TerrainKey } from "page/legend.js";
import { LiveConnection } from "page/live.js";
import { PoseFrame } from "page/poses.js";
import { Remarks } from "page/remarks.js";
import { Scene, bodyAt } from "page/scene.js";
import { Scenery } from "page/scenery.js";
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
  /** Whether the camera stays on the selected body or flock. */
  followsSelection = false;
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
   * @param {Scenery | undefined} scenery
   * @param {LiveConnection} [live]
   */
  constructor(history, scenery, live) {
    this.history = history;
    this.scenery = scenery;
    this.live = live;
    this.camera = new Camera(history.info);
    this.clock = new Clock(this, live);
    this.scene = new Scene();
    /** @type {{ draw(view: View): void }[]} */
    this.parts = [
      new Controls(this),
      new Remarks(this),
      new Legend(),
      new TerrainKey(),
      new TimeAxis(this),
      new Lanes(this),
      new EventList(this),
      new Inspector(),
      new Address(this),
    ];
    listenForGestures(this.scene.canvas, this);
    listenToFinder(this);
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
    else if (!body) this.select(flockAt(this, point));
    else {
      // A second click on a member selects its flock.
      const flock = this.history.detail(body.id, "flock", this.clock.tick);
      this.select(body.id === this.selected && typeof flock === "string" ? flock : body.id);
    }
  }

  /** @param {Remark} remark */
  goTo({ tick, who }) {
    this.clock.seekUpTo(tick);
    const { byId, bodiless } = this.history;
    if (who !== null && (byId.has(who) || bodiless.has(who))) this.select(who);
  }

  /**
   * Where a body is, or the middle of a flock.
   * @param {string | undefined} id
   * @returns {Point | undefined}
   */
  positionOf(id) {
    if (id === undefined) return undefined;
    const isFlock = this.history.bodiless.has(id);
    const poses = isFlock ? flockMembers(this).get(id) : this.poses.filter((it) => it.id === id);
    if (!poses?.length) return undefined;
    const mean = (/** @type {"x" | "y"} */ axis) =>
      poses.reduce((sum, pose) => sum + pose[axis], 0) / poses.length;
    return [mean("x"), mean("y")];
  }

  /**
   * Zooms about the selection if that is in view, and else about the middle.
   * @param {number} factor
   */
  zoom(factor) {
    const { camera } = this;
    const [x, y] = this.positionOf(this.selected) ?? [NaN, NaN];
    if (camera.shows({ x, y, radius: 0 })) camera.zoom(factor, ...camera.toScreen(x, y));
    else camera.zoom(factor);
  }

  fit() {
    this.followsSelection = false;
    this.camera.fitted = true;
  }

  /** @param {number} time In milliseconds. */
  draw(time) {
    const { history, clock, scene } = this;
    this.due = false;
    clock.advance((time - (this.lastTime ?? time)) / 1000);
    this.lastTime = clock.replaying ? time : undefined;
    if (clock.replaying) this.redraw();
    this.poses = history.poses(clock.tick);
    // States get their styles in order of first use, wherever the user happens to scrub first.
    for (const state of history.states) if (state) styleIndexOf(state);
    for (const { states } of history.snapshotGhosts.values()) {
      for (const [, state] of states) if (state) styleIndexOf(state);
    }
    this.drawHeadings();
    // The other parts come first, since they take their room from the map.
    for (const part of this.parts) part.draw(this);
    this.aimCamera();
    scene.draw(this);
  }

  aimCamera() {
    const { camera, scene, selected } = this;
    camera.resize(scene.canvas.clientWidth, scene.canvas.clientHeight);
    const followed = this.followsSelection ? this.positionOf(selected) : undefined;
    const wanted = this.finding ? selected : this.live?.held.size ? "player" : undefined;
    const [x, y] = followed ?? this.positionOf(wanted) ?? [camera.x, camera.y];
    if (followed || !camera.shows({ x, y, radius: 0 })) camera.moveTo(x, y);
    this.finding = false;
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
  const scenery = batch.scenery ? await Scenery.create(batch.scenery) : view?.scenery;
  history.add(batch);
  history.present = present && new PoseFrame(present);
  view ??= new View(history, scenery, live);
  view.history = history;
  view.scenery = scenery;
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
