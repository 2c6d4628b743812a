// The 3D view: its camera, and what it shows.

import { roundDown, significant } from "./format.js";
import { listen } from "./orbit.js";
import { byId, onResize } from "./page.js";
import { Renderer } from "./renderer.js";
import { dot, plus, scaled } from "./vector.js";

/** The focal length over half the view's height: a field of 28°. */
const FOCAL = 4;
/** While frames take more milliseconds than this, a moving view draws only its first points. */
const SLOW_FRAME = 60;
const FEW_POINTS = 60_000;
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
  slow = false;
  pending = false;
  refinement = 0;

  /** @param {WebGL2RenderingContext} gl @param {import("./scene.js").Scene} scene @param {import("./orbit.js").Orbit} orbit
   * @param {(row: number) => number[]} colour @param {(row: number) => void} onPick */
  constructor(gl, scene, orbit, colour, onPick) {
    this.canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    this.renderer = new Renderer(gl, scene);
    this.scene = scene;
    this.orbit = orbit;
    this.colour = colour;
    this.walls = scene.outerWalls();
    this.fit(scene.sample, 0.002);
    this.show.cutaway = this.shapesInSight(true) > REVEALED * this.shapesInSight(false);

    orbit.listeners.push(() => this.invalidate(true));
    listen(this.canvas, {
      drag: (dx, dy, sideways) => (sideways ? this.pan(-dx, -dy) : orbit.drag(dx, dy)),
      click: (x, y) => onPick(this.pick(x, y)),
      zoom: (factor, x, y) => this.zoom(factor, x, y),
    });
    onResize(this.canvas, (density) => {
      this.density = density;
      this.draw(false);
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
      const [high, low] = [1, -1].map((side) => quantile((place) => side * dot(place, axis) + slope * dot(place, back), 1 - strays));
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
    this.invalidate(true);
  }

  /** Keeps the place under the pointer where it is. @param {number} factor @param {number} x @param {number} y */
  zoom(factor, x, y) {
    const distance = Math.max(1e-3, Math.min(30, this.distance * factor));
    const share = 1 - distance / this.distance;
    this.pan(share * (x - this.canvas.clientWidth / 2), share * (y - this.canvas.clientHeight / 2));
    this.distance = distance;
  }

  /** Gives the shapes their colours, and the view to draw them in. @param {number} most Points.
   * @returns {import("./renderer.js").View} */
  prepare(most) {
    const { scene, show, selected } = this;
    const [axes, zenith] = [this.orbit.axes(), this.orbit.zenith];
    const eye = plus(this.target, axes[2], this.distance);
    this.renderer.paint((row) => {
      if (row < 0) return show.unassigned ? [150, 156, 163] : null;
      const outward = show.cutaway && row !== selected && this.walls.get(row);
      return outward && dot(plus(eye, scene.shapes[row].origin, -1), outward) > 0 ? null : this.colour(row);
    });
    const heights = scene.sample.map((place) => dot(place, zenith));
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    const points = show.points ? Math.min(most, scene.points.length / 4) : 0;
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
      pointSize: [(spacing * FOCAL * this.canvas.height) / 2, (show.surfaces && !this.deviationRange ? 1.2 : 1.8) * this.density],
      surfaces: show.surfaces,
      deviationRange: this.deviationRange / scene.data.frame.side,
      selected,
    };
  }

  /** @param {boolean} moving */
  invalidate(moving = false) {
    if (!this.pending) requestAnimationFrame(() => this.draw(moving && this.slow));
    this.pending = true;
  }

  /** @param {boolean} rough */
  draw(rough) {
    const started = performance.now();
    this.pending = false;
    clearTimeout(this.refinement);
    this.renderer.draw(this.prepare(rough ? FEW_POINTS : Infinity), this.canvas.width, this.canvas.height);
    if (rough) this.refinement = setTimeout(() => this.invalidate(), 250);
    else requestAnimationFrame(() => requestAnimationFrame(() => (this.slow = performance.now() - started > 2 * SLOW_FRAME)));

    const pixel = this.pixel() * this.scene.data.frame.side;
    const length = roundDown(140 * pixel);
    byId("scale").style.width = `${length / pixel}px`;
    byId("scale").textContent = `${significant(length, 1)} ${this.scene.data.unit ?? ""}`;
  }

  /** The row that shows nearest to a place on the canvas, or -1. @param {number} x @param {number} y */
  pick(x, y) {
    const { width, height } = this.canvas;
    const side = 2 * PICK_RADIUS + 1;
    const [left, bottom] = [x * this.density, height - y * this.density].map((middle) => Math.round(middle) - PICK_RADIUS);
    const rows = this.renderer.rowsIn(this.prepare(Infinity), width, height, [left, bottom, side, side]);
    const off = (/** @type {number} */ index) => Math.hypot((index % side) - PICK_RADIUS, Math.floor(index / side) - PICK_RADIUS);
    const hits = [...rows.keys()].filter((index) => rows[index] >= 0).sort((a, b) => off(a) - off(b));
    return rows[hits[0]] ?? -1;
  }

  /** How many surfaces show in a small picture. @param {boolean} cutaway */
  shapesInSight(cutaway) {
    const [width, height] = [160, 100];
    this.show.cutaway = cutaway;
    const pixels = new Map();
    for (const row of this.renderer.rowsIn(this.prepare(0), width, height, [0, 0, width, height])) {
      pixels.set(row, (pixels.get(row) ?? 0) + 1);
    }
    return [...pixels].filter(([row, count]) => row >= 0 && count >= 8).length;
  }
}
