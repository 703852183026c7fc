import { get, route } from "./api.js";
import { draw, h, present, when } from "./dom.js";
import { failureLines, final, list, pager, progress, runLoader, runRow, section, unreadable } from "./parts.js";

/** How long a blocked supervisor stays on the overview; its room shows it for good. */
const blockedShownMs = 3 * 24 * 3600 * 1000;

/** The live and recent runs of one repository, or of all. @param {Overview} overview @param {Repository} [repository] @returns {View} */
export function runsView(overview, repository) {
  const [live, recent, work] = [h("div", ""), h("div", { id: "recent" }), h("div", { id: "work" })];
  const project = repository?.id ?? "";
  const title = repository?.name ?? "Overview";
  const moreRuns = pager("Show more", 25, () => refresh(overview));
  const moreWork = pager("Show more tasks and changes", 25, () => refresh(overview));
  const loadRuns = runLoader((page) => {
    const past = page.runs.filter(final);
    draw(recent, [past, page.unreadable], () => [
      section("Recent", list(past.map((run) => runRow(run, overview)), "Runs of chatgpt-pro call appear here."), unreadable(page)),
    ]);
    moreRuns.button.hidden = !page.more;
  });

  /** @param {Overview} latest */
  async function refresh(latest) {
    overview = latest;
    /** @param {{projectId: string}} item */
    const here = (item) => !project || item.projectId === project;
    const running = (overview.live ?? []).filter(here);
    const supervisors = (overview.supervisors ?? []).filter(here).filter(needsWatching);
    draw(live, [running, supervisors], () => [
      section("Live", list(running.map((run) => runRow(run, overview)), "Nothing is under way.")),
      supervisors.length > 0 && section("Supervisors", list(supervisors.map(supervisorRow), "")),
    ]);
    await loadRuns(overview, { project, limit: moreRuns.limit() });
    if (!project) return;
    /** @type {Work} */
    const done = await get("/ui/work", { project, limit: moreWork.limit() });
    draw(work, done, () => workSections(done));
    moreWork.button.hidden = !done.more;
  }
  return { title, nodes: [h("h1", "", title), repository && h("p", "facts", repository.root), live, recent, moreRuns.button, work, moreWork.button], refresh };
}

/** @param {Supervisor} supervisor */
const needsWatching = ({ running, errorCode, stopReason, startedAt }) =>
  running || (errorCode && stopReason !== "interrupted" && Date.now() - Date.parse(startedAt) < blockedShownMs);

/** @param {Supervisor} supervisor */
const supervisorRow = (supervisor) =>
  h("a", { className: "row", href: route("room", supervisor.projectId, supervisor.alias) },
    h("span", "grow", supervisor.goal,
      h("small", "", `${supervisor.alias} · ${progress(supervisor)}`),
      ...failureLines(supervisor)));

/** @param {Work} work */
function workSections(work) {
  /** @param {string} label @param {string} text @param {string} aside */
  const row = (label, text, aside) => h("div", "row", h("span", "badge", label), h("span", "grow", text), h("small", "", aside));
  /** @param {string} kind */
  const verb = (kind) => (kind.startsWith("repo_stage") ? "staged" : kind.replace("repo_write_", ""));
  const [noTasks, noChanges] = work.unreadable?.[0] ? ["None can be shown.", "None can be shown."] : ["No tasks.", "No changes."];
  return [
    section("Tasks", list((work.tasks ?? []).map((task) => row(task.status, task.title, task.claimed_by)), noTasks)),
    section("Workspace changes", list((work.changes ?? []).map((change) => row(verb(change.kind), change.summary, when(change.created_at))), noChanges)),
    unreadable(work),
  ];
}

/** @param {string} words @returns {View} */
export function searchView(words) {
  const results = h("section", "");
  const more = pager("Show more", 50, search);
  /** @param {Hit} hit */
  function row(hit) {
    const text = h("span", "grow", hit.excerpt, h("small", "", [hit.repoRoot, hit.alias, !hit.runId && "exported history"].filter(Boolean).join(" · ")));
    return hit.runId ? h("a", { className: "row", href: route("run", hit.runId) }, text) : h("div", "row", text);
  }
  async function search() {
    /** @type {Listing & {hits: Hit[]}} */
    const found = await get("/ui/search", { q: words, limit: more.limit() });
    results.replaceChildren(...present([list(found.hits.map(row), "No answer has these words."), unreadable(found)]));
    more.button.hidden = !found.more;
  }
  async function refresh() {
    if (!results.hasChildNodes()) await search();
  }
  return { title: "Search", nodes: [h("h1", "", `Answers with “${words}”`), results, more.button], refresh };
}
