// Named drafts, each under a key of its own, so that tabs which edit different ones never meet. A tab overwrites only
// the revision that it has seen. If another tab got there first, it goes on in a copy.
import { keysFrom, parse, read, write } from "./storage.js";

/**
 * @import { Program } from "./api.js"
 * @typedef {Program & {id: string, name: string, breakpoints: number[], edited: number, revision: string, base: string}} Draft
 *   `base` is the revision that the writing tab started from.
 */

const kPrefix = "eml.drafts.";
const kCurrentKey = "eml.current";

const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** @param {string} text */
function digest(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i += 1) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return `${text.length}-${hash}`;
}

/**
 * Fills in what is missing or of the wrong type. Nothing if there is no program in it.
 * @param {any} fields
 * @param {string} id
 * @returns {Draft | undefined}
 */
export function draftFrom(fields, id = randomName()) {
  if (typeof fields?.source !== "string") return undefined;
  return {
    id,
    name: String(fields.name ?? "").trim() || "Untitled",
    dialect: fields.dialect === "python" ? "python" : "eml",
    source: fields.source.replace(/\r\n?/g, "\n"),
    input: typeof fields.input === "string" ? fields.input : "",
    breakpoints: Array.isArray(fields.breakpoints) ? fields.breakpoints.filter(Number.isInteger) : [],
    edited: Number(fields.edited) || 0,
    revision: String(fields.revision ?? ""),
    base: String(fields.base ?? ""),
  };
}

export class Drafts {
  /** Those that the storage refused. They last as long as the page. @type {Map<string, Draft>} */
  #unsaved = new Map();
  /** The revision that this tab wrote last, until another tab is seen to have built on it. */
  #written = "";

  /** Most recently edited first. */
  all() {
    const ids = new Set([...keysFrom(kPrefix).map((key) => key.slice(kPrefix.length)), ...this.#unsaved.keys()]);
    return [...ids].flatMap((id) => this.get(id) ?? []).sort((a, b) => b.edited - a.edited);
  }

  /** @param {string} id */
  get(id) {
    return this.#unsaved.get(id) ?? draftFrom(parse(read(kPrefix + id)), id);
  }

  get hasUnsaved() {
    return this.#unsaved.size > 0;
  }

  /** The one that this tab had open, or else any tab. */
  latest() {
    return this.get(read(kCurrentKey, "sessionStorage") ?? "") ?? this.get(read(kCurrentKey) ?? "") ?? this.all().at(0);
  }

  /** @param {Draft} draft */
  setCurrent({ id }) {
    write(kCurrentKey, id, "sessionStorage");
    write(kCurrentKey, id);
  }

  /** Its name gets a number if it is taken. @param {Partial<Draft> & {source: string}} fields */
  create(fields) {
    const draft = /** @type {Draft} */ (draftFrom(fields));
    const taken = new Set(this.all().map(({ name }) => name));
    const stem = draft.name.replace(/ \(\d+\)$/, "");
    for (let number = 2; taken.has(draft.name); number += 1) draft.name = `${stem} (${number})`;
    return this.#store(draft);
  }

  /** Returns the draft as saved, which is a copy if another tab has changed or deleted it. @param {Draft} draft */
  save(draft) {
    return this.get(draft.id)?.revision === draft.revision ? this.#store(draft) : this.create(draft);
  }

  /** @param {Draft} draft */
  remove({ id }) {
    this.#unsaved.delete(id);
    write(kPrefix + id, null);
  }

  /**
   * Whether another tab has just overwritten this tab's edit without seeing it, as tabs learn of writes a little late.
   * @param {Draft} draft
   * @param {StorageEvent} event
   */
  wasOverwritten({ id, revision }, { key, newValue }) {
    if (key !== kPrefix + id || revision !== this.#written) return false;
    this.#written = "";
    return newValue !== null && parse(newValue)?.base !== revision;
  }

  /** Takes in release 0.1's draft for each direction, once. Its keys stay as they are, in case it is used again. */
  migrate() {
    const wasOpen = read("eml.dialect") === "python" ? "python" : "eml";
    for (const [dialect, name] of [["eml", "EML draft"], ["python", "Python draft"]]) {
      const source = read(`eml.draft.${dialect}`);
      const id = `${dialect}-${digest(source ?? "")}`;
      if (source === null || read(`eml.migrated.${dialect}`) === id) continue;
      const draft = this.get(id) ?? this.#store(/** @type {Draft} */ (draftFrom({ name, dialect, source }, id)));
      if (!this.#unsaved.has(id)) write(`eml.migrated.${dialect}`, id);
      if (dialect === wasOpen) this.setCurrent(draft);
    }
  }

  /** @param {Draft} draft */
  #store(draft) {
    const base = draft.revision === this.#written ? draft.base : draft.revision;
    const stored = { ...draft, base, revision: randomName(), edited: Date.now() };
    this.#written = stored.revision;
    if (write(kPrefix + draft.id, JSON.stringify(stored))) this.#unsaved.delete(draft.id);
    else this.#unsaved.set(draft.id, stored);
    return stored;
  }
}
