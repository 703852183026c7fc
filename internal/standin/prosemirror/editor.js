// The stand-in's editor as a real ProseMirror, with its own clipboard handling. The types are in ../web/types.d.ts.
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Fragment, Schema, Slice } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { Decoration, DecorationSet, EditorView } from "prosemirror-view";

/** @typedef {import("prosemirror-model").Node} ProseNode */

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "inline*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: { group: "inline" },
    pill: {
      group: "inline", inline: true, atom: true, attrs: { unit: {}, html: {} },
      toDOM: (node) => /** @type {HTMLElement} */ (new Range().createContextualFragment(node.attrs.html).firstChild),
    },
    hard_break: { group: "inline", inline: true, selectable: false, parseDOM: [{ tag: "br" }], toDOM: () => ["br"] },
  },
  marks: {
    literal: {
      inclusive: false,
      parseDOM: [{ tag: "span[data-prompt-literal-paste]" }],
      toDOM: () => ["span", { "data-prompt-literal-paste": "" }, 0],
    },
  },
});
const literal = schema.marks.literal.create();

/**
 * @param {Fragment} content
 * @returns {Fragment}
 */
const markLiteral = (content) =>
  Fragment.from(content.content.map((node) => (node.isInline ? node.mark([literal]) : node.copy(markLiteral(node.content)))));

/**
 * @param {ProseNode} doc
 * @returns {Run[]}
 */
const runs = (doc) =>
  doc.children.flatMap((paragraph, index) => [
    { text: index ? "\n" : "", literal: true },
    ...paragraph.children.map((node) => ({ text: node.text ?? node.attrs.unit ?? "\n", literal: node.marks.length > 0 })),
  ]);

/**
 * @param {ProseNode} doc
 * @param {string} hint
 */
function placeholder(doc, hint) {
  const empty = doc.content.size === 2;
  return DecorationSet.create(doc, empty ? [Decoration.node(0, 2, { class: "placeholder", "data-placeholder": hint })] : []);
}

window.standinEditor = (mount, hooks) => {
  const keys = keymap({
    ...baseKeymap,
    Enter: () => (hooks.submit(), true),
    "Shift-Enter": (state, dispatch) => (dispatch?.(state.tr.replaceSelectionWith(schema.node("hard_break"))), true),
  });
  const view = new EditorView(mount, {
    state: EditorState.create({ schema, plugins: [keys] }),
    attributes: hooks.attributes,
    decorations: (state) => placeholder(state.doc, hooks.placeholder),
    transformPasted: (slice) => new Slice(markLiteral(slice.content), slice.openStart, slice.openEnd),
    handlePaste: (_, event) => hooks.divertPaste(event.clipboardData?.getData("text/plain") ?? ""),
    handleDOMEvents: {
      beforeinput(view, event) {
        const lines = (event.data ?? "").split("\n");
        if (!hooks.newlineSubmits || event.inputType !== "insertText" || lines.length === 1) return;
        event.preventDefault();
        view.dispatch(view.state.tr.insertText(lines[0]));
        hooks.submit();
      },
    },
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      if (transaction.docChanged) hooks.changed();
    },
  });
  return {
    runs: () => runs(view.state.doc),
    setText(text) {
      const paragraphs = text.split("\n").map((line) => {
        const html = hooks.pill(line.charAt(0));
        const pills = html ? [schema.node("pill", { unit: line[0], html })] : [];
        const rest = line.slice(pills.length);
        return schema.node("paragraph", null, rest ? [...pills, schema.text(rest, [literal])] : pills);
      });
      view.dispatch(view.state.tr.replaceWith(0, view.state.doc.content.size, paragraphs));
    },
  };
};
