// Where each body is and in which state, by tick. `poses.rs` writes what this reads.

/** @import { RunInfo } from "page/history.js" */
import { bytesOf } from "page/bytes.js";
import { append, countUpTo, latest } from "page/lists.js";

/**
 * @typedef {object} PoseBatch
 * @property {[id: string, radius: number][]} bodies
 * @property {string[]} states
 * @property {[tick: number, bodies: string][]} frames
 * @property {[tick: number, body: number, radius: string][]} radii
 *
 * @typedef {object} Pose A body at one moment.
 * @property {number} index Its place in `PoseLog.bodies`.
 * @property {string} id
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {number} angle In radians, clockwise from the right.
 * @property {string} state
 */

/** Bytes for each body of a frame: body index u32, x f32, y f32, state u16, heading u16. */
const RECORD = 16;

/** In cells a second. A body that seems to move faster was teleported, and is not drawn gliding. */
const FASTEST_GLIDE = 40;

/** The bodies at one tick, in order of first appearance. */
export class PoseFrame {
  /** @param {[number, string]} stored */
  constructor([tick, bodies]) {
    this.tick = tick;
    this.data = new DataView(bytesOf(bodies).buffer);
    this.count = this.data.byteLength / RECORD;
  }

  /** @param {number} row */
  body(row) {
    return this.data.getUint32(row * RECORD, true);
  }

  /** @param {number} row */
  x(row) {
    return this.data.getFloat32(row * RECORD + 4, true);
  }

  /** @param {number} row */
  y(row) {
    return this.data.getFloat32(row * RECORD + 8, true);
  }

  /** @param {number} row */
  state(row) {
    return this.data.getUint16(row * RECORD + 12, true);
  }

  /** @param {number} row */
  angle(row) {
    return (this.data.getUint16(row * RECORD + 14, true) / 65536) * 2 * Math.PI;
  }

  /**
   * The row of the body with this index, or -1.
   * @param {number} body
   */
  rowOf(body) {
    const row = countUpTo(this.count, (each) => this.body(each), body) - 1;
    return row >= 0 && this.body(row) === body ? row : -1;
  }
}

export class PoseLog {
  /** @type {PoseBatch["bodies"]} */ bodies = [];
  /** @type {string[]} */ states = [];
  /** @type {PoseFrame[]} */ frames = [];
  /** @type {Map<number, [number, number][]>} Of each body whose radius changed. */ radii =
    new Map();
  /** @type {Map<string, number[]>} The bodies that have had each id. */ byId = new Map();
  /** @type {PoseFrame | undefined} In live play, the present, which a thinned history may not keep. */
  present;

  /** @param {RunInfo} info */
  constructor(info) {
    this.info = info;
  }

  /** @param {PoseBatch} batch */
  addPoses(batch) {
    for (const body of batch.bodies) append(this.byId, body[0], this.bodies.push(body) - 1);
    for (const state of batch.states) this.states.push(state);
    for (const frame of batch.frames) {
      if (this.frames.at(-1)?.tick === frame[0]) this.frames.pop();
      this.frames.push(new PoseFrame(frame));
    }
    for (const [tick, body, radius] of batch.radii)
      append(this.radii, body, [tick, Number(radius)]);
  }

  get first() {
    return this.frames[0].tick;
  }

  get last() {
    return this.frame(this.frames.length).tick;
  }

  /**
   * A frame by its index, or the nearest. The present comes after those that are kept.
   * @param {number} index
   */
  frame(index) {
    const kept = this.frames[Math.max(0, Math.min(index, this.frames.length - 1))];
    return index >= this.frames.length ? (this.present ?? kept) : kept;
  }

  /**
   * The index of the last frame at or before `tick`.
   * @param {number} tick
   */
  indexAt(tick) {
    if (
      this.present &&
      tick >= this.present.tick &&
      tick > this.frame(this.frames.length - 1).tick
    ) {
      return this.frames.length;
    }
    return Math.max(0, countUpTo(this.frames.length, (at) => this.frames[at].tick, tick) - 1);
  }

  /**
   * Every body, between the frames on either side of `tick`.
   * @param {number} tick
   * @returns {Pose[]}
   */
  poses(tick) {
    const index = this.indexAt(tick);
    const [from, to] = [this.frame(index), this.frame(index + 1)];
    const span = to.tick - from.tick;
    const part = span > 0 ? (tick - from.tick) / span : 0;
    const farthest = (FASTEST_GLIDE * this.info.cellSize * span) / this.info.tickRate;
    const poses = [];
    for (let row = 0, next = 0; row < from.count; row++) {
      const body = from.body(row);
      let [x, y] = [from.x(row), from.y(row)];
      while (next < to.count && to.body(next) < body) next++;
      if (next < to.count && to.body(next) === body) {
        const [dx, dy] = [to.x(next) - x, to.y(next) - y];
        if (Math.hypot(dx, dy) <= farthest) [x, y] = [x + dx * part, y + dy * part];
      }
      const [id, firstRadius] = this.bodies[body];
      const radius = latest(this.radii.get(body), tick)?.[1] ?? firstRadius;
      const state = this.states[from.state(row)];
      poses.push({ index: body, id, x, y, radius, angle: from.angle(row), state });
    }
    return poses;
  }
}
