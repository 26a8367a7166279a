// The bodies of an earlier run on the map, as dashed rings.

/** @import { Point } from "page/history.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
/** @import { Pose } from "page/poses.js" */
import { clockText } from "page/dom.js";
import { latest } from "page/lists.js";
import { SMALLEST, colour, drawBody, stateColour } from "page/theme.js";

/** In cells: the radius of a snapshot's ghost whose body is not in this run. */
const UNKNOWN_RADIUS = 0.3;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Labels} labels
 */
export function drawGhosts(context, view, labels) {
  const { history, poses, camera, clock } = view;
  const { ghosts, snapshotGhosts, info } = history;
  if (!ghosts && !snapshotGhosts.size) return;
  const present = new Map(poses.map((pose) => [pose.id, pose]));
  context.save();
  for (const ghost of ghosts && clock.tick <= ghosts.last ? ghosts.poses(clock.tick) : []) {
    const now = present.get(ghost.id);
    const isAlike = now?.x === ghost.x && now.y === ghost.y && now.state === ghost.state;
    if (!isAlike && camera.shows(ghost)) drawGhost(context, view, ghost, now);
  }
  // A snapshot has no track, so its ghost waits at the next place that it gives.
  for (const [id, { states, until, places }] of snapshotGhosts) {
    const place = places.find(([tick]) => tick >= Math.floor(clock.tick));
    if (!place) continue;
    const [tick, [x, y]] = place;
    const now = present.get(id);
    const radius = now?.radius ?? UNKNOWN_RADIUS * info.cellSize;
    if (!camera.shows({ x, y, radius })) continue;
    const state = tick <= until ? latest(states, tick)?.[1] : undefined;
    drawGhost(context, view, { x, y, radius, state }, now);
    if (!view.overlays.has("labels")) continue;
    const when = `was here at ${clockText(tick / info.tickRate)}`;
    labels.addBeside(id, when, camera.toScreen(x, y), radius * camera.scale + 4);
  }
  context.restore();
}

/**
 * One ghost, with a line to where its body is in this run. It is hollow if its heading is unknown.
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {{ x: number, y: number, radius: number, state?: string, angle?: number }} ghost
 * @param {Pose | undefined} now
 */
function drawGhost(context, { camera }, { state, angle, ...ghost }, now) {
  const [x, y] = camera.toScreen(ghost.x, ghost.y);
  const radius = Math.max(SMALLEST, ghost.radius * camera.scale);
  context.globalAlpha = 0.35;
  context.setLineDash([]);
  if (angle !== undefined) drawBody(context, state ?? "", x, y, radius, camera.heading(angle));
  context.strokeStyle = state === undefined ? colour("quiet") : stateColour(state);
  context.lineWidth = 1.5;
  context.globalAlpha = 0.8;
  context.setLineDash([3, 3]);
  const ends = now ? [now, ghost] : [];
  camera.trace(
    context,
    ends.map(({ x, y }) => /** @type {Point} */ ([x, y])),
  );
  context.moveTo(x + radius + 2, y);
  context.arc(x, y, radius + 2, 0, 2 * Math.PI);
  context.stroke();
}
