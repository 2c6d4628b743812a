// The panel beside the view: totals by kind, or all that is known of the selected shape.

import { chart } from "./chart.js";
import { capitalised, fixed, measured, percent, significant, whole } from "./format.js";
import { UNASSIGNED, css, element, swatch } from "./page.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** A bar of the histogram spans this many stored steps of deviation. */
const BAR_STEPS = 7;
/** Only so many other shapes of a family are listed. */
const MOST_KIN = 8;

/** @param {Scene} scene @returns {Node[]} */
export function overview({ data: { kinds, points, unit } }) {
  const line = (/** @type {string} */ tag, /** @type {(Node | string)[]} */ cells) =>
    element("tr", "", ...cells.map((cell, index) => element(tag, index ? "" : "words", cell)));
  const name = (/** @type {import("./page.js").Colour} */ colour, /** @type {string} */ text) =>
    element("span", "", swatch(colour), text);
  const found = kinds.filter((kind) => kind.shapes > 0);
  const rest = points - found.reduce((sum, kind) => sum + kind.points, 0);
  const lines = [
    line("th", ["Kind", "Shapes", "Points", unit ? `Area, ${unit}²` : "Area"]),
    ...found.map((kind) =>
      line("td", [
        name(kind.colour, capitalised(kind.kind)),
        whole(kind.shapes),
        percent(kind.points / points),
        significant(kind.area, 4),
      ]),
    ),
    line("td", [name(UNASSIGNED, "Unassigned"), "", percent(rest / points || 0), ""]),
  ];
  const hint =
    found.length > 0 ? "Click a shape in the view or the table for its measurements." : "No shapes were found.";
  return [element("h2", "", "What was found"), element("table", "totals", ...lines), element("p", "note", hint)];
}

/** @param {Scene} scene @param {number} row @param {import("./page.js").Colour} colour @returns {Node[]} */
export function details(scene, row, colour) {
  const { shapes, decimals, fine, data } = scene;
  const shape = shapes[row];
  const withUnit = (/** @type {string} */ text, unit = data.unit ?? "") => text && `${text} ${unit}`;
  const length = (/** @type {number | null} */ value, sigma = null) => withUnit(measured(value, sigma, decimals));
  const small = (/** @type {number} */ value) => withUnit(significant(value * fine.factor, 3), fine.unit);
  const vector = (/** @type {string} */ prefix, places = decimals) =>
    shape[`${prefix}x`] === null ? "" : [..."xyz"].map((axis) => fixed(shape[prefix + axis], places)).join(", ");
  const kin = (/** @type {string} */ family) => {
    const ids = shapes
      .filter((other) => other !== shape && shape[family] !== null && other[family] === shape[family])
      .map(({ id }) => id);
    return ids.slice(0, MOST_KIN).join(", ") + (ids.length > MOST_KIN ? ` and ${ids.length - MOST_KIN} more` : "");
  };
  const slope = Math.tan((shape.lean_deg * Math.PI) / 180);
  const fall = slope < 0.1 ? ` (${fixed(1000 * slope, 1)} ‰)` : "";
  const facts = {
    Diameter: length(shape.diameter, shape.sigma_diameter),
    "End diameters":
      shape.kind === "cone" && shape.end_diameter !== null
        ? `${fixed(shape.start_diameter, decimals)}, ${length(shape.end_diameter)}`
        : "",
    "Half angle": withUnit(measured(shape.half_angle_deg, shape.sigma_half_angle_deg, 2), "°").replace(" °", "°"),
    "Bend radius": length(shape.bend_radius, shape.sigma_bend_radius),
    [shape.width === null ? "Length" : "Size"]:
      shape.width === null ? length(shape.length) : `${fixed(shape.length, decimals)} × ${length(shape.width)}`,
    Area: withUnit(significant(shape.area, 4), data.unit ? `${data.unit}²` : ""),
    "Arc covered": fixed(shape.arc_deg, 0, "°"),
    [`Off ${shape.lean_from}`]:
      shape.lean_deg === null ? "" : `${measured(shape.lean_deg, shape.sigma_direction_deg, 2)}°${fall}`,
    "RMS, form error": `${significant(shape.rms * fine.factor, 3)}, ${small(shape.form_error)}`,
    [{ plane: "Point", cone: "Apex" }[String(shape.kind)] ?? "Centre"]: vector(""),
    [shape.kind === "plane" ? "Normal" : "Axis"]: vector("direction_", 4),
    Start: vector("start_"),
    End: vector("end_"),
    "Parallel to": kin("parallel_family"),
    "Coplanar with": kin("coplanar_family"),
    "Coaxial with": kin("coaxial_family"),
  };
  const known = Object.entries(facts).filter(([, text]) => text);
  return [
    element(
      "h2",
      "",
      swatch(colour),
      `${capitalised(shape.kind)} ${shape.id}`,
      element("small", "", `${whole(shape.points)} points`),
    ),
    element("dl", "", ...known.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)])),
    ...histogram(scene, row, css(colour)),
  ];
}

/** Of the deviations of a shape's shown points, if it has any. @param {Scene} scene @param {number} row @param {string} colour */
function histogram({ points, deviations, shapes, data, fine }, row, colour) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  deviations.forEach((deviation, index) => {
    const bar = Math.round(deviation / BAR_STEPS);
    if (points[4 * index + 3] === row + 1) counts.set(bar, (counts.get(bar) ?? 0) + 1);
  });
  const step = (BAR_STEPS / data.steps_per_rms) * shapes[row].rms * fine.factor;
  if (counts.size < 2) return [];
  const bars = [...counts].map(([bar, count]) => /** @type {[number, number]} */ ([bar * step, count]));
  const title = `Deviation from the surface${fine.unit && `, ${fine.unit}`}`;
  return [chart([{ points: bars, colour, style: "bars", width: 0.88 * step }], { x: title, y: "", size: [310, 96] })];
}
