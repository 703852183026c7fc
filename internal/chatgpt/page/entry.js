// What Go can ask of the page.

/** The durable id in a path. A transient one has a colon and so does not match. @param {string} path */
function conversationId(path) {
  return pattern('conversation_path').exec(path)?.[1] ?? '';
}

/** @param {Anchor} anchor */
function look(anchor) {
  const where = { url: location.origin + location.pathname, conversation: conversationId(location.pathname) };
  if (location.protocol === 'chrome-error:') return { ...where, notices: [{ kind: 'offline', text: '' }] };
  if (location.protocol === 'about:' || !document.body) return { ...where, loading: true };
  // Sign-in happens on other people's pages, and those are not read.
  if (!isLabel('hosts', location.hostname) || pattern('login_path').test(location.pathname)) return { url: location.origin, elsewhere: true };
  const recognised = detectGeneration();
  const mounted = exchanges();
  const [ours, newest] = [findExchange(anchor), mounted.at(-1)];
  const editor = one('composer');
  const turn = ours && describeExchange(ours, ours.id === newest?.id);
  return {
    ...where,
    generation: recognised ? generation : '',
    loading: one('loading') !== undefined || (!recognised && (document.readyState !== 'complete' || !tidy(document.body.innerText))),
    composer: editor !== undefined,
    composerHolds: Boolean(anchor.token && editor?.textContent?.includes(anchor.token)),
    picker: pickerTrigger() !== undefined,
    notices: pageNotices(),
    modal: modalDialog() !== undefined,
    hasTurns: one('turn') !== undefined,
    turn,
    newest: ours?.id === newest?.id ? turn : newest && describeExchange(newest, true),
    passing: { title: document.title, activity: digest(ours?.parts.map((part) => part.textContent).join('') ?? '') },
  };
}

/** The chats that the page links to, newest first. */
function recentChats() {
  const links = /** @type {HTMLAnchorElement[]} */ (query(selector('recent_chat')).filter((link) => !inside(link, 'turn', 'hidden_page')));
  return links.filter((link) => link.origin === location.origin && conversationId(link.pathname))
    .map((link) => ({ id: conversationId(link.pathname), url: link.origin + link.pathname }));
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const operations = {
  look, recentChats, composerState, pickerState, sentFiles,
  seek, scrollToEnd, focusComposer, paste, removeFirstChip, fileInput, aimAtSend, focusSlider, readAnswer,
  beginHistory, findEarlier, readExchange, readOpening,
  aimAtPicker: () => aim(pickerTrigger()),
  aimAtRow: (/** @type {number} */ index) => aim(menuRows()[index]),
  aimAtChatMode: () => aim(modeButtons().chat),
  projectsState, focusProjectName, listOutputs, imageData, reportState, readReport,
  aimAtMoreProjects: () => aim(moreProjectsButton()),
  aimAtNewProject: () => aim(controlLabelled('new_project')),
  aimAtPlus: () => aim(one('plus', composerForm())),
  offersTool: (/** @type {string} */ tool) => toolRow(tool) !== undefined,
  aimAtTool: (/** @type {string} */ tool) => aim(toolRow(tool)),
  aimAtDownload: (/** @type {Anchor} */ anchor, /** @type {number} */ index) => aim(downloadBeside(generatedFiles(anchor)[index])),
  reportFrame: (/** @type {Anchor} */ anchor) => outputs(anchor, 'report_frame').at(-1),
  landmarks, skeleton, watch,
};

/** @param {string} name @param {unknown[]} args */
function perform(name, args) {
  detectGeneration();
  return operations[name](...args);
}

/**
 * Repeats a reading until it differs from the one whose key is given, or ms have passed.
 * What a reading files under "passing" is reported but is no reason to wake Go.
 * @param {string} name @param {unknown[]} args @param {string} knownKey @param {number} ms
 */
async function watch(name, args, knownKey, ms) {
  let reading = { key: '', value: /** @type {unknown} */ (null) };
  const differs = () => {
    const value = perform(name, args);
    reading = { key: digest(JSON.stringify(value, (field, part) => (field === 'passing' ? undefined : part))), value };
    return reading.key !== knownKey;
  };
  if (!await whenTrue(differs, ms)) differs();
  return reading;
}
