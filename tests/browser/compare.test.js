// What failed, and how two runs differ.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";

import {
  Project,
  ROOM,
  clerk,
  drawnAt,
  mainTest,
  nextFrame,
  shows,
  test,
  tickOf,
} from "./support.js";

const FAILED = "snapshots/room.failed.replay";

/** At tick 90 or soon after, the clerk leaves for a tile. */
const leavesFor = (x, y) =>
  clerk(`if npc.memory.thoughts == 31 then npc:go_to({ tile = { ${x}, ${y} } }) end`);

test("the page of a failed test opens at the first failure, and lists them all", async (t) => {
  const project = new Project(t, {
    "scenarios/room.toml": `${ROOM}
[[expect]]
event = "arrived"
who = "player"
between = [1, 3]
[[expect]]
that = "world:get('clerk') and world.tick < 100"
when = "always"`,
  });
  project.run("test --accept", 1);
  const page = await project.view(FAILED);
  assert.equal(await tickOf(page), 100);
  await shows(page, "#subject", "clerk");
  await shows(page, "#remarks [aria-pressed=true]", /0:01.67.*should always hold.*room.toml/s);
  await page.click("#remarks button:has-text('arrived')");
  assert.equal(await tickOf(page), 180);
  await shows(page, "#subject", "player");
});

mainTest("a changed snapshot shows the old run as ghosts, from the first difference", async (t) => {
  const project = new Project(t, { "scripts/clerk.lua": leavesFor(4, 3) });
  project.run("test --accept");
  project.write("scripts/clerk.lua", leavesFor(4, 1));
  project.run("test", 1);
  const page = await project.view(FAILED);
  await shows(page, "#remarks [aria-pressed=true]", /order of `clerk`.*144, 112.*144, 48/s);
  await shows(page, "#notices", "The ghosts are the run that last passed here.");
  assert.ok(Math.abs((await tickOf(page)) - 91) <= 2);
  await page.keyboard.press("End");
  const [before, player] = [
    [4.5, 3.5],
    [1.5, 1.5],
  ];
  assert.deepEqual(await drawnAt(page, "ghosts", [before, player]), [before]);
});

/** Commits all of a project, as a clone would have it, and returns the commit's short name. */
function commit({ folder }) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (words) =>
    execFileSync("git", words.split(" "), { cwd: folder, env, encoding: "utf8" });
  rmSync(join(folder, "snapshots/.passed"), { recursive: true, force: true });
  git("init --quiet");
  git("add scenarios scripts snapshots/*.snap");
  git("-c user.name=Tester -c user.email=tester@example.invalid commit --quiet --message Edit");
  return git("rev-parse --short HEAD").trim();
}

test("in a fresh clone, the ghosts are the run of a commit that gives the snapshot", async (t) => {
  const project = new Project(t, { "scripts/clerk.lua": leavesFor(4, 3) });
  project.run("run scenarios/room.toml --record scenarios/played.replay");
  project.run("test --accept");
  const passing = commit(project);
  project.write("scripts/clerk.lua", leavesFor(4, 1));
  const check = async (failed) => {
    project.run("test", 1);
    const page = await project.view(failed);
    await shows(page, "#notices", `The ghosts are the run of commit ${passing}`);
    await shows(page, "#remarks [aria-pressed=true]", /order of `clerk`.*144, 112.*144, 48/s);
    await page.fill("#scrubber", "230");
    assert.equal((await drawnAt(page, "ghosts", [[4.5, 3.5]])).length, 1);
  };
  await check(FAILED);
  // As in CI, where the edit is committed.
  commit(project);
  await check(FAILED);
  await check("snapshots/played.failed.replay");
});

/** Whether the clerk's lane has a strip of earlier states, at each of some parts of the run. */
async function strips(page, parts) {
  const read = (canvas, parts) =>
    parts.map((part) => {
      const x = 132 + part * (canvas.clientWidth - 152);
      return canvas.getContext("2d").getImageData(x, 38, 1, 1).data.join();
    });
  await nextFrame(page);
  const colours = await page.locator("#lane-canvas").evaluate(read, parts);
  return colours.map((colour) => (colour.endsWith(",255") ? colour : undefined));
}

mainTest("without the old files, the ghosts are what the snapshot says", async (t) => {
  const rings = (time) => `${ROOM}[[input]]\ntime = ${time}\ndo = "send"\nwho = "clerk"
event = "bell"\n[snapshot]\nignore = ["input"]`;
  const project = new Project(t, { "scenarios/room.toml": rings(1) });
  project.run("test --accept");
  rmSync(join(project.folder, "snapshots/.passed"), { recursive: true });
  project.write("scenarios/room.toml", rings(2));
  project.write("scripts/clerk.lua", clerk().replace("4, 1", "4, 3"));
  project.run("test", 1);
  const page = await project.view(FAILED);
  await shows(page, "#notices", "the ghosts are only what the stored snapshot says");
  await shows(page, "#remarks [aria-pressed=true]", /`clerk`.*1\.0\d s +work -> rest.*2\.0\d s/s);
  await shows(page, "#subject", "clerk");
  assert.ok(Math.abs((await tickOf(page)) - 60) <= 1);
  const [before, now, player] = [
    [4.85, 1.5],
    [4.85, 3.5],
    [1.5, 1.5],
  ];
  assert.deepEqual(await drawnAt(page, "ghosts", [before, now, player]), [before]);
  await page.keyboard.press("Escape");
  const [working, resting, later] = await strips(page, [0.1, 0.4, 0.9]);
  assert.ok(working && resting && working !== resting && resting === later);
});

test("a snapshot's states end where it stops listing the switches", async (t) => {
  const flips = (seconds) => `local after = require("npcsim").when.after(${seconds})
return { initial = "a", states = { a = {}, b = {} }, transitions = {
  { from = "a", to = "b", when = after }, { from = "b", to = "a", when = after } } }`;
  const project = new Project(t, {
    "scenarios/room.toml": ROOM.replace("duration = 4", "duration = 24"),
    "scripts/clerk.lua": flips(0.5),
  });
  project.run("test --accept");
  rmSync(join(project.folder, "snapshots/.passed"), { recursive: true });
  project.write("scripts/clerk.lua", flips(0.7));
  project.run("test", 1);
  const page = await project.view(FAILED);
  await page.keyboard.press("Escape");
  const [listed, unlisted] = await strips(page, [0.3, 0.7]);
  assert.deepEqual([Boolean(listed), unlisted], [true, undefined]);
});

test("a recording on edited scripts has its own run as ghosts", async (t) => {
  const project = new Project(t, { "scripts/clerk.lua": leavesFor(4, 3) });
  project.run("run scenarios/room.toml --record old.replay");
  assert.match(project.run("view old.replay --scripts scripts"), /do not differ/);
  project.write("scripts/clerk.lua", leavesFor(4, 1));
  const [, tick, command] = project
    .run("replay old.replay --scripts scripts", 1)
    .match(/at tick (\d+).*npcsim view (.*)\n/s);
  const page = await project.view(command);
  assert.equal(await tickOf(page), Number(tick));
  await shows(page, "#subject", "clerk");
  await page.keyboard.press("End");
  await shows(page, "#details", /144.0, 48.0/);
  assert.equal((await drawnAt(page, "ghosts", [[4.5, 3.5]])).length, 1);
});
