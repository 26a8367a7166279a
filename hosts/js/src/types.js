// The shapes of the plain data that goes in and out.

/** @typedef {[x: number, y: number]} Point In pixels, with y pointing down. */
/**
 * A name on the map, a point, a tile's centre or a rectangle.
 * @typedef {string | Point | { tile: Point } | { area: [number, number, number, number] }} Place
 */
/** @typedef {string | number} BodyKey A body's id, or its handle. */
/** @typedef {BodyKey | { tag: string }} Who */
/** @typedef {(typeof import("./enums.js").FACINGS)[number]} Facing */
/** @typedef {(typeof import("./enums.js").EVENT_TYPES)[number]} EventType */
/** @typedef {Record<string, any>} Table */

/**
 * One `[[input]]` of a scenario, without its `time`. `who` is the player by default.
 * @typedef {{ do: "walk_to" | "teleport", who?: Who, to: Place }
 *   | { do: "move", who?: Who, direction: Point | Facing | number }
 *   | { do: "stop" | "drop" | "despawn", who?: Who }
 *   | { do: "jump", who?: Who, speed?: number }
 *   | { do: "report", who?: Who, at: Point }
 *   | { do: "set", who?: Who, params?: Table, body?: Table }
 *   | { do: "send", who?: Who, event: string, data?: unknown }
 *   | { do: "damage", who?: Who, amount: number, data?: unknown }
 *   | { do: "set_tile", at: Place, tile: string | Table }
 *   | { do: "noise", at: Place, range: number, data?: unknown }
 *   | { do: "spawn", npc: { at: Place } & Table }} Input
 */

/**
 * @typedef {object} Body
 * @property {string} id Such as `player` or `rat_12`.
 * @property {string} group The id of the table that spawned it, such as `rat`.
 * @property {number} handle
 * @property {number} x
 * @property {number} y
 * @property {Point} previous Where it was a tick ago.
 * @property {Point} velocity In px/s.
 * @property {Point} heading Of any length but zero.
 * @property {number} radius
 * @property {Facing} facing
 * @property {string} state Empty if it has no behaviour.
 * @property {string} status What it is doing about its order, such as `walking`.
 * @property {number} health
 */

/**
 * The data of the built-in events that have any.
 * @typedef {object} EventData
 * @property {{ min: Point, max: Point }} tiles_changed
 * @property {{ from?: string, to: string, why: string }} state
 * @property {{ to?: Point }} arrived
 * @property {{ to?: Point, why?: string }} unreachable
 * @property {{ to?: Point }} blocked
 * @property {{ other: string, at: Point, other_at: Point }} bumped
 * @property {{ at: Point }} hit_wall
 * @property {{ at: Point, length: number }} repathed
 * @property {{ at: Point }} door_opened
 * @property {{ from: Point, to: Point, kind?: string }} link_entered
 * @property {{ from: Point, to: Point, kind?: string }} link_left
 * @property {{ at: Point, distance: number, by?: string, data?: any }} heard
 * @property {{ amount: number, health: number, by?: string, data?: any }} damaged
 * @property {{ by?: string }} died
 * @property {{ at: Point }} fell
 * @property {{ at: Point }} jumped
 * @property {{ at: Point, speed: number }} landed
 * @property {{ state: string }} done
 * @property {{ state: string }} failed
 * @property {{ state: string, name: string, why: string }} branch
 * @property {{ what: Point | string }} claimed
 * @property {{ flock: string }} joined
 * @property {{ flock: string }} left
 * @property {{ leader: string }} leader_elected
 * @property {{ leader?: string }} disorganised
 * @property {{ from: string, to: string }} flickered
 * @property {{ at: Point }} stalled
 * @property {{ text: string }} log
 * @property {{ message: string, report: string }} script_error
 * @property {{ input: Table, why: string }} refused
 */

/**
 * Something that happened. What a script emits has the type `script`, whatever its name. `who` is
 * an id or `world`, whose `handle` is 0.
 * @template {EventType} [T=EventType]
 * @typedef {T extends EventType
 *   ? { type: T, name: string, who: string, handle: number,
 *       data: T extends keyof EventData ? EventData[T] : any }
 *   : never} SimEvent
 */

/**
 * @typedef {{ symbol: string, kind: string, solid: boolean, opaque: boolean, cost: number,
 *   pace: number }} Tile
 */

/**
 * A part of a path. It starts where the one before it ends.
 * @typedef {object} PathSegment
 * @property {"walk" | "jump" | "fall" | "ladder" | "link"} kind
 * @property {Point[]} points With both ends. A jump or a fall has one for each tick.
 */

/**
 * Each question's keys and its answer, which is null for a body that is not in the world.
 * @typedef {object} Questions
 * @property {[{ who: BodyKey }, Body | null]} body
 * @property {[{ who: BodyKey }, string[] | null]} tags
 * @property {[{ who: BodyKey }, Table | null]} params
 * @property {[{ who: BodyKey }, Record<string, number> | null]} meters
 * @property {[{ who: BodyKey }, any]} memory
 * @property {[{ who: BodyKey }, Point[] | null]} path
 * @property {[{ who: BodyKey }, Record<string, Table[]> | null]} trees
 * @property {[{ who: BodyKey }, Record<string, Table[]> | null]} branches
 * @property {[{}, Table[]]} claims
 * @property {[{}, any]} world_memory
 * @property {[{ at: Place, range: number }, number[]]} near
 * @property {[{ from: Place, to: Place }, boolean]} line_of_sight
 * @property {[{ who: BodyKey, other: BodyKey, range: number, cone?: number }, boolean]} sees
 * @property {[{ from: Place, to: Place }, { at: Point, body?: number } | null]} raycast
 * @property {[{ to: Place } & ({ who: BodyKey }
 *   | { from: Place, radius?: number, opens_doors?: boolean }), Point[] | null]} find_path
 * @property {[{ who: BodyKey, to?: Place }, PathSegment[] | null]} path_segments
 * @property {[{ at: Place }, Tile]} tile
 * @property {[{}, { rows: string[], cell_size: number, origin: Point }]} grid
 * @property {[{}, { column: number, row: number, tile: Tile }[]]} changed_tiles
 * @property {[{ at: Place }, Point]} to_screen
 * @property {[{ at: Point }, Point]} to_map
 * @property {[{ class?: string }, Table[]]} objects
 * @property {[{}, { name: string, origin: Point, area: Place }[]]} rooms
 */

/** @typedef {import("./native.js").Contents} Contents */

/**
 * @typedef {object} Options
 * @property {Record<string, Contents>} [files] The scenario, its map and its scripts, by path.
 * @property {(path: string) => Contents | null | undefined} [read] Gives any other file that exists.
 * @property {Record<string, (...parameters: any[]) => unknown>} [game] What scripts call as
 *   `game.NAME(...)`. They cannot use their own simulation.
 * @property {number | bigint} [seed] Replaces the scenario's.
 */

export {};
