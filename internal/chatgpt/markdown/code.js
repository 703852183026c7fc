/**
 * Reads whole code blocks, although CodeMirror draws only the lines in view.
 * @param {Record<string, string>} content selectors
 * @param {object} dom
 * @param {(el: Element, name: string) => boolean} dom.is
 * @param {(el: Element, name: string) => Element | null} dom.inside
 * @param {(el: Element, name: string) => Element | null} dom.find
 * @param {(el: Element | null, name: string) => string | undefined} dom.valueOf
 * @param {(el: Element, skipButtons?: boolean) => string[]} dom.textsOf
 * @param {(el: Element) => string} dom.textOf
 */
function snapshotCodeReader(content, { is, inside, find, valueOf, textsOf, textOf }) {
  /** @typedef {{tag: string, text?: string, lang?: string, drawn?: string[]}} Block */
  const scrollBudgetMs = 15000;
  const redrawMs = 600;
  const frameMs = 5000;
  const slackPx = 3;
  /** @type {{block: Block, editor: Element}[]} */
  const incomplete = [];

  /** @type {(el: Element, body: Element | null) => string} */
  const language = (el, body) => {
    const declared = valueOf(find(el, 'code_language'), 'code_language') || /\blanguage-(\S+)/.exec(body?.className ?? '')?.[1];
    if (declared) return declared;
    const header = inside(el, 'code_header');
    const texts = header && !header.contains(body) && !body?.contains(header) ? textsOf(header, true) : textsBefore(el, body);
    const label = (texts.find((text) => text.trim()) ?? '').trim().toLowerCase();
    const plain = (content.code_plain_labels ?? '').split(/\s*,\s*/);
    return /^[a-z][\w+#.-]*$/.test(label) && !plain.includes(label) ? label : '';
  };

  /** @type {(el: Element, body: Element | null) => string[]} */
  const textsBefore = (el, body) => {
    for (let box = el.firstElementChild; body && box && box !== body; box = box.firstElementChild) {
      if (!box.contains(body)) return box.localName === 'button' ? [] : textsOf(box, true);
    }
    return [];
  };

  /** @type {(editor: any) => string | undefined} */
  const editorDocument = (editor) => {
    const tile = editor?.cmTile ?? editor?.cmView;
    return (tile?.view ?? tile?.root?.view ?? tile?.rootView?.view)?.state?.doc?.toString();
  };

  /** @type {(line: Element) => string} */
  const lineText = (line) => textOf(line).replace(/\n$/, '');

  /**
   * Lists the stretches of drawn lines; a gap lies between each two.
   * @type {(editor: Element) => string[]}
   */
  const drawnStretches = (editor) => {
    if (!inside(editor, 'code_line') && !inside(editor, 'code_gap')) return [textOf(editor)];
    /** @type {string[][]} */
    const stretches = [[]];
    for (const el of editor.querySelectorAll(`${content.code_line}, ${content.code_gap}`)) {
      if (is(el, 'code_gap')) stretches.push([]);
      else stretches[stretches.length - 1].push(lineText(el));
    }
    return stretches.map((lines) => lines.join('\n'));
  };

  /** @type {(el: Element) => Block} */
  const read = (el) => {
    const editor = find(el, 'code_editor');
    const body = editor ?? inside(el, 'code_text') ?? el.querySelector('pre');
    const diagram = inside(el, 'diagram');
    /** @type {Block} */
    const block = { tag: 'pre', lang: language(el, body) || (diagram ? 'mermaid' : '') };
    block.text = valueOf(find(el, 'code_source'), 'code_source') || editorDocument(editor);
    if (block.text !== undefined) return block;
    if (!body && diagram) return { tag: 'diagram' };
    if (!body && inside(el, 'frame')) return { tag: 'frame' };
    const drawn = editor ? drawnStretches(editor) : [textOf(body ?? el)];
    if (editor && drawn.length > 1) {
      block.drawn = drawn;
      incomplete.push({ block, editor });
    } else {
      block.text = drawn[0];
    }
    return block;
  };

  /**
   * Appends the drawn lines that start exactly where those already read end.
   * @type {(editor: Element, seen: {lines: string[], end: number}) => Element | undefined} the last one appended
   */
  const readOn = (editor, seen) => {
    const origin = editor.getBoundingClientRect().top;
    let last;
    for (const line of editor.querySelectorAll(content.code_line)) {
      const box = line.getBoundingClientRect();
      const follows = seen.lines.length > 0 ? Math.abs(box.top - origin - seen.end) <= slackPx : !gapBeside(line, 'previousElementSibling');
      if (!follows) continue;
      if (box.height <= slackPx || inside(line, 'code_gap')) break;
      seen.lines.push(lineText(line));
      seen.end = box.bottom - origin;
      last = line;
    }
    return last;
  };

  /** @type {(line: Element, side: 'previousElementSibling' | 'nextElementSibling') => Element | null} */
  const gapBeside = (line, side) => {
    let el = line[side];
    while (el && !(is(el, 'code_gap') && el.getBoundingClientRect().height > 0)) el = el[side];
    return el;
  };

  /** @type {() => Promise<unknown>} */
  const nextFrame = () => new Promise((resolve) => { requestAnimationFrame(resolve); setTimeout(resolve, frameMs); });

  /** @type {(editor: Element, deadline: number) => Promise<string | undefined>} */
  const scrollThrough = async (editor, deadline) => {
    const seen = { lines: /** @type {string[]} */ ([]), end: 0 };
    editor.scrollIntoView({ block: 'start', behavior: 'instant' });
    let progressAt = Date.now();
    let painted = false;
    for (;;) {
      const last = readOn(editor, seen);
      if (last) {
        const gap = gapBeside(last, 'nextElementSibling');
        if (!gap) return seen.lines.join('\n');
        last.scrollIntoView({ block: 'start', behavior: 'instant' });
        [progressAt, painted] = [Date.now(), false];
      } else if (Date.now() - progressAt > redrawMs) {
        if (painted) return undefined;
        // The editor hears of a scroll only with a frame, which a busy machine may not have drawn yet.
        await nextFrame();
        [progressAt, painted] = [Date.now(), true];
      }
      if (Date.now() > deadline) return undefined;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  };

  const scrollForMissingLines = async () => {
    const deadline = Date.now() + scrollBudgetMs;
    for (const { block, editor } of incomplete) {
      const positions = [];
      for (let el = /** @type {Element | null} */ (editor); el; el = el.parentElement) {
        positions.push({ el, top: el.scrollTop, left: el.scrollLeft });
      }
      block.text = await scrollThrough(editor, deadline);
      if (block.text !== undefined) delete block.drawn;
      for (const { el, top, left } of positions) el.scrollTo({ top, left, behavior: 'instant' });
    }
  };

  return { read, scrollForMissingLines };
}
