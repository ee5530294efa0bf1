// The trace as something to step through. Only the rows in sight exist, so its length does not matter.
import { byId, copyOnClick, counted, element } from "./dom.js";
import { Replay } from "./replay.js";

/**
 * @import { TraceEvent } from "./api.js"
 * @import { Frame } from "./replay.js"
 */

const kRowHeight = 24;
const kMaxIndent = 12;
const kMaxFramesShown = 30;
const kMaxRowText = 300;

/** @param {TraceEvent} event */
function summaryOf(event) {
  const call = `${event.fn}(${(event.args ?? event.params)?.join(", ")})`;
  switch (event.type) {
    case "eml:run:start": return `${event.file}, ${counted(Number(event.statements), "statement")}`;
    case "eml:assign": return `${event.name ?? event.target} = ${event.value}`;
    case "eml:augment": return `${event.name} ${event.op}= … → ${event.value}`;
    case "eml:def": case "eml:call": case "eml:cache:miss": return call;
    case "eml:cache:hit": return `${call} → ${event.result}`;
    case "eml:return": case "eml:yield": return `${event.fn} → ${event.value}`;
    case "eml:sum": return `Σ of ${counted(Number(event.count), "term")} → ${event.result}`;
    case "eml:output": return String(event.text).slice(0, kMaxRowText).replaceAll("\n", "⏎");
    case "eml:run:done": return counted(Number(event.outputs), "output");
    case "eml:run:error": return `${event.error}: ${event.message}`;
    default: return String(event.name ?? event.fn ?? event.module ?? event.construct ?? "");
  }
}

/**
 * @param {Frame} frame
 * @param {string | undefined} changed
 */
function variableList(frame, changed) {
  const rows = [...frame.variables].flatMap(([name, value]) => [
    element("dt", {}, name), element("dd", name === changed ? { class: "changed" } : {}, value),
  ]);
  return element("dl", { "aria-label": frame.name }, ...rows);
}

export class TraceView {
  #replay = new Replay([]);
  #index = 0;
  #dropped = 0;
  #list = byId("events");
  #rows = byId("event-rows");
  #slider = /** @type {HTMLInputElement} */ (byId("position"));
  #onLine;

  /** @param {(line: number | undefined) => void} onLine Told the source line of the selected event. */
  constructor(onLine) {
    this.#onLine = onLine;
    const depth = () => this.#replay.depths[this.#index];
    const page = () => Math.floor(this.#list.clientHeight / kRowHeight);
    /** @type {Record<string, () => number>} */
    const moves = {
      ArrowUp: () => this.#index - 1,
      ArrowDown: () => this.#index + 1,
      ArrowRight: () => this.#replay.nextWithin(this.#index, depth()),
      ArrowLeft: () => this.#replay.nextWithin(this.#index, depth() - 1),
      PageUp: () => this.#index - page(),
      PageDown: () => this.#index + page(),
      Home: () => 0,
      End: () => Infinity,
    };
    const keys = { "step-back": "ArrowUp", step: "ArrowDown", "step-over": "ArrowRight", "step-out": "ArrowLeft" };
    for (const [id, key] of Object.entries(keys)) byId(id).addEventListener("click", () => this.#select(moves[key]()));
    this.#list.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(moves, event.key)) return;
      event.preventDefault();
      this.#select(moves[event.key]());
    });
    this.#rows.addEventListener("click", (event) => {
      this.#select(Math.floor((event.clientY - this.#rows.getBoundingClientRect().top) / kRowHeight));
    });
    this.#slider.addEventListener("input", () => this.#select(this.#slider.valueAsNumber));
    this.#list.addEventListener("scroll", () => this.#drawRows());
    new ResizeObserver(() => this.#drawRows()).observe(this.#list);
    copyOnClick("copy-trace", () => this.#replay.toJsonLines());
  }

  /**
   * @param {TraceEvent[]} records
   * @param {number} eventCount More than were recorded, if the trace was cut short.
   */
  show(records, eventCount) {
    this.#replay = new Replay(records);
    this.#dropped = eventCount - this.#replay.length;
    this.#rows.style.height = `${this.#replay.length * kRowHeight}px`;
    this.#slider.max = String(Math.max(this.#replay.length - 1, 0));
    for (const control of byId("trace").querySelectorAll("button, input")) {
      control.toggleAttribute("disabled", this.#replay.length === 0);
    }
    this.#select(0);
  }

  /** @param {number} wanted */
  #select(wanted) {
    const { length } = this.#replay;
    this.#index = Math.max(Math.min(wanted, length - 1), 0);
    const top = this.#index * kRowHeight;
    this.#list.scrollTop = Math.min(Math.max(this.#list.scrollTop, top + kRowHeight - this.#list.clientHeight), top);
    this.#list.setAttribute("aria-activedescendant", `event-${this.#index}`);
    this.#slider.value = String(this.#index);
    const dropped = this.#dropped > 0 ? ` (${this.#dropped.toLocaleString("en")} more not kept)` : "";
    const position = `${(this.#index + 1).toLocaleString("en")} of ${length.toLocaleString("en")}${dropped}`;
    byId("position-text").textContent = length ? position : "no events";
    this.#drawRows();
    this.#inspect();
  }

  #drawRows() {
    const first = Math.floor(this.#list.scrollTop / kRowHeight);
    const end = Math.min(first + Math.ceil(this.#list.clientHeight / kRowHeight) + 1, this.#replay.length);
    const rows = [];
    for (let index = first; index < end; index += 1) {
      const event = this.#replay.event(index);
      const indent = "  ".repeat(Math.min(this.#replay.depths[index], kMaxIndent));
      const row = element(
        "div",
        {
          id: `event-${index}`, role: "option", "aria-selected": String(index === this.#index),
          class: /:(error|incomplete)|unsupported/.test(event.type) ? "event anomaly" : "event",
        },
        element("span", { class: "sequence" }, String(event.seq)),
        element("span", { class: "type", "data-type": event.type }, event.type.replace("eml:", "")),
        element("span", {}, indent + summaryOf(event)),
        element("span", { class: "line" }, event.line ? `line ${event.line}` : ""),
      );
      row.style.top = `${index * kRowHeight}px`;
      rows.push(row);
    }
    this.#rows.replaceChildren(...rows);
  }

  #inspect() {
    const event = this.#replay.length ? this.#replay.event(this.#index) : undefined;
    const stack = event ? this.#replay.stackAt(this.#index) : [];
    const frames = stack.slice(-kMaxFramesShown).reverse().map(({ name, line }, i) => {
      // Of a caller, the trace knows only the line of its latest event.
      const place = line ? `${i === 0 ? "" : "last seen at "}line ${line}` : "";
      return element("li", {}, element("span", {}, name), element("span", {}, place));
    });
    if (stack.length > kMaxFramesShown) frames.push(element("li", {}, `${stack.length - kMaxFramesShown} more`));
    byId("stack").replaceChildren(...frames);
    const scopes = stack.length > 1 ? [stack[stack.length - 1], stack[0]] : stack;
    byId("variables").replaceChildren(...scopes.map((frame, i) => variableList(frame, i === 0 ? event?.name : undefined)));
    this.#onLine(event?.line);
  }
}
