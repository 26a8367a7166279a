// Cones of sight, cut off by whatever blocks it.

/** @import { RunHistory, Point } from "page/history.js" */
/** @import { View } from "page/main.js" */

/**
 * @typedef {[range: number, degrees: number]} Cone
 * @typedef {{ x: number, y: number, angle: number }} Eye
 */

/** Radians between the rays that find a cone's edge. */
const RAY_STEP = Math.PI / 150;

/** The cones of more eyes than this have fewer rays each, down to a part of the usual number. */
const MOST_SHARP = 24;
const COARSEST = 5;

/**
 * How far sight reaches along a ray, crossing one cell's border at a time.
 * @param {RunHistory} history
 * @param {Eye} eye
 * @param {number} angle
 * @param {number} range
 * @param {number} tick
 * @returns {Point}
 */
function castRay(history, eye, angle, range, tick) {
  const { origin, cellSize } = history.info;
  const [from, along] = [
    [eye.x, eye.y],
    [Math.cos(angle), Math.sin(angle)],
  ];
  const cell = history.cellAt(eye.x, eye.y);
  const toBorder = (/** @type {number} */ axis) => {
    const border = origin[axis] + (cell[axis] + Number(along[axis] > 0)) * cellSize;
    return along[axis] ? (border - from[axis]) / along[axis] : Infinity;
  };
  let gone = 0;
  for (let isClear = true; gone < range && isClear;) {
    const axis = toBorder(0) < toBorder(1) ? 0 : 1;
    gone = Math.min(toBorder(axis), range);
    cell[axis] += Math.sign(along[axis]);
    isClear = history.tile(cell[0], cell[1], tick)?.opaque === false;
  }
  return [eye.x + along[0] * gone, eye.y + along[1] * gone];
}

/**
 * Fills what any of the eyes sees, as one shape for each cone.
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Eye[]} eyes
 * @param {Cone[]} cones
 * @param {boolean} isSelected
 */
export function drawCones(context, { history, camera, clock }, eyes, cones, isSelected) {
  const step = RAY_STEP * Math.min(Math.ceil(eyes.length / MOST_SHARP), COARSEST);
  const diagonal = Math.hypot(history.info.width, history.info.height) * history.info.cellSize;
  for (const [range, degrees] of cones) {
    const width = (Math.min(degrees, 360) * Math.PI) / 180;
    const rays = Math.max(1, Math.ceil(width / step));
    context.beginPath();
    for (const eye of eyes) {
      const edge = Array.from({ length: rays + 1 }, (_, ray) =>
        castRay(history, eye, eye.angle + width * (ray / rays - 0.5), range, clock.tick),
      );
      if (degrees < 360) edge.push([eye.x, eye.y]);
      context.moveTo(...camera.toScreen(...edge[edge.length - 1]));
      for (const point of edge) context.lineTo(...camera.toScreen(...point));
    }
    const isNarrow = degrees < 360 && eyes.length === 1;
    // A few looks that reach all round and everywhere would otherwise tint the whole map.
    const isEndless = range > diagonal;
    const strength = isSelected ? 1.5 : isNarrow ? 1 : isEndless ? 0.2 : 0.5;
    context.globalAlpha = 0.11 * strength;
    context.fill();
    // The edges of many cones would hide what is inside them.
    context.globalAlpha = 0.3 * strength;
    if (eyes.length === 1) context.stroke();
  }
}
