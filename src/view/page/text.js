// Users' names on a canvas, whatever their length and their script.

const graphemes = new Intl.Segmenter();

/** How many shortened names are remembered. */
const MOST_REMEMBERED = 2000;

/** @type {Map<string, string>} */
const shortened = new Map();

/**
 * Text that reads in its own direction, whatever is beside it.
 * @param {string} text
 */
const isolate = (text) => `\u2068${text}\u2069`;

/**
 * A name that fits a width in the context's font. A longer one loses its middle, since ids tend to
 * differ at the end, and no character is cut in two.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} width
 */
export function fitted(context, name, width) {
  if (context.measureText(name).width <= width) return isolate(name);
  const key = `${context.font} ${width} ${name}`;
  let text = shortened.get(key);
  if (text === undefined) {
    const parts = Array.from(graphemes.segment(name), ({ segment }) => segment);
    const ends = (/** @type {number} */ count) =>
      `${parts.slice(0, count).join("")}…${parts.slice(parts.length - count).join("")}`;
    let count = 0;
    while (2 * count + 2 < parts.length && context.measureText(ends(count + 1)).width <= width)
      count++;
    if (shortened.size >= MOST_REMEMBERED) shortened.clear();
    shortened.set(key, (text = isolate(ends(count))));
  }
  return text;
}
