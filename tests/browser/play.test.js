// `npcsim play` can be played and edited, and what it records replays exactly.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Project, clerk, clickCell, runsOn, shows, tickOf } from "./support.js";

/**
 * The last line of a recording's trace, and every event in it.
 * @param {Project} project
 * @param {string} file
 */
function replay(project, file) {
  assert.match(project.run(`replay ${file} --trace trace.jsonl`), /Verified/);
  const lines = readFileSync(join(project.folder, "trace.jsonl"), "utf8").trim().split("\n");
  const ticks = lines.slice(1).map((line) => JSON.parse(line));
  return {
    ...ticks.at(-1),
    events: ticks.flatMap((tick) => tick.events.map(({ event }) => event)),
  };
}

test("play with the keyboard and an edit in mid-run verifies, and passes as a test", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--record scenarios/played.replay");
  await page.keyboard.down("d");
  await runsOn(page, 20);
  await page.keyboard.up("d");

  const once =
    "if not npc.memory.before then npc.memory.before = npc.memory.thoughts npc:emit('edited') end";
  project.write("scripts/clerk.lua", clerk(once));
  await shows(page, "#message", "Reloaded");
  await page.click(".event:has-text('edited')");
  // It had thought several times already: its memory came through the reload.
  await shows(page, "#details", /before\s*([5-9]|\d\d)/);
  await page.keyboard.press("End");
  await page.keyboard.down("ArrowDown");
  await runsOn(page, 15);
  await stop();
  await shows(page, "#error", "has stopped");

  const { bodies, events } = replay(project, "scenarios/played.replay");
  assert.ok(bodies[0].x > 70 && bodies[0].y > 55, JSON.stringify(bodies[0]));
  assert.ok(events.includes("edited"));
  rmSync(join(project.folder, "scenarios/room.toml"));
  project.run("test --accept");
  project.run("test");
  assert.match(readFileSync(join(project.folder, "snapshots/played.snap"), "utf8"), /edited/);
  project.write("scripts/clerk.lua", clerk());
  project.run("test", 1);
});

test("one can step, open a door, walk through it by a click and send an event", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--paused");
  await clickCell(page, 5, 2);
  await page.keyboard.press(".");
  await shows(page, "#tick", /^1$/);
  await clickCell(page, 7, 2);
  await page.keyboard.press("Space");
  await shows(page, "#events", /player\s*arrived/);

  await clickCell(page, 2, 3);
  await page.fill("[name=event]", "gift");
  await page.fill("[name=data]", '{ "gold": 5 }');
  await page.keyboard.press("Enter");
  await shows(page, "#details", /gold\s*5/);
  await page.fill("[name=who]", "clerc");
  await page.keyboard.press("Enter");
  await shows(page, "#message", /clerc/);

  await page.keyboard.press("Home");
  assert.equal(await tickOf(page), 0);
  await page.reload();
  await shows(page, "#events", /player\s*arrived/);
  await stop();
  assert.ok(Math.abs(replay(project, "recordings/room-1.replay").bodies[0].x - 240) < 8);
});

test("a script that is broken, on loading or later, shows its error and the old one runs on", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play();
  for (const [edit, error] of [
    ["if then", /clerk.lua.*run on/s],
    ["error('<b>no</b>')", /<b>no<\/b>.*run on/s],
  ]) {
    project.write("scripts/clerk.lua", clerk(edit));
    await shows(page, "#error", error);
    await runsOn(page, 10);
  }
  assert.equal(await page.locator("b").count(), 0);
  project.write("scripts/clerk.lua", clerk("npc:emit('mended')"));
  await shows(page, "#events", "mended");
  assert.ok(await page.isHidden("#error"));
  await stop();
  assert.ok(replay(project, "recordings/room-1.replay").events.includes("mended"));
});

test("an error with nothing to go back to holds the game until it is mended", async (t) => {
  const project = new Project(t, {
    "scripts/clerk.lua": clerk("assert(world.tick < 20, 'tired')"),
  });
  const { page, stop } = await project.play();
  await shows(page, "#error", /tired.*Save a fix/s);
  assert.ok((await tickOf(page)) < 24);
  project.write("scripts/clerk.lua", clerk());
  await runsOn(page, 20);
  await stop();
  assert.ok(replay(project, "recordings/room-1.replay").tick >= 39);
});
