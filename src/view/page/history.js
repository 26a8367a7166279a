// Everything known about the run, by tick. `batch.rs` writes what this reads.

/**
 * @typedef {[number, number]} Point
 *
 * @typedef {object} RunInfo What does not change during a run.
 * @property {string} title
 * @property {number} tickRate
 * @property {boolean} sideView
 * @property {[Point, Point]} axes Where a step along x and one along y go on the screen.
 * @property {number} cellSize
 * @property {Point} origin
 * @property {number} width
 * @property {number} height
 * @property {string} cells A symbol for each cell, deflated, in base 64.
 *
 * @typedef {object} HistoryBatch
 * @property {RunInfo} [info] Present if the batch starts the history afresh.
 * @property {[id: string, radius: number][]} bodies
 * @property {string[]} states
 * @property {[tick: number, bodies: string][]} frames
 * @property {LoggedEvent[]} events
 * @property {boolean} hasEveryState Whether no `state` event has been thinned away.
 * @property {[tick: number, cell: number, symbol: string][]} tiles
 * @property {[tick: number, subject: string, field: string, value: number][]} details
 * @property {string[]} values JSON texts, which `details` give by index.
 * @property {number[]} inspected The ticks on which details were taken.
 * @property {string[]} notices
 *
 * @typedef {[tick: number, who: string, name: string, data: unknown, fromScript: boolean]} LoggedEvent
 *
 * @typedef {object} Pose A body at one moment.
 * @property {number} index Its place in `RunHistory.bodies`.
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

/**
 * How many items at the start of a sorted list are at or before `key`.
 * @param {number} length
 * @param {(index: number) => number} keyAt
 * @param {number} key
 */
export function countUpTo(length, keyAt, key) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template {[number, ...unknown[]]} T
 * @param {T[] | undefined} list Sorted by the tick with which each item starts.
 * @param {number} tick
 * @returns {T | undefined}
 */
export function latest(list, tick) {
  return list?.[countUpTo(list.length, (index) => list[index][0], tick) - 1];
}

/**
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} item
 */
function append(lists, key, item) {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** @param {LoggedEvent} event */
export function isStateChange([, , name, , fromScript]) {
  return name === "state" && !fromScript;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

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

export class RunHistory {
  /** @type {HistoryBatch["bodies"]} */ bodies = [];
  /** @type {string[]} */ states = [];
  /** @type {PoseFrame[]} */ frames = [];
  /** @type {LoggedEvent[]} */ events = [];
  /** @type {string[]} */ notices = [];
  /** @type {Map<string, LoggedEvent[]>} Each body's `state` events. */ stateChanges = new Map();
  hasEveryState = true;
  /** @type {Map<number, [number, string][]>} The symbols of each edited cell. */ edits = new Map();
  /** @type {[number][]} */ editTicks = [];
  /** @type {[number][]} */ inspected = [];
  /** @type {Map<string, Map<string, [number, unknown][]>>} */ details = new Map();
  /** @type {PoseFrame | undefined} In live play, the present, which a thinned history may not keep. */
  present;

  /**
   * @param {RunInfo} info
   * @param {Uint8Array} cells
   */
  constructor(info, cells) {
    this.info = info;
    this.cells = cells;
  }

  /** @param {RunInfo} info */
  static async create(info) {
    const stream = new Blob([bytesOf(info.cells)]).stream();
    const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
    return new RunHistory(info, new Uint8Array(await inflated.arrayBuffer()));
  }

  /** @param {HistoryBatch} batch */
  add(batch) {
    for (const body of batch.bodies) this.bodies.push(body);
    for (const state of batch.states) this.states.push(state);
    for (const frame of batch.frames) {
      if (this.frames.at(-1)?.tick === frame[0]) this.frames.pop();
      this.frames.push(new PoseFrame(frame));
    }
    for (const event of batch.events) {
      this.events.push(event);
      if (isStateChange(event)) append(this.stateChanges, event[1], event);
    }
    for (const [tick, cell, symbol] of batch.tiles) {
      append(this.edits, cell, [tick, symbol]);
      this.editTicks.push([tick]);
    }
    const values = batch.values.map((json) => JSON.parse(json));
    for (const [tick, subject, field, value] of batch.details) {
      const fields = this.details.get(subject) ?? new Map();
      this.details.set(subject, fields);
      append(fields, field, [tick, values[value]]);
    }
    for (const tick of batch.inspected) this.inspected.push([tick]);
    this.notices = batch.notices;
    this.hasEveryState = batch.hasEveryState;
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
      const [id, radius] = this.bodies[body];
      const state = this.states[from.state(row)];
      poses.push({ index: body, id, x, y, radius, angle: from.angle(row), state });
    }
    return poses;
  }

  /**
   * One of the things that were last noted about a body, a flock or the world.
   * @param {string} subject
   * @param {string} field
   * @param {number} tick
   * @returns {unknown}
   */
  detail(subject, field, tick) {
    return latest(this.details.get(subject)?.get(field), tick)?.[1] ?? undefined;
  }

  /**
   * A cell's symbol, or a space if it is off the map.
   * @param {number} x
   * @param {number} y
   * @param {number} tick
   */
  symbol(x, y, tick) {
    const { width, height } = this.info;
    if (x < 0 || y < 0 || x >= width || y >= height) return " ";
    const cell = y * width + x;
    return latest(this.edits.get(cell), tick)?.[1] ?? String.fromCharCode(this.cells[cell]);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  cellAt(x, y) {
    const { origin, cellSize } = this.info;
    return [Math.floor((x - origin[0]) / cellSize), Math.floor((y - origin[1]) / cellSize)];
  }
}
