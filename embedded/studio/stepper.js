// The list of steps, the controls that move through it, and the marks that follow it in the editor.
import { button, byId, counted, element, onClick, shortened } from "./dom.js";
import { LongList } from "./long_list.js";
import { describe, describeCall } from "./values.js";

/**
 * @import { Run } from "./api.js"
 * @import { Editor } from "./editor.js"
 * @import { Session } from "./session.js"
 */

const kMaxIndent = 12;
const kMaxRowText = 200;
const kMaxCallBeforeResult = 20;
const kLimits = { steps: "", size: ", which fill the record", time: ", after which recording took too long" };
const kKinds = { call: "call", resume: "resume", line: "", return: "return", yield: "yield", exception: "raise", unwind: "unwind" };

/** What there is to say about a record that is not whole. @param {Run} run */
function shortfall({ recording: { ending, steps } }) {
  if (ending === "complete" || steps.length === 0) return "";
  if (!ending) return `The record stops after ${counted(steps.length, "step")}, where the program ended or turned tracing off.`;
  return `Recorded the first ${counted(steps.length, "step")}${kLimits[ending]}. The program ran on, and Output shows how it ended.`;
}

/** @param {Run} run @param {number} index */
function summaryOf({ recording, lines }, index) {
  const { event, visit, line, detail } = recording.steps[index];
  if (event === "line") return lines[line - 1]?.trim() ?? "";
  if (event === "exception") return describe(recording, detail, index);
  const call = describeCall(recording, visit.frame);
  const isCall = recording.header(visit.frame, index)?.form === "call";
  return isCall && (event === "return" || event === "yield") ? `${shortened(call, kMaxCallBeforeResult)} → ${describe(recording, detail, index)}` : call;
}

/** @param {Run} run @param {number} index @param {boolean} isChosen */
function rowOf(run, index, isChosen) {
  const step = run.recording.steps[index];
  const row = element("div", { id: `step-${index}`, role: "option", class: "row", "aria-selected": String(isChosen) });
  if (!step) {
    row.append(element("span"), element("span", { class: "kind" }, "end"), element("span", {}, shortfall(run) && "The rest was not recorded"));
    return row;
  }
  const printed = (step.printed ?? []).slice(0, kMaxRowText).map((span) => run.output.slice(...span)).join("").replace(/\n$/, "");
  row.classList.toggle("anomaly", step.event === "exception" || step.event === "unwind");
  row.append(
    element("span", { class: "number" }, step.line ? `line ${step.line}` : ""),
    element("span", { class: "kind" }, kKinds[step.event]),
    element("span", {}, "  ".repeat(Math.min(step.depth, kMaxIndent)) + shortened(summaryOf(run, index), kMaxRowText)),
    element("span", { class: "printed" }, shortened(printed, kMaxRowText).replaceAll("\n", "⏎")),
  );
  return row;
}

/** @param {Session} session @param {Editor} editor */
function markStep({ run, position, level, isRunCurrent }, editor) {
  const step = isRunCurrent ? run?.recording.steps[position] : undefined;
  if (!run || !step) return editor.showStep(0);
  const stack = run.recording.stack(position);
  // The call that the chosen frame waits for, or else the one that it is.
  const { visit } = stack[Math.max(level - 1, 0)];
  return editor.showStep(stack[level].line, level === 0 && step.event === "exception", run.recording.steps[visit.first].detail);
}

/** @param {Session} session @param {Editor} editor */
function markException(session, editor) {
  const { run } = session;
  const index = run?.ending === "failed" && session.isRunCurrent ? run.recording.fatalStep() : -1;
  if (!run || index < 0) return editor.showException(0);
  return editor.showException(run.recording.steps[index].line, shortened(summaryOf(run, index), kMaxRowText), button("Go to step", () => {
    byId("tab-steps").click();
    session.goTo(index);
  }));
}

/** @param {Session} session @param {LongList} list */
function setUpControls(session, list) {
  /** @param {"over" | "out"} how @param {1 | -1} direction */
  const leap = (how, direction) => {
    const { run, position } = session;
    session.goTo(run?.recording.steps[position] ? run.recording[how](position, direction) : position + direction);
  };
  const by = (/** @type {number} */ distance) => session.goTo(session.position + distance);
  /** Each key, what it does, and the button that does the same. @type {[string, () => void, string?][]} */
  const moves = [
    ["Home", () => session.goTo(0), "step-first"], ["End", () => session.goTo(Infinity), "step-last"],
    ["ArrowUp", () => by(-1), "step-back"], ["ArrowDown", () => by(1), "step"],
    ["Shift-ArrowRight", () => leap("over", -1), "back-over"], ["ArrowRight", () => leap("over", 1), "step-over"],
    ["Shift-ArrowLeft", () => leap("out", -1), "back-out"], ["ArrowLeft", () => leap("out", 1), "step-out"],
    ["Shift-Enter", () => session.proceed(-1), "back-continue"], ["Enter", () => session.proceed(1), "continue"],
    ["PageUp", () => by(-list.rowsInSight)], ["PageDown", () => by(list.rowsInSight)],
  ];
  for (const [, move, id] of moves) if (id) onClick(id, move);
  byId("step-list").addEventListener("keydown", (event) => {
    const move = moves.find(([key]) => key === (event.shiftKey ? "Shift-" : "") + event.key)?.[1];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move();
  });
}

/** @param {Session} session @param {Editor} editor */
export function setUpStepper(session, editor) {
  const slider = /** @type {HTMLInputElement} */ (byId("position"));
  const list = new LongList(byId("step-list"), (index) => rowOf(/** @type {Run} */ (session.run), index, index === session.position),
    (index) => session.goTo(index));
  setUpControls(session, list);
  slider.addEventListener("input", () => session.goTo(slider.valueAsNumber));

  session.on(["run"], () => {
    const length = session.run?.recording.steps.length ?? 0;
    slider.max = String(length);
    byId("shortfall").textContent = session.run ? shortfall(session.run) : "";
    for (const control of byId("controls").querySelectorAll("button, input")) control.toggleAttribute("disabled", length === 0);
    markException(session, editor);
  });
  session.on(["step"], () => {
    const { position, run } = session;
    const length = run?.recording.steps.length ?? 0;
    const place = position < length ? `${(position + 1).toLocaleString("en")} of ${length.toLocaleString("en")}` : `End of ${counted(length, "step")}`;
    byId("position-text").textContent = length ? place : "No steps";
    byId("step-list").setAttribute("aria-activedescendant", `step-${position}`);
    slider.value = String(position);
    list.show(length && length + 1, position);
    markStep(session, editor);
  });

  // Marks are for the text that ran.
  let wasCurrent = false;
  session.on(["status", "run"], () => {
    if (wasCurrent === session.isRunCurrent) return;
    wasCurrent = session.isRunCurrent;
    markException(session, editor);
    markStep(session, editor);
  });
}
