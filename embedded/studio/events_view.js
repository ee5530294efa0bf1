// The events that `eml trace` writes. They come from a run of their own, made only while their tab is open.
import { trace } from "./api.js";
import { byId, copyOnClick, counted, element, shortened } from "./dom.js";
import { LongList } from "./long_list.js";

/**
 * @import { Run, TraceEvent } from "./api.js"
 * @import { Session } from "./session.js"
 */

const kMaxRowText = 300;

/** @param {TraceEvent} event */
function summaryOf(event) {
  const call = `${event.fn}(${(event.args ?? event.params)?.join(", ")})`;
  switch (event.type) {
    case "eml:run:start": return `${event.file}, ${counted(event.statements, "statement")}`;
    case "eml:assign": return `${event.name ?? event.target} = ${event.value}`;
    case "eml:augment": return `${event.name} ${event.op}= … → ${event.value}`;
    case "eml:def": case "eml:call": case "eml:cache:miss": return call;
    case "eml:cache:hit": return `${call} → ${event.result}`;
    case "eml:return": case "eml:yield": return `${event.fn} → ${event.value}`;
    case "eml:sum": return `Σ of ${counted(event.count, "term")} → ${event.result}`;
    case "eml:output": return shortened(event.text, kMaxRowText).replaceAll("\n", "⏎");
    case "eml:run:done": return counted(event.outputs, "output");
    case "eml:run:error": return `${event.error}: ${event.message}`;
    default: return String(event.name ?? event.fn ?? event.module ?? event.construct ?? "");
  }
}

/** @param {TraceEvent} event */
function rowOf(event) {
  return element("div", { role: "listitem", class: /:(error|incomplete)|unsupported/.test(event.type) ? "row anomaly" : "row" },
    element("span", { class: "number" }, String(event.seq)),
    element("span", { class: "kind" }, event.type.replace("eml:", "")),
    element("span", {}, summaryOf(event)));
}

/** Returns what to call when the run or the open tab changes. @param {Session} session */
export function setUpEvents(session) {
  /** @type {TraceEvent[]} */
  let events = [];
  /** @type {Run | undefined} */
  let shownRun;
  let work = new AbortController();
  const list = new LongList(byId("event-list"), (index) => rowOf(events[index]));
  /** @param {TraceEvent[]} latest @param {string} text */
  const show = (latest, text) => {
    events = latest;
    byId("event-count").textContent = text;
    list.show(events.length, 0);
  };
  // The server adds these two fields for viewers.
  const lineOf = (/** @type {TraceEvent} */ event) => `${JSON.stringify({ ...event, line: undefined, names: undefined })}\n`;
  copyOnClick("copy-trace", async () => events.map(lineOf).join("") || undefined);

  return async () => {
    if (byId("events").hidden || shownRun === session.run) return;
    work.abort();
    work = new AbortController();
    const { signal } = work;
    shownRun = session.isRunCurrent ? session.run : undefined;
    show([], shownRun ? "Tracing…" : "Run the program to see its events.");
    if (!shownRun) return;
    try {
      const { events: latest, eventCount } = await trace(session.draft, signal);
      const kept = latest.length < eventCount ? `The first ${latest.length.toLocaleString("en")} of ` : "";
      show(latest, `${kept}${counted(eventCount, "event")}, as eml trace writes them`);
    } catch {
      if (signal.aborted) return;
      shownRun = undefined;
      show([], "The server gave no trace.");
    }
  };
}
