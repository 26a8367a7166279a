// What NPCs intend and perceive, drawn under the bodies.

/** @import { RunHistory, Point } from "page/history.js" */
/** @import { PathPoint } from "page/kept.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
/** @import { Pose } from "page/poses.js" */
import { drawFlocks } from "page/flocks.js";
import { holds, pathAhead } from "page/kept.js";
import { drawPlaces } from "page/places.js";
import { FONT, colour, stateColour } from "page/theme.js";

/** @typedef {{ what: string | Point, has: string | Point }} Claim What it has is "waiting" at first. */

/** With more bodies than this on the screen, only the selected one has the overlay. */
const MOST = { paths: 250, waypoints: 60, sight: 24, claims: 60 };

/** In screen pixels: half the side of the square on a claimed place. */
const CLAIM_REACH = 8;

/** @type {Record<string, number[] | undefined>} How each segment of a path is drawn, unless solid. */
const DASHES = { jump: [5, 5], fall: [1, 4], link: [0, 8] };

/** Radians between the rays that find a sight cone's edge. */
const RAY_STEP = Math.PI / 150;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose[]} visible
 * @param {Labels} labels
 */
export function drawOverlays(context, view, visible, labels) {
  const { history, overlays, clock } = view;
  const painters = /** @type {const} */ ([
    ["sight", drawSight],
    ["paths", drawPath],
    ["waypoints", drawWaypoints],
    ["claims", drawClaims],
  ]);
  context.lineCap = context.lineJoin = "round";
  if (overlays.has("places")) drawPlaces(context, view);
  if (overlays.has("flocks")) drawFlocks(context, view, labels);
  for (const [name, draw] of painters) {
    if (!overlays.has(name)) continue;
    const all = visible.length <= MOST[name];
    for (const pose of all ? visible : view.poses.filter(({ id }) => id === view.selected)) {
      const detail = history.detail(pose.id, name, clock.tick);
      if (!Array.isArray(detail) || !detail.length) continue;
      context.save();
      context.strokeStyle = context.fillStyle = stateColour(pose.state);
      draw(context, view, pose, detail);
      context.restore();
    }
  }
}

/**
 * How far sight reaches along a ray, crossing one cell's border at a time.
 * @param {RunHistory} history
 * @param {Pose} eye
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
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 * @param {number[][]} cones
 */
function drawSight(context, view, pose, cones) {
  for (const cone of cones) drawCone(context, view, pose, cone);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 * @param {number[]} cone Its range, and its width in degrees.
 */
function drawCone(context, view, pose, [range, degrees]) {
  const width = (Math.min(degrees, 360) * Math.PI) / 180;
  const rays = Math.max(1, Math.ceil(width / RAY_STEP));
  const edge = Array.from({ length: rays + 1 }, (_, ray) =>
    castRay(view.history, pose, pose.angle + width * (ray / rays - 0.5), range, view.clock.tick),
  );
  view.camera.trace(context, degrees < 360 ? [[pose.x, pose.y], ...edge] : edge);
  context.closePath();
  const strength = pose.id === view.selected ? 1.5 : degrees < 360 ? 1 : 0.4;
  context.globalAlpha = 0.11 * strength;
  context.fill();
  context.globalAlpha = 0.3 * strength;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} _pose
 * @param {Point[]} waypoints
 */
function drawWaypoints(context, view, _pose, waypoints) {
  context.strokeStyle = colour("quiet");
  context.globalAlpha = 0.55;
  context.setLineDash([1, 5]);
  view.camera.trace(context, waypoints);
  context.stroke();
  context.setLineDash([]);
  context.font = `600 9px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  waypoints.forEach((point, index) => {
    const [x, y] = view.camera.toScreen(...point);
    context.beginPath();
    context.roundRect(x - 7, y - 7, 14, 14, 4);
    context.globalAlpha = 1;
    context.fillStyle = colour("floor");
    context.fill();
    context.stroke();
    context.fillStyle = colour("quiet");
    context.fillText(String(index + 1), x, y + 0.5);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 */
function drawPath(context, view, pose) {
  const path = pathAhead(view.history, pose, view.clock.tick);
  if (!path.length) return;
  const selected = pose.id === view.selected;
  context.globalAlpha = selected ? 1 : 0.55;
  context.lineWidth = selected ? 2 : 1.25;
  const dot = (/** @type {PathPoint} */ [x, y], /** @type {number} */ size) => {
    context.beginPath();
    context.arc(...view.camera.toScreen(x, y), size * context.lineWidth, 0, 2 * Math.PI);
    context.fill();
  };
  /** @type {PathPoint[]} The segment so far, from its start. */
  let points = [[pose.x, pose.y]];
  path.forEach((point, index) => {
    const [, , kind = "walk"] = point;
    points.push(point);
    if (index + 1 < path.length && (path[index + 1][2] ?? "walk") === kind) return;
    context.setLineDash(DASHES[kind] ?? []);
    view.camera.trace(
      context,
      points.map(([x, y]) => [x, y]),
    );
    context.stroke();
    dot(point, index + 1 < path.length ? 1.25 : 1.75);
    points = [point];
  });
}

/**
 * A line to each thing that the body holds, with a square on it. Both are dotted while it waits.
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 * @param {Claim[]} claims
 */
function drawClaims(context, { history, poses, camera, clock }, pose, claims) {
  if (!holds(history, pose.id, "claims", clock.tick)) return;
  context.lineWidth = 1.5;
  for (const { what, has } of claims) {
    const seat = has === "waiting" ? what : has;
    const body = poses.find(({ id }) => id === seat);
    const place = history.info.places.find(
      ({ name }) => name === seat || `${seat}`.endsWith(`/${name}`),
    );
    /** @type {Point | undefined} */
    const at = Array.isArray(seat) ? seat : body ? [body.x, body.y] : place?.at;
    if (!at) continue;
    const [x, y] = camera.toScreen(...at);
    const reach = Math.max(CLAIM_REACH, pose.radius * camera.scale * 1.3);
    context.setLineDash(has === "waiting" ? [1, 4] : []);
    context.globalAlpha = 0.35;
    camera.trace(context, [[pose.x, pose.y], at]);
    context.stroke();
    context.globalAlpha = 1;
    context.strokeRect(x - reach, y - reach, 2 * reach, 2 * reach);
  }
}
