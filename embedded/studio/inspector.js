// The call stack and the variables at the chosen step.
import { button, byId, element, nothing } from "./dom.js";
import { kGlobals } from "./recording.js";
import { describe, describeCall, isAttribute, variableOf } from "./values.js";

/**
 * @import { Recording, Slot, Value } from "./recording.js"
 * @import { Session } from "./session.js"
 */

const kPage = 50;
const kMaxDepth = 30;
const kColours = 6;

/** One drawing of the variables. */
class Tree {
  /** @type {Map<number, number>} */
  #labels = new Map();
  #recording;
  #step;
  #shown;
  #session;
  #ways;
  #changed;

  /**
   * @param {Session} session
   * @param {Recording} recording
   * @param {number} step
   * @param {Map<string, number>} shown How many rows to show under each path that is open.
   */
  constructor(session, recording, step, shown) {
    this.#session = session;
    this.#recording = recording;
    this.#step = step;
    this.#shown = shown;
    const frames = recording.stack(step).map(({ visit }) => visit.frame);
    this.#ways = recording.reach([kGlobals, ...frames], step);
    this.#changed = recording.changed(this.#ways.keys(), step);
  }

  /** @param {Node | string} title @param {number} object @param {Node[]} extra */
  scope(title, object, ...extra) {
    const path = object === kGlobals ? "globals" : this.#recording.header(object, this.#step)?.name ?? "";
    const rows = [...this.#children(object, path, 0), ...extra];
    return element("section", {}, element("h3", {}, title), element("ul", {}, ...rows));
  }

  /** A value that no variable holds. @param {string} name @param {Value} value */
  result(name, value) {
    return this.#row(element("span", { class: "name result" }, name), value, name, 0, false);
  }

  /** @param {number} object @param {string} path @param {number} depth @returns {HTMLElement[]} */
  #children(object, path, depth) {
    const recording = this.#recording;
    const { form = "", size = 0 } = recording.header(object, this.#step) ?? {};
    const slots = recording.slots(object, this.#step);
    const most = this.#shown.get(path) ?? 2 * kPage;
    const rows = slots.slice(0, most).map((slot, index) => {
      const name = this.#nameOf(slot, index, form);
      const isChanged = this.#changed.has(slot.value) || (slot.step === this.#step && recording.lastAssigned(object, slot) === this.#step
        && (depth === 0 || recording.firstStepOf(object) < this.#step));
      const history = button("↶", () => this.#session.goTo(recording.lastChanged(object, slot, this.#step)));
      Object.assign(history, { className: "history", title: "Go to where this last changed" });
      history.setAttribute("aria-label", `Go to where ${name.textContent} last changed`);
      return this.#row(name, slot.value, `${path}/${slot.key ?? index}`, depth, isChanged, history);
    });
    const missing = depth === 0 ? 0 : size - slots.filter((slot) => !isAttribute(slot)).length;
    if (slots.length > most) {
      rows.push(element("li", {}, this.#opener(button(`${slots.length - most} more`, () => {}), path, most + 4 * kPage)));
    } else if (missing > 0) {
      rows.push(element("li", { class: "hint" }, `${missing.toLocaleString("en")} more, not recorded`));
    }
    return rows;
  }

  /** @param {Slot} slot @param {number} index @param {string} form Of what holds it. */
  #nameOf(slot, index, form) {
    const label = (/** @type {(Node | string)[]} */ ...parts) => element("span", { class: "name" }, ...parts);
    if (isAttribute(slot)) return label(String(slot.key));
    if (form === "dict") return label(`[${describe(this.#recording, slot.key, this.#step, 30)}]`);
    if (form === "set") return label("item");
    if (slot.key === null) return label(`[${index}]`);
    const { name, scope } = variableOf(slot.key);
    return scope ? label(name, " ", element("span", { class: "hint" }, scope)) : label(name);
  }

  /** @param {HTMLElement} node @param {string} path @param {number} rows 0 closes it. */
  #opener(node, path, rows) {
    Object.assign(node.dataset, { path, rows: String(rows) });
    return node;
  }

  /**
   * @param {HTMLElement} name
   * @param {Value} value
   * @param {string} path
   * @param {number} depth
   * @param {boolean} isChanged
   * @param {Node[]} extra
   */
  #row(name, value, path, depth, isChanged, ...extra) {
    const header = typeof value === "number" ? this.#recording.header(value, this.#step) : undefined;
    const canOpen = Boolean(header?.count) && depth < kMaxDepth;
    const isOpen = canOpen && this.#shown.has(path);
    const toggle = canOpen
      ? this.#opener(element("button", { class: "toggle", "aria-expanded": String(isOpen), "aria-label": `Contents of ${name.textContent}` }), path, isOpen ? 0 : kPage)
      : element("span", { class: "toggle" });
    const text = element("span", { class: "value" }, describe(this.#recording, value, this.#step));
    const row = element("li", {}, element("div", { class: isChanged ? "variable changed" : "variable" }, toggle, name, text,
      ...typeof value === "number" ? this.#identity(value) : [], ...extra));
    if (isOpen) row.append(element("ul", {}, ...this.#children(Number(value), path, depth + 1)));
    return row;
  }

  /** An object that is held in more than one place has the same tag in each. @param {number} object */
  #identity(object) {
    if ((this.#ways.get(object) ?? 0) < 2) return [];
    const label = this.#labels.get(object) ?? this.#labels.size + 1;
    this.#labels.set(object, label);
    return [element("span", { class: `identity colour-${label % kColours}`, title: "The same object wherever this tag is" }, `#${label}`)];
  }
}

/** @param {Session} session @param {Recording} recording @param {number} step @param {number} most */
function stackRows(session, recording, step, most) {
  const stack = recording.stack(step);
  const rows = stack.slice(0, most).map(({ visit, line }, level) => {
    const node = element("button", { "aria-pressed": String(level === session.level), "data-path": `frame ${level}` },
      element("span", {}, describeCall(recording, visit.frame)), element("span", {}, line ? `line ${line}` : ""));
    node.addEventListener("click", () => session.goTo(session.position, level));
    return element("li", {}, node);
  });
  if (stack.length <= most) return rows;
  const more = element("button", { "data-path": "", "data-rows": String(most + 4 * kPage) }, `${stack.length - most} more`);
  return [...rows, element("li", {}, more)];
}

/** @param {Session} session @param {Recording} recording @param {number} step @param {Map<string, number>} shown */
function scopes(session, recording, step, shown) {
  const tree = new Tree(session, recording, step, shown);
  const { event, detail } = recording.steps[step];
  const { frame } = recording.stack(step)[session.level].visit;
  const { form, name = "", count } = recording.header(frame, step) ?? {};
  const title = /** @type {Record<string, string>} */ ({ return: "returns", yield: "yields", exception: "raises" })[event];
  const results = title && session.level === 0 && (form === "call" || event === "exception") ? [tree.result(title, detail)] : [];
  const hasOwn = name !== "<module>" || count || results.length;
  return [...hasOwn ? [tree.scope(element("code", {}, name), frame, ...results)] : [], tree.scope("Globals", kGlobals)];
}

/** @param {Session} session */
export function setUpInspector(session) {
  /** By path, so that what is open stays open from step to step and from run to run. @type {Map<string, number>} */
  const shown = new Map();
  const inspector = byId("inspector");
  const draw = () => {
    const recording = session.run?.recording;
    const step = recording?.ending === "complete" ? Math.min(session.position, recording.steps.length - 1) : session.position;
    const isKnown = recording?.steps[step];
    const focused = inspector.contains(document.activeElement) ? /** @type {HTMLElement} */ (document.activeElement) : undefined;
    const isRunning = isKnown && step === session.position;
    byId("stack").replaceChildren(...isRunning ? stackRows(session, recording, step, shown.get("") ?? kPage) : []);
    byId("variables").replaceChildren(...isKnown ? scopes(session, recording, step, shown)
      : [nothing(recording?.steps.length ? "The variables at the end were not recorded." : "")]);
    if (!focused || focused.isConnected) return;
    const twin = [...inspector.querySelectorAll("button")].find(({ dataset }) => "path" in dataset && dataset.path === focused.dataset.path);
    (twin ?? inspector).focus();
  };
  inspector.addEventListener("click", (event) => {
    const { path, rows } = /** @type {HTMLElement} */ (event.target).dataset;
    if (path === undefined || rows === undefined) return;
    if (rows === "0") shown.delete(path);
    else shown.set(path, Number(rows));
    draw();
  });
  session.on(["step"], draw);
}
