// The installed package's types accept what is right and refuse what is wrong.

import { type Input, Simulation } from "npcsim";

const sim = new Simulation("level.toml", { game: { price: (item: string) => item.length } });
const walk: Input = { do: "walk_to", who: 3, to: { tile: [1, 2] } };
sim.step([walk]);
sim.on("damaged", (event) => event.data.amount.toFixed());
for (const event of sim.events()) if (event.type === "state") event.data.to.toUpperCase();
sim.positions satisfies Float32Array;
sim.ask("near", { at: [0, 0], range: 9 }) satisfies number[];

// @ts-expect-error
sim.push({ do: "walk_to" });
// @ts-expect-error
sim.on("arrived", (event) => event.data.amount);
// @ts-expect-error
sim.ask("near", { who: 1 });
