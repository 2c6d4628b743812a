// The sphere of normals. A normal and its opposite are one, so the near half shows them all.

import { listen } from "./orbit.js";
import { byId, css, onResize, readArray } from "./page.js";
import { across, cross, dot, scaled, turned } from "./vector.js";

/** @typedef {{axis: number[], polar_angle: number, meridian: number[], half_extent: number}} Ring */

/** Only the first rings are drawn, and the selected one: more would hide the normals. */
const MOST_RINGS = 40;
const RING_STEPS = 120;

/** @param {number[]} axis @param {number} polarAngle @returns {Ring} */
export function wholeRing(axis, polarAngle) {
  return { axis, polar_angle: polarAngle, meridian: across(axis), half_extent: Math.PI };
}

export class Sphere {
  canvas = /** @type {HTMLCanvasElement} */ (byId("sphere"));
  /** Asking for a canvas that is quick to read gets one in main memory, where many small dots are drawn fastest. */
  pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d", { willReadFrequently: true }));
  /** Four numbers each: a direction, and its row counted from 1, or else 0. */
  normals = new Int16Array(readArray("normals"));
  selected = -1;
  density = 1;
  pending = false;

  /** @param {import("./orbit.js").Orbit} orbit
   * @param {(Ring | null)[]} rings One for each row.
   * @param {(row: number) => import("./page.js").Colour} colour
   * @param {(row: number) => void} onPick */
  constructor(orbit, rings, colour, onPick) {
    this.orbit = orbit;
    this.rings = rings;
    this.colour = colour;
    orbit.listeners.push(() => this.invalidate());
    listen(this.canvas, { drag: (dx, dy) => orbit.drag(dx, dy), click: (x, y) => onPick(this.pick(x, y)) });
    onResize(this.canvas, (density) => {
      this.density = density;
      this.draw();
    });
  }

  /** @param {number} row */
  select(row) {
    this.selected = row;
    this.invalidate();
  }

  invalidate() {
    if (!this.pending) requestAnimationFrame(() => this.draw());
    this.pending = true;
  }

  radius() {
    return Math.max(1, Math.min(this.canvas.clientWidth, this.canvas.clientHeight) / 2 - 8);
  }

  /** The function from a direction to its place in CSS pixels from the middle, and its height towards the eye. */
  projection() {
    const [[right, up, back], radius] = [this.orbit.axes(), this.radius()];
    return (/** @type {number[]} */ direction) => [
      radius * dot(direction, right),
      -radius * dot(direction, up),
      dot(direction, back),
    ];
  }

  /** @param {(x: number, y: number, row: number) => void} visit */
  eachNormal(visit) {
    const [project, normals] = [this.projection(), this.normals];
    for (let i = 0; i < normals.length; i += 4) {
      const [x, y, height] = project([normals[i], normals[i + 1], normals[i + 2]]);
      const side = (height < 0 ? -1 : 1) / 32767;
      visit(x * side, y * side, normals[i + 3] - 1);
    }
  }

  /** The row of the normal nearest to a click, or -1. @param {number} x @param {number} y */
  pick(x, y) {
    let [nearest, least] = [-1, 10];
    this.eachNormal((nx, ny, row) => {
      const distance = Math.hypot(nx + this.canvas.clientWidth / 2 - x, ny + this.canvas.clientHeight / 2 - y);
      if (row >= 0 && distance < least) [nearest, least] = [row, distance];
    });
    return nearest;
  }

  draw() {
    const { pen, canvas, density, selected } = this;
    this.pending = false;
    pen.reset();
    pen.setTransform(density, 0, 0, density, canvas.width / 2, canvas.height / 2);
    this.drawGlobe();
    const size = Math.max(1.6, this.radius() / 130);
    const styles = new Map([[-1, "#98a2ad"]]);
    this.eachNormal((x, y, row) => {
      pen.globalAlpha = selected < 0 ? 0.55 : row === selected ? 0.9 : 0.08;
      pen.fillStyle = styles.get(row) ?? styles.set(row, css(this.colour(row))).get(row) ?? "";
      pen.fillRect(x - size / 2, y - size / 2, size, size);
    });
    this.rings.forEach((ring, row) => {
      if (!ring || (row >= MOST_RINGS && row !== selected)) return;
      pen.globalAlpha = selected < 0 || row === selected ? 1 : 0.15;
      pen.strokeStyle = css(/** @type {import("./page.js").Colour} */ (scaled(this.colour(row), 0.72)));
      pen.lineWidth = row === selected ? 2.2 : 1.2;
      this.drawRing(ring);
    });
  }

  drawGlobe() {
    const { pen } = this;
    const [radius, project] = [this.radius(), this.projection()];
    const light = pen.createRadialGradient(-radius / 3, -radius / 3, 0, 0, 0, radius);
    light.addColorStop(0, "#ffffff");
    light.addColorStop(1, "#eaeef3");
    Object.assign(pen, {
      fillStyle: light,
      strokeStyle: "#d3dae2",
      lineWidth: 0.8,
      font: "600 11px system-ui, sans-serif",
    });
    pen.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    for (let step = 1; step <= 6; step++) {
      const angle = (step * Math.PI) / 6;
      if (step <= 3) this.drawRing(wholeRing([0, 0, 1], angle));
      this.drawRing(wholeRing(turned([1, 0, 0], [0, 1, 0], angle), Math.PI / 2));
    }
    pen.fillStyle = "#5b6876";
    [..."xyz"].forEach((name, axis) => {
      const [x, y, height] = project([0, 1, 2].map((index) => Number(index === axis)));
      const side = height < 0 ? -1 : 1;
      pen.fillText(side < 0 ? `−${name}` : name, x * side + 7, y * side - 6);
    });
  }

  /** A plane's ring is a point, and is drawn as a small circle round it. @param {Ring} ring */
  drawRing({ axis, polar_angle, meridian, half_extent }) {
    const [pen, project, beside] = [this.pen, this.projection(), cross(axis, meridian)];
    const polar = polar_angle || 6 / this.radius();
    pen.beginPath();
    for (const side of [1, -1]) {
      let visible = false;
      for (let step = 0; step <= RING_STEPS; step++) {
        const spoke = turned(meridian, beside, half_extent * ((2 * step) / RING_STEPS - 1));
        const [x, y, height] = project(scaled(turned(axis, spoke, polar), side));
        if (visible && height >= 0) pen.lineTo(x, y);
        else pen.moveTo(x, y);
        visible = height >= 0;
      }
    }
    pen.stroke();
  }
}
