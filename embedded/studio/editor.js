// CodeMirror, taught EML's notation, with diagnostics, breakpoints and the current step shown in place.
import { button, element } from "./dom.js";

/** @import { Diagnostic, Dialect, Fix, Place } from "./api.js" */

const kNotation = /^(=>|\^[-+*/%]|\^[0T](?![\w.])|\^|<M>|⟨M⟩|[?⇒∈Σ≥≤≠∧∨¬×−⊕`]|SUM(?=\())/;
const kPythonOperator = /^([-+*/%&|~!<>=]=?|\.\.\.)/;
const kMaxNotes = 20;
const kIndent = 4;

CodeMirror.defineMode("eml", (config) => {
  const python = CodeMirror.getMode(config, /** @type {any} */ ({
    name: "python", singleOperators: kNotation, operators: kPythonOperator, extra_keywords: ["xor"],
  }));
  return {
    ...python,
    token(stream, state) {
      const style = python.token(stream, state);
      return /string|comment/.test(style ?? "") || !kNotation.test(stream.current()) ? style : "notation";
    },
  };
});

/** Backspace within a line's indentation takes a whole level. @param {CodeMirror.Editor} view */
function deleteIndent(view) {
  const { line, ch } = view.getCursor();
  if (view.isReadOnly() || view.somethingSelected() || !/^ +$/.test(view.getLine(line).slice(0, ch))) return CodeMirror.Pass;
  return view.replaceRange("", { line, ch: ch - (ch % kIndent || kIndent) }, { line, ch });
}

export class Editor {
  /** How to undo each group of marks. @type {Map<string, (() => void)[]>} */
  #marks = new Map();
  /** @type {CodeMirror.LineHandle[]} */
  #breakpoints = [];
  #tabLeaves = false;

  /**
   * @param {HTMLElement} parent
   * @param {boolean} readOnly
   */
  constructor(parent, readOnly) {
    this.view = CodeMirror(parent, {
      theme: "eml", lineNumbers: true, indentUnit: kIndent, matchBrackets: true, readOnly,
      // Only the writer knows which block an `else` belongs to.
      electricChars: false,
      extraKeys: {
        Esc: () => { this.#tabLeaves = true; },
        Backspace: deleteIndent,
        Tab: "indentMore",
        "Shift-Tab": "indentLess",
        "Ctrl-/": "toggleComment",
        "Cmd-/": "toggleComment",
      },
    });
    this.view.on("keydown", (_, event) => {
      if (event.key === "Tab" && (readOnly || this.#tabLeaves)) Object.assign(event, { codemirrorIgnore: true });
    });
    this.view.on("blur", () => { this.#tabLeaves = false; });
    this.view.on("change", () => { this.#tabLeaves = false; });
    new ResizeObserver(() => this.view.refresh()).observe(parent);
  }

  /** Starts afresh, with nothing to undo. @param {string} text @param {Dialect} dialect */
  load(text, dialect) {
    for (const group of this.#marks.keys()) this.#replaceMarks(group, () => []);
    this.view.swapDoc(CodeMirror.Doc(text, dialect));
    this.view.setOption("screenReaderLabel", `${dialect} ${this.view.isReadOnly() ? "translation" : "source"}`);
  }

  /** Replaces only the part that differs, which keeps the scroll position. @param {string} text */
  show(text) {
    const old = this.view.getValue();
    const most = Math.min(old.length, text.length);
    let [start, tail] = [0, 0];
    while (start < most && old[start] === text[start]) start += 1;
    while (tail < most - start && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
    const [from, to] = [start, old.length - tail].map((index) => this.view.posFromIndex(index));
    this.view.replaceRange(text.slice(start, text.length - tail), from, to);
    this.view.clearHistory();
  }

  /** Inserts at the cursor, and selects the part of `text` between « and ». @param {string} text */
  insert(text) {
    const indent = /^ */.exec(this.view.getLine(this.view.getCursor().line))?.[0] ?? "";
    const [before, chosen = "", after = ""] = text.replaceAll("\n", `\n${indent}`).split(/[«»]/);
    const start = this.view.indexFromPos(this.view.getCursor("from")) + before.length;
    this.view.replaceSelection(before + chosen + after);
    this.view.setSelection(this.view.posFromIndex(start), this.view.posFromIndex(start + chosen.length));
    this.view.focus();
  }

  /** @param {Diagnostic} diagnostic */
  goTo({ from, to }) {
    this.view.setSelection(from, to);
    this.view.focus();
  }

  /**
   * A button that applies a fix, if the text is still the one that it was made for.
   * @param {Fix} fix
   * @param {string} text
   */
  fixButton({ from, to, replacement }, text) {
    const node = button("Fix", (event) => {
      // The second click of a pair may land on the button of the next fix.
      if (event.detail > 1 || this.view.getValue() !== text) return;
      this.view.replaceRange(replacement, from, to);
      this.view.focus();
    });
    node.classList.add("fix");
    return node;
  }

  /** @param {Diagnostic[]} diagnostics Of the present text. */
  showDiagnostics(diagnostics) {
    const text = this.view.getValue();
    this.#replaceMarks("diagnostics", () => diagnostics.flatMap(({ code, severity, message, from, to, fix }, index) => {
      const isEmpty = from.line === to.line && from.ch === to.ch;
      const mark = this.#markText(isEmpty ? { line: from.line, ch: Math.max(from.ch - 1, 0) } : from, to, `mark-${severity}`);
      if (index >= kMaxNotes) return [mark];
      return [mark, this.#addNote(from.line, severity, `${code}: ${message}`, ...fix ? [this.fixButton(fix, text)] : [])];
    }));
  }

  /** Marks the line that raised, or none. @param {number} line From 1. @param {(Node | string)[]} note */
  showException(line, ...note) {
    this.#replaceMarks("exception", () => (line ? [this.#markLine(line, "failed-line"), this.#addNote(line - 1, "error", ...note)] : []));
  }

  /**
   * @param {number} line From 1, or 0 for none.
   * @param {number[]} [span] A call's line, column, last line and end column. Columns count UTF-8 bytes.
   */
  showStep(line, isRaising = false, span = undefined) {
    this.#replaceMarks("step", () => [
      ...line ? [this.#markLine(line, isRaising ? "traced-line raising" : "traced-line")] : [],
      ...span?.[0] ? [this.#markText(this.#placeOf(span[0], span[1]), this.#placeOf(span[2], span[3]), "call-site")] : [],
    ]);
    if (!line) return;
    // Unlike scrollIntoView, this leaves the page itself where it is.
    const { top, clientHeight } = this.view.getScrollInfo();
    const height = this.view.heightAtLine(line - 1, "local");
    if (height < top || height + 2 * this.view.defaultTextHeight() > top + clientHeight) this.view.scrollTo(null, height - clientHeight / 2);
  }

  /** From 1. They move with their lines as the text changes. */
  get breakpoints() {
    return this.#breakpoints.map((handle) => (this.view.getLineNumber(handle) ?? -1) + 1).filter(Boolean);
  }

  set breakpoints(lines) {
    for (const handle of this.#breakpoints) this.view.removeLineClass(handle, "gutter", "breakpoint");
    this.#breakpoints = lines.filter((line) => line >= 1 && line <= this.view.lineCount())
      .map((line) => this.view.addLineClass(line - 1, "gutter", "breakpoint"));
  }

  /** @param {string} group @param {() => (() => void)[]} make */
  #replaceMarks(group, make) {
    this.view.operation(() => {
      for (const clear of this.#marks.get(group) ?? []) clear();
      this.#marks.set(group, make());
    });
  }

  /** @param {number} line From 1. @param {string} className */
  #markLine(line, className) {
    const handle = this.view.addLineClass(Math.min(line, this.view.lineCount()) - 1, "background", className);
    return () => className.split(" ").forEach((name) => this.view.removeLineClass(handle, "background", name));
  }

  /** @param {Place} from @param {Place} to @param {string} className */
  #markText(from, to, className) {
    const mark = this.view.markText(from, to, { className });
    return () => mark.clear();
  }

  /** @param {number} line From 0. @param {string} severity @param {(Node | string)[]} parts */
  #addNote(line, severity, ...parts) {
    const note = this.view.addLineWidget(Math.min(line, this.view.lastLine()), element("div", { class: `note ${severity}` }, ...parts));
    return () => note.clear();
  }

  /** @param {number} line From 1. @param {number} bytes */
  #placeOf(line, bytes) {
    const start = new TextEncoder().encode(this.view.getLine(line - 1) ?? "").subarray(0, bytes);
    return { line: line - 1, ch: new TextDecoder().decode(start).length };
  }
}
