import { get, request, route } from "./api.js";
import { action, draw, h, when } from "./dom.js";
import { badge, blocker, cancelButton, chatLink, elapsed, final, message, progress, section } from "./parts.js";

/** Unsent follow-ups by room, so that a look at another page loses none. @type {Map<string, string>} */
const drafts = new Map();

/** A room as one conversation. @param {Overview} overview @param {Repository} repository @param {string} alias @returns {View} */
export function roomView(overview, repository, alias) {
  const room = repository.rooms?.find((each) => each.alias === alias);
  const target = { directory: repository.root, room: alias };
  const [thread, supervision] = [h("div", ""), h("div", "")];
  const start = supervisorForm(target);
  /** @type {Map<string, HTMLElement>} */
  const turns = new Map();
  let limit = 10;
  let shown = "";
  const earlier = action("Show earlier", async () => {
    limit *= 2;
    await refresh(overview);
    return "";
  });
  earlier.hidden = true;

  /** @param {Overview} latest */
  async function refresh(latest) {
    overview = latest;
    const supervisor = overview.supervisors?.find((each) => each.projectId === repository.id && each.alias === alias);
    start.hidden = Boolean(supervisor?.running);
    draw(supervision, [supervisor], () => [
      supervisor && h("p", "", `${progress(supervisor)}. Goal: ${supervisor.goal}`),
      supervisor?.running && action("Stop supervisor", () => request("/supervisor/stop", "POST", target).then(() => "Stopping.")),
    ]);
    // Whole answers are large: fetch them only when their summaries change.
    const query = { project: repository.id, room: alias, limit: String(limit) };
    const summary = JSON.stringify(await get("/ui/runs", query)) + limit;
    if (summary === shown) return;
    /** @type {Run[]} */
    const runs = (await get("/ui/runs", { ...query, full: "true" })).runs ?? [];
    const opening = !shown;
    shown = summary;
    earlier.hidden = runs.length < limit;
    runs.toReversed().forEach((run, index) => {
      const element = turns.get(run.runId) ?? h("section", "turn");
      turns.set(run.runId, element);
      draw(element, run, () => turn(run));
      if (thread.children[index] !== element) thread.insertBefore(element, thread.children[index] ?? null);
    });
    while (thread.children.length > runs.length) thread.lastElementChild?.remove();
    if (opening && runs.length > 1) thread.lastElementChild?.scrollIntoView();
  }
  const facts = h("p", "facts", h("a", { href: route("repository", repository.id) }, repository.name), room?.title && h("span", "", room.title), chatLink(room?.conversationUrl));
  return {
    title: alias,
    nodes: [h("h1", "", alias), facts, earlier, thread, followUp(target), section("Supervisor", supervision, start, promptEditor())],
    refresh,
  };
}

/** @param {Run} run */
const turn = (run) => [
  h("div", "facts", badge(run), h("a", { href: route("run", run.runId) }, when(run.startedAt)), h("span", "", elapsed(run)), !final(run) && cancelButton(run.runId)),
  message("Prompt", run.promptHtml),
  blocker(run),
  message(run.state === "answered" ? "Answer" : "Partial answer", run.answerHtml),
];

/** @param {{directory: string, room: string}} target */
function followUp(target) {
  const key = JSON.stringify(target);
  const text = h("textarea", { id: "follow-up", rows: 3, required: true, value: drafts.get(key) ?? "", placeholder: "Ctrl+Enter sends" });
  text.addEventListener("input", () => drafts.set(key, text.value));
  return action("Send", async () => {
    const sent = text.value;
    await request("/send_async", "POST", { ...target, message: sent });
    if (text.value === sent) drafts.set(key, (text.value = ""));
    return "";
  }, h("label", "", "Ask a follow-up", text));
}

/** @param {{directory: string, room: string}} target */
function supervisorForm(target) {
  const goal = h("input", { required: true, placeholder: "What ChatGPT should finish" });
  const replies = h("input", { type: "number", min: "1", max: "20", value: "3", required: true });
  return action("Start supervisor", async () => {
    await request("/supervisor/start", "POST", { ...target, goal: goal.value, max_replies: replies.valueAsNumber });
    return "";
  }, h("div", "line", h("label", "grow", "Goal", goal), h("label", "", "Most replies", replies)));
}

function promptEditor() {
  const text = h("textarea", { rows: 12, required: true });
  const save = action("Save prompt", () => request("/supervisor/prompt", "PUT", { prompt: text.value }).then(() => "Saved."),
    h("label", "", "For all rooms. {convo} stands for the recent turns.", text));
  const editor = h("details", "", h("summary", "", "Edit the judge's prompt"), save);
  editor.addEventListener("toggle", () => {
    if (!editor.open || text.value) return;
    get("/supervisor/prompt").then(({ prompt }) => (text.value ||= prompt), (error) => (text.placeholder = error.message));
  });
  return editor;
}
