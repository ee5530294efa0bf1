// Recorded values as text.

/** @import { Recording, Slot, Value } from "./recording.js" */

/** @type {Record<string, string>} */
const kBrackets = { list: "[]", tuple: "()", set: "{}", dict: "{}", error: "()", instance: "()" };
// No item takes fewer characters than this, with its comma.
const kShortestItem = 3;

/** @param {Slot} slot */
export const isAttribute = ({ key }) => typeof key === "string" && key.startsWith(".");

/** Splits a variable's key, such as "nonlocal total". @param {Value} key */
export function variableOf(key) {
  const [name, scope = ""] = String(key).split(" ").reverse();
  return { name, scope };
}

/**
 * Much as Python's repr, with "…" once `room` characters are used.
 * @param {Recording} recording
 * @param {Value} value
 * @param {number} step
 * @param {Value[]} outer The objects that it is inside.
 * @returns {string}
 */
export function describe(recording, value, step, room = 100, outer = []) {
  if (typeof value === "string") return value;
  const header = value === null ? undefined : recording.header(value, step);
  if (value === null || !header) return "(not recorded)";
  const { form, name, size, count } = header;
  if (form === "function" || form === "class") return `<${form} ${name}>`;
  if (form === "other") return name;
  if (form === "set" && size === 0) return `${name}()`;

  const parts = [];
  let left = outer.includes(value) ? 0 : room;
  const inner = (/** @type {Value} */ part) => describe(recording, part, step, left - kShortestItem, [...outer, value]);
  for (const slot of recording.slots(value, step, Math.ceil(Math.max(left, 0) / kShortestItem))) {
    if (left <= 0 || (form !== "instance" && isAttribute(slot))) break;
    const label = isAttribute(slot) ? `${String(slot.key).slice(1)}=` : form === "dict" ? `${inner(slot.key)}: ` : "";
    const part = label + inner(slot.value);
    parts.push(part);
    left -= part.length + 2;
  }
  const isCut = parts.length < (form === "instance" ? count : size);
  const [open, close] = kBrackets[form];
  const text = `${open}${[...parts, ...isCut ? ["…"] : []].join(", ")}${form === "tuple" && size === 1 ? "," : ""}${close}`;
  if (name === form) return text;
  return open === "(" ? name + text : `${name}(${text})`;
}

/**
 * A call with the arguments that it began with.
 * @param {Recording} recording
 * @param {number} frame
 */
export function describeCall(recording, frame) {
  const step = recording.firstStepOf(frame);
  const { form, name = "", size = 0 } = recording.header(frame, step) ?? {};
  if (form === "body") return name === "<module>" ? name : `class ${name}`;
  const parts = recording.slots(frame, step, size).map(({ key, value }) => `${key}=${describe(recording, value, step, 24)}`);
  return `${name}(${parts.join(", ")})`;
}
