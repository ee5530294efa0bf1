// The tabs beside the stepper: diagnostics, functions, the tree and metadata.
import { analyse } from "./api.js";
import { button, byId, counted, element, nothing } from "./dom.js";
import { parse, read, write } from "./storage.js";

/**
 * @import { Analysis, FunctionFacts } from "./api.js"
 * @import { Editor } from "./editor.js"
 * @import { Session } from "./session.js"
 */

const kCacheKey = "eml.crystal.v1";
const kMaxTreeText = 200_000;
const kMaxDiagnostics = 200;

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
 * @param {Session} session
 * @param {Editor} editor
 */
export function showDiagnostics({ analysis, draft }, editor) {
  const diagnostics = analysis?.diagnostics ?? [];
  const shown = diagnostics.slice(0, kMaxDiagnostics);
  editor.showDiagnostics(shown);
  const rows = shown.map((diagnostic) => {
    const { severity, message, from, fix } = diagnostic;
    return row(
      button(`${from.line + 1}:${from.ch + 1}`, () => editor.goTo(diagnostic)), badge(severity, diagnostic.code), message,
      fix ? editor.fixButton(fix, draft.source) : "",
    );
  });
  if (shown.length < diagnostics.length) rows.push(row("", "", `and ${diagnostics.length - shown.length} more`));
  byId("diagnostic-count").textContent = rows.length ? String(diagnostics.length) : "";
  byId("diagnostics").replaceChildren(rows.length ? element("table", {}, ...rows) : nothing("No errors or warnings."));
}

/** Counts by hash, or null if what is stored is not a cache. @returns {Record<string, number> | null} */
function readCache() {
  const entries = parse(read(kCacheKey) ?? '{"entries": {}}')?.entries;
  return typeof entries === "object" ? entries : null;
}

/** @param {FunctionFacts[]} functions */
function functionsView(functions) {
  const cache = readCache();
  /** @param {Record<string, number>} entries */
  const save = (entries) => {
    write(kCacheKey, JSON.stringify({ version: 1, entries }, null, 2));
    byId("functions").replaceChildren(...functionsView(functions));
    byId("functions").focus();
  };
  const rows = functions.map(({ name, temperature, pure, sideEffects, astHash, importance }) => {
    /** @type {Node | string} */
    let crystal = "";
    if (cache && temperature === "cold" && pure) {
      // Another tab may have added to the cache since it was read.
      crystal = cache[astHash] > 0 ? badge("good", "cached") : button("Crystallize", () => save({ ...readCache(), [astHash]: 1 }));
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

/** The tree is large, so it is asked for only here. @param {Session} session */
function treeView(session) {
  const node = element("pre");
  analyse(session.draft, true).then(({ ast = null }) => {
    const text = JSON.stringify(ast, null, 2);
    node.textContent = text.length > kMaxTreeText ? `${text.slice(0, kMaxTreeText)}\n… (eml ast prints it all)` : text;
  }, () => { node.textContent = "The server gave no tree."; });
  return [node];
}

/** Fills whichever of these tabs is open. @param {Session} session */
export function showAnalysis(session) {
  const { analysis } = session;
  /** @type {Record<string, (analysis: Analysis) => Node[]>} */
  const views = { functions: ({ functions }) => functionsView(functions), ast: () => treeView(session), meta: metaView };
  for (const [id, view] of Object.entries(views)) {
    if (!byId(id).hidden) byId(id).replaceChildren(...(analysis?.ok ? view(analysis) : [nothing(analysis ? "The program has errors." : "")]));
  }
}
