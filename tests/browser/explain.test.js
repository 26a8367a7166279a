// The page says why: what failed, what changed, what was sent, and what each NPC is deciding.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";

import {
  Project,
  ROOM,
  clerk,
  clickCell,
  colourAt,
  drawnAt,
  mainTest,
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
  assert.ok(Math.abs((await tickOf(page)) - 91) <= 2);
  await page.keyboard.press("End");
  const [before, player] = [
    [4.5, 3.5],
    [1.5, 1.5],
  ];
  assert.deepEqual(await drawnAt(page, "ghosts", [before, player]), [before]);

  // On a machine where it never passed, there is only the snapshot's text to go by.
  rmSync(join(project.folder, "snapshots/.passed"), { recursive: true });
  project.run("test", 1);
  const bare = await project.view(FAILED);
  await shows(bare, "#notices", "old run is not shown");
  await shows(bare, "#remarks [aria-pressed=true]", /before.*144, 112.*now.*144, 48/s);
  assert.ok(await bare.isHidden("[data-overlay=ghosts]"));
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

test("the list has inputs, sent events, spawns and despawns, and a body can grow", async (t) => {
  const project = new Project(t, {
    "scenarios/room.toml": `${ROOM}
[[input]]
time = 1
do = "spawn"
npc = { id = "guest", at = "b" }
[[input]]
time = 2
do = "despawn"
who = "guest"`,
    "scripts/clerk.lua": clerk(`if npc.memory.thoughts == 30 then
      npc:send("guest", "welcome", { room = 4 }) npc.radius = 15 end`),
  });
  const page = await project.view();
  const rows = [
    /input spawn/,
    /guest\s*spawned/,
    /guest\s*is sent welcome\s*room = 4/,
    /guest\s*input despawn/,
    /guest\s*removed/,
  ];
  for (const row of rows) await shows(page, ".event", row);
  await page.fill("#filter", "-input");
  await page.locator(".event:has-text('input')").first().waitFor({ state: "detached" });

  const [inside, rim] = [
    [2.5, 3.78],
    [2.5, 3.08],
  ];
  assert.notEqual(await colourAt(page, rim), await colourAt(page, inside));
  await page.fill("#scrubber", "200");
  assert.equal(await colourAt(page, rim), await colourAt(page, inside));
});

test("a flock is selected by its member, its outline or its lane, and shows its target", async (t) => {
  const flock = `[[flock]]\nid = "pack"\nparams = { target = "player" }
[[npc]]\nid = "wolf"\nat = "b"\nflock = "pack"`;
  const page = await new Project(t, { "scenarios/room.toml": ROOM + flock }).view();
  await page.fill("#scrubber", "4");
  await clickCell(page, 7, 2);
  await shows(page, "#subject", "wolf");
  await clickCell(page, 7, 2);
  await shows(page, "#details", /leader\s*wolf\s*target\s*player/);
  await clickCell(page, 3, 1);
  await shows(page, "#subject", "world");
  await clickCell(page, 7, 1.5);
  await shows(page, "#subject", "pack");
  assert.equal((await drawnAt(page, "flocks", [[2.05, 1.5]])).length, 1);
  await clickCell(page, 3, 1);
  await page.click("#lane-canvas", { position: { x: 400, y: 10 } });
  await shows(page, "#subject", "pack");
});

test("each look of the present state has a cone, and so has a script's own", async (t) => {
  const project = new Project(t, {
    "scenarios/room.toml": ROOM.replace('at = "a"', 'at = { tile = [3, 2] }\nfacing = "right"'),
    "scripts/clerk.lua": `local when = require("npcsim").when
return {
  initial = "watch",
  states = { watch = {}, peer = { update = function(npc) npc:sees("player", 64, 360) end } },
  transitions = {
    { from = "watch", to = "peer", when = when.any(when.sees("player", 46, 20), when.sees("player", 24)) },
    { from = "watch", to = "peer", when = when.after(1) },
  },
}`,
  });
  const page = await project.view();
  const [ahead, behind, far] = [
    [4.7, 2.5],
    [2.9, 2.5],
    [1.8, 2.9],
  ];
  assert.deepEqual(await drawnAt(page, "sight", [ahead, behind, far]), [ahead, behind]);
  await page.keyboard.press("End");
  assert.deepEqual(await drawnAt(page, "sight", [far]), [far]);
});

test("the inspector has the tree with its branch and why, meters over time, and claims", async (t) => {
  const project = new Project(t, {
    "scripts/clerk.lua": `local npcsim = require("npcsim")
local tree, step, meter = npcsim.tree, npcsim.step, npcsim.meter
return {
  meters = { hunger = { start = 0, rate = 0.25 } },
  initial = "live",
  states = { live = { tree = tree.loop(tree.utility({
    { meter.hunger, tree.named("eat", { function(npc) npc:claim("b") npc.meters.hunger = 0 end, step.wait(1) }) },
    { 0.3, tree.named("rest", step.wait(2)) },
  })) } },
}`,
  });
  const page = await project.view();
  await page.keyboard.press("p");
  const running = () => page.locator(".tree .running").allTextContents();
  await page.fill("#scrubber", "60");
  await shows(page, ".meters", /hunger\s*0.25/);
  assert.match(String(await running()), /^loop,utility,rest \(best score, 0.3\),wait/);
  assert.deepEqual(await drawnAt(page, "claims", [[7.5, 2.1]]), []);

  await page.fill("#scrubber", "150");
  await shows(page, "#details", /claims\s*b at \[240, 80\]/);
  assert.match(String(await running()), /,eat \(best score, .*hunger 0.5\)/);
  assert.equal((await drawnAt(page, "claims", [[7.5, 2.1]])).length, 1);
  // Hunger is at its highest just before the middle of the run, and low just after.
  const heights = await page.locator(".meters canvas").evaluate((chart) =>
    [66, 76].map(
      (x) =>
        chart
          .getContext("2d")
          .getImageData(x, 0, 1, 18)
          .data.filter((it, at) => at % 4 === 3 && it).length,
    ),
  );
  assert.ok(heights[0] >= 8 && heights[1] <= 3, String(heights));
  await page.keyboard.press("End");
  await shows(page, ".tree .running", "rest");
  assert.doesNotMatch(await page.textContent("#details"), /claims/);
});

test("a planned jump is drawn as its arc", async (t) => {
  const page = await new Project(t, {
    "scenarios/room.toml": `duration = 1
gravity = 900
map.rows = '''
##########
#........#
#........#
#.a....b.#
####..####'''
npc = [{ at = "a", speed = 160, jump_height = 50, params = { waypoints = ["b"] } }]`,
  }).view();
  await page.fill("#scrubber", "12");
  const overGap = Array.from({ length: 12 }, (_, step) => [5, 1.5 + step * 0.2]);
  const heights = (await drawnAt(page, "paths", overGap)).map(([, y]) => y);
  // A straight line between the ledges would be at 3.6.
  assert.ok(heights.length && Math.max(...heights) < 3.4, String(heights));
});
