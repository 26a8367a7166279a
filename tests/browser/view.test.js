// The page that `npcsim view` writes works from a file, with no network.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";

import {
  Project,
  ROOM,
  clerk,
  clickCell,
  colourAt,
  mainTest,
  onMap,
  picture,
  shows,
  test,
  tickOf,
} from "./support.js";

const BELL = `${ROOM}
[[input]]
time = 2
do = "send"
who = "clerk"
event = "bell"
`;

mainTest("keys, buttons and the scrubber move through time", async (t) => {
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
  // The page pauses itself, since the run could be over before a busy machine did.
  await page.evaluate(() => {
    const tick = document.getElementById("tick");
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (tick.textContent < 106) return;
        observer.disconnect();
        resolve(document.getElementById("play").click());
      });
      observer.observe(tick, { childList: true });
      dispatchEvent(new KeyboardEvent("keydown", { key: " " }));
    });
  });
  assert.equal(await tickOf(page), await tickOf(page));
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

mainTest("a click on an event goes to it, and one on a body shows it as it was then", async (t) => {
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
  // Bodies cover the room's own places.
  const scene = `${ROOM.replace("#P...#...#", "#P.c.#...#")}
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
  for (const [key, undo] of [..."123456t"].map((key) => [key, key]).concat([["+", "f"]])) {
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
  await page.waitForFunction(() => document.getElementById("tick").textContent >= 60);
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

/** @param {import("./support.js").Page} page */
async function enter(page, key, text) {
  await page.keyboard.press(key);
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

mainTest("one can go to a time and find a body, and the address keeps both", async (t) => {
  const project = new Project(t, { "scenarios/room.toml": BELL });
  const page = await project.view();
  for (const [text, tick] of [
    ["1.5", 90],
    ["0:02.5", 150],
    ["tick 7", 7],
    ["99", 240],
  ]) {
    await enter(page, "g", text);
    assert.equal(await tickOf(page), tick, text);
  }
  await enter(page, "g", "noon");
  assert.equal(await page.locator("#go-to:invalid").count(), 1);
  await page.locator("#go-to").blur();

  const { width } = await page.locator("#axis").boundingBox();
  await page.click("#axis", { position: { x: 132 + 0.75 * (width - 152), y: 9 } });
  assert.equal(await tickOf(page), 180);
  await enter(page, "/", "LER");
  await shows(page, "#subject", "clerk");
  await page.waitForFunction(() => location.hash === "#tick=180&select=clerk");
  const again = await project.open(page.url());
  await shows(again, ".state", "rest");
  assert.equal(await tickOf(again), 180);
  await again.evaluate(() => (location.hash = "#tick=30&select=player"));
  await shows(again, "#subject", "player");
  assert.equal(await tickOf(again), 30);
});

/** The colour of a body at rest, between its mark and its edge. */
const besideMark = ([x, y]) => [x, y + 0.22];

test("the camera zooms about the selected body, and follows it", async (t) => {
  const page = await new Project(t, { "scenarios/room.toml": BELL }).view();
  await enter(page, "/", "player");
  const [player, middle] = [
    [1.5, 1.5],
    [5, 2.5],
  ];
  const playerColour = await colourAt(page, player);
  for (let count = 0; count < 3; count++) await page.click("#zoom-in");
  assert.equal(await colourAt(page, player), playerColour);
  assert.equal(await colourAt(page, [2.1, 1.5]), playerColour);
  await page.click("#fit");
  assert.notEqual(await colourAt(page, [2.1, 1.5]), playerColour);

  await page.keyboard.press("End");
  const clerkColour = await colourAt(page, besideMark([4.5, 1.5]));
  await enter(page, "/", "clerk");
  await page.click("#follow");
  for (const tick of ["130", "150", "240"]) {
    await page.fill("#scrubber", tick);
    assert.equal(await colourAt(page, besideMark(middle)), clerkColour, tick);
  }
  await page.dragAndDrop("#map", "#map", { targetPosition: { x: 100, y: 100 } });
  await page.locator("#follow[aria-pressed=false]").waitFor();
});

test("on a phone, two fingers zoom about their middle, and nothing is wider than the screen", async (t) => {
  const phone = { viewport: { width: 390, height: 760 }, hasTouch: true };
  const page = await new Project(t).view(undefined, phone);
  const [playerColour, before] = [
    await colourAt(page, [1.5, 1.5]),
    await colourAt(page, [2.2, 1.5]),
  ];
  const [box, at] = [await page.locator("#map").boundingBox(), await onMap(page, [1.5, 1.5])];
  const devTools = await page.context().newCDPSession(page);
  const touch = (type, spreads) =>
    devTools.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: spreads.map((dy, id) => ({ id, x: box.x + at.x, y: box.y + at.y + dy })),
    });
  await touch("touchStart", [-20, 20]);
  await touch("touchMove", [-80, 80]);
  await touch("touchEnd", []);
  assert.notEqual(before, playerColour);
  assert.equal(await colourAt(page, [2.2, 1.5]), playerColour);
  assert.equal(await page.textContent("#subject"), "world");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

mainTest(
  "long, emoji and right-to-left ids are drawn whole or cut between characters",
  async (t) => {
    const ids = ["👩‍🚀".repeat(18), "שומר_השער_2", `${"long_".repeat(39)}7`];
    const npcs = ids.map((id, x) => `[[npc]]\nid = "${id}"\nat = { tile = [${x + 6}, 1] }\n`);
    const page = await new Project(t, { "scenarios/room.toml": ROOM + npcs.join("") }).view();
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      globalThis.written = new Map();
      CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        if (this.canvas.id === "lane-canvas")
          globalThis.written.set(text, this.measureText(text).width);
        fillText.call(this, text, ...rest);
      };
    });
    for (const id of ids) {
      await enter(page, "/", id);
      await shows(page, "#subject", id);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    const written = await page.evaluate(() => [...globalThis.written]);
    for (const shape of [/^(👩‍🚀)+…(👩‍🚀)+$/u, /^שומר_השער_2$/, /^long.*….*long_7$/]) {
      const [text, width] = written.find(([text]) => shape.test(text.slice(1, -1))) ?? [];
      assert.ok(
        text?.startsWith("\u2068") && text.endsWith("\u2069") && width <= 114,
        String(shape),
      );
    }
  },
);
