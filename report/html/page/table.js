// Sortable tables that show their first rows, and more on demand.
import { element, linkTo } from "peprof/dom.js";
import { change, count, fraction, mood, share } from "peprof/format.js";
import { compare } from "peprof/profile.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {boolean} numeric
 * @property {(row: Row) => string | bigint} key to sort by
 * @property {(row: Row) => HTMLTableCellElement} cell
 */

const FIRST_ROWS = 25;
const MORE_ROWS = 500;

/** @template Row @param {string} title @param {(row: Row) => bigint} key @returns {Column<Row>} */
export function countColumn(title, key) {
  const cell = (/** @type {Row} */ row) =>
    element("td", { className: key(row) ? "number" : "number quiet" }, count(key(row)));
  return { title, numeric: true, key, cell };
}

/** @template Row @param {string} title @param {(row: Row) => bigint} key @returns {Column<Row>} */
export function changeColumn(title, key) {
  const cell = (/** @type {Row} */ row) =>
    element("td", { className: `number ${mood(key(row)) || "quiet"}` }, change(key(row)));
  return { title, numeric: true, key, cell };
}

/**
 * A count, and beside it its share of a whole.
 * @template Row
 * @param {string} title @param {(row: Row) => bigint} key @param {bigint} whole
 * @returns {Column<Row>[]}
 */
export function shareColumns(title, key, whole) {
  const cell = (/** @type {Row} */ row) => {
    const made = element("td", { className: "number share" }, share(key(row), whole));
    made.style.setProperty("--share", `${100 * fraction(key(row), whole)}%`);
    return made;
  };
  return [countColumn(title, key), { title: "%", numeric: true, key, cell }];
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} key @param {string} className
 * @returns {Column<Row>}
 */
export function textColumn(title, key, className) {
  return { title, numeric: false, key, cell: (row) => element("td", { className }, key(row)) };
}

/**
 * @template Row
 * @param {(row: Row) => import("peprof/profile.js").Func} func
 * @returns {Column<Row>}
 */
export function functionColumn(func) {
  return {
    title: "Function",
    numeric: false,
    key: (row) => func(row).name.toLowerCase(),
    cell: (row) => element("td", { className: "name" }, linkTo(func(row))),
  };
}

/** @template Row */
export class Table {
  #columns;
  #rows;
  #sorted;
  #descending = true;
  #limit = FIRST_ROWS;
  #headers;
  #body = element("tbody", {});
  #more = element("button", { className: "more", onclick: () => this.#showMore() });

  /** Starts sorted by the first column. @param {Column<Row>[]} columns @param {Row[]} rows */
  constructor(columns, rows) {
    this.#columns = columns;
    this.#rows = rows;
    this.#sorted = columns[0];
    this.#headers = columns.map((column) =>
      element("th", { className: column.numeric ? "number" : "", scope: "col" },
        element("button", { onclick: () => this.#sortBy(column) }, column.title)));
    const head = element("thead", {}, element("tr", {}, ...this.#headers));
    const table = element("div", { className: "scroll" }, element("table", {}, head, this.#body));
    this.element = element("div", {}, table, this.#more);
    this.#render();
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.#rows = rows;
    this.#limit = FIRST_ROWS;
    this.#render();
  }

  /** @param {Column<Row>} column */
  #sortBy(column) {
    this.#descending = column === this.#sorted ? !this.#descending : column.numeric;
    this.#sorted = column;
    this.#render();
  }

  #showMore() {
    this.#limit += MORE_ROWS;
    this.#render();
  }

  #render() {
    const { key } = this.#sorted;
    const direction = this.#descending ? -1 : 1;
    const shown = [...this.#rows]
      .sort((a, b) => direction * compare(key(a), key(b)))
      .slice(0, this.#limit);
    this.#body.replaceChildren(
      ...shown.map((row) => element("tr", {}, ...this.#columns.map(({ cell }) => cell(row)))));
    const order = this.#descending ? "descending" : "ascending";
    this.#headers.forEach((header, i) => {
      header.ariaSort = this.#columns[i] === this.#sorted ? order : null;
    });
    this.#more.hidden = shown.length === this.#rows.length;
    this.#more.textContent = `Show more (${count(this.#rows.length - shown.length)} left)`;
  }
}
