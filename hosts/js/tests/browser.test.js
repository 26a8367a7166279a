// The installed package in Chromium: with no bundler, and in the games that Vite has built. PROJECT
// is their folder, in which this leaves gems.replay. SCREENSHOT names a file for a picture.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { executablePath } from "../../../tests/browser/find-browser.js";

const { PROJECT, SCREENSHOT } = process.env;
const TYPES = { ".html": "text/html", ".js": "text/javascript" };

const server = createServer(async ({ url }, response) => {
  const body = url === "/" ? "" : await readFile(join(PROJECT, url)).catch(() => null);
  const type = TYPES[extname(url) || ".html"] ?? "application/octet-stream";
  response.writeHead(body === null ? 404 : 200, { "content-type": type }).end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close().then(() => server.close()));

async function open(path, use) {
  const [page, errors] = [await browser.newPage({ viewport: { width: 660, height: 390 } }), []];
  page.setDefaultTimeout(240_000);
  // Without WebGL, Phaser draws on a canvas, which is far quicker where there is no GPU.
  await page.addInitScript(() => delete window.WebGLRenderingContext);
  page.on("pageerror", (error) => (errors.push(error), page.close()));
  try {
    await page.goto(`http://127.0.0.1:${server.address().port}${path}`);
    return await use(page);
  } finally {
    await page.close();
    assert.deepEqual(errors, []);
  }
}

test("the example can be played and recorded", () =>
  open("/example/dist/index.html", async (page) => {
    await page.getByText("0 of 4 gems").waitFor();
    await page.keyboard.down("ArrowRight");
    await page.getByText("1 of 4 gems").waitFor();
    if (SCREENSHOT) await page.screenshot({ path: SCREENSHOT });
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("button")]);
    await download.saveAs(join(PROJECT, "gems.replay"));
  }));

test("the manual's scene draws a guard who walks", () =>
  open("/page/dist/index.html", (page) =>
    page.waitForFunction(() => {
      const scene = window.game?.scene.scenes[0];
      return scene?.children?.length > 1 && scene.npcsim.spriteOf("east").y < 200;
    }),
  ));

/** Runs in the page, with the game's own loop asleep. */
async function drive(orientation) {
  const Phaser = await import("/node_modules/phaser/dist/phaser.esm.js");
  const { init } = await import("/node_modules/npcsim/src/index.js");
  const { npcsimPlugin } = await import("/node_modules/npcsim/src/phaser.js");
  await init();
  const scene = await new Promise((resolve) => {
    const create = function () {
      resolve(this);
    };
    new Phaser.Game({
      type: Phaser.HEADLESS,
      plugins: { scene: [npcsimPlugin] },
      scene: { create },
    });
  });
  scene.game.loop.sleep();
  const layer = { name: "a", type: "tilelayer", width: 4, height: 4, data: Array(16).fill(0) };
  const data = { orientation, width: 4, height: 4, tileheight: 32, tilesets: [], layers: [layer] };
  data.tilewidth = orientation === "isometric" ? 64 : 32;
  scene.cache.tilemap.add("level", { format: Phaser.Tilemaps.Formats.TILED_JSON, data });

  const { npcsim } = scene;
  const looks = [];
  const sim = npcsim.start("level", {
    scenario: { map: { solid_layers: [] }, player: { at: { tile: [2, 1] } } },
    sprite: (body) => scene.add.zone(0, 0, 1, 1).setName(body.id),
    animate: (sprite, state, facing) => looks.push(`${sprite.name} ${state} ${facing}`),
  });
  const frame = () => {
    scene.events.emit("postupdate", 0, 50);
    return scene.children.list.map((sprite) => sprite.name).join();
  };
  const player = npcsim.spriteOf("player");
  const corner = scene.make.tilemap({ key: "level" }).tileToWorldXY(2, 1);
  const inTile = [player.x - corner.x, player.y - corner.y];

  const checkpoint = sim.checkpoint();
  const spawn = (id) =>
    sim.push({ do: "spawn", npc: { id, at: { tile: [0, 3] }, params: { face_distance: 0 } } });
  const frames = [(spawn("cat"), frame()), (sim.restore(checkpoint), spawn("rat"), frame())];
  frames.push((sim.push({ do: "despawn", who: "rat" }), frame()));
  const firstLooks = [...looks];

  npcsim.follow(player);
  player.setPosition(...npcsim.toScene(40, 100));
  frame();
  const { x, y } = sim.body("player");
  scene.events.emit("shutdown");
  return { inTile, frames, firstLooks, reported: [x, y], isFreed: !player.scene };
}

for (const orientation of ["orthogonal", "isometric"]) {
  test(`the plugin drives sprites on an ${orientation} map, with no bundler`, async () =>
    assert.deepEqual(await open("/", (page) => page.evaluate(drive, orientation)), {
      inTile: [orientation === "isometric" ? 32 : 16, 16],
      frames: ["player,cat", "player,rat", "player"],
      firstLooks: ["player  down", "cat idle down", "rat idle down"],
      reported: [40, 100],
      isFreed: true,
    }));
}
