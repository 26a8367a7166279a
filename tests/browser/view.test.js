// The page that `npcsim view` writes works from a file, with no network.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Project, ROOM, clerk, clickCell, picture, runsOn, shows, tickOf } from "./support.js";

const BELL = `${ROOM}
[[input]]
time = 2
do = "send"
who = "clerk"
event = "bell"
`;

test("keys, buttons and the scrubber move through time", async (t) => {
  const page = await new Project(t).view();
  const keys = [
    [".", 1],
    ["ArrowRight", 2],
    [",", 1],
    ["l", 61],
    ["j", 1],
    ["End", 240],
    ["Home", 0],
  ];
  for (const [key, tick] of keys) {
    await page.keyboard.press(key);
    assert.equal(await tickOf(page), tick, key);
  }
  await page.fill("#scrubber", "100");
  await page.click("#forward");
  assert.equal(await tickOf(page), 101);

  await page.keyboard.press("[");
  assert.equal(await page.inputValue("#speed"), "0.5");
  await page.keyboard.press("Space");
  await runsOn(page, 5);
  await page.keyboard.press("Space");
  assert.equal(await tickOf(page), await tickOf(page));
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

test("a click on an event goes to it, and one on a body shows it as it was then", async (t) => {
  const page = await new Project(t, { "scenarios/room.toml": BELL }).view();
  await page.click(".event:has-text('→ rest')");
  assert.equal(await tickOf(page), 121);
  await shows(page, ".why", /From work at 0:02.02.*bell/s);
  await shows(page, "#details", /order\s*go.to/);

  await page.fill("#filter", "-state");
  await page.locator(".event:has-text('→')").first().waitFor({ state: "detached" });
  await shows(page, "#events", "arrived");

  await page.locator("#filter").blur();
  await page.keyboard.press("Escape");
  await page.fill("#scrubber", "60");
  await clickCell(page, 2, 3);
  await shows(page, "#subject", "clerk");
  await shows(page, ".state", "work");
  await shows(page, "#details", /thoughts\s*2[01]\s*params\s*patience\s*7/);
});

test("a lane shows a body's states, and a click on it goes there", async (t) => {
  const page = await new Project(t, { "scenarios/room.toml": BELL }).view();
  const { width } = await page.locator("#lane-canvas").boundingBox();
  await page.click("#lane-canvas", { position: { x: width - 100, y: 30 } });
  await shows(page, ".state", "rest");
  const [early, late] = await page
    .locator("#lane-canvas")
    .evaluate((canvas) =>
      [300, canvas.width - 50].map((x) =>
        String(canvas.getContext("2d").getImageData(x, 30, 1, 1).data),
      ),
    );
  assert.notEqual(early, late);
});

test("every overlay, the theme, a zoom and a drag each change the map", async (t) => {
  const scene = `${ROOM}
[[flock]]
id = "pack"
[[npc]]
id = "wolf"
at = "b"
count = 3
flock = "pack"
[[npc]]
id = "guard"
at = { tile = [4, 1] }
params = { hostile = true, chase_distance = 20, face_distance = 0, waypoints = [{ tile = [4, 3] }, { tile = [3, 1] }] }
`;
  const page = await new Project(t, { "scenarios/room.toml": scene }).view();
  await page.fill("#scrubber", "15");
  const plain = await picture(page);
  for (const [key, undo] of [..."12345t"].map((key) => [key, key]).concat([["+", "f"]])) {
    await page.keyboard.press(key);
    assert.ok((await picture(page)) !== plain, key);
    await page.keyboard.press(undo);
    assert.ok((await picture(page)) === plain, undo);
  }
  await page.dragAndDrop("#map", "#map", { targetPosition: { x: 100, y: 100 } });
  assert.ok((await picture(page)) !== plain);
});

test("markup in an id, a state, an event or memory stays text", async (t) => {
  const markup = "</script><b id=made>bold</b><!--";
  const page = await new Project(t, {
    "scenarios/room.toml": ROOM.replace('id = "clerk"', `id = "${markup}"`),
    "scripts/clerk.lua": clerk(
      `local text = "${markup}" npc.memory[text] = text npc:emit(text, text)`,
    )
      .replace('"work"', '"<i>"')
      .replace('"work"', '"<i>"')
      .replace("work = {", '["<i>"] = {'),
  }).view();
  await page.keyboard.press("End");
  await page.keyboard.press("p");
  for (const part of ["#subject", "#details", "#events"]) await shows(page, part, markup);
  await shows(page, "#legend", "<i>");
  assert.equal(await page.locator("b, i").count(), 0);
});

test("2,000 bodies are thinned to the stated size, and play", async (t) => {
  const rows = Array(90).fill(".".repeat(90)).join("\n");
  const scene = `duration = 5
map.rows = '''\n${rows}'''
npc = [{ id = "n", count = 2000, at = { area = [0, 0, 2880, 2880] }, behaviour = "clerk" }]`;
  const project = new Project(t, {
    "scenarios/room.toml": scene,
    "scripts/clerk.lua": clerk(
      "if npc.memory.thoughts == 1 then npc:go_to({ npc.x, 0.9 * npc.y + 99 }) end",
    ),
  });
  const page = await project.view();
  await shows(page, "#facts", "2,000 bodies");
  await shows(page, "#notices", /under 25 MB: positions every 2 ticks/);
  assert.ok(statSync(join(project.folder, "page.html")).size < 25e6);
  const before = await picture(page);
  await page.keyboard.press("Space");
  await runsOn(page, 60);
  assert.ok((await picture(page)) !== before);
});

test("between the notes of a thinned run, the inspector and paths are true or absent", async (t) => {
  // Each body changes state every 42 ticks, and the long names fill the page's room for events.
  const rows = Array(30).fill(".".repeat(90)).join("\n");
  const project = new Project(t, {
    "scenarios/room.toml": `duration = 30
map.rows = '''\n${rows}'''
npc = [{ id = "n", count = 300, at = { area = [0, 0, 900, 900] }, behaviour = "clerk" }]`,
    "scripts/clerk.lua": `local walk, rest = "walk" .. ("_"):rep(250), "rest" .. ("_"):rep(250)
return {
  initial = walk,
  states = {
    [walk] = { enter = function(npc) npc:go_to({ 2800, npc.y }) npc:after(0.7, "bell") end },
    [rest] = { enter = function(npc) npc:stop() npc:after(0.7, "bell") end },
  },
  transitions = { { from = walk, to = rest, on = "bell" }, { from = rest, to = walk, on = "bell" } },
}`,
  });
  const page = await project.view();
  await shows(page, "#notices", /memory every 4 ticks.*`state` events/);
  for (const key of "nn") {
    await page.keyboard.press(key);
    for (const tick of [100, 126, 130, 210]) {
      await page.fill("#scrubber", String(tick));
      await shows(page, "#tick", String(tick));
      await shows(page, ".why", `at 0:0${((tick - (tick % 42)) / 60).toFixed(2)}`);
    }
  }
  // The next note, at 168, is of a later state.
  await page.fill("#scrubber", "166");
  await shows(page, ".why", "not kept");
  // The state changed at 126, between the notes of 124 and 128.
  await page.fill("#scrubber", "126");
  await shows(page, "#details", /order\s*not kept/);

  // With so many on the screen, only the selected body has its path drawn.
  for (const tick of [102, 126]) {
    await page.fill("#scrubber", String(tick));
    const before = await picture(page);
    await page.keyboard.press("1");
    assert.equal((await picture(page)) !== before, tick === 102);
    await page.keyboard.press("1");
  }
});

test("a timer shows its time left, an event its whole data, and a flock no health", async (t) => {
  const flock = `[[flock]]\nid = "pack"\nbehaviour = "clerk"\n[[npc]]\nat = "b"\nflock = "pack"`;
  const page = await new Project(t, {
    "scenarios/room.toml": ROOM + flock,
    "scripts/clerk.lua": clerk(`if npc.memory.thoughts == 1 then
      npc:after(3 - world.time, "gong") npc:emit("letter", ("x"):rep(3000) .. "end") end`),
  }).view();
  await page.click(".event:has-text('pack'):has-text('letter')");
  await shows(page, "#event-data", /x{3000}end/);
  await page.fill("#scrubber", "90");
  await shows(page, "#details", /gong\s*in 1.50 s/);
  await shows(page, "#subject", "pack");
  assert.doesNotMatch(await page.textContent("#details"), /health/);
});
