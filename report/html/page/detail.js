// The view of one function: its cost, its callers and callees, and its listing.
import { element, figure, hint, section } from "peprof/dom.js";
import { count, growth, mood, share } from "peprof/format.js";
import { centre, listingSections } from "peprof/listing.js";
import { arcsOf, listingOf, total } from "peprof/profile.js";
import { Table, countColumn, functionColumn, shareColumns } from "peprof/table.js";

/**
 * @typedef {import("peprof/profile.js").Func} Func
 * @typedef {import("peprof/profile.js").Arc} Arc
 */

/** @param {Func} func */
function figures(func) {
  /** @param {string} label @param {keyof import("peprof/profile.js").Cost} field */
  const cost = (label, field) => {
    const now = func[field];
    const before = func.before?.[field];
    if (before !== undefined) return figure(label, count(now), growth(before, now), mood(now - before));
    return figure(label, count(now), field === "calls" ? "" : share(now, total));
  };
  return element("dl", { className: "figures" },
    func.stub ? figure("Bytes handled", count(func.bytes)) : cost("Self", "self"),
    cost("Inclusive", "inclusive"),
    cost("Calls", "calls"),
    figure("Module", func.module));
}

/** @param {string} title @param {Arc[]} arcs @param {"caller" | "callee"} end @param {Func} func */
function arcSection(title, arcs, end, func) {
  if (arcs.length === 0) return section(title, hint("None."));
  const table = new Table([
    ...shareColumns("Inclusive", (/** @type {Arc} */ arc) => arc.inclusive, func.inclusive),
    countColumn("Calls", (arc) => arc.count),
    functionColumn((arc) => arc[end]),
  ], arcs);
  table.element.querySelector(".scroll")?.classList.add("short");
  return section(title, table.element);
}

/** @param {Func} func */
function withoutListing(func) {
  if (func.stub) return "This is one of peprof's stubs. It executes no instructions of its own.";
  if (func.self === 0n) return "None of its code ran in this run.";
  return `Its listing is left out, to keep this page quick. peprof annotate shows it.`;
}

/** @param {Func} func @param {HTMLElement} view */
export function showFunction(func, view) {
  const arcs = arcsOf(func);
  const listing = listingOf(func);
  const title = element("h2", { className: "title", tabIndex: -1 }, func.name);
  view.replaceChildren(
    element("a", { href: "#" }, "← Overview"),
    title,
    figures(func),
    element("div", { className: "columns" },
      arcSection("Callers", arcs.filter((arc) => arc.callee === func), "caller", func),
      arcSection("Callees", arcs.filter((arc) => arc.caller === func), "callee", func)),
    element("div", { className: "columns" },
      ...(listing ? listingSections(listing) : [section("Code", hint(withoutListing(func)))])));
  for (const row of view.querySelectorAll(".hottest")) centre(row);
  title.focus();
}
