import { draw, element, escapeHTML, find } from "./dom.js";
import { DISCLAIMER } from "./frame.js";
import { config, label, post } from "./server.js";

/**
 * Draws the logged-out page, whose composer works.
 * @param {HTMLElement} root
 * @param {(conversation: string) => void} follow
 */
export function guestPage(root, follow) {
  const page = element(`<div class="app"><main><div class="page">
    <header><span class="title">ChatGPT</span>
      <button type="button" data-testid="login-button">${label("Log in")}</button>
      <button type="button" data-testid="signup-button">${label("Sign up")}</button></header>
    <div class="body"><div class="scroller"><ol class="turns"></ol></div><div class="footer"><form class="composer"><div class="row">
      <textarea id="mobile-composer-prompt" class="editor" placeholder="${label("Ask ChatGPT")}"></textarea>
      <button type="submit" class="icon send" aria-label="${label("Send")}"></button>
    </div></form></div></div>${DISCLAIMER}</div></main></div>`);
  root.replaceChildren(page);
  document.title = "ChatGPT";
  const input = /** @type {HTMLTextAreaElement} */ (find(page, "textarea"));
  let conversation = "";

  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    if (!input.value.trim()) return;
    const outcome = await post("send", { conversation, text: input.value });
    if (!outcome.id) return;
    input.value = "";
    follow((conversation = outcome.id));
  }
  page.addEventListener("submit", send);
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && send(event));

  /** @type {string[]} */
  const exchanges = [];
  return (/** @type {Turn[]} */ turns) => {
    for (const turn of config.chat ? turns : []) {
      exchanges[turn.index] = `<li data-message-role="user" class="bubble">${escapeHTML(turn.prompt)}</li>
        <li data-message-role="assistant" class="whitespace-pre-wrap">${escapeHTML(turn.copy)}</li>`;
    }
    draw(find(page, ".turns"), exchanges.join(""));
  };
}
