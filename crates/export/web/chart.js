// Small charts of lines or bars, in SVG.

import { decimalsFor, fixed, roundDown, whole } from "./format.js";

/** @typedef {object} Series
 * @property {[number, number][]} points
 * @property {string} colour
 * @property {"line" | "dots" | "bars"} style
 * @property {number} [width] Of a bar, along x. */

/** @typedef {{x: string, y: string, size: [number, number], wholeX?: boolean, wholeY?: boolean}} Axes
 * Without a title for y, that axis is left out. */

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} text @returns {SVGElement} */
function graphic(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** Maps values to pixels, and gives round values to label.
 * @param {number[]} values @param {number} from @param {number} to @param {boolean} integers */
function scale(values, from, to, integers) {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = most > least ? 0.04 * (most - least) : 1;
  const [low, high] = [least - margin, most + margin];
  const step = Math.max(roundDown((high - low) / 3), integers ? 1 : 0);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return {
    place: (/** @type {number} */ value) => from + ((value - low) / (high - low)) * (to - from),
    label: (/** @type {number} */ value) =>
      step >= 1 ? whole(value).replace("-", "−") : fixed(value, decimalsFor(step, 1)),
    ticks,
  };
}

/** @param {Series[]} series At least one point in all. @param {Axes} axes @returns {SVGElement} */
export function chart(series, { x: xTitle, y: yTitle, size: [width, height], wholeX = false, wholeY = false }) {
  const [left, bottom] = [yTitle ? 58 : 8, height - 32];
  const xs = series.flatMap(({ points, width: bar = 0 }) => points.flatMap(([x]) => [x - bar / 2, x + bar / 2]));
  const ys = series.flatMap(({ points, style }) => points.flatMap(([, y]) => (style === "bars" ? [0, y] : [y])));
  const [x, y] = [scale(xs, left, width - 8, wholeX), scale(ys, bottom, yTitle ? 22 : 2, wholeY)];
  const svg = graphic("svg", {
    viewBox: `0 0 ${width} ${height}`,
    class: "chart",
    role: "img",
    "aria-label": `${yTitle} by ${xTitle}`,
  });
  for (const tick of yTitle ? y.ticks : []) {
    svg.append(graphic("line", { x1: left, x2: width - 8, y1: y.place(tick), y2: y.place(tick) }));
    svg.append(graphic("text", { x: left - 6, y: y.place(tick) + 4, "text-anchor": "end" }, y.label(tick)));
  }
  svg.append(
    ...x.ticks.map((tick) =>
      graphic("text", { x: x.place(tick), y: bottom + 13, "text-anchor": "middle" }, x.label(tick)),
    ),
  );
  svg.append(graphic("text", { x: (left + width) / 2, y: height - 4, "text-anchor": "middle" }, xTitle));
  svg.append(graphic("text", { x: 0, y: 11 }, yTitle));
  for (const { points, colour, style, width: bar = 0 } of series) {
    const placed = points.map(([u, v]) => [x.place(u), y.place(v)]);
    const wide = x.place(bar) - x.place(0);
    if (style === "line") svg.append(graphic("polyline", { points: placed.join(" "), stroke: colour }));
    for (const [cx, cy] of style === "line" ? [] : placed) {
      const box = { x: cx - wide / 2, y: cy, width: wide, height: y.place(0) - cy, fill: colour };
      svg.append(style === "bars" ? graphic("rect", box) : graphic("circle", { cx, cy, r: 4.5, fill: colour }));
    }
  }
  return svg;
}
