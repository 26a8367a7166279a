// Prints a line for each scenario given: its path, every tick's checksum, and the outcome's.

import { existsSync, readFileSync } from "node:fs";

import { init, Simulation } from "npcsim";

await init();
for (const path of process.argv.slice(2)) {
  const sim = new Simulation(path, { read: (it) => (existsSync(it) ? readFileSync(it) : null) });
  const words = [path, sim.checksum];
  while (sim.tick < sim.duration) {
    sim.step();
    words.push(sim.checksum);
  }
  console.log(words.join(" "), sim.fullChecksum());
  sim.free();
}
