// The profile that html.c wrote into the page. Counts are decimal strings there, as they can exceed
// what a number holds exactly, and BigInts here.
import { byId } from "peprof/dom.js";

/**
 * @typedef {object} Cost
 * @property {bigint} calls
 * @property {bigint} self
 * @property {bigint} inclusive
 *
 * @typedef {object} Named
 * @property {number} index
 * @property {string} name
 * @property {string} module
 * @property {boolean} stub
 * @property {bigint} bytes that a stub moved, compared or allocated
 * @property {Cost | null} before in the baseline, if there is one
 *
 * @typedef {Cost & Named} Func
 *
 * @typedef {object} Arc
 * @property {Func} caller
 * @property {Func} callee
 * @property {bigint} count
 * @property {bigint} inclusive
 *
 * @typedef {object} Frame
 * @property {Func | null} func null for the root
 * @property {Frame | null} parent
 * @property {Frame[]} children by name
 * @property {number} depth
 * @property {bigint} self
 * @property {bigint} total with that of children which were left out
 * @property {bigint} before the same stack's total in the baseline
 *
 * @typedef {[number, string | null, string]} SourceLine number, text, instructions
 * @typedef {{path: string, lines: SourceLine[]}} SourceFile
 * @typedef {[string, string, string, number, number, string, number]} Instruction
 *     address, text, count, source file or -1, line, remark, function that it calls or -1
 * @typedef {{files: SourceFile[], code: Instruction[]}} Listing
 *
 * @typedef {[string, string, string]} StoredCost calls, self, inclusive
 *
 * @typedef {object} Stored
 * @property {string} command
 * @property {string} total
 * @property {string | null} baseline its total
 * @property {string[]} warnings about the counts
 * @property {string[]} advice about symbols and sources
 * @property {{name: string, stubs: boolean, symbols: string}[]} modules
 * @property {[string, number, string, StoredCost, StoredCost?][]} functions
 *     name, module, bytes, cost, cost in the baseline
 * @property {[number, number, string, string][]} arcs caller, callee, count, inclusive
 * @property {[number, number, string, string, string?][]} frames
 *     parent or -1, function, self, total, total in the baseline
 * @property {number} framesLeftOut
 * @property {{id: number, name: string, instructions: string, hottest: number}[]} threads
 */

/** @type {Stored} */
const stored = JSON.parse(byId("profile").textContent ?? "");

/** @param {StoredCost} cost @returns {Cost} */
function readCost([calls, self, inclusive]) {
  return { calls: BigInt(calls), self: BigInt(self), inclusive: BigInt(inclusive) };
}

export const { command, warnings, advice, threads, framesLeftOut } = stored;
export const program = stored.modules[0].name;
export const total = BigInt(stored.total);
export const baseline = stored.baseline === null ? null : BigInt(stored.baseline);

/** @type {Func[]} */
export const functions = stored.functions.map(([name, module, bytes, cost, before], index) => ({
  index,
  name,
  module: stored.modules[module].name,
  stub: stored.modules[module].stubs,
  bytes: BigInt(bytes),
  before: before ? readCost(before) : null,
  ...readCost(cost),
}));

/** @param {Func} func @returns {Arc[]} those from it and those into it */
export function arcsOf(func) {
  return stored.arcs
    .filter(([caller, callee]) => caller === func.index || callee === func.index)
    .map(([caller, callee, count, inclusive]) => ({
      caller: functions[caller],
      callee: functions[callee],
      count: BigInt(count),
      inclusive: BigInt(inclusive),
    }));
}

/** @param {string | bigint} a @param {string | bigint} b */
export function compare(a, b) {
  return a < b ? -1 : Number(a > b);
}

function readModules() {
  const all = stored.modules.map((module) => ({ ...module, self: 0n }));
  stored.functions.forEach(([, module], index) => (all[module].self += functions[index].self));
  return all.filter(({ self }) => self).sort((a, b) => compare(b.self, a.self));
}

/** Those whose code ran, the costliest first. */
export const modules = readModules();

function readFrames() {
  /** @type {Frame} */
  const root = {
    func: null, parent: null, children: [], depth: 0, self: 0n, total, before: baseline ?? 0n,
  };
  const frames = [root];
  for (const [parentIndex, func, self, frameTotal, before] of stored.frames) {
    const parent = frames[parentIndex + 1];
    /** @type {Frame} */
    const frame = {
      func: functions[func],
      parent,
      children: [],
      depth: parent.depth + 1,
      self: BigInt(self),
      total: BigInt(frameTotal),
      before: BigInt(before ?? 0),
    };
    parent.children.push(frame);
    frames.push(frame);
  }
  for (const { children } of frames) {
    children.sort((a, b) => compare(a.func?.name ?? "", b.func?.name ?? ""));
  }
  return frames;
}

/** The root first, and parents before their children. */
export const frames = readFrames();

/** @type {Record<number, Listing> | undefined} */
let listings;

/** @param {Func} func @returns {Listing | undefined} */
export function listingOf(func) {
  listings ??= JSON.parse(byId("listings").textContent ?? "");
  return listings?.[func.index];
}

/** @param {Func} func @param {string} query in lower case */
export function matches(func, query) {
  return func.name.toLowerCase().includes(query) || func.module.toLowerCase() === query;
}
