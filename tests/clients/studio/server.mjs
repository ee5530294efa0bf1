import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";

import { abuses } from "../support.mjs";
import { address } from "./page.mjs";

/** Unlike fetch, this can set Host. */
async function send(path, { body, ...options } = {}) {
  const outgoing = request(new URL(path, address), { method: body === undefined ? "GET" : "POST", ...options });
  const [response] = await once(outgoing.end(body), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, text, json: () => JSON.parse(text) };
}

const interpret = async (source) => (await send("/ai/tools/interpret/", { body: JSON.stringify({ source }) })).json();

test("the tool routes", async () => {
  const health = await send("/ai/tools/health");
  assert.deepEqual([health.json().ok, health.json().status], [true, "healthy"]);
  assert.equal(health.headers["access-control-allow-origin"], undefined);
  assert.equal(Object.keys((await send("/ai/tools/openapi.json")).json().paths).length, 10);
  for (const [options, status, code] of [
    [{}, 405, "E_METHOD_NOT_ALLOWED"], [{ body: "{oops" }, 400, "E_BAD_REQUEST"],
    [{ body: JSON.stringify({ source: "x".repeat(20001) }) }, 413, "E_PAYLOAD_TOO_LARGE"],
    [{ body: "x".repeat(3 << 20) }, 413, "E_PAYLOAD_TOO_LARGE"],
  ]) {
    const reply = await send("/ai/tools/transpile-python", options);
    assert.deepEqual([reply.status, reply.json().errors[0].code, reply.json().input_hash], [status, code, ""]);
  }
  assert.equal((await send("/ai/tools/parse", { method: "OPTIONS" })).status, 204);
  assert.equal((await send("/nothing.js")).status, 404);
});

test("refuses a foreign Host or Origin", async () => {
  for (const headers of [{ host: "elsewhere.test" }, { host: "localhost.elsewhere.test:80" },
    { origin: "http://elsewhere.test" }, { origin: "null" }, { origin: "http://127.0.0.1:1" }]) {
    assert.equal((await send("/", { headers })).status, 403);
  }
  assert.equal((await send("/", { headers: { origin: address.origin } })).status, 200);
});

test("carries on after each breach, idle and half-spoken connections, and nonsense", async () => {
  const idle = Array.from({ length: 300 }, () => connect(address.port, address.hostname).on("error", () => {}));
  await Promise.all(idle.map((socket) => once(socket, "connect")));
  for (const socket of idle.slice(-100)) socket.write("GET / HT");
  const nonsense = connect(address.port, address.hostname).end("\0\x01 nonsense\r\n\r\n");
  assert.match(String(await once(nonsense, "data")), /^HTTP\/1.1 400/);
  for (const [source, code] of abuses) {
    assert.match((await interpret(source)).errors[0].code, code);
    assert.equal((await interpret("1^0\n")).result.output, "1\n");
  }
  for (const socket of idle) socket.destroy();
});

test("the routes of release 0.1's page answer as they did", async () => {
  const body = JSON.stringify({ source: "1 => x\nx^0\n", dialect: "eml" });
  const [head, ...events] = (await send("/api/run", { body })).text.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(head, { ending: "finished", output: "1\n", errors: "", eventCount: 4 });
  assert.deepEqual(events.map(({ type }) => type), ["eml:run:start", "eml:assign", "eml:output", "eml:run:done"]);
  assert.equal((await send("/api/analyse", { body })).json().ast.type, "Program");
});
