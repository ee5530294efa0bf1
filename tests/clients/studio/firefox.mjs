// The main paths once more, in Firefox. Playwright needs a patched build of it, and Puppeteer does not.
import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { address, clipboard, enter, pathOf, textOf } from "./page.mjs";

const executablePath = process.env.FIREFOX ?? pathOf("firefox-esr");

test("Firefox edits, fixes, steps, shares and keeps drafts", { skip: !executablePath && "firefox-esr is not installed" }, async (t) => {
  const browser = await puppeteer.launch({
    browser: "firefox", executablePath, timeout: 120_000, defaultViewport: { width: 1280, height: 720 },
    extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  const shows = (selector, text) => page.waitForFunction(
    (where, wanted) => document.querySelector(where)?.textContent.includes(wanted), { polling: 50 }, selector, text);
  const texts = (selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
  await page.goto(address.href);
  await shows("#output", "squares: 385");

  await enter(page, "");
  await page.keyboard.type("x = 0\nif x:\nif 0:\n1^0\n");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("else:\n(6 * 7)^0");
  assert.equal(await textOf(page), "x = 0\nif x:\n    if 0:\n        1^0\nelse:\n    (6 * 7)^0");
  await page.waitForFunction(() => document.querySelector("#source .fix:enabled"), { polling: 50 });
  await page.click("#source .fix");
  await shows("#output", "42");

  await page.type("#input", "typed");
  await enter(page, "def add(xs):\n    xs.append(input())\n[] => items\nadd(items)\nitems^0\n");
  await page.click("#copy-translation");
  await shows("#copy-translation", "Copied");
  assert.match(await clipboard(page), /print\(items\)/);
  await shows("#output", "['typed']");
  await (await page.$$("#source .CodeMirror-code .CodeMirror-linenumber"))[1].click();
  for (const button of ["#step-first", "#continue", "#step"]) await page.click(button);
  assert.deepEqual(await texts("#stack li"), ["add(xs=[])line 2", "<module>line 4"]);
  assert.deepEqual(await texts("#variables .changed"), ["xs['typed']#1↶", "items['typed']#1↶"]);
  assert.deepEqual(await texts("#output"), [""]);

  await page.click("#copy-link");
  await shows("#copy-link", "Copied");
  await page.evaluate((link) => { location.href = link; }, await clipboard(page));
  await shows("#drafts", "(2)");
  await page.select("#examples", await page.$eval("#examples [label=Python] option:last-child", (option) => option.value));
  await page.reload();
  await shows("#output", "a     ####");
  assert.deepEqual(await texts("#drafts option"), ["Counting words · Python", "A tour of the notation (2) · EML", "A tour of the notation · EML"]);
  assert.deepEqual(problems, []);
});
