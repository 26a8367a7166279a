// A scene plugin for Phaser 3 and 4. It imports nothing of Phaser, and so suits any build of it.

import { FACINGS } from "./enums.js";
import { NpcsimError } from "./native.js";
import { Simulation } from "./simulation.js";

/** @import Phaser from "phaser" */
/** @import { Body, BodyKey, Facing, Options, Point } from "./types.js" */

/** @typedef {Phaser.GameObjects.GameObject & { x: number, y: number }} Sprite */

/**
 * @typedef {object} SceneOptions
 * @property {Record<string, any>} [scenario] The keys of a scenario's file, such as `player`.
 * @property {(body: Body) => Sprite | null | undefined} [sprite] Makes the sprite of a body that
 *   has appeared. The plugin moves it, and destroys it when the body has gone.
 * @property {(sprite: any, state: string, facing: Facing) => void} [animate] Called for a new
 *   sprite, and when its body's state or facing changes.
 * @property {() => void} [beforeStep] The place to push what is needed on every tick.
 */

/** @typedef {{ id: string, sprite?: Sprite | null, state: number, facing: number }} Driven */

/** The name that the map has in errors and recordings. */
const MAP_FILE = "map.tmj";
/** In px: far enough along an axis to measure the projection exactly. */
const FAR = 1024;

/** Runs a simulation on a scene's Tiled map, and keeps a sprite at each body. */
export class NpcsimPlugin {
  #scene;
  /** @type {Simulation | undefined} */
  #sim;
  /** @type {SceneOptions} */
  #options = {};
  /** @type {Map<number, Driven>} By handle. */
  #driven = new Map();
  /** @type {Map<number, Sprite>} By handle. */
  #followed = new Map();
  #jumps = 0;
  /** Where the map's origin is in the scene, and a step along each of its axes. */
  #projection = { origin: [0, 0], across: [1, 0], down: [0, 1] };

  /** @param {Phaser.Scene} scene */
  constructor(scene) {
    this.#scene = scene;
  }

  /** Phaser calls it on a plugin that is added in mid-game. All is done by `start`. */
  boot() {}

  /** The running simulation, for inputs, events, questions, saves and recordings. */
  get sim() {
    if (!this.#sim)
      throw new NpcsimError("refused", "no simulation has been started in this scene");
    return this.#sim;
  }

  /**
   * Starts a simulation, which is stepped on each frame until the scene shuts down. Scripts come
   * from `files`, or from the scene's text cache by their paths.
   * @param {string} key Of a map that `load.tilemapTiledJSON` has loaded.
   * @param {SceneOptions & Options} [options]
   */
  start(key, options = {}) {
    const { cache, events } = this.#scene.sys;
    const map = cache.tilemap.get(key)?.data;
    if (!map?.layers) throw new NpcsimError("io", `no Tiled map has been loaded as \`${key}\``);
    const scenario = { ...options.scenario, map: { ...options.scenario?.map, file: MAP_FILE } };
    const sim = new Simulation(scenario, {
      ...options,
      files: { ...options.files, [MAP_FILE]: JSON.stringify(map) },
      read: (path) => options.read?.(path) ?? cache.text.get(path),
    });
    this.stop();
    [this.#sim, this.#options, this.#jumps] = [sim, options, 0];

    const [origin, ...ends] = /** @type {Point[]} */ ([
      [0, 0],
      [FAR, 0],
      [0, FAR],
    ]).map((at) => sim.ask("to_screen", { at }));
    const [across, down] = ends.map((end) => end.map((it, axis) => (it - origin[axis]) / FAR));
    // Tiled's picture starts at the map's left corner, and Phaser's at the first tile.
    if (map.orientation === "isometric") origin[0] = map.tilewidth / 2;
    this.#projection = { origin, across, down };

    // After the scene's `update` and its physics, so that their inputs count on the same frame.
    events.on("postupdate", this.#update, this);
    events.once("shutdown", this.stop, this).once("destroy", this.stop, this);
    this.#draw();
    return sim;
  }

  /** Frees the simulation, and destroys the sprites that it drove. */
  stop() {
    const { events } = this.#scene.sys;
    events.off("postupdate", this.#update, this);
    events.off("shutdown", this.stop, this).off("destroy", this.stop, this);
    for (const { sprite } of this.#driven.values()) sprite?.destroy();
    this.#driven.clear();
    this.#followed.clear();
    this.#sim?.free();
    this.#sim = undefined;
  }

  /**
   * Lets the game move a body, such as with Arcade physics: it is reported to be at `sprite` on
   * every tick, until either has gone.
   * @param {Sprite} sprite
   * @param {BodyKey} [who]
   */
  follow(sprite, who = "player") {
    const body = this.sim.body(who);
    if (!body) throw new NpcsimError("bad_handle", `\`${who}\` is not in the world`);
    this.#followed.set(body.handle, sprite);
  }

  /**
   * The sprite of a body, if it has one.
   * @param {BodyKey} who
   */
  spriteOf(who) {
    const handle = typeof who === "number" ? who : (this.sim.body(who)?.handle ?? 0);
    return this.#followed.get(handle) ?? this.#driven.get(handle)?.sprite ?? undefined;
  }

  /**
   * A position on the map, in the scene. The two differ only if the map is isometric.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toScene(x, y) {
    const { origin, across, down } = this.#projection;
    return [origin[0] + x * across[0] + y * down[0], origin[1] + x * across[1] + y * down[1]];
  }

  /**
   * A position in the scene, such as the pointer's, on the map.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  toMap(x, y) {
    const { origin, across, down } = this.#projection;
    const [dx, dy, area] = [
      x - origin[0],
      y - origin[1],
      across[0] * down[1] - across[1] * down[0],
    ];
    return [(dx * down[1] - dy * down[0]) / area, (dy * across[0] - dx * across[1]) / area];
  }

  /**
   * @param {number} _time
   * @param {number} delta In ms.
   */
  #update(_time, delta) {
    const sim = this.#sim;
    if (!sim) return;
    if (!sim.isStopped) {
      sim.update(delta / 1000, () => {
        for (const [who, { active, x, y }] of this.#followed) {
          if (active && sim.handles.includes(who))
            sim.push({ do: "report", who, at: this.toMap(x, y) });
        }
        this.#options.beforeStep?.();
      });
    }
    if (this.#sim) this.#draw();
  }

  #draw() {
    const sim = this.sim;
    const { handles, positions, previous, states, facings, blend, jumps } = sim;
    if (jumps !== this.#jumps) this.#remove((handle, { id }) => sim.body(handle)?.id !== id);
    this.#jumps = jumps;
    for (let i = 0; i < handles.length; i++) {
      const driven = this.#driven.get(handles[i]) ?? this.#add(handles[i]);
      const { sprite } = driven;
      if (!sprite?.scene) continue;
      if (this.#followed.get(handles[i]) !== sprite) {
        const x = previous[2 * i] + (positions[2 * i] - previous[2 * i]) * blend;
        const y = previous[2 * i + 1] + (positions[2 * i + 1] - previous[2 * i + 1]) * blend;
        [sprite.x, sprite.y] = this.toScene(x, y);
      }
      if (driven.state === states[i] && driven.facing === facings[i]) continue;
      [driven.state, driven.facing] = [states[i], facings[i]];
      this.#options.animate?.(sprite, sim.stateName(states[i]), FACINGS[facings[i]]);
    }
    if (this.#driven.size > handles.length) {
      const present = new Set(handles);
      this.#remove((handle) => !present.has(handle));
    }
  }

  /** @param {number} handle */
  #add(handle) {
    const body = /** @type {Body} */ (this.sim.body(handle));
    const driven = { id: body.id, sprite: this.#options.sprite?.(body), state: -1, facing: -1 };
    this.#driven.set(handle, driven);
    return driven;
  }

  /** @param {(handle: number, driven: Driven) => boolean} isGone */
  #remove(isGone) {
    for (const [handle, driven] of this.#driven) {
      if (!isGone(handle, driven)) continue;
      driven.sprite?.destroy();
      this.#driven.delete(handle);
    }
  }
}

/** For a game's config: `plugins: { scene: [npcsimPlugin] }` gives each scene `this.npcsim`. */
export const npcsimPlugin = { key: "NpcsimPlugin", plugin: NpcsimPlugin, mapping: "npcsim" };
