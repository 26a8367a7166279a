// A running scenario.

import { EVENT_TYPES } from "./enums.js";
import { library, NpcsimError, toJson } from "./native.js";

/** @import { Body, BodyKey, Contents, EventType, Input, Options, Questions, SimEvent } from "./types.js" */
/** @typedef {{ name?: string, call: (event: any) => void }} Listener */

/** The words in an `npcsim_Event`. */
const EVENT_WORDS = 4;

/**
 * The library takes a handle as a table.
 * @param {Record<string, any>} keys
 */
function withHandles(keys) {
  const { who, other } = keys;
  const wrap = (/** @type {unknown} */ key) => (typeof key === "number" ? { handle: key } : key);
  return { ...keys, who: wrap(who), other: wrap(other) };
}

/** A running scenario. Call `free` when it is no longer needed. */
export class Simulation {
  #native = library();
  #handle = 0;
  #isInCallback = false;
  /** @type {number[]} */
  #responders = [];
  /** @type {Listener[][]} By the number of an event's type. */
  #listeners = [];
  /** @type {({ array: any, changes: number } | undefined)[]} By place in `npcsim_Bodies`. */
  #arrays = [];
  /** @type {string[]} */
  #stateNames = [];
  /** Counts the calls that may have changed the bodies. */
  #changes = 0;
  #jumps = 0;

  /**
   * @param {string | Record<string, unknown>} scenario The path of a TOML file among `files`, or the
   *   table that one would hold.
   * @param {Options} [options]
   */
  constructor(scenario, { files = {}, read, game = {}, seed } = {}) {
    const native = this.#native;
    /** @param {import("./native.js").Responder} responder */
    const callback = (responder) => {
      const user = native.addResponder((request) => {
        this.#isInCallback = true;
        try {
          return responder(request);
        } finally {
          this.#isInCallback = false;
        }
      });
      this.#responders.push(user);
      return [native.callback, user];
    };
    try {
      native.scope(() => {
        const functions = Object.entries(game).map(([name, answer]) => [
          native.copy(name)[0],
          ...callback((list) => {
            const given = answer(...JSON.parse(list));
            if (given instanceof Promise) throw new TypeError("it must answer at once");
            return toJson(given);
          }),
        ]);
        const def = native.struct([
          ...(typeof scenario === "string"
            ? [native.copy(scenario)[0], 0]
            : [0, native.copy(toJson(scenario))[0]]),
          ...this.#files(files),
          ...callback((path) => read?.(path)),
          native.struct(functions.flat()),
          functions.length,
          seed === undefined ? 0 : native.copy(BigUint64Array.of(BigInt(seed)))[0],
        ]);
        native.call("_npcsim_create", def, native.result);
      });
    } catch (error) {
      this.#forgetResponders();
      throw error;
    }
    this.#handle = native.word();
  }

  /** Frees it, with its checkpoints. Any later use throws. */
  free() {
    this.#change("_npcsim_destroy");
    this.#forgetResponders();
  }

  /**
   * Keeps inputs for the next step. If one is refused, none of these is kept.
   * @param {...Input} inputs
   */
  push(...inputs) {
    this.#send("_npcsim_push_json", inputs.map(withHandles));
  }

  /**
   * Advances one tick, with the inputs that were pushed and then these, and calls the listeners.
   * @param {Input[]} [inputs]
   */
  step(inputs) {
    if (inputs?.length) this.#send("_npcsim_push_json", inputs.map(withHandles));
    this.#change("_npcsim_step");
    if (this.#listeners.length === 0) return;
    // All are read first, since a listener may step or restore.
    const due = [];
    const [first, count] = this.#eventArray();
    for (let index = 0; index < count; index++) {
      const at = first + index * EVENT_WORDS;
      const listeners = this.#listeners[this.#native.words[at]];
      if (!listeners) continue;
      for (const { name, call } of listeners) {
        const isWanted =
          name === undefined || name === this.#native.text(this.#native.words[at + 2]);
        if (isWanted) due.push({ call, event: this.#event(first, index) });
      }
    }
    for (const { call, event } of due) call(event);
  }

  /**
   * Takes as many steps as a frame is owed, and returns that number. Then draw at `blend`.
   * @param {number} seconds
   * @param {() => void} [beforeStep] The place to push what is needed on every tick.
   */
  update(seconds, beforeStep) {
    const steps = this.#get("_npcsim_advance", seconds);
    // A listener may free it.
    for (let step = 0; step < steps && this.#responders.length > 0; step++) {
      beforeStep?.();
      this.step();
    }
    return steps;
  }

  /** Every body's handle, in order of spawning, which is the order of the other arrays too. */
  get handles() {
    return this.#array(0, Uint32Array, 1);
  }

  /** `x` and `y` for each body. Each array is reused, so copy one to keep it past a step. */
  get positions() {
    return this.#array(1, Float32Array, 2);
  }

  /** The positions a tick ago. */
  get previous() {
    return this.#array(2, Float32Array, 2);
  }

  /** `x` and `y` for each body, in px/s. */
  get velocities() {
    return this.#array(3, Float32Array, 2);
  }

  /** `x` and `y` for each body, of any length but zero. */
  get headings() {
    return this.#array(4, Float32Array, 2);
  }

  /** Indices of `FACINGS`. */
  get facings() {
    return this.#array(5, Uint8Array, 1);
  }

  get radii() {
    return this.#array(6, Float32Array, 1);
  }

  get health() {
    return this.#array(7, Float64Array, 1);
  }

  /** Numbers for `stateName`. */
  get states() {
    return this.#array(8, Uint32Array, 1);
  }

  /** @param {number} state A number in `states`, which keeps its name for good. */
  stateName(state) {
    return (this.#stateNames[state] ??= this.#native.text(this.#get("_npcsim_state_name", state)));
  }

  /**
   * All about one body, or null if it is not in the world.
   * @param {BodyKey} who
   */
  body(who) {
    return this.ask("body", { who });
  }

  /** The same for every body. For a crowd, use the arrays. */
  bodies() {
    return Array.from(this.handles, (handle) => /** @type {Body} */ (this.body(handle)));
  }

  /** What happened in the last step, or in loading. */
  events() {
    const [first, count] = this.#eventArray();
    return Array.from({ length: count }, (_, index) => this.#event(first, index));
  }

  /** The same with no objects: for each event, an index of `EVENT_TYPES` and a handle. */
  eventArray() {
    const [first, count] = this.#eventArray();
    const [words, pairs] = [this.#native.words, new Uint32Array(2 * count)];
    for (let index = 0; index < count; index++) {
      pairs[2 * index] = words[first + index * EVENT_WORDS];
      pairs[2 * index + 1] = words[first + index * EVENT_WORDS + 1];
    }
    return pairs;
  }

  /**
   * Calls `listener` after each step, for each event of a type.
   * @template {EventType} T
   * @param {T} type
   * @param {(event: SimEvent<T>) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    return this.#listen(type, { call: listener });
  }

  /**
   * The same for what scripts emit under a name.
   * @param {string} name
   * @param {(event: SimEvent<"script">) => void} listener
   * @returns {() => void}
   */
  onScript(name, listener) {
    return this.#listen("script", { name, call: listener });
  }

  /**
   * Asks a question, such as `ask("near", { at: [80, 48], range: 100 })`.
   * @template {keyof Questions} Q
   * @param {Q} question
   * @param {Questions[Q][0]} [keys]
   * @returns {Questions[Q][1]}
   */
  ask(question, keys = {}) {
    this.#send("_npcsim_ask", { ...withHandles(keys), ask: question }, this.#native.result);
    return this.#json();
  }

  /** Two runs that agree on these 16 hex digits have not diverged. */
  get checksum() {
    return this.#hex("_npcsim_info");
  }

  /** The checksum with every `memory`, param and timer folded in, as `npcsim run` prints it. */
  fullChecksum() {
    return this.#hex("_npcsim_full_checksum");
  }

  /** Game time, in seconds. */
  get time() {
    return this.#info().getFloat64(8, true);
  }

  /** How many steps have been taken. */
  get tick() {
    return this.#info().getUint32(16, true);
  }

  /** Ticks in a second. */
  get tickRate() {
    return this.#info().getUint32(20, true);
  }

  /** How many steps the scenario lasts, if it has a duration. */
  get duration() {
    return this.#info().getUint32(24, true) || undefined;
  }

  /** From 0 up to 1: how far from `previous` towards `positions` to draw. */
  get blend() {
    return this.#info().getFloat32(28, true);
  }

  /** Whether a step has failed half-way. */
  get isStopped() {
    return this.#info().getUint8(32) !== 0;
  }

  get isRecording() {
    return this.#info().getUint8(33) !== 0;
  }

  /** Counts restores and resumes, after which a newer handle may be another body's. */
  get jumps() {
    return this.#jumps;
  }

  /** The whole state, for another page or a later release. */
  save() {
    return this.#bytes("_npcsim_save");
  }

  /**
   * Goes on from a save.
   * @param {Uint8Array | ArrayBuffer} save
   * @returns {string[]} What no longer fits. It is empty if the run goes on bit for bit.
   */
  resume(save) {
    const native = this.#native;
    native.scope(() => this.#change("_npcsim_resume", ...native.copy(save), native.result));
    this.#jumps++;
    return this.#json();
  }

  /**
   * Reads the scripts again, and carries on with the same states and memory. An error changes
   * nothing.
   * @param {Record<string, Contents>} [files] New contents, by path.
   * @returns {string[]} As for `resume`.
   */
  reload(files = {}) {
    const native = this.#native;
    native.scope(() => this.#change("_npcsim_reload", ...this.#files(files), native.result));
    return this.#json();
  }

  /** Copies the state in memory, cheaply enough for every tick. It is kept until its `release`. */
  checkpoint() {
    return this.#get("_npcsim_checkpoint");
  }

  /**
   * Goes to a checkpoint, and drops the inputs that were pushed.
   * @param {number} checkpoint
   */
  restore(checkpoint) {
    this.#change("_npcsim_restore", checkpoint);
    this.#jumps++;
  }

  /** @param {number} checkpoint */
  release(checkpoint) {
    this.#native.call("_npcsim_release", this.#id, checkpoint);
  }

  /** Begins a recording in memory. It follows rollbacks and reloads. */
  record() {
    this.#native.call("_npcsim_record", this.#id);
  }

  /** Ends it, and gives the contents of a file for `npcsim replay`. */
  finishRecording() {
    return this.#bytes("_npcsim_finish_recording");
  }

  /** The library's own lock cannot refuse a callback here: with no threads, it always opens. */
  get #id() {
    if (!this.#isInCallback) return this.#handle;
    throw new NpcsimError("busy", "the simulation is in another call: a callback cannot use it");
  }

  #forgetResponders() {
    for (const user of this.#responders.splice(0)) this.#native.removeResponder(user);
  }

  /** @param {Record<string, Contents>} files */
  #files(files) {
    const native = this.#native;
    const all = Object.entries(files).map(([path, it]) => [
      native.copy(path)[0],
      ...native.copy(it),
    ]);
    return [native.struct(all.flat()), all.length];
  }

  /**
   * The first word of a call's result.
   * @param {`_npcsim_${string}`} name
   * @param {...number} parameters
   */
  #get(name, ...parameters) {
    this.#native.call(name, this.#id, ...parameters, this.#native.result);
    return this.#native.word();
  }

  /**
   * @param {`_npcsim_${string}`} name
   * @param {...number} parameters
   */
  #change(name, ...parameters) {
    this.#changes++;
    this.#native.call(name, this.#id, ...parameters);
  }

  /**
   * @param {`_npcsim_${string}`} name
   * @param {unknown} data
   * @param {...number} rest
   */
  #send(name, data, ...rest) {
    const native = this.#native;
    native.scope(() => native.call(name, this.#id, native.copy(toJson(data))[0], ...rest));
  }

  /** The JSON that the last call gave. */
  #json() {
    return JSON.parse(this.#native.text(this.#native.word()));
  }

  /** @param {`_npcsim_${string}`} name */
  #bytes(name) {
    const start = this.#get(name);
    return this.#native.bytes.slice(start, start + this.#native.word(1));
  }

  /** @param {`_npcsim_${string}`} name */
  #hex(name) {
    const words = [this.#get(name), this.#native.word(1)].reverse();
    return words.map((word) => word.toString(16).padStart(8, "0")).join("");
  }

  /** An `npcsim_Info`. */
  #info() {
    this.#get("_npcsim_info");
    return new DataView(this.#native.bytes.buffer, this.#native.result);
  }

  /**
   * A copy, since a view would silently become empty when the memory grows.
   * @template {Uint8Array | Uint32Array | Float32Array | Float64Array} T
   * @param {number} place Among the arrays of `npcsim_Bodies`, which `npcsim_Field` follows.
   * @param {new (from: any, start?: number, length?: number) => T} Type
   * @param {number} width Numbers for each body.
   * @returns {T}
   */
  #array(place, Type, width) {
    const kept = this.#arrays[place];
    if (kept?.changes === this.#changes) return kept.array;
    const length = width * this.#get("_npcsim_bodies", (1 << place) >> 1);
    const array = kept?.array.length === length ? kept.array : new Type(length);
    array.set(new Type(this.#native.bytes.buffer, this.#native.word(1 + place), length));
    this.#arrays[place] = { array, changes: this.#changes };
    return array;
  }

  /** The index of its first word in the memory, and the number of events. */
  #eventArray() {
    return [this.#get("_npcsim_events") / 4, this.#native.word(1)];
  }

  /**
   * @param {number} first
   * @param {number} index
   * @returns {SimEvent}
   */
  #event(first, index) {
    const [native, at] = [this.#native, first + index * EVENT_WORDS];
    const [kind, handle, name, who] = native.words.subarray(at, at + EVENT_WORDS);
    this.#get("_npcsim_event_json", index);
    const data = this.#json() ?? {};
    const type = /** @type {any} */ (EVENT_TYPES[kind]);
    if (type !== "script") for (const key in data) if (data[key] === null) delete data[key];
    return { type, name: native.text(name), who: native.text(who), handle, data };
  }

  /**
   * @param {EventType} type
   * @param {Listener} listener
   */
  #listen(type, listener) {
    const kind = EVENT_TYPES.indexOf(type);
    if (kind < 0) {
      const message = `\`${type}\` is not a built-in event; for a script's own, use \`onScript\``;
      throw new NpcsimError("bad_argument", message);
    }
    (this.#listeners[kind] ??= []).push(listener);
    return () => {
      this.#listeners[kind] = this.#listeners[kind].filter((other) => other !== listener);
    };
  }
}
