// Finds Chromium: the file named by CHROMIUM, or else one on the PATH. Run by itself, this fails
// if there is none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));

export const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);

if (!executablePath) throw new Error("there is no chromium on the PATH; set CHROMIUM to its file");
