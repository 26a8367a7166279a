// The page's few ways of touching the document. Text goes in as text, and never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no #${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that it stays selected and costs no layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const context = canvas.getContext("2d");
  if (context) return context;
  throw new Error("this browser cannot draw on a canvas");
}

/**
 * The context of a new canvas that is not in the document.
 * @param {number} width In its own pixels.
 * @param {number} height
 */
export function blankCanvas(width, height) {
  return penOf(Object.assign(make("canvas", ""), { width, height }));
}

/**
 * Clears a canvas and gives it a pixel for each of the screen's. Its context draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function resetCanvas(canvas, width, height) {
  const [w, h] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (canvas.width !== w || canvas.height !== h) [canvas.width, canvas.height] = [w, h];
  const context = penOf(canvas);
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * A time such as 1:05.25.
 * @param {number} seconds
 */
export function clockText(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/**
 * Data much as Lua writes it, with numbers rounded for reading.
 * @param {unknown} value
 * @returns {string}
 */
export function dataText(value) {
  if (value === null || value === undefined) return "nil";
  if (typeof value === "number") {
    return String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2)));
  }
  if (Array.isArray(value)) return `[${value.map(dataText).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, item]) => `${key} = ${dataText(item)}`);
  return pairs.length ? `{ ${pairs.join(", ")} }` : "{}";
}
