// The map's named places and areas, and the links between places.

/** @import { NamedPlace, Point } from "page/history.js" */
/** @import { Labels } from "page/labels.js" */
/** @import { View } from "page/main.js" */
import { colour } from "page/theme.js";

/** With more places or links than this on the screen, they have no labels. */
const MOST_LABELLED = 60;

/** In screen pixels. */
const DOT = 2.5;
const LINK_END = 5;

/** From a place to the middle of its label, in screen pixels. It clears a waypoint's number. */
const LABEL_DROP = 16;

/** How far a link bows out from the straight line, in parts of its length. */
const BOW = 0.15;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Labels} labels A layer of their own, since they go under the bodies.
 */
export function drawPlaces(context, view, labels) {
  const { history, camera } = view;
  const isInView = (/** @type {Point} */ [x, y]) => camera.shows({ x, y, radius: 0 });
  context.save();
  context.strokeStyle = context.fillStyle = colour("place");
  for (const place of history.info.places) drawPlace(context, view, place);
  const named = history.info.places.filter(({ at }) => isInView(at));
  for (const { name, at } of named.length <= MOST_LABELLED ? named : []) {
    const [x, y] = camera.toScreen(...at);
    labels.add("", name, x, [y + LABEL_DROP, y - LABEL_DROP]);
  }

  const links = /** @type {{ from: Point, to: Point, both_ways: boolean, kind?: string }[]} */ (
    history.detail("world", "links", view.clock.tick) ?? []
  );
  const shown = Array.isArray(links) ? links.filter((it) => [it.from, it.to].some(isInView)) : [];
  context.strokeStyle = context.fillStyle = colour("link");
  for (const { from, to, both_ways: bothWays, kind } of shown) {
    const [[ax, ay], [bx, by]] = [camera.toScreen(...from), camera.toScreen(...to)];
    const [x, y] = [(ax + bx) / 2 + (by - ay) * BOW, (ay + by) / 2 - (bx - ax) * BOW];
    context.setLineDash([3, 4]);
    context.stroke(new Path2D(`M${ax} ${ay}Q${x} ${y} ${bx} ${by}`));
    drawLinkEnd(context, [ax, ay], bothWays ? Math.atan2(ay - y, ax - x) : undefined);
    drawLinkEnd(context, [bx, by], Math.atan2(by - y, bx - x));
    if (kind && shown.length <= MOST_LABELLED) {
      labels.add("", kind, (ax + bx + 2 * x) / 4, [(ay + by + 2 * y) / 4]);
    }
  }
  labels.draw();
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {NamedPlace} place
 */
function drawPlace(context, { camera }, { at, area, route }) {
  context.setLineDash([2, 3]);
  for (const [left, top, right, bottom] of area) {
    // prettier-ignore
    camera.trace(context, [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]);
    context.stroke();
  }
  camera.trace(context, route);
  context.stroke();
  if (area.length) return;
  context.beginPath();
  context.arc(...camera.toScreen(...at), DOT, 0, 2 * Math.PI);
  context.fill();
}

/**
 * An arrowhead where a link comes out, and a dot where it is only entered.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} end On the screen.
 * @param {number} [angle]
 */
function drawLinkEnd(context, [x, y], angle) {
  context.beginPath();
  if (angle === undefined) context.arc(x, y, LINK_END * 0.7, 0, 2 * Math.PI);
  for (const turn of angle === undefined ? [] : [angle, angle + 2.4, angle - 2.4]) {
    context.lineTo(x + Math.cos(turn) * LINK_END * 1.3, y + Math.sin(turn) * LINK_END * 1.3);
  }
  context.fill();
}
