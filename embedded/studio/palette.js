// A searchable list of EML's symbols and snippets.
import { byId, element } from "./dom.js";

/**
 * @import { Catalog } from "./api.js"
 * @typedef {{text: string, description: string, keywords: string}} Entry In `text`, « and » mark what to select.
 */

// These name a construct, and cannot be typed as they are. The snippets cover them.
const kUntypable = ["^+=", "[:]", "?:", "list^+"];

const kSnippets = [
  ["Σ(«i^2», i in [1:10])", "Sum over an inclusive range"],
  ["«condition» ? a : b", "Choose between two values"],
  ["[«1»:10]", "Inclusive range"],
  ["for i in [1:«10»]:\n    i^0", "Loop over a range"],
  ["def «name»(n):\n    return n", "Function"],
  ["@cold\ndef «name»(n):\n    return n", "Cached function"],
  ["⇒", "Arrow, the display form of =>"],
  ["≤", "Less or equal, the display form of <="],
  ["≥", "Greater or equal, the display form of >="],
  ["≠", "Not equal, the display form of !="],
  ["²", "Squared, the display form of ^2"],
];

/**
 * @param {Catalog["symbols"]} symbols
 * @param {(text: string) => void} insert
 */
export function setUpPalette(symbols, insert) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("palette"));
  const search = /** @type {HTMLInputElement} */ (byId("palette-search"));
  /** @type {Entry[]} */
  const entries = [
    ...symbols.filter(({ symbol }) => !kUntypable.includes(symbol))
      .map(({ symbol, name, description }) => ({ text: symbol, description, keywords: name })),
    ...kSnippets.map(([text, description]) => ({ text, description, keywords: "snippet" })),
  ];
  let matches = entries;
  let chosen = 0;

  /** @param {Entry} entry */
  const pick = (entry) => {
    dialog.close();
    insert(entry.text);
  };
  const draw = () => {
    const items = matches.map((entry, index) => {
      const item = element("li", { id: `entry-${index}`, role: "option", "aria-selected": String(index === chosen) },
        element("code", {}, entry.text.replace(/[«»]/g, "")), element("span", {}, entry.description));
      item.addEventListener("click", () => pick(entry));
      return item;
    });
    byId("palette-list").replaceChildren(...(items.length ? items : [element("li", {}, "Nothing matches.")]));
    search.setAttribute("aria-activedescendant", `entry-${chosen}`);
    items[chosen]?.scrollIntoView({ block: "nearest" });
  };
  const filter = () => {
    const wanted = search.value.trim().toLowerCase();
    matches = entries.filter((entry) => Object.values(entry).join(" ").toLowerCase().includes(wanted));
    chosen = 0;
    draw();
  };
  const open = () => {
    search.value = "";
    if (!dialog.open) dialog.showModal();
    filter();
  };

  search.addEventListener("input", filter);
  search.addEventListener("keydown", (event) => {
    if (!["ArrowUp", "ArrowDown", "Enter"].includes(event.key) || matches.length === 0) return;
    event.preventDefault();
    if (event.key === "Enter") {
      pick(matches[chosen]);
    } else {
      chosen = (chosen + (event.key === "ArrowDown" ? 1 : matches.length - 1)) % matches.length;
      draw();
    }
  });
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) dialog.close();
  });
  byId("open-palette").addEventListener("click", open);
  document.addEventListener("keydown", (event) => {
    if (!event.ctrlKey || event.code !== "Space") return;
    event.preventDefault();
    open();
  });
}
