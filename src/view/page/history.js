// Everything known about the run, by tick. `batch.rs` writes what this reads.

/** @import { PoseBatch } from "page/poses.js" */
/** @import { PackedScenery } from "page/scenery.js" */
import { unpack } from "page/bytes.js";
import { append, latest } from "page/lists.js";
import { PoseLog } from "page/poses.js";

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
 * @property {string} cells An index into the palette for each cell, packed.
 * @property {NamedPlace[]} places
 *
 * @typedef {{ name: string, at: Point, area: number[][], route: Point[] }} NamedPlace
 * @typedef {{ symbol: string, kind: string | null, traits: string[], opaque: boolean }} DrawnTile
 * @typedef {{ tick: number, who: string | null, text: string }} Remark A failure or a difference.
 *
 * @typedef {object} SnapshotGhost What a stored snapshot says of a body or a flock.
 * @property {string} who
 * @property {[tick: number, state: string][]} states
 * @property {number} until The tick after which its states are not known.
 * @property {[tick: number, at: Point][]} places Where it was, unless this run has it there too.
 *
 * @typedef {object} HistoryParts
 * @property {RunInfo} [info] Present if the batch starts the history afresh.
 * @property {PackedScenery} [scenery] Present in a game's first batch.
 * @property {PoseBatch | null} ghosts
 * @property {SnapshotGhost[]} snapshotGhosts
 * @property {LoggedEvent[]} events
 * @property {boolean} hasEveryState Whether no `state` event has been thinned away.
 * @property {DrawnTile[]} palette
 * @property {[tick: number, cell: number, index: string][]} tiles
 * @property {[tick: number, subject: string, field: string, value: number][]} details
 * @property {string[]} values JSON texts, which `details` give by index.
 * @property {number[]} inspected The ticks on which details were taken.
 * @property {string[]} notices
 * @property {Remark[]} remarks
 *
 * @typedef {HistoryParts & PoseBatch} HistoryBatch
 * @typedef {"runtime" | "script" | "message" | "input"} EventSource
 * @typedef {[tick: number, who: string, name: string, data: unknown, source: EventSource]} LoggedEvent
 */

/** @param {LoggedEvent} event */
export function isStateChange([, , name, , source]) {
  return name === "state" && source === "runtime";
}

export class RunHistory extends PoseLog {
  /** @type {PoseLog | undefined} The run that this one is compared with. */ ghosts;
  /** @type {Map<string, SnapshotGhost>} These stand in where that run is lost. */
  snapshotGhosts = new Map();
  /** @type {LoggedEvent[]} */ events = [];
  /** @type {string[]} */ notices = [];
  /** @type {Remark[]} */ remarks = [];
  /** @type {Map<string, LoggedEvent[]>} Each body's `state` events. */ stateChanges = new Map();
  hasEveryState = true;
  /** @type {DrawnTile[]} */ palette = [];
  /** @type {Map<number, [number, number][]>} The tiles of each edited cell. */ edits = new Map();
  /** @type {[number][]} */ editTicks = [];
  /** @type {[number][]} */ inspected = [];
  /** @type {Map<string, Map<string, [number, unknown][]>>} */ details = new Map();
  /** @type {Set<string>} The flocks and the director, which have states but no bodies. */
  bodiless = new Set();
  /** @type {Set<string>} The details that anybody has had. */ fields = new Set();

  /**
   * @param {RunInfo} info
   * @param {Uint16Array} cells
   */
  constructor(info, cells) {
    super(info);
    this.cells = cells;
  }

  /** @param {RunInfo} info */
  static async create(info) {
    return new RunHistory(info, new Uint16Array(await unpack(info.cells)));
  }

  /** @param {HistoryBatch} batch */
  add(batch) {
    this.addPoses(batch);
    if (batch.ghosts) (this.ghosts = new PoseLog(this.info)).addPoses(batch.ghosts);
    for (const ghost of batch.snapshotGhosts) this.snapshotGhosts.set(ghost.who, ghost);
    for (const event of batch.events) {
      this.events.push(event);
      if (isStateChange(event)) append(this.stateChanges, event[1], event);
    }
    for (const tile of batch.palette) this.palette.push(tile);
    for (const [tick, cell, index] of batch.tiles) {
      append(this.edits, cell, [tick, Number(index)]);
      this.editTicks.push([tick]);
    }
    const values = batch.values.map((json) => JSON.parse(json));
    for (const [tick, subject, field, value] of batch.details) {
      const fields = this.details.get(subject) ?? new Map();
      this.details.set(subject, fields);
      append(fields, field, [tick, values[value]]);
      this.fields.add(field);
      if (field === "state") this.bodiless.add(subject);
    }
    for (const tick of batch.inspected) this.inspected.push([tick]);
    this.notices = batch.notices;
    this.remarks = batch.remarks;
    this.hasEveryState = batch.hasEveryState;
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
   * The index in the palette of a cell's tile, or -1 if it is off the map.
   * @param {number} x
   * @param {number} y
   * @param {number} tick
   */
  tileIndex(x, y, tick) {
    const { width, height } = this.info;
    if (x < 0 || y < 0 || x >= width || y >= height) return -1;
    const cell = y * width + x;
    return latest(this.edits.get(cell), tick)?.[1] ?? this.cells[cell];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} tick
   * @returns {DrawnTile | undefined} Nothing off the map.
   */
  tile(x, y, tick) {
    return this.palette[this.tileIndex(x, y, tick)];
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
