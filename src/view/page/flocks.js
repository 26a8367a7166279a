// Flocks on the map: an outline round the members, the leader, the target and the routes.

/** @import { Point } from "page/history.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
/** @import { Pose } from "page/poses.js" */
import { colour } from "page/theme.js";

/** The corners of the polygon that stands for a circle round a member. */
const ROUND_CORNERS = 16;

/** The ring on a target, in cells, so that it shows round a body, and at least in screen pixels. */
const TARGET_RADIUS = 0.55;
const SMALLEST_TARGET = 7;

/**
 * The corners of the smallest convex shape round some points.
 * @param {Point[]} points
 */
function hull(points) {
  const half = (/** @type {Point[]} */ sorted) => {
    /** @type {Point[]} */
    const chain = [];
    for (const [x, y] of sorted) {
      while (chain.length > 1) {
        const [[ax, ay], [bx, by]] = chain.slice(-2);
        if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
        chain.pop();
      }
      chain.push([x, y]);
    }
    return chain;
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

/**
 * The members of each flock, by its id.
 * @param {View} view
 */
export function flockMembers({ history, poses, clock }) {
  const members = history.fields.has("flock") ? poses : [];
  const groups = Map.groupBy(members, ({ id }) => history.detail(id, "flock", clock.tick));
  groups.delete(undefined);
  return /** @type {Map<string, Pose[]>} */ (groups);
}

/** @param {Pose[]} members */
function outlineOf(members) {
  const room = 2 * members[0].radius;
  const round = (/** @type {Point} */ [x, y]) =>
    Array.from({ length: ROUND_CORNERS }, (_, step) => {
      const angle = (2 * Math.PI * step) / ROUND_CORNERS;
      return /** @type {Point} */ ([x + room * Math.cos(angle), y + room * Math.sin(angle)]);
    });
  return hull(hull(members.map(({ x, y }) => [x, y])).flatMap(round));
}

/**
 * The id of the flock whose outline holds a point of the world.
 * @param {View} view
 * @param {Point} point
 */
export function flockAt(view, [x, y]) {
  const holds = (/** @type {Point[]} */ outline) =>
    outline.every(([ax, ay], index) => {
      const [bx, by] = outline[(index + 1) % outline.length];
      return (bx - ax) * (y - ay) >= (by - ay) * (x - ax);
    });
  const flocks = view.overlays.has("flocks") ? [...flockMembers(view)] : [];
  return flocks.find(([, members]) => holds(outlineOf(members)))?.[0];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Labels} labels
 */
export function drawFlocks(context, view, labels) {
  const { history, camera, clock, selected } = view;
  for (const [id, members] of flockMembers(view)) {
    const detail = (/** @type {string} */ field) => history.detail(id, field, clock.tick);
    context.save();
    context.strokeStyle = context.fillStyle = colour("accent");
    context.globalAlpha = 0.55;
    context.lineWidth = 3;
    context.setLineDash([9, 8]);
    const [routes, target] = [detail("routes"), detail("target_at")];
    for (const route of Array.isArray(routes) ? routes : []) {
      camera.trace(context, route ?? []);
      context.stroke();
    }
    const outline = outlineOf(members);
    camera.trace(context, outline);
    context.setLineDash(id === selected ? [] : [4, 4]);
    context.lineWidth = id === selected ? 2.5 : 1;
    context.stroke();
    context.globalAlpha = id === selected ? 0.14 : 0.06;
    context.fill();

    context.setLineDash([]);
    context.globalAlpha = 1;
    context.lineWidth = 1.5;
    const leader = members.find((pose) => pose.id === detail("leader"));
    if (leader) {
      const reach = leader.radius * camera.scale * 1.5 + 3;
      drawDiamond(context, camera.toScreen(leader.x, leader.y), reach);
    }
    if (Array.isArray(target)) {
      const radius = Math.max(
        SMALLEST_TARGET,
        TARGET_RADIUS * history.info.cellSize * camera.scale,
      );
      drawTarget(context, camera.toScreen(target[0], target[1]), radius);
    }
    const [x, y] = outline
      .map((point) => camera.toScreen(...point))
      .reduce((highest, point) => (point[1] < highest[1] ? point : highest));
    labels.add(id, String(detail("state") ?? ""), x, [y - 12, y - 30, y + 12]);
    context.restore();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} centre
 * @param {number} reach
 */
function drawDiamond(context, [x, y], reach) {
  context.beginPath();
  context.moveTo(x + reach, y);
  context.lineTo(x, y + reach);
  context.lineTo(x - reach, y);
  context.lineTo(x, y - reach);
  context.closePath();
  context.stroke();
}

/**
 * A ring with a cross through it.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} centre
 * @param {number} radius
 */
function drawTarget(context, [x, y], radius) {
  const arm = 1.3 * radius;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.rect(x - arm, y, 2 * arm, 0);
  context.rect(x, y - arm, 0, 2 * arm);
  context.stroke();
}
