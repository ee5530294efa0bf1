import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { after, before, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { abuses, eml } from "./support.mjs";

const client = new Client({ name: "test", version: "1" });
before(() => client.connect(new StdioClientTransport({ command: eml, args: ["mcp"] })));
after(() => client.close());

async function call(name, source) {
  const reply = await client.callTool({ name, arguments: { source } });
  assert.equal(reply.isError, false);
  assert.deepEqual(JSON.parse(reply.content[0].text), reply.structuredContent);
  return reply.structuredContent;
}

test("offers the seven tools", async () => {
  assert.equal(client.getServerVersion().name, "eml");
  assert.deepEqual((await client.listTools()).tools.map(({ name }) => name),
    ["parse", "transpile_python", "transpile_eml", "interpret", "trace", "roundtrip", "health"]);
  const { tool, input_hash: hash, result } = await call("health");
  assert.deepEqual([tool, hash, result.status, result.tools.length], ["eml.tools/health", "", "healthy", 6]);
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
  const deferred = await call("interpret", "import subprocess\n");
  assert.deepEqual([deferred.ok, deferred.errors, deferred.result.unsupported], [false, [], ["module subprocess"]]);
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
