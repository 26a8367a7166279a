// The page shows a level as its editor does, with a key to its terrain and its names.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";

import { Project, ROOM, colourAt, drawnAt, mainTest, shows, step, test } from "./support.js";

const [RED, GREEN, BLUE, YELLOW] = ["255,0,0", "0,255,0", "0,0,255", "255,255,0"];

/** A BMP file, from the colour of each pixel. Its width is a multiple of 4. */
function bitmap(width, height, colourOf) {
  const bytes = Buffer.alloc(54 + 3 * width * height);
  bytes.write("BM");
  const head = { 2: bytes.length, 10: 54, 14: 40, 18: width, 22: height, 26: 1 | (24 << 16) };
  for (const [at, number] of Object.entries(head)) bytes.writeUInt32LE(number, Number(at));
  for (let pixel = 0; pixel < width * height; pixel++) {
    const colour = colourOf(pixel % width, height - 1 - Math.floor(pixel / width));
    bytes.set(colour.split(",").map(Number).reverse(), 54 + 3 * pixel);
  }
  return bytes;
}

/** Three tiles of 32 px: one red, one green, and one whose left half is blue and right yellow. */
const SHEET = bitmap(96, 32, (x) => (x < 32 ? RED : x < 64 ? GREEN : x < 80 ? BLUE : YELLOW));

const FLIPPED = 2 ** 31;

const tiles = (data, attributes = "") =>
  `<layer name="ground" width="2" height="2" ${attributes}><data encoding="csv">${data}</data></layer>`;

/** A map of two tiles by two. */
const tmx = (layers, attributes = 'orientation="orthogonal" tilewidth="32" tileheight="32"') => `
<map width="2" height="2" ${attributes}>
  <tileset firstgid="1" source="../art/sheet.tsx"/>${layers}
</map>`;

function level(t, name, text, keys = "") {
  return new Project(t, {
    "scenarios/room.toml": `duration = 1\nmap = { file = "../maps/${name}", solid_layers = [] }\n${keys}`,
    [`maps/${name}`]: text,
    "art/sheet.tsx": `<tileset name="sheet" tilewidth="32" tileheight="32"><image source="sheet.bmp"/></tileset>`,
    "art/sheet.bmp": SHEET,
  });
}

/** The colours at some points of the map's picture, which like its `size` are in cells. */
async function colours(page, points, size = [2, 2]) {
  const all = [];
  for (const point of points) all.push(await colourAt(page, point, size));
  return all;
}

const QUARTERS = [
  [0.3, 0.5],
  [1.3, 0.5],
  [0.3, 1.5],
  [1.3, 1.5],
];

mainTest("Tiled's tiles are drawn flipped, layered and tinted, with cells over them", async (t) => {
  const layers =
    tiles(`1,1,3,${3 + FLIPPED}`) +
    `<group name="up" offsetx="32">${tiles("3,0,0,0", 'tintcolor="#000000"')}</group>` +
    tiles("2,2,2,2", 'visible="0"');
  const door = '[[input]]\ntime = 0.5\ndo = "set_tile"\nat = { tile = [0, 0] }\ntile = "#"';
  const page = await level(t, "a.tmx", tmx(layers), door).view();
  assert.deepEqual(await colours(page, QUARTERS), [RED, "0,0,0", BLUE, YELLOW]);
  assert.deepEqual(
    await drawnAt(
      page,
      "cells",
      [
        [1, 1.5],
        [0.5, 1.5],
      ],
      [2, 2],
    ),
    [[1, 1.5]],
  );
  // The images know nothing of a wall that comes later.
  await page.keyboard.press("End");
  assert.notEqual(await colourAt(page, QUARTERS[0], [2, 2]), RED);
});

test("a light body has a dark edge on light tiles, in the dark theme", async (t) => {
  const project = level(t, "a.tmx", tmx(tiles("1,1,1,1")), "player.at = [32, 32]");
  project.write(
    "art/sheet.bmp",
    bitmap(96, 32, () => "228,233,242"),
  );
  const page = await project.view(undefined, { colorScheme: "dark" });
  const across = Array.from({ length: 50 }, (_, step) => [1 + step / 85, 1]);
  const reds = (await colours(page, across)).map((colour) => parseInt(colour));
  assert.ok(reds[0] > 200 && Math.min(...reds) < 150, String(reds));
});

test("a JSON map has its image layers and its turned tile objects", async (t) => {
  const image = { image: "../art/sheet.bmp", imagewidth: 96, imageheight: 32 };
  const object = { id: 1, gid: 3, x: 0, y: 32, width: 32, height: 32, rotation: 90, visible: true };
  const map = {
    ...{ orientation: "orthogonal", width: 2, height: 2, tilewidth: 32, tileheight: 32 },
    tilesets: [{ firstgid: 1, name: "sheet", tilewidth: 32, tileheight: 32, ...image }],
    layers: [
      { type: "imagelayer", name: "sky", ...image, offsetx: -32, transparentcolor: "#0000ff" },
      { type: "objectgroup", name: "things", objects: [object] },
    ],
  };
  const page = await level(t, "a.tmj", JSON.stringify(map)).view();
  const points = [
    [0.3, 0.5],
    [1.3, 0.5],
    [1.8, 0.5],
    [0.3, 1.2],
    [0.3, 1.8],
  ];
  assert.deepEqual(await colours(page, points), [GREEN, "0,0,0", YELLOW, BLUE, YELLOW]);
});

test("isometric, staggered and hexagonal maps have each tile where Tiled does", async (t) => {
  const stagger = 'tilewidth="32" tileheight="32" staggeraxis="y" staggerindex="odd"';
  // In pixels: the size of the picture, a point of the last tile and one that it does not cover.
  for (const [attributes, cell, size, points] of [
    [
      'orientation="isometric" tilewidth="32" tileheight="32"',
      32,
      [64, 64],
      [
        [32, 40],
        [32, 24],
      ],
    ],
    [
      `orientation="staggered" ${stagger}`,
      4,
      [80, 48],
      [
        [56, 24],
        [40, 24],
      ],
    ],
    [
      `orientation="hexagonal" hexsidelength="16" ${stagger}`,
      4,
      [80, 56],
      [
        [56, 30],
        [56, 20],
      ],
    ],
  ]) {
    const page = await level(t, "a.tmx", tmx(tiles("1,1,1,2"), attributes)).view();
    const inCells = (point) => point.map((px) => px / cell);
    assert.deepEqual(
      await colours(page, points.map(inCells), inCells(size)),
      [GREEN, RED],
      attributes,
    );
  }
});

test("LDtk's levels have their tiles and their background colours", async (t) => {
  const layer = (gridTiles) => ({
    ...{ __identifier: "Art", __type: "Tiles", __cWid: 1, __cHei: 2, __gridSize: 32 },
    ...{ layerDefUid: 1, __tilesetRelPath: "../art/sheet.bmp", gridTiles },
  });
  const room = (identifier, worldX, __bgColor, f) => ({
    ...{ identifier, worldX, worldY: 0, pxWid: 32, pxHei: 64, __bgColor },
    layerInstances: [layer([{ px: [0, 32], src: [64, 0], f }])],
  });
  const project = {
    ...{
      defaultGridSize: 32,
      worldLayout: "Free",
      defs: { layers: [{ uid: 1, identifier: "Art" }] },
    },
    levels: [room("East", 32, "#00ff00", 1), room("West", 0, "#ff0000", 0)],
  };
  const page = await level(t, "a.ldtk", JSON.stringify(project)).view();
  assert.deepEqual(await colours(page, QUARTERS), [RED, GREEN, BLUE, YELLOW]);
});

test("an image that is missing, no picture or too large is only noted", async (t) => {
  const project = level(t, "a.tmx", tmx(tiles("1,1,1,1")));
  const huge = Buffer.concat([SHEET, Buffer.alloc(19e6)]);
  for (const [bytes, why] of [
    ["a secret", "not PNG"],
    [huge, "too large"],
  ]) {
    project.write("art/sheet.bmp", bytes);
    assert.match(project.run("view scenarios/room.toml"), new RegExp(`${why}.*art/sheet.bmp`));
    assert.ok(statSync(join(project.folder, "room.html")).size < 1e6);
  }
  project.write(
    "art/sheet.tsx",
    '<tileset tilewidth="32" tileheight="32"><image source="lost.png"/></tileset>',
  );
  const page = await project.view();
  await shows(page, "#notices", /not found.*lost.png/);
  assert.equal(await colourAt(page, QUARTERS[0], [2, 2]), "251,250,247");
});

test("live play has the images, and so has a recording while its map is unchanged", async (t) => {
  const project = level(t, "a.tmx", tmx(tiles("1,1,1,1")));
  const { page, stop } = await project.play("--paused");
  await step(page);
  assert.equal(await colourAt(page, QUARTERS[0], [2, 2]), RED);
  project.write("maps/a.tmx", tmx(tiles("2,1,1,1")));
  await shows(page, "#notices", "Restarted");
  assert.equal(await colourAt(page, QUARTERS[0], [2, 2]), GREEN);
  await stop();
  assert.equal(
    await colourAt(await project.view("recordings/room-2.replay"), QUARTERS[0], [2, 2]),
    GREEN,
  );
  assert.match(project.run("view recordings/room-1.replay"), /not found.*sheet.bmp/);
});

test("the key names each sort of ground, and places, areas and links are drawn", async (t) => {
  const legend = `[map.legend]
"~" = { kind = "water", pace = 0.5 }
"*" = { opaque = true }
[[link]]
from = { tile = [1, 3] }
to = { tile = [8, 3] }
[player]`;
  const scene = ROOM.replace("#P...#...#", "#P~*|#zz.#").replace("[player]", legend);
  const page = await new Project(t, { "scenarios/room.toml": scene }).view();
  const names = await page.locator("#key li").allTextContents();
  assert.deepEqual(names, ["wall", "water (slow)", "floor (opaque)", "ladder", "closed door"]);
  const [water, bush, floor] = [2, 3, 8].map((x) => [x + 0.25, 1.25]);
  assert.equal(new Set(await colours(page, [water, bush, floor], [10, 5])).size, 3);
  const [letter, areaEdge, linkEnd, nothing] = [
    [7.5, 2.5],
    [6.3, 1],
    [8.5, 3.5],
    [8.5, 1.5],
  ];
  const drawn = await drawnAt(page, "places", [letter, areaEdge, linkEnd, nothing]);
  assert.deepEqual(drawn, [letter, areaEdge, linkEnd]);
});
