// Ties the page together: each pause in typing is translated, checked and run.
import { analyse, fetchCatalog, run } from "./api.js";
import { byId, copyOnClick, counted, setBadge } from "./dom.js";
import { Editor } from "./editor.js";
import { setUpPalette } from "./palette.js";
import { TraceView } from "./trace_view.js";
import { setUpTabs, showAnalysis, showDiagnostics } from "./views.js";

/** @import { Analysis, Catalog, Dialect, Run } from "./api.js" */

const kPauseMilliseconds = 120;
const kTitles = { eml: "EML", python: "Python" };
const kEndings = /** @type {const} */ ({
  finished: ["good", "Finished"], failed: ["bad", "Failed"], limit: ["bad", "Limit reached"], python: ["warn", "Needs Python"],
});

const source = new Editor(byId("source"), false);
const translation = new Editor(byId("translation"), true);
const trace = new TraceView((line) => source.showTracedLine(line));
const examples = /** @type {HTMLSelectElement} */ (byId("examples"));

/** @type {Dialect} */
let dialect = localStorage.getItem("eml.dialect") === "python" ? "python" : "eml";
/** @type {Analysis | undefined} */
let analysis;
// Counts edits, so that an answer about an older text is dropped.
let version = 0;
let pause = 0;
// One run at a time: an endless loop should not pile up processes.
let running = Promise.resolve();

/** @param {Analysis} latest */
function showTranslation(latest) {
  analysis = latest;
  const errors = latest.diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = latest.diagnostics.length - errors;
  if (errors) setBadge("compile-badge", "bad", counted(errors, "error"));
  else setBadge("compile-badge", warnings ? "warn" : "good", warnings ? counted(warnings, "warning") : "Compiles");
  if (!latest.ok) setBadge("roundtrip-badge", "plain", "No round trip");
  else if (latest.roundtrip.ok) setBadge("roundtrip-badge", "good", "Round trip ✓", latest.roundtrip.message);
  else setBadge("roundtrip-badge", "bad", "Round trip ✗", latest.roundtrip.message);
  if (latest.ok) translation.show(latest.translation);
  byId("translation").classList.toggle("stale", !latest.ok);
  source.showDiagnostics(latest.diagnostics);
  showDiagnostics(latest.diagnostics, source);
  showAnalysis(latest);
}

/** @param {Run} [result] */
function showRun(result) {
  const [tone, text] = result ? kEndings[result.ending] : /** @type {const} */ (["plain", "Not run"]);
  setBadge("run-badge", tone, text);
  byId("output").textContent = result?.output ?? "";
  byId("errors").textContent = result?.errors ?? "";
  trace.show(result?.events ?? [], result?.eventCount ?? 0);
}

/** @param {unknown} error */
function showFailure(error) {
  showRun();
  setBadge("compile-badge", "bad", "No answer");
  setBadge("roundtrip-badge", "plain", "");
  byId("errors").textContent = error instanceof TypeError ? "The server does not answer. Is eml studio still running?" : String(error);
}

async function refresh() {
  const text = source.view.getValue();
  const started = version;
  const latest = await analyse(text, dialect);
  if (started !== version) return;
  showTranslation(latest);
  localStorage.setItem(`eml.draft.${dialect}`, text);
  if (!latest.ok) {
    showRun();
    return;
  }
  setBadge("run-badge", "plain", "Running…");
  running = running.then(async () => {
    const result = started === version ? await run(text, dialect) : undefined;
    if (started === version) showRun(result);
  }).catch(showFailure);
}

function onEdit() {
  version += 1;
  clearTimeout(pause);
  pause = window.setTimeout(() => refresh().catch(showFailure), kPauseMilliseconds);
}

/**
 * Each direction keeps its own draft. One that has none yet starts from the translation, or from an example.
 * @param {Dialect} chosen
 * @param {Catalog} catalog
 */
function setDirection(chosen, catalog) {
  const other = chosen === "eml" ? "python" : "eml";
  const offered = catalog.examples.filter((example) => example.dialect === chosen);
  const carried = chosen !== dialect && analysis?.ok ? analysis.translation : offered[0].source;
  dialect = chosen;
  localStorage.setItem("eml.dialect", chosen);
  byId(`from-${chosen}`).setAttribute("aria-pressed", "true");
  byId(`from-${other}`).setAttribute("aria-pressed", "false");
  byId("source-title").textContent = kTitles[chosen];
  byId("translation-title").textContent = kTitles[other];
  source.setDialect(chosen);
  translation.setDialect(other);
  translation.show("");
  examples.replaceChildren(new Option("Examples…", ""), ...offered.map(({ title, source: text }) => new Option(title, text)));
  source.view.setValue(localStorage.getItem(`eml.draft.${chosen}`) ?? carried);
  source.view.clearHistory();
}

function setUpTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => { dataset.theme = localStorage.getItem("eml.theme") ?? (system.matches ? "dark" : "light"); };
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    localStorage.setItem("eml.theme", dataset.theme === "dark" ? "light" : "dark");
    apply();
  });
  apply();
}

async function start() {
  setUpTheme();
  setUpTabs(() => analysis && showAnalysis(analysis));
  copyOnClick("copy-translation", () => translation.view.getValue());
  const catalog = await fetchCatalog();
  setUpPalette(catalog.symbols, (text) => source.insert(text));
  source.view.on("changes", onEdit);
  examples.addEventListener("change", () => examples.value && source.view.setValue(examples.value));
  for (const choice of /** @type {const} */ (["eml", "python"])) {
    byId(`from-${choice}`).addEventListener("click", () => choice !== dialect && setDirection(choice, catalog));
  }
  setDirection(dialect, catalog);
}

start().catch(showFailure);
