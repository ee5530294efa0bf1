// Building the page. Text only ever goes in as text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} action
 */
export function button(label, action) {
  const node = element("button", { class: "small" }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * @param {string} id
 * @param {"good" | "bad" | "warn" | "plain"} tone
 * @param {string} text
 */
export function setBadge(id, tone, text, detail = "") {
  Object.assign(byId(id), { className: `badge ${tone}`, textContent: text, title: detail });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onClick(id, action) {
  byId(id).addEventListener("click", action);
}

/**
 * @param {string} id
 * @param {() => Promise<string | undefined>} text Nothing if there is nothing to copy.
 */
export function copyOnClick(id, text) {
  const node = byId(id);
  const label = node.textContent;
  onClick(id, async () => {
    const wanted = await text();
    node.textContent = wanted === undefined ? "Not copied"
      : await navigator.clipboard.writeText(wanted).then(() => "Copied", () => "Not allowed");
    setTimeout(() => { node.textContent = label; }, 1200);
  });
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {string} text */
export const nothing = (text) => element("p", { class: "empty" }, text);

/** @param {string} text @param {number} length */
export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
