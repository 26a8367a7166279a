// The C library in WebAssembly: loading it, its memory, and its statuses as exceptions.

import createModule from "../native/npcsim.js";
import { STATUSES } from "./enums.js";

/** @typedef {Exclude<(typeof STATUSES)[number], "ok">} ErrorKind */
/** @typedef {string | ArrayBuffer | ArrayBufferView} Contents Text, or bytes. */
/** @typedef {(request: string) => Contents | null | undefined} Responder */

/** Anything that npcsim refuses. Its message has the file, the line, the cause and the likely fix. */
export class NpcsimError extends Error {
  /**
   * @param {ErrorKind} kind
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(kind, message, options) {
    super(message, options);
    this.name = "NpcsimError";
    /** After `refused`, nothing has changed. After `stopped`, only a restore or a resume helps. */
    this.kind = kind;
  }
}

/** Bytes for the largest struct that a call gives. */
const RESULT_SIZE = 128;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @param {Contents} contents */
function toBytes(contents) {
  if (typeof contents === "string") return encoder.encode(contents);
  if (contents instanceof ArrayBuffer) return new Uint8Array(contents);
  if (!ArrayBuffer.isView(contents)) throw new TypeError(`${contents} is not text or bytes`);
  return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
}

/**
 * JSON.stringify would silently turn these into null, or leave them out.
 * @param {unknown} value
 */
export function toJson(value) {
  return JSON.stringify(value ?? null, (key, item) => {
    const isNumber = typeof item === "number";
    if (isNumber ? !Number.isFinite(item) : typeof item === "function" || item instanceof Map) {
      throw new TypeError(`${isNumber ? item : "the value"} at "${key}" is not plain data`);
    }
    return item;
  });
}

/** One instance of the library. */
export class Native {
  #module;
  /** @type {Map<number, Responder>} */
  #responders = new Map();
  #lastResponder = 0;
  /** @type {number[]} What `copy` has allocated, innermost scope last. */
  #allocated = [];
  /** @type {Uint32Array} */
  #words = new Uint32Array();
  /** @type {NpcsimError | undefined} */
  crash;

  /** @param {any} module */
  constructor(module) {
    this.#module = module;
    /** @type {number} Where calls write their results. */
    this.result = module._malloc(RESULT_SIZE);
    /** @type {number} The one `npcsim_Callback`, which finds its responder by `user`. */
    this.callback = module.addFunction(this.#respond.bind(this), "iii");
  }

  /** @returns {Uint8Array} The memory. Any call may replace it. */
  get bytes() {
    return this.#module.HEAPU8;
  }

  /** The same, in words of 32 bits. */
  get words() {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.bytes.buffer);
    return this.#words;
  }

  /** @param {number} index Of a word in the last result. */
  word(index = 0) {
    return this.words[this.result / 4 + index];
  }

  /** @param {number} address */
  text(address) {
    return decoder.decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }

  /**
   * Copies into the memory, with a zero after it, until the `scope` ends.
   * @param {Contents} contents
   * @returns {[address: number, size: number]}
   */
  copy(contents) {
    const bytes = toBytes(contents);
    const address = this.#module._malloc(bytes.length + 1);
    if (!address) throw new RangeError("npcsim has run out of memory");
    this.#allocated.push(address);
    this.bytes.set(bytes, address);
    this.bytes[address + bytes.length] = 0;
    return [address, bytes.length];
  }

  /** @param {number[]} words A struct, or an array of them, whose fields have 32 bits each. */
  struct(words) {
    return this.copy(Uint32Array.from(words))[0];
  }

  /**
   * @template T
   * @param {() => T} body
   */
  scope(body) {
    const outer = this.#allocated.length;
    try {
      return body();
    } finally {
      for (const address of this.#allocated.splice(outer)) this.#module._free(address);
    }
  }

  /**
   * @param {`_npcsim_${string}`} name
   * @param {...number} parameters
   */
  call(name, ...parameters) {
    if (this.crash) throw this.crash;
    let status;
    try {
      status = this.#module[name](...parameters);
    } catch (cause) {
      // The instance has been left half-way through a call, and nothing in it can be trusted.
      const message = `npcsim has crashed (${cause}); init() gives new simulations a fresh start`;
      throw (this.crash = new NpcsimError("panic", message, { cause }));
    }
    if (status === 0) return;
    const kind = /** @type {ErrorKind} */ (STATUSES[status]);
    throw new NpcsimError(kind, this.text(this.#module._npcsim_message()));
  }

  /**
   * @param {Responder} responder
   * @returns {number} The `user` with which `callback` reaches it.
   */
  addResponder(responder) {
    this.#responders.set(++this.#lastResponder, responder);
    return this.#lastResponder;
  }

  /** @param {number} user */
  removeResponder(user) {
    this.#responders.delete(user);
  }

  /**
   * @param {number} user
   * @param {number} request
   */
  #respond(user, request) {
    /** @param {Contents} contents */
    const reply = (contents) =>
      this.scope(() => this.call("_npcsim_reply", ...this.copy(contents)));
    try {
      const contents = this.#responders.get(user)?.(this.text(request));
      if (contents !== undefined && contents !== null) reply(contents);
      return 1;
    } catch (error) {
      reply(error instanceof Error ? error.message : String(error));
      return 0;
    }
  }
}

/** @typedef {string | URL | BufferSource | WebAssembly.Module} WasmSource */

/** @param {WasmSource} source */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  // Not an import, which a bundler would try to follow.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs");
  if (files && String(source).startsWith("file:")) {
    return WebAssembly.compile(files.readFileSync(new URL(source)));
  }
  const response = await fetch(source);
  if (!response.ok) throw new NpcsimError("io", `cannot fetch ${source}: ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** @param {WasmSource} source */
async function instantiate(source) {
  const code = await compile(source);
  const module = await new Promise((resolve, reject) => {
    /** @type {(imports: WebAssembly.Imports, take: (it: WebAssembly.Instance) => void) => void} */
    const instantiateWasm = (imports, take) => {
      WebAssembly.instantiate(code, imports).then(take).catch(reject);
    };
    createModule({ instantiateWasm }).then(resolve, reject);
  });
  return new Native(module);
}

/** @type {Native | undefined} */
let loaded;
/** @type {Promise<Native> | undefined} */
let loading;

/**
 * Loads the WebAssembly. Await it once, before the first simulation.
 * @param {WasmSource} [source] The file `npcsim/npcsim.wasm`, if it has been moved.
 * @returns {Promise<void>}
 */
export async function init(source = new URL("../native/npcsim.wasm", import.meta.url)) {
  if (loaded && !loaded.crash) return;
  loaded = await (loading ??= instantiate(source).finally(() => (loading = undefined)));
}

export function library() {
  if (!loaded) throw new NpcsimError("refused", "npcsim is not loaded yet: `await init()` first");
  return loaded;
}
