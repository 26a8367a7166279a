// Finds the browser that NPCSIM_BROWSER names, `chromium` by default or `firefox`: the file named
// by CHROMIUM or FIREFOX, or else one on the PATH. Run by itself, this fails if there is none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const isFirefox = process.env.NPCSIM_BROWSER === "firefox";

const [variable, ...names] = isFirefox
  ? ["FIREFOX", "firefox-esr", "firefox"]
  : ["CHROMIUM", "chromium", "chromium-browser"];

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => names.map((name) => join(folder, name)));

export const executablePath = process.env[variable] ?? onPath.find(existsSync);

if (!executablePath) {
  throw new Error(`there is no ${names[0]} on the PATH; set ${variable} to its file`);
}
