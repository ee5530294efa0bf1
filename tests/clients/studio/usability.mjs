// It stays usable.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { enter, newProfile, newTab, open, press, run, runPython, serve, server, settled, shows, variables } from "./page.mjs";

/** The page's own processor time for an action, in milliseconds, which a busy machine does not stretch. */
async function costOf(page, action) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await spent();
  await action();
  return (await spent() - before) * 1000;
}

test("a flood of output leaves the page small, on reopening too", async (t) => {
  const page = await open(t);
  for (const flood of ['while True:\n    "a\\n\\n\\n"^0\n', 'while True:\n    ("word" * 999)^0("")\n']) {
    await run(page, flood);
    await shows(page, "#clipped", "earlier characters not shown");
    const output = await page.textContent("#output");
    assert.ok(output.length <= 20000 && output.split("\n").length <= 500);
  }
  await page.reload();
  await shows(page, "#run-badge", "Limit reached");
});

test("a hung server is reported, and Retry goes on", async (t) => {
  const own = await serve();
  t.after(() => own.stop());
  const profile = await newProfile(t);
  await profile.clock.install();
  const page = await newTab(profile, own.address);
  own.child.kill("SIGSTOP");
  await Promise.all([page.waitForRequest(/analyse/), enter(page, '"back"^0\n')]);
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 10500));
  await shows(page, "#failure", "does not answer");
  assert.equal(await page.textContent("#run-badge"), "Out of date");
  own.child.kill("SIGCONT");
  await page.click("#retry");
  await page.clock.runFor(1);
  await shows(page, "#output", "back");
  assert.ok(await page.isHidden("#failure"));
});

test("standard input, Run, Stop and running as you type", async (t) => {
  const page = await open(t);
  await page.uncheck("#live");
  await enter(page, "(int(input()) + int(input()))^0\n");
  await page.fill("#input", "2\n40");
  await shows(page, "#translation", "int(input())");
  assert.equal(await page.textContent("#run-badge"), "Out of date");
  await page.keyboard.press("Control+Enter");
  await shows(page, "#output", "42");

  const workers = () => readFileSync(`/proc/${server.child.pid}/task/${server.child.pid}/children`, "utf8").trim();
  await enter(page, "import time\ntime.sleep(60)\n");
  await Promise.all([page.waitForRequest(/record/), page.click("#run")]);
  while (!workers()) await sleep(20);
  await page.click("#stop");
  assert.equal(await page.textContent("#run-badge"), "Stopped");
  for (let tries = 0; tries < 150 && workers(); tries += 1) await sleep(20);
  assert.equal(workers(), "");
  await page.reload();
  await shows(page, "#translation", "time.sleep");
  assert.equal(await page.textContent("#run-badge"), "Not run");
});

test("Python runs and steps, with the standard library", async (t) => {
  const page = await open(t);
  await runPython(page, `import collections, dataclasses, datetime, decimal
@dataclasses.dataclass(slots=True)
class Sale:
    day: datetime.date
    price: decimal.Decimal
sale = Sale(datetime.date(2024, 2, 29), decimal.Decimal("1.50"))
queue = collections.deque([1])
pair = collections.namedtuple("Pair", "a b")(1, {2})
queue.appendleft(collections.Counter("aab"))
`);
  assert.deepEqual((await variables(page)).slice(-3), [
    "sale = Sale(day=datetime.date(2024, 2, 29), price=Decimal('1.50'))", "queue = deque([Counter({'a': 2, 'b': 1}), 1]) *", "pair = Pair(a=1, b={2})",
  ]);
  await press(page, "ArrowUp", "ArrowUp");
  assert.equal((await variables(page)).at(-2), "queue = deque([1])");
});

test("the palette finds things by what they do", async (t) => {
  const page = await open(t);
  await enter(page, "");
  await page.keyboard.press("Control+Space");
  for (const [query, first] of [["print", "^0"], ["printing something", "^0"], ["assign a variable", "=>"], ["memoize", "@cold"],
    ["repeat until", "while"], ["catch errors", "try:"], ["ternary", "condition ?"], ["exponent", "x^2"], ["^T", "^T"]]) {
    await page.fill("#palette-search", query);
    const found = await page.locator("#palette-list code").first().textContent();
    assert.ok(found.startsWith(first), `${query} found ${found}`);
  }
  await page.fill("#palette-search", "sum over an inclusive range");
  await page.keyboard.press("Enter");
  await page.keyboard.type("i");
  await shows(page, "#translation", "sum(i for i in range(1, 11))");
});

test("at a phone's width every control is within the page, and the other views work", async (t) => {
  const page = await open(t, { viewport: { width: 390, height: 844 }, colorScheme: "dark" });
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  const outside = await page.locator(":is(button, select, input, #input):visible").evaluateAll((controls) => controls.filter((control) => {
    const { left, right } = control.getBoundingClientRect();
    const limit = (control.closest(".card") ?? document.body).getBoundingClientRect();
    return left < limit.left || right > limit.right;
  }).map(({ id }) => id));
  assert.deepEqual(outside, []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.click("#tab-functions");
  await page.keyboard.press("ArrowRight");
  await shows(page, "#ast", '"type": "FunctionDef"');
});

test("stepping through 200,000 steps does not lag", async (t) => {
  const page = await open(t);
  await run(page, "[] => xs\nfor i in [1:100000]:\n    [i] => xs\n");
  await shows(page, "#position-text", "End of 200,004 steps");
  const keys = ["Home", "ArrowDown", "PageDown", "ArrowRight", "Enter", "ArrowUp", "Shift+ArrowRight", "PageUp", "Shift+Enter", "ArrowLeft"];
  await page.focus("#step-list");
  const cost = await costOf(page, async () => {
    for (const key of [...keys, ...keys]) await page.keyboard.press(key);
  }) / (2 * keys.length);
  t.diagnostic(`${cost.toFixed(1)} ms a move`);
  assert.ok(cost < 50);
  await page.fill("#position", "100002");
  assert.deepEqual(await variables(page), ["xs = [50000] *", "i = 50000"]);
  assert.ok(await page.locator("#step-list .row").count() < 50);
});

test("typing in a 2,000-line program does not lag", async (t) => {
  const page = await open(t);
  await run(page, Array.from({ length: 500 }, (_, i) => `def f${i}(n):\n    n + ${i} => m\n    return m\nf${i}(1)^0\n`).join(""));
  const text = '"the end of it all"^0';
  const cost = await costOf(page, async () => {
    await page.keyboard.type(text);
    await settled(page);
  }) / text.length;
  t.diagnostic(`${cost.toFixed(1)} ms a key`);
  assert.ok(cost < 50);
  await shows(page, "#output", "the end of it all");
});
