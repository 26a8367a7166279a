// The page says why: what was sent, and what each NPC is deciding.

import assert from "node:assert/strict";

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
} from "./support.js";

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
    /guest\s*despawned/,
  ];
  for (const row of rows) await shows(page, ".event", row);
  await page.fill("#filter", "guest -input -message");
  await page.locator(".event:has-text('input')").first().waitFor({ state: "detached" });
  assert.match(String(await page.locator(".event").allTextContents()), /despawned$/);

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

test("a script's looks on different ticks each have a cone, as has its choice of a body", async (t) => {
  const page = await new Project(t, {
    "scenarios/room.toml": ROOM.replace('at = "a"', 'at = { tile = [3, 2] }\nfacing = "right"'),
    "scripts/clerk.lua": clerk(`if npc.memory.thoughts % 2 == 0 then npc:sees("player", 46, 20)
      else npc:choose("player", 24) end`),
  }).view();
  await page.keyboard.press("End");
  const [ahead, behind, far] = [
    [4.7, 2.5],
    [2.9, 2.5],
    [1.8, 2.9],
  ];
  assert.deepEqual(await drawnAt(page, "sight", [ahead, behind, far]), [ahead, behind]);
});

mainTest(
  "a flock has a cone at each member, one about its centre, and its waypoints",
  async (t) => {
    const wolves = [1, 3].map(
      (y) => `[[npc]]\nat = { tile = [6, ${y}] }\nfacing = "right"\nflock = "pack"\nspeed = 0`,
    );
    const page = await new Project(t, {
      "scenarios/room.toml": `${ROOM}[[flock]]\nid = "pack"\nbehaviour = "pack"
params = { waypoints = [{ tile = [4, 1] }] }\n${wolves.join("\n")}`,
      "scripts/pack.lua": `local npcsim = require("npcsim")
return {
  params = { waypoints = npcsim.kind.route() },
  initial = "watch",
  states = { watch = { update = function(flock) flock:look_for("player", 64, 20) end }, doze = {} },
  transitions = {
    { from = "watch", to = "doze", when = npcsim.when.after(2) },
    { from = "doze", to = "watch", when = npcsim.when.sees("player", 12, 20) },
  },
}`,
    }).view();
    const [first, second, between, centre] = [
      [8.2, 1.5],
      [8.2, 3.5],
      [8.2, 2.5],
      [6.3, 2.5],
    ];
    const points = [first, second, between, centre];
    await page.fill("#scrubber", "60");
    assert.deepEqual(await drawnAt(page, "sight", points), [first, second]);
    await page.keyboard.press("End");
    assert.deepEqual(await drawnAt(page, "sight", points), [centre]);
    assert.deepEqual(await drawnAt(page, "waypoints", [[4.5, 1.5], between]), [[4.5, 1.5]]);
  },
);

test("a step of a tree has the name of its function, if that has one", async (t) => {
  const page = await new Project(t, {
    "scripts/clerk.lua": `local tree, chores = require("npcsim").tree, {}
local function sweep() end -- The function to begin with.
function chores.dust() end
local mop = function() end
local function polish(what)
  local times = 1
  return function() return what, times end
end
local function urge() return 1 end
local both = { function() end, function() return "running" end }
return {
  initial = "live",
  states = { live = { tree = tree.utility({ { urge, { sweep, chores.dust, mop, polish(1), both[2] } } }) } },
}`,
  }).view();
  await page.keyboard.press("p");
  await page.keyboard.press("End");
  await shows(page, ".tree .running", "clerk.lua:10");
  assert.match(
    String(await page.locator(".tree li").allTextContents()),
    /^utility,\(urge\) sequence.*,sweep,chores.dust,mop,polish,clerk.lua:10$/,
  );
});

test("the labels of bodies and of places keep clear of each other, and of the edges", async (t) => {
  const scenario = `duration = 1
map.rows = '''
${["c", "", "", "ab", "", ""].map((row) => row.padStart(15, ".").padEnd(30, ".")).join("\n")}'''
npc = [
  { id = "a_long_name_at_the_left_edge", at = [12, 48] },
  { id = "one_of_two_neighbours", at = "a" },
  { id = "the_other_neighbour", at = "b" },
]`;
  const page = await new Project(t, { "scenarios/room.toml": scenario }).view();
  const plates = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const [all, context] = [[], document.getElementById("map").getContext("2d")];
    context.roundRect = (x, y, width, height) => all.push({ x, y, width, height });
    document.getElementById("fit").click();
    await new Promise(requestAnimationFrame);
    return [...all];
  });
  assert.ok(plates.length >= 4 && plates.every(({ x }) => x >= 0), JSON.stringify(plates));
  const covers = (a, b) => a.x < b.x + b.width && a.y < b.y + b.height;
  for (const a of plates) assert.ok(!plates.some((b) => a !== b && covers(a, b) && covers(b, a)));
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
