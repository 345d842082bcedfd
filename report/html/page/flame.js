// The flame graph, drawn downwards from the root. Only frames wide enough to see become elements.
import { addressOf, byId, element } from "peprof/dom.js";
import { count, fraction, growth, share, sum } from "peprof/format.js";
import { baseline, frames, framesLeftOut, matches, modules, total } from "peprof/profile.js";

/** @typedef {import("peprof/profile.js").Frame} Frame */

const MIN_FRAME_PIXELS = 2;
const MIN_LABEL_PIXELS = 24;
// A module's frames are within HUE_RANGE of its hue. The costliest module has the first.
const MODULE_HUES = [8, 195, 235, 315, 160, 75];
const HUE_RANGE = 36;

/** @param {string} text */
function hash(text) {
  let value = 0;
  for (let i = 0; i < text.length; i++) value = (value * 31 + text.charCodeAt(i)) >>> 0;
  return value;
}

/** @param {HTMLElement} box @param {Frame} frame */
function paint(box, { func, before, total: now }) {
  if (baseline !== null && now !== before) {
    box.classList.add(now > before ? "grew" : "shrank");
    const size = Math.abs(fraction(now - before, now > before ? now : before));
    box.style.setProperty("--tint", `${12 + 88 * Math.sqrt(size)}%`);
  } else if (baseline !== null || !func || func.stub) {
    box.classList.add("plain");
  } else {
    const rank = modules.findIndex(({ name }) => name === func.module);
    const hue = MODULE_HUES.at(rank % MODULE_HUES.length) ?? 0;
    box.style.setProperty("--hue", String(hue + (hash(func.name) % HUE_RANGE)));
  }
}

/** @param {Frame} frame */
function describe(frame) {
  const leftOut = frame.total - frame.self - sum(frame.children.map((child) => child.total));
  return [
    `${count(frame.total)} instructions (${share(frame.total, total)})`,
    baseline === null ? "" : growth(frame.before, frame.total),
    frame.func ? `${count(frame.self)} self` : "",
    leftOut ? `${count(leftOut)} in stacks too small for this page` : "",
    frame.func ? `${frame.func.name} in ${frame.func.module}` : "",
  ].filter(Boolean).join(" · ");
}

function footnote() {
  const leftOut = `The ${count(framesLeftOut)} smallest stacks are left out of this page; their
    cost is in their callers' widths. peprof export --format folded has them all.`;
  const colours = `Widths are this run's. Red stacks cost more than in the baseline, blue ones less;
    stacks that only the baseline has are not drawn.`;
  return [baseline === null ? "" : colours, framesLeftOut ? leftOut : ""].join(" ").trim();
}

export class Flame {
  #graph = byId("flame");
  #reset = /** @type {HTMLButtonElement} */ (byId("flame-reset"));
  #zoom = frames[0];
  #cursor = frames[0];
  #query = "";
  /** @type {Map<Frame, HTMLElement>} */
  #boxes = new Map();
  /** @type {WeakMap<EventTarget, Frame>} */
  #frames = new WeakMap();
  /** A double click's first half zooms, which puts another frame under its second. */
  #firstClicked = frames[0];

  constructor() {
    this.#graph.onclick = (event) => this.#click(event);
    this.#graph.onkeydown = (event) => this.#press(event);
    this.#graph.onmouseover = (event) => this.#tell(this.#frameAt(event) ?? this.#cursor);
    this.#graph.onmouseleave = () => this.#tell(this.#cursor);
    this.#reset.onclick = () => this.#zoomTo(frames[0]);
    byId("flame-note").textContent = footnote();
    this.#render();
    addEventListener("resize", () => this.#render());
  }

  /** @param {string} query in lower case */
  search(query) {
    this.#query = query;
    // A match inside another is already counted.
    const covered = new Set();
    let matched = 0n;
    for (const frame of frames) {
      const inside = covered.has(frame.parent);
      if (inside || this.#matches(frame)) covered.add(frame);
      if (!inside && covered.has(frame)) matched += frame.total;
    }
    const figures = `${count(matched)} instructions (${share(matched, total)})`;
    byId("flame-matches").textContent =
      query && `${framesLeftOut ? "at least " : ""}${figures} in matching frames`;
    this.#render();
  }

  /** @param {Frame} frame */
  #matches({ func }) {
    return this.#query !== "" && func !== null && matches(func, this.#query);
  }

  /** @param {Event} event */
  #frameAt({ target }) {
    return target ? this.#frames.get(target) : undefined;
  }

  /** @param {Frame} frame */
  #tell(frame) {
    byId("flame-status").textContent = describe(frame);
  }

  /** @param {Frame} frame */
  #open({ func }) {
    if (func) location.hash = addressOf(func);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    if (event.detail > 1) {
      this.#open(this.#firstClicked);
      return;
    }
    const frame = this.#frameAt(event);
    this.#firstClicked = frame ?? frames[0];
    if (frame) this.#zoomTo(frame);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const cursor = this.#cursor;
    const row = [...this.#boxes.keys()].filter((frame) => frame.depth === cursor.depth);
    const below = cursor.children.filter((child) => this.#boxes.has(child));
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowUp: () => this.#moveTo(cursor.parent),
      ArrowDown: () => this.#moveTo(below.sort((a, b) => Number(b.total - a.total))[0]),
      ArrowLeft: () => this.#moveTo(row[row.indexOf(cursor) - 1]),
      ArrowRight: () => this.#moveTo(row[row.indexOf(cursor) + 1]),
      Enter: () => this.#zoomTo(cursor),
      Escape: () => this.#zoomTo(frames[0]),
      o: () => this.#open(cursor),
      O: () => this.#open(cursor),
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
    this.#boxes.get(this.#cursor)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Frame | null | undefined} frame */
  #moveTo(frame) {
    if (!frame) return;
    this.#boxes.get(this.#cursor)?.classList.remove("cursor");
    this.#boxes.get(frame)?.classList.add("cursor");
    this.#cursor = frame;
    this.#tell(frame);
  }

  /** @param {Frame} frame */
  #zoomTo(frame) {
    this.#zoom = this.#cursor = frame;
    this.#render();
  }

  /** @param {Frame} frame @param {number} left @param {number} width @param {number} pixels */
  #draw(frame, left, width, pixels) {
    const name = frame.func?.name ?? "all";
    const box = element("div", { className: "frame", title: name },
      width * pixels >= MIN_LABEL_PIXELS ? name : "");
    box.style.left = `${100 * left}%`;
    box.style.width = `${100 * width}%`;
    box.style.top = `calc(${frame.depth} * var(--row))`;
    box.classList.toggle("match", this.#matches(frame));
    box.classList.toggle("above", frame.depth < this.#zoom.depth);
    paint(box, frame);
    this.#boxes.set(frame, box);
    this.#frames.set(box, frame);
  }

  #render() {
    const pixels = this.#graph.clientWidth || innerWidth;
    this.#boxes.clear();
    for (let above = this.#zoom.parent; above; above = above.parent) this.#draw(above, 0, 1, pixels);
    const queue = [{ frame: this.#zoom, left: 0, width: 1 }];
    for (const { frame, left, width } of queue) {
      this.#draw(frame, left, width, pixels);
      let next = left;
      for (const child of frame.children) {
        const part = fraction(child.total, this.#zoom.total);
        if (part * pixels >= MIN_FRAME_PIXELS) queue.push({ frame: child, left: next, width: part });
        next += part;
      }
    }
    const drawn = document.createDocumentFragment();
    for (const box of this.#boxes.values()) drawn.append(box);
    this.#graph.replaceChildren(drawn);
    this.#graph.style.height = `calc(${queue[queue.length - 1].frame.depth + 1} * var(--row))`;
    this.#reset.disabled = this.#zoom === frames[0];
    this.#moveTo(this.#boxes.has(this.#cursor) ? this.#cursor : this.#zoom);
  }
}
