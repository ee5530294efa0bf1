// The editor changes only what is asked.
import assert from "node:assert/strict";
import { test } from "node:test";

import { clipboard, enter, open, run, shows, textOf } from "./page.mjs";

test("translates both ways, and shows source and output as text", async (t) => {
  const page = await open(t);
  await run(page, '"<img src=x onerror=alert(1)>" => tag\ntag^0\n');
  await shows(page, "#output", "<img src=x");
  await shows(page, "#translation", "print(tag)");
  await shows(page, "#roundtrip-badge", "✓");
  assert.equal(await page.locator("main img").count(), 0);
  await page.click("#from-python");
  await shows(page, "#translation", "tag^0");
  await page.selectOption("#examples", { label: "Counting words" });
  await shows(page, "#output", "a     ####");
});

test("an outer else, elif or except stays where it was put", async (t) => {
  const page = await open(t);
  for (const [outer, inner, clause] of [["if a:", "if b:", "else:"], ["if a:", "if b:", "elif c:"], ["try:", "try:", "except E:"]]) {
    await enter(page, "");
    await page.keyboard.type(`${outer}\n${inner}\nf()\n`);
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Backspace");
    await page.keyboard.type(`${clause}\ng()`);
    assert.equal(await textOf(page), `${outer}\n    ${inner}\n        f()\n${clause}\n    g()`);
  }
});

test("a fix applies once, and only to the text that it was made for", async (t) => {
  const page = await open(t);
  await run(page, '"😀"^0\n3 => price\npric^0\n');
  await page.click("#tab-diagnostics");
  await page.dblclick("#diagnostics .fix");
  await shows(page, "#output", "😀\n3");
  assert.equal(await textOf(page), '"😀"^0\n3 => price\nprice^0\n');

  await run(page, "x = 5\n");
  await shows(page, "#compile-badge", "1 error");
  await page.evaluate(() => {
    document.querySelector("#source .CodeMirror").CodeMirror.replaceRange("# first\n", { line: 0, ch: 0 });
    for (const button of document.querySelectorAll(".fix")) button.click();
  });
  assert.equal(await textOf(page), "# first\nx = 5\n");
  await page.click("#source .note .fix:enabled");
  assert.equal(await textOf(page), "# first\n5 => x\n");
});

test("Copy gives the translation of what was just typed, or nothing", async (t) => {
  const page = await open(t);
  const typeAndCopy = (text) => page.evaluate((value) => {
    document.querySelector("#source .CodeMirror").CodeMirror.setValue(value);
    document.querySelector("#copy-translation").click();
  }, text);
  await typeAndCopy("7^0\n");
  await shows(page, "#copy-translation", "Copied");
  assert.equal(await clipboard(page), "print(7)\n");
  await typeAndCopy("7 +\n");
  await shows(page, "#notice", "has errors");
});

test("elseif becomes elif", async (t) => {
  const page = await open(t);
  await run(page, "2 => x\nif x = 1:\n    1^0\nelseif x = 2:\n    2^0\nelse:\n    3^0\n");
  assert.equal(await page.textContent("#compile-badge"), "1 error");
  await page.click("#source .note .fix");
  assert.match(await textOf(page), /\nelif x = 2:\n/);
  await shows(page, "#output", "2");
});
