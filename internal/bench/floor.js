/**
 * Waits for a visible element and returns its centre, after pasting into it or focusing it if asked.
 * @param {string} selector
 * @param {{focus?: boolean, paste?: string}} action
 */
async function reach(selector, { focus, paste }) {
  const visible = () => [...document.querySelectorAll(selector)].find((match) => match.checkVisibility());
  while (!visible()) {
    await new Promise((changed) => {
      const observer = new MutationObserver(() => changed(observer.disconnect()));
      observer.observe(document, { subtree: true, childList: true, attributes: true });
    });
  }
  const element = /** @type {HTMLElement} */ (visible());
  if (focus) element.focus();
  if (paste) {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", paste);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
