/** @param {string} text */
export const escapeHTML = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export function find(root, selector) {
  const found = root.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the stand-in has no ${selector}`);
  return found;
}

/** @param {string} html */
export function fragment(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return document.importNode(template.content, true);
}

/** @param {string} html */
export const element = (html) => find(fragment(html), "*");

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Replaces an element's content, unless it would stay the same.
 * @param {Element} target
 * @param {string} html
 * @param {(content: DocumentFragment) => void} [prepare]
 */
export function draw(target, html, prepare) {
  if (drawn.get(target) === html) return;
  drawn.set(target, html);
  const content = fragment(html);
  prepare?.(content);
  target.replaceChildren(content);
}

/**
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {(target: HTMLElement) => void} handle
 */
export function onClick(root, selector, handle) {
  root.addEventListener("click", (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (target instanceof HTMLElement) handle(target);
  });
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export const pause = (milliseconds) => new Promise((resolve) => (milliseconds ? setTimeout(resolve, milliseconds) : resolve()));
