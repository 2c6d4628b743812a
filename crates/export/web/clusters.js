// The report of clusters of normals.

import { chart } from "./chart.js";
import { capitalised, fixed, percent, whole, withDecimals } from "./format.js";
import { Orbit } from "./orbit.js";
import { byId, css, element, readJson, rowColour, showHeader, swatch } from "./page.js";
import { Sphere } from "./sphere.js";
import { Table, numbers } from "./table.js";

/** @typedef {Record<string, any>} Cluster As in the JSON file. */
/** @typedef {import("./chart.js").Series} Series */

/** @type {{summary: Record<string, any> & {clusters: Cluster[], description_lengths: (number | null)[]},
 *   rings: import("./sphere.js").Ring[], traces: Record<string, number[]>[]}} */
const { summary, rings, traces } = readJson("data");
const { clusters, posterior } = summary;
const [LINE, CHOSEN] = ["#8fb0d6", "#1f5fa8"];
const degrees = (/** @type {number} */ radians) => (radians * 180) / Math.PI;

/** @type {import("./table.js").Column<Cluster>[]} */
const columns = [
  {
    title: "Cluster",
    words: true,
    key: ({ id }) => id,
    show: ({ id }) => element("span", "", swatch(rowColour(id)), String(id)),
  },
  { title: "Kind", words: true, key: ({ kind }) => kind, show: ({ kind }) => capitalised(kind) },
  numbers("Weight", "", ({ weight }) => weight, percent),
  ...[..."ABC"].map((title, index) => numbers(title, "", ({ axis }) => axis[index], withDecimals(3))),
  numbers("D", "", ({ offset }) => offset, withDecimals(3)),
  numbers("±", "°", ({ interval }) => interval?.axis_deg, withDecimals(2)),
  numbers("Scatter", "°", ({ sigma }) => degrees(sigma), withDecimals(1)),
  numbers("Dip", "°", ({ dip_deg }) => dip_deg, withDecimals(1)),
  numbers("Towards", "°", ({ dip_direction_deg }) => dip_direction_deg, withDecimals(0)),
  numbers("Half angle", "°", ({ half_angle_deg }) => half_angle_deg, withDecimals(1)),
  numbers("Arc", "°", ({ arc_deg }) => arc_deg, withDecimals(0)),
];

/** @param {string} title @param {string} remark @param {Series[]} series @param {Omit<import("./chart.js").Axes, "size">} axes */
function addChart(title, remark, series, axes) {
  if (series.every(({ points }) => points.length === 0)) return;
  const drawn = chart(series, { ...axes, wholeX: true, size: posterior ? [390, 180] : [780, 400] });
  byId("charts").append(element("section", "card", element("h2", "", title, element("small", "", remark)), drawn));
}

/** Each value with its index, but for the missing ones. @param {(number | null)[]} values @returns {[number, number][]} */
function indexed(values) {
  return values.flatMap((value, index) => (value === null ? [] : [[index, value]]));
}

function addCharts() {
  const isChosen = (/** @type {[number, number]} */ [count]) => count === clusters.length;
  const curve = indexed(summary.description_lengths);
  /** @type {Series[]} */
  const lengths = [
    { points: curve, colour: LINE, style: "line" },
    { points: curve, colour: LINE, style: "dots" },
    { points: curve.filter(isChosen), colour: CHOSEN, style: "dots" },
  ];
  addChart("Description length", "lower is better", lengths, { x: "Clusters", y: "nats" });
  if (!posterior) return;
  const counts = indexed(posterior.counts.slice(0, posterior.counts.findLastIndex(Boolean) + 3));
  /** @type {Series[]} */
  const bars = [
    { points: counts, colour: LINE, style: "bars", width: 0.7 },
    { points: counts.filter(isChosen), colour: CHOSEN, style: "bars", width: 0.7 },
  ];
  addChart("Posterior", "of the number of clusters", bars, { x: "Clusters", y: "Probability" });
  /** @type {(name: string) => Series[]} */
  const lines = (name) =>
    traces.map((trace, chain) => ({ points: indexed(trace[name]), colour: css(rowColour(chain)), style: "line" }));
  addChart("Trace of the likelihood", `R̂ ${fixed(posterior.r_hat, 2)}`, lines("log_likelihood"), {
    x: "Sweep",
    y: "Log likelihood",
  });
  addChart("Trace of the clusters", "a line for each chain", lines("clusters"), {
    x: "Sweep",
    y: "Clusters",
    wholeY: true,
  });
}

/** @param {number} row -1 for none. */
function select(row) {
  table.select(row);
  sphere.select(row);
}

/** @type {[string, string][]} */
const figures = [
  [whole(summary.normals), "normals"],
  [whole(clusters.length), clusters.length === 1 ? "cluster" : "clusters"],
  [percent(summary.background), "background"],
  [fixed(summary.mean_arc_error && degrees(summary.mean_arc_error), 2, "°"), "mean arc error"],
  [summary.method.toUpperCase(), "method"],
];
showHeader(
  "clusters of normals",
  figures.filter(([value]) => value),
);
byId("notes").textContent = posterior ? "± holds 95% of the sampler's draws of an axis." : "";
const table = new Table(clusters, columns, select);
const sphere = new Sphere(new Orbit(), rings, rowColour, select);
addCharts();
addEventListener("keydown", ({ key }) => key === "Escape" && select(-1));
