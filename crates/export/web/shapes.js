// The report of a model: joins the view, the sphere, the panel and the table by one selection.

import { details, overview } from "./details.js";
import { capitalised, fixed, percent, roundDown, significant, whole, withDecimals } from "./format.js";
import { Orbit } from "./orbit.js";
import { byId, css, element, rowColour, showHeader, swatch } from "./page.js";
import { Scene } from "./scene.js";
import { DEVIATION_COLOURS } from "./shaders.js";
import { Sphere, wholeRing } from "./sphere.js";
import { Table, numbers } from "./table.js";
import { STRAYS, Viewer } from "./viewer.js";

/** @typedef {import("./scene.js").Shape} Shape */

const scene = new Scene();
const orbit = new Orbit();
const { data, shapes, fine, decimals } = scene;
const control = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
const deviationRange = roundDown(4 * scene.rms) || 1e-6 * data.frame.side;
let colouring = "shape";

/** @param {number} row @returns {import("./page.js").Colour} */
function colourOf(row) {
  return colouring === "kind" ? data.kinds[scene.kindIndex(shapes[row])].colour : rowColour(row);
}

function describeScan() {
  const count = data.kinds.reduce((sum, kind) => sum + kind.shapes, 0);
  const explained = data.kinds.reduce((sum, kind) => sum + kind.points, 0);
  /** @type {[string, string][]} */
  const figures = [
    [whole(data.points), "points"],
    [whole(count), count === 1 ? "shape" : "shapes"],
    [percent(explained / data.points || 0), "of points explained"],
    [`${significant(scene.rms * fine.factor, 2)} ${fine.unit}`, "RMS deviation"],
    [`${whole((12 * data.points) / data.model_bytes)} ×`, "smaller than the scan"],
  ];
  showHeader("fitted shapes", figures.slice(0, count > 0 ? undefined : 2));
  const shown = scene.points.length / 4;
  const notes = [
    data.unit ? `Lengths are in ${data.unit}, unless marked.` : "The scan states no unit: lengths are in its own.",
    data.crs ? `Reference system: ${data.crs.match(/"([^"]*)"/)?.[1] ?? data.crs}.` : "",
    shown > 0 && shown < data.points ? `The view shows ${whole(shown)} of the points; the figures use them all.` : "",
    count > shapes.length ? `Only the ${whole(shapes.length)} largest shapes are shown.` : "",
  ];
  byId("notes").textContent = notes.join(" ");
}

/** A level plane or a plumb axis dips nowhere. @param {Record<string, any>} shape @returns {number | null} */
function bearing({ kind, lean_from, lean_deg, sigma_direction_deg, dip_direction_deg }) {
  const upright = ["cylinder", "cone"].includes(kind) === (lean_from === "plumb");
  return upright && lean_deg <= 2 * sigma_direction_deg + 0.0005 ? null : dip_direction_deg;
}

/** @returns {import("./table.js").Column<Shape>[]} */
function columns() {
  /** @type {(title: string, name: string, unit: string, show: (value: number) => string) => import("./table.js").Column<Shape>} */
  const column = (title, name, unit, show) => numbers(title, unit, (shape) => shape[name], show);
  const unit = data.unit ?? "";
  const small = (/** @type {number} */ value) =>
    fixed(value * fine.factor, Math.max(0, decimals + 1 - Math.log10(fine.factor)));
  return [
    {
      title: "Shape",
      words: true,
      key: ({ id }) => id,
      show: (shape) => element("span", "", swatch(colourOf(shapes.indexOf(shape))), String(shape.id)),
    },
    { title: "Kind", words: true, key: ({ kind }) => kind, show: ({ kind }) => capitalised(kind) },
    column("Points", "points", "", whole),
    column("Diameter", "diameter", unit, withDecimals(decimals + 1)),
    column("±", "sigma_diameter", fine.unit, (value) => significant(value * fine.factor, 2)),
    column("Length", "length", unit, withDecimals(decimals)),
    column("Width", "width", unit, withDecimals(decimals)),
    column("Area", "area", unit && `${unit}²`, (value) => significant(value, 4)),
    column("Dip", "dip_deg", "°", withDecimals(2)),
    numbers("Towards", "°", bearing, withDecimals(1)),
    column("Lean", "lean_deg", "°", withDecimals(3)),
    { title: "From", words: true, key: (shape) => shape.lean_from, show: (shape) => shape.lean_from ?? "" },
    column("RMS", "rms", fine.unit, small),
    column("Form error", "form_error", fine.unit, small),
    column("Family", "parallel_family", "", String),
  ];
}

/** @param {Shape} shape */
function ringOf({ kind, axis, bend }) {
  return ["sphere", "torus"].includes(kind) ? null : wholeRing(axis, kind === "plane" ? 0 : Math.PI / 2 - bend);
}

/** @param {number} row -1 for none. */
function select(row) {
  table.select(row);
  sphere.select(row);
  byId("panel").replaceChildren(...(row < 0 ? overview(scene) : details(scene, row, colourOf(row))));
  byId("fit").textContent = row < 0 ? "Fit all" : "Fit shape";
  if (!viewer) return;
  viewer.selected = row;
  viewer.invalidate();
}

function showLegend() {
  const bar = element("span", "ramp");
  bar.style.background = `linear-gradient(to right, ${DEVIATION_COLOURS.map(([r, g, b]) => css([r, g, b]))})`;
  const limit = significant(deviationRange * fine.factor, 1);
  const kinds = data.kinds
    .filter((kind) => kind.shapes > 0)
    .map((kind) => element("span", "", swatch(kind.colour), capitalised(kind.kind)));
  byId("legend").replaceChildren(
    ...({ deviation: [`−${limit}`, bar, `+${limit} ${fine.unit}`], kind: kinds }[colouring] ?? []),
  );
}

/** @param {Viewer} viewer */
function connectControls(viewer) {
  const fit = () => {
    if (table.selected < 0) viewer.fit(scene.sample, STRAYS);
    else viewer.fit(scene.corners(table.selected));
    viewer.invalidate();
  };
  for (const name of /** @type {(keyof Viewer["show"])[]} */ (Object.keys(viewer.show))) {
    control(`show-${name}`).checked = viewer.show[name];
    control(`show-${name}`).addEventListener("change", () => {
      viewer.show[name] = control(`show-${name}`).checked;
      viewer.invalidate();
    });
  }
  byId("colouring").addEventListener("change", ({ target }) => {
    colouring = /** @type {HTMLInputElement} */ (target).value;
    viewer.deviationRange = colouring === "deviation" ? deviationRange : 0;
    showLegend();
    table.show(table.page);
    select(table.selected);
  });
  control("level").addEventListener("input", () => {
    viewer.level = control("level").valueAsNumber;
    viewer.invalidate();
  });
  control("zenith").value = orbit.zenith.join();
  control("zenith").addEventListener("change", () => {
    const largest = shapes.findIndex(({ kind }) => kind === "plane");
    const inward = viewer.walls.get(largest)?.map((part) => -part) ?? shapes[largest]?.axis ?? orbit.zenith;
    orbit.zenith = control("zenith").value === "plane" ? inward : control("zenith").value.split(",").map(Number);
    orbit.turnTo(orbit.azimuth, new Orbit().elevation);
    fit();
  });
  byId("fit").addEventListener("click", fit);
  byId("view").addEventListener("dblclick", fit);
  byId("plan").addEventListener("click", () => {
    orbit.turnTo(-Math.PI / 2, Math.PI / 2);
    fit();
  });
}

/** Looks at the main wall from a third of a right angle off its normal. */
function faceCorner() {
  const wall = shapes.find(({ kind, axis }) => kind === "plane" && Math.abs(axis[2]) < 0.05);
  if (wall) orbit.azimuth += ((Math.atan2(wall.axis[1], wall.axis[0]) + 2.25 * Math.PI) % (Math.PI / 2)) - Math.PI / 4;
}

describeScan();
orbit.zenith = scene.zenith();
// A depth camera saw its scene from the origin, so the view starts near there.
if (orbit.zenith[2] === 0) orbit.turnTo(-1.3, 0.15);
else faceCorner();
const table = new Table(shapes, columns(), select);
const sphere = new Sphere(orbit, shapes.map(ringOf), colourOf, select);
const gl = /** @type {HTMLCanvasElement} */ (byId("view")).getContext("webgl2", { preserveDrawingBuffer: true });
const viewer =
  gl && new Viewer(gl, scene, orbit, (row) => (colouring === "deviation" ? [228, 230, 228] : colourOf(row)), select);
if (viewer) connectControls(viewer);
byId("no-view").hidden = Boolean(viewer);
document.body.classList.toggle("no-points", scene.points.length === 0);
addEventListener("keydown", ({ key }) => key === "Escape" && select(-1));
select(-1);
