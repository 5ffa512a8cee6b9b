// Builds a page's elements. Whatever is not an element becomes text, never markup.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child What is false, empty or missing is left out. */

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [String(child)] : [];
}

/**
 * @param {string} selector As "tag.class.class". The tag is div where it is left out.
 * @param {Child[]} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  element.append(...nodesOf(children));
  return element;
}

/**
 * Sets attributes, and returns the element.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @typedef {Record<string, string | number | boolean>} Attributes */

/** @type {(tag: string, attributes: Attributes) => SVGElement} */
export const svg = (tag, attributes) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** @param {unknown} error */
export const failure = (error) => set(el("p.message.critical", error instanceof Error ? error.message : String(error)), { role: "alert" });

/** @param {Child} content */
export const fill = (content) => document.querySelector("main")?.replaceChildren(...nodesOf(content));
