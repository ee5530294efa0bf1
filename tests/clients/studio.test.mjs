import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

import { abuses, eml } from "./support.mjs";

let server, address, browser;

before(async () => {
  server = spawn(eml, ["studio", "--port=0"], { stdio: ["ignore", "pipe", "inherit"] });
  address = new URL(/http:\S+/.exec(await once(server.stdout, "data"))[0]);
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  server.kill("SIGINT");
  assert.deepEqual(await once(server, "exit"), [0, null]);
});

/** Unlike fetch, this can set Host. */
async function send(path, { body, ...options } = {}) {
  const outgoing = request(new URL(path, address), { method: body === undefined ? "GET" : "POST", ...options });
  const [response] = await once(outgoing.end(body), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, json: () => JSON.parse(text) };
}

const interpret = async (source) => (await send("/ai/tools/interpret/", { body: JSON.stringify({ source }) })).json();

/** Opens the page, and fails the test on any script error or request to another server. */
async function open(context, options) {
  const page = await browser.newPage(options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (sent) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(sent.url()) || problems.push(sent.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(address.href);
  await shows(page, "#run-badge", "Finished");
  return page;
}

const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const enter = (page, text) => page.evaluate((value) => document.querySelector("#source .CodeMirror").CodeMirror.setValue(value), text);

test("the tool routes", async () => {
  const health = await send("/ai/tools/health");
  assert.deepEqual([health.json().ok, health.json().status], [true, "healthy"]);
  assert.equal(health.headers["access-control-allow-origin"], undefined);
  assert.equal(Object.keys((await send("/ai/tools/openapi.json")).json().paths).length, 7);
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

test("carries on after each breach, an idle connection and nonsense", async () => {
  const idle = connect(address.port, address.hostname);
  const nonsense = connect(address.port, address.hostname).end("\0\x01 nonsense\r\n\r\n");
  assert.match(String(await once(nonsense, "data")), /^HTTP\/1.1 400/);
  for (const [source, code] of abuses) {
    assert.match((await interpret(source)).errors[0].code, code);
    assert.equal((await interpret("1^0\n")).result.output, "1\n");
  }
  idle.destroy();
});

test("translates both ways, and shows source and output as text", async (context) => {
  const page = await open(context);
  await enter(page, '"<img src=x onerror=alert(1)>" => tag\ntag^0\n');
  await shows(page, "#output", "<img src=x");
  await shows(page, "#translation", "print(tag)");
  await shows(page, "#roundtrip-badge", "✓");
  assert.equal(await page.locator("main img").count(), 0);
  await page.click("#from-python");
  await shows(page, "#translation", "tag^0");
  await page.selectOption("#examples", { label: "Counting words" });
  await shows(page, "#output", "a     ####");
});

test("shows a diagnostic in place, and applies its fix", async (context) => {
  const page = await open(context);
  await enter(page, '"😀"^0\nx = 5\nx^0\n');
  await shows(page, "#source .note", "E_PARSE");
  await shows(page, "#compile-badge", "1 error");
  await page.click("#source .note button");
  await shows(page, "#output", "😀\n5");
});

test("steps through calls by keyboard", async (context) => {
  const page = await open(context);
  await enter(page, "def add(a, b):\n    a + b => c\n    return c\nfor i in [7:8]:\n    add(i, 2) => last\n");
  await shows(page, "#position-text", "1 of 11");
  await page.locator("#source textarea").press("Escape");
  for (let i = 0; i < 20 && !await page.locator("#events:focus").count(); i += 1) await page.keyboard.press("Tab");
  for (let i = 0; i < 3; i += 1) await page.keyboard.press("ArrowDown");
  assert.deepEqual(await page.locator("#stack li").allTextContents(), ["addline 2", "<module>last seen at line 4"]);
  assert.deepEqual(await page.locator("#variables dl").allTextContents(), ["a7b2c9", "i7"]);
  assert.match(await page.locator("#source div:has(> .traced-line)").textContent(), /a \+ b => c/);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await page.locator("#variables dl").allTextContents(), ["i7last9"]);
});

test("keeps few rows for 100,000 events", async (context) => {
  const page = await open(context);
  await enter(page, "0 => n\nwhile n < 100000:\n    n^+1\n");
  await shows(page, "#position-text", "of 100,003");
  await page.locator("#events").press("End");
  await shows(page, "#variables", "n100000");
  assert.ok(await page.locator(".event").count() < 50);
});

test("the palette, the other views and the dark theme", async (context) => {
  const page = await open(context, { colorScheme: "dark" });
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  await page.getByRole("tab", { name: "Functions" }).click();
  await page.getByRole("button", { name: "Crystallize" }).click();
  await shows(page, "#functions", "cached");
  assert.equal(JSON.parse(await page.evaluate(() => localStorage.getItem("eml.crystal.v1"))).version, 1);
  await page.getByRole("tab", { name: "Functions" }).press("ArrowRight");
  await shows(page, "#ast", '"type": "FunctionDef"');
  await enter(page, "");
  await page.keyboard.press("Control+Space");
  await page.keyboard.type("sum over an inclusive");
  await page.keyboard.press("Enter");
  await page.keyboard.type("i");
  await shows(page, "#translation", "sum(i for i in range(1, 11))");
});
