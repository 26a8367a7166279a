// The WebAssembly's size, its speed beside Yuka and the native command, and the cost of reading.
//   node hosts/js/bench/speed.js [NATIVE_COMMAND]

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import * as yuka from "yuka";

import { init, Simulation } from "../src/index.js";

const TICKS = 600;
/** The first few are slow, while the engine is still optimising. */
const RUNS = 8;

/** @param {number} count There are four tiles for each. */
const tilesAcross = (count) => Math.round(Math.sqrt(4 * count));

/**
 * `roam`, of benches/src/scenes.rs.
 * @param {number} count
 */
function scenario(count) {
  const side = tilesAcross(count);
  const wall = "#".repeat(side + 2);
  return `seed = 1\nduration = ${TICKS / 60}
    map.rows = '''\n${wall}\n${`#${".".repeat(side)}#\n`.repeat(side)}${wall}'''
    [[npc]]\nid = "n"\ncount = ${count}\nparams.roam = true
    at.area = [32, 32, ${32 * side}, ${32 * side}]`;
}

/** @param {number} count */
const roamers = (count) => new Simulation("a.toml", { files: { "a.toml": scenario(count) } });

/**
 * The mean, in µs.
 * @param {() => void} tick
 */
function time(tick, ticks = TICKS) {
  const start = performance.now();
  for (let i = 0; i < ticks; i++) tick();
  return (1000 * (performance.now() - start)) / ticks;
}

/** @param {() => number} run */
const least = (run) => Math.min(...Array.from({ length: RUNS }, run));

/** @param {number} count */
function ours(count) {
  const sim = roamers(count);
  const mean = time(() => sim.step());
  sim.free();
  return mean;
}

/**
 * The same square, speed and number: each seeks a random point, and keeps apart from its neighbours.
 * @param {number} count
 * @param {number} cells Along a side of Yuka's spatial index.
 */
function theirs(count, cells) {
  const size = 32 * tilesAcross(count);
  const anywhere = () => (Math.random() - 0.5) * size;
  const manager = new yuka.EntityManager();
  manager.spatialIndex = new yuka.CellSpacePartitioning(size, 1, size, cells, 1, cells);
  const walkers = Array.from({ length: count }, () => {
    const [vehicle, goal] = [new yuka.Vehicle(), new yuka.Vector3(anywhere(), 0, anywhere())];
    Object.assign(vehicle, { maxSpeed: 100, updateNeighborhood: true, neighborhoodRadius: 22 });
    vehicle.updateOrientation = false;
    vehicle.position.set(anywhere(), 0, anywhere());
    vehicle.steering.add(new yuka.SeparationBehavior()).add(new yuka.SeekBehavior(goal));
    manager.add(vehicle);
    return { vehicle, goal };
  });
  return time(() => {
    for (const { vehicle, goal } of walkers) {
      if (vehicle.position.squaredDistanceTo(goal) < 1024) goal.set(anywhere(), 0, anywhere());
    }
    manager.update(1 / 60);
  }, TICKS / 5);
}

/**
 * @param {string} command
 * @param {number} count
 */
function native(command, count) {
  const folder = mkdtempSync(join(tmpdir(), "npcsim-"));
  writeFileSync(join(folder, "a.toml"), scenario(count));
  const report = execFileSync(command, ["bench", "--json", join(folder, "a.toml")]);
  rmSync(folder, { recursive: true });
  return (JSON.parse(String(report)).ns_per_npc_tick.total * count) / 1000;
}

/**
 * In percent of the tick. Medians, since a single read is short beside any pause.
 * @param {(sim: Simulation) => number} read
 */
function reading(read) {
  const [sim, steps, reads] = [roamers(10_000), [], []];
  let seen = 0;
  for (let tick = 0; tick < TICKS; tick++) {
    steps.push(time(() => sim.step(), 1));
    reads.push(time(() => (seen += read(sim)), 1));
  }
  sim.free();
  const [step, extra] = [steps, reads].map((all) => all.sort((a, b) => a - b)[TICKS / 2]);
  return seen && ((100 * extra) / step).toFixed(1);
}

/** @param {Simulation} sim */
function readBodies({ handles, positions, states }) {
  let sum = 0;
  for (let i = 0; i < handles.length; i++)
    sum += positions[2 * i] + positions[2 * i + 1] + states[i];
  return sum;
}

const wasm = readFileSync(new URL("../native/npcsim.wasm", import.meta.url));
console.log(`npcsim.wasm: ${wasm.length} bytes, ${gzipSync(wasm).length} gzipped`);
await init(wasm);
const [command] = process.argv.slice(2);
const yukas = Math.min(...[4, 6, 8, 12].map((cells) => least(() => theirs(1000, cells))));
for (const count of [1000, 10_000]) {
  const tick = least(() => ours(count));
  console.log(`${count} roaming: ${tick.toFixed(0)} µs a tick`);
  if (count === 1000)
    console.log(`  ${(yukas / tick).toFixed(1)} times as fast as Yuka at its best`);
  if (command)
    console.log(`  ${(tick / least(() => native(command, count))).toFixed(2)} times native`);
}
/** @param {Simulation} sim */
const getArrays = (sim) => sim.handles.length + sim.positions.length + sim.states.length;
console.log("10,000 bodies add to the tick:");
for (const [what, read] of Object.entries({
  "the arrays and eventArray": (sim) => getArrays(sim) + sim.eventArray().length,
  "the arrays and events": (sim) => getArrays(sim) + sim.events().length,
  "the arrays and eventArray, and a loop that sums them": (sim) =>
    readBodies(sim) + sim.eventArray().length,
})) {
  console.log(`  ${reading(read)}% for ${what}`);
}
