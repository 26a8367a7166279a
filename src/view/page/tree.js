// A body's behaviour trees in the inspector, with the branch that runs and why it was chosen.

/** @import { View } from "page/main.js" */
import { make } from "page/dom.js";

/**
 * @typedef {{ depth: number, label: string, name?: string }} TreeNode
 * @typedef {{ depth: number, text: string, isRunning: boolean, why?: string }} TreeRow
 */

/** In a tree of more nodes than this, a branch that is not running shows only its first. */
const MOST_UNFOLDED = 14;

/**
 * The rows of each tree that is running, by its state's name.
 * @param {View} view
 * @param {string} id
 * @returns {[string, TreeRow[]][]}
 */
export function runningTrees({ history, clock }, id) {
  const behaviour = String(history.detail(id, "behaviour", clock.tick));
  const shapes = /** @type {Record<string, TreeNode[] | undefined> | undefined} */ (
    history.detail(behaviour, "trees", clock.tick)
  );
  const branches = /** @type {Record<string, { node: number, why?: string }[]> | undefined} */ (
    history.detail(id, "branches", clock.tick)
  );
  if (typeof shapes !== "object" || typeof branches !== "object") return [];
  return Object.entries(branches).map(([state, running]) => {
    const nodes = shapes[state] ?? [];
    const reasons = new Map(running.map(({ node, why }) => [node, why]));
    let foldedBelow = Infinity;
    const rows = nodes.flatMap(({ depth, label, name }, index) => {
      if (depth > foldedBelow) return [];
      const isRunning = reasons.has(index);
      const isFolded =
        !isRunning && nodes.length > MOST_UNFOLDED && nodes[index + 1]?.depth > depth;
      foldedBelow = isFolded ? depth : Infinity;
      const [words, why] = [name ?? label, reasons.get(index)];
      const text = isFolded ? `${words} …` : words;
      // A guard's reason is its own condition.
      return [{ depth, text, isRunning, why: why && !words.includes(why) ? why : undefined }];
    });
    return [state, rows];
  });
}

/** @param {TreeRow[]} rows */
export function treeElement(rows) {
  const items = rows.map(({ depth, text, isRunning, why }) => {
    const item = make("li", isRunning ? "running" : "", make("bdi", "", text));
    if (why) item.append(" ", make("bdi", "quiet", `(${why})`));
    item.style.setProperty("--depth", String(depth));
    return item;
  });
  return make("ul", "tree", ...items);
}
