// The map: terrain, overlays, bodies and their labels.

/** @import { Point, Pose } from "page/film.js" */
/** @import { View } from "page/main.js" */
import { byId, freshPen, make } from "page/dom.js";
import { Labels } from "page/labels.js";
import { drawOverlays } from "page/overlays.js";
import { Terrain } from "page/terrain.js";
import { colour, drawBody, lookOf, themeVersion } from "page/theme.js";

/** With more bodies than this on the screen, they are stamped from ready-made pictures. */
const MOST_DRAWN = 200;

/** With more than this, only the player and the selected body are labelled. */
const MOST_LABELLED = 30;

/** The directions in which a stamp can face. */
const HEADINGS = 16;

/** In screen pixels: the radius below which a body would vanish, and the reach of a click. */
const SMALLEST = 1.5;
const CLICK_REACH = 8;

export class Scene {
  canvas = byId("map", HTMLCanvasElement);
  terrain = new Terrain();
  /** @type {Map<number, HTMLCanvasElement>} */
  stamps = new Map();
  stamped = "";

  /** @param {View} view */
  draw(view) {
    const { film, camera, clock } = view;
    const pen = freshPen(this.canvas, camera.width, camera.height);
    pen.save();
    pen.resetTransform();
    pen.drawImage(this.terrain.picture(film, camera, clock.tick), 0, 0);
    pen.restore();

    const visible = view.poses.filter((pose) => camera.shows(pose));
    const labels = new Labels();
    drawOverlays(pen, view, visible, labels);
    const ratio = devicePixelRatio;
    const stamped = [camera.scale, themeVersion, ratio].join();
    if (stamped !== this.stamped) this.stamps.clear();
    this.stamped = stamped;
    pen.save();
    if (visible.length > MOST_DRAWN) pen.resetTransform();
    for (const pose of visible) {
      const [x, y] = camera.toScreen(pose.x, pose.y);
      const radius = Math.max(SMALLEST, pose.radius * camera.scale);
      pen.globalAlpha = view.singledOut === undefined || view.singledOut === pose.state ? 1 : 0.15;
      if (visible.length <= MOST_DRAWN) {
        drawBody(pen, pose.state, x, y, radius, pose.angle);
      } else {
        const stamp = this.stamp(pose, radius);
        const half = stamp.width / 2;
        pen.drawImage(stamp, Math.round(x * ratio - half), Math.round(y * ratio - half));
      }
    }
    pen.restore();
    annotate(pen, view, visible, labels);
    labels.draw(pen);
  }

  /**
   * @param {Pose} pose
   * @param {number} radius On the screen.
   */
  stamp({ state, angle }, radius) {
    const heading = Math.round((angle / (2 * Math.PI)) * HEADINGS) % HEADINGS;
    const key =
      ((state ? lookOf(state) + 1 : 0) * 2 ** 20 + Math.round(radius * 4)) * HEADINGS + heading;
    let stamp = this.stamps.get(key);
    if (!stamp) {
      this.stamps.set(key, (stamp = make("canvas", "")));
      const half = Math.ceil(radius * 1.5);
      const pen = freshPen(stamp, 2 * half, 2 * half);
      drawBody(pen, state, half, half, radius, (heading / HEADINGS) * 2 * Math.PI);
    }
    return stamp;
  }
}

/**
 * Rings the selected body, and labels those that have room.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Pose[]} visible
 * @param {Labels} labels
 */
function annotate(pen, { film, clock, camera, selected, overlays }, visible, labels) {
  const rank = (/** @type {Pose} */ { id }) => (id === selected ? 2 : Number(id === "player"));
  // A flock's one label stands for its members, whom labels of their own would cover.
  const alone = (/** @type {Pose} */ { id }) =>
    !overlays.has("flocks") || !film.detail(id, "flock", clock.tick);
  const named = visible.filter(
    (pose) => rank(pose) || (visible.length <= MOST_LABELLED && alone(pose)),
  );
  for (const pose of named.toSorted((a, b) => rank(b) - rank(a))) {
    const [x, y] = camera.toScreen(pose.x, pose.y);
    const reach = pose.radius * camera.scale * 1.5 + 3;
    if (pose.id === selected) {
      pen.beginPath();
      pen.arc(x, y, reach, 0, 2 * Math.PI);
      [pen.strokeStyle, pen.lineWidth] = [colour("text"), 1.5];
      pen.stroke();
    }
    if (overlays.has("labels"))
      labels.add(pose.id, pose.state, x, [y - reach - 10, y + reach + 10]);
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
