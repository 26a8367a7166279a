// Every method of the installed package, used well and badly. It leaves api.replay in its folder.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { EVENT_TYPES, FACINGS, init, NpcsimError, Simulation } from "npcsim";

const LEVEL = {
  map: { rows: ["########", "#P..#.b#", "#a.....#", "########"] },
  player: { at: "P" },
  npc: [{ id: "smith", at: "a", behaviour: "smith", tags: ["red"] }],
};
const smith = (factor) => `return { states = { work = { on = {
  sell = function(npc, data) npc.health = game.price(data.item) * ${factor} end,
  echo = function(npc, data) npc:emit("died", data) end } } } }`;

function price(item) {
  if (item !== "axe") throw new Error("not for sale");
  return 12;
}

const start = (script = smith(1), game = { price }) =>
  new Simulation(LEVEL, { files: { "scripts/smith.lua": script }, game });

function sell(sim, item) {
  sim.step([{ do: "send", who: "smith", event: "sell", data: { item } }]);
  return sim.body("smith").health;
}

const fails = (kind, message, call) => assert.throws(call, { name: "NpcsimError", kind, message });

assert.throws(start, NpcsimError);
await Promise.all([init(), init()]);

test("update takes whole steps, and the arrays hold every body", () => {
  const sim = start();
  let steps = 0;
  sim.push({ do: "move", direction: [1, 0] });
  assert.deepEqual([sim.update(0.001), sim.update(0.174, () => steps++), steps], [0, 10, 10]);
  assert.deepEqual([sim.tick, sim.time, sim.tickRate, sim.blend], [10, 10 / 60, 60, 0.5]);
  const { handles, positions, previous, velocities, headings, facings, radii, health, states } =
    sim;
  assert.deepEqual([...handles, ...positions], [1, 2, 73, 48, 48, 80]);
  assert.deepEqual(
    [previous[0], velocities[0], headings[1], radii[1], health[1]],
    [70.5, 150, 0, 8, 100],
  );
  assert.deepEqual([FACINGS[facings[0]], sim.stateName(states[1])], ["right", "work"]);
  assert.deepEqual(
    sim.bodies().map((body) => body.status),
    ["walking", "standing"],
  );
  sim.step([{ do: "spawn", npc: { id: "rat", at: "b" } }]);
  assert.deepEqual([...sim.positions], [75.5, 48, 48, 80, 208, 48]);
});

test("an array outlasts the growth of the memory", () => {
  const sim = start();
  const { positions } = sim;
  new Simulation(LEVEL, { files: { "smith.lua": smith(1), big: new Uint8Array(64e6) } }).free();
  assert.deepEqual([positions.length, sell(sim, "axe")], [4, 12]);
});

test("a script's events are apart, and carry any plain data", () => {
  const [sim, heard] = [start(), []];
  const data = { text: 'é"\n😀', list: [1.5, -2, false, { a: 1e300 }] };
  const note = (event) => heard.push(event);
  sim.on("died", note);
  sim.onScript("other", note);
  sim.onScript("died", note);
  sim.on("damaged", note)();
  sim.push({ do: "damage", who: { tag: "red" }, amount: 30 });
  sim.step([{ do: "send", who: 2, event: "echo", data }]);
  assert.deepEqual(heard, [{ type: "script", name: "died", who: "smith", handle: 2, data }]);
  assert.deepEqual(sim.events()[0].data, { amount: 30, health: 70 });
  assert.deepEqual([...sim.eventArray()], [EVENT_TYPES.indexOf("damaged"), 2, 0, 2]);
  fails("bad_argument", /onScript/, () => sim.on("caught", note));
});

test("questions are answered", () => {
  const sim = start();
  assert.deepEqual(sim.ask("near", { at: "a", range: 40 }), [2, 1]);
  assert.equal(sim.ask("sees", { who: 2, other: 1, range: 99 }), true);
  assert.deepEqual(sim.ask("raycast", { from: "P", to: "b" }), { at: [128, 48] });
  assert.deepEqual([sim.ask("tags", { who: 2 }), sim.body("nobody")], [["red"], null]);
  const [walk] = sim.ask("path_segments", { who: 2, to: "b" });
  assert.deepEqual(walk, { kind: "walk", points: sim.ask("find_path", { who: 2, to: "b" }) });
  assert.equal(sim.ask("grid").rows[1], "#...#..#");
});

test("a save goes on bit for bit in another simulation", () => {
  const [sim, other] = [start(), start()];
  sim.step([{ do: "walk_to", who: 2, to: "b" }]);
  const save = sim.save();
  fails("damaged", /damaged/, () => other.resume(save.subarray(0, 40)));
  assert.deepEqual(other.resume(save), []);
  for (const each of [sim, other]) each.update(0.25);
  assert.deepEqual([other.fullChecksum(), sell(other, "axe")], [sim.fullChecksum(), 12]);
});

test("a recording follows errors, rollbacks and reloads", () => {
  const sim = start();
  sim.record();
  assert.deepEqual([sell(sim, "axe"), sim.isRecording], [12, true]);
  const checkpoint = sim.checkpoint();
  fails("stopped", /not for sale[^]*scripts\/smith.lua:2/, () => sell(sim, "hat"));
  assert.equal(sim.isStopped, true);
  sim.restore(checkpoint);
  sim.release(checkpoint);
  fails("bad_handle", /checkpoint/, () => sim.restore(checkpoint));
  fails("invalid", /smith.lua/, () => sim.reload({ "scripts/smith.lua": "return {" }));
  sim.reload({ "scripts/smith.lua": smith(2) });
  assert.deepEqual([sell(sim, "axe"), sim.tick], [24, 2]);
  writeFileSync(new URL("api.replay", import.meta.url), sim.finishRecording());
});

test("a seed replaces the scenario's", () => {
  const files = { "a.toml": "map.rows = 'a....'\n[[npc]]\nat = 'a'\nparams.roam = true" };
  const outcome = (seed) => new Simulation("a.toml", { files, seed }).fullChecksum();
  assert.equal(outcome(1), outcome(1n));
  assert.notEqual(outcome(1), outcome(2n ** 40n + 1n));
});

test("a script's failures are errors, and the library survives them", () => {
  const running = (code) => () =>
    start(`return { states = { a = { enter = function(npc) ${code} end } } }`).step();
  running("assert(not pcall(npc.go_to, npc, 'nowhere') and not pcall(error, {}))")();
  for (const code of [
    "while true do end",
    "npc:go_to('nowhere')",
    "local function f() return 1 + f() end f()",
    "local function f() string.gsub('a', 'a', f) end f()",
    "local function f() table.sort({ 2, 1 }, f) end f()",
  ]) {
    fails("invalid", /smith.lua/, running(code));
  }
  assert.equal(sell(start(), "axe"), 12);
});

test("misuse is an exception", () => {
  const sim = start(smith(1), { price: () => sim.step() });
  fails("io", /absent.toml/, () => new Simulation("absent.toml"));
  fails("refused", /walk_to/, () => sim.step([{ do: "despawn", who: 2 }, { do: "wlak_to" }]));
  fails("bad_handle", /99/, () => sim.push({ do: "stop", who: 99 }));
  assert.throws(() => sim.push({ do: "jump", speed: NaN }), TypeError);
  fails("stopped", /in another call/, () => sell(sim, "axe"));
  fails("stopped", /at once/, () => sell(start(smith(1), { price: async () => 1 }), "axe"));
  sim.free();
  fails("bad_handle", /simulation/, () => sim.positions);
});
