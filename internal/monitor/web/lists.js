import { get, route } from "./api.js";
import { action, draw, h, when } from "./dom.js";
import { list, progress, runRow, section } from "./parts.js";

/** The live and recent runs of one repository, or of all. @param {Overview} overview @param {Repository} [repository] @returns {View} */
export function runsView(overview, repository) {
  const [live, recent, work] = [h("div", ""), h("div", ""), h("div", "")];
  const project = repository?.id ?? "";
  const title = repository?.name ?? "Overview";
  let limit = 25;
  const more = action("Show more", async () => {
    limit *= 2;
    await refresh(overview);
    return "";
  });
  more.hidden = true;

  /** @param {Overview} latest */
  async function refresh(latest) {
    overview = latest;
    /** @param {{projectId: string}} item */
    const here = (item) => !project || item.projectId === project;
    const running = (overview.live ?? []).filter(here);
    const supervisors = (overview.supervisors ?? []).filter((supervisor) => here(supervisor) && supervisor.running);
    /** @type {Run[]} */
    const runs = (await get("/ui/runs", { project, limit: String(limit) })).runs ?? [];
    draw(live, [running, supervisors], () => [
      section("Live", list(running.map((run) => runRow(run, overview)), "Nothing is under way.")),
      supervisors.length > 0 && section("Supervisors", list(supervisors.map(supervisorRow), "")),
    ]);
    const past = runs.filter((run) => !running.some(({ runId }) => runId === run.runId));
    draw(recent, past, () => [section("Recent", list(past.map((run) => runRow(run, overview)), "Runs of chatgpt-pro call appear here."))]);
    more.hidden = runs.length < limit;
    if (!project) return;
    const done = await get("/ui/work", { project });
    draw(work, done, () => workSections(done));
  }
  return { title, nodes: [h("h1", "", title), repository && h("p", "facts", repository.root), live, recent, more, work], refresh };
}

/** @param {Supervisor} supervisor */
const supervisorRow = (supervisor) =>
  h("a", { className: "row", href: route("room", supervisor.projectId, supervisor.alias) },
    h("span", "grow", supervisor.goal, h("small", "", `${supervisor.alias} · ${progress(supervisor)}`)));

/** @param {Work} work */
function workSections({ tasks, receipts }) {
  /** @param {string} label @param {string} text @param {string} aside */
  const row = (label, text, aside) => h("div", "row", h("span", "badge", label), h("span", "grow", text), h("small", "", aside));
  const changes = (receipts ?? []).filter(({ kind }) => kind.startsWith("repo_"));
  return [
    section("Tasks", list((tasks ?? []).map((task) => row(task.status, task.title, task.claimed_by)), "No tasks.")),
    section("Workspace changes", list(changes.map((change) => row(change.kind, change.summary, when(change.created_at))), "No changes.")),
  ];
}

/** @param {string} words @returns {View} */
export function searchView(words) {
  const results = h("section", "");
  /** @param {Hit} hit */
  function row(hit) {
    const text = h("span", "grow", hit.excerpt, h("small", "", [hit.repoRoot, hit.alias, !hit.runId && "exported history"].filter(Boolean).join(" · ")));
    return hit.runId ? h("a", { className: "row", href: route("run", hit.runId) }, text) : h("div", "row", text);
  }
  async function refresh() {
    if (results.hasChildNodes()) return;
    const { hits } = await get("/ui/search", { q: words });
    results.replaceChildren(list((hits ?? []).map(row), "No answer has these words."));
  }
  return { title: "Search", nodes: [h("h1", "", `Answers with “${words}”`), results], refresh };
}
