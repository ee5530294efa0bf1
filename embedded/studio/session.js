// The one owner of the page's state. The views read it, call its methods, and redraw when it tells them to.
import { analyse, fetchCatalog, record, Refusal } from "./api.js";
import { Drafts } from "./drafts.js";
import { read, write } from "./storage.js";

/**
 * @import { Analysis, Catalog, Dialect, Program, Run } from "./api.js"
 * @import { Draft } from "./drafts.js"
 * @typedef {"opened" | "drafts" | "catalog" | "analysis" | "run" | "status" | "step" | "breakpoints" | "notice"} Topic
 * @typedef {{text: string, action?: {label: string, perform: () => void}}} Notice
 */

const kPauseMilliseconds = 150;
const kRetryMilliseconds = 3000;

/** @param {Program | undefined} a @param {Program} b */
const haveSameText = (a, b) => a?.source === b.source && a.dialect === b.dialect;

export class Session {
  drafts = new Drafts();
  /** @type {Draft} */
  draft;
  /** @type {Catalog | undefined} */
  catalog;
  /** The latest of each, which may be of an earlier text. @type {Analysis | undefined} */
  analysis;
  /** @type {Run | undefined} */
  run;
  /** Among the run's steps. One past the last is its end. */
  position = 0;
  /** The chosen frame, counting out from the innermost. */
  level = 0;
  runsAsTyped = read("eml.live") !== "off";
  /** @type {"idle" | "running" | "stopped"} */
  activity = "idle";
  /** Why the server gave no answer, if it did not. */
  failure = "";
  /** @type {Notice | undefined} */
  notice;

  /** @type {Program | undefined} */
  #analysed;
  /** @type {Program | undefined} */
  #ran;
  #work = new AbortController();
  #timer = 0;
  #wasAskedToRun = false;
  #events = new EventTarget();

  /** @param {Catalog | undefined} catalog */
  constructor(catalog) {
    this.catalog = catalog;
    this.drafts.migrate();
    const example = catalog?.examples[0];
    this.draft = this.drafts.latest() ?? this.drafts.create({ name: example?.title, source: example?.source ?? "" });
    window.addEventListener("storage", (event) => {
      if (this.drafts.wasOverwritten(this.draft, event)) this.#save({});
      this.#tell("drafts");
    });
  }

  /** @param {Topic[]} topics @param {() => void} listener */
  on(topics, listener) {
    for (const topic of topics) this.#events.addEventListener(topic, listener);
  }

  get isAnalysisCurrent() {
    return haveSameText(this.#analysed, this.draft);
  }

  get isRunCurrent() {
    return haveSameText(this.#ran, this.draft) && this.#ran?.input === this.draft.input;
  }

  /** @param {Draft} draft */
  open(draft) {
    this.draft = draft;
    this.drafts.setCurrent(draft);
    this.analysis = this.run = this.#analysed = this.#ran = this.notice = undefined;
    this.#schedule(0);
    this.#tell("opened", "drafts", "breakpoints", "analysis", "run", "step", "notice");
  }

  /** @param {Partial<Draft> & {source: string}} fields */
  create(fields) {
    this.open(this.drafts.create({ dialect: this.draft.dialect, ...fields }));
  }

  /** Goes to the latest draft in that dialect. If there is none, one starts from the translation. @param {Dialect} dialect */
  async turnTo(dialect) {
    if (dialect === this.draft.dialect) return;
    const latest = this.drafts.all().find((draft) => draft.dialect === dialect);
    if (latest) this.open(latest);
    else if (!await this.openTranslation()) this.create({ source: "", dialect });
  }

  /** Says whether there was one. */
  async openTranslation() {
    const { name, input, dialect } = this.draft;
    const source = await this.translation();
    if (source !== undefined) this.create({ name, input, source, dialect: dialect === "eml" ? "python" : "eml" });
    return source !== undefined;
  }

  remove() {
    const removed = this.drafts.get(this.draft.id);
    const { draft } = this;
    // What another tab has made of it since is not this tab's to delete.
    if (removed?.revision === draft.revision) this.drafts.remove(draft);
    this.open(this.drafts.all().at(0) ?? this.drafts.create({ source: "", dialect: draft.dialect }));
    this.say(`Deleted “${draft.name}”.`, { label: "Undo", perform: () => this.create(draft) });
  }

  /** @param {string} name */
  rename(name) {
    this.#save({ name });
    this.#tell("drafts");
  }

  /** @param {{source?: string, input?: string, breakpoints?: number[]}} changes */
  edit(changes) {
    this.#save(changes);
    this.#schedule(kPauseMilliseconds);
  }

  /** @param {number} line From 1. */
  toggleBreakpoint(line) {
    const others = this.draft.breakpoints.filter((each) => each !== line);
    this.#save({ breakpoints: others.length < this.draft.breakpoints.length ? others : [...others, line] });
    this.#tell("breakpoints");
  }

  /** @param {boolean} wanted */
  setRunsAsTyped(wanted) {
    this.runsAsTyped = wanted;
    write("eml.live", wanted ? "on" : "off");
    if (wanted) this.#schedule(0);
    else this.#tell("status");
  }

  /** Runs the program now, and stops at its first breakpoint. */
  start() {
    this.#schedule(0, true);
  }

  stop() {
    this.#cancel();
    this.activity = "stopped";
    this.run = this.#ran = undefined;
    this.#tell("run", "step", "status");
  }

  retry() {
    this.#schedule(0, this.#wasAskedToRun);
  }

  /** @param {number} position */
  goTo(position, level = 0) {
    this.position = Math.max(Math.min(position, this.run?.recording.steps.length ?? 0), 0);
    this.level = level;
    this.#tell("step");
  }

  /** To the nearest breakpoint that way, or else to that end. @param {1 | -1} direction */
  proceed(direction, from = this.position) {
    const lines = new Set(this.draft.breakpoints);
    this.goTo(this.run?.recording.find(from, direction, ({ event, line }) => event === "line" && lines.has(line)) ?? 0);
  }

  /** Of the text as it is now. Where there is none, a notice says why. */
  async translation() {
    try {
      const analysis = this.isAnalysisCurrent ? this.analysis : await analyse(this.draft, false);
      if (analysis?.ok) return analysis.translation;
      this.say("The program has errors, so it has no translation.");
    } catch {
      this.say("The server gave no translation.");
    }
    return undefined;
  }

  /** @param {string} text An empty one clears the notice. @param {Notice["action"]} [action] */
  say(text, action) {
    this.notice = text ? { text, action } : undefined;
    this.#tell("notice");
  }

  /** @param {Topic[]} topics */
  #tell(...topics) {
    for (const topic of topics) this.#events.dispatchEvent(new Event(topic));
  }

  /** @param {Partial<Draft>} changes */
  #save(changes) {
    const { id, name } = this.draft;
    this.draft = this.drafts.save({ ...this.draft, ...changes });
    if (this.draft.id === id) return;
    this.drafts.setCurrent(this.draft);
    this.#tell("drafts");
    this.say(`Another tab changed “${name}”, so this tab goes on in “${this.draft.name}”.`);
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#work.abort();
    this.#work = new AbortController();
  }

  /** Drops the work under way, which is about an earlier text. @param {number} milliseconds */
  #schedule(milliseconds, isAskedToRun = false) {
    this.#cancel();
    this.#wasAskedToRun = isAskedToRun;
    this.activity = isAskedToRun ? "running" : "idle";
    this.#timer = window.setTimeout(() => this.#refresh(this.#work.signal), milliseconds);
    this.#tell("status");
  }

  /** @param {AbortSignal} signal */
  async #refresh(signal) {
    try {
      if (!this.catalog) {
        this.catalog = await fetchCatalog();
        this.#tell("catalog");
      }
      signal.throwIfAborted();
      if (!this.isAnalysisCurrent || this.failure) await this.#analyse(signal);
      if (this.#wasAskedToRun || (this.runsAsTyped && !this.isRunCurrent)) await this.#record(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.failure = error instanceof Refusal ? error.message : "The server does not answer. Is eml studio still running?";
      if (!(error instanceof Refusal)) this.#timer = window.setTimeout(() => this.retry(), kRetryMilliseconds);
    }
    this.activity = "idle";
    this.#tell("status");
  }

  /** @param {AbortSignal} signal */
  async #analyse(signal) {
    const program = this.draft;
    this.analysis = await analyse(program, false, signal);
    this.#analysed = program;
    this.failure = "";
    this.#tell("analysis");
  }

  /** @param {AbortSignal} signal */
  async #record(signal) {
    const program = this.draft;
    this.activity = "running";
    this.#tell("status");
    // Python that has no translation may still run.
    this.run = this.analysis?.ok || program.dialect === "python" ? await record(program, signal) : undefined;
    this.#ran = program;
    this.position = this.run?.recording.steps.length ?? 0;
    this.level = 0;
    this.#tell("run", "step");
    if (this.#wasAskedToRun) this.proceed(1, -1);
  }
}
