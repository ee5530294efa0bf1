// Rebuilds the call stack and the variables at any event of a trace.

/**
 * @import { TraceEvent } from "./api.js"
 * @typedef {{name: string, line: number | undefined, variables: Map<string, string>}} Frame
 */

const kEnters = new Set(["eml:call", "eml:resume"]);
const kLeaves = new Set(["eml:return", "eml:yield", "unwind"]);
const kAssigns = new Set(["eml:assign", "eml:augment", "bind"]);

export class Replay {
  /** @type {Frame[]} */
  #stack = [];
  /** The variables of each generator function when it last yielded. @type {Map<string, Frame>} */
  #suspended = new Map();
  #applied = 0;

  /** @param {TraceEvent[]} records The events, and the unnumbered records between them. */
  constructor(records) {
    this.records = records;
    /** Where each event is in `records`. @type {number[]} */
    this.places = [];
    /** How many calls are open at each event. @type {number[]} */
    this.depths = [];
    let depth = 0;
    records.forEach((record, place) => {
      if (kEnters.has(record.type)) depth += 1;
      if (record.seq) {
        this.places.push(place);
        this.depths.push(depth);
      }
      if (kLeaves.has(record.type) && depth > 0) depth -= 1;
    });
  }

  get length() {
    return this.places.length;
  }

  /** @param {number} index */
  event(index) {
    return this.records[this.places[index]];
  }

  /** The frames just after an event, outermost first. A call that returns there is still open. @param {number} index */
  stackAt(index) {
    const end = this.places[index] + 1;
    if (end < this.#applied || this.#applied === 0) {
      this.#stack = [{ name: "<module>", line: undefined, variables: new Map() }];
      this.#suspended.clear();
      this.#applied = 0;
    }
    for (; this.#applied < end; this.#applied += 1) {
      this.#leaveAfter(this.records[this.#applied - 1]);
      this.#apply(this.records[this.#applied]);
    }
    return this.#stack;
  }

  /** The first later event with at most `depth` calls open, or the last. @param {number} index @param {number} depth */
  nextWithin(index, depth) {
    let next = index + 1;
    while (next < this.length - 1 && this.depths[next] > depth) next += 1;
    return next;
  }

  /** The events as `eml trace` writes them. */
  toJsonLines() {
    const published = (/** @type {string} */ key, /** @type {unknown} */ value) =>
      (key === "line" || key === "names" ? undefined : value);
    return this.places.map((place) => `${JSON.stringify(this.records[place], published)}\n`).join("");
  }

  /** @param {TraceEvent | undefined} record */
  #leaveAfter(record) {
    if (!record || !kLeaves.has(record.type) || this.#stack.length < 2) return;
    const frame = /** @type {Frame} */ (this.#stack.pop());
    if (record.type === "eml:yield") this.#suspended.set(frame.name, frame);
  }

  /** @param {TraceEvent} record */
  #apply({ type, line, name, target, value, fn = "", args = [], names = [] }) {
    if (kEnters.has(type)) {
      const resumed = type === "eml:resume" ? this.#suspended.get(fn) : undefined;
      // A method's `self` has a name but no value.
      const parameters = names.slice(Math.max(names.length - args.length, 0));
      const variables = resumed?.variables ?? new Map(args.map((text, i) => [parameters[i] ?? `#${i + 1}`, text]));
      this.#stack.push({ name: fn, line, variables });
    }
    const frame = this.#stack[this.#stack.length - 1];
    frame.line = line ?? frame.line;
    if (kAssigns.has(type)) frame.variables.set(name ?? target ?? "", value ?? "");
    if (type === "eml:delete") frame.variables.delete(name ?? "");
  }
}
