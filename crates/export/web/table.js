// A table that sorts by any column, and in which one row can be selected.

import { byId, element } from "./page.js";

/** @template Row @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null} key What it sorts by.
 * @property {(row: Row) => string | Node} show
 * @property {string} [unit]
 * @property {boolean} [words] Whether it keeps to the left. */

/** A browser lays out this many rows at once without a pause. */
const PAGE_ROWS = 250;

/** A column of numbers, of which some may be missing.
 * @param {string} title @param {string} unit @param {(row: Record<string, any>) => number | null | undefined} value
 * @param {(value: number) => string} spell @returns {Column<Record<string, any>>} */
export function numbers(title, unit, value, spell) {
  const key = (/** @type {Record<string, any>} */ row) => value(row) ?? null;
  return { title, unit, key, show: (row) => (key(row) === null ? "" : spell(Number(key(row)))) };
}

/** @template Row */
export class Table {
  body = element("tbody");
  selected = -1;
  page = 0;

  /** A column that is empty in every row is left out.
   * @param {Row[]} rows @param {Column<Row>[]} columns @param {(row: number) => void} onPick */
  constructor(rows, columns, onPick) {
    this.rows = rows;
    this.onPick = onPick;
    this.order = rows.map((_, index) => index);
    this.columns = columns.filter((column) => rows.some((row) => column.key(row) !== null));
    this.headers = this.columns.map((column, index) => {
      const button = element("button", "", column.title, element("small", "", column.unit ?? ""));
      button.addEventListener("click", () => this.sort(index));
      return element("th", column.words ? "words" : "", button);
    });
    byId("table").append(element("thead", "", element("tr", "", ...this.headers)), this.body);
    byId("previous").addEventListener("click", () => this.show(this.page - 1));
    byId("next").addEventListener("click", () => this.show(this.page + 1));
    byId("table").addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      onPick(this.order[this.order.indexOf(this.selected) + step] ?? this.selected);
    });
    this.show(0);
  }

  /** Ascending, or descending if it already is. Empty cells come last either way. @param {number} index */
  sort(index) {
    const sign = this.headers[index].ariaSort === "ascending" ? -1 : 1;
    this.headers.forEach((header) => (header.ariaSort = null));
    this.headers[index].ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = this.rows.map(this.columns[index].key);
    this.order.sort((a, b) => {
      const [first, second] = [keys[a], keys[b]];
      if (first === second) return a - b;
      return first === null ? 1 : second === null ? -1 : first < second ? -sign : sign;
    });
    this.show(0);
  }

  /** @param {number} page */
  show(page) {
    this.page = Math.max(0, Math.min(page, Math.ceil(this.rows.length / PAGE_ROWS) - 1));
    const first = this.page * PAGE_ROWS;
    const lines = this.order.slice(first, first + PAGE_ROWS).map((index) => {
      const cells = this.columns.map((column) =>
        element("td", column.words ? "words" : "", column.show(this.rows[index])),
      );
      const line = element("tr", index === this.selected ? "selected" : "", ...cells);
      line.addEventListener("click", () => this.onPick(index === this.selected ? -1 : index));
      return line;
    });
    this.body.replaceChildren(...lines);
    byId("rows").scrollTop = 0;
    byId("pager").hidden = this.rows.length <= PAGE_ROWS;
    byId("range").textContent = `${first + 1} to ${first + lines.length} of ${this.rows.length}`;
  }

  /** Marks a row and scrolls the table to it, but not the page. @param {number} index -1 for none. */
  select(index) {
    this.selected = index;
    this.body.querySelector(".selected")?.classList.remove("selected");
    const place = this.order.indexOf(index);
    if (place < 0) return;
    if (Math.floor(place / PAGE_ROWS) !== this.page) this.show(Math.floor(place / PAGE_ROWS));
    const [line, box] = [/** @type {HTMLElement} */ (this.body.children[place % PAGE_ROWS]), byId("rows")];
    line.classList.add("selected");
    const bottom = line.offsetTop + line.offsetHeight - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, bottom), line.offsetTop - this.body.offsetTop);
  }
}
