// `npcsim play` can be played and edited, and what it records replays exactly.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

import { isFirefox } from "./find-browser.js";
import {
  Project,
  ROOM,
  announces,
  clerk,
  clickCell,
  mainTest,
  runsOn,
  shows,
  step,
  test,
  tickOf,
} from "./support.js";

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

/**
 * @param {import("./support.js").Page} page
 * @param {string} who
 * @param {string} data
 */
async function sendGift(page, who, data) {
  await page.fill("[name=event]", "gift");
  await page.fill("[name=who]", who);
  await page.fill("[name=data]", data);
  await page.keyboard.press("Enter");
}

mainTest(
  "play with the keyboard and an edit in mid-run verifies, and passes as a test",
  async (t) => {
    const project = new Project(t);
    const { page, interrupt } = await project.play("--paused --record scenarios/played.replay");
    await page.keyboard.down("d");
    await step(page, 20);
    await page.keyboard.up("d");

    const once =
      "if not npc.memory.before then npc.memory.before = npc.memory.thoughts npc:emit('edited') end";
    project.write("scripts/clerk.lua", clerk(once));
    await announces(page, /Reloaded/);
    await step(page, 3);
    await page.click(".event:has-text('edited')");
    // It had thought several times already: its memory came through the reload.
    await shows(page, "#details", /before\s*([5-9]|\d\d)/);
    await page.fill("#scrubber", "23");
    await tickOf(page);
    await page.keyboard.down("ArrowDown");
    await step(page, 15);
    await interrupt();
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
  },
);

mainTest("one can step, open a door, walk through it by a click and send an event", async (t) => {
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
  await announces(page, /clerc/);

  await page.keyboard.press("Home");
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => location.hash === "#tick=0");
  await page.reload();
  await shows(page, "#tick", /^0$/);
  await shows(page, "#events", /player\s*arrived/);
  await stop();
  assert.ok(Math.abs(replay(project, "recordings/room-1.replay").bodies[0].x - 240) < 8);
});

test("a script that is broken, on loading or later, shows its error and the old one runs on", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play();
  for (const [edit, error] of [
    ["if then", /clerk.lua.*run on/s],
    ["while true do end", /while true.*scripts that work run on/s],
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

mainTest("in a narrow window, an error is in view and in a font of fixed width", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--paused");
  await page.setViewportSize({ width: 400, height: 600 });
  project.write("scripts/clerk.lua", clerk(`${"long_".repeat(40)} = = 1`));
  await shows(page, "#error", /clerk.lua:\d+/);
  await page.locator("#events").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator("#error").boundingBox();
  assert.ok(x >= 0 && y >= 0 && x + width <= 400 && y + height < 601 && height > 40);
  const font = await page.locator("#error").evaluate((it) => getComputedStyle(it).fontFamily);
  assert.match(font, /monospace$/);
  await stop();
});

test("a typo or a failing event costs only itself, and a pause is on disk", async (t) => {
  const project = new Project(t);
  const { page, kill } = await project.play("--paused");
  await clickCell(page, 5, 2);
  await sendGift(page, "clerc", "");
  await announces(page, /clerc/);
  await sendGift(page, "clerk", JSON.stringify("x".repeat(1 << 20)));
  await announces(page, /too much data/);
  await sendGift(page, "clerk", "5");
  await sendGift(page, "clerk", JSON.stringify({ gold: 8, letter: "x".repeat(100_000) }));
  await page.keyboard.press(".");
  await announces(page, /was dropped.*clerk.lua/s);
  await clickCell(page, 2, 3);
  await shows(page, "#details", /gold\s*8/);
  assert.ok(await page.isHidden("#error"));
  await page.close();
  await kill();
  assert.equal(replay(project, "recordings/room-1.replay").tick, 1);
  project.run("view recordings/room-1.replay -o page.html");
  assert.match(readFileSync(join(project.folder, "page.html"), "utf8"), /"tiles":\[\[1,25,/);
});

test("two edits with one bug fall back on the scripts before both, with the recording moved", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--paused");
  renameSync(join(project.folder, "recordings/room-1.replay"), join(project.folder, "a.replay"));
  for (const edit of [1, 2]) {
    await step(page);
    project.write("scripts/clerk.lua", clerk(`assert(world.tick < 70, 'edit ${edit}')`));
    await announces(page, new RegExp(`at tick ${edit}`));
  }
  await page.keyboard.press("Space");
  await shows(page, "#error", /edit 2.*run on/s);
  await runsOn(page, 15);
  await stop();
  assert.ok(replay(project, "a.replay").tick > 80);
});

test("a function in memory can be mended without losing the game", async (t) => {
  const project = new Project(t, {
    "scripts/clerk.lua": clerk(`if world.tick > 65 then npc.memory.plan = function() end end
      assert(world.tick < 130, 'tired')`),
  });
  const { page, stop } = await project.play("--paused");
  await clickCell(page, 4, 1);
  await page.keyboard.press("Space");
  await shows(page, "#error", "tired");
  project.write("scripts/clerk.lua", clerk());
  await shows(page, "#notices", /again from tick 60.*room-2/);
  await runsOn(page, 10);
  await stop();
  const { tick, bodies } = replay(project, "recordings/room-2.replay");
  assert.ok(tick > 135 && Math.abs(bodies[0].x - 144) < 8);
  assert.match(project.run("replay recordings/room-1.replay", 2), /tired/);
});

test("tabs share the speed, get no old messages, and reconnect", async (t) => {
  const project = new Project(t);
  const { page, address } = await project.play("--paused");
  await page.selectOption("#speed", "4");
  await sendGift(page, "clerc", "");
  await announces(page, /clerc/);
  const second = await project.open(address);
  assert.equal(await second.inputValue("#speed"), "4");
  assert.ok(await second.isHidden("#message"));
  await second.focus("#filter");
  await second.keyboard.press("Escape");
  await second.keyboard.press("[");
  assert.equal(await second.inputValue("#filter"), "-bumped");
  await page.waitForFunction(() => document.getElementById("speed").value === "2");

  await second.addInitScript(() => {
    globalThis.WebSocket = class extends WebSocket {
      constructor(url) {
        globalThis.socket = super(url);
      }
    };
  });
  await second.reload();
  await shows(second, "#tick", "0");
  await second.evaluate(() => globalThis.socket.close(4000));
  await announces(second, /Trying again/);
  await page.keyboard.press(".");
  await shows(second, "#tick", /^1$/);
  assert.ok(await second.isHidden("#error"));
});

test("one can play on from the past, restart and edit the map, and each game is kept", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--paused");
  await page.keyboard.down("d");
  await step(page, 40);
  await page.keyboard.up("d");
  await page.fill("#scrubber", "10");
  await page.click("#from-here");
  await shows(page, "#notices", "Went back to tick 10");
  await runsOn(page, 20);
  await page.keyboard.press("Space");
  await page.click("#restart");
  await shows(page, "#notices", /Restarted.*room-3/);

  project.write("scenarios/room.toml", `${ROOM}[[oops`);
  await shows(page, "#error", /room.toml.*run on/s);
  const wider = ROOM.replaceAll("#\n", "##\n");
  project.write("scenarios/room.toml", `${wider}[[input]]\ntime = 0.5\ndo = "stop"`);
  await shows(page, "#facts", "11 × 5");
  await page.keyboard.press("Space");
  await announces(page, /scenario's own inputs/);
  await stop();
  const [held, released, restarted] = [1, 2, 3].map(
    (number) => replay(project, `recordings/room-${number}.replay`).bodies[0].x,
  );
  assert.ok(held > released + 20 && released > 55 && restarted === 48, `${held} ${released}`);
});

test("of several players, the page moves the first", async (t) => {
  const two = '[[player]]\nid = "ann"\nat = "P"\n[[player]]\nid = "bob"\nat = "b"';
  const project = new Project(t, {
    "scenarios/room.toml": ROOM.replace('[player]\nat = "P"', two),
  });
  const { page } = await project.play();
  await clickCell(page, 3, 1);
  await shows(page, "#events", /ann\s*arrived/);
});

test("a door that is clicked keeps its other keys", async (t) => {
  const legend = '[map.legend]\n"+" = { door = true, kind = "gate", pace = 0.5 }\n[player]';
  const project = new Project(t, {
    "scenarios/room.toml": ROOM.replace("[player]", legend),
  });
  const { page, stop } = await project.play("--paused --record scenarios/gate.replay");
  await clickCell(page, 5, 2);
  await page.keyboard.press(".");
  await shows(page, "#tick", /^1$/);
  await stop();
  project.run("test --accept");
  const log = readFileSync(join(project.folder, "snapshots/gate.snap"), "utf8");
  for (const key of [/open = true/, /kind = "gate"/, /pace = 0.5/]) assert.match(log, key);
});

mainTest("a key that is held is let go when another tab takes the focus", async (t) => {
  const project = new Project(t);
  const { page, stop } = await project.play("--paused");
  if (!isFirefox) {
    // Playwright otherwise has every page of Chromium's believe that it has the focus.
    const devTools = await page.context().newCDPSession(page);
    await devTools.send("Emulation.setFocusEmulationEnabled", { enabled: false });
  }
  const hasFocus = (wanted) =>
    page.waitForFunction((it) => document.hasFocus() === it, wanted, { polling: 20 });
  await page.bringToFront();
  await hasFocus(true);
  await page.keyboard.down("d");
  await step(page, 6);
  await (await page.context().newPage()).bringToFront();
  await hasFocus(false);
  await page.bringToFront();
  await hasFocus(true);
  await step(page, 6);
  await shows(page, "#events", /input move.*input stop/s);
  await stop();
  project.run("replay recordings/room-1.replay --trace trace.jsonl");
  const lines = readFileSync(join(project.folder, "trace.jsonl"), "utf8").trim().split("\n");
  const [start, lost, end] = [1, 7, 13].map((line) => JSON.parse(lines[line]).bodies[0].x);
  assert.ok(lost > start && end === lost, `${start} ${lost} ${end}`);
});

test("a recording that cannot be written stops nothing, and is whole once it can be", async (t) => {
  const project = new Project(t, { recordings: "a file where the folder should be" });
  const { page, stop } = await project.play("--paused --record first.replay");
  await page.click("#restart");
  await shows(page, "#error", /recordings.*The game goes on/s);
  await page.keyboard.down("d");
  await step(page, 10);
  await page.click("#restart");
  await shows(page, "#notices", "Recording to recordings/room-2");
  await step(page, 3);
  rmSync(join(project.folder, "recordings"));
  mkdirSync(join(project.folder, "recordings"), { recursive: true });
  await page.locator("#error").waitFor({ state: "hidden" });
  await stop();
  const ticks = [1, 2].map((number) => replay(project, `recordings/room-${number}.replay`).tick);
  assert.deepEqual(ticks, [10, 3]);
});

test("play goes on with a full disk, and says at the end that it was not recorded", async (t) => {
  if (!existsSync("/dev/full")) return t.skip("this system has no device that is always full");
  const { page, stop } = await new Project(t).play("--record /dev/full");
  await shows(page, "#error", "The game goes on");
  await runsOn(page, 70);
  await stop(2);
});
