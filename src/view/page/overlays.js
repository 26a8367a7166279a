// What NPCs intend and perceive, drawn under the bodies.

/** @import { RunHistory, Point, Pose } from "page/history.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
import { pathAhead } from "page/kept.js";
import { blocksSight } from "page/terrain.js";
import { FONT, colour, stateColour } from "page/theme.js";

/** With more bodies than this on the screen, only the selected one has the overlay. */
const MOST = { paths: 250, waypoints: 60, sight: 24 };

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
  ]);
  context.lineCap = context.lineJoin = "round";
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
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Point[]} points
 */
function trace(context, { camera }, points) {
  context.beginPath();
  for (const point of points) context.lineTo(...camera.toScreen(...point));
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
  for (let symbol = "."; gone < range && symbol !== " " && !blocksSight(symbol);) {
    const axis = toBorder(0) < toBorder(1) ? 0 : 1;
    gone = Math.min(toBorder(axis), range);
    cell[axis] += Math.sign(along[axis]);
    symbol = history.symbol(cell[0], cell[1], tick);
  }
  return [eye.x + along[0] * gone, eye.y + along[1] * gone];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose} pose
 * @param {number[]} sight Its range, and its width in degrees.
 */
function drawSight(context, view, pose, [range, degrees]) {
  const width = (Math.min(degrees, 360) * Math.PI) / 180;
  const rays = Math.max(1, Math.ceil(width / RAY_STEP));
  const edge = Array.from({ length: rays + 1 }, (_, ray) =>
    castRay(view.history, pose, pose.angle + width * (ray / rays - 0.5), range, view.clock.tick),
  );
  trace(context, view, degrees < 360 ? [[pose.x, pose.y], ...edge] : edge);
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
  trace(context, view, waypoints);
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
  trace(context, view, [[pose.x, pose.y], ...path]);
  context.stroke();
  context.beginPath();
  context.arc(
    ...view.camera.toScreen(...path[path.length - 1]),
    1.75 * context.lineWidth,
    0,
    2 * Math.PI,
  );
  context.fill();
}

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
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Labels} labels
 */
function drawFlocks(context, view, labels) {
  const { history, camera, clock } = view;
  const members = Map.groupBy(view.poses, ({ id }) => history.detail(id, "flock", clock.tick));
  for (const [id, poses] of members) {
    if (typeof id !== "string") continue;
    const [state, leaderId, routes] = ["state", "leader", "routes"].map((field) =>
      history.detail(id, field, clock.tick),
    );
    context.save();
    context.strokeStyle = context.fillStyle = colour("accent");
    context.globalAlpha = 0.55;
    context.lineWidth = 3;
    context.setLineDash([9, 8]);
    for (const route of Array.isArray(routes) ? routes : []) {
      trace(context, view, route ?? []);
      context.stroke();
    }
    context.setLineDash([4, 4]);
    const room = 2 * poses[0].radius;
    const corners = hull(poses.map(({ x, y }) => [x, y]));
    const outline = hull(
      corners.flatMap(([x, y]) =>
        Array.from(
          { length: 16 },
          (_, step) =>
            /** @type {Point} */ ([
              x + room * Math.cos((step * Math.PI) / 8),
              y + room * Math.sin((step * Math.PI) / 8),
            ]),
        ),
      ),
    );
    trace(context, view, outline);
    context.lineWidth = 1;
    context.stroke();
    context.globalAlpha = 0.06;
    context.fill();
    context.setLineDash([]);
    context.globalAlpha = 1;
    context.lineWidth = 1.5;
    for (const leader of poses.filter((pose) => pose.id === leaderId)) {
      const [x, y] = camera.toScreen(leader.x, leader.y);
      const reach = leader.radius * camera.scale * 1.5 + 3;
      context.beginPath();
      for (const [u, v] of [
        [1, 0],
        [0, 1],
        [-1, 0],
        [0, -1],
      ])
        context.lineTo(x + u * reach, y + v * reach);
      context.closePath();
      context.stroke();
    }
    const [x, y] = outline
      .map((point) => camera.toScreen(...point))
      .reduce((highest, point) => (point[1] < highest[1] ? point : highest));
    labels.add(id, String(state ?? ""), x, [y - 12]);
    context.restore();
  }
}
