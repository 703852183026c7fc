import { get, request, route } from "./api.js";
import { copyButton, draw, duration, h, when } from "./dom.js";
import { badge, blocker, chatLink, controls, elapsed, final, message, runPath, section } from "./parts.js";

/** @param {string} id @returns {View} */
export function runView(id) {
  const [head, texts, record, picture] = [h("div", ""), h("div", ""), h("div", ""), h("div", "")];
  let finished = false;
  let screenshot = "";
  async function refresh() {
    if (finished) return;
    /** @type {RunDetail} */
    const detail = await get(runPath(id));
    const { receipt } = detail;
    draw(head, receipt, () => heading(receipt));
    draw(texts, [detail.promptHtml, detail.answerHtml, receipt.response.partial], () => [
      message("Prompt", detail.promptHtml, copyButton(detail.prompt)),
      message(receipt.response.partial ? "Partial answer" : "Answer", detail.answerHtml, copyButton(receipt.response.text)),
    ]);
    draw(record, detail, () => [verification(detail), timeline(receipt), ...files(receipt)]);
    if (detail.hasScreenshot && !screenshot) {
      screenshot = URL.createObjectURL(await (await request(runPath(id) + "/screenshot")).blob());
      const image = h("img", { src: screenshot, alt: "The ChatGPT page during this run" });
      picture.replaceChildren(section("Screenshot", h("a", { href: screenshot, target: "_blank" }, image)));
    }
    finished = final(receipt) && detail.verified;
  }
  return { title: "Run", nodes: [head, h("div", "run", texts, h("aside", "", record, picture))], refresh, close: () => URL.revokeObjectURL(screenshot) };
}

/** @param {Receipt} receipt */
function heading(receipt) {
  const { project, room, chatgpt } = receipt;
  const facts = [when(receipt.startedAt), elapsed(receipt), chatgpt.intelligence, chatgpt.model, receipt.origin && `Origin: ${receipt.origin}`];
  return [
    h("h1", "",
      h("a", { href: route("repository", project.projectId) }, project.displayName),
      ...(room.alias ? [" / ", h("a", { href: route("room", project.projectId, room.alias) }, room.alias)] : [])),
    h("div", "facts", badge(receipt), ...facts.map((fact) => fact && h("span", "", fact)), chatLink(room.conversationUrl), ...controls(receipt)),
    blocker(receipt),
    ...(receipt.warnings ?? []).map((warning) => h("p", "notice warning", warning)),
  ];
}

/** @param {RunDetail} detail */
function verification({ receipt, verified, verifyError }) {
  const verdict = verified ? h("p", "good", "✓ The receipt verifies") : h("p", "bad", `Does not verify: ${verifyError ?? ""}`);
  return section("Receipt", final(receipt) ? verdict : h("p", "muted", "Checked when the run ends."), h("small", "", receipt.runId));
}

/** @param {Receipt} receipt */
function timeline({ steps }) {
  return steps && section("Timeline", h("ol", "timeline", ...steps.map((step) =>
    h("li", step.ok ? "" : "bad", h("span", "grow", step.step, !step.ok && " (failed)"), h("small", "", duration(step.ms))))));
}

/** @param {Receipt} receipt */
function files({ upload, repoContext, response }) {
  /** @param {string} title @param {string[][] | undefined} rows */
  const group = (title, rows) => rows?.[0] && section(title, ...rows.map(([name, ...notes]) => h("p", "grow", name, h("small", "", notes.filter(Boolean).join(" · ")))));
  /** @param {number} bytes */
  const size = (bytes) => `${bytes.toLocaleString()} bytes`;
  return [
    group("Attachments", upload.files?.map((file) => [file.name, size(file.bytes), file.scan, file.skipped ?? ""])),
    group("Redactions", repoContext.bundle?.redacted?.map(({ file, line, rule }) => [`${file}:${line}`, rule])),
    group("Files from ChatGPT", response.files?.map((file) => [file.name, size(file.bytes)])),
  ];
}
