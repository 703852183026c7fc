import { draw, element, escapeHTML, find } from "./dom.js";
import { downloadButton, loadImage, previewCard } from "./generated.js";
import { config } from "./server.js";

const DRAWN_LINES = 36;
const LINE_HEIGHT = 20;

/** @param {string} text */
export function copy(text) {
  if (config.copy === "nothing") return;
  const written = config.copy === "writeText"
    ? navigator.clipboard.writeText(text)
    : navigator.clipboard.write([new ClipboardItem({
      "text/html": new Blob([`<div>${escapeHTML(text)}</div>`], { type: "text/html" }),
      "text/plain": new Blob([text], { type: "text/plain" }),
    })]);
  // A tab without focus may not write to the clipboard.
  Promise.resolve(written).catch(() => {});
}

/**
 * Removes an attribute that the real page does not have, and returns its value.
 * @param {Element} node
 * @param {string} name
 */
function take(node, name) {
  const value = node.getAttribute(name) ?? "";
  node.removeAttribute(name);
  return value;
}

/**
 * Like CodeMirror, draws only the lines in view and keeps the document on a property.
 * @param {Element} content
 * @param {string} source
 */
function codeMirror(content, source) {
  const lines = source.split("\n");
  const doc = {
    length: source.length,
    lines: lines.length,
    line: (/** @type {number} */ number) => ({ number, text: lines[number - 1] }),
    sliceString: (from = 0, to = source.length) => source.slice(from, to),
    toJSON: () => lines,
    toString: () => source,
  };
  Object.assign(content, { cmView: { view: { state: { doc } } } });
  const gap = (/** @type {number} */ count) => (count > 0 ? `<div class="cm-gap" style="height: ${count * LINE_HEIGHT}px"></div>` : "");
  const scroller = /** @type {HTMLElement} */ (content.parentElement);
  const show = () => {
    const first = Math.max(0, Math.min(Math.floor(scroller.scrollTop / LINE_HEIGHT), lines.length - DRAWN_LINES));
    const shown = lines.slice(first, first + DRAWN_LINES).map((line) => `<div class="cm-line">${escapeHTML(line) || "<br>"}</div>`);
    draw(content, gap(first) + shown.join("") + gap(lines.length - first - DRAWN_LINES));
  };
  scroller.addEventListener("scroll", show);
  show();
}

/**
 * A DIL citation has no address until it is opened.
 * @param {Element} trigger
 * @param {string} url
 */
function citationPopover(trigger, url) {
  const card = element(`<div role="dialog" class="source"><a href="${escapeHTML(url)}" target="_blank">${escapeHTML(url)}</a></div>`);
  trigger.addEventListener("click", () => {
    if (card.isConnected) return card.remove();
    find(document, "#root").append(card);
    document.addEventListener("keydown", () => card.remove(), { once: true });
  });
}

/** @param {Element} image */
function generatedImage(image) {
  const canvas = new OffscreenCanvas(160, 120);
  canvas.getContext("2d")?.fillRect(20, 20, 120, 80);
  void canvas.convertToBlob().then((blob) => image.setAttribute("src", URL.createObjectURL(blob)));
}

/**
 * Finishes the parts of an exchange that HTML alone cannot express.
 * @param {DocumentFragment} exchange
 */
export function hydrate(exchange) {
  for (const marker of exchange.querySelectorAll("standin-div")) {
    const div = document.createElement("div");
    for (const { name, value } of marker.attributes) div.setAttribute(name, value);
    div.append(...marker.childNodes);
    marker.replaceWith(div);
  }
  for (const node of exchange.querySelectorAll("[data-standin-url]")) citationPopover(node, take(node, "data-standin-url"));
  for (const block of exchange.querySelectorAll(".code")) {
    const editor = block.querySelector("[data-standin-source]");
    const source = editor ? take(editor, "data-standin-source") : (find(block, "code").textContent ?? "");
    if (editor) codeMirror(editor, source);
    find(block, ".copy-code").addEventListener("click", () => copy(source));
  }
  exchange.querySelectorAll("img.generated").forEach(generatedImage);
  exchange.querySelectorAll(".preview").forEach(previewCard);
  for (const node of exchange.querySelectorAll("[data-standin-file]")) downloadButton(node, take(node, "data-standin-file"));
  for (const node of exchange.querySelectorAll("[data-standin-image]")) void loadImage(node, take(node, "data-standin-image"));
}
