// Which part of the world the map shows, and the gestures that change it.

/** @import { Point, RunInfo } from "page/history.js" */

/** Screen pixels left round the map when it is fitted. */
const MARGIN = 20;

/** The closest zoom, in screen pixels for a cell. */
const LARGEST_CELL = 256;

/** A press that moves fewer screen pixels than this is a click. */
const CLICK_SLOP = 4;

export class Camera {
  /** The world's point at the middle of the screen. */
  x = 0;
  y = 0;
  /** Screen pixels for each of the world's. */
  scale = 1;
  width = 1;
  height = 1;
  /** Whether it follows the window's size, as it does until the user moves it. */
  fitted = true;

  /** @param {RunInfo} info */
  constructor(info) {
    this.info = info;
  }

  get fitScale() {
    const { width, height, cellSize } = this.info;
    const [across, down] = [this.width, this.height].map((side) => Math.max(1, side - 2 * MARGIN));
    return Math.min(across / width, down / height, LARGEST_CELL / 3) / cellSize;
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.width = width;
    this.height = height;
    if (!this.fitted) return;
    const { origin, cellSize } = this.info;
    this.x = origin[0] + (this.info.width * cellSize) / 2;
    this.y = origin[1] + (this.info.height * cellSize) / 2;
    this.scale = this.fitScale;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toScreen(x, y) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toWorld(x, y) {
    return [
      (x - this.width / 2) / this.scale + this.x,
      (y - this.height / 2) / this.scale + this.y,
    ];
  }

  /**
   * Whether any of a circle in the world may be on the screen.
   * @param {{ x: number, y: number, radius: number }} circle
   */
  shows({ x, y, radius }) {
    const [across, down] = [this.width / 2 / this.scale, this.height / 2 / this.scale];
    return Math.abs(x - this.x) < across + 2 * radius && Math.abs(y - this.y) < down + 2 * radius;
  }

  /**
   * Zooms about a point of the screen.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.toWorld(x, y);
    const closest = LARGEST_CELL / this.info.cellSize;
    this.scale = Math.max(this.fitScale / 2, Math.min(this.scale * factor, closest));
    const after = this.toWorld(x, y);
    this.moveTo(this.x + before[0] - after[0], this.y + before[1] - after[1]);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    this.x = x;
    this.y = y;
    this.fitted = false;
  }

  /**
   * @param {HTMLElement} surface
   * @param {() => void} moved
   * @param {(point: Point) => void} clicked With a point of the world.
   */
  listen(surface, moved, clicked) {
    /** @type {{ x: number, y: number, from: Point, dragged: boolean } | undefined} */
    let press;
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      surface.setPointerCapture(event.pointerId);
      press = { x: event.clientX, y: event.clientY, from: [this.x, this.y], dragged: false };
    });
    surface.addEventListener("pointermove", (event) => {
      if (!press) return;
      const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
      press.dragged ||= Math.hypot(dx, dy) >= CLICK_SLOP;
      if (!press.dragged) return;
      this.moveTo(press.from[0] - dx / this.scale, press.from[1] - dy / this.scale);
      moved();
    });
    surface.addEventListener("pointerup", (event) => {
      if (press && !press.dragged) clicked(this.toWorld(event.offsetX, event.offsetY));
      press = undefined;
    });
    surface.addEventListener("pointercancel", () => (press = undefined));
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
      moved();
    });
  }
}
