import { draw, element, escapeHTML, find, onClick } from "./dom.js";
import { chatLinks } from "./frame.js";
import { config, label, post } from "./server.js";

const LISTED = 9;

/** The project whose home this page is. */
export const homeProject = () =>
  config.projects.find((project) => new RegExp(`^/g/${project.id}(-[^/]*)?/project$`).test(location.pathname));

/** @param {Project | undefined} project */
export const projectHome = (project) => (project ? `<h1>${escapeHTML(project.name)}</h1>${chatLinks(project.chats)}` : "");

/**
 * @param {Project} project
 * @param {boolean} expanded
 */
const row = ({ id, name, home, chats }, expanded) => `<div class="project"><div role="button" tabindex="0" aria-expanded="${expanded}"
  data-app-action-sidebar-project-id="${id}" data-app-action-sidebar-project-label="${escapeHTML(name)}"><span>${escapeHTML(name)}</span></div><button
  type="button" class="icon edit" value="${home}" aria-label="${label("New chat in {0}", name)}"></button></div>${expanded ? chatLinks(chats) : ""}`;

function newProjectDialog() {
  const dialog = element(`<div class="backdrop"><div role="dialog" aria-modal="true" data-state="open"><form>
    <h2>${label("New project")}</h2><input type="text" aria-label="${label("Project name")}">
    <button type="submit" disabled>${label("Create project")}</button></form></div></div>`);
  const input = /** @type {HTMLInputElement} */ (find(dialog, "input"));
  const submit = find(dialog, "button");
  input.addEventListener("input", () => submit.toggleAttribute("disabled", !input.value.trim()));
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && dialog.remove());
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.toggleAttribute("disabled", true);
    const { path } = await post("create-project", { name: input.value.trim() });
    if (path) location.assign(path);
  });
  find(document, "#root").append(dialog);
  input.focus();
}

/**
 * Runs the sidebar's projects, and returns the function that redraws them.
 * @param {HTMLElement} section
 */
export function sidebarProjects(section) {
  /** @type {Set<string | null>} */
  const expanded = new Set();
  let all = false;
  function update() {
    const listed = all ? config.projects : config.projects.slice(0, LISTED);
    const more = listed.length < config.projects.length ? `<button type="button" class="all">${label("Show more")}</button>` : "";
    draw(section, `<button type="button" class="create">${label("New project")}</button>${listed.map((p) => row(p, expanded.has(p.id))).join("")}${more}`);
  }
  onClick(section, "[role=button]", (target) => {
    const id = target.getAttribute("data-app-action-sidebar-project-id");
    if (!expanded.delete(id)) expanded.add(id);
    update();
  });
  onClick(section, ".all", () => {
    all = true;
    update();
  });
  onClick(section, ".edit", (button) => location.assign(button.getAttribute("value") ?? "/"));
  onClick(section, ".create", newProjectDialog);
  return update;
}
