// What an answer brings besides its text: files, images and a research report.

/** @param {Anchor} anchor @param {string} name */
function outputs(anchor, name) {
  return (findExchange(anchor)?.parts ?? []).flatMap((part) => query(selector(name), part)).filter((found) => !inside(found, 'user_part', 'reasoning'));
}

/** @param {Anchor} anchor */
function generatedImages(anchor) {
  return [...new Set(outputs(anchor, 'generated_image').map((image) => /** @type {HTMLImageElement} */ (image).src))];
}

/** @param {Anchor} anchor */
function listOutputs(anchor) {
  return {
    files: outputs(anchor, 'generated_file').map((name) => name.title),
    images: generatedImages(anchor).length,
    report: outputs(anchor, 'report_frame').length > 0,
  };
}

/** The card itself only previews; Download is the button beside it. @param {Anchor} anchor @param {number} index */
function downloadButton(anchor, index) {
  const preview = outputs(anchor, 'generated_file')[index]?.closest('button');
  const beside = query('button', preview?.parentElement ?? null).filter((button) => !button.querySelector(selector('generated_file')));
  return beside.find((button) => labelled('download', button)) ?? (beside.length === 1 ? beside[0] : undefined);
}

/** An image that the page already holds, in base64. Nothing is asked of the site. @param {Anchor} anchor @param {number} index */
async function imageData(anchor, index) {
  const source = generatedImages(anchor)[index];
  if (!/^(blob|data):/.test(source)) return '';
  const blob = await fetch(source).then((response) => response.blob(), () => null);
  if (!blob) return '';
  const reader = new FileReader();
  await new Promise((resolve) => { reader.onloadend = resolve; reader.readAsDataURL(blob); });
  return String(reader.result).replace(/^.*?;base64,/, '');
}

/** Runs inside the report's own frame, which may hold the document in a further one. */
function reportBody() {
  const inner = /** @type {HTMLIFrameElement[]} */ (query('iframe')).map((frame) => frame.contentDocument?.body).find((body) => tidy(body?.textContent));
  return inner ?? document.body;
}

function reportState() {
  const body = reportBody();
  const text = tidy(body?.innerText);
  const planning = query('button', body).some((button) => labelled('research_plan', button) && button.checkVisibility());
  return { busy: planning || query(selector('report_busy'), body).some((sign) => sign.checkVisibility()), empty: !text, digest: digest(text) };
}

function readReport() {
  const body = reportBody();
  return snapshotContent([query(selector('report'), body)[0] ?? body], site.content);
}
