// A camera that orbits a target with z upward, and the gestures that move it.

import { add, basis, clamp, dot, fromRows, scaled } from "./math.js";
/** @import { Replay } from "./replay.js" */

/** The field of view is given for this shape of window. A narrower one keeps the same width in view. */
const FRAMED_ASPECT = 16 / 9;
/** Just short of straight down, where "up" would have no direction. */
const STEEPEST = Math.PI / 2 - 1e-3;
const RADIANS_PER_PIXEL = 0.006;
/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 5;

export class Camera {
  /** @param {Replay} replay */
  constructor(replay) {
    this.replay = replay;
    this.target = [0, 0, 0];
    this.distance = 1;
    this.azimuth = 0;
    this.elevation = 0;
    this.reset();
  }

  reset() {
    const { position, target } = this.replay.camera;
    const [x, y, z] = add(position, target, -1);
    this.target = target;
    this.distance = Math.hypot(x, y, z);
    this.azimuth = x === 0 && y === 0 ? -Math.PI / 2 : Math.atan2(y, x);
    this.elevation = clamp(Math.atan2(z, Math.hypot(x, y)), -STEEPEST, STEEPEST);
  }

  /** The unit vector from the target to the eye. */
  get back() {
    const level = Math.cos(this.elevation);
    return [level * Math.cos(this.azimuth), level * Math.sin(this.azimuth), Math.sin(this.elevation)];
  }

  get eye() {
    return add(this.target, this.back, this.distance);
  }

  /**
   * Half the height in view at unit distance.
   * @param {number} aspect
   */
  slope(aspect) {
    return Math.tan(this.replay.camera.fov / 2) * Math.max(1, FRAMED_ASPECT / aspect);
  }

  /**
   * Takes positions relative to the eye into clip space.
   * @param {number} aspect
   */
  projection(aspect) {
    const { back } = this;
    const { right, up } = basis(back);
    const slope = this.slope(aspect);
    const near = this.distance / 50;
    const far = Math.hypot(...this.eye) + 100 * this.replay.radius;
    return fromRows([
      [...scaled(right, 1 / (slope * aspect)), 0],
      [...scaled(up, 1 / slope), 0],
      [...scaled(back, (far + near) / (near - far)), (2 * far * near) / (near - far)],
      [...scaled(back, -1), 0],
    ]);
  }

  /** Takes positions into the sun's clip space. It closes in with the camera, so that shadows stay sharp. */
  sunView() {
    const { light, radius } = this.replay;
    const { right, up } = basis(light.sun);
    const isClose = 1.5 * this.distance < radius;
    const reach = isClose ? 1.5 * this.distance : 1.2 * radius;
    const centre = isClose ? this.target : [0, 0, 0];
    const matrix = fromRows([
      [...scaled(right, 1 / reach), -dot(right, centre) / reach],
      [...scaled(up, 1 / reach), -dot(up, centre) / reach],
      [...scaled(light.sun, -1 / (4 * radius)), 0],
      [0, 0, 0, 1],
    ]);
    return { matrix, reach };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  orbit(dx, dy) {
    this.azimuth -= dx * RADIANS_PER_PIXEL;
    this.elevation = clamp(this.elevation + dy * RADIANS_PER_PIXEL, -STEEPEST, STEEPEST);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   * @param {HTMLElement} view
   */
  pan(dx, dy, view) {
    const { right, up } = basis(this.back);
    const metresPerPixel = (2 * this.distance * this.slope(view.clientWidth / view.clientHeight)) / view.clientHeight;
    this.target = add(add(this.target, right, -dx * metresPerPixel), up, dy * metresPerPixel);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, this.replay.radius * 1e-4, this.replay.radius * 1e3);
  }
}

/**
 * Lets a mouse, a pen or fingers move the camera.
 * @param {HTMLElement} view
 * @param {Camera} camera
 * @param {{ moved: () => void, clicked: (x: number, y: number) => void }} on
 */
export function listenForGestures(view, camera, on) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const apart = (a, b) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));

  view.addEventListener("pointerdown", (event) => {
    view.setPointerCapture(event.pointerId);
    travelled = pointers.size === 0 ? 0 : Infinity;
    pointers.set(event.pointerId, event);
  });
  view.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    travelled += Math.hypot(dx, dy);
    if (other) {
      camera.zoom(apart(last, other) / apart(event, other));
      camera.pan(dx / 2, dy / 2, view);
    } else if (event.shiftKey || event.buttons > 1) camera.pan(dx, dy, view);
    else camera.orbit(dx, dy);
    on.moved();
  });
  view.addEventListener("pointerup", (event) => {
    const wasDown = pointers.delete(event.pointerId);
    if (wasDown && travelled < CLICK_SLOP && event.button === 0) on.clicked(event.offsetX, event.offsetY);
  });
  view.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  view.addEventListener("contextmenu", (event) => event.preventDefault());
  view.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    camera.zoom(Math.exp(clamp(pixels, -300, 300) / 700));
    on.moved();
  });
}
