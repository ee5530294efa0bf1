// Run and Stop, standard input, and the output as far as the chosen step.
import { byId, counted, download, onClick, setBadge } from "./dom.js";

/** @import { Session } from "./session.js" */

// Laying out much more than this is what hangs a tab.
const kMaxCharacters = 20_000;
const kMaxLines = 500;
const kEndings = /** @type {const} */ ({
  finished: ["good", "Finished"], failed: ["bad", "Failed"], limit: ["bad", "Limit reached"], python: ["warn", "Needs Python"],
});

/** @param {string} text */
function tailOf(text) {
  return text.slice(-kMaxCharacters).replace(/^[\udc00-\udfff]/, "").split("\n").slice(-kMaxLines).join("\n");
}

/** @param {Session} session */
function showOutput({ run, position }) {
  const step = run?.recording.steps[position];
  let left = 0;
  for (const stream of /** @type {const} */ (["output", "errors"])) {
    const text = run?.[stream].slice(0, step?.[stream]) ?? "";
    const tail = tailOf(text);
    left += text.length - tail.length;
    if (byId(stream).textContent !== tail) byId(stream).textContent = tail;
  }
  byId("output-title").textContent = step ? "Output so far" : "Output";
  byId("clipped").hidden = left === 0;
  byId("clipped-text").textContent = `${counted(left, "earlier character")} not shown.`;
  byId("console").scrollTop = byId("console").scrollHeight;
}

/** @param {Session} session */
function showActivity({ activity, run, isRunCurrent, failure }) {
  if (failure) setBadge("run-badge", "plain", run ? "Out of date" : "Not run");
  else if (activity !== "idle") setBadge("run-badge", "plain", activity === "running" ? "Running…" : "Stopped");
  else if (!run) setBadge("run-badge", "plain", "Not run");
  else if (!isRunCurrent) setBadge("run-badge", "plain", "Out of date");
  else setBadge("run-badge", kEndings[run.ending][0], kEndings[run.ending][1]);
  byId("stop").toggleAttribute("disabled", activity !== "running");
}

/** @param {Session} session */
export function setUpConsole(session) {
  const input = /** @type {HTMLTextAreaElement} */ (byId("input"));
  const live = /** @type {HTMLInputElement} */ (byId("live"));
  live.checked = session.runsAsTyped;
  live.addEventListener("change", () => session.setRunsAsTyped(live.checked));
  input.addEventListener("input", () => session.edit({ input: input.value }));
  onClick("run", () => session.start());
  onClick("stop", () => session.stop());
  onClick("save-output", () => download("output.txt", `${session.run?.output}${session.run?.errors}`));
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "Enter") return;
    event.preventDefault();
    session.start();
  });
  session.on(["opened"], () => { input.value = session.draft.input; });
  session.on(["step"], () => showOutput(session));
  session.on(["status"], () => showActivity(session));
}
