// The page's structure with nothing that a person wrote. Values are spelled from fixed
// words only, because no shape tells a one-word project name from a keyword.

const interfaceWords = new Set(`
  action actions active add alert alertdialog all animated animation answer app area article assistant attach attachment
  attachments author auto banner bar block body bottom box btn bubble busy button cancelled card cell chat chatgpt check
  checkbox checked chip citation close closed code collapsed combobox complete completed component composer container content
  contents context control controls conversation copy current default dialog disabled done down dropdown edit editor effort
  empty enabled error exchange exclude expanded failed false feedback field file final finished footer form generating grid
  group header heading hidden history icon idle image in inactive inline inner input intelligence item label layout left
  level link list listbox listitem loading locked log login main markdown menu menuitem menuitemcheckbox menuitemradio
  message mirror mixed modal mode model nav navigation new none note off on only open option outer page panel pending picker
  pill plaintext plus polite popover presentation preview primary progress progressbar prompt prose radio radiogroup
  range reasoning regenerate region remove reply reset resource response result retry right root row running screen scroll
  scroller secondary select selected selector send separator share sidebar signup slider source speech sr start status stop
  stopped stream streaming submit switch switcher system tab table tablist tertiary text textarea textbox thinking thought
  thread timeline toggle token tool toolbar tooltip top trigger true turn unchecked upload user view voice widget wrapper
`.trim().split(/\s+/));

/** Attributes whose name says that the value is one of a few. */
const enumerated = /^(role|type|contenteditable|aria-(busy|checked|current|disabled|expanded|haspopup|hidden|invalid|live|modal|pressed|selected))$|^data-(.+-)?(action|component|copy|kind|mode|part|phase|role|slot|state|status|style|target|testid|test-id|tone|turn|type|variant|view)$/;
/** Attributes that are about the user's own things, whatever else their name says. */
const personal = /account|email|file|gizmo|gpt-name|label|name|org|profile|project|query|title|workspace/;
const unlisted = 'script, style, link, meta, template, noscript';
const opaque = 'svg, math, textarea, select, iframe, object';
const childless = 'area, br, col, embed, hr, img, input, source, track, wbr';
const withheld = '…';
const mostCharacters = 200000;

/** @param {string} value */
function isInterfaceTerm(value) {
  if (!/^[a-z_][a-z_/-]{0,47}$/i.test(value)) return false;
  const words = value.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase().split(/[_/-]+/).filter(Boolean);
  return words.length > 0 && words.every((word) => interfaceWords.has(word));
}

/** A chat or a project may be called "Stop" too. @param {Element} element @param {string} value */
function knownLabel(element, value) {
  if (!element.matches('button, [role="button"]') || element.closest('a, nav, aside, header, li')) return withheld;
  const labels = ['stop', 'copy', 'login', 'answer_now', 'continue', 'choice'].flatMap((name) => site.labels[name]);
  return labels.find((label) => label === value)?.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`) ?? withheld;
}

/** @param {Element} element @param {Attr} attribute */
function safeValue(element, { name, value }) {
  if (value === '') return '';
  if (name === 'aria-label') return knownLabel(element, value);
  if (name === 'class') return [...element.classList].filter(isInterfaceTerm).slice(0, 8).join(' ') || withheld;
  // A heading's id is made from its text.
  if (name === 'id') return isInterfaceTerm(value) && /[-_]/.test(value) && !element.matches('h1, h2, h3, h4, h5, h6, a') ? value : withheld;
  if (personal.test(name)) return withheld;
  if (enumerated.test(name)) {
    const [, term, number] = /^(.*?)(-\d{1,4})?$/s.exec(value) ?? [];
    if (isInterfaceTerm(term)) return term + (number ? `-${withheld}` : '');
  }
  if (!name.startsWith('data-')) return withheld;
  if (/^(true|false|user|assistant|assistant-message|in_progress|complete)$/.test(value)) return value;
  return withheld + (/:(user|assistant)$/.exec(value)?.[0] ?? '');
}

/** @param {Element} element @param {string[]} marks */
function openingTag(element, marks) {
  // A name with a number in it was generated, and may be an id.
  const named = [...element.attributes].filter(({ name }) => /^(?!on|style$|skeleton-)[a-z][a-z-]{0,63}\d?$/.test(name)).slice(0, 40);
  const attributes = named.map((attribute) => {
    const value = safeValue(element, attribute);
    return value ? `${attribute.name}="${value}"` : attribute.name;
  });
  return `<${[tagOf(element), ...attributes, ...marks].join(' ')}>`;
}

/** @param {Element} element */
function tagOf(element) {
  const standard = element instanceof HTMLElement ? !(element instanceof HTMLUnknownElement) && !element.localName.includes('-') : element.matches('svg, math');
  return standard ? element.localName : 'custom-element';
}

/** @param {number} count */
function omitted(count) {
  return count > 0 ? [`<!-- ${count} more -->`] : [];
}

/** Keeps the first two siblings of each shape, and the last. @param {string[]} siblings */
function withoutRepeats(siblings) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  let skipped = 0;
  return siblings.flatMap((sibling, i) => {
    const shape = sibling.replace(/<!-- \d+/g, '');
    seen.set(shape, (seen.get(shape) ?? 0) + 1);
    if (Number(seen.get(shape)) > 2 && i < siblings.length - 1) {
      skipped++;
      return [];
    }
    const gap = omitted(skipped);
    skipped = 0;
    return [...gap, sibling];
  });
}

/** @param {Element} element @param {number} depth @param {number} width how many children are kept at each end @param {boolean} inHidden @returns {string} */
function outline(element, depth, width, inHidden) {
  const hidden = inHidden || inside(element, 'hidden_page') || (!element.checkVisibility({ visibilityProperty: true }) && !shown(element));
  const opening = openingTag(element, hidden && !inHidden ? ['skeleton-hidden'] : []);
  if (element.matches(childless)) return opening;
  const closing = `</${tagOf(element)}>`;
  if (element.matches(opaque)) return opening + closing;
  const text = ownText(element) ? withheld : '';
  const children = [...element.children].filter((child) => !child.matches(unlisted));
  const draw = (/** @type {Element[]} */ some) => withoutRepeats(some.map((child) => outline(child, depth + 1, width, hidden)));
  const kept = depth < 80 ? width : 0;
  const lines = children.length <= 2 * kept ? draw(children)
    : [...draw(children.slice(0, kept)), ...omitted(children.length - 2 * kept), ...draw(children.slice(children.length - kept))];
  if (lines.length === 0) return opening + text + closing;
  return `${opening}${text}\n${lines.join('\n').replace(/^/gm, ' ')}\n${closing}`;
}

/** Narrows the outline until it fits, so that the composer at the page's end is not what gets cut. */
function skeleton() {
  if (!document.body || !isLabel('hosts', location.hostname)) return '';
  let drawn = '';
  for (const width of [100, 20, 8, 4, 2, 1]) {
    drawn = outline(document.body, 0, width, false);
    if (drawn.length <= mostCharacters) return drawn;
  }
  return `${drawn.slice(0, drawn.lastIndexOf('\n', mostCharacters))}\n<!-- cut -->`;
}
