// At every step of generated programs, the page's recording holds what CPython's sys.settrace sees.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { open } from "./page.mjs";
import { generateProgram } from "./programs.mjs";

const python = process.env.CPYTHON;
const kPrograms = Number(process.env.STUDIO_PROGRAMS ?? 40);

/**
 * Runs in the page. A step's scopes are the globals, then each frame from the innermost, with names in order.
 * An object that can change is given in full where it first appears, and after that as the number of that appearance.
 */
async function stepsInPage(source) {
  const { record } = await import("/api.js");
  const { variableOf } = await import("/values.js");
  const { recording, output } = await record({ source, dialect: "python", input: "" }, new AbortController().signal);
  return JSON.stringify(recording.steps.map((step, index) => {
    const seen = new Map();
    const scope = (object) => {
      const variables = new Map();
      for (const { key, value } of recording.slots(object, index)) {
        const { name, scope: kind } = variableOf(key.replace(/^\./, ""));
        if (!name.startsWith("__") && (kind === "comprehension" || !variables.has(name))) variables.set(name, value);
      }
      return [...variables.keys()].sort().map((name) => [name, picture(variables.get(name))]);
    };
    const picture = (value) => {
      if (typeof value === "string") return value;
      const { form, name } = recording.header(value, index);
      const slots = recording.slots(value, index);
      if (form === "function" || form === "other") return form === "other" ? name : `function ${name}`;
      if (seen.has(value)) return seen.get(value);
      if (form !== "tuple") seen.set(value, seen.size);
      if (form === "instance" || form === "class") return [name, ...scope(value)];
      return [name, ...slots.flatMap((slot) => (form === "dict" ? [slot.key, slot.value] : [slot.value])).map(picture)];
    };
    const event = { resume: "call", yield: "return", unwind: "return" }[step.event] ?? step.event;
    const scopes = [0, ...recording.stack(index).map(({ visit }) => visit.frame)].map(scope);
    return { event, line: step.line, output: output.slice(0, step.output), scopes };
  }));
}

/** CPython reports a line once more as it cleans up a comprehension that raised, or goes round its inlined `any`. */
const isRepeat = (step, before) => step.event === "line" && step.line === before.line && ["exception", "return"].includes(before.event);

test("every step agrees with CPython's sys.settrace", { skip: !python && "CPYTHON names no CPython 3.14" }, async (t) => {
  const page = await open(t);
  const programs = Array.from({ length: kPrograms }, (_, seed) => generateProgram(seed));
  const oracle = fileURLToPath(new URL("settrace.py", import.meta.url));
  const expected = JSON.parse(execFileSync(python, [oracle], { input: JSON.stringify(programs), maxBuffer: Infinity }));
  for (const [seed, source] of programs.entries()) {
    const actual = JSON.parse(await page.evaluate(stepsInPage, source));
    let next = 0;
    for (const [index, step] of expected[seed].entries()) {
      if (isRepeat(step, expected[seed][index - 1]) && (actual[next].event !== "line" || actual[next].line !== step.line)) continue;
      const [seen, wanted] = [actual[next], step].map((each) => JSON.stringify(each));
      if (seen !== wanted) assert.fail(`seed ${seed}, step ${index} of\n${source}\npage:    ${seen}\nCPython: ${wanted}`);
      next += 1;
    }
    assert.equal(actual.length, next);
  }
  t.diagnostic(`${expected.flat().length} steps`);
});
