import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client as NewClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as NewTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { abuses, eml } from "./support.mjs";

const client = new Client({ name: "test", version: "1" });
before(() => client.connect(new StdioClientTransport({ command: eml, args: ["mcp"] })));
after(() => client.close());

async function call(name, source, more = {}, caller = client) {
  const reply = await caller.callTool({ name, arguments: { source, ...more } });
  assert.equal(reply.isError, false);
  assert.deepEqual(JSON.parse(reply.content[0].text), reply.structuredContent);
  return reply.structuredContent;
}

test("offers the tools", async () => {
  assert.equal(client.getServerVersion().name, "eml");
  assert.deepEqual((await client.listTools()).tools.map(({ name }) => name),
    ["parse", "transpile_python", "transpile_eml", "interpret", "trace", "roundtrip", "health", "run_python", "check", "format"]);
  const { tool, input_hash: hash, result } = await call("health");
  assert.deepEqual([tool, hash, result.status, result.tools.length], ["eml.tools/health", "", "healthy", 9]);
});

test("wraps each answer in the envelope", async () => {
  const source = "Σ(i, i in [1:3]) => x\r\nx^0\n";
  const envelope = await call("transpile_python", source);
  assert.deepEqual(Object.keys(envelope), ["ok", "tool", "version", "input_hash", "result", "warnings", "errors", "trace_id"]);
  assert.equal(envelope.input_hash, `sha256:${createHash("sha256").update(source).digest("hex")}`);
  assert.match(envelope.trace_id, /^eml-trace-[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.deepEqual(envelope.result, {
    python: "x = sum(i for i in range(1, 4))\nprint(x)\n",
    imports: [],
    metadata: { symbolsUsed: ["Σ", "∈", "[:]", "=>", "^0"], declaredNames: ["x"], emlLines: 2, pythonLines: 2 },
  });
});

test("parses, compresses and round-trips", async () => {
  const parsed = await call("parse", "x^+1\ny^-1");
  assert.deepEqual([parsed.result.tokenCount, parsed.result.ast.body[0].type], [10, "Assignment"]);
  assert.equal(parsed.warnings[0].code, "W_AUG_UNDECLARED");
  assert.equal((await call("transpile_eml", "print(1)\n")).result.eml, "1^0\n");
  assert.deepEqual(Object.keys((await call("roundtrip", "1^0\n")).result.steps), ["python1", "eml2", "python2"]);
});

test("runs and traces", async () => {
  assert.deepEqual((await call("interpret", "1^0\n2^0\n")).result,
    { output: "1\n2\n", outputLines: ["1", "2"], unsupported: [], eventCount: 4 });
  const { ok, result, errors } = await call("trace", "1^0\n1 / 0\n");
  assert.deepEqual([ok, errors[0].code, errors[0].recoverable], [false, "ZeroDivisionError", false]);
  assert.deepEqual(result.summary,
    { total: 3, byType: { "eml:run:start": 1, "eml:output": 1, "eml:run:error": 1 }, anomalies: 1 });
  assert.deepEqual(JSON.parse(result.jsonl.trimEnd().split("\n").at(-1)), result.anomalies[0]);
});

test("reports what it cannot do", async () => {
  const broken = await call("transpile_python", "1^0\nx = 5\n");
  assert.deepEqual([broken.ok, broken.errors[0].code, broken.errors[0].position.line], [false, "E_PARSE", 2]);
  const deferred = await call("interpret", "import sqlite3\n");
  assert.deepEqual([deferred.ok, deferred.errors, deferred.result.unsupported], [false, [], ["module sqlite3"]]);
  assert.equal((await call("interpret", "open('notes.txt')\n")).errors[0].code, "PermissionError");
  for (const [source, code] of [
    ["😀".repeat(10001), "E_PAYLOAD_TOO_LARGE"], [`# ${"(".repeat(257)}`, "E_RESOURCE_LIMIT"],
    ["2^4097 => x", "E_RESOURCE_LIMIT"], ["[1:6000000] => x", "E_RESOURCE_LIMIT"],
  ]) {
    const { result, errors } = await call("interpret", source);
    assert.deepEqual([result, errors[0].code], [null, code]);
  }
  for (const request of [{ name: "nothing" }, { name: "parse", arguments: { source: 1 } }]) {
    const reply = await client.callTool(request);
    assert.deepEqual([reply.isError, reply.structuredContent], [true, undefined]);
    assert.match(reply.content[0].text, /-32602/);
  }
});

test("carries on after each breach", async () => {
  for (const [source, code] of abuses) {
    assert.match((await call("interpret", source)).errors[0].code, code);
    assert.equal((await call("interpret", "1^0\n")).result.output, "1\n");
  }
  assert.match((await call("interpret", '("\\n" * 10**6)^0\n')).errors[0].message, /larger than 9 MiB/);
  assert.equal((await call("trace", "0 => n\nwhile True:\n    n^+1\n")).errors[0].code, "E_RESOURCE_LIMIT");
});

test("carries on after malformed messages", () => {
  const lines = ["{oops", "[".repeat(100000), "7", '{"jsonrpc":"2.0","id":1,"method":"nothing"}',
    '{"jsonrpc":"2.0","method":"notifications/initialized"}', '{"jsonrpc":"2.0","id":"a","method":"ping"}'];
  const replies = spawnSync(eml, ["mcp"], { input: lines.join("\r\n"), encoding: "utf8" }).stdout.trim().split("\n");
  assert.deepEqual(replies.map((line) => JSON.parse(line)).map(({ id, error }) => [id, error?.code]),
    [[null, -32700], [null, -32700], [null, -32600], [1, -32601], ["a", undefined]]);
});

async function connect(context, other, Transport, ...flags) {
  await other.connect(new Transport({ command: eml, args: ["mcp", ...flags] }));
  context.after(() => other.close());
  return other;
}

test("runs Python", async () => {
  assert.deepEqual((await call("run_python", "import sys\nprint(5 ^ 3)\nsys.stderr.write('e')\n[input()]", { stdin: "é\n" })).result,
    { output: "6\n", errors: "e", status: 0, value: "['é']" });
  assert.equal((await call("run_python", "x = 2**5000")).result.value, null);
  assert.equal((await call("run_python", "raise SystemExit(3)")).result.status, 3);
  const { ok, result, errors } = await call("run_python", "print(1)\n1 / 0\n");
  assert.deepEqual([ok, result.output, result.status, errors[0].code], [false, "1\n", 1, "ZeroDivisionError"]);
  assert.match(result.errors, /line 2, in <module>\n {4}1 \/ 0/);
  assert.match((await call("run_python", "1 => x")).result.errors, /SyntaxError: invalid syntax/);
  assert.equal((await call("run_python", "import numpy")).errors[0].code, "E_UNSUPPORTED");
  assert.equal((await client.callTool({ name: "run_python", arguments: { source: "", stdin: 1 } })).isError, true);
});

test("checks and formats", async () => {
  const checked = await call("check", "missing^0\n");
  assert.deepEqual([checked.ok, checked.warnings[0].code, checked.result.engine], [true, "W_UNDEFINED_NAME", "native"]);
  assert.equal((await call("check", "x = 5\n")).errors[0].code, "E_PARSE");
  assert.equal((await call("check", "import sqlite3\nx = 5\n", { language: "python" })).result.engine, "python");
  assert.deepEqual((await call("format", "1+2=>x  # kept\n")).result, { eml: "1 + 2 => x  # kept\n", changed: true });
  assert.equal((await call("format", "SUM(i, i in [1:2])^0\n", { symbols: "unicode" })).result.eml[0], "Σ");
  assert.equal((await call("format", "(")).ok, false);
});

test("offers the guide", async () => {
  const [{ uri }] = (await client.listResources()).resources;
  assert.match((await client.readResource({ uri })).contents[0].text, /^# EML in one page/);
  await assert.rejects(client.readResource({ uri: "eml://nothing" }), { code: -32002 });
});

test("takes limits and files", async (context) => {
  const file = fileURLToPath(import.meta.url);
  const limited = await connect(context, new Client({ name: "test", version: "1" }), StdioClientTransport,
    "--max-steps=50", "--memory=32", "--max-output=4000", "--timeout=30", "--file", file);
  const run = (source) => call("run_python", source, {}, limited);
  assert.equal((await run(`len(open(${JSON.stringify(file)}, "rb").read())`)).result.value, `${readFileSync(file).length}`);
  assert.equal((await run("for i in range(99): pass")).errors[0].code, "StepLimitExceeded");
  assert.equal((await run("b'x' * (64 << 20)")).errors[0].code, "MemoryError");
  assert.equal((await run("print('x' * 5000)")).result.output.length, 4000);
  assert.deepEqual((await call("health", "", {}, limited)).result.limits.readable_files, [file]);
});

test("answers a ping and a cancellation during a run", { timeout: 60000 }, async (context) => {
  const patient = await connect(context, new Client({ name: "test", version: "1" }), StdioClientTransport, "--timeout=600");
  const controller = new AbortController();
  const endless = patient.callTool({ name: "run_python", arguments: { source: "while True: pass" } }, undefined,
    { signal: controller.signal });
  await patient.ping();
  controller.abort();
  await assert.rejects(endless);
  assert.equal((await call("run_python", "1 + 1", {}, patient)).result.value, "2");
});

for (const [mode, revision] of [[{ pin: "2026-07-28" }, "2026-07-28"], ["auto", "2026-07-28"], ["legacy", "2025-11-25"]]) {
  test(`speaks ${revision} to the newest client, in mode ${JSON.stringify(mode)}`, { timeout: 60000 }, async (context) => {
    const newest = await connect(context, new NewClient({ name: "test", version: "1" }, { versionNegotiation: { mode } }),
      NewTransport, "--timeout=600");
    assert.deepEqual([newest.getNegotiatedProtocolVersion(), newest.getServerVersion().name], [revision, "eml"]);
    assert.equal((await newest.listTools()).tools.length, 10);
    const [{ uri }] = (await newest.listResources()).resources;
    assert.equal((await newest.readResource({ uri })).contents[0].mimeType, "text/markdown");
    assert.deepEqual((await newest.listResourceTemplates()).resourceTemplates, []);
    await assert.rejects(newest.callTool({ name: "run_python", arguments: { source: "while True: pass" } }, { timeout: 100 }));
    assert.equal((await call("run_python", "5 ^ 3", {}, newest)).result.value, "6");
  });
}
