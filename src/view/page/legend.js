// Under the map: the states with how many are in each, and the key to the terrain.

/** @import { DrawnTile } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { byId, make, resetCanvas, setText } from "page/dom.js";
import { colour, swatch, themeVersion } from "page/theme.js";
import { drawTile, isPlainFloor, tileName } from "page/tiles.js";

/** In screen pixels, as in the style sheet. */
const SWATCH = 16;

export class Legend {
  box = byId("legend", HTMLElement);
  /** @type {Map<string, HTMLButtonElement>} */
  buttons = new Map();
  theme = -1;

  /** @param {View} view */
  draw(view) {
    if (this.theme !== themeVersion) {
      this.theme = themeVersion;
      this.buttons.clear();
      this.box.replaceChildren();
    }
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { state } of view.poses) counts.set(state, (counts.get(state) ?? 0) + 1);
    for (const state of view.history.states.filter(Boolean)) {
      const button = this.buttons.get(state) ?? this.add(view, state);
      setText(button.children[2], String(counts.get(state) ?? 0));
      button.ariaPressed = String(state === view.highlightedState);
    }
  }

  /**
   * @param {View} view
   * @param {string} state
   */
  add(view, state) {
    const button = make("button", "", swatch(state), make("bdi", "", state), make("span", "quiet"));
    button.title = "Dim all other states";
    button.addEventListener("click", () => {
      view.highlightedState = view.highlightedState === state ? undefined : state;
      view.redraw();
    });
    this.buttons.set(state, this.box.appendChild(button));
    return button;
  }
}

export class TerrainKey {
  box = byId("key", HTMLElement);
  drawn = "";

  /** @param {View} view */
  draw({ history }) {
    const tiles = history.palette.filter((tile) => !isPlainFloor(tile));
    const wanted = [themeVersion, ...tiles.map(tileName)].join();
    if (wanted === this.drawn) return;
    this.drawn = wanted;
    const entry = (/** @type {DrawnTile} */ tile) =>
      make("li", "", tileSwatch(tile, history.info.sideView), make("bdi", "", tileName(tile)));
    this.box.replaceChildren(...tiles.map(entry));
  }
}

/**
 * @param {DrawnTile} tile
 * @param {boolean} sideView
 */
function tileSwatch(tile, sideView) {
  const canvas = make("canvas", "swatch");
  const context = resetCanvas(canvas, SWATCH, SWATCH);
  context.scale(SWATCH, SWATCH);
  /** @type {import("page/tiles.js").Paint} */
  const paint = (name, ...part) => {
    context.fillStyle = colour(name);
    context.fillRect(...part);
  };
  paint("floor", 0, 0, 1, 1);
  drawTile(paint, tile, sideView, (dx, dy) => (dx || dy ? { ...tile, symbol: "." } : tile));
  return canvas;
}
