import { element, escapeHTML, find } from "./dom.js";
import { config, iconButton, label } from "./server.js";

/** @param {Turn} turn */
export const generatedFiles = (turn) => turn.generated.map(({ name, url }) => `<span class="chip"><button type="button" class="preview"
  aria-busy="false" aria-label="${label("Open preview of {0}", name)}"><span title="${escapeHTML(name)}">${escapeHTML(name)}</span><span>${
    escapeHTML(name.split(".").at(-1)?.toUpperCase() ?? "")}</span><span data-markdown-copy="exclude">${label("Open file")}</span></button><span>${
    iconButton("download", "Download file", `data-standin-file="${url}"`)}</span></span>`).join("");

/** @param {Turn} turn */
export const generatedImages = (turn) => turn.images.map((url) => `<div ${config.generation === "shell-late" ? `data-response-body=""` : ""}><div
  data-testid="generated-image-preview"><img alt="${label("Generated image")}" data-standin-image="${url}"></div></div>`).join("");

/** @param {Turn} turn */
export const reportFrame = (turn) => turn.report && `<div data-mcp-app-frame=""><iframe title="${label("Deep research")}"
  sandbox="allow-scripts allow-same-origin" src="${turn.report}"></iframe></div>`;

/**
 * @param {Element} button
 * @param {string} url Empty for a button that does nothing.
 */
export function downloadButton(button, url) {
  if (url) button.addEventListener("click", () => element(`<a href="${url}" download></a>`).click());
}

/** @param {Element} card */
export function previewCard(card) {
  card.addEventListener("click", () => {
    const preview = element(`<div role="dialog" class="source">${escapeHTML(find(card, "[title]").title)}</div>`);
    find(document, "#root").append(preview);
    document.addEventListener("keydown", () => preview.remove(), { once: true });
  });
}

/**
 * @param {Element} image
 * @param {string} url
 */
export async function loadImage(image, url) {
  image.setAttribute("src", URL.createObjectURL(await (await fetch(url)).blob()));
}
