// CodeMirror, taught EML's notation, with diagnostics and the traced line shown in place.
import { button, element } from "./dom.js";

/** @import { Diagnostic, Dialect, Fix } from "./api.js" */

const kNotation = /^(=>|\^[-+*/%]|\^[0T](?![\w.])|\^|<M>|⟨M⟩|[?⇒∈Σ≥≤≠∧∨¬×−⊕`]|SUM(?=\())/;
const kPythonOperator = /^([-+*/%&|~!<>=]=?|\.\.\.)/;
const kMaxNotes = 20;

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

export class Editor {
  /** @type {{clear(): void}[]} */
  #marks = [];
  /** @type {CodeMirror.LineHandle | null} */
  #tracedLine = null;
  #tabLeaves = false;

  /**
   * @param {HTMLElement} parent
   * @param {boolean} readOnly
   */
  constructor(parent, readOnly) {
    this.view = CodeMirror(parent, {
      theme: "eml", lineNumbers: true, indentUnit: 4, matchBrackets: true, readOnly,
      extraKeys: {
        Esc: () => { this.#tabLeaves = true; },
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
  }

  /** @param {Dialect} dialect */
  setDialect(dialect) {
    this.view.setOption("mode", dialect);
    this.view.setOption("screenReaderLabel", `${dialect} ${this.view.isReadOnly() ? "translation" : "source"}`);
  }

  /** Keeps the scroll position. @param {string} text */
  show(text) {
    if (text === this.view.getValue()) return;
    const { left, top } = this.view.getScrollInfo();
    this.view.setValue(text);
    this.view.scrollTo(left, top);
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

  /** @param {Fix} fix */
  applyFix({ from, to, replacement }) {
    this.view.replaceRange(replacement, from, to);
    this.view.focus();
  }

  /** @param {Diagnostic[]} diagnostics */
  showDiagnostics(diagnostics) {
    this.view.operation(() => {
      for (const mark of this.#marks.splice(0)) mark.clear();
      diagnostics.forEach(({ code, severity, message, from, to, fix }, index) => {
        const isEmpty = from.line === to.line && from.ch === to.ch;
        const start = isEmpty ? { line: from.line, ch: Math.max(from.ch - 1, 0) } : from;
        this.#marks.push(this.view.markText(start, to, { className: `mark-${severity}` }));
        if (index >= kMaxNotes) return;
        const note = element("div", { class: `note ${severity}` }, `${code}: ${message}`);
        if (fix) note.append(button("Fix", () => this.applyFix(fix)));
        this.#marks.push(this.view.addLineWidget(Math.min(from.line, this.view.lastLine()), note));
      });
    });
  }

  /** @param {number | undefined} line From 1. */
  showTracedLine(line) {
    if (this.#tracedLine) this.view.removeLineClass(this.#tracedLine, "background", "traced-line");
    this.#tracedLine = null;
    if (!line || line > this.view.lineCount()) return;
    this.#tracedLine = this.view.addLineClass(line - 1, "background", "traced-line");
    this.view.scrollIntoView({ line: line - 1, ch: 0 }, 40);
  }
}
