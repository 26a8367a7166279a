// A browser for all the tests of a file, and a project in a temporary folder for each.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test as nodeTest } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

import { executablePath, isFirefox } from "./find-browser.js";

const NPCSIM = process.env.NPCSIM ?? join(import.meta.dirname, "../../target/debug/npcsim");

/** In milliseconds. Tests wait for conditions, so this only ends one that has failed. */
const timeout = Number(process.env.NPCSIM_TIMEOUT ?? 180_000);

// This channel drives an ordinary Firefox, and not Playwright's own build of it.
const browser = await (isFirefox
  ? firefox.launch({ executablePath, timeout, channel: "moz-firefox" })
  : chromium.launch({ executablePath, timeout, args: ["--disable-gpu", "--disable-quic"] }));
after(() => browser.close());

/** A test that runs in Firefox as well as in Chromium. */
export const mainTest = nodeTest;

/** One that runs only in Chromium. */
export const test = isFirefox ? () => {} : nodeTest;

/** Runs in each page. A message or an error may be gone again before a busy machine looks. */
function keepAnnouncements() {
  globalThis.announced = [];
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) {
      if (!["message", "error"].includes(target.id)) continue;
      for (const { textContent } of addedNodes) globalThis.announced.push(textContent);
    }
  }).observe(document, { childList: true, subtree: true });
}

/** Ten cells by five, of 32 px. The door is at [5, 2]. */
export const ROOM = `
duration = 4
[map]
rows = '''
##########
#P...#...#
#....+.b.#
#.a..#...#
##########
'''
[player]
at = "P"
[[npc]]
id = "clerk"
at = "a"
behaviour = "clerk"
`;

/** @param {string} update Lua that runs while it works. */
export const clerk = (update = "") => `
return {
  params = { patience = 7 },
  initial = "work",
  states = {
    work = {
      update = function(npc)
        npc.memory.thoughts = (npc.memory.thoughts or 0) + 1
        ${update}
      end,
    },
    rest = { enter = function(npc) npc:go_to({ tile = { 4, 1 } }) end },
  },
  on = { gift = function(npc, data) npc.memory.gold = data.gold end },
  transitions = { { from = "work", to = "rest", on = "bell" } },
}`;

export class Project {
  folder = mkdtempSync(join(tmpdir(), "npcsim-"));
  /** @type {(() => unknown)[]} */
  closers = [];
  /** @type {Page[]} */
  pages = [];
  /** @type {string[]} Exceptions, console errors and requests for anything but the page. */
  problems = [];

  /**
   * @param {import("node:test").TestContext} test
   * @param {Record<string, string>} files
   */
  constructor(test, files = {}) {
    const all = { "scenarios/room.toml": ROOM, "scripts/clerk.lua": clerk(), ...files };
    for (const [name, text] of Object.entries(all)) this.write(name, text);
    test.after(async () => {
      for (const close of this.closers.reverse()) await close();
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.problems, []);
    });
  }

  /**
   * Replaces a file in one step, so that `npcsim play` never reads half of it.
   * @param {string} name
   * @param {string | Buffer} text
   */
  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, "next"), text);
    renameSync(join(this.folder, "next"), join(this.folder, name));
  }

  /**
   * Runs npcsim to its end, and returns all that it printed.
   * @param {string} words
   */
  run(words, status = 0) {
    const done = spawnSync(NPCSIM, words.split(" "), { cwd: this.folder, encoding: "utf8" });
    assert.equal(done.status, status, done.stdout + done.stderr);
    return done.stdout + done.stderr;
  }

  /**
   * @param {string} address
   * @param {import("playwright-core").BrowserContextOptions} options
   */
  async open(address, options = {}) {
    const context = await browser.newContext({
      viewport: { width: 1200, height: 760 },
      ...options,
    });
    this.closers.push(() => context.close());
    context.setDefaultTimeout(timeout);
    const page = await context.newPage();
    this.pages.push(page);
    await page.addInitScript(keepAnnouncements);
    page.on("pageerror", (error) => this.problems.push(String(error.stack)));
    page.on("console", (line) => line.type() === "error" && this.problems.push(line.text()));
    // Firefox counts the opening of the page's socket as a request.
    const own = [address.split("#")[0], address.replace("/?token", "/live?token")];
    page.on("request", (request) => {
      const [url] = request.url().split("#");
      if (!own.includes(url) && !url.startsWith("data:")) this.problems.push(url);
    });
    await page.goto(address);
    await shows(page, "#tick", /\d/);
    return page;
  }

  view(words = "scenarios/room.toml", options = {}) {
    this.run(`view ${words} -o page.html`);
    return this.open(pathToFileURL(join(this.folder, "page.html")).href, options);
  }

  /**
   * Starts `npcsim play`. `interrupt` presses Ctrl-C, and `kill` ends it without warning. `stop`
   * closes the pages first, since a page that is slow to answer would try to connect again.
   */
  async play(words = "") {
    const args = `play scenarios/room.toml ${words}`.trim().split(" ");
    const child = spawn(NPCSIM, args, { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] });
    this.closers.push(() => child.kill("SIGKILL"));
    const [address] = await once(createInterface(child.stdout), "line");
    const interrupt = async (status = 0) => {
      child.kill("SIGINT");
      assert.deepEqual(await once(child, "exit"), [status, null]);
    };
    const stop = async (status = 0) => {
      for (const page of this.pages) await page.close();
      await interrupt(status);
    };
    const kill = () => child.kill("SIGKILL") && once(child, "exit");
    return { page: await this.open(address), address, interrupt, stop, kill };
  }
}

/** @typedef {import("playwright-core").Page} Page */

/**
 * Waits until an element is visible with matching text.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp | string} text
 */
export async function shows(page, selector, text) {
  try {
    await page.locator(selector).filter({ hasText: text }).first().waitFor();
  } catch {
    assert.fail(`${selector} lacks ${text}: ${await page.locator(selector).allTextContents()}`);
  }
}

/**
 * Waits until the page has shown a matching message or error, however briefly.
 * @param {Page} page
 * @param {RegExp} pattern
 */
export async function announces(page, pattern) {
  const has = (source) => globalThis.announced.some((text) => new RegExp(source, "s").test(text));
  await page.waitForFunction(has, pattern.source);
}

/**
 * Takes so many steps of a paused game.
 * @param {Page} page
 * @param {number} ticks
 */
export async function step(page, ticks = 1) {
  const goal = (await tickOf(page)) + ticks;
  for (let tick = 0; tick < ticks; tick++) await page.keyboard.press(".");
  await shows(page, "#tick", new RegExp(`^${goal}$`));
}

/** @param {Page} page */
export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

/** @param {Page} page */
export async function tickOf(page) {
  await nextFrame(page);
  return Number(await page.textContent("#tick"));
}

/**
 * Waits until so many more ticks have passed.
 * @param {Page} page
 * @param {number} ticks
 */
export async function runsOn(page, ticks) {
  const goal = (await tickOf(page)) + ticks;
  await page.waitForFunction((goal) => document.getElementById("tick").textContent >= goal, goal);
}

/**
 * Where a point is on the canvas of a map that the page has fitted.
 * @param {Page} page
 * @param {number[]} point From the top left of the map's picture, in cells.
 * @param {number[]} size Of that picture. By default it is that of `ROOM`.
 */
export async function onMap(page, [x, y], [columns, rows] = [10, 5]) {
  await nextFrame(page);
  const { width, height } = await page.locator("#map").boundingBox();
  const cell = Math.min((width - 40) / columns, (height - 40) / rows, 256 / 3);
  return { x: width / 2 + (x - columns / 2) * cell, y: height / 2 + (y - rows / 2) * cell };
}

/**
 * Clicks the middle of a cell of `ROOM`.
 * @param {Page} page
 * @param {number} x
 * @param {number} y
 */
export async function clickCell(page, x, y) {
  await page.click("#map", { position: await onMap(page, [x + 0.5, y + 0.5]) });
}

/**
 * The colour at a point of the map, such as "255,0,0". The arguments are those of `onMap`.
 * @param {Page} page
 * @param {number[]} point
 * @param {number[]} [size]
 */
export async function colourAt(page, point, size) {
  const read = (canvas, { x, y }) =>
    canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3).join();
  return page.locator("#map").evaluate(read, await onMap(page, point, size));
}

/**
 * Those of some points of the map at which switching an overlay changes anything nearby.
 * @param {Page} page
 * @param {string} overlay
 * @param {number[][]} points As for `onMap`.
 * @param {number[]} [size]
 */
export async function drawnAt(page, overlay, points, size) {
  const read = (canvas, { x, y }) =>
    canvas
      .getContext("2d")
      .getImageData(x - 6, y - 6, 13, 13)
      .data.join();
  const patches = async () => {
    const all = [];
    for (const point of points) {
      all.push(await page.locator("#map").evaluate(read, await onMap(page, point, size)));
    }
    await page.click(`[data-overlay=${overlay}]`);
    return all;
  };
  const [before, after] = [await patches(), await patches()];
  return points.filter((_, index) => before[index] !== after[index]);
}

/**
 * What a canvas shows.
 * @param {Page} page
 */
export async function picture(page, selector = "#map") {
  await nextFrame(page);
  return page.locator(selector).evaluate((canvas) => canvas.toDataURL());
}
