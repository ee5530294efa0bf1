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
 * @param {() => void} action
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
 * @param {() => string} text
 */
export function copyOnClick(id, text) {
  const node = byId(id);
  const label = node.textContent;
  node.addEventListener("click", async () => {
    node.textContent = await navigator.clipboard.writeText(text()).then(() => "Copied", () => "Not allowed");
    setTimeout(() => { node.textContent = label; }, 1200);
  });
}
