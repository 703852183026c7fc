// The sidebar's projects, and the plus menu's tools.

/** @param {string} name @param {ParentNode} [scope] */
function controlLabelled(name, scope = document) {
  return query('button, a, [role="button"]', scope).find((control) => labelled(name, control) && shown(control) && !inside(control, 'turn', 'recent_chat', 'project_row'));
}

/** The button that lists the rest of the projects: by its label, else the one that closes their list. */
function moreProjectsButton() {
  const last = all('project_row').at(-1);
  const follows = (/** @type {Element} */ control) => last?.compareDocumentPosition(control) === Node.DOCUMENT_POSITION_FOLLOWING;
  const next = query('button, a, [role="button"]').find((control) => follows(control) && shown(control) && !inside(control, 'project_row', 'recent_chat'));
  const list = last?.closest('nav, aside');
  return next && list?.contains(next) && (labelled('show_more', next) || next.matches('[aria-expanded="false"]:not([aria-haspopup])')) ? next : undefined;
}

function projectsState() {
  const dialog = one('dialog');
  return {
    projects: query(selector('project_row')).filter((row) => !inside(row, 'hidden_page'))
      .map((row) => ({ id: attributeIn([row], 'project_id_attribute'), name: attributeIn([row], 'project_name_attribute') })),
    more: moreProjectsButton() !== undefined,
    canCreate: controlLabelled('new_project') !== undefined,
    naming: dialog !== undefined && one('project_name_input', dialog) !== undefined,
    current: pattern('project_path').exec(location.pathname)?.[1] ?? '',
  };
}

function focusProjectName() {
  return aim(one('project_name_input', one('dialog') ?? null)).focused;
}

/** The menu has no role, and a chat's title can have the same words. @param {string} tool */
function toolRow(tool) {
  const holders = textNodes(document.body, selector('turn', 'hidden_page', 'composer')).filter((node) => isLabel(`tool_${tool}`, node.nodeValue));
  return holders.map((node) => /** @type {HTMLElement} */ (node.parentElement))
    .find((holder) => shown(holder) && (inside(holder, 'menu') || !inside(holder, 'user_words')));
}
