// A function's source and disassembly, side by side. Choosing a row in one marks its line in both.
import { element, linkTo, section } from "peprof/dom.js";
import { count, fraction } from "peprof/format.js";
import { functions } from "peprof/profile.js";

/**
 * @typedef {import("peprof/profile.js").Listing} Listing
 * @typedef {object} Row
 * @property {bigint} cost
 * @property {string} place its line number or address
 * @property {string} line names its source line, if it has one
 * @property {import("peprof/dom.js").Content[]} content
 * @property {boolean} leader it follows a gap, or starts another source line
 * @property {string} [heading] to put above it
 */

const ROWS_PER_BLOCK = 100;

/** Scrolls a row's own pane, and not the page. @param {Element} row */
export function centre(row) {
  const pane = row.closest(".scroll");
  if (!pane) return;
  const offset = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollTop += offset - pane.clientHeight / 2;
}

/** @param {Listing} listing @returns {Row[]} */
function sourceRows({ files }) {
  return files.flatMap(({ path, lines }, file) => lines.map(([number, text, cost], i) => ({
    cost: BigInt(cost),
    place: String(number),
    line: `${file}:${number}`,
    content: [text ?? element("span", { className: "remark" }, "source not found")],
    leader: i > 0 && lines[i - 1][0] !== number - 1,
    heading: i === 0 ? path : undefined,
  })));
}

/** @param {Listing} listing @returns {Row[]} */
function codeRows({ code }) {
  return code.map(([address, text, cost, file, line, remark, callee], i) => ({
    cost: BigInt(cost),
    place: address,
    line: file < 0 ? "" : `${file}:${line}`,
    content: [
      text,
      element("span", { className: "remark" }, callee < 0 ? remark : linkTo(functions[callee])),
    ],
    leader: i > 0 && code[i - 1][4] !== line,
  }));
}

/** @param {Row} row @param {bigint} most */
function drawRow({ cost, place, line, content, leader }, most) {
  const row = element("tr", {},
    element("td", { className: "number" }, cost ? count(cost) : ""),
    element("td", { className: "number quiet" }, place),
    element("td", { className: "text" }, ...content));
  row.style.setProperty("--heat", String(Math.sqrt(fraction(cost, most))));
  row.classList.toggle("cold", cost === 0n);
  row.classList.toggle("leader", leader);
  if (line) row.dataset.line = line;
  return row;
}

/** The browser lays out only the blocks that are in view. @param {HTMLElement[]} rows */
function inBlocks(rows) {
  const blocks = [];
  for (let start = 0; start < rows.length; start += ROWS_PER_BLOCK) {
    const body = element("tbody", {}, ...rows.slice(start, start + ROWS_PER_BLOCK));
    const block = element("div", { className: "block" }, element("table", {}, body));
    block.style.setProperty("--rows", String(body.rows.length));
    blocks.push(block);
  }
  return blocks;
}

/** @param {Row[]} rows @param {string} label */
function pane(rows, label) {
  const most = rows.reduce((a, row) => (row.cost > a ? row.cost : a), 0n);
  const hottest = rows.find((row) => row.cost === most);
  const drawn = rows.flatMap((row) => {
    const made = drawRow(row, most);
    made.classList.toggle("hottest", row === hottest);
    if (!row.heading) return [made];
    return [element("tr", {}, element("th", { colSpan: 3 }, row.heading)), made];
  });
  const made = element("div",
    { className: "scroll listing", tabIndex: 0, role: "region", ariaLabel: label },
    ...inBlocks(drawn));
  const widestPlace = rows.reduce((width, { place }) => Math.max(width, place.length), 0);
  made.style.setProperty("--cost-width", `${count(most).length}ch`);
  made.style.setProperty("--place-width", `${widestPlace}ch`);
  return made;
}

/** @param {HTMLElement} own @param {HTMLElement} other */
function connect(own, other) {
  /** @param {Element | null | undefined} row */
  const choose = (row) => {
    if (!(row instanceof HTMLElement)) return;
    for (const each of [...own.querySelectorAll("tr"), ...other.querySelectorAll("tr")]) {
      each.classList.toggle("chosen", each.dataset.line === row.dataset.line);
    }
    const counterpart = other.querySelector(".chosen:not(.cold)") ?? other.querySelector(".chosen");
    if (counterpart) centre(counterpart);
    current = row;
  };
  /** @type {HTMLElement | null} */
  let current = own.querySelector(".hottest");
  own.onclick = ({ target }) => choose(/** @type {Element} */ (target).closest("[data-line]"));
  own.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const rows = [...own.querySelectorAll("tr")].filter((row) => row.dataset.line);
    choose(rows[rows.findIndex((row) => row === current) + step]);
    if (current) centre(current);
  };
}

/** @param {Listing} listing */
export function listingSections(listing) {
  const code = pane(codeRows(listing), "Instructions, with how often each ran");
  if (listing.files.length === 0) return [section("Disassembly", code)];
  const source = pane(sourceRows(listing), "Source lines, with the instructions that each cost");
  connect(source, code);
  connect(code, source);
  return [section("Source", source), section("Disassembly", code)];
}
