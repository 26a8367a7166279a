// A browser for all the tests of a file, and a project in a temporary folder for each.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { executablePath } from "./find-browser.js";

const NPCSIM = process.env.NPCSIM ?? join(import.meta.dirname, "../../target/debug/npcsim");

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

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
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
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

  /** @param {string} address */
  async open(address) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 760 } });
    this.closers.push(() => page.close());
    page.on("pageerror", (error) => this.problems.push(String(error.stack)));
    page.on("console", (line) => line.type() === "error" && this.problems.push(line.text()));
    page.on("request", (request) => {
      const url = request.url();
      if (url !== address && !url.startsWith("data:")) this.problems.push(url);
    });
    await page.goto(address);
    await shows(page, "#tick", /\d/);
    return page;
  }

  view(words = "scenarios/room.toml") {
    this.run(`view ${words} -o page.html`);
    return this.open(pathToFileURL(join(this.folder, "page.html")).href);
  }

  /** Starts `npcsim play`. `stop` presses Ctrl-C, and `kill` ends it without warning. */
  async play(words = "") {
    const args = `play scenarios/room.toml ${words}`.trim().split(" ");
    const child = spawn(NPCSIM, args, { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] });
    this.closers.push(() => child.kill("SIGKILL"));
    const [address] = await once(createInterface(child.stdout), "line");
    const stop = async () => {
      child.kill("SIGINT");
      assert.deepEqual(await once(child, "exit"), [0, null]);
    };
    const kill = () => child.kill("SIGKILL") && once(child, "exit");
    return { page: await this.open(address), address, stop, kill };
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
 * Clicks the middle of a cell of `ROOM`, which the page has fitted to its map.
 * @param {Page} page
 * @param {number} x
 * @param {number} y
 */
export async function clickCell(page, x, y) {
  const { width, height } = await page.locator("#map").boundingBox();
  const cell = Math.min((width - 40) / 10, (height - 40) / 5, 256 / 3);
  const position = { x: width / 2 + (x - 4.5) * cell, y: height / 2 + (y - 2) * cell };
  await page.click("#map", { position });
}

/**
 * What a canvas shows.
 * @param {Page} page
 */
export async function picture(page, selector = "#map") {
  await nextFrame(page);
  return page.locator(selector).evaluate((canvas) => canvas.toDataURL());
}
