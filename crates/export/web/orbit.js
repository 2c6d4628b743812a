// The direction from which a scene is seen, and the gestures that change it.

import { across, cross, turned } from "./vector.js";

/** @typedef {import("./vector.js").Vector} Vector */

/** Radians for each pixel of a drag. */
const TURN_RATE = 0.007;
/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_SLOP = 4;

export class Orbit {
  /** @type {Vector} */
  zenith = [0, 0, 1];
  azimuth = -1.05;
  elevation = 0.55;
  /** @type {(() => void)[]} */
  listeners = [];

  /** The directions to the right, up, and towards the eye. @returns {Vector[]} */
  axes() {
    const east = across(this.zenith);
    const level = turned(east, cross(this.zenith, east), this.azimuth);
    const [right, back] = [cross(this.zenith, level), turned(level, this.zenith, this.elevation)];
    return [right, cross(back, right), back];
  }

  /** @param {number} azimuth @param {number} elevation */
  turnTo(azimuth, elevation) {
    this.azimuth = azimuth;
    this.elevation = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, elevation));
    for (const listener of this.listeners) listener();
  }

  /** @param {number} dx @param {number} dy In pixels. */
  drag(dx, dy) {
    this.turnTo(this.azimuth - dx * TURN_RATE, this.elevation + dy * TURN_RATE);
  }
}

/** @typedef {object} Gestures
 * @property {(dx: number, dy: number, sideways: boolean) => void} drag Sideways with shift, two fingers or another button.
 * @property {(x: number, y: number) => void} click
 * @property {(factor: number, x: number, y: number) => void} [zoom] */

/** @param {HTMLCanvasElement} canvas @param {Gestures} gestures */
export function listen(canvas, { drag, click, zoom }) {
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travel = 0;
  canvas.addEventListener("pointerdown", (event) => {
    travel = pointers.size > 0 ? Infinity : 0;
    pointers.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(event.pointerId, event);
    travel += Math.hypot(dx, dy);
    if (other) {
      const gap = (/** @type {PointerEvent} */ from) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      zoom?.(gap(last) / gap(event), event.offsetX, event.offsetY);
      drag(dx / 2, dy / 2, true);
    } else {
      drag(dx, dy, event.shiftKey || event.buttons > 1);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travel < CLICK_SLOP && event.button === 0)
      click(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  if (!zoom) return;
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event.offsetX, event.offsetY);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
