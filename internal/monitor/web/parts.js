import { request, route } from "./api.js";
import { action, clock, duration, h, when } from "./dom.js";
import { markdown } from "./markdown.js";

/** @param {{state: string}} run */
export const final = (run) => run.state === "answered" || run.state === "failed";

/** @param {Run | Receipt} run */
export const badge = (run) => h("span", `badge ${final(run) ? run.state : "live"}`, run.state);

/** @param {Run | Receipt} run */
export const elapsed = (run) => (final(run) ? duration(run.totalMs) : clock(run.startedAt));

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => h("section", "", h("h2", "", title), ...children);

/** @param {Child[]} rows @param {string} empty */
export const list = (rows, empty) => (rows.length ? h("div", "list", ...rows) : h("p", "empty", empty));

/** @param {Run | Receipt} run */
export const blocker = (run) =>
  run.errorCode &&
  h("div", "notice", h("strong", "", run.errorCode), h("p", "", run.error), h("p", "", `Sent: ${run.sent}. Next: ${run.nextAction}`));

/** @param {string} id */
export const runPath = (id) => "/ui/runs/" + encodeURIComponent(id);

/** @param {string} id */
export const cancelButton = (id) => action("Cancel run", () => request(runPath(id) + "/cancel", "POST").then(() => "Cancel requested."));

/** @param {string | undefined} url */
export const chatLink = (url) =>
  url?.startsWith("https://") && h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Open in ChatGPT");

/** @param {string} speaker @param {string | undefined} html @param {Child} [tool] */
export const message = (speaker, html, tool) =>
  html && h("article", speaker === "Prompt" ? "message prompt" : "message", h("header", "", h("h2", "", speaker), tool), markdown(html));

/** @param {Run} run @param {Overview} overview */
export function runRow(run, overview) {
  const repository = overview.repositories?.find(({ id }) => id === run.projectId);
  const place = [repository?.name, run.alias, when(run.startedAt)].filter(Boolean).join(" · ");
  return h("a", { className: "row", href: route("run", run.runId) },
    badge(run),
    h("span", "grow",
      h("span", "excerpt", run.excerpt || run.runId),
      h("small", "", place),
      run.errorCode && h("small", "bad", `${run.error} Next: ${run.nextAction}`)),
    h("small", "", elapsed(run)));
}

/** @param {Supervisor} supervisor */
export const progress = ({ running, replies, maxReplies, stopReason }) =>
  `${running ? "Running" : `Stopped (${stopReason})`}, ${replies} of ${maxReplies} replies`;
