// Which part of the world the map shows.

/** @import { Point, RunInfo } from "page/history.js" */

/** Screen pixels left round the map when it is fitted. */
const MARGIN = 20;

/** The closest zoom, in screen pixels for a cell. */
const LARGEST_CELL = 256;

/**
 * A vector on the screen as one in the world, at the same scale.
 * @param {RunInfo} info
 * @param {number} x
 * @param {number} y
 * @returns {Point}
 */
export function unproject(info, x, y) {
  const [[a, b], [c, d]] = info.axes;
  const determinant = a * d - b * c;
  return [(d * x - c * y) / determinant, (a * y - b * x) / determinant];
}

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
    const { axes, cellSize } = this.info;
    const [width, height] = [0, 1].map(
      (axis) =>
        Math.abs(axes[0][axis]) * this.info.width + Math.abs(axes[1][axis]) * this.info.height,
    );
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
    const [across, down] = this.project(x - this.x, y - this.y);
    return [across * this.scale + this.width / 2, down * this.scale + this.height / 2];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toWorld(x, y) {
    const [dx, dy] = unproject(this.info, x - this.width / 2, y - this.height / 2);
    return [dx / this.scale + this.x, dy / this.scale + this.y];
  }

  /**
   * A vector of the world as the map's editor draws it. Only an isometric map changes it.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  project(x, y) {
    const [[a, b], [c, d]] = this.info.axes;
    return [a * x + c * y, b * x + d * y];
  }

  /**
   * A heading in the world as an angle on the screen, from 0 to 2π.
   * @param {number} angle
   */
  heading(angle) {
    const [x, y] = this.project(Math.cos(angle), Math.sin(angle));
    return (Math.atan2(y, x) + 2 * Math.PI) % (2 * Math.PI);
  }

  /**
   * Whether any of a circle in the world may be on the screen.
   * @param {{ x: number, y: number, radius: number }} circle
   */
  shows({ x, y, radius }) {
    const [across, down] = [this.width / 2 / this.scale, this.height / 2 / this.scale];
    const [dx, dy] = this.project(x - this.x, y - this.y);
    return Math.abs(dx) < across + 2 * radius && Math.abs(dy) < down + 2 * radius;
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
   * Begins a path through points of the world.
   * @param {CanvasRenderingContext2D} context
   * @param {Point[]} points
   */
  trace(context, points) {
    context.beginPath();
    for (const point of points) context.lineTo(...this.toScreen(...point));
  }
}
