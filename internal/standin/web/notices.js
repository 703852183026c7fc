import { draw, onClick } from "./dom.js";
import { config, isClassic, label, post } from "./server.js";

/**
 * @param {string} english
 * @param {string} [controls]
 * @param {string} [value]
 */
export function alertBox(english, controls = "", value = "") {
  const tag = isClassic() ? "div" : "aside";
  return `<${tag} role="alert" class="alert"><span>${label(english, value)}</span>${controls}</${tag}>`;
}

const DIALOGS = {
  throttled: { title: "Too many requests", button: "Got it" },
  duplicate: { title: "You've already uploaded this file", button: "OK" },
  announcement: { title: "See what is new", button: "Close" },
};

/** Modal dialogs, and the banners above the composer. */
export class Notices {
  /** @type {Set<keyof DIALOGS>} */
  #open = new Set();
  #configured = { throttled: false, announcement: false };
  #banner = "";

  /**
   * @param {HTMLElement} app
   * @param {HTMLElement} portal
   * @param {HTMLElement} banners
   */
  constructor(app, portal, banners) {
    this.app = app;
    this.portal = portal;
    this.banners = banners;
    onClick(portal, "button", () => {
      if (this.#top === "throttled") void post("press", { control: "Got it" });
      this.#dismiss();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.#top !== "throttled") this.#dismiss();
    });
  }

  get #top() {
    return [...this.#open].at(-1);
  }

  get blocking() {
    return this.#open.size > 0;
  }

  /** @param {keyof DIALOGS} name */
  dialog(name) {
    this.#open.add(name);
    this.update();
  }

  /** @param {string} english Empty to clear it. */
  banner(english, value = "") {
    this.#banner = english && alertBox(english, "", value);
    this.update();
  }

  update() {
    for (const name of /** @type {const} */ (["announcement", "throttled"])) {
      if (config[name] === this.#configured[name]) continue;
      this.#configured[name] = config[name];
      this.#open[config[name] ? "add" : "delete"](name);
    }
    draw(this.banners, config.usageLimit ? alertBox("You've hit your limit") : this.#banner);
    draw(this.portal, this.#top ? dialogMarkup(this.#top) : "");
    this.app.ariaHidden = this.blocking ? "true" : null;
  }

  #dismiss() {
    if (!this.#top) return;
    this.#open.delete(this.#top);
    this.update();
  }
}

/** @param {keyof DIALOGS} name */
function dialogMarkup(name) {
  const id = name === "throttled" && isClassic() ? `id="modal-conversation-history-rate-limit"` : "";
  return `<div class="backdrop" ${id}><div role="dialog" aria-modal="true" data-state="open">
    <h2>${label(DIALOGS[name].title)}</h2><button type="button">${label(DIALOGS[name].button)}</button></div></div>`;
}
