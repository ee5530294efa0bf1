// Connects the views to the session.
import { fetchCatalog } from "./api.js";
import { setUpConsole } from "./console.js";
import { button, byId, copyOnClick, counted, onClick, setBadge } from "./dom.js";
import { Editor } from "./editor.js";
import { setUpEvents } from "./events_view.js";
import { kTitles, setUpFiles } from "./files.js";
import { setUpInspector } from "./inspector.js";
import { setUpPalette } from "./palette.js";
import { Session } from "./session.js";
import { setUpStepper } from "./stepper.js";
import { read, write } from "./storage.js";
import { setUpTabs, showAnalysis, showDiagnostics } from "./views.js";

function setUpTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => { dataset.theme = read("eml.theme") ?? (system.matches ? "dark" : "light"); };
  system.addEventListener("change", apply);
  onClick("theme", () => {
    dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    write("eml.theme", dataset.theme);
  });
  apply();
}

/** @param {Session} session */
function setUpEditors(session) {
  const source = new Editor(byId("source"), false);
  const translation = new Editor(byId("translation"), true);
  source.view.on("changes", () => session.edit({ source: source.view.getValue(), breakpoints: source.breakpoints }));
  source.view.on("gutterClick", (_, line) => session.toggleBreakpoint(line + 1));
  source.view.addKeyMap({ F9: () => session.toggleBreakpoint(source.view.getCursor().line + 1) });
  copyOnClick("copy-translation", () => session.translation());
  onClick("edit-translation", () => session.openTranslation());

  session.on(["opened"], () => {
    const { dialect } = session.draft;
    const other = dialect === "eml" ? "python" : "eml";
    source.load(session.draft.source, dialect);
    translation.load("", other);
    byId("source-title").textContent = kTitles[dialect];
    byId("translation-title").textContent = kTitles[other];
  });
  session.on(["breakpoints"], () => { source.breakpoints = session.draft.breakpoints; });
  session.on(["analysis"], () => {
    if (session.analysis?.ok) translation.show(session.analysis.translation);
    showDiagnostics(session, source);
    showAnalysis(session);
  });
  return source;
}

/** @param {Session} session */
function showBadges({ analysis, failure }) {
  if (failure || !analysis) {
    setBadge("compile-badge", "bad", failure && "No answer");
    setBadge("roundtrip-badge", "plain", "");
    return;
  }
  const errors = analysis.diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = analysis.diagnostics.length - errors;
  if (errors) setBadge("compile-badge", "bad", counted(errors, "error"));
  else setBadge("compile-badge", warnings ? "warn" : "good", warnings ? counted(warnings, "warning") : "Compiles");
  if (!analysis.ok) setBadge("roundtrip-badge", "plain", "No round trip");
  else if (analysis.roundtrip.ok) setBadge("roundtrip-badge", "good", "Round trip ✓", analysis.roundtrip.message);
  else setBadge("roundtrip-badge", "bad", "Round trip ✗", analysis.roundtrip.message);
}

/** Whatever is about an earlier text is dimmed. @param {Session} session */
function showStatus(session) {
  const { failure, isAnalysisCurrent, isRunCurrent, analysis } = session;
  showBadges(session);
  for (const node of document.querySelectorAll(".of-analysis")) node.classList.toggle("stale", Boolean(failure) || !isAnalysisCurrent);
  for (const node of document.querySelectorAll(".of-run")) node.classList.toggle("stale", Boolean(failure) || !isRunCurrent);
  if (!analysis?.ok) byId("translation").classList.add("stale");
  for (const node of document.querySelectorAll(".fix")) node.toggleAttribute("disabled", !isAnalysisCurrent);
  byId("failure").hidden = !failure;
  byId("failure-text").textContent = failure;
  byId("unsaved").hidden = !session.drafts.hasUnsaved;
}

/** @param {Session} session */
function showNotice(session) {
  const { text = "", action } = session.notice ?? {};
  byId("notice").hidden = !text;
  byId("notice").replaceChildren(text, ...action ? [button(action.label, action.perform)] : [], button("Dismiss", () => session.say("")));
}

setUpTheme();
const session = new Session(await fetchCatalog().catch(() => undefined));
const source = setUpEditors(session);
const showEvents = setUpEvents(session);
setUpTabs(() => {
  showAnalysis(session);
  showEvents();
});
setUpStepper(session, source);
setUpInspector(session);
setUpConsole(session);
setUpFiles(session);
setUpPalette(() => session.catalog?.symbols ?? [], (text) => source.insert(text));
onClick("retry", () => session.retry());
session.on(["run"], showEvents);
session.on(["status", "analysis", "drafts"], () => showStatus(session));
session.on(["notice"], () => showNotice(session));
// Another tab may have crystallized a function.
session.on(["drafts"], () => byId("functions").hidden || showAnalysis(session));
session.open(session.draft);
