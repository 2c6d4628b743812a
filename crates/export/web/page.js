// The data that a page carries, and the making of its elements. Text always goes in as text, never as markup.

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id @returns {any} */
export function readJson(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/** @param {string} id @returns {ArrayBuffer} */
export function readArray(id) {
  const text = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @typedef {[number, number, number]} Colour Red, green and blue, from 0 to 255. */

/** The grey of points that have no shape. @type {Colour} */
export const UNASSIGNED = [150, 156, 163];

/** @param {Colour} colour @returns {string} */
export function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

/** @param {Colour} colour @returns {HTMLElement} */
export function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = css(colour);
  return made;
}

/** A colour for each row. Hues advance by the golden angle, so that near rows differ. @param {number} row @returns {Colour} */
export function rowColour(row) {
  const hue = (208 + row * 137.508) % 360;
  const lightness = [0.6, 0.56, 0.5, 0.64][row % 4];
  const chroma = (row < 3 ? 0.36 : 0.56) * Math.min(lightness, 1 - lightness);
  /** @param {number} shift */
  const channel = (shift) => {
    const sector = (shift + hue / 30) % 12;
    return Math.round(255 * (lightness - chroma * Math.max(-1, Math.min(sector - 3, 9 - sector, 1))));
  };
  return [channel(0), channel(8), channel(4)];
}

/** Fills in the title and the figures beside it. @param {string} subject @param {[string, string][]} figures */
export function showHeader(subject, figures) {
  /** @type {string[]} */
  const names = readJson("sources");
  const title = names.length > 2 ? `${names[0]} and ${names.length - 1} more files` : names.join(" and ");
  byId("title").textContent = title || "Point cloud";
  byId("title").title = names.join("\n");
  document.title = title ? `${title}: ${subject}` : subject;
  byId("made-by").textContent = `Made with gaussmap ${readJson("version")}.`;
  const card = (/** @type {[string, string]} */ [value, label]) =>
    element("div", "", element("b", "", value), element("span", "", label));
  byId("figures").append(...figures.map(card));
}

/** Calls `draw` with the pixels to a CSS pixel, whenever a canvas has been fitted to a new size.
 * @param {HTMLCanvasElement} canvas @param {(density: number) => void} draw */
export function onResize(canvas, draw) {
  new ResizeObserver(() => {
    const density = Math.min(devicePixelRatio, 2);
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * density));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * density));
    draw(density);
  }).observe(canvas);
}
