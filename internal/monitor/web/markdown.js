import { copyButton, h } from "./dom.js";

const keywords = `as async await break case catch class const continue def default defer do elif else enum except export
  extends false False fi finally fn for from func function go if impl import in interface let match mut new nil None null
  package pub raise range return select self static struct switch then this throw true True try type use var void while with yield`;
const hashComments = /^(py|python|sh|bash|zsh|shell|rb|ruby|ya?ml|toml|make|makefile|dockerfile|perl|r)$/;
const highlightLimit = 50_000;

/** @param {string} source @param {string} language */
function highlight(source, language) {
  const kinds = {
    comment: hashComments.test(language) ? /(?<!\S)#.*/ : /(?<!:)\/\/.*|\/\*[^]*?(?:\*\/|$)/,
    string: /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'|`[^`]*`/,
    number: /\b\d[\w.]*/,
    keyword: new RegExp(`\\b(?:${keywords.split(/\s+/).join("|")})\\b`),
  };
  const pattern = new RegExp(Object.values(kinds).map((kind) => `(${kind.source})`).join("|"), "g");
  const pieces = document.createDocumentFragment();
  let end = 0;
  for (const match of source.matchAll(pattern)) {
    const kind = Object.keys(kinds)[match.slice(1).findIndex(Boolean)];
    pieces.append(source.slice(end, match.index), h("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  pieces.append(source.slice(end));
  return pieces;
}

/** Shows Markdown that the server rendered. Nothing else may enter the page as HTML. @param {string} html */
export function markdown(html) {
  const body = h("div", { className: "markdown", innerHTML: html });
  for (const link of body.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  for (const code of body.querySelectorAll("pre > code")) {
    const source = code.textContent ?? "";
    const language = code.className.replace("language-", "").toLowerCase();
    if (language && language !== "text" && source.length < highlightLimit) code.replaceChildren(highlight(source, language));
    code.parentElement?.before(h("div", "code-head", h("span", "", language), copyButton(source, "Copy code")));
  }
  return body;
}
