// A searchable list of EML's symbols and snippets.
import { byId, element } from "./dom.js";

/**
 * @import { Catalog } from "./api.js"
 * @typedef {{text: string, description: string, keywords: string}} Entry In `text`, « and » mark what to select.
 */

// These name a construct, and cannot be typed as they are. The snippets cover them.
const kUntypable = ["^+=", "[:]", "?:", "list^+"];

// Other words for what a symbol does.
/** @type {Record<string, string>} */
const kSynonyms = {
  "^0": "print show display write log echo", "^+": "increment increase plus append accumulate counter declare +=",
  "^-": "decrement decrease minus -=", "^*": "times product scale *=", "^/": "quotient /=", "^T": "flip numpy",
  "Σ": "sum total add sigma series", "∈": "in contains member element", "=>": "set store let variable equals arrow =",
  "<M>": "array grid", and: "both &&", or: "either ||", not: "negate !", def: "define method procedure",
  "@cold": "cache memoize memoise remember", "@hot": "impure side effect", "@temporal_loop": "timeout retry poll",
};

const kSnippets = [
  ["Σ(«i^2», i in [1:10])", "Sum over an inclusive range", "total add sigma series"],
  ["«condition» ? a : b", "Choose between two values", "ternary conditional if else"],
  ["[«1»:10]", "Inclusive range", "numbers count from"],
  ["if «condition»:\n    pass\nelse:\n    pass", "Branch on a condition", "decide test"],
  ["for i in [1:«10»]:\n    i^0", "Loop over a range", "repeat iterate each times count"],
  ["while «condition»:\n    pass", "Loop while a condition holds", "repeat until"],
  ["[«x» for x in items if x] => chosen", "Build a list from another", "comprehension map filter select"],
  ["[«1, 2, 3»] => items", "Make a list", "array"],
  ["{«\"key\": 1»} => table", "Make a dictionary", "map hash lookup"],
  ["def «name»(n):\n    return n", "Function", "define"],
  ["@cold\ndef «name»(n):\n    return n", "Cached function", "memoize memoise remember"],
  ["class «Name»:\n    def __init__(self, value):\n        value => self.value", "Class", "object type constructor"],
  ["try:\n    «pass»\nexcept ValueError as error:\n    error^0", "Handle an exception", "catch error"],
  ["input() => «line»", "Read a line of standard input", "ask prompt stdin"],
  ["f\"{«value»}\"^0", "Print formatted text", "string interpolate show"],
  ["«x»^2", "Raise to a power", "exponent square cube **"],
  ["«a» xor b", "Exclusive or", "bitwise"],
  ["⇒", "Arrow, the display form of =>", "assign"],
  ["≤", "Less or equal, the display form of <=", "compare smaller most"],
  ["≥", "Greater or equal, the display form of >=", "compare larger least"],
  ["≠", "Not equal, the display form of !=", "compare different"],
  ["²", "Squared, the display form of ^2", "power exponent"],
];

const kFillers = new Set(["a", "an", "the", "to", "of", "how", "do", "i", "something"]);

/** Without the endings that make "printing" differ from "prints". @param {string} text */
const stemsOf = (text) => text.toLowerCase().split(/[\s_,.]+/).filter(Boolean)
  .map((word) => word.replace(/(?<=[a-z]{3})(ing|ed|es|e|s)$/, ""));

/**
 * Those that match the most words come first. Among them, the closer match wins, and the first word says most.
 * @param {Entry[]} entries
 * @param {string} query
 */
function matching(entries, query) {
  const all = stemsOf(query);
  const wanted = all.some((word) => !kFillers.has(word)) ? all.filter((word) => !kFillers.has(word)) : all;
  if (wanted.length === 0) return entries;
  const scored = entries.map((entry) => {
    const symbol = entry.text.toLowerCase().replace(/[«»]/g, "");
    const words = stemsOf(`${entry.description} ${entry.keywords}`);
    const scores = wanted.map((word) => {
      if (symbol === word) return 14;
      if (words[0] === word) return 13;
      if (words.includes(word)) return 12;
      if (words.some((each) => each.startsWith(word))) return 11;
      return symbol.includes(word) ? 10 : 0;
    });
    return { entry, score: scores.reduce((/** @type {number} */ sum, score) => sum + score, 0) };
  });
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ entry }) => entry);
}

/** @param {Catalog["symbols"]} symbols @returns {Entry[]} */
const entriesFor = (symbols) => [
  ...symbols.filter(({ symbol }) => !kUntypable.includes(symbol))
    .map(({ symbol, name, description }) => ({ text: symbol, description, keywords: `${name} ${kSynonyms[symbol] ?? ""}` })),
  ...kSnippets.map(([text, description, keywords]) => ({ text, description, keywords: `snippet ${keywords}` })),
];

/**
 * @param {() => Catalog["symbols"]} symbols
 * @param {(text: string) => void} insert
 */
export function setUpPalette(symbols, insert) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("palette"));
  const search = /** @type {HTMLInputElement} */ (byId("palette-search"));
  /** @type {Entry[]} */
  let matches = [];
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
    matches = matching(entriesFor(symbols()), search.value);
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
