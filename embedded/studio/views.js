// The tabs beside the trace: diagnostics, functions, the tree and metadata.
import { button, byId, counted, element } from "./dom.js";

/**
 * @import { Analysis, Diagnostic, FunctionFacts } from "./api.js"
 * @import { Editor } from "./editor.js"
 */

const kCacheKey = "eml.crystal.v1";
const kMaxTreeText = 500_000;

/** @param {string} text */
const nothing = (text) => element("p", { class: "empty" }, text);
/** @param {string} text */
const code = (text) => element("code", {}, text);
/** @param {string} tone @param {string} text */
const badge = (tone, text) => element("span", { class: `badge ${tone}` }, text);
/** @param {(Node | string)[]} cells */
const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** @param {() => void} onChange */
export function setUpTabs(onChange) {
  const tabs = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[role=tab]"))];
  /** @param {HTMLElement} chosen */
  const choose = (chosen) => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
    }
    onChange();
  };
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => choose(tab));
    tab.addEventListener("keydown", (event) => {
      const wanted = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      const next = wanted === undefined ? undefined : tabs.at(wanted);
      next?.focus();
      next?.click();
    });
  });
  choose(tabs[0]);
}

/**
 * @param {Diagnostic[]} diagnostics
 * @param {Editor} editor
 */
export function showDiagnostics(diagnostics, editor) {
  const rows = diagnostics.map((diagnostic) => {
    const { severity, message, from, fix } = diagnostic;
    return row(
      button(`${from.line + 1}:${from.ch + 1}`, () => editor.goTo(diagnostic)), badge(severity, diagnostic.code), message,
      fix ? button("Fix", () => editor.applyFix(fix)) : "",
    );
  });
  byId("diagnostic-count").textContent = rows.length ? String(rows.length) : "";
  byId("diagnostics").replaceChildren(rows.length ? element("table", {}, ...rows) : nothing("No errors or warnings."));
}

/** Counts by hash, or null if what is stored is not a cache. @returns {Record<string, number> | null} */
function readCache() {
  try {
    const { entries } = JSON.parse(localStorage.getItem(kCacheKey) ?? '{"entries": {}}');
    return typeof entries === "object" ? entries : null;
  } catch {
    return null;
  }
}

/** @param {FunctionFacts[]} functions */
function functionsView(functions) {
  const cache = readCache();
  /** @param {Record<string, number>} entries */
  const save = (entries) => {
    localStorage.setItem(kCacheKey, JSON.stringify({ version: 1, entries }, null, 2));
    byId("functions").replaceChildren(...functionsView(functions));
    byId("functions").focus();
  };
  const rows = functions.map(({ name, temperature, pure, sideEffects, astHash, importance }) => {
    /** @type {Node | string} */
    let crystal = "";
    if (cache && temperature === "cold" && pure) {
      crystal = cache[astHash] > 0 ? badge("good", "cached") : button("Crystallize", () => save({ ...cache, [astHash]: 1 }));
    }
    return row(code(name), temperature, badge(pure ? "good" : "warn", pure ? "pure" : "impure"), sideEffects.join("; "),
      code(astHash), importance.score.toFixed(3), crystal);
  });
  const titles = ["Function", "Temperature", "Purity", "Effects", "Hash", "Importance", "Crystal"];
  const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
  const state = cache ? `${counted(Object.keys(cache).length, "function")} in this browser's cache` : "The cache is damaged.";
  return [
    rows.length ? element("table", {}, head, ...rows) : nothing("This program defines no functions."),
    element("div", { class: "footer" }, state, button("Clear the cache", () => save({}))),
  ];
}

/** @param {Analysis} analysis */
function metaView({ metadata, imports, engine, roundtrip }) {
  const facts = {
    Lines: `${metadata.emlLines} of EML, ${metadata.pythonLines} of Python`,
    "Round trip": roundtrip.message,
    Engine: engine,
    "Declared names": code(metadata.declaredNames.join(", ") || "none"),
    "Added imports": code(imports.join("; ") || "none"),
    Symbols: code(metadata.symbolsUsed.join("  ") || "none"),
  };
  return [element("table", {}, ...Object.entries(facts).map(([title, fact]) =>
    element("tr", {}, element("th", { scope: "row" }, title), element("td", {}, fact))))];
}

/** @param {unknown} tree */
function treeView(tree) {
  const text = JSON.stringify(tree, null, 2);
  return [element("pre", {}, text.length > kMaxTreeText ? `${text.slice(0, kMaxTreeText)}\n… (eml ast prints it all)` : text)];
}

/** Fills whichever of these tabs is open. @param {Analysis} analysis */
export function showAnalysis(analysis) {
  const views = {
    functions: () => functionsView(analysis.functions),
    ast: () => treeView(analysis.ast),
    meta: () => metaView(analysis),
  };
  for (const [id, view] of Object.entries(views)) {
    if (!byId(id).hidden) byId(id).replaceChildren(...(analysis.ok ? view() : [nothing("The program has errors.")]));
  }
}
