// npcsim: a deterministic NPC runtime for 2D games.

export { EVENT_TYPES, FACINGS } from "./enums.js";
export { init, NpcsimError } from "./native.js";
export { Simulation } from "./simulation.js";
export * from "./types.js";
