// The map: terrain, overlays, bodies and their labels.

/** @import { Point } from "page/history.js" */
/** @import { View } from "page/main.js" */
/** @import { Pose } from "page/poses.js" */
import { byId, resetCanvas, make } from "page/dom.js";
import { drawGhosts } from "page/ghosts.js";
import { Labels } from "page/labels.js";
import { drawOverlays } from "page/overlays.js";
import { isOnShow } from "page/remarks.js";
import { Terrain } from "page/terrain.js";
import { SMALLEST, colour, drawBody, styleIndexOf, themeVersion } from "page/theme.js";

/** With more bodies than this on the screen, they are stamped from ready-made pictures. */
const MOST_DRAWN = 200;

/** With more than this, only the player and the selected body are labelled. */
const MOST_LABELLED = 30;

/** The directions in which a stamp can face. */
const HEADINGS = 16;

/** In screen pixels: the reach of a click. */
const CLICK_REACH = 8;

export class Scene {
  canvas = byId("map", HTMLCanvasElement);
  terrain = new Terrain();
  /** @type {Map<number, HTMLCanvasElement>} */
  stamps = new Map();
  stamped = "";

  /** @param {View} view */
  draw(view) {
    const { camera } = view;
    const context = resetCanvas(this.canvas, camera.width, camera.height);
    context.save();
    context.resetTransform();
    context.drawImage(this.terrain.picture(view), 0, 0);
    context.restore();

    const visible = view.poses.filter((pose) => camera.shows(pose));
    const labels = new Labels(context);
    if (view.overlays.has("labels")) labelBodies(view, visible, labels);
    drawOverlays(context, view, visible, labels);
    if (view.overlays.has("ghosts")) drawGhosts(context, view, labels);
    const ratio = devicePixelRatio;
    const stamped = [camera.scale, themeVersion, ratio].join();
    if (stamped !== this.stamped) this.stamps.clear();
    this.stamped = stamped;
    context.save();
    if (visible.length > MOST_DRAWN) context.resetTransform();
    for (const pose of visible) {
      const [x, y] = camera.toScreen(pose.x, pose.y);
      const radius = Math.max(SMALLEST, pose.radius * camera.scale);
      context.globalAlpha =
        view.highlightedState === undefined || view.highlightedState === pose.state ? 1 : 0.15;
      if (visible.length <= MOST_DRAWN) {
        drawBody(context, pose.state, x, y, radius, camera.heading(pose.angle));
      } else {
        const stamp = this.stamp(pose.state, camera.heading(pose.angle), radius);
        const half = stamp.width / 2;
        context.drawImage(stamp, Math.round(x * ratio - half), Math.round(y * ratio - half));
      }
    }
    context.restore();
    ringSelection(context, view, visible);
    labels.draw();
  }

  /**
   * @param {string} state
   * @param {number} angle On the screen.
   * @param {number} radius On the screen.
   */
  stamp(state, angle, radius) {
    const heading = Math.round((angle / (2 * Math.PI)) * HEADINGS) % HEADINGS;
    const key =
      ((state ? styleIndexOf(state) + 1 : 0) * 2 ** 20 + Math.round(radius * 4)) * HEADINGS +
      heading;
    let stamp = this.stamps.get(key);
    if (!stamp) {
      this.stamps.set(key, (stamp = make("canvas", "")));
      const half = Math.ceil(radius * 1.5);
      const context = resetCanvas(stamp, 2 * half, 2 * half);
      drawBody(context, state, half, half, radius, (heading / HEADINGS) * 2 * Math.PI);
    }
    return stamp;
  }
}

/**
 * The radius on the screen of the ring that a body has when it is selected.
 * @param {View} view
 * @param {Pose} pose
 */
const ringRadius = ({ camera }, { radius }) => radius * camera.scale * 1.5 + 3;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 * @param {Pose[]} visible
 */
function ringSelection(context, view, visible) {
  const pose = visible.find(({ id }) => id === view.selected);
  if (!pose) return;
  const isMarked = view.history.remarks.some((it) => it.who === pose.id && isOnShow(view, it));
  context.beginPath();
  context.arc(...view.camera.toScreen(pose.x, pose.y), ringRadius(view, pose), 0, 2 * Math.PI);
  context.strokeStyle = colour(isMarked ? "danger" : "text");
  context.lineWidth = isMarked ? 3 : 1.5;
  context.stroke();
}

/**
 * Labels those that have room, the selected body and the player first.
 * @param {View} view
 * @param {Pose[]} visible
 * @param {Labels} labels
 */
function labelBodies(view, visible, labels) {
  const { history, clock, camera, selected, overlays } = view;
  const rank = (/** @type {Pose} */ { id }) => (id === selected ? 2 : Number(id === "player"));
  // A flock's one label stands for its members, whom labels of their own would cover.
  const alone = (/** @type {Pose} */ { id }) =>
    !overlays.has("flocks") || !history.detail(id, "flock", clock.tick);
  const named = visible.filter(
    (pose) => rank(pose) || (visible.length <= MOST_LABELLED && alone(pose)),
  );
  for (const pose of named.toSorted((a, b) => rank(b) - rank(a))) {
    labels.addBeside(pose.id, pose.state, camera.toScreen(pose.x, pose.y), ringRadius(view, pose));
  }
}

/**
 * The body nearest to a point of the world, if a click there means it.
 * @param {View} view
 * @param {Point} point
 */
export function bodyAt({ poses, camera }, [x, y]) {
  let [found, nearest] = [/** @type {Pose | undefined} */ (undefined), Infinity];
  for (const pose of poses) {
    const distance = Math.hypot(pose.x - x, pose.y - y);
    const reach = Math.max(pose.radius * 1.25, CLICK_REACH / camera.scale);
    if (distance <= reach && distance < nearest) [found, nearest] = [pose, distance];
  }
  return found;
}
