// Starts the page, and connects the address, the search box and the theme to its two views.
import { showFunction } from "peprof/detail.js";
import { byId } from "peprof/dom.js";
import { showOverview } from "peprof/overview.js";
import { command, functions, program } from "peprof/profile.js";

const search = /** @type {HTMLInputElement} */ (byId("search"));
const overview = byId("overview");
const detail = byId("detail");

/** Where the reader left the overview. */
let left = { scroll: 0, focus: document.activeElement };

function route() {
  const func = functions[Number(/^#function=(\d+)$/.exec(location.hash)?.[1])];
  if (!overview.hidden) left = { scroll: scrollY, focus: document.activeElement };
  overview.hidden = func !== undefined;
  detail.hidden = func === undefined;
  document.title = `${func ? func.name : program} · peprof`;
  if (func) {
    showFunction(func, detail);
  } else if (document.activeElement !== search && left.focus instanceof HTMLElement) {
    left.focus.focus({ preventScroll: true });
  }
  scrollTo(0, func ? 0 : left.scroll);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.target === search || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "/") {
    event.preventDefault();
    search.select();
    search.focus();
  } else if (event.key === "Escape" && overview.hidden) {
    location.hash = "";
  }
}

byId("program").textContent = byId("program").title = command;
const searchOverview = showOverview();
search.oninput = () => {
  if (overview.hidden) location.hash = "";
  searchOverview(search.value.trim().toLowerCase());
};
byId("theme").onclick = switchTheme;
addEventListener("keydown", press);
addEventListener("hashchange", route);
route();
