// The server's side of this is src/tools/studio/workbench.cpp.
import { Recording } from "./recording.js";

/**
 * @typedef {"eml" | "python"} Dialect
 * @typedef {{source: string, dialect: Dialect, input: string}} Program
 * @typedef {{line: number, ch: number}} Place From 0, in UTF-16 units.
 * @typedef {{from: Place, to: Place, replacement: string}} Fix
 * @typedef {{code: string, severity: "error" | "warning", message: string, from: Place, to: Place, fix?: Fix}} Diagnostic
 * @typedef {{name: string, temperature: string, pure: boolean, astHash: string, sideEffects: string[],
 *   importance: {score: number, callFrequency: number, dependencyDepth: number, riskLevel: number}}} FunctionFacts
 * @typedef {{symbolsUsed: string[], declaredNames: string[], emlLines: number, pythonLines: number}} Metadata
 * @typedef {{ok: boolean, diagnostics: Diagnostic[], translation: string, roundtrip: {ok: boolean, message: string},
 *   functions: FunctionFacts[], ast?: unknown, imports: string[], metadata: Metadata, engine: string}} Analysis
 *   Only the first two are there unless it is ok.
 * @typedef {{ending: "finished" | "failed" | "limit" | "python", output: string, errors: string}} Outcome
 * @typedef {Outcome & {recording: Recording, lines: string[]}} Run With the lines of the program that ran.
 * @typedef {{type: string, seq?: number, line?: number, [field: string]: any}} TraceEvent
 * @typedef {{examples: {title: string, dialect: Dialect, source: string}[],
 *   symbols: {symbol: string, name: string, description: string}[]}} Catalog
 */

const kAnswerMilliseconds = 10_000;
// Longer than the sandbox lets a program run.
const kRunMilliseconds = 25_000;
// About 5 ms of parsing.
const kPieceLength = 100_000;

/** The server answered, and asking again would get the same answer. */
export class Refusal extends Error {}

/**
 * @param {string} path
 * @param {object | undefined} body
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
async function request(path, body, milliseconds, signal) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), milliseconds);
  signal?.addEventListener("abort", () => patience.abort());
  try {
    const response = await fetch(path, { signal: patience.signal, ...body && { method: "POST", body: JSON.stringify(body) } });
    const text = await response.text();
    if (!response.ok) throw new Refusal(text);
    return text;
  } finally {
    clearTimeout(timer);
  }
}

/** Unlike a timer, this is not slowed in a hidden tab. */
function letOthersRun() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Parses what follows the first line piece by piece, so that a long run never freezes the page. Returns the first.
 * @param {string} path
 * @param {Program} program
 * @param {(record: any) => void} take
 * @param {AbortSignal} signal
 */
async function requestLines(path, { source, dialect, input }, take, signal) {
  const text = await request(path, { source, dialect, input }, kRunMilliseconds, signal);
  const firstEnd = text.indexOf("\n");
  for (let start = firstEnd + 1; start < text.length;) {
    const end = text.indexOf("\n", start + kPieceLength) + 1 || text.length;
    JSON.parse(`[${text.slice(start, end - 1).replaceAll("\n", ",")}]`).forEach(take);
    start = end;
    await letOthersRun();
    signal.throwIfAborted();
  }
  return JSON.parse(text.slice(0, firstEnd));
}

/** @returns {Promise<Catalog>} */
export async function fetchCatalog() {
  return JSON.parse(await request("api/catalog", undefined, kAnswerMilliseconds));
}

/**
 * @param {Program} program
 * @param {boolean} withTree
 * @param {AbortSignal} [signal]
 * @returns {Promise<Analysis>}
 */
export async function analyse({ source, dialect }, withTree, signal) {
  return JSON.parse(await request("api/analyse", { source, dialect, withoutTree: !withTree }, kAnswerMilliseconds, signal));
}

/**
 * @param {Program} program
 * @param {AbortSignal} signal Also stops the program.
 * @returns {Promise<Run>}
 */
export async function record(program, signal) {
  const recording = new Recording();
  const outcome = await requestLines("api/record", program, (line) => recording.add(line), signal);
  return { ...outcome, recording, lines: program.source.split("\n") };
}

/**
 * Runs the program for its eml-trace-v1 events. `eventCount` includes those that were not kept.
 * @param {Program} program
 * @param {AbortSignal} signal
 * @returns {Promise<{events: TraceEvent[], eventCount: number}>}
 */
export async function trace(program, signal) {
  /** @type {TraceEvent[]} */
  const events = [];
  const { eventCount } = await requestLines("api/run", program, (event) => event.seq && events.push(event), signal);
  return { events, eventCount };
}
