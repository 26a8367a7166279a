// Clicking, dragging, scrolling and pinching on the map.

/** @import { Point } from "page/history.js" */
/** @import { View } from "page/main.js" */
import { unproject } from "page/camera.js";

/** A press that moves fewer screen pixels than this is a click. */
const CLICK_SLOP = 4;

/** Screen pixels of scrolling that zoom by a factor of e, and those in a line of it. */
const WHEEL_PIXELS = 500;
const LINE_PIXELS = 30;

/**
 * The middle of one finger or two, and how far apart they are.
 * @param {Map<number, Point>} pointers
 */
function grip(pointers) {
  const [[ax, ay], [bx, by] = [ax, ay]] = pointers.values();
  return { x: (ax + bx) / 2, y: (ay + by) / 2, spread: Math.hypot(ax - bx, ay - by) };
}

/**
 * @param {HTMLElement} surface
 * @param {View} view
 */
export function listenForGestures(surface, view) {
  const { camera } = view;
  /** @type {Map<number, Point>} Where each was when it last moved the camera. */
  const pointers = new Map();
  let isClick = false;
  surface.addEventListener("pointerdown", ({ button, pointerId, offsetX, offsetY }) => {
    if (button !== 0) return;
    surface.setPointerCapture(pointerId);
    isClick = pointers.set(pointerId, [offsetX, offsetY]).size === 1;
  });
  surface.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
    const from = pointers.get(pointerId);
    if (!from || (isClick && Math.hypot(offsetX - from[0], offsetY - from[1]) < CLICK_SLOP)) return;
    isClick = false;
    const before = grip(pointers);
    const after = grip(pointers.set(pointerId, [offsetX, offsetY]));
    const [dx, dy] = unproject(camera.info, after.x - before.x, after.y - before.y);
    camera.moveTo(camera.x - dx / camera.scale, camera.y - dy / camera.scale);
    if (before.spread && after.spread) camera.zoom(after.spread / before.spread, after.x, after.y);
    view.followsSelection &&= pointers.size > 1;
    view.redraw();
  });
  surface.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    if (pointers.delete(pointerId) && isClick) view.click(camera.toWorld(offsetX, offsetY));
  });
  surface.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
    camera.zoom(Math.exp(-pixels / WHEEL_PIXELS), event.offsetX, event.offsetY);
    view.redraw();
  });
}
