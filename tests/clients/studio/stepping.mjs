// The stepper is a debugger.
import assert from "node:assert/strict";
import { test } from "node:test";

import { clipboard, currentStep, markedLine, open, press, run, runPython, settled, shows, toggleBreakpoint, variables } from "./page.mjs";

const stack = (page) => page.locator("#stack li").allTextContents();

async function stepsAfter(page, ...keys) {
  const steps = [];
  for (const key of keys) {
    await press(page, key);
    steps.push(await currentStep(page));
  }
  return steps;
}

test("variables are true after each change in place, expand, and show which are one object", async (t) => {
  const page = await open(t);
  await run(page, 'class P:\n    pass\n[1] => xs\nxs => ys\n[1] => zs\n{} => d\nP() => p\nxs.append(2)\nxs => d["k"]\n5 => p.size\n');
  const rest = ["zs = [1]", "d = {}", "p = P()"];
  await toggleBreakpoint(page, 8);
  await press(page, "Shift+Enter");
  assert.deepEqual((await variables(page)).slice(1), ["xs = [1] #1", "ys = [1] #1", ...rest.with(2, "p = P() *")]);
  await press(page, "ArrowDown");
  assert.deepEqual((await variables(page)).slice(1), ["xs = [1, 2] #1 *", "ys = [1, 2] #1 *", ...rest]);
  await page.getByRole("button", { name: "Contents of xs" }).click();
  assert.deepEqual((await variables(page)).slice(2, 4), ["[0] = 1", "[1] = 2 *"]);
  await press(page, "ArrowDown");
  await page.getByRole("button", { name: "Contents of d" }).click();
  assert.deepEqual((await variables(page)).slice(-3), ["d = {'k': [1, 2]} *", "['k'] = [1, 2] #1 *", "p = P()"]);
  await press(page, "ArrowDown");
  assert.equal((await variables(page)).at(-1), "p = P(size=5) *");
  await page.getByRole("button", { name: "Go to where ys last changed" }).click();
  assert.deepEqual((await variables(page)).slice(1, 2), ["xs = [1, 2] #1 *"]);
  assert.equal(await currentStep(page), 'line 9 | xs => d["k"]');
});

test("global, nonlocal, comprehensions, loops and generators have their own scopes", async (t) => {
  const page = await open(t);
  await runPython(page, `total = 0
def outer():
    n = 1
    def inner():
        global total
        nonlocal n
        n += 1; total = 9
        return [n for n in "a"]
    inner()
outer()
def count(start):
    while True:
        yield start
        start += 1
a, b = count(10), count(20)
for i in range(2):
    next(a); next(b)
`);
  await toggleBreakpoint(page, 8);
  await press(page, "Home", "Enter");
  assert.deepEqual(await variables(page), ["n nonlocal = 2 *", "total = 9 *", "outer = <function outer>"]);
  await press(page, "Enter");
  assert.deepEqual((await variables(page)).slice(0, 2), ["n comprehension = 'a' *", "n nonlocal = 2"]);
  await toggleBreakpoint(page, 8);
  await page.evaluate(() => document.querySelector("#source .CodeMirror").CodeMirror.setCursor(13));
  await page.locator("#source textarea").press("F9");
  await press(page, "Enter");
  assert.deepEqual((await variables(page)).filter((row) => /^(start|i|n) /.test(row)), ["start = 10", "i = 1"]);
  await press(page, "Enter");
  assert.equal((await variables(page))[0], "start = 20");
});

test("the stack shows arguments and call sites, and any frame's variables", async (t) => {
  const page = await open(t);
  await run(page, 'def inner(k):\n    return k\ndef outer(n, xs):\n    0 => n\n    return "Σ" + inner("z")\nouter(3, [1])\n');
  await toggleBreakpoint(page, 2);
  await page.click("#run");
  await shows(page, "#stack", "inner");
  assert.deepEqual(await stack(page), ["inner(k='z')line 2", "outer(n=3, xs=[1])line 5", "<module>line 6"]);
  await page.locator("#stack button").nth(1).click();
  assert.deepEqual((await variables(page)).slice(0, 2), ["n = 0", "xs = [1]"]);
  assert.match(await markedLine(page, "traced-line"), /return "Σ"/);
  assert.equal((await page.locator("#source .call-site").allTextContents()).join(""), 'inner("z")');
});

test("Over and Out stop at the next call of a line, in both directions", async (t) => {
  const page = await open(t);
  await run(page, "def f(n):\n    return n\nf(1) + f(2) => x\nx^0\n");
  const [sum, print] = ["line 3 | f(1) + f(2) => x", "line 4 | x^0 | 3"];
  const [call, result] = [(n) => `line 1 | call | f(n=${n})`, (n) => `line 2 | return | f(n=${n}) → ${n}`];
  await press(page, "Home", "ArrowRight");
  assert.deepEqual(await stepsAfter(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight"), [sum, print, sum]);
  assert.deepEqual(await stepsAfter(page, "ArrowDown", "ArrowRight", "ArrowRight"), [call(1), call(2), print]);
  assert.deepEqual(await stepsAfter(page, "ArrowUp", "Shift+ArrowRight", "Shift+ArrowRight"), [result(2), result(1), sum]);
  await press(page, "ArrowDown", "ArrowDown");
  assert.deepEqual(await stepsAfter(page, "ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft"), [call(2), result(1), sum]);
});

test("a ^0 has its own line, output follows the step, and breakpoints follow their lines", async (t) => {
  const page = await open(t);
  await run(page, '"😀" => a\na^0\n"two"^0\n');
  await toggleBreakpoint(page, 3);
  await press(page, "Home", "ArrowDown", "ArrowDown");
  assert.deepEqual([await markedLine(page, "traced-line"), await page.textContent("#output")], ["a^0", ""]);
  await press(page, "ArrowDown");
  assert.equal(await page.textContent("#output"), "😀\n");
  await page.locator("#source textarea").press("Control+Home");
  await page.keyboard.type("# a new line\n");
  await page.reload();
  await settled(page);
  assert.deepEqual(await stepsAfter(page, "Home", "Enter"), ["line 1 | call | <module>", 'line 4 | "two"^0 | two']);
  await run(page, "def f():\n    return 1\nf()^0\n");
  await press(page, "Home", "ArrowDown");
  assert.deepEqual(await stepsAfter(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"),
    ["line 3 | f()^0 | 1", "line 1 | call | f()", "line 2 | return 1", "line 2 | return | f() → 1"]);
});

test("an exception marks its line and its step", async (t) => {
  const page = await open(t);
  await run(page, "def f(n):\n    return 1 / n\ntry:\n    f([])\nexcept TypeError:\n    pass\ntry:\n    f(0)\nfinally:\n    1^0\n");
  assert.equal(await markedLine(page, "failed-line"), "    return 1 / n");
  await page.getByRole("button", { name: "Go to step" }).click();
  assert.equal(await currentStep(page), "line 2 | raise | ZeroDivisionError('division by zero')");
  assert.equal(await page.locator("#step-list .anomaly[aria-selected=true]").count(), 1);
  assert.deepEqual([await page.textContent("#output"), await page.textContent("#errors")], ["", ""]);
  await press(page, "End");
  await shows(page, "#errors", "ZeroDivisionError");
});

test("a long run finishes, and the page says how much of it was recorded", async (t) => {
  const page = await open(t);
  await run(page, "0 => n\nwhile n < 3000000:\n    n^+1\nn^0\n");
  assert.deepEqual([await page.textContent("#run-badge"), await page.textContent("#output")], ["Finished", "3000000\n"]);
  const [, steps] = /^Recorded the first ([\d,]+) steps/.exec(await page.textContent("#shortfall"));
  assert.equal(await page.textContent("#position-text"), `End of ${steps} steps`);
  await shows(page, "#variables", "not recorded");
  await press(page, "ArrowUp");
  assert.match((await variables(page))[0], new RegExp(`^n = ${Math.floor((Number(steps.replaceAll(",", "")) - 3) / 2)}\\b`));
});

test("recording changes nothing that a program can see, and survives what it does", async (t) => {
  const page = await open(t);
  await runPython(page, `class Loud:
    def __repr__(self): print("repr")
    def __del__(self): print("gone")
x = Loud()
x = None
print("after")
ring = []; ring.append(ring)
long, big = "x" * 999, list(range(5000))
def down(): down()
try: down()
except RecursionError: print("deep")
`);
  assert.equal(await page.textContent("#output"), "gone\nafter\ndeep\n");
  assert.equal(await page.textContent("#shortfall"), "");
  const rows = await variables(page);
  assert.equal(rows[2], "ring = [[…]] #1");
  assert.match(rows[3], /x… \(999 characters\)$/);
  assert.match(rows[4], /^big = \[0, 1, .*, …\]$/);
  await runPython(page, "import sys\nsys.settrace(None)\nprint(1)\n");
  await shows(page, "#shortfall", "The record stops after 3 steps");
});

test("the Trace tab has eml trace's events", async (t) => {
  const page = await open(t);
  await run(page, "1 => x\n");
  await page.click("#tab-events");
  await shows(page, "#event-list", "x = 1");
  await page.click("#copy-trace");
  await shows(page, "#copy-trace", "Copied");
  const events = (await clipboard(page)).trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(Object.keys(events[1]), ["stream", "proto", "seq", "ts", "type", "mono", "name", "value", "declares"]);
});
