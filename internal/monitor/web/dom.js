/**
 * Makes an element. Strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string | Partial<HTMLElementTagNameMap[K]>} properties a class name, or properties
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
export const present = (children) => children.flatMap((child) => (child ? [child] : []));

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Redraws an element only if its data changed, and keeps the keyboard's place.
 * @param {Element} element @param {unknown} data @param {() => Child[]} build
 */
export function draw(element, data, build) {
  const key = JSON.stringify(data, (name, value) => (name === "totalMs" ? undefined : value));
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  /** @param {Element | null} control */
  const identity = (control) => control?.getAttribute("href") ?? control?.textContent;
  const focused = element.contains(document.activeElement) && identity(document.activeElement);
  element.replaceChildren(...present(build()));
  if (!focused) return;
  const controls = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button, summary")]);
  controls.find((control) => identity(control) === focused)?.focus({ preventScroll: true });
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A form that cannot be submitted twice at once, and shows what came of it.
 * @param {string} label @param {() => Promise<string>} act @param {Child[]} fields
 */
export function action(label, act, ...fields) {
  const outcome = h("output", "");
  const button = h("button", fields.length ? "primary" : "", label);
  const form = h("form", "action", ...fields, h("div", "line", button, outcome));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      outcome.value = await act();
      outcome.className = "muted";
    } catch (error) {
      outcome.value = reason(error);
      outcome.className = "bad";
    }
    button.ariaDisabled = null;
  });
  return form;
}

/** @param {string} text @param {string} [label] */
export function copyButton(text, label = "Copy") {
  const button = h("button", "copy", label);
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Not copied");
    setTimeout(() => (button.textContent = label), 1500);
  });
  return button;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (ms < 1000) return `${Math.max(0, ms)} ms`;
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The time since or until a moment, which `tick` keeps current. @param {string} time */
export const clock = (time) => h("time", { className: "clock", dateTime: time }, distance(time));

/** @param {string} time */
const distance = (time) => duration(Math.max(1000, Math.abs(Date.now() - Date.parse(time))));

export function tick() {
  for (const time of document.querySelectorAll("time")) time.textContent = distance(time.dateTime);
}
