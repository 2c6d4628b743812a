// The 3D view: its camera, and what it shows.

import { roundDown, significant } from "./format.js";
import { listen } from "./orbit.js";
import { UNASSIGNED, byId, onResize } from "./page.js";
import { Renderer } from "./renderer.js";
import { dot, plus, scaled } from "./vector.js";

/** The focal length over half the view's height: a field of 28°. */
const FOCAL = 4;
/** Points are added to the picture a batch a frame. Batches grow or shrink so that a frame takes about this many ms. */
const FRAME_TIME = 60;
const LEAST_BATCH = 20_000;
/** The whole scene is fitted but for this share of its points on each side. */
export const STRAYS = 0.001;
/** A click picks what lies within this many pixels. */
const PICK_RADIUS = 3;
/** The near walls start hidden if that shows this many times as many shapes. */
const REVEALED = 1.6;

export class Viewer {
  /** The place that the camera turns about, and how far from it the camera is. */
  target = [0.5, 0.5, 0.5];
  distance = 3;
  show = { points: true, unassigned: true, surfaces: true, cutaway: false };
  /** The share of the scene's height that is shown. */
  level = 1;
  deviationRange = 0;
  selected = -1;
  density = 1;
  batch = LEAST_BATCH;
  /** The request for the next frame. */
  request = 0;

  /** @param {WebGL2RenderingContext} gl @param {import("./scene.js").Scene} scene @param {import("./orbit.js").Orbit} orbit
   * @param {(row: number) => number[]} colour @param {(row: number) => void} onPick */
  constructor(gl, scene, orbit, colour, onPick) {
    this.canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    this.renderer = new Renderer(gl, scene);
    this.scene = scene;
    this.orbit = orbit;
    this.colour = colour;
    this.walls = scene.outerWalls();
    this.fit(scene.sample, STRAYS);
    this.show.cutaway = this.walls.size > 1 && this.shapesInSight(true) > REVEALED * this.shapesInSight(false);

    orbit.listeners.push(() => this.invalidate());
    listen(this.canvas, {
      drag: (dx, dy, sideways) => (sideways ? this.pan(-dx, -dy) : orbit.drag(dx, dy)),
      click: (x, y) => onPick(this.pick(x, y)),
      zoom: (factor, x, y) => this.zoom(factor, x, y),
    });
    onResize(this.canvas, (density) => {
      this.density = density;
      this.draw();
    });
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.renderer = new Renderer(gl, scene);
      this.invalidate();
    });
  }

  /** Fills the view with places, but for a share of strays on each side. @param {number[][]} places @param {number} strays */
  fit(places, strays = 0) {
    if (places.length === 0) return;
    const quantile = (/** @type {(place: number[]) => number} */ value, /** @type {number} */ share) =>
      Float64Array.from(places, value).sort()[Math.round(share * (places.length - 1))];
    const [right, up, back] = this.orbit.axes();
    const wide = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    // Along one axis: the middle of the view and the eye's depth, at which two opposite edges of the field touch the places.
    const between = (/** @type {number[]} */ axis, /** @type {number} */ slope) => {
      const [high, low] = [1, -1].map((side) =>
        quantile((place) => side * dot(place, axis) + slope * dot(place, back), 1 - strays),
      );
      return [(high - low) / 2, (high + low) / 2 / slope];
    };
    const [[x, eyeForWidth], [y, eyeForHeight]] = [between(right, (0.92 * wide) / FOCAL), between(up, 0.86 / FOCAL)];
    const depth = quantile((place) => dot(place, back), 0.5);
    this.target = plus(plus(scaled(right, x), up, y), back, depth);
    this.distance = Math.max(eyeForWidth - depth, eyeForHeight - depth, 1e-3);
  }

  /** The length of a CSS pixel at the target. */
  pixel() {
    return (2 * this.distance) / FOCAL / this.canvas.clientHeight;
  }

  /** @param {number} dx @param {number} dy In CSS pixels. */
  pan(dx, dy) {
    const [right, up] = this.orbit.axes();
    this.target = plus(plus(this.target, right, dx * this.pixel()), up, -dy * this.pixel());
    this.invalidate();
  }

  /** Keeps the place under the pointer where it is. @param {number} factor @param {number} x @param {number} y */
  zoom(factor, x, y) {
    const distance = Math.max(1e-3, Math.min(30, this.distance * factor));
    const share = 1 - distance / this.distance;
    this.pan(share * (x - this.canvas.clientWidth / 2), share * (y - this.canvas.clientHeight / 2));
    this.distance = distance;
  }

  /** Gives the shapes their colours, and the view to draw them in. @param {boolean} withPoints
   * @returns {import("./renderer.js").View} */
  prepare(withPoints) {
    const { scene, show, selected } = this;
    const [axes, zenith] = [this.orbit.axes(), this.orbit.zenith];
    const eye = plus(this.target, axes[2], this.distance);
    this.renderer.paint((row) => {
      if (row < 0) return show.unassigned ? UNASSIGNED : null;
      const outward = show.cutaway && row !== selected && this.walls.get(row);
      return outward && dot(plus(eye, scene.shapes[row].origin, -1), outward) > 0 ? null : this.colour(row);
    });
    const heights = scene.sample.map((place) => dot(place, zenith));
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    const points = show.points && withPoints ? scene.points.length / 4 : 0;
    // Points that stand alone must cover the surface. Over a surface they leave it in sight.
    const spacing = (show.surfaces && !this.deviationRange ? 0.3 : 0.7) / Math.sqrt(Math.max(points, 1));
    return {
      axes,
      eye,
      focal: FOCAL,
      near: this.distance / 50,
      far: this.distance + 4,
      cut: [...zenith, this.level < 1 ? low + this.level * (high - low) : 9],
      points,
      pointSize: [
        (spacing * FOCAL * this.canvas.height) / 2,
        (show.surfaces && !this.deviationRange ? 1.2 : 1.8) * this.density,
      ],
      surfaces: show.surfaces,
      deviationRange: this.deviationRange / scene.data.frame.side,
      selected,
    };
  }

  invalidate() {
    this.canvas.ariaBusy = "true";
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const view = this.prepare(true);
    this.renderer.begin(view, this.canvas.width, this.canvas.height);
    this.addPoints(0, view.points);
    const pixel = this.pixel() * this.scene.data.frame.side;
    const length = roundDown(140 * pixel);
    byId("scale").style.width = `${length / pixel}px`;
    byId("scale").textContent = `${significant(length, 1)} ${this.scene.data.unit ?? ""}`;
  }

  /** Draws a batch, and sees to the rest. @param {number} first @param {number} end */
  addPoints(first, end) {
    const [count, started] = [Math.min(this.batch, end - first), performance.now()];
    this.renderer.drawPoints(first, count);
    this.renderer.finish();
    const rate = count / Math.max(1, performance.now() - started);
    if (count >= LEAST_BATCH) this.batch = Math.max(LEAST_BATCH, Math.round(rate * FRAME_TIME));
    this.canvas.ariaBusy = String(first + count < end);
    cancelAnimationFrame(this.request);
    if (first + count < end) this.request = requestAnimationFrame(() => this.addPoints(first + count, end));
  }

  /** The row that shows nearest to a place on the canvas, or -1. @param {number} x @param {number} y */
  pick(x, y) {
    const { width, height } = this.canvas;
    const side = 2 * PICK_RADIUS + 1;
    const [left, bottom] = [x * this.density, height - y * this.density].map(
      (middle) => Math.round(middle) - PICK_RADIUS,
    );
    const view = this.prepare(true);
    const rows = this.renderer.rowsIn(view, width, height, [left, bottom, side, side]);
    this.invalidate();
    const off = (/** @type {number} */ index) =>
      Math.hypot((index % side) - PICK_RADIUS, Math.floor(index / side) - PICK_RADIUS);
    const hits = [...rows.keys()].filter((index) => rows[index] >= 0).sort((a, b) => off(a) - off(b));
    return rows[hits[0]] ?? -1;
  }

  /** How many surfaces show in a small picture. @param {boolean} cutaway */
  shapesInSight(cutaway) {
    const [width, height] = [160, 100];
    this.show.cutaway = cutaway;
    const pixels = new Map();
    for (const row of this.renderer.rowsIn(this.prepare(false), width, height, [0, 0, width, height])) {
      pixels.set(row, (pixels.get(row) ?? 0) + 1);
    }
    return [...pixels].filter(([row, count]) => row >= 0 && count >= 8).length;
  }
}
