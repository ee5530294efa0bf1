// The server's side of this is src/studio/workbench.cpp.

/**
 * @typedef {"eml" | "python"} Dialect
 * @typedef {{line: number, ch: number}} Place From 0, in UTF-16 units.
 * @typedef {{from: Place, to: Place, replacement: string}} Fix
 * @typedef {{code: string, severity: "error" | "warning", message: string, from: Place, to: Place, fix?: Fix}} Diagnostic
 * @typedef {{name: string, temperature: string, pure: boolean, astHash: string, sideEffects: string[],
 *   importance: {score: number, callFrequency: number, dependencyDepth: number, riskLevel: number}}} FunctionFacts
 * @typedef {{symbolsUsed: string[], declaredNames: string[], emlLines: number, pythonLines: number}} Metadata
 * @typedef {{ok: boolean, diagnostics: Diagnostic[], translation: string, roundtrip: {ok: boolean, message: string},
 *   functions: FunctionFacts[], ast: unknown, imports: string[], metadata: Metadata, engine: string}} Analysis
 *   Only the first two are there unless it is ok.
 * @typedef {{type: string, seq?: number, line?: number, name?: string, target?: string, value?: string, fn?: string,
 *   args?: string[], names?: string[], params?: string[], [field: string]: unknown}} TraceEvent
 * @typedef {{ending: "finished" | "failed" | "limit" | "python", output: string, errors: string, eventCount: number,
 *   events: TraceEvent[]}} Run
 * @typedef {{examples: {title: string, dialect: Dialect, source: string}[],
 *   symbols: {symbol: string, name: string, description: string}[]}} Catalog
 */

/**
 * @param {string} path
 * @param {object} [body]
 */
async function request(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @returns {Promise<Catalog>} */
export async function fetchCatalog() {
  return (await request("api/catalog")).json();
}

/**
 * @param {string} source
 * @param {Dialect} dialect
 * @returns {Promise<Analysis>}
 */
export async function analyse(source, dialect) {
  return (await request("api/analyse", { source, dialect })).json();
}

/**
 * Parses the trace piece by piece as it arrives, so that a long one never freezes the page.
 * @param {string} source
 * @param {Dialect} dialect
 * @returns {Promise<Run>}
 */
export async function run(source, dialect) {
  const body = /** @type {ReadableStream} */ ((await request("api/run", { source, dialect })).body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const records = [];
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) records.push(JSON.parse(line));
    await new Promise((resolve) => { setTimeout(resolve); });
  }
  return { ...records[0], events: records.slice(1) };
}
