// What NPCs intend and perceive, drawn under the bodies.

/** @import { Point } from "page/history.js" */
/** @import { PathPoint } from "page/kept.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
/** @import { Pose } from "page/poses.js" */
/** @import { Cone } from "page/sight.js" */
import { drawFlocks, flockMembers } from "page/flocks.js";
import { holds, pathAhead } from "page/kept.js";
import { drawPlaces } from "page/places.js";
import { drawCones } from "page/sight.js";
import { FONT, colour, stateColour, strokeHalo } from "page/theme.js";

/** @typedef {{ what: string | Point, has: string | Point }} Claim What it has is "waiting" at first. */

/** With more bodies than this on the screen, only the selected one has the overlay. */
const MOST = { paths: 250, waypoints: 60, sight: 24, claims: 60 };

/** A flock with more members than this has only its leader's cones. */
const MOST_EYES = 250;

/** In screen pixels: half the side of the square on a claimed place. */
const CLAIM_REACH = 8;

/** @type {Record<string, number[] | undefined>} How each segment of a path is drawn, unless solid. */
const DASHES = { jump: [5, 5], fall: [1, 4], link: [0, 8] };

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
  if (overlays.has("flocks")) drawFlocks(context, view, labels);
  if (overlays.has("places")) drawPlaces(context, view, labels.layer());
  for (const [id, members] of flockMembers(view)) drawForFlock(context, view, id, members, visible);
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
 * A flock's own looks and waypoints, under the same limits as a body's.
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {string} id
 * @param {Pose[]} members
 * @param {Pose[]} visible
 */
function drawForFlock(context, view, id, members, visible) {
  const isSelected = id === view.selected;
  const detail = (/** @type {string} */ field) => view.history.detail(id, field, view.clock.tick);
  const drawn = (/** @type {keyof typeof MOST} */ overlay, field = String(overlay)) => {
    const isOn = view.overlays.has(overlay) && (isSelected || visible.length <= MOST[overlay]);
    const items = detail(field);
    return isOn && Array.isArray(items) ? items : [];
  };
  const [own, shared] = [drawn("sight"), drawn("sight", "member_sight")];
  context.save();
  context.strokeStyle = context.fillStyle = colour("accent");
  const centre = own.length ? view.positionOf(id) : undefined;
  if (centre) drawCones(context, view, [{ x: centre[0], y: centre[1], angle: 0 }], own, isSelected);
  const eyes = members.filter((it) => members.length <= MOST_EYES || it.id === detail("leader"));
  drawCones(context, view, eyes, shared, isSelected);
  drawWaypoints(context, view, members[0], drawn("waypoints"));
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 * @param {Cone[]} cones
 */
function drawSight(context, view, pose, cones) {
  drawCones(context, view, [pose], cones, pose.id === view.selected);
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
    if (view.scenery) strokeHalo(context, context.lineWidth);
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
