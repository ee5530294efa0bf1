// Work is never lost.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { address, clipboard, draftNames, enter, newProfile, newTab, open, run, serve, settled, shows, textOf } from "./page.mjs";

const storedSources = (page) => page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("eml.drafts."))
  .map((key) => JSON.parse(localStorage.getItem(key)).source).sort());

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(([fileName, content]) => {
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(content)], fileName));
    return data;
  }, [name, [...bytes]]);
  await page.dispatchEvent("#source .CodeMirror-scroll", "drop", { dataTransfer });
}

async function saved(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return [file.suggestedFilename(), await readFile(await file.path(), "utf8")];
}

test("drafts are named, an example opens as a new one, and a deletion can be undone", async (t) => {
  const page = await open(t);
  await page.fill("#draft-name", "Mine");
  await enter(page, '"my work"^0\n');
  await page.selectOption("#examples", { label: "Classes and exceptions" });
  await page.reload();
  await settled(page);
  assert.deepEqual(await draftNames(page), ["Classes and exceptions · EML", "Mine · EML"]);
  await page.selectOption("#drafts", { label: "Mine · EML" });
  await shows(page, "#output", "my work");
  await page.locator("#source textarea").press("Control+z");
  assert.equal(await textOf(page), '"my work"^0\n');
  await page.click("#delete");
  assert.deepEqual(await draftNames(page), ["Classes and exceptions · EML"]);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.equal(await textOf(page), '"my work"^0\n');
});

test("typing is saved while the server is stopped, and results are not passed off as current", async (t) => {
  let own = await serve();
  t.after(() => own.stop());
  const page = await newTab(await newProfile(t), own.address);
  await own.stop();
  await enter(page, "");
  await page.keyboard.type("6 * 7 => n");
  await shows(page, "#failure", "does not answer");
  assert.equal(await page.textContent("#run-badge"), "Out of date");
  assert.equal(await page.locator("#translation.stale, #console.stale, #steps.stale").count(), 3);
  own = await serve(own.address.port);
  await shows(page, "#variables", "n42");
  await page.reload();
  await settled(page);
  assert.equal(await textOf(page), "6 * 7 => n");
});

test("two tabs that edit one draft both keep their work", async (t) => {
  const profile = await newProfile(t);
  const [first, second] = [await newTab(profile), await newTab(profile)];
  await run(first, '"first"^0');
  await run(second, '"second"^0');
  await shows(second, "#notice", "Another tab changed");
  assert.deepEqual(await storedSources(second), ['"first"^0', '"second"^0']);
  for (const page of [first, second]) await page.reload().then(() => settled(page));
  assert.deepEqual([await textOf(first), await textOf(second)], ['"first"^0', '"second"^0']);

  // A write by a tab that had not yet heard of the first tab's.
  await run(first, '"third"^0');
  await second.evaluate((id) => localStorage.setItem(`eml.drafts.${id}`, '{"source": "4", "revision": "b", "base": "a"}'), await first.inputValue("#drafts"));
  await shows(first, "#notice", "Another tab changed");
  assert.deepEqual(await storedSources(first), ['"second"^0', '"third"^0', "4"]);
});

test("two tabs that crystallize both keep their functions", async (t) => {
  const profile = await newProfile(t);
  const pages = [await newTab(profile), await newTab(profile)];
  for (const [index, page] of pages.entries()) {
    await run(page, `@cold\ndef f(n):\n    return n + ${index}\n`);
    await page.click("#tab-functions");
  }
  await pages[0].getByRole("button", { name: "Crystallize" }).click();
  await shows(pages[1], "#functions", "1 function in");
  await pages[1].getByRole("button", { name: "Crystallize" }).click();
  for (const page of pages) await shows(page, "#functions", /cached.*2 functions in/);
});

test("a dropped or chosen file opens as a draft, and one that is no text is refused", async (t) => {
  const page = await open(t);
  const before = await textOf(page);
  await drop(page, "windows.py", Buffer.from("\ufeffx = 2\r\nprint(x ^ 1)"));
  await shows(page, "#output", /^3\s*$/);
  assert.equal(await textOf(page), "x = 2\nprint(x ^ 1)");
  await drop(page, "picture.png", [0x89, 0x50, 0, 0xff]);
  await shows(page, "#notice", "picture.png cannot be read as UTF-8 text");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#open")]);
  await chooser.setFiles({ name: "wide.eml", mimeType: "text/plain", buffer: Buffer.from('\ufeff"Σ wide"^0', "utf16le") });
  await shows(page, "#output", "Σ wide");
  assert.deepEqual(await storedSources(page), ['"Σ wide"^0', before, "x = 2\nprint(x ^ 1)"]);
});

test("a program is saved as EML or Python, or carried by a link", async (t) => {
  const page = await open(t);
  await page.fill("#draft-name", "greet");
  await page.fill("#input", "Ada");
  await enter(page, '("😀 " + input())^0\n');
  assert.deepEqual(await saved(page, "#save-python"), ["greet.py", 'print("😀 " + input())\n']);
  assert.deepEqual(await saved(page, "#save-eml"), ["greet.eml", '("😀 " + input())^0\n']);
  await page.click("#copy-link");
  await shows(page, "#copy-link", "Copied");
  const link = await clipboard(page);
  const other = await newTab(await newProfile(t), link);
  await shows(other, "#output", "😀 Ada");
  assert.equal(other.url(), address.href);
  await other.goto(link.slice(0, -9));
  await shows(other, "#notice", "This link is damaged");
  assert.deepEqual(await draftNames(other), ["greet · EML", "A tour of the notation · EML"]);
});

test("release 0.1's storage opens whole, once", async (t) => {
  const old = JSON.parse(await readFile(new URL("storage-0.1.json", import.meta.url), "utf8"));
  const entries = Object.entries(old).map(([name, value]) => ({ name, value }));
  const page = await open(t, { storageState: { cookies: [], origins: [{ origin: address.origin, localStorage: entries }] } });
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  assert.equal(await textOf(page), old["eml.draft.python"]);
  await page.click("#from-eml");
  assert.equal(await textOf(page), old["eml.draft.eml"]);
  await page.click("#tab-functions");
  await shows(page, "#functions", "cached");
  await page.click("#delete");
  await page.reload();
  await settled(page);
  assert.deepEqual(await draftNames(page), ["Python draft · Python"]);
  assert.deepEqual(await page.evaluate((keys) => keys.map((key) => localStorage.getItem(key)), Object.keys(old)), Object.values(old));
});

test("a full storage is reported, and the work stays within reach", async (t) => {
  const page = await open(t);
  await page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler${size}`, "x".repeat(size));
      } catch { /* Try a smaller one. */ }
    }
  });
  const text = `# ${"long ".repeat(400)}\n`;
  await enter(page, text);
  await shows(page, "#unsaved", "storage is full");
  await page.click("#new");
  await page.selectOption("#drafts", { label: "A tour of the notation · EML" });
  assert.equal(await textOf(page), text);
});
