// A recorded run, which can say what was so at any step. src/trace/recorder.h describes what it is made from.

/**
 * @typedef {number | string | null} Value An object's number, the repr of a plain value, or null if not recorded.
 * @typedef {{step: number, key: Value, value: Value}} Slot
 * @typedef {{step: number, form: string, name: string, size: number, count: number}} Header
 * @typedef {{headers: Header[], slots: Slot[][]}} History Each list is in the order of its steps.
 * @typedef {{frame: number, first: number, last: number, caller: Visit | undefined, callerStep: number}} Visit
 *   A frame's time on the stack, from a call or resumption to its return or yield.
 * @typedef {{event: "call" | "resume" | "line" | "return" | "yield" | "exception" | "unwind", visit: Visit, depth: number,
 *   line: number, output: number, errors: number, detail?: any, printed?: [number, number][]}} Step
 *   `printed` has the parts of the output that its line wrote.
 */

export const kGlobals = 0;

/**
 * The index of the last entry from that step or before, or -1.
 * @param {{step: number}[]} entries
 * @param {number} step
 */
function indexAt(entries, step) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].step <= step) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {Step} step */
export const enters = ({ event }) => event === "call" || event === "resume";
/** @param {Step} step */
export const leaves = ({ event }) => event === "return" || event === "yield" || event === "unwind";

export class Recording {
  /** @type {Step[]} */
  steps = [];
  /** Empty if the program ended before the record could say why. @type {"" | "complete" | "steps" | "size" | "time"} */
  ending = "";
  /** @type {History[]} */
  #objects = [];
  /** @type {Visit[]} */
  #open = [];

  /** @param {any[]} line */
  add(line) {
    const step = this.steps.length;
    if (line[0] === "v") {
      const { slots } = this.#historyOf(line[1]);
      const slot = { step, key: line[3], value: line[4] };
      if (slots[line[2]]) slots[line[2]].push(slot);
      else slots[line[2]] = [slot];
    } else if (line[0] === "o") {
      this.#historyOf(line[1]).headers.push({ step, form: line[2], name: line[3], size: line[4], count: line[5] });
    } else if (line[0] === "end") {
      this.ending = line[1];
    } else {
      const [event, frame, depth, number, output, errors, detail] = line;
      if (event === "call" || event === "resume" || this.#open[depth]?.frame !== frame) {
        const caller = this.#open[depth - 1];
        this.#open[depth] = { frame, first: step, last: step, caller, callerStep: caller?.last ?? 0 };
      }
      this.#attribute(output);
      const visit = this.#open[depth];
      visit.last = step;
      this.steps.push({ event, visit, depth, line: number, output, errors, detail });
    }
  }

  /**
   * Nothing if the object was not yet there.
   * @param {number} object
   * @param {number} step
   * @returns {Header | undefined}
   */
  header(object, step) {
    const { headers } = this.#historyOf(object);
    return headers[indexAt(headers, step)];
  }

  /** @param {number} object @param {number} step */
  slots(object, step, most = Infinity) {
    const count = Math.min(this.header(object, step)?.count ?? 0, most);
    return this.#historyOf(object).slots.slice(0, count).map((history) => history[indexAt(history, step)]);
  }

  /** @param {number} object */
  firstStepOf(object) {
    return this.#historyOf(object).headers[0]?.step ?? 0;
  }

  /** The calls under way, innermost first, each with the line that it has reached. @param {number} step */
  stack(step) {
    const frames = [];
    let { line } = this.steps[step];
    for (let /** @type {Visit | undefined} */ visit = this.steps[step].visit; visit; visit = visit.caller) {
      frames.push({ visit, line });
      line = this.steps[visit.first].detail?.[0] || this.steps[visit.callerStep].line;
    }
    return frames;
  }

  /**
   * The objects that these values lead to, and how many ways lead to each.
   * @param {Value[]} values
   * @param {number} step
   */
  reach(values, step) {
    /** @type {Map<number, number>} */
    const ways = new Map();
    const note = (/** @type {Value} */ value) => typeof value === "number" && ways.set(value, (ways.get(value) ?? 0) + 1);
    values.forEach(note);
    for (const object of ways.keys()) {
      for (const { key, value } of this.slots(object, step)) {
        note(key);
        note(value);
      }
    }
    return ways;
  }

  /**
   * The step that first showed the slot with its present value. A slot with a key may have moved since.
   * @param {number} object
   * @param {Slot} slot
   */
  lastAssigned(object, slot) {
    let latest = slot;
    while (latest.key !== null) {
      const before = this.slots(object, latest.step - 1).find(({ key }) => key === slot.key);
      if (before?.value !== slot.value) break;
      latest = before;
    }
    return latest.step;
  }

  /**
   * The same, counting changes to whatever the value leads to.
   * @param {number} object
   * @param {Slot} slot
   * @param {number} step
   */
  lastChanged(object, slot, step) {
    let latest = this.lastAssigned(object, slot);
    for (const part of this.reach([slot.value], step).keys()) latest = Math.max(latest, this.#lastTouched(part, step));
    return latest;
  }

  /**
   * The objects among these that changed on the way to this step, and those that lead to one that did.
   * @param {Iterable<number>} objects
   * @param {number} step
   */
  changed(objects, step) {
    /** @type {Map<Value, number[]>} */
    const holders = new Map();
    const changed = new Set();
    for (const object of objects) {
      if (this.#lastTouched(object, step) === step) changed.add(object);
      for (const { value } of this.slots(object, step)) {
        if (typeof value === "number" && !holders.get(value)?.push(object)) holders.set(value, [object]);
      }
    }
    for (const object of changed) holders.get(object)?.forEach((holder) => changed.add(holder));
    return changed;
  }

  /**
   * The next step that is not inside a call made from here. It stops where such a call begins, or backwards where it
   * ends, so in `f(a) + f(b)` it goes from call to call.
   * @param {number} from
   * @param {1 | -1} direction
   */
  over(from, direction) {
    const { visit, depth } = this.steps[from];
    const isAtEdge = direction > 0 ? enters : leaves;
    if (depth > 0 && isAtEdge(this.steps[from])) return (direction > 0 ? visit.last : visit.first) + direction;
    if (from === (direction > 0 ? visit.last : visit.first)) return from + direction;
    return this.find(from, direction, (step) => step.depth <= depth);
  }

  /**
   * The first step after this call, or the last one before it. That may be in the next call of the same line.
   * @param {number} from
   * @param {1 | -1} direction
   */
  out(from, direction) {
    const { visit } = this.steps[from];
    return direction > 0 ? visit.last + 1 : visit.first - 1;
  }

  /**
   * The nearest step that way which passes the test, or else the place just past that end.
   * @param {number} from
   * @param {1 | -1} direction
   * @param {(step: Step) => boolean} test
   */
  find(from, direction, test) {
    let index = from + direction;
    while (this.steps[index] && !test(this.steps[index])) index += direction;
    return index;
  }

  /** The step that raised the exception which ended the program, or -1. */
  fatalStep() {
    if (this.ending !== "complete" || this.steps.at(-1)?.event !== "unwind") return -1;
    const last = this.find(this.steps.length, -1, ({ event, depth }) => event === "exception" && depth === 0);
    if (last < 0) return -1;
    const { detail } = this.steps[last];
    return this.steps.findIndex((step) => step.event === "exception" && step.detail === detail);
  }

  /** What is written just after a return is the caller's doing, as in `f(x)^0`. @param {number} output */
  #attribute(output) {
    const last = this.steps.at(-1);
    if (!last || last.output === output) return;
    const writer = leaves(last) ? this.steps[last.visit.callerStep] : last;
    (writer.printed ??= []).push([last.output, output]);
  }

  /** @param {number} object */
  #historyOf(object) {
    this.#objects[object] ??= { headers: [], slots: [] };
    return this.#objects[object];
  }

  /** When the object itself last changed, leaving out its coming into being. @param {number} object @param {number} step */
  #lastTouched(object, step) {
    const latest = Math.max(this.header(object, step)?.step ?? -1, ...this.slots(object, step).map((slot) => slot.step));
    return latest > this.firstStepOf(object) ? latest : -1;
  }
}
