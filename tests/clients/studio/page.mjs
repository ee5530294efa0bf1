// The server and the browser that the studio's tests share, and ways to work the page.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { eml } from "../support.mjs";

/** Empty if it is not on PATH. */
export const pathOf = (program) => spawnSync("which", [program], { encoding: "utf8" }).stdout.trim();

export async function serve(port = 0) {
  const child = spawn(eml, ["studio", `--port=${port}`], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill("SIGCONT");
    child.kill("SIGINT");
    assert.deepEqual(await ended, [0, null]);
  };
  return { child, stop, address: new URL(/http:\S+/.exec(await once(child.stdout, "data"))[0]) };
}

export const server = await serve();
export const { address } = server;
let launching;

after(async () => {
  await (await launching)?.close();
  await server.stop();
});

/** A browser profile of its own. The test fails on any script error, or request to another server. */
export async function newProfile(t, options) {
  launching ??= chromium.launch({ executablePath: process.env.CHROMIUM ?? pathOf("chromium"), args: ["--disable-quic"] });
  const profile = await (await launching).newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const problems = [];
  profile.on("weberror", (error) => problems.push(error.error().stack));
  profile.on("console", (message) => message.type() === "error" && !message.text().includes("net::ERR_") && problems.push(message.text()));
  profile.on("request", (sent) => /^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(sent.url()) || problems.push(sent.url()));
  t.after(async () => {
    await profile.close();
    assert.deepEqual(problems, []);
  });
  return profile;
}

export async function newTab(profile, where = address) {
  const page = await profile.newPage();
  await page.goto(String(where));
  await settled(page);
  return page;
}

export const open = async (t, options) => newTab(await newProfile(t, options));

export const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
export const settled = (page) => page.locator("#steps:not(.stale):has(#position-text:not(:empty))").waitFor({ state: "attached" });
export const textOf = (page, id = "source") => page.evaluate((at) => document.querySelector(`#${at} .CodeMirror`).CodeMirror.getValue(), id);
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
export const draftNames = (page) => page.locator("#drafts option").allTextContents();

/** Replaces the text, and leaves the cursor at its end. */
export const enter = (page, text) => page.evaluate((value) => {
  const view = document.querySelector("#source .CodeMirror").CodeMirror;
  view.setValue(value);
  view.execCommand("goDocEnd");
  view.focus();
}, text);

export async function run(page, text) {
  await enter(page, text);
  await settled(page);
}

export async function runPython(page, text) {
  await page.setInputFiles("#file-chooser", { name: "program.py", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.waitForFunction((wanted) => document.querySelector("#source .CodeMirror").CodeMirror.getValue() === wanted, text);
  await settled(page);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.locator("#step-list").press(key);
}

export const toggleBreakpoint = (page, line) => page.locator("#source .CodeMirror-code .CodeMirror-linenumber").getByText(String(line), { exact: true }).click();

/** Each row in sight as "name = value", with any tag, and a star if it is marked as changed. */
export const variables = (page) => page.locator("#variables .variable").evaluateAll((rows) => rows.map((row) => {
  const part = (name) => row.querySelector(name)?.textContent ?? "";
  return `${part(".name")} = ${part(".value")} ${part(".identity")}`.trim() + (row.matches(".changed") ? " *" : "");
}));

/** The chosen step's row. */
export const currentStep = (page) => page.locator("#step-list [aria-selected=true] > *").evaluateAll(
  (cells) => cells.map((cell) => cell.textContent.trim()).filter(Boolean).join(" | "));

export const markedLine = (page, mark) => page.locator(`#source div:has(> .${mark}) .CodeMirror-line`).textContent();
