// The shapes, points and meshes of a report. Places are in the unit cube of its frame.

import { decimalsFor } from "./format.js";
import { readArray, readJson } from "./page.js";
import { dot, plus } from "./vector.js";

/** @typedef {import("./vector.js").Vector} Vector */
/** @typedef {{kind: string, colour: import("./page.js").Colour, shapes: number, points: number, area: number}} Kind */
/** @typedef {Record<string, any> & {origin: Vector, axis: Vector, bend: number}} Shape The columns of the CSV table, and its form. */

/** Enough points to judge the layout of the scene by. */
const LAYOUT_SAMPLE = 3000;
/** Only this many of the largest shapes can be outer walls. */
const WALL_CANDIDATES = 60;
/** An outer wall has at least this share of the other points on one side. */
const INSIDE = 0.93;

export class Scene {
  /** Four numbers each: a place, and a row counted from 1, or else 0. */
  points = new Uint16Array(readArray("points"));
  vertices = new Uint16Array(readArray("vertices"));
  /** Each point's deviation from its shape, or its shade if it has none. */
  deviations = new Int8Array(readArray("deviations"));

  constructor() {
    /** @type {{points: number, unit: string | null, crs: string | null, model_bytes: number, steps_per_rms: number,
     *   frame: {corner: Vector, side: number}, kinds: Kind[], columns: string[], rows: unknown[][], forms: Shape[]}} */
    this.data = readJson("data");
    const { columns, rows, forms, unit } = this.data;
    this.shapes = forms;
    rows.forEach((row, index) => columns.forEach((name, column) => (forms[index][name] = row[column])));
    this.indices = decodeTriangles(new Uint8Array(readArray("triangles")));

    const sampled = this.points.length > 0 ? this.points : this.vertices;
    const stride = 4 * Math.ceil(sampled.length / 4 / LAYOUT_SAMPLE);
    this.sample = Array.from({ length: sampled.length / stride || 0 }, (_, index) => placeAt(sampled, index * stride));

    const explained = forms.reduce((sum, shape) => sum + shape.points, 0);
    this.rms = Math.sqrt(forms.reduce((sum, shape) => sum + shape.points * shape.rms ** 2, 0) / explained) || 0;
    /** Deviations are shown in millimetres where lengths are in metres. */
    this.fine = unit === "m" ? { unit: "mm", factor: 1000 } : { unit: unit ?? "", factor: 1 };
    /** Lengths are shown to about the noise. */
    this.decimals = decimalsFor(Math.max(this.rms, 1e-6 * this.data.frame.side), 1);
  }

  /** @param {Shape} shape @returns {number} */
  kindIndex(shape) {
    return this.data.kinds.findIndex(({ kind }) => kind === shape.kind);
  }

  /** The corners of a shape's mesh. @param {number} row @returns {Vector[]} */
  corners(row) {
    const places = [];
    for (let i = 0; i < this.vertices.length; i += 4)
      if (this.vertices[i + 3] === row + 1) places.push(placeAt(this.vertices, i));
    return places;
  }

  /** The planes that have the rest of the scene on one side, each with its outward normal. @returns {Map<number, Vector>} */
  outerWalls() {
    const walls = new Map();
    this.shapes.slice(0, WALL_CANDIDATES).forEach(({ kind, origin, axis, rms }, row) => {
      if (kind !== "plane") return;
      const heights = this.sample.map((place) => dot(plus(place, origin, -1), axis));
      const off = heights.filter((height) => Math.abs(height) > (4 * rms) / this.data.frame.side + 0.01);
      const above = off.filter((height) => height > 0).length / off.length;
      if (Math.max(above, 1 - above) >= INSIDE) walls.set(row, plus([0, 0, 0], axis, above > 0.5 ? -1 : 1));
    });
    return walls;
  }

  /** Up is z, but for a depth camera's scan: that lies in a narrow cone about z, with its tip at the origin. @returns {Vector} */
  zenith() {
    const { corner, side } = this.data.frame;
    const places = this.sample.map((place) => plus(corner, place, side));
    const depths = places.map(([, , z]) => Math.abs(z));
    const deep = Math.min(...depths) < 0.9 * Math.max(...depths);
    const ahead = [1, -1].find((sign) => places.every(([x, y, z]) => Math.hypot(x, y) < sign * z));
    return ahead && deep && !this.data.crs ? [0, -ahead, 0] : [0, 0, 1];
  }
}

/** @param {Uint16Array} vertices @param {number} at @returns {Vector} */
function placeAt(vertices, at) {
  return [vertices[at] / 65535, vertices[at + 1] / 65535, vertices[at + 2] / 65535];
}

/** The vertices of the triangles, and of the edges of the outlines. The code is described where it is written.
 * @param {Uint8Array} bytes @returns {{triangles: Uint32Array, outline: Uint32Array}} */
function decodeTriangles(bytes) {
  const [corners, starts] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  let [unused, code, shift] = [0, 0, 0];
  for (const byte of bytes) {
    code |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte & 0x80) continue;
    if (code & 1) starts.push(corners.length);
    corners.push(code >> 1 ? unused - (code >> 1) : unused++);
    code = shift = 0;
  }
  const edges = starts.flatMap((start) => [corners[start], corners[start % 3 === 2 ? start - 2 : start + 1]]);
  return { triangles: Uint32Array.from(corners), outline: Uint32Array.from(edges) };
}
