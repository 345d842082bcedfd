// The first view: the summary, the flame graph, the function table, and cost by module and thread.
import { byId, element, figure, hint, section } from "peprof/dom.js";
import { Flame } from "peprof/flame.js";
import { count, growth, mood, sum } from "peprof/format.js";
import {
  advice, baseline, functions, matches, modules, threads, total, warnings,
} from "peprof/profile.js";
import {
  Table, changeColumn, countColumn, functionColumn, shareColumns, textColumn,
} from "peprof/table.js";

/** @typedef {import("peprof/profile.js").Func} Func */

const stubs = functions.filter((func) => func.stub && func.calls);

function showSummary() {
  byId("warnings").append(...warnings.map((text) => element("p", { className: "note" }, text)));
  if (advice.length) byId("advice").append(section("Symbols and sources", ...advice.map(hint)));
  byId("figures").append(
    baseline === null
      ? figure("Instructions", count(total))
      : figure("Instructions", count(total), growth(baseline, total), mood(total - baseline)),
    figure("Functions that ran", count(functions.filter((func) => func.self).length)),
    figure("Calls", count(sum(functions.map((func) => func.calls)))),
    figure("Calls to stubs", count(sum(stubs.map((func) => func.calls)))),
    figure("Bytes handled by stubs", count(sum(stubs.map((func) => func.bytes)))),
    figure("Threads", count(threads.length)),
  );
}

/** @returns {Table<Func>} */
function functionTable() {
  /** @param {string} title @param {keyof import("peprof/profile.js").Cost} field */
  const changeIn = (title, field) =>
    changeColumn(title, (/** @type {Func} */ func) => func[field] - (func.before?.[field] ?? 0n));
  const changes = [
    changeIn("Δ self", "self"), changeIn("Δ inclusive", "inclusive"), changeIn("Δ calls", "calls"),
  ];
  return new Table([
    ...(baseline === null ? [] : changes),
    ...shareColumns("Self", (/** @type {Func} */ func) => func.self, total),
    ...shareColumns("Inclusive", (/** @type {Func} */ func) => func.inclusive, total),
    countColumn("Calls", (func) => func.calls),
    functionColumn((func) => func),
    textColumn("Module", (func) => func.module, "quiet"),
  ], functions);
}

function stubSection() {
  return section("Stubs, which cost no instructions", new Table([
    countColumn("Bytes", (func) => func.bytes),
    countColumn("Calls", (func) => func.calls),
    functionColumn((func) => func),
    textColumn("Module", (func) => func.module, "quiet"),
  ], stubs).element);
}

function moduleSection() {
  return section("Modules", new Table([
    ...shareColumns("Self", (/** @type {typeof modules[0]} */ row) => row.self, total),
    textColumn("Module", (row) => row.name, "name"),
    textColumn("Names from", (row) => row.symbols, "quiet"),
  ], modules).element);
}

function threadSection() {
  const cost = (/** @type {typeof threads[0]} */ thread) => BigInt(thread.instructions);
  return section("Threads", new Table([
    ...shareColumns("Instructions", cost, total),
    textColumn("Thread", (thread) => `${thread.id} ${thread.name}`, ""),
    textColumn("Hottest function", (thread) => functions[thread.hottest]?.name ?? "", "name"),
  ], threads).element);
}

/** Fills the view. @returns {(query: string) => void} a function that searches it */
export function showOverview() {
  showSummary();
  const flame = new Flame();
  const table = functionTable();
  byId("functions").append(table.element);
  byId("breakdowns").append(stubSection(), element("div", {}, moduleSection(), threadSection()));
  byId("function-count").textContent = count(functions.length);
  return (query) => {
    const found = functions.filter((func) => matches(func, query));
    flame.search(query);
    table.setRows(found);
    byId("function-count").textContent =
      (query && `${count(found.length)} of `) + count(functions.length);
  };
}
