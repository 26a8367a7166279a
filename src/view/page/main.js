// Starts the page, from the film inside it or from a live game, and draws it when anything changes.

/** @import { Batch, Point, Pose } from "page/film.js" */
import { Camera } from "page/camera.js";
import { Clock } from "page/clock.js";
import { Controls } from "page/controls.js";
import { byId, make, setText } from "page/dom.js";
import { EventList } from "page/events.js";
import { Film, Frame } from "page/film.js";
import { Inspector, Legend } from "page/inspector.js";
import { Lanes } from "page/lanes.js";
import { Game } from "page/live.js";
import { Scene, bodyAt } from "page/scene.js";
import { followSystemTheme, lookOf } from "page/theme.js";

export class View {
  /** @type {Pose[]} The bodies at the tick on show. */
  poses = [];
  /** @type {string | undefined} The id of a body or a flock. */
  selected;
  /** @type {string | undefined} The state for which all others are dimmed. */
  singledOut;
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
   * @param {Film} film
   * @param {Game} [game]
   */
  constructor(film, game) {
    this.film = film;
    this.game = game;
    this.camera = new Camera(film.stage);
    this.clock = new Clock(this, game);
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
    game?.listen(this);
    document.title = `${film.stage.title} · npcsim`;
    setText(byId("title", HTMLElement), film.stage.title);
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
    if (!body && this.clock.following) this.game?.click(this, point);
    else this.select(body?.id);
  }

  /** @param {number} time In milliseconds. */
  draw(time) {
    const { film, clock, camera, scene } = this;
    this.due = false;
    clock.advance((time - (this.lastTime ?? time)) / 1000);
    this.lastTime = clock.rolling ? time : undefined;
    if (clock.rolling) this.redraw();
    this.poses = film.poses(clock.tick);
    // Looks go by the film's order, and not by where the user happens to scrub first.
    for (const state of film.states) if (state) lookOf(state);
    this.drawHeadings();
    camera.resize(scene.canvas.clientWidth, scene.canvas.clientHeight);
    const wanted = this.finding ? this.selected : this.game?.held.size ? "player" : undefined;
    const pose = this.poses.find(({ id }) => id === wanted);
    if (pose && !camera.shows({ ...pose, radius: 0 })) camera.moveTo(pose.x, pose.y);
    this.finding = false;
    for (const part of this.parts) part.draw(this);
  }

  drawHeadings() {
    const { stage, notices } = this.film;
    const count = this.poses.length;
    const bodies = `${count.toLocaleString("en")} ${count === 1 ? "body" : "bodies"}`;
    setText(
      byId("facts", HTMLElement),
      `${bodies} · ${stage.width} × ${stage.height} cells · ${stage.tickRate} Hz`,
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
 * @param {Batch} batch
 * @param {Game} [game]
 * @param {[number, string]} [present]
 */
async function show(batch, game, present) {
  const film = batch.stage ? await Film.on(batch.stage) : view?.film;
  if (!film) return;
  film.add(batch);
  film.present = present && new Frame(present);
  view ??= new View(film, game);
  view.film = film;
  view.redraw();
}

/** @type {Batch | null} */
const stored = JSON.parse(byId("film", HTMLElement).textContent);
if (stored) {
  await show(stored);
} else {
  /** @type {Game} */
  const game = new Game((update) => show(update.film, game, update.present));
}
