// Finding landmarks on the page that is showing, and waiting for it to change.

let generation = site.generations[0];

/** Notes which generation is showing, and says whether any is. */
function detectGeneration() {
  for (const sign of ['composer', 'turn']) {
    for (generation of site.generations) {
      if (one(sign)) return true;
    }
  }
  generation = site.generations[0];
  return false;
}

/** @param {string} name */
function landmark(name) {
  return site.generation[generation]?.[name] ?? site.common[name] ?? '';
}

/** @param {...string} names */
function selector(...names) {
  return names.map(landmark).filter(Boolean).join(',') || ':not(*)';
}

/** @param {Element} element @returns {boolean} */
function shown(element) {
  if (element.closest(selector('hidden_page'))) return false;
  if (!element.checkVisibility({ visibilityProperty: true })) {
    return getComputedStyle(element).display === 'contents' && [...element.children].some(shown);
  }
  const box = element.getBoundingClientRect();
  return box.width > 0 || box.height > 0;
}

/** @param {string} css @param {ParentNode | null} [scope] */
function query(css, scope = document) {
  return /** @type {HTMLElement[]} */ ([...(scope?.querySelectorAll(css) ?? [])]);
}

/** Every visible instance of a landmark. @param {string} name @param {ParentNode | null} [scope] */
function all(name, scope = document) {
  return query(selector(name), scope).filter(shown);
}

/** @param {string} name @param {ParentNode | null} [scope] */
function one(name, scope = document) {
  return query(selector(name), scope).find(shown);
}

/** @param {Element} element @param {...string} names */
function inside(element, ...names) {
  return element.closest(selector(...names)) !== null;
}

/** @template {Element} T @param {T[]} elements */
function outermost(elements) {
  return elements.filter((element) => !elements.some((other) => other !== element && other.contains(element)));
}

/** @param {string | null | undefined} text */
function tidy(text) {
  return (text ?? '').replace(/\s+/g, ' ').trim();
}

/** @param {string} name @param {string | null | undefined} text */
function isLabel(name, text) {
  const wanted = tidy(text).toLowerCase();
  return site.labels[name].some((label) => label.toLowerCase() === wanted);
}

/** @param {string} name @param {Element} control */
function labelled(name, control) {
  return isLabel(name, control.getAttribute('aria-label')) || isLabel(name, control.textContent);
}

/** @param {string} name */
function pattern(name) {
  return new RegExp(site.patterns[name], 'iu');
}

/** @param {Element} control */
function disabled(control) {
  return control.matches(':disabled, [aria-disabled="true"], [data-disabled]:not([data-disabled="false"])');
}

/** The text nodes under root, skipping whole subtrees. @param {Element} root @param {string} skipped */
function textNodes(root, skipped) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) => {
    if (!(node instanceof Element)) return tidy(node.nodeValue) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
    return node.matches(`script, style, noscript, ${skipped}`) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
  });
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/** Where a press would land on the element, or null if something covers it. @param {Element | undefined} element @returns {Point | null} */
function pointOn(element) {
  if (!element) return null;
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = element.getBoundingClientRect();
  const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  return element.contains(document.elementFromPoint(point.x, point.y)) ? point : null;
}

/** A short stand-in for a long text, to notice that it changed. @param {string} text */
function digest(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return `${text.length}:${hash}`;
}

/**
 * Resolves true once the condition holds, or false after ms.
 * @param {() => unknown} condition @param {number} ms @returns {Promise<boolean>}
 */
function whenTrue(condition, ms) {
  return new Promise((resolve, reject) => {
    let scheduled = 0;
    let notBefore = 0;
    let spent = 0;
    const schedule = () => { scheduled ||= setTimeout(check, notBefore - performance.now()); };
    const observer = new MutationObserver(schedule);
    // The address and the style sheets can change without any mutation.
    const ticker = setInterval(schedule, 1000);
    const limit = setTimeout(() => finish(false), ms);
    /** @param {boolean} result */
    function finish(result) {
      observer.disconnect();
      [scheduled, ticker, limit].forEach((timer) => clearTimeout(timer));
      resolve(result);
    }
    function check() {
      scheduled = 0;
      const began = performance.now();
      try {
        if (condition()) finish(true);
      } catch (error) {
        reject(error);
        finish(false);
      }
      const cost = performance.now() - began;
      spent += cost;
      // Resting in proportion to the cost keeps a streaming page from using a whole core. A short wait needs no rest.
      notBefore = spent < 50 ? 0 : performance.now() + Math.min(100, 8 * cost);
    }
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    check();
  });
}
