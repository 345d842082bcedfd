// Making elements. The program's text only ever becomes text nodes, so it cannot become markup.

/** @typedef {Node | string} Content */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Content} content
 */
export function element(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

/** @param {string} text */
export function hint(text) {
  return element("p", { className: "hint" }, text);
}

/** @param {string} title @param {...Content} content */
export function section(title, ...content) {
  const heading = element("div", { className: "heading" }, element("h3", {}, title));
  return element("section", { ariaLabel: title }, heading, ...content);
}

/** @param {string} label @param {string} value @param {string} [aside] @param {string} [mood] */
export function figure(label, value, aside = "", mood = "") {
  const small = element("small", { className: mood }, aside);
  return element("div", {}, element("dt", {}, label), element("dd", {}, value, small));
}

/** @param {{index: number}} func */
export function addressOf(func) {
  return `#function=${func.index}`;
}

/** @param {{index: number, name: string}} func */
export function linkTo(func) {
  return element("a", { href: addressOf(func), title: func.name }, func.name);
}
